"""Runs a task's past slots a few at a time, from a position that the task's status keeps."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import islice, takewhile

from headrace.api.backfill import MAX_SLOTS, BackfillRequest, BackfillStatus, Reprocess
from headrace.api.invocation import Cause, InvocationState, Trigger
from headrace.api.meta import BACKFILL_ANNOTATION
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask, ScheduleStatus
from headrace.core import names
from headrace.core.reporting import amount
from headrace.core.schedules.schedule import INSTANT, Schedule
from headrace.core.tasks import following, intervals, slots
from headrace.core.tasks.new_runs import invocation_for, runs_by_date, uses_interval
from headrace.core.tasks.plan import TaskPlan
from headrace.core.tasks.slot_outcomes import Past, Record, Run, Timeline, has_failed, record_of

STALLED = "The task is stalled"
_BATCH = 500


def handled_id(text: str) -> str:
    """Return a request's entry in `handledRunRequests`. A request that cannot be read has one too."""
    try:
        return f"backfill:{_read(text).id}"
    except Invalid:
        return f"backfill:{names.label_value(text)}"


def is_stop(text: str) -> bool:
    try:
        return _read(text).cancel
    except Invalid:
        return False


def asks_to_stop(task: LakeTask) -> bool:
    text = task.metadata.annotations.get(BACKFILL_ANNOTATION)
    return text is not None and is_stop(text)


def _read(text: str) -> BackfillRequest:
    try:
        return parse(BackfillRequest, json.loads(text))
    except (ValueError, RecursionError) as error:
        raise Invalid([Problem("", f"it is not JSON: {error}")]) from None


def begin(request: BackfillRequest, schedule: Schedule, now: datetime) -> BackfillStatus:
    """Return the status of a new backfill. Raise Invalid if its range has no past slot, or too many."""
    assert request.from_ and request.to
    start, end = request.from_ - INSTANT, min(request.to, now.replace(microsecond=0))
    total = schedule.count(start, end) if start < end else 0
    if not 0 < total <= MAX_SLOTS:
        raise Invalid([Problem("", f"its range has {total:,} past slots; give one of 1 to {MAX_SLOTS:,}")])
    fields = request.model_dump(include={"id", "from_", "max_parallel", "reprocess"})
    return BackfillStatus(**fields, to=end, total=total, next=schedule.next(start))


def remaining(backfill: BackfillStatus, schedule: Schedule, limit: int = MAX_SLOTS) -> list[datetime]:
    later = schedule.after(backfill.next - INSTANT) if backfill.next else iter(())
    return list(islice(takewhile(lambda slot: slot <= (backfill.to or slot), later), limit))


def outcome(task: LakeTask, schedule: Schedule, timeline: Timeline, slot: datetime) -> InvocationState | None:
    """Return how a slot's latest run went. A date's run counts even if the time of day has moved since."""
    state = timeline.state(slot)
    if state or not (runs_by_date(task) and schedule.is_alone_on_its_date(slot)):
        return state
    nearby = filter(None, (timeline.before(slot), timeline.at_or_after(slot)))
    same_date = [it for it in nearby if schedule.date_of(it.slot) == schedule.date_of(slot)]
    return max(same_date, key=lambda it: it.age).state if same_date else None


def needs_run(
    slot: datetime, latest: InvocationState | None, reprocess: Reprocess, own: ScheduleStatus | None
) -> bool:
    """Return whether a backfill runs this slot.

    It leaves out a slot that the schedule is still going to run.
    """
    if own and not own.disabled and (slot in own.queued or slot > slots.position(own)):
        return False
    if latest is None:
        return True
    return latest.finished and (reprocess == "all" or (reprocess == "failed" and has_failed(latest)))


def plan_backfill(
    plan: TaskPlan, task: LakeTask, schedule: Schedule | None, runs: Sequence[Run], past: Past
) -> None:
    """Advance the task's backfill, and take any new request.

    A new backfill starts no run until it has been stored in status.
    """
    if backfill := plan.status.backfill:
        _count_ended(backfill, runs)
        if backfill.state == "RUNNING" and schedule:
            _advance(plan, task, schedule, backfill, runs, past)
    take_request(plan, task, lambda request: _accept(plan, request, schedule, runs))


def hold_backfill(plan: TaskPlan, task: LakeTask, runs: Sequence[Run]) -> None:
    """Pause a stalled task's backfill. It can still be stopped, and a new one waits for the task's repair."""
    if backfill := plan.status.backfill:
        _count_ended(backfill, runs)
        backfill.message = STALLED if backfill.state == "RUNNING" else None
    if asks_to_stop(task):
        take_request(plan, task, lambda request: _accept(plan, request, None, runs))


def take_request(plan: TaskPlan, task: LakeTask, accept: Callable[[BackfillRequest], None]) -> None:
    """Pass a new request to `accept`, which raises Invalid to refuse it."""
    text = task.metadata.annotations.get(BACKFILL_ANNOTATION)
    if text and plan.take_request(handled_id(text)):
        try:
            accept(_read(text))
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
        plan.note("Stopped", f"Stopped the backfill {running.id}")
    elif request.cancel:
        raise Invalid([Problem("", "no backfill is under way")])
    elif running:
        raise Invalid([Problem("", f"{running.id} is under way; wait for it, or cancel it")])
    elif request.partitions:
        raise Invalid([Problem("", "only a task with eachPartition has partitions")])
    elif not schedule:
        raise Invalid([Problem("", "only a RECURRING task has slots")])
    else:
        backfill = plan.status.backfill = begin(request, schedule, plan.now)
        size = amount(backfill.total, "slot")
        plan.note("Backfilling", f"Began the backfill {backfill.id}, of {size}")
        plan.wake(plan.now)


def _own(backfill: BackfillStatus, runs: Sequence[Run]) -> list[Run]:
    return [it for it in runs if (it.cause.trigger, it.cause.request_id) == (Trigger.BACKFILL, backfill.id)]


def _count_ended(backfill: BackfillStatus, runs: Sequence[Run]) -> None:
    states = {run.metadata.name: run.status.state for run in runs}
    for name in list(backfill.active):
        if (state := states.get(name, InvocationState.CANCELLED)).finished:
            count_run(backfill, name, state)


def count_run(backfill: BackfillStatus, name: str, ending: InvocationState) -> bool:
    """Count a run of the backfill that has ended, and return whether it was stopped with the backfill."""
    is_stopped = backfill.state == "CANCELLED" and ending == InvocationState.CANCELLED
    backfill.active.remove(name)
    backfill.stopped += is_stopped
    backfill.failed += has_failed(ending) and not is_stopped
    backfill.succeeded += not has_failed(ending)
    return is_stopped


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
        if not (timeline := past.timeline((task.metadata.name, coming[0], coming[-1]), coming)):
            backfill.message = "The store cannot be read"
        else:
            _decide(plan, task, schedule, backfill, timeline, runs, past)
    if backfill.next is None and not backfill.active:
        backfill.state = "DONE"
        counts = f"{backfill.succeeded} succeeded, {backfill.failed} failed, {backfill.skipped} skipped"
        plan.note("Backfilled", f"The backfill {backfill.id} has ended: {counts}")


def _decide(
    plan: TaskPlan,
    task: LakeTask,
    schedule: Schedule,
    backfill: BackfillStatus,
    timeline: Timeline,
    runs: Sequence[Run],
    past: Past,
) -> None:
    made = {it.cause.time: it.metadata.name for it in _own(backfill, runs)}  # status may not list these
    for invocation in plan.create:
        cause = parse(Cause, invocation["spec"]["cause"])
        if starting := record_of(cause, plan.now, InvocationState.PENDING):
            timeline.add(starting)
    assert plan.status.schedule
    tiles = uses_interval(task)
    # This works on a copy, because status counts an interval as covered only once its run exists.
    own = plan.status.schedule.model_copy(deep=True)
    for slot in takewhile(timeline.knows, remaining(backfill, schedule, _BATCH)):
        if len(backfill.active) >= backfill.max_parallel:
            return
        if slot in made:
            backfill.active.append(made[slot])
        elif not needs_run(slot, outcome(task, schedule, timeline, slot), backfill.reprocess, own):
            backfill.skipped += 1
        else:
            start = _interval_start(slot, schedule, timeline, backfill.reprocess, own) if tiles else None
            if why := following.obstacle(task, start or schedule.before(slot), slot, past):
                backfill.message = why.message
                return
            cause = Cause(trigger=Trigger.BACKFILL, time=slot, request_id=backfill.id, interval_start=start)
            invocation = invocation_for(task, cause)
            plan.start(invocation, f"{format_time(slot)}, in the backfill {backfill.id}")
            backfill.active.append(invocation["metadata"]["name"])
            timeline.add(record := Record(slot, plan.now, InvocationState.PENDING, start))
            intervals.claim(own, [record])
        backfill.next = later if (later := schedule.next(slot)) <= (backfill.to or slot) else None
    if backfill.next:
        plan.wake(plan.now)


def _interval_start(
    slot: datetime, schedule: Schedule, timeline: Timeline, reprocess: Reprocess, own: ScheduleStatus
) -> datetime:
    """Return where a run must start to leave no gap in the interval that holds its slot, and no overlap."""
    previous, covering, earlier = schedule.before(slot), timeline.covering(slot), timeline.before(slot)
    if not (start := intervals.uncovered_since(own, slot)):
        start = covering.start if covering and covering.start else previous
        start = max(start, earlier.slot) if earlier else start
    return min(start, previous) if reprocess == "all" else start
