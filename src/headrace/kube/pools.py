"""Builds the Job of a pool of warm workers, and the configuration with which a worker runs one attempt."""

import base64
import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.meta import (
    INVOCATION_LABEL,
    KEEP_WARM_ANNOTATION,
    PIPELINE_LABEL,
    PLAN_ANNOTATION,
    POOL_LABEL,
    REVISION_ANNOTATION,
    SHARD_LABEL,
)
from headrace.api.observed import AnyObject, Job
from headrace.api.settings import Settings
from headrace.core import names
from headrace.core.attempts import placement
from headrace.core.ownership import owner_reference
from headrace.core.programs import memory, spark
from headrace.core.programs.resolve import Resolution, resolve
from headrace.kube import plans, pods, worker_pods
from headrace.kube.resources import TASKS
from headrace.kube.shapes import Pod
from headrace.pod.plan import Plan

# A worker that is stopped from outside is replaced at once, and one that cannot start, ever more slowly.
_FAILURE_POLICY = {
    "rules": [
        {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]},
        {"action": "Ignore", "onExitCodes": {"operator": "In", "values": [137, 143]}},
    ]
}


@dataclass(frozen=True)
class Pool:
    name: str
    job: Json  # without its parallelism

    @property
    def is_application(self) -> bool:
        return is_application(self.job)


def pool_for(
    resolution: Resolution, operator: Settings, *, shared: bool = True, revision: str | None = None
) -> Pool:
    """Return the pool that an action needs.

    Its name derives from its owner and its pod, so all actions that need the same pod share it. A run with
    `keepWarm` gives the `revision` of its definition. Its task then owns its pools, as a pipeline with
    `standby` does, unless `shared` is false.
    """
    invocation = resolution.invocation
    run, owners = invocation.spec.file, invocation.metadata.owner_references
    labels, annotations = plans.child_labels(invocation), {}
    owner = owner_reference(invocation.kind, invocation.metadata)
    # The operator watches only the pods that have INVOCATION_LABEL, so a shared pool has it too.
    if shared and run and run.pool_revision and owners:
        owner, revision = owners[0], run.pool_revision
        labels = {key: labels[key] for key in labels.keys() & {SHARD_LABEL}}
        labels |= {PIPELINE_LABEL: names.label_value(owner["name"]), INVOCATION_LABEL: ""}
    elif shared and revision:
        annotations = {
            KEEP_WARM_ANNOTATION: invocation.spec.execution.keep_warm,
            REVISION_ANNOTATION: revision,
        }
        if task := next((it for it in owners if it["kind"] == TASKS.kind and it.get("controller")), None):
            owner, labels = task, labels | {INVOCATION_LABEL: ""}
    pod = _pod(resolution, operator, owner, labels)
    digest = hashlib.sha256(json.dumps([owner["uid"], revision, pod], sort_keys=True).encode()).hexdigest()
    name = names.pool_name(owner["name"], digest)
    pod["metadata"]["labels"][POOL_LABEL] = name
    metadata = {
        "name": name,
        "namespace": invocation.metadata.namespace,
        "labels": pod["metadata"]["labels"],
        "annotations": annotations,
        "ownerReferences": [owner],
    }
    spec = {"backoffLimit": 2**31 - 1, "podFailurePolicy": _FAILURE_POLICY, "template": pod}
    return Pool(name, {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec})


def _pod(resolution: Resolution, operator: Settings, owner: Json, labels: dict[str, str]) -> Pod:
    plan, invocation = _plan(resolution), resolution.invocation
    software = [it for it in plan.sources if it.role in placement.pool_roles(resolution)]
    settings = {
        "url": f"{operator.server_url}/v1b3/projects/{invocation.metadata.namespace}/jobs/",
        "authority": operator.server_authority,
        "job": owner["name"],
        "sources": [],
        "requirements": [],
        "sql": False,
    }
    if not resolution.executor:
        settings |= {"sources": [*map(asdict, software)], "requirements": plan.requirements}
        settings |= {"sql": resolution.action.runs_sql}
        return worker_pods.worker_pod(resolution, labels, json.dumps(settings))
    workers = invocation.spec.execution.workers or placement.DEFAULT_WORKERS
    application = Plan(
        "warm",
        software,
        plan.requirements,
        properties=spark.warm_properties(resolution, plan.properties, owner["name"]),
        context={"workers": min(workers, resolution.settings.caps.max_workers)},
        request={"connection": name} if (name := resolution.action.connection) else {},
    )
    secret = names.spark_secret_name(owner["name"], owner["uid"])
    return worker_pods.application_pod(resolution, labels, json.dumps(settings), application, secret)


def is_application(job: AnyObject) -> bool:
    """Return whether a pool is a warm Spark application, which has one pod however much work it has."""
    return PLAN_ANNOTATION in job["spec"]["template"]["metadata"].get("annotations", {})


def reaches_server(job: Job, operator: Settings) -> bool:
    """Return whether a pool's workers have the server's present address and authority."""
    variables = job["spec"]["template"]["spec"]["containers"][0]["env"]
    theirs = json.loads(next(it["value"] for it in variables if it["name"] == "HEADRACE_WORKER"))
    return bool(
        theirs["url"].startswith(f"{operator.server_url}/")
        and theirs["authority"] == operator.server_authority
    )


def standby_pools(run: WorkflowInvocation, settings: Settings) -> list[Pool]:
    """Return the pools that this run of a pipeline would ask for."""
    resolutions = (memory.for_attempt(resolve(run, it, settings.run), 0) for it in run.spec.actions or [])
    found = (pool_for(it, settings) for it in resolutions if placement.fits_a_pool(it))
    return list({pool.name: pool for pool in found}.values())[: placement.MAX_POOLS]


def _plan(resolution: Resolution) -> Plan:
    plan = plans.runner_plan(resolution, wrapped=True)
    assert plan
    return plan


def configuration(resolution: Resolution, name: str, copies: Mapping[str, bytes]) -> str:
    """Return, as JSON, what a Job's pod would have in its variables and in /headrace/input.

    `copies` maps each `NAME/KEY` to the content of the run's copy of that ConfigMap key.
    """
    plan = _plan(resolution)
    own = [it for it in plan.sources if it.role not in placement.pool_roles(resolution)]
    plan = replace(plan, sources=own, requirements=[], properties={}, warm=bool(resolution.executor))
    content = (plans.plan_config_map(resolution, name, plan) or {})["data"]
    inputs = {path: text.encode() for path, text in content.items()}
    inputs |= {f"configmaps/{location}": data for location, data in copies.items()}
    encoded = {path: base64.b64encode(data).decode() for path, data in inputs.items()}
    return json.dumps({"env": pods.attempt_variables(resolution, name, plan), "files": encoded})
