"""Judges what `headrace doctor` has read of an installation."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Literal

from headrace import __version__
from headrace.api.base import GROUP, Json
from headrace.api.crds import DEFINITIONS, structural_schema
from headrace.api.meta import STORAGE_SECRET
from headrace.api.scalars import STORAGE_URI, WEB_HOST
from headrace.core.diagnosis.explanation import unseen
from headrace.core.diagnosis.remedies import Commands
from headrace.pod.schemes import PREFIXES, SCHEMES

OLDEST_KUBERNETES = (1, 32)
_OUTPUT_KEY = "HEADRACE_OUTPUT_URI"


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warning", "problem", "skipped"]
    detail: str
    remedy: str = ""


def of_kubernetes(version: Json) -> Finding:
    numbers = tuple(map(int, re.findall(r"\d+", version["gitVersion"])[:2]))
    detail = f"Kubernetes {version['gitVersion']}"
    if numbers < OLDEST_KUBERNETES:
        return Finding("problem", detail, f"Upgrade it to {'.'.join(map(str, OLDEST_KUBERNETES))} or later")
    return Finding("ok", detail)


def of_crds(served: set[str]) -> Finding:
    if missing := [it.plural for it in DEFINITIONS if it.plural not in served]:
        remedy = "Install the chart, or run `kubectl apply -f crds/`"
        return Finding("problem", f"The cluster lacks {', '.join(missing)}", remedy)
    return Finding("ok", f"All {len(DEFINITIONS)} kinds are served")


def of_version(openapi: Json) -> Finding:
    """Compare the fields of the cluster's CRDs with those that this command knows.

    Any user may read those fields. They matter because the API server drops a field that its CRD lacks.
    """
    served = {
        kind["kind"]: schema
        for schema in openapi["components"]["schemas"].values()
        for kind in schema.get("x-kubernetes-group-version-kind", [])
        if kind["group"] == GROUP
    }
    ours: set[str] = set()
    theirs: set[str] = set()
    for model in (it.model for it in DEFINITIONS):
        kind = model.__name__
        ours.update(_fields(structural_schema(model)["properties"]["spec"], f"{kind}.spec"))
        theirs.update(_fields(served.get(kind, {}).get("properties", {}).get("spec", {}), f"{kind}.spec"))
    command = f"this command ({__version__})"
    if lacking := ours - theirs:
        detail = f"The CRDs are older than {command}, and lack {_first(lacking)}"
        return Finding("problem", detail, "Upgrade the chart, or use the command of its release")
    if extra := theirs - ours:
        detail = f"The CRDs are newer than {command}, which does not know {_first(extra)}"
        return Finding("warning", detail, "Upgrade the command")
    return Finding("ok", f"The CRDs have the fields of {command}")


def _fields(schema: Json, path: str) -> Iterator[str]:
    for name, inner in schema.get("items", schema).get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _fields(inner, f"{path}.{name}")


def _first(fields: set[str]) -> str:
    first = min(fields, key=lambda it: (it.count("."), it))
    return first + (f" and {len(fields) - 1} more" if len(fields) > 1 else "")


def pod_trouble(pods: Sequence[Json]) -> str:
    """Say why none of the operator's pods is ready."""
    for status in (pod.get("status", {}) for pod in pods):
        for container in status.get("containerStatuses", []):
            if waiting := container["state"].get("waiting"):
                return f"its pod is in {waiting.get('reason')}"
        for condition in status.get("conditions", []):
            if (condition["type"], condition["status"]) == ("PodScheduled", "False"):
                return f"its pod has no node: {condition.get('message')}"
    return "its pod is not ready" if pods else "it has no pod"


def values_of(secret: Json | None) -> dict[str, str]:
    data = (secret or {}).get("data", {})
    return {key: base64.b64decode(it).decode(errors="replace").strip() for key, it in data.items()}


def host_of(url: str) -> str | None:
    found = re.match(rf"https?://{WEB_HOST}(:\d+)?(/|$)", url, re.ASCII)
    return found[1].lower().strip("[]") if found else None


def is_barred(host: str, allowed_hosts: Sequence[str] | None) -> bool:
    return allowed_hosts is not None and not any(fnmatchcase(host, it.lower()) for it in allowed_hosts)


def of_storage(secret: Json | None, allowed_hosts: Sequence[str] | None) -> Finding:
    """Judge a namespace's storage Secret. The finding shows none of its values but the endpoint's host.

    `allowed_hosts` is None if the chart's list could not be read.
    """
    subject = f"The Secret {STORAGE_SECRET}"
    if secret is None:
        detail = f"There is no Secret {STORAGE_SECRET}, so pods reach storage only through their account"
        return Finding("warning", detail, "Create it for large outputs and scripts' files")
    values = values_of(secret)
    absent = [key for key in SCHEMES["s3"].secret_keys if not values.get(key)]
    if len(absent) == 1:
        return Finding("problem", f"{subject} has half of an S3 key", f"Add {absent[0]}")
    if values.get(_OUTPUT_KEY) and not re.match(STORAGE_URI, values[_OUTPUT_KEY]):
        return Finding(
            "problem", f"{subject} has a bad {_OUTPUT_KEY}", f"Set it to an {' or '.join(PREFIXES)} folder"
        )
    if endpoint := values.get("AWS_ENDPOINT_URL"):
        if not (host := host_of(endpoint)):
            return Finding("problem", f"{subject} has a bad AWS_ENDPOINT_URL", "Write https://HOST[:PORT]")
        if is_barred(host, allowed_hosts):
            detail = f"The operator may not call {host}, so it cannot list sources or read graph files there"
            return Finding("warning", detail, "Add the host to the chart's allowedHosts")
    if not values.get(_OUTPUT_KEY):
        detail = f"{subject} names no folder for executed notebooks, large outputs and scripts' files"
        return Finding("warning", detail, f"Add {_OUTPUT_KEY}")
    return Finding("ok", f"{subject} has an output folder")


def of_objects(items: Sequence[Json], namespace: str, now: datetime) -> Finding:
    """Judge from a namespace's tasks and pipelines whether an operator works on it."""
    if ignored := next(filter(None, (unseen(it, now, patient=True) for it in items)), None):
        remedy = (
            f"Check that the operator runs, and that the chart's watchNamespaces is empty or has {namespace}"
        )
        return Finding("problem", ignored.cause, remedy)
    stalled = [
        it["metadata"]["name"] for it in items if it.get("status", {}).get("state") == "ACTION_REQUIRED"
    ]
    if stalled:
        detail = f"{len(stalled)} of {len(items)} tasks and pipelines stalled"
        return Finding("warning", detail, f"Ask {Commands(namespace).headrace('why', stalled[0])}")
    return Finding("ok", f"No task or pipeline is stalled, of {len(items)}")
