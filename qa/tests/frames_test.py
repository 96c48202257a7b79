"""An alert from several captures, or under a filter, names its file and its frame there."""

import gzip
import shutil
import struct
import unittest

from harness import hornbill, new_directory, succeed, write
from packets import Capture

MARK = 'alert udp any any -> any any (content:"mark"; sid:1;)\n'


def capture_of(count, marked, start=0, size=0):
    """Datagrams to the ports 7 and 9 by turns. Those with these numbers hold the mark."""
    capture = Capture()
    capture.wait(start)
    link = capture.between("10.0.0.5", "203.0.113.7")
    for number in range(1, count + 1):
        link.udp(5000, 7 if number % 2 else 9, (b"mark" if number in marked else b"").ljust(size))
    return capture.pcap()


def records_of(pcap):
    at = 24
    while at < len(pcap):
        size = 16 + struct.unpack_from("<I", pcap, at + 8)[0]
        yield pcap[at:at + size]
        at += size


def block(kind, body):
    body += bytes(-len(body) % 4)
    length = struct.pack("<I", len(body) + 12)
    return struct.pack("<I", kind) + length + body + length


def places(*arguments, rules=MARK):
    run = hornbill("-S", write("a.rules", rules), *arguments)
    return [(alert.get("pcap_cnt"), alert.get("pcap_filename"), alert.get("pcap_frame"))
            for alert in run.events("alert")]


class Frames(unittest.TestCase):
    def test_each_way_of_naming_several_captures(self):
        folder = new_directory()
        one, two = folder / "z.pcap", folder / "a.pcap.gz"
        one.write_bytes(capture_of(5, {2}))
        two.write_bytes(gzip.compress(capture_of(5, {1, 4}, start=60)))
        for arguments in (["-r", folder], ["-r", one, two], ["-r", one, "-r", two]):
            self.assertEqual(places(*arguments),
                             [(2, str(one), 2), (6, str(two), 1), (9, str(two), 4)])

    def test_one_capture_has_only_the_fields_of_suricata_unless_asked(self):
        path = write("a.pcap", capture_of(3, {2}))
        self.assertEqual(places("-r", path), [(2, None, None)])
        self.assertEqual(places("-r", path, "--set", "pcap-file.locate-alerts=yes"),
                         [(2, str(path), 2)])
        self.assertEqual(places("-r", path, "udp", "--set", "pcap-file.locate-alerts=no"),
                         [(2, None, None)])

    def test_under_a_filter_in_a_file_that_several_threads_read(self):
        marked = range(250, 6001, 250)
        path = write("a.pcap", capture_of(6000, marked, size=1000))
        for threads in ("1", "16"):
            self.assertEqual(places("-r", path, "--threads", threads, "port", "9"),
                             [(frame // 2, str(path), frame) for frame in marked])

    def test_the_end_of_a_flow_is_at_its_last_packet(self):
        capture = Capture()
        link = capture.between("10.0.0.5", "203.0.113.7")
        link.ping()
        link.tcp(7).client(b"ma").client(b"rk")
        link.ping()
        one, two = write("a.pcap", capture.pcap()), write("b.pcap", capture_of(3, {}, start=5))
        self.assertEqual(places("-r", one, two, rules=MARK.replace("udp", "tcp")),
                         [(None, str(one), 8)])

    @unittest.skipUnless(shutil.which("tshark"), "tshark is absent")
    def test_blocks_without_a_packet_count_as_in_wireshark(self):
        packets = [block(6, struct.pack("<III", 0, 0, 0) + record[8:])
                   for record in records_of(capture_of(4, {1, 2, 4}))]
        custom, names = block(0xbad, struct.pack("<I", 32473) + b"note"), block(4, bytes(4))
        path = write("a.pcapng", b"".join([
            block(0x0a0d0d0a, struct.pack("<IHHq", 0x1a2b3c4d, 1, 0, -1)),
            block(1, struct.pack("<HHI", 1, 0, 0)),
            custom, packets[0], names, packets[1], custom, custom, *packets[2:]]))
        shown = succeed("tshark", "-r", path, "-Y", 'udp contains "mark"', "-T", "fields",
                        "-e", "frame.number")
        self.assertEqual([str(frame) for _, _, frame in places("-r", path, "udp")], shown.split())
