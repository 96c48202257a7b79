"""Runs the engine for the tests, in a scratch directory that goes when they end."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
HORNBILL = Path(os.environ.get("HORNBILL") or ROOT / "build/hornbill").resolve()
TIME_LIMIT_S = 300

STOCK_CONFIG = [
    "-c", SHARED / "config/suricata.yaml",
    "--set", f"classification-file={SHARED}/config/classification.config",
    "--set", f"reference-config-file={SHARED}/config/reference.config",
]
ET_OPEN = [*STOCK_CONFIG, "-S", SHARED / "rules/et-open/*.rules", "-k", "none"]
STARTER_RULES = ["-S", ROOT / "rules/*.rules"]

needs_shared = unittest.skipUnless(SHARED.is_dir(), "../shared is absent")

SCRATCH = Path(tempfile.mkdtemp(prefix="hornbill-tests-"))
atexit.register(shutil.rmtree, SCRATCH)


def new_directory():
    return Path(tempfile.mkdtemp(dir=SCRATCH))


def write(name, content):
    path = new_directory() / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def execute(*command, **options):
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace",
                          timeout=TIME_LIMIT_S, check=False, **options)


def succeed(*command, **options):
    """Runs a command that must exit with 0, and returns what it printed."""
    done = execute(*command, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command[0]} exits with {done.returncode}:\n"
                             f"{done.stdout}{done.stderr}")
    return done.stdout


class SanitizedTest(unittest.TestCase):
    """Fails on any report of a sanitizer, also from a run that was expected to fail."""

    def setUp(self):
        reports = new_directory()
        self.enterContext(mock.patch.dict(os.environ, {
            f"{name}_OPTIONS": f"log_path={reports}/report" for name in ("ASAN", "UBSAN", "TSAN")}))
        self.addCleanup(lambda: self.assertFalse(
            "".join(path.read_text(errors="replace") for path in reports.iterdir())[:8000]))
        super().setUp()


@dataclass
class Run:
    stdout: str
    stderr: str
    logs: Path

    def lines(self, name):
        return (self.logs / name).read_bytes().splitlines(keepends=True)

    def events(self, event_type=None):
        events = map(json.loads, self.lines("eve.json"))
        return [event for event in events if event_type in (None, event["event_type"])]

    def sids(self):
        return [event["alert"]["signature_id"] for event in self.events("alert")]


def hornbill(*arguments, status=0):
    """Runs the engine in a new directory, for its logs and data, and checks its exit status."""
    logs = new_directory()
    done = execute(HORNBILL, "-l", logs, "--data-dir", logs, *arguments, cwd=logs)
    if done.returncode != status:
        raise AssertionError(f"exit status {done.returncode}, not {status}:\n{done.stderr[-2000:]}")
    return Run(done.stdout, done.stderr, logs)


def assert_same_logs(expected, actual, also=()):
    """Compares bytes, stats events aside, and shows only the first difference."""
    for name in ("fast.log", "eve.json", *also):
        one, other = ([line for line in run.lines(name) if b'"event_type":"stats"' not in line]
                      for run in (expected, actual))
        if not one:
            raise AssertionError(f"{name} is empty, so comparing it shows nothing")
        for number, (wanted, found) in enumerate(zip([*one, b""], [*other, b""]), start=1):
            if wanted != found:
                raise AssertionError(f"{name} differs at record {number}:\n{wanted}\n{found}")


@functools.cache
def sample():
    path = new_directory() / "sample.pcap"
    succeed(sys.executable, ROOT / "qa/make-sample", path)
    return path


@functools.cache
def shared_capture(name):
    if name == "rule-traffic":
        return SHARED / "traffic/rule-traffic.pcap.gz"
    path = new_directory() / f"{name}.pcap"
    succeed(sys.executable, SHARED / "traffic/make-capture", "mixed", path, "--megabytes", "1")
    return path


@functools.cache
def reference_run(name):
    """The run that Suricata's reference output is of, on rule-traffic or mixed-1."""
    return hornbill(*ET_OPEN, "-r", shared_capture(name), "--runmode", "single")
