"""The wide mode of qa/bench: each feature through each way that users call it, and slow corners.

A row is a line of ROWS. In its options, {name} is the path of a file that INPUTS makes, and
{inputs} their directory.
"""

import contextlib
import fnmatch
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from ipaddress import IPv4Address
from pathlib import Path
from typing import IO, Any

from hosts import can_make_hosts
from live_bench import Sensor, Traffic
from packets import Capture, dns_query, http_request, http_response, sized

Command = list[str]


@dataclass(frozen=True)
class Program:
    command: Command  # with the usual options, -S among them
    isolation: Command  # what runs it when it reads files
    is_peer: bool = False


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None


# The ways to call a program. Each gets a capture, and an empty directory for the logs.
Way = Callable[[Program, Path, Path], Cost]


@contextlib.contextmanager
def running(command: Command, logs: Path, stdin: IO[bytes] | None = None,
            statuses: Sequence[int] = (0,)) -> Iterator[list[float]]:
    """Gives a list, which afterwards holds the program's peak memory."""
    peak: list[float] = []
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen(command, cwd=logs, stdin=stdin, stdout=said, stderr=said)
        try:
            yield peak
        except BaseException:
            process.kill()
            raise
        finally:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            peak.append(usage.ru_maxrss * 1024 / 1e6)
            if process.returncode not in statuses:
                said.seek(0)
                sys.exit(f"`{' '.join(command)}` exits with {process.returncode}:\n"
                         + said.read().decode(errors="replace")[-2000:])


def timed(command: Command, logs: Path, **how: Any) -> Cost:
    start = time.perf_counter()
    with running(command, logs, **how) as peak:
        pass
    return Cost(time.perf_counter() - start, peak[0])


def from_file(program: Program, capture: Path, logs: Path) -> Cost:
    return timed([*program.isolation, *program.command, "-r", str(capture), "-l", str(logs)], logs)


def from_pipe(program: Program, capture: Path, logs: Path) -> Cost:
    with subprocess.Popen(["cat", capture], stdout=subprocess.PIPE) as cat:
        return timed([*program.command, "-r", "-", "-l", str(logs)], logs, stdin=cat.stdout)


def packed_by(tool: str) -> Way:
    def way(program: Program, capture: Path, logs: Path) -> Cost:
        packed = capture.with_name(f"{capture.name}.{tool}")
        if not packed.exists():
            with capture.open("rb") as plain, packed.with_suffix(".part").open("wb") as part:
                subprocess.run([tool, "-1", "-c"], stdin=plain, stdout=part, check=True)
            packed.with_suffix(".part").rename(packed)
        return from_file(program, packed, logs)
    return way


def on_one_core(program: Program, capture: Path, logs: Path) -> Cost:
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), *program.isolation]
    return from_file(replace(program, isolation=pinned), capture, logs)


def in_batch_mode(program: Program, capture: Path, logs: Path) -> Cost:
    def ask(**request: Any) -> Any:
        control.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(control.recv(1 << 16)).get("message")

    path = str(logs / "control")
    command = [*program.isolation, *program.command, f"--unix-socket={path}", "-l", str(logs)]
    start = time.perf_counter()
    with running(command, logs) as peak, socket.socket(socket.AF_UNIX) as control:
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
    return Cost(seconds, peak[0])


def live(program: Program, capture: Path, _logs: Path) -> Cost:
    """The CPU time for 50,000 packets a second."""
    with contextlib.ExitStack() as cleanup:
        sensor = Sensor(program.command[0], program.command, cleanup)
        trial = sensor.trial(Traffic(capture, 250), 50_000)
    return Cost(trial.cpu_seconds, None)


def subcommand(*words: str, statuses: Sequence[int] = (0,)) -> Way:
    """One that takes the options of a run."""
    def way(program: Program, capture: Path, logs: Path) -> Cost:
        binary, *options = program.command
        return timed([binary, *words, "-r", str(capture), *options], logs, statuses=statuses)
    return way


def on_logs(*words: str) -> Way:
    """One that reads the logs of a run, which is not timed."""
    def way(program: Program, capture: Path, logs: Path) -> Cost:
        from_file(program, capture, logs)
        return timed([program.command[0], *words, str(logs)], logs)
    return way


def address(number: int) -> IPv4Address:
    """No two are neighbours, and none is in any traffic."""
    return IPv4Address("100.64.0.0") + 2 * number


def rules(count: int, header: str, options: str = "") -> Iterator[str]:
    """Each has its own {n} and {address}, and {sizes} that overlap the others'."""
    for n in range(1, count + 1):
        sizes = f"{2000 + n % 9973}<>{20000 + n}"
        yield f"alert {header} ({options} sid:{n};)\n".format(n=n, address=address(n), sizes=sizes)


def lines(count: int, form: str) -> Iterator[str]:
    return (form.format(n=n, address=address(n)) + "\n" for n in range(1, count + 1))


LUA_RULE = """local packet = require("suricata.packet")
function init() return {} end
function match() return #packet.get():payload() == 1 and 1 or 0 end
"""
LUA_OUTPUT = """local dns = require("suricata.dns")
function init() return {protocol = "dns"} end
function setup() file = io.open(require("suricata.config").log_path() .. "/names.log", "w") end
function log() file:write(dns.get_tx():rrname() or "", "\\n") end
function deinit() file:close() end
"""

INPUTS: dict[str, Callable[[], Iterable[str]]] = {
    "to_hosts": lambda: rules(10_000, "ip $HOME_NET any -> {address} any"),
    "both_ways": lambda: rules(10_000, "ip $HOME_NET any <> {address} any"),
    "to_ports": lambda: rules(10_000, "tcp $HOME_NET any -> !$HOME_NET {n}", "flags:U;"),
    "one_literal": lambda: rules(10_000, "http $HOME_NET any -> {address} any",
                                 'http.uri; content:"/index";'),
    "second_literal": lambda: rules(10_000, "tcp any any -> any any",
                                    'content:"HTTP/1.1"; fast_pattern; content:"w{n}w";'),
    "sizes": lambda: rules(30_000, "udp any any -> any any", "dsize:{sizes};"),
    "on_variable": lambda: rules(500, "tcp $MANY any -> any {n}"),
    "near_variable": lambda: rules(500, "tcp [$MANY,!{address}] any -> any any"),
    "variable": lambda: ["%YAML 1.1\n---\nvars.address-groups.MANY: "
                         f"\"[{','.join(str(address(n)) for n in range(5000))}]\"\n"],
    "suppressions": lambda: lines(1000, "suppress gen_id 0, sig_id 0, track by_src, ip {address}"),
    "thresholds": lambda: lines(1000, "threshold gen_id 0, sig_id 0, type limit, track by_src, "
                                      "count {n}, seconds 60"),
    "scripted": lambda: rules(1, "udp any any -> any any", "lua:lua_rule;"),
    "lua_rule": lambda: [LUA_RULE],
    "lua_output": lambda: [LUA_OUTPUT],
}


def short_flows(capture: Capture, size: int) -> None:
    for n in range(size // 10):
        link = capture.between(f"192.168.1.{n % 250 + 1}", f"203.0.113.{n // 250 % 250 + 1}")
        link.http(http_request("/index.html"))


def pipelined(port: int, count: int, request: Callable[[int], bytes],
              response: Callable[[int], bytes],
              opening: bytes = b"") -> Callable[[Capture, int], None]:
    """Connections that keep `count` requests waiting, and answer one for each further one."""
    def make(capture: Capture, size: int) -> None:
        for _ in range(max(size // (16 * count), 1)):
            connection = capture.between("192.168.1.1", "203.0.113.1").tcp(port).client(opening)
            for n in range(1, 4 * count):
                connection.client(request(n))
                if n > count:
                    connection.server(response(n - count))
            connection.close()
    return make


def http2_headers(n: int, block: bytes) -> bytes:
    return len(block).to_bytes(3, "big") + struct.pack("!BBI", 1, 5, 2 * n - 1) + block


def smb2_lock(n: int, flags: int) -> bytes:
    header = struct.pack("<4sH6xH2xI4xQ4xIQ16x", b"\xfeSMB", 64, 10, flags, n, 1, 1)
    return sized(4, header + bytes(48))


def ldap_message(n: int, operation: bytes) -> bytes:
    return b"\x30" + sized(1, b"\x02" + sized(1, (0x10000 + n).to_bytes(3, "big")) + operation)


def modbus_write(n: int) -> bytes:
    return struct.pack("!H2xHBBHH", n, 6, 1, 6, 99, 7)


# Each takes about how many packets to make. The counts are just under the protocols' limits.
CAPTURES: dict[str, Callable[[Capture, int], None]] = {
    "ping": lambda capture, _: capture.between("192.0.2.1", "192.0.2.2").ping(),
    "flows": short_flows,
    "http2": pipelined(80, 3000, lambda n: http2_headers(n, b"\x82\x86\x84"),
                       lambda n: http2_headers(n, b"\x88"), b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"),
    "http": pipelined(80, 500, lambda n: http_request(f"/{n}"), lambda _: http_response()),
    "dns": pipelined(53, 4000, lambda n: sized(2, dns_query(f"n{n}.test")),
                     lambda n: sized(2, b"\0\1\x81" + dns_query(f"n{n}.test")[3:])),
    "smb": pipelined(445, 1000, lambda n: smb2_lock(n, 0), lambda n: smb2_lock(n, 1)),
    "mqtt": pipelined(1883, 1000, lambda n: b"\x32\5\0\1t" + n.to_bytes(2, "big"),
                      lambda n: b"\x40\2" + n.to_bytes(2, "big"),
                      b"\x10\x0c\0\4MQTT\4\2\0\x3c\0\0"),
    "ldap": pipelined(389, 250, lambda n: ldap_message(n, b"\x4a\4cn=a"),
                      lambda n: ldap_message(n, b"\x6b\7\x0a\1\0\4\0\4\0")),
    "modbus": pipelined(502, 490, modbus_write, modbus_write),
}


@dataclass(frozen=True)
class Row:
    name: str
    options: str = ""  # a word with = is a setting
    way: Way = from_file
    capture: str = "mixed"  # a workload, or one of CAPTURES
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
    Row("live", way=live),
    Row("explain", way=subcommand("explain", "2013028", statuses=(0, 1)), peer=False),
    Row("report", way=on_logs("report"), peer=False),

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
      for name in ("both_ways", "to_ports", "one_literal", "second_literal")),
    Row("shared-sizes", capture="small", rules="sizes"),
    Row("shared-variable", "--include {variable}", capture="flows", rules="on_variable"),
    Row("shared-near-variable", "--include {variable}", capture="flows", rules="near_variable"),
    Row("shared-suppress", "threshold-file={suppressions}"),
    Row("shared-threshold", "threshold-file={thresholds}"),
    *(Row(f"open-{name}", capture=name)
      for name in ("http2", "http", "dns", "smb", "mqtt", "ldap")),
    Row("open-modbus", "app-layer.protocols.modbus.enabled=yes", capture="modbus"),
]


class Bench:
    def __init__(self, scratch: Path, workload: Callable[[str], Path], packets: int,
                 runs: int) -> None:
        self._scratch, self._workload, self._packets, self._runs = scratch, workload, packets, runs
        self._costs: dict[tuple[object, ...], Cost] = {}
        for name, make in INPUTS.items():
            with (scratch / name).open("w", encoding="utf-8") as file:
                file.writelines(make())

    def measure(self, row: Row, program: Program) -> tuple[float, Cost]:
        """Its start-up, and the whole run."""
        command = list(program.command)
        if row.rules:
            command[command.index("-S") + 1] = str(self._scratch / row.rules)
        paths = {name: self._scratch / name for name in INPUTS}
        for word in row.options.split():
            command += ["--set"] * ("=" in word) + [word.format(inputs=self._scratch, **paths)]
        program = replace(program, command=command)
        if row.way is live:
            return 0, self._best(live, program, row.capture)
        if program.is_peer:
            program = replace(program, command=[*command, "--runmode", "single"])  # its faster
            self._once(from_file, program, self._capture("ping"))  # fills its Hyperscan cache
        start_up = self._best(row.way, program, "ping")
        return start_up.seconds, self._best(row.way, program, row.capture)

    def _best(self, way: Way, program: Program, capture: str) -> Cost:
        key = (way, capture, *program.command)
        if key not in self._costs:
            runs = [self._once(way, program, self._capture(capture)) for _ in range(self._runs)]
            self._costs[key] = min(runs, key=lambda cost: cost.seconds)
        return self._costs[key]

    @staticmethod
    def _once(way: Way, program: Program, capture: Path) -> Cost:
        with tempfile.TemporaryDirectory() as logs:
            return way(program, capture, Path(logs))

    def _capture(self, name: str) -> Path:
        if name not in CAPTURES:
            return self._workload(name)
        path = self._scratch / f"{name}.pcap"
        if not path.exists():
            # In a process of its own, since a child's peak memory is never below its parent's.
            subprocess.run([sys.executable, __file__, name, str(self._packets), path], check=True)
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
        # On a tiny workload, noise can make a run shorter than the start-up.
        if dividend is None or divisor is None or min(dividend, divisor) <= 0:
            return "-"
        return f"{dividend / divisor:.2f}"

    def show(name: str, *cells: str) -> None:
        print(f"{name:<22}" + "".join(f"{cell:>10}" for cell in cells), flush=True)

    print(f"{'':22}{'Hornbill, in s and MB':>30}{'':10}{'times as fast':>30}{'times the':>10}")
    show("", "start-up", "packets", "memory", "against", "start-up", "packets", "in all", "memory")
    for row in rows:
        if (row.tool and not shutil.which(row.tool)) or (row.way is live and not can_make_hosts()):
            show(row.name, "skipped")
            continue
        start, whole = bench.measure(row, own)
        if peer and row.peer:
            against, (its_start, its) = "peer", bench.measure(row, peer)
        elif row.way is live:  # CPU time, which is not to be compared with a file's seconds
            against, (its_start, its) = "-", (0, Cost(0, None))
        else:
            against, (its_start, its) = "plain", bench.measure(Row("", capture=row.capture), own)
        show(row.name, f"{start:.2f}", f"{whole.seconds - start:.2f}",
             f"{whole.megabytes:.0f}" if whole.megabytes else "-", against, ratio(its_start, start),
             ratio(its.seconds - its_start, whole.seconds - start),
             ratio(its.seconds, whole.seconds), ratio(whole.megabytes, its.megabytes))


if __name__ == "__main__":
    made = Capture()
    CAPTURES[sys.argv[1]](made, int(sys.argv[2]))
    Path(sys.argv[3]).write_bytes(made.pcap())
