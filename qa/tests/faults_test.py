"""When the system fails a run, it says why, exits as it should, and leaves only whole lines."""

import functools
import hashlib
import json
import os
import resource
import signal
import subprocess
import time
import unittest

from harness import HORNBILL, Run, assert_same_logs, execute, hornbill, new_directory, write
from packets import Capture, http_request, http_response

RULES = """\
alert http any any -> any any (http.uri; dataset:set,paths,type string,state paths.txt; sid:1;)
alert http any any -> any any (flow:to_client; filestore; sid:2;)
"""
EARLIER_STATE = b"L2VhcmxpZXI=\n"
CONVERSATIONS = 1000


@functools.cache
def capture():
    traffic = Capture()
    for number in range(CONVERSATIONS):
        link = traffic.between(f"10.0.{number // 250}.{number % 250 + 1}", "192.0.2.1")
        link.http(http_request(f"/{number}"), http_response(b"%06d" % number * 1500))
    return write("web.pcap", traffic.pcap())


class Fault(unittest.TestCase):
    def setUp(self):
        self.logs = new_directory()
        (self.logs / "paths.txt").write_bytes(EARLIER_STATE)
        self.rules = write("a.rules", RULES)

    def command(self, *more, read=None):
        return [HORNBILL, "-S", self.rules, "-r", read or capture(), "-l", self.logs,
                "--data-dir", self.logs, *more]

    def start(self, *more, read=None, **options):
        engine = self.enterContext(subprocess.Popen(
            self.command(*more, read=read), stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True, **options))
        self.addCleanup(engine.kill)
        return engine

    def assert_whole_lines(self):
        for path in (self.logs / "eve.json", self.logs / "fast.log"):
            content = path.read_bytes() if path.is_file() else b""
            self.assertIn(content[-1:], (b"", b"\n"), path)
            for line in content.splitlines() if path.suffix == ".json" else ():
                json.loads(line)

    def assert_state_is_kept(self):
        state = (self.logs / "paths.txt").read_bytes()
        self.assertTrue(EARLIER_STATE in state and state.endswith(b"\n"))


def limited(kind, value):
    return functools.partial(resource.setrlimit, kind, (value, value))


class Disk(Fault):
    def test_fills_up_in_the_middle_of_a_line(self):
        done = execute(*self.command(), preexec_fn=limited(resource.RLIMIT_FSIZE, 100_001))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"cannot write \S+eve\.json: File too large")
        self.assertGreater((self.logs / "eve.json").stat().st_size, 90_000)
        self.assert_whole_lines()
        self.assert_state_is_kept()

    def test_has_no_room_for_a_dataset(self):
        quiet = write("quiet.yaml", "outputs: []\n")
        done = execute(*self.command("-c", quiet), preexec_fn=limited(resource.RLIMIT_FSIZE, 1000))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"cannot write \S+paths\.txt")
        self.assertEqual([path.name for path in self.logs.glob("paths*")], ["paths.txt"])
        self.assertEqual((self.logs / "paths.txt").read_bytes(), EARLIER_STATE)

    def test_log_folder_cannot_be_written(self):
        self.logs.chmod(0o555)
        self.addCleanup(self.logs.chmod, 0o755)
        # Root is stopped by permissions only without this capability.
        as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        done = execute(*as_a_user, *self.command())
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, f"error: .*{self.logs}.*Permission denied")


class Pipes(Fault):
    def test_reader_of_a_log_goes_away(self):
        engine = self.start("--quiet", "--set", "outputs.1.eve-log.filename=/dev/stdout")
        json.loads(engine.stdout.readline())
        engine.stdout.close()
        self.assertIn("cannot write /dev/stdout: Broken pipe", engine.stderr.read())
        self.assertEqual(engine.wait(), 1)
        self.assert_whole_lines()

    def test_capture_shrinks(self):
        path = write("shrinking.pcap", capture().read_bytes())
        # The log is a pipe, so the run cannot get far before that is read.
        engine = self.start("--quiet", "--set", "outputs.1.eve-log.filename=/dev/stdout", read=path)
        lines = [engine.stdout.readline()]
        os.truncate(path, 24)
        lines += engine.stdout
        self.assertIn(f"{path} shrank while it was read", engine.stderr.read())
        self.assertEqual(engine.wait(), 1)
        kinds = [json.loads(line)["event_type"] for line in lines]
        self.assertIn(kinds.count("flow"), range(1, CONVERSATIONS))


class Descriptors(Fault):
    def test_each_limit_gives_the_whole_result_or_the_cause(self):
        whole = hornbill("-S", self.rules, "-r", capture())
        statuses = set()
        for most in range(4, 12):
            with self.subTest(most=most):
                self.setUp()
                done = execute(*self.command(), preexec_fn=limited(resource.RLIMIT_NOFILE, most))
                statuses.add(done.returncode)
                if done.returncode == 0:
                    assert_same_logs(whole, Run("", "", self.logs))
                else:
                    self.assertRegex(done.stderr, "error: .*Too many open files")
                self.assert_whole_lines()
                self.assert_state_is_kept()
        self.assertEqual(statuses, {0, 1})


class Stops(Fault):
    def stop_at_many_moments(self, how):
        """Yields each run, once it has ended."""
        store = write("store.yaml", "outputs:\n  - eve-log: {enabled: yes, types: [alert, flow]}\n"
                                    "  - file-store: {version: 2, enabled: yes}\n")
        start = time.monotonic()
        self.assertEqual(self.start("-c", store).wait(), 0)
        duration, moments = time.monotonic() - start, 12
        for moment in range(moments):
            self.setUp()
            engine = self.start("-c", store)
            time.sleep(duration * moment / moments)
            engine.send_signal(how)
            engine.wait(timeout=60)
            yield engine

    def assert_stored_files_are_whole(self):
        for path in self.logs.glob("filestore/??/*"):
            self.assertEqual(hashlib.sha256(path.read_bytes()).hexdigest(), path.name)

    def test_sigterm(self):
        for engine in self.stop_at_many_moments(signal.SIGTERM):
            # Before the first packet and after the last record, there is nothing to finish.
            self.assertIn(engine.returncode, (0, -signal.SIGTERM))
            self.assert_whole_lines()
            self.assert_state_is_kept()
            self.assert_stored_files_are_whole()
            if engine.returncode != 0:
                continue
            if len(Run("", "", self.logs).events("flow")) < CONVERSATIONS:
                self.assertIn("stopping on a signal", engine.stderr.read())

    def test_sigkill_destroys_no_state(self):
        for _ in self.stop_at_many_moments(signal.SIGKILL):
            self.assert_state_is_kept()
            self.assert_stored_files_are_whole()
