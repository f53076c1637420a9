"""`after`: a slot waits for other tasks' runs of every slot in its own interval."""

from collections.abc import Callable
from datetime import datetime
from itertools import takewhile

from headrace.api.invocation import InvocationState
from headrace.api.problems import Problem
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask, Upstream
from headrace.core.past import Past, has_failed
from headrace.core.schedule import Schedule, ScheduleError, parse_schedule


def obstacle(task: LakeTask, schedule: Schedule, slot: datetime, past: Past) -> str | None:
    """What the slot waits for. Its interval begins after its previous slot, and includes its own time."""
    for upstream in task.spec.trigger_spec.after:
        if why := _obstacle(upstream, schedule.before(slot), slot, past):
            return f"The slot {format_time(slot)} waits for {upstream.task}: {why}"
    return None


def _obstacle(upstream: Upstream, start: datetime, end: datetime, past: Past) -> str | None:
    if not ((other := past.tasks.get(upstream.task)) and (schedule := schedule_of(other))):
        return "there is no such task with a valid schedule"
    slots = list(takewhile(lambda it: it <= end, schedule.after(start)))
    if (states := past.states(upstream.task, slots)) is None:
        return "the store cannot be read"
    for slot in slots:
        state, when = states.get(slot), format_time(slot)
        if state is None and _is_expected(other, slot):
            return f"its slot {when} has no run"
        if has_failed(state) and not upstream.allow_failure:
            return f"its run for {when} is {state}; retry or backfill it"
        if state in (InvocationState.PENDING, InvocationState.RUNNING, InvocationState.CANCELING):
            return f"its run for {when} has not ended"
    return None


def _is_expected(task: LakeTask, slot: datetime) -> bool:
    """A slot from before the task had its schedule gets a run only from a backfill."""
    state, backfill, created = task.status.schedule, task.status.backfill, task.metadata.creation_timestamp
    since = max(filter(None, [(state and state.since) or created, task.spec.trigger_spec.start_time]))
    return slot > since or bool(backfill and backfill.next and backfill.next <= slot <= backfill.to)


def schedule_of(task: LakeTask) -> Schedule | None:
    try:
        return parse_schedule(task.spec.trigger_spec.schedule or "")
    except ScheduleError:
        return None


def problems(task: LakeTask, past: Past, followed_by_name: Callable[[str], list[str]]) -> list[Problem]:
    """What no amount of waiting would mend."""
    found = []
    for index, upstream in enumerate(task.spec.trigger_spec.after):
        field, reached = f"spec.triggerSpec.after[{index}].task", [upstream.task]
        for name in reached:  # it grows while it is read
            reached += [it for it in followed_by_name(name) if it not in reached]
        if not ((other := past.tasks.get(upstream.task)) and schedule_of(other)):
            message = f"there is no RECURRING task {upstream.task} with a valid schedule; create it"
            found.append(Problem(field, message, "UpstreamMissing"))
        elif task.metadata.name in reached:
            found.append(
                Problem(field, f"{upstream.task} in turn waits for this task; break the cycle", "Cycle")
            )
    return found
