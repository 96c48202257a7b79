"""The commands of doc/investigating.md work, and find what it says."""

import os
import re
import sys
import unittest

from harness import HORNBILL, ROOT, new_directory, succeed
from packets import windows_executable


class Investigating(unittest.TestCase):
    def test_the_guide(self):
        guide = (ROOT / "doc/investigating.md").read_text(encoding="utf-8")
        folder, programs = new_directory(), new_directory()
        (folder / "rules").symlink_to(ROOT / "rules")
        (programs / "hornbill").symlink_to(HORNBILL)
        succeed(sys.executable, ROOT / "qa/make-incident", folder / "incident.pcap")
        environment = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"}
        _, file, packets, others = (succeed("sh", "-ec", commands, cwd=folder, env=environment)
                                    for commands in re.findall(r"```sh\n(.*?)```", guide, re.S))

        page = (folder / "report.html").read_text(encoding="utf-8")
        for finding in ("Windows executable passed off as a picture or sound", "1000302",
                        "10.0.0.23", "/logo.png", "cdn.example.net", "FRONT-DESK", "alice"):
            self.assertIn(f"`{finding}`", guide)
            self.assertTrue(finding in page, finding)
        complete, path = file.strip().split(",")[-2:]
        self.assertEqual((complete, (folder / "out" / path.strip('"')).read_bytes()),
                         ("yes", windows_executable()))
        self.assertIn("10 packets, 1 flows, 2 alerts", packets)
        self.assertIn(b"[1:1000302:1] DOWNLOAD", (folder / "evidence.pcapng").read_bytes())
        self.assertIn("10.0.0.24", others)
        self.assertNotIn("10.0.0.24", (folder / "out/fast.log").read_text(encoding="utf-8"))
