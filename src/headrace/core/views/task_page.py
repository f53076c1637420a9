"""Shapes a task for its page: what it follows, what has failed, and its backfill."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice

from headrace.api.base import Json
from headrace.api.changes import ChangesStatus
from headrace.api.meta import BACKFILL_ANNOTATION
from headrace.api.problems import parse
from headrace.api.scalars import format_time
from headrace.core.schedules.schedule import Schedule
from headrace.core.tasks.backfill import handled_id, is_stop
from headrace.core.tasks.changes.backlog import failed_partitions
from headrace.core.views.failures import Failures
from headrace.core.views.overview import run_summary
from headrace.sql import ranges

_NEXT_SLOTS = 5
_SHOWN = 5  # of failed slots, and of the ranges in a list of partitions


def in_time_order(runs: Iterable[Json]) -> list[Json]:
    """Sort runs by the partition or the slot that they are for, and then by when they were made."""

    def place(run: Json) -> tuple[tuple[str, int, str], str, str, bool]:
        it = run_summary(run)
        return (
            ranges.order(it["partition"] or ""),
            it["slot"] or it["created"],
            it["created"],
            bool(it["retryOf"]),
        )

    return sorted(runs, key=place)


def next_slots(task: Json, schedule: Schedule | None, now: datetime) -> list[str]:
    """Return a task's next slots. The first comes from its status, which allows for `startTime`."""
    if not (first := task.get("status", {}).get("nextRunTime")):
        return []
    later = schedule.after(max(datetime.fromisoformat(first), now)) if schedule else iter(())
    return [first, *map(format_time, islice(later, _NEXT_SLOTS - 1))]


def failures(found: Failures) -> Json | None:
    if not (found.run or found.summary):
        return None
    slots = [{"slot": format_time(slot), "run": run} for slot, run in found.slots.items()]
    return {
        "summary": found.summary,
        "run": found.run and run_summary(found.run),
        "slots": {"count": len(slots), "first": slots[0]["slot"], "latest": slots[-_SHOWN:]}
        if slots
        else None,
    }


def backfill(task: Json) -> Json | None:
    """Return the latest backfill. Its state is `STOPPING` or `STOPPED` where status says `CANCELLED`."""
    if not (found := task.get("status", {}).get("backfill")):
        return None
    stopped = "STOPPING" if found.get("active") else "STOPPED"
    shown = {key: it for key, it in found.items() if key != "partitions"}
    return shown | {"state": stopped if found["state"] == "CANCELLED" else found["state"]}


def has_backfill_request(task: Json) -> bool:
    """Return whether a request to start a backfill still waits for the operator."""
    text = task["metadata"].get("annotations", {}).get(BACKFILL_ANNOTATION)
    handled = task.get("status", {}).get("handledRunRequests", [])
    return bool(text) and not is_stop(text) and handled_id(text) not in handled


def changes(task: Json) -> Json | None:
    """Return the tables of an `ON_CHANGE` task, and its partitions that are not up to date."""
    if not (followed := task["spec"]["triggerSpec"].get("tables")):
        return None
    state = parse(ChangesStatus, task.get("status", {}).get("changes", {}))
    partitions = {
        "running": {it.partition for it in state.active},
        "queued": ranges.unpack(state.queued),
        "failed": failed_partitions(state),
        "stopped": ranges.unpack(state.stopped),
        "outdated": ranges.unpack(it for group in state.outdated for it in group.partitions),
    }
    return {
        "isKnown": bool(state.cursors),
        "tables": [_followed(it, state) for it in followed],
        "writes": [{"name": it.name, "connection": it.connection} for it in state.writes],
        "partitions": [{"state": word} | _span(it) for word, it in partitions.items() if it],
    }


def _followed(entry: Json, state: ChangesStatus) -> Json:
    name, connection = entry["name"].lower(), entry.get("connection")
    cursor = next(
        (it for it in state.cursors if it.name == name and connection in (None, it.connection)), None
    )
    awaited = next((it for it in state.waiting if it.table == name), None)
    return entry | {
        "name": name,
        "connection": cursor.connection if cursor else connection,
        "exists": cursor and cursor.partitioning is not None,
        "lacks": awaited and _latest(awaited.partitions, awaited.count),
    }


def _span(partitions: set[str]) -> Json:
    ends = {"first": min(partitions, key=ranges.order), "last": max(partitions, key=ranges.order)}
    return _latest(ranges.pack(partitions), len(partitions)) | ends


def _latest(packed: Sequence[str], count: int) -> Json:
    latest = packed[-_SHOWN:]
    return {"count": count, "latest": latest, "earlier": count - len(ranges.unpack(latest))}
