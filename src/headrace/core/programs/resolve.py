"""Fills in an action's settings from its owner's and the chart's defaults, and applies the chart's caps."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from headrace.api.actions import Batch, InfrastructureSpec, SparkProgram
from headrace.api.base import Json, Model
from headrace.api.invocation import WorkflowInvocation
from headrace.api.meta import DEFAULT_ACCOUNT
from headrace.api.pod import PodTemplate
from headrace.api.progress import Resolved
from headrace.api.scalars import parse_duration
from headrace.api.settings import RunSettings
from headrace.api.workflow import Action, Retry

M = TypeVar("M", bound=Model)

# In these lists, an entry replaces a lower one that has the same value in the named field.
# Other lists are joined.
_KEYED_BY = {"env": "name", "volumes": "name", "volume_mounts": "mount_path"}
_REPLACED_WHOLE = {"affinity", "batch"}
_NETWORK_NAMES = {"network", "sub_network"}


@dataclass(frozen=True)
class Resolution:
    invocation: WorkflowInvocation
    action: Action
    settings: RunSettings
    summary: Resolved
    infrastructure: InfrastructureSpec
    pod: PodTemplate
    executor: PodTemplate | None
    lowered: list[str]
    output_needed: bool = False
    # The remaining fields are set for each attempt.
    unit: str = ""
    run_key: str = ""  # the same for every attempt, and along a chain of retries
    earlier_keys: list[str] = field(default_factory=list)  # other keys that may mark the same write
    tracking: Json = field(default_factory=dict)  # what the pod needs to report its tables
    input: Json | None = None
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def concurrency_pool(self) -> str | None:
        return self.action.concurrency_pool or self.invocation.spec.concurrency_pool

    @property
    def in_runner_image(self) -> bool:
        return self.summary.image == self.settings.runner_image

    @property
    def wants_warm_spark(self) -> bool:
        program = self.action.program
        declines = isinstance(program, SparkProgram) and not program.warm
        return bool(self.executor and self.invocation.spec.execution.keep_warm) and not declines

    @property
    def retry(self) -> Retry:
        return self.action.retry or self.invocation.spec.retry


def resolve(
    invocation: WorkflowInvocation, action: Action, settings: RunSettings, *, on_spark: bool = False
) -> Resolution:
    """Return an action with its defaults filled in.

    With `on_spark`, the action's connection is known to be Spark's, so its SQL runs as a Spark application.
    """
    spec, defaults, caps = invocation.spec, settings.defaults, settings.caps
    program = SparkProgram() if on_spark and (action.sql or action.data_preparation) else action.program
    infrastructure = layered(
        spec.infrastructure_spec, action.infrastructure_spec, program.infrastructure_spec
    )
    own_image = getattr(program, "image", None)  # only some kinds of action have this field
    default_image = settings.spark_image if isinstance(program, SparkProgram) else settings.runner_image
    timeout = action.timeout or defaults.timeout
    summary = Resolved(
        image=own_image or infrastructure.container_image.image or default_image,
        service_account=action.service_account or spec.service_account or DEFAULT_ACCOUNT,
        timeout=min(timeout, caps.max_timeout, key=parse_duration),
    )
    lowered = [f"the timeout from {timeout} to {summary.timeout}"] if summary.timeout != timeout else []
    shared = (spec.pod_template, action.pod_template)
    if not isinstance(program, SparkProgram):
        pod = layered(defaults.pod_template, *shared)
        return Resolution(invocation, action, settings, summary, infrastructure, pod, None, lowered)
    batch = infrastructure.batch or Batch()
    summary.executors_count = min(batch.executors_count or 2, caps.max_executors)
    summary.max_executors_count = max(
        summary.executors_count, min(batch.max_executors_count or 1000, caps.max_executors)
    )
    if (asked := max(batch.executors_count or 0, batch.max_executors_count or 0)) > caps.max_executors:
        lowered.append(f"the executors from {asked} to {caps.max_executors}")
    driver = layered(defaults.pod_template, defaults.spark.driver, *shared, program.driver)
    executor = layered(defaults.pod_template, defaults.spark.executor, *shared, program.executor)
    return Resolution(invocation, action, settings, summary, infrastructure, driver, executor, lowered)


def layered(lowest: M, *higher: M) -> M:
    """Lay templates over each other, from the lowest to the highest.

    The result may exceed the size limits of one template. Validation limits what users write, and the chart's
    defaults are added to that.
    """
    for layer in higher:
        lowest = _overlay("", lowest, layer)
    return lowest


def _overlay(field: str, lower: Any, upper: Any) -> Any:
    if lower is None or field in _REPLACED_WHOLE:
        return upper
    if isinstance(upper, list):
        key = _KEYED_BY.get(field)
        taken = [getattr(item, key) if key else item for item in upper]
        return [item for item in lower if (getattr(item, key) if key else item) not in taken] + upper
    if not isinstance(upper, Model):
        return lower | upper if isinstance(upper, dict) else upper
    given = {name: value for name, value in upper if name in upper.model_fields_set and value is not None}
    if field == "resources":
        # A default request above the user's limit would be refused, so both defaults go.
        named = {name for amounts in given.values() for name in amounts}
        kept = {kind: _without(getattr(lower, kind), named) for kind in lower.model_fields_set}
        lower = lower.model_copy(update=kept)
    elif field == "vpc_network" and given.keys() & _NETWORK_NAMES:
        lower = lower.model_copy(update=dict.fromkeys(_NETWORK_NAMES))
    return lower.model_copy(
        update={name: _overlay(name, getattr(lower, name), value) for name, value in given.items()}
    )


def _without(mapping: Json, keys: set[str]) -> Json:
    return {key: value for key, value in mapping.items() if key not in keys}
