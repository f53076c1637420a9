"""Builds a project, and checks the result as the operator would."""

from headrace.api.base import Json
from headrace.api.problems import Invalid, Problem
from headrace.compiler.graphs import compile_graph
from headrace.core.graphs.graph import Graph
from headrace.core.manifests import check_manifest, is_ours, named
from headrace.core.tasks.new_runs import configured
from headrace.projects import deep_checks
from headrace.projects.folder import ProjectError
from headrace.projects.loading import Project
from headrace.projects.packaging import Packaged, package
from headrace.projects.resolving import Resolved

ANY_BUCKET = "s3://unpublished"  # for a caller that only looks at the result


def build(project: Project, publish: str | None, engine: str | None = None) -> list[Packaged]:
    """Return each object with its code. Those of other kinds come first. Raises ProjectError."""
    others = [it for it in project.objects if not is_ours(it.manifest)]
    ours = sorted(project.ours, key=lambda it: it.manifest.get("kind") != "Protocol")
    built = [*(Packaged(it, it.manifest) for it in others), *(package(it, publish) for it in ours)]
    documents = [document for it in built for document in it.documents]
    errors = [
        str(it.source.error(*found))
        for it in built[len(others) :]
        if (found := _problems(it, documents, engine))
    ]
    if errors:
        raise ProjectError("\n".join(errors))
    return built


def _problems(packaged: Packaged, documents: list[Json], engine: str | None) -> list[Problem]:
    manifest = packaged.manifest
    return check_manifest(manifest) or deep_checks.deep_problems(
        manifest, documents, engine, packaged.uploads
    )


def graph_of(
    manifest: Json, documents: list[Json], published: dict[str, bytes], config: Json
) -> Graph | None:
    """Return the graph of an object's runs, if all of it is here. `config` selects in it. Raises Invalid."""
    if not (found := deep_checks.workflow_in(named(manifest), documents, published)):
        return None
    return compile_graph(configured(found[0], config), *found[1:])


def graphs(
    project: Project, only: Resolved | None = None, config: Json | None = None
) -> list[tuple[Resolved, Graph]]:
    """Return the graph of each object that has one. Raises ProjectError."""
    built, found = build(project, ANY_BUCKET), []
    documents = [document for it in built for document in it.documents]
    for it in (it for it in built if is_ours(it.manifest) and (only is None or only is it.source)):
        try:
            graph = graph_of(it.manifest, documents, it.uploads, config or {})
        except Invalid as error:
            raise it.source.error(*error.problems) from None
        found += [(it.source, graph)] if graph else []
    return found
