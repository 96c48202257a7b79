"""The live mode of qa/bench.

It finds the highest rate that an engine captures from veth without loss, and the delay that it adds
on a router's NFQUEUE.
"""

import contextlib
import ctypes
import json
import random
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hosts import LIBC, Host, check, cpu_seconds, wait_for

# The sending host owns these networks, and the Ethernet address.
HOME, ABROAD = "10.0.0.0/8", "198.18.0.0/16"
SENDERS_MAC = "02:00:00:00:00:01"
RING_SIZE = 4096  # frames of the MTU for each socket, small against a trial's traffic
BURST = 64  # packets
BISECTIONS = 5
# The flows of earlier trials have not timed out. An engine that they bring to a cap stops
# inspecting, and then loses no packet at any rate.
CAPS = ["flow.memcap=1GiB", "stream.memcap=1GiB", "stream.reassembly.memcap=3GiB"]

PROBES = 5000
PROBE_INTERVAL_S = 0.001  # so that each finds the engine asleep, as on a link that is not full
SO_TIMESTAMPNS = 35


class Part(ctypes.Structure):
    """struct iovec"""
    _fields_ = [("start", ctypes.c_void_p), ("size", ctypes.c_size_t)]


class Message(ctypes.Structure):
    """struct mmsghdr"""
    _fields_ = [("name", ctypes.c_void_p), ("name_size", ctypes.c_uint),
                ("parts", ctypes.c_void_p), ("part_count", ctypes.c_size_t),
                ("notes", ctypes.c_void_p), ("notes_size", ctypes.c_size_t),
                ("flags", ctypes.c_size_t), ("sent", ctypes.c_size_t)]


def frames_in(capture: Path) -> Iterator[bytes]:
    """Those of plain TCP and UDP over IPv4 that fit the link."""
    with capture.open("rb") as file:
        file.read(24)
        while header := file.read(16):
            frame = file.read(struct.unpack_from("<I", header, 8)[0])
            if 42 <= len(frame) <= 1514 and frame[12:14] == b"\x08\x00" and frame[23] in (6, 17):
                yield frame


class Traffic:
    """The start of a capture, with the sending host's addresses in place of its own."""

    def __init__(self, capture: Path, megabytes: int) -> None:
        self._bytes = bytearray()
        self._home_octets: list[int] = []  # where the second octet of each address in HOME is
        numbers: dict[bytes, bytes] = {}
        starts = []
        for frame in frames_in(capture):
            if len(self._bytes) >= megabytes * 10**6:
                break
            starts.append(len(self._bytes))
            self._bytes += 2 * bytes.fromhex(SENDERS_MAC.replace(":", "")) + frame[12:26]
            for address in (frame[26:30], frame[30:34]):
                is_home = address[0] == 10 or address[:2] == b"\xc0\xa8" or (
                    address[0] == 172 and address[1] >> 4 == 1)
                if is_home:
                    self._home_octets.append(len(self._bytes) + 1)
                number = numbers.setdefault(address, struct.pack("!H", len(numbers) % 65536))
                self._bytes += (b"\x0a\x00" if is_home else b"\xc6\x12") + number
            self._bytes += frame[34:]
        self.packets, self.size = len(starts), len(self._bytes)
        self._passes = 0

        base = ctypes.addressof(ctypes.c_char.from_buffer(self._bytes))
        self._parts, self._messages = (Part * self.packets)(), (Message * self.packets)()
        for index, (start, end) in enumerate(zip(starts, [*starts[1:], self.size])):
            self._parts[index] = Part(base + start, end - start)
            part = ctypes.addressof(self._parts[index])
            self._messages[index] = Message(parts=part, part_count=1)

    def send(self, wire: socket.socket, rate: float | None) -> float:
        """Returns the rate that it reached. Each pass has flows that no engine has seen."""
        self._passes += 1
        for place in self._home_octets:
            self._bytes[place] = self._passes
        start, sent = time.perf_counter(), 0
        while sent < self.packets:
            if rate and (early := start + sent / rate - time.perf_counter()) > 0.001:
                time.sleep(early)
            burst = ctypes.byref(self._messages, sent * ctypes.sizeof(Message))
            sent += check(LIBC.sendmmsg(wire.fileno(), burst, min(BURST, self.packets - sent), 0))
        return self.packets / (time.perf_counter() - start)


@dataclass(frozen=True)
class Trial:
    rate: float
    lost: int
    cpu_seconds: float


def launch(name: str, command: list[str], host: Host,
           cleanup: contextlib.ExitStack) -> tuple[subprocess.Popen[bytes], Path]:
    """Returns the running engine, and the path of its control socket."""
    logs = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    said, control = logs / "console", logs / "control"
    with host.entered(), said.open("wb") as console:
        process = subprocess.Popen(
            [*command, "-l", str(logs), "--set", "unix-command.enabled=yes",
             "--set", f"unix-command.filename={control}"], cwd=logs, stdout=console, stderr=console)
    cleanup.callback(process.wait)
    cleanup.callback(process.kill)
    wait_for(lambda: process.poll() is not None or b"engine started" in said.read_bytes().lower(),
             name, seconds=600)
    if process.poll() is not None:
        sys.exit(f"{name} does not start:\n{said.read_text(errors='replace')[-2000:]}")
    return process, control


class Sensor:
    """An engine on a host without addresses, as on a mirror port, and the host that feeds it."""

    def __init__(self, name: str, command: list[str], cleanup: contextlib.ExitStack) -> None:
        self.name = name
        sender, listener = (cleanup.enter_context(contextlib.closing(Host())) for _ in range(2))
        sender.connect("eth0", listener, "eth0")
        sender.run(f"ip link set eth0 address {SENDERS_MAC}")
        for network in (HOME, ABROAD):
            sender.run(f"ip route add local {network} dev lo")
        self._wire = cleanup.enter_context(sender.socket(socket.AF_PACKET, socket.SOCK_RAW))
        self._wire.bind(("eth0", 0))

        settings = [*CAPS, f"af-packet.0.ring-size={RING_SIZE}", "stats.interval=1"]
        self._process, control = launch(
            name, [*command, "--af-packet=eth0", "--runmode", "workers",
                   *(word for setting in settings for word in ("--set", setting))],
            listener, cleanup)
        self._control = cleanup.enter_context(socket.socket(socket.AF_UNIX))
        wait_for(lambda: self._control.connect_ex(str(control)) == 0, "the control socket")
        self._replies = cleanup.enter_context(self._control.makefile("rb"))
        self._ask({"version": "0.2"})
        self._sent = self._lost = 0

    def _ask(self, request: dict[str, Any]) -> Any:
        self._control.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(self._replies.readline())

    def _wait_until_idle(self) -> float:
        """Returns the CPU time so far."""
        used = cpu_seconds(self._process.pid)
        while True:
            time.sleep(0.2)
            if (now := cpu_seconds(self._process.pid)) - used < 0.02:
                return now
            used = now

    def _counts(self) -> Any:
        """None until they cover all that has been sent."""
        time.sleep(0.1)
        counts = self._ask({"command": "iface-stat", "arguments": {"iface": "eth0"}})["message"]
        return counts if counts["pkts"] >= self._sent else None

    def _check_caps(self) -> None:
        time.sleep(2)  # for the counters to be gathered
        counters = self._ask({"command": "dump-counters"})["message"]
        if (counters["flow"]["memcap"] or counters["tcp"]["ssn_memcap_drop"]
                or counters["tcp"]["segment_memcap_drop"]):
            sys.exit(f"{self.name} has reached a memory cap, and no longer inspects everything")

    def trial(self, traffic: Traffic, rate: float | None) -> Trial:
        before = self._wait_until_idle()
        reached = traffic.send(self._wire, rate)
        used = self._wait_until_idle() - before
        self._sent += traffic.packets
        lost = wait_for(self._counts, f"the counters of {self.name}")["drop"] - self._lost
        self._lost += lost
        self._check_caps()
        print(f"  {self.name} at {reached:,.0f} packets/s: {lost:,} lost, {used:.2f} s of CPU",
              file=sys.stderr)
        return Trial(reached, lost, used)


def fastest_without_loss(sensor: Sensor, traffic: Traffic) -> tuple[Trial | None, bool]:
    """That trial if there is one, and whether the sender could go no faster."""
    sensor.trial(traffic, None)  # for the engine to take its memory
    if (flat_out := sensor.trial(traffic, None)).lost == 0:
        return flat_out, True
    best, low, high = None, 0.0, flat_out.rate
    for _ in range(BISECTIONS):
        rate = (low + high) / 2
        if (trial := sensor.trial(traffic, rate)).lost:
            high = rate
        else:
            best, low = trial, rate
    return best, False


class Route:
    """A client at home, a router, and a server abroad."""

    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        client, self.router, server = (cleanup.enter_context(contextlib.closing(Host()))
                                       for _ in range(3))
        for host, side, network in ((client, "home", "10.0.0"), (server, "abroad", "198.18.0")):
            host.connect("eth0", self.router, side)
            self.router.run(f"ip address add {network}.1/24 dev {side}")
            host.run(f"ip address add {network}.2/24 dev eth0")
            host.run(f"ip route add default via {network}.1")
        with self.router.entered():
            Path("/proc/sys/net/ipv4/ip_forward").write_text("1")
        self._sender, self._receiver = (cleanup.enter_context(host.socket(kind=socket.SOCK_DGRAM))
                                        for host in (client, server))
        self._receiver.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        self._receiver.settimeout(30)
        self._receiver.bind(("198.18.0.2", 5004))
        self._sender.connect(self._receiver.getsockname())

    def _delay(self, payload: bytes) -> float:
        """The kernel dates the arrival, so the time that this program takes to wake is left out."""
        time.sleep(PROBE_INTERVAL_S)
        sent = time.time_ns()
        self._sender.send(payload)
        _, ((_, _, stamp),), _, _ = self._receiver.recvmsg(len(payload), 64)
        seconds, nanoseconds = struct.unpack("ll", stamp)
        return float(seconds * 10**9 + nanoseconds - sent) / 1000

    def delays(self) -> list[float]:
        """Of datagrams the size of a telephone call's, in microseconds, after a warm-up."""
        payloads = random.Random(0)
        return [self._delay(payloads.randbytes(172)) for _ in range(PROBES * 11 // 10)][-PROBES:]


def delay_added_by_queue(name: str, command: list[str]) -> tuple[float, float]:
    """The median and the 99th percentile in microseconds, less the median without a queue."""
    with contextlib.ExitStack() as cleanup:
        route = Route(cleanup)
        usual = statistics.median(route.delays())
        launch(name, [*command, "-q", "0"], route.router, cleanup)
        route.router.run("iptables -A FORWARD -j NFQUEUE --queue-num 0")
        percentiles = statistics.quantiles(route.delays(), n=100)
    return percentiles[49] - usual, percentiles[98] - usual
