"""Explains why a run, or one of its actions, is waiting or has failed."""

from datetime import datetime

from headrace.api.invocation import InvocationState
from headrace.api.progress import ActionState, ActionStatus, Outcome, SkipReason
from headrace.api.reasons import Reason
from headrace.core.diagnosis import remedies
from headrace.core.diagnosis.explanation import (
    NOTHING,
    Explanation,
    commands_for,
    operator_down,
    overdue,
    said,
    stall_of,
    unseen,
)
from headrace.core.diagnosis.sizing import after_kill
from headrace.core.views.snapshot import Part, Snapshot, counted, parts_of, span
from headrace.core.views.usage import size


def explain_run(
    run: Snapshot, now: datetime, *, outage: str | None = None, action: str | None = None
) -> Explanation:
    """Explain a run or, with `action`, that action of it.

    If the operator is known to be down, `outage` says how.
    """
    ended = run.status.state.finished or bool(action and run.actions[action].state.finished)
    if not ended and (found := operator_down(run.invocation, outage) or neglect(run, now)):
        return found
    if action:
        return _of_action(run, run.actions[action], now)
    return _of_ended(run) if ended else _of_unfinished(run, now)


def neglect(run: Snapshot, now: datetime) -> Explanation | None:
    """Return an explanation if an unfinished run's own status shows that no operator looks after it."""
    waiting = (it.status for it in run.parts() if not it.status.state.finished)
    # An attempt that is due keeps its time while a quota, a pool or a stall holds it back.
    retries = (it.next_attempt_time for it in waiting if it.reason == Reason.RETRYING)
    unsure = run.status.holding("Stalled") or run.status.compact_state  # a large run's times may be stale
    due = None if unsure else min(filter(None, retries), default=None)
    return unseen(run.invocation, now, patient=True) or overdue(run.invocation, due, now)


def _of_ended(run: Snapshot) -> Explanation:
    status, commands = run.status, commands_for(run.invocation)
    retry = commands.headrace("retry", run.name)
    failed = [it for it in run.actions.values() if it.state == ActionState.FAILED]
    if status.state == InvocationState.SUCCEEDED and failed:
        return said(
            f"{run.name} succeeded, since {failed[0].target}, which failed, has continueOnError",
            f"See that failure with {commands.headrace('why', run.name, str(failed[0].target))}",
        )
    if status.state == InvocationState.SUCCEEDED:
        return said(f"{run.name} succeeded", NOTHING)
    if status.state == InvocationState.CANCELLED:
        deleted = " when it was deleted" if status.reason == Reason.DELETED else ""
        return said(f"{run.name} was cancelled{deleted}", f"Resume it with {retry}")
    if "restartOf" in run.invocation["spec"] and not status.counts:
        return said(f"{run.name} could not resume: {status.message}", "Start a new run")
    if raced := next((it for it in run.actions.values() if it.race and not failed), None):
        return _of_race(raced)
    if not status.counts:
        remedy = "Correct the manifest, check it with `headrace validate`, and create a new invocation"
        return said(f"{run.name} failed before any action ran: {status.message}", remedy)
    late = any(it.skip_reason == SkipReason.TIMED_OUT for it in run.actions.values())
    # A failed action may have had continueOnError, unless nothing else can have failed the run.
    alone = len(failed) == 1 and not late
    if blamed := next((it for it in failed if alone or str(it.target) == status.blamed_action), None):
        return _of_failure(run, blamed, whole=True)
    logs, outcome = commands.logs(run.name, None), Outcome.DEADLINE_EXCEEDED if late else None
    return said(
        f"{run.name} failed: {status.message}", remedies.for_failure(outcome, None, logs, retry, commands)
    )


def _of_race(action: ActionStatus) -> Explanation:
    cause, _, remedy = (action.race or "").partition("; ")
    return said(
        f"{action.target} may have used old rows. {cause}",
        f"{remedy[:1].upper()}{remedy[1:]}, and start a new run",
    )


def _of_failure(run: Snapshot, action: ActionStatus, *, whole: bool) -> Explanation:
    commands, parts = commands_for(run.invocation), parts_of(action)
    failed = [it for it in parts if it.status.state == ActionState.FAILED]
    part = failed[0] if failed else Part(str(action.target), None, action)
    status = part.status
    tries = status.retry_count + 1
    notes = [f"after {tries} attempts"] if tries > 1 else []
    limit = status.usage and status.usage.memory_limit_bytes  # the namespace's default, or a driver's own
    memory = size(limit) if limit else status.memory
    notes += [f"with {memory}"] if status.outcome == Outcome.OUT_OF_MEMORY and memory else []
    notes += [f"{len(failed)} of {len(parts)} items failed"] if len(failed) > 1 else []
    if whole and (others := run.status.counts.get("failed", 0) - 1) > 0:
        notes.append(f"{others:,} more failed")
    if whole and (
        skipped := sum(it.skip_reason == SkipReason.UPSTREAM_FAILED for it in run.actions.values())
    ):
        notes.append(f"{skipped:,} skipped as a result")
    head = f"{run.name} failed" + ("" if run.is_single else f" in {part.name}")
    head = (head if whole else f"{part.name} failed") + (f" ({', '.join(notes)})" if notes else "")
    logs = commands.logs(run.name, None if run.is_single else part)
    retry = commands.headrace("retry", run.name)
    remedy = remedies.for_failure(status.outcome, status.reason, logs, retry, commands, status.usage)
    # The message about memory has a remedy of its own, which would repeat ours.
    cause = "Out of memory" if status.outcome == Outcome.OUT_OF_MEMORY else status.failure_reason or ""
    return said(f"{head}: {cause}", remedy)


def _of_unfinished(run: Snapshot, now: datetime) -> Explanation:
    commands = commands_for(run.invocation)
    if run.status.state == InvocationState.CANCELING:
        return said(
            f"{run.name} was cancelled, and waits for its pods to stop and for any finally actions",
            f"Follow it with {commands.headrace('watch', run.name)}",
        )
    if stall := stall_of(run.invocation):
        return stall
    if part := held_part(run):
        return _of_wait(run, part, now, run.name if run.is_single else f"{part.name} of {run.name}")
    message = run.status.message or ""
    if not run.actions and (remedy := remedies.for_wait(run.status.reason, commands)):
        return said(f"{run.name} is held up: {message}", remedy)
    start = run.status.invocation_timing and run.status.invocation_timing.start_time
    cause = f"has been running for {span((now - start).total_seconds())}" if start else "is starting"
    cause += "" if run.is_single or not run.status.counts else f" ({counted(run.status.counts)})"
    cause += f": {message}" if message else ""
    return said(f"{run.name} {cause}", f"Follow it with {commands.headrace('watch', run.name)}")


def held_part(run: Snapshot) -> Part | None:
    """Return the first action or item that waits for something other than its turn."""
    return next((it for it in run.parts() if it.status.message and not it.status.state.finished), None)


def _of_wait(run: Snapshot, part: Part, now: datetime, subject: str) -> Explanation:
    status, commands, message = part.status, commands_for(run.invocation), part.status.message or ""
    due = status.next_attempt_time
    if due and status.superseded_attempts and (status.reason == Reason.RETRYING or due > now):
        last, wait = status.superseded_attempts[-1], span((due - now).total_seconds())
        logs = commands.logs(run.name, None if run.is_single else part)
        mend = remedies.for_wait(last.reason, commands) if last.outcome == Outcome.NOT_STARTED else None
        cancel = commands.headrace("cancel", run.name)
        if last.outcome == Outcome.OUT_OF_MEMORY:
            mend = f"{after_kill(last.usage)} for later runs. Stop this one with {cancel}"
        return said(
            f"{subject} starts attempt {status.attempt_number} in {wait}, after this: {last.message}",
            mend or f"Read the last attempt's log with {logs}, or stop with {cancel}",
        )
    pods = commands.kubectl("describe", "pods", "-l", f"headrace.dev/invocation={run.name}")
    return said(
        f"{subject} is held up: {message}", remedies.for_wait(status.reason, commands) or f"Look at {pods}"
    )


def _of_action(run: Snapshot, action: ActionStatus, now: datetime) -> Explanation:
    name, commands = str(action.target), commands_for(run.invocation)
    if action.state == ActionState.FAILED:
        return _of_failure(run, action, whole=False)
    if action.state.finished:
        return _of_ended_action(run, action)
    if held := next(
        (it for it in parts_of(action) if it.status.message and not it.status.state.finished), None
    ):
        return stall_of(run.invocation) or _of_wait(run, held, now, held.name)
    if unmet := run.unmet(name):
        more = f" and {len(unmet) - 1:,} more" if len(unmet) > 1 else ""
        why = commands.headrace("why", run.name, unmet[0])
        return said(f"{name} waits for {unmet[0]}{more} to finish", f"Ask about that one with {why}")
    watch = f"Follow it with {commands.headrace('watch', run.name)}"
    if action.state == ActionState.RUNNING:
        return said(f"{name} is running", watch)
    final = any(it["target"] == action.target.to_json() for it in run.invocation["spec"].get("finally", []))
    if final and not run.status.finally_start_time:
        return said(f"{name} is in finally, so it waits for all the other actions", watch)
    remedy = "Wait, or raise invocationConfig.concurrentActionsLimit for later runs"
    return stall_of(run.invocation) or said(
        f"{name} waits for its turn ({counted(run.status.counts)})", remedy
    )


def _of_ended_action(run: Snapshot, action: ActionStatus) -> Explanation:
    name, retry = str(action.target), commands_for(run.invocation).headrace("retry", run.name)
    if action.skip_reason == SkipReason.UPSTREAM_FAILED:
        if not (culprit := run.actions.get(action.failed_upstream or "")):
            return said(f"{name} was skipped, since an action before it failed", f"Resume with {retry}")
        upstream = _of_failure(run, culprit, whole=False)
        return said(f"{name} was skipped, since {upstream.cause}", upstream.remedy)
    if action.skip_reason == SkipReason.CONDITION_FALSE:
        return said(f"{name} was skipped, since its `if` was false", NOTHING)
    if action.skip_reason == SkipReason.UNCHANGED:
        cause = (
            "its definition, its arguments,"
            f" all that it reads and its own table are as {action.unchanged_since} left them"
        )
        return said(f"{name} was skipped, since {cause}", NOTHING)
    if action.race:
        return _of_race(action)
    if action.skip_reason == SkipReason.TIMED_OUT:
        return said(f"{name} was skipped, since the run's time was up", f"Resume with {retry}")
    if action.state == ActionState.DISABLED:
        return said(f"{name} is disabled", "Remove its `disabled`, and start a new run")
    if action.state == ActionState.SUCCEEDED:
        where = f" in {action.resumed_from}" if action.resumed_from else ""
        return said(
            f"{name} succeeded{where}"
            + (f". It had to run, since {action.why_run}" if action.why_run else ""),
            NOTHING,
        )
    return said(f"{name} was cancelled with its run", f"Resume with {retry}")
