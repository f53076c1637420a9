"""Builds the pods of a pool. They hold nothing of one attempt, and only their labels tie them to a run."""

from dataclasses import replace

from headrace.api.meta import PLAN_ANNOTATION, WORKER_AUDIENCE
from headrace.core.programs import spark
from headrace.core.programs.resolve import Resolution
from headrace.kube import pods
from headrace.kube.shapes import Pod
from headrace.pod.plan import INPUT, PLAN_FILE, SCRATCH, WORKER_TOKEN, Plan


def worker_pod(resolution: Resolution, labels: dict[str, str], settings: str) -> Pod:
    termination_log = {"HEADRACE_TERMINATION_LOG": str(SCRATCH / "termination")}
    pod = _leasing_pod(resolution, labels, {"HEADRACE_WORKER": settings} | termination_log)
    pods.mount(pod, {"name": "headrace-input", "emptyDir": {}}, {"mountPath": str(INPUT)})
    pods.add_runner(pod, resolution, "worker", alone=resolution.in_runner_image)
    pod["spec"]["containers"][0].pop("workingDir", None)  # it is removed after each item
    return pod


def application_pod(
    resolution: Resolution, labels: dict[str, str], settings: str, plan: Plan, secret: str
) -> Pod:
    """Return the pod of a warm Spark application, which holds its driver and the workers that use it."""
    assert resolution.executor
    executor = pods.bare_pod(resolution, resolution.executor, "", {}, labels)
    _carry(executor, Plan(plan.kind, plan.sources, plan.requirements))
    pods.add_runner(executor, resolution, "executor")
    pods.mount_spark_secret(executor, secret)
    executor["spec"]["automountServiceAccountToken"] = False

    pod = _leasing_pod(resolution, labels, {"HEADRACE_WORKER": settings})
    _carry(pod, replace(plan, executor_pod={"apiVersion": "v1", "kind": "Pod", **executor}))
    pods.add_runner(pod, resolution, "main")
    pods.mount_spark_secret(pod, secret)
    pods.make_driver(pod, spark.driver_resources(resolution.pod, plan.properties, plan.context["workers"]))
    return pod


def _leasing_pod(resolution: Resolution, labels: dict[str, str], variables: dict[str, str]) -> Pod:
    pod = pods.bare_pod(resolution, resolution.pod, "", variables, labels)
    pod["spec"]["containers"][0]["env"].append(pods.OWN_NAME)
    pods.point_out_secrets(pod)
    pods.add_secrets(pod, resolution)
    token = {"audience": WORKER_AUDIENCE, "expirationSeconds": 3600, "path": WORKER_TOKEN.name}
    pods.mount(
        pod,
        {"name": "headrace-token", "projected": {"sources": [{"serviceAccountToken": token}]}},
        {"mountPath": str(WORKER_TOKEN.parent), "readOnly": True},
    )
    return pod


def _carry(pod: Pod, plan: Plan) -> None:
    """Give a pod its plan in an annotation, so that the pool's Job is the only object to keep."""
    pod["metadata"]["annotations"][PLAN_ANNOTATION] = plan.dumps()
    file = {"path": PLAN_FILE, "fieldRef": {"fieldPath": f"metadata.annotations['{PLAN_ANNOTATION}']"}}
    volume = {"name": "headrace-input", "downwardAPI": {"items": [file]}}
    pods.mount(pod, volume, {"mountPath": str(INPUT), "readOnly": True})
