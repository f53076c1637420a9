"""Decides what a task does next, given the runs that it has made."""

from collections.abc import Sequence
from datetime import datetime

from headrace.api.invocation import Cause, InvocationState, InvocationStatus, Trigger
from headrace.api.meta import RUN_ANNOTATION, Metadata
from headrace.api.problems import Invalid, Problem, quote
from headrace.api.scalars import format_time, parse_duration
from headrace.api.task import ExecutionStatus, LakeTask, LatestJob, ScheduleStatus, TaskStatus, TriggerType
from headrace.core.reporting import amount, clip, repair_for, set_conditions
from headrace.core.schedules.schedule import INSTANT, Schedule
from headrace.core.tasks import alerts, backfill, following, intervals, pruning, slots
from headrace.core.tasks.changes import deciding
from headrace.core.tasks.changes.sources import Lake
from headrace.core.tasks.intervals import Made
from headrace.core.tasks.new_runs import (
    id_of_request,
    invocation_for,
    read_request,
    requested_cause,
    uses_interval,
)
from headrace.core.tasks.plan import TaskPlan
from headrace.core.tasks.slot_outcomes import Past, Run


def plan_task(
    task: LakeTask,
    runs: Sequence[Run],
    problems: Sequence[Problem],
    now: datetime,
    past: Past,
    lake: Lake | None = None,
) -> TaskPlan:
    """Return the plan for a task.

    A task that has `problems` starts nothing, and the slots that fall due meanwhile count as missed.
    """
    plan = TaskPlan(task.status.model_copy(deep=True), now, prune=pruning.prunable(task, runs))
    plan.status.next_run_time = plan.status.waiting = plan.status.awaited_task = None
    schedule, stalls = following.schedule_of(task), [*problems, *past.problems]
    follows_tables = task.spec.trigger_spec.type == TriggerType.ON_CHANGE
    if task.spec.trigger_spec.type == TriggerType.RECURRING:
        decision = slots.follow_edits(task, Made.of(runs), now)
        plan.status.schedule = decision.state
        if schedule:
            alerts.plan_alerts(plan, task, schedule, decision.state, past)
        may_run = not (problems or task.spec.trigger_spec.disabled)
        if schedule and may_run and _claim_since_backup(plan, task, schedule, decision.state, past):
            _decide_slots(plan, task, schedule, decision, runs, past)
        _start_slots(plan, task, decision)
    elif follows_tables:
        stalls += deciding.plan_changes(plan, task, runs, lake or Lake(), is_sound=not problems)
    elif not problems:
        _plan_once(plan, task, runs)
    if not problems:
        _plan_request(plan, task, runs)
    if problems and not follows_tables:
        backfill.hold_backfill(plan, task, runs)
    elif not follows_tables:
        backfill.plan_backfill(plan, task, schedule, runs, past)
    alerts.show_stale(plan, past.stale)
    _report(plan, task.metadata, runs, stalls)
    return plan


def plan_unreadable(
    metadata: Metadata, status: TaskStatus, runs: Sequence[Run], error: Invalid, now: datetime
) -> TaskPlan:
    """Return the plan for a task whose spec the API server accepted but the model refuses."""
    plan = TaskPlan(status.model_copy(deep=True), now)
    plan.status.next_run_time = None
    _report(plan, metadata, runs, error.problems)
    return plan


def _claim_since_backup(
    plan: TaskPlan, task: LakeTask, schedule: Schedule, state: ScheduleStatus, past: Past
) -> bool:
    """Leave out the intervals that a restored task ran after its backup. Return whether all are known."""
    since, is_restored = slots.position(state), task.metadata.first_uid != task.metadata.uid
    if not (is_restored and uses_interval(task) and (state.queued or schedule.next(since) <= plan.now)):
        return True
    covered = state.covered_through = state.covered_through or schedule.latest(since)
    first = min([covered, *state.interval_starts.values()]) + INSTANT
    if (timeline := past.with_stored((task.metadata.name, first, plan.now))) is None:
        return False
    intervals.claim(state, (it for it in timeline.records if it.state != InvocationState.CANCELLED))
    if timeline.knows(plan.now) or state.covered_through == covered:
        return True
    plan.wake(plan.now)
    return False


def _decide_slots(
    plan: TaskPlan,
    task: LakeTask,
    schedule: Schedule,
    decision: slots.SlotPlan,
    runs: Sequence[Run],
    past: Past,
) -> None:
    trigger, now, blocked = task.spec.trigger_spec, plan.now, dict[datetime, following.Obstacle]()
    state, tiles = decision.state, uses_interval(task)

    def is_ready(slot: datetime) -> bool:
        start = state.interval_starts[slot] if tiles else schedule.before(slot)
        if why := following.obstacle(task, start, slot, past):
            blocked[slot] = why
        return not why

    active = [it for it in runs if not it.status.state.finished and it.cause.trigger != Trigger.BACKFILL]
    slots.decide(decision, task, schedule, Made.of(runs), bool(active), is_ready, now)
    if decision.replace_active:
        plan.cancel = {
            run.metadata.name: intervals.REPLACED
            for run in active
            if not run.cause.interval_start or intervals.has_heir(state, run.cause.slot)
        }
    if trigger.after_timeout and not past.wanted:
        patience = parse_duration(trigger.after_timeout)
        expired = [slot for slot in blocked if slot + patience <= now]
        # No later slot takes these intervals over, because it would wait for the same runs.
        if starts := [intervals.dequeue(state, slot) for slot in expired]:
            gap = f"{format_time(starts[0])} and {format_time(expired[-1])}"
            why = f"that waited for {trigger.after_timeout} (afterTimeout); backfill between {gap}"
            decision.skip(len(expired), why)
        blocked = {slot: why for slot, why in blocked.items() if slot not in expired}
        for slot in blocked:
            plan.wake(slot + patience)
    if first := next(iter(blocked.values()), None):
        plan.status.waiting, plan.status.awaited_task = clip(first.message), first.task
    plan.status.next_run_time = schedule.next(max(now, slots.position(state)))
    behind = schedule.next(slots.position(state)) <= now
    plan.wake(now if behind and (decision.start or decision.skipped) else plan.status.next_run_time)


def _start_slots(plan: TaskPlan, task: LakeTask, decision: slots.SlotPlan) -> None:
    for why, count in decision.skipped.items():
        plan.status.skipped_slots += count
        plan.note("Skipped", f"Skipped {amount(count, 'slot')} {why}")
    for slot, start in decision.start.items():
        cause = Cause(
            trigger=Trigger.TASK_CONFIG, time=slot, interval_start=start if uses_interval(task) else None
        )
        plan.start(invocation_for(task, cause), format_time(slot))


def _plan_once(plan: TaskPlan, task: LakeTask, runs: Sequence[Run]) -> None:
    trigger, created = task.spec.trigger_spec, task.metadata.creation_timestamp
    if any(run.cause.trigger == Trigger.TASK_CONFIG for run in runs):
        plan.status.triggered = True
    if plan.status.triggered or trigger.disabled:
        return
    due = max(created, trigger.start_time or created)
    if trigger.start_time and due > plan.now:
        plan.status.next_run_time = plan.wake_at = due
        return
    plan.start(invocation_for(task, Cause(trigger=Trigger.TASK_CONFIG, time=due)), "the task's one run")
    plan.status.triggered = True


def _plan_request(plan: TaskPlan, task: LakeTask, runs: Sequence[Run]) -> None:
    if not (text := task.metadata.annotations.get(RUN_ANNOTATION)):
        return
    request_id = id_of_request(text)
    if not plan.take_request(request_id) or any(
        (run.cause.trigger, run.cause.request_id) == (Trigger.RUN_REQUEST, request_id) for run in runs
    ):
        return
    try:
        cause = requested_cause(task, request := read_request(text), plan.now)
    except Invalid as error:
        plan.note("Refused", f"Refused the run request {quote(request_id)}: {error}")
        return
    if task.spec.trigger_spec.disabled:
        plan.note("Refused", f"Refused the run request {quote(request_id)}: the task is disabled")
        return
    plan.start(invocation_for(task, cause, request), f"the run request {quote(request_id)}")


def _report(plan: TaskPlan, task: Metadata, runs: Sequence[Run], problems: Sequence[Problem]) -> None:
    status = plan.status
    status.observed_generation = task.generation
    _report_latest(plan, runs)
    stalls = [*problems, *(problem for run in runs if (problem := _stall(run.metadata.name, run.status)))]
    if stalls:
        message = clip("; ".join(map(str, stalls)))
        if status.state == "ACTIVE" or status.message != message:
            plan.note("Stalled", message)
        status.state, status.message = "ACTION_REQUIRED", message
    else:
        latest = status.execution_status.latest_job if status.execution_status else None
        waiting = deciding.summary(status.changes) if status.changes else status.waiting
        status.state, status.message = (
            "ACTIVE",
            (waiting and clip(waiting)) or (latest.message if latest else None),
        )
    status.repair = repair_for(stalls)
    reason, detail = (stalls[0].reason, status.message or "") if stalls else ("Active", "")
    set_conditions(
        status, plan.now, reason, detail, Ready=not stalls, Reconciling=False, Stalled=bool(stalls)
    )


def _stall(name: str, status: InvocationStatus) -> Problem | None:
    stalled = status.holding("Stalled")
    if not stalled or status.state.finished:
        return None
    if repair := status.repair:
        return Problem(name, repair.cause, stalled.reason, command=repair.command)
    return Problem(name, stalled.message, stalled.reason)


def _report_latest(plan: TaskPlan, runs: Sequence[Run]) -> None:
    before = plan.status.execution_status.latest_job if plan.status.execution_status else None
    newest = max(runs, key=lambda run: run.order, default=None)
    gone = before and all(run.metadata.uid != before.uid for run in runs)
    if newest and (not before or not gone or newest.is_after(before)):
        latest = _latest_job(newest)
    elif before and not before.state.finished:
        ending = {"state": InvocationState.CANCELLED, "end_time": plan.now.replace(microsecond=0)}
        latest = before.model_copy(update=ending | {"message": "The invocation was deleted"})
    else:
        return
    if latest == before:
        return
    plan.status.execution_status = ExecutionStatus(
        update_time=plan.now.replace(microsecond=0), latest_job=latest
    )
    if latest.state.finished and not (before and (before.uid, before.state) == (latest.uid, latest.state)):
        outcome = latest.state.capitalize()
        plan.note(outcome, f"{latest.name}: {latest.message or outcome.lower()}")


def _latest_job(run: Run) -> LatestJob:
    timing = run.status.invocation_timing
    action = run.status.actions[0] if run.status.actions and sum(run.status.counts.values()) == 1 else None
    return LatestJob(
        name=run.metadata.name,
        uid=run.metadata.uid,
        state=run.status.state,
        trigger=run.cause.trigger,
        retry_count=run.status.retry_count,
        create_time=run.metadata.creation_timestamp,
        cause_time=run.cause.time,
        start_time=timing.start_time if timing else None,
        end_time=timing.end_time if timing else None,
        message=run.status.message,
        spark_history_url=action.spark_history_url if action else None,
        executed_notebook_uri=action.executed_notebook_uri if action else None,
    )
