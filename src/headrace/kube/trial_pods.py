"""Builds the pods that a namespace's actions would have, for `headrace doctor` to try in a dry run."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from headrace.api.base import API_VERSION, Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, parse
from headrace.api.settings import RunSettings
from headrace.api.task import LakeTask
from headrace.core.programs import memory, spark
from headrace.core.programs.resolve import Resolution, resolve
from headrace.core.tasks.new_runs import workflow_of
from headrace.kube.jobs import attempt_objects
from headrace.pod.plan import PLAN_FILE

_NAME = "headrace-doctor"
DRIVER_UID = "00000000-0000-4000-8000-000000000000"  # of the driver that is said to own the executor
_DEFAULT_ACTIONS = [
    {"target": {"name": "plain"}, "container": {"command": ["true"]}},
    {"target": {"name": "spark"}, "spark": {"sqlScript": "SELECT 1"}},
]


@dataclass(frozen=True)
class Trial:
    task: str | None  # None for an action that has only the chart's defaults
    pod: Json
    executor: Json | None


def trials(tasks: Sequence[Json], namespace: str, settings: RunSettings) -> list[Trial]:
    """Return a trial for each way in which the tasks set their pods up, and then for the chart's defaults."""
    distinct: dict[str, Trial] = {}
    for task, workflow in (*_workflows(tasks), (None, {"actions": _DEFAULT_ACTIONS})):
        metadata = {"name": _NAME, "namespace": namespace, "uid": DRIVER_UID}
        head = {"apiVersion": API_VERSION, "kind": "WorkflowInvocation", "metadata": metadata}
        run = parse(WorkflowInvocation, head | {"spec": workflow})
        for action in (*(run.spec.actions or ()), *run.spec.finally_):
            resolution = memory.for_attempt(resolve(run, action, settings), 0)
            with suppress(ValueError):  # a property is invalid, which the task's status says
                if (key := _setup(resolution)) not in distinct:
                    distinct[key] = _trial(task, resolution)
    return list(distinct.values())


def _workflows(tasks: Sequence[Json]) -> Iterator[tuple[str, Json]]:
    for task in tasks:
        with suppress(Invalid):
            yield task["metadata"]["name"], workflow_of(parse(LakeTask, task)).to_json()


def _setup(resolution: Resolution) -> str:
    parts = (resolution.pod, resolution.executor, resolution.infrastructure)
    summary = resolution.summary
    return json.dumps([summary.image, summary.service_account, *(it and it.to_json() for it in parts)])


def _trial(task: str | None, resolution: Resolution) -> Trial:
    objects, namespace = attempt_objects(resolution, _NAME), resolution.invocation.metadata.namespace
    pod = _named(objects.job["spec"]["template"], _NAME, namespace)
    if not (resolution.executor and objects.plan):
        return Trial(task, pod, None)
    plan = json.loads(objects.plan["data"][PLAN_FILE])
    # The rest is what Spark adds to the template.
    executor = _named(plan["executor_pod"], f"{_NAME}-exec-1", namespace)
    owner = {"apiVersion": "v1", "kind": "Pod", "name": _NAME, "uid": DRIVER_UID, "controller": True}
    executor["metadata"]["ownerReferences"] = [owner]
    executor["metadata"]["labels"]["spark-role"] = "executor"
    main = executor["spec"]["containers"][0]
    main["resources"] = spark.executor_resources(main["resources"], plan["properties"])
    return Trial(task, pod, executor)


def _named(template: Json, name: str, namespace: str) -> Json:
    metadata = template["metadata"] | {"name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}
