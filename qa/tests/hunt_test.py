"""`hornbill hunt` gives the records of one run, however it is cut, stopped or resumed."""

import csv
import fcntl
import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from archives import (NOON, SECOND, Hunt, Traffic, cut, fragments_of, frames_in, frames_of,
                      large_datagram, pcap_of, stateful_rules, usual_archive, usual_packets,
                      usual_run)
from harness import (HORNBILL, Run, SanitizedTest, assert_same_logs, execute, hornbill,
                     new_directory, succeed, write)
from packets import http_request
from tls_harness import GATE, Recording, fetch, pcapng, secrets_block, urls

SERIAL = "one task inspects the whole archive"
# They tell of time or of memory.
UNSTEADY = ("uptime", "memuse", "pressure", "last_reload", "tracker_timeout", "expectations")
AS_A_USER = (["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
             if os.geteuid() == 0 else [])


def counters(run):
    def flatten(tree, path):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            if isinstance(value, (dict, list)):
                yield from flatten(value, f"{path}.{key}")
            elif not any(word in key for word in UNSTEADY):
                yield f"{path}.{key}", value

    return dict(flatten(run.events("stats")[-1]["stats"], ""))


def without_places(run):
    return [{key: value for key, value in event.items()
             if key not in ("pcap_filename", "pcap_frame")}
            for event in run.events() if event["event_type"] != "stats"]


def findings_in(run):
    return run.stdout[run.stdout.index("Flows"):run.stdout.index("Logs")]


def stored(run, folder):
    return {path.relative_to(run.logs): path.read_bytes()
            for path in (run.logs / folder).rglob("*") if path.is_file()}


def frame_at(path, number):
    content = Path(path).read_bytes()
    return frames_in(gzip.decompress(content) if content[0] == 0x1F else content)[number - 1]


def usual_hunt(*more, archive=None, **options):
    return Hunt(archive or usual_archive(), "-S", stateful_rules(), *more, **options)


def copy_of_usual_archive():
    return shutil.copytree(usual_archive(), new_directory() / "archive")


def ftp_download(traffic, start, reply_in_pieces=False):
    reply = b"227 Entering Passive Mode (203,0,113,7,16,0)\r\n"

    def control(capture):
        talk = capture.between("10.0.2.1", "203.0.113.7").tcp(21).server(b"220 ready\r\n")
        talk.client(b"USER a\r\n").server(b"230 in\r\n").client(b"PASV\r\n")
        for piece in [bytes([byte]) for byte in reply] if reply_in_pieces else [reply]:
            talk.server(piece)
        talk.client(b"RETR plans.txt\r\n").server(b"150 here\r\n")

    def data(capture):
        capture.between("10.0.2.1", "203.0.113.7").tcp(4096).server(b"secret plans").close()

    traffic.spread(frames_of(data), traffic.spread(frames_of(control), start, 1) + 100, 0.01)


class SameRecords(SanitizedTest):
    maxDiff = 3000

    def compare(self, archive, *options, hunting=("--tasks", "7"), serial=False):
        """Returns the hunt's run."""
        options = options or ("-S", stateful_rules())
        expected = hornbill("-r", archive, *options)
        found = Hunt(archive, *options, *hunting).run()
        assert_same_logs(expected, found)
        self.assertEqual(counters(expected), counters(found))
        self.assertLessEqual(set(expected.stderr.splitlines()), set(found.stderr.splitlines()))
        self.assertEqual(SERIAL in found.stderr, serial, found.stderr)
        self.assertEqual(stored(expected, "filestore"), stored(found, "filestore"))
        return found

    def test_thresholds_bits_and_datasets_with_any_number_of_tasks(self):
        self.assertEqual(set(usual_run().sids()), set(range(1, 13)) - {5})
        cache = new_directory()
        for tasks in (1, 7, 50):
            with self.subTest(tasks=tasks):
                found = usual_hunt("--tasks", str(tasks), cache=cache).run()
                assert_same_logs(usual_run(), found, also=["names.lst"])
                self.assertEqual(counters(usual_run()), counters(found))
                self.assertEqual("not settled yet" in found.stdout, tasks > 1)
                self.assertNotIn(SERIAL, found.stderr)
                self.assertFalse((found.logs / "hunt/work").exists())

    def test_without_room_to_set_packets_aside(self):
        for room in ("0", "100kb"):
            with self.subTest(room=room):
                assert_same_logs(usual_run(), usual_hunt("--tasks", "4", "--scratch", room).run())

    def test_under_a_filter_and_with_verdicts(self):
        self.compare(usual_archive(), "-S", stateful_rules(), "--simulate-ips",
                     "-F", write("filter", "not host 10.0.0.2"))

    def test_wild_dates_and_disorder(self):
        packets = list(usual_packets())
        for place, seconds in ((0, -10**9), (300, 3600), (700, 10**9), (701, -10**9),
                               (len(packets) // 2 - 1, 7200), (len(packets) // 2 + 9, -30)):
            packets[place] = (packets[place][0] + seconds * SECOND, packets[place][1])
        self.compare(cut(packets, 20))

    def test_a_pause_that_is_believed_within_a_second(self):
        traffic = Traffic()
        traffic.add_usual(40, 0, 10)
        ping, = frames_of(lambda capture: capture.between("10.0.3.1", "10.0.3.2").ping())
        traffic.spread([ping] * 10_500, 5000, 0.001)
        self.compare(cut(traffic.packets(), 5))

    def test_more_fragments_than_the_cache_keeps(self):
        traffic = Traffic()
        for number in range(80):
            frame, = frames_of(lambda capture, port=1000 + number % 7: large_datagram(
                capture.between("10.0.0.1", "10.0.0.2"), port, 30_000))
            traffic.spread(fragments_of(frame, number, 1400), number * 5, 2)
        found = self.compare(cut(traffic.packets(), 2))
        self.assertEqual(found.sids().count(11), 80)

    def test_announced_connections_ranges_and_stored_files(self):
        traffic = Traffic()
        traffic.add_usual(100, 0, 1500)
        ftp_download(traffic, 600)
        for part in range(3):
            reply = (b"HTTP/1.1 206 Partial Content\r\nContent-Length: 4\r\n"
                     b"Content-Range: bytes %d-%d/12\r\n\r\npar%d" % (4 * part, 4 * part + 3, part))
            traffic.spread(frames_of(lambda capture, part=part, reply=reply: capture.between(
                f"10.0.4.{part + 1}", "203.0.113.9").http(http_request("/whole"), reply)),
                300 + 50 * part, 0.01)
        found = self.compare(cut(traffic.packets(), 40), "-S", stateful_rules(), "--extract-files",
                             hunting=("--tasks", "20"))
        self.assertLessEqual({b"secret plans", b"par0par1par2"},
                             set(stored(found, "filestore").values()))
        self.assertIn(b"plans.txt", (found.logs / "files.csv").read_bytes())

    def test_what_cannot_be_settled_takes_one_task_and_says_so(self):
        traffic = Traffic()
        traffic.add_usual(60, 0, 600)
        ftp_download(traffic, 200, reply_in_pieces=True)
        archive = cut(traffic.packets(), 10)
        script = write("count.lua", "count = 0\nfunction init() return {} end\n"
                       "function match() count = count + 1; return count % 3 == 0 and 1 or 0 end")
        for cause, rule in (("the script of sid 1", f"lua:{script}"),
                            ("tags hosts", "tag:host,5,packets,src"),
                            ("announced in tiny pieces", "itype:8")):
            with self.subTest(cause):
                rules = write("one.rules", f"alert icmp any any -> any any ({rule}; sid:1;)")
                self.assertIn(cause, self.compare(archive, "-S", rules, serial=True).stderr)

    def test_a_mirror_is_not_set_aside(self):
        def tunnel(capture):
            for _, frame in packets:
                capture.between("192.0.2.1", "192.0.2.2").udp(
                    5000, 4789, bytes.fromhex("0800000000002a00") + frame)

        traffic = Traffic()
        for number in range(40):
            traffic.spread(frames_of(lambda capture, host=f"10.0.5.{number}": capture.between(
                host, "203.0.113.1").http(http_request("/page") + bytes(30_000))),
                100 * number, 0.001)
        packets = traffic.packets()
        archive = cut([(packet[0], frame) for packet, frame in zip(packets, frames_of(tunnel))], 8)
        rules = write("page.rules", 'alert http any any -> any any (http.uri; content:"/"; sid:1;)')
        hunt = Hunt(archive, "-S", rules, "--tasks", "4")
        for stage in hunt.stages()[:3]:
            succeed("sh", "-ec", "\n".join(stage))
        aside = sum(path.stat().st_size for path in hunt.logs.rglob("*.aside"))
        self.assertLess(aside, sum(len(frame) for _, frame in packets) / 20)
        expected, found = hornbill("-r", archive, "-S", rules), hunt.run()
        assert_same_logs(expected, found)
        self.assertEqual(counters(expected), counters(found))
        # A rule on the outer packets wants every one.
        self.compare(archive, "-S", write("outer.rules", "alert udp any any -> any 4789 "
                                                         "(ttl:64; sid:1;)"))

    def test_two_taps_are_merged_by_time(self):
        archive = new_directory()
        for tap, files in enumerate((9, 13)):
            cut([packet for packet in usual_packets() if (packet[1][26] == 10) == bool(tap)],
                files, archive, f"tap{tap}-")
        for tasks in ("1", "6"):
            with self.subTest(tasks=tasks):
                found = usual_hunt("--tasks", tasks, archive=archive).run()
                self.assertEqual(without_places(usual_run()), without_places(found))
        alert = [alert for alert in found.events("alert") if "pcap_cnt" in alert][-1]
        self.assertEqual(frame_at(alert["pcap_filename"], alert["pcap_frame"]),
                         usual_packets()[alert["pcap_cnt"] - 1][1])


class Resuming(SanitizedTest):
    def test_after_kills_at_random_moments(self):
        moments = random.Random(22)
        began = time.monotonic()
        usual_hunt("--tasks", "7").run()
        whole = time.monotonic() - began
        kills = 0
        for _ in range(3):
            hunt = usual_hunt("--tasks", "7")
            for _ in range(6):
                said = write("said", "")
                with said.open("w") as log, subprocess.Popen(
                        hunt.command, stdout=log, stderr=log, start_new_session=True) as process:
                    time.sleep(moments.uniform(0, whole / 2))
                    # Without its leader, a step goes on for a moment.
                    moments.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
                self.assertIn(process.returncode, (0, -signal.SIGKILL), said.read_text())
                kills += process.returncode != 0
            assert_same_logs(usual_run(), hunt.run(), also=["names.lst"])
        self.assertGreater(kills, 2)

    def test_after_a_full_disk_and_once_it_is_finished(self):
        hunt = usual_hunt("--tasks", "4")
        size = (usual_run().logs / "eve.json").stat().st_size * 3 // 4
        failed = hunt.run(status=1, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (size, size)))
        self.assertIn("the hunt is not finished", failed.stderr)
        self.assertGreater((hunt.logs / "eve.json").stat().st_size, 0)
        self.assertIn("is not finished",
                      execute(HORNBILL, "report", hunt.logs, "-o", hunt.logs / "page.html").stderr)
        self.assertEqual([len(stage) for stage in hunt.stages()], [1, 1])
        assert_same_logs(usual_run(), hunt.run())
        again = hunt.run("--set", "logging.default-log-level=notice")
        self.assertIn("already finished", again.stdout)
        self.assertIn(f"{len(usual_run().sids())} alerts", again.stdout)
        assert_same_logs(usual_run(), again, also=["names.lst"])

    def test_the_printed_plan_does_it_all(self):
        rules = write("it's $here.rules", stateful_rules().read_text())
        hunt = Hunt(usual_archive(), "-S", rules, "--tasks", "3")
        stages = hunt.stages()
        self.assertEqual([len(stage) for stage in stages], [3, 1, 3, 3, 1, 1])
        self.assertIn("has to wait for survey-0", execute("sh", "-c", stages[2][0]).stderr)
        said = succeed("sh", "-ec", hunt.run("--plan").stdout)
        self.assertIn(f"{len(usual_run().sids())} alerts", said)
        assert_same_logs(usual_run(), Run("", "", hunt.logs))

    def test_says_what_has_changed(self):
        archive = copy_of_usual_archive()
        rules = write("own.rules", stateful_rules().read_text())
        hunt = Hunt(archive, "-S", rules, "--tasks", "2")
        hunt.stages()
        for more, change in ((["--set", "stream.midstream=true"], "the setting stream.midstream"),
                             (["--from", "2025-01-01"], "--from"),
                             (["-F", write("filter", "tcp")], "the filter")):
            self.assertIn(f"changed: {change}.", hunt.run(*more, status=1).stderr)
        self.assertIn("the time zone", hunt.run(status=1, env={"TZ": "XYZ-7:13"}).stderr)
        (hunt.logs / "names.lst").write_text("bmFtZQ==\n")
        self.assertIn("names.lst", hunt.run(status=1).stderr)
        (hunt.logs / "names.lst").unlink()
        rules.write_text(rules.read_text().replace("count 2", "count 3"))
        self.assertIn("changed: the rules.", hunt.run(status=1).stderr)
        rules.write_text(stateful_rules().read_text())
        os.utime(archive / "1.pcap")
        (archive / "2.pcap").unlink()
        self.assertRegex(hunt.run(status=1).stderr, r"/1.pcap is not the same, \S+/2.pcap is gone")
        self.assertFalse((hunt.logs / "eve.json").exists())

    def test_an_archive_that_is_still_being_written(self):
        archive, packets = new_directory(), usual_packets()[:900]
        (archive / "0.pcap").write_bytes(pcap_of(packets[:400]))
        whole = pcap_of(packets[400:800])
        (archive / "1.pcap").write_bytes(whole[:20_001])
        expected = hornbill("-r", archive, "-S", stateful_rules())
        hunt = usual_hunt("--tasks", "2", archive=archive)
        for stage in hunt.stages()[:2]:
            succeed("sh", "-ec", "\n".join(stage))
        with (archive / "1.pcap").open("ab") as growing:
            growing.write(whole[20_001:])
        (archive / "2.pcap").write_bytes(pcap_of(packets[800:]))
        shutil.rmtree(hunt.cache)
        found = hunt.run()
        self.assertRegex(found.stderr, r"1.pcap has grown, \S+2.pcap is new")
        assert_same_logs(expected, found)
        self.assertIn("2.pcap is new", hunt.run(status=1).stderr)

    def test_one_hunt_at_a_time_and_none_among_other_logs(self):
        hunt = usual_hunt()
        (hunt.logs / "fast.log").write_text("earlier\n")
        self.assertIn("fast.log is there from another run", hunt.run(status=1).stderr)
        self.assertEqual((hunt.logs / "fast.log").read_text(), "earlier\n")
        with (hunt.logs / "hunt/lock").open("w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX, 1)
            self.assertIn("another hunt is running", hunt.run(status=1).stderr)

    def test_a_stopped_merge_leaves_no_packets_twice(self):
        config = write("packets.yaml", "%YAML 1.1\n---\noutputs:\n- pcap-log:\n"
                                       "    enabled: yes\n    filename: log.pcap\n")
        archive = cut(usual_packets()[:200], 2)
        hunt = usual_hunt("-c", config, archive=archive)
        for stage in hunt.stages()[:-1]:
            succeed("sh", "-ec", "\n".join(stage))
        (hunt.logs / "hunt/outcome").unlink()
        log, = hunt.run().logs.glob("log.pcap*")
        self.assertEqual(frames_in(log.read_bytes()), [frame for _, frame in usual_packets()[:200]])

    def test_deletes_no_logs_that_came_after_its_start(self):
        archive = cut(usual_packets()[:200], 2)
        for more, name in (([], "eve.json"), (["--each"], "0.pcap"), (["--each"], "captures.csv")):
            with self.subTest(name):
                hunt = usual_hunt(*more, archive=archive)
                hunt.stages()
                (hunt.logs / name).write_text("another run's")
                self.assertIn(f"{name} is there from another run", hunt.run(status=1).stderr)
                self.assertEqual((hunt.logs / name).read_text(), "another run's")
                (hunt.logs / name).unlink()
                hunt.run()

    def test_a_result_that_was_deleted_is_no_success(self):
        archive = cut(usual_packets()[:200], 2)
        for more, name in (([], "eve.json"), (["--each"], "captures.csv")):
            hunt = usual_hunt(*more, archive=archive)
            (hunt.run().logs / name).unlink()
            self.assertIn(f"{name} is gone", hunt.run(status=1).stderr)

    def test_with_another_cache(self):
        archive = cut(usual_packets()[:200], 2)
        hunt = usual_hunt(archive=archive)
        hunt.cache.chmod(0o500)
        self.assertIn("Permission denied; --cache names another",
                      execute(*AS_A_USER, *hunt.command).stderr)
        succeed(*AS_A_USER, *hunt.command, "--cache", new_directory())
        assert_same_logs(hornbill("-r", archive, "-S", stateful_rules()), Run("", "", hunt.logs))

    def test_after_files_outside_its_span_have_expired(self):
        archive = new_directory()
        for number in range(3):
            (archive / f"{number}.pcap").write_bytes(pcap_of(
                [packet for packet in usual_packets()
                 if (packet[0] - NOON) // (300 * SECOND) == number]))
        expected, hunt, other = (usual_hunt("--from", "2025-01-01T12:05Z", archive=archive)
                                 for _ in range(3))
        expected = expected.run()
        for stage in hunt.stages()[:2] + other.stages()[:2]:
            succeed("sh", "-ec", "\n".join(stage))
        (archive / "0.pcap").unlink()
        assert_same_logs(expected, hunt.run())
        (archive / "1.pcap").unlink()
        self.assertRegex(other.run(status=1).stderr, r"changed: \S+/1.pcap is gone\.")
        other.command[2] = f"{archive}/."
        self.assertIn("2.pcap is not given by that name", other.run(status=1).stderr)


class Files(SanitizedTest):
    def test_a_subdirectory_that_cannot_be_listed(self):
        archive = cut(usual_packets()[:200], 2)
        expected = hornbill("-r", archive, "-S", stateful_rules())
        (archive / "lost+found").mkdir(0)
        self.addCleanup((archive / "lost+found").rmdir)
        hunt = usual_hunt(archive=archive)
        done = execute(*AS_A_USER, *hunt.command)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("lost+found: Permission denied; skipping it", done.stderr)
        assert_same_logs(expected, Run("", "", hunt.logs))

    def test_a_damaged_file_is_named_and_the_rest_is_hunted(self):
        archive = cut(usual_packets(), 3)
        (archive / "notes.txt").write_text("These are the captures of the first of January.\n")
        os.truncate(archive / "1.pcap", 50_001)
        expected, cache = hornbill("-r", archive, "-S", stateful_rules()), new_directory()
        for _ in ("surveyed", "from the cache"):
            found = usual_hunt("--tasks", "3", archive=archive, cache=cache).run()
            self.assertRegex(found.stderr, r"(?s)1.pcap is cut short.*notes.txt .*skipping it")
            assert_same_logs(expected, found)

    def test_a_span_of_time_needs_only_its_files(self):
        archive, cache = copy_of_usual_archive(), new_directory()
        bounds = ["--from", "2025-01-01 13:10", "--to", "2025-01-01T12:20:30Z", "--tasks", "3"]
        zone = {"env": {**os.environ, "TZ": "CET-1"}}
        first = usual_hunt(*bounds, archive=archive, cache=cache).run(**zone)
        wanted = [packet for packet in usual_packets()
                  if 600 * SECOND <= packet[0] - NOON < 1230 * SECOND]
        self.assertEqual(counters(first)[".decoder.pkts"], len(wanted))

        late = max(archive.iterdir(), key=lambda path: (
            path.read_bytes()[0] == 0xD4, path.read_bytes()[24:28][::-1]))
        status = late.stat()
        late.write_bytes(bytes(status.st_size))
        os.utime(late, ns=(0, status.st_mtime_ns))
        second = usual_hunt(*bounds, archive=archive, cache=cache).run(**zone)
        self.assertNotIn(late.name, second.stderr)
        assert_same_logs(first, second)
        self.assertIn(late.name, usual_hunt(archive=archive, cache=cache).run(status=1).stderr)

    def test_a_torn_cache_is_made_anew(self):
        cache = new_directory()
        usual_hunt("--tasks", "1", cache=cache).run()
        entries = list(cache.glob("*/*"))
        self.assertEqual(len(entries), 100)
        for size, entry in enumerate(entries):
            os.truncate(entry, size)
        assert_same_logs(usual_run(), usual_hunt("--tasks", "2", cache=cache).run())

    def test_each_keeps_captures_apart(self):
        archive = new_directory()
        for name, count in (("a/x.pcap", 300), ("b/x.pcap", 300), ("=1+1.pcap", 1)):
            (archive / name).parent.mkdir(exist_ok=True)
            (archive / name).write_bytes(pcap_of(usual_packets()[:count]))
        (archive / "empty").touch()
        found = usual_hunt("--each", "--tasks", "1", archive=archive).run()
        with (found.logs / "captures.csv").open() as table:
            rows = list(csv.DictReader(table))
        self.assertEqual([row["folder"] for row in rows], ["'=1+1.pcap", "x.pcap", "x.pcap-3", ""])
        self.assertIn("is empty", rows[3]["warnings"])
        self.assertIn("is empty", found.stderr)
        for row in rows[1:3]:
            alone = hornbill("-r", row["capture"], "-S", stateful_rules())
            assert_same_logs(alone, Run("", "", found.logs / row["folder"]))
            self.assertEqual((row["packets"], row["alerts"]), ("300", str(len(alone.sids()))))
        self.assertFalse((found.logs / "names.lst").exists())

    def test_each_keeps_them_apart_in_one_process(self):
        lines = stateful_rules().read_text().splitlines(keepends=True)
        rules = write("no-sets.rules", "".join(line for line in lines if "dataset:" not in line))
        archive = new_directory()
        for name in ("a.pcap", "b.pcap"):
            (archive / name).write_bytes(pcap_of(usual_packets()[:300]))
        found = Hunt(archive, "-S", rules, "--each", "--tasks", "1").run()
        for capture in archive.iterdir():
            assert_same_logs(hornbill("-r", capture, "-S", rules),
                             Run("", "", found.logs / capture.name))

    def test_progress_and_the_summary(self):
        found = usual_hunt("--tasks", "2", "--set", "summary=yes").run()
        self.assertRegex(found.stdout, r"inspecting slices: 0 of 2 tasks, 0 bytes of [\d.]+ [kM]B")
        self.assertRegex(found.stdout, r"writing the logs.* up to [\d,]+ alerts so far")
        expected = hornbill("-r", usual_archive(), "-S", stateful_rules(), "--set", "summary=yes")
        self.assertEqual(findings_in(expected), findings_in(found))
        succeed(HORNBILL, "report", found.logs, "-o", found.logs / "page.html")

    def test_refusals(self):
        for arguments, words in (
                (["-"], "can be read only once"),
                ([usual_archive(), "port", "53"], "filter only with -F"),
                (["absent"], "cannot open absent"),
                ([usual_archive(), "--tasks", "0"], "from 1 to 1000"),
                ([usual_archive(), "--from", "yesterday"], "--from: expected a time"),
                ([usual_archive(), "--set", "outputs.0.fast.filename=../fast.log"], "only files"),
                ([usual_archive().parent], "never writes to")):
            with self.subTest(words):
                self.assertIn(words, Hunt(*arguments).run(status=1).stderr)


class WithOtherTools(SanitizedTest):
    def test_tls_secrets_from_a_key_log_and_from_another_file(self):
        with Recording() as recording:
            for number in range(3):
                fetch(recording, f"/gate{number}")
        packets = [(NOON + place * SECOND, frame)
                   for place, frame in enumerate(frames_in(recording.pcap()))]
        archive, rules, cache = cut(packets, 6), write("gate.rules", GATE), new_directory()
        options = ["-S", rules, "--tls-keys", recording.keys]
        expected = hornbill("-r", archive, *options)
        self.assertEqual(urls(expected), ["/gate0", "/gate1", "/gate2"])
        found = Hunt(archive, *options, "--tasks", "4").run()
        assert_same_logs(expected, found)
        self.assertEqual(counters(expected), counters(found))

        (archive / "keys.pcapng").write_bytes(pcapng([secrets_block(recording.keys.read_bytes())]))
        for _ in ("surveyed", "from the cache"):
            found = Hunt(archive, "-S", rules, "--tasks", "4", cache=cache).run()
            assert_same_logs(expected, found)
        self.assertEqual(self.carved(found.logs, "--alerts", "--secrets"),
                         self.carved(archive, "-S", rules, "--alerts", "--secrets"))
        secret = recording.keys.read_bytes().split()[-1]
        for path in (*cache.rglob("*"), *found.logs.rglob("*")):
            self.assertFalse(path.is_file() and secret in path.read_bytes())

    def test_indicators(self):
        indicators = write("bad.txt", "name7.example\n203.0.113.2\n")
        options = ["--ioc", indicators, "--set", "summary=yes"]
        expected = hornbill("-r", usual_archive(), *options)
        hunt = Hunt(usual_archive(), *options, "--tasks", "5")
        found = hunt.run()
        assert_same_logs(expected, found)
        self.assertIn("name7.example", findings_in(found))
        self.assertEqual(findings_in(expected), findings_in(found))
        indicators.write_text("name8.example\n203.0.113.2\n")
        self.assertRegex(hunt.run(status=1).stderr, r"changed: the file \S+bad.txt")

    def carved(self, source, *options):
        output = new_directory() / "flows.pcapng"
        succeed(HORNBILL, "carve", "-r", source, *options, "-o", output,
                "--data-dir", output.parent, cwd=output.parent)
        return output.read_bytes()

    def test_carve_takes_the_folder_and_only_the_files_that_it_needs(self):
        archive = copy_of_usual_archive()
        without_flows = write("alerts.yaml", "%YAML 1.1\n---\noutputs:\n- eve-log:\n"
                                             "    enabled: yes\n    types: [alert]\n")
        hunts = [usual_hunt("--tasks", "3", *more, archive=archive.name).run(cwd=archive.parent)
                 for more in ([], ["-c", without_flows])]
        for wanted in (["--sid", "11,12"], ["--alerts"]):
            expected = self.carved(archive, "-S", stateful_rules(), *wanted)
            for hunt in hunts:
                self.assertEqual(self.carved(hunt.logs, *wanted), expected)

        alert = next(alert for alert in hunts[0].events("alert")[50:]
                     if alert["alert"]["signature_id"] == 10)
        wanted = ["--flow", str(alert["flow_id"])]
        expected = self.carved(archive, "-S", stateful_rules(), *wanted)
        for path in archive.iterdir():
            if path.read_bytes()[0] == 0xD4 and (int.from_bytes(path.read_bytes()[24:28], "little")
                                                 > NOON / SECOND + 2000):
                path.unlink()
        self.assertLess(len(list(archive.iterdir())), 70)
        for hunt in hunts:
            self.assertEqual(self.carved(hunt.logs, *wanted), expected)

    def test_carve_finds_a_flow_whose_ports_were_in_use_before(self):
        def visit(path):
            return frames_of(lambda capture: capture.between("10.0.6.1", "203.0.113.1").http(
                http_request(path)))

        # By itself, the late copy of a handshake would open a flow that lasts.
        archive, early, late = new_directory(), Traffic(), Traffic()
        early.spread(visit("/old"), 0, 0.01)
        late.spread(visit("/old")[:3], 10, 0.01)
        late.spread(visit("/new"), 300, 0.01)
        (archive / "0.pcap").write_bytes(pcap_of(early.packets()))
        (archive / "1.pcap").write_bytes(pcap_of(late.packets()))
        rules = write("new.rules", 'alert http any any -> any 80 (http.uri; content:"new"; sid:1;)')
        found = Hunt(archive, "-S", rules).run()
        self.assertEqual(found.sids(), [1])
        self.assertEqual(self.carved(found.logs, "--sid", "1"),
                         self.carved(archive, "-S", rules, "--sid", "1"))


if __name__ == "__main__":
    unittest.main()
