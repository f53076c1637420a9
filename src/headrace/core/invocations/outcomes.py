"""Works out what finished actions and items mean for their dependents, their action and their run."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from headrace.api.invocation import InvocationState
from headrace.api.progress import ActionState, ActionStatus, Outcome, SkipReason, Timing, UnitStatus
from headrace.core.graphs.graph import Node
from headrace.core.reporting import clip
from headrace.runners.output import MAX_INLINE_BYTES


def was_cancelled(status: UnitStatus) -> bool:
    return status.state == ActionState.CANCELLED or status.skip_reason == SkipReason.CANCELLED


def ran_out_of_time(status: UnitStatus) -> bool:
    return status.outcome == Outcome.DEADLINE_EXCEEDED or status.skip_reason == SkipReason.TIMED_OUT


def fails_the_run(node: Node, status: UnitStatus) -> bool:
    failed = status.state == ActionState.FAILED and not node.action.continue_on_error
    return failed or ran_out_of_time(status) or bool(status.race)


def blocks(node: Node, status: UnitStatus) -> bool:
    """Return whether an action's dependents are skipped because of it.

    Running out of time does not count, since a halted run skips them anyway.
    """
    own = fails_the_run(node, status) and not ran_out_of_time(status)
    return own or status.skip_reason == SkipReason.UPSTREAM_FAILED


def verdict(finished: Sequence[tuple[Node, ActionStatus]]) -> InvocationState:
    if any(was_cancelled(status) for _, status in finished):
        return InvocationState.CANCELLED
    failed = any(fails_the_run(node, status) for node, status in finished)
    return InvocationState.FAILED if failed else InvocationState.SUCCEEDED


def count(statuses: Iterable[UnitStatus]) -> dict[str, int]:
    return {state.lower(): number for state, number in Counter(it.state for it in statuses).items()}


def close_fan_out(status: ActionStatus, now: datetime) -> None:
    """Give an action its outcome, once all its items have theirs."""
    items = status.items or []
    failed = [it for it in items if it.state == ActionState.FAILED]
    if any(map(was_cancelled, items)):
        status.state, status.outcome = ActionState.CANCELLED, Outcome.CANCELLED
    elif late := next(filter(ran_out_of_time, items), None):
        status.state, status.outcome = ActionState.FAILED, Outcome.DEADLINE_EXCEEDED
        status.failure_reason = late.failure_reason or late.message
    elif failed:
        status.state, status.outcome = ActionState.FAILED, Outcome.FAILED
        first = f"item {failed[0].index}: {failed[0].failure_reason}"
        status.failure_reason = clip(f"{len(failed)} of {len(items)} items failed; {first}")
    else:
        status.state, status.outcome = ActionState.SUCCEEDED, Outcome.SUCCEEDED
    outputs = [it.output for it in items]
    if not any(it.output_uri or it.output_lost for it in items):
        status.output = outputs if len(json.dumps(outputs)) <= MAX_INLINE_BYTES else None
    start = (status.invocation_timing or Timing()).start_time or now
    ends = [it.invocation_timing.end_time or start for it in items if it.invocation_timing]
    status.invocation_timing = Timing(start_time=start, end_time=max([start, *ends]))
