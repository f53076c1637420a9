"""A backfill: a task's past slots, a few at a time, from a position that its status keeps."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice, takewhile

from headrace.api.backfill import MAX_SLOTS, BackfillRequest, BackfillStatus, Reprocess
from headrace.api.invocation import Cause, InvocationState, Trigger
from headrace.api.meta import BACKFILL_ANNOTATION
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask, ScheduleStatus
from headrace.core import following, names, slots
from headrace.core.history import Run
from headrace.core.past import Past, has_failed
from headrace.core.runs import invocation_for
from headrace.core.schedule import Schedule
from headrace.core.task_plan import TaskPlan

_BATCH = 500
_INSTANT = timedelta(microseconds=1)


def handled_id(text: str) -> str:
    """How `handledRunRequests` shows a request, also one that cannot be read."""
    try:
        return f"backfill:{_read(text).id}"
    except Invalid:
        return f"backfill:{names.label_value(text)}"


def _read(text: str) -> BackfillRequest:
    try:
        return parse(BackfillRequest, json.loads(text))
    except (ValueError, RecursionError) as error:
        raise Invalid([Problem("", f"it is not JSON: {error}")]) from None


def begin(request: BackfillRequest, schedule: Schedule, now: datetime) -> BackfillStatus:
    """Raises Invalid."""
    assert request.from_ and request.to
    start, end = request.from_ - _INSTANT, min(request.to, now.replace(microsecond=0))
    total = schedule.count(start, end) if start < end else 0
    if not 0 < total <= MAX_SLOTS:
        raise Invalid([Problem("", f"its range has {total:,} past slots; give one of 1 to {MAX_SLOTS:,}")])
    fields = request.model_dump(include={"id", "from_", "max_parallel", "reprocess"})
    return BackfillStatus(**fields, to=end, total=total, next=schedule.next(start))


def remaining(backfill: BackfillStatus, schedule: Schedule, limit: int = MAX_SLOTS) -> list[datetime]:
    later = schedule.after(backfill.next - _INSTANT) if backfill.next else iter(())
    return list(islice(takewhile(lambda slot: slot <= backfill.to, later), limit))


def needs_run(
    slot: datetime, latest: InvocationState | None, reprocess: Reprocess, own: ScheduleStatus | None
) -> bool:
    """A slot that the schedule is still to run is left to it."""
    if own and not own.disabled and (slot in own.queued or slot > slots.position(own)):
        return False
    if latest is None:
        return True
    return latest.finished and (reprocess == "all" or (reprocess == "failed" and has_failed(latest)))


def plan_backfill(
    plan: TaskPlan, task: LakeTask, schedule: Schedule | None, runs: Sequence[Run], past: Past
) -> None:
    """A new backfill starts nothing until status has stored it."""
    if backfill := plan.status.backfill:
        _count_ended(backfill, runs)
        if backfill.state == "RUNNING" and schedule:
            _advance(plan, task, schedule, backfill, runs, past)
    text = task.metadata.annotations.get(BACKFILL_ANNOTATION)
    if text and plan.take_request(handled_id(text)):
        try:
            _accept(plan, _read(text), schedule, runs)
        except Invalid as error:
            plan.note("Refused", f"Refused the {handled_id(text).replace(':', ' ', 1)}: {error}")


def _accept(plan: TaskPlan, request: BackfillRequest, schedule: Schedule | None, runs: Sequence[Run]) -> None:
    current = plan.status.backfill
    running = current if current and current.state == "RUNNING" else None
    if request.cancel and running:
        running.state, running.next, running.message = "CANCELLED", None, None
        plan.create = [it for it in plan.create if it["spec"]["cause"]["trigger"] != Trigger.BACKFILL]
        running.active = [it.metadata.name for it in _own(running, runs) if not it.status.state.finished]
        plan.cancel |= dict.fromkeys(running.active, "its backfill was cancelled")
        plan.note("Cancelled", f"Cancelled the backfill {running.id}")
    elif request.cancel:
        raise Invalid([Problem("", "no backfill is under way")])
    elif running:
        raise Invalid([Problem("", f"{running.id} is under way; wait for it, or cancel it")])
    elif not schedule:
        raise Invalid([Problem("", "only a RECURRING task has slots")])
    else:
        backfill = plan.status.backfill = begin(request, schedule, plan.now)
        plan.note("Backfilling", f"Began the backfill {backfill.id}, of {backfill.total} slots")
        plan.wake(plan.now)


def _own(backfill: BackfillStatus, runs: Sequence[Run]) -> list[Run]:
    return [it for it in runs if (it.cause.trigger, it.cause.request_id) == (Trigger.BACKFILL, backfill.id)]


def _count_ended(backfill: BackfillStatus, runs: Sequence[Run]) -> None:
    states = {run.metadata.name: run.status.state for run in runs}
    for name in list(backfill.active):
        if (state := states.get(name, InvocationState.CANCELLED)).finished:
            backfill.active.remove(name)
            backfill.failed += has_failed(state)
            backfill.succeeded += not has_failed(state)


def _advance(
    plan: TaskPlan,
    task: LakeTask,
    schedule: Schedule,
    backfill: BackfillStatus,
    runs: Sequence[Run],
    past: Past,
) -> None:
    coming, backfill.message = remaining(backfill, schedule, _BATCH), None
    backfill.next = coming[0] if coming else None
    if coming and task.spec.trigger_spec.disabled:
        backfill.message = "The task is disabled"
    elif coming and len(backfill.active) < backfill.max_parallel:
        if (states := past.states(task.metadata.name, coming)) is None:
            backfill.message = "The store cannot be read"
        else:
            _decide(plan, task, schedule, backfill, {slot: states.get(slot) for slot in coming}, runs, past)
    if backfill.next is None and not backfill.active:
        backfill.state = "DONE"
        counts = f"{backfill.succeeded} succeeded, {backfill.failed} failed, {backfill.skipped} skipped"
        plan.note("Backfilled", f"The backfill {backfill.id} has ended: {counts}")


def _decide(
    plan: TaskPlan,
    task: LakeTask,
    schedule: Schedule,
    backfill: BackfillStatus,
    coming: dict[datetime, InvocationState | None],
    runs: Sequence[Run],
    past: Past,
) -> None:
    made = {it.cause.time: it.metadata.name for it in _own(backfill, runs)}  # a lost write hid these
    starting = {it["spec"]["cause"]["time"] for it in plan.create}
    for slot, latest in coming.items():
        if len(backfill.active) >= backfill.max_parallel:
            return
        if slot in made:
            backfill.active.append(made[slot])
        elif format_time(slot) in starting or not needs_run(
            slot, latest, backfill.reprocess, plan.status.schedule
        ):
            backfill.skipped += 1
        elif why := following.obstacle(task, schedule, slot, past):
            backfill.message = why
            return
        else:
            invocation = invocation_for(
                task, Cause(trigger=Trigger.BACKFILL, time=slot, request_id=backfill.id)
            )
            plan.start(invocation, f"{format_time(slot)}, in the backfill {backfill.id}")
            backfill.active.append(invocation["metadata"]["name"])
        backfill.next = later if (later := schedule.next(slot)) <= backfill.to else None
    if backfill.next:
        plan.wake(plan.now)
