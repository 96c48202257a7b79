"""Hornbill gives Suricata's answers."""

import gzip
import json
import re
import sys
import unittest
from collections import Counter

from harness import (HORNBILL, ROOT, SHARED, STOCK_CONFIG, hornbill, needs_shared, reference_run,
                     succeed)


@needs_shared
class RuleLoading(unittest.TestCase):
    def test_et_open_loads(self):
        run = reference_run("mixed-1")
        self.assertIn("31932 rules loaded, 0 refused, 0 skipped", run.stdout)

    def test_stock_event_rules_load(self):
        switches = [f"--set=app-layer.protocols.{name}.enabled=yes"
                    for name in ("pgsql", "modbus", "dnp3", "enip")]
        for path in sorted((SHARED / "rules/events").glob("*.rules")):
            run = hornbill(*STOCK_CONFIG, *switches, "-S", path, "-T")
            self.assertRegex(run.stdout, r"[1-9]\d* rules loaded, 0 refused, 0 skipped")

    def test_broken_rules_are_refused_with_their_place(self):
        run = hornbill(*STOCK_CONFIG, "-S", SHARED / "rules/broken.rules", "-T", status=1)
        self.assertIn("0 rules loaded, 4 refused", run.stdout)
        self.assertEqual(re.findall(r"broken\.rules:(\d+): \w", run.stderr), ["1", "2", "3", "4"])


@needs_shared
class ReferenceOutput(unittest.TestCase):
    def compare(self, capture, types, percent):
        said = succeed(sys.executable, SHARED / "traffic/compare-eve",
                       SHARED / f"traffic/reference/{capture}.eve.json.gz",
                       reference_run(capture).logs / "eve.json", "--types", types, "--min", percent)
        print(said.splitlines()[-1], end=" ", file=sys.stderr)

    def test_alerts_on_rule_traffic(self):
        self.compare("rule-traffic", "alert", "99.8")

    def test_alerts_on_real_traffic(self):
        self.compare("mixed-1", "alert", "98")

    def test_records_on_real_traffic(self):
        self.compare("mixed-1", "dns,tls,quic,ssh,flow", "99")
        # Suricata takes one download with a gap for whole, and for shorter than it is.
        self.compare("mixed-1", "http,fileinfo", "98")

    def test_counts_of_the_other_records(self):
        with gzip.open(SHARED / "traffic/reference/mixed-1.eve.json.gz") as lines:
            expected = Counter(json.loads(line)["event_type"] for line in lines)
        found = Counter(event["event_type"] for event in reference_run("mixed-1").events())
        # Suricata logs nothing more of two POP3 sessions once they have fetched a mail.
        expected["pop3"] += 4
        # It also loses the later lines of an answer to FEAT.
        expected["ftp"] += 1
        for kind in expected.keys() - {"anomaly"}:
            self.assertAlmostEqual(found[kind], expected[kind], None, kind, expected[kind] / 100)


@needs_shared
class Cases(unittest.TestCase):
    def run_cases(self, *options):
        said = succeed(sys.executable, SHARED / "conformance/run", HORNBILL, *options)
        print(said.splitlines()[-1], end=" ", file=sys.stderr)

    def test_no_case_regresses(self):
        self.run_cases("--expect", ROOT / "qa/conformance.txt")

    def test_faults_that_were_reported(self):
        self.run_cases("--suite", SHARED / "reports", "--area", "detection,caps", "--min", "100",
                       "-v")

    def test_awkward_traffic(self):
        succeed(sys.executable, SHARED / "stress/run", HORNBILL, "two-clocks", "http2-cancelled",
                "proxy", "proxy-and-bystanders", "smb-in-flight", "segment-size-waves",
                "pause-after-many-flows")

    def test_files_as_users_save_them(self):
        self.run_cases("--suite", SHARED / "field", "--area", "captures,text", "--min", "100", "-v")
