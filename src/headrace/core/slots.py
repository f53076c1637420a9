"""Which slots of a recurring task run, wait or are skipped."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice, takewhile

from headrace.api.meta import Metadata
from headrace.api.scalars import format_time
from headrace.api.task import MAX_QUEUED, MissedRuns, Overlap, ScheduleStatus, TriggerSpec
from headrace.core.schedule import Schedule

ON_TIME = timedelta(seconds=60)  # a slot first seen later than this was missed


@dataclass
class SlotPlan:
    state: ScheduleStatus
    start: list[datetime] = field(default_factory=list)
    replace_active: bool = False
    skipped: dict[str, int] = field(default_factory=dict)  # why: how many

    def skip(self, count: int, why: str) -> None:
        if count > 0:
            self.skipped[why] = count


def follow_edits(
    stored: ScheduleStatus | None, trigger: TriggerSpec, task: Metadata, now: datetime
) -> SlotPlan:
    """Start from the stored position, unless an edit makes earlier slots void."""
    wanted = (trigger.schedule or "", trigger.disabled, trigger.start_time)
    if stored and (stored.expression, stored.disabled, stored.start_time) == wanted:
        return SlotPlan(stored.model_copy(deep=True))
    if stored:
        before = (stored.expression, stored.disabled, stored.start_time)
        names = ("schedule", "disabled", "startTime")
        changed = {name for name, old, new in zip(names, before, wanted, strict=True) if old != new}
        since = max(stored.decided_through, _edit_time(task, changed, now))
    else:
        since = task.creation_timestamp if task.generation == 1 else now.replace(microsecond=0)
    expression, disabled, start_time = wanted
    plan = SlotPlan(
        ScheduleStatus(expression=expression, disabled=disabled, start_time=start_time, decided_through=since)
    )
    plan.state.since = stored.since if stored and stored.expression == expression else since
    plan.skip(len(stored.queued) if stored else 0, "queued before the trigger was edited")
    return plan


def _edit_time(task: Metadata, fields: set[str], now: datetime) -> datetime:
    """No earlier than the edit. The API server dates each field that is set, but not a removal."""
    times: dict[str, list[datetime]] = {name: [] for name in fields}
    for entry in task.managed_fields:
        owned = entry.get("fieldsV1", {}).get("f:spec", {}).get("f:triggerSpec", {})
        for name in fields:
            if f"f:{name}" in owned and "time" in entry:
                times[name].append(datetime.fromisoformat(entry["time"]))
    return min(max(max(known, default=now) for known in times.values()), now.replace(microsecond=0))


def decide(
    plan: SlotPlan,
    schedule: Schedule,
    trigger: TriggerSpec,
    made: Collection[datetime],
    active: bool,
    is_ready: Callable[[datetime], bool],
    now: datetime,
) -> None:
    """Move the plan's position up to now.

    `made` are the slots that have an invocation. Status may not know of them, if its write was lost.
    """
    state = plan.state
    state.queued = [slot for slot in state.queued if slot not in made]
    due = _accept(plan, schedule, trigger, made, now)
    # Under missedRuns: ALL, a missed slot neither yields to a run nor ends one: it takes its turn.
    catching_up = trigger.missed_runs == MissedRuns.ALL
    colliding = [slot for slot in due if active and (now - slot <= ON_TIME or not catching_up)]
    if trigger.overlap == Overlap.SKIP:
        plan.skip(len(colliding), "due while an earlier run was unfinished (overlap: SKIP)")
        due = [slot for slot in due if slot not in colliding]
    elif trigger.overlap == Overlap.REPLACE:
        plan.replace_active = bool(colliding)
        if due and not catching_up:
            plan.skip(len(state.queued), "replaced by a later slot (overlap: REPLACE)")
            state.queued = []
    waiting = state.queued + due
    starting = len(waiting) if trigger.overlap == Overlap.ALLOW else 0 if active else 1
    plan.start = list(islice(filter(is_ready, waiting), starting))
    state.queued = [slot for slot in waiting if slot not in plan.start]


def _accept(
    plan: SlotPlan, schedule: Schedule, trigger: TriggerSpec, made: Collection[datetime], now: datetime
) -> list[datetime]:
    """The new slots that should run, as far as the queue has room."""
    state = plan.state
    since = position(state)
    room = MAX_QUEUED - len(state.queued)
    if room <= 0 or schedule.next(since) > now:
        return []
    if trigger.missed_runs == MissedRuns.ALL:
        due = list(islice(takewhile(lambda slot: slot <= now, schedule.after(since)), room))
        state.decided_through = due[-1]
    else:
        state.decided_through = latest = schedule.latest(now)
        due = [latest] if trigger.missed_runs == MissedRuns.LATEST or now - latest <= ON_TIME else []
        ran = {slot for slot in made if since < slot <= latest}.union(due)
        why = f"missed after {format_time(since)} (missedRuns: {trigger.missed_runs})"
        plan.skip(schedule.count(since, latest) - len(ran), why)
    return [slot for slot in due if slot not in made]


def position(state: ScheduleStatus) -> datetime:
    """Only slots after this are undecided."""
    return max(state.decided_through, state.start_time or state.decided_through)


def is_settled(state: ScheduleStatus | None, slot: datetime) -> bool:
    """Whether this position rules out running the slot (again)."""
    return state is not None and slot <= state.decided_through and slot not in state.queued
