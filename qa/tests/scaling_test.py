"""More workers give more speed and the same records, whatever the traffic's shape."""

import gzip
import os
import re
import struct
import sys
import unittest
from unittest import mock

from harness import HORNBILL, assert_same_logs, hornbill, new_directory, succeed, write
from packets import Capture, checksum, http_request, http_response

RULES = """
alert http any any -> any any (http.uri; content:"/7"; sid:1;)
alert udp any any -> any 7000 (content:"needle"; sid:2;)
alert http any any -> any any (file.data; content:"needle"; \
threshold:type threshold, track by_both, count 5, seconds 9; sid:3;)
"""
CONNECTIONS = 1500
PEAK_OF_A_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def frames_of(capture):
    rest = memoryview(capture.pcap())[24:]
    while rest:
        size = struct.unpack_from("<I", rest, 8)[0]
        yield bytes(rest[16:16 + size])
        rest = rest[16 + size:]


def add_fragments(capture, number):
    datagram = struct.pack("!4H", 2000 + number, 7000, 24, 0) + b"......needle...."
    for offset, more in ((2, 0), (0, 0x2000)):
        part = datagram[8 * offset:][:16]
        start = struct.pack("!BxHHHBB", 0x45, 20 + len(part), number, more | offset, 64, 17)
        hosts = bytes([10, 0, 0, 1, 192, 0, 2, 1])
        capture.add(bytes(12) + b"\x08\x00" + start + checksum(start + hosts) + hosts + part)


def behind_a_proxy():
    """Between two hosts, and long enough to be read in stretches."""
    capture = Capture()
    link = capture.between("10.0.0.1", "192.0.2.1")
    for number in range(CONNECTIONS):
        link.http(http_request(f"/{number}"), http_response(b"needle".rjust(1500, b".")))
        if number % 10 == 0:
            add_fragments(capture, number)
    return capture


def mirrored(capture):
    """All in one VXLAN flow."""
    mirror = Capture()
    link = mirror.between("172.31.0.1", "172.31.0.2")
    for frame in frames_of(capture):
        link.udp(65000, 4789, struct.pack("!B3xI", 8, 1 << 8) + frame)
    return mirror


class OneStreamOfPackets(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.inner = behind_a_proxy()
        cls.proxy = write("proxy.pcap", cls.inner.pcap())
        cls.mirror = write("mirror.pcap", mirrored(cls.inner).pcap())
        cls.rules = ["-S", write("scaling.rules", RULES), "--init-errors-fatal"]

    def check(self, capture, *layouts):
        single = hornbill(*self.rules, "-r", capture, "--runmode", "single")
        self.assertEqual(single.sids().count(2), CONNECTIONS / 10)
        for layout in layouts:
            with self.subTest(layout):
                assert_same_logs(single, hornbill(*self.rules, "-r", capture, *layout.split()))
        return single

    def test_a_proxy(self):
        self.check(self.proxy, "--threads 1", "--threads 7", "--threads 64",
                   "--threads 9 --runmode auto", "--threads 9 --set autofp-scheduler=ippair")

    def test_workers_that_stand_in_for_the_readers_and_the_writer(self):
        for cpus in (1, 2, 5):
            with mock.patch.dict(os.environ, HWLOC_SYNTHETIC=f"core:{cpus} pu:1"):
                self.check(self.proxy, "--runmode autofp")
                run = hornbill(*self.rules, "-r", self.proxy, "-v")
            read = re.findall(r"RX#\d+ +(\d+) pack", run.stdout + run.stderr)
            self.assertEqual(sum(map(int, read)), len(list(frames_of(self.inner))))

    def test_a_mirror(self):
        run = self.check(self.mirror, "--threads 2", "--threads 17")
        outer, = (flow["flow"] for flow in run.events("flow") if flow["dest_port"] == 4789)
        sizes = [len(frame) + 50 for frame in frames_of(self.inner)]
        self.assertEqual((outer["pkts_toserver"], outer["bytes_toserver"]),
                         (len(sizes), sum(sizes)))

    def test_rules_still_see_each_outer_packet(self):
        rules = write("outer.rules", "alert udp any any -> any 4789 (dsize:50; sid:1;)\n")
        run = hornbill("-S", rules, "-r", self.mirror, "--threads", "5")
        self.assertEqual(len(run.sids()), sum(len(frame) == 42 for frame in frames_of(self.inner)))
        self.assertTrue(run.sids())

    def test_compressed_files(self):
        directory, packed = new_directory(), gzip.compress(self.inner.pcap(), 1)
        for number in range(3):
            (directory / f"{number}.pcap.gz").write_bytes(packed)
        single = hornbill(*self.rules, "-r", directory, "--runmode", "single")
        assert_same_logs(single, hornbill(*self.rules, "-r", directory, "--threads", "4"))

    def test_every_worker_gets_its_share_of_a_proxy(self):
        run = hornbill(*self.rules, "-r", self.proxy, "--threads", "8", "-v")
        shares = [int(count) for count in re.findall(r"W#\d+ +(\d+) pack", run.stdout + run.stderr)]
        self.assertEqual(len(shares), 8)
        self.assertLess(max(shares), 1.5 * min(shares))

    def test_a_projection_ends_the_run(self):
        run = hornbill(*self.rules, "-r", self.proxy, "--threads", "8", "--project")
        path, projection = run.stdout.splitlines()[-2:]
        self.assertRegex(path, r"^critical path: [a-z ]+, \d+% of [\d.]+ s$")
        speed = re.fullmatch(r"projected on 8 cores: ([\d.]+) times one core", projection)
        self.assertTrue(0 < float(speed[1]) <= 8)
        self.assertIn("needs -r", hornbill("--project", "-T", status=1).stderr)


class ManyFlowsEndAtOnce(unittest.TestCase):
    FLOWS = 150_000

    def burst(self, pause):
        """They begin within one second, and after the pause comes one more packet."""
        one = Capture()
        one.between("10.0.0.1", "192.0.2.1").udp(1000, 2000, b"hello")
        frame, = frames_of(one)
        record = struct.Struct("<4I26sI")
        times = [*((0, number) for number in range(self.FLOWS)), (pause, 0)]
        return write(f"burst-{pause}.pcap", one.pcap()[:24] + b"".join(
            record.pack(10**9 + seconds, number, len(frame), len(frame), frame[:26], number)
            + frame[30:] for seconds, number in times))

    def peak_kilobytes(self, capture, threads):
        logs = new_directory()
        # A child starts with the peak of its parent, which so must be a small one.
        peak = succeed(sys.executable, "-c", PEAK_OF_A_CHILD, HORNBILL, "-r", capture, "-l", logs,
                       "-k", "none", "--quiet", "--disable-detection", "--threads", threads)
        eve = (logs / "eve.json").read_bytes()
        self.assertGreaterEqual(eve.count(b'"event_type":"flow"'), self.FLOWS)
        return int(peak.split()[-1]), len(eve) / 1024

    def test_their_records_are_not_all_held(self):
        at_the_end, _ = self.peak_kilobytes(self.burst(0), "3")
        in_a_tick, records = self.peak_kilobytes(self.burst(40), "3")
        self.assertLess(in_a_tick, at_the_end + records / 3)
