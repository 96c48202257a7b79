"""`hornbill report`: what it reads from a log, and what a browser makes of the page."""

import gzip
import json
import os
import re
import shutil
import subprocess
import unittest
from collections import Counter

from harness import (HORNBILL, SHARED, STARTER_RULES, execute, hornbill, needs_shared,
                     new_directory, sample, write)

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
NOON = 1704110400  # 2024-01-01T12:00:00Z


def record(event_type, flow_id=1, time="2024-01-01T12:00:00.000000+0000", source="192.0.2.1",
           **members):
    return {"timestamp": time, **({"flow_id": flow_id} if flow_id else {}),
            "event_type": event_type, "src_ip": source, "dest_ip": "192.0.2.200", "proto": "TCP",
            **members}


def alert(sid=1, signature="Test", severity=2, **members):
    return record("alert", alert={"gid": 1, "signature_id": sid, "signature": signature,
                                  "severity": severity}, **members)


def lines(*records):
    return "".join(json.dumps(item) + "\n" for item in records).encode()


class Report:
    def __init__(self, *inputs):
        self.path = new_directory() / "report.html"
        paths = [write("eve.json", item) if isinstance(item, bytes) else item for item in inputs]
        done = execute(HORNBILL, "report", *paths, "-o", self.path)
        if done.returncode != 0:
            raise AssertionError(done.stderr)
        self.said = done.stdout + done.stderr
        self.html = self.path.read_text(encoding="utf-8")
        self.data = json.loads(re.search(r'"application/json">(.*?)</script', self.html, re.S)[1])
        self.signatures = {item["sid"]: item for item in self.data["signatures"]}

    def flows(self, sid=1):
        return [self.data["flows"][index] for index, _ in self.signatures[sid]["flows"]]

    def top(self, ranking):
        return dict(self.data["rankings"][ranking]["top"])


HOSTILE = [
    "</script><script>window.pwned=1</script>", "</ScRiPt ><b id=pwned>", "<!--<script>",
    "<img id=pwned src=x onerror=window.pwned=1>", '"><svg id=pwned onload=window.pwned=1>',
    "</style></title><i id=pwned>", "{{script}}{{data}}", "${window.pwned=1}`\\", "&lt;&amp;",
    "__proto__", "constructor",
]


def hostile_log():
    records = []
    for number, text in enumerate(HOSTILE, start=1):
        common = {"flow_id": number, "source": text, "app_proto": text, "src_port": text}
        raised = alert(number, text, **common)
        raised["alert"]["category"] = text
        records += [
            raised,
            record("http", http={"hostname": text, "url": text, text: text}, **common),
            record("dns", dns={"type": "request", "queries": [{"rrname": text}]}, **common),
            record("tls", tls={"sni": text, "subject": text}, **common),
            record("fileinfo", fileinfo={"filename": text, "size": text}, **common),
            record(text, **{text: {text: [text, {text: None}]}}, **common),
            record("flow", flow={"bytes_toserver": 1, "state": text}, **common),
        ]
    return write("<b id=pwned>.json", lines(*records))


class Reading(unittest.TestCase):
    def assert_counts_agree(self, report, events):
        alerts = [event for event in events if event["event_type"] == "alert"]
        self.assertTrue(alerts)
        self.assertEqual({sid: item["alerts"] for sid, item in report.signatures.items()},
                         Counter(event["alert"]["signature_id"] for event in alerts))
        self.assertEqual(report.top("types"), Counter(event["event_type"] for event in events))
        self.assertEqual(report.data["bytes"],
                         sum(event["flow"]["bytes_toserver"] + event["flow"]["bytes_toclient"]
                             for event in events if event["event_type"] == "flow"))
        self.assertEqual(report.data["faults"], [])

    def test_the_directory_of_a_run(self):
        run = hornbill(*STARTER_RULES, "-r", sample())
        self.assert_counts_agree(Report(run.logs), run.events())

    @needs_shared
    def test_a_compressed_log_of_suricata(self):
        log = SHARED / "traffic/reference/mixed-1.eve.json.gz"
        events = [json.loads(line) for line in gzip.decompress(log.read_bytes()).splitlines()]
        self.assert_counts_agree(Report(log), events)

    def test_a_flow_has_its_records_from_before_and_after_the_alert_and_no_others(self):
        own = [record("http", http={"url": "/é\0"}), alert(), record("flow", flow={})]
        report = Report(lines(record("dns", flow_id=11), *own, record("tls", flow_id=2)))
        self.assertEqual(report.flows(), [{"leftOut": 0, "records": own}])

    def test_an_alert_without_a_flow_stands_alone(self):
        report = Report(lines(alert(flow_id=None), record("http", flow_id=1)))
        self.assertEqual(report.flows()[0]["records"], [alert(flow_id=None)])

    def test_threaded_and_rotated_logs_are_each_read_once(self):
        first = write("eve.1.json", lines(alert()))
        (first.parent / "eve.json.2.gz").write_bytes(gzip.compress(lines(record("http"))))
        (first.parent / "events.json").write_bytes(lines(alert()))
        self.assertEqual(Report(first.parent, first).top("types"), {"alert": 1, "http": 1})

    def test_a_line_torn_at_any_byte_is_skipped_and_counted(self):
        whole = lines(alert(signature='a "quoted} \\ name', http={"list": [{}, "]"]}))
        torn = [whole[:size] for size in range(1, len(whole) - 1)]
        foreign = [b"Jan 1 sshd[1]: hello", b"[1]", b'{"a":1}', b"\0\xff", whole[:40] + whole[:-1]]
        report = Report(b"\n".join([*torn, *foreign, b"", whole[:-1] + b"\r", whole[:-1]]))
        self.assertEqual(report.data["records"], 2)
        self.assertEqual(report.signatures[1]["message"], 'a "quoted} \\ name')
        self.assertIn(f"Skipped {len(torn) + len(foreign)} lines", report.said)
        self.assertIn(f"Skipped {len(torn) + len(foreign)} lines", report.data["faults"][0])

    def test_an_endless_line_and_a_cut_archive_are_reported(self):
        log = b"x" * 5_000_000 + b"\n" + lines(alert())
        report = Report(gzip.compress(log)[:-4])
        self.assertEqual(report.data["alerts"], 1)
        self.assertIn("1 line of more than 4 MiB", report.said)
        self.assertIn("cut short", report.said)

    def test_the_timeline_has_the_times_of_the_traffic_in_utc(self):
        report = Report(lines(
            alert(time="2024-01-01T13:30:00.5+0130"), alert(time="2024-01-01T07:00:01-05:00"),
            alert(time="2024-02-30T00:00:00Z"),
            record("flow", time="2024-01-01T15:00:00Z", flow={"end": "2024-01-01T13:00:00Z"}),
            record("stats", time="2031-01-01T00:00:00Z")))
        self.assertEqual(report.data["timeline"]["bars"], [[NOON, 2], [NOON + 3600, 1]])
        self.assertEqual(report.signatures[1]["bars"], [[NOON, 2]])
        self.assertIn("lacks 1 record without a readable time", report.said)

    def test_a_noisy_signature_leaves_room_for_a_rare_one(self):
        noise = [alert(sid, flow_id=sid * 100 + n) for sid in range(2, 500) for n in range(10)]
        report = Report(lines(*noise, alert(severity=3)))
        self.assertEqual(len(report.flows()), 1)
        self.assertEqual(len(report.data["flows"]), 4000)
        self.assertIn("The flows of 981 alerts are not on the page", report.said)

    def test_a_busy_pair_of_hosts_is_listed_with_a_flow_however_late_it_starts(self):
        early = [alert(flow_id=n, source=f"198.51.100.{n}") for n in range(1, 200)]
        late = [alert(flow_id=n, source="203.0.113.1") for n in range(200, 250)]
        report = Report(lines(*early, *late, *early))
        self.assertEqual(report.signatures[1]["pairs"][0], ["203.0.113.1", "192.0.2.200", 50])
        self.assertIn([late[0]], [flow["records"] for flow in report.flows()])

    def test_a_long_flow_keeps_its_alert_and_says_what_it_lacks(self):
        report = Report(lines(*[record("http")] * 100, alert(payload="é" * 1500, id=2**62),
                              record("flow")))
        (flow,) = report.flows()
        self.assertEqual(flow["leftOut"], 40)
        self.assertEqual(flow["records"][-2:], [
            alert(payload="é" * 1000 + "… [1000 more bytes]", id=str(2**62)), record("flow")])

    def test_a_busy_name_is_found_among_more_than_can_be_remembered(self):
        names = [f"{n}.example" if n % 100 else "Busy.example" for n in range(40_000)]
        report = Report(lines(*({"event_type": "tls", "tls": {"sni": name}} for name in names)))
        self.assertEqual(report.data["rankings"]["names"]["top"][0], ["busy.example", 400])
        self.assertTrue(report.data["rankings"]["names"]["forgot"])

    def test_hostile_text_adds_no_markup(self):
        self.assertEqual(Report(hostile_log()).html.count("<"), Report(b"").html.count("<"))

    def test_mistakes_are_named(self):
        log = write("eve.json", lines(alert()))
        for arguments, complaint in [
            ([], "needs an eve.json"),
            ([log, "--colour"], "no option --colour"),
            ([log, "-o"], "-o needs"),
            ([log.parent, "-o", log], "would overwrite"),
            ([log, "-o", "absent/page.html"], "no directory absent"),
            (["absent.json"], "cannot read absent.json"),
            ([new_directory()], "no eve.json in"),
            ([write("fast.log", "01/01/2024 [**]\n")], "holds no EVE records"),
            (["-"], "not a pipe"),
        ]:
            with self.subTest(complaint):
                directory = new_directory()
                done = execute(HORNBILL, "report", *arguments, cwd=directory)
                self.assertEqual((done.returncode, os.listdir(directory)), (1, []))
                self.assertIn(complaint, done.stderr)
        self.assertEqual(log.read_bytes(), lines(alert()))


class Browser:
    """Headless Chromium, driven through its DevTools protocol on a pair of pipes."""

    def __init__(self):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
                 f"--user-data-dir={new_directory()}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec timeout 300 "$@" 3<&0 4>&1 >/dev/null 2>&1', "-", CHROMIUM, *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        self.process.communicate(b'{"id":1,"method":"Browser.close"}\0')

    def receive(self):
        while b"\0" not in self.unread:
            if not (more := self.process.stdout.read1()):
                raise AssertionError("Chromium has ended")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **parameters):
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise AssertionError(reply)
        return reply["result"]

    def heard(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, report):
        self.events.clear()
        self.call("Page.navigate", url=report.path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True,
                         awaitPromise=True)["result"].get("value")

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(element => element.textContent)")

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r", "/": "/"}.get(key, "")
            code = {"Enter": 13, "Tab": 9}.get(key, 0)
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text,
                      windowsVirtualKeyCode=code)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def filter(self, text):
        self.evaluate("document.activeElement.blur()")
        self.press("Escape", "/")
        self.call("Input.insertText", text=text)
        self.evaluate("new Promise(done => setTimeout(done, 150))")  # after the page's own timer

    def open_everything(self):
        self.evaluate("""(async () => {
            for (let shut; (shut = document.querySelectorAll('details:not([open])')).length;)
                await Promise.all([...shut].map(details => new Promise(done => {
                    details.addEventListener('toggle', done);
                    details.open = true;
                })));
        })()""")


@unittest.skipUnless(CHROMIUM, "chromium is not installed")
class InABrowser(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        cls.small = Report(lines(
            alert(1, "Trojan", 1, flow_id=1, source="192.0.2.7"),
            record("http", flow_id=1, http={"http_method": "GET", "hostname": "evil.example",
                                            "url": "/a", "status": 200}),
            alert(2, "Scan", flow_id=2, source="192.0.2.77", time="2024-01-01T12:00:09Z")))

    def assert_no_complaints(self):
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown", "Log.entryAdded"), [])

    def test_hostile_text_stays_text_even_without_the_policy(self):
        report = Report(hostile_log())
        unguarded, count = re.subn(r'<meta http-equiv="Content-Security-Policy".*', "", report.html)
        self.assertEqual(count, 1)
        for page in (report.html, unguarded):
            report.path.write_text(page, encoding="utf-8")
            self.browser.open(report)
            self.browser.open_everything()
            self.assertEqual(self.browser.texts(".message"), HOSTILE)
            self.assertLessEqual(set(HOSTILE), set(self.browser.texts(".fields dd")))
            self.assertEqual(self.browser.evaluate("typeof pwned"), "undefined")
            self.assertEqual(len(self.browser.heard("Network.requestWillBeSent")), 1)
            self.assert_no_complaints()

    def test_the_policy_forbids_fetching_and_making_markup(self):
        self.browser.open(self.small)
        self.assertEqual(self.browser.evaluate("fetch('data:,').catch(() => 'refused')"), "refused")
        with self.assertRaisesRegex(AssertionError, "TrustedHTML"):
            self.browser.evaluate("document.body.innerHTML = '<b>'")

    def test_unseen_characters_are_spelt_out(self):
        self.browser.open(Report(lines(alert(signature="a\u202egnp.exe\x1b"))))
        self.assertEqual(self.browser.texts(".message"), [r"a\u{202e}gnp.exe\u{1b}"])

    def test_members_of_the_wrong_type_break_nothing(self):
        odd = [None, 7, "text", [], [None], {"toString": 1}]
        records = [record(kind, time=value, source=value, **{kind: body})
                   for kind in ("alert", "http", "dns", "flow") for value in odd
                   for body in (value, dict.fromkeys(["url", "queries", "answers"], value))]
        self.browser.open(Report(lines(alert(), *records)))
        self.browser.filter("text")
        self.browser.open_everything()
        self.assertGreater(len(self.browser.texts(".fields")), 40)
        self.assert_no_complaints()

    def test_the_filter(self):
        self.browser.open(self.small)
        for text, messages in [("SCAN", ["Scan"]), ("evil.ex", ["Trojan"]), ("-evil", ["Scan"]),
                               ("192.0.2.7", ["Trojan", "Scan"]), ('"192.0.2.7"', ["Trojan"]),
                               ("high evil", ["Trojan"]), ("scan evil", [])]:
            with self.subTest(text):
                self.browser.filter(text)
                self.assertEqual(self.browser.texts(".message"), messages)

    def test_the_keyboard_opens_a_signature_and_picks_a_time(self):
        self.browser.open(self.small)
        self.browser.press("Tab", "Tab", "End", "Enter")
        self.assertEqual(self.browser.texts(".message"), ["Scan"])
        self.browser.press("Escape", "/", "Tab", "Tab", "Enter")
        self.browser.evaluate("new Promise(done => setTimeout(done, 50))")
        self.assertEqual(self.browser.texts(".record .gist"),
                         ["Trojan", "GET evil.example/a → 200"])
        self.assert_no_complaints()

    def test_an_empty_log_gives_a_page_that_says_so(self):
        self.browser.open(Report(b""))
        self.assertEqual(self.browser.texts(".empty"), ["There are no alerts in this log."])
        self.assert_no_complaints()
