"""Builds a workflow's graph, with the edges that its tables give. Whatever runs or shows a graph comes here,
so that all see the same edges."""

from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.invocation import InvocationSpec
from headrace.api.problems import Invalid, parse
from headrace.api.workflow import GraphDocument, Workflow
from headrace.compiler.actions import has_sql, tables_of
from headrace.core.graphs.graph import Graph, build_graph, listed_actions
from headrace.core.validation.specs import check_own_args, checked_graph
from headrace.sql.scanning.names import TableUse


def compile_graph(workflow: Workflow, document: GraphDocument | None = None, path: str = "spec") -> Graph:
    """Return the checked graph. Raises Invalid."""
    return _suffixed(checked_graph(workflow, document, path, _uses(workflow, document)), workflow, document)


def _suffixed(graph: Graph, workflow: Workflow, document: GraphDocument | None) -> Graph:
    if not (suffix := workflow.invocation_config.schema_suffix):
        return graph
    from headrace.compiler.suffix import with_suffix  # it needs sqlglot

    return with_suffix(graph, [action for _, action, _ in listed_actions(workflow, document)], suffix)


def _uses(workflow: Workflow, document: GraphDocument | None) -> list[TableUse] | None:
    actions = [action for _, action, _ in listed_actions(workflow, document)]
    return list(map(tables_of, actions)) if len(actions) > 1 and any(map(has_sql, actions)) else None


@dataclass(frozen=True)
class Source:
    """All that decides an invocation's graph, but for its file."""

    workflow: InvocationSpec
    # A run that has started keeps its graph, whatever a later release would refuse or order otherwise.
    has_started: bool
    ordered_by_tables: bool

    @classmethod
    def of(cls, invocation: Json, workflow: InvocationSpec | None = None) -> "Source":
        """Raises Invalid. `workflow` is the invocation's spec, for a caller that has parsed it."""
        status = invocation.get("status", {})
        has_started = bool(status.get("counts"))
        workflow = workflow or parse(InvocationSpec, invocation["spec"])
        return cls(workflow, has_started, bool(status.get("orderedByTables")) or not has_started)

    def graph(self, document: GraphDocument | None = None) -> Graph:
        """Raises Invalid."""
        if not self.has_started:
            if problems := check_own_args(self.workflow):
                raise Invalid(problems)
            return compile_graph(self.workflow, document)
        uses = _uses(self.workflow, document) if self.ordered_by_tables else None
        return _suffixed(build_graph(self.workflow, document, uses=uses), self.workflow, document)
