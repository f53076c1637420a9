"""WorkflowInvocation: one run."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from headrace.api.actions import InfrastructureSpec, Runnable
from headrace.api.base import Model, Rule, Status
from headrace.api.meta import MAX_EVENTS, ConfigMapAlias, Event, Message, Metadata, ResourceStatus
from headrace.api.pod import PodTemplate
from headrace.api.scalars import Args, Count, Duration, Line, Name, Opaque, Time
from headrace.api.target import Target

MAX_SUPERSEDED = 10
MaxRetries = Annotated[Count, Field(le=1000)]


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


class ActionState(StrEnum):
    PENDING = "PENDING"
    RUNNING = "RUNNING"
    SKIPPED = "SKIPPED"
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


class Trigger(StrEnum):
    TASK_CONFIG = "TASK_CONFIG"
    RUN_REQUEST = "RUN_REQUEST"


class Retry(Model):
    max_retries: MaxRetries = 0
    """How often a failed attempt is tried again. Default: 0."""
    backoff: Duration | None = None
    """The wait before the first retry. It doubles each time, up to ten minutes. Default: the chart's, 10s."""


class Action(Runnable):
    target: Target
    """What the action is called."""
    service_account: Name | None = None
    """The account that its pods run as. Default: the invocation's."""
    infrastructure_spec: InfrastructureSpec = InfrastructureSpec()
    """On top of the invocation's, and below that of `spark`, `notebook` or `container`."""
    retry: Retry = Retry()
    """What follows a failure."""
    timeout: Duration | None = None
    """The longest that one attempt may take. Default: the chart's, 24h."""


class Cause(Model):
    trigger: Trigger
    """`TASK_CONFIG` for the task's own trigger, `RUN_REQUEST` for a request."""
    time: Time
    """The slot, or when the run was asked for."""
    request_id: Line | None = None
    """The id of the run request."""


class InvocationSpec(Model):
    rules = (Rule("an invocation's spec never changes; create a new one", "self == oldSelf"),)

    actions: list[Action] = Field(min_length=1, max_length=1)
    """The action to run."""
    args: Args = {}
    """Arguments for the action, passed as a task's are but with nothing expanded."""
    service_account: Name | None = None
    """The account that pods run as. Default: `headrace-runner`."""
    infrastructure_spec: InfrastructureSpec = InfrastructureSpec()
    """Defaults for the actions."""
    pod_template: PodTemplate = PodTemplate()
    """Defaults for the actions, on top of the chart's."""
    config_maps: list[ConfigMapAlias] = Field([], max_length=32)
    """Other names for ConfigMaps, for use in `configmap://` URIs."""
    cause: Cause | None = None
    """Why a task made this invocation."""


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
    at: Time
    """Since when."""


class Attempt(Status):
    job_uid: str
    """The UID of its Job."""
    start_time: Time
    """When its Job was created."""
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
    invocation_timing: Timing
    """When it ran."""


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


class ActionStatus(Status):
    target: Target
    """Which action this is."""
    state: ActionState = ActionState.PENDING
    """`RUNNING` from its first Job to its last, waits included."""
    message: Message | None = None
    """What it is waiting for, or a remark on its result."""
    failure_reason: Message | None = None
    """The cause, if and only if it failed."""
    outcome: Outcome | None = None
    """How its last attempt ended, once it has finished."""
    invocation_timing: Timing | None = None
    """When it ran."""
    job_id: str | None = None
    """The name of the latest attempt's Job."""
    retry_count: int = 0
    """Retries after failures."""
    disruption_count: int = 0
    """New attempts after a lost pod or Job."""
    attempt: Attempt | None = None
    """The attempt under way."""
    next_attempt_time: Time | None = None
    """When the next attempt is due."""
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
        """Of the attempt under way, or of the next one."""
        return 1 + self.retry_count + self.disruption_count


class InvocationStatus(ResourceStatus):
    state: InvocationState = InvocationState.PENDING
    """`PENDING` until its first Job exists."""
    message: Message | None = None
    """What it is waiting for, or why it failed."""
    invocation_timing: Timing | None = None
    """When it ran."""
    counts: dict[str, int] = {}
    """The number of actions in each state, such as `succeeded`."""
    actions: list[ActionStatus] = Field([], max_length=200)
    """Each action's progress."""
    settings: Opaque | None = None
    """The chart's images, defaults and caps as they were when the run started."""


class WorkflowInvocation(Model):
    """One run of an action, with its retries. Tasks create these, and so can you."""

    api_version: Literal["headrace.dev/v1"]
    kind: Literal["WorkflowInvocation"]
    metadata: Metadata
    spec: InvocationSpec
    """What to run. It never changes."""
    status: InvocationStatus = InvocationStatus()
    """How the run is going."""
