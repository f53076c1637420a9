"""Decides which partitions of an `ON_CHANGE` task run next.

A run is decided first and created second. The status that takes a partition off the queue also names its
run, and only a stored status makes that run. So the run starts after every change that it covers, and a
crash on either side of the write neither loses a change nor covers it twice.
"""

from collections.abc import Iterator, Sequence
from heapq import nlargest, nsmallest
from typing import Literal

from headrace.api.changes import WHOLE, ChangesStatus, PartitionRun
from headrace.api.invocation import Cause, InvocationState, Trigger
from headrace.api.problems import Problem
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask, Overlap
from headrace.core import names
from headrace.core.reporting import amount, last_three
from headrace.core.tables.joins import Join
from headrace.core.tasks.backfill import STALLED, asks_to_stop, count_run
from headrace.core.tasks.changes import absorbing, backfill
from headrace.core.tasks.changes.backlog import Backlog, failed_partitions
from headrace.core.tasks.changes.sources import Lake, with_writes
from headrace.core.tasks.new_runs import invocation_for
from headrace.core.tasks.plan import TaskPlan
from headrace.core.tasks.slot_outcomes import Run
from headrace.sql import ranges

AT_THE_CAP = "The namespace is at the chart's caps.maxChangeRunsPerNamespace"
_TOO_MANY = Problem(
    "spec.triggerSpec.eachPartition",
    "more partitions have changed than its status can list; use partitionGrain, or coarser partitions",
    "TooManyPartitions",
)
_ALLOWED_AT_ONCE = 4
Reason = Literal["CHANGED", "OUTDATED", "BACKFILL"]


def plan_changes(
    plan: TaskPlan, task: LakeTask, runs: Sequence[Run], lake: Lake, *, is_sound: bool
) -> list[Problem]:
    """Advance the task, and return what stalls it.

    One that is not sound only follows the runs that it has.
    """
    stored = task.status.changes or ChangesStatus()
    state = plan.status.changes = (lake.later or stored).model_copy(deep=True)
    backlog, problems, trigger = Backlog(state), list(lake.problems), task.spec.trigger_spec
    if lake.later:
        _resume(plan, state, backlog, runs, lake)
    _follow_runs(plan, state, backlog, runs, lake)
    backlog.write_to(state)
    inputs = [it for it, _ in lake.inputs or ()]
    if is_sound and lake.inputs is not None:
        if wrong := list(absorbing.problems_of(task, inputs)):
            problems, is_sound = problems + wrong, False
        else:
            changed = state.model_copy(deep=True)
            absorbing.absorb(task, changed, backlog, lake.inputs)
            if backlog.write_to(changed):
                state = plan.status.changes = changed
            else:
                backlog, problems = Backlog(state), [*problems, _TOO_MANY]
            backfill.take_request(
                plan, task, state, Join(inputs, trigger.partition_grain) if trigger.each_partition else None
            )
    if asks_to_stop(task):  # this needs neither a sound task nor its tables
        backfill.take_request(plan, task, state, None)
    state.message = _obstacle(plan, task, state, lake)
    if is_sound and not state.message and all(it.reason != "Cycle" for it in problems):
        if lake.is_saved and not lake.later:
            _create(plan, task, state)
        _decide(plan, task, state, backlog, lake.room - sum(not it.created for it in state.active))
        backlog.write_to(state)
    backfill.conclude(plan, state)
    if not is_sound and (running := plan.status.backfill) and running.state == "RUNNING":
        running.message = STALLED
    if state != stored:
        state.sequence += 1
    return problems


def _resume(plan: TaskPlan, state: ChangesStatus, backlog: Backlog, runs: Sequence[Run], lake: Lake) -> None:
    """Go on from a status that is later than the backup. Its runs that never ended are queued again."""
    known = {it.metadata.name for it in runs} | lake.ended.keys()
    backlog.queued.update(it.partition for it in state.active if it.name not in known)
    state.active, state.generation = [it for it in state.active if it.name in known], 0
    state.counted = [it.metadata.name for it in runs]
    if running := plan.status.backfill:
        running.active = [it for it in running.active if any(it == other.name for other in state.active)]


def _follow_runs(
    plan: TaskPlan, state: ChangesStatus, backlog: Backlog, runs: Sequence[Run], lake: Lake
) -> None:
    by_name = {it.metadata.name: it for it in runs}
    state.counted = [it for it in state.counted if it in by_name]
    listed = {*state.counted, *(it.name for it in state.active)}
    for by_hand in sorted(
        (it for it in runs if it.cause.trigger == Trigger.RUN_REQUEST), key=lambda it: it.order
    ):
        is_trial = by_hand.cause.invocation_config and by_hand.cause.invocation_config.is_trial
        if (name := by_hand.metadata.name) not in listed and not is_trial:
            partition = _partition_of(by_hand.cause)
            state.active.append(
                PartitionRun(name=name, partition=partition, time=by_hand.cause.time, reason="BY_HAND")
            )
    for entry in list(state.active):
        run = by_name.get(entry.name)
        entry.created |= run is not None
        ending = (
            run.status.state
            if run
            else lake.ended.get(entry.name, InvocationState.CANCELLED if entry.created else None)
        )
        if ending and ending.finished:
            state.active.remove(entry)
            _count(plan, state, backlog, entry, ending, run)


def _partition_of(cause: Cause) -> str:
    return WHOLE if cause.partition is None else cause.partition


def _count(
    plan: TaskPlan,
    state: ChangesStatus,
    backlog: Backlog,
    entry: PartitionRun,
    ending: InvocationState,
    run: Run | None,
) -> None:
    succeeded, running, is_stopped = ending == InvocationState.SUCCEEDED, plan.status.backfill, False
    if running and entry.name in running.active:
        is_stopped = count_run(running, entry.name, ending)
    backlog.mark_ended(entry.partition, succeeded=succeeded, is_stopped=is_stopped)
    if run and succeeded and run.cause.partition is not None:
        backlog.mark_current(entry.partition)
        if run.cause.definition != state.definition:
            backlog.mark_outdated(run.cause.definition or "", {entry.partition})
    if run and run.cause.definition == state.definition:
        state.writes = with_writes(state.writes, run.status.wrote_tables or [])
    state.counted += [entry.name] * (entry.reason == "BY_HAND" and run is not None)


def _obstacle(plan: TaskPlan, task: LakeTask, state: ChangesStatus, lake: Lake) -> str | None:
    trigger = task.spec.trigger_spec
    if trigger.disabled:
        return "The task is disabled"
    if trigger.start_time and trigger.start_time > plan.now:
        plan.wake(trigger.start_time)
        return f"Its startTime is {format_time(trigger.start_time)}"
    if state.generation != task.metadata.generation:
        return lake.waiting or "Its tables have not been read since its last edit"
    return f"The table {state.absent[0]} does not exist yet" if state.absent else None


def _create(plan: TaskPlan, task: LakeTask, state: ChangesStatus) -> None:
    for entry in (it for it in state.active if not it.created):
        running = plan.status.backfill if entry.reason == "BACKFILL" else None
        cause = Cause(
            trigger=Trigger.BACKFILL if running else Trigger.CHANGE,
            time=entry.time,
            request_id=running and running.id,
            partition=entry.partition if task.spec.trigger_spec.each_partition else None,
            definition=state.definition,
        )
        subject = "its tables" if cause.partition is None else f"the partition {entry.partition}"
        why = {"CHANGED": "a change to", "OUTDATED": "an edit that outdated", "BACKFILL": "a backfill of"}
        plan.start(invocation_for(task, cause, name=entry.name), f"{why[entry.reason]} {subject}")


def _candidates(
    task: LakeTask, state: ChangesStatus, backlog: Backlog, asked: set[str], count: int
) -> Iterator[tuple[str, Reason]]:
    """Yield new data, oldest first, then a backfill's partitions, and then the outdated, newest first."""
    trigger = task.spec.trigger_spec
    busy = {it.partition for it in state.active if trigger.each_partition}
    yield from ((it, "CHANGED") for it in nsmallest(count, backlog.queued - busy, ranges.order))
    busy |= {it.partition for it in state.active}
    yield from ((it, "BACKFILL") for it in nsmallest(count, asked - busy, ranges.order))
    if trigger.on_definition_change == "REBUILD":
        busy |= {it.partition for it in state.active}
        yield from ((it, "OUTDATED") for it in nlargest(count, backlog.outdated - busy, ranges.order))


def _decide(plan: TaskPlan, task: LakeTask, state: ChangesStatus, backlog: Backlog, room: int) -> None:
    trigger, running = task.spec.trigger_spec, plan.status.backfill
    asked = ranges.unpack(running.partitions or []) if running else set()
    limit = trigger.max_parallel or (_ALLOWED_AT_ONCE if trigger.overlap == Overlap.ALLOW else 1)
    limit = max(limit, running.max_parallel) if running and asked else limit
    cursors = [it.version for it in state.cursors]
    for partition, reason in _candidates(task, state, backlog, asked, limit):
        if len(state.active) >= limit:
            break
        if (room := room - 1) < 0:
            state.message = AT_THE_CAP
            break
        name = names.change_run_name(task.metadata, partition, cursors, state.sequence)
        state.active.append(
            PartitionRun(name=name, partition=partition, time=plan.now.replace(microsecond=0), reason=reason)
        )
        backlog.queued.discard(partition)
        backlog.mark_current(partition)
        if running and partition in asked:
            asked.remove(partition)
            running.active.append(name)
            running.partitions = ranges.pack(asked)
        plan.wake(plan.now)


def summary(state: ChangesStatus) -> str | None:
    """Return the task's message: its failed partitions, or else what holds it up."""
    if failed := failed_partitions(state) - {WHOLE}:
        return _listing(failed, "failed")
    stopped = ranges.unpack(state.stopped)
    return state.message or (_listing(stopped, "stopped with a backfill") if stopped else None)


def _listing(partitions: set[str], verb: str) -> str:
    return f"{amount(len(partitions), 'partition')} {verb}: {last_three(ranges.pack(partitions))}"
