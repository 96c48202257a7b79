"""What turns the verifying of checksums off."""

import unittest

from harness import hornbill, write
from packets import Capture


class ChecksumKeywords(unittest.TestCase):
    def test_only_the_capture_setting_makes_every_checksum_valid(self):
        capture = Capture()
        capture.between("10.0.0.5", "203.0.113.7").udp(5000, 7, b"a")
        run = ["-r", write("corrupt.pcap", capture.pcap()[:-1] + b"b"),
               "-S", write("a.rules", "alert udp any any -> any any (udpv4-csum:invalid; sid:1;)")]
        self.assertEqual(hornbill(*run, "-k", "none").sids(), [1])
        self.assertEqual(hornbill(*run, "--set", "pcap-file.checksum-checks=no").sids(), [])
