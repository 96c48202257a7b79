"""Hornbill gives Suricata's answers."""

import re
import sys
import unittest

from harness import (HORNBILL, ROOT, SHARED, STOCK_CONFIG, hornbill, needs_shared, reference_run,
                     succeed)


@needs_shared
class RuleLoading(unittest.TestCase):
    def test_et_open_loads(self):
        run = reference_run("mixed-1")
        self.assertGreaterEqual(int(re.search(r"(\d+) rules loaded", run.stdout)[1]), 31_600)

    def test_stock_event_rules_load(self):
        for name in "app-layer", "decoder", "dns", "http", "mdns", "stream", "tls":
            run = hornbill(*STOCK_CONFIG, "-S", SHARED / f"rules/events/{name}-events.rules", "-T")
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
        self.compare("mixed-1", "http,dns,tls,flow", "99")


@needs_shared
class Cases(unittest.TestCase):
    def run_cases(self, *options):
        said = succeed(sys.executable, SHARED / "conformance/run", HORNBILL, *options)
        print(said.splitlines()[-1], end=" ", file=sys.stderr)

    def test_conformance(self):
        self.run_cases("--area", "packets,dns-tls,http,state", "--min", "95")

    def test_no_case_regresses(self):
        self.run_cases("--area", "packets,dns-tls,http,state,ips",
                       "--expect", ROOT / "qa/conformance.txt")

    def test_files_as_users_save_them(self):
        self.run_cases("--suite", SHARED / "field", "--area", "captures,text", "--min", "100", "-v")
