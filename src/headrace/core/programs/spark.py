"""Works out the properties of a Spark application."""

import math
import re
from collections.abc import Mapping

from headrace.api.meta import OWNER_LABELS
from headrace.api.pod import PodTemplate
from headrace.api.problems import quote
from headrace.core.programs.memory import amount, mebibytes, memory_of
from headrace.core.programs.resolve import Resolution
from headrace.pod.plan import SPARK_SECRET
from headrace.pod.schemes import SCHEMES

_HADOOP_PREFIXES = ("core", "hdfs", "hive", "mapred", "yarn")

_OF_A_CLUSTER = ("spark.kubernetes.", "spark.dynamicAllocation.", "spark.executor.")
_HEAP_SHARE = 0.7  # the heap gets this share of a pod's memory; Python and the JVM need the rest
_WORKER_MIB = 256
_NO_PYTHON = re.compile(
    r"python3\W* (executable file )?not found in \$PATH"
)  # in runc's words, and in crun's
SIZE = re.compile(r"(\d{1,9})([kmgt]?)b?", re.IGNORECASE)
SIZE_PROPERTIES = ("spark.driver.memory", "spark.executor.memory")
COUNT_PROPERTIES = (
    "spark.executor.instances",
    "spark.dynamicAllocation.initialExecutors",
    "spark.dynamicAllocation.minExecutors",
    "spark.dynamicAllocation.maxExecutors",
)

# Headrace sets these properties itself. Each maps to the field to use instead, if there is one.
_RESERVED = {
    "spark.master": "",
    "spark.submit.deployMode": "",
    "spark.app.id": "",
    "spark.driver.host": "",
    "spark.kubernetes.namespace": "",
    "spark.kubernetes.driver.pod.name": "",
    "spark.kubernetes.container.image": "containerImage.image",
    "spark.kubernetes.executor.podTemplateFile": "executor",
    "spark.kubernetes.executor.podTemplateContainerName": "executor",
    "spark.kubernetes.authenticate.driver.serviceAccountName": "serviceAccount",
    "spark.kubernetes.authenticate.executor.serviceAccountName": "serviceAccount",
}

_BASE = {
    **{key: value for scheme in SCHEMES.values() for key, value in scheme.spark_defaults.items()},
    # With these off, a driver needs rights to pods and nothing else.
    "spark.kubernetes.executor.disableConfigMap": "true",
    "spark.kubernetes.driver.service.deleteOnTermination": "false",
    "spark.kubernetes.driver.ownPersistentVolumeClaim": "false",
    "spark.kubernetes.driver.reusePersistentVolumeClaim": "false",
    # Executors on spot nodes come and go. Only many failures close together end the application.
    "spark.executor.failuresValidityInterval": "10m",
    # Otherwise Spark 3 takes a dead executor for alive while a sidecar keeps its pod running.
    "spark.kubernetes.executor.checkAllContainers": "true",
    "spark.ui.showConsoleProgress": "false",
    "spark.redaction.regex": "(?i)secret|password|token|access[.-]?key|credential|authorization",
    "spark.authenticate": "true",
    # Without a file, Spark would put a secret of its own into each executor's pod spec.
    "spark.authenticate.secret.file": str(SPARK_SECRET),
    # The driver sends executors its properties, which may hold a catalog's password. Shuffles hold rows.
    "spark.network.crypto.enabled": "true",
    "spark.network.crypto.authEngineVersion": "2",
}


def property_name(key: str) -> str:
    """Return Spark's name for a key, which may have the form `prefix:property`.

    Raise ValueError, with the remedy, if the key is no Spark property or is one that Headrace sets.
    """
    prefix, colon, name = key.partition(":")
    if colon and prefix in _HADOOP_PREFIXES and name:
        return f"spark.hadoop.{name}"
    name = name if colon and prefix == "spark" else key
    if not re.fullmatch(r"spark\.[^\s=]+", name):
        prefixes = ", ".join(f"{prefix}:" for prefix in _HADOOP_PREFIXES)
        raise ValueError(f"{quote(key)} is not a Spark property; start it with spark. or one of {prefixes}")
    if name in _RESERVED:
        raise ValueError(
            f"Headrace sets {name}; " + (f"use {_RESERVED[name]}" if _RESERVED[name] else "remove it")
        )
    return name


def application_id(job: str) -> str:
    return f"spark-{job[-50:].lstrip('-')}"


def with_remedy(failure: str) -> str:
    """Add the remedy if the image has no Python, or if the program sets another master."""
    if _NO_PYTHON.search(failure):
        return (
            "The image has no python3, which starts Spark even for a jar; install it, or take one of Apache's"
            " images with python3 in its tag"
        )
    if "Secret keys provided via files is only allowed in Kubernetes mode" not in failure:
        return failure
    return (
        f"{failure}. The program sets a master of its own, such as local[*]; remove that, "
        'or set spark.authenticate to "false" in containerImage.properties'
    )


def output_owner(resolution: Resolution) -> str:
    """Name the action across runs, so that it can replace its own result in `--output_location` alone."""
    metadata = resolution.invocation.metadata
    owners = [metadata.labels.get(label, "") for label in sorted(OWNER_LABELS)]
    item = resolution.variables.get("HEADRACE_ITEM_INDEX", "")
    return "/".join([metadata.namespace, *owners, str(resolution.action.target), item])


def history_url(resolution: Resolution, application: str) -> str | None:
    spark = resolution.settings.defaults.spark
    if not (resolution.executor and spark.event_log_dir and spark.history_server_url):
        return None
    return f"{spark.history_server_url.rstrip('/')}/history/{application}"


def properties(resolution: Resolution, executor: PodTemplate) -> dict[str, str]:
    """Return an application's properties. The runner adds those that depend on the pod or the attempt.

    Later sources override earlier ones: Headrace's defaults, the chart's properties, the action's numbers of
    executors, and the action's own properties.
    """
    spark, summary = resolution.settings.defaults.spark, resolution.summary
    count, most = summary.executors_count or 2, summary.max_executors_count or 2
    result = _BASE | {
        "spark.app.name": str(resolution.action.target),
        "spark.executor.maxNumFailures": str(max(10, 2 * most)),
    }
    if spark.event_log_dir:
        result |= {"spark.eventLog.enabled": "true", "spark.eventLog.dir": spark.event_log_dir}
        result["spark.eventLog.overwrite"] = "true"  # a notebook may open several sessions
    result |= _sizes(resolution.pod, executor)
    result |= _named(spark.properties)
    result["spark.executor.instances"] = str(count)
    result["spark.dynamicAllocation.enabled"] = str(most > count).lower()
    if most > count:
        result["spark.dynamicAllocation.shuffleTracking.enabled"] = "true"
        result["spark.dynamicAllocation.minExecutors"] = str(count)
        result["spark.dynamicAllocation.maxExecutors"] = str(most)
    software = resolution.infrastructure.container_image
    result |= _named(software.properties)
    if software.packages:
        result["spark.jars.packages"] = ",".join(
            filter(None, [result.get("spark.jars.packages"), *software.packages])
        )
    for name in result.keys() & COUNT_PROPERTIES:
        result[name] = str(min(int(result[name]), resolution.settings.caps.max_executors))
    return result | {
        "spark.kubernetes.namespace": resolution.invocation.metadata.namespace,
        "spark.kubernetes.container.image": summary.image,
        "spark.kubernetes.authenticate.executor.serviceAccountName": summary.service_account,
    }


def warm_properties(resolution: Resolution, own: Mapping[str, str], name: str) -> dict[str, str]:
    """Turn an action's `own` properties into those of an application that serves many such actions.

    It starts with as many executors, and keeps one while it is idle. The user's properties still come last.
    """
    summary, software = resolution.summary, resolution.infrastructure.container_image
    warm = {
        "spark.app.name": name,
        "spark.scheduler.mode": "FAIR",
        "spark.dynamicAllocation.enabled": "true",
        "spark.dynamicAllocation.shuffleTracking.enabled": "true",
        "spark.dynamicAllocation.minExecutors": "1",
        "spark.dynamicAllocation.maxExecutors": str(summary.max_executors_count),
    }
    given = _named(software.properties)
    return {**own, **{key: it for key, it in warm.items() if key not in given}}


def local_properties(resolution: Resolution) -> dict[str, str]:
    """Return the properties of an application that runs in one process, outside any cluster."""
    software = resolution.infrastructure.container_image
    own = {key: it for key, it in _named(software.properties).items() if not key.startswith(_OF_A_CLUSTER)}
    own |= {"spark.jars.packages": ",".join(software.packages)} if software.packages else {}
    return {"spark.app.name": str(resolution.action.target), "spark.ui.showConsoleProgress": "false"} | own


def driver_resources(
    driver: PodTemplate, properties: Mapping[str, str], workers: int = 0
) -> dict[str, dict[str, str]]:
    """Return the driver's resources, with more memory if `spark.driver.memory` would not fit in them.

    A warm application's pod also gets room for its `workers`.
    """
    resources: dict[str, dict[str, str]] = driver.resources.to_json()
    if heap := _size_mib(properties, "spark.driver.memory"):
        needed = int(heap / _HEAP_SHARE)
        if needed > (_memory_mib(driver) or 0):
            for kind in ("requests", "limits"):
                resources[kind] = resources.get(kind, {}) | {"memory": f"{needed}Mi"}
    for amounts in (it for it in resources.values() if workers and "memory" in it):
        amounts["memory"] = f"{mebibytes(amounts['memory']) + workers * _WORKER_MIB}Mi"
    return resources


def executor_resources(
    template: Mapping[str, dict[str, str]], properties: Mapping[str, str]
) -> dict[str, dict[str, str]]:
    """Return the resources that Spark gives an executor's container, whose `template` has the others."""
    heap = _size_mib(properties, "spark.executor.memory") or 1024
    overhead = _size_mib(properties, "spark.executor.memoryOverhead") or max(384, heap / 10)
    memory = {"memory": f"{int(heap + overhead)}Mi"}
    cores = properties.get("spark.executor.cores", "1")
    request = properties.get("spark.kubernetes.executor.request.cores", cores)
    limit = properties.get("spark.kubernetes.executor.limit.cores")
    return {
        "requests": template.get("requests", {}) | memory | {"cpu": request},
        "limits": template.get("limits", {}) | memory | ({"cpu": limit} if limit else {}),
    }


def _size_mib(properties: Mapping[str, str], name: str) -> float:
    size = SIZE.fullmatch(properties.get(name, ""))
    return int(size[1]) * 1024.0 ** ("kmgt".index(size[2].lower() or "m") - 1) if size else 0


def _named(properties: Mapping[str, str]) -> dict[str, str]:
    return {property_name(key): value for key, value in properties.items()}


def _sizes(driver: PodTemplate, executor: PodTemplate) -> dict[str, str]:
    """Return the pods' memory and CPU as Spark properties.

    Spark sets the resources of an executor's pod itself, so the pod's template cannot carry them.
    """
    sizes = {}
    if memory := _memory_mib(driver):
        sizes["spark.driver.memory"] = f"{int(memory * _HEAP_SHARE)}m"
    if memory := _memory_mib(executor):
        heap = int(memory * _HEAP_SHARE)
        sizes |= {"spark.executor.memory": f"{heap}m", "spark.executor.memoryOverhead": f"{memory - heap}m"}
    requests, limits = executor.resources.requests, executor.resources.limits
    if cpu := requests.get("cpu") or limits.get("cpu"):
        sizes["spark.kubernetes.executor.request.cores"] = cpu
        sizes["spark.executor.cores"] = str(max(1, math.ceil(amount(cpu))))
    if "cpu" in limits:
        sizes["spark.kubernetes.executor.limit.cores"] = limits["cpu"]
    return sizes


def _memory_mib(pod: PodTemplate) -> int | None:
    return mebibytes(memory) if (memory := memory_of(pod)) else None
