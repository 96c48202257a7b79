"""Each rule in rules/ fires on traffic made for it, and none on traffic that only looks alike."""

import re
import sys
import unittest

from harness import (HORNBILL, ROOT, STARTER_RULES, hornbill, needs_shared, new_directory, sample,
                     shared_capture, succeed)

TESTS = ROOT / "rules/tests"


def numbers_after(word, paths):
    return re.findall(rf"\b{word}: ?(\d+)", "".join(path.read_text() for path in paths))


class StarterRules(unittest.TestCase):
    def test_their_tests_pass(self):
        self.assertIn("7 passed, 0 failed, 0 errors, 0 skipped", succeed(HORNBILL, "test", TESTS))

    def test_every_rule_has_a_check(self):
        self.assertEqual(set(numbers_after("sid", ROOT.glob("rules/*.rules"))),
                         set(numbers_after("signature_id", TESTS.glob("*/test.yaml"))))

    def test_the_captures_are_up_to_date(self):
        def captures(top):
            return {path.parent.name: path.read_bytes() for path in top.glob("*/input.pcap")}

        fresh = new_directory()
        succeed(sys.executable, ROOT / "qa/make-starter-captures", fresh)
        self.assertTrue(captures(fresh) == captures(TESTS), "run qa/make-starter-captures")

    @needs_shared
    def test_only_true_findings_in_real_traffic(self):
        run = hornbill(*STARTER_RULES, "-k", "none", "-r", shared_capture("mixed-1"))
        # Three passwords in the clear, and an executable.
        self.assertCountEqual(run.sids(), [1000201, 1000203, 1000204, 1000301])

    def test_the_sample_tells_its_story(self):
        self.assertCountEqual(hornbill(*STARTER_RULES, "-r", sample()).sids(),
                              [1000101, 1000002, 1000107, 1000001, 1000013, 1000501, 1000302,
                               1000301, 1000401])
