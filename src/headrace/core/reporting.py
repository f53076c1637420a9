"""Builds the conditions, events and messages of a status, and keeps each within its size limit."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from headrace.api.meta import MAX_EVENTS, MAX_MESSAGE, Condition, Event, Repair, ResourceStatus
from headrace.api.problems import Problem

_WARNINGS = {
    "Stalled",
    "Failed",
    "OutOfMemory",
    "TimedOut",
    "NotStarted",
    "Disrupted",
    "Skipped",
    "Refused",
    "DeadlineExceeded",
    "NotSent",
    "Late",
    "Overdue",
    "Stale",
}


def clip(message: str, limit: int = MAX_MESSAGE) -> str:
    """Shorten a long message in the middle, since the cause may stand at either end."""
    if len(message) <= limit:
        return message
    half = limit // 2 - 2
    return f"{message[:half]} … {message[-half:]}"


def amount(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 slot" or "2,000 slots"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def last_three(entries: list[str]) -> str:
    """Return the end of a list, such as "…, b, c, d"."""
    return "…, " * (len(entries) > 3) + ", ".join(entries[-3:])


def record(events: list[Event], now: datetime, status: str, message: str) -> Event:
    event = Event(at=now.replace(microsecond=0), status=status, message=clip(message))
    events[:] = [*events, event][-MAX_EVENTS:]
    return event


def is_warning(event: Event) -> bool:
    return event.status in _WARNINGS


def repair_for(stalls: Sequence[Problem]) -> Repair | None:
    """Return the command that mends the first of an object's stalls, if there is one, with all the causes."""
    if not (stalls and stalls[0].command):
        return None
    return Repair(cause=clip("; ".join(it.cause for it in stalls)), command=stalls[0].command)


def set_conditions(
    status: ResourceStatus, now: datetime, reason: str, message: str, **values: bool | None
) -> None:
    """Replace a status's conditions. They all share one reason and message, and None stands for Unknown."""
    before = {(condition.type, condition.status): condition for condition in status.conditions}
    status.conditions = []
    for type_, value in values.items():
        word: Literal["True", "False", "Unknown"] = (
            "Unknown" if value is None else "True" if value else "False"
        )
        same = before.get((type_, word))
        status.conditions.append(
            Condition(
                type=type_,
                status=word,
                reason=reason,
                message=clip(message) if value or type_ in ("Ready", "Succeeded") else "",
                last_transition_time=same.last_transition_time if same else now.replace(microsecond=0),
            )
        )
