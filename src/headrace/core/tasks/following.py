"""Implements `after`: a slot waits for the upstream tasks' runs of every slot within its own interval."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from headrace.api.problems import Problem
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask, Upstream
from headrace.core.schedules.schedule import INSTANT, Schedule, schedule_if_valid
from headrace.core.tasks.slot_outcomes import Past, Timeline, has_failed


@dataclass(frozen=True)
class Obstacle:
    task: str  # the upstream task
    message: str


def obstacle(task: LakeTask, start: datetime, slot: datetime, past: Past) -> Obstacle | None:
    """Say what a slot waits for. Its interval begins after `start`, and includes its own time."""
    for upstream in task.spec.trigger_spec.after:
        if why := _obstacle(upstream, start, slot, past):
            return Obstacle(upstream.task, f"The slot {format_time(slot)} waits for {upstream.task}: {why}")
    return None


def _obstacle(upstream: Upstream, start: datetime, end: datetime, past: Past) -> str | None:
    """Say why an interval still waits for one upstream task.

    The search begins where the last reconcile stopped, so that a long interval is not read at every event.
    """
    if not ((other := past.tasks.get(upstream.task)) and (schedule := schedule_of(other))):
        return "there is no such task with a valid schedule"
    interval = (upstream.task, start, end)
    for begin in dict.fromkeys([past.earlier_stops.get(interval, start), start]):
        if why := _search(upstream, schedule, begin, end, past):
            past.stops[interval] = past.searched.get((upstream.task, begin, end), begin)
            return why
    return None


def _search(upstream: Upstream, schedule: Schedule, begin: datetime, end: datetime, past: Past) -> str | None:
    """Return the first obstacle after `begin`. One call reads at most one page, and asks for the next."""
    search, other = (upstream.task, begin, end), past.tasks[upstream.task]
    position = past.searched.get(search, begin)
    window = (upstream.task, schedule.next(position), end)
    if not (timeline := past.timeline(window, takewhile(end.__ge__, schedule.after(position)))):
        return "the store cannot be read"
    slots = schedule.after(position)
    while (slot := next(slots)) <= end:
        if not timeline.knows(slot):
            past.searched[search] = position
            del past.stored[window]
            return _search(upstream, schedule, begin, end, past)
        if not (record := timeline.covering(slot)):
            if (position := _no_run_needed_through(other, timeline, slot)) < slot:
                return f"its slot {format_time(slot)} has no run"
        elif has_failed(record.state) and not upstream.allow_failure:
            return f"its run for {format_time(record.slot)} is {record.state}; retry or backfill it"
        elif not record.state.finished:
            return f"its run for {format_time(record.slot)} has not ended"
        else:
            position = record.slot
        if position > slot:
            slots = schedule.after(position)
    return None


def _no_run_needed_through(task: LakeTask, timeline: Timeline, slot: datetime) -> datetime:
    """Return how far the slots from this one on have no run and expect none. It may be before this slot.

    A slot from before the task had its schedule gets a run only from a backfill.
    """
    state, backfill, created = task.status.schedule, task.status.backfill, task.metadata.creation_timestamp
    limits = [max(filter(None, [(state and state.since) or created, task.spec.trigger_spec.start_time]))]
    if backfill and backfill.next and backfill.to and slot <= backfill.to:
        limits.append(backfill.next - INSTANT)
    if later := timeline.at_or_after(slot):
        limits.append(later.start or later.slot - INSTANT)
    return min(limits)


def schedule_of(task: LakeTask) -> Schedule | None:
    return schedule_if_valid(task.spec.trigger_spec.schedule)


def problems(task: LakeTask, past: Past, followed_by_name: Callable[[str], list[str]]) -> list[Problem]:
    """Return the errors in a task's `after` list: a missing upstream task, or a cycle."""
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
