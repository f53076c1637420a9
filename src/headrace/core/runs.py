"""The invocation that a task makes for a cause, and reading run requests."""

import json
from collections.abc import Mapping

from headrace.api.base import API_VERSION, Json
from headrace.api.invocation import Action, Cause, InvocationSpec, Retry
from headrace.api.meta import RUN_ANNOTATION, TASK_LABEL, Metadata
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.target import Target
from headrace.api.task import LakeTask, RunRequest
from headrace.core import arguments, names
from headrace.core.schedule import parse_schedule


def owner_reference(kind: str, owner: Metadata) -> Json:
    return {"apiVersion": API_VERSION, "kind": kind, "name": owner.name, "uid": owner.uid, "controller": True}


def inheritable(labels: Mapping[str, str]) -> dict[str, str]:
    """Labels without a prefix are the user's own. A prefixed one may be how a GitOps tool tracks its
    objects, and the tool would prune a child that carried it."""
    return {key: value for key, value in labels.items() if "/" not in key}


def read_request(text: str) -> RunRequest:
    try:
        return parse(RunRequest, json.loads(text) if text.lstrip().startswith("{") else {"id": text})
    except (ValueError, RecursionError, Invalid) as error:
        raise Invalid([Problem(f"metadata.annotations.{RUN_ANNOTATION}", str(error))]) from None


def id_of_request(text: str) -> str:
    """A request that cannot be read gets an id too, so that it is refused only once."""
    try:
        return read_request(text).id
    except Invalid:
        return names.label_value(text)


def invocation_for(task: LakeTask, cause: Cause, request: RunRequest | None = None) -> Json:
    """A complete copy of the task's definition, so that later edits do not reach the run."""
    spec, trigger, metadata = task.spec, task.spec.trigger_spec, task.metadata
    schedule = parse_schedule(trigger.schedule) if trigger.schedule else None
    args = arguments.override(spec.execution_spec.args, request.args if request else {})
    labels = arguments.override(inheritable(metadata.labels), request.labels if request else {})
    action = Action(
        target=Target(name=metadata.name),
        retry=Retry(max_retries=trigger.max_retries, backoff=trigger.retry_backoff),
        timeout=spec.execution_spec.max_job_execution_lifetime,
        pod_template=spec.pod_template,
        spark=spec.spark,
        notebook=spec.notebook,
        container=spec.container,
    )
    run = InvocationSpec.model_construct(
        actions=[action],
        args=arguments.expand(args, arguments.placeholders(metadata.name, cause.time, schedule)),
        service_account=spec.execution_spec.service_account,
        config_maps=spec.config_maps,
        cause=cause,
    )
    return {
        "apiVersion": API_VERSION,
        "kind": "WorkflowInvocation",
        "metadata": {
            "name": names.invocation_name(metadata, cause, scheduled=schedule is not None),
            "namespace": metadata.namespace,
            "labels": labels | {TASK_LABEL: names.label_value(metadata.name)},
            "ownerReferences": [owner_reference(task.kind, metadata)],
        },
        "spec": run.to_json(),
    }
