"""What the Suricata Language Server and Dalton rely on: messages, -T and --engine-analysis."""

import json
import os
import pty
import re
import subprocess
import unittest

from harness import HORNBILL, execute, hornbill, new_directory, write

TCP, HTTP = "alert tcp any any -> any any", "alert http any any -> any any"
BAD = f'{HTTP} (http.urii; content:"a"; sid:2;)'
RULES = f'{TCP} (content:"needle"; sid:1; rev:1.1;)\n\n{BAD}\n'


def logging_to(output):
    return ["-c", write("a.yaml", f"logging: {{outputs: [{output}]}}\n")]


def analyse(*rules, arguments=()):
    text = "".join(f"{rule} sid:{sid};)\n" for sid, rule in enumerate(rules, start=1))
    return hornbill("--engine-analysis", "-S", write("a.rules", text), *arguments)


def analysed(*rules):
    return [json.loads(line) for line in analyse(*rules).lines("rules.json")]


class Messages(unittest.TestCase):
    def test_json_names_the_module_and_the_line(self):
        rules = write("a.rules", RULES)
        run = hornbill("-T", "-S", rules, status=1, *logging_to(
            "console: {type: json}, file: {type: json, level: warning}"))
        self.assertEqual(json.loads(run.stdout)["log_level"], "Notice")
        for lines in (run.stderr.splitlines(), run.lines("suricata.log")):
            records = [json.loads(line) for line in lines]
            self.assertEqual([(each["log_level"], each["engine"]["module"]) for each in records],
                             [("Warning", "detect-parse"), ("Error", "detect-parse"),
                              ("Error", "detect"), ("Error", "suricata")])
            warning, cause, refusal, _ = (each["engine"] for each in records)
            self.assertIn("sid:1;", warning["statement"])
            self.assertNotIn("line", warning)
            self.assertRegex(cause["message"], "^the keyword 'http.urii' is unknown")
            self.assertEqual((cause["file"], cause["line_number"]), (str(rules), 3))
            self.assertEqual(refusal["message"],
                             f'error parsing signature "{BAD}" from file {rules} at line 3')

    def test_a_refusal_is_spelt_for_dalton_in_pipes_and_logs(self):
        run = hornbill("-T", "-S", write("a.rules", RULES), *logging_to("file: {}"), status=1)
        for text in (run.stderr, (run.logs / "suricata.log").read_text()):
            self.assertRegex(text, r"Error: \S+a\.rules:3: the keyword 'http\.urii'")

    def test_a_terminal_has_it_in_small_letters(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run([HORNBILL, "-T", "-S", write("a.rules", BAD)], stdout=subprocess.DEVNULL,
                       stderr=terminal, env={**os.environ, "TERM": "dumb"}, check=False)
        self.assertRegex(os.read(screen, 4096), rb"^hornbill: error: \S+a\.rules:1: ")

    def test_a_trial_leaves_no_log_in_the_directory_of_another_account(self):
        for owner in (os.geteuid(), 12345) if os.geteuid() == 0 else (os.geteuid(),):
            logs = new_directory()
            os.chown(logs, owner, -1)
            execute(HORNBILL, "-T", "-S", write("a.rules", BAD), *logging_to("file: {}"),
                    "--set", f"default-log-dir={logs}")
            self.assertEqual((logs / "suricata.log").exists(), owner == os.geteuid())


class Analysis(unittest.TestCase):
    def test_json_has_the_type_the_buffers_and_the_literal(self):
        rule = (f'{HTTP} (flow:to_server; http.method; content:"POST"; http.uri; content:"/a"; '
                'content:"Gate|2e|php"; nocase; pcre:"/x/"; urilen:9;')
        [found] = analysed(rule)
        self.assertEqual([found[key] for key in ("raw", "id", "gid", "type", "app_proto", "flags")],
                         [f"{rule} sid:1;)", 1, 1, "app_tx", "http", ["toserver", "prefilter"]])
        self.assertEqual({each["name"]: [match["name"] for match in each["matches"]]
                          for each in found["engines"] if each["app_proto"] == "http"},
                         {"http.method": ["content"], "http.uri": ["content", "content", "pcre"],
                          "urilen": ["urilen"]})
        self.assertEqual((found["mpm"]["buffer"], found["mpm"]["pattern"]),
                         ("http.uri", "Gate|2e|php"))
        self.assertNotIn("warnings", found)

    def test_each_rule_is_there_once_and_as_it_is_written(self):
        rules = ["alert ip 10.0.0.1 any <> any any (", f"{TCP} (flags:S;",
                 f'{TCP} (content:"abcd"; \\\n  depth:4;', f'drop{TCP[5:]} (content:"abcd";']
        found = analysed(*rules)
        self.assertEqual([each["type"] for each in found],
                         ["ip_only", "pkt", "pkt_stream", "stream"])
        self.assertEqual(found[2]["raw"], f'{TCP} (content:"abcd";   depth:4; sid:3;)')

    def test_the_literal_is_the_one_that_leads_here(self):
        cases = {
            f'{TCP} (content:"aaaaaaaaa"; content:"wxyz1";': "wxyz1",
            f'{TCP} (content:"qrstuvwxyz"; content:"abcd"; fast_pattern;': "abcd",
            f'{TCP} (content:"qrstuvwxyz"; content:"ab"; fast_pattern;': "qrstuvwxyz",
            f'{HTTP} (content:"qrstuvwxyz"; http.host; content:"abcd";': "abcd",
            'alert udp any any -> any 69 (content:"ab";': None,
            f'{TCP} (content:!"abcd";': None,
        }
        self.assertEqual([each.get("mpm", {}).get("pattern") for each in analysed(*cases)],
                         list(cases.values()))

    def test_warnings(self):
        cases = {
            f'{TCP} (byte_test:1,=,1,0;': ["no literal"],
            f'{TCP} (content:"q7";': ["so short"],
            f'{TCP} (content:"q7"; depth:2;': [],
            f'{HTTP} (http.header; content:"Mozilla/5.0";': ["common in ordinary traffic"],
            f'{HTTP} (http.stat_code; content:"404";': ["hardly varies"],
            f'{TCP} (pcre:"/a/";': ["no literal", "pcre has no content before"],
            f'{TCP} (pcre:"/a/"; content:"needle";': ["pcre has no content before"],
            f'{TCP} (content:"needle"; pcre:"/a/";': [],
            f'{TCP} (content:"|0d 0a|User-Agent: needle";': ["Use http.user_agent"],
            'alert dns any any -> any any (content:"needle";': ["a sticky buffer of dns"],
            f'{TCP} (flags:S;': [],
        }
        for (rule, wanted), found in zip(cases.items(), analysed(*cases), strict=True):
            self.assertRegex("\n".join(found.get("warnings", [])),
                             r"\A" + "\n".join(f".*{each}.*" for each in wanted) + r"\Z", rule)
        self.assertIn("leads 20 rules",
                      analysed(*[f'{TCP} (content:"needle";'] * 20)[0]["warnings"][0])

    def test_text_reports_have_refused_rules_too(self):
        run = analyse(f'{TCP} (content:"q\x1b"; nocase;', f"{TCP} (oops;")
        literals, rules = ((run.logs / f"rules_{name}.txt").read_text()
                           for name in ("fast_pattern", "analysis"))
        self.assertIn("matcher: payload\n        Flags: Nocase\n", literals)
        self.assertRegex(rules, r'(?i)Fast Pattern "q\\x1b" on "payload" buffer.\n    Warning: ')
        for text in (literals, rules):
            self.assertEqual(re.findall(r"== Sid: (\w+) ==", text), ["UNKNOWN", "1"])
            self.assertRegex(text, r"FAILURE: the keyword 'oops'.*\n.*\n    Line: 2\n")

    def test_a_script_is_listed_and_wants_a_literal(self):
        script = write("s.lua", "function init() return {} end function match() end")
        bare, led = analysed(f"{TCP} (lua:{script};", f'{TCP} (content:"needle"; lua:{script};')
        self.assertEqual([each["name"] for each in led["engines"]], ["payload", "lua"])
        self.assertNotIn("warnings", led)
        self.assertIn("its script is called for all", bare["warnings"][0])
        self.assertNotIn("notes", bare)

    def test_a_script_that_cannot_start_is_refused_like_any_rule(self):
        script = write("s.lua", "function init() return {} end function match() end\n"
                                "function thread_init() error('no') end")
        run = analyse(f"{TCP} (", f"alert tcp any 1 <> any any (lua:{script};",
                      arguments=logging_to("console: {type: json}"))
        cause, refusal = (json.loads(line)["engine"] for line in run.stderr.splitlines())
        self.assertEqual((cause["module"], cause["line_number"]), ("detect-parse", 2))
        self.assertIn("s.lua:2: no", cause["message"])
        self.assertRegex(refusal["message"], '^error parsing signature ".*sid:2;.* at line 2$')
        self.assertIn("1 rules analysed, 1 refused", run.stdout)

    def test_settings_choose_the_files(self):
        run = analyse(f"{TCP} (", arguments=("--set", "engine-analysis.rules=no"))
        self.assertEqual([path.name for path in run.logs.iterdir()], ["rules_fast_pattern.txt"])


class Options(unittest.TestCase):
    def test_features_follow_the_configuration(self):
        run = hornbill("--dump-features", "--set", "outputs.file-store.enabled=yes",
                       "--set", "app-layer.protocols.tls.ja4-fingerprints=no")
        self.assertEqual(re.findall(r"(?m)^provided feature name: (.*)$", run.stdout),
                         ["geoip", "ja3", "lua", "output::file-store"])

    def test_strict_keywords(self):
        options = ["classtype:nope;", "reference:nope,1;", "app-layer-event:http.nope;",
                   "classtype:unknown; classtype:misc-attack;",
                   "classtype:unknown; reference:cve,1;"]
        rules = write("a.rules", "".join(f"{HTTP} ({option} sid:{sid};)\n"
                                         for sid, option in enumerate(options, start=1)))
        hornbill("-T", "-S", rules)
        for value, lines in (("", "1234"), ("=all", "1234"), ("=classtype", "14"),
                             ("=reference,app-layer-event", "23")):
            said = hornbill("-T", "-S", rules, f"--strict-rule-keywords{value}", status=1).stderr
            self.assertEqual("".join(re.findall(r"Error: \S+a\.rules:(\d)", said)), lines)
        self.assertIn("expected all, or some of",
                      hornbill("-T", "--strict-rule-keywords=clastype", status=1).stderr)
