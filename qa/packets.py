"""Builds small IPv4 captures. Handshakes, sequence numbers, checksums and the clock are supplied.

    capture = Capture()
    capture.between("192.0.2.1", "198.51.100.1").tcp(21).server(b"220 ready\\r\\n").close()
    path.write_bytes(capture.pcap())
"""

from __future__ import annotations

import struct
from dataclasses import dataclass
from ipaddress import IPv4Address

ICMP, TCP, UDP = 1, 6, 17
FIN, SYN, RST, PSH, ACK, URG = (1 << bit for bit in range(6))
MSS = 1460


def checksum(data: bytes) -> bytes:
    """RFC 1071."""
    padded = data + bytes(len(data) % 2)
    total: int = sum(struct.unpack(f"!{len(padded) // 2}H", padded))
    while total > 0xFFFF:
        total = (total & 0xFFFF) + (total >> 16)
    return struct.pack("!H", total ^ 0xFFFF)


def sized(width: int, data: bytes) -> bytes:
    """The data after its length, which takes `width` bytes."""
    return len(data).to_bytes(width, "big") + data


class Capture:
    def __init__(self) -> None:
        self._records: list[bytes] = []
        self._microseconds = 1_735_732_800 * 10**6  # noon of 1 January 2025, UTC
        self._ports_used = 0

    def between(self, client: str, server: str) -> Link:
        return Link(self, IPv4Address(client).packed, IPv4Address(server).packed)

    def wait(self, seconds: float) -> None:
        self._microseconds += round(seconds * 10**6)

    def new_port(self) -> int:
        self._ports_used += 1
        return 49152 + self._ports_used % 16384

    def add(self, frame: bytes) -> None:
        self.wait(0.001)
        header = struct.pack("<4I", *divmod(self._microseconds, 10**6), len(frame), len(frame))
        self._records.append(header + frame)

    def pcap(self) -> bytes:
        return struct.pack("<IHH4I", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1) + b"".join(self._records)


@dataclass(frozen=True)
class Link:
    """The way from one host to another."""

    capture: Capture
    source: bytes
    destination: bytes

    def back(self) -> Link:
        return Link(self.capture, self.destination, self.source)

    def ip(self, protocol: int, payload: bytes, options: bytes = b"") -> None:
        size = 20 + len(options)
        start = struct.pack("!BxH4xBB", 0x40 | size // 4, size + len(payload), 64, protocol)
        rest = self.source + self.destination + options
        ethernet = b"\x02\x00" + self.destination + b"\x02\x00" + self.source + b"\x08\x00"
        self.capture.add(ethernet + start + checksum(start + rest) + rest + payload)

    def ping(self, data: bytes = b"ping", ip_options: bytes = b"") -> None:
        echo, rest = b"\x08\x00", struct.pack("!HH", 1, 1) + data
        self.ip(ICMP, echo + checksum(echo + rest) + rest, ip_options)

    def udp(self, source_port: int, port: int, data: bytes) -> None:
        self._transport(UDP, struct.pack("!3H", source_port, port, 8 + len(data)), data)

    def segment(self, source_port: int, port: int, flags: int, seq: int = 0, ack: int = 0,
                data: bytes = b"") -> None:
        start = struct.pack("!HHIIBBH", source_port, port, seq, ack, 5 << 4, flags, 65535)
        self._transport(TCP, start, bytes(2) + data)

    def tcp(self, port: int) -> Connection:
        return Connection(self, port)

    def knock(self, port: int) -> None:
        """An attempt to connect to a port that is closed."""
        source_port = self.capture.new_port()
        self.segment(source_port, port, SYN, seq=1000)
        self.back().segment(port, source_port, RST | ACK, ack=1001)

    def dns(self, name: str, rrtype: int = 1, rcode: int = 0) -> None:
        """A query, and a response that points a name of type A at a documentation address."""
        port = self.capture.new_port()
        self.udp(port, 53, dns_query(name, rrtype))
        answer = b""
        if rrtype == 1 and rcode == 0:
            answer = struct.pack("!3HI", 0xC00C, 1, 1, 300) + sized(2, bytes([198, 51, 100, 80]))
        header = struct.pack("!4H4x", 1, 0x8180 | rcode, 1, bool(answer))
        self.back().udp(53, port, header + dns_query(name, rrtype)[len(header):] + answer)

    def http(self, request: bytes, response: bytes | None = None) -> None:
        self.tcp(80).client(request).server(response or http_response()).close()

    def tls(self, name: str, version: int = 0x0303, organisation: str = "Example") -> None:
        """A handshake as far as the server's certificate."""
        start = struct.pack("!H", version) + bytes(range(32)) + sized(1, b"")
        suite = b"\x00\x2f"
        server_name = bytes(2) + sized(2, sized(2, b"\x00" + sized(2, name.encode())))
        client_hello = start + sized(2, suite) + sized(1, b"\x00") + sized(2, server_name)
        chain = sized(3, sized(3, _certificate(organisation, name)))

        def record(kind: int, message: bytes) -> bytes:
            return struct.pack("!BH", 22, version) + sized(2, bytes([kind]) + sized(3, message))

        reply = record(2, start + suite + b"\x00") + record(11, chain) + record(14, b"")
        self.tcp(443).client(record(1, client_hello)).server(reply).close()

    def _transport(self, protocol: int, before_checksum: bytes, after_checksum: bytes) -> None:
        size = len(before_checksum) + 2 + len(after_checksum)
        pseudo_header = self.source + self.destination + struct.pack("!HH", protocol, size)
        check = checksum(pseudo_header + before_checksum + after_checksum)
        self.ip(protocol, before_checksum + check + after_checksum)


@dataclass
class _End:
    link: Link
    port: int
    seq: int

    def send(self, peer: _End, flags: int, data: bytes = b"") -> None:
        ack = peer.seq if flags & ACK else 0
        self.link.segment(self.port, peer.port, flags, self.seq, ack, data)
        self.seq += len(data) + bool(flags & (SYN | FIN))

    def write(self, peer: _End, data: bytes) -> None:
        for start in range(0, len(data), MSS):
            self.send(peer, PSH | ACK, data[start:start + MSS])
            peer.send(self, ACK)


class Connection:
    """An open TCP connection, on which every segment is acknowledged at once."""

    def __init__(self, link: Link, port: int) -> None:
        self._client = _End(link, link.capture.new_port(), seq=1000)
        self._server = _End(link.back(), port, seq=5000)
        self._three_way(SYN, SYN | ACK)

    def client(self, data: bytes) -> Connection:
        self._client.write(self._server, data)
        return self

    def server(self, data: bytes) -> Connection:
        self._server.write(self._client, data)
        return self

    def close(self) -> None:
        self._three_way(FIN | ACK, FIN | ACK)

    def _three_way(self, first: int, second: int) -> None:
        self._client.send(self._server, first)
        self._server.send(self._client, second)
        self._client.send(self._server, ACK)


def dns_query(name: str, rrtype: int = 1) -> bytes:
    labels = b"".join(sized(1, label.encode()) for label in name.split("."))
    return struct.pack("!3H6x", 1, 0x0100, 1) + labels + struct.pack("!xHH", rrtype, 1)


def http_request(target: str = "/", *headers: str, body: bytes = b"",
                 host: str = "www.example.com") -> bytes:
    method, length = ("POST", [f"Content-Length: {len(body)}"]) if body else ("GET", [])
    return _http_message([f"{method} {target} HTTP/1.1", f"Host: {host}", *headers, *length], body)


def http_response(body: bytes = b"<p>Hello</p>", content_type: str = "text/html",
                  status: str = "200 OK") -> bytes:
    lines = [f"HTTP/1.1 {status}", f"Content-Type: {content_type}", f"Content-Length: {len(body)}"]
    return _http_message(lines, body)


def windows_executable() -> bytes:
    """Only the headers that mark one: there is no code in it."""
    return b"MZ".ljust(60, b"\0") + struct.pack("<I", 128).ljust(68, b"\0") + b"PE" + bytes(126)


def _http_message(lines: list[str], body: bytes) -> bytes:
    return "\r\n".join([*lines, "", ""]).encode() + body


def der(tag: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    width = (len(content).bit_length() + 7) // 8
    long_form = bytes([0x80 | width]) + sized(width, content)
    return bytes([tag]) + (sized(1, content) if len(content) < 128 else long_form)


def _certificate(organisation: str, common_name: str) -> bytes:
    """Self-issued and well formed (RFC 5280), with zeros for its key and signature."""
    def attribute(number: int, value: str) -> bytes:
        kind = der(0x06, bytes([0x55, 0x04, number]))
        return der(0x31, der(0x30, kind, der(0x0C, value.encode())))

    ed25519 = der(0x30, der(0x06, b"\x2b\x65\x70"))
    name = der(0x30, attribute(10, organisation), attribute(3, common_name))
    validity = der(0x30, der(0x17, b"240101000000Z"), der(0x17, b"340101000000Z"))
    key = der(0x30, ed25519, der(0x03, bytes(33)))
    signed = der(0x30, der(0x02, b"\x01"), ed25519, name, validity, name, key)
    return der(0x30, signed, ed25519, der(0x03, bytes(65)))
