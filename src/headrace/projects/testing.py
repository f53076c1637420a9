"""Runs the `tests` of a project's models."""

import io
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout, suppress
from dataclasses import dataclass, field
from typing import Any

import duckdb
from pydantic import Field

from headrace.api.base import Json, Model
from headrace.api.problems import Invalid, Problem, parse
from headrace.compiler.actions import tables_of
from headrace.core.graphs.graph import Graph
from headrace.pod.plan import RunnerError
from headrace.projects.resolving import ModelTests, Resolved
from headrace.sql import examples, origins
from headrace.sql.engine import Columns
from headrace.sql.examples import InMemory
from headrace.sql.model import Table
from headrace.sql.scanning.names import TableName


class _Test(Model):
    name: str | None = None
    given: dict[str, Any] = {}  # noqa: RUF012
    args: Json = {}  # noqa: RUF012
    expect: Any


class _Tests(Model):
    tests: list[_Test] = Field(max_length=1000)


@dataclass
class Outcome:
    name: str
    where: str
    error: str | None = None
    columns: list[str] = field(default_factory=list)
    missing: list[list[str | None]] = field(default_factory=list)
    extra: list[list[str | None]] = field(default_factory=list)

    @property
    def has_passed(self) -> bool:
        return not (self.error or self.missing or self.extra)


def _table(target: Json) -> Table:
    table = Table.of(target)
    return Table(table.name.lower(), (table.schema or "main").lower())


class _Shapes:
    """Knows the columns of the models whose queries bind in memory, with their own sources left empty."""

    def __init__(self, engine: InMemory, graphs: list[tuple[Resolved, Graph]]) -> None:
        self._engine, self._known = engine, dict[Table, Columns]()
        actions = ((it, node.action) for it, graph in graphs for node in graph.nodes if node.action.sql)
        self._models = {_table(action.own_table.to_json()): (it, action) for it, action in actions}

    def columns_of(self, table: Table) -> Columns:
        waiting, begun = [table := _table({"name": str(table)})], set[Table]()
        while waiting:
            if (last := waiting.pop()) in self._known or last not in self._models:
                continue
            if last in begun:
                self._known[last] = self._bound(last)
                continue
            begun.add(last)
            reads = tables_of(self._models[last][1], TableName.as_written).reads
            sources = {Table(it.name, it.schema or last.schema) for it in reads}
            waiting += [last, *(sources - begun)]
        return self._known.get(table, {})

    def _bound(self, table: Table) -> Columns:
        (resolved, action), engine = self._models[table], self._engine
        assert action.sql
        declared = (
            [f"CAST(NULL AS {it.type}) AS {engine.quote(it.name)}" for it in action.sql.checks.columns]
            if action.sql.checks
            else []
        )
        for sql in (action.sql.to_json(), *[{"query": f"SELECT {', '.join(declared)}"}] * bool(declared)):
            with suppress(RunnerError, duckdb.Error), chdir(resolved.file.parent):
                engine.put(table, f"FROM (\n{engine.query_of(table, sql)}\n) LIMIT 0")
                return engine.columns(f"FROM {engine.name(table)}")
        return {}


def run_tests(graphs: list[tuple[Resolved, Graph]], owners: list[Resolved]) -> Iterator[Outcome]:
    """Raises ProjectError, before any test runs, if one is not well formed."""
    listed = [(owner, it, _checked(owner, it)) for owner in owners for it in owner.tests]
    with examples.in_memory({}) as engine:
        shapes = _Shapes(engine, graphs)
        for owner, model, tests in listed:
            for number, test in enumerate(tests):
                with redirect_stdout(io.StringIO()):
                    outcome = _run(owner, model, number, test, shapes)
                yield outcome


def _checked(owner: Resolved, model: ModelTests) -> list[_Test]:
    try:
        tests = parse(_Tests, {"tests": model.tests}).tests
    except Invalid as error:
        raise owner.error(
            *(Problem(f"{model.path}.{it.field}", it.message) for it in error.problems)
        ) from None
    if model.action.get("sql", {}).get("type") in (None, "OPERATIONS"):
        raise owner.error(Problem(f"{model.path}.tests", "only an action with a query can have tests"))
    for number, test in enumerate(tests):
        for name, rows in (
            ("expect", test.expect),
            *((f"given.{key}", it) for key, it in test.given.items()),
        ):
            if not isinstance(rows, str) and not (
                isinstance(rows, list) and all(isinstance(it, dict) for it in rows)
            ):
                message = "expected a list of rows, such as [{id: 1}], or a query"
                raise owner.error(Problem(f"{model.path}.tests[{number}].{name}", message))
    return tests


def _run(owner: Resolved, model: ModelTests, number: int, test: _Test, shapes: _Shapes) -> Outcome:
    action, sql = model.action, model.action["sql"]
    table = Table.of(action.get("table") or action.get("target") or {"name": action.get("id", owner.name)})
    outcome = Outcome(
        f"{table} {test.name or number + 1}", owner.places.where(f"{model.path}.tests[{number}]")
    )
    # A run's arguments are always text.
    arguments = {key: str(it).lower() if isinstance(it, bool) else str(it) for key, it in test.args.items()}
    with examples.in_memory(arguments) as engine, chdir(owner.file.parent):
        try:
            found = examples.differences(engine, table, sql, test.model_dump(), shapes.columns_of)
            outcome.columns, outcome.missing, outcome.extra = found
        except (RunnerError, duckdb.Error) as error:
            message = engine.describe_error(error)
            first = message.partition("\n")[0]
            remedy = "; give it rows under given" * ("Table with name" in first)
            place = (
                ""
                if first.startswith("given ")
                else origins.located(sql.get("origin"), sql["query"], message)
            )
            outcome.error = f"{place}{first.rstrip('!') if remedy else first}{remedy}"
    return outcome
