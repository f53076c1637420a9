"""Builds the pods of an action. Each meets the `restricted` Pod Security Standard."""

import json
from typing import cast

from headrace.api.base import Json
from headrace.api.meta import (
    ACTION_LABEL,
    ATTEMPT_LABEL,
    CONCURRENCY_LABEL,
    INVOCATION_ANNOTATION,
    NETWORK_TAG_PREFIX,
    STORAGE_SECRET,
    UNIT_ANNOTATION,
)
from headrace.api.pod import PodTemplate
from headrace.core import names
from headrace.core.attempts.jobs import MAIN
from headrace.core.programs import secret_use, spark
from headrace.core.programs.kinds import kind_of
from headrace.core.programs.resolve import Resolution
from headrace.core.schedules import arguments
from headrace.core.validation.specs import is_reserved_label
from headrace.kube.plans import child_labels, runs_alone
from headrace.kube.shapes import Container, Pod, PodSpec
from headrace.pod.plan import (
    CONNECTION,
    CPU_LIMIT,
    INPUT,
    INPUT_FILE,
    MEMORY_LIMIT,
    OUTPUT,
    PASSWD,
    RUNNER,
    SCRATCH,
    SPARK_SECRET,
    WORK,
    Plan,
)
from headrace.pod.redaction import COPY_PREFIX, MOUNTS_VARIABLE, SECRET_PREFIX

STAGE = "stage"
OWN_NAME: Json = {"name": "HEADRACE_POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}
_SPARK_USER = 185
_MULTUS = "k8s.v1.cni.cncf.io/networks"
_DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"
_CONFINED: Json = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
_PASSED_ON = {
    "nodeSelector",
    "tolerations",
    "affinity",
    "topologySpreadConstraints",
    "priorityClassName",
    "imagePullSecrets",
    "terminationGracePeriodSeconds",
}
_RUNNER_COMMAND = ["/opt/venv/bin/python3", "-I", "-m", "headrace.runners"]


def own_annotations(resolution: Resolution) -> dict[str, str]:
    return {INVOCATION_ANNOTATION: resolution.invocation.metadata.name, UNIT_ANNOTATION: resolution.unit}


def _verbatim(text: str) -> str:
    """Escape text for a command or a variable, where the kubelet expands `$(NAME)` and reads `$$` as `$`."""
    return text.replace("$", "$$")


def main_pod(resolution: Resolution, job: str, plan: Plan | None) -> Pod:
    kind = kind_of(resolution.action)
    pod = bare_pod(resolution, resolution.pod, job, attempt_variables(resolution, job, plan))
    main = pod["spec"]["containers"][0]
    main["envFrom"] += [{"secretRef": {"name": it}} for it in kind.variable_secrets()]
    if plan:
        point_out_secrets(pod)
    add_secrets(pod, resolution)
    if plan or resolution.input is not None:
        _mount_inputs(pod, resolution, job, plan)
    if plan:
        add_runner(pod, resolution, "alone" if runs_alone(resolution) else "main")
    if not (plan and plan.wraps):
        command, args = kind.own_command(resolution.invocation.spec.args)
        main["command"], main["args"] = [*map(_verbatim, command)], [*map(_verbatim, args)]
    if plan and resolution.executor:
        main["env"] += [{"name": "HEADRACE_APPLICATION", "value": spark.application_id(job)}, OWN_NAME]
        make_driver(pod, spark.driver_resources(resolution.pod, plan.properties))
    return pod


def make_driver(pod: Pod, resources: Json) -> None:
    main = pod["spec"]["containers"][0]
    main["resources"] = resources
    main["env"].append({"name": "HEADRACE_POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}})
    pod["spec"]["automountServiceAccountToken"] = True


def mount_spark_secret(pod: Pod, name: str) -> None:
    volume = {"name": "headrace-spark", "secret": {"secretName": name}}
    mount(pod, volume, {"mountPath": str(SPARK_SECRET.parent), "readOnly": True})


def point_out_secrets(pod: Pod) -> None:
    """Tell the runner which variables and files came from Secrets, so that it can mask their values."""
    main = pod["spec"]["containers"][0]
    main["env"] += [it | {"name": f"{COPY_PREFIX}0_{it['name']}"} for it in secret_use.secret_variables(main)]
    main["envFrom"] += [
        it | {"prefix": f"{COPY_PREFIX}{number}_{it.get('prefix', '')}"}
        for number, it in enumerate(secret_use.secret_sources(main), 1)
    ]
    if mounts := secret_use.secret_mounts(main, pod["spec"]["volumes"]):
        main["env"].append({"name": MOUNTS_VARIABLE, "value": _verbatim(json.dumps(mounts))})


def add_secrets(pod: Pod, resolution: Resolution) -> None:
    main = pod["spec"]["containers"][0]
    run = resolution.invocation.spec.file
    if run and kind_of(resolution.action).takes_secret_parameters:
        main["env"] += [
            {"name": f"{SECRET_PREFIX}{name}", "valueFrom": {"secretKeyRef": reference.to_json()}}
            for name, reference in run.secrets.items()
        ]
    if connection := resolution.action.connection:
        volume = {"name": "headrace-connection", "secret": {"secretName": connection}}
        mount(pod, volume, {"mountPath": str(CONNECTION), "readOnly": True})
        main["env"] += [
            {"name": name, "valueFrom": {"resourceFieldRef": {"containerName": MAIN, "resource": resource}}}
            for name, resource in ((MEMORY_LIMIT, "limits.memory"), (CPU_LIMIT, "limits.cpu"))
        ]


def attempt_variables(resolution: Resolution, job: str, plan: Plan | None) -> dict[str, str]:
    spec = resolution.invocation.spec
    variables = resolution.variables | {
        "HEADRACE_INVOCATION": resolution.invocation.metadata.name,
        "HEADRACE_JOB": job,
        "HEADRACE_OUTPUT": str(OUTPUT) if plan and plan.wraps else "/dev/termination-log",
    }
    if resolution.input is not None:
        variables["HEADRACE_INPUT"] = str(INPUT / INPUT_FILE)
    if spec.invocation_config.fully_refresh_incremental_tables_enabled:
        variables["HEADRACE_FULL_REFRESH"] = "true"
    return variables | (
        arguments.environment(spec.args) if kind_of(resolution.action).args_in_variables else {}
    )


def executor_pod(resolution: Resolution, template: PodTemplate, job: str, plan: Plan) -> Pod:
    args = resolution.invocation.spec.args if kind_of(resolution.action).args_in_executors else {}
    pod = bare_pod(resolution, template, job, arguments.environment(args))
    _mount_inputs(pod, resolution, job, plan)
    add_runner(pod, resolution, "executor")
    pod["spec"]["automountServiceAccountToken"] = False
    return pod


def bare_pod(
    resolution: Resolution,
    template: PodTemplate,
    job: str,
    variables: dict[str, str],
    pool_labels: dict[str, str] | None = None,
) -> Pod:
    given, network = template.to_json(), resolution.infrastructure.vpc_network
    inherited = pool_labels or child_labels(resolution.invocation)
    labels = {
        key: value for key, value in inherited.items() if "/" in key or not is_reserved_label(key, value)
    }
    labels |= template.labels | {f"{NETWORK_TAG_PREFIX}{tag}": "true" for tag in network.network_tags}
    if job:
        labels |= {ACTION_LABEL: names.label_value(str(resolution.action.target)), ATTEMPT_LABEL: job}
        labels |= {CONCURRENCY_LABEL: resolution.concurrency_pool} if resolution.concurrency_pool else {}
    attachment = network.sub_network or network.network
    env = {it["name"]: it for it in given.get("env", [])}
    env |= {name: {"name": name, "value": value} for name, value in variables.items()}
    main: Container = {
        "name": MAIN,
        "image": resolution.summary.image,
        "env": [it | {"value": _verbatim(it["value"])} if "value" in it else it for it in env.values()],
        "envFrom": [{"secretRef": {"name": STORAGE_SECRET, "optional": True}}, *given.get("envFrom", [])],
        "resources": given.get("resources", {}),
        "volumeMounts": given.get("volumeMounts", []),
        "securityContext": _CONFINED,
        "terminationMessagePolicy": "FallbackToLogsOnError",
    }
    if template.image_pull_policy:
        main["imagePullPolicy"] = template.image_pull_policy
    fixed = () if resolution.settings.assigns_users else ("runAsUser", "runAsGroup", "fsGroup")
    user = dict.fromkeys(fixed, _SPARK_USER) | given.get("securityContext", {})
    passed_on = {key: value for key, value in given.items() if key in _PASSED_ON}
    spec: PodSpec = {
        "restartPolicy": "Never",
        "serviceAccountName": resolution.summary.service_account,
        "enableServiceLinks": False,
        "securityContext": user | {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [main],
        "volumes": given.get("volumes", []),
    }
    return {
        "metadata": {
            "labels": labels,
            "annotations": template.annotations
            | ({_MULTUS: attachment} if attachment else {})
            | (own_annotations(resolution) if job else {})
            | {_DEFAULT_CONTAINER: MAIN},
        },
        "spec": cast(PodSpec, passed_on | spec),
    }


def mount(pod: Pod, volume: Json, where: Json) -> None:
    """Add a volume to a pod, and mount it in the main container."""
    main = pod["spec"]["containers"][0]
    pod["spec"]["volumes"] = [*pod["spec"]["volumes"], volume]
    main["volumeMounts"] = [*main["volumeMounts"], {"name": volume["name"], **where}]


def add_runner(pod: Pod, resolution: Resolution, step: str, *, alone: bool = False) -> None:
    main = pod["spec"]["containers"][0]
    mount(pod, {"name": "headrace-scratch", "emptyDir": {}}, {"mountPath": str(SCRATCH)})
    if alone or step == "alone":
        main["command"] = [*_RUNNER_COMMAND, step]
        return
    # The init container gets the main one's variables and volumes, since either may hold credentials.
    stage = main.copy()
    stage.pop("imagePullPolicy", None)
    stage |= {"name": STAGE, "image": resolution.settings.runner_image, "env": list(main["env"])}
    stage |= {"command": _RUNNER_COMMAND, "args": ["stage" if step == "main" else f"stage-{step}"]}
    pod["spec"]["initContainers"] = [stage]
    main |= {"command": ["python3", str(RUNNER), step], "workingDir": str(WORK)}
    if resolution.executor:
        passwd = {
            "name": "headrace-scratch",
            "mountPath": "/etc/passwd",
            "subPath": PASSWD.name,
            "readOnly": True,
        }
        main["volumeMounts"] = [*main["volumeMounts"], passwd]


def _mount_inputs(pod: Pod, resolution: Resolution, job: str, plan: Plan | None) -> None:
    invocation = resolution.invocation
    real_names = {alias.alias: alias.name for alias in invocation.spec.config_maps}
    sources: list[Json] = [{"configMap": {"name": job}}]
    locations = [it.location for it in plan.sources if it.scheme == "configmap"] if plan else []
    for location in dict.fromkeys(locations):
        name, key = location.split("/")
        copy = names.snapshot_name(invocation, real_names.get(name, name))
        sources.append(
            {"configMap": {"name": copy, "items": [{"key": key, "path": f"configmaps/{location}"}]}}
        )
    volume = {"name": "headrace-input", "projected": {"sources": sources}}
    mount(pod, volume, {"mountPath": str(INPUT), "readOnly": True})
