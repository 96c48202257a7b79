"""The files that rules draw on: datasets, digests and classes."""

import unittest

from harness import hornbill, write
from packets import Capture

UDP = "alert udp any any -> any any"


def one_datagram():
    capture = Capture()
    capture.between("10.0.0.5", "203.0.113.7").udp(5000, 7, b"a")
    return write("one.pcap", capture.pcap())


class Lists(unittest.TestCase):
    def test_a_bad_line_of_a_dataset_fails_the_test_of_the_rules_but_not_a_run(self):
        feed = write("feed.lst", "address\n203.0.113.7\n")
        rules = write("a.rules", f"{UDP} (ip.dst; dataset:isset,s,type ip,load {feed}; sid:1;)")
        run = hornbill("-S", rules, "-r", one_datagram())
        self.assertEqual(run.sids(), [1])
        self.assertIn("feed.lst: line 1 is skipped: expected an IP address", run.stderr)
        test = hornbill("-T", "-S", rules, status=1)
        self.assertIn("not every line of the datasets", test.stderr)

    def test_of_many_bad_lines_the_first_are_named_and_the_rest_counted(self):
        feed = write("feed.md5", "bad\n" * 25 + "0" * 32)
        rules = write("a.rules", f"alert http any any -> any any (filemd5:{feed}; sid:1;)")
        warnings = hornbill("-T", "-S", rules).stderr
        self.assertEqual(warnings.count("is skipped"), 10)
        self.assertIn("feed.md5: 15 more are skipped", warnings)

    def test_standard_classes_and_references_need_no_file(self):
        rules = write("a.rules", f"{UDP} (classtype:domain-c2; reference:cve,2024-1; sid:1;)")
        config = write("a.yaml", "outputs: [eve-log: {enabled: yes, types: "
                                 "[alert: {metadata: {rule: {reference: yes}}}]}]")
        run = hornbill("-c", config, "-S", rules, "-r", one_datagram())
        alert = run.events("alert")[0]["alert"]
        self.assertEqual(alert["severity"], 1)
        self.assertRegex(alert["references"][0], r"^https://.*2024-1$")
