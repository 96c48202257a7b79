"""Makes logs and their reports for the tests, and opens those in a browser."""

import csv
import json
import os
import re
import shutil
import subprocess
import unittest

from harness import HORNBILL, execute, new_directory, write

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")


def record(event_type, flow_id=1, time="2024-01-01T12:00:00.000000+0000", source="192.0.2.1",
           destination="192.0.2.200", **members):
    return {"timestamp": time, **({"flow_id": flow_id} if flow_id else {}),
            "event_type": event_type, "src_ip": source, "dest_ip": destination, "proto": "TCP",
            **members}


def alert(sid=1, signature="Test", severity=2, **members):
    return record("alert", alert={"gid": 1, "signature_id": sid, "signature": signature,
                                  "severity": severity}, **members)


def lines(*records):
    return "".join(json.dumps(item) + "\n" for item in records).encode()


class Report:
    def __init__(self, *inputs, options=()):
        self.path = new_directory() / "report.html"
        paths = [write("eve.json", item) if isinstance(item, bytes) else item for item in inputs]
        done = execute(HORNBILL, "report", *paths, "-o", self.path, *options)
        if done.returncode != 0:
            raise AssertionError(done.stderr)
        self.said = done.stdout + done.stderr
        self.html = self.path.read_text(encoding="utf-8")
        self.data = json.loads(re.search(r'"application/json">(.*?)</script', self.html, re.S)[1])

    def sids(self):
        """That of each alert's row."""
        alerts = self.data["alerts"]
        return [alerts["signatures"][row[2]][1] for row in alerts["rows"]]

    def records(self):
        return [whole for _, _, whole in self.data["evidence"]["records"]]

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
            record("dhcp", dhcp={"type": "request", "client_ip": text, "hostname": text}, **common),
            record(text, **{text: {text: [text, {text: None}]}}, **common),
            record("flow", flow={"bytes_toserver": 1, "state": text}, **common),
        ]
    return write("<b id=pwned>.json", lines(*records))


class Browser:
    """Headless Chromium, driven through its DevTools protocol on a pair of pipes."""

    def __init__(self):
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
                 f"--user-data-dir={new_directory()}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec timeout 1800 "$@" 3<&0 4>&1 >/dev/null 2>&1', "-", CHROMIUM,
             *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Inspector", "Page", "Runtime", "Log", "Network"):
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
        if self.events[-1].get("method") == "Inspector.targetCrashed":
            raise AssertionError("the page has crashed")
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

    def open(self, report, width=1280, height=900):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.load("Page.navigate", url=report.path.as_uri())

    def load(self, method, **parameters):
        self.events.clear()
        self.call(method, **parameters)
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

    def click(self, selector):
        self.evaluate(f"document.querySelector('{selector}').click()")

    def tab(self, name):
        self.click(f"#tabs [value={name}]")

    def filter(self, text):
        self.evaluate("document.getElementById('filter').select()")
        self.call("Input.insertText", text=text)
        self.press("Enter")

    def download(self):
        """The rows of the CSV file that the open list offers."""
        folder = new_directory()
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder),
                  eventsEnabled=True)
        self.events.clear()
        self.click("#csv")
        while "completed" not in [each["state"] for each in self.heard("Browser.downloadProgress")]:
            self.receive()
        (path,) = folder.iterdir()
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def open_everything(self):
        self.evaluate("""(async () => {
            for (let shut; (shut = document.querySelectorAll('details:not([open])')).length;)
                await Promise.all([...shut].map(details => new Promise(done => {
                    details.addEventListener('toggle', done);
                    details.open = true;
                })));
        })()""")


@unittest.skipUnless(CHROMIUM, "chromium is not installed")
class BrowserTest(unittest.TestCase):
    """Fails if the page throws, or the browser complains of it."""

    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.heard("Runtime.exceptionThrown", "Log.entryAdded"), [])
