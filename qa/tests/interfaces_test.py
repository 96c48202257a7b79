"""Interfaces that are down or absent at the start, or that go away."""

import shutil
import tempfile
from pathlib import Path
from unittest import mock

import inline_test
import live_harness
from harness import hornbill
from live_harness import (CLIENT, EVERY_DATAGRAM, EVERY_REQUEST, SERVER, Engine, each_once,
                          request_for)

METHODS = ["--af-packet", "--pcap"]


def as_nobody(test, host, rules, *arguments):
    """A sensor that has given up root, with its files where it can reach them."""
    home = Path(tempfile.mkdtemp(prefix="hornbill-tests-"))
    test.addCleanup(shutil.rmtree, home)
    shutil.chown(home, "nobody")

    def write(name, text):
        (home / name).write_text(text)
        (home / name).chmod(0o644)
        return home / name

    with host.entered(), mock.patch.multiple(live_harness, new_directory=lambda: home, write=write):
        return Engine(test, rules, *arguments, "--user", "nobody")


class Interfaces(inline_test.InlineTest):
    def address(self, host, address, interface="eth0"):
        host.run(f"ip address add {address}/24 dev {interface}")

    def test_removed_one_is_read_again_when_it_is_back(self):
        self.make_network()
        sensors = [as_nobody(self, self.server, EVERY_REQUEST, *arguments)
                   for arguments in (["--af-packet=eth0"], ["--pcap=eth0"],
                                     ["--af-packet=eth0", "--runmode", "autofp"])]
        self.curl("/watched/[1-10]")
        self.server.run("ip link delete eth0")  # the last packets are still in the ring
        for sensor in sensors:
            sensor.wait_to_say("warning: eth0 has gone")
            self.assertEqual(sensor.ctl("dump-counters")["unseen"]["missing_interfaces"], 1)
        self.client.connect("eth0", self.server, "eth0")
        self.address(self.client, CLIENT)
        self.address(self.server, SERVER)
        for sensor in sensors:
            sensor.wait_to_say("eth0 is up again")
        self.curl("/watched/[11-20]")
        for sensor in sensors:
            self.assertEqual(sensor.ctl("dump-counters")["unseen"]["missing_interfaces"], 0)
            stats = sensor.stop()
            self.assertEqual(sensor.alerted_urls(), each_once(20))
            self.assertAlmostEqual(stats["capture"]["kernel_packets"], stats["decoder"]["pkts"],
                                   delta=10)

    def test_late_ones_are_waited_for_while_another_is_watched(self):
        self.make_network()
        self.server.run("ip link add idle0 type veth peer name idle1")
        names = ("eth0", "idle0", "late0")
        sensors = [self.sensor(EVERY_DATAGRAM, *(f"{method}={name}" for name in names))
                   for method in METHODS]
        self.datagrams()[0].send(b"watched")
        for sensor in sensors:
            self.assertRegex(sensor.said(), "warning: idle0 is down")
            self.assertRegex(sensor.said(), "warning: there is no interface late0; .* eth0")
            sensor.wait_for_events("alert")
        self.server.run("ip link set idle0 up")
        self.client.connect("late0", self.server, "late0")
        self.address(self.client, "10.0.1.1", "late0")
        self.address(self.server, "10.0.1.2", "late0")
        for sensor in sensors:
            sensor.wait_to_say("idle0 is up")
            sensor.wait_to_say("late0 is up")
        self.datagrams("10.0.1.2")[0].send(b"watched")
        for sensor in sensors:
            sensor.stop()
            self.assertEqual([alert["in_iface"] for alert in sensor.events("alert")],
                             ["eth0", "late0"])

    def test_lone_one_is_waited_for_unless_it_is_a_slip(self):
        self.make_network()
        self.server.run("ip link add idle0 type veth peer name idle1")
        for name in ("idle0", "tun0"):
            sensor = self.sensor(EVERY_DATAGRAM, "-i", name)
            self.assertRegex(sensor.said(), f"warning: .*{name}.*waiting")
            sensor.stop()
        with self.server.entered():
            self.assertIn("there is no interface eht0",
                          hornbill("-i", "eht0", "-i", "eht1", status=1).stderr)
            self.assertIn("faulty BPF filter", hornbill("-i", "tun0", "no", "x", status=1).stderr)

    def test_bridge_carries_and_rejects_once_its_side_is_there(self):
        self.make_network(bridged=True)
        self.sensor_host.run("ip link delete right")
        sensor = self.bridge(inline_test.FORBIDDEN.replace("drop", "rejectboth"))
        for times in (1, 2):
            self.server.connect("eth0", self.sensor_host, "right")
            self.address(self.server, SERVER)
            self.client.run("ip neighbour flush all")
            sensor.wait_to_say("right is up", times)
            self.assertEqual(self.curl("/allowed"), "hello")
            self.web.was_reset.clear()
            self.connection().sendall(request_for("/forbidden"))
            self.assertTrue(self.web.was_reset.wait(30))
            self.sensor_host.run("ip link delete right")
            sensor.wait_to_say("right has gone", times)
        sensor.stop()

    def test_bridge_leaves_a_renamed_side_for_the_one_that_takes_its_name(self):
        self.make_network(bridged=True)
        sensor = self.bridge(EVERY_REQUEST)
        self.assertEqual(self.curl("/before"), "hello")
        self.client.run("ip address flush dev eth0")
        for host, name in ((self.client, "eth0"), (self.sensor_host, "left")):
            for change in (f"{name} down", f"{name} name old", "old up"):
                host.run(f"ip link set {change}")
        self.client.connect("eth0", self.sensor_host, "left")
        self.address(self.client, CLIENT)
        self.server.run("ip neighbour flush all")
        sensor.wait_to_say("left is up again")
        self.assertEqual(self.curl("/after"), "hello")
