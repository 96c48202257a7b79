"""The growth mode of qa/bench: ten times the rules and the traffic, and what each stage costs."""

import re
import string
import struct
from collections.abc import Iterable
from pathlib import Path

CONTENT = re.compile(r'(content:\s*!?\s*")((?:[^"\\]|\\.)*)')
HEX_OR_TEXT = re.compile(r"(\|[^|]*\|)|([^|]+)")
SID = re.compile(r"\bsid:\s*(\d+)")
THREAD = re.compile(r"^(\w+)#\d+ +\d+ packets, busy +([\d.]+) s", re.MULTILINE)


def variant(rule: str, number: int) -> str:
    """The same shape with other literals: each letter of its contents is moved on."""
    table = str.maketrans(string.ascii_letters, "".join(
        letters[number:] + letters[:number]
        for letters in (string.ascii_lowercase, string.ascii_uppercase)))

    def move_letters(content: re.Match[str]) -> str:
        return content[1] + HEX_OR_TEXT.sub(
            lambda part: part[1] or part[2].translate(table), content[2])

    renumbered = SID.sub(lambda sid: f"sid:{int(sid[1]) + number * 100_000_000}", rule)
    return CONTENT.sub(move_letters, renumbered)


def write_tenfold(sources: Iterable[Path], path: Path) -> None:
    # Line by line, since a child's peak memory is never below that of its parent.
    with path.open("w", encoding="utf-8") as tenfold:
        for source in sources:
            for rule in source.read_text("utf-8").splitlines():
                tenfold.writelines(f"{variant(rule, number)}\n" for number in range(10))


def ten_times_as_long(capture: Path) -> Path:
    """Ten copies, each an hour after the last, when its flows have timed out."""
    path = capture.with_stem(capture.stem + "-long")
    if not path.exists():
        unfinished = path.with_suffix(".part")
        with capture.open("rb") as source, unfinished.open("wb") as out:
            out.write(source.read(24))
            for hour in range(10):
                source.seek(24)
                while header := source.read(16):
                    seconds, size = struct.unpack("<I4xI4x", header)
                    out.write(struct.pack("<I", seconds + 3600 * hour) + header[4:]
                              + source.read(size))
        unfinished.rename(path)
    return path


def busy_seconds(said: str) -> dict[str, float]:
    """By stage, from what -v prints."""
    stages = {"RX": 0.0, "W": 0.0, "OUT": 0.0}
    for stage, seconds in THREAD.findall(said):
        stages[stage] += float(seconds)
    return dict(zip(("reader", "workers", "writer"), stages.values()))
