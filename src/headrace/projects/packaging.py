"""Puts an object's code, and a graph that is too large to stay inline, in ConfigMaps or in a bucket."""

import base64
import json
import re
from dataclasses import dataclass, field

from headrace.api.base import Json
from headrace.api.meta import PARTS_ANNOTATION
from headrace.api.problems import Problem
from headrace.api.workflow import MAX_INLINE_ACTIONS
from headrace.core.documents.graph_file import digest_of
from headrace.core.names import label_value
from headrace.projects.code import ALIAS, PREFIX
from headrace.projects.loading import namespace_of
from headrace.projects.resolving import Resolved, workflow_in

CODE_LABEL = "headrace.dev/code-of"
# kubectl copies an object into an annotation, and an object's annotations hold 256 KiB.
MAX_INLINE_BYTES = 200_000
PART_BYTES = 180_000  # a third more in base64
MAX_FILE_BYTES = 900_000  # a ConfigMap holds 1 MiB
_MOST_CONFIG_MAPS = 16
_GRAPH_ALIAS, _GRAPH_KEY = "headrace-graph", "graph.json"
_SERVER_SIDE = {"argocd.argoproj.io/sync-options": "ServerSideApply=true"}
_URI = re.compile(re.escape(f'"{PREFIX}') + r"([-.\w]+)")


@dataclass
class Packaged:
    source: Resolved
    manifest: Json
    config_maps: list[Json] = field(default_factory=list)
    uploads: dict[str, bytes] = field(default_factory=dict)  # by URI

    @property
    def documents(self) -> list[Json]:
        """The ConfigMaps come first, so that they exist when a run starts."""
        return [*self.config_maps, self.manifest]


def is_too_large(graph: Json) -> bool:
    """Return whether a graph's `actions` and `declarations` must go to a file."""
    text = json.dumps(graph, separators=(",", ":"))
    applied_size = len(text) + 5 * sum(map(text.count, "<>&"))  # kubectl escapes them
    return len(graph["actions"]) > MAX_INLINE_ACTIONS or applied_size > MAX_INLINE_BYTES


def in_parts(metadata: Json, key: str, data: bytes) -> list[Json]:
    """Return the ConfigMaps that hold a graph file."""
    parts = [data[start : start + PART_BYTES] for start in range(0, len(data), PART_BYTES)]
    first = metadata | ({"annotations": {PARTS_ANNOTATION: str(len(parts))}} if len(parts) > 1 else {})
    return [
        _config_map(
            first if number == 1 else metadata | {"name": f"{metadata['name']}-{number}"}, {key: part}
        )
        for number, part in enumerate(parts, 1)
    ]


def _config_map(metadata: Json, files: dict[str, bytes]) -> Json:
    """Python and SQL stay readable in a diff."""
    texts = {key: it.decode() for key, it in files.items() if key.endswith((".py", ".sql")) and it.isascii()}
    binary = {key: base64.b64encode(it).decode() for key, it in files.items() if key not in texts}
    content = {name: it for name, it in (("data", texts), ("binaryData", binary)) if it}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "immutable": True, **content}


def package(resolved: Resolved, publish: str | None) -> Packaged:
    """Raises ProjectError for code that needs `publish`, which is a folder in a bucket."""
    packaged, uris, aliases = Packaged(resolved, {}), {}, []
    groups, large = _grouped(resolved.code.files)
    for key in large:
        if not publish:
            size = f"{len(resolved.code.files[key]):,} bytes"
            message = (
                f"{resolved.code.sources[key]} ({size}) does not fit in its ConfigMaps; add --publish URI"
            )
            raise resolved.error(Problem("", message))
        uris[key] = f"{publish.rstrip('/')}/{key}"
        packaged.uploads[uris[key]] = resolved.code.files[key]
    has_aliases = resolved.manifest.get("kind") != "Protocol"
    for number, files in enumerate(groups, 1):
        metadata = _metadata(resolved, "code", " ".join(files).encode())
        metadata |= {"annotations": _SERVER_SIDE} if sum(map(len, files.values())) > PART_BYTES else {}
        packaged.config_maps.append(_config_map(metadata, files))
        aliases.append({"alias": ALIAS + f"-{number}" * (number > 1), "name": metadata["name"]})
        uris |= {key: f"configmap://{aliases[-1]['alias' if has_aliases else 'name']}/{key}" for key in files}
    text = _URI.sub(
        lambda it: json.dumps(uris.get(it[1], PREFIX + it[1]))[:-1], json.dumps(resolved.manifest)
    )
    manifest = packaged.manifest = json.loads(text)
    aliases += _move_graph(packaged, workflow_in(manifest), publish)
    if aliases and has_aliases and isinstance(own := manifest["spec"].get("configMaps") or [], list):
        manifest["spec"]["configMaps"] = own + aliases
    return packaged


def _grouped(files: dict[str, bytes]) -> tuple[list[dict[str, bytes]], list[str]]:
    """Return the files of each ConfigMap, and the keys of those that fit in none."""
    groups: list[dict[str, bytes]] = []
    large, room = [], 0
    for key, data in sorted(files.items(), key=lambda it: (len(it[1]), it[0])):
        size = len(data) + len(key)
        if size > MAX_FILE_BYTES or (size > room and len(groups) == _MOST_CONFIG_MAPS):
            large.append(key)
            continue
        if size > room:
            groups.append({})
            room = MAX_FILE_BYTES
        groups[-1][key], room = data, room - size
    return groups, large


def _metadata(resolved: Resolved, what: str, content: bytes) -> Json:
    owner, namespace = resolved.name or "project", namespace_of(resolved.manifest)
    digest = digest_of(resolved.title.encode() + content)[-12:]
    metadata = {
        "name": f"{owner[:200].rstrip('.-')}-{what}-{digest}",
        "labels": {CODE_LABEL: label_value(owner)},
    }
    return metadata | ({"namespace": namespace} if namespace else {})


def _move_graph(packaged: Packaged, workflow: Json, publish: str | None) -> list[Json]:
    """Take a large graph out of its workflow, and return the alias of its ConfigMap."""
    graph = {key: workflow[key] for key in ("actions", "declarations") if isinstance(workflow.get(key), list)}
    if "actions" not in graph or "graphUri" in workflow or not is_too_large(graph):
        return []
    for key in graph:
        del workflow[key]
    workflow["graphDigest"] = digest_of(data := json.dumps(graph, separators=(",", ":")).encode())
    if publish:
        uri = workflow["graphUri"] = f"{publish.rstrip('/')}/{workflow['graphDigest'].replace(':', '-')}.json"
        packaged.uploads[uri] = data
        return []
    metadata = _metadata(packaged.source, "graph", data)
    packaged.config_maps += in_parts(metadata, _GRAPH_KEY, data)
    workflow["graphUri"] = f"configmap://{_GRAPH_ALIAS}/{_GRAPH_KEY}"
    return [{"alias": _GRAPH_ALIAS, "name": metadata["name"]}]
