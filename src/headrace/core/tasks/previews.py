"""Works out what a backfill would run, so that it can be shown before it starts."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from headrace.api.backfill import BackfillRequest
from headrace.api.base import Json
from headrace.api.invocation import Cause, InvocationState, state_of
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.task import LakeTask
from headrace.core.tables.index import Changes, TableState
from headrace.core.tables.joins import Input, Join
from headrace.core.tasks import backfill
from headrace.core.tasks.changes.backfill import within
from headrace.core.tasks.changes.sources import sources_of
from headrace.core.tasks.following import schedule_of
from headrace.core.tasks.slot_outcomes import Record, Timeline, record_of
from headrace.sql import ranges


class Choice(NamedTuple):
    slot: datetime
    latest: InvocationState | None  # how its latest run went
    runs: bool


def record_in(invocation: Json) -> Record | None:
    """Return the record of a slot's run, from its object or the store's summary of it."""
    if not (cause := invocation["spec"].get("cause")):
        return None
    created = datetime.fromisoformat(invocation["metadata"]["creationTimestamp"])
    return record_of(parse(Cause, cause), created, state_of(invocation))


def slots_in(task: LakeTask, request: BackfillRequest, now: datetime) -> list[datetime]:
    schedule = schedule_of(task)
    assert schedule
    return backfill.remaining(backfill.begin(request, schedule, now), schedule)


def choose_slots(
    task: LakeTask,
    request: BackfillRequest,
    slots: Iterable[datetime],
    stored: Iterable[Record],
    invocations: Iterable[Json],
) -> list[Choice]:
    schedule, timeline = schedule_of(task), Timeline([*stored, *filter(None, map(record_in, invocations))])
    assert schedule
    outcomes = ((it, backfill.outcome(task, schedule, timeline, it)) for it in slots)
    own = task.status.schedule
    return [
        Choice(it, latest, backfill.needs_run(it, latest, request.reprocess, own)) for it, latest in outcomes
    ]


def choose_partitions(
    task: LakeTask, request: BackfillRequest, tables: Sequence[TableState]
) -> tuple[set[str], set[str]]:
    """Return the partitions in the range, and those of them that would run. Raise Invalid if it has none."""
    known, state, inputs = {(it.lake, it.name): it for it in tables}, task.status.changes, []
    for source in sources_of(task):
        if not ((cursor := source.cursor_in(state)) and (table := known.get((cursor.lake, cursor.name)))):
            raise Invalid([Problem("", f"the task has not read {source.name} yet; try again in a moment")])
        inputs.append(Input(source.entry, table, Changes()))
    assert state and request.partitions
    if not (existing := within(request.partitions, Join(inputs, task.spec.trigger_spec.partition_grain))):
        raise Invalid([Problem("", f"its tables have no partition in {request.partitions}")])
    return existing, existing & ranges.unpack(state.failed) if request.reprocess == "failed" else existing
