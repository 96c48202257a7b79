"""Archives of interleaved traffic for the tests of `hunt`, and runs to compare it with."""

import functools
import gzip
import os
import random
import struct

from harness import HORNBILL, Run, execute, hornbill, new_directory, write
from packets import UDP, Capture, checksum, http_request, http_response

SECOND = 10**6
NOON = 1_735_732_800 * SECOND  # of 1 January 2025, UTC

STATEFUL_RULES = """
alert dns any any -> any 53 (msg:"limit"; dns.query; content:"name";
    threshold:type limit, track by_src, count 2, seconds 200; sid:1;)
alert http any any -> any any (msg:"both"; http.uri; content:"/page";
    threshold:type both, track by_dst, count 3, seconds 300; sid:2;)
alert tcp any any -> any 22 (msg:"filter"; flags:S;
    detection_filter:track by_rule, count 4, seconds 400; sid:3;)
drop tcp any any -> any 22 (msg:"decides an action"; flags:S;
    threshold:type threshold, track by_src, count 3, seconds 900; sid:4;)
alert dns any any -> any 53 (dns.query; content:"name1";
    xbits:set,asked,track ip_src,expire 250; noalert; sid:5;)
alert http any any -> any any (msg:"bit"; http.uri; content:"/page";
    xbits:isset,asked,track ip_src; xbits:set,fetched,track ip_pair,expire 500; sid:6;)
alert tcp any any -> any 22 (msg:"bit of a bit"; flags:S; xbits:isset,fetched,track ip_pair; sid:7;)
alert icmp any any -> any any (msg:"now and then"; xbits:isnotset,told,track ip_dst;
    xbits:set,told,track ip_dst,expire 120; sid:8;)
alert dns any any -> any 53 (msg:"first seen"; dns.query;
    dataset:set,names,type string,state names.lst; sid:9;)
alert http any any -> any any (msg:"looked up"; http.host; dataset:isset,names,type string; sid:10;)
alert udp any any -> any 7000 (msg:"joined"; content:"head"; content:"tail"; sid:11;)
alert tcp any any -> any any (msg:"at the end"; content:"unfinished"; sid:12;)
""".replace("\n    ", " ")


def frames_of(talk):
    """Those that a function sends into a capture."""
    capture = Capture()
    talk(capture)
    return frames_in(capture.pcap())


def frames_in(pcap):
    at, frames = 24, []
    while at < len(pcap):
        size, = struct.unpack_from("<I", pcap, at + 8)
        frames.append(pcap[at + 16:at + 16 + size])
        at += 16 + size
    return frames


def fragments_of(frame, number, size=400):
    """RFC 791, section 3.2."""
    header, content = bytearray(frame[14:34]), frame[34:]
    for offset in range(0, len(content), size):
        piece = content[offset:offset + size]
        more = 0x2000 if offset + size < len(content) else 0
        struct.pack_into("!3H", header, 2, 20 + len(piece), number % 65536, more | offset // 8)
        header[10:12] = bytes(2)
        header[10:12] = checksum(header)
        yield frame[:14] + header + piece


def large_datagram(link, port, size=1000):
    content = b"head" + bytes(size) + b"tail"
    link.ip(UDP, struct.pack("!4H", port, 7000, 8 + len(content), 0) + content)


class Traffic:
    """Packets are pairs of a time in microseconds and a frame."""

    def __init__(self, seed=1):
        self.random = random.Random(seed)
        self.sent = []

    def spread(self, frames, start, gap):
        """With up to `gap` seconds between them. Returns the second of the last."""
        time = NOON + round(start * SECOND)
        for frame in frames:
            time += 1 + round(self.random.uniform(0, gap) * SECOND)
            self.sent.append((time, frame))
        return (time - NOON) / SECOND

    def add_usual(self, count, start, seconds):
        for number in range(count):
            frames = frames_of(self.converse)
            if len(frames) == 1 and len(frames[0]) > 1000:
                frames = list(fragments_of(frames[0], number))
            self.spread(frames, start + self.random.uniform(0, seconds),
                        self.random.choice([0.01, 1, 25]))

    def converse(self, capture):
        pick = self.random.randrange
        for _ in range(pick(30)):  # few ports, so that they are used again
            capture.new_port()
        link = capture.between(f"10.0.0.{1 + pick(5)}", f"203.0.113.{1 + pick(3)}")
        name = f"name{pick(40)}.example"
        self.random.choice([
            lambda: link.dns(name),
            lambda: link.http(http_request(f"/page{pick(9)}", host=name),
                              http_response(self.random.randbytes(pick(3000)))),
            lambda: link.knock(22),
            lambda: link.ping(),
            lambda: large_datagram(link, capture.new_port()),
            lambda: link.tcp(9000).client(b"unfinished"),
        ])()

    def packets(self):
        return sorted(self.sent, key=lambda packet: packet[0])


def pcap_of(packets):
    return Capture().pcap() + b"".join(
        struct.pack("<4I", *divmod(time, SECOND), len(frame), len(frame)) + frame
        for time, frame in packets)


def cut(packets, files, archive=None, prefix=""):
    """Into files whose names and dates say nothing of their order. Some are compressed."""
    archive = archive or new_directory()
    shuffle = random.Random(files)
    for place, name in enumerate(shuffle.sample(range(files), files)):
        begin, end = (each * len(packets) // files for each in (place, place + 1))
        content = pcap_of(packets[begin:end])
        path = archive / f"{prefix}{name}.pcap"
        path.write_bytes(gzip.compress(content, 1) if place % 7 == 3 else content)
        os.utime(path, (0, shuffle.randrange(2**30)))
    return archive


@functools.cache
def usual_packets():
    traffic = Traffic()
    traffic.add_usual(500, 0, 3000)
    traffic.add_usual(60, 9000, 100)
    syslog, = frames_of(lambda into: into.between("10.0.0.9", "10.0.1.1").udp(514, 514, b"up"))
    traffic.spread([syslog] * 100, 0, 60)
    return traffic.packets()


@functools.cache
def usual_archive():
    return cut(usual_packets(), 100)


@functools.cache
def stateful_rules():
    return write("stateful.rules", STATEFUL_RULES)


@functools.cache
def usual_run():
    return hornbill("-r", usual_archive(), "-S", stateful_rules())


class Hunt:
    """One command line, which can be given again and again."""

    def __init__(self, *arguments, cache=None):
        self.logs, self.cache = new_directory(), cache or new_directory()
        self.command = [HORNBILL, "hunt", *arguments, "-l", self.logs, "--data-dir", self.logs,
                        "--cache", self.cache]

    def run(self, *more, status=0, **options):
        done = execute(*self.command, *more, **options)
        if done.returncode != status:
            raise AssertionError(f"exit status {done.returncode}, not {status}:\n{done.stderr}")
        return Run(done.stdout, done.stderr, self.logs)

    def stages(self):
        """The commands that --plan prints."""
        return [[line for line in paragraph.splitlines() if not line.startswith("#")]
                for paragraph in self.run("--plan").stdout.split("\n\n")[1:]]
