"""Turns lineage into boxes for the web UI, and picks those that a page shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from headrace.core.graphs.selection import reachable
from headrace.core.tables.column_trace import ANY, Column, ColumnTrace
from headrace.core.tables.lineage import Lineage, Reader
from headrace.core.views.neighbourhood import nearest

Kind = Literal["table", "column", "pipeline", "file", "action", "trigger"]
Scope = Literal["near", "full", "whole"]

NEAREST = 24
_FULL_UP_TO = 40  # a larger lineage opens with its nearest boxes


@dataclass(frozen=True)
class Box:
    """A table, a column, a pipeline's raw files, a file that a query names, or a reader."""

    id: str
    kind: Kind
    name: str
    lake: str
    table: str  # itself, or else a table in whose lineage it lies
    reader: Reader | None = None


@dataclass(frozen=True)
class Placed:
    """A box as the layout takes it, numbered among those that are shown."""

    position: int
    needs: list[int]
    final: bool = False


@dataclass
class Graph:
    boxes: list[Box] = field(default_factory=list)
    positions: dict[str, int] = field(default_factory=dict)  # by id
    needs: list[list[int]] = field(default_factory=list)
    dependents: list[list[int]] = field(default_factory=list)
    is_assumed: dict[tuple[int, int], bool] = field(default_factory=dict)  # it has each edge

    def add(self, box: Box) -> int:
        if box.id not in self.positions:
            self.positions[box.id] = len(self.boxes)
            self.boxes.append(box)
            self.needs.append([])
            self.dependents.append([])
        return self.positions[box.id]

    def link(self, source: Box, target: Box, *, is_assumed: bool = False) -> None:
        edge = self.add(source), self.add(target)
        if edge not in self.is_assumed:
            self.dependents[edge[0]].append(edge[1])
            self.needs[edge[1]].append(edge[0])
        self.is_assumed[edge] = self.is_assumed.get(edge, True) and is_assumed

    def lineage_of(self, centre: int) -> set[int]:
        return reachable([centre], self.needs) | reachable([centre], self.dependents)

    def shown(self, centre: int | None, scope: Scope | None) -> tuple[Scope, list[int]]:
        """Return a scope's boxes. With no scope given, choose one that can be read."""
        if centre is None or scope == "whole":
            return "whole", list(range(len(self.boxes)))
        full = self.lineage_of(centre)
        if scope == "full" or (scope is None and len(full) <= _FULL_UP_TO):
            return "full", sorted(full)
        return "near", nearest(self.needs, self.dependents, centre, NEAREST)

    def placed(self, shown: Sequence[int]) -> list[Placed]:
        numbers = {position: number for number, position in enumerate(shown)}
        return [
            Placed(numbers[it], [numbers[need] for need in self.needs[it] if need in numbers]) for it in shown
        ]

    def matching(self, text: str) -> list[Box]:
        """Return the boxes whose name or reader's owner has this text, with an exact name first."""

        def rank(box: Box) -> tuple[bool, bool, bool, str]:
            name = box.name.casefold()
            return name != text, name.rpartition(".")[2] != text, box.kind != "table", name

        text = text.casefold()
        found = (
            it for it in self.boxes if text in f"{it.name} {it.reader.owner if it.reader else ''}".casefold()
        )
        return sorted(found, key=rank)


def table_box(lake: str, name: str) -> Box:
    return Box(f"table:{lake}:{name}", "table", name, lake, name)


def column_box(lake: str, column: Column) -> Box:
    return Box(f"column:{lake}:{column}", "column", column.name, lake, column.table)


def _file_boxes(lake: str, lineage: Lineage, table: str) -> list[Box]:
    pipelines = [
        Box(it.owner, "pipeline", it.owner.partition("/")[2], lake, table) for it in lineage.loaders_of(table)
    ]
    uris = [uri for it in lineage.builds_of(table) for uri in it.files]
    return pipelines + [Box(f"file:{it}", "file", it, lake, table) for it in uris]


def _reader_box(lake: str, reader: Reader) -> Box:
    box = Box(
        f"trigger:{reader.owner}", "trigger", reader.owner.partition("/")[2], lake, reader.tables[0], reader
    )
    if reader.action:
        return replace(
            box, id=f"action:{lake}:{reader.owner}:{reader.action}", kind="action", name=reader.action
        )
    return box


def of_tables(lakes: Mapping[str, Lineage], existing: Iterable[tuple[str, str]]) -> Graph:
    """Return a namespace's graph. A dropped table is in it only while something reads it or writes it."""
    graph, existing = Graph(), set(existing)
    for lake, name in sorted(existing):
        graph.add(table_box(lake, name))
    for lake, lineage in sorted(lakes.items()):
        read = {it["from"] for it in (*lineage.edges, *lineage.readings())}
        written = {name for name, found in lineage.writers.items() if any(it.exists for it in found)}
        kept = read | written | {name for own, name in existing if own == lake}
        for edge in (it for it in lineage.edges if it["to"] in kept):
            graph.link(table_box(lake, edge["from"]), table_box(lake, edge["to"]))
        for table in (it for it in lineage.writers if it in kept):
            graph.add(table_box(lake, table))
            for box in _file_boxes(lake, lineage, table):
                graph.link(box, table_box(lake, table))
        for reader in lineage.readers:
            for table in reader.tables:
                graph.link(table_box(lake, table), _reader_box(lake, reader))
    return graph


def of_column(lake: str, lineage: Lineage, trace: ColumnTrace) -> Graph:
    """Return a column's graph, in which it is the first box. It is not known which columns a reader uses."""
    graph = Graph()
    graph.add(column_box(lake, trace.start))
    for link in (*trace.upstream, *trace.downstream):
        graph.link(column_box(lake, link.source), column_box(lake, link.target), is_assumed=link.is_assumed)
    from_tables = {it.target for it in trace.upstream}
    for column in dict.fromkeys([trace.start, *(it.source for it in trace.upstream)]):
        for box in _file_boxes(lake, lineage, column.table):
            graph.link(box, column_box(lake, column), is_assumed=column in from_tables or column.name == ANY)
    ahead: dict[str, list[Column]] = {}
    for column in dict.fromkeys([trace.start, *(it.target for it in trace.downstream)]):
        ahead.setdefault(column.table, []).append(column)
    for reader in lineage.readers:
        for column in (it for table in reader.tables for it in ahead.get(table, ())):
            graph.link(column_box(lake, column), _reader_box(lake, reader), is_assumed=True)
    return graph
