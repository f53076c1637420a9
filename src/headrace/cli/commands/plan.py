"""Implements `headrace plan`, which prints what a manifest would run."""

from pathlib import Path

import click

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.task import LakeTask
from headrace.api.workflow import GraphDocument, Workflow
from headrace.cli.documents import read_bytes, read_documents
from headrace.cli.options import BadInput, selection_options
from headrace.cli.terminal import printable
from headrace.core.documents.parsing import Unreadable
from headrace.core.graphs.graph import Graph
from headrace.core.manifests import named


@click.command()
@click.argument("file", type=click.Path(readable=False))
@click.argument("name", required=False)
@selection_options
@click.option("--graph", type=click.Path(dir_okay=False), help="A local copy of the file at graphUri.")
@click.option("--edges", is_flag=True, help="Print what each action waits for, below its name.")
def plan(file: str, name: str | None, graph: str | None, edges: bool, config: Json) -> None:
    """Print the actions that an invocation or a task would run, dependencies first.

    FILE may be a project's folder, and NAME one of its objects. Standard error says which actions wait for
    the writer of a table that they read.
    """
    from headrace.projects.loading import is_project

    is_folder = Path(file).is_dir() or name or (file != "-" and is_project(Path(file)))
    for built in _of_project(file, name, config) if is_folder else [_of_file(file, graph, config)]:
        _print(built, edges)


def _of_project(path: str, name: str | None, config: Json) -> list[Graph]:
    from headrace.cli.commands.project import in_project
    from headrace.projects import building
    from headrace.projects.loading import RUNNABLE

    with in_project(path) as project:
        wanted = project.named(name, RUNNABLE) if name or config else None
        return [graph for _, graph in building.graphs(project, wanted, config)]


def _of_file(file: str, graph: str | None, config: Json) -> Graph:
    from headrace.compiler.graphs import compile_graph
    from headrace.core.tasks.new_runs import configured, workflow_of
    from headrace.core.validation.specs import check_task

    try:
        documents = read_documents(file)
        ours = [named(it) for it in documents if str(it.get("kind")) in ("LakeTask", "WorkflowInvocation")]
        if len(ours) != 1:
            raise Unreadable(f"expected one WorkflowInvocation or LakeTask, but found {len(ours)}")
        if ours[0]["kind"] == "LakeTask":
            if problems := check_task(task := parse(LakeTask, ours[0])):
                raise Invalid(problems)
            workflow, path = workflow_of(task), "spec.workflow"
        else:
            workflow, path = parse(WorkflowInvocation, ours[0]).spec, "spec"
        return compile_graph(configured(workflow, config), _graph_file(workflow, documents, graph), path)
    except Unreadable as error:
        raise BadInput(f"{file}: {error}") from None
    except Invalid as error:
        raise BadInput("\n".join(f"{file}: {problem}" for problem in error.problems)) from None


def _print(built: Graph, edges: bool) -> None:
    for node in (it for it in built.in_order() if not it.action.disabled):
        click.echo(printable(str(node.action.target)))
        for other in node.needs if edges else node.tables:
            why = f", for the table {node.tables[other]}" if other in node.tables else ""
            edge = f"waits for {built.nodes[other].action.target}{why}"
            click.echo(printable(f"  {edge}" if edges else f"{node.action.target} {edge}"), err=not edges)


def _graph_file(workflow: Workflow, documents: list[Json], path: str | None) -> GraphDocument | None:
    """Read the workflow's graph file, from --graph or from the ConfigMaps in the manifest's own file."""
    from headrace.core.documents import graph_file

    if not (uri := workflow.graph_uri):
        return None
    if path:
        try:
            return graph_file.parse_graph_file(Path(path).name, read_bytes(path, graph_file.MAX_BYTES))
        except Unreadable as error:
            raise BadInput(f"{path}: {error}") from None
    if (data := graph_file.beside(workflow, documents)) is None:
        raise Invalid([Problem("graphUri", f"{uri} is not in this file; name a copy with --graph")])
    return graph_file.parse_graph_file(uri, data)
