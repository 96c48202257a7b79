"""`qa/check install`: the latest commit, built and installed in each way that a user might.

All three builds are two directories below their sources, so that they can share a ccache.
"""

import os
import shutil
import subprocess
import unittest

from harness import ROOT, new_directory, succeed
from installed import assert_inspects_a_capture

JOBS = str(len(os.sched_getaffinity(0)))
FLAGS = os.environ.get("CXXFLAGS", "-O0")


def clone():
    checkout = new_directory() / "hornbill"
    succeed("git", "clone", "--quiet", ROOT.as_uri(), checkout)
    return checkout


def build(checkout, script, **environment):
    done = subprocess.run(
        ["sh", "-ec", script], cwd=checkout, check=False, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        env={**os.environ, "CXXFLAGS": FLAGS, "MAKEFLAGS": f"-j{JOBS}", **environment})
    if done.returncode != 0:
        raise AssertionError(done.stdout[-4000:])


class Packaging(unittest.TestCase):
    def test_clone_with_a_prefix(self):
        checkout, prefix = clone(), new_directory()
        build(checkout, "./autogen.sh; mkdir -p build/own; cd build/own\n"
                        f"../../configure --prefix={prefix} --enable-suricata-link; make install\n"
                        f"make install DESTDIR={prefix}/again\n"
                        f"rm {prefix}/again{prefix}/bin/suricata\n"
                        f"echo theirs >{prefix}/again{prefix}/bin/suricata\n"
                        f"make install DESTDIR={prefix}/again")
        shutil.rmtree(checkout)
        assert_inspects_a_capture(self, prefix)
        self.assertEqual((prefix / f"again{prefix}/bin/suricata").read_text(), "theirs\n")
        # suricata-update writes where the program reads, with the configuration or without.
        program = prefix / "bin/suricata"
        self.assertRegex(succeed(program, "--build-info"), f"--localstatedir +{prefix}/var\n")
        for config in ([], ["-c", prefix / "etc/suricata/suricata.yaml"]):
            self.assertIn(f"default-rule-path = {prefix}/var/lib/suricata/rules\n",
                          succeed(program, *config, "--dump-config"))

    def test_debian_package(self):
        checkout, root = clone(), new_directory()
        build(checkout, "unset CXXFLAGS; dpkg-buildpackage --build=binary --no-sign",
              DEB_BUILD_OPTIONS=f"nocheck noautodbgsym parallel={JOBS}",
              DEB_CXXFLAGS_SET=FLAGS, DEB_CPPFLAGS_SET="")
        package, = checkout.parent.glob("hornbill_*.deb")
        library, = checkout.parent.glob("libhornbill-dev_*.deb")
        self.assertIn("include/hornbill.h", succeed("dpkg-deb", "--contents", library))
        shutil.rmtree(checkout)
        self.assertIn("libpcre2", succeed("dpkg-deb", "--field", package, "Depends"))
        succeed("dpkg-deb", "--extract", package, root)
        assert_inspects_a_capture(self, root / "usr")
        self.assertIn("ExecStart=/usr/bin/hornbill -c /etc/suricata/suricata.yaml",
                      (root / "lib/systemd/system/hornbill.service").read_text())

        def configure():
            succeed("sh", ROOT / "debian/hornbill.postinst", "configure",
                    env={**os.environ, "DPKG_ROOT": str(root)})

        config = root / "etc/suricata/suricata.yaml"
        self.assertFalse(config.exists() or (root / "usr/bin/suricata").exists())
        configure()
        self.assertIn("HOME_NET", config.read_text())
        config.write_text("theirs")
        configure()
        self.assertEqual(config.read_text(), "theirs")

    def test_distcheck(self):
        checkout = clone()
        build(checkout, "./autogen.sh; ./configure; make distcheck")
        self.assertEqual(len(list(checkout.glob("hornbill-*.tar.gz"))), 1)
