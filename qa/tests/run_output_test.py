"""What a run says of itself, and of what it could not see."""

import collections
import os
import pty
import re
import struct
import subprocess
import threading
import time
import unittest

from harness import HORNBILL, STARTER_RULES, execute, hornbill, new_directory, sample, write
from packets import Capture, http_request

CLIENT, SERVER = "10.0.0.1", "198.51.100.1"
RULE = 'alert http $HOME_NET any -> $EXTERNAL_NET any (http.uri; content:"/secret"; sid:1;)\n'
COLOUR = re.compile(r"\033\[\d+m")


def on_terminal(*arguments, feed=None, **environment):
    """All that a run shows on a terminal."""
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    shown = b""
    with subprocess.Popen([HORNBILL, *arguments], cwd=new_directory(), env=env,
                          stdout=theirs, stderr=theirs) as engine:
        os.close(theirs)
        if feed:
            threading.Thread(target=feed, daemon=True).start()
        try:
            while more := os.read(ours, 65536):
                shown += more
        except OSError:  # how a terminal ends
            pass
    os.close(ours)
    if engine.returncode != 0:
        raise AssertionError(shown.decode())
    return shown.decode()


def requests(client=CLIENT, server=SERVER, count=3):
    capture = Capture()
    for _ in range(count):
        capture.between(client, server).http(http_request("/secret"))
    return capture.pcap()


def edited(pcap, edit):
    """`edit` takes a frame and returns another, or None, or a pair with its size on the wire."""
    result, at = pcap[:24], 24
    while at < len(pcap):
        size, = struct.unpack_from("<I", pcap, at + 8)
        if frame := edit(pcap[at + 16:at + 16 + size]):
            frame, wire = frame if isinstance(frame, tuple) else (frame, len(frame))
            result += pcap[at:at + 8] + struct.pack("<II", len(frame), wire) + frame
        at += 16 + size
    return result


def is_from_client(frame):
    return frame[26] == 10


def summary_of(run):
    return re.sub(r" in [\d.]+ s", "", run.stdout.split("\nLogs")[0])


class Terminal(unittest.TestCase):
    ARGUMENTS = [*STARTER_RULES, "-r", sample()]

    def test_shows_progress_and_a_summary_in_colour(self):
        shown = on_terminal(*self.ARGUMENTS, "-l", "new/logs")
        self.assertRegex(shown, r"\d+% \[[# ]{20}\]  [\d,]+ packets\033\[K\r")
        self.assertRegex(shown, COLOUR)
        self.assertRegex(COLOUR.sub("", shown),
                         r"(?s)Packets +\d.*Flows +\d.*Protocols .*http \d.*Alerts +\d.*Signatures"
                         r".*Hosts.*Logs +new/logs/fast\.log\s+new/logs/eve\.json")

    def test_progress_of_a_pipe_has_a_rate_and_no_end(self):
        pipe = new_directory() / "pipe"
        os.mkfifo(pipe)

        def feed():
            with pipe.open("wb", buffering=0) as writer:
                writer.write(requests())
                for _ in range(10):
                    time.sleep(0.25)
                    writer.write(requests()[24:])

        shown = on_terminal("--disable-detection", "-r", pipe, feed=feed)
        self.assertRegex(shown, r"packets  [\d.]+ \w+/s\033")
        self.assertNotIn("%", shown)

    def test_progress_of_files_has_the_time_left(self):
        slow_log = new_directory() / "log"
        os.mkfifo(slow_log)
        capture = write("many.pcap", requests(count=1000))

        def feed():
            with slow_log.open("rb") as reader:
                reader.read(1)
                time.sleep(0.5)
                reader.read()

        self.assertRegex(
            on_terminal("--disable-detection", "--runmode", "single", "-r", capture, feed=feed,
                        *["--set", f"outputs.1.eve-log.filename={slow_log}"]),
            r"packets  [\d.]+ \w+/s  \d+:\d\d left")

    def test_no_color(self):
        shown = on_terminal(*self.ARGUMENTS, NO_COLOR="1")
        self.assertIn("Signatures", shown)
        self.assertNotRegex(shown, COLOUR)

    def test_dumb_terminal_gets_no_escapes(self):
        self.assertNotIn("\033", on_terminal(*self.ARGUMENTS, TERM="dumb"))

    def test_quiet_leaves_only_warnings(self):
        self.assertEqual(on_terminal(*self.ARGUMENTS, "--quiet"), "")
        self.assertIn("no rules", on_terminal("-S", os.devnull, "-r", sample(), "--quiet"))

    def test_a_pipe_gets_two_plain_lines(self):
        run = hornbill(*self.ARGUMENTS)
        self.assertRegex(run.stdout, r"\A\d+ rules loaded, 0 refused, 0 skipped\n"
                                     r"\d+ packets, \d+ flows, \d+ alerts\n\Z")
        self.assertEqual(run.stderr, "")


class Summary(unittest.TestCase):
    def test_agrees_with_the_log(self):
        run = hornbill(*STARTER_RULES, "-r", sample(), "--set", "summary=yes")
        alerts = run.events("alert")
        for severity, count in collections.Counter(e["alert"]["severity"] for e in alerts).items():
            self.assertIn(f"{count} of severity {severity}", run.stdout)
        hosts = collections.Counter(e[end] for e in alerts for end in ("src_ip", "dest_ip"))
        host, count = hosts.most_common(1)[0]
        self.assertRegex(run.stdout, rf"Hosts +{count}  (.*\n)*.*{host}")
        gravest = min(alerts, key=lambda e: e["alert"]["severity"])["alert"]
        self.assertIn(f"{gravest['signature']} (sid {gravest['signature_id']})", run.stdout)

    def test_leaves_out_what_a_threshold_silences(self):
        limited = RULE.replace("sid:", "threshold:type limit,track by_rule,count 2,seconds 60;sid:")
        run = hornbill("-S", write("a.rules", limited), "-r", write("a.pcap", requests(count=5)),
                       "--set", "summary=yes")
        self.assertEqual(run.sids(), [1, 1])
        self.assertRegex(run.stdout, r"2 \(2 of severity 3\)\nSignatures +2  .*\nHosts +2  10\.")

    def test_is_the_same_with_any_workers_and_too_many_hosts(self):
        capture = Capture()
        for number in range(6000):
            capture.between(f"10.1.{number // 250}.{number % 250}", f"10.2.0.{number % 7}").ping()
        arguments = ["-S", write("a.rules", "alert icmp any any -> any any (itype:8; sid:1;)"),
                     "-r", write("a.pcap", capture.pcap()), "--set", "summary=yes"]
        alone = summary_of(hornbill(*arguments, "--runmode", "single"))
        self.assertRegex(alone, r"Hosts +85\d\+  10\.2\.0\.0")
        self.assertEqual(summary_of(hornbill(*arguments, "--threads", "5")), alone)

    def test_a_message_stays_text(self):
        rules = write("a.rules", RULE.replace("sid:", 'msg:"a\033[2Jb"; sid:'))
        run = hornbill("-S", rules, "-r", write("a.pcap", requests()), "--set", "summary=yes")
        self.assertIn(r"a\x1b[2jb", run.stdout.lower())


class SeveralCaptures(unittest.TestCase):
    def setUp(self):
        self.one = write("one.pcap", requests(count=1))
        self.two = write("two", requests(client="10.0.0.2", count=1))
        self.rules = ["-S", write("a.rules", RULE)]

    def clients(self, *arguments):
        return [event["src_ip"] for event in hornbill(*self.rules, *arguments).events("alert")]

    def test_are_read_in_the_order_given(self):
        self.assertEqual(self.clients("-r", self.one, self.two), ["10.0.0.1", "10.0.0.2"])
        self.assertEqual(self.clients("-r", self.two, "-r", self.one), ["10.0.0.2", "10.0.0.1"])
        self.assertEqual(self.clients("-r", self.one.parent, self.two.parent),
                         ["10.0.0.1", "10.0.0.2"])

    def test_a_filter_may_follow(self):
        self.assertEqual(self.clients("-r", self.one, self.two, "host", "10.0.0.2"), ["10.0.0.2"])

    def test_a_filter_wins_over_a_directory_of_its_name(self):
        here = new_directory()
        (here / "udp").mkdir()
        self.assertIn("0 packets", execute(HORNBILL, "-r", self.one, "udp", cwd=here).stdout)

    def test_a_missing_one_stops_the_run_before_it_begins(self):
        run = hornbill(*self.rules, "-r", self.one, "absent.pcap", status=1)
        self.assertIn("absent.pcap", run.stderr)
        self.assertEqual(list(run.logs.iterdir()), [])


class Hints(unittest.TestCase):
    def test_run_without_rules_names_starter_rules_that_work(self):
        said = hornbill("-r", sample(), "--set", f"default-rule-path={new_directory()}").stderr
        self.assertEqual(len(said.splitlines()), 1, said)
        self.assertIn("suricata-update", said)
        self.assertTrue(hornbill("-S", re.search("-S '(.*?)'", said)[1], "-r", sample()).sids())

    def test_store_that_is_off_and_its_cure(self):
        for rule, output in {"alert http any any -> any any (filestore; sid:%d;)": "file-store",
                             "alert tls any any -> any any (tls.store; sid:%d;)": "tls-store"
                             }.items():
            with self.subTest(output):
                arguments = ["-T", "-S", write("a.rules", f"{rule % 1}\n{rule % 2}")]
                said = hornbill(*arguments).stderr
                cure, = re.findall(rf"the {output} is off.*--set (\S+)", said)
                self.assertEqual(hornbill(*arguments, "--set", cure).stderr, "")

    def test_magic_file_is_checked_at_the_start(self):
        absent = ["-T", "--set", f"magic-file={new_directory()}/absent"]
        rules = write("a.rules", 'alert http any any -> any any (filemagic:"PDF"; sid:1;)')
        self.assertIn("Error: magic-file", hornbill(*absent, "-S", rules, status=1).stderr)
        self.assertIn("warning: magic-file", hornbill(*absent, *STARTER_RULES).stderr)


class Unseen(unittest.TestCase):
    """The kernel's drops are in live_test.py."""

    AS_SURICATA = ["--set", "stream.midstream=no", "--set", "stream.async-oneside=no"]

    def inspect(self, pcap, *arguments, rules=RULE):
        return hornbill("-S", write("a.rules", rules), "-r", write("a.pcap", pcap), *arguments)

    def assert_cured(self, pcap, cause, cure=None, besides=()):
        """One warning, and what it advises brings the alerts."""
        for workers in (["--runmode", "single"], ["--threads", "4"]):
            run = self.inspect(pcap, *besides, *workers)
            self.assertEqual(run.sids(), [])
            self.assertRegex(run.stderr, rf"\Ahornbill: warning: {cause}.*\n\Z")
        cure = cure or re.search(r"(--set|-k) (\S+)", run.stderr).groups()
        cured = self.inspect(pcap, *besides, *cure)
        self.assertEqual((cured.sids(), cured.stderr), ([1, 1, 1], ""))

    def test_clean_capture_gets_no_noise(self):
        run = self.inspect(requests())
        self.assertEqual((run.sids(), run.stderr), ([1, 1, 1], ""))

    def test_nor_do_scans_and_chatter(self):
        capture = Capture()
        capture.between(CLIENT, SERVER).http(http_request("/secret"))
        for port in range(1, 4):
            for _ in range(4):
                capture.between(CLIENT, SERVER).segment(40000, port, flags=2)
            for _ in range(4):
                capture.between("169.254.0.1", "224.0.0.251").udp(capture.new_port(), 9, b"hello")
        self.assertEqual(self.inspect(capture.pcap()).stderr, "")

    def test_home_net_does_not_cover_the_capture(self):
        pcap = requests(client="192.0.2.1")
        self.assert_cured(pcap, "3 of 3 flows had neither end in HOME_NET, which 1 rules require",
                          ["--set", "vars.address-groups.HOME_NET=[192.0.2.0/24]"])
        self.assertEqual(self.inspect(pcap, rules=re.sub(r"\$\w+", "any", RULE)).stderr, "")

    def test_home_net_covers_both_ends(self):
        self.assert_cured(requests(server="10.0.0.2"), "3 of 3 flows had neither end in EXTERNAL")

    def test_outer_flows_of_a_tunnel_count_for_neither_network(self):
        def mirrored(pcap, ends=("203.0.113.1", "203.0.113.2")):
            capture = Capture()
            link, vxlan = capture.between(*ends), b"\x08" + bytes(7)
            edited(pcap, lambda frame: link.udp(capture.new_port(), 4789, vxlan + frame))
            link.udp(capture.new_port(), 4789, vxlan + bytes(12) + b"\x08\x06" + bytes(28))
            return self.inspect(capture.pcap())

        for run in (mirrored(requests()), mirrored(requests(), ("10.9.0.1", "10.9.0.2"))):
            self.assertEqual((run.sids(), run.stderr), ([1, 1, 1], ""))
        self.assertIn("3 of 3 flows had neither end in HOME_NET",
                      mirrored(requests(client="192.0.2.1"), ("10.9.0.1", "10.9.0.2")).stderr)

    def test_no_handshake(self):
        self.assert_cured(edited(requests(), lambda frame: None if frame[47] & 2 else frame),
                          "3 TCP flows had data but no handshake", besides=self.AS_SURICATA)

    def test_one_direction(self):
        self.assert_cured(edited(requests(), lambda frame: is_from_client(frame) and frame),
                          "3 TCP flows were captured in one direction only",
                          besides=self.AS_SURICATA)
        replies = edited(requests(), lambda frame: not is_from_client(frame) and frame)
        self.assertRegex(self.inspect(replies, *self.AS_SURICATA).stderr,
                         r"\A.* 3 TCP .* one direction only.*\n\Z")

    def test_vlan_tag_in_one_direction(self):
        for tagged in (True, False):
            def tag(frame, tagged=tagged):
                return frame[:12] + b"\x81\0\0\7" * (is_from_client(frame) == tagged) + frame[12:]

            self.assert_cured(edited(requests(), tag), "3 TCP connections had other VLAN tags",
                              besides=self.AS_SURICATA)

    def test_checksums(self):
        self.assert_cured(edited(requests(), lambda frame: frame[:50] + b"\1\2" + frame[52:]),
                          r"\d+ TCP segments had a wrong checksum", besides=["-k", "all"])

    def test_snap_length(self):
        run = self.inspect(edited(requests(), lambda frame: (frame[:60], len(frame))))
        self.assertIn("6 packets were cut short in the capture; capture with a larger", run.stderr)

    def test_undecoded_traffic_but_not_control_frames(self):
        def followed_by(*types):
            capture = Capture()
            capture.between(CLIENT, SERVER).http(http_request("/secret"))
            for kind in types:
                capture.add(bytes(12) + bytes.fromhex(kind) + bytes(46))
            return self.inspect(capture.pcap()).stderr

        self.assertEqual(followed_by("88cc", "0026 424203", "0030 aaaa03 00000c 2000"), "")
        self.assertIn("3 packets held traffic that could not be decoded "
                      "(encrypted_macsec, ethertype_0x8906)",
                      followed_by("8906", "88e5 0c", "88e5 0c", "88cc"))

    def test_missing_packets(self):
        capture = Capture()
        capture.between(CLIENT, SERVER).tcp(80).client(b"a").client(b"lost").client(b"b").close()
        run = self.inspect(edited(capture.pcap(), lambda frame: b"lost" not in frame and frame))
        self.assertIn("1 gaps in TCP streams", run.stderr)

    def test_memory_cap(self):
        run = self.inspect(requests(), "--runmode", "single", "--set", "flow.memcap=300")
        self.assertIn("2 times the flow table was full; raise flow.memcap", run.stderr)

    def test_rule_that_failed_to_load(self):
        run = self.inspect(requests(), rules=RULE + "alert tcp any any -> any any (oops; sid:2;)")
        self.assertIn("1 rules were refused", run.stderr.splitlines()[-1])

    def test_flowbit_that_nothing_sets(self):
        waits = RULE.replace("sid:", "flowbits:isset,armed; sid:")
        self.assertRegex(self.inspect(requests(), rules=waits).stderr,
                         "1 rules wait for a flowbit that no rule sets, such as sid 1 for 'armed'")
        sets = "alert tcp any any -> any any (flags:S; flowbits:set,armed; noalert; sid:2;)"
        run = self.inspect(requests(), rules=waits + sets)
        self.assertEqual((run.sids(), run.stderr), ([1, 1, 1], ""))
