"""Moves a task's cursors past its tables' new versions, and queues the partitions that those concern."""

from collections.abc import Iterator, Sequence

from headrace.api.changes import WHOLE, Awaited, ChangesStatus, Cursor
from headrace.api.problems import Problem
from headrace.api.task import LakeTask
from headrace.core.tables import definitions
from headrace.core.tables.index import Changes
from headrace.core.tables.joins import Input, Join
from headrace.core.tasks.changes.backlog import Backlog
from headrace.core.tasks.changes.sources import declared_writes
from headrace.core.tasks.new_runs import workflow_of
from headrace.sql import ranges

_SHOWN_WAITING = 10


def shape_of(task: LakeTask) -> str:
    trigger = task.spec.trigger_spec
    return (trigger.partition_grain or "PARTITION") if trigger.each_partition else "TABLE"


def problems_of(task: LakeTask, inputs: Sequence[Input]) -> Iterator[Problem]:
    trigger = task.spec.trigger_spec
    for index, it in enumerate(inputs):
        if it.table.kind == "VIEW":
            message = (
                f"{it.table.name} is a view, which has no rows of its own; list the tables that it reads"
            )
            yield Problem(f"spec.triggerSpec.tables[{index}].name", message, "NotATable")
    if trigger.each_partition:
        yield from Join(inputs, trigger.partition_grain).problems()


def absorb(
    task: LakeTask, state: ChangesStatus, backlog: Backlog, found: Sequence[tuple[Input, Cursor]]
) -> None:
    """Take in the tables' changes and the task's edits."""
    trigger, inputs, cursors = task.spec.trigger_spec, [it for it, _ in found], [it for _, it in found]
    is_new, is_edited = state.shape != shape_of(task), state.generation != task.metadata.generation
    if cursors == state.cursors and not (is_new or is_edited):
        return
    before = {(it.name, it.connection): it for it in state.cursors}
    is_divided_anew = is_new
    state.active = [it for it in state.active if it.created or not is_new]
    for it, cursor in found:
        old = before.get((cursor.name, cursor.connection))
        is_other = (
            old is not None
            and cursor.partitioning is not None
            and (old.lake, old.partitioning) != (cursor.lake, cursor.partitioning)
        )
        is_divided_anew |= is_other and old is not None and old.partitioning is not None
        if is_new or is_other:
            it.changes = Changes(it.table.kind != "ABSENT", it.present, it.changes.emptied)
    state.absent = [it.table.name for it in inputs if it.table.kind == "ABSENT" and not it.entry.optional]
    state.waiting = []
    if trigger.each_partition:
        join = Join(inputs, trigger.partition_grain)
        _queue_partitions(state, backlog, join, inputs, is_divided_anew=is_divided_anew)
        existing = join.complete
    else:
        existing = set()
        backlog.queued &= {WHOLE}
        backlog.failed &= {WHOLE}
        if any(it.changes.changed and it.table.kind != "ABSENT" for it in inputs):
            backlog.queued.add(WHOLE)
    if is_edited or is_new:
        _note_edit(task, state, backlog, existing - backlog.queued)
    backlog.keep_outdated(existing)
    state.cursors, state.shape = cursors, shape_of(task)


def _queue_partitions(
    state: ChangesStatus, backlog: Backlog, join: Join, inputs: Sequence[Input], *, is_divided_anew: bool
) -> None:
    ignored = {join.key(value) for it in inputs if it.entry.ignore_removals for value in it.changes.emptied}
    for partitions in (backlog.queued, backlog.failed):
        partitions -= (partitions if is_divided_anew else ignored) - join.complete
    backlog.queued |= join.due()
    state.waiting = [
        Awaited(
            table=it.table.name, count=len(partitions), partitions=ranges.pack(partitions)[-_SHOWN_WAITING:]
        )
        for it, partitions in join.lacking()
    ]


def _note_edit(task: LakeTask, state: ChangesStatus, backlog: Backlog, written: set[str]) -> None:
    workflow = workflow_of(task)
    definition = definitions.of_task(workflow, task.spec.trigger_spec.tables or [])
    if definition != state.definition:
        backlog.mark_outdated(state.definition, written)
        backlog.revert_to(definition)
    state.definition, state.generation, state.writes = (
        definition,
        task.metadata.generation,
        declared_writes(workflow),
    )
