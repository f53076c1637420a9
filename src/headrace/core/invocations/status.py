"""Derives an invocation's status from the statuses of its actions."""

import json
from collections.abc import Iterable
from datetime import datetime

from headrace.api.base import Json
from headrace.api.invocation import (
    MAX_FAILURES,
    MAX_LISTED,
    Failure,
    InvocationState,
    InvocationStatus,
    WorkflowInvocation,
)
from headrace.api.meta import Event, Metadata
from headrace.api.problems import Invalid, Problem
from headrace.api.progress import ActionState, ActionStatus, Outcome, Timing
from headrace.api.scalars import parse_duration
from headrace.api.settings import RunSettings
from headrace.core.attempts.sequence import Halt
from headrace.core.invocations import compact, outcomes, used_tables
from headrace.core.invocations.cancelling import finally_goes_on
from headrace.core.invocations.execution import Execution
from headrace.core.reporting import clip, record, repair_for, set_conditions

MAX_STATUS_BYTES = 256_000
_MAX_OBJECT_BYTES = 1_300_000  # etcd takes 1.5 MiB


def settings_of(invocation: WorkflowInvocation, current: RunSettings) -> RunSettings:
    recorded = invocation.status.settings
    return RunSettings.model_validate(recorded) if recorded else current


def recorded(settings: RunSettings) -> Json:
    """Return the settings in the form that status keeps.

    A later release may have other defaults, so every value is written out. The pod templates are the
    exception, since their defaults are empty.
    """
    pods = {"pod_template", "spark"}
    whole = settings.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"defaults": pods})
    given = settings.defaults.model_dump(mode="json", by_alias=True, exclude_defaults=True, include=pods)
    return whole | {"defaults": whole["defaults"] | given}


def concurrency(invocation: WorkflowInvocation, settings: RunSettings) -> int:
    asked = invocation.spec.invocation_config.concurrent_actions_limit
    return min(asked or settings.defaults.concurrent_actions_limit, settings.caps.max_concurrent_actions)


def room_for_status(invocation: WorkflowInvocation) -> int:
    taken = len(json.dumps([invocation.spec.to_json(), invocation.metadata.annotations]))
    return min(MAX_STATUS_BYTES, _MAX_OBJECT_BYTES - taken)


def halts(
    invocation: WorkflowInvocation, cancelled: bool, now: datetime
) -> tuple[dict[bool, Halt], list[datetime]]:
    """Return the halts that apply now, and the deadlines that are still to come.

    The key True holds the halt for `finally`, and False the halt for the other actions.
    """
    spec, found, deadlines = invocation.spec, {}, []
    for final, since, limit, subject in (
        (False, invocation.metadata.creation_timestamp, spec.timeout, "The invocation"),
        (True, invocation.status.finally_start_time, spec.finally_timeout, "finally"),
    ):
        if since and limit and (deadline := since + parse_duration(limit)) > now:
            deadlines.append(deadline)
        elif since and limit:
            found[final] = Halt(Outcome.DEADLINE_EXCEEDED, f"{subject} timed out after {limit}")
    return found | ({False: Halt(Outcome.CANCELLED, "Cancelled")} if cancelled else {}), deadlines


def main_verdict(execution: Execution) -> InvocationState:
    return outcomes.verdict([(node, status) for node, status in execution.pairs() if not node.final])


def summarise(
    invocation: WorkflowInvocation, execution: Execution, stall: Problem | None, now: datetime
) -> None:
    """Bring the invocation's status up to date, except for its list of actions."""
    status, actions = invocation.status, execution.statuses
    if not execution.unfinished.total():
        main = main_verdict(execution)
        status.state = (
            outcomes.verdict(list(execution.pairs())) if main == InvocationState.SUCCEEDED else main
        )
    elif (halt := execution.halts.get(False)) and halt.outcome == Outcome.CANCELLED:
        status.state = InvocationState.CANCELING
    elif any(it.invocation_timing and not it.resumed_from for it in actions):
        status.state = InvocationState.RUNNING
    status.counts = outcomes.count(actions)
    units = [unit for action in actions for unit in (action, *(action.items or []))]
    status.retry_count = sum(unit.retry_count for unit in units if not unit.resumed_from)
    _describe(status, execution, stall)
    if status.state == InvocationState.CANCELING and not execution.unfinished[False]:
        rest = finally_goes_on(invocation.spec.finally_timeout)
        status.message = status.message or f"It was asked to stop, but {rest}"
    timings = [it.invocation_timing for it in actions if it.invocation_timing and not it.resumed_from]
    start = min((timing.start_time for timing in timings if timing.start_time), default=None)
    if status.state.finished:
        end = max((it.end_time for it in timings if it.end_time), default=now.replace(microsecond=0))
        status.invocation_timing = Timing(start_time=start or end, end_time=end)
        used_tables.summarise(status, execution)
    elif start:
        status.invocation_timing = Timing(start_time=start)
    _set_conditions(status, invocation.metadata, stall, now)


def _describe(status: InvocationStatus, execution: Execution, stall: Problem | None) -> None:
    """Set the run's message, and the codes that tell a program what the message is about."""
    failed = [it for node, it in execution.pairs() if outcomes.fails_the_run(node, it)]
    held = next((it for it in map(execution.status, execution.active) if it.message), None)
    status.blamed_action = str(failed[0].target) if failed else None
    status.reason = held.reason if held and not (stall or failed) else None
    status.message = clip(str(stall)) if stall else _message(execution, failed)


def _message(execution: Execution, failed: list[ActionStatus]) -> str | None:
    notes = [(execution.name(unit), execution.status(unit).message) for unit in execution.active]
    failures = [
        (str(status.target), status.failure_reason or status.race or status.message) for status in failed
    ]
    alone = len(execution.statuses) == 1 and not execution.statuses[0].items
    name, text = next((it for it in failures + notes if it[1]), ("", None))
    if alone:
        text = text or execution.statuses[0].message
        return text and clip(text)
    more = sum(status.state == ActionState.FAILED for status in failed) - 1
    return text and clip(f"{name}: {text}" + (f" (and {more} more failed)" if more > 0 else ""))


def count_items(actions: Iterable[ActionStatus]) -> None:
    for action in actions:
        action.item_counts = None if action.items is None else outcomes.count(action.items)


def list_actions(status: InvocationStatus, execution: Execution, room: int) -> None:
    """List the actions in status while they fit.

    Once they have not fitted, status keeps only their states and first failures, and the store has the rest.
    """
    actions = execution.statuses
    count_items(actions)
    if status.compact_state is None and sum(1 + len(it.items or []) for it in actions) <= MAX_LISTED:
        status.actions = actions
        if len(json.dumps(status.to_json())) <= room:
            return
    failed = [it for it in actions if it.failure_reason][:MAX_FAILURES]
    status.actions, status.compact_state = None, compact.encode(actions)
    status.failures = [
        Failure(target=it.target, failure_reason=clip(it.failure_reason or "", 500)) for it in failed
    ] or None


def note_events(status: InvocationStatus, events: Iterable[Event]) -> None:
    for event in events:
        record(status.events, event.at, event.status, event.message)


def end_unstarted(
    metadata: Metadata, status: InvocationStatus, cause: Invalid | Halt, now: datetime
) -> list[Event]:
    """End a run that has no graph. An invocation's spec cannot be edited, so an invalid one fails the run."""
    cancelled = isinstance(cause, Halt) and cause.outcome == Outcome.CANCELLED
    status.state = InvocationState.CANCELLED if cancelled else InvocationState.FAILED
    status.message = clip(cause.message if isinstance(cause, Halt) else str(cause))
    moment = now.replace(microsecond=0)
    status.invocation_timing = Timing(start_time=moment, end_time=moment)
    _set_conditions(status, metadata, cause.problems[0] if isinstance(cause, Invalid) else None, now)
    return [record(status.events, now, status.state.capitalize(), status.message)]


def stall(metadata: Metadata, status: InvocationStatus, problem: Problem, now: datetime) -> list[Event]:
    """Mark a run as stalled. It cannot go on until something outside it is mended."""
    before, status.message, status.reason = status.message, clip(str(problem)), None
    _set_conditions(status, metadata, problem, now)
    return [] if before == status.message else [record(status.events, now, "Stalled", status.message)]


def hold(metadata: Metadata, status: InvocationStatus, message: str, now: datetime) -> list[Event]:
    """Say what a run waits for before it can begin."""
    before, status.message = status.message, clip(message)
    _set_conditions(status, metadata, None, now)
    return [] if before else [record(status.events, now, "Waiting", status.message)]


def _set_conditions(
    status: InvocationStatus, metadata: Metadata, stall: Problem | None, now: datetime
) -> None:
    finished, succeeded = status.state.finished, status.state == InvocationState.SUCCEEDED
    status.observed_generation, status.repair = metadata.generation, repair_for([stall] if stall else [])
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
