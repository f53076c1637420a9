"""The marks in an Iceberg table. Each commit of an action has one in its last snapshot's summary."""

from __future__ import annotations

import json
from collections.abc import Iterable

from headrace.sql.model import Json
from headrace.sql.writes import marks

MARK, OUTPUT, FOLLOWING = "headrace-run", "headrace-output", "headrace-following"
_MOST_EXPIRED = 10_000


class Committed(BaseException):
    """An earlier attempt made the action's first commit. No handler in a script may catch it."""

    def __init__(self, output: Json, following: list[Json] | None) -> None:
        """`following` has the calls that were to come after that commit. It is None if they are unknown."""
        self.output, self.following = output, following


def stamp(mark: str, output: Json, following: list[Json], by: Json | None) -> dict[str, str]:
    summary = {MARK: marks.pack([mark]), OUTPUT: json.dumps(output)}
    summary |= {marks.ICEBERG_BY: json.dumps(by)} if by else {}
    return summary | ({FOLLOWING: json.dumps(following)} if following else {})


def find(metadata: Json, wanted: Iterable[str]) -> Committed | None:
    expired = metadata.get("properties", {}).get(marks.EXPIRED, "").split()
    for mark in wanted:
        for summary in (it.get("summary", {}) for it in metadata.get("snapshots", [])):
            if marks.carries(summary.get(MARK), mark):
                return Committed(
                    json.loads(summary.get(OUTPUT, "{}")), json.loads(summary.get(FOLLOWING, "[]"))
                )
        if (digest := marks.digest(mark)) in expired:
            return Committed({}, [])
        if f"{digest}+" in expired:
            return Committed({}, None)
    return None


def after_expiry(metadata: Json, snapshots: Iterable[Json]) -> str:
    """Return the table's property that keeps the marks of these snapshots, which were all published."""
    kept = metadata.get("properties", {}).get(marks.EXPIRED, "").split()
    for summary in (it.get("summary", {}) for it in snapshots):
        if mark := summary.get(MARK) or summary.get("published-wap-id"):
            kept.append(marks.digest(mark) + "+" * (FOLLOWING in summary))
    return " ".join(kept[-_MOST_EXPIRED:])
