"""The commands and options around a run work on what is inside TLS."""

import csv
import re
import unittest

from harness import HORNBILL, execute, new_directory, succeed, write
from tls_harness import (BODY, DIGEST, GATE, TLS12, Recording, decrypt, fetch, inspect,
                         packet_blocks, pcapng, secrets_block, urls)


class Tools(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.recording = Recording()
        fetch(cls.recording, "/gate.php", body=BODY)
        fetch(cls.recording, "/gate.asp", version=TLS12)
        cls.wanted_log = cls.recording.keys.read_bytes()
        fetch(cls.recording, "/private")
        cls.log = cls.recording.keys.read_bytes()
        cls.capture = write("tls.pcap", cls.recording.pcap())
        cls.options = ["-r", cls.capture, "-S", write("gate.rules", GATE)]

    def secrets_in(self, path):
        return {secret for secret in re.findall(rb"(?m)\w{64,}$", self.log)
                if secret in path.read_bytes()}

    def test_carve_embeds_the_secrets_of_its_flows_on_request(self):
        embedded = write("tls.pcapng", pcapng([*packet_blocks(self.capture.read_bytes()),
                                               secrets_block(self.log)]))
        for source in (["-r", self.capture, "--tls-keys", self.recording.keys], ["-r", embedded]):
            carved = new_directory() / "carved.pcapng"
            carve = [HORNBILL, "carve", *source, *self.options[2:], "--sid", "1", "-o", carved]
            done = execute(*carve)
            self.assertIn("2 TLS connections in it stay encrypted", done.stdout + done.stderr)
            self.assertEqual(self.secrets_in(carved), set())

            succeed(*carve, "--secrets")
            self.assertEqual(self.secrets_in(carved),
                             set(re.findall(rb"(?m)^[CS]\w+ \w+ (\w+)$", self.wanted_log)))
            self.assertEqual(carved.stat().st_mode & 0o777, 0o600)
            self.assertEqual(urls(inspect(carved)), ["/gate.php", "/gate.asp"])
        self.assertEqual(succeed("tshark", "-n", "-r", carved, "-T", "fields", "-e",
                                 "http.request.uri").split(), ["/gate.php", "/gate.asp"])

    def test_explain_looks_inside_and_says_when_it_could_not(self):
        near_miss = write("miss.rules", GATE.replace("/gate", "/GATE.php"))
        explain = [HORNBILL, "explain", "1", "-r", self.capture, "-S", near_miss, "--tls-keys"]
        text = succeed(*explain, self.recording.keys)
        self.assertRegex(text, r"Closest: .*:443, decrypted http over TCP")
        self.assertRegex(text, r"ok +destination port")
        self.assertRegex(text, r'FAIL +content:"/GATE.php".*another case')
        self.assertNotIn("no_key", text)
        self.assertIn("unseen.decryption.no_key", succeed(*explain, write("few", self.wanted_log)))
        near_miss.write_text('alert http any 80 -> any any (file.data; content:"end"; sid:1;)')
        self.assertIn("A limit cut short 1 flow", succeed(*explain, self.recording.keys, "--set",
                                                          "stream.reassembly.depth=8kb"))

    def test_files_are_extracted_whole_whatever_the_depth(self):
        run = decrypt(self.recording, "--extract-files", "--set", "stream.reassembly.depth=8kb")
        with (run.logs / "files.csv").open(encoding="utf-8") as listing:
            row = next(csv.DictReader(listing))
        self.assertEqual((row["sha256"], row["complete"], row["sender_port"], row["decrypted"]),
                         (DIGEST, "yes", "443", "yes"))
        self.assertEqual((run.logs / row["path"]).read_bytes(), BODY)

    def test_indicators_are_found_inside_and_each_once(self):
        indicators = write("report.txt", f"hxxps://www.example[.]com/private\n{DIGEST}\n")
        run = decrypt(self.recording, "--ioc", indicators, rules="")
        self.assertEqual([(alert["alert"]["context"]["indicator"]["line"], alert["decrypted"])
                          for alert in run.events("alert")], [(2, True), (1, True)])
        run = decrypt(self.recording, "--ioc", write("report.txt", "203.0.113.2\n"), rules="")
        self.assertEqual([alert.get("decrypted") for alert in run.events("alert")], [None] * 3)

    def test_the_report_has_the_requests_and_no_secret(self):
        page = new_directory() / "report.html"
        succeed(HORNBILL, "report", decrypt(self.recording).logs, "-o", page)
        self.assertIn("/private", page.read_text(encoding="utf-8"))
        self.assertEqual(self.secrets_in(page), set())
