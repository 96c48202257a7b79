"""What a confined process can still do, and what it cannot."""

import ctypes
import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import HORNBILL, hornbill, new_directory, sample, succeed, write
from hosts import wait_for
from live_harness import EVERY_DATAGRAM, Engine, LiveTest

CREATE_RULESET, VERSION = 444, 1
needs_landlock = unittest.skipUnless(
    ctypes.CDLL(None).syscall(CREATE_RULESET, None, 0, VERSION) >= 2
    and "AF_PACKET" in succeed(HORNBILL, "--build-info"), "there is no Landlock")
CONFINED = "confined to the paths"
HINT = r"Permission denied \(.*security\.landlock\.directories"


def rule_with_list(path, sid=1):
    return f"alert ip any any -> any any (ip.src; dataset:isset,s{sid},type ip,load {path}; " \
           f"sid:{sid};)\n"


def replace(path, text):
    """As editors and suricata-update do."""
    write("draft", text).rename(path)


@needs_landlock
class Watching(unittest.TestCase):
    def watch(self, rules, *arguments, yaml=""):
        return Engine(self, rules, "-v", "-r", new_directory(), "--pcap-file-continuous",
                      *arguments, yaml=yaml)

    def test_reads_what_was_named_at_the_start_and_nothing_else(self):
        named, listed, other = (write("hosts.txt", "10.0.0.1\n") for _ in range(3))
        included = write("more.yaml", "%YAML 1.1\n---\nsensor-id: 1\n")
        engine = self.watch(rule_with_list(named), "--set",
                            f"security.landlock.directories.read={listed.parent}",
                            yaml=f"include: {included}\n")
        replace(named, "10.0.0.2\n")
        replace(included, "%YAML 1.1\n---\nsensor-id: 2\n")
        replace(engine.rules, "".join(map(rule_with_list, (named, listed, other), (1, 2, 3))))
        engine.ctl("reload-rules")
        self.assertEqual([rule["line"] for rule in engine.ctl("ruleset-failed-rules")], [3])
        self.assertRegex(engine.said(), f"cannot read {other}: {HINT}")
        engine.ctl("dataset-lookup", "s1", "ip", "10.0.0.2")

    def test_writes_its_logs_wherever_they_are_and_nothing_else(self):
        far, pid_file = new_directory(), new_directory() / "pid"
        engine = self.watch("", "--set", f"outputs.fast.filename={far}/fast.log", "--pidfile",
                            pid_file, "--set", f"outputs.stats.filename={far}-new/%Y/stats.log")
        victim = write("victim", "")
        (far / "fast.log").unlink()
        (engine.logs / "eve.json").unlink()
        (engine.logs / "eve.json").symlink_to(victim)
        engine.process.send_signal(signal.SIGHUP)
        engine.wait_to_say("Permission denied")
        self.assertRegex(engine.said(), f"eve.json: {HINT}")
        wait_for((far / "fast.log").exists, "a new fast.log")
        engine.process.terminate()
        engine.process.wait(30)
        self.assertEqual(victim.read_text(), "")
        self.assertEqual(len(list(Path(f"{far}-new").glob("*/stats.log"))), 1)
        self.assertFalse(pid_file.exists() or engine.socket.exists())

    def test_limit_on_processes(self):
        if "san_init" in succeed("nm", "--dynamic", HORNBILL):
            self.skipTest("a sanitizer needs a process")
        engine = self.watch(EVERY_DATAGRAM, "--set", "security.limit-noproc=yes")
        wait_for(lambda: re.search(r"Max processes +0 +0 ",
                                   Path(f"/proc/{engine.process.pid}/limits").read_text()), "it")
        engine.ctl("reload-rules")
        engine.stop()


@needs_landlock
class Captures(unittest.TestCase):
    def test_scripts_of_rules_and_outputs_are_read(self):
        matcher = write("any.lua", "function init() return {} end function match() return 1 end")
        logger = write("count.lua", """
            local alerts = 0
            function init() return {type = "packet", filter = "alerts"} end
            function setup() end
            function log() alerts = alerts + 1 end
            function deinit()
                local file = io.open(require("suricata.config").log_path() .. "/count", "w")
                file:write(alerts)
                file:close()
            end""")
        config = write("lua.yaml", f"""%YAML 1.1
---
default-rule-path: {matcher.parent}
outputs:
  - fast: {{enabled: yes}}
  - lua: {{enabled: yes, scripts-dir: {logger.parent}, scripts: [count.lua]}}
""")
        rules = write("lua.rules", "alert udp any any -> any any (lua:any.lua; sid:1;)\n")
        run = hornbill("-v", "-c", config, "-S", rules, "-r", sample())
        self.assertIn("confined to the paths", run.stdout + run.stderr)
        self.assertTrue(run.lines("fast.log"))
        self.assertEqual(int(run.lines("count")[0]), len(run.lines("fast.log")))

    def test_which_runs_are_confined(self):
        bare = ["-c", write("bare.yaml", "%YAML 1.1\n---\nsensor-id: 1\n")]
        off = ["--set", "security.landlock.enabled=no"]
        for arguments, is_confined in (([], True), (bare, True), (off, False)):
            run = hornbill("-v", "-r", sample(), "--disable-detection", *arguments)
            self.assertEqual(CONFINED in run.stdout, is_confined, arguments)
        self.assertNotIn(CONFINED, Engine(self, "", "-v").said())

    def test_batch_mode_when_asked(self):
        inbox = new_directory()
        engine = Engine(self, "", yaml="security: {landlock: {enabled: yes, directories: "
                                       f"{{write: [{inbox}]}}}}}}\n")
        engine.ctl("pcap-file", sample(), inbox)
        engine.ctl("pcap-file", shutil.copy(sample(), inbox), inbox)
        engine.wait_to_say(" packets, ")
        self.assertRegex(engine.said(), f"{sample()}: {HINT}")

    def test_links_time_zone_and_standard_output(self):
        inbox, output = new_directory(), new_directory() / "output"
        (inbox / "link").symlink_to(sample())
        shutil.copy(sample(), inbox / "first")
        with output.open("wb") as file:
            subprocess.run([HORNBILL, "-r", inbox, "-l", new_directory(), "--disable-detection",
                            "--set", "outputs.eve-log.filename=/dev/stdout", "--quiet"],
                           stdout=file, check=True, env=os.environ | {"TZ": "Asia/Tokyo"})
        packets = hornbill("-r", sample(), "--disable-detection").events("stats")[-1]
        self.assertIn(f'"pkts":{2 * packets["stats"]["decoder"]["pkts"]},', output.read_text())
        if Path("/usr/share/zoneinfo/Asia/Tokyo").exists():
            self.assertIn('+0900"', output.read_text())


@needs_landlock
class Sensor(LiveTest):
    def test_every_thread_is_confined(self):
        self.make_network()
        sensor = self.sensor(EVERY_DATAGRAM, "--af-packet=eth0", "-v")
        self.assertIn(CONFINED, sensor.said())
        threads = list(Path(f"/proc/{sensor.process.pid}/task").glob("*/status"))
        self.assertGreater(len(threads), 3)
        for status in threads:
            self.assertIn("NoNewPrivs:\t1", status.read_text())
        self.datagrams()[0].send(b"watched")
        sensor.wait_for_events("alert")
        sensor.stop()
