"""Shapes a table's versions for the web UI: its rows over time, and what restoring a version would do."""

from collections.abc import Sequence

from headrace.api.base import Json
from headrace.core.tables.index import Changes, TableState, Version
from headrace.core.views.overview import stall_of
from headrace.core.views.tables import version_view
from headrace.sql import ranges

_SHOWN_RANGES = 10


def rows_over_time(versions: Sequence[Version]) -> list[tuple[float, int]]:
    """Return the time and the rows of each version of which both are known, oldest first."""
    points = ((it.time, it.number, 0 if it.kind == "ABSENT" else it.rows) for it in versions if it.time)
    return [(time, rows) for time, _, rows in sorted(points) if rows is not None]


def restore_plan(table: TableState, version: Version, since: Changes, followers: Sequence[Json]) -> Json:
    """Say what a rollback to a version would do. `since` is what the later versions have changed."""
    partitions = since.partitions | since.emptied if since.is_known and table.partitioning else set()
    return {
        "current": {"number": table.number, "rows": table.rows},
        "restored": version_view(version),
        "undone": table.number - version.number,
        "changesRows": since.changed or not since.is_known,
        "partitions": {"count": len(partitions), "ranges": ranges.pack(partitions)[-_SHOWN_RANGES:]},
        "followers": [{"name": it["metadata"]["name"], "isHeld": _is_held(it)} for it in followers],
        "obstacle": _obstacle(table, version),
    }


def _is_held(task: Json) -> bool:
    return bool(task["spec"]["triggerSpec"].get("disabled") or stall_of(task))


def _obstacle(table: TableState, version: Version) -> str | None:
    if version.kind != "TABLE":
        what = "a view" if version.kind == "VIEW" else "dropped"
        return f"at that version {table.name} was {what}, so it has no rows to restore"
    if version.number == table.number:
        return "that is the table's current version"
    return None
