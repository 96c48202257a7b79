"""The growth mode of qa/bench: ten times the rules, and what each stage costs."""

import re
import string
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
    rules = [line for source in sources for line in source.read_text("utf-8").splitlines()]
    path.write_text("".join(f"{variant(rule, number)}\n" for number in range(10) for rule in rules),
                    "utf-8")


def busy_seconds(said: str) -> dict[str, float]:
    """By stage, from what -v prints."""
    stages = {"RX": 0.0, "W": 0.0, "OUT": 0.0}
    for stage, seconds in THREAD.findall(said):
        stages[stage] += float(seconds)
    return dict(zip(("reader", "workers", "writer"), stages.values()))
