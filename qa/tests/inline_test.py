"""Inline on NFQUEUE and in copy mode, and `reject`."""

import signal
import socket

from harness import hornbill, write
from hosts import wait_for
from live_harness import (CLIENT, EVERY_DATAGRAM, LARGE, SERVER, SERVER6, Engine, LiveTest,
                          request_for)
from packets import ACK, PSH, SYN, Capture

FORBIDDEN = 'drop http any any -> any any (http.uri; content:"/forbidden"; sid:1;)\n'
BRIDGE = """
af-packet:
  - {interface: left, copy-mode: MODE, copy-iface: right}
  - {interface: right, copy-mode: MODE, copy-iface: left}
"""


class InlineTest(LiveTest):
    def make_queue(self, option="--queue-num 0", protocol="tcp"):
        self.make_network()
        for chain in ("INPUT -i", "OUTPUT -o"):
            self.server.run(f"iptables -A {chain} eth0 -p {protocol} -j NFQUEUE {option}")

    def bridge(self, rules, *arguments, mode="ips"):
        return self.sensor(rules, "--af-packet", *arguments, yaml=BRIDGE.replace("MODE", mode))

    def assert_drops_one_and_allows_the_next(self, sensor):
        self.connection().sendall(request_for("/forbidden"))
        self.assertEqual(sensor.wait_for_events("alert")[0]["alert"]["action"], "blocked")
        self.assertEqual(self.curl("/allowed"), "hello")
        self.assertGreater(len(self.curl("/large")), LARGE)
        stats = sensor.stop()
        self.assertEqual(self.web.paths, ["/allowed", "/large"])
        self.assertEqual(stats["ips"]["accepted"] + stats["ips"]["blocked"],
                         stats["decoder"]["pkts"])
        self.assertGreater(stats["decoder"]["max_pkt_size"], 10_000)
        self.assertNotIn("warning", sensor.said())

    def assert_mends_a_retransmission(self, sensor):
        """The server sees the same bytes twice, although the client changes them."""
        # Neither host's own TCP is to answer what the test makes up.
        self.client.run("iptables -A INPUT -p tcp -j DROP")
        self.server.run("iptables -I OUTPUT -p tcp --tcp-flags RST RST -j DROP")
        ends = [host.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP)
                for host in (self.client, self.server)]
        for end in ends:
            self.addCleanup(end.close)
            end.settimeout(30)

        def send(from_client, flags, seq, ack, data=b""):
            capture = Capture()
            link = capture.between(CLIENT, SERVER)
            ports = (4000, 4001) if from_client else (4001, 4000)
            (link if from_client else link.back()).segment(*ports, flags, seq, ack, data)
            segment = capture.pcap()[74:]
            ends[not from_client].sendto(segment, (SERVER if from_client else CLIENT, 0))
            return segment

        send(True, SYN, 100, 0)
        ends[1].recv(100)
        send(False, SYN | ACK, 500, 101)
        wait_for(lambda: sensor.ctl("dump-counters")["tcp"]["synack"], "the SYN-ACK")
        first = send(True, PSH | ACK, 101, 501, b"harmless")
        self.assertEqual(ends[1].recv(100)[20:], first)
        send(True, PSH | ACK, 101, 501, b"attacker")
        self.assertEqual(ends[1].recv(100)[20:], first)


class Queue(InlineTest):
    def test_drops_one_request_and_allows_the_next(self):
        for mode, queues in (("autofp", "0"), ("workers", "0:1")):
            with self.subTest(mode):
                self.make_queue("--queue-num 0" if queues == "0" else f"--queue-balance {queues}")
                self.assert_drops_one_and_allows_the_next(
                    self.sensor(FORBIDDEN, "-q", queues, "--runmode", mode))

    def test_mends_a_retransmission(self):
        self.make_queue()
        self.assert_mends_a_retransmission(self.sensor(FORBIDDEN, "-q", "0"))

    def test_replaces_contents(self):
        self.make_queue()
        self.server.run("iptables -A INPUT -p udp -j NFQUEUE --queue-num 0")
        sensor = self.sensor(
            'alert ip any any -> any any (content:"old"; replace:"new"; content:"!"; within:1; '
            'replace:"."; sid:1;)\n', "-q", "0")
        sender, sink = self.datagrams()
        sender.send(b"old? old! old")
        self.assertEqual(sink.recv(100), b"old? new. old")
        self.curl("/old!")
        self.assertEqual(self.web.paths, ["/new."])
        self.assertEqual(sensor.stop()["ips"]["replaced"], 2)

    def test_sets_bits_of_the_mark(self):
        self.make_network()
        for rule in ("-t raw -A PREROUTING -p udp -j MARK --set-mark 0x111",
                     "-t mangle -A INPUT -p udp -j NFQUEUE --queue-num 0",
                     "-A INPUT -p udp -m mark ! --mark 0x123 -j DROP"):
            self.server.run(f"iptables {rule}")
        self.sensor('alert udp any any -> any any (content:"a"; nfq_set_mark:0x20/0xf0; sid:1;)\n'
                    'alert udp any any -> any any (content:"b"; nfq_set_mark:0xff/2; sid:2;)\n',
                    "-q", "0")
        sender, sink = self.datagrams()
        for payload in (b"a", b"ab", b"b", b"c", b"ba"):
            sender.send(payload)
        self.assertEqual([sink.recv(100), sink.recv(100)], [b"ab", b"ba"])

    def test_every_queued_packet_gets_its_verdict_at_shutdown(self):
        self.make_queue(protocol="udp")
        sensor = self.sensor(EVERY_DATAGRAM.replace("alert", "drop"), "-q", "0")
        sender, sink = self.datagrams()
        sensor.pause()
        for number in range(100):
            sender.send(b"%d" % number)
            sender.send(b"watched")
        sensor.process.send_signal(signal.SIGTERM)
        sensor.process.send_signal(signal.SIGCONT)
        self.assertEqual(sensor.process.wait(30), 0)
        self.assertEqual([int(sink.recv(100)) for _ in range(100)], list(range(100)))
        self.assertEqual(len(sensor.events("alert")), 100)

    def test_full_queue_drops_or_fails_open(self):
        for fail_open, arriving, dropped in (("no", 4, 16), ("yes", 20, 0)):
            with self.subTest(fail_open=fail_open):
                self.make_queue(protocol="udp")
                sensor = self.sensor(EVERY_DATAGRAM, "-q", "0", "--set", "max-pending-packets=1",
                                     "--set", f"nfq.fail-open={fail_open}")
                sender, sink = self.datagrams()
                sensor.pause()
                for _ in range(20):
                    sender.send(b"watched")
                sensor.process.send_signal(signal.SIGCONT)
                for _ in range(arriving):
                    sink.recv(100)
                stats = sensor.stop()
                self.assertEqual((stats["decoder"]["pkts"], stats["capture"]["kernel_drops"]),
                                 (4, dropped))

    def test_repeat_mode_marks_what_it_has_seen(self):
        self.make_network()
        self.server.run("iptables -A INPUT -p udp -m mark ! --mark 4/4 -j NFQUEUE")
        self.server.run("iptables -A INPUT -p udp -m mark --mark 4/4 -j ACCEPT")
        sensor = self.sensor(EVERY_DATAGRAM, "-q", "0",
                             yaml="nfq: {mode: repeat, repeat-mark: 4, repeat-mask: 4}")
        sender, sink = self.datagrams()
        sender.send(b"watched")
        self.assertEqual(sink.recv(100), b"watched")
        self.assertEqual(sensor.stop()["decoder"]["pkts"], 1)
        self.assertRegex(self.server.run("iptables -vnL INPUT"), r"\n +1 +\d+ ACCEPT")


class CopyMode(InlineTest):
    def setUp(self):
        self.make_network(bridged=True)

    def test_drops_one_request_and_allows_the_next(self):
        for mode in ("workers", "autofp"):
            with self.subTest(mode):
                self.make_network(bridged=True)  # the dropped request is still being repeated
                self.assert_drops_one_and_allows_the_next(self.bridge(FORBIDDEN, "--runmode", mode))

    def test_drops_a_fragmented_datagram(self):
        sensor = self.bridge(EVERY_DATAGRAM.replace("alert", "drop"))
        sender, sink = self.datagrams()
        sender.send(bytes(4000) + b"watched")
        sensor.wait_for_events("alert")
        sender.send(bytes(4000) + b"other")
        self.assertEqual(sink.recv(5000), bytes(4000) + b"other")

    def test_mends_a_retransmission(self):
        self.assert_mends_a_retransmission(self.bridge(FORBIDDEN))

    def test_tap_drops_nothing(self):
        sensor = self.bridge(FORBIDDEN, mode="tap")
        self.assertEqual(self.curl("/forbidden"), "hello")
        self.assertEqual(sensor.wait_for_events("alert")[0]["alert"]["action"], "allowed")

    def test_keeps_vlan_tags(self):
        self.bridge(FORBIDDEN)
        with self.server.entered():
            behind = Engine(self, EVERY_DATAGRAM, "-i", "eth0")
        capture = Capture()
        capture.between(CLIENT, SERVER).udp(4000, 4001, b"watched")
        frame = capture.pcap()[40:]
        with self.client.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
            wire.sendto(frame[:12] + b"\x81\x00\x00\x2a" + frame[12:], ("eth0", 0))
        self.assertEqual(behind.wait_for_events("alert")[0]["vlan"], [42])


class Reject(InlineTest):
    RULES = """\
rejectboth tcp any any -> any any (dsize:>0; content:"/silent"; sid:1;)
reject udp any any -> any any (content:"watched"; sid:2;)
"""

    def assert_rejects(self, address):
        self.web.was_reset.clear()
        connection = self.connection(address)
        connection.sendall(request_for("/silent"))
        self.assertRaises(ConnectionResetError, connection.recv, 100)
        self.assertTrue(self.web.was_reset.wait(30))

        sender, _ = self.datagrams(address)
        sender.send(b"watched")
        with self.assertRaisesRegex(OSError, "No route to host|Permission denied"):
            sender.recv(100)

    def test_beside_the_traffic(self):
        self.make_network(ipv6=True)
        self.sensor(self.RULES, "-i", "eth0")
        for address in (SERVER, SERVER6):
            with self.subTest(address):
                self.assert_rejects(address)

    def test_in_copy_mode(self):
        self.make_network(bridged=True, ipv6=True)
        self.bridge(self.RULES)
        for address in (SERVER, SERVER6):
            with self.subTest(address):
                self.assert_rejects(address)
        self.assertEqual(self.web.paths, [])

    def test_own_answers_are_not_answered(self):
        self.make_network()
        sensor = self.sensor("reject ip any any -> any any (ttl:>0; sid:1;)", "-i", "eth0", "ip")
        self.datagrams()[0].send(b"once")
        sensor.wait_for_events("alert", 2)
        self.assertEqual(sensor.stop()["decoder"]["pkts"], 2)

    def test_reading_a_file_sends_nothing(self):
        self.make_network()
        sensor = self.sensor(EVERY_DATAGRAM, "-i", "eth0", "-i", "lo")
        capture = Capture()
        capture.between(CLIENT, SERVER).http(request_for("/silent"))
        with self.server.entered():
            run = hornbill("-S", write("reject.rules", self.RULES), "--simulate-ips",
                           "--reject-dev=eth0", "-r", write("test.pcap", capture.pcap()))
        self.assertEqual(run.sids(), [1])
        self.assertEqual(sensor.stop()["decoder"]["pkts"], 0)
