"""-S takes directories and archives, and may be repeated."""

import gzip
import io
import random
import tarfile
import unittest
import zipfile

from harness import HORNBILL, hornbill, new_directory, succeed, write
from packets import Capture, http_request, http_response


def rule(sid, options=""):
    return f"alert http any any -> any any (http.uri; content:\"/\"; {options} sid:{sid};)\n"


RULESET = {
    "rules/b.rules": rule(2, "http.host; dataset:isset,hosts,type string,load lists/hosts.lst;")
    + "alert http any any -> any any (filemd5:bad.md5; sid:3;)\n" + "#" + rule(4),
    "rules/a.rules": "\ufeff# Notes\r\n" + rule(1, "classtype:own; reference:own,7;"),
    "rules/._a.rules": "\0\5\26\7",
    "rules/classification.config": "config classification: own,Our own class,1\n",
    "rules/reference.config": "config reference: own https://example.com/\n",
    "rules/lists/hosts.lst": "d3d3LmV4YW1wbGUuY29t\n",
    "rules/bad.md5": "9dd4e461268c8034f5c8564e155c67a6\n",
    "rules/sid-msg.map": "1 || one\n",
}


def as_directory(members):
    root = new_directory()
    for name, text in members.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def as_tar(members, compression="gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        archive.add(as_directory(members), ".")
    return write("emerging.rules.tar.gz", data.getvalue())


def as_zip(members):
    path = new_directory() / "rules.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def request():
    capture = Capture()
    capture.between("10.0.0.5", "203.0.113.7").http(http_request(), http_response(b"x"))
    return ["-r", write("a.pcap", capture.pcap())]


class RuleArchives(unittest.TestCase):
    def test_rules_load_with_the_files_beside_them(self):
        folder = as_directory(RULESET)
        for rules in (folder, folder / "rules", as_tar(RULESET), as_tar(RULESET, ""),
                      as_tar(RULESET, "xz"), as_zip(RULESET)):
            with self.subTest(rules):
                run = hornbill(*request(), "-S", rules, "--set",
                               "outputs.eve-log.types.alert.metadata.rule.reference=yes")
                self.assertEqual((run.sids(), run.stderr), ([1, 2, 3], ""))
                alert = run.events("alert")[0]["alert"]
                self.assertEqual((alert["category"], alert["references"]),
                                 ("Our own class", ["https://example.com/7"]))

    def test_repeats_add_up_and_a_file_is_read_once(self):
        folder = as_directory({"a.rules": rule(1), "old/c.rules": rule(9)})
        run = hornbill(*request(), "-S", folder, "-S", as_tar({"b.rules": rule(2)}),
                       "-S", folder / "a.rules", "--init-errors-fatal")
        self.assertEqual(run.sids(), [1, 2])

    def test_messages_name_the_member_and_the_line(self):
        archive = as_tar({"rules/a.rules": rule(1) + rule(2, "nonsense;"),
                          "rules/b.rules": rule(3, "filemd5:b.md5;"), "rules/b.md5": "\nno\n"})
        errors = hornbill("-T", "-S", archive, status=1).stderr
        self.assertIn(f"{archive}/rules/a.rules:2:", errors)
        self.assertIn(f"{archive}/rules/b.md5: line 2", errors)

    def test_explain_finds_a_rule_that_is_commented_out(self):
        archive = as_tar(RULESET)
        self.assertIn(f"{archive}/rules/b.rules:3",
                      succeed(HORNBILL, "explain", "4", "-S", archive, *request()))

    @unittest.skipUnless("lua" in succeed(HORNBILL, "--dump-features").lower(), "Lua is absent")
    def test_a_script_in_an_archive(self):
        archive = as_tar({"a.rules": rule(1, "lua:yes.lua;"), "yes.lua":
                          "function init() return {} end function match() return 1 end"})
        self.assertEqual(hornbill(*request(), "-S", archive).sids(), [1])

    def test_what_holds_no_whole_ruleset_is_an_error(self):
        whole = as_tar({"a.rules": rule(1) + "#" + random.Random(1).randbytes(200_000).hex()})
        for rules, cause in [(new_directory(), "there is no file *.rules in"),
                             (as_tar({"README": "x"}), "there is no file *.rules in"),
                             (write("cut.tar.gz", whole.read_bytes()[:-50_000]), "cannot read"),
                             (write("a.rules.gz", gzip.compress(b"#")), "is no archive")]:
            with self.subTest(rules):
                errors = hornbill(*request(), "-S", rules, status=1).stderr
                self.assertIn(cause, errors)
                self.assertIn(str(rules), errors)
