"""hornbill carve copies whole flows, with their alerts as comments."""

import gzip
import os
import shutil
import struct
import subprocess
import unittest

from harness import HORNBILL, execute, hornbill, new_directory, succeed, write
from packets import Capture, checksum, http_request, http_response

RULES = """\
alert http any any -> any any (msg:"Bad page"; http.uri; content:"/bad"; sid:1; rev:2;)
alert udp any any -> any 7 (msg:"Bad datagram"; content:"bad"; sid:2; rev:1;)
alert tcp any any -> any 7 (msg:"Bad stream"; content:"bad"; sid:3; rev:1;)
alert tcp any any -> any 8 (msg:"Bypassed"; flags:S; bypass; sid:4; rev:1;)
alert udp any any -> any 9 (msg:"Second"; threshold:type threshold,track by_src,count 2,\
seconds 60; sid:5; rev:1;)
"""


def frames_of(pcap):
    frames, at = [], 24
    while at < len(pcap):
        size, = struct.unpack_from("<I", pcap, at + 8)
        frames.append(pcap[at + 16:at + 16 + size])
        at += 16 + size
    return frames


def made(step, port=0):
    """The frames of one step of traffic."""
    capture = Capture()
    for _ in range(port):
        capture.new_port()
    step(capture.between("10.0.0.5", "203.0.113.7"))
    return frames_of(capture.pcap())


def pcap_of(frames, link=1):
    capture = Capture()
    for frame in frames:
        capture.add(frame)
    return capture.pcap()[:20] + struct.pack("<I", link) + capture.pcap()[24:]


def in_fragments(frame, size=24):
    """Their size is also their identification."""
    for at in range(0, len(frame) - 34, size):
        piece = frame[34 + at:34 + at + size]
        more = 34 + at + size < len(frame)
        head = frame[14:16] + struct.pack("!3H", 20 + len(piece), size, more << 13 | at // 8) \
            + frame[22:24]
        yield frame[:14] + head + checksum(head + frame[26:34]) + frame[26:34] + piece


def in_vxlan(frame):
    return made(lambda link: link.udp(6000, 4789, b"\x08\0\0\0\0\0\1\0" + frame))[0]


def mixed(*lists):
    return [frames[at] for at in range(max(map(len, lists))) for frames in lists
            if at < len(frames)]


def read_pcapng(data):
    """The frames, and the comments by the frame's number."""
    frames, comments, at = [], {}, 0
    while at < len(data):
        kind, size = struct.unpack_from(">II", data, at)
        if kind == 6:
            length, = struct.unpack_from(">I", data, at + 20)
            frames.append(data[at + 28:at + 28 + length])
            options = data[at + 28 + length + -length % 4:at + size - 4]
            if options:
                comments[len(frames)] = options[4:4 + int.from_bytes(options[2:4], "big")].decode()
        at += size
    return frames, comments


BAD = made(lambda link: link.http(http_request("/bad"), http_response()))
GOOD = made(lambda link: link.http(http_request("/good"), http_response()), port=1)
DATAGRAM = made(lambda link: link.udp(5000, 7, bytes(60) + b"bad"))


class Carve(unittest.TestCase):
    def setUp(self):
        self.rules = ["-S", write("a.rules", RULES)]
        self.output = new_directory() / "out.pcapng"
        self.capture = write("a.pcap", pcap_of(mixed(GOOD, BAD, DATAGRAM)))

    def carve(self, *arguments, **options):
        succeed(HORNBILL, "carve", "-o", self.output, *arguments, **options)
        return read_pcapng(self.output.read_bytes())

    def carve_alerts(self, frames, *arguments):
        return self.carve("-r", write("a.pcap", pcap_of(frames)), *self.rules,
                          *(arguments or ["--alerts"]))

    def refusal(self, *arguments, **options):
        done = execute(HORNBILL, "carve", *self.rules, *arguments, **options)
        self.assertEqual(done.returncode, 1)
        return done.stderr

    def test_by_sid_and_by_all_alerts(self):
        self.assertEqual(self.carve("-r", self.capture, *self.rules, "--sid", "1"),
                         (BAD, {7: "[1:1:2] Bad page"}))
        for choice in (["--alerts"], ["--sid", "1", "--sid", "2"], ["--sid=1,2", "--threads=3"]):
            self.assertEqual(self.carve("-r", self.capture, *self.rules, *choice),
                             (mixed(BAD, DATAGRAM),
                              {2: "[1:2:1] Bad datagram", 8: "[1:1:2] Bad page"}))

    def test_a_flow_needs_no_rules(self):
        event, = [event for event in hornbill("-r", self.capture, *self.rules).events("http")
                  if event["http"]["url"] == "/good"]
        done = execute(HORNBILL, "carve", "-r", self.capture, "--flow", str(event["flow_id"]),
                       "-o", self.output)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(read_pcapng(self.output.read_bytes()), (GOOD, {}))

    def test_fragments_and_tunnels_come_whole(self):
        pieces = list(in_fragments(DATAGRAM[0]))[::-1]
        self.assertEqual(self.carve_alerts(mixed(GOOD, pieces)),
                         (pieces, {3: "[1:2:1] Bad datagram"}))
        wrapped = [piece for frame in pieces + BAD for piece in in_fragments(in_vxlan(frame), 64)]
        self.assertEqual(self.carve_alerts(mixed(list(map(in_vxlan, GOOD)), wrapped))[0], wrapped)

    def test_bypassed_packets_and_an_alert_at_the_end(self):
        bypassed = made(lambda link: link.tcp(8).client(b"x").close())
        self.assertEqual(self.carve_alerts(mixed(GOOD, bypassed))[0], bypassed)
        unclosed = made(lambda link: link.tcp(7).client(b"b").client(b"ad"))
        self.assertEqual(self.carve_alerts(mixed(GOOD, unclosed)),
                         (unclosed, {len(unclosed): "[1:3:1] Bad stream"}))

    def test_what_a_threshold_silences_is_no_alert(self):
        frames = [made(lambda link: link.udp(port, 9, b""))[0] for port in (1, 2, 3)]
        self.assertEqual(self.carve_alerts(frames, "--alerts", "--threads", "3")[0], frames[1:2])

    @unittest.skipUnless(shutil.which("tshark"), "tshark is absent")
    def test_tshark_reads_several_captures_of_mixed_link_types(self):
        frames = mixed(GOOD, BAD)
        raw = pcap_of([each[14:] for each in frames[8:]], link=101)
        self.carve("-r", write("a.pcap", pcap_of(frames[:8])), write("b.gz", gzip.compress(raw)),
                   *self.rules, "--alerts", "tcp")
        rows = [line.split("\t") for line in succeed(
            "tshark", "-r", self.output, "-T", "fields", "-e", "frame.time_epoch", "-e",
            "frame.encap_type", "-e", "tcp.stream", "-e", "http.request.uri", "-e", "frame.comment"
        ).splitlines()]
        self.assertEqual(len(rows), len(BAD))
        self.assertEqual(rows[3], ["1735732800.008000000", "1", "0", "/bad", ""])
        self.assertEqual(rows[6], ["1735732800.006000000", "7", "0", "", "[1:1:2] Bad page"])

    @unittest.skipUnless(shutil.which("tshark"), "tshark is absent")
    def test_times_keep_their_nanoseconds(self):
        pcap = pcap_of(DATAGRAM)
        source = write("a.pcap", struct.pack("<I", 0xa1b23c4d) + pcap[4:28]
                       + struct.pack("<I", 123456789) + pcap[32:])
        self.carve("-r", source, *self.rules, "--alerts")
        self.carve("-r", write("a.pcapng", self.output.read_bytes()), *self.rules, "--alerts")
        self.assertEqual(succeed("tshark", "-r", self.output, "-Tfields", "-eframe.time_epoch"),
                         "1735732800.123456789\n")

    def test_indicators_need_no_rules(self):
        indicators = ["-r", write("a.pcap", pcap_of(mixed(GOOD, BAD))),
                      "--ioc", write("a.txt", "hxxp://www.example.com/bad")]
        frames, comments = self.carve(*indicators, "--alerts")
        self.assertEqual((frames, list(comments.values())), (BAD, [
            "[1:9100007:1] Indicator as an HTTP URL: http://www.example.com/bad (a.txt:1)"]))
        self.assertIn("no indicator of --ioc occurs in a DNS query",
                      self.refusal(*indicators, "--sid", "9100003", "-o", self.output))

    def test_from_standard_input_to_standard_output(self):
        done = subprocess.run([HORNBILL, "carve", "-r", "-", *self.rules, "--sid", "1", "-o", "-"],
                              input=gzip.compress(self.capture.read_bytes()), capture_output=True,
                              check=True)
        self.assertEqual(read_pcapng(done.stdout), (BAD, {7: "[1:1:2] Bad page"}))
        self.assertIn("standard input is not a",
                      self.refusal("-r", "-", "--alerts", "-o", self.output, input="text" * 9))

    def test_its_input_is_never_overwritten(self):
        before, link = self.capture.read_bytes(), new_directory() / "link"
        os.link(self.capture, link)
        for source in (self.capture, self.capture.parent, "-"):
            with open(self.capture, "rb") as stdin:
                self.assertIn("is not overwritten",
                              self.refusal("-r", source, "--alerts", "-o", link, stdin=stdin))
        self.assertEqual(self.capture.read_bytes(), before)

    def test_nothing_is_written_if_nothing_is_found(self):
        for choice, cause in [(["--sid", "3"], "sid 3 has no alert"), ([], "say what to carve"),
                              (["--flow", "5"], "there is no flow 5"),
                              (["--sid", "x"], "expected a number")]:
            self.assertIn(cause, self.refusal("-r", self.capture, "-o", self.output, *choice))
        self.assertFalse(self.output.exists())
