"""LakeTask: something to run, and when."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field, StrictInt, StringConstraints

from headrace.api.backfill import BackfillStatus
from headrace.api.base import Model, Rule, Status, exactly_one
from headrace.api.changes import MAX_PARALLEL, MAX_TABLES, ChangesStatus, FollowedTable, Grain
from headrace.api.invocation import InvocationState, Trigger
from headrace.api.meta import ConfigMapAlias, Message, Metadata, ResourceStatus
from headrace.api.notifications import NotificationsConfig
from headrace.api.runnable import PROGRAMS, Runnable
from headrace.api.scalars import (
    Args,
    Count,
    Duration,
    Flag,
    LabelKey,
    LabelValue,
    Line,
    Name,
    Partition,
    Prose,
    ShortName,
    Time,
)
from headrace.api.workflow import InvocationConfig, MaxRetries, Workflow

MAX_QUEUED = 50
MAX_REQUESTS = 50
_HistoryLimit = Annotated[Count, Field(le=1000)]


class TriggerType(StrEnum):
    ON_DEMAND = "ON_DEMAND"
    RECURRING = "RECURRING"
    ON_CHANGE = "ON_CHANGE"


class MissedRuns(StrEnum):
    LATEST = "LATEST"
    ALL = "ALL"
    SKIP = "SKIP"


class Overlap(StrEnum):
    QUEUE = "QUEUE"
    SKIP = "SKIP"
    REPLACE = "REPLACE"
    ALLOW = "ALLOW"


class Upstream(Model):
    task: Name
    """A `RECURRING` task in this namespace."""
    allow_failure: Flag = False
    """Wait only until its runs have ended, however they did."""


class TriggerSpec(Model):
    rules = (
        Rule(
            "type is immutable; delete the task and create it again",
            "self.type == oldSelf.type",
            field="type",
        ),
        Rule(
            "a RECURRING task needs a schedule, such as '0 2 * * *'",
            "self.type != 'RECURRING' || has(self.schedule)",
            lambda it: it.type != TriggerType.RECURRING or it.schedule is not None,
            field="schedule",
        ),
        Rule(
            "an ON_DEMAND task has no schedule; remove it, or use the type RECURRING",
            "self.type != 'ON_DEMAND' || !has(self.schedule)",
            lambda it: it.type != TriggerType.ON_DEMAND or it.schedule is None,
            field="schedule",
        ),
        Rule(
            "an ON_CHANGE task has no schedule; remove it, or use the type RECURRING",
            "self.type != 'ON_CHANGE' || !has(self.schedule)",
            lambda it: it.type != TriggerType.ON_CHANGE or it.schedule is None,
            field="schedule",
        ),
        Rule(
            "an ON_CHANGE task needs tables, and no other type has them",
            "(self.type == 'ON_CHANGE') == has(self.tables)",
            lambda it: (it.type == TriggerType.ON_CHANGE) == bool(it.tables),
            field="tables",
        ),
        Rule(
            "SKIP and REPLACE would drop a change; an ON_CHANGE task takes QUEUE or ALLOW",
            "self.type != 'ON_CHANGE' || !has(self.overlap) || self.overlap in ['QUEUE', 'ALLOW']",
            lambda it: it.type != TriggerType.ON_CHANGE or it.overlap in (Overlap.QUEUE, Overlap.ALLOW),
            field="overlap",
        ),
        Rule(
            "eachPartition and maxParallel need the type ON_CHANGE",
            "self.type == 'ON_CHANGE' || !(has(self.eachPartition) || has(self.maxParallel))",
            lambda it: (
                it.type == TriggerType.ON_CHANGE
                or not it.model_fields_set & {"each_partition", "max_parallel"}
            ),
        ),
        Rule(
            "partitionGrain and onDefinitionChange need eachPartition: true",
            "has(self.eachPartition) && self.eachPartition"
            " || !(has(self.partitionGrain) || has(self.onDefinitionChange))",
            lambda it: (
                it.each_partition or not it.model_fields_set & {"partition_grain", "on_definition_change"}
            ),
        ),
        Rule(
            "after, lateAfter and deadline need the type RECURRING",
            "self.type == 'RECURRING' || !(has(self.after) || has(self.lateAfter) || has(self.deadline))",
            lambda it: (
                it.type == TriggerType.RECURRING
                or not it.model_fields_set & {"after", "late_after", "deadline"}
            ),
        ),
    )

    type: TriggerType
    """`ON_DEMAND` runs once after it is created; `RECURRING` runs on its schedule; `ON_CHANGE` runs when its
    `tables` change. Immutable."""
    schedule: Annotated[str, StringConstraints(min_length=1, max_length=512)] | None = None
    """Five cron fields or a macro such as `@daily` or `@every 90m`, in UTC unless
    `CRON_TZ=ZONE` or `TZ=ZONE` comes first."""
    tables: Annotated[list[FollowedTable], Field(min_length=1, max_length=MAX_TABLES)] | None = None
    """The tables that an `ON_CHANGE` task follows."""
    each_partition: Flag = False
    """Make one run for each changed partition, whose value is `${partition}`."""
    partition_grain: Grain | None = None
    """Merge the changes of a period into one run. `${partition}` is its first day, for a week a Monday."""
    on_definition_change: Literal["REBUILD", "KEEP"] = "REBUILD"
    """After an edit that can change rows, `REBUILD` (the default) runs the outdated partitions again."""
    max_parallel: Annotated[StrictInt, Field(ge=1, le=MAX_PARALLEL)] | None = None
    """How many runs of an `ON_CHANGE` task may be unfinished. Default: 1, or 4 with `overlap: ALLOW`."""
    start_time: Time | None = None
    """The first run comes after this time."""
    disabled: Flag = False
    """Start no runs. Those under way go on."""
    max_retries: MaxRetries = 0
    """How often a failed attempt is tried again. Default: 0."""
    retry_backoff: Duration | None = None
    """The wait before the first retry. It doubles each time, up to ten minutes. Default: the chart's, 10s."""
    missed_runs: MissedRuns | None = None
    """Which slots run after the operator was down or the task was stalled. Default: `ALL` if an argument
    uses the slot's time or interval, and otherwise `LATEST`."""
    overlap: Overlap = Overlap.QUEUE
    """What a slot does while an earlier run is unfinished. Default: `QUEUE`."""
    after: list[Upstream] = Field([], max_length=32)
    """A slot waits until these tasks have succeeded for each of their slots since its previous one."""
    after_timeout: Duration | None = None
    """A slot that still waits for them this long after its time is skipped. Default: never."""
    late_after: Duration | None = None
    """Alert if a slot's run has not started this long after it."""
    deadline: Duration | None = None
    """Alert if a slot's run has not succeeded this long after it. The run goes on."""
    history_limit: _HistoryLimit = 20
    """How many finished invocations to keep. Default: 20."""
    failed_history_limit: _HistoryLimit = 0
    """Keep this many of the latest failed invocations even past `historyLimit`. Default: 0."""


class ExecutionSpec(Model):
    args: Args = {}
    """Arguments. `${task_id}`, `${job_time}`, `${job_date}`, `${interval_start}`,
    `${interval_start_date}` and `${partition}` expand in keys and values. `TASK_ARGS` lists positional ones,
    with commas."""
    service_account: Name | None = None
    """The ServiceAccount that pods run as. It needs the label `headrace.dev/usable: "true"`.
    Default: `headrace-runner`."""
    max_job_execution_lifetime: Duration | None = None
    """The longest that one attempt may take (default: the chart's, 24h) or, for a `workflow`, the run."""
    concurrency_pool: ShortName | None = None
    """One of the chart's `concurrencyPools`, in which each attempt needs a place."""


class TaskSpec(Runnable):
    rules = (exactly_one(*PROGRAMS, "workflow"),)

    workflow: Workflow | None = None
    """Run a graph of actions. Its fields are those of a WorkflowInvocation's spec."""
    description: Prose | None = None
    """What the task is for."""
    display_name: Annotated[str, StringConstraints(max_length=256)] | None = None
    """A name for people to read."""
    trigger_spec: TriggerSpec
    """When it runs."""
    execution_spec: ExecutionSpec = ExecutionSpec()
    """Its arguments, identity and time limit."""
    keep_warm: Duration | None = None
    """Keep its workers and its Spark application up for this long after their last use, also between runs.
    Spark SQL, PySpark programs and notebooks then run through Spark Connect."""
    notifications_config: NotificationsConfig | None = None
    """Whom to tell when a run ends."""
    config_maps: list[ConfigMapAlias] = Field([], max_length=32)
    """Other names for ConfigMaps, for use in `configmap://` URIs."""


class RunRequest(Model):
    """The value of the run annotation. Text that is not a JSON object is a bare id."""

    id: Annotated[Line, StringConstraints(max_length=128)]
    args: Args = {}
    partition: Partition | None = None
    invocation_config: InvocationConfig | None = None
    labels: dict[LabelKey, LabelValue | Literal["-"]] = Field({}, max_length=64)


class LatestJob(Status):
    name: str
    """The name of the WorkflowInvocation."""
    uid: str
    """Its UID."""
    state: InvocationState
    """Its state."""
    trigger: Trigger
    """What started it."""
    retry_count: int = 0
    """Its retries so far."""
    create_time: Time
    """When it was created."""
    cause_time: Time | None = None
    """Its slot, or when it was asked for."""
    start_time: Time | None = None
    """When it started."""
    end_time: Time | None = None
    """When it ended."""
    message: Message | None = None
    """What it is waiting for, or why it failed."""
    spark_history_url: str | None = None
    """Its application on the Spark history server."""
    executed_notebook_uri: str | None = None
    """Where it left its notebook."""


class ExecutionStatus(Status):
    update_time: Time
    """When `latestJob` last changed."""
    latest_job: LatestJob
    """The run that was created last."""


class ScheduleStatus(Status):
    expression: str
    """The schedule that the other fields refer to."""
    disabled: bool = False
    """Whether the task was disabled."""
    start_time: Time | None = None
    """The task's `startTime`."""
    decided_through: Time
    """Every slot up to this time has run, is queued or was skipped."""
    queued: list[Time] = Field([], max_length=MAX_QUEUED)
    """Slots that wait for an earlier run to end, or for the tasks in `after`."""
    interval_starts: dict[Time, Time] = {}
    """For each queued slot: where its interval starts."""
    covered_through: Time | None = None
    """Where the interval of the next slot will start."""
    since: Time | None = None
    """When `expression` took effect."""
    checked_through: dict[str, Time] = {}
    """For each kind of alert: the last slot that has been looked at."""


class Alert(Status):
    kind: Literal["Late", "Overdue", "Stale"]
    """`Late` is for `lateAfter`, `Overdue` for `deadline`, and `Stale` for an action's `freshness`."""
    slot: Time
    """The latest slot that it is about or, for `Stale`, the time of the table's newest data."""
    at: Time
    """When it was raised."""
    message: Message
    """What is wrong."""


class TaskStatus(ResourceStatus):
    state: Literal["ACTIVE", "ACTION_REQUIRED"] = "ACTIVE"
    """`ACTION_REQUIRED` while the task is `Stalled`."""
    message: Message | None = None
    """Why the task is stalled, or else the message of its latest run."""
    next_run_time: Time | None = None
    """The next slot, or the time of an `ON_DEMAND` task's run."""
    execution_status: ExecutionStatus | None = None
    """The latest run."""
    skipped_slots: int = 0
    """Slots that got no run of their own, by `missedRuns`, `overlap`, `afterTimeout` or an edit."""
    schedule: ScheduleStatus | None = None
    """How far a `RECURRING` task has come."""
    changes: ChangesStatus | None = None
    """How far an `ON_CHANGE` task has come."""
    triggered: bool | None = None
    """Whether an `ON_DEMAND` task has made its run."""
    handled_run_requests: list[str] = Field([], max_length=MAX_REQUESTS)
    """The ids of the latest run requests and, after `backfill:`, of backfills."""
    waiting: Message | None = None
    """What a slot waits for, by `after`."""
    awaited_task: str | None = None
    """The task that `waiting` names."""
    alert: Alert | None = None
    """The latest alert, until a later slot is on time or the table is fresh."""
    backfill: BackfillStatus | None = None
    """The latest backfill."""


class LakeTask(Model):
    """A Spark application, notebook, container or graph that runs once, on a schedule or when tables
    change."""

    api_version: Literal["headrace.dev/v1"]
    kind: Literal["LakeTask"]
    metadata: Metadata
    spec: TaskSpec
    """What to run, and when."""
    status: TaskStatus = Field(default_factory=TaskStatus)
    """The task's state and its latest run."""
