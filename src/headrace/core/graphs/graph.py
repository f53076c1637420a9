"""Builds and checks the graph of a workflow's actions, and cuts it down to those that are selected."""

import graphlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from headrace.api.problems import Invalid, Problem, quote
from headrace.api.workflow import MAX_ITEMS, Action, GraphDocument, InvocationConfig, Workflow
from headrace.core.graphs import expressions
from headrace.core.graphs.expressions import ExpressionError
from headrace.core.graphs.selection import reversed_edges, select
from headrace.core.graphs.table_order import MAX_EDGES, Circle, Edges, TableOrder, TooManyEdges
from headrace.core.graphs.targets import TargetIndex, UnknownTarget
from headrace.sql.scanning.names import TableUse

FEWER_ITEMS = "let each item stand for a batch, or use a script with parallel"
_MAX_PROBLEMS = 50


@dataclass
class Node:
    position: int
    action: Action
    path: str  # its field, for messages
    final: bool
    needs: list[int] = field(default_factory=list)
    # These are the entries of `needs` that its author did not write, each with the table that it waits for.
    tables: dict[int, str] = field(default_factory=dict)
    # For each of `if`, `forEach` and `input`, this maps the names in its expressions to positions.
    # The position is None for an action that does not run.
    references: dict[str, dict[str, int | None]] = field(default_factory=dict)
    output_needed: bool = False


@dataclass(frozen=True)
class Graph:
    """Holds the nodes in the order in which they were written, with those of `finally` last."""

    nodes: list[Node]

    @cached_property
    def dependents(self) -> list[list[int]]:
        return reversed_edges([node.needs for node in self.nodes])

    def in_order(self) -> Iterator[Node]:
        """Yield the nodes with dependencies first, and otherwise as written.

        A cycle raises graphlib.CycleError.
        """
        for final in (False, True):
            sorter = graphlib.TopologicalSorter(
                {node.position: node.needs for node in self.nodes if node.final == final}
            )
            sorter.prepare()
            while ready := sorted(sorter.get_ready()):
                yield from (self.nodes[position] for position in ready)
                sorter.done(*ready)


def listed_actions(
    workflow: Workflow, document: GraphDocument | None, path: str = "spec"
) -> Iterator[tuple[str, Action, bool]]:
    """Yield each action with its field, and with whether it belongs to `finally`.

    Each has the workflow's connection, unless it names its own.
    """
    main = f"{workflow.graph_uri}: actions" if document else f"{path}.actions"
    for index, action in enumerate(document.actions if document else workflow.actions or []):
        yield f"{main}[{index}]", action.with_default_connection(workflow.connection), False
    for index, action in enumerate(workflow.finally_):
        yield f"{path}.finally[{index}]", action.with_default_connection(workflow.connection), True


def build_graph(
    workflow: Workflow,
    document: GraphDocument | None = None,
    path: str = "spec",
    uses: Sequence[TableUse] | None = None,
) -> Graph:
    """Return the graph of the selected actions. Raise Invalid for a fault in any action, selected or not.

    `uses` has an entry for each listed action. With it, readers also wait for the writers of their tables.
    """
    nodes = [
        Node(position, action, where, final)
        for position, (where, action, final) in enumerate(listed_actions(workflow, document, path))
    ]
    declarations = [*workflow.declarations, *(document.declarations if document else [])]
    linker = _Linker(nodes, TargetIndex([*(node.action.target for node in nodes), *declarations]))
    for first, second in linker.index.duplicates:
        if first < len(nodes):
            where = f"{nodes[second].path}.target" if second < len(nodes) else f"{path}.declarations"
            message = f"{quote(str(nodes[first].action.target))} is a duplicate of {nodes[first].path}.target"
            linker.problems.append(Problem(where, f"{message}; rename one"))
    for node in nodes:
        linker.link(node)
    if problems := linker.problems[:_MAX_PROBLEMS] + _cycle(Graph(nodes)):
        raise Invalid(problems)
    try:
        return _renumbered(_chosen(nodes, workflow.invocation_config, path, uses))
    except Circle as circle:
        raise Invalid([_circle(nodes, circle)]) from None
    except TooManyEdges as table:
        message = (
            f"its tables, such as {table}, make over {MAX_EDGES:,} dependencies; add an action that depends "
            "on a table's writers, and name that one in its readers' dependsOn"
        )
        raise Invalid([Problem(workflow.graph_uri or f"{path}.actions", message)]) from None


def _chosen(
    nodes: list[Node], config: InvocationConfig, path: str, uses: Sequence[TableUse] | None
) -> list[Node]:
    main, final = [it for it in nodes if not it.final], [it for it in nodes if it.final]
    order = _table_order(main, uses) if uses else None
    follows = config.transitive_dependencies_included or config.transitive_dependents_included
    follows |= bool(config.select or config.exclude)
    implied = order.certain_edges() if order and follows else {}
    needs = [[*node.needs, *implied.get(node.position, ())] for node in main]
    chosen = select([node.action for node in main], needs, config, f"{path}.invocationConfig")
    if order and uses:
        _add_edges(nodes, order.edges(chosen))
        _add_edges(nodes, _table_order(final, uses).edges({it.position for it in final}))
    return [node for node in nodes if node.final or node.position in chosen]


def _table_order(nodes: list[Node], uses: Sequence[TableUse]) -> TableOrder:
    return TableOrder(
        {it.position: it.needs for it in nodes},
        {it.position: uses[it.position] for it in nodes},
        {it.position for it in nodes if it.action.disabled},
    )


def _add_edges(nodes: list[Node], edges: Edges) -> None:
    for position, tables in edges.items():
        node = nodes[position]
        node.tables = {writer: str(table) for writer, table in sorted(tables.items())}
        node.needs = sorted({*node.needs, *tables})


def _circle(nodes: list[Node], circle: Circle) -> Problem:
    steps = [
        f"{nodes[reader].action.target} "
        + (f"needs the table {table} from" if (table := circle.edges[reader].get(writer)) else "depends on")
        + f" {nodes[writer].action.target}"
        for reader, writer in pairwise(circle.ring)
    ]
    shown = ", ".join(steps if len(steps) <= 6 else [*steps[:3], "…", *steps[-2:]])
    remedy = "to let one of them read the old rows, name it in the dependsOn of the table's writer"
    return Problem(f"{nodes[circle.ring[0]].path}.dependsOn", f"a cycle: {shown}; {remedy}")


@dataclass
class _Linker:
    nodes: list[Node]
    index: TargetIndex
    problems: list[Problem] = field(default_factory=list)

    def link(self, node: Node) -> None:
        """Find a node's dependencies: those in `dependsOn`, and the actions that its expressions name."""
        action = node.action
        needs = [
            self._find(node, name, f"{node.path}.dependsOn[{index}]")
            for index, name in enumerate(action.depends_on)
        ]
        self.problems += _shapes(node)
        for name, template in (("if", action.if_), ("forEach", action.for_each), ("input", action.input)):
            if template is not None:
                node.references[name] = self._references(node, name, template)
                needs += node.references[name].values()
        node.needs = sorted({it for it in needs if it is not None and self.nodes[it].final == node.final})

    def _references(self, node: Node, name: str, template: object) -> dict[str, int | None]:
        found, where = {}, f"{node.path}.{name}"
        try:
            for where, source in expressions.sources_in(template, f"{node.path}.{name}"):
                expressions.compiled(source, name == "input" and node.action.for_each is not None)
                for other in expressions.references(source):
                    found[other] = position = self._find(node, other, where)
                    if position is not None and "output" in source:
                        self.nodes[position].output_needed = True
        except ExpressionError as error:
            self.problems.append(Problem(where, str(error)))
        return found

    def _find(self, node: Node, name: str, where: str) -> int | None:
        try:
            position = self.index.find(name)
        except UnknownTarget as error:
            self.problems.append(Problem(where, str(error)))
            return None
        if position >= len(self.nodes):
            return None  # a declaration
        if self.nodes[position].final and not node.final:
            self.problems.append(Problem(where, f"{quote(name)} is in finally, which runs after this action"))
        return position


def _shapes(node: Node) -> Iterator[Problem]:
    action = node.action
    for name, value, type_, words in (
        ("if", action.if_, bool, "true, false"),
        ("forEach", action.for_each, list, "a list"),
    ):
        if not (value is None or isinstance(value, type_) or expressions.source_of(value) is not None):
            yield Problem(f"{node.path}.{name}", f"expected {words} or $( EXPRESSION ), not {quote(value)}")
    if isinstance(action.for_each, list) and len(action.for_each) > MAX_ITEMS:
        yield Problem(f"{node.path}.forEach", f"has more than {MAX_ITEMS:,} items; {FEWER_ITEMS}")
    if action.max_parallel and action.for_each is None:
        yield Problem(f"{node.path}.maxParallel", "needs forEach")


def _cycle(graph: Graph) -> list[Problem]:
    try:
        list(graph.in_order())
    except graphlib.CycleError as error:
        ring = [graph.nodes[position] for position in reversed(error.args[1])]
        names = [str(node.action.target) for node in ring]
        shown = " -> ".join(names if len(names) <= 20 else [*names[:10], "…", *names[-9:]])
        return [Problem(f"{ring[0].path}.dependsOn", f"a cycle: {shown}; remove one of these dependencies")]
    return []


def _renumbered(nodes: list[Node]) -> Graph:
    """Number the selected nodes from 0. A dependency that is not selected counts as satisfied."""
    new: dict[int | None, int] = {node.position: position for position, node in enumerate(nodes)}
    for node in nodes:
        node.position = new[node.position]
        node.needs = [new[other] for other in node.needs if other in new]
        node.tables = {new[other]: table for other, table in node.tables.items()}
        for names in node.references.values():
            names.update({name: new.get(other) for name, other in names.items()})
    return Graph(nodes)
