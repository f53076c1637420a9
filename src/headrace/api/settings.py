"""The operator's configuration, which the chart fills from its values."""

from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, StrictInt, StringConstraints

from headrace.api.base import Model
from headrace.api.pod import PodTemplate
from headrace.api.scalars import (
    Count,
    Duration,
    Image,
    LabelValue,
    Line,
    Name,
    ProcessText,
    Quantity,
    ShortName,
    StorageUri,
)


class SparkDefaults(Model):
    properties: dict[Line, ProcessText] = {}
    """Properties for every Spark application and notebook. A task's own come on top."""
    driver: PodTemplate = PodTemplate()
    """For drivers' pods."""
    executor: PodTemplate = PodTemplate()
    """For executors' pods."""
    event_log_dir: StorageUri | None = None
    """Where Spark writes its event logs."""
    history_server_url: Line | None = None
    """A history server that reads `eventLogDir`. Status links to each application there."""


class Defaults(Model):
    timeout: Duration = "24h"
    """For an attempt that sets none."""
    start_deadline: Duration = "10m"
    """How long an attempt may take to start once its pod has a node."""
    retry_backoff: Duration = "10s"
    """The wait before the first retry."""
    max_disruptions: Annotated[Count, Field(le=100)] = 5
    """How often an action starts again after losing its pod, apart from its retries."""
    concurrent_actions_limit: Annotated[StrictInt, Field(ge=1)] = 50
    """How many actions and items of one invocation run at once."""
    pod_template: PodTemplate = PodTemplate()
    """For every pod."""
    spark: SparkDefaults = SparkDefaults()
    """For Spark applications and notebooks."""


class Caps(Model):
    max_executors: Annotated[StrictInt, Field(ge=1)] = 1000
    """Higher executor counts are lowered to this."""
    max_concurrent_actions: Annotated[StrictInt, Field(ge=1)] = 500
    """A higher `concurrentActionsLimit` is lowered to this."""
    max_workers: Annotated[StrictInt, Field(ge=1)] = 100
    """The most workers in one pool."""
    max_pipeline_runs: Annotated[StrictInt, Field(ge=1)] = 100
    """How many invocations of all pipelines together run at once."""
    max_pipeline_runs_per_namespace: Annotated[StrictInt, Field(ge=1)] = 75
    """How many of those one namespace may have."""
    max_change_runs_per_namespace: Annotated[StrictInt, Field(ge=1)] = 75
    """How many invocations the `ON_CHANGE` tasks of one namespace run at once."""
    max_retry_memory: Quantity = "30Gi"
    """Retries double memory up to this."""
    max_timeout: Duration = "30d"
    """Longer timeouts are lowered to this."""


class RunSettings(Model):
    """All that a run takes from the chart. A run records them, so its attempts agree."""

    runner_image: Image
    spark_image: Image
    defaults: Defaults = Defaults()
    caps: Caps = Caps()
    assigns_users: bool = False
    """The cluster gives each pod its user and groups, as OpenShift does, and refuses any others."""


class Smtp(Model):
    host: str = ""
    port: Annotated[StrictInt, Field(ge=1, le=65535)] = 587
    tls: Literal["STARTTLS", "TLS", "NONE"] = "STARTTLS"
    sender: Line = Field("headrace@localhost", alias="from")
    ehlo_name: Annotated[str, StringConstraints(pattern=r"^([-A-Za-z0-9]+(\.[-A-Za-z0-9]+)+)?$")] = ""
    allowed_recipients: list[Line] = ["*"]
    secret: str = ""


class OpenLineage(Model):
    url: Annotated[str, StringConstraints(pattern=r"^(https?://\S+)?$")] = ""
    secret: str = ""


class ConcurrencyPool(Model):
    limit: Annotated[StrictInt, Field(ge=1)]
    """How many attempts hold it at once."""
    namespaces: list[Line] = ["*"]
    """Patterns of the namespaces that may use it."""


class Lease(Model):
    namespace: ShortName
    name: Name
    seconds: Annotated[StrictInt, Field(ge=3, le=600)] = 15


class StoreRecord(Model):
    """The ConfigMap in which the operator notes which store it uses."""

    namespace: ShortName
    name: Name
    accept_loss: bool = False


class Settings(Model):
    run: RunSettings
    lease: Lease | None = None
    """Without one, this is the only replica."""
    store_record: StoreRecord | None = None
    shard: LabelValue = ""
    concurrency_pools: dict[ShortName, ConcurrencyPool] = {}
    tls_folder: Path | None = None
    """It holds tls.crt, tls.key and ca.crt. Without it, the server speaks plain HTTP."""
    certificate_secret: Name | None = None
    """A Secret in which the operator keeps a certificate that it makes itself. It then fills `tlsFolder`."""
    watch_namespaces: list[ShortName] = []
    allowed_hosts: list[Line] = []
    """Patterns of the hosts that a namespace may make the operator call."""
    smtp: Smtp = Smtp()
    open_lineage: OpenLineage = OpenLineage()
    retention_days: Annotated[StrictInt, Field(ge=1, le=36500)] = 90
    server_url: str = "https://headrace.headrace-system.svc"
    """Where workers reach this operator."""
    server_authority: str = ""
    """With TLS, the certificates that workers trust."""
    port: int = 8080
    address: str = "::"
    """Where the server listens. `::` stands for every address, of IPv4 and of IPv6."""
    watch_silence_seconds: float = 70
    """The API server sends a bookmark about once a minute, so a longer silence means a dead watch."""
    resync_seconds: float = 600
    sample_seconds: float = 15
    """How often the metrics API is asked about running pods. metrics-server has nothing new any sooner."""

    @property
    def server_host(self) -> str:
        return urlsplit(self.server_url).hostname or ""
