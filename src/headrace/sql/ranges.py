"""Writes a set of partitions briefly, as a list in which `FIRST..LAST` stands for consecutive ones.

Days, hours and whole numbers form ranges. Any other value stands for itself. If it could be taken for a
range, it has `=` in front.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache

MAX_PARTITIONS = 100_000
MAX_LENGTH = 200  # of one value

_DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_HOUR = re.compile(r"(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):00:00Z", re.ASCII)
_NUMBER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


def _day(number: int) -> str:
    return date.fromordinal(number).isoformat()


_PRINTERS: dict[str, Callable[[int], str]] = {
    "day": _day,
    "hour": lambda number: f"{_day(number // 24)}T{number % 24:02}:00:00Z",
    "number": str,
}


@lru_cache(MAX_PARTITIONS)
def order(value: str) -> tuple[str, int, str]:
    """Return a key that sorts partitions from old to new: a value's kind, its number in that, and itself."""
    with suppress(ValueError):
        if _DAY.fullmatch(value):
            return "day", date.fromisoformat(value).toordinal(), value
        if hour := _HOUR.fullmatch(value):
            return "hour", date.fromisoformat(hour[1]).toordinal() * 24 + int(hour[2]), value
    return ("number", int(value), value) if _NUMBER.fullmatch(value) else ("text", 0, value)


def pack(values: Iterable[str]) -> list[str]:
    runs: list[list[str]] = []
    before = ("text", 0)
    for kind, number, value in sorted(map(order, set(values))):
        if kind != "text" and before == (kind, number - 1):
            runs[-1][1:] = [value]
        else:
            runs.append(["=" * (".." in value or value.startswith("=")) + value])
        before = kind, number
    return ["..".join(it) for it in runs]


def count(entries: Iterable[str]) -> int:
    """Return how many partitions a packed list has. The cost does not grow with the length of its ranges."""
    spans = (it.partition("..") for it in entries)
    return sum(
        order(last)[1] - order(first)[1] + 1 if dots and not first.startswith("=") else 1
        for first, dots, last in spans
    )


def unpack(entries: Iterable[str]) -> set[str]:
    """Raises ValueError for a range that is not one, and for more than MAX_PARTITIONS values."""
    values: set[str] = set()
    room = MAX_PARTITIONS
    for entry in entries:
        first, dots, last = entry.partition("..")
        if entry.startswith("=") or not dots:
            values.add(entry.removeprefix("="))
            start = end = 0
        else:
            (kind, start, _), (other, end, _) = order(first), order(last)
            if kind == "text" or kind != other or end < start:
                raise ValueError(f"{entry[:80]} is not a rising range of days, hours or whole numbers")
            values.update(map(_PRINTERS[kind], range(start, min(end, start + room) + 1)))
        if (room := room - 1 - end + start) < 0:
            raise ValueError(f"there are over {MAX_PARTITIONS:,} partitions")
    return values
