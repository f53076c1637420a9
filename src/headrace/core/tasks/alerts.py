"""Raises an alert for a slot whose run is late, or has not succeeded by its deadline."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice, takewhile
from typing import Literal

from headrace.api.invocation import InvocationState
from headrace.api.scalars import format_time, parse_duration
from headrace.api.task import Alert, LakeTask, ScheduleStatus
from headrace.core.reporting import amount
from headrace.core.schedules.schedule import Schedule
from headrace.core.tasks import slots
from headrace.core.tasks.plan import TaskPlan
from headrace.core.tasks.slot_outcomes import Past

Kind = Literal["Late", "Overdue"]

_BATCH = 10_000  # the most slots that one alert covers


def plan_alerts(
    plan: TaskPlan, task: LakeTask, schedule: Schedule, state: ScheduleStatus, past: Past
) -> None:
    """Raise or clear a task's alerts. A slot that was skipped or is stalled counts as late too.

    Call this before the new slots are decided.
    """
    trigger = task.spec.trigger_spec
    limits: dict[Kind, str | None] = {"Late": trigger.late_after, "Overdue": trigger.deadline}
    for kind, limit in limits.items():
        if not limit or trigger.disabled:
            state.checked_through.pop(kind, None)
            _clear(plan, kind)
            continue
        patience, since = parse_duration(limit), state.checked_through.setdefault(kind, slots.position(state))
        due = list(islice(takewhile((plan.now - patience).__ge__, schedule.after(since)), _BATCH))
        if due and (timeline := past.timeline((task.metadata.name, due[0], due[-1]), due)):
            due = list(takewhile(timeline.knows, due))
            state.checked_through[kind] = due[-1]
            if behind := [slot for slot in due if _is_behind(kind, timeline.state(slot))]:
                _raise(plan, kind, limit, behind, timeline.state(behind[-1]))
            else:
                _clear(plan, kind)
        if not due or state.checked_through[kind] != since:
            plan.wake(schedule.next(state.checked_through[kind]) + patience)


def show_stale(plan: TaskPlan, stale: Sequence[Alert] | None) -> None:
    """Show the alert for the task's stalest table, unless a slot's is shown. None means not known yet."""
    shown = plan.status.alert
    if stale is None or (shown and shown.kind != "Stale"):
        return
    first = min(stale, key=lambda it: it.slot, default=None)
    if first and not (shown and shown.message == first.message):
        plan.status.alert = first
        plan.note("Stale", first.message)
    elif not first:
        plan.status.alert = None


def _is_behind(kind: Kind, state: InvocationState | None) -> bool:
    return state in (None, InvocationState.PENDING) if kind == "Late" else state != InvocationState.SUCCEEDED


def _raise(
    plan: TaskPlan, kind: Kind, limit: str, behind: list[datetime], state: InvocationState | None
) -> None:
    verb, more = "started" if kind == "Late" else "succeeded", len(behind) - 1
    message = f"The run for {format_time(behind[-1])} has not {verb} within {limit}: "
    message += f"it is {state}" if state else "there is none yet"
    message += f" (and {amount(more, 'earlier slot')})" if more else ""
    plan.status.alert = Alert(kind=kind, slot=behind[-1], at=plan.now.replace(microsecond=0), message=message)
    plan.alerts.append(plan.status.alert)
    plan.note(kind, message)


def _clear(plan: TaskPlan, kind: Kind) -> None:
    if plan.status.alert and plan.status.alert.kind == kind:
        plan.status.alert = None
