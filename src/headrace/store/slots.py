"""Records the outcome of each slot's latest run.

The record outlasts the run's history, so that no backfill repeats the slot.
"""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, Select, delete, select, update

from headrace.api.invocation import InvocationState
from headrace.api.scalars import format_time
from headrace.core.names import label_value
from headrace.core.tasks.slot_outcomes import PAGE, Record, has_failed
from headrace.store.database import insert_new
from headrace.store.schema import SLOTS

_FAILED = SLOTS.c.state == InvocationState.FAILED.value
_DATE = timedelta(hours=25)  # the longest that a date lasts


def _of(namespace: str, task_label: str) -> ColumnElement[bool]:
    return (SLOTS.c.namespace == namespace) & (SLOTS.c.task == task_label)


def save(connection: Connection, namespace: str, task_label: str, record: Record) -> None:
    """Record a finished run, in place of the older ones that it supersedes.

    A cancelled run has mended nothing, so in place of a failed one it is recorded as failed.
    """
    slot, created = format_time(record.slot), format_time(record.created)
    start = format_time(record.start) if record.start else None
    outcome = {"start": start, "created": created, "state": record.state.value}
    older = SLOTS.c.created < created if has_failed(record.state) else SLOTS.c.created <= created
    ours = _of(namespace, task_label) & older
    same = ours & (SLOTS.c.slot == slot)
    superseded = [same]
    if start:
        inside = SLOTS.c.start.is_(None) | (SLOTS.c.start >= start)
        superseded.append(ours & (SLOTS.c.slot > start) & (SLOTS.c.slot < slot) & inside)
    if record.state == InvocationState.CANCELLED and any(
        connection.scalar(select(SLOTS.c.slot).where(it, _FAILED).limit(1)) for it in superseded
    ):
        outcome["state"] = InvocationState.FAILED.value
    insert_new(connection, SLOTS, [{"namespace": namespace, "task": task_label, "slot": slot} | outcome])
    connection.execute(update(SLOTS).where(same).values(outcome))
    if start:
        connection.execute(delete(SLOTS).where(superseded[-1]))


def _query(namespace: str, task: str) -> Select[str, str, str, str | None]:
    columns = (SLOTS.c.slot, SLOTS.c.created, SLOTS.c.state, SLOTS.c.start)
    return select(*columns).where(_of(namespace, label_value(task)))


def _read(connection: Connection, query: Select[str, str, str, str | None]) -> list[Record]:
    time = datetime.fromisoformat
    return [
        Record(time(slot), time(created), InvocationState(state), time(start) if start else None)
        for slot, created, state, start in connection.execute(query)
    ]


def after(connection: Connection, namespace: str, task: str, time: datetime, limit: int) -> list[Record]:
    """Return the records of the slots after a time, in order."""
    query = _query(namespace, task).where(SLOTS.c.slot > format_time(time))
    return _read(connection, query.order_by(SLOTS.c.slot).limit(limit))


def around(
    connection: Connection, namespace: str, task: str, first: datetime, last: datetime
) -> list[Record]:
    """Return a page of the records from `first` to `last`, with the nearest record on each side of it."""
    query, low, high = _query(namespace, task), format_time(first), format_time(last)
    earlier = _read(connection, query.where(SLOTS.c.slot < low).order_by(SLOTS.c.slot.desc()).limit(1))
    page = _read(connection, query.where(SLOTS.c.slot.between(low, high)).order_by(SLOTS.c.slot).limit(PAGE))
    return [*earlier, *page, *after(connection, namespace, task, page[-1].slot if page else last, 1)]


def spanning(
    connection: Connection, namespace: str, task: str, first: datetime, last: datetime
) -> list[Record]:
    """Return every record that bears on the slots from `first` to `last`."""
    within = SLOTS.c.slot.between(format_time(first - _DATE), format_time(last))
    return _read(connection, _query(namespace, task).where(within)) + after(
        connection, namespace, task, last, 1
    )


def failed(connection: Connection, namespace: str, task: str, *, by_date: bool) -> list[Record]:
    """Return the records of failed slots. `by_date` adds the successes that may be of the same dates."""
    found = _read(connection, _query(namespace, task).where(_FAILED).order_by(SLOTS.c.slot))
    spans: list[list[datetime]] = []
    for record in found if by_date else ():
        if not spans or spans[-1][1] < record.slot - _DATE:
            spans.append([record.slot - _DATE, record.slot])
        spans[-1][1] = record.slot + _DATE
    succeeded = _query(namespace, task).where(SLOTS.c.state == InvocationState.SUCCEEDED.value)
    for first, last in spans:
        found += _read(
            connection, succeeded.where(SLOTS.c.slot.between(format_time(first), format_time(last)))
        )
    return found


def tasks_with_failures(connection: Connection, namespace: str) -> set[str]:
    """Return the labels of the tasks that have a failed slot."""
    return set(
        connection.scalars(select(SLOTS.c.task).where(SLOTS.c.namespace == namespace, _FAILED).distinct())
    )
