"""What Suricata's tools ask of the program."""

import hashlib
import re
import shutil
import unittest

from harness import HORNBILL, ROOT, execute, hornbill, new_directory, sample, write

RULES = """\
alert dns $HOME_NET any -> any any (msg:"a"; dns.query; content:"example"; sid:1;)
alert tls any any -> any any (msg:"b"; ja3.string; content:"771"; sid:2;)
alert ssh any any -> any any (msg:"c"; sid:3;)
alert tcp $UNDEFINED any -> any any (msg:"d"; sid:4;)
"""
INDUSTRIAL_RULES = """\
alert modbus any any -> any any (msg:"e"; modbus:access write; sid:5;)
alert dnp3 any any -> any any (msg:"f"; app-layer-event:dnp3.flooded; sid:6;)
alert enip any any -> any any (msg:"g"; cip_service:5; sid:7;)
"""


def listed(option, *arguments):
    title, *lines = hornbill(option, *arguments).stdout.splitlines()
    assert title.startswith("=========Supported App Layer"), title
    return lines


class Information(unittest.TestCase):
    def test_version_is_one_line(self):
        run = hornbill("-V")
        self.assertRegex(run.stdout,
                         r"\AThis is Suricata version 8\.0\.6 compatible: hornbill \S+\n\Z")
        self.assertEqual(run.stderr, "")

    def test_build_info(self):
        text = hornbill("--build-info").stdout
        self.assertTrue(text.startswith(hornbill("-V").stdout))
        self.assertRegex(text, r"\nFeatures: .*\bHAVE_NSS\b")
        self.assertEqual(re.findall(r"(?m)^ *--(\w+) +/\S*$", text),
                         ["prefix", "sysconfdir", "localstatedir", "datarootdir"])

    def test_dump_config(self):
        config = write("a.yaml", "outputs:\n- fast: {enabled: yes}\nrule-files: [a, b]\n")
        self.assertEqual(hornbill("-c", config, "--dump-c", "--set", "runmode=single")
                         .stdout.splitlines()[:7],
                         ["outputs = (null)", "outputs.0 = fast", "outputs.0.fast = (null)",
                          "outputs.0.fast.enabled = yes",
                          "rule-files = (null)", "rule-files.0 = a", "rule-files.1 = b"])

    def test_protocols_follow_the_configuration(self):
        self.assertLess({"http", "dns", "ssh"}, set(listed("--list-app-layer-proto")))
        self.assertNotIn("ssh", listed("--list-app-layer-protos",
                                       "--set", "app-layer.protocols.ssh.enabled=no"))

    def test_every_listed_hook_and_frame_loads(self):
        hooks, frames = listed("--list-app-layer-hooks"), listed("--list-app-layer-frames")
        self.assertIn("http1:request_line", hooks)
        self.assertIn("udp: dns.pdu", frames)
        rules = [f"alert {hook} any any -> any any (" for hook in hooks]
        rules += ['alert {} any any -> any any (frame:{}; content:"a"; '.format(*frame.split(": "))
                  for frame in frames]
        text = "".join(f"{rule}sid:{sid};)\n" for sid, rule in enumerate(rules, start=1))
        self.assertIn(f"{len(rules)} rules loaded",
                      hornbill("-T", "-S", write("a.rules", text)).stdout)

    def test_keywords_as_csv(self):
        header, *rows = hornbill("--list-keywords=csv").stdout.splitlines()
        self.assertEqual(header, "name;description;app layer;features;documentation")
        self.assertIn("http.uri", [row.split(";")[0] for row in rows])

    def test_run_modes(self):
        modes = {line.split()[0] for line in hornbill("--list-runmodes").stdout.splitlines()}
        self.assertLess({"single", "autofp", "workers"}, modes)


@unittest.skipUnless(shutil.which("suricata-update"), "suricata-update is absent")
class SuricataUpdate(unittest.TestCase):
    def update(self, rules, industrial="no"):
        data = new_directory()
        source = write("source.rules", rules)
        url = f"file://{source}"
        # Offline, it takes each source from its cache.
        cache = data / "update/cache"
        cache.mkdir(parents=True)
        shutil.copy(source, cache / f"{hashlib.md5(url.encode()).hexdigest()}-{source.name}")
        usual = re.sub(r"(?m)^( +(modbus|dnp3|enip): \{enabled:) no", rf"\1 {industrial}",
                       (ROOT / "suricata.yaml").read_text())
        config = write("suricata.yaml", usual + "app-layer.protocols.ssh.enabled: no\n")
        settings = write("update.yaml", f"dist-rule-directory: {new_directory()}\n")
        done = execute("suricata-update", "--suricata", HORNBILL, "--suricata-conf", config,
                       "--config", settings, "--data-dir", data, "--output", data / "rules",
                       "--url", url, "--offline", "--no-reload")
        return done, data / "rules/suricata.rules"

    def test_runs_through_to_its_own_check(self):
        done, merged = self.update(RULES)
        said = done.stdout + done.stderr
        self.assertEqual(done.returncode, 0, said)
        for step in ("Found Suricata version 8.0.6", "Testing with suricata -T", "2 rules loaded"):
            self.assertIn(step, said)
        self.assertNotRegex(said, "Failed to parse|not found in build-info")
        # It has read the features, the disabled protocol and the variables.
        self.assertEqual(re.findall(r"(?m)^alert.*sid:(\d)", merged.read_text()), ["1", "2"])
        self.assertIn(1, hornbill("-S", merged, "-r", sample(),
                                  "--set", "vars.address-groups.HOME_NET=any",
                                  "--set", "vars.address-groups.EXTERNAL_NET=any").sids())

    def test_industrial_rules_follow_their_protocols(self):
        for switch, sids in (("no", ["1", "2"]), ("yes", ["1", "2", "5", "6", "7"])):
            done, merged = self.update(RULES + INDUSTRIAL_RULES, industrial=switch)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            self.assertEqual(re.findall(r"(?m)^alert.*sid:(\d)", merged.read_text()), sids)

    def test_a_bad_rule_fails_its_check(self):
        done, _ = self.update(RULES + 'alert tcp any any -> any any (msg:"e"; oops; sid:5;)\n')
        self.assertEqual(done.returncode, 1)
        self.assertIn("Suricata test failed", done.stdout + done.stderr)
