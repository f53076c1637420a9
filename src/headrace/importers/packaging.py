"""Manifests for a graph: inline, in ConfigMaps or in a bucket, whichever `kubectl apply` accepts."""

import base64
import gzip
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass

from headrace.api.base import API_VERSION, GROUP, Json
from headrace.api.problems import Invalid, Problem
from headrace.importers.graph import Graph, given

MAX_INLINE_ACTIONS = 1000
MAX_UNPACKED_BYTES = 64 * 2**20
# kubectl copies an object into an annotation, and an object's annotations hold 256 KiB.
MAX_INLINE_BYTES = 200_000
PART_BYTES = 180_000  # a third more in base64
PARTS = f"{GROUP}/parts"
KEY = "graph.json.gz"


@dataclass(frozen=True)
class Wanted:
    name: str
    namespace: str | None = None
    schedule: str | None = None
    publish: str | None = None
    tags: tuple[str, ...] = ()


def manifests(graph: Graph, wanted: Wanted, upload: Callable[[bytes, str], None]) -> list[Json]:
    """Any ConfigMaps come first, so that they exist when the run starts."""
    spec = given(actions=graph.actions, declarations=graph.declarations)
    text = json.dumps(spec, separators=(",", ":"))
    if len(text) > MAX_UNPACKED_BYTES:
        raise Invalid(
            [Problem("", f"the graph is over {MAX_UNPACKED_BYTES // 2**20} MiB; split the project")]
        )
    applied_size = len(text) + 5 * sum(map(text.count, "<>&"))  # kubectl escapes them
    config_maps: list[Json] = []
    if wanted.publish or len(graph.actions) > MAX_INLINE_ACTIONS or applied_size > MAX_INLINE_BYTES:
        data = gzip.compress(text.encode(), mtime=0)
        digest = hashlib.sha256(data).hexdigest()
        if wanted.publish:
            upload(data, uri := f"{wanted.publish.rstrip('/')}/sha256-{digest}.json.gz")
        else:
            name = f"{wanted.name[:200].rstrip('.-')}-{digest[:10]}"
            config_maps, uri = _config_maps(name, wanted.namespace, data), f"configmap://{name}/{KEY}"
        spec = {"graphUri": uri, "graphDigest": f"sha256:{digest}"}
    spec |= given(invocationConfig=given(includedTags=list(wanted.tags)))
    if wanted.schedule:
        spec = {"triggerSpec": {"type": "RECURRING", "schedule": wanted.schedule}, "workflow": spec}
    owner = {
        "apiVersion": API_VERSION,
        "kind": "LakeTask" if wanted.schedule else "WorkflowInvocation",
        "metadata": given(name=wanted.name, namespace=wanted.namespace),
        "spec": spec,
    }
    return [*config_maps, owner]


def _config_maps(name: str, namespace: str | None, data: bytes) -> list[Json]:
    parts = [data[start : start + PART_BYTES] for start in range(0, len(data), PART_BYTES)]
    return [
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": given(
                name=name if number == 1 else f"{name}-{number}",
                namespace=namespace,
                annotations=number == 1 and len(parts) > 1 and {PARTS: str(len(parts))},
            ),
            "immutable": True,
            "binaryData": {KEY: base64.b64encode(part).decode()},
        }
        for number, part in enumerate(parts, 1)
    ]
