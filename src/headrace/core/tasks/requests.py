"""Checks a request for a run or a backfill before it is made, and reads what became of it.

The command and the web UI both ask through here. A request has an id, and a task takes each id once, so one
whose reply was lost can be sent again.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from headrace.api.backfill import BackfillRequest
from headrace.api.base import Json
from headrace.api.meta import BACKFILL_ANNOTATION, RUN_ANNOTATION
from headrace.api.problems import Invalid, Problem, parse, quote
from headrace.api.task import LakeTask, RunRequest
from headrace.core.schedules.schedule import Schedule
from headrace.core.tasks import backfill
from headrace.core.tasks.following import schedule_of
from headrace.core.tasks.new_runs import id_of_request, requested_cause

Request = RunRequest | BackfillRequest

_WALL_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?", re.ASCII)


class Hindered(Exception):
    """The request is valid, but the task cannot take it as things stand."""


def hindrance(task: LakeTask) -> str | None:
    """Say why the task would start no run."""
    if task.spec.trigger_spec.disabled:
        return f"{task.metadata.name} is disabled; set spec.triggerSpec.disabled to false"
    stalled = task.status.holding("Stalled")
    if stalled and task.status.observed_generation == task.metadata.generation:
        return f"{task.metadata.name} is stalled: {stalled.message}"
    return None


def backfill_hindrance(task: LakeTask) -> str | None:
    """Say why a new backfill would run nothing."""
    if why := hindrance(task):
        return why
    if is_backfilling(task):
        return f"another backfill of {task.metadata.name} is under way; stop it, or wait for its end"
    return None


def is_backfilling(task: LakeTask) -> bool:
    """Return whether a backfill is under way, or waits for the operator to take it."""
    is_asked = waiting(task, BACKFILL_ANNOTATION) is not None and not backfill.asks_to_stop(task)
    return is_asked or (task.status.backfill is not None and task.status.backfill.state == "RUNNING")


def read_backfill(task: LakeTask, fields: Json, now: datetime) -> BackfillRequest:
    """Return the request that a user's fields stand for. Raises Invalid.

    `from` and `to` may be dates or times with no offset, which are read in the zone of the task's schedule.
    """
    trigger = task.spec.trigger_spec
    fields = {key: it for key, it in fields.items() if it is not None}
    if fields.get("cancel"):
        return parse(BackfillRequest, fields)
    if trigger.tables and not trigger.each_partition:
        raise Invalid([Problem("", "the task has no eachPartition, and so nothing to backfill; run it")])
    if trigger.tables:
        if fields.keys() & {"from", "to"} or "partitions" not in fields:
            raise Invalid([Problem("partitions", "an ON_CHANGE task takes FIRST..LAST here, and no times")])
        return parse(BackfillRequest, fields)
    if "partitions" in fields:
        raise Invalid([Problem("partitions", "only an ON_CHANGE task with eachPartition has them")])
    if not (schedule := schedule_of(task)):
        raise Invalid([Problem("", f"{task.metadata.name} has no valid schedule, and so no slots")])
    start = _bound(fields.get("from"), schedule, is_end=False)
    end = _bound(fields.get("to", now), schedule, is_end=True)
    request = parse(BackfillRequest, fields | {"from": start, "to": end})
    backfill.begin(request, schedule, now)
    return request


def _bound(given: object, schedule: Schedule, *, is_end: bool) -> object:
    """Return the first or the last instant that a date or a local time names, and anything else as it is."""
    if not isinstance(given, str):
        return given
    with suppress(ValueError, OverflowError):
        if _WALL_TIME.fullmatch(given):
            wall = datetime.fromisoformat(given).replace(tzinfo=schedule.zone)
            return (max if is_end else min)(wall.replace(fold=it).astimezone(UTC) for it in (0, 1))
        midnight = datetime.combine(date.fromisoformat(given) + timedelta(days=is_end), time(), schedule.zone)
        return midnight.astimezone(UTC) - timedelta(seconds=is_end)
    return given


def check(task: LakeTask, request: Request, now: datetime) -> None:
    """Raise Invalid or Hindered unless the operator would act on a new request."""
    if isinstance(request, RunRequest):
        requested_cause(task, request, now)
        why = hindrance(task)
    elif request.cancel:
        why = None if is_backfilling(task) else f"no backfill of {task.metadata.name} is under way"
    else:
        why = backfill_hindrance(task)
    if why:
        raise Hindered(why)


def annotation_for(request: Request) -> str:
    return RUN_ANNOTATION if isinstance(request, RunRequest) else BACKFILL_ANNOTATION


def _entry(request: Request) -> str:
    """Return the name of a request in `handledRunRequests`."""
    return request.id if isinstance(request, RunRequest) else f"backfill:{request.id}"


def waiting(task: LakeTask, annotation: str) -> str | None:
    """Return the name of the request that an annotation holds, if the operator has not taken it yet."""
    if not (text := task.metadata.annotations.get(annotation)):
        return None
    entry = id_of_request(text) if annotation == RUN_ANNOTATION else backfill.handled_id(text)
    return None if entry in task.status.handled_run_requests else entry


def is_taken(task: LakeTask, request: Request) -> bool:
    return _entry(request) in task.status.handled_run_requests


def is_made(task: LakeTask, request: Request) -> bool:
    return is_taken(task, request) or waiting(task, annotation_for(request)) == _entry(request)


def refusal(task: LakeTask, request: Request) -> str | None:
    """Return the operator's reason for refusing a request that it has taken."""
    what = f"run request {quote(request.id)}" if isinstance(request, RunRequest) else f"backfill {request.id}"
    messages = (it.message for it in task.status.events)
    return next((it for it in messages if it.startswith(f"Refused the {what}: ")), None)
