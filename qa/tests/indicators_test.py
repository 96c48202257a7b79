"""--ioc: each place where an indicator can occur, and what a run says of its list."""

import base64
import hashlib
import shutil
import struct
import unittest

from harness import (STOCK_CONFIG, assert_same_logs, hornbill, needs_shared, new_directory, write)
from hosts import wait_for
from live_harness import Engine
from packets import SYN, Capture, dns_query, http_request, http_response, sized

CLIENT, SERVER = "10.0.0.5", "198.51.100.1"
LARGE_FILE = bytes(range(256)) * 5000  # past the body limit and the stream depth


def saved(capture):
    return write("traffic.pcap", capture.pcap())


def sightings(run):
    """The last two digits of each alert's sid, and its indicator's line."""
    return [(alert["signature_id"] % 100, alert["context"]["indicator"]["line"])
            for alert in (event["alert"] for event in run.events("alert"))]


def mail(link, *parts):
    text = "From: A <boss@from.test>\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n"
    text += "".join(f"--b\r\n{part}\r\n" for part in parts) + "--b--\r\n"
    connection = link.tcp(25).server(b"220 mail\r\n")
    for command in ("HELO a", "MAIL FROM:<x@envelope.test>", "RCPT TO:<y@home.test>"):
        connection.client(f"{command}\r\n".encode()).server(b"250 ok\r\n")
    connection.client(b"DATA\r\n").server(b"354 go\r\n").client(text.encode())
    return connection


def attachment(content):
    return ("Content-Disposition: attachment; filename=a\r\nContent-Transfer-Encoding: base64\r\n"
            f"\r\n{base64.encodebytes(content).decode()}")


class Indicators(unittest.TestCase):
    def setUp(self):
        self.capture = Capture()
        self.link = self.capture.between(CLIENT, SERVER)

    def look_for(self, *lines, options=()):
        return hornbill("-r", saved(self.capture), "--ioc", write("iocs.txt", "\n".join(lines)),
                        *options)

    def test_an_alert_names_its_indicator_everywhere(self):
        self.link.dns("www.Evil.test")
        self.link.dns("notevil.test")
        self.link.dns("other.test")
        run = self.look_for("# a comment", "evil[.]test", "what is this", "other.test",
                            options=["--set", "summary=yes"])
        signature = "Indicator in a DNS query: evil.test (iocs.txt:2)"
        first, _ = run.events("alert")
        self.assertEqual(first["alert"]["signature"], signature)
        self.assertEqual(first["dns"]["queries"][0]["rrname"], "www.Evil.test")
        self.assertIn(signature.encode(), run.lines("fast.log")[0])
        self.assertIn(signature, run.stdout)
        self.assertIn("other.test (iocs.txt:4)", run.stdout)
        self.assertIn("iocs.txt:3: skipped: 'what is this' is not understood", run.stderr)
        self.assertNotIn("no rules are loaded", run.stderr)

    def test_the_ends_of_a_flow_alert_once(self):
        self.link.http(http_request(host=SERVER))
        for _ in range(2):
            self.capture.between(CLIENT, "203.0.113.9").segment(5000, 22, SYN)
        inner = Capture()
        inner.between(CLIENT, "192.0.2.7").udp(1, 2, b"a")
        self.capture.between("10.1.1.1", "10.1.1.2").udp(
            9, 4789, b"\x08" + bytes(7) + inner.pcap()[40:])
        for _ in range(3):
            self.capture.between(CLIENT, "192.0.2.8").ip(253, b"no flow")
        run = self.look_for(SERVER, f"{SERVER}:80", f"{SERVER}:81", "203.0.113.0/24", "192.0.2.7",
                            "192.0.2.8")
        self.assertEqual(sightings(run), [(1, 1), (1, 2), (1, 4), (1, 5), (2, 6)])

    def test_each_indicator_in_a_dns_answer_alerts(self):
        def record(kind, data):
            return struct.pack("!3HI", 0xC00C, kind, 1, 60) + sized(2, data)

        query = dns_query("asked.test")
        answers = (record(5, b"\x05alias\x04test\x00") + record(1, bytes([192, 0, 2, 1]))
                   + record(28, bytes(15) + b"\x09") + record(16, bytes([3, 0, 2, 1])))
        self.link.udp(5000, 53, query)
        self.link.back().udp(53, 5000, struct.pack("!4H4x", 1, 0x8180, 1, 4) + query[12:] + answers)
        run = self.look_for("asked.test", "alias.test", "192.0.2.1", "::9", "3.0.2.1")
        self.assertEqual(sightings(run), [(3, 1), (4, 2), (5, 3), (5, 4)])

    def test_http_hosts_and_urls_also_through_a_proxy(self):
        self.link.http(http_request("/a.exe?id=1", host="FILES.test:8080"))
        self.link.http(http_request("/other", host="files.test"))
        self.link.http(http_request("http://files.test/a.exe", host="files.test"))
        self.link.http(http_request(host="www.evil.test."))
        self.link.http(b"CONNECT 192.0.2.1:443 HTTP/1.1\r\n\r\n", b"HTTP/1.1 403 No\r\n\r\n")
        self.link.http(http_request(), b"HTTP/1.1 302 Found\r\nLocation: https://evil.test\r\n"
                                       b"Content-Length: 0\r\n\r\n")
        run = self.look_for("hxxp://files[.]test/a.exe", "evil.test", "192.0.2.1")
        self.assertEqual(sorted(sightings(run)), [(6, 2), (6, 3), (7, 1), (7, 1), (8, 2)])

    def test_tls_and_quic(self):
        self.link.tls("a.evil.test")
        hello = b"CHLO\1\0\0\0SNI\0\x09\0\0\0evil.test"
        self.link.udp(5000, 443, b"\xc3Q046\x50conn. id\0\0\0\1" + bytes(12) + b"\xa0\1"
                      + sized(2, hello))
        logged = hornbill("-r", saved(self.capture),
                          "--set", "app-layer.protocols.tls.ja3-fingerprints=yes",
                          "--set", "app-layer.protocols.tls.ja4-fingerprints=yes")
        tls = logged.events("tls")[0]["tls"]
        lines = ["evil.test", tls["ja3"]["hash"], tls["ja3s"]["hash"], tls["ja4"],
                 tls["fingerprint"]]
        self.assertEqual(sorted(sightings(self.look_for(*lines))),
                         [(9, 1), (10, 1), (10, 5), (11, 1), (12, 2), (13, 3), (14, 4)])
        off = self.look_for(*lines,
                            options=["--set", "app-layer.protocols.tls.ja4-fingerprints=no"])
        self.assertIn("no indicator is looked for as a JA4 fingerprint", off.stderr)

    def test_all_of_a_mail_also_if_it_never_ends(self):
        text = "\r\nSee http://one.test.\r\n" + "filler\r\n" * 500 + "https://two.test/a?b, too"
        parts = [text, attachment(b"first" * 999), attachment(b"second" * 999)]
        mail(self.link, *parts).client(b".\r\n").server(b"250 ok\r\n").close()
        mail(self.link, *parts)
        run = self.look_for("boss@from.test", "other@from.test", "envelope.test", "one.test",
                            "https://two.test/a", hashlib.md5(b"first" * 999).hexdigest(),
                            hashlib.sha1(b"second" * 999).hexdigest())
        self.assertEqual(sorted(sightings(run)),
                         sorted([(15, 1), (15, 3), (16, 4), (16, 5), (17, 6), (17, 7)] * 2))

    def find_whole_file(self, *options):
        self.link.http(http_request(), http_response(LARGE_FILE))
        self.link.http(http_request(), http_response(b"cut short")[:-6])
        self.link.tcp(80).client(http_request()).server(b"HTTP/1.0 200 OK\r\n\r\nnever closed")
        run = self.look_for(*(hashlib.sha256(content).hexdigest()
                              for content in (LARGE_FILE, b"cut short", b"never closed")),
                            options=options)
        self.assertEqual(sightings(run), [(17, 1), (17, 3)])

    def test_digests_are_of_whole_files(self):
        self.find_whole_file()

    @needs_shared
    def test_so_they_are_with_suricatas_configuration(self):
        self.find_whole_file(*STOCK_CONFIG)

    def test_it_goes_with_rules_settings_thresholds_and_workers(self):
        for name in ("a.test", "a.test", "b.test", "c.test"):
            self.link.dns(name)
        limits = write("threshold.config", "suppress gen_id 1, sig_id 9100005\nthreshold gen_id 1, "
                       "sig_id 9100003, type limit, track by_src, count 1, seconds 60")
        options = ["-r", saved(self.capture), "--set", f"threshold-file={limits}",
                   "-S", write("a.rules", 'alert dns any any -> any any (dns.query; '
                                          'content:"c.test"; sid:1;)'),
                   "--ioc", write("a.txt", "a.test"), "--ioc", write("b.txt", "198.51.100.80"),
                   "--set", f"ioc-files.0={write('c.csv', 'x;domain' + chr(10) + '1;b.test')}"]
        run = hornbill(*options, "--threads", "1")
        self.assertEqual([event["alert"]["signature"][26:] for event in run.events("alert")],
                         ["a.test (a.txt:1)", "b.test (c.csv:2)", ""])
        assert_same_logs(run, hornbill(*options, "--threads", "3"))

    def test_a_wrong_file_stops_the_run(self):
        for path, cause in [("absent.txt", "cannot read absent.txt"),
                            (write("a.xlsx", b"PK\3\4\0"), "a.xlsx: it is not text"),
                            (write("a.txt", "some prose"), "a.txt has an indicator")]:
            self.assertIn(cause, hornbill("-T", "--ioc", path, status=1).stderr)

    def test_a_reload_reads_the_list_again(self):
        inbox, feed = new_directory(), write("feed.txt", "other.test")
        engine = Engine(self, "", "-v", "-r", inbox, "--pcap-file-continuous", "--ioc", feed,
                        yaml="pcap-file: {delay: 0, poll-interval: 0}\n")
        feed.write_text(hashlib.md5(LARGE_FILE).hexdigest())
        engine.ctl("reload-rules")
        self.link.http(http_request(), http_response(LARGE_FILE))
        shutil.move(saved(self.capture), inbox)
        log = engine.logs / "fast.log"
        wait_for(lambda: "(feed.txt:1)" in log.read_text(), "an alert on the new indicator")
        engine.stop()
