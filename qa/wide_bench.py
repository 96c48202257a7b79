"""The wide mode of qa/bench: each feature through each way that users call it, and slow corners.

A row is a line of ROWS. In its options, {name} is the path of one of the INPUTS, and {inputs}
their directory.
"""

import contextlib
import fnmatch
import gzip
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import wide_inputs
from growth_bench import ten_times_as_long
from hosts import can_make_hosts
from live_bench import Sensor, Traffic
from timing import Timing, bring_into_page_cache, running, timed
from wide_inputs import CAPTURES, INPUTS, ROOT, SHARED

Command = list[str]


@dataclass(frozen=True)
class Program:
    command: Command  # with the usual options, -S among them
    isolation: Command  # what runs it when it reads files
    is_peer: bool = False


# The ways to call a program. Each gets a capture, and an empty directory for the logs.
Way = Callable[[Program, Path, Path], Timing]


def from_file(program: Program, capture: Path, logs: Path) -> Timing:
    return timed([*program.isolation, *program.command, "-r", str(capture), "-l", str(logs)], logs)


def from_pipe(program: Program, capture: Path, logs: Path) -> Timing:
    with subprocess.Popen(["cat", capture], stdout=subprocess.PIPE) as cat:
        return timed([*program.command, "-r", "-", "-l", str(logs)], logs, stdin=cat.stdout)


def packed_by(tool: str) -> Way:
    def way(program: Program, capture: Path, logs: Path) -> Timing:
        packed = capture.with_name(f"{capture.name}.{tool}")
        if not packed.exists():
            with capture.open("rb") as plain, packed.with_suffix(".part").open("wb") as part:
                subprocess.run([tool, "-1", "-c"], stdin=plain, stdout=part, check=True)
            packed.with_suffix(".part").rename(packed)
        bring_into_page_cache(packed)
        return from_file(program, packed, logs)
    return way


def on_one_core(program: Program, capture: Path, logs: Path) -> Timing:
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *program.isolation]
    return from_file(replace(program, isolation=pinned), capture, logs)


def in_batch_mode(program: Program, capture: Path, logs: Path) -> Timing:
    def ask(**request: Any) -> Any:
        control.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(control.recv(1 << 16)).get("message")

    path = str(logs / "control")
    command = [*program.isolation, *program.command, f"--unix-socket={path}", "-l", str(logs)]
    start = time.perf_counter()
    with running(command, logs) as timing, socket.socket(socket.AF_UNIX) as control:
        while control.connect_ex(path) != 0:
            if time.perf_counter() > start + 600:
                raise TimeoutError(f"{path} does not answer")
            time.sleep(0.01)
        ask(version="0.2")
        ask(command="pcap-file", arguments={"filename": str(capture), "output-dir": str(logs)})
        while ask(command="pcap-file-number") or ask(command="pcap-current") != "None":
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        ask(command="shutdown")
    return replace(timing, seconds=seconds)


def live(program: Program, capture: Path, _logs: Path) -> Timing:
    """The CPU time for 50,000 packets a second."""
    with contextlib.ExitStack() as cleanup:
        sensor = Sensor(program.command[0], program.command, cleanup)
        trial = sensor.trial(Traffic(capture, 250), 50_000)
    return Timing(trial.cpu_seconds)


def subcommand(*words: str, statuses: Sequence[int] = (0,)) -> Way:
    """One that takes the options of a run."""
    def way(program: Program, capture: Path, logs: Path) -> Timing:
        binary, *options = program.command
        return timed([binary, *words, "-r", str(capture), *options], logs, statuses=statuses)
    return way


def hunting(program: Program, capture: Path, logs: Path) -> Timing:
    binary, *options = program.command
    return timed(["env", f"XDG_CACHE_HOME={logs}", binary, "hunt", capture, *options,
                  "-l", logs / "found"], logs)


def testing_rules(program: Program, _capture: Path, logs: Path) -> Timing:
    return timed([program.command[0], "test", ROOT / "rules/tests"], logs)


def on_logs(*words: str) -> Way:
    """One that reads the logs of a run, which is not timed."""
    def way(program: Program, capture: Path, logs: Path) -> Timing:
        from_file(program, capture, logs)
        return timed([program.command[0], *words, str(logs)], logs)
    return way


@dataclass(frozen=True)
class Row:
    name: str
    options: str = ""  # a word with = is a setting
    way: Way = from_file
    capture: str = "mixed"  # a workload, one of CAPTURES, or `alerts`
    rules: str | None = None  # one of INPUTS, in place of ET Open
    peer: bool = True  # whether Suricata has the feature
    tool: str | None = None  # a program without which it is skipped


# Suricata's --set takes only positions, so these are those of the shared suricata.yaml.
EVE = "outputs.1.eve-log"
FILES = f"{EVE}.types.7.files"
NARROW = "vars.address-groups.HOME_NET=192.168.1.0/24"
ANY = "vars.address-groups.HOME_NET=any vars.address-groups.EXTERNAL_NET=any"

ROWS = [
    Row("file"),
    Row("one-core", "--runmode single", on_one_core),
    Row("home-narrow", NARROW),
    Row("home-any", ANY),
    Row("ips", "--simulate-ips"),
    Row("hashes", f"{FILES}.force-hash.0=md5 {FILES}.force-hash.1=sha256", capture="web"),
    Row("magic", f"{FILES}.force-magic=yes", capture="web"),

    Row("stdin", way=from_pipe, peer=False),
    *(Row(tool, way=packed_by(tool), peer=False, tool=tool)
      for tool in ("gzip", "zstd", "xz", "bzip2", "lz4")),
    Row("batch", way=in_batch_mode),
    Row("explain", way=subcommand("explain", "2016537", statuses=(0, 1)), peer=False),
    Row("report", way=on_logs("report"), peer=False),
    Row("carve", way=subcommand("carve", "--alerts", "-o", "flows.pcapng", statuses=(0, 1)),
        peer=False),
    Row("hunt", way=hunting, peer=False),
    Row("test", way=testing_rules, capture="ping", peer=False),
    Row("ioc", "--ioc {indicators}", peer=False),
    Row("extract-files", "--extract-files", capture="web", peer=False),
    Row("decrypt", "--tls-keys {inputs}/keys", capture="tls", peer=False),

    *(Row(f"traffic-{name}", capture=name) for name in ("alerts", "downloads", "flows", "scan")),
    *(Row(f"rules-{name}", rules=name) for name in ("starter", "events")),

    Row("lua-rule", "security.lua.allow-rules=yes default-rule-path={inputs}", capture="small",
        rules="scripted"),
    Row("lua-output", "outputs.9.lua.enabled=yes outputs.9.lua.scripts.0={lua_output}",
        capture="small"),
    Row("eve-payloads", f"{EVE}.types.0.alert.payload=yes {EVE}.types.0.alert.packet=yes "
                        f"{EVE}.types.0.alert.http-body=yes"),
    Row("eve-frames", f"{EVE}.types.1.frame.enabled=yes"),
    Row("tls-store", "outputs.2.tls-store.enabled=yes"),
    Row("pcap-log", "outputs.3.pcap-log.enabled=yes"),
    Row("alert-debug", "outputs.4.alert-debug.enabled=yes"),
    Row("file-store", "outputs.6.file-store.enabled=yes outputs.6.file-store.force-filestore=yes",
        capture="web"),
    Row("tcp-data", "outputs.7.tcp-data.enabled=yes", capture="web"),
    Row("http-body-data", "outputs.8.http-body-data.enabled=yes", capture="web"),

    Row("rules-hosts", NARROW, capture="flows", rules="to_hosts"),
    Row("rules-hosts-any", ANY, capture="flows", rules="to_hosts"),
    *(Row(f"rules-{name.replace('_', '-')}", NARROW, capture="flows", rules=name)
      for name in ("both_ways", "to_ports", "one_literal", "second_literal", "other_buffer",
                   "frames", "regexes")),
    Row("shared-sizes", capture="small", rules="sizes"),
    Row("shared-variable", "--include {variable}", capture="flows", rules="on_variable"),
    Row("shared-near-variable", "--include {variable}", capture="flows", rules="near_variable"),
    Row("shared-suppress", "threshold-file={suppressions}"),
    Row("shared-threshold", "threshold-file={thresholds}"),
    *(Row(f"open-{name}", capture=name)
      for name in ("http2", "http", "dns", "smb", "mqtt", "ldap")),
    Row("open-modbus", "app-layer.protocols.modbus.enabled=yes", capture="modbus"),
    Row("live", way=live),  # last, as its traffic stays in this process and would count as memory
]


class Bench:
    def __init__(self, scratch: Path, workload: Callable[[str], Path], packets: int,
                 runs: int) -> None:
        self._scratch, self._workload, self._packets, self._runs = scratch, workload, packets, runs
        self._timings: dict[tuple[object, ...], Timing] = {}
        for name, make in INPUTS.items():
            with (scratch / name).open("w", encoding="utf-8") as file:
                file.writelines(make())

    def measure(self, row: Row, program: Program) -> tuple[Timing, Timing]:
        """A run with nothing to inspect, and the whole run."""
        capture = self._capture(row.capture)
        program = self._given(program, row)
        if row.way is live:
            return Timing(), self._best(live, program, capture)
        ping = self._capture("ping")
        if not program.is_peer or row.way is not from_file:
            return self._best(row.way, program, ping), self._best(row.way, program, capture)
        modes = (replace(program, command=[*program.command, "--runmode", mode])
                 for mode in ("single", "autofp"))
        return self._best(from_file, program, ping), min(
            (self._best(from_file, each, capture) for each in modes),
            key=lambda timing: timing.after_loading)

    def _given(self, program: Program, row: Row) -> Program:
        command = list(program.command)
        if row.rules:
            command[command.index("-S") + 1] = str(self._scratch / row.rules)
        paths = {name: self._scratch / name for name in INPUTS}
        for word in row.options.split():
            command += ["--set"] * ("=" in word) + [word.format(inputs=self._scratch, **paths)]
        return replace(program, command=command)

    def _best(self, way: Way, program: Program, capture: Path) -> Timing:
        key = (way, capture, *program.command)
        if key not in self._timings:
            runs = [self._once(way, program, capture) for _ in range(self._runs)]
            self._timings[key] = min(runs, key=lambda timing: timing.after_loading)
        return self._timings[key]

    @staticmethod
    def _once(way: Way, program: Program, capture: Path) -> Timing:
        bring_into_page_cache(capture)
        with tempfile.TemporaryDirectory() as logs:
            return way(program, capture, Path(logs))

    def _capture(self, name: str) -> Path:
        path = self._scratch / f"{name}.pcap"
        if name == "alerts":
            if not path.exists():
                with gzip.open(SHARED / "traffic/rule-traffic.pcap.gz") as packed:
                    path.write_bytes(packed.read())
            return ten_times_as_long(path)
        if name not in CAPTURES:
            return self._workload(name)
        if not path.exists():
            # In a process of its own, since a child's peak memory is never below its parent's.
            subprocess.run([sys.executable, wide_inputs.__file__, name, str(self._packets), path],
                           cwd=self._scratch, check=True)
        return path


def pick_rows(patterns: Sequence[str]) -> list[Row]:
    names = [row.name for row in ROWS]
    for pattern in patterns:
        if not fnmatch.filter(names, pattern):
            sys.exit(f"no row is called {pattern}; there are: {' '.join(names)}")
    return [row for row in ROWS
            if any(fnmatch.fnmatch(row.name, pattern) for pattern in patterns or ["*"])]


def bench_wide(rows: Sequence[Row], own: Program, peer: Program | None, bench: Bench) -> None:
    def ratio(dividend: float | None, divisor: float | None) -> str:
        return f"{dividend / divisor:.2f}" if dividend and divisor else "-"

    def show(name: str, *cells: str) -> None:
        print(f"{name:<22}" + "".join(f"{cell:>10}" for cell in cells), flush=True)

    print(f"{'':22}{'Hornbill, in s and MB':>30}{'':10}{'times as fast':>20}{'times the':>10}")
    show("", "start-up", "packets", "memory", "against", "packets", "in all", "memory")
    for row in rows:
        if (row.tool and not shutil.which(row.tool)) or (row.way is live and not can_make_hosts()):
            show(row.name, "skipped")
            continue
        empty, whole = bench.measure(row, own)
        if peer and row.peer:
            against, (its_empty, its) = "peer", bench.measure(row, peer)
        elif row.way is live:  # CPU time, which is not to be compared with a file's seconds
            against, (its_empty, its) = "-", (Timing(), Timing())
        else:
            against, (its_empty, its) = "plain", bench.measure(Row("", capture=row.capture), own)
        packets = whole.packet_time(empty)
        its_total = min(its.loading, its_empty.loading) + its.after_loading
        show(row.name, f"{empty.seconds:.2f}", f"{packets or 0:.2f}",
             f"{whole.peak_megabytes:.0f}" if whole.peak_megabytes else "-", against,
             ratio(its.packet_time(its_empty), packets), ratio(its_total, whole.seconds),
             ratio(whole.peak_megabytes, its.peak_megabytes))
