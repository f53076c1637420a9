"""Manifests for a graph: inline, in ConfigMaps or in a bucket, whichever `kubectl apply` accepts."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass

from headrace.api.base import API_VERSION, Json
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.workflow import MAX_ACTIONS, Workflow
from headrace.compiler.graphs import compile_graph
from headrace.core.documents.graph_file import digest_of, parse_graph_file
from headrace.importers.graph import Graph, dotted, given
from headrace.projects.packaging import in_parts, is_too_large

KEY = "graph.json.gz"


@dataclass(frozen=True)
class Wanted:
    name: str
    namespace: str | None = None
    schedule: str | None = None
    publish: str | None = None
    tags: tuple[str, ...] = ()


def selection_of(graph: Graph, wanted: Wanted) -> Json:
    """Return the workflow's fields that say which actions run, and which run last."""
    hooks = [it["target"] for it in graph.main if wanted.tags and dotted(it["target"]) in graph.hooks]
    final = [it for it in graph.actions if dotted(it["target"]) in graph.final]
    return given(
        **{"finally": final}, invocationConfig=given(includedTags=list(wanted.tags), includedTargets=hooks)
    )


def manifests(graph: Graph, wanted: Wanted, upload: Callable[[bytes, str], None]) -> list[Json]:
    """Any ConfigMaps come first, so that they exist when the run starts.

    Raises Invalid for a graph that the operator would refuse, since it is read here by the operator's code.
    """
    if len(graph.actions) > MAX_ACTIONS:
        message = f"has {len(graph.actions):,} actions, over the limit of {MAX_ACTIONS:,}; split the project"
        raise Invalid([Problem("", message)])
    spec = given(actions=graph.main, declarations=graph.declarations)
    selection = selection_of(graph, wanted)
    text = json.dumps(spec, separators=(",", ":"))
    config_maps: list[Json] = []
    if wanted.publish or is_too_large(spec):
        data = gzip.compress(text.encode(), compresslevel=6, mtime=0)
        digest = digest_of(data)
        if wanted.publish:
            uri = f"{wanted.publish.rstrip('/')}/{digest.replace(':', '-')}.json.gz"
        else:
            name = f"{wanted.name[:200].rstrip('.-')}-{digest.removeprefix('sha256:')[:10]}"
            config_maps, uri = (
                in_parts(given(name=name, namespace=wanted.namespace), KEY, data),
                f"configmap://{name}/{KEY}",
            )
        spec = {"graphUri": uri, "graphDigest": digest} | selection
        compile_graph(parse(Workflow, spec), parse_graph_file(uri, data))
        if wanted.publish:
            upload(data, uri)
    else:
        compile_graph(parse(Workflow, spec := spec | selection))
    if wanted.schedule:
        spec = {"triggerSpec": {"type": "RECURRING", "schedule": wanted.schedule}, "workflow": spec}
    owner = {
        "apiVersion": API_VERSION,
        "kind": "LakeTask" if wanted.schedule else "WorkflowInvocation",
        "metadata": given(name=wanted.name, namespace=wanted.namespace),
        "spec": spec,
    }
    return [*config_maps, owner]
