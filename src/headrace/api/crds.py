"""CustomResourceDefinitions from the models."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from headrace.api.base import GROUP, Json, Model
from headrace.api.invocation import WorkflowInvocation
from headrace.api.pipeline import Pipeline
from headrace.api.protocol import Protocol
from headrace.api.task import LakeTask

_LATEST = ".status.executionStatus.latestJob"


@dataclass(frozen=True)
class Column:
    name: str
    path: str
    type: str = "string"
    wide: bool = False


@dataclass(frozen=True)
class Definition:
    model: type[Model]
    short_name: str
    columns: tuple[Column, ...]

    @property
    def plural(self) -> str:
        return f"{self.model.__name__.lower()}s"


DEFINITIONS = (
    Definition(
        LakeTask,
        "lt",
        (
            Column("Type", ".spec.triggerSpec.type", wide=True),
            Column("Schedule", ".spec.triggerSpec.schedule"),
            Column("Disabled", ".spec.triggerSpec.disabled", "boolean"),
            Column("State", ".status.state"),
            Column("Latest", f"{_LATEST}.state"),
            Column("Started", f"{_LATEST}.startTime", "date"),
            Column("Next", ".status.nextRunTime"),
            Column("Invocation", f"{_LATEST}.name", wide=True),
            Column("Skipped", ".status.skippedSlots", "integer", wide=True),
            Column("Age", ".metadata.creationTimestamp", "date"),
            Column("Message", ".status.message"),
        ),
    ),
    Definition(
        WorkflowInvocation,
        "wfi",
        (
            Column("State", ".status.state"),
            Column("Trigger", ".spec.cause.trigger", wide=True),
            Column("Succeeded", ".status.counts.succeeded", "integer"),
            Column("Failed", ".status.counts.failed", "integer"),
            Column("Started", ".status.invocationTiming.startTime", "date"),
            Column("Ended", ".status.invocationTiming.endTime", "date"),
            Column("Age", ".metadata.creationTimestamp", "date"),
            Column("Message", ".status.message"),
        ),
    ),
    Definition(
        Pipeline,
        "hpl",
        (
            Column("State", ".status.state"),
            Column("Backlog", ".status.backlog", "integer"),
            Column("Running", ".status.counts.running", "integer"),
            Column("Succeeded", ".status.counts.succeeded", "integer"),
            Column("Failed", ".status.counts.failed", "integer"),
            Column("Polled", ".status.lastPollTime", "date"),
            Column("File", ".status.lastFile.uri", wide=True),
            Column("Invocation", ".status.latestInvocation.name", wide=True),
            Column("Age", ".metadata.creationTimestamp", "date"),
            Column("Message", ".status.message"),
        ),
    ),
    Definition(
        Protocol,
        "hpr",
        (
            Column("Slug", ".spec.slug"),
            Column("Version", ".spec.version"),
            Column("Age", ".metadata.creationTimestamp", "date"),
            Column("Message", ".status.message"),
        ),
    ),
)


def structural_schema(model: type[BaseModel]) -> Json:
    """A model's schema in the form that Kubernetes takes: no references, unions or defaults.

    Defaults stay out so that a stored object is exactly what its author wrote.
    """
    schema = model.model_json_schema()
    return _inline(schema, schema.pop("$defs", {}))


def _inline(node: Json, definitions: Json) -> Json:
    if "anyOf" in node:
        (only,) = (option for option in node["anyOf"] if option != {"type": "null"})
        return _inline(only | _without(node, "anyOf"), definitions)
    if "$ref" in node:
        return _inline(definitions[node["$ref"].rpartition("/")[2]] | _without(node, "$ref"), definitions)
    result = _without(node, "title", "default", "propertyNames", "additionalProperties", "patternProperties")
    if "const" in result:
        result["enum"] = [result.pop("const")]
    if "description" in result:
        result["description"] = " ".join(result["description"].split())
    if "properties" in node:
        result["properties"] = {name: _inline(it, definitions) for name, it in node["properties"].items()}
    if "items" in node:
        result["items"] = _inline(node["items"], definitions)
    # Kubernetes cannot constrain a map's keys; the operator checks them.
    for values in (node.get("additionalProperties"), *node.get("patternProperties", {}).values()):
        if isinstance(values, dict):
            result["additionalProperties"] = _inline(values, definitions)
    return result


def _shorten(node: Json, repeated: bool = False) -> None:
    """`kubectl apply` copies a CRD into an annotation of at most 256 KB, so an action is described once."""
    for name, inner in node.get("properties", {}).items():
        if repeated:
            inner.pop("description", None)
        _shorten(inner.get("items", inner), repeated or name in ("finally", "workflow"))


def _without(node: Json, *keys: str) -> Json:
    return {key: value for key, value in node.items() if key not in keys}


def crd(definition: Definition) -> Json:
    kind = definition.model.__name__
    schema = structural_schema(definition.model)
    _shorten(schema)
    schema["properties"] |= {"apiVersion": {"type": "string"}, "kind": {"type": "string"}}
    schema["properties"]["metadata"] = {"type": "object"}
    schema["required"] = ["spec"]
    # Until the operator has seen an object, this tells kstatus that it is not ready.
    schema["properties"]["status"]["default"] = {"observedGeneration": -1}
    # It has one writer. Recording an owner for each of its fields would double the cost of a write.
    schema["properties"]["status"]["x-kubernetes-map-type"] = "atomic"
    columns: list[Any] = [
        {"name": column.name, "type": column.type, "jsonPath": column.path}
        | ({"priority": 1} if column.wide else {})
        for column in definition.columns
    ]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{definition.plural}.{GROUP}",
            "annotations": {"helm.sh/resource-policy": "keep"},
        },
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": kind,
                "plural": definition.plural,
                "singular": kind.lower(),
                "shortNames": [definition.short_name],
                "categories": ["headrace"],
            },
            "versions": [
                {
                    "name": "v1",
                    "served": True,
                    "storage": True,
                    "subresources": {"status": {}},
                    "additionalPrinterColumns": columns,
                    "schema": {"openAPIV3Schema": schema},
                }
            ],
        },
    }
