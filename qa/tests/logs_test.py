"""Logs whose readers stall, leave and come back; syslog; and the names of files."""

import json
import os
import re
import socket
import struct
import time
import unittest
from pathlib import Path

from harness import HORNBILL, execute, hornbill, new_directory, write
from hosts import wait_for
from live_harness import EVERY_DATAGRAM, LiveTest, eve_outputs, with_own_dev
from packets import Capture


def numbered_datagrams(count, size=0):
    capture = Capture()
    for number in range(count):
        capture.between(f"10.0.1.{number % 250 + 1}", "10.0.0.2").udp(
            5000, 6000, b"watched %d;".ljust(size) % number)
    return write("numbered.pcap", capture.pcap())


def all_that_waits(read):
    found = []
    try:
        while piece := read(1 << 20):
            found.append(piece)
    except BlockingIOError:
        pass
    return found


class Readers(LiveTest):
    def setUp(self):
        self.make_network()
        self.place = new_directory()
        self.sender, _ = self.datagrams()

    def send(self, sensor, count):
        """Returns once eve.json has their alerts."""
        expected = len(sensor.events("alert")) + count
        for _ in range(count):
            self.sender.send(b"watched")
        sensor.wait_for_events("alert", expected)

    def test_stalled_ones_hold_up_neither_other_logs_nor_the_end_and_each_loss_is_counted(self):
        pipe = self.pipe_reader(self.place / "pipe")
        os.mkfifo(self.place / "unread")
        stream = self.listener(self.place / "stream", socket.SOCK_STREAM)
        syslog = self.listener(self.place / "log", socket.SOCK_DGRAM)
        sensor = self.sensor(
            EVERY_DATAGRAM, "-i", "eth0", wrapper=with_own_dev(self.place),
            yaml=eve_outputs(f"filename: {self.place}/pipe", f"filename: {self.place}/unread",
                             f"filetype: unix_stream, filename: {self.place}/stream",
                             "filetype: syslog", types="alert")
            + "  - eve-log: {enabled: yes, types: [alert, stats]}\n"
            + "logging: {outputs: [console: {enabled: yes}, syslog: {enabled: yes}]}\n")
        self.send(sensor, 1500)
        sensor.ctl("reopen-log-files")
        self.send(sensor, 1)
        start = time.monotonic()
        lost = sensor.stop()["unseen"]["lost_records_by_log"]
        self.assertLess(time.monotonic() - start, 7)

        syslog.setblocking(False)
        with stream.accept()[0] as connection:
            received = {"pipe": b"".join(all_that_waits(pipe.read)).count(b"\n"), "unread": 0,
                        "stream": b"".join(all_that_waits(connection.recv)).count(b"\n"),
                        "syslog": sum(b'"alert"' in each for each in all_that_waits(syslog.recv))}
        self.assertEqual({name: count + lost[name] for name, count in received.items()},
                         dict.fromkeys(received, 1501))
        self.assertIn("unread: it has no reader; records are being lost", sensor.said())
        self.assertIn(f"warning: {sum(lost.values())} records were not logged (", sensor.said())

    def test_ones_that_come_late_or_restart_get_whole_records(self):
        os.mkfifo(self.place / "pipe")
        sensor = self.sensor(
            EVERY_DATAGRAM, "-i", "eth0", wrapper=with_own_dev(self.place),
            yaml=eve_outputs(f"filename: {self.place}/pipe", "filetype: syslog", "", types="alert"))
        self.send(sensor, 3)
        wait_for(lambda: sensor.ctl("dump-counters")["unseen"]["lost_records"] == 6, "the losses")
        # Some daemons take a stream, in which a NUL ends each message.
        for kind, end in ((socket.SOCK_DGRAM, b"}"), (socket.SOCK_STREAM, b"}\0")):
            pipe = self.pipe_reader(self.place / "pipe")
            daemon = self.listener(self.place / "log", kind)
            self.send(sensor, 1)
            self.assertEqual(json.loads(wait_for(pipe.read, "a line"))["event_type"], "alert")
            with daemon.accept()[0] if kind == socket.SOCK_STREAM else daemon as syslog:
                self.assertRegex(syslog.recv(10_000), rb"^<134>\w{3} [ \d]\d [\d:]{8} "
                                 rb'suricata\[\d+\]: {"timestamp".*' + end + b"$")
            pipe.close()
            (self.place / "log").unlink()
        self.assertEqual(sensor.ctl("dump-counters")["unseen"]["lost_records_by_log"],
                         {"pipe": 3, "syslog": 3})

    def test_a_stalled_log_of_messages_holds_up_no_worker(self):
        pipe = self.pipe_reader(self.place / "messages")
        sensor = self.sensor(
            EVERY_DATAGRAM, "-i", "eth0", "--set", "stats.interval=1",
            yaml=eve_outputs("", "filename: /dev/full")
            + f"logging: {{outputs: [file: {{filename: {self.place}/messages}}]}}\n")
        with open(os.open(self.place / "messages", os.O_WRONLY | os.O_NONBLOCK), "wb", 0) as filler:
            while filler.write(b"x"):
                pass
        self.send(sensor, 1)
        sensor.wait_for_events("stats", len(sensor.events("stats")) + 2)
        self.send(sensor, 1)
        pipe.close()
        self.assertEqual(sensor.stop()["detect"]["alert"], 2)

    def test_a_warning_comes_again_while_its_cause_lasts(self):
        sensor = self.sensor(EVERY_DATAGRAM, "-i", "eth0", "--set", "stats.interval=1",
                             yaml=eve_outputs("filename: /dev/full", types="alert"))

        def has_come_again():
            self.sender.send(b"watched")
            return "more records were not logged (full)" in sensor.said()

        wait_for(has_come_again, "a second warning")
        self.assertEqual(sensor.said().count("records were not logged"), 2)


class SyslogAlerts(LiveTest):
    def run_with(self, place, options):
        logs = new_directory()
        rules = write("a.rules", 'alert udp any any -> any any (msg:"100%s"; priority:2; sid:7;)')
        config = write("a.yaml", f"outputs: [fast: {{enabled: yes}}, syslog: {{{options}}}]")
        done = execute(*with_own_dev(place), HORNBILL, "-c", config, "-S", rules, "-l", logs,
                       "-r", numbered_datagrams(1))
        self.assertEqual((done.returncode, (logs / "fast.log").read_text().count("\n")), (0, 1))
        return done.stderr

    def test_have_suricatas_form(self):
        place = new_directory()
        daemon = self.listener(place / "log", socket.SOCK_DGRAM)
        for options, start in (("", "<131>.* suricata"),
                               ("identity: ids, facility: local5, level: Info", "<174>.* ids")):
            self.assertNotIn("not logged", self.run_with(place, "enabled: yes, " + options))
            self.assertRegex(daemon.recv(1000).decode(), f"^{start}" + r"\[\d+\]: " + re.escape(
                "[1:7:0] 100%s [Classification: (null)] [Priority: 2] {UDP} "
                "10.0.1.1:5000 -> 10.0.0.2:6000") + "$")

    def test_are_counted_as_lost_without_a_daemon(self):
        self.assertIn("1 records were not logged (syslog)",
                      self.run_with(new_directory(), "enabled: yes"))


def packets_in(path):
    content, offset = Path(path).read_bytes(), 24
    while offset < len(content):
        size = struct.unpack_from("<I", content, offset + 8)[0]
        yield content[offset + 16:offset + 16 + size]
        offset += 16 + size


class Files(unittest.TestCase):
    def run_with(self, outputs, *arguments, rules=EVERY_DATAGRAM):
        return hornbill("-c", write("a.yaml", outputs), "-S", write("a.rules", rules),
                        "-r", numbered_datagrams(100, size=1000), *arguments)

    def test_threaded_has_the_same_records_under_a_threads_name(self):
        usual, threaded = (self.run_with(eve_outputs(f"threaded: {word}", types="alert"))
                           for word in ("no", "yes"))
        self.assertEqual([path.name for path in threaded.logs.iterdir()], ["eve.1.json"])
        self.assertEqual(len(usual.lines("eve.json")), 100)
        self.assertEqual(threaded.lines("eve.1.json"), usual.lines("eve.json"))

    def test_each_alert_names_the_capture_that_has_its_packet(self):
        outputs = (eve_outputs("", "filename: two.json", types="alert: {payload-printable: yes}")
                   + "  - pcap-log: {enabled: yes, limit: 8kb, dir: 'a\"b'}\n")
        rules = EVERY_DATAGRAM.replace(
            "sid", "threshold: type threshold, track by_dst, count 3, seconds 900; sid")
        names = []
        for workers in ("1", "3"):
            run = self.run_with(outputs, "--threads", workers, rules=rules)
            self.assertEqual(run.lines("eve.json"), run.lines("two.json"))
            for alert in run.events("alert"):
                self.assertIn(alert["payload_printable"].encode(),
                              [packet[42:] for packet in packets_in(alert["capture_file"])])
            names.append([Path(alert["capture_file"]).name for alert in run.events("alert")])
        self.assertEqual(names[0], names[1])
        self.assertEqual((len(names[0]), len(set(names[0]))), (33, 15))

    def test_mode_multi_keeps_max_files_for_each_worker_and_takes_over_suricatas(self):
        for mode, kept in (("normal", 4), ("multi", 12)):
            place = new_directory()
            suricatas = place / "log.pcap.2.1000000000"
            suricatas.touch()
            self.run_with(f"outputs: [pcap-log: {{enabled: yes, mode: {mode}, dir: {place}, "
                          "filename: log.pcap, limit: 4kb, max-files: 4}]", "--threads", "3")
            self.assertEqual(len(list(place.iterdir())), kept, mode)
            self.assertFalse(mode == "multi" and suricatas.exists())
