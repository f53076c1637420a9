"""Saves and loads finished runs, and the actions of large runs that are still going."""

import json
import time
import zlib
from collections.abc import Iterable, Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, select, tuple_, update

from headrace.api.base import Json
from headrace.api.invocation import Cause, InvocationState, state_of
from headrace.api.meta import OWNER_LABELS, TASK_LABEL
from headrace.api.problems import Invalid, parse
from headrace.api.progress import ActionStatus, ItemStatus
from headrace.core.invocations.execution import WHOLE, Unit
from headrace.core.tasks.slot_outcomes import Record, record_of
from headrace.store import slots
from headrace.store.database import StoreError, upsert
from headrace.store.schema import RUNS, UNITS

_SUMMARY = ("state", "message", "invocationTiming", "counts", "restarted", "restartedFrom")


def save_run(connection: Connection, invocation: Json, statuses: Sequence[ActionStatus] | None = None) -> int:
    """Save a run, and return its new revision.

    If `statuses` is given, it replaces the run's stored actions.
    """
    metadata = invocation["metadata"]
    uid, labels = metadata["uid"], metadata.get("labels", {})
    status = {key: value for key, value in invocation.get("status", {}).items() if key != "actions"}
    revision = (revision_of(connection, uid) or 0) + 1
    state = state_of(invocation)
    summary = {
        "metadata": {key: metadata[key] for key in ("name", "namespace", "uid", "creationTimestamp")},
        "spec": {key: invocation["spec"][key] for key in invocation["spec"].keys() & {"cause"}},
        "status": {key: status[key] for key in _SUMMARY if key in status},
    }
    row = {
        "uid": uid,
        "namespace": metadata["namespace"],
        "name": metadata["name"],
        "task": next((labels[key] for key in sorted(labels.keys() & OWNER_LABELS)), None),
        "created": metadata["creationTimestamp"],
        "finished": state.finished,
        "graph_digest": status.get("graphDigest"),
        "revision": revision,
        "saved": time.time(),
        "summary": json.dumps(summary),
        "object": zlib.compress(json.dumps(invocation | {"status": status}).encode()),
    }
    upsert(connection, RUNS, [row])
    if TASK_LABEL in labels and (record := _record_of(invocation, state)) and state.finished:
        slots.save(connection, metadata["namespace"], labels[TASK_LABEL], record)
    if statuses is not None:
        connection.execute(delete(UNITS).where(UNITS.c.uid == uid))
        every = (
            (position, item)
            for position, action in enumerate(statuses)
            for item in range(WHOLE, len(action.items or []))
        )
        _save_units(connection, uid, statuses, every)
    return revision


def _record_of(invocation: Json, state: InvocationState) -> Record | None:
    try:
        cause = parse(Cause, invocation["spec"].get("cause", {}))
    except Invalid:
        return None
    return record_of(cause, datetime.fromisoformat(invocation["metadata"]["creationTimestamp"]), state)


def save_changes(
    connection: Connection, uid: str, revision: int, statuses: Sequence[ActionStatus], units: Iterable[Unit]
) -> int:
    """Save the statuses of some actions and items, and return the new revision.

    Raises StoreError unless `revision` is still the latest.
    """
    ours = (RUNS.c.uid == uid) & (RUNS.c.revision == revision)
    moved = connection.execute(update(RUNS).where(ours).values(revision=revision + 1, saved=time.time()))
    if not moved.rowcount:
        raise StoreError("the store holds another revision of the run")
    _save_units(connection, uid, statuses, units)
    return revision + 1


def _save_units(
    connection: Connection, uid: str, statuses: Sequence[ActionStatus], units: Iterable[Unit]
) -> None:
    rows = []
    for position, item in units:
        action = statuses[position]
        status = action if item == WHOLE else (action.items or [])[item]
        fields = status.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"items"})
        rows.append({"uid": uid, "position": position, "item": item, "status": json.dumps(fields)})
    upsert(connection, UNITS, rows)


def revision_of(connection: Connection, uid: str) -> int | None:
    revision: int | None = connection.scalar(select(RUNS.c.revision).where(RUNS.c.uid == uid))
    return revision


def load_statuses(connection: Connection, uid: str, start: int, stop: int) -> list[ActionStatus]:
    rows = connection.execute(
        select(UNITS.c.item, UNITS.c.status)
        .where(UNITS.c.uid == uid, UNITS.c.position >= start, UNITS.c.position < stop)
        .order_by(UNITS.c.position, UNITS.c.item)
    )
    statuses: list[ActionStatus] = []
    for item, text in rows:
        if item == WHOLE:
            statuses.append(action := ActionStatus.model_validate_json(text))
            action.items = None if action.item_counts is None else []
        else:
            action.items = action.items or []
            action.items.append(ItemStatus.model_validate_json(text))
    return statuses


def find_run(connection: Connection, namespace: str, name: str, uid: str | None) -> Json | None:
    """Return the latest run of that name, or the one with this UID if a UID is given."""
    query = select(RUNS.c.object).where(RUNS.c.namespace == namespace, RUNS.c.name == name)
    query = query.where(RUNS.c.uid == uid) if uid else query
    data = connection.scalar(query.order_by(RUNS.c.created.desc(), RUNS.c.saved.desc()).limit(1))
    return json.loads(zlib.decompress(data)) if data else None


def list_runs(
    connection: Connection, namespace: str, task: str | None, before: Sequence[str] | None, limit: int
) -> list[Json]:
    """Return summaries of finished runs, newest first.

    `before` holds the creation time and the UID of the last run on the previous page.
    """
    query = select(RUNS.c.summary).where(RUNS.c.namespace == namespace, RUNS.c.finished)
    query = query.where(RUNS.c.task == task) if task else query
    query = query.where(tuple_(RUNS.c.created, RUNS.c.uid) < tuple(before)) if before else query
    ordered = query.order_by(RUNS.c.created.desc(), RUNS.c.uid.desc()).limit(limit)
    return [json.loads(summary) for summary in connection.scalars(ordered)]
