"""When the system fails a run, it says why, exits as it should, and leaves only whole lines."""

import fcntl
import functools
import hashlib
import json
import os
import resource
import signal
import stat
import subprocess
import time
import unittest

from harness import HORNBILL, Run, assert_same_logs, execute, hornbill, new_directory, write
from hosts import wait_for
from packets import Capture, http_request, http_response

RULES = """\
alert http any any -> any any (http.uri; dataset:set,paths,type string,state paths.txt; sid:1;)
alert http any any -> any any (flow:to_client; filestore; sid:2;)
"""
EARLIER_STATE = b"L2VhcmxpZXI=\n"
CONVERSATIONS = 1000
REFUSED_RULE = "alert tcp any any -> any any (oops; sid:3;)\n"  # for a closing warning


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
        self.rules = write("a.rules", RULES + REFUSED_RULE)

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

    def assert_ended_in_order(self, said):
        self.assert_state_is_kept()
        self.assertNotEqual((self.logs / "paths.txt").read_bytes(), EARLIER_STATE)
        self.assertIn("1 rules were refused", said)


def limited(kind, value):
    return functools.partial(resource.setrlimit, kind, (value, value))


def whole_packets(pcap):
    end = 24
    while (after := end + 16 + int.from_bytes(pcap[end + 8:end + 12], "little")) <= len(pcap):
        end = after
    return pcap[:end]


class Disk(Fault):
    def test_fills_up_in_the_middle_of_a_line(self):
        done = execute(*self.command(), preexec_fn=limited(resource.RLIMIT_FSIZE, 100_001))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"cannot write \S+eve\.json: File too large")
        self.assertGreater((self.logs / "eve.json").stat().st_size, 90_000)
        self.assert_whole_lines()
        self.assert_ended_in_order(done.stderr)

    def test_capture_whose_records_are_lost_is_not_deleted(self):
        path = write("a.pcap", whole_packets(capture().read_bytes()[:200_000]))
        command = self.command("--pcap-file-delete", read=path)
        done = execute(*command, preexec_fn=limited(resource.RLIMIT_FSIZE, 5000))
        self.assertEqual((done.returncode, path.exists()), (1, True))
        self.assertEqual((execute(*command).returncode, path.exists()), (0, False))

    def test_fills_up_in_the_middle_of_a_packet(self):
        config = write("a.yaml", "outputs:\n  - pcap-log: {enabled: yes}\n")
        done = execute(*self.command("-c", config),
                       preexec_fn=limited(resource.RLIMIT_FSIZE, 400_001))
        self.assertRegex(done.stderr, r"Error: cannot write \S+pcaplog\S+: File too large")
        path, = self.logs.glob("pcaplog*")
        expected = whole_packets(capture().read_bytes()[:400_001])
        self.assertEqual(path.read_bytes()[24:], expected[24:])

    def test_fills_up_in_the_middle_of_a_compressed_frame(self):
        config = write("a.yaml", "outputs:\n  - pcap-log: {enabled: yes, compression: lz4}\n")
        whole, = hornbill("-S", self.rules, "-r", capture(), "-c", config).logs.glob("pcaplog*")
        done = execute(*self.command("-c", config),
                       preexec_fn=limited(resource.RLIMIT_FSIZE, whole.stat().st_size - 1))
        self.assertEqual(done.returncode, 1)
        cut, = self.logs.glob("pcaplog*")
        runs = [hornbill("--disable-detection", "-r", path) for path in (cut, whole, capture())]
        counts = [run.events("stats")[-1]["stats"]["decoder"]["pkts"] for run in runs]
        self.assertTrue(0 < counts[0] < counts[1] == counts[2], counts)
        self.assertNotIn(str(cut), runs[0].stderr)

    def test_has_no_room_for_a_report(self):
        execute(*self.command())
        page = self.logs / "report.html"
        command = [HORNBILL, "report", self.logs, "-o", page]
        execute(*command)
        earlier = page.read_bytes()
        done = execute(*command, preexec_fn=limited(resource.RLIMIT_FSIZE, 1000))
        self.assertEqual(done.returncode, 1)
        self.assertEqual([path.read_bytes() for path in self.logs.glob("report*")], [earlier])

    def test_has_no_room_for_a_dataset(self):
        quiet = write("quiet.yaml", "outputs: []\n")
        done = execute(*self.command("-c", quiet), preexec_fn=limited(resource.RLIMIT_FSIZE, 1000))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"cannot write \S+paths\.txt")
        self.assertEqual([path.name for path in self.logs.glob("paths*")], ["paths.txt"])
        self.assertEqual((self.logs / "paths.txt").read_bytes(), EARLIER_STATE)
        self.assertIn("1 rules were refused", done.stderr)

    def test_a_dataset_that_cannot_be_saved_does_not_cost_the_others(self):
        (self.logs / "folder").mkdir()
        self.rules = write("a.rules", RULES + REFUSED_RULE + "alert http any any -> any any "
                           "(http.host; dataset:set,hosts,type string,save folder; sid:4;)")
        done = execute(*self.command())
        self.assertRegex(done.stderr, r"Error: cannot write \S+folder")
        self.assert_ended_in_order(done.stderr)

    def test_log_folder_cannot_be_written(self):
        self.logs.chmod(0o555)
        self.addCleanup(self.logs.chmod, 0o755)
        # Root is stopped by permissions only without this capability.
        as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        done = execute(*as_a_user, *self.command())
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, f"Error: .*{self.logs}.*Permission denied")


class Modes(Fault):
    def test_others_can_read_nothing_that_holds_traffic(self):
        config = write("a.yaml", """outputs:
          - eve-log: {enabled: yes, types: [alert, tls]}
          - pcap-log: {enabled: yes}
          - tcp-data: {enabled: yes, type: both}
          - tls-store: {enabled: yes}
          - file-store: {version: 2, enabled: yes, write-fileinfo: yes}
        """)
        traffic = Capture()
        traffic.between("10.0.0.1", "192.0.2.1").http(http_request("/"), http_response(b"a file"))
        traffic.between("10.0.0.1", "192.0.2.1").tls("example.com")
        self.logs = new_directory()
        self.rules = write("a.rules", RULES + "alert tls any any -> any any (tls.store; sid:3;)")
        execute(*self.command("-c", config, read=write("a.pcap", traffic.pcap())), umask=0o022)
        execute(HORNBILL, "report", self.logs, "-o", self.logs / "report.html", umask=0o022)
        for kind in ("pcaplog*", "tcp/*", "*.pem", "filestore/??/*", "paths.txt", "report.html"):
            self.assertTrue(list(self.logs.glob(kind)), kind)
        for path in filter(os.path.isfile, self.logs.rglob("*")):
            self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o640, path)

    def test_a_report_keeps_its_mode_and_its_link(self):
        execute(*self.command())
        page, link = write("page.html", "earlier"), self.logs / "link.html"
        page.chmod(0o604)
        link.symlink_to(page)
        execute(HORNBILL, "report", self.logs, "-o", link)
        self.assertIn("<html", page.read_text())
        self.assertEqual((stat.S_IMODE(page.stat().st_mode), link.is_symlink()), (0o604, True))


class TornLines(Fault):
    WHOLE = b'{"event_type":"earlier"}\n'

    def run_after(self, content):
        for name in ("eve.json", "fast.log"):
            (self.logs / name).write_bytes(content)
        said = execute(*self.command(read=write("a.pcap", capture().read_bytes()[:24]))).stderr
        return said, (self.logs / "eve.json").read_bytes(), (self.logs / "fast.log").read_bytes()

    def test_are_removed(self):
        for kept in (b"", self.WHOLE):
            for torn in (b"{", b'{"a":{"b":1}', b'{"payload":"' + b"x" * 100_000, bytes(5000)):
                said, eve, fast = self.run_after(kept + torn)
                self.assertIn("2 logs ended in half a line", said)
                self.assertTrue(eve.startswith(kept + b'{"timestamp"'))
                self.assertEqual(fast, kept)

    def test_a_record_that_lacks_only_its_line_end_is_kept(self):
        said, eve, _ = self.run_after(self.WHOLE.strip())
        self.assertTrue(eve.startswith(self.WHOLE + b'{"timestamp"'))
        self.assertNotIn("half a line", said)

    def test_a_line_that_another_run_is_writing_is_left(self):
        with (self.logs / "fast.log").open("ab") as other_run:
            fcntl.flock(other_run, fcntl.LOCK_SH)
            self.assertEqual(self.run_after(b"half")[2], b"half")


class Memory(Fault):
    def test_each_limit_gives_status_0_or_the_cause(self):
        def run_with(mebibytes):
            self.setUp()
            return execute(*self.command("--threads", "3"),
                           preexec_fn=limited(resource.RLIMIT_DATA, mebibytes << 20))

        if run_with(1000).returncode != 0:
            self.skipTest("a sanitizer needs more address space")
        runs = [run_with(mebibytes) for mebibytes in range(8, 100, 3)]
        for done in runs:
            self.assertIn(done.returncode, (0, 1), done.stderr)
            if done.returncode == 1:
                self.assertRegex(done.stderr, "[Ee]rror: (out of memory|cannot start the thread)")
        self.assertIn("out of memory", "".join(done.stderr for done in runs))


class Pipes(Fault):
    def test_reader_of_the_summary_goes_away(self):
        engine = self.start("--set", "summary=yes")
        engine.stdout.close()
        self.assert_ended_in_order(engine.stderr.read())

    def test_reader_of_a_log_goes_away(self):
        engine = self.start("--quiet", "--set", "outputs.1.eve-log.filename=/dev/stdout")
        json.loads(engine.stdout.readline())
        engine.stdout.close()
        said = engine.stderr.read()
        self.assertIn("cannot write /dev/stdout: Broken pipe", said)
        self.assert_ended_in_order(said)
        self.assertEqual(engine.wait(), 1)
        self.assert_whole_lines()

    def test_capture_shrinks(self):
        path = write("shrinking.pcap", capture().read_bytes())
        # The log is a pipe, so the run cannot get far before that is read.
        engine = self.start("--quiet", "--set", "outputs.1.eve-log.filename=/dev/stdout", read=path)
        lines = [engine.stdout.readline()]
        os.truncate(path, 24)
        lines += engine.stdout
        said = engine.stderr.read()
        self.assertIn(f"{path} shrank while it was read", said)
        self.assert_ended_in_order(said)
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
                    self.assertRegex(done.stderr, "Error: .*Too many open files")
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

    def test_sighup_reopens_the_logs_and_sigusr2_ends_nothing(self):
        engine = self.start(read="-", stdin=subprocess.PIPE)
        log = self.logs / "eve.json"
        engine.stdin.buffer.write(capture().read_bytes()[:100_000])
        engine.stdin.flush()
        wait_for(lambda: log.exists() and log.stat().st_size > 0, "a record")
        log.rename(self.logs / "rotated")
        engine.send_signal(signal.SIGUSR2)
        engine.send_signal(signal.SIGHUP)
        wait_for(log.exists, "a new log")
        engine.stdin.buffer.write(capture().read_bytes()[100_000:])
        self.assert_ended_in_order(engine.communicate()[1])
        self.assertEqual(engine.returncode, 0)
        self.assertEqual(len(Run("", "", self.logs).events("flow")), CONVERSATIONS)

    def test_sigkill_destroys_no_state(self):
        for _ in self.stop_at_many_moments(signal.SIGKILL):
            self.assert_state_is_kept()
            self.assert_stored_files_are_whole()
