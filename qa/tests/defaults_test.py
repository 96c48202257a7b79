"""The built-in configuration sees what a user's own leaves to Suricata's defaults."""

import struct
import unittest

from harness import hornbill, write
from packets import ACK, Capture, http_request, http_response

RULES = """\
alert http any any -> any any (http.uri; content:"/needle"; sid:1;)
alert http any any -> any any (http.request_body; content:"needle"; sid:2;)
alert http any any -> any any (file.data; content:"thread"; sid:3;)
"""
OWN_CONFIGURATION = "outputs: [eve-log: {enabled: yes, types: [alert, http, dhcp]}]\n"


def inspect(capture, *options):
    return hornbill("-r", write("input.pcap", capture.pcap()), "-S", write("local.rules", RULES),
                    *options)


def late_start(answered):
    capture, request = Capture(), http_request("/needle")
    link = capture.between("10.0.0.1", "192.0.2.1")
    link.segment(40000, 80, ACK, 1000, 5000, request)
    if answered:
        link.back().segment(80, 40000, ACK, 5000, 1000 + len(request), http_response())
    return capture


class BuiltInConfiguration(unittest.TestCase):
    def test_picks_up_flows_without_a_handshake(self):
        for answered, status in (True, 200), (False, None):
            run = inspect(late_start(answered))
            self.assertEqual(run.sids(), [1])
            self.assertEqual([event["http"].get("status") for event in run.events("http")],
                             [status])

    def test_a_users_own_does_not(self):
        run = inspect(late_start(True), "-c", write("own.yaml", OWN_CONFIGURATION))
        self.assertEqual(run.events("http"), [])
        self.assertIn("stream.midstream", run.stderr)

    def test_inline_they_are_dropped(self):
        flow, = inspect(late_start(True), "--simulate-ips").events("flow")
        self.assertEqual(flow["flow"]["action"], "drop")

    def test_reads_long_bodies_to_their_ends(self):
        capture, filler = Capture(), b"." * 1_500_000
        capture.between("10.0.0.1", "192.0.2.1").http(http_request(body=filler + b"needle"),
                                                      http_response(filler + b"thread"))
        self.assertEqual(inspect(capture).sids(), [2, 3])

    def test_logs_the_host_names_of_dhcp(self):
        capture = Capture()
        options = b"\x35\x01\x03" + b"\x0c\x06laptop" + b"\xff"
        capture.between("0.0.0.0", "255.255.255.255").udp(
            68, 67, struct.pack("!BBBx232xI", 1, 1, 6, 0x63825363) + options)
        self.assertEqual([event["dhcp"]["hostname"] for event in inspect(capture).events("dhcp")],
                         ["laptop"])
