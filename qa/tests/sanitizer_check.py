"""`qa/check sanitizers`: conformance cases and damaged traffic, under ASan and UBSan."""

import sys
import unittest

from damage_test import SEEDS, assert_damage_is_repeatable, sound_captures
from harness import HORNBILL, ROOT, SHARED, SanitizedTest, needs_shared, succeed


@needs_shared
class Cases(SanitizedTest):
    def test_conformance(self):
        succeed(sys.executable, SHARED / "conformance/run", HORNBILL,
                "--expect", ROOT / "qa/conformance.txt")

    def test_files_as_users_save_them(self):
        succeed(sys.executable, SHARED / "conformance/run", HORNBILL, "--suite", SHARED / "field",
                "--area", "captures,text", "--min", "100")


class Damage(SanitizedTest):
    def test_shows_no_byte_that_was_never_written(self):
        for capture in sound_captures():
            for seed in SEEDS[:3]:
                with self.subTest(capture=capture.name, seed=seed):
                    assert_damage_is_repeatable(capture, seed)


class Build(unittest.TestCase):
    def test_has_the_sanitizers(self):
        symbols = succeed("nm", HORNBILL)
        self.assertTrue("__asan_init" in symbols and "__ubsan_handle_" in symbols)
