"""Builds the invocation that a task makes for a cause, and reads run requests."""

import json
from datetime import datetime

from pydantic.alias_generators import to_snake

from headrace.api.base import API_VERSION, Json
from headrace.api.invocation import Cause, InvocationSpec, Trigger
from headrace.api.meta import RUN_ANNOTATION, TASK_LABEL
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.target import Target
from headrace.api.task import LakeTask, MissedRuns, RunRequest
from headrace.api.workflow import Action, InvocationConfig, Retry, Workflow
from headrace.core import names
from headrace.core.ownership import inheritable, owner_reference
from headrace.core.programs.resolve import layered
from headrace.core.schedules import arguments
from headrace.core.schedules.schedule import parse_schedule
from headrace.core.tables import definitions
from headrace.core.tables.joins import floor
from headrace.sql import ranges

_SELECTION = (
    "includedTargets",
    "includedTags",
    "transitiveDependenciesIncluded",
    "transitiveDependentsIncluded",
)


def read_request(text: str) -> RunRequest:
    try:
        return parse(RunRequest, json.loads(text) if text.lstrip().startswith("{") else {"id": text})
    except (ValueError, RecursionError, Invalid) as error:
        raise Invalid([Problem(f"metadata.annotations.{RUN_ANNOTATION}", str(error))]) from None


def id_of_request(text: str) -> str:
    """Return a run request's id. One that cannot be read gets an id too, so that it is refused only once."""
    try:
        return read_request(text).id
    except Invalid:
        return names.label_value(text)


def workflow_of(task: LakeTask) -> Workflow:
    """Return the workflow that a task runs.

    The task's own settings are defaults for the workflow, but the task's arguments override the workflow's.
    """
    spec, trigger, execution = task.spec, task.spec.trigger_spec, task.spec.execution_spec
    retry = Retry(max_retries=trigger.max_retries, backoff=trigger.retry_backoff)
    lifetime = execution.max_job_execution_lifetime
    workflow = spec.workflow or Workflow(
        actions=[
            Action(
                target=Target(name=task.metadata.name),
                timeout=lifetime,
                **spec.model_dump(include={"freshness", "freshness_column"}, exclude_none=True),
                **{spec.kind: getattr(spec, to_snake(spec.kind))},
            )
        ]
    )
    if spec.keep_warm and not workflow.execution.keep_warm:
        kept = workflow.execution.model_copy(update={"keep_warm": spec.keep_warm})
        workflow = workflow.model_copy(update={"execution": kept})
    return workflow.model_copy(
        update={
            "retry": workflow.retry if "retry" in workflow.model_fields_set else retry,
            "timeout": workflow.timeout or (lifetime if spec.workflow else None),
            "args": workflow.args | execution.args,
            "service_account": workflow.service_account or execution.service_account,
            "concurrency_pool": workflow.concurrency_pool or execution.concurrency_pool,
            "pod_template": layered(spec.pod_template, workflow.pod_template),
            "notifications_config": workflow.notifications_config or spec.notifications_config,
            "config_maps": [*spec.config_maps, *workflow.config_maps],
        }
    )


def _uses(task: LakeTask, *placeholders: str) -> bool:
    args = (task.spec.workflow.args if task.spec.workflow else {}) | task.spec.execution_spec.args
    return arguments.uses(args, *placeholders)


def uses_interval(task: LakeTask) -> bool:
    """Say whether a run is told where its interval starts, and so can cover for slots that got no run."""
    return _uses(task, "interval_start", "interval_start_date")


def runs_by_date(task: LakeTask) -> bool:
    """Say whether a run is told only its slot's date, so that two slots on one date do the same work."""
    return _uses(task, "job_date") and not (uses_interval(task) or _uses(task, "job_time"))


def needs_each_slot(task: LakeTask) -> bool:
    """Say whether every slot is to have a run of its own, because no later run can cover for it."""
    is_tied = _uses(task, "job_time", "job_date") and not uses_interval(task)
    return is_tied and missed_runs(task) == MissedRuns.ALL


def missed_runs(task: LakeTask) -> MissedRuns:
    """Return the policy for missed slots. By default none is left out if runs differ by their slot."""
    uses_slot = uses_interval(task) or _uses(task, "job_time", "job_date")
    return task.spec.trigger_spec.missed_runs or (MissedRuns.ALL if uses_slot else MissedRuns.LATEST)


def requested_cause(task: LakeTask, request: RunRequest, now: datetime) -> Cause:
    """Return the cause of a requested run. Raises Invalid if it is unclear which partition is meant."""
    trigger, workflow = task.spec.trigger_spec, workflow_of(task)
    cause = Cause(trigger=Trigger.RUN_REQUEST, time=now, request_id=request.id, args=request.args)
    cause = cause.model_copy(update={"invocation_config": request.invocation_config})
    # Setting the argument that holds the partition is another way to name it.
    named = {
        request.args[key] for key, it in workflow.args.items() if it == "${partition}" and key in request.args
    }
    named |= {request.partition} if request.partition is not None else set()
    if trigger.each_partition and (len(named) != 1 or len(min(named)) > ranges.MAX_LENGTH):
        raise Invalid([Problem("", "the task runs one partition at a time; name it with --partition")])
    if request.partition is not None and not trigger.each_partition:
        raise Invalid([Problem("", "the task has no eachPartition; leave the partition out")])
    if not trigger.tables:
        return cause
    partition = floor(named.pop(), trigger.partition_grain or "HOUR") if trigger.each_partition else None
    return cause.model_copy(
        update={"partition": partition, "definition": definitions.of_task(workflow, trigger.tables)}
    )


def latest_spec(task: LakeTask, old: InvocationSpec) -> Json:
    """Return the spec that the task would now give the cause of an earlier run."""
    cause, trigger = old.cause, task.spec.trigger_spec
    assert cause
    # A request's arguments are on record, unless an earlier release made the run.
    args = old.args if cause.args is None and cause.trigger == Trigger.RUN_REQUEST else cause.args
    definition = definitions.of_task(workflow_of(task), trigger.tables) if trigger.tables else None
    first = cause.model_copy(
        update={"time": cause.retried_time or cause.retried_slot or cause.time, "args": args}
    )
    spec: Json = invocation_for(task, first, name=task.metadata.name)["spec"]
    return spec | {"cause": cause.model_copy(update={"definition": definition}).to_json()}


def invocation_for(
    task: LakeTask, cause: Cause, request: RunRequest | None = None, *, name: str | None = None
) -> Json:
    """Return a new invocation.

    It holds a full copy of the task's definition, so later edits do not reach it.
    """
    trigger, metadata, workflow = task.spec.trigger_spec, task.metadata, workflow_of(task)
    schedule = parse_schedule(trigger.schedule) if trigger.schedule else None
    args = arguments.override(workflow.args, cause.args or {})
    values = arguments.placeholders(metadata.name, cause.time, schedule, cause.interval_start)
    args = arguments.expand(
        args, values | ({} if cause.partition is None else {arguments.PARTITION: cause.partition})
    )
    labels = arguments.override(inheritable(metadata.labels), request.labels if request else {})
    return {
        "apiVersion": API_VERSION,
        "kind": "WorkflowInvocation",
        "metadata": {
            "name": name or names.invocation_name(metadata, cause, scheduled=schedule is not None),
            "namespace": metadata.namespace,
            "labels": labels | {TASK_LABEL: names.label_value(metadata.name)},
            "ownerReferences": [owner_reference(task.kind, metadata)],
        },
        "spec": with_config(workflow.to_json(), cause.invocation_config)
        | {"args": args, "cause": cause.to_json()},
    }


def with_config(spec: Json, asked: InvocationConfig | None) -> Json:
    """Return a spec with a request's options. Its selectors take the place of the spec's own selection."""
    if not asked:
        return spec
    return spec | {"invocationConfig": _merged(spec.get("invocationConfig", {}), asked.to_json())}


def configured(workflow: Workflow, asked: Json) -> Workflow:
    """Do the same for a workflow. Raises Invalid."""
    config = parse(InvocationConfig, _merged(workflow.invocation_config.to_json(), asked))
    return workflow.model_copy(update={"invocation_config": config})


def _merged(own: Json, asked: Json) -> Json:
    return {key: it for key, it in own.items() if not (asked.get("select") and key in _SELECTION)} | asked
