"""`qa/check sanitizers`: the conformance cases, on a build with ASan and UBSan."""

import sys
import unittest

from harness import HORNBILL, ROOT, SHARED, SanitizedTest, needs_shared, succeed


@needs_shared
class Cases(SanitizedTest):
    def test_conformance(self):
        succeed(sys.executable, SHARED / "conformance/run", HORNBILL,
                "--expect", ROOT / "qa/conformance.txt")

    def test_files_as_users_save_them(self):
        succeed(sys.executable, SHARED / "conformance/run", HORNBILL, "--suite", SHARED / "field",
                "--area", "captures,text", "--min", "100")


class Build(unittest.TestCase):
    def test_has_the_sanitizers(self):
        symbols = succeed("nm", HORNBILL)
        self.assertTrue("__asan_init" in symbols and "__ubsan_handle_" in symbols)
