"""`hornbill test`: folders with rules, a capture and a test.yaml."""

import functools
import os
import re
import socket
import unittest
from xml.etree import ElementTree

from harness import HORNBILL, execute, new_directory
from packets import ACK, PSH, Capture, http_request

LOGIN = 'alert http any any -> any any (msg:"Login"; http.uri; content:"/login"; sid:1;)\n'


@functools.cache
def traffic():
    capture = Capture()
    link = capture.between("10.0.0.5", "203.0.113.7")
    link.http(http_request("/login?user=ann"))
    link.dns("www.example.com")
    link.segment(40000, 81, PSH | ACK, data=http_request("/midstream"))
    return capture.pcap()


def check(match="alert.signature_id: 1", count=1, more=""):
    return f"checks:\n- filter: {{count: {count}, match: {{{match}}}, {more}}}\n"


def folder(top, name, yaml, files=None):
    """A file that is None is left out."""
    path = top / name
    path.mkdir(parents=True)
    files = {"test.yaml": yaml, "test.rules": LOGIN, "input.pcap": traffic(), **(files or {})}
    for file, content in files.items():
        if content is not None:
            (path / file).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def results_of(done):
    """For each folder's name, its status and the lines below that."""
    found = re.findall(r"^(PASS|FAIL|ERROR|SKIP) +(.*)\n((?:(?: .*)?\n)*)", done.stdout, re.M)
    return {os.path.basename(name): (status, text) for status, name, text in found}


class Table(unittest.TestCase):
    def expect(self, status, rows):
        """Each row has a test.yaml, what is said of it, and perhaps further files."""
        top = new_directory()
        for number, (yaml, _, *files) in enumerate(rows):
            folder(top, f"{number:02}", yaml, *files)
        before = sorted(top.rglob("*"))
        done = execute(HORNBILL, "test", top, cwd=top)
        results = results_of(done)
        self.assertEqual(list(results), [f"{number:02}" for number in range(len(rows))])
        for (yaml, said, *_), (found, text) in zip(rows, results.values()):
            with self.subTest(yaml):
                self.assertEqual(found, status, text)
                self.assertIn(said, text)
        self.assertEqual(done.returncode, 0 if status == "PASS" else 1)
        self.assertEqual(sorted(top.rglob("*")), before)


class Checks(Table):
    def test_what_holds_and_its_near_miss(self):
        rows = [
            ("http.url: '/login?user=ann'", "http.url: /login", '"/login?user=ann"'),
            ("dest_port: 0x50", "dest_port: '80'", 'dest_port: "80"  <- it is 80'),
            ("dest_port: 80.0", "dest_port: 80.5", "it is 80"),
            ("tls: ~", "http.url: null", "null  <- it is"),
            ("has-key: http.url", "has-key: [http, tls]", "has-key: tls  <- it is absent"),
            ("not-has-key: tls, not-has-key: dns", "not-has-key: alert.rev, not-has-key: dns",
             "not-has-key: alert.rev  <- it is 0"),
            ("http.url.__len: 15", "http.url.__len: 14", "it is 15"),
            ("http.url.__contains: user", "http.url.__contains: User", "__contains"),
            ("http.url.__find: user", "http.url.__find: User", "__find"),
            ("http.url.__startswith: /log", "http.url.__startswith: ann", "__startswith"),
            ("http.url.__endswith: ann", "http.url.__endswith: /log", "__endswith"),
        ]
        rows = [(f"event_type: alert, {hit}", f"event_type: alert, {miss}", said)
                for hit, miss, said in rows]
        rows += [(f"dns.type: request, {hit}", f"dns.type: request, {miss}", said)
                 for hit, miss, said in [
            ("dns.rd: yes", "dns.rd: 'true'", "it is true"),
            ("'dns.queries[0].rrtype': A", "'dns.queries[1].rrtype': A", "it is absent"),
            ("dns.queries.__len: 1", "dns.queries.__len: 2", "it is 1"),
            ("dns.queries: [{rrtype: A, rrname: www.example.com}]", "dns.queries: []", "rrname"),
            ("dns.queries.__contains: {rrtype: A, rrname: www.example.com}",
             "dns.queries.__contains: {rrtype: A}", "rrname")]]
        self.expect("PASS", [(check(hit), "") for hit, _, _ in rows])
        self.expect("FAIL", [(check(miss), said) for _, miss, said in rows])

    def test_the_form_and_its_defaults(self):
        other_log = "outputs: [eve-log: {enabled: yes, filename: a.json, types: [alert]}]"
        outside = LOGIN.replace("any any -> any", "$HOME_NET any -> $EXTERNAL_NET")
        midstream = {"test.rules": LOGIN.replace("/login", "/midstream")}
        self.expect("PASS", [
            ("\ufeff%YAML 1.1\n---\n" + check().replace("\n", "\r\n"), ""),
            ("checks:\n- stats: {detect.alert: 1, app_layer.flow.http: 1}", ""),
            ("requires: {min-version: 8, lt-version: 8.1, version: 8.0, files: [input.pcap],\n"
             "  features: [HAVE_LIBJANSSON, HAVE_NSS]}\nskip: no\n" + check(), ""),
            (check() + "- filter: {lt-version: 8, count: 9, match: {}}", ""),
            ("checks:\n- filter: {count: 1, match: &a {event_type: alert}}\n"
             "- filter: {count: 0, match: {<<: *a, alert.rev: 1}}", ""),
            ("pcap: ../00/input.pcap\n" + check(), "", {"input.pcap": None}),
            (check("event_type: alert", 2), "", {"b.rules": LOGIN.replace(":1", ":2")}),
            (check(more="filename: a.json"), "", {"suricata.yaml": other_log}),
            ("""args: ['--set "sensor-name=a; $(b)"\\ c']\n"""
             + check("host: 'a; $(b) c', event_type: alert"), ""),
            ("args: ['-S ${TEST_DIR}/own -l ${OUTPUT_DIR}']\n" + check(), "",
             {"own": LOGIN, "test.rules": "junk"}),
            (check(), "", {"test.rules": outside}),
            (check(count=0), "had data but no handshake", midstream),
            ("args: [--set stream.midstrem=yes]\n" + check(), "did you mean stream.midstream?"),
            (check(count=0), "skipped",
             {"test.rules": LOGIN.replace("msg", "requires: version >= 99; msg")}),
            ("args: [port 9]\n" + check(count=0), ""),
            (check().replace(" ", "\u00a0"), ""),
            (check("alert.signature: 'a\u00a0b'"), "",
             {"test.rules": LOGIN.replace("Login", "a\u00a0b")}),
            ("args: [--ioc list]\n" + check("alert.signature_id: 9100003"), "",
             {"list": "example[.]com", "test.rules": None}),
            ("args: [--extract-files]\n" + check("has-key: [fileinfo.md5, fileinfo.magic]"), ""),
            ("args: [--set stream.midstream=true, -k none]\n" + check(), "", midstream),
            (check("event_type: alert, timestamp.__endswith: '+0000'"), ""),
            ("env: {TZ: XXX-2}\n" + check("event_type: alert, timestamp.__endswith: '+0200'"), ""),
            ("args: [-T]\nexit-code: 0", "", {"input.pcap": None}),
            ("exit-code: 1", "", {"test.rules": "junk"}),
        ])

    def test_a_name_with_ips_is_inline(self):
        path = folder(new_directory(), "a-ips", check("event_type: alert, alert.action: blocked"),
                      {"test.rules": LOGIN.replace("alert", "drop")})
        self.assertEqual(execute(HORNBILL, "test", path).returncode, 0)

    def test_what_fails(self):
        self.expect("FAIL", [
            (check(count=0), "expected 0, found 1, of {alert.signature_id: 1}\n"
                             "      The first record too many is line 1 of eve.json"),
            (check("event_type: tls"), "eve.json has 1 alert, 2 dns,"),
            (check("tls.sni: a"), "No other record is like that"),
            (check("alert.signature_id: 7"), "no rule file has sid 7"),
            ("args: [--ioc list]\n" + check("alert.signature_id: 9100003"),
             "sid 9100003 is built in", {"list": "other.example"}),
            (check("event_type: alert", 2), "1 match and 1 alert"),
            ("checks:\n- stats: {detect.alert: 2}", "detect.alert: 2  <- it is 1"),
            (check(count=0, more="filename: a.json"), "the run has no log a.json"),
            (check(count=0, more="filename: fast.log"), "line 1 of fast.log is not JSON"),
            (check(count=0), "test.rules:1: the keyword 'http.urii'",
             {"test.rules": LOGIN.replace("uri", "urii")}),
            ("exit-code: 1\n" + check(), "the exit status is 0, not 1"),
        ])

    def test_a_failure_has_what_explain_says(self):
        path = folder(new_directory(), "a", check(),
                      {"test.rules": LOGIN.replace("sid", "urilen:<9; sid")})
        told = execute(HORNBILL, "explain", "1", "-r", "input.pcap", "-S", "test.rules",
                       "--set", "stream.midstream=no", cwd=path)
        self.assertIn("urilen:<9  <- it is 15", told.stdout)
        _, text = results_of(execute(HORNBILL, "test", path / "test.yaml"))["a"]
        self.assertIn(told.stdout, re.sub("(?m)^ {6}", "", text))


class NeverPassed(Table):
    def test_what_is_faulty_or_unsupported(self):
        self.expect("ERROR", [
            (check() + "- shell: {args: touch made}", "test.yaml:3: shell: this kind of check"),
            (check(), "check.sh", {"check.sh": "touch made"}),
            (check().replace("filter", "filtre"), "did you mean 'filter'?"),
            (check().replace("checks", "check"), "did you mean 'checks'?"),
            (check().replace("count", "cuont"), "did you mean 'count'?"),
            (check("alert.signatur_id: 1", 0), "did you mean 'alert.signature_id'?"),
            (check("has_key: a", 0), "did you mean 'has-key'?"),
            (check("a.__contain: b", 0), "did you mean '__contains'?"),
            (check("'a[x]': b", 0), "expected an index"),
            (check("a: 1, a: 2", 0), "twice"),
            (check(count=0) + check(), "checks: it is given twice"),
            (check() + "---\n" + check(count=0), "a second document"),
            (check(count="one"), "expected a whole number"),
            ("requires: {min_version: 9}\n" + check(), "did you mean 'min-version'?"),
            ("requires: {min-version: eight}\n" + check(), "not a version"),
            ("", "has no checks"),
            ("exit-code: 0\nchecks: []", "has no checks"),
            ("checks: [", "invalid YAML"),
            ("checks: &a [*a]", "too much"),
            (None, "the folder has no test.yaml", {"test.yml": check()}),
            (check(), "has no capture", {"input.pcap": None}),
            (check(), "name one with", {"b.pcap": traffic()}),
            ("pcap: gone.pcap\nexit-code: 1", "there is no capture gone.pcap"),
            ("args: [--oops]\nexit-code: 1", "--oops is unknown"),
            ("""args: ['--set "a']\n""" + check(), "a quote is not closed"),
        ])

    def test_a_check_that_cannot_fail(self):
        no_alerts = {"suricata.yaml": "outputs: [eve-log: {enabled: yes, types: [http]}]"}
        self.expect("ERROR", [
            (check() + "- filter: {count: 0, match: {alert.signature_id: 7}}",
             "test.yaml:3: filter: it cannot fail, since no rule has sid 7"),
            (check("alert.signature_id: '1'", 0), 'no rule has sid "1"'),
            (check(count=0), "no rule has sid 1", {"test.rules": "#" + LOGIN}),
            (check(count=0), "no rule has sid 1", {"test.rules": None}),
            (check(count=0), "has no packet", {"input.pcap": Capture().pcap()}),
            (check(count=0), "eve.json does not log alerts", no_alerts),
            (check("event_type: alert", 0), "eve.json does not log alerts", no_alerts),
            (check("alert.sid: 1", 0), "did you mean 'alert.signature_id'?"),
            (check("event_type: alerts", 0), "did you mean 'alert'?"),
            (check("http.url: \u201c/login\u201d", 0), "curly quotes"),
        ])

    def test_what_is_skipped(self):
        self.expect("SKIP", [
            ("skip: true\n" + check(), "skip: true"),
            ("skip: [{feature: RUST, msg: Later}]\n" + check(), "Later"),
            ("requires: {min-version: 9}\nlater: x\n" + check(), "min-version: 9"),
            ("requires: {lt-version: 8}\n" + check(), "lt-version: 8"),
            ("requires: {version: 7}\n" + check(), "version: 7"),
            ("requires: {features: [RUST, DEBUG]}\n" + check(), "features: DEBUG"),
            ("requires: {files: [gone]}\n" + check(), "files: gone"),
            (check(more="requires: {min-version: 9}"), "no check is for this engine"),
        ])

    def test_a_path_without_tests(self):
        top, empty = new_directory(), new_directory()
        folder(top, "a", check())
        folder(top, "b", "skip: yes")
        self.assertEqual(execute(HORNBILL, "test", top).returncode, 0)
        for path, cause in (empty, "there is no test.yaml in it"), (empty / "x", "no such file"):
            done = execute(HORNBILL, "test", top, path)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stdout, f"ERROR {path}\n.*{cause}")
            self.assertIn("1 passed, 0 failed, 1 error, 1 skipped", done.stdout)


class AStrangersTest(Table):
    def test_it_runs_no_program_and_captures_nothing(self):
        script = {"s.lua": "os.execute('touch made') io.open('made', 'w')\n"
                           "function init() return {} end function match() return 1 end"}
        self.expect("ERROR", [(f"{yaml}\n{check()}", said, script) for yaml, said in [
            ("command: touch made", "command: it is unknown or not supported"),
            ("setup: [script: touch made]", "setup:"),
            ("requires: {script: [touch made]}", "script:"),
            ("env: {LD_PRELOAD: a.so}", "only TZ"),
            ("args: [-i no-such-card]", "-i is not supported in a test"),
            ("args: [--af-p=no-such-card]", "--af-packet is not supported"),
            ("args: [--pcap-file-delete]", "--pcap-file-delete is not supported"),
            ("args: [--pidfile made]", "--pidfile is not supported"),
            ("args: [test .]", "cannot run hornbill test"),
            ("args: [--set security.lua.allow-restricted-functions=yes]", "may not run programs"),
            ("args: [--set outputs.lua.enabled=yes, --set outputs.lua.scripts.0=s.lua]",
             "output scripts"),
        ]])

    def test_it_writes_and_connects_to_nothing(self):
        outside = new_directory()
        saves = LOGIN.replace("sid", "dataset:set,a,type string,save made; sid")
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(outside / "socket"))
            listener.listen()
            listener.setblocking(False)
            self.expect("PASS", [(f"args: ['{words}']\n{check()}", "", {"test.rules": saves})
                                 for words in [
                f"-l {outside} --data-dir {outside}",
                f"--set outputs.fast.filename={outside}/made --set pcap-file.delete-when-done=yes",
                f"--set outputs.pcap-log.enabled=yes --set outputs.pcap-log.dir={outside}/a",
                f"--set outputs.file-store.enabled=yes --set outputs.file-store.dir={outside}/b",
                f"--set outputs.fast.filetype=unix_stream --set outputs.fast.filename={outside}"
                "/socket"]])
            self.assertRaises(BlockingIOError, listener.accept)
        self.assertEqual(os.listdir(outside), ["socket"])


class TheCommand(unittest.TestCase):
    def test_one_that_hangs_holds_up_no_other_and_keeps_its_place(self):
        top = new_directory()
        os.mkfifo(folder(top, "a", check(), {"input.pcap": None}) / "input.pcap")
        folder(top, "b/deeper", "skip: yes")
        done = execute(HORNBILL, "test", "--jobs", "2", "--timeout", "1", top)
        self.assertRegex(done.stdout, r"^ERROR \S+/a\n +it took more than 1 s.*\nSKIP  \S+/deeper")

    def test_junit_and_names_that_stay_text(self):
        top = new_directory()
        odd = '<a&"b">\x1b[2J\n\u202e\uffff]]>'
        folder(top, "1", "args: [--set stream.midstream=yes]\n" + check())
        folder(top, "5", "args: [--set a=b]\n" + check())
        folder(top, "2" + odd, check(count=0), {"test.rules": LOGIN.replace("Login", "<\x1b&")})
        folder(top, "3", "")
        folder(top, "4", 'skip: "\\e[2J<"')
        done = execute(HORNBILL, "test", ".", "--junit", "out.xml", cwd=top)
        self.assertNotIn("\x1b", done.stdout)
        suite = ElementTree.parse(top / "out.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors", "skipped")],
                         ["5", "1", "1", "1"])
        self.assertEqual([[part.tag for part in case] for case in suite],
                         [[], ["failure"], ["error"], ["skipped"], ["system-out"]])
        self.assertEqual(suite[1].get("name"), './2<a&"b">\\x1b[2J\\x0a\\xe2\\x80\\xae\ufffd]]>')
        self.assertIn("expected 0, found 1", suite[1][0].get("message"))
        self.assertIn('msg:"<\\x1b&"', suite[1][0].text)
