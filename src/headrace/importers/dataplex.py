"""Dataplex tasks, as the REST API, its client libraries, Terraform and Config Connector write them."""

import re
from dataclasses import dataclass, field
from typing import Any

from headrace.api.base import API_VERSION, Json
from headrace.api.problems import Invalid, Problem, quote
from headrace.api.task import TaskSpec
from headrace.core.manifests import check_manifest
from headrace.importers.spelling import as_text, fold, folded, respell

# They say where the task lived, or what became of it; a manifest has no use for them.
_SILENT = {
    *("uid", "id", "createtime", "updatetime", "state", "executionstatus", "name", "taskid", "resourceid"),
    *("labels", "effectivelabels", "terraformlabels", "location", "lake", "lakeref", "project", "projectref"),
}
_NO_EQUIVALENT = {
    "kmskey": "encrypt the bucket and the cluster's volumes instead",
    "kmskeyref": "encrypt the bucket and the cluster's volumes instead",
    "project": "the task runs in its namespace",
    "serviceaccountref": "name a Kubernetes ServiceAccount in serviceAccount",
    "networkref": "pods use the cluster's network",
    "subnetworkref": "pods use the cluster's network",
}


@dataclass
class Imported:
    manifest: Json = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def drop(self, path: str, value: Any, advice: str) -> None:
        self.warnings.append(Problem(path, f"dropped {quote(value)}; {advice}"))

    def unknown(self, path: str, value: Any) -> None:
        parent, _, key = path.rpartition(".")
        if parent == "spec" and fold(key) in _SILENT:
            return
        self.drop(path, value, _NO_EQUIVALENT.get(fold(key), "a LakeTask has no such field"))


def tasks_in(document: Json) -> list[Any]:
    """A list response holds several tasks, and a create request holds one beside its id."""
    fields = {key: value for key, (_, value) in folded(document).items()}
    if isinstance(fields.get("task"), dict):
        return [{"taskId": fields.get("taskid")} | fields["task"]]
    listed = fields.get("tasks")
    return listed if isinstance(listed, list) else [document]


def convert(document: Any, *, name: str | None, fallback_name: str, namespace: str | None) -> Imported:
    result = Imported()
    if not isinstance(document, dict):
        return Imported(problems=[Problem("", f"expected a task, not {quote(document)}")])
    try:
        body, own_name, labels = _unwrap(document)
        spec = respell(body, TaskSpec, "spec", result.unknown)
    except Invalid as error:
        return Imported(problems=error.problems)
    _leave_google(spec, result)
    metadata: Json = {"name": name or _kubernetes_name(own_name or fallback_name)}
    if own_name and not name and metadata["name"] != own_name:
        result.warnings.append(
            Problem("metadata.name", f"{quote(own_name)} became {quote(metadata['name'])}")
        )
    metadata |= {"namespace": namespace} if namespace else {}
    metadata |= {"labels": _labels(labels, result)} if labels else {}
    result.manifest = {
        "apiVersion": API_VERSION,
        "kind": "LakeTask",
        "metadata": metadata,
        "spec": _pruned(spec),
    }
    result.problems = check_manifest(result.manifest)
    return result


def _unwrap(document: Json) -> tuple[Json, str, Any]:
    """The task's fields, its name and its labels."""

    def values(part: Any) -> Json:
        return {key: value for key, (_, value) in folded(part).items()} if isinstance(part, dict) else {}

    outer = values(document)
    if isinstance(outer.get("spec"), dict):
        metadata = values(outer.get("metadata"))
        name = values(outer["spec"]).get("resourceid") or metadata.get("name")
        return outer["spec"], str(name or ""), metadata.get("labels")
    name = outer.get("taskid") or outer.get("name")
    return document, str(name or "").rpartition("/")[2], outer.get("labels")


def _leave_google(spec: Json, result: Imported) -> None:
    execution = _at(spec, "executionSpec")
    if "@" in str(execution.get("serviceAccount", "")):
        advice = "name a Kubernetes ServiceAccount that is bound to it"
        result.drop("spec.executionSpec.serviceAccount", execution.pop("serviceAccount"), advice)
    if isinstance(lifetime := execution.get("maxJobExecutionLifetime"), dict) and "seconds" in lifetime:
        execution["maxJobExecutionLifetime"] = f"{lifetime['seconds']}s"
    for kind in ("spark", "notebook"):
        batch = _at(spec, kind, "infrastructureSpec", "batch")
        for key in [key for key, count in batch.items() if count == 0]:  # protobuf's "not set"
            del batch[key]
        network = _at(spec, kind, "infrastructureSpec", "vpcNetwork")
        for key in network.keys() & {"network", "subNetwork"}:
            path = f"spec.{kind}.infrastructureSpec.vpcNetwork.{key}"
            if "/" in str(network[key]):
                result.drop(path, network.pop(key), "pods use the cluster's network")
            else:
                advice = "now names a Multus network; remove it unless the cluster has one"
                result.warnings.append(Problem(path, f"{quote(network[key])} {advice}"))


def _at(node: Any, *keys: str) -> Json:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}


def _pruned(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    return {key: item for key, value in node.items() if (item := _pruned(value)) != {}}


def _kubernetes_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:253].strip("-") or "task"


def _labels(labels: Any, result: Imported) -> Any:
    """Google allows any letters, and `-` or `_` at the end; Kubernetes does not."""
    if not isinstance(labels, dict):
        return labels
    kept: Json = {}
    for key, value in labels.items():
        given = (str(key), str(as_text(value if value is not None else "")))
        new_key, new_value = (re.sub(r"[^-\w./]", "-", part, flags=re.ASCII).strip("-_.") for part in given)
        if not new_key or new_key in kept:
            result.drop(f"metadata.labels.{key}", value, "Kubernetes does not allow that key")
            continue
        kept[new_key] = new_value
        if (new_key, new_value) != given:
            result.warnings.append(Problem(f"metadata.labels.{key}", f"became {new_key}={new_value}"))
    return kept
