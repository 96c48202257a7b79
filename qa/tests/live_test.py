"""Live capture as an IDS."""

import re
import signal
import socket
import time

from harness import HORNBILL, execute, hornbill, new_directory, write
from hosts import cpu_seconds, wait_for
from live_harness import (CLIENT, EVERY_DATAGRAM, EVERY_REQUEST, LARGE, SERVER, LiveTest,
                          each_once)
from packets import Capture

METHODS = ["--af-packet=eth0", "--pcap=eth0"]


def datagram_frame():
    capture = Capture()
    capture.between(CLIENT, SERVER).udp(4000, 4001, b"watched")
    return capture.pcap()[40:]


class LiveCapture(LiveTest):
    def setUp(self):
        self.make_network()

    def assert_each_request_alerts_once(self, count, *arguments):
        self.make_network()
        sensor = self.sensor(EVERY_REQUEST, *arguments)
        self.curl(f"/watched/[1-{count}]")
        # The last ones are still in the kernel's buffer, which stopping must drain.
        stats = sensor.stop()
        self.assertEqual(sensor.alerted_urls(), each_once(count))
        self.assertEqual(stats["flow"]["tcp"], count)
        self.assertEqual(stats["capture"]["kernel_drops"], 0)
        # The server may still have been closing connections.
        self.assertAlmostEqual(stats["capture"]["kernel_packets"], stats["decoder"]["pkts"],
                               delta=20)
        for event in sensor.events("alert") + sensor.events("http") + sensor.events("flow"):
            self.assertEqual((event["in_iface"], event.get("pcap_cnt")), ("eth0", None))
        return sensor

    def test_each_of_1000_requests_alerts_once(self):
        for method in METHODS:
            with self.subTest(method):
                self.assert_each_request_alerts_once(1000, method)

    def test_every_run_mode(self):
        for method, mode in [(METHODS[0], "single"), (METHODS[0], "autofp"), (METHODS[0], "auto"),
                             (METHODS[1], "single"), (METHODS[1], "workers")]:
            with self.subTest(method=method, mode=mode):
                sensor = self.assert_each_request_alerts_once(20, method, "--runmode", mode)
                self.assertIn(f"in {mode} mode", sensor.said())

    def test_workers_share_the_flows_and_their_thresholds(self):
        limited = EVERY_REQUEST.replace(
            "sid:", "threshold: type limit, track by_src, count 7, seconds 3600; sid:")
        sensor = self.sensor(limited, "-i", "eth0")
        self.curl("/watched/[1-100]")
        sensor.wait_for_events("http", 100)
        threads = sensor.ctl("dump-counters")["threads"]
        for worker in ("W#01", "W#02"):
            self.assertGreater(threads[worker]["flow"]["tcp"], 10)
        self.assertEqual(sensor.stop()["detect"]["alert"], 7)

    def test_offloaded_frames_are_inspected_whole(self):
        for method in METHODS:
            with self.subTest(method):
                sensor = self.sensor('alert tcp any 80 -> any any (content:"the end"; sid:1;)',
                                     method)
                self.assertGreater(len(self.curl("/large")), LARGE)
                stats = sensor.stop()
                self.assertEqual(stats["detect"]["alert"], 1)
                self.assertGreater(stats["decoder"]["max_pkt_size"], 10_000)
                self.assertNotIn("warning", sensor.said())

    def test_quiet_link_alerts_and_ends_flows(self):
        sensors = [self.sensor(EVERY_DATAGRAM, method, "--set", "flow-timeouts.udp.new=1")
                   for method in METHODS]
        self.datagrams()[0].send(b"watched")
        for sensor in sensors:
            self.assertEqual(len(sensor.wait_for_events("alert")), 1)
            self.assertEqual(sensor.wait_for_events("flow")[0]["flow"]["reason"], "timeout")

    def test_idle_sensor_takes_under_half_a_percent_of_a_core(self):
        # No report of counters falls into the time, as one would weigh too much in so short a one.
        sensors = [self.sensor(EVERY_REQUEST, method, "--set", "stats.interval=600")
                   for method in METHODS]
        for sensor in sensors:
            sensor.ctl("dump-counters")  # every thread is at work by then
        start, before = time.monotonic(), [cpu_seconds(each.process.pid) for each in sensors]
        time.sleep(3)
        for sensor, used in zip(sensors, before):
            self.assertLess((cpu_seconds(sensor.process.pid) - used) / (time.monotonic() - start),
                            0.005)

    def test_capture_resumes_after_a_link_flap(self):
        sensors = [self.sensor(EVERY_REQUEST, method) for method in METHODS]
        self.curl("/watched/[1-20]")
        self.server.run("ip link set eth0 down")
        sensors[0].wait_to_say("eth0 is down")
        self.server.bring_up("eth0")
        self.curl("/watched/[21-40]")
        sensors[0].wait_to_say("eth0 is up again")
        for sensor in sensors:
            sensor.stop()
            self.assertEqual(sensor.alerted_urls(), each_once(40))

    def test_kernel_drops_are_counted_with_one_warning(self):
        sender, _ = self.datagrams()
        for method, setting in zip(METHODS, ["ring-size", "buffer-size"]):
            with self.subTest(method):
                sensor = self.sensor(EVERY_DATAGRAM, method, "--set", "stats.interval=1", yaml="""
af-packet: [{interface: default, ring-size: 1}]
pcap: [{interface: eth0, buffer-size: 1 MiB}]
""")
                sensor.pause()
                for _ in range(5000):
                    sender.send(bytes(1400))
                sensor.process.send_signal(signal.SIGCONT)
                sensor.wait_to_say("dropped by the kernel")
                sensor.wait_for_events("stats", len(sensor.events("stats")) + 1)
                self.assertEqual(len(re.findall(f"warning: .*{setting}", sensor.said())), 1)
                dropped = sensor.ctl("iface-stat", "eth0")["drop"]
                stats = sensor.stop()
                self.assertEqual(stats["capture"]["kernel_drops"], dropped)
                self.assertEqual(stats["capture"]["kernel_packets"],
                                 stats["decoder"]["pkts"] + dropped)

    def test_checksum_checks_of_the_interface(self):
        # The kernel leaves each checksum to the card, and veth never fills one in.
        sensors = {checks: self.sensor(EVERY_REQUEST, "-i", "eth0",
                                       yaml=f"af-packet: [checksum-checks: {checks}]")
                   for checks in ("yes", "no", "kernel")}
        self.curl("/watched")
        alerts = {checks: each.stop()["detect"]["alert"] for checks, each in sensors.items()}
        self.assertEqual(alerts, {"yes": 0, "no": 1, "kernel": 1})

    def test_bpf_filter(self):
        sensors = [self.sensor(EVERY_REQUEST + EVERY_DATAGRAM, method, "udp") for method in METHODS]
        self.curl("/watched")
        self.datagrams()[0].send(b"watched")
        for sensor in sensors:
            self.assertEqual(sensor.stop()["decoder"]["pkts"], 1)
            self.assertEqual(sensor.events("alert")[0]["proto"], "UDP")

    def test_vlan_tag_is_put_back(self):
        sensors = [self.sensor(EVERY_DATAGRAM, "-i", "eth0", "--runmode", mode)
                   for mode in ("workers", "autofp")]
        frame = datagram_frame()
        with self.client.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
            wire.sendto(frame[:12] + b"\x81\x00\x00\x2a" + frame[12:], ("eth0", 0))
        for sensor in sensors:
            self.assertEqual(sensor.wait_for_events("alert")[0]["vlan"], [42])

    def test_several_interfaces_keep_their_flows_apart_unless_told_not_to(self):
        self.client.connect("eth1", self.server, "eth1")
        apart = self.sensor(EVERY_DATAGRAM, "-i", "eth0", "-i", "eth1")
        joined = self.sensor(EVERY_DATAGRAM, "--pcap", yaml="""
pcap: [{interface: eth0}, {interface: eth1}, {interface: default}]
livedev: {use-for-tracking: no}
""")
        with self.client.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
            for interface in ("eth0", "eth1"):
                wire.sendto(datagram_frame(), (interface, 0))
        for sensor, flows in ((apart, 2), (joined, 1)):
            self.assertEqual(sensor.ctl("iface-list"), {"count": 2, "ifaces": ["eth0", "eth1"]})
            self.assertEqual(sensor.stop()["flow"]["total"], flows)
            self.assertCountEqual([alert["in_iface"] for alert in sensor.events("alert")],
                                  ["eth0", "eth1"])

    def test_loopback_shows_each_packet_once(self):
        sensor = self.sensor(EVERY_DATAGRAM, "-i", "lo")
        with self.server.socket(kind=socket.SOCK_DGRAM) as local:
            local.bind(("127.0.0.1", 0))
            local.sendto(b"watched", local.getsockname())
        self.assertEqual(sensor.stop()["decoder"]["pkts"], 1)

    def test_interface_is_left_as_it_was(self):
        def settings():
            return self.server.run("ethtool -k eth0")

        before = settings()
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0")
        self.assertEqual(settings(), before)
        self.assertIn("promiscuity 2", self.server.run("ip -details link show eth0"))
        sensor.stop()
        wait_for(lambda: "promiscuity 0" in self.server.run("ip -details link show eth0"),
                 "the end of promiscuous mode")

    def test_trouble_with_the_interface_comes_before_the_rules(self):
        rules = ["-S", write("broken.rules", "this is no rule\n")]
        for arguments, cure in [
                (["-i", "absent0"], "no interface absent0; this machine has: .*eth0"),
                (["--pcap=absent0"], "no interface absent0; this machine has: .*eth0"),
                (["-i", "eth0", "no", "filter"], "faulty BPF filter"),
                (["-i", "eth0", "--user", "no-such-user"], "no user no-such-user")]:
            with self.subTest(arguments), self.server.entered():
                said = hornbill(*rules, *arguments, status=1).stderr
                self.assertRegex(said, cure)
                self.assertNotIn("broken.rules", said)
        for method, cure in zip([*METHODS, "-q0"], ["CAP_NET_RAW", "CAP_NET_RAW", "CAP_NET_ADMIN"]):
            with self.subTest(method), self.server.entered():
                done = execute("setpriv", "--bounding-set=-net_raw,-net_admin", HORNBILL, *rules,
                               method, "-l", new_directory())
                self.assertEqual(done.returncode, 1)
                self.assertIn(cure, done.stderr)
                self.assertNotIn("broken.rules", done.stderr)
