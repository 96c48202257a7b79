"""Times one run of a program, for the modes of qa/bench."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

# Suricata's loading varies by more than it takes for some captures, so it is timed in each run.
PEER_HAS_LOADED = b"Engine started"


@dataclass
class Timing:
    seconds: float = 0
    loading: float = 0  # the part of them before Suricata says that it has started
    cpu_seconds: float | None = None
    peak_megabytes: float | None = None
    said: str = ""

    @property
    def after_loading(self) -> float:
        return self.seconds - self.loading

    def packet_time(self, empty: "Timing") -> float | None:
        """Against a run with nothing to inspect. On a tiny workload, noise can leave none."""
        seconds = self.after_loading - empty.after_loading
        return seconds if seconds > 0 else None


@contextlib.contextmanager
def running(command: Sequence[str | Path], directory: str | Path, stdin: IO[bytes] | None = None,
            statuses: Sequence[int] = (0,)) -> Iterator[Timing]:
    """The timing is complete once the block has ended, which waits for the program."""
    timing, lines = Timing(), list[bytes]()

    def listen() -> None:
        for line in process.stdout or ():
            if PEER_HAS_LOADED in line:
                timing.loading = time.perf_counter() - start
            lines.append(line)

    start = time.perf_counter()
    with subprocess.Popen(command, cwd=directory, stdin=stdin, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT) as process:
        listener = threading.Thread(target=listen)
        listener.start()
        try:
            yield timing
        except BaseException:
            process.kill()
            raise
        finally:
            _, status, usage = os.wait4(process.pid, 0)
            timing.seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            listener.join()
    timing.cpu_seconds = usage.ru_utime + usage.ru_stime
    timing.peak_megabytes = usage.ru_maxrss * 1024 / 1e6
    timing.said = b"".join(lines).decode(errors="replace")
    if process.returncode not in statuses:
        sys.exit(f"`{' '.join(map(str, command))}` exits with {process.returncode}:\n"
                 + timing.said[-2000:])


def timed(command: Sequence[str | Path], directory: str | Path, stdin: IO[bytes] | None = None,
          statuses: Sequence[int] = (0,)) -> Timing:
    with running(command, directory, stdin, statuses) as timing:
        return timing


def bring_into_page_cache(path: Path) -> None:
    with path.open("rb", buffering=0) as file:
        while file.read(1 << 20):
            pass
