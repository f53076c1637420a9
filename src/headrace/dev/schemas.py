"""One JSON Schema for all four kinds, for editors and kubeconform."""

import json

from pydantic.json_schema import models_json_schema

from headrace.api.base import API_VERSION, Json
from headrace.api.crds import DEFINITIONS

SCHEMA_FILE = f"schemas/{API_VERSION.replace('/', '_')}.json"
_PLACE = "#/definitions/"


def schema_text(notice: str) -> str:
    """A line for each definition, which keeps both the file and its diffs short."""
    kinds = [definition.model.__name__ for definition in DEFINITIONS]
    by_kind = [{"if": _has("kind", kind), "then": {"$ref": _PLACE + kind}} for kind in kinds]
    head = {
        "$schema": "http://json-schema.org/draft-07/schema#",  # the draft that editors know best
        "$comment": notice,
        # Objects of other groups pass, since they may share a file with ours.
        "if": _has("apiVersion", API_VERSION),
        "then": {"required": ["kind"], "properties": {"kind": {"enum": kinds}}, "allOf": by_kind},
    }
    return f'{{\n{_lines(head)},\n"definitions":{{\n{_lines(_definitions(kinds))}\n}}}}\n'


def _has(field: str, value: str) -> Json:
    return {"required": [field], "properties": {field: {"const": value}}}


def _lines(fields: Json) -> str:
    return ",\n".join(json.dumps({key: value}, separators=(",", ":"))[1:-1] for key, value in fields.items())


def _definitions(kinds: list[str]) -> Json:
    models = [(definition.model, "validation") for definition in DEFINITIONS]
    every = models_json_schema(models, ref_template=_PLACE + "{model}")[1]["$defs"]  # type: ignore[arg-type]
    for kind in kinds:
        every[kind]["properties"] |= {"metadata": {"type": "object"}, "status": {"type": "object"}}
    used: Json = {}
    wanted = list(kinds)
    while wanted:
        if (name := wanted.pop()) not in used:
            used[name] = _plain(every[name], wanted)
    return dict(sorted(used.items()))


def _plain(node: Json, wanted: list[str]) -> Json:
    """Without nulls, defaults or Kubernetes' extensions. Adds the names that it refers to to `wanted`."""
    if "anyOf" in node:
        (only,) = (option for option in node["anyOf"] if option != {"type": "null"})
        node = only | node
    dropped = ("anyOf", "default", "patternProperties", "title")
    result = {key: value for key, value in node.items() if key not in dropped and not key.startswith("x-")}
    if "$ref" in node:
        wanted.append(node["$ref"].removeprefix(_PLACE))
    if "description" in node:
        result["description"] = " ".join(node["description"].split())
    if "x-kubernetes-int-or-string" in node:
        result["type"] = ["string", "integer"]
    if "properties" in node:
        result["properties"] = {name: _plain(inner, wanted) for name, inner in node["properties"].items()}
    # As patternProperties, a key that does not match would pass unchecked.
    for pattern, values in node.get("patternProperties", {}).items():
        result["propertyNames"] = node.get("propertyNames", {}) | {"pattern": pattern}
        result["additionalProperties"] = values
    for key in ("items", "additionalProperties"):
        if isinstance(result.get(key), dict):
            result[key] = _plain(result[key], wanted)
    return result
