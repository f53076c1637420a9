"""Makes the invocation that a project's task, invocation or pipeline stands for. Each raises Invalid."""

import copy
import shutil
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask, RunRequest
from headrace.api.workflow import MAX_INLINE_ACTIONS, GraphDocument
from headrace.compiler.graphs import compile_graph
from headrace.core.documents import graph_file
from headrace.core.graphs.graph import Graph
from headrace.core.manifests import named
from headrace.core.schedules import arguments
from headrace.core.tasks import new_runs
from headrace.core.validation.specs import check_own_args, check_task
from headrace.local.home import BUCKET, NAMESPACE, Home
from headrace.projects.loading import Project
from headrace.projects.resolving import Resolved, workflow_in

_GRAPH = "configmap://headrace-graph/graph.json"


class NoMatch(Exception):
    """The file would not trigger its pipeline."""


@dataclass(frozen=True)
class Definition:
    """An object as a cluster would store it. Its graph is kept apart, so that it is read only once."""

    manifest: Json
    document: GraphDocument | None
    path: str  # of its workflow

    @classmethod
    def of(cls, project: Project, owner: Resolved) -> "Definition":
        manifest = named(copy.deepcopy(owner.manifest))
        if isinstance(metadata := manifest.get("metadata"), dict):
            now = format_time(datetime.now(UTC))
            metadata |= {"namespace": NAMESPACE, "uid": str(uuid.uuid4()), "creationTimestamp": now}
        workflow, document = workflow_in(manifest), None
        path = "spec" if manifest.get("kind") == "WorkflowInvocation" else "spec.workflow"
        if uri := workflow.get("graphUri"):
            document = _graph_file(project, manifest, uri)
        elif isinstance(actions := workflow.get("actions"), list) and len(actions) > MAX_INLINE_ACTIONS:
            graph: Json = {key: workflow.pop(key) for key in ("actions", "declarations") if key in workflow}
            document = _parsed_graph(graph)
            workflow |= {"graphUri": _GRAPH, "graphDigest": graph_file.digest_of(repr(graph).encode())}
        return cls(manifest, document, path)

    def task(self) -> LakeTask:
        if problems := check_task(task := parse(LakeTask, self.manifest)):
            raise Invalid(problems)
        return task

    def compiled(self, manifest: Json) -> tuple[WorkflowInvocation, Graph]:
        metadata = {"uid": str(uuid.uuid4()), "creationTimestamp": format_time(datetime.now(UTC))}
        invocation = parse(WorkflowInvocation, manifest | {"metadata": manifest["metadata"] | metadata})
        if invocation.spec.restart_of:
            raise Invalid(
                [Problem("spec.restartOf", "a local run has no earlier run to resume; remove this")]
            )
        return invocation, compile_graph(invocation.spec, self.document, self.path)

    def requested(self, request: RunRequest) -> Json:
        if self.manifest.get("kind") != "WorkflowInvocation":
            task = self.task()
            return new_runs.invocation_for(
                task, new_runs.requested_cause(task, request, datetime.now(UTC)), request
            )
        spec = parse(WorkflowInvocation, self.manifest).spec
        if problems := check_own_args(spec):
            raise Invalid(problems)
        args = arguments.override(spec.args, request.args)
        return self.manifest | {
            "spec": new_runs.with_config(self.manifest["spec"], request.invocation_config) | {"args": args}
        }


def _parsed_graph(graph: Json) -> GraphDocument:
    try:
        return parse(GraphDocument, graph)
    except Invalid as error:
        raise Invalid(Problem(f"{_GRAPH}: {it.field}", it.message) for it in error.problems) from None


def _graph_file(project: Project, manifest: Json, uri: object) -> GraphDocument:
    is_task = manifest.get("kind") != "WorkflowInvocation"
    workflow = (
        new_runs.workflow_of(parse(LakeTask, manifest))
        if is_task
        else parse(WorkflowInvocation, manifest).spec
    )
    if (data := graph_file.beside(workflow, [it.manifest for it in project.objects])) is None:
        field = f"spec{'.workflow' * is_task}.graphUri"
        raise Invalid([Problem(field, f"{uri} is not in the project; name the file by a ./ path")])
    return graph_file.parse_graph_file(str(uri), data)


def for_file(project: Project, definition: Definition, home: Home, file: Path, request: RunRequest) -> Json:
    """Copy a file to the local bucket, below the pipeline's first source. Raises Invalid or NoMatch."""
    from headrace.api.pipeline import Pipeline
    from headrace.core.pipelines import file_versions, protocols, sources, triggers
    from headrace.pod.storage import Buckets
    from headrace.projects.deep_checks import protocols_for

    pipeline = parse(Pipeline, definition.manifest)
    if problems := protocols.check_pipeline(pipeline):
        raise Invalid(problems)
    others = [it.manifest | {"metadata": {"name": it.name, "namespace": NAMESPACE}} for it in project.ours]
    if not (steps := pipeline.spec.protocol or next(protocols_for(pipeline, others), None)):
        raise Invalid([Problem("spec.protocolSlug", "the project has no such Protocol; add its manifest")])
    source = next(iter(pipeline.spec.sources), None)
    uri = f"{BUCKET}/{file_versions.key_of(source.folder) if source else ''}{file.name}"
    if source and (reason := sources.reason_to_skip(source.folder + file.name, pipeline.spec.sources)):
        raise NoMatch(reason)
    (kept := home.files / file_versions.key_of(uri)).parent.mkdir(parents=True, exist_ok=True)
    if not (kept.exists() and kept.samefile(file)):
        shutil.copyfile(file, kept)
    version = f"{Buckets(home.files).get(uri, head=True).version}@{int(kept.stat().st_mtime)}"
    head = file_versions.Head(size=kept.stat().st_size)
    given = file_versions.input_file(file_versions.Sighting(uri, version, 0), head, [], source)
    if not (verdict := triggers.judge(pipeline, given)).matches:
        raise NoMatch("\n".join(verdict.reasons))
    spec = new_runs.with_config(protocols.template(pipeline, steps), request.invocation_config)
    run = {"uri": uri, "version": version, "round": 0, "inputFile": given}
    return protocols.invocation_for(pipeline, spec | {"args": request.args}, run, datetime.now(UTC))
