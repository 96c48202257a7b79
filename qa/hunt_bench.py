"""The hunt mode of qa/bench: the same records as one run, and what a hunt costs besides."""

import gzip
import hashlib
import itertools
import json
import os
import random
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hosts import wait_for

STEP = re.compile(r"(\w+)-\d+ has taken ([\d.]+) s of CPU time")
ONLY_ALERTS = "outputs:\n  - eve-log:\n      enabled: yes\n      types: [alert]\n"
PEERS_SAMPLE = 100  # of the small captures; its time for each does not depend on their number


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float  # of the largest process
    digest: str  # of the records
    said: str

    def of_steps(self, *kinds: str) -> float:
        return sum(float(seconds) for kind, seconds in STEP.findall(self.said) if kind in kinds)


def measure(command: Iterable[str | Path], scratch: Path) -> Cost:
    with tempfile.TemporaryDirectory(dir=scratch) as logs, tempfile.TemporaryFile("w+") as said:
        start = time.perf_counter()
        process = subprocess.Popen([*command, "-v", "-l", logs], stdout=said, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        said.seek(0)
        if process.returncode != 0:
            sys.exit(f"hornbill exits with {process.returncode}:\n{said.read()[-2000:]}")
        digest = hashlib.sha256()
        for log in sorted([*Path(logs).glob("eve.json"), *Path(logs).glob("fast.log")]):
            with log.open("rb") as lines:
                for line in lines:
                    digest.update(b"" if b'"event_type":"stats"' in line else line)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6,
                    digest.hexdigest(), said.read())


def records_of(capture: Path) -> Iterator[bytes]:
    with capture.open("rb") as source:
        source.seek(24)
        while header := source.read(16):
            yield header + source.read(struct.unpack("<8xI4x", header)[0])


def cut(capture: Path, archive: Path, files: int, packets: int, compress: bool) -> list[Path]:
    """Into files of so many packets, with shuffled names and dates. Returns them in their order."""
    archive.mkdir()
    with capture.open("rb") as source:
        header = source.read(24)
    shuffle, records = random.Random(1), records_of(capture)
    paths = [archive / f"{name}.pcap" for name in shuffle.sample(range(files), files)]
    for place, path in enumerate(paths):
        with gzip.open(path, "wb", 1) if compress and place % 10 == 3 else path.open("wb") as out:
            out.write(header + b"".join(itertools.islice(records, packets)))
        os.utime(path, (0, shuffle.randrange(2**30)))
    return paths


def peers_seconds_for_each(peer: list[str], captures: list[Path], scratch: Path) -> float:
    """In its socket mode, once its rules are loaded."""
    path = scratch / "peer.socket"
    with subprocess.Popen([*peer, f"--unix-socket={path}", "-l", scratch],
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process, \
            socket.socket(socket.AF_UNIX) as connection:
        try:
            wait_for(lambda: connection.connect_ex(str(path)) == 0, "the peer's socket", 600)
            replies = connection.makefile()

            def ask(**request: object) -> object:
                connection.sendall(json.dumps(request).encode() + b"\n")
                reply = json.loads(replies.readline())
                if reply["return"] != "OK":
                    sys.exit(f"the peer refuses {request}: {reply}")
                return reply.get("message")

            ask(version="0.2")
            start = time.perf_counter()
            for capture in captures:
                ask(command="pcap-file", arguments={"filename": str(capture),
                                                    "output-dir": tempfile.mkdtemp(dir=scratch)})
            wait_for(lambda: ask(command="pcap-file-number") == 0
                     and ask(command="pcap-current") == "None", "the peer", 3600)
            return (time.perf_counter() - start) / len(captures)
        finally:
            process.terminate()


@dataclass(frozen=True)
class HuntBench:
    hornbill: Path
    options: list[str]  # they start with -c and its file
    capture: Path
    scratch: Path
    runs: int

    def best(self, *command: str | Path, forgets: bool = False) -> Cost:
        costs = []
        for _ in range(self.runs):
            if forgets:
                shutil.rmtree(self.scratch / "cache", ignore_errors=True)
            costs.append(measure([self.hornbill, *command], self.scratch))
        return min(costs, key=lambda cost: cost.cpu_seconds)

    def hunt(self, *arguments: str | Path, forgets: bool = False) -> Cost:
        return self.best("hunt", "--cache", self.scratch / "cache", *arguments, forgets=forgets)

    def run(self, peer: list[str] | None) -> None:
        packets = sum(1 for _ in records_of(self.capture))
        archive = self.scratch / "archive"
        files = cut(self.capture, archive, 100, -(-packets // 100), compress=True)
        self.compare_with_one_run(archive)
        self.find_serial_part(archive)
        quarter = self.hunt(*files[:25], *self.options, "--tasks", "2")
        whole = self.hunt(archive, *self.options, "--tasks", "8")
        print(f"largest process: {quarter.peak_megabytes:.0f} MB for a quarter of the archive in 2 "
              f"tasks, {whole.peak_megabytes:.0f} MB for all of it in 8")
        shutil.rmtree(archive)
        self.plan_many(min(50_000, packets // 20))
        self.inspect_each(min(1000, packets // 200), peer)

    def compare_with_one_run(self, archive: Path) -> None:
        one = self.best("-r", archive, *self.options)
        print(f"\n100 files, a tenth with gzip: one run takes {one.seconds:.2f} s, and "
              f"{one.cpu_seconds:.2f} s of CPU time\n"
              "tasks    records  CPU time over that: first hunt  second  rounds  seconds")
        for tasks in ("1", "7", "50", "default"):
            arguments = [*self.options, *([] if tasks == "default" else ["--tasks", tasks])]
            first = self.hunt(archive, *arguments, forgets=True)
            second = self.hunt(archive, *arguments)
            if not one.digest == first.digest == second.digest:
                sys.exit(f"with {tasks} tasks, the records are not those of one run")
            print(f"{tasks:<8} the same {first.cpu_seconds / one.cpu_seconds:>30.2f}"
                  f"{second.cpu_seconds / one.cpu_seconds:>8.2f}"
                  f"{1 + second.said.count('not settled'):>8}{second.seconds:>9.2f}")

    def find_serial_part(self, archive: Path) -> None:
        config = self.scratch / "alerts.yaml"
        config.write_text(re.sub(r"(?ms)^outputs:.*?(?=^\w)", ONLY_ALERTS,
                                 Path(self.options[1]).read_text("utf-8")))
        cost = self.hunt(archive, "-c", config, *self.options[2:], "--tasks", "7", forgets=True)
        print(f"only alerts, 7 tasks: {cost.cpu_seconds:.2f} s of CPU time, of which "
              + ", ".join(f"{kind} {cost.of_steps(kind):.3f}"
                          for kind in ("survey", "plan", "slice", "seam", "merge"))
              + f"; plan and merge are {cost.of_steps('plan', 'merge') / cost.cpu_seconds:.1%}")

    def plan_many(self, files: int) -> None:
        cut(self.capture, self.scratch / "many", files, 20, compress=False)
        cost = self.hunt(self.scratch / "many", "--disable-detection", forgets=True)
        print(f"{files:,} files: the survey takes {cost.of_steps('survey'):.1f} s of CPU time and "
              f"the plan {cost.of_steps('plan'):.1f} s; the whole hunt {cost.seconds:.1f} s")

    def inspect_each(self, files: int, peer: list[str] | None) -> None:
        captures = cut(self.capture, self.scratch / "each", files, 200, compress=False)
        cost = self.hunt(self.scratch / "each", *self.options, "--each")
        print(f"--each on {files:,} captures: {cost.seconds:.1f} s, with loading the rules")
        if peer:
            sample = captures[:PEERS_SAMPLE]
            seconds = files * peers_seconds_for_each(peer, sample, self.scratch)
            print(f"the peer's socket mode: {seconds:.1f} s without that, going by {len(sample)} "
                  f"of them; {seconds / cost.seconds:.1f} times as long")
