"""Damaged traffic gives the same logs and file digests, with any number of workers.

Workers reuse their memory, so a byte that is logged but was never written depends on which flows
share a worker. In the sanitizers' build it also changes from run to run.
"""

import functools
import gzip
import lzma
import random
import shutil
import unittest
import zlib

from harness import (SHARED, assert_same_logs, hornbill, new_directory, shared_capture, succeed,
                     write)
from packets import Capture, http_request, http_response

SEEDS = range(1, 41)

CONFIG = """%YAML 1.1
---
stream: {midstream: true}
app-layer:
  protocols:
    http: {libhtp: {default-config: {request-body-limit: 0, response-body-limit: 0}}}
outputs:
  - fast: {enabled: yes, filename: fast.log}
  - eve-log:
      enabled: yes
      filename: eve.json
      types:
        - alert: {http-body: yes, websocket-payload: yes}
        - files: {force-hash: [sha256]}
        - http: {extended: yes, dump-all-headers: both}
        - tls: {extended: yes}
        - smtp: {extended: yes}
""" + "".join(f"        - {name}\n" for name in """anomaly dhcp dns doh2 flow ftp http2 mdns nfs
              pop3 quic rfb sip smb ssh websocket""".split())

RULES = """
alert http any any -> any any (file.data; content:"</html>"; sid:1;)
alert websocket any any -> any any (websocket.payload; content:"e"; sid:2;)
"""


def compressed_pages():
    """Each between other hosts, so that they are spread over the workers."""
    choose = random.Random(1)
    capture = Capture()
    codings = [("gzip", gzip.compress), ("deflate", zlib.compress),
               ("lzma", functools.partial(lzma.compress, format=lzma.FORMAT_ALONE, preset=0))]
    for number in range(1, 121):
        words = (f"<p>{choose.randrange(300)} of page {number}</p>" for _ in range(900))
        name, compress = codings[number % len(codings)]
        response = http_response(compress(f"<html></html>{''.join(words)}".encode()))
        capture.between(f"192.0.2.{number}", "198.51.100.1").http(
            http_request(f"/{number}"),
            response.replace(b"\r\n", f"\r\nContent-Encoding: {name}\r\n".encode(), 1))
    return write("pages.pcap", capture.pcap())


@functools.cache
def sound_captures():
    return [compressed_pages(), *([shared_capture("mixed-1")] if SHARED.is_dir() else [])]


def assert_damage_is_repeatable(capture, seed):
    damaged = new_directory() / "damaged.pcap"
    # Half of the seeds spare the packets' headers, so that more streams reach their parsers.
    succeed("editcap", "-E", "0.0005", "--seed", str(seed), "-o", "66" if seed % 2 else "0",
            capture, damaged)
    arguments = ["-c", write("suricata.yaml", CONFIG), "-S", write("damage.rules", RULES),
                 "-k", "none", "-r", damaged]
    alone, shared = (hornbill(*arguments, "--threads", count) for count in ("1", "5"))
    if b'"sha256"' not in (alone.logs / "eve.json").read_bytes():
        raise AssertionError("no file has a digest, so comparing them shows nothing")
    assert_same_logs(alone, shared)
    for directory in (damaged.parent, alone.logs, shared.logs):
        shutil.rmtree(directory)


class Damage(unittest.TestCase):
    def test_gives_the_same_logs_with_any_number_of_workers(self):
        for capture in sound_captures():
            for seed in SEEDS:
                with self.subTest(capture=capture.name, seed=seed):
                    assert_damage_is_repeatable(capture, seed)
