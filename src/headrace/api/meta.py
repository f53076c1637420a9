"""Defines what every resource has: metadata, conditions and events, and the labels that link resources."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from headrace.api.base import GROUP, Json, Model, Status
from headrace.api.scalars import Labels, Name, ShortName, Time

TASK_LABEL = f"{GROUP}/task"
PIPELINE_LABEL = f"{GROUP}/pipeline"
OWNER_LABELS = {TASK_LABEL, PIPELINE_LABEL}
SHARD_LABEL = f"{GROUP}/shard"
CONCURRENCY_LABEL = f"{GROUP}/concurrency-pool"
INVOCATION_LABEL = f"{GROUP}/invocation"
ACTION_LABEL = f"{GROUP}/action"
ATTEMPT_LABEL = f"{GROUP}/attempt"
POOL_LABEL = f"{GROUP}/pool"
PROBE_LABEL = f"{GROUP}/probe"  # on an invocation with which the operator asks a catalog
WORKER_AUDIENCE = f"{GROUP}/workers"
SERVER_AUDIENCE = f"{GROUP}/server"  # of a token that only Headrace's server accepts
USABLE_LABEL = f"{GROUP}/usable"
NETWORK_TAG_PREFIX = f"net.{GROUP}/"
INVOCATION_ANNOTATION = f"{GROUP}/invocation"  # the whole name, which may not fit in the label
UNIT_ANNOTATION = f"{GROUP}/unit"  # on Jobs and pods: POSITION/ITEM/ATTEMPT
PARTS_ANNOTATION = f"{GROUP}/parts"  # on the first of the ConfigMaps that share one graph
SETTLED_ANNOTATION = f"{GROUP}/settled"  # on an invocation whose outcome is in the ledger
KEEP_WARM_ANNOTATION = f"{GROUP}/keep-warm"  # on a pool's Job: for how long it stays after its last use
REVISION_ANNOTATION = f"{GROUP}/revision"  # on such a Job: the digest of the definition that it serves
PLAN_ANNOTATION = f"{GROUP}/plan"  # on the pods of a warm Spark application
RUN_ANNOTATION = f"{GROUP}/run"
CANCEL_ANNOTATION = f"{GROUP}/cancel"
BACKFILL_ANNOTATION = f"{GROUP}/backfill"
RESTORED_ANNOTATION = f"{GROUP}/restored-from"  # the UID that the object first had

SERVICE_ANNOTATION = f"{GROUP}/service"  # where the server is: NAMESPACE/NAME
TOKEN_HEADER = "X-Headrace-Authorization"

DEFAULT_ACCOUNT = "headrace-runner"
STORAGE_SECRET = "headrace-storage"
SQL_SECRET = "headrace-sql"
NOTIFICATIONS_SECRET = "headrace-notifications"

MAX_EVENTS = 20
MAX_MESSAGE = 1500
Message = Annotated[str, StringConstraints(max_length=MAX_MESSAGE)]


class Metadata(Model):
    model_config = ConfigDict(extra="ignore")

    name: Name
    namespace: ShortName = "default"
    labels: Annotated[Labels, Field(max_length=1024)] = {}
    annotations: dict[str, str] = {}
    uid: str = ""
    generation: int = 1
    creation_timestamp: Time = datetime.fromtimestamp(0, UTC)
    owner_references: list[Json] = []
    managed_fields: list[Json] = []

    @property
    def first_uid(self) -> str:
        """Return the UID that the object first had.

        Its runs' names derive from it, so a restore keeps them.
        """
        return self.annotations.get(RESTORED_ANNOTATION) or self.uid


class ConfigMapAlias(Model):
    alias: Name
    """The NAME in `configmap://NAME/KEY`."""
    name: Name
    """The ConfigMap that it stands for. kustomize can rewrite this field to a hashed name."""


class Condition(Status):
    type: str
    """`Ready`, `Reconciling`, `Stalled` or, on an invocation, `Succeeded`."""
    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""
    reason: str
    """Why, in one word."""
    message: Message = ""
    """Why, and what to do."""
    last_transition_time: Time
    """When `status` last changed."""


class Event(Status):
    at: Time
    """When it happened."""
    status: str
    """What happened, in one word."""
    message: Message
    """What happened."""


class Repair(Status):
    cause: Message
    """What is wrong."""
    command: str
    """The command that mends it."""


class ResourceStatus(Status):
    observed_generation: int | None = None
    """The generation that this status describes."""
    conditions: list[Condition] = Field([], max_length=8)
    """As kstatus reads them."""
    events: list[Event] = Field([], max_length=MAX_EVENTS)
    """The latest events, oldest first."""
    repair: Repair | None = None
    """Set while it is stalled by something that one command mends."""

    def holding(self, type: str) -> Condition | None:
        """Return the condition of this type, if it is true."""
        return next((it for it in self.conditions if it.type == type and it.status == "True"), None)
