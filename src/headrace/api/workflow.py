"""A graph of actions, as an invocation holds it and a task schedules it."""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StrictInt, StringConstraints

from headrace.api.actions import InfrastructureSpec
from headrace.api.base import Model, Rule, exactly_one
from headrace.api.meta import ConfigMapAlias
from headrace.api.notifications import NotificationsConfig
from headrace.api.pod import PodTemplate
from headrace.api.runnable import PROGRAMS, Runnable
from headrace.api.scalars import (
    SUFFIX,
    Args,
    Count,
    Digest,
    Duration,
    Flag,
    Line,
    Name,
    Opaque,
    Quantity,
    ShortName,
    StorageUri,
    Uri,
    Value,
)
from headrace.api.target import Target

MAX_INLINE_ACTIONS = 1000
MAX_ACTIONS = 20_000
MAX_ITEMS = 10_000

MaxRetries = Annotated[Count, Field(le=1000)]
_Bound = Annotated[StrictInt, Field(ge=-(2**52), le=2**52)]
_Workers = Annotated[Count, Field(le=1000)]
_Limit = Annotated[StrictInt, Field(ge=1, le=10_000)]


class RetryBehavior(StrEnum):
    ALWAYS = "ALWAYS"
    OOM_ONLY = "OOM_ONLY"
    NEVER = "NEVER"


class Retry(Model):
    max_retries: MaxRetries = 0
    """How often a failed attempt is tried again. Default: 0."""
    backoff: Duration | None = None
    """The wait before the first retry. It doubles each time, up to ten minutes. Default: the chart's, 10s."""
    behavior: RetryBehavior = RetryBehavior.ALWAYS
    """Which failures are retried: any (the default), running out of memory, or none."""
    double_memory: Flag = False
    """Each retry has twice the memory, up to the chart's cap, 30Gi."""


class Range(Model):
    rules = (
        Rule(
            "must not be below start",
            "!has(self.start) ? self.end >= 0 : self.end >= self.start",
            lambda it: it.end >= it.start,
            field="end",
        ),
    )

    start: _Bound = 0
    """The first number. Default: 0."""
    end: _Bound
    """The number after the last."""


class Parallel(Model):
    rules = (exactly_one("range", "files", "bytes"),)

    range: Range | None = None
    """The records are these whole numbers."""
    files: StorageUri | None = None
    """The records are the URIs of the files below this folder."""
    bytes: StorageUri | None = None
    """The records are the lines of this UTF-8 file."""
    workers: _Workers = 4
    """How many workers share it. Default: 4."""


class Work(Runnable):
    """What an action and a protocol's step share."""

    rules = (
        exactly_one(*PROGRAMS),
        Rule(
            "only a script can be split",
            "!has(self.parallel) || has(self.script)",
            lambda it: not it.parallel or bool(it.script),
            field="parallel",
        ),
    )

    if_: Value = Field(None, alias="if")
    """A boolean or a `$( … )` expression. If it is false the action is skipped, and its dependents run."""
    for_each: Value = None
    """A list or a `$( … )` expression. The action runs once for each item, and its output is the list of
    theirs."""
    max_parallel: _Limit | None = None
    """How many items run at once. Default: as many as `concurrentActionsLimit` allows."""
    parallel: Parallel | None = None
    """Share a script's input between workers, and split it further while they run."""
    input: Opaque | None = None
    """JSON for the program. A value that is wholly `$( … )` is an expression."""
    continue_on_error: Flag = False
    """Its failure neither skips its dependents nor fails the invocation."""
    service_account: Name | None = None
    """The account that its pods run as. Default: the invocation's."""
    infrastructure_spec: InfrastructureSpec = InfrastructureSpec()
    """On top of the invocation's, and below the program's own."""
    retry: Retry | None = None
    """What follows a failure. Default: the invocation's."""
    concurrency_pool: ShortName | None = None
    """One of the chart's `concurrencyPools`, where each attempt needs a place. Default: the invocation's."""
    memory: Quantity | None = None
    """The main container's memory request and limit. Default: `podTemplate`'s, or 512Mi in a pipeline."""
    timeout: Duration | None = None
    """The longest that one attempt may take. Default: the chart's, 24h."""


class Action(Work):
    target: Target
    """What the action is called. No other action may have the same."""
    table: Target | None = None
    """The table that its SQL writes, where several actions write one table. Default: `target`."""
    canonical_target: Target | None = None
    """Its target before the project's overrides, for the query API. Default: `target`."""
    depends_on: list[Annotated[str, StringConstraints(min_length=1, max_length=3074)]] = Field(
        [], max_length=MAX_ACTIONS
    )
    """The actions to wait for, each as `name`, `schema.name` or `database.schema.name`."""
    tags: list[Line] = Field([], max_length=64)
    """What `includedTags` selects by."""
    disabled: Flag = False
    """Do not run it. Its dependents run."""

    @property
    def own_table(self) -> Target:
        return self.table or self.target


class GraphDocument(Model):
    """What `graphUri` names."""

    actions: list[Action] = Field(min_length=1, max_length=MAX_ACTIONS)
    declarations: list[Target] = Field([], max_length=MAX_ACTIONS)


class InvocationConfig(Model):
    included_targets: list[Target] = Field([], max_length=MAX_INLINE_ACTIONS)
    """Run these actions, and those of `includedTags`. A part that is left out matches any. With neither
    list and no `select`, all actions run."""
    included_tags: list[Line] = Field([], max_length=256)
    """Run the actions that have any of these tags."""
    transitive_dependencies_included: Flag = False
    """Add all that the included actions depend on."""
    transitive_dependents_included: Flag = False
    """Then add all that depends on any of those."""
    fully_refresh_incremental_tables_enabled: Flag = False
    """Rebuild incremental tables. Programs see `HEADRACE_FULL_REFRESH=true`."""
    select: list[Line] = Field([], max_length=256)
    """Also run the actions that these selectors match, such as `+gold.daily` or `tag:nightly`."""
    exclude: list[Line] = Field([], max_length=256)
    """Leave out the actions that these selectors match."""
    schema_suffix: Annotated[str, StringConstraints(pattern=SUFFIX, max_length=64)] | None = None
    """Write to schemas whose names have this at their end. Tables that no selected action writes are read
    from their own schemas."""
    concurrent_actions_limit: _Limit | None = None
    """How many actions and items run at once. Default: the chart's, 50."""

    @property
    def is_trial(self) -> bool:
        """Return whether the run leaves some of its task's tables as they are."""
        return bool(self.select or self.exclude or self.schema_suffix)


class ExecutionMode(Model):
    mode: Literal["JOB", "WORKERS"] | None = None
    """Whether each attempt is a Job, or runs on a warm worker where it can. Default: `WORKERS` with
    `workers` or `keepWarm`, or with two or more SQL actions."""
    workers: _Workers | None = None
    """The size of each pool. Default: as many as the graph can use, up to 4."""
    keep_warm: Duration | None = None
    """Keep the workers and the Spark application up for this long after their last use, also between a
    task's runs. Spark SQL, PySpark programs and notebooks then run through Spark Connect."""


class Workflow(Model):
    rules: ClassVar[tuple[Rule, ...]] = (
        exactly_one("actions", "graphUri"),
        Rule(
            "needs graphUri",
            "!has(self.graphDigest) || has(self.graphUri)",
            lambda it: not it.graph_digest or bool(it.graph_uri),
            field="graphDigest",
        ),
    )

    actions: Annotated[list[Action], Field(min_length=1, max_length=MAX_INLINE_ACTIONS)] | None = None
    """The graph, of up to 1,000 actions."""
    graph_uri: Uri | None = None
    """A JSON or YAML file with `actions`, up to 20,000, and `declarations`. It is read once, when the run
    starts."""
    graph_digest: Digest | None = None
    """The digest that the file must have."""
    declarations: list[Target] = Field([], max_length=MAX_ACTIONS)
    """Targets that are made elsewhere. A dependency on one is satisfied."""
    finally_: list[Action] = Field([], max_length=50, alias="finally")
    """Actions that run once the rest have ended, whether by success, failure, timeout or cancelling."""
    invocation_config: InvocationConfig = InvocationConfig()
    """Which actions run, and how many at once."""
    execution: ExecutionMode = ExecutionMode()
    """How attempts run."""
    timeout: Duration | None = None
    """How long after its creation the run's actions are stopped. Default: never."""
    finally_timeout: Duration = "1h"
    """The longest that the `finally` actions may take together. Default: 1h."""
    connection: Name | None = None
    """The Secret of the lake, for the actions that can have a `connection` and name none, apart from dbt."""
    skip_unchanged: Flag = False
    """Skip a SQL action if its definition, its arguments, all that it reads and its own table are as they
    were at its last write."""
    retry: Retry = Retry()
    """For actions that have none."""
    concurrency_pool: ShortName | None = None
    """For actions that name none."""
    notifications_config: NotificationsConfig | None = None
    """Whom to tell when the run ends."""
    args: Args = {}
    """Arguments for every action, passed as a task's are."""
    service_account: Name | None = None
    """The account that pods run as. Default: `headrace-runner`."""
    infrastructure_spec: InfrastructureSpec = InfrastructureSpec()
    """Defaults for the actions."""
    pod_template: PodTemplate = PodTemplate()
    """Defaults for the actions, on top of the chart's."""
    config_maps: list[ConfigMapAlias] = Field([], max_length=32)
    """Other names for ConfigMaps, for use in `configmap://` URIs."""
