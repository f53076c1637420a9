"""`headrace plan`: what a manifest would run."""

from pathlib import Path

import click

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.task import LakeTask
from headrace.api.workflow import GraphDocument, Workflow
from headrace.cli.documents import read_bytes, read_documents
from headrace.cli.options import BadInput
from headrace.cli.terminal import printable
from headrace.core.documents import Unreadable
from headrace.core.manifests import named


@click.command()
@click.argument("file", type=click.Path(readable=False))
@click.option("--graph", type=click.Path(dir_okay=False), help="A local copy of the file at graphUri.")
def plan(file: str, graph: str | None) -> None:
    """Print the actions that an invocation or a task would run, dependencies first."""
    from headrace.core.runs import workflow_of
    from headrace.core.validation import check_task, checked_graph

    try:
        documents = read_documents(file)
        ours = [named(it) for it in documents if str(it.get("kind")) in ("LakeTask", "WorkflowInvocation")]
        if len(ours) != 1:
            raise Unreadable(f"expected one WorkflowInvocation or LakeTask, but found {len(ours)}")
        if ours[0]["kind"] == "LakeTask":
            if problems := check_task(task := parse(LakeTask, ours[0])):
                raise Invalid(problems)
            workflow = workflow_of(task)
        else:
            workflow = parse(WorkflowInvocation, ours[0]).spec
        nodes = checked_graph(workflow, _graph_file(workflow, documents, graph)).in_order()
    except Unreadable as error:
        raise BadInput(f"{file}: {error}") from None
    except Invalid as error:
        raise BadInput("\n".join(f"{file}: {problem}" for problem in error.problems)) from None
    click.echo(
        "".join(f"{printable(str(node.action.target))}\n" for node in nodes if not node.action.disabled),
        nl=False,
    )


def _graph_file(workflow: Workflow, documents: list[Json], path: str | None) -> GraphDocument | None:
    """From --graph, or from ConfigMaps that stand beside the manifest."""
    from headrace.core import graph_file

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
