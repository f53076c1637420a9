"""Collects what an attempt's processes learn of the tables that they read and write."""

from __future__ import annotations

import json
from typing import Any

from headrace.pod.plan import TABLE_NOTES

_MOST_WRITES = 100  # of the later ones, only the table's name is reported, and a probe finds the rest
_MOST_READS = 1000


def note(report: dict[str, Any] | None) -> None:
    if report:
        with TABLE_NOTES.open("a", encoding="utf-8") as file:
            file.write(json.dumps(report) + "\n")


def collected() -> dict[str, Any] | None:
    """Return all notes as one report, or None if there are none."""
    if not TABLE_NOTES.exists():
        return None
    whole: dict[str, Any] = {}
    for line in TABLE_NOTES.read_text("utf-8").splitlines():
        for key, value in json.loads(line).items():
            if isinstance(value, list):
                whole.setdefault(key, []).extend(value)
            elif value:
                whole.setdefault(key, value)
    writes, reads = whole.get("writes", []), whole.get("reads", [])
    first_reads = list({it["name"]: it for it in reversed(reads)}.values())
    named = {*whole.get("named", []), *(it["name"] for it in writes[_MOST_WRITES:])}
    if len(first_reads) > _MOST_READS:
        whole["doubt"] = f"it reads over {_MOST_READS:,} tables"
    whole |= {"writes": writes[:_MOST_WRITES], "reads": first_reads[:_MOST_READS], "named": sorted(named)}
    return {key: value for key, value in whole.items() if value}


def in_brief(report: dict[str, Any]) -> dict[str, Any]:
    """Return a report that only names the tables that were written."""
    names = {*report.get("named", []), *(it["name"] for it in report.get("writes", []))}
    brief = {"lake": report["lake"], "named": sorted(names)[:10], "doubt": "its report was too large to send"}
    return brief | {"incomplete": len(names) > 10 or report.get("incomplete", False)}
