"""Live, the packets of a flow meet in one worker and in order, however the kernel deals them."""

import os
import signal
import socket
import struct
import unittest
import zlib
from collections import Counter

from hosts import wait_for
from live_harness import (CLIENT, EVERY_DATAGRAM, EVERY_REQUEST, SERVER, SERVER6, LiveTest,
                          each_once, request_for)
from packets import Capture, http_request, http_response

EIGHT = ("--threads", "8")
CPUS = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
TUNNELS = {"VXLAN": (4789, bytes.fromhex("0800000000002a00")),
           "Geneve": (6081, bytes.fromhex("0000655800002a00"))}
FORBIDDEN = 'drop http any any -> any any (http.uri; content:"/forbidden"; sid:1;)\n'
BRIDGE = """
af-packet:
  - {interface: left, copy-mode: ips, copy-iface: right}
  - {interface: right, copy-mode: ips, copy-iface: left}
"""


def frames_of(capture):
    pcap, start = capture.pcap(), 24
    while start < len(pcap):
        size = struct.unpack_from("<I", pcap, start + 8)[0]
        yield pcap[start + 16:start + 16 + size]
        start += 16 + size


def conversations(count):
    capture = Capture()
    for path in each_once(count):
        capture.between("10.1.0.1", "10.2.0.1").http(http_request(path), http_response())
    return list(frames_of(capture))


def is_from_server(frame):
    return frame[34:36] == struct.pack("!H", 80)


def in_tunnel(frames, port, header):
    """The outer source port is a hash of the inner ports, as RFC 7348 has it."""
    capture = Capture()
    for frame in frames:
        capture.between(CLIENT, SERVER).udp(49152 + zlib.crc32(frame[34:38]) % 16384, port,
                                            header + frame)
    return frames_of(capture)


class Passive(LiveTest):
    def setUp(self):
        self.make_network()
        self.wire = self.enterContext(self.client.socket(socket.AF_PACKET, socket.SOCK_RAW))

    def assert_sees_whole_conversations(self, sensor, count):
        """Returns the number of hand-overs."""
        stats = sensor.stop()
        self.assertEqual(sensor.alerted_urls(), each_once(count))
        self.assertEqual([event["http"].get("status") for event in sensor.events("http")],
                         [200] * count)
        self.assertEqual((stats["tcp"]["sessions"], stats["tcp"]["ack_unseen_data"]), (count, 0))
        return stats["tcp"]["pkt_on_wrong_thread"]

    def test_nothing_is_handed_over_while_the_kernel_is_right(self):
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0", *EIGHT)
        for frame in conversations(100):
            self.wire.sendto(frame, ("eth0", 0))
        self.assertEqual(self.assert_sees_whole_conversations(sensor, 100), 0)

    def test_every_request_in_a_tunnel(self):
        for name, tunnel in TUNNELS.items():
            with self.subTest(name):
                sensor = self.sensor(EVERY_REQUEST, "-i", "eth0", *EIGHT)
                for frame in in_tunnel(conversations(200), *tunnel):
                    self.wire.sendto(frame, ("eth0", 0))
                sensor.wait_for_events("alert", 200)  # no shutdown is needed to free them
                self.assertGreater(self.assert_sees_whole_conversations(sensor, 200), 200)

    def test_reloads_and_surveys_lose_nothing_in_transit(self):
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0", *EIGHT)
        frames = list(in_tunnel(conversations(100), *TUNNELS["VXLAN"]))
        for number, frame in enumerate(frames, 1):
            self.wire.sendto(frame, ("eth0", 0))
            if number % 203 == 0:
                sensor.ctl("reload-rules")
                self.assertLessEqual(sensor.ctl("dump-counters")["decoder"]["pkts"], 2 * number)
        self.assert_sees_whole_conversations(sensor, 100)

    def test_backlogs_of_the_sockets_are_merged(self):
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0", *EIGHT)
        sensor.pause()
        for frame in in_tunnel(conversations(1000), *TUNNELS["VXLAN"]):
            self.wire.sendto(frame, ("eth0", 0))
        sensor.process.send_signal(signal.SIGCONT)
        self.assert_sees_whole_conversations(sensor, 1000)

    def test_every_fragmented_answer_on_each_of_two_sensors(self):
        self.make_network(ipv6=True)
        sensors = [self.sensor('alert udp any any -> any any (flow:to_client; content:"watched"; '
                               'sid:1;)', "-i", "eth0", *EIGHT) for _ in range(2)]
        ports = []
        for address in [SERVER, SERVER6] * 50:
            asker, server = self.datagrams(address)
            asker.send(b"question")
            server.sendto(bytes(4000) + b"watched", server.recvfrom(100)[1])
            asker.recv(5000)
            ports.append(asker.getsockname()[1])
        for sensor in sensors:
            stats = sensor.stop()
            self.assertCountEqual([alert["dest_port"] for alert in sensor.events("alert")], ports)
            self.assertEqual(stats["flow"]["udp"], 100)
            for version in ("ipv4", "ipv6"):
                self.assertEqual(stats["defrag"][version]["reassembled"], 50)

    @unittest.skipIf(len(CPUS) < 2 or CPUS[0] % 2 == CPUS[1] % 2, "it takes two CPUs")
    def test_a_socket_for_each_cpu(self):
        self.addCleanup(os.sched_setaffinity, 0, CPUS)
        sensor = self.sensor(EVERY_REQUEST + EVERY_DATAGRAM, "-i", "eth0",
                             yaml="af-packet: [{interface: eth0, cluster-type: cluster_cpu}]")
        # The checksum of IP is not looked at, and UDP needs none.
        capture = Capture()
        capture.between(CLIENT, SERVER).ip(17, bytes(16))
        head = next(frames_of(capture))[:34]
        udp = struct.pack("!4H", 1, 2, 32, 0)
        pieces = [head[:20] + b"\x20\x00" + head[22:] + udp + b"....watc",
                  head[:20] + b"\x00\x02" + head[22:] + b"hed".ljust(16)]
        for number, frame in enumerate(conversations(20) + pieces):
            os.sched_setaffinity(0, [CPUS[number % 2]])  # veth delivers on the sender's CPU
            self.wire.sendto(frame, ("eth0", 0))
        self.assertGreater(sensor.stop()["tcp"]["pkt_on_wrong_thread"], 20)
        self.assertEqual(Counter(alert["proto"] for alert in sensor.events("alert")),
                         {"TCP": 20, "UDP": 1})

    def test_a_card_for_each_direction(self):
        self.client.connect("eth1", self.server, "eth1")
        sensors = {(method, mode): self.sensor(EVERY_REQUEST, f"{method}=eth0", f"{method}=eth1",
                                               "--runmode", mode,
                                               "--set", "livedev.use-for-tracking=no")
                   for method in ("--af-packet", "--pcap")
                   for mode in ("workers", "autofp", "single")}
        for frame in conversations(100):
            self.wire.sendto(frame, ("eth1" if is_from_server(frame) else "eth0", 0))
        for name, sensor in sensors.items():
            with self.subTest(name):
                sensor.wait_for_events("alert", 100)
                self.assert_sees_whole_conversations(sensor, 100)
                self.assertEqual({alert["in_iface"] for alert in sensor.events("alert")}, {"eth0"})


class Inline(LiveTest):
    def assert_blocks_exactly(self, sensor, address=SERVER):
        """The forbidden requests and the others are on their way together."""
        connections = [(self.connection(address), self.connection(address)) for _ in range(30)]
        for number, (bad, good) in enumerate(connections, 1):
            bad.sendall(request_for(f"/forbidden/{number}"))
            good.sendall(request_for(f"/allowed/{number}"))
        for _, good in connections:
            self.assertIn(b"hello", good.recv(100))
        wait_for(lambda: len(sensor.events("alert")) >= 30, "the alerts")
        stats = sensor.stop()
        self.assertEqual(Counter(self.web.paths), each_once(30, "/allowed/"))
        self.assertEqual(sensor.alerted_urls(), each_once(30, "/forbidden/"))
        self.assertGreater(stats["tcp"]["pkt_on_wrong_thread"], 30)

    def test_a_queue_for_each_direction(self):
        self.make_network()
        self.server.run("iptables -A INPUT -p tcp -j NFQUEUE --queue-num 0")
        self.server.run("iptables -A OUTPUT -p tcp -j NFQUEUE --queue-num 1")
        self.assert_blocks_exactly(self.sensor(FORBIDDEN, "-q", "0:1", "--runmode", "workers"))

    def test_any_queue_for_any_packet(self):
        self.make_network()
        for chain in ("INPUT", "OUTPUT"):
            for queue in range(4):
                self.server.run(f"iptables -A {chain} -p tcp -m statistic --mode random "
                                f"--probability {1 / (4 - queue)} -j NFQUEUE --queue-num {queue}")
        self.assert_blocks_exactly(self.sensor(FORBIDDEN, "-q", "0:3", "--runmode", "workers"))

    def test_copy_mode_with_a_tunnel_that_has_two_outer_pairs(self):
        self.make_network(bridged=True)
        # The bridge deals by addresses, so the answers come from others.
        self.server.run("ip address add 10.0.0.3/24 dev eth0")
        for host, ends, address in ((self.client, f"local {CLIENT} remote {SERVER}", "10.9.0.1"),
                                    (self.server, f"local 10.0.0.3 remote {CLIENT}", "10.9.0.2")):
            host.run(f"ip link add overlay type vxlan id 42 dstport 4789 nolearning {ends}")
            host.run(f"ip address add {address}/24 dev overlay")
            host.run("ip link set overlay up")
        self.assert_blocks_exactly(self.sensor(FORBIDDEN, "--af-packet", *EIGHT, yaml=BRIDGE),
                                   "10.9.0.2")
