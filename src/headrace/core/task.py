"""What a task does next, given the runs that it has made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from headrace.api.base import Json
from headrace.api.invocation import Cause, InvocationState, InvocationStatus, Trigger
from headrace.api.meta import RUN_ANNOTATION, Event, Metadata
from headrace.api.problems import Invalid, Problem, quote
from headrace.api.scalars import format_time
from headrace.api.task import MAX_REQUESTS, ExecutionStatus, LakeTask, LatestJob, TaskStatus, TriggerType
from headrace.core import history, slots
from headrace.core.history import Run
from headrace.core.reporting import clip, record, set_conditions
from headrace.core.runs import id_of_request, invocation_for, read_request
from headrace.core.schedule import parse_schedule


@dataclass
class TaskPlan:
    """Cancel and create come before the status write, which is the record that they happened."""

    status: TaskStatus
    now: datetime
    create: list[Json] = field(default_factory=list)
    cancel: list[str] = field(default_factory=list)
    prune: list[Metadata] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    wake_at: datetime | None = None

    def note(self, status: str, message: str) -> None:
        self.events.append(record(self.status.events, self.now, status, message))


def plan_task(task: LakeTask, runs: Sequence[Run], problems: Sequence[Problem], now: datetime) -> TaskPlan:
    """With problems the task starts nothing, and what falls due meanwhile counts as missed."""
    plan = TaskPlan(task.status.model_copy(deep=True), now, prune=history.prunable(task, runs))
    plan.status.next_run_time = None
    if task.spec.trigger_spec.type == TriggerType.RECURRING:
        _plan_slots(plan, task, runs, blocked=bool(problems))
    elif not problems:
        _plan_once(plan, task, runs)
    if not problems:
        _plan_request(plan, task, runs)
    _report(plan, task.metadata, runs, problems)
    return plan


def plan_unreadable(
    metadata: Metadata, status: TaskStatus, runs: Sequence[Run], error: Invalid, now: datetime
) -> TaskPlan:
    """For a task whose spec the API server took but the model refuses."""
    plan = TaskPlan(status.model_copy(deep=True), now)
    plan.status.next_run_time = None
    _report(plan, metadata, runs, error.problems)
    return plan


def _plan_slots(plan: TaskPlan, task: LakeTask, runs: Sequence[Run], *, blocked: bool) -> None:
    trigger, now = task.spec.trigger_spec, plan.now
    decision = slots.follow_edits(task.status.schedule, trigger, task.metadata, now)
    if not (blocked or trigger.disabled):
        schedule = parse_schedule(decision.state.expression)
        made = {run.cause.time for run in runs if run.cause.trigger == Trigger.TASK_CONFIG}
        active = [run.metadata.name for run in runs if not run.status.state.finished]
        slots.decide(decision, schedule, trigger, made, bool(active), now)
        plan.cancel = active if decision.replace_active else []
        plan.status.next_run_time = schedule.next(max(now, slots.position(decision.state)))
        behind = schedule.next(slots.position(decision.state)) <= now
        plan.wake_at = now if behind and decision.start else plan.status.next_run_time
    for why, count in decision.skipped.items():
        plan.status.skipped_slots += count
        plan.note("Skipped", f"Skipped {count} slot{'s' if count > 1 else ''} {why}")
    for slot in decision.start:
        _create(plan, invocation_for(task, Cause(trigger=Trigger.TASK_CONFIG, time=slot)), format_time(slot))
    plan.status.schedule = decision.state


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
    _create(plan, invocation_for(task, Cause(trigger=Trigger.TASK_CONFIG, time=due)), "the task's one run")
    plan.status.triggered = True


def _plan_request(plan: TaskPlan, task: LakeTask, runs: Sequence[Run]) -> None:
    if not (text := task.metadata.annotations.get(RUN_ANNOTATION)):
        return
    handled = plan.status.handled_run_requests
    request_id = id_of_request(text)
    known = request_id in handled or any(run.cause.request_id == request_id for run in runs)
    # An id that a GitOps tool keeps putting back moves to the end, and so is never forgotten.
    handled[:] = [*(other for other in handled if other != request_id), request_id][-MAX_REQUESTS:]
    if known:
        return
    try:
        request = read_request(text)
    except Invalid as error:
        plan.note("Refused", f"Refused the run request {quote(request_id)}: {error}")
        return
    if task.spec.trigger_spec.disabled:
        plan.note("Refused", f"Refused the run request {quote(request_id)}: the task is disabled")
        return
    cause = Cause(trigger=Trigger.RUN_REQUEST, time=plan.now, request_id=request_id)
    _create(plan, invocation_for(task, cause, request), f"the run request {quote(request_id)}")


def _create(plan: TaskPlan, invocation: Json, cause: str) -> None:
    plan.create.append(invocation)
    plan.note("Created", f"Created {invocation['metadata']['name']} for {cause}")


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
        status.state, status.message = "ACTIVE", latest.message if latest else None
    reason, detail = (stalls[0].reason, status.message or "") if stalls else ("Active", "")
    set_conditions(
        status, plan.now, reason, detail, Ready=not stalls, Reconciling=False, Stalled=bool(stalls)
    )


def _stall(name: str, status: InvocationStatus) -> Problem | None:
    stalled = status.holding("Stalled")
    return Problem(name, stalled.message, stalled.reason) if stalled and not status.state.finished else None


def _report_latest(plan: TaskPlan, runs: Sequence[Run]) -> None:
    before = plan.status.execution_status.latest_job if plan.status.execution_status else None
    newest = max(runs, key=lambda run: run.order, default=None)
    gone = before and all(run.metadata.uid != before.uid for run in runs)
    if newest and not (before and gone and newest.metadata.creation_timestamp <= before.create_time):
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
    if latest.state.finished:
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
        start_time=timing.start_time if timing else None,
        end_time=timing.end_time if timing else None,
        message=run.status.message,
        spark_history_url=action.spark_history_url if action else None,
        executed_notebook_uri=action.executed_notebook_uri if action else None,
    )
