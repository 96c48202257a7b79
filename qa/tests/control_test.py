"""What needs no root: the control socket, a watched directory, batch mode, and -T."""

import json
import shutil
import signal
import socket
import unittest

from harness import ROOT, Run, assert_same_logs, hornbill, new_directory, sample, write
from hosts import wait_for
from live_harness import Engine

RULES = "".join(path.read_text() for path in sorted(ROOT.glob("rules/*.rules")))
OVERWRITING = "%YAML 1.1\n---\noutputs: [eve-log: {enabled: yes, append: no, types: [alert]}]\n"


def dns_rule(sid):
    return f'alert udp any any -> any 53 (content:"www"; sid:{sid};)\n'


class ConfigurationTest(unittest.TestCase):
    def test_takes_the_way_of_capturing_into_account(self):
        options = ["-T", "--disable-detection", "--set", "stream.midstream-policy=drop-flow"]
        self.assertIn("needs IPS mode", hornbill(*options, "-i", "absent0", status=1).stderr)
        hornbill(*options, "-q", "0")

    def test_refuses_what_a_run_would_and_neither_touches_a_log(self):
        logs = new_directory()
        for fault in ("defrag.memcap=lots", "app-layer.protocols.dns.udp.detection-ports.dp=$NONE",
                      "bpf-filter=tcp and", "umask=9", "host.memcap=lots"):
            for mode in (["-T"], ["-r", sample()]):
                with self.subTest(fault=fault, mode=mode[0]):
                    (logs / "eve.json").write_text("earlier\n")
                    hornbill(*mode, "-l", logs, "--disable-detection", "--set", fault,
                             "--include", write("overwrite.yaml", OVERWRITING), status=1)
                    self.assertEqual((logs / "eve.json").read_text(), "earlier\n")
        (logs / "fast.log").mkdir()
        self.assertIn("fast.log",
                      hornbill("-T", "-l", logs, "--disable-detection", status=1).stderr)
        self.assertIn("no user nobody-here",
                      hornbill("-T", "--user", "nobody-here", status=1).stderr)


class WatchedDirectory(unittest.TestCase):
    """`-r DIR --pcap-file-continuous`"""

    def setUp(self):
        self.inbox = new_directory()
        self.engine, self.logs = self.watch()

    def watch(self):
        engine = Engine(self, dns_rule(1), "-v", "-r", self.inbox, "--pcap-file-continuous",
                        yaml="pcap-file: {delay: 0, poll-interval: 0}\n")
        return engine, engine.logs

    def deliver(self, name, sid):
        shutil.move(shutil.copy(sample(), new_directory()), self.inbox / name)
        wait_for(lambda: f"[1:{sid}:" in self.fast_log(), f"an alert of sid {sid}")

    def fast_log(self):
        path = self.logs / "fast.log"
        return path.read_text() if path.exists() else ""

    def test_reopens_its_logs_on_sighup(self):
        self.deliver("one", 1)
        (self.logs / "fast.log").rename(self.logs / "fast.log.1")
        self.engine.process.send_signal(signal.SIGHUP)
        wait_for((self.logs / "fast.log").exists, "a new fast.log")
        self.deliver("two", 1)
        self.engine.stop()

    def test_reloads_its_rules_on_sigusr2(self):
        self.deliver("one", 1)
        self.engine.rules.write_text(dns_rule(2))
        self.engine.process.send_signal(signal.SIGUSR2)
        self.engine.wait_to_say("rule reload complete")
        self.deliver("two", 2)
        self.engine.stop()

    def test_answers_on_its_control_socket(self):
        self.deliver("one", 1)
        self.assertGreater(self.engine.ctl("dump-counters")["detect"]["alert"], 0)
        self.engine.ctl("shutdown")
        self.assertEqual(self.engine.process.wait(30), 0)
        self.assertFalse(self.engine.socket.exists())


class WatchedDirectoryInBatchMode(WatchedDirectory):
    def watch(self):
        engine, logs = Engine(self, dns_rule(1)), new_directory()
        engine.ctl("pcap-file-continuous", self.inbox, logs, "delay=0", "poll-interval=0")
        return engine, logs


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
