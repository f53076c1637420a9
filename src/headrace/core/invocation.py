"""An invocation's status, derived from its actions' attempts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from headrace.api.invocation import (
    ActionState,
    ActionStatus,
    InvocationState,
    InvocationStatus,
    Timing,
    WorkflowInvocation,
)
from headrace.api.meta import CANCEL_ANNOTATION, Event, Metadata
from headrace.api.problems import Invalid, Problem
from headrace.api.settings import RunSettings
from headrace.core.action import Progress, Refusal
from headrace.core.attempts import Evidence
from headrace.core.reporting import clip, record, set_conditions
from headrace.core.resolve import Resolution


@dataclass(frozen=True)
class Finding:
    """What the operator found, or was told, about an action's current attempt."""

    resolution: Resolution
    evidence: Evidence
    refusal: Refusal | None = None


@dataclass
class InvocationPlan:
    status: InvocationStatus
    events: list[Event] = field(default_factory=list)
    wake_at: datetime | None = None


def is_cancelled(invocation: WorkflowInvocation) -> bool:
    """Status remembers a cancellation, so removing the annotation does not undo it."""
    asked = CANCEL_ANNOTATION in invocation.metadata.annotations
    return asked or invocation.status.state == InvocationState.CANCELING


def settings_of(invocation: WorkflowInvocation, current: RunSettings) -> RunSettings:
    recorded = invocation.status.settings
    return RunSettings.model_validate(recorded) if recorded else current


def action_statuses(invocation: WorkflowInvocation) -> list[ActionStatus]:
    return invocation.status.actions or [ActionStatus(target=it.target) for it in invocation.spec.actions]


def plan_invocation(
    invocation: WorkflowInvocation, findings: Sequence[Finding], now: datetime
) -> InvocationPlan:
    """`findings` are in the order of the actions."""
    plan = InvocationPlan(invocation.status.model_copy(deep=True))
    status, cancelled = plan.status, is_cancelled(invocation)
    status.actions = [action.model_copy(deep=True) for action in action_statuses(invocation)]
    wake_times: list[datetime] = []
    stalls = []
    for action, finding in zip(status.actions, findings, strict=True):
        if action.state.finished:
            continue
        progress = Progress(finding.resolution, action, now, plan.events, wake_times)
        progress.advance(finding.evidence, finding.refusal, cancelled)
        stalls += [finding.refusal.problem] if finding.refusal and finding.refusal.stalls else []
        if action.resolved and not status.settings:
            status.settings = finding.resolution.settings.model_dump(
                mode="json", by_alias=True, exclude_none=True
            )
    for event in plan.events:
        record(status.events, now, event.status, event.message)
    plan.wake_at = min(wake_times, default=None)
    _summarise(status, cancelled, now)
    _set_conditions(status, invocation.metadata, stalls[0] if stalls else None, now)
    return plan


def plan_invalid(
    metadata: Metadata, stored: InvocationStatus, error: Invalid, now: datetime
) -> InvocationPlan:
    """An invocation's spec cannot be mended, so a bad one fails."""
    status = stored.model_copy(deep=True)
    status.state, status.message = InvocationState.FAILED, clip(str(error))
    moment = now.replace(microsecond=0)
    status.invocation_timing = Timing(start_time=moment, end_time=moment)
    _set_conditions(status, metadata, error.problems[0], now)
    return InvocationPlan(status, [record(status.events, now, "Failed", status.message)])


def _summarise(status: InvocationStatus, cancelled: bool, now: datetime) -> None:
    states = Counter(action.state for action in status.actions)
    if not all(state.finished for state in states):
        started = set(states) != {ActionState.PENDING}
        running = InvocationState.RUNNING if started else InvocationState.PENDING
        status.state = InvocationState.CANCELING if cancelled else running
    elif states[ActionState.CANCELLED] or (cancelled and states[ActionState.SKIPPED]):
        status.state = InvocationState.CANCELLED
    else:
        status.state = InvocationState.FAILED if states[ActionState.FAILED] else InvocationState.SUCCEEDED
    status.counts = {state.lower(): count for state, count in states.items()}
    status.message = next(filter(None, (it.failure_reason or it.message for it in status.actions)), None)
    timings = [action.invocation_timing for action in status.actions if action.invocation_timing]
    start = min((timing.start_time for timing in timings if timing.start_time), default=None)
    if status.state.finished:
        end = max(
            (timing.end_time for timing in timings if timing.end_time), default=now.replace(microsecond=0)
        )
        status.invocation_timing = Timing(start_time=start or end, end_time=end)
    elif start:
        status.invocation_timing = Timing(start_time=start)


def _set_conditions(
    status: InvocationStatus, metadata: Metadata, stall: Problem | None, now: datetime
) -> None:
    finished, succeeded = status.state.finished, status.state == InvocationState.SUCCEEDED
    status.observed_generation = metadata.generation
    set_conditions(
        status,
        now,
        stall.reason if stall else status.state.capitalize(),
        status.message or "",
        Ready=succeeded,
        Reconciling=not finished and not stall,
        Stalled=bool(stall) or (finished and not succeeded),
        Succeeded=succeeded if finished else None,
    )
