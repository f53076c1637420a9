"""Builds the objects that make up one attempt."""

import secrets
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.meta import INVOCATION_LABEL, OWNER_LABELS, SHARD_LABEL
from headrace.api.scalars import parse_duration
from headrace.core import names
from headrace.core.programs.resolve import Resolution
from headrace.kube import plans, pods
from headrace.pod.plan import SPARK_SECRET

# If the pod is gone before the operator sees it end, the Job's reason still tells what happened:
# PodFailurePolicy for a failure, BackoffLimitExceeded for a disruption or a signal from outside.
_FAILURE_POLICY = {
    "rules": [
        {"action": "Count", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]},
        {"action": "Count", "onExitCodes": {"operator": "In", "values": [137, 143]}},
        {"action": "FailJob", "onExitCodes": {"operator": "NotIn", "values": [0]}},
    ]
}
# The operator enforces the timeout. Should it be down, the kubelet does, this much later.
_BACKSTOP_SECONDS = 30
_OWNERS_LABELS = {*OWNER_LABELS, INVOCATION_LABEL, SHARD_LABEL}


@dataclass(frozen=True)
class AttemptObjects:
    job: Json
    plan: Json | None


def attempt_objects(resolution: Resolution, name: str) -> AttemptObjects:
    plan = plans.runner_plan(resolution)
    pod = pods.main_pod(resolution, name, plan)
    if plan and resolution.executor:
        executor = pods.executor_pod(resolution, resolution.executor, name, plan)
        metadata = resolution.invocation.metadata
        for each in (pod, executor):
            pods.mount_spark_secret(each, names.spark_secret_name(metadata.name, metadata.uid))
        plan.executor_pod = {"apiVersion": "v1", "kind": "Pod", **executor}
    timeout = parse_duration(resolution.summary.timeout).total_seconds()
    pod["spec"]["activeDeadlineSeconds"] = min(int(timeout) + _BACKSTOP_SECONDS, 2**31 - 1)
    job = {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": plans.child_metadata(resolution.invocation, name)
        | {
            "labels": pod["metadata"]["labels"],
            "annotations": pods.own_annotations(resolution),
        },
        "spec": {"backoffLimit": 0, "podFailurePolicy": _FAILURE_POLICY, "template": pod},
    }
    return AttemptObjects(job, plans.plan_config_map(resolution, name, plan))


def spark_secret(job: Json) -> Json:
    """Return a new Secret for `spark.authenticate`, which all the applications of a Job's owner share."""
    metadata = job["metadata"]
    (owner,) = metadata["ownerReferences"]
    shared = {key: it for key, it in metadata["labels"].items() if key in _OWNERS_LABELS}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {
            "name": names.spark_secret_name(owner["name"], owner["uid"]),
            "namespace": metadata["namespace"],
            "labels": shared,
            "ownerReferences": [owner],
        },
        "immutable": True,
        "stringData": {SPARK_SECRET.name: secrets.token_hex(32)},
    }
