"""Defines the WorkflowInvocation resource, which is one run."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from headrace.api.base import Json, Model, Rule, Status
from headrace.api.meta import Message, Metadata, ResourceStatus
from headrace.api.pod import KeyReference
from headrace.api.progress import ActionStatus, Timing
from headrace.api.reasons import Reason
from headrace.api.scalars import Args, Count, Line, Name, Opaque, Partition, Prose, Time, VariableName
from headrace.api.tables import MAX_LISTED_TABLES, WrittenTable
from headrace.api.target import Target
from headrace.api.workflow import InvocationConfig, Workflow

MAX_LISTED = 200  # actions and items together
MAX_FAILURES = 10


class InvocationState(StrEnum):
    PENDING = "PENDING"
    RUNNING = "RUNNING"
    CANCELING = "CANCELING"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"

    @property
    def finished(self) -> bool:
        return self in (self.SUCCEEDED, self.FAILED, self.CANCELLED)


def state_of(invocation: Json) -> InvocationState:
    return InvocationState(invocation.get("status", {}).get("state", "PENDING"))


class Trigger(StrEnum):
    TASK_CONFIG = "TASK_CONFIG"
    RUN_REQUEST = "RUN_REQUEST"
    FILE = "FILE"
    BACKFILL = "BACKFILL"
    CHANGE = "CHANGE"


class Cause(Model):
    trigger: Trigger
    """The task's own trigger (`TASK_CONFIG`), a request, a pipeline's file, a backfill, or a change to a
    table or to the task (`CHANGE`)."""
    time: Time
    """The slot, or when the run was asked for."""
    request_id: Line | None = None
    """The id of the run request, or of the backfill."""
    retried_slot: Time | None = None
    """For a retry of a slot's run: that slot."""
    retried_time: Time | None = None
    """For a retry: the `time` of the first run in its chain."""
    interval_start: Time | None = None
    """For a slot's run whose arguments use `${interval_start}` or its date: where its interval starts."""
    partition: Partition | None = None
    """For a task with `eachPartition`: the value of `${partition}`."""
    definition: Line | None = None
    """For an `ON_CHANGE` task: the digest of all in it that can change rows."""
    args: Args | None = None
    """The arguments that its run request set."""
    invocation_config: InvocationConfig | None = None
    """The selection and the options that its run request set."""

    @property
    def slot(self) -> datetime | None:
        if self.definition:
            return None
        return self.time if self.trigger in (Trigger.TASK_CONFIG, Trigger.BACKFILL) else self.retried_slot


class Predecessor(Model):
    name: Name
    """The name of a finished invocation in this namespace. It may have been pruned."""
    uid: Line | None = None
    """Its UID. Default: the latest invocation of that name."""
    from_: list[Line] = Field([], max_length=256, alias="from")
    """Actions to run again with their dependents, even if they succeeded."""


class FileRun(Model):
    pipeline: Name
    """The pipeline's name."""
    uri: Annotated[str, StringConstraints(max_length=2048)]
    """The file."""
    version: Annotated[str, StringConstraints(max_length=2048)]
    """Its version key."""
    round: Count = 0
    """How often this version has been reprocessed."""
    input_file: Opaque
    """`workflow.inputFile` in expressions."""
    config: Opaque = {}
    """`config` in expressions."""
    constants: Opaque = {}
    """`constants` in expressions."""
    secrets: dict[VariableName, KeyReference] = Field({}, max_length=100)
    """Where the secret parameters are."""
    pool_revision: Line | None = None
    """Set if it uses its pipeline's workers. It changes with the protocol."""
    protocol_slug: Line | None = None
    """The Protocol's slug."""
    protocol_version: Line | None = None
    """Its version."""
    protocol_name: Line | None = None
    """Its name."""
    protocol_description: Prose | None = None
    """Its description."""


class InvocationSpec(Workflow):
    rules = (*Workflow.rules, Rule("an invocation's spec never changes; create a new one", "self == oldSelf"))

    cause: Cause | None = None
    """Why a task or a pipeline made this invocation."""
    file: FileRun | None = None
    """What a pipeline made it for."""
    restart_of: Predecessor | None = None
    """Take over what succeeded in an earlier invocation, as `headrace retry` does."""


class Failure(Status):
    target: Target
    """Which action failed."""
    failure_reason: Message
    """The cause."""


class InvocationStatus(ResourceStatus):
    state: InvocationState = InvocationState.PENDING
    """`PENDING` until its first Job exists."""
    message: Message | None = None
    """What it is waiting for, or why it failed."""
    reason: Reason | None = None
    """A code for what it is waiting for."""
    blamed_action: str | None = None
    """The action that fails the run. If several do, it is the one that `message` names."""
    invocation_timing: Timing | None = None
    """When it ran."""
    counts: dict[str, int] = {}
    """The number of actions in each state, such as `succeeded`."""
    retry_count: int = 0
    """The retries of all actions together."""
    actions: Annotated[list[ActionStatus], Field(max_length=MAX_LISTED)] | None = None
    """Each selected action's progress. Past 200 actions and items, or 256 KB, only the query API has it."""
    failures: Annotated[list[Failure], Field(max_length=MAX_FAILURES)] | None = None
    """In place of `actions`: the first failures."""
    compact_state: str | None = None
    """In place of `actions`: a letter for each action's state, deflated and in base64."""
    graph_digest: str | None = None
    """The digest of the file at `graphUri`, as the run read it."""
    ordered_by_tables: bool | None = None
    """Whether its actions wait for those that write the tables which they read. Runs that an earlier
    release started do not."""
    finally_start_time: Time | None = None
    """When the `finally` actions became due."""
    restarted: bool | None = None
    """Whether it resumes an earlier invocation."""
    restarted_from: str | None = None
    """The name of that invocation."""
    wrote_tables: Annotated[list[WrittenTable], Field(max_length=MAX_LISTED_TABLES)] | None = None
    """Once it has ended: the first 100 tables that it wrote."""
    unrecorded_connections: list[str] | None = None
    """The connections through which it may have written while the store was down."""
    archived: bool | None = None
    """Whether the store holds the finished run and its logs."""
    settings: Opaque | None = None
    """The chart's images, defaults and caps as they were when the run started."""


class WorkflowInvocation(Model):
    """One run of a graph of actions. Tasks create these, and so can you."""

    api_version: Literal["headrace.dev/v1"]
    kind: Literal["WorkflowInvocation"]
    metadata: Metadata
    spec: InvocationSpec
    """What to run. It never changes."""
    status: InvocationStatus = Field(default_factory=InvocationStatus)
    """How the run is going."""
