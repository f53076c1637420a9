"""Reads an attempt's log for a person: its text, and the rows that a failed check put there."""

import json
import re

from headrace.api.base import Json
from headrace.api.progress import UnitStatus

_ROW = "Found: "
_CHECK = re.compile(r".* fails for \d+ rows?")
_POINTS_TO_ROWS = re.compile(r"\bfails for \d+ rows?\b|\bthe log shows\b")
_MOST_ROWS = 300


def as_last_drawn(text: str) -> str:
    """Keep of each line what was written after its last carriage return, as a progress bar means it."""
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))


def has_failing_rows(status: UnitStatus) -> bool:
    """Return whether the latest attempt's log has rows that failed a check or an assertion."""
    found = status.output.get("failingRows") if isinstance(status.output, dict) else None
    return bool(found or _POINTS_TO_ROWS.search(status.failure_reason or ""))


def failing_rows(log: str) -> Json:
    """Return the rows that `Engine.sample` logged, in groups, each under the check that it failed.

    Values are text, because a browser would round long integers. A row that was cut stays one text.
    """
    groups: list[Json] = []
    previous, count = "", 0
    for line in log.split("\n"):
        if line.startswith(_ROW) and (count := count + 1) <= _MOST_ROWS:
            if not previous.startswith(_ROW):
                check = previous.strip() if _CHECK.fullmatch(previous.strip()) else None
                groups.append({"check": check, "columns": [], "rows": [], "texts": []})
            _add(groups[-1], line.removeprefix(_ROW).rstrip("\r"))
        previous = line
    return {"groups": groups, "leftOut": max(count - _MOST_ROWS, 0)}


def _add(group: Json, text: str) -> None:
    try:
        row = json.loads(text)
    except (ValueError, RecursionError):
        row = None
    if isinstance(row, dict) and group["columns"] in ([], list(row)):
        group["columns"] = list(row)
        group["rows"].append([_cell(it) for it in row.values()])
    else:
        group["texts"].append(text)


def _cell(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
