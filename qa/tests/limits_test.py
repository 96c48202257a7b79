"""Input past a limit is refused by name, and what a limit costs is put down to its rule."""

import re
import unittest

from harness import hornbill, new_directory, write
from packets import Capture

RULE = "alert udp any any -> any any ({}; sid:{};)\n"


def datagrams(*payloads):
    capture = Capture()
    for payload in payloads:
        capture.between("10.0.0.1", "192.0.2.1").udp(capture.new_port(), 7000, payload)
    return write("udp.pcap", capture.pcap())


class Refusals(unittest.TestCase):
    def assert_refused(self, flag, text, reason):
        self.assertRegex(hornbill("-T", flag, write("input", text), status=1).stderr[:2000], reason)

    def test_alias_bomb(self):
        lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
        self.assert_refused("-c", "\n".join(["a0: &a0 x", *lines]), "more than 250000 settings")

    def test_include_loop(self):
        directory = new_directory()
        (directory / "a.yaml").write_text("include: b.yaml\n")
        (directory / "b.yaml").write_text("include: a.yaml\n")
        self.assertIn("includes itself",
                      hornbill("-T", "-c", directory / "a.yaml", status=1).stderr)

    def test_include_bomb(self):
        directory = new_directory()
        (directory / "0.yaml").write_text("a: b\n")
        for n in range(1, 40):
            (directory / f"{n}.yaml").write_text(f"include: [{n - 1}.yaml, {n - 1}.yaml]\n")
        self.assertIn("more than 1000 files",
                      hornbill("-T", "-c", directory / "39.yaml", status=1).stderr)

    def test_deep_yaml(self):
        self.assert_refused("-c", "a: " + "[" * 100_000, "nested more than 64 deep")

    def test_deep_list_in_a_rule(self):
        nested = "[" * 9999 + "192.0.2.1" + "]" * 9999
        self.assert_refused("-S", f"alert ip {nested} any -> any any (sid:1;)", "64 deep")

    def test_long_rule(self):
        self.assert_refused("-S", RULE.format(f'content:"{"a" * (5 << 20)}"', 1), "limit of 4 MiB")

    def test_rule_with_many_keywords(self):
        self.assert_refused("-S", RULE.format("; ".join(['dns.query; content:"a"'] * 9999), 1),
                            "more than 1024 keywords")


class Costs(unittest.TestCase):
    RULES = (RULE.format('content:"plain"', 1) + RULE.format('content:"aaa"; pcre:"/(a+)+$/"', 2)
             + RULE.format('content:"never"', 3))

    def inspect(self, *options, **expectations):
        return hornbill("-S", write("a.rules", self.RULES), *options,
                        "-r", datagrams(b"plain", *[b"a" * 60 + b"!"] * 50, b"aaa"), **expectations)

    def test_a_regular_expression_that_gives_up_is_named(self):
        run = self.inspect()
        self.assertRegex(run.stderr, r"50 regular expressions were given up .*\(sid 2\)")
        self.assertRegex((run.logs / "stats.log").read_text(), r"pcre_limit_by_sid\.2 .* 50\n")

    def test_profile_lists_tries_and_matches_of_all_workers(self):
        shown = self.inspect("--profile-rules", "--threads", "3",
                             "--set", "autofp-scheduler=hash").stdout
        self.assertIn("2 of 3 rules were tried, 52 times", shown)
        self.assertCountEqual(re.findall(r"^ +(\d+) +(\d+) +(\d+) +[\d.]+ +[\d.]+%", shown, re.M),
                              [("2", "51", "1"), ("1", "1", "1")])

    def test_profile_is_as_long_as_asked(self):
        self.assertEqual(self.inspect("--profile-rules=1").stdout.count("%"), 1)
        self.assertNotIn("tried", self.inspect().stdout)

    def test_profile_needs_a_capture(self):
        self.assertIn("needs -r", hornbill("--profile-rules", "-T", status=1).stderr)
