"""Finds what only a run would otherwise find: faults in the SQL, and in the objects that a manifest names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from headrace.api.base import Json
from headrace.api.invocation import InvocationSpec, WorkflowInvocation
from headrace.api.meta import SQL_SECRET
from headrace.api.pipeline import Pipeline
from headrace.api.problems import Invalid, Problem, parse, quote
from headrace.api.protocol import Protocol, ProtocolSpec
from headrace.api.task import LakeTask
from headrace.api.workflow import GraphDocument, Workflow
from headrace.compiler.graphs import compile_graph
from headrace.core.documents import graph_file
from headrace.core.graphs.graph import Graph
from headrace.core.manifests import check_manifest, named
from headrace.core.pipelines import protocols
from headrace.core.programs import files
from headrace.core.tasks.new_runs import workflow_of
from headrace.sql import check
from headrace.sql.model import DEFAULT_ENGINE, Table
from headrace.sql.writes import databases

_LISTS = ("actions", "finally", "steps")
_AS_STEPS = "spec.protocol.actions", "spec.protocol.steps"


def deep_problems(
    manifest: Json, documents: list[Json], engine: str | None, published: Mapping[str, bytes] | None = None
) -> list[Problem]:
    """Return the problems in a manifest's SQL and graph.

    The manifest must have passed the other checks. A graph file, a ConfigMap or a Protocol that it names is
    checked with it, if that is among the documents or among the `published` files.
    """
    problems = list(_sql_problems(manifest["spec"], engine))
    try:
        if not (found := workflow_in(named(manifest), documents, published or {})):
            return problems
        workflow, document, _ = found
        graph = compile_graph(*found)
        problems += [*_missing_keys(workflow, graph, documents), *_collisions(graph, engine)]
    except Invalid as error:
        return problems + [replace(it, field=it.field.replace(*_AS_STEPS)) for it in error.problems]
    in_file = document.to_json() if document else {}
    return [
        *problems,
        *_sql_problems(in_file, engine, workflow.graph_uri or "", workflow.connection or SQL_SECRET),
    ]


def workflow_in(
    manifest: Json, documents: list[Json], published: Mapping[str, bytes]
) -> tuple[Workflow, GraphDocument | None, str] | None:
    """Return what `compile_graph` takes, or None if a part of the graph is elsewhere. Raises Invalid."""
    if not (found := _workflow_of(manifest, documents)):
        return None
    workflow, path = found
    if not (uri := workflow.graph_uri):
        return workflow, None, path
    data = published.get(uri) or graph_file.beside(workflow, documents)
    return None if data is None else (workflow, graph_file.parse_graph_file(uri, data), path)


def _workflow_of(manifest: Json, documents: list[Json]) -> tuple[Workflow, str] | None:
    """Return the workflow that the manifest's runs would get, and the path of its field. Raises Invalid."""
    match manifest["kind"]:
        case "WorkflowInvocation":
            return parse(WorkflowInvocation, manifest).spec, "spec"
        case "LakeTask":
            task = parse(LakeTask, manifest)
            return workflow_of(task), "spec.workflow" if task.spec.workflow else "spec"
        case "Pipeline":
            pipeline = parse(Pipeline, manifest)
            if steps := pipeline.spec.protocol or next(protocols_for(pipeline, documents), None):
                return parse(
                    InvocationSpec, protocols.template(pipeline, steps) | {"file": None}
                ), "spec.protocol"
    return None


def protocols_for(pipeline: Pipeline, documents: list[Json]) -> Iterator[ProtocolSpec]:
    wanted = pipeline.metadata.namespace, pipeline.spec.protocol_slug, pipeline.spec.protocol_version
    for document in documents:
        if document.get("kind") == "Protocol" and not check_manifest(document):
            metadata, spec = (found := parse(Protocol, named(document))).metadata, found.spec
            if (metadata.namespace, spec.slug or metadata.name, spec.version) == wanted:
                yield spec


def _missing_keys(workflow: Workflow, graph: Graph, documents: list[Json]) -> Iterator[Problem]:
    maps = graph_file.config_maps_in(documents)
    for name, keys in files.config_maps_of(workflow, ((it.path, it.action) for it in graph.nodes)).items():
        parts = [maps[name].get(it) for it in ("data", "binaryData")] if name in maps else None
        for key, file in keys.items():
            if parts and not any(isinstance(it, dict) and key in it for it in parts):
                yield Problem(file.source.uri, f"the ConfigMap {name} has no key {quote(key)}; add it")


def _collisions(graph: Graph, engine: str | None) -> Iterator[Problem]:
    """Find tables that differ only in their database, on an engine whose names have none."""
    fields: defaultdict[str, dict[Table, str]] = defaultdict(dict)
    for node in graph.nodes:
        action, connection = node.action, node.action.connection
        known = engine or (DEFAULT_ENGINE if connection == SQL_SECRET else None)
        writes = not (
            action.disabled
            or action.maintenance
            or (action.sql and action.sql.type in ("ASSERTION", "OPERATIONS", "QUERY"))
        )
        if connection and action.runs_sql and writes and known not in (None, "bigquery"):
            fields[connection][Table.of(action.own_table.to_json())] = f"{node.path}.target"
    for tables in fields.values():
        for one, other in databases.collisions(tables):
            yield Problem(tables[other], databases.message(one, other))


def _sql_problems(
    node: Json, engine: str | None, path: str = "spec", connection: str = SQL_SECRET
) -> Iterator[Problem]:
    """Yield the problems in all the SQL below a node.

    Without `engine`, the default connection is assumed to be DuckLake, and the SQL of other connections is
    only parsed.
    """
    connection = node.get("connection") or connection
    for kind in ("sql", "dataPreparation"):
        if body := node.get(kind):
            request = {
                "kind": kind,
                "target": node.get("table") or node.get("target") or {"name": node.get("id", "task")},
                "body": body,
            }
            for field, message in check.problems(
                request,
                engine or (DEFAULT_ENGINE if body.get("connection", connection) == SQL_SECRET else None),
            ):
                yield Problem(f"{path}.{kind}.{field}", message)
    for key in ("workflow", "protocol"):
        yield from _sql_problems(node[key], engine, f"{path}.{key}", connection) if node.get(key) else ()
    for key in _LISTS:
        for index, inner in enumerate(node.get(key) or []):
            yield from _sql_problems(inner, engine, f"{path}.{key}[{index}]", connection)
