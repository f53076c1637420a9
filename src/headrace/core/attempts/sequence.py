"""Takes one action, or one item of a `forEach`, from its first attempt to its outcome."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from headrace.api.meta import TASK_LABEL, Event
from headrace.api.problems import Problem
from headrace.api.progress import (
    MAX_REASON,
    MAX_SUPERSEDED,
    ActionState,
    Attempt,
    Outcome,
    SkipReason,
    Stop,
    SupersededAttempt,
    Timing,
    UnitStatus,
)
from headrace.api.reasons import Reason
from headrace.api.scalars import parse_duration
from headrace.api.usage import Usage
from headrace.api.workflow import RetryBehavior
from headrace.core.attempts import retry, usage
from headrace.core.attempts.jobs import Ended, Live, Observation, Started
from headrace.core.programs import memory
from headrace.core.programs.kinds import kind_of
from headrace.core.programs.resolve import Resolution
from headrace.core.programs.spark import application_id, history_url, with_remedy
from headrace.core.reporting import clip, record
from headrace.runners.output import encode, parse_output
from headrace.runners.report import Report

_TERMINATION_MESSAGE_BYTES = 4096
_ATTEMPT_EVENTS = 3
NOT_REPEATED = "It was not started again, because its program may already have changed data"
POOL_FULL = Reason.CONCURRENCY_POOL_FULL
_FINAL_STATES = {Outcome.SUCCEEDED: ActionState.SUCCEEDED, Outcome.CANCELLED: ActionState.CANCELLED}


@dataclass(frozen=True)
class Refusal:
    """Says why an attempt that is due has not been started."""

    problem: Problem
    permanent: bool = False
    outcome: Outcome = Outcome.NOT_STARTED  # the action ends with this if the refusal is permanent

    @property
    def wait(self) -> Reason | None:
        """Return the code of a refusal that ends by itself: a full quota, or a full concurrency pool."""
        return next((it for it in (Reason.QUOTA_FULL, POOL_FULL) if it == self.problem.reason), None)

    @property
    def stalls(self) -> bool:
        """Return whether someone has to act before the attempt can start."""
        return self.wait is None


@dataclass(frozen=True)
class Halt:
    """Says why a run stops its actions: it was cancelled, or its time ran out."""

    outcome: Outcome
    message: str

    def skip(self, status: UnitStatus) -> None:
        cancelled = self.outcome == Outcome.CANCELLED
        status.state, status.message = ActionState.SKIPPED, None if cancelled else self.message
        status.skip_reason = SkipReason.CANCELLED if cancelled else SkipReason.TIMED_OUT
        status.reason = None


def is_due(status: UnitStatus, now: datetime) -> bool:
    waited = status.next_attempt_time is None or status.next_attempt_time <= now
    return not status.state.finished and status.attempt is None and waited


@dataclass
class Progress:
    """Advances an action's status in place."""

    resolution: Resolution
    status: UnitStatus
    now: datetime
    events: list[Event] = field(default_factory=list)
    wake_times: list[datetime] = field(default_factory=list)
    used: Usage | None = None  # set if an attempt has ended

    def advance(self, found: Observation, refusal: Refusal | None, halt: Halt | None) -> None:
        status = self.status
        if status.attempt is None and found.started is not None:
            self._begin(found.started)
        if status.attempt is not None:
            self._follow(status.attempt, found, halt)
        elif halt and status.state == ActionState.PENDING:
            halt.skip(status)
        elif halt:
            self._finish(Ended(halt.outcome, halt.message))
        elif refusal and refusal.permanent:
            self._finish(Ended(refusal.outcome, str(refusal.problem)))
        elif refusal:
            self._wait(str(refusal.problem), refusal.wait, "Stalled" if refusal.stalls else "Waiting")
        elif status.next_attempt_time:
            self.wake_times.append(status.next_attempt_time)

    def _begin(self, job: Started) -> None:
        status, started = self.status, job.at
        if status.resolved is None:
            status.resolved = self.resolution.summary
            for change in self.resolution.lowered:
                self._note("Capped", f"The chart's caps lowered {change}")
        status.memory = memory.memory_of(memory.for_attempt(self.resolution, status.retry_count).pod)
        status.state, status.job_id = ActionState.RUNNING, job.name
        status.attempt = Attempt(job_uid=job.uid, start_time=started, pool=job.pool)
        status.invocation_timing = status.invocation_timing or Timing(start_time=started)
        status.next_attempt_time = status.message = status.executed_notebook_uri = None
        status.program_start_time = status.reason = status.usage = None
        status.spark_history_url = (
            None if job.pool else history_url(self.resolution, application_id(job.name))
        )
        self._note(
            "Started",
            f"Queued {job.name} in the pool {job.pool}" if job.pool else f"Created the Job {job.name}",
        )

    def _follow(self, attempt: Attempt, found: Observation, halt: Halt | None) -> None:
        seen, self.status.progress = found.seen, found.progress
        self.status.program_start_time = self.status.program_start_time or found.began
        if isinstance(seen, Live):
            attempt.running = attempt.running or seen.running
            if attempt.stop is None and (stop := self._reason_to_stop(seen, found, halt)):
                attempt.stop = stop
                self.status.message, self.status.reason = clip(f"Stopping: {stop.message}"), Reason.STOPPING
            if attempt.stop is None:
                self._wait(seen.waiting, seen.reason)
                return
            if found.grace:
                # The next attempt must not overlap this one, but a dead node never confirms the stop.
                given_up = attempt.stop.at + found.grace
                if self.now < given_up:
                    self.wake_times.append(given_up)
                    return
            seen = Ended(attempt.stop.outcome)
        if attempt.stop:
            seen = Ended(
                attempt.stop.outcome, attempt.stop.message, seen.at, seen.report, attempt.stop.reason
            )
        started = attempt.running or not found.unstarted
        if started:
            self.used = usage.of_attempt(self.resolution, self.status.retry_count, found, seen.report)
            self.status.usage = self.used
        self._end(attempt, seen, halt, started=started)

    def _reason_to_stop(self, seen: Live, found: Observation, halt: Halt | None) -> Stop | None:
        def stop(outcome: Outcome, message: str, reason: Reason | None = None) -> Stop:
            return Stop(
                outcome=outcome, message=clip(message), reason=reason, at=self.now.replace(microsecond=0)
            )

        if halt:
            return stop(halt.outcome, halt.message)
        if found.started is None:
            return stop(Outcome.DISRUPTED, "The Job was deleted")
        why = f": {seen.waiting}" if seen.waiting else ""
        start_deadline = self.resolution.settings.defaults.start_deadline
        for since, limit, outcome, words in (
            (seen.starting_since, start_deadline, Outcome.NOT_STARTED, "Did not start within"),
            (seen.since, self.resolution.summary.timeout, Outcome.TIMED_OUT, "Timed out after"),
        ):
            if since is not None:
                if self.now >= (deadline := since + parse_duration(limit)):
                    return stop(outcome, f"{words} {limit}{why}", seen.reason)
                self.wake_times.append(deadline)
        self.wake_times += [seen.check_at] if seen.check_at else []
        return None

    def _end(self, attempt: Attempt, ended: Ended, halt: Halt | None, *, started: bool) -> None:
        status, resolution = self.status, self.resolution
        status.attempt = None
        status.executed_notebook_uri = ended.report.notebook if ended.report else None
        report = ended.report or Report()
        status.engine_job_id = report.job_id and clip(report.job_id)
        if attempt.pool and status.engine_job_id:  # only its pod knows a warm application's id
            status.spark_history_url = history_url(resolution, status.engine_job_id)
        if report.needs == "spark" and resolution.action.runs_sql and not (status.moved_to_spark or halt):
            status.moved_to_spark, status.resolved = True, None
            self._note(
                "Moved", "The connection is Spark's, so the action starts again as a Spark application"
            )
            self.wake_times.append(self.now)
            return
        if ended.outcome == Outcome.SUCCEEDED:
            ended = self._take_output(ended)
        elif resolution.executor:
            ended = replace(ended, message=with_remedy(ended.message))
        delay = retry.delay_after(ended.outcome, status, resolution.retry, resolution.settings.defaults)
        lost = ended.outcome == Outcome.DISRUPTED
        if delay is None and lost:
            message = f"Lost its pod {status.disruption_count + 1} times. The last time: {ended.message}"
            self._finish(replace(ended, message=message, reason=Reason.LOST_TOO_OFTEN))
        elif delay is None:
            self._finish(ended)
        elif halt:
            self._finish(Ended(halt.outcome, halt.message, ended.at))
        elif lost and started and not retry.is_safe_to_repeat(resolution.action, resolution.retry):
            self._finish(replace(ended, message=not_repeated(resolution, ended.message)))
        else:
            self._supersede(attempt, ended, delay)

    def _take_output(self, ended: Ended) -> Ended:
        """Record a successful attempt's output.

        If a later action needs the output and it cannot be read, the attempt does not count as a success.
        """
        status, report, needed = self.status, ended.report, self.resolution.output_needed
        if report is None:
            lost = Ended(Outcome.DISRUPTED, "The pod was removed before its output was read", ended.at)
            return lost if needed else ended
        if report.is_cut:
            cut = f"The kubelet cut its output short, and the copy in its log was not read. {report.remark}"
            if needed:
                return Ended(Outcome.FAILED, cut, ended.at)
            report.remark, status.output_lost = cut, True
        try:
            status.output = _inline_output(report)
        except ValueError as error:
            message = f"Its output is not JSON of up to 3 KB (set largeOutput for more): {error}"
            if needed:
                return Ended(Outcome.FAILED, message, ended.at)
            report.remark, status.output_lost = message, True
        status.output_uri, status.output_digest = report.output_uri, report.output_digest
        return ended

    def _supersede(self, attempt: Attempt, ended: Ended, delay: timedelta) -> None:
        status = self.status
        earlier = SupersededAttempt(
            job_id=status.job_id or "",
            outcome=ended.outcome,
            message=clip(ended.message),
            reason=ended.reason,
            invocation_timing=Timing(start_time=attempt.start_time, end_time=self._end_time(ended)),
            program_start_time=status.program_start_time,
            retry_count=status.retry_count,
            memory=status.memory,
            usage=status.usage,
            output=self._error_output(ended.message),
            events=[it for it in status.events if it.at >= attempt.start_time][-_ATTEMPT_EVENTS:],
            log_url=f"/v1/namespaces/{self.resolution.invocation.metadata.namespace}/jobs/{status.job_id}/log",
        )
        status.superseded_attempts = [*status.superseded_attempts, earlier][-MAX_SUPERSEDED:]
        if ended.outcome == Outcome.DISRUPTED:
            status.disruption_count += 1
        else:
            status.retry_count += 1
        status.next_attempt_time, status.reason = self.now + delay, Reason.RETRYING
        status.message = clip(f"Trying again in {delay.total_seconds():g}s: {ended.message}")
        self._note(ended.outcome, status.message)
        self.wake_times.append(status.next_attempt_time)

    def _finish(self, ended: Ended) -> None:
        status, message = self.status, ended.message
        status.next_attempt_time = None
        status.message = clip(ended.report.remark) if ended.report and ended.report.remark else None
        status.state = _FINAL_STATES.get(ended.outcome, ActionState.FAILED)
        status.outcome, status.reason = ended.outcome, ended.reason
        status.failure_reason = clip(message, MAX_REASON) if status.state == ActionState.FAILED else None
        if status.state == ActionState.FAILED:
            status.output = self._error_output(message) or _failure_output(ended.report)
            status.output_uri = ended.report.output_uri if ended.report else None
        end = self._end_time(ended)
        start = (status.invocation_timing or Timing()).start_time or end
        status.invocation_timing = Timing(start_time=start, end_time=max(start, end))
        self._note(ended.outcome, message or ended.outcome)

    def _error_output(self, message: str) -> Any:
        cause = re.sub(r" \(exit code 1\)$", "", clip(message))
        return (
            {"type": "error", "result": {"message": cause}}
            if kind_of(self.resolution.action).error_is_output
            else None
        )

    def _end_time(self, ended: Ended) -> datetime:
        return ended.at or self.now.replace(microsecond=0)

    def _wait(self, why: str | None, reason: Reason | None, word: str = "Waiting") -> None:
        message = clip(why) if why else None
        # A failing image pull alternates between two messages; each is worth one event.
        if (
            message
            and message != self.status.message
            and all(it.message != message for it in self.status.events)
        ):
            self._note(word, message)
        self.status.message, self.status.reason = message, reason

    def _note(self, word: str, message: str) -> None:
        self.events.append(record(self.status.events, self.now, word, message))


def not_repeated(resolution: Resolution, cause: str) -> str:
    """Say why a lost attempt is the last, and which field would allow another."""
    invocation = resolution.invocation
    if resolution.retry.behavior == RetryBehavior.NEVER:
        setting = "the pipeline's retryBehavior" if invocation.spec.file else "retry.behavior"
        setting += " to ALWAYS" + ("" if resolution.retry.max_retries else ", with retry.maxRetries")
    elif TASK_LABEL in invocation.metadata.labels and not resolution.action.retry:
        setting = "the task's triggerSpec.maxRetries, or its workflow's retry.maxRetries, to 1 or more"
    else:
        setting = "retry.maxRetries to 1 or more"
    return f"{clip(cause, 500).rstrip('. ')}. {NOT_REPEATED}. If it is safe to repeat, set {setting}"


def _inline_output(report: Report) -> Any:
    if report.foreign is None:
        return parse_output(encode(report.output))
    data = report.foreign.encode(errors="replace")
    if len(data) >= _TERMINATION_MESSAGE_BYTES:
        raise ValueError("the kubelet cut it short")
    return parse_output(data) if data.strip() else None


def _failure_output(report: Report | None) -> Any:
    """Return what a failed attempt reported, such as an assertion's rows or dbt's results."""
    try:
        return parse_output(encode(report.output)) if report else None
    except ValueError:
        return None
