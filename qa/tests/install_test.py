"""`make install` from build/, and the files that it installs."""

import json
import os
import re
import unittest

from harness import HORNBILL, ROOT, execute, hornbill, new_directory, succeed, write
from installed import assert_inspects_a_capture


def directory(name):
    return re.search(rf"--{name} +/(.*)", hornbill("--build-info").stdout)[1]


@unittest.skipUnless((HORNBILL.parent / "config.status").exists(), "the program is not in a build")
class MakeInstall(unittest.TestCase):
    def setUp(self):
        self.root = new_directory()
        self.prefix = self.root / directory("prefix")
        self.config = self.root / directory("sysconfdir") / "suricata/suricata.yaml"

    def make(self, target):
        succeed("make", "-C", HORNBILL.parent, target, f"DESTDIR={self.root}")

    def test_installs_all_and_uninstalls_it(self):
        self.make("install")
        assert_inspects_a_capture(self, self.prefix)
        self.assertEqual(hornbill("-c", self.config, "--dump-config").stdout.splitlines()[:-1],
                         hornbill("--dump-config").stdout.splitlines()[:-1])
        for name in ("man/man1/hornbill.1", "bash-completion/completions/hornbill",
                     "doc/hornbill/running.md"):
            self.assertTrue((self.prefix / "share" / name).is_file(), name)
        unit = (self.prefix / "lib/systemd/system/hornbill.service").read_text()
        self.assertIn(f"=/{directory('prefix')}/bin/hornbill -c /{directory('sysconfdir')}/", unit)
        self.make("uninstall")
        self.assertEqual([path for path in self.root.rglob("*") if not path.is_dir()], [])

    def test_example_builds_against_the_installed_library(self):
        self.make("install")
        self.assertEqual([path.name for path in self.root.rglob("*.h")], ["hornbill.h"])
        description, = self.root.rglob("hornbill.pc")
        flags = succeed("pkg-config", "--cflags", "--libs", "hornbill",
                        f"--define-variable=prefix={self.prefix}",
                        env={**os.environ, "PKG_CONFIG_PATH": str(description.parent)})
        source, = self.root.rglob("alerts.cpp")
        self.assertLess(len(source.read_text().splitlines()), 60)
        program, here = self.root / "alerts", new_directory()
        # Without the linker's plugin, as for another compiler than the library's.
        succeed("c++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-fno-lto", source,
                *flags.split(), "-o", program)

        alert, record, total = succeed(program, source.with_suffix(".rules"), cwd=here).splitlines()
        self.assertEqual((alert, total), ("sid 1: A greeting", "2 packets"))
        self.assertEqual(json.loads(record)["dest_ip"], "10.0.0.2")
        self.assertEqual(list(here.iterdir()), [])
        refused = execute(program, write("a.rules", "alert ip any any -> any any (typo; sid:1;)"))
        self.assertIn("typo", refused.stderr)
        absent = execute(program, here / "absent.rules")
        self.assertEqual((absent.returncode, absent.stdout), (1, ""))
        self.assertIn("absent.rules", absent.stderr)

    def test_leaves_an_installed_suricata_alone(self):
        theirs = [self.config, self.prefix / "bin/suricata"]
        for path in theirs:
            path.parent.mkdir(parents=True)
            path.write_text("theirs")
        for target in ("install", "uninstall"):
            self.make(target)
            self.assertEqual([path.read_text() for path in theirs], ["theirs", "theirs"])


class Companions(unittest.TestCase):
    def test_manual_page_is_well_formed_and_has_every_option(self):
        done = execute("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=999n",
                       ROOT / "etc/hornbill.1")
        self.assertEqual(done.stderr, "")
        options = re.findall(r"(?m)^  (-[-\w]+)", hornbill("--help").stdout)
        self.assertGreater(len(options), 30)
        self.assertEqual(set(options) - set(re.findall(r"(?<!\w)-[-\w]+", done.stdout)), set())

    def test_completion(self):
        script = '. "$0"; COMP_CWORD=$4; _hornbill "$1" "$2" "$3"; echo "${COMPREPLY[@]}"'
        for previous, word, place, expected in [
                ("hornbill", "rep", "1", "report"), ("hornbill", "--dump-c", "1", "--dump-config"),
                ("--runmode", "s", "2", "single"), ("--set", "stream.m", "2", "stream.midstream="),
                ("-r", "rep", "2", "")]:
            with self.subTest(word):
                self.assertEqual(succeed("bash", "-c", script, ROOT / "etc/completion/hornbill",
                                         HORNBILL, word, previous, place).strip(), expected)
