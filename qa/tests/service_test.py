"""A sensor as a service: reloads, logs, the daemon and its account."""

import contextlib
import json
import os
import pwd
import re
import shutil
import signal
import socket
import stat
import tempfile
from pathlib import Path

from harness import HORNBILL, execute, new_directory, succeed
from hosts import wait_for
from live_harness import (EVERY_DATAGRAM, EVERY_REQUEST, LiveTest, each_once, eve_outputs,
                          logrotate_for, request_for, with_own_dev)


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.split() for name, value in (line.split(":", 1) for line in lines)}


class Reload(LiveTest):
    def setUp(self):
        self.make_network()

    def test_20_under_traffic_miss_no_alert_and_keep_memory_flat(self):
        def ballast(edition):
            """Over 4 MB, and it renumbers the rule that matters."""
            return "".join(
                f'alert http any any -> any any (msg:"{"x" * 4000}"; priority:{n % 5 + 1};'
                f' http.uri; content:"/{edition}/{n}/absent"; sid:{100 + n};)\n'
                for n in range(1000 + edition))

        # Flows end soon, or they would count as growth.
        sensor = self.sensor(ballast(0) + EVERY_REQUEST, "-i", "eth0",
                             "--set", "flow-timeouts.tcp.closed=1")
        sizes = []
        with self.steady_requests() as requested:
            for edition in range(1, 21):
                so_far = len(requested)
                sensor.rules.write_text(ballast(edition) + EVERY_REQUEST)
                sensor.process.send_signal(signal.SIGUSR2)
                sensor.wait_to_say("rule reload complete", times=edition)
                sizes.append(int(status_of(sensor.process.pid)["RssAnon"][0]))
                wait_for(lambda: len(requested) > so_far, "more requests")
        self.assertEqual(sensor.stop()["detect"]["engines"][0]["rules_loaded"], 1021)
        self.assertEqual(sensor.alerted_urls(), requested)
        # A sanitizer keeps freed memory back.
        if "libasan" not in (libraries := succeed("ldd", HORNBILL)) and "libtsan" not in libraries:
            self.assertLess(min(sizes[-3:]) - min(sizes[:3]), 8000, f"kB after each: {sizes}")

    def test_flows_keep_their_state_on_a_silent_link(self):
        lasting = """\
alert http any any -> any any (http.uri; content:"/one"; flowbits:set,seen; sid:1;)
alert http any any -> any any (http.uri; content:"/"; dataset:set,paths,type string; sid:2;)
alert http any any -> any any (http.uri; content:"/"; \
  threshold: type limit, track by_both, count 1, seconds 3600; sid:3;)
"""
        added = """\
alert http any any -> any any (http.uri; content:"/one"; flowbits:isset,seen; priority:1; sid:4;)
"""
        for mode in ("workers", "autofp"):
            with self.subTest(mode):
                sensor = self.sensor(lasting, "-i", "eth0", "--runmode", mode)
                connection = self.connection()
                connection.sendall(request_for("/one"))
                connection.recv(100)
                sensor.wait_for_events("alert", 3)
                sensor.rules.write_text(added + lasting.split("\n", 1)[1])
                self.assertEqual(sensor.ctl("reload-rules"), "done")
                connection.sendall(request_for("/one"))
                connection.recv(100)
                connection.close()
                self.assertEqual(sensor.stop()["flow"]["tcp"], 1)
                self.assertCountEqual([each["alert"]["signature_id"]
                                       for each in sensor.events("alert")], [1, 2, 3, 4])

    def test_failure_keeps_the_old_rules(self):
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0")
        for spoil in (lambda: sensor.rules.write_text("this is no rule\n"), sensor.rules.unlink):
            spoil()
            refusal = sensor.try_ctl("reload-rules")
            self.assertEqual(refusal.returncode, 1)
            self.assertIn("the old rules stay", refusal.stderr)
        self.curl("/watched/1")
        sensor.stop()
        self.assertEqual(sensor.alerted_urls(), each_once(1))


class Logs(LiveTest):
    def setUp(self):
        self.make_network()

    def test_logrotate_beside_suricatas_file_loses_and_tears_no_line(self):
        pid_file = new_directory() / "pid"
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0", "--pidfile", pid_file)
        rotate = logrotate_for(sensor.logs, pid_file)
        current = sensor.logs / "eve.json"
        with self.steady_requests() as requested:
            for _ in range(5):
                wait_for(lambda: current.exists() and current.stat().st_size, "a new eve.json")
                succeed(*rotate)
        wait_for(current.exists, "a new eve.json")
        sensor.stop()
        self.assertEqual(len(list(sensor.logs.glob("eve.json*"))), 6)
        self.assertEqual(sensor.alerted_urls("eve.json*"), requested)
        self.assertEqual(current.stat().st_mode & stat.S_IRWXO, 0)

    def test_rotate_interval(self):
        sensor = self.sensor(EVERY_REQUEST, "-i", "eth0", yaml=eve_outputs(
            "filename: eve-%H-%M-%S.json, rotate-interval: 1s, filemode: 600"))
        with self.steady_requests() as requested:
            wait_for(lambda: len(list(sensor.logs.glob("eve-*"))) > 1, "a second file")
        sensor.stop()
        self.assertEqual(sensor.alerted_urls("eve-??-??-??.json"), requested)
        self.assertEqual({stat.S_IMODE(path.stat().st_mode) for path in sensor.logs.glob("eve-*")},
                         {0o600})

    def test_sockets_and_syslog(self):
        place = new_directory()
        stream = self.listener(place / "stream", socket.SOCK_STREAM)
        datagrams = self.listener(place / "datagrams", socket.SOCK_DGRAM)
        syslog = self.listener(place / "log", socket.SOCK_DGRAM)
        self.sensor(EVERY_DATAGRAM, "-i", "eth0", "--set", "stats.interval=600",
                    wrapper=with_own_dev(place),
                    yaml=eve_outputs(f"filetype: unix_stream, filename: {place}/stream",
                                     f"filetype: unix_dgram, filename: {place}/datagrams",
                                     "filetype: syslog, facility: local5, prefix: '@cee: '"))
        self.datagrams()[0].send(b"watched")
        with stream.accept()[0] as connection, connection.makefile("rb") as lines:
            line = lines.readline()
        self.assertEqual(json.loads(line)["event_type"], "alert")
        self.assertEqual(datagrams.recv(10_000), line)
        self.assertRegex(syslog.recv(10_000),
                         rb"^<174>.* suricata\[\d+\]: @cee: " + re.escape(line.strip()))

    def test_trouble_with_one_log_stops_neither_the_sensor_nor_the_others(self):
        place = new_directory()
        self.listener(place / "stalled", socket.SOCK_DGRAM)
        sensor = self.sensor(EVERY_DATAGRAM, "-i", "eth0", yaml=eve_outputs(
            "filename: /dev/full", f"filetype: unix_stream, filename: {place}/absent",
            f"filetype: unix_dgram, filename: {place}/stalled", "filename: eve.json"))
        sender, _ = self.datagrams()
        for _ in range(2000):
            sender.send(b"watched")
        self.assertEqual(len(sensor.wait_for_events("alert", 2000)), 2000)
        wait_for(lambda: sensor.ctl("dump-counters")["unseen"]["lost_records"] >= 4000, "losses")

        late = self.listener(place / "absent", socket.SOCK_STREAM)
        sender.send(b"watched")
        with late.accept()[0] as connection, connection.makefile("rb") as lines:
            self.assertIn("event_type", json.loads(lines.readline()))
        sensor.stop()
        for name in ("/dev/full", "/absent"):
            self.assertEqual(sensor.said().count(name), 1)
        self.assertRegex(sensor.said(), r"warning: [56]\d\d\d records were not logged")


class Capture(LiveTest):
    def setUp(self):
        self.make_network()

    def test_filters_that_need_a_netmask_or_the_kernel(self):
        sensors = {2: self.sensor(EVERY_DATAGRAM, "--pcap=eth0", "udp and not ip broadcast"),
                   1: self.sensor(EVERY_DATAGRAM, "--af-packet=eth0", "inbound and udp and not "
                                  "ip broadcast")}
        sender, sink = self.datagrams()
        sender.send(b"watched")
        sink.sendto(*sink.recvfrom(100))
        for count, sensor in sensors.items():
            self.assertEqual(sensor.stop()["decoder"]["pkts"], count)

    def test_removed_interface_loses_neither_datasets_nor_warnings(self):
        sensor = self.sensor("alert http any any -> any any (http.uri; "
                             "dataset:set,paths,type string,save paths.txt; sid:1;)\n"
                             "alert tcp any any -> any any (oops; sid:2;)\n", "-i", "eth0")
        self.curl("/abcde")
        sensor.wait_for_events("alert")
        self.server.run("ip link delete eth0")
        sensor.wait_to_say("eth0 has gone")
        sensor.stop()
        self.assertEqual((sensor.logs / "paths.txt").read_text(), "L2FiY2Rl\n")
        self.assertRegex(sensor.said(), "(?s)eth0 has gone.*1 rules were refused")


class Daemon(LiveTest):
    def test_detaches_drops_privileges_and_cleans_up(self):
        self.make_network()
        self.server.run("iptables -A INPUT -p udp -j NFQUEUE")
        nobody = pwd.getpwnam("nobody")
        home = Path(tempfile.mkdtemp(prefix="hornbill-tests-"))
        self.addCleanup(shutil.rmtree, home)
        shutil.chown(home, "nobody")
        (home / "test.rules").write_text(EVERY_DATAGRAM)
        (home / "test.rules").chmod(0o644)
        command = [HORNBILL, "-q", "0", "-D", "--user", "nobody", "--pidfile", home / "pid",
                   "-S", home / "test.rules", "-l", home / "logs", f"--unix-socket={home}/control"]
        with self.server.entered():
            # This returns only if the daemon has let go of the pipes.
            self.assertIn("engine started", succeed(*command))
            pid = int((home / "pid").read_text())
            handle = os.pidfd_open(pid)
            self.addCleanup(self.kill, handle)
            second = execute(*command)
        self.assertEqual(second.returncode, 1)
        self.assertIn("holds the PID file", second.stderr)

        status = status_of(pid)
        self.assertEqual(set(status["Uid"]), {str(nobody.pw_uid)})
        self.assertEqual(set(status["Gid"]), {str(nobody.pw_gid)})
        self.assertEqual(int(status["CapPrm"][0], 16), 1 << 12, "only CAP_NET_ADMIN")
        control = (home / "control").stat()
        self.assertEqual((control.st_uid, stat.S_IMODE(control.st_mode)), (nobody.pw_uid, 0o660))

        sender, sink = self.datagrams()
        sender.send(b"watched")
        self.assertEqual(sink.recv(100), b"watched")
        succeed(HORNBILL, "ctl", f"--unix-socket={home}/control", "shutdown")
        wait_for(lambda: not (home / "pid").exists(), "the end of the daemon")
        self.assertFalse((home / "control").exists())
        self.assertIn("1 alerts", (home / "logs/suricata.log").read_text())

    @staticmethod
    def kill(handle):
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(handle, signal.SIGKILL)
        os.close(handle)

    def test_tells_systemd_when_it_is_ready(self):
        if "libsystemd" not in succeed("ldd", HORNBILL):
            self.skipTest("this build has no libsystemd")
        self.make_network()
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
            manager.settimeout(30)
            manager.bind(path := str(new_directory() / "notify"))
            self.sensor(EVERY_REQUEST, "-i", "eth0", env={**os.environ, "NOTIFY_SOCKET": path})
            self.assertEqual(manager.recv(100), b"READY=1")
