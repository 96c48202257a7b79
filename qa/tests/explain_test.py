"""`hornbill explain`, and the errors that point at a fault in a rule."""

import base64
import functools
import json
import os
import pty
import re
import subprocess
import unittest
from pathlib import Path

from harness import (HORNBILL, STARTER_RULES, execute, hornbill, new_directory, sample,
                     succeed, write)
from packets import Capture, http_request, http_response

HTTP = "alert http any any -> any any"
UDP = "alert udp any any -> any any"
LOGIN = f'{HTTP} (http.uri; content:"/login"; sid:1;)'


@functools.cache
def traffic() -> Path:
    capture = Capture()
    link = capture.between("10.0.0.5", "203.0.113.7")
    link.http(http_request("/index.html"))
    link.http(http_request("/admin/login.php?user=Root", "User-Agent: curl/8.5"),
              http_response(b"x" * 3000 + b"welcome back" + b"y" * 3000))
    link.http(http_request("/login"))
    link.dns("www.example.com")
    link.udp(4000, 4001, b"key=1 key=2;\x1b[2J\xff\x00\x07")
    link.udp(4002, 4003, b"data:" + base64.b64encode(b"hidden words"))
    return write("traffic.pcap", capture.pcap())


def explain(*rules: str, options: tuple[str, ...] = (), capture: Path | None = None) -> str:
    """What is said of rule 1."""
    logs = new_directory()
    done = subprocess.run(
        [HORNBILL, "explain", "1", "-r", capture or traffic(), "--data-dir", logs,
         "-S", write("a.rules", "\n".join(rules)), *options],
        cwd=logs, capture_output=True, text=True, check=True)
    if written := list(logs.iterdir()):
        raise AssertionError(f"it has written {written}")
    return done.stdout


def closest(*rules: str) -> str:
    return explain(*rules).split("Closest:")[1].split("Next:")[0]


def marked(text: str, mark: str) -> list[str]:
    """The stretches of a line that have this mark under them."""
    lines = text.splitlines()
    return [above[found.start():found.end()] for above, line in zip(lines, lines[1:])
            if re.fullmatch(r"(hornbill: Error:)?[ |^~]+", line)
            for found in re.finditer(mark, line)]


class NearMisses(unittest.TestCase):
    def test_the_failing_keyword_is_shown_with_its_buffer(self) -> None:
        text = closest(f'{HTTP} (http.uri; content:"/admin"; content:"user=root"; fast_pattern; '
                       'distance:0; pcre:"/x$/"; sid:1;)')
        self.assertIn("10.0.0.5:49154 -> 203.0.113.7:80, http over TCP", text)
        self.assertRegex(text, r'ok +content:"/admin"  <- at offsets 0-5')
        self.assertRegex(text, r'FAIL +content:"user=root"; distance:0  <- not found in '
                               r"offsets 6-25; it is at offsets 17-25 in another case")
        self.assertRegex(text, r'- +pcre:"/x\$/"')
        self.assertEqual(marked(text, r"\^+"), ["/admin"])
        self.assertEqual(marked(text, "~+"), ["user=Root"])

    def test_each_kind_of_condition(self) -> None:
        for rule, failure in [
            ('alert http $EXTERNAL_NET any -> any any (http.uri; content:"/admin";',
             "source $EXTERNAL_NET  <- it is 10.0.0.5"),
            ('alert udp any any -> any 53 (content:"key=2";', "port 53  <- it is 4001"),
            ('alert udp any 4001 <> 10.9.9.9 any (content:"key=2";', "10.9.9.9  <- it is 10.0.0.5"),
            ('alert tcp any any -> any any (flow:to_server; content:"welcome";',
             "direction to_server  <- it is to_client"),
            (f'{UDP} (flow:established; content:"key=2";', "established  <- there has been no"),
            (f'{UDP} (ttl:3; content:"key=2";', "ttl:3  <- it is 64"),
            (f'{UDP} (tcp.mss:3; content:"key=2";', "tcp.mss:3  <- there is none here"),
            (f'{UDP} (l3_proto:ipv6; content:"key=2";', "l3_proto:ipv6  <- it is UDP in IPv4"),
            (f'{UDP} (content:"key=2"; isdataat:20,relative;', "it has 8 bytes left"),
            (f'{UDP} (content:"key="; byte_extract:1,0,n,relative; byte_test:1,=,n,0;',
             "it reads 107 (0x6b), and the variable is 49"),
            (f'{HTTP} (http.uri; content:"/admin"; bsize:99;', "bsize:99  <- it is 26"),
            ("alert dns any any -> any any (dns.rrtype:MX;", "dns.rrtype:MX  <- it is 1 (A)"),
            ("alert tcp any 49154 -> any any (flow.pkts_toserver:>99;",
             "it is 4 to_server; elsewhere in this flow 1 to_server, 2 to_server"),
            (f'{UDP} (content:"key=2"; depth:5;', "in offsets 0-4; it is at offsets 6-10"),
            (f'{UDP} (content:"key=1"; content:!"key=2";', "it is there, at offsets 6-10"),
            (f'{UDP} (content:"key=1"; byte_test:1,=,9,0,relative;', "it reads 32 (0x20)"),
            (f'{UDP} (content:"key=1"; xbits:isset,seen,track ip_src;', "xbits:isset,seen"),
            (f'{UDP} (content:"data:"; base64_decode:relative; base64_data; content:"hidden x";',
             "its first 7 bytes are at offsets 0-6"),
            (f'{HTTP} (content:"/admin"; http_uri; content:"wget"; nocase; http_user_agent;',
             'content:"wget"; nocase; http_user_agent  <- not found'),
            (f'{HTTP} (http.uri; content:"/admin"; http.cookie; content:"a";', "no such buffer"),
            (f'{HTTP} (http.uri; content:"/admin"; http.user_agent; absent;', "agent; absent"),
            (f'{HTTP} (file.data; content:"welcome"; filesize:<10;', "filesize:<10  <- it is 6012"),
            ('alert http any any => any any (http.uri; content:"/admin"; http.stat_code; '
             'content:"404";', 'content:"404"  <- not found'),
            ('alert dns any any -> any any (frame:pdu; content:"examine";', "its first 4 bytes"),
        ]:
            with self.subTest(rule):
                failures = re.findall("FAIL.*", closest(f"{rule} sid:1;)"))
                self.assertEqual(len(failures), 1, failures)
                self.assertIn(failure, failures[0])

    def test_a_protocol_that_never_occurred(self) -> None:
        text = explain('alert tls any any -> any any (tls.sni; content:"a"; sid:1;)')
        self.assertRegex(text, r"protocol tls never occurred\. The capture has (?=.*dns).*http")

    def test_a_flowbit_names_its_setters(self) -> None:
        waiting = LOGIN.replace("sid", "flowbits:isset,seen; sid")
        setter = f'{HTTP} (http.uri; content:"/other"; flowbits:set,seen; sid:2;)'
        self.assertIn("waits for the flowbit seen, which no rule sets.", explain(waiting))
        self.assertRegex(explain(waiting, setter), r"is set by:\n  rule 2 at \S+a.rules:2\n")
        self.assertRegex(explain(waiting, "#" + setter), r"rule 2 .*, which is commented out")
        self.assertIn("2 alerts", explain(waiting, setter.replace("/other", "/")))


class Matches(unittest.TestCase):
    def test_the_packet_and_the_offsets(self) -> None:
        rule = f'{UDP} (content:"key="; pcre:"/^2./R"; sid:1;)'
        [alert] = hornbill("-r", traffic(), "-S", write("a.rules", rule)).events("alert")
        text = explain(rule)
        self.assertIn(f"Alert: packet {alert['pcap_cnt']}, 10.0.0.5:4000", text)
        self.assertEqual(re.findall(r"at offsets (\S+)", text), ["6-9", "10-11"])
        self.assertIn(r"key=1 key=2;\x1b[2J\xff\x00\x07", text)

    def test_a_long_buffer_is_shown_around_the_match(self) -> None:
        text = explain(f'{HTTP} (http.uri; content:"/admin"; file.data; content:"welcome"; sid:1;)'
                       .replace("->", "=>").replace("file.data", "file.data:to_client"))
        self.assertIn("at offsets 3000-3006", text)
        self.assertEqual(marked(text, r"\^+"), ["welcome", "/admin"])
        self.assertLess(len(text), 2000)

    def test_it_counts_the_alerts_of_an_ordinary_run(self) -> None:
        sids = hornbill("-r", sample(), *STARTER_RULES).sids()
        self.assertGreater(len(set(sids)), 8)
        for sid in sorted(set(sids))[::4]:
            text = succeed(HORNBILL, "explain", str(sid), "-r", sample(), *STARTER_RULES)
            self.assertRegex(text, rf"match(es)? and {sids.count(sid)} alerts? in")

    def test_what_keeps_a_match_from_alerting(self) -> None:
        def thresholds(line: str) -> tuple[str, ...]:
            return "--set", f"threshold-file={write('threshold.config', line)}"

        limit = LOGIN.replace("sid", "threshold:type limit,track by_src,count 1,seconds 60; sid")
        self.assertIn("2 matches and 1 alert in", explain(limit))
        for text, cause in [
            (explain(limit), "1 match: a threshold held it back (type limit, track by_src"),
            (explain(LOGIN.replace("sid", "noalert; sid")), "2 matches: the rule is written not"),
            (explain(LOGIN, options=thresholds("suppress gen_id 1, sig_id 1")),
             "2 matches: a suppress line"),
            (explain(LOGIN, options=thresholds(
                "suppress gen_id 1, sig_id 1, track by_src, ip 10.0.0.5")),
             "2 matches: a suppress line"),
            (explain(LOGIN, 'pass http any any -> any any (http.uri; content:"/admin"; sid:2;)'),
             "1 match: rule 2 passed the packet first"),
            (explain(LOGIN, LOGIN.replace("sid:1", "priority:1; sid:2"),
                     options=("--set", "packet-alert-max=1")), "2 matches: the packet had"),
        ]:
            self.assertIn(f"No alert for {cause}", text)

    def test_a_pass_rule_that_ends_the_inspection(self) -> None:
        text = explain(LOGIN, 'pass ip 10.0.0.5 any -> any any (msg:"Trusted"; sid:2;)')
        self.assertIn('pass rule 2 "Trusted" ended the inspection of 3 flows', text)

    def test_a_dataset_works_and_is_not_saved(self) -> None:
        text = explain(f"{HTTP} (http.host; dataset:set,hosts,type string,state hosts; sid:1;)")
        self.assertIn("1 match and 1 alert", text)


class Limits(unittest.TestCase):
    BODY = f'{HTTP} (file.data; content:"welcome"; sid:1;)'
    DEPTH = "stream.reassembly.depth"
    LIBHTP = "app-layer.protocols.http.libhtp.default-config"

    def test_the_limit_that_hid_a_match_is_named(self) -> None:
        self.assertNotIn("A limit", explain(self.BODY))
        for setting in self.DEPTH, f"{self.LIBHTP}.response-body-limit":
            with self.subTest(setting):
                name = setting.removeprefix(f"{self.LIBHTP}.")
                text = explain(self.BODY, options=("--set", f"{setting}=2000"))
                self.assertRegex(text, r"No match.*\nA limit cut short 1 flow that the header "
                                       rf"fits, first at packet .*49154.*\n  {name}: ")
                self.assertEqual(text.count(f"see {name} above"), 1)

    def test_limits_that_do_not_concern_the_rule_are_left_out(self) -> None:
        for rule in [self.BODY.replace("any any ->", "10.9.9.9 any ->"),
                     LOGIN.replace("/login", "/absent"),
                     'alert tcp any any -> any any (dsize:1; sid:1;)',
                     'alert tls any any -> any any (tls.sni; content:"a"; sid:1;)']:
            with self.subTest(rule):
                self.assertNotIn("A limit", explain(rule, options=("--set", f"{self.DEPTH}=2000")))

    def test_a_limit_of_the_protocol_comes_with_its_cure(self) -> None:
        capture = Capture()
        capture.between("10.0.0.5", "203.0.113.7").http(
            http_request("/", "Cookie: " + "x" * 2000) + http_request("/login"))
        text = explain(LOGIN, options=("--set", f"{self.LIBHTP}.meta-field-limit=1000"),
                       capture=write("long.pcap", capture.pcap()))
        self.assertRegex(text, r"unseen.http.line_length: .*; raise .*meta-field-limit")

    def test_a_parser_that_gave_up(self) -> None:
        capture = Capture()
        link = capture.between("10.0.0.5", "203.0.113.7")
        link.udp(4000, 123, b"\x23" + bytes(47))
        link.udp(4000, 123, b"\x23" + bytes(9))
        text = explain("alert ntp any any -> any any (ntp.stratum:1; sid:1;)",
                       capture=write("short.pcap", capture.pcap()))
        self.assertRegex(text, r"1 flow that the header fits, first at packet 2,.*\n.* malformed")

    def test_the_limits_on_matching(self) -> None:
        for options, setting, limit in [
            (r'pcre:"/(x+)+\d/O";', "pcre.match-limit=10", "unseen.pcre_limit"),
            ('content:"x"; content:"w"; within:1; content:"z"; within:1;',
             "detect.inspection-recursion-limit=10", "unseen.recursion_limit"),
            ("dataset:set,bodies,type string;", "datasets.defaults.memcap=1",
             "unseen.dataset_memcap"),
        ]:
            with self.subTest(limit):
                text = explain(f"{HTTP} (file.data; {options} sid:1;)", options=("--set", setting))
                self.assertIn(f"A limit cut its matching short:\n  {limit}: ", text)

    def test_a_script_that_fails(self) -> None:
        script = write("s.lua", "function init() return {} end\n"
                                "function match() error('one') end\n"
                                "function transform() error('two') end")
        transform = f'http.uri; luaxform:{script}; content:"absent";'
        for rules, reason in [([f"{UDP} (lua:{script}; sid:1;)"], "2: one"),
                              ([f"{HTTP} ({transform} sid:{sid};)" for sid in (2, 1)], "3: two")]:
            text = explain(*rules)
            self.assertRegex(text, rf"Its script has failed:\n  \S+s\.lua:{reason}\n")
            self.assertNotIn("A limit", text)


class TheCommand(unittest.TestCase):
    def test_a_rule_that_is_not_loaded(self) -> None:
        self.assertIn("It failed to load: the keyword 'http.urii'",
                      explain(LOGIN.replace("uri", "urii")))
        self.assertIn("It was skipped: it requires version < 2",
                      explain(LOGIN.replace("sid", "requires:version < 2; sid")))
        self.assertIn("It is commented out", explain("# " + LOGIN))

    def test_json(self) -> None:
        rule = f'{UDP} (ttl:3; content:"key=2"; byte_test:1,=,9,0,relative; content:"x"; sid:1;)'
        told = json.loads(explain(rule, options=("--json",)))
        self.assertEqual((told["rule"]["text"], told["verdict"]), (rule, "no_match"))
        self.assertIn(told["summary"], explain(rule))
        attempt = told["attempts"][0]
        self.assertEqual((attempt["kind"], attempt["dest_port"]), ("miss", 4001))
        self.assertEqual([(each["status"], each["values"]) for each in attempt["conditions"]],
                         [("passed", []), ("failed", ["64"]), ("passed", []), ("failed", ["59"]),
                          ("not_reached", [])])
        self.assertEqual(base64.b64decode(attempt["buffers"][0]["base64"]),
                         b"key=1 key=2;\x1b[2J\xff\x00\x07")
        for text, verdict, alerts in [(LOGIN, "alert", 2), ("#" + LOGIN, "not_loaded", 0),
                                      (LOGIN.replace("sid", "noalert; sid"), "match", 0)]:
            told = json.loads(explain(text, options=("--json",)))
            self.assertEqual((told["verdict"], told["alerts"]), (verdict, alerts))

    def test_a_faulty_request(self) -> None:
        for words, cause in [([], "explain SID"), (["x"], "not 'x'"), (["7"], "has sid 7"),
                             (["3:1"], "has gid 3 with sid 1")]:
            run = execute(HORNBILL, "explain", *words, "-r", traffic(), "-S",
                          write("a.rules", LOGIN))
            self.assertEqual(run.returncode, 1)
            self.assertIn(cause, run.stderr)

    def test_colour_is_for_a_terminal_without_no_color(self) -> None:
        def on_terminal(no_color: str) -> bytes:
            ours, theirs = pty.openpty()
            with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
                subprocess.run([HORNBILL, "explain", "1", "-r", traffic(), "-S",
                                write("a.rules", LOGIN)], stdout=terminal, check=True,
                               env={**os.environ, "NO_COLOR": no_color})
                return screen.read(4096)

        self.assertIn(b"\x1b[32m/login\x1b[0m", on_terminal(""))
        self.assertNotIn(b"\x1b", on_terminal("1"))
        self.assertNotIn("\x1b", explain(LOGIN))


class RuleErrors(unittest.TestCase):
    @staticmethod
    def error(rule: str) -> str:
        return hornbill("-T", "-S", write("bad.rules", "\n" + rule), status=1).stderr

    def test_the_caret_is_under_the_fault(self) -> None:
        long = f'msg:"{"é" * 200}";'
        for rule, fault in [
            (f'{UDP} (contnet:"a"; sid:1;)', "contnet"),
            (f'{UDP} ({long}\tcontnet:"a"; {long} sid:1;)', "contnet"),
            (f'{UDP} (content:"a"; depth:0; sid:1;)', "depth:0"),
            (f"{UDP} (flow:to_server,sideways; sid:1;)", "sideways"),
            (f'{UDP} (content:"abc"; dsize:1; sid:1;)', "dsize:1"),
            (f'{UDP} (content:"a"; \\\n  rev:x; sid:1;)', "x"),
            (f'{UDP} (content:"a";)', ")"),
            (f"{UDP} (sid:1)", ")"),
            ("alert udp any any -> any 99999 (sid:1;)", "99999"),
            ("alert udp any any <- any any (sid:1;)", "<-"),
        ]:
            with self.subTest(rule):
                text = self.error(rule)
                self.assertRegex(text, r"bad\.rules:2: \S")
                self.assertEqual(marked(text, r"\^~*"), [fault])
                self.assertLess(max(map(len, text.splitlines())), 300)

    def test_the_nearest_word_is_suggested(self) -> None:
        self.assertIn("did you mean 'content'?", self.error(f'{UDP} (contnet:"a"; sid:1;)'))
        self.assertIn("did you mean 'http.uri'?", self.error(f"{HTTP} (http.url; sid:1;)"))
        self.assertIn("did you mean 'http'?", self.error(LOGIN.replace("t http", "t htp")))
        self.assertNotIn("did you mean", self.error(f"{UDP} (nothing_like_it; sid:1;)"))

    def test_text_from_the_file_stays_printable(self) -> None:
        text = self.error(f'{UDP} (msg:"\x1b[2J"; oops; sid:1;)')
        self.assertIn(r"\x1b[2J", text)
        self.assertEqual(marked(text, r"\^~*"), ["oops"])
