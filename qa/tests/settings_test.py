"""The table of settings, as users meet it."""

import os
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import (HORNBILL, ROOT, STARTER_RULES, STOCK_CONFIG, execute, hornbill, needs_shared,
                     new_directory, sample, write)

# Any text may name a file or a header. Ports count only for a transport that the protocol uses, and
# DNS uses both.
UNCHECKED = re.compile(r"((rule|ioc|reputation)-files|\.custom|-schemes|\.scripts)$|\.directories\."
                       r"|\.key-log$|protocols\.(?!dns).*\.detection-ports")


def rows(*uses):
    """The key and the values of each row, with a name or a position for each `*`."""
    lines = (line.split("\t") for line in hornbill("--list-settings").stdout.splitlines())
    return {key.replace("outputs.*", "outputs").replace("types.*", "types")
               .replace("config.*.*", "config.some").replace("*", "0"): values
            for key, use, values, _, _ in lines if use in uses}


def config(yaml):
    return "-c", write("my.yaml", yaml)


def warnings(*arguments):
    return hornbill("--dump-config", *arguments).stderr.splitlines()


def dumped(*arguments):
    run = hornbill("--dump-config", *arguments)
    return dict(line.split(" = ") for line in run.stdout.splitlines()), run.stderr


class FaultyValues(unittest.TestCase):
    maxDiff = None

    def assert_all_are_refused(self, assignments):
        logs = new_directory()
        old_logs = {name: "old\n" for name in ("eve.json", "fast.log", "stats.log")}
        for name, text in old_logs.items():
            (logs / name).write_text(text)
        common = [HORNBILL, "-l", logs, "-S", write("no.rules", ""),
                  "--set", "outputs.eve-log.append=no", "--set", "outputs.fast.append=no"]
        modes = (["-T"], ["-r", sample()])

        def is_refused(key):
            runs = (execute(*common, *mode, "--set", assignments[key]) for mode in modes)
            return all(run.returncode == 1 and key.split(".")[-1] in run.stderr for run in runs)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            refused = pool.map(is_refused, assignments)
            self.assertEqual([key for key, done in zip(assignments, refused) if not done], [])
        self.assertEqual({path.name: path.read_text() for path in logs.iterdir()}, old_logs)

    def test_each_row_refuses_one_before_a_log_is_touched(self):
        faults = {key: f"{key}.0=in a list" if values == "text" else f"{key}=?!"
                  for key, values in rows("value", "tree").items() if not UNCHECKED.search(key)}
        faults["vars"] = "vars.address-groups.HOME_NET=?!"
        faults["host-os-policy"] = "host-os-policy.linux=?!"
        self.assertGreater(len(faults), 400)
        self.assert_all_are_refused(faults)

    def test_what_is_unsafe_is_refused(self):
        unsafe = {key: f"{key}.enabled=yes" if key.startswith("outputs") else f"{key}=yes"
                  for key in rows("unsafe")}
        self.assertLess({"firewall.enabled", "plugins", "outputs.alert-pf"}, set(unsafe))
        self.assert_all_are_refused(unsafe)


class Keys(unittest.TestCase):
    def test_reference_is_current(self):
        self.assertEqual((ROOT / "doc/settings.md").read_text(encoding="utf-8"),
                         hornbill("--list-settings=markdown").stdout,
                         "run: build/hornbill --list-settings=markdown >doc/settings.md")

    def test_built_in_keys_are_known(self):
        self.assertEqual(warnings(), [])

    @needs_shared
    def test_stock_keys_are_known(self):
        self.assertEqual(warnings(*STOCK_CONFIG), [])

    def test_unknown_key_in_a_file_gets_one_warning(self):
        run = hornbill(*config("stream:\n  memcap: 1gb\n  midsteam: yes\n"), *STARTER_RULES, "-T")
        warning, = (line for line in run.stderr.splitlines() if "midst" in line)
        self.assertIn("my.yaml:3: stream.midsteam changes nothing; did you mean stream.midstream?",
                      warning)

    def test_misspelt_key(self):
        for wrong, right in {
            "flow.midstream": "stream.midstream",
            "steam.reasembly.depth": "stream.reassembly.depth",
            "midsteam": "stream.midstream",
            "HOME_NET": "vars.address-groups.HOME_NET",
            "vars.HOME_NET": "vars.address-groups.HOME_NET",
            "vars.address-groups.HOMENET": "vars.address-groups.HOME_NET",
            "community-id": "outputs.eve-log.community-id",
            "outputs.0.eve-log.community-id": "outputs.eve-log.community-id",
            "outputs.1.eve-log.types.0.alert.paylod": "outputs.1.eve-log.types.0.alert.payload",
            "app-layer.protocols.ssh": "app-layer.protocols.ssh.enabled",
        }.items():
            with self.subTest(wrong):
                self.assertEqual(
                    warnings("--set", f"{wrong}=any"),
                    [f"hornbill: warning: --set {wrong} changes nothing; did you mean {right}?"])

    def test_warnings_reach_the_log_of_messages(self):
        run = hornbill(*STARTER_RULES, "-r", sample(), "--set", "colours.dark=1",
                       "--set", "logging.outputs.file.enabled=yes")
        self.assertIn("no section or setting colours", (run.logs / "suricata.log").read_text())

    def test_names_stand_for_positions(self):
        run = hornbill(*STARTER_RULES, "-r", sample(), "--set", "outputs.eve-log.community-id=yes",
                       "--set", "outputs.eve-log.types.netflow.enabled=yes")
        self.assertIn("community_id", run.events("netflow")[0])

    def test_old_spellings(self):
        for yaml, key, value in (
            ("outputs: [eve-log: {type: syslog}]", "outputs.0.eve-log.filetype", "syslog"),
            ("outputs: [eve-log: {types: [ikev2]}]", "outputs.0.eve-log.types.0", "ike"),
            ("libhtp.default-config.personality: IIS_7_0",
             "app-layer.protocols.http.libhtp.default-config.personality", "IIS_7_0"),
            ("detect-engine: [profile: low, inspection-recursion-limit: 9]",
             "detect.inspection-recursion-limit", "9"),
            ("stream.checksum-validation: none", "stream.checksum-validation", "no"),
            ("capture.checksum-validation: none\nstream.checksum-validation: yes",
             "stream.checksum-validation", "no"),
            ("runmode: worker", "runmode", "workers"),
        ):
            with self.subTest(yaml):
                settings, said = dumped(*config(yaml))
                self.assertEqual((settings.get(key), said), (value, ""))
        settings, _ = dumped(*config("capture.checksum-validation: none"), "-k", "all")
        self.assertEqual(settings["stream.checksum-validation"], "true")

    def test_include_of_a_bare_list(self):
        files = write("files.yaml", "- a.rules")
        settings, said = dumped(*config(f"rule-files:\n  include: {files}"))
        self.assertEqual((settings["rule-files.0"], said), ("a.rules", ""))
        settings, said = dumped(*config(f"runmode: single\ninclude: {files}"))
        self.assertEqual(settings["runmode"], "single")
        self.assertIn("files.yaml:1: (a list without a key) changes nothing", said)

    def test_numbers_in_options_are_decimal(self):
        self.assertIn("W#10", execute(HORNBILL, "layout", "--json", "--threads", "010").stdout)
