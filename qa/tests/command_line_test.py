"""The command line, and what bad input makes of a run."""

import fcntl
import signal
import subprocess
import termios
import time
import unittest

from harness import (HORNBILL, ROOT, STARTER_RULES, Run, assert_same_logs, hornbill, new_directory,
                     sample, write)

ONE_BAD_RULE = """\
alert dns any any -> any any (dns.query; content:"www.example.com"; sid:1;)
# A comment counts as a line.
alert tcp any any -> any any (no_such_keyword; sid:2;)
alert tls any any -> any any (tls.sni; content:"www.example.com"; sid:3;)
"""


class BadRules(unittest.TestCase):
    def setUp(self):
        self.rules = write("bad.rules", ONE_BAD_RULE)

    def assert_reported(self, run):
        self.assertRegex(run.stderr, r"bad\.rules:3: .*no_such_keyword")

    def test_is_reported_and_the_others_load(self):
        run = hornbill("-S", self.rules, "-r", sample())
        self.assert_reported(run)
        self.assertEqual(set(run.sids()), {1, 3})

    def test_fails_the_configuration_test(self):
        self.assert_reported(hornbill("-S", self.rules, "-T", status=1))

    def test_is_fatal_on_request(self):
        self.assert_reported(
            hornbill("-S", self.rules, "-r", sample(), "--init-errors-fatal", status=1))


class BadFiles(unittest.TestCase):
    def assert_refused(self, flag, path):
        capture = [] if flag == "-r" else ["-r", sample()]
        self.assertIn(str(path), hornbill(*STARTER_RULES, *capture, flag, path, status=1).stderr)

    def unopenable(self):
        """A link to itself, since permissions do not stop root."""
        path = new_directory() / "loop"
        path.symlink_to(path)
        return path

    def test_missing_capture(self):
        self.assert_refused("-r", new_directory() / "absent.pcap")

    def test_unreadable_capture(self):
        self.assert_refused("-r", self.unopenable())

    def test_capture_that_is_something_else(self):
        self.assert_refused("-r", write("notes.pcap", "These are notes, and not packets.\n"))

    def test_missing_configuration(self):
        self.assert_refused("-c", new_directory() / "absent.yaml")

    def test_unreadable_configuration(self):
        self.assert_refused("-c", self.unopenable())

    def test_malformed_configuration(self):
        self.assert_refused("-c", write("cut.yaml", "%YAML 1.1\n---\nvars: [1, 2\n"))

    def test_full_disk(self):
        for output in ("0.fast", "1.eve-log", "5.stats"):
            for mode in ("single", "autofp"):
                with self.subTest(output=output, mode=mode):
                    run = hornbill(*STARTER_RULES, "-r", sample(), "--runmode", mode,
                                   "--set", f"outputs.{output}.filename=/dev/full", status=1)
                    self.assertIn("/dev/full", run.stderr)


class Options(unittest.TestCase):
    def test_built_in_configuration_is_suricata_yaml(self):
        arguments = [*STARTER_RULES, "-r", sample()]
        assert_same_logs(hornbill("-c", ROOT / "suricata.yaml", *arguments), hornbill(*arguments))

    def test_version(self):
        self.assertRegex(hornbill("-V").stdout, r"Suricata version 8\.\d+\.\d+ .*hornbill \S+")

    def test_unknown_option_is_named(self):
        self.assertIn("--no-such-option", hornbill("--no-such-option", status=1).stderr)

    def test_keyword_reference_is_current(self):
        self.assertEqual((ROOT / "doc/keywords.md").read_text(encoding="utf-8"),
                         hornbill("--list-keywords=markdown").stdout,
                         "run: build/hornbill --list-keywords=markdown >doc/keywords.md")


class Signals(unittest.TestCase):
    def wait_until_read(self, pipe):
        deadline = time.monotonic() + 30
        while any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))):
            self.assertLess(time.monotonic(), deadline, "the engine does not read its input")
            time.sleep(0.01)

    def test_sigterm_flushes_the_logs(self):
        logs = new_directory()
        command = [HORNBILL, *STARTER_RULES, "-r", "-", "-l", logs, "-v"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
            self.addCleanup(engine.kill)
            # The pipe stays open, so only the signal can end the run.
            engine.stdin.write(sample().read_bytes())
            engine.stdin.flush()
            self.assertTrue(any(b"engine started" in line for line in engine.stdout))
            self.wait_until_read(engine.stdin)
            engine.send_signal(signal.SIGTERM)
            self.assertEqual(engine.wait(timeout=30), 0)

        stopped, whole = Run("", "", logs), hornbill(*STARTER_RULES, "-r", sample())
        self.assertEqual(stopped.lines("fast.log"), whole.lines("fast.log"))
        self.assertEqual(len(stopped.events("flow")), len(whole.events("flow")))
        self.assertEqual(stopped.events()[-1]["event_type"], "stats")
