"""What needs no root: the control socket, batch mode, and -T for a sensor."""

import json
import shutil
import socket
import unittest

from harness import ROOT, Run, assert_same_logs, hornbill, new_directory, sample
from hosts import wait_for
from live_harness import Engine

RULES = "".join(path.read_text() for path in sorted(ROOT.glob("rules/*.rules")))


class ConfigurationTest(unittest.TestCase):
    def test_takes_the_way_of_capturing_into_account(self):
        options = ["-T", "--disable-detection", "--set", "stream.midstream-policy=drop-flow"]
        self.assertIn("needs IPS mode", hornbill(*options, "-i", "absent0", status=1).stderr)
        hornbill(*options, "-q", "0")


class BatchMode(unittest.TestCase):
    def setUp(self):
        self.engine = Engine(self, RULES)

    def wait_until_done(self):
        wait_for(lambda: self.engine.ctl("pcap-file-number") == "0"
                 and self.engine.ctl("pcap-current") == "None", "the captures")

    def test_each_capture_gives_the_logs_of_a_run_of_its_own(self):
        alone = hornbill("-S", self.engine.rules, "-r", sample(), "--set", "sensor-name=test")
        places = [new_directory(), new_directory()]
        for place in places:
            self.engine.ctl("pcap-file", sample(), place)
        self.wait_until_done()
        for place in places:
            assert_same_logs(alone, Run("", "", place))
        self.assertEqual(self.engine.ctl("dump-counters")["detect"]["alert"], len(alone.sids()))
        self.engine.ctl("shutdown")
        self.assertEqual(self.engine.process.wait(30), 0)
        self.assertFalse(self.engine.socket.exists())

    def test_bad_capture_does_not_end_it(self):
        refusal = self.engine.try_ctl("pcap-file", new_directory() / "absent", new_directory())
        self.assertEqual((refusal.returncode, refusal.stderr),
                         (1, "hornbill: error: filename does not exist\n"))
        self.engine.ctl("pcap-file", self.engine.rules, new_directory(), "delete-when-done=true")
        self.engine.wait_to_say("is not a pcap or pcapng capture")
        self.wait_until_done()
        self.assertTrue(self.engine.rules.exists())

    def test_watched_directory(self):
        inbox, logs = new_directory(), new_directory()
        self.engine.ctl("pcap-file-continuous", inbox, logs, "delete-when-done=true", "delay=0",
                        "poll-interval=0")
        wait_for(lambda: self.engine.ctl("pcap-current") == str(inbox), "the directory's turn")
        self.engine.ctl("pcap-file", sample(), logs)
        self.assertEqual(self.engine.ctl("pcap-file-list"), {"count": 1, "files": [str(sample())]})
        for name in ("one", "two"):
            shutil.move(shutil.copy(sample(), new_directory()), inbox / name)
            wait_for(lambda: not (inbox / name).exists(), f"the deletion of {name}")
        self.engine.ctl("pcap-interrupt")
        self.wait_until_done()
        whole = hornbill("--disable-detection", "-r", sample()).events("stats")[-1]["stats"]
        self.assertEqual(Run("", "", logs).events("stats")[-1]["stats"]["decoder"]["pkts"],
                         2 * whole["decoder"]["pkts"])

    def test_reload_applies_to_the_next_capture(self):
        self.engine.rules.write_text(
            'alert dns any any -> any any (dns.query; content:"www"; sid:7;)\n'
            'alert dns any any -> any any (no_such_keyword; sid:8;)\n')
        self.engine.ctl("ruleset-reload-nonblocking")
        self.engine.wait_to_say("rule reload complete")
        self.assertEqual(self.engine.ctl("ruleset-stats"),
                         [{"id": 0, "rules_loaded": 1, "rules_failed": 1, "rules_skipped": 0}])
        self.assertEqual(self.engine.ctl("ruleset-failed-rules"), [{
            "rule": "alert dns any any -> any any (no_such_keyword; sid:8;)",
            "filename": str(self.engine.rules), "line": 2}])
        self.engine.ctl("pcap-file", sample(), logs := new_directory())
        self.wait_until_done()
        self.assertEqual(set(Run("", "", logs).sids()), {7})

    def test_as_suricatasc_speaks_to_it(self):
        with socket.socket(socket.AF_UNIX) as silent, socket.socket(socket.AF_UNIX) as client:
            silent.connect(str(self.engine.socket))
            client.settimeout(30)
            client.connect(str(self.engine.socket))

            def ask(request):
                client.sendall(json.dumps(request).encode())
                return json.loads(client.recv(10_000))

            self.assertEqual(ask({"version": "0.1"}), {"return": "OK"})
            self.assertEqual(ask({"command": "conf-get", "arguments": {"variable": "sensor-name"}}),
                             {"return": "OK", "message": "test"})
            self.assertIn("pcap-file", ask({"command": "command-list"})["message"]["commands"])
            self.assertIsInstance(ask({"command": "uptime"})["message"], int)
            self.assertRegex(ask({"command": "version"})["message"], r"^8\.")

    def test_socket_of_a_running_engine_is_not_taken(self):
        self.assertIn("a running process has the control socket",
                      hornbill(f"--unix-socket={self.engine.socket}", status=1).stderr)
        self.assertEqual(self.engine.ctl("capture-mode"), "UNIX_SOCKET")
