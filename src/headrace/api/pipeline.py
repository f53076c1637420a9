"""Pipeline: a protocol to run on each file that matches."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, StrictInt, StringConstraints

from headrace.api.actions import InfrastructureSpec
from headrace.api.base import Model, Rule, Status, exactly_one
from headrace.api.invocation import InvocationState
from headrace.api.meta import ConfigMapAlias, Message, Metadata, ResourceStatus
from headrace.api.notifications import NotificationsConfig
from headrace.api.pod import PodTemplate
from headrace.api.protocol import Steps, Version
from headrace.api.scalars import (
    SOURCE_ID,
    Count,
    Duration,
    Flag,
    Line,
    Name,
    Opaque,
    ProcessText,
    Prose,
    StorageUri,
    Time,
    parse_duration,
)
from headrace.api.triggers import TriggerCondition
from headrace.api.workflow import RetryBehavior

MAX_SOURCES = 16
MAX_PREVIEWED = 200  # in one request


class Source(Model):
    id: Annotated[str, StringConstraints(pattern=SOURCE_ID, max_length=128)]
    """The `sourceId` of its files."""
    uri: StorageUri
    """A folder, with all that lies below it."""
    exclude: list[Line] = Field([], max_length=64)
    """Globs of files and folders below `uri` to leave out, such as `*.tmp` or `scratch/`."""
    queue: Line | None = None
    """Where the folder's file events arrive: the URL of an SQS queue, or a Pub/Sub subscription as
    `projects/PROJECT/subscriptions/NAME`. The operator deletes the messages that it has read."""
    poll_interval: Duration | None = None
    """The wait between two listings, at least 1s. Default: 30s, or 1h with a `queue`."""
    name: Line | None = None
    """The `sourceName` of its files. Default: `id`."""
    type: Line | None = None
    """The `sourceType` of its files. Default: `s3` or `gcs`."""

    @property
    def folder(self) -> str:
        return f"{self.uri.rstrip('/')}/"

    @property
    def interval(self) -> timedelta:
        return parse_duration(self.poll_interval or ("1h" if self.queue else "30s"))


class PipelineSpec(Model):
    rules = (
        exactly_one("protocol", "protocolSlug"),
        Rule(
            "protocolSlug and protocolVersion go together",
            "has(self.protocolSlug) == has(self.protocolVersion)",
            lambda it: bool(it.protocol_slug) == bool(it.protocol_version),
        ),
        Rule(
            "set sources or triggerCondition, or both",
            "has(self.sources) || has(self.triggerCondition)",
            lambda it: "sources" in it.model_fields_set or bool(it.trigger_condition),
        ),
    )

    display_name: Line | None = None
    """A name for people to read."""
    description: Prose | None = None
    """What the pipeline is for."""
    sources: list[Source] = Field([], max_length=MAX_SOURCES)
    """Folders to poll. A pipeline that has some takes no file from anywhere else."""
    trigger_type: Line | None = None
    """Ignored."""
    trigger_condition: TriggerCondition | None = None
    """Which files to run on. Default: all of its sources'."""
    protocol: Steps | None = None
    """The steps, inline."""
    protocol_slug: Line | None = None
    """The slug of a Protocol in this namespace."""
    protocol_version: Version | None = None
    """Its version."""
    pipeline_config: Opaque = {}
    """Values for the protocol's `config`. It may also hold `notificationsConfig`."""
    notifications_config: NotificationsConfig | None = None
    """Whom to tell when a run ends."""
    retry_behavior: RetryBehavior = RetryBehavior.ALWAYS
    """Which failures of a step get three retries, each with twice the memory. Default: `ALWAYS`."""
    task_script_timeout_mins: Annotated[StrictInt, Field(ge=1, le=525_600)] | None = None
    """The longest that one attempt of a step may take. Default: the chart's, 24h."""
    max_slot_limit: Annotated[StrictInt, Field(ge=1, le=100_000)] | None = None
    """How many of its invocations run at once. Default: as many as the chart's cap allows."""
    priority: Annotated[StrictInt, Field(ge=1, le=10)] = 5
    """At the chart's cap, a higher one goes first within its namespace. Default: 5."""
    standby: Annotated[Count, Field(le=5)] = 0
    """Keep this many warm workers for its steps. Default: 0, so that each step starts a pod."""
    disabled: Flag = False
    """Start no runs. Files that arrive meanwhile wait for `headrace reprocess`."""
    history_limit: Annotated[Count, Field(le=1000)] = 20
    """How many finished invocations to keep. Default: 20."""
    service_account: Name | None = None
    """The account that pods run as. Default: `headrace-runner`."""
    infrastructure_spec: InfrastructureSpec = InfrastructureSpec()
    """Defaults for the steps."""
    pod_template: PodTemplate = PodTemplate()
    """Defaults for the steps, on top of the chart's."""
    config_maps: list[ConfigMapAlias] = Field([], max_length=32)
    """Other names for ConfigMaps, for use in `configmap://` URIs."""


class SourceStatus(Status):
    id: str
    """Which source this is."""
    uri: str
    """Its folder."""
    since: Time
    """Files from before this time wait for `headrace reprocess`."""
    last_poll_time: Time | None = None
    """When a listing last began that went well. It is renewed once a minute."""
    message: Message | None = None
    """Why it cannot be listed."""


class LastFile(Status):
    uri: str
    """Which file."""
    at: Time
    """When it matched."""


class LatestInvocation(Status):
    name: str
    """Its name."""
    state: InvocationState
    """Its state."""
    file: str
    """The URI of its file."""
    create_time: Time
    """When it was created."""
    message: Message | None = None
    """What it is waiting for, or why it failed."""


class ProtocolPin(Status):
    slug: str
    """The protocol's slug."""
    version: str
    """Its version."""
    digest: str
    """The digest of its spec when the pipeline first used it."""


class PipelineStatus(ResourceStatus):
    state: Literal["STARTING", "ACTIVE", "DISABLED", "ACTION_REQUIRED"] = "STARTING"
    """`STARTING` until each source has been listed, and `ACTION_REQUIRED` while it is `Stalled`."""
    message: Message | None = None
    """Why it is stalled, or else the message of its latest run."""
    counts: dict[str, int] = {}
    """File versions by state: `running`, `succeeded`, `failed` and `cancelled`, or without a run
    `unprocessed`, `unmatched`, `superseded`, `withheld` and `unreadable`. A version that failed counts as
    `replaced` or `deleted` once that has happened to it."""
    backlog: int = 0
    """File versions that wait to be matched, for the run that writes them, or for their turn."""
    last_file: LastFile | None = None
    """The file that matched last."""
    last_poll_time: Time | None = None
    """The latest of the sources'."""
    latest_invocation: LatestInvocation | None = None
    """The run that was created last."""
    latest_failure: str | None = None
    """The run of the newest file that counts as `failed`."""
    sources: list[SourceStatus] = Field([], max_length=MAX_SOURCES)
    """How polling goes."""
    protocol: ProtocolPin | None = None
    """The Protocol in use."""


class Pipeline(Model):
    """A protocol that runs once on each version of each file that matches."""

    api_version: Literal["headrace.dev/v1"]
    kind: Literal["Pipeline"]
    metadata: Metadata
    spec: PipelineSpec
    """Which files, and what to run."""
    status: PipelineStatus = Field(default_factory=PipelineStatus)
    """Its sources, backlog and latest run."""


class PreviewedFile(Model):
    uri: ProcessText
    version: ProcessText
    round: Count
    state: Line | None = None  # ignored, so that a preview's files can be sent back as they came


class ReprocessRequest(Model):
    files: Literal["unprocessed", "failed", "all"] = "unprocessed"
    since: Time | None = None
    until: Time | None = None
    key: Line | None = None
    dry_run: Flag = False
    only: list[PreviewedFile] | None = Field(None, max_length=MAX_PREVIEWED)
