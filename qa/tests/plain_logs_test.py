"""alert-debug, http-log, tls-log, http-body-data and the EVE type `stream`."""

import gzip
import random
import re
import unittest

from harness import hornbill, sample, write
from packets import Capture, http_request, http_response

ENDS = r"10\.0\.0\.1:\d+ -> 10\.0\.0\.2:"
TIME = r"\d\d/\d\d/\d{4}-\d\d:\d\d:\d\d\.\d{6}"


def run_with(outputs, traffic, *arguments, rules="", status=0):
    capture = Capture()
    traffic(capture.between("10.0.0.1", "10.0.0.2"))
    return hornbill("-c", write("a.yaml", f"outputs: [{outputs}]\n"), "-S", write("a.rules", rules),
                    "-r", write("a.pcap", capture.pcap()), *arguments, status=status)


def text_of(run, name):
    return (run.logs / name).read_text()


def http_line(options, request, response=None):
    run = run_with(f"http-log: {{enabled: yes, {options}}}",
                   lambda link: link.http(request, response))
    return text_of(run, "http.log")


class HttpLog(unittest.TestCase):
    def test_usual_and_extended_lines(self):
        moved = b"HTTP/1.1 302 Found\r\nLocation: /b\r\nContent-Length: 2\r\n\r\nhi"
        for options, fields in (("", ""), ("extended: yes", "|<no referer>|GET|HTTP/1.1|302 => /b"
                                                            "|2 bytes")):
            middle = re.escape(f"www.example.com|/a|<useragent unknown>{fields}|"
                               .replace("|", "[**]"))
            self.assertRegex(http_line(options, http_request("/a"), moved),
                             rf"\A{TIME} {middle}{ENDS}80\n\Z")

    def test_custom_format(self):
        line = http_line('custom: yes, customformat: "%{%Y}t.%z 100%% %m %[3]u %H %h %{x-a}i %{b}C '
                         '%{nope}i %s %{Content-Type}o %b %B %a %A:%P"',
                         http_request("/abcdef", "X-A: 1", "Cookie: a=2; b=3", body=b"four"))
        self.assertRegex(line, r"\A\d{4}\.\d{6} 100% POST /ab HTTP/1.1 www.example.com 1 3 - 200 "
                               r"text/html 4 12 10.0.0.1 10.0.0.2:80\n\Z")

    def test_a_request_cannot_forge_a_column(self):
        self.assertIn(r'[**]a\x5B**]\x1B\x22\\[**]10.',
                      http_line("", http_request("/", 'User-Agent: a[**]\x1b"\\')))

    def test_passwords_are_held_back(self):
        request = http_request("http://me:sesame@host/", "Referer: http://me:sesame@host/")
        for options in ("extended: yes", 'custom: yes, customformat: "%[12]u %{referer}i"'):
            self.assertEqual(http_line(options, request).count("http://me:[redacted]"), 2)
        self.assertEqual(http_line("extended: yes, passwords: yes", request).count("sesame"), 2)

    def test_a_faulty_format_is_refused(self):
        for form, cause in (("%q", "no conversion %q"), ("%{a", "a } is missing"),
                            ("a%", "a letter is missing"), ("%[x]u", "not a number")):
            run = run_with(f'http-log: {{enabled: yes, custom: yes, customformat: "{form}"}}',
                           lambda link: None, status=1)
            self.assertRegex(run.stderr, f"customformat.*{cause}")


class TlsLog(unittest.TestCase):
    def test_formats(self):
        name = "O=A\\x0ab, CN=example.com"
        usual = rf"{TIME} {ENDS}443  TLS: Subject='(?i:{re.escape(name)})' Issuerdn='[^']+'"
        for options, line in (
                ("", usual),
                ("extended: yes", usual + " SHA1='[0-9a-f:]{59}' SNI='example.com' SERIAL='[^']+' "
                                          "VERSION='TLS 1.2' NOTBEFORE='[^']+' NOTAFTER='[^']+'"),
                ('custom: yes, customformat: "%P %n %v %[3]s %d"',
                 r"443 example.com VERSION='TLS 1.2' O=A NOTBEFORE='\d{4}-[^']+'")):
            run = run_with(f"tls-log: {{enabled: yes, {options}}}",
                           lambda link: link.tls("example.com", organisation="A\nb"))
            self.assertRegex(text_of(run, "tls.log"), rf"\A{line}\n\Z")


class Bodies(unittest.TestCase):
    def test_each_is_saved_whole_and_decoded(self):
        body = random.Random(1).randbytes(90_000)
        response = http_response(gzip.compress(body)).replace(
            b"\r\n", b"\r\nContent-Encoding: gzip\r\n", 1)

        def traffic(link):
            link.tcp(80).client(http_request(body=b"question")).server(http_response(b"one")) \
                .client(http_request()).server(response).close()

        for rules in ("", 'alert http any any -> any any (file.data; content:"zzzzz"; sid:1;)'):
            run = run_with("http-body-data: {enabled: yes, type: both}", traffic, "--set",
                           "app-layer.protocols.http.libhtp.default-config.response-body-limit=0",
                           rules=rules)
            saved = {path.name.split("_80-")[1]: path.read_bytes()
                     for path in (run.logs / "http").iterdir()}
            self.assertTrue(saved == {"0-ts.data": b"question", "0-tc.data": b"one",
                                      "1-tc.data": body})
            self.assertIn("_80-tc:\n 0000  6F 6E 65 ", text_of(run, "http-body-data.log"))


class AlertDebug(unittest.TestCase):
    def test_a_block_for_each_packet_with_alerts(self):
        rules = ('alert udp any any -> any any (msg:"a\x1b"; dsize:>0; flowbits:set,seen; sid:1; '
                 "threshold:type limit, track by_src, count 1, seconds 60;)\n"
                 'alert udp any any -> any any (content:"needle"; sid:2;)\n')

        def traffic(link):
            for payload in (b"needle", b"hay", b"needle"):
                link.udp(5000, 6000, payload)

        text = text_of(run_with("alert-debug: {enabled: yes}", traffic, rules=rules),
                       "alert-debug.log")
        _, first, second = text.split("+================\n")
        for part in ("PCAP PKT NUM:      1\n", "DST PORT:          6000\n",
                     "FLOWBIT:           seen", "ALERT CNT:           2\n",
                     "ALERT SID [01]:      2\n", "PAYLOAD:\n 0000  6E 65 65 64 6C 65 "):
            self.assertIn(part, first)
        self.assertNotIn("\x1b", text)
        self.assertRegex(second, r"(?s)PKT NUM: +3\n.*ALERT CNT: +1\n.*SID \[00\]: +2\n")


class Segments(unittest.TestCase):
    def test_options_choose_the_segments(self):
        def traffic(link):
            link.tcp(9).client(b"a")
            link.segment(7, 9, 0x01)

        def logged(option):
            run = run_with(f"eve-log: {{enabled: yes, types: [stream: {{{option}: yes}}]}}",
                           traffic)
            return [event["stream_tcp"] for event in run.events("stream_tcp")]

        self.assertEqual([(each["session"]["pstate"], each["session"]["state"])
                          for each in logged("state-update")],
                         [("none", "syn_sent"), ("syn_sent", "syn_recv"),
                          ("syn_recv", "established")])
        self.assertEqual([each["events"] for each in logged("event-set")],
                         [["stream.fin_but_no_session"]])
        data = logged("all")[3]
        self.assertEqual(data["session"]["client"]["next_seq"], data["packet"]["tcpseq"] + 1)


class Repeatability(unittest.TestCase):
    def test_any_number_of_workers_writes_the_same(self):
        names = ("alert-debug", "http-log", "tls-log", "http-body-data")
        config = write("a.yaml", "outputs:\n" + "".join(
            f"  - {name}: {{enabled: yes, filename: {name}}}\n" for name in names))
        rules = write("a.rules", "alert tcp any any -> any any (flags:S; sid:1; "
                                 "threshold:type threshold, track by_rule, count 2, seconds 60;)")
        one, three = (hornbill("-c", config, "-S", rules, "-r", sample(), "--threads", workers)
                      for workers in ("1", "3"))
        for name in names:
            self.assertTrue(one.lines(name), name)
            self.assertTrue(one.lines(name) == three.lines(name), name)
