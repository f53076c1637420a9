"""Finds the failures that nothing has mended.

A task whose runs all do the same work is mended by any later success. If a run is told its slot or its
partition, only a success for that one mends it. A cancelled run mends nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from headrace.api.base import Json
from headrace.api.changes import WHOLE, ChangesStatus
from headrace.api.invocation import InvocationState, state_of
from headrace.api.meta import RESTORED_ANNOTATION
from headrace.api.problems import parse
from headrace.api.task import TriggerSpec
from headrace.api.workflow import InvocationConfig
from headrace.core.pipelines.status import creation_order
from headrace.core.reporting import amount
from headrace.core.schedules import arguments
from headrace.core.schedules.schedule import Schedule, schedule_if_valid
from headrace.core.tasks.changes import deciding
from headrace.core.tasks.changes.backlog import failed_partitions
from headrace.core.tasks.previews import record_in
from headrace.core.tasks.slot_outcomes import Record, Timeline

_HISTORY_LIMIT = TriggerSpec.model_fields["history_limit"].default


class Wanted(NamedTuple):
    """Says what the store must be asked about a task."""

    task: str
    slots: bool
    by_date: bool  # any slot of a date does that date's work
    runs: bool  # the run that decides may have been pruned


@dataclass(frozen=True)
class History:
    """Holds the store's answer."""

    slots: Sequence[Record] = ()  # the failed ones and, for `by_date`, the successes around them
    runs: Sequence[Json] = ()


@dataclass(frozen=True)
class Failures:
    run: Json | None = None  # the latest of them that is at hand
    slots: dict[datetime, str | None] = field(default_factory=dict)  # oldest first, with their runs' names
    summary: str | None = None  # of the slots or partitions


def wanted_for(task: Json, runs: Sequence[Json]) -> Wanted:
    """Here and below, `runs` are the task's invocations in the cluster, newest first."""
    spec, trigger = task["spec"], task["spec"]["triggerSpec"]
    args = spec.get("workflow", {}).get("args", {}) | spec.get("executionSpec", {}).get("args", {})
    by_time = arguments.uses(args, "job_time", "interval_start", "interval_start_date")
    has_slots = "schedule" in trigger and (by_time or arguments.uses(args, "job_date"))
    finished, limit = (
        [it for it in runs if state_of(it).finished],
        trigger.get("historyLimit", _HISTORY_LIMIT),
    )
    is_hidden = (
        len(finished) >= limit and not any(map(_decides, finished[:limit])) and "tables" not in trigger
    )
    return Wanted(task["metadata"]["name"], has_slots, has_slots and not by_time, is_hidden)


def of_task(task: Json, runs: Sequence[Json], history: History | None) -> Failures:
    """`history` is None while the store is down."""
    if "tables" in task["spec"]["triggerSpec"]:
        return _of_partitions(parse(ChangesStatus, task.get("status", {}).get("changes", {})), runs)
    latest, wanted = _latest_failure(task, runs, history or History()), wanted_for(task, runs)
    schedule = schedule_if_valid(task["spec"]["triggerSpec"].get("schedule"))
    if not (wanted.slots and schedule):
        return Failures(latest)
    slots = _failed_slots(schedule, runs, history, by_date=wanted.by_date)
    if latest and (record := record_in(latest)) and record.slot not in slots:
        latest = None
    names = set(slots.values())
    run = latest or next((it for it in runs if it["metadata"]["name"] in names), None)
    summary = f"{amount(len(slots), 'slot')} failed" if slots else None
    return Failures(run, slots, summary)


def _decides(run: Json) -> bool:
    """Return whether a run shows how its task is doing. A success with only a part of the work does not."""
    if state_of(run) != InvocationState.SUCCEEDED:
        return state_of(run) == InvocationState.FAILED
    config = run["spec"].get("cause", {}).get("invocationConfig")
    return not (config and parse(InvocationConfig, config).is_trial)


def _latest_failure(task: Json, runs: Sequence[Json], history: History) -> Json | None:
    since = task["metadata"].get("creationTimestamp", "")  # the store may have an earlier task of that name
    stored = (it for it in history.runs if it["metadata"]["creationTimestamp"] >= since)
    known = {it["metadata"]["uid"]: it for it in (*_reported(task), *stored, *runs)}
    latest = max(filter(_decides, known.values()), key=_age, default=None)
    return latest if latest and state_of(latest) == InvocationState.FAILED else None


def _age(run: Json) -> tuple[tuple[str, str], bool]:
    """Order runs from old to new. Within one second, the one that failed came before its repeat."""
    return creation_order(run), state_of(run) == InvocationState.SUCCEEDED


def _reported(task: Json) -> list[Json]:
    """Return the latest run as the task's status has it, which outlasts the run's object."""
    if not (job := task.get("status", {}).get("executionStatus", {}).get("latestJob")):
        return []
    metadata = {"name": job["name"], "uid": job["uid"], "creationTimestamp": job["createTime"]}
    return [
        {"metadata": metadata, "spec": {}, "status": {"state": job["state"], "message": job.get("message")}}
    ]


def _failed_slots(
    schedule: Schedule, runs: Sequence[Json], history: History | None, *, by_date: bool
) -> dict[datetime, str | None]:
    if not ((history and history.slots) or InvocationState.FAILED in map(state_of, runs)):
        return {}
    live = [(record, it) for it in reversed(runs) if (record := record_in(it))]
    names = {it.slot: run["metadata"]["name"] for it, run in live if it.state == InvocationState.FAILED}
    # The store knows whether an archived failure has been mended by a run that was pruned since.
    records = [it for it, run in live if not (history and run.get("status", {}).get("archived"))]
    records += history.slots if history else ()
    successes = [it for it in records if it.state == InvocationState.SUCCEEDED]
    timeline = Timeline(successes)
    of_date = {schedule.date_of(it.slot): it for it in sorted(successes, key=lambda it: it.age)}

    def stands(failure: Record) -> bool:
        if (later := timeline.covering(failure.slot)) and later.supersedes(failure):
            return False
        if by_date:
            return not ((later := of_date.get(schedule.date_of(failure.slot))) and later.age > failure.age)
        # No backfill can run a slot that an edit has taken off the schedule.
        return bool(failure.start) or failure.slot in names or schedule.latest(failure.slot) == failure.slot

    failed = sorted({it.slot for it in records if it.state == InvocationState.FAILED and stands(it)})
    return {it: names.get(it) for it in failed}


def _of_partitions(state: ChangesStatus, runs: Sequence[Json]) -> Failures:
    if not (failed := failed_partitions(state)):
        return Failures()
    own = (it for it in runs if it["spec"].get("cause", {}).get("partition", WHOLE) in failed)
    run = next((it for it in own if state_of(it) == InvocationState.FAILED), None)
    if failed == {WHOLE}:
        return Failures(run, summary=None if run else "Its last run failed or was cancelled")
    return Failures(run, summary=deciding.summary(state))


def retried(invocations: Sequence[Json]) -> set[str]:
    """Return the UIDs of the runs whose place a retry has taken. A cancelled retry takes none."""
    by_name = {it["metadata"]["name"]: it for it in invocations}
    found = set[str]()
    for retry in (it for it in invocations if state_of(it) != InvocationState.CANCELLED):
        while (old := _predecessor(retry, by_name)) and old["metadata"]["uid"] not in found:
            found.add(old["metadata"]["uid"])
            retry = old
    return found


def _predecessor(retry: Json, by_name: dict[str, Json]) -> Json | None:
    """Return the run that this one retries, and not a later one with the same name."""
    named = retry["spec"].get("restartOf", {})
    if not (old := by_name.get(named.get("name", ""))) or old is retry:
        return None
    metadata = old["metadata"]
    if "uid" in named:
        is_it = named["uid"] in (metadata["uid"], metadata.get("annotations", {}).get(RESTORED_ANNOTATION))
    else:
        is_it = metadata["creationTimestamp"] <= retry["metadata"]["creationTimestamp"]
    return old if is_it else None
