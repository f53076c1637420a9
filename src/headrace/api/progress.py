"""Defines the status of one action, and of one item of its `forEach`."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field, StringConstraints

from headrace.api.base import Status
from headrace.api.exact import ExactValues
from headrace.api.meta import MAX_EVENTS, Event, Message
from headrace.api.reasons import Reason
from headrace.api.scalars import Opaque, Time, Value
from headrace.api.tables import UsedTables
from headrace.api.target import Target
from headrace.api.usage import Usage

MAX_SUPERSEDED = 10
MAX_REASON = 4500


class ActionState(StrEnum):
    PENDING = "PENDING"
    RUNNING = "RUNNING"
    SKIPPED = "SKIPPED"
    DISABLED = "DISABLED"
    SUCCEEDED = "SUCCEEDED"
    CANCELLED = "CANCELLED"
    FAILED = "FAILED"

    @property
    def finished(self) -> bool:
        return self not in (self.PENDING, self.RUNNING)


class Outcome(StrEnum):
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    OUT_OF_MEMORY = "OutOfMemory"
    TIMED_OUT = "TimedOut"
    NOT_STARTED = "NotStarted"
    DISRUPTED = "Disrupted"
    CANCELLED = "Cancelled"
    DEADLINE_EXCEEDED = "DeadlineExceeded"  # the run's own time ran out


class SkipReason(StrEnum):
    CONDITION_FALSE = "CONDITION_FALSE"
    UNCHANGED = "UNCHANGED"
    UPSTREAM_FAILED = "UPSTREAM_FAILED"
    CANCELLED = "CANCELLED"
    TIMED_OUT = "TIMED_OUT"


class Timing(Status):
    start_time: Time | None = None
    """When it started."""
    end_time: Time | None = None
    """When it ended."""


class Stop(Status):
    outcome: Outcome
    """What the attempt will count as."""
    message: Message
    """Why it is being stopped."""
    reason: Reason | None = None
    """A code for what it was waiting for when its time ran out."""
    at: Time
    """Since when."""


class Attempt(Status):
    job_uid: str
    """The UID of its Job."""
    start_time: Time
    """When its Job was created."""
    pool: str | None = None
    """The pool's Job, if it runs on workers. It then has no Job of its own."""
    running: bool = False
    """Whether its main container has started."""
    stop: Stop | None = None
    """Set while the operator is stopping it."""


class SupersededAttempt(Status):
    job_id: str
    """The name of its Job."""
    outcome: Outcome
    """How it ended."""
    message: Message
    """The cause."""
    reason: Reason | None = None
    """A code for the cause, where `outcome` alone does not tell it."""
    invocation_timing: Timing
    """When it ran."""
    program_start_time: Time | None = None
    """When its main container started, or a worker took it."""
    retry_count: int = 0
    """The retries before it."""
    memory: str | None = None
    """Its main container's memory."""
    usage: Usage | None = None
    """What it used and asked for."""
    output: Value = None
    """A script's error, as `{type: error, result: {message}}`."""
    events: list[Event] = Field([], max_length=MAX_EVENTS)
    """Its last events."""
    log_url: str | None = None
    """The server's route to its log."""


class Resolved(Status):
    image: str
    """The image of the main container."""
    service_account: str
    """The account that the pods run as."""
    timeout: str
    """The longest that one attempt may take."""
    executors_count: int | None = None
    """The executors that Spark starts with."""
    max_executors_count: int | None = None
    """The most executors that Spark may have."""


class WorkProgress(Status):
    percent: int
    """How much of the input has been read."""
    seconds_left: int | None = None
    """An estimate."""
    items: int
    """The ranges that the input is now in."""
    items_done: int
    """Those that were accepted."""
    items_running: int
    """Those that workers hold."""
    splits: int
    """How often a running item was split."""
    counters: Opaque = {}
    """As many as fit in 3 KB. They are tentative until it succeeds."""


class UnitStatus(ExactValues):
    state: ActionState = ActionState.PENDING
    """`RUNNING` from its first Job to its last, waits included."""
    message: Message | None = None
    """What it is waiting for, or a remark on its result."""
    failure_reason: Annotated[str, StringConstraints(max_length=MAX_REASON)] | None = None
    """The cause, if and only if it failed."""
    reason: Reason | None = None
    """A code for what it is waiting for or, once it has failed, for what `outcome` alone does not tell."""
    skip_reason: SkipReason | None = None
    """Why it was skipped. Only `CONDITION_FALSE` and `UNCHANGED` let its dependents run."""
    output: Value = None
    """The JSON that it wrote to `HEADRACE_OUTPUT`, up to 3 KB."""
    input: Value = None
    """In a pipeline: the latest attempt's input, if it has up to 3 KB."""
    memory: str | None = None
    """The memory of the latest attempt's main container."""
    usage: Usage | None = None
    """What the latest attempt used and asked for, once it has ended."""
    output_uri: str | None = None
    """Where a larger output is."""
    output_digest: str | None = None
    """The digest of that file."""
    output_lost: bool | None = None
    """Set if its output could not be read."""
    tables: UsedTables | None = None
    """The tables that it read and wrote."""
    race: Message | None = None
    """Set if it read a table that an action in no order with it wrote later. That fails the run."""
    resumed_from: str | None = None
    """The earlier invocation in which it ran."""
    outcome: Outcome | None = None
    """How its last attempt ended, once it has finished."""
    invocation_timing: Timing | None = None
    """When it ran."""
    program_start_time: Time | None = None
    """When the latest attempt's main container started, or a worker took it."""
    job_id: str | None = None
    """The name of the latest attempt's Job."""
    engine_job_id: str | None = None
    """BigQuery's id for the latest attempt's last statement."""
    moved_to_spark: bool | None = None
    """Set if an attempt found that its connection is Spark's. The next one runs there, at no retry's cost."""
    retry_count: int = 0
    """Retries after failures."""
    disruption_count: int = 0
    """New attempts after a lost pod or Job."""
    attempt: Attempt | None = None
    """The attempt under way."""
    next_attempt_time: Time | None = None
    """When the next attempt is due."""
    progress: WorkProgress | None = None
    """With `parallel`: how far the latest attempt has come."""
    resolved: Resolved | None = None
    """What applies, after defaults and caps."""
    spark_history_url: str | None = None
    """The latest attempt on the Spark history server."""
    executed_notebook_uri: str | None = None
    """Where the latest attempt left its notebook."""
    events: list[Event] = Field([], max_length=MAX_EVENTS)
    """The latest events, oldest first."""
    superseded_attempts: list[SupersededAttempt] = Field([], max_length=MAX_SUPERSEDED)
    """The last ten attempts that another one followed."""

    @property
    def attempt_number(self) -> int:
        """Return the number of the attempt under way, or else of the next one."""
        return 1 + self.retry_count + self.disruption_count + bool(self.moved_to_spark)


class ItemStatus(UnitStatus):
    index: int
    """Its place in the list, from 0."""
    item: Value = None
    """The item, if it is short."""


class ActionStatus(UnitStatus):
    target: Target
    """Which action this is."""
    failed_upstream: str | None = None
    """With `UPSTREAM_FAILED`: the action whose failure caused it to be skipped."""
    write_origins: list[str] | None = None
    """For a SQL action of a retry: the UIDs of the runs under whose marks its write counts as made."""
    why_run: Message | None = None
    """Why `skipUnchanged` did not skip it, or why a retry did not keep it."""
    unchanged_since: str | None = None
    """With `UNCHANGED`: the run that made its last write."""
    attempts_lost: bool | None = None
    """Set if the store lost the record of its attempts while it ran."""
    item_counts: dict[str, int] | None = None
    """With `forEach`: the number of items in each state."""
    items: list[ItemStatus] | None = None
    """With `forEach`: each item's progress."""
