"""What the kernel says about a packet: joined frames, unready checksums, and kinds of device."""

import fcntl
import os
import signal
import socket
import struct
import sys
import threading
import unittest
from pathlib import Path

import inline_test
from harness import execute, hornbill, succeed, write
from interfaces_test import as_nobody
from live_harness import CLIENT, EVERY_DATAGRAM, LARGE, SERVER, SERVER6
from live_test import datagram_frame

UDP_SEGMENT = 103
TUNSETIFF, TUNSETLINK = 0x400454CA, 0x400454CD
IFF_TUN, IFF_TAP, IFF_NO_PI, IFF_VNET_HDR = 1, 2, 0x1000, 0x4000

# It matches only a datagram that is seen by itself.
THIRD = 'drop udp any any -> any any (dsize:100; content:"third"; startswith; sid:1;)\n'
FOUR = [word.ljust(100, b".") for word in (b"first", b"second", b"third")] + [b"last"]
THE_END = 'alert tcp any any -> any any (content:"the end"; sid:1;)\n'
BAD_CHECKSUMS = "".join(
    f"alert {keyword[:3]} any any -> any any ({keyword}-csum:invalid; sid:{sid};)\n"
    for sid, keyword in enumerate(("tcpv4", "udpv4", "tcpv6", "udpv6"), 10))

needs_recent_kernel = unittest.skipIf(
    tuple(int(part) for part in os.uname().release.split(".")[:2]) < (6, 4), "needs Linux 6.4")


class OffloadTest(inline_test.InlineTest):
    def queue_everything(self, ipv6=False):
        self.make_network(ipv6=ipv6)
        for chain in ("INPUT -i", "OUTPUT -o"):
            self.server.run(f"{'ip6tables' if ipv6 else 'iptables'} -A {chain} eth0 -j NFQUEUE "
                            "--queue-bypass")

    def make_tunnel(self, port=4789):
        """Returns the server's address in it."""
        for number, (host, peer) in enumerate(((self.client, SERVER), (self.server, CLIENT)), 1):
            host.run(f"ip link add vx0 type vxlan id 7 remote {peer} dstport {port} udpcsum "
                     "dev eth0")
            host.run(f"ip address add 10.7.0.{number}/24 dev vx0")
            host.run("ip link set vx0 up")
        return "10.7.0.2"

    def upload(self, address):
        """Asserts that the server gets every byte."""
        sent = os.urandom(8 * LARGE) + b"the end"
        with self.server.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as listener:
            listener.bind((address, 0))
            listener.listen()
            sender = self.connection(address, listener.getsockname()[1])
            thread = threading.Thread(target=sender.sendall, args=[sent])
            thread.start()
            with listener.accept()[0] as receiver, receiver.makefile("rb") as stream:
                receiver.settimeout(30)
                self.assertTrue(stream.read(len(sent)) == sent)
            thread.join()


@needs_recent_kernel
class JoinedDatagrams(OffloadTest):
    def send_four(self, address):
        sender, sink = self.datagrams(address)
        sender.send(b"before")
        self.assertEqual(sink.recv(1000), b"before")  # the neighbour is known
        sender.setsockopt(socket.IPPROTO_UDP, UDP_SEGMENT, 100)
        sender.send(b"".join(FOUR))
        return sink

    def assert_others_arrive(self, sink):
        self.assertEqual([sink.recv(1000) for _ in range(3)], FOUR[:2] + FOUR[3:])

    def assert_alerts(self, sensor, count):
        sensor.stop()
        self.assertEqual([each["alert"]["signature_id"] for each in sensor.events("alert")],
                         [1] * count)

    def test_beside_the_traffic(self):
        self.make_network(ipv6=True)
        sensors = [self.sensor(THIRD + BAD_CHECKSUMS, "-i", "eth0", "--runmode", mode)
                   for mode in ("workers", "autofp")]
        for address in (SERVER, SERVER6, self.make_tunnel()):
            self.send_four(address)
        for sensor in sensors:
            self.assert_alerts(sensor, 3)

    def test_in_copy_mode(self):
        self.make_network(bridged=True, ipv6=True)
        sensor = self.bridge(THIRD + BAD_CHECKSUMS)
        for address in (SERVER, SERVER6, self.make_tunnel()):
            with self.subTest(address):
                self.assert_others_arrive(self.send_four(address))
        self.assert_alerts(sensor, 3)

    def test_in_a_queue(self):
        for kind, mode in (("IPv4", "workers"), ("IPv6", "autofp"), ("tunnel", "autofp")):
            with self.subTest(kind):
                self.queue_everything(ipv6=kind == "IPv6")
                address = {"IPv4": SERVER, "IPv6": SERVER6}.get(kind) or self.make_tunnel()
                sensor = self.sensor(THIRD + BAD_CHECKSUMS, "-q", "0", "--runmode", mode)
                for _ in range(2):
                    self.assert_others_arrive(self.send_four(address))
                self.assert_alerts(sensor, 2)

    def test_in_a_queue_they_keep_their_order_even_at_shutdown(self):
        self.queue_everything()
        sensor = self.sensor(THIRD, "-q", "0")
        sender, sink = self.datagrams()
        sender.setsockopt(socket.IPPROTO_UDP, UDP_SEGMENT, 100)
        sensor.pause()
        numbers = [b"%d" % number for number in range(100)]
        for message in [b"before", b"".join(FOUR), *numbers]:
            sender.send(message)
        sensor.process.send_signal(signal.SIGTERM)
        sensor.process.send_signal(signal.SIGCONT)
        self.assertEqual(sensor.process.wait(30), 0)
        self.assertEqual(sink.recv(1000), b"before")
        self.assert_others_arrive(sink)
        self.assertEqual([sink.recv(1000) for _ in numbers], numbers)


class JoinedSegments(OffloadTest):
    def allow_big_tcp(self):
        """The `ip` of Debian 12 cannot set IPv4's limit, so this is the netlink message."""
        gso_max_size, gso_ipv4_max_size, set_link, request_and_ack = 41, 63, 19, 5
        with self.client.entered(), socket.socket(socket.AF_NETLINK, socket.SOCK_RAW) as kernel:
            body = struct.pack("=IiII", 0, socket.if_nametoindex("eth0"), 0, 0) + b"".join(
                struct.pack("=HHI", 8, each, 524280) for each in (gso_max_size, gso_ipv4_max_size))
            kernel.send(struct.pack("=IHHII", 16 + len(body), set_link, request_and_ack, 0, 0)
                        + body)
            self.assertEqual(kernel.recv(1000)[16:20], bytes(4))
        # So that the first frames are large, however slow the way is.
        for host in (self.client, self.server):
            for network in ("10.0.0.0/24", "fd00::/64"):
                if ":" not in network or "fd00" in host.run("ip address"):
                    host.run(f"ip route replace {network} dev eth0 initcwnd 800 initrwnd 800")
            with host.entered():
                Path("/proc/sys/net/ipv4/tcp_min_tso_segs").write_text("255")
                for name in ("tcp_rmem", "tcp_wmem"):
                    Path("/proc/sys/net/ipv4", name).write_text("4096 4000000 8000000")

    def assert_saw_all(self, sensor, alerts):
        stats = sensor.stop()
        seen = [(each["alert"]["signature_id"], each["flow_id"]) for each in sensor.events("alert")]
        if stats["tcp"]["overlap"] > 0:
            seen = set(seen)  # inline, a segment alerts each time that it comes
        self.assertEqual([sid for sid, _ in seen], [1] * alerts)
        self.assertEqual(stats["decoder"]["invalid"], 0)
        self.assertNotIn("warning", sensor.said())
        return stats

    @needs_recent_kernel
    def test_big_tcp_beside_the_traffic_and_in_copy_mode(self):
        self.make_network(bridged=True, ipv6=True)
        self.allow_big_tcp()
        # To libpcap, `tcp` is not what follows a jumbogram's hop-by-hop header.
        sensors = [self.bridge(THE_END), self.sensor(THE_END, "-i", "left", "tcp or ip6")]
        for address in (SERVER, SERVER6):
            self.upload(address)
        for sensor in reversed(sensors):
            self.assertGreater(self.assert_saw_all(sensor, 2)["decoder"]["max_pkt_size"], 300_000)

    @needs_recent_kernel
    def test_big_tcp_in_a_queue(self):
        for address in (SERVER, SERVER6):
            with self.subTest(address):
                self.queue_everything(ipv6=address == SERVER6)
                self.allow_big_tcp()
                sensor = self.sensor(THE_END, "-q", "0", "-v")
                self.upload(address)
                self.assert_saw_all(sensor, 1)
                self.assertIn("the kernel splits", sensor.said())

    def test_copy_mode_carries_tcp_in_vxlan(self):
        for port, alerts in ((4789, 1), (5555, 0)):  # the second is no tunnel to the decoder
            with self.subTest(port):
                self.make_network(bridged=True)
                sensor = self.bridge(THE_END + BAD_CHECKSUMS)
                self.upload(self.make_tunnel(port))
                stats = self.assert_saw_all(sensor, alerts)
                self.assertGreater(stats["decoder"]["pkts"], stats["capture"]["kernel_packets"])


class LongestPackets(OffloadTest):
    """A queue shows 65,531 bytes, and loopback carries more."""

    def setUp(self):
        self.client = self.server = self.sensor_host = self.new_host(ipv6=True)
        for tables in ("iptables", "ip6tables"):
            self.server.run(f"{tables} -A INPUT -j NFQUEUE")

    @unittest.skipUnless(os.stat("/proc/self/ns/user").st_ino == 0xEFFFFFFD, "in a user namespace")
    def test_tcp_gets_through_and_is_inspected_whole(self):
        sensor = self.sensor(THE_END + BAD_CHECKSUMS, "-q", "0")
        for address in ("127.0.0.1", "::1"):
            self.upload(address)
        stats = sensor.stop()
        self.assertEqual([each["alert"]["signature_id"] for each in sensor.events("alert")], [1, 1])
        self.assertEqual((stats["decoder"]["invalid"], stats["capture"]["errors"]), (0, 0))

    @unittest.skipIf(execute("unshare", "--user", "true").returncode, "needs user namespaces")
    def test_tcp_connects_where_no_packet_may_be_changed(self):
        contained = ["unshare", "--map-root-user", "--net", "sh", "-c",
                     'ip link set lo up && iptables -A INPUT -j NFQUEUE && exec "$@"', "-"]
        sensor = self.sensor(THE_END, "-q", "0", wrapper=contained)
        succeed("nsenter", f"--net=/proc/{sensor.process.pid}/ns/net", sys.executable, "-c",
                "from socket import *; server = create_server(('127.0.0.1', 0));"
                "create_connection(server.getsockname(), 10)")

    def test_datagram_whose_end_is_hidden_is_dropped(self):
        sensor = self.sensor(EVERY_DATAGRAM, "-q", "0")
        for address, longest in (("127.0.0.1", 65503), ("::1", 65483)):
            sender, sink = self.datagrams(address)
            for size in (longest + 1, longest + 4, longest):
                sender.send(b"watched".rjust(size))
            self.assertEqual(len(sink.recv(70000)), longest)
        stats = sensor.stop()
        self.assertEqual((stats["detect"]["alert"], stats["capture"]["errors"]), (2, 4))
        self.assertIn("warning: queue 0 drops packets of over 65531 bytes", sensor.said())


class Checksums(OffloadTest):
    def test_only_one_that_is_ready_can_be_invalid(self):
        self.queue_everything()
        sensors = [self.sensor(BAD_CHECKSUMS, method)
                   for method in ("--af-packet=eth0", "--pcap=eth0", "-q0")]
        self.assertEqual(self.curl("/"), "hello")
        sender, sink = self.datagrams()
        with self.client.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_UDP) as raw:
            raw.sendto(struct.pack("!4H", 666, sink.getsockname()[1], 8, 1), (SERVER, 0))
        sender.send(b"unready")
        self.assertEqual(sink.recv(100), b"unready")
        for sensor in sensors:
            sensor.stop()
            self.assertEqual([alert["src_port"] for alert in sensor.events("alert")], [666])


class QueueDrops(OffloadTest):
    def test_are_counted_after_root_is_given_up(self):
        self.queue_everything()
        sensor = as_nobody(self, self.server, EVERY_DATAGRAM, "-q", "0",
                           "--set", "max-pending-packets=1")
        sender, _ = self.datagrams()
        for dropped in (16, 32):
            sensor.pause()
            for _ in range(20):
                sender.send(b"watched")
            sensor.process.send_signal(signal.SIGCONT)
            sensor.wait_for_events("alert", dropped // 4)
            self.assertEqual(sensor.ctl("dump-counters")["capture"]["kernel_drops"], dropped)

    def test_a_count_that_cannot_be_read_is_no_zero(self):
        self.queue_everything()
        hidden = ["unshare", "--mount", "sh", "-c",
                  'mount -t tmpfs none /proc/$$/net && exec "$@"', "-"]
        sensor = self.sensor(EVERY_DATAGRAM, "-q", "0", wrapper=hidden)
        sensor.stop()
        self.assertRegex(sensor.said(), "warning: .*did not say how many packets it had dropped")


class Devices(OffloadTest):
    def setUp(self):
        self.make_network()

    def make_device(self, flags, kind=None):
        """What is written to the descriptor arrives on dev0."""
        with self.server.entered():
            device = os.open("/dev/net/tun", os.O_RDWR)
        self.addCleanup(os.close, device)
        fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", b"dev0", flags))
        if kind is not None:
            fcntl.ioctl(device, TUNSETLINK, kind)
        self.server.run("ip link set dev0 up")
        return device

    def test_each_is_decoded_by_its_type(self):
        datagram = datagram_frame()[14:]
        ipv4, mpls = b"\0\0\x08\x00", b"\0\0\x88\x47"
        radiotap = struct.pack("<HHI", 0, 8, 0) + b"\x08\x00" + bytes(22) + b"\xaa\xaa\x03\0" + ipv4
        for name, kind, frame in (("tun", None, ipv4 + datagram),
                                  ("MPLS on tun", None, mpls + b"\0\1\1\x40" + datagram),
                                  ("PPP", 512, ipv4 + datagram),
                                  ("MPLS on GRE", 778, mpls + b"\0\1\1\x40" + datagram),
                                  ("Cisco HDLC", 513, b"\0\0\0\x1c\x0f\0\x08\0" + datagram),
                                  ("radiotap", 803, b"\0\0\0\x04" + radiotap + datagram)):
            with self.subTest(name):
                self.make_network()
                device = self.make_device(IFF_TUN, kind)
                sensor = self.sensor(EVERY_DATAGRAM, "-i", "dev0",
                                     *([] if "MPLS" in name else ["udp port 4001"]))
                os.write(device, frame)
                self.assertEqual(sensor.stop()["detect"]["alert"], 1)

    @needs_recent_kernel
    def test_frame_that_the_kernel_cannot_describe_is_counted(self):
        device = self.make_device(IFF_TAP | IFF_NO_PI | IFF_VNET_HDR)
        sensor = self.sensor(EVERY_DATAGRAM, "-i", "dev0")
        to_be_fragmented = struct.pack("=BBHHHH", 1, 3, 42, 8, 34, 6)
        os.write(device, to_be_fragmented + datagram_frame() + bytes(100))
        os.write(device, bytes(10) + datagram_frame())
        stats = sensor.stop()
        self.assertEqual((stats["decoder"]["pkts"], stats["capture"]["kernel_drops"]), (1, 1))


class Filters(OffloadTest):
    def test_those_that_ask_the_kernel(self):
        self.make_network()
        with self.server.entered():
            index = socket.if_nametoindex("eth0")
        counts = {"inbound and udp": 3, "outbound and udp": 1, f"ifindex {index} and udp": 4,
                  "vlan 42 and udp": 1, "udp and not vlan": 2}
        sensors = {(method, text): self.sensor("", method, text)
                   for method in ("--af-packet=eth0", "--pcap=eth0") for text in counts}
        sender, sink = self.datagrams()
        sender.send(b"there and back")
        sink.sendto(*sink.recvfrom(100))
        frame = datagram_frame()
        with self.client.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
            for tag in (b"\x81\x00\x00\x2a", b"\x81\x00\x00\x2b"):
                wire.sendto(frame[:12] + tag + frame[12:], ("eth0", 0))
        for (method, text), sensor in sensors.items():
            with self.subTest(method=method, filter=text):
                self.assertEqual(sensor.stop()["decoder"]["pkts"], counts[text])

    def test_configuration_test_knows_them(self):
        for text, status in (("inbound and ether multicast", 0), ("inbound and", 1)):
            hornbill("-T", "-S", write("test.rules", THIRD), "--af-packet=absent0", text,
                     status=status)
