"""What any installation of Hornbill must be able to do."""

import re
import shutil

from harness import execute, new_directory, sample, succeed


def assert_inspects_a_capture(test, prefix):
    """As a new user would: with no flags, and then as the hint says."""
    program, here = prefix / "bin/hornbill", new_directory()
    shutil.copy(sample(), here / "a.pcap")
    hint = execute(program, "-r", "a.pcap", "--set", f"default-rule-path={here}", cwd=here).stderr
    rules = re.search("-S '(.*?)'", hint)[1]
    test.assertEqual(rules, f"{prefix.resolve()}/share/hornbill/rules/*.rules")
    succeed(program, "-r", "a.pcap", "-S", rules, "-l", "out", cwd=here)
    test.assertIn("[**]", (here / "out/fast.log").read_text())
