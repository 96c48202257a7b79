"""The rules, lists and captures that the rows of qa/wide_bench.py name.

As a program, it makes a capture: wide_inputs.py NAME PACKETS FILE
"""

import contextlib
import gzip
import random
import re
import ssl
import struct
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from ipaddress import IPv4Address
from itertools import chain
from pathlib import Path

from packets import MSS, SYN, Capture, dns_query, http_request, http_response, sized

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def address(number: int) -> IPv4Address:
    """No two are neighbours, and none is in any traffic."""
    return IPv4Address("100.64.0.0") + 2 * number


def rules(count: int, header: str, options: str = "") -> Iterator[str]:
    """Each has its own {n} and {address}, and {sizes} that overlap the others'."""
    for n in range(1, count + 1):
        sizes = f"{2000 + n % 9973}<>{20000 + n}"
        yield f"alert {header} ({options} sid:{n};)\n".format(n=n, address=address(n), sizes=sizes)


def lines(count: int, form: str) -> Iterator[str]:
    return (form.format(n=n, address=address(n)) + "\n" for n in range(1, count + 1))


LUA_RULE = """local packet = require("suricata.packet")
function init() return {} end
function match() return #packet.get():payload() == 1 and 1 or 0 end
"""
LUA_OUTPUT = """local dns = require("suricata.dns")
function init() return {protocol = "dns"} end
function setup() file = io.open(require("suricata.config").log_path() .. "/names.log", "w") end
function log() file:write(dns.get_tx():rrname() or "", "\\n") end
function deinit() file:close() end
"""

INPUTS: dict[str, Callable[[], Iterable[str]]] = {
    "to_hosts": lambda: rules(10_000, "ip $HOME_NET any -> {address} any"),
    "both_ways": lambda: rules(10_000, "ip $HOME_NET any <> {address} any"),
    "to_ports": lambda: rules(10_000, "tcp $HOME_NET any -> !$HOME_NET {n}", "flags:U;"),
    "one_literal": lambda: rules(10_000, "http $HOME_NET any -> {address} any",
                                 'http.uri; content:"/index";'),
    "second_literal": lambda: rules(10_000, "tcp any any -> any any",
                                    'content:"HTTP/1.1"; fast_pattern; content:"w{n}w";'),
    "sizes": lambda: rules(30_000, "udp any any -> any any", "dsize:{sizes};"),
    "on_variable": lambda: rules(500, "tcp $MANY any -> any {n}"),
    "near_variable": lambda: rules(500, "tcp [$MANY,!{address}] any -> any any"),
    "variable": lambda: ["%YAML 1.1\n---\nvars.address-groups.MANY: "
                         f"\"[{','.join(str(address(n)) for n in range(5000))}]\"\n"],
    "suppressions": lambda: lines(1000, "suppress gen_id 0, sig_id 0, track by_src, ip {address}"),
    "thresholds": lambda: lines(1000, "threshold gen_id 0, sig_id 0, type limit, track by_src, "
                                      "count {n}, seconds 60"),
    "scripted": lambda: rules(1, "udp any any -> any any", "lua:lua_rule;"),
    "starter": lambda: map(Path.read_text, sorted(ROOT.glob("rules/*.rules"))),
    "events": lambda: map(Path.read_text, sorted(SHARED.glob("rules/events/*.rules"))),
    "other_buffer": lambda: rules(10_000, "http any any -> any any", 'http.uri; content:"/index"; '
                                  'fast_pattern; http.host; content:"h{n}.test";'),
    "frames": lambda: rules(1000, "http any any -> any any",
                            'frame:http1.request; content:"w{n}w";'),
    "regexes": lambda: rules(100, "http any any -> any any", 'http.uri; pcre:"/w{n}[a-f]+w/";'),
    "indicators": lambda: chain(lines(100_000, "{address}"), lines(100_000, "h{n}.test")),
    "lua_rule": lambda: [LUA_RULE],
    "lua_output": lambda: [LUA_OUTPUT],
}


def short_flows(capture: Capture, size: int) -> None:
    for n in range(size // 10):
        link = capture.between(f"192.168.1.{n % 250 + 1}", f"203.0.113.{n // 250 % 250 + 1}")
        link.http(http_request("/index.html"))


def scan(capture: Capture, size: int) -> None:
    for n in range(size):
        capture.between(str(address(n // 1000)), f"192.168.1.{n % 250 + 1}").segment(
            40_000, n % 1000 + 1, SYN)


def exchanges(size: int) -> Iterator[tuple[bytes, bytes]]:
    """Requests and responses. Half of the bodies are noise, and half are text in gzip."""
    dice = random.Random(1)
    words = re.findall(rb"\S+", b" ".join(map(Path.read_bytes, sorted(ROOT.glob("doc/*.md")))))
    while size > 0:
        length = dice.choice([300, 2000, 8000, 30_000, 150_000])
        if dice.random() < 0.5:
            response = http_response(dice.randbytes(length), "image/jpeg")
        else:
            text = b" ".join(dice.choices(words, k=length // 6))
            response = http_response(gzip.compress(text, 1), "text/html\r\nContent-Encoding: gzip")
        size -= 8 + 2 * len(response) // MSS
        yield http_request(f"/files/{dice.getrandbits(64):x}"), response


def downloads(capture: Capture, size: int) -> None:
    for n, (request, response) in enumerate(exchanges(size)):
        capture.between(f"192.168.1.{n % 250 + 1}", "203.0.113.1").http(request, response)


def downloads_in_tls(capture: Capture, size: int) -> None:
    """It leaves their key log as `keys` in the working directory."""
    subprocess.run("openssl req -x509 -newkey ed25519 -nodes -subj /CN=bench.test -keyout identity "
                   "-out certificate".split(), check=True, capture_output=True)
    client, server = map(ssl.SSLContext, (ssl.PROTOCOL_TLS_CLIENT, ssl.PROTOCOL_TLS_SERVER))
    client.load_verify_locations("certificate")
    client.keylog_filename = "keys"
    server.load_cert_chain("certificate", "identity")
    for n, messages in enumerate(exchanges(size)):
        wire = capture.between(f"192.168.1.{n % 250 + 1}", "203.0.113.1").tcp(443)
        ends = []
        for context, name in ((client, "bench.test"), (server, None)):
            inbox, outbox = ssl.MemoryBIO(), ssl.MemoryBIO()
            ends.append((context.wrap_bio(inbox, outbox, name is None, name), inbox, outbox))
        # Two flights from each end make the handshake.
        for turn, message in enumerate([b""] * 4 + list(messages)):
            end, _, outbox = ends[turn % 2]
            with contextlib.suppress(ssl.SSLWantReadError):
                end.write(message) if message else end.do_handshake()
            ends[1 - turn % 2][1].write(flight := outbox.read())
            (wire.client, wire.server)[turn % 2](flight)
        wire.close()


def pipelined(port: int, count: int, request: Callable[[int], bytes],
              response: Callable[[int], bytes],
              opening: bytes = b"") -> Callable[[Capture, int], None]:
    """Connections that keep `count` requests waiting, and answer one for each further one."""
    def make(capture: Capture, size: int) -> None:
        for _ in range(max(size // (16 * count), 1)):
            connection = capture.between("192.168.1.1", "203.0.113.1").tcp(port).client(opening)
            for n in range(1, 4 * count):
                connection.client(request(n))
                if n > count:
                    connection.server(response(n - count))
            connection.close()
    return make


def http2_headers(n: int, block: bytes) -> bytes:
    return len(block).to_bytes(3, "big") + struct.pack("!BBI", 1, 5, 2 * n - 1) + block


def smb2_lock(n: int, flags: int) -> bytes:
    header = struct.pack("<4sH6xH2xI4xQ4xIQ16x", b"\xfeSMB", 64, 10, flags, n, 1, 1)
    return sized(4, header + bytes(48))


def ldap_message(n: int, operation: bytes) -> bytes:
    return b"\x30" + sized(1, b"\x02" + sized(1, (0x10000 + n).to_bytes(3, "big")) + operation)


def modbus_write(n: int) -> bytes:
    return struct.pack("!H2xHBBHH", n, 6, 1, 6, 99, 7)


# Each takes about how many packets to make. The counts are just under the protocols' limits.
CAPTURES: dict[str, Callable[[Capture, int], None]] = {
    "ping": lambda capture, _: capture.between("192.0.2.1", "192.0.2.2").ping(),
    "flows": short_flows,
    "scan": scan,
    "downloads": downloads,
    "tls": downloads_in_tls,
    "http2": pipelined(80, 3000, lambda n: http2_headers(n, b"\x82\x86\x84"),
                       lambda n: http2_headers(n, b"\x88"), b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"),
    "http": pipelined(80, 500, lambda n: http_request(f"/{n}"), lambda _: http_response()),
    "dns": pipelined(53, 4000, lambda n: sized(2, dns_query(f"n{n}.test")),
                     lambda n: sized(2, b"\0\1\x81" + dns_query(f"n{n}.test")[3:])),
    "smb": pipelined(445, 1000, lambda n: smb2_lock(n, 0), lambda n: smb2_lock(n, 1)),
    "mqtt": pipelined(1883, 1000, lambda n: b"\x32\5\0\1t" + n.to_bytes(2, "big"),
                      lambda n: b"\x40\2" + n.to_bytes(2, "big"),
                      b"\x10\x0c\0\4MQTT\4\2\0\x3c\0\0"),
    "ldap": pipelined(389, 250, lambda n: ldap_message(n, b"\x4a\4cn=a"),
                      lambda n: ldap_message(n, b"\x6b\7\x0a\1\0\4\0\4\0")),
    "modbus": pipelined(502, 490, modbus_write, modbus_write),
}


if __name__ == "__main__":
    made = Capture()
    CAPTURES[sys.argv[1]](made, int(sys.argv[2]))
    Path(sys.argv[3]).write_bytes(made.pcap())
