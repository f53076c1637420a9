"""Runs a model's query in memory, on rows that a test gives, and compares the result with those it
expects."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import duckdb

from headrace.pod.plan import RunnerError
from headrace.sql import extensions
from headrace.sql.actions.session import Session
from headrace.sql.engine import Columns, Kind
from headrace.sql.engines.duckdb.engine import LAKE, DuckDb
from headrace.sql.model import Json, Table

Rows = list[Json] | str  # or a query that gives them

_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DECIMAL\([^)]*\)|DOUBLE|FLOAT")
_DIGITS = {"DOUBLE": 12, "FLOAT": 6}  # that are compared
_TIMES = {
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?",
    "TIMESTAMPTZ": r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d(:\d\d)?)",
}


class InMemory(DuckDb):
    """It has no lake, and reaches no network."""

    extension_names, default_schema = (), "main"

    @classmethod
    def extension_file(cls, name: str) -> Path:
        return extensions.in_wheel(name)

    def _set_up(self) -> None:
        super()._set_up()
        self.db.execute(f"SET autoload_known_extensions = false; ATTACH ':memory:' AS {LAKE}; USE {LAKE}")

    def execute(self, sql: str) -> None:
        self._run_to_end(sql)

    def kind(self, table: Table) -> Kind | None:
        with suppress(duckdb.CatalogException):
            self.db.execute(f"FROM {self.name(table)} LIMIT 0")
            return "TABLE"
        return None

    def create_schema(self, table: Table) -> None:
        schema = self.quote(LAKE, table.schema or "main")
        self.db.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}; USE {schema}")

    def put(self, table: Table, query: str) -> None:
        self.create_schema(table)
        self.execute(f"CREATE OR REPLACE TABLE {self.name(table)} AS {query}")

    def query_of(self, table: Table, sql: Json) -> str:
        """Return a model's query as DuckDB runs it, once its `preOperations` have declared what they do."""
        self.create_schema(table)
        session = Session(self, sql.get("dialect") or self.dialect, table)
        session.declare(sql.get("preOperations", []))
        return session.query(sql["query"])

    def values(self, rows: list[Json], known: Columns) -> str:
        """Return a query for some rows. A column gets its known type, or else that of its values."""
        rows = [{key.lower(): it for key, it in row.items()} for row in rows]
        types = {name.lower(): (name, type_) for name, type_ in known.items()}
        for name in dict.fromkeys(key for row in rows for key in row if key not in types):
            types[name] = name, self._type_of([row[name] for row in rows if row.get(name) is not None])
        if not types:
            raise RunnerError("its columns are not known; give it a row, or a query that ends in LIMIT 0")
        listed = ", ".join(
            f"({', '.join(self._cell(row.get(it), types[it][1]) for it in types)})" for row in rows or [{}]
        )
        names = self.listed(name for name, _ in types.values())
        return f"FROM (VALUES {listed}) AS given({names}) LIMIT {len(rows)}"

    def _cell(self, value: Any, type_: str) -> str:
        if value is None:
            return f"CAST(NULL AS {type_})"
        text = self.literal(value if isinstance(value, str) else json.dumps(value))
        return f"CAST({text}{'::JSON' * isinstance(value, list | dict)} AS {type_})"

    def _type_of(self, values: list[Any]) -> str:
        if all(isinstance(it, str) for it in values):
            fitting = (
                name
                for name, form in _TIMES.items()
                if values and all(re.fullmatch(form, it) for it in values)
            )
            return next(fitting, "VARCHAR")
        shape = f"json_structure({self.literal(json.dumps(values))})"
        signed = self.literal(
            self.db.execute(f"SELECT {shape}").fetchall()[0][0].replace("UBIGINT", "BIGINT")
        )
        type_: str = self.db.execute(f"SELECT typeof(from_json('[]', {signed})[1])").fetchall()[0][0]
        return type_


@contextmanager
def in_memory(arguments: Json) -> Iterator[InMemory]:
    with closing(InMemory(arguments)) as engine:
        engine.open()
        yield engine


def differences(
    engine: InMemory, table: Table, sql: Json, test: Json, columns_of: Callable[[Table], Columns]
) -> tuple[list[str], list[list[str | None]], list[list[str | None]]]:
    """Return the compared columns, the expected rows that are missing, and the rows that are not expected."""
    given = {Table.of({"name": name}): rows for name, rows in test.get("given", {}).items()}
    for other, rows in given.items():
        other = Table(other.name, other.schema or table.schema)
        try:
            engine.put(other, rows if isinstance(rows, str) else engine.values(rows, columns_of(other)))
        except (RunnerError, duckdb.Error) as error:
            raise RunnerError(f"given {other}: {str(error).partition(chr(10))[0]}") from None
    is_later = sql["type"] == "INCREMENTAL" and engine.kind(table)
    found = engine.freeze(engine.query_of(table, sql | sql.get("incremental", {}) if is_later else sql))
    types, expected = {name.lower(): it for name, it in engine.columns(found).items()}, test["expect"]
    if isinstance(expected, str):
        names = [it.lower() for it in engine.columns(expected)]
    else:
        names = list(dict.fromkeys(key.lower() for row in expected for key in row) or types)
    if unknown := [it for it in names if it not in types]:
        raise RunnerError(f"the query has no column {unknown[0]}, which expect names")
    if not isinstance(expected, str):  # a number is compared as it was written, so that no cast rounds it
        expected = engine.values(
            expected, {it: "VARCHAR" if _NUMBER.fullmatch(types[it]) else types[it] for it in names}
        )
    wanted, got = (_counted(engine, it, {name: types[name] for name in names}) for it in (expected, found))
    return (
        names,
        [list(it) for it in (wanted - got).elements()],
        [list(it) for it in (got - wanted).elements()],
    )


def _counted(engine: InMemory, query: str, types: Columns) -> Counter[tuple[str | None, ...]]:
    texts = ", ".join(f"CAST({engine.quote(it)} AS VARCHAR) AS {engine.quote(it)}" for it in types)
    rows = engine.rows(f"SELECT {texts} FROM ({query}) ORDER BY ALL")
    return Counter(tuple(_comparable(row[name], type_) for name, type_ in types.items()) for row in rows)


def _comparable(text: str | None, type_: str) -> str | None:
    if text is None or not _NUMBER.fullmatch(type_):
        return text
    try:
        number = Decimal(f"{float(text):.{_DIGITS[type_]}g}" if type_ in _DIGITS else text)
    except (InvalidOperation, ValueError):
        return text
    digits = f"{number:f}"
    return (digits.rstrip("0").removesuffix(".") if "." in digits else digits) if number else "0"
