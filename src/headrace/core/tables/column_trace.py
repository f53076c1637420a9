"""Follows one column from table to table, in both directions.

Parsing SQL is slow, so a trace asks its caller for it, and only for the queries that the column reaches.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from headrace.api.base import Json

ANY = "*"  # stands for a table's columns, where it is not known which of them


class Column(NamedTuple):
    table: str
    name: str

    def __str__(self) -> str:
        return f"{self.table}.{self.name}"


@dataclass
class Question:
    """Asks for a query's sources. The caller puts in `answer` what `column_sources` gives for `arguments`."""

    arguments: tuple[str, str | None, str, dict[str, Sequence[str]]]
    answer: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Link:
    source: Column
    target: Column
    owner: str | None
    action: str
    is_assumed: bool  # the writer reads the source's table, but may not make the target from this column
    depth: int


_Sources = dict[str, dict[Column, bool]]  # for each column of a table its sources, and which are assumed


class ColumnTrace:
    """`queries` are as `Lineage.queries_of` gives them, and `columns` has each table's, if known."""

    def __init__(self, start: Column, queries: Sequence[Json], columns: Mapping[str, Sequence[str]]) -> None:
        self.start, self._queries, self._columns = start, queries, columns
        self.upstream, self.downstream = list[Link](), list[Link]()
        self._writing, self._reading = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
        for number, query in enumerate(queries):
            self._writing[query["table"]].append(number)
            for table in set(query["reads"]) - {query["table"]}:
                self._reading[table].append(number)
        self._sources: dict[int, _Sources] = {}

    def questions(self) -> Iterator[Question]:
        """Make the trace. Answer each question before the next. Stopping early leaves the nearest part."""
        for links, is_upstream in ((self.upstream, True), (self.downstream, False)):
            depths, waiting = {self.start: 0}, [self.start]
            for column in waiting:  # it grows while it is read
                for number in (self._writing if is_upstream else self._reading)[column.table]:
                    query, sources = self._queries[number], (yield from self._sources_of(number))
                    found = (
                        _behind(column, sources) if is_upstream else _ahead(column, query["table"], sources)
                    )
                    for other, is_assumed in found.items():
                        ends = (other, column) if is_upstream else (column, other)
                        depth = depths[column] + 1
                        links.append(Link(*ends, query["owner"] or None, query["action"], is_assumed, depth))
                        if other not in depths:
                            depths[other] = depth
                            waiting.append(other)

    def _sources_of(self, number: int) -> Generator[Question, None, _Sources]:
        if number not in self._sources:
            query = self._queries[number]
            reads = {it: self._columns.get(it, []) for it in query["reads"]}
            question = Question((query["query"], query["dialect"], query["table"], reads))
            if query["query"] and reads:
                yield question
            self._sources[number] = _sources_in(query, question, self._columns.get(query["table"], []))
        return self._sources[number]


def _sources_in(query: Json, question: Question, columns: Sequence[str]) -> _Sources:
    """Under `ANY` are the sources of the columns that the answer does not name.

    With no SQL to follow, they are all that the writer reads. Otherwise they are those of the expressions
    that the table knows by another name, such as one without an alias.
    """
    table, known = query["table"], {it.lower() for it in columns}
    sources: _Sources = {ANY: {}}
    if not question.answer or ANY in question.answer:
        sources[ANY] = {Column(it, ANY): True for it in query["reads"] if it != table}
    for name, behind in question.answer.items():
        own = name if name in known or not known else ANY
        found = {Column(*it): ANY in (own, it[1]) for it in behind if it[0] != table}
        sources[own] = sources.get(own, {}) | found
    return sources


def _behind(column: Column, sources: _Sources) -> dict[Column, bool]:
    if column.name == ANY:
        return {Column(it.table, ANY): True for behind in sources.values() for it in behind}
    return sources.get(column.name, sources[ANY])


def _ahead(column: Column, table: str, sources: _Sources) -> dict[Column, bool]:
    found: dict[Column, bool] = {}
    for name, behind in sources.items():
        if column in behind:
            found[Column(table, name)] = behind[column]
        elif any(it.table == column.table and ANY in (it.name, column.name) for it in behind):
            found[Column(table, name)] = True
    return found
