"""A session of DuckDB, whichever kind of lake is attached to it."""

from __future__ import annotations

import os
import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from headrace.pod.plan import RunnerError
from headrace.sql import extensions
from headrace.sql.dialects.bigquery import helpers
from headrace.sql.engine import STAGED, Columns, Engine
from headrace.sql.engines.duckdb import instances, storage
from headrace.sql.engines.duckdb.files import Readers
from headrace.sql.engines.duckdb.printing import printable
from headrace.sql.engines.duckdb.remedies import explained
from headrace.sql.engines.duckdb.statement import Statement
from headrace.sql.model import Json, Table
from headrace.sql.types import Type, of_duckdb

if TYPE_CHECKING:
    import pyarrow

LAKE = "headrace_lake"
# Without these optimizers, DuckDB reads no bounds at all.
IGNORE_BOUNDS = (
    "SET disabled_optimizers = 'statistics_propagation,filter_pushdown,join_filter_pushdown,top_n'"
)
_STAGED = f"SELECT * FROM {STAGED}"
_OWN_TEMPORARY = re.compile(r"TEMP TABLE (?:temp\.)?(headrace_\w+)")
_BATCH_ROWS = 100_000


class DuckDb(Engine):
    dialect = "duckdb"
    has_transactions = can_repartition = True
    extension_names: tuple[str, ...]

    @classmethod
    def extension_file(cls, name: str) -> Path:
        return extensions.folder() / f"{name}.duckdb_extension"

    @classmethod
    def load_ahead(cls) -> None:
        """Load the extensions before an action needs them. Checking their signatures takes most of one."""
        (instance := instances.Instance()).load(map(cls.extension_file, cls.extension_names))
        instances.keep(instance)

    def __init__(self, arguments: Json, lake: Hashable = None) -> None:
        """Sessions with the same `lake` may follow each other on one instance."""
        super().__init__(arguments)
        self._lake = lake and (lake, *sorted(it for it in os.environ.items() if it[0].startswith("AWS_")))
        self._new_database()

    def _new_database(self) -> None:
        self._instance = instances.take(self._lake)
        self.db = self._instance.db.cursor()  # with variables, temporary tables and a random seed of its own
        self._readers = Readers(self, self._rows)
        self._temporary: set[str] = set()

    def _set_up(self) -> None:
        """Do what holds for all of an instance's sessions."""
        scratch = self.literal(self._instance.new_folder())
        self.db.execute(f"SET secret_directory = {scratch}; SET temp_directory = {scratch}")
        self._instance.load(map(self.extension_file, self.extension_names))
        self.db.execute("SET GLOBAL TimeZone = 'UTC'")
        helpers.install(self._instance.db)
        if "httpfs" in self.extension_names:
            # Otherwise each file costs a new connection, and with it a TLS handshake.
            self.db.execute("SET GLOBAL httpfs_connection_caching = true")
            self._instance.in_use.enter_context(storage.allowed(self._instance.db, os.environ))

    def open(self) -> None:
        if self._instance.lake is None:
            self._set_up()
            self._instance.lake = self._lake
        self.db.execute(  # stored views and users' own SQL call it by this name
            "CREATE TEMP MACRO farm_fingerprint(x) AS headrace_fingerprint("
            "CASE WHEN typeof(x) = 'BLOB' THEN CAST(x AS BLOB) ELSE encode(CAST(x AS TEXT)) END)"
        )

    def start_action(self, *, only_queries: bool) -> None:
        self._instance.threads.start_action(only_queries=only_queries)

    def _resolved(self, sql: str) -> str:
        """Return a statement in the form that DuckDB is to run."""
        return self._readers.rewrite(sql)

    def drop_temporary(self) -> None:
        """Drop the temporary tables that Headrace has made for an action's query."""
        while self._temporary:
            self.db.execute(f"DROP TABLE IF EXISTS temp.main.{self._temporary.pop()}")

    def _statements(self, sql: str) -> list[duckdb.Statement]:
        """Parse on another connection. A PRAGMA would ask the lake's catalog while it holds Python's lock."""
        return self._instance.db.extract_statements(sql)

    def _send(self, sql: str) -> duckdb.DuckDBPyConnection:
        self._temporary.update(_OWN_TEMPORARY.findall(sql))
        used = {name.lower() for it in self._statements(sql) for name in it.named_parameters}
        given = {name.lower(): value for name, value in self.arguments.items()}
        if missing := used - given.keys():
            raise RunnerError(f"the SQL uses the argument {min(missing)}, which the run does not have")
        return self.db.execute(sql, {name: given[name] for name in used})

    def _run_to_end(self, sql: str) -> None:
        result = self._send(self._resolved(sql))
        while result.fetchmany(_BATCH_ROWS):  # a query is computed only as it is read
            pass

    def _parsed(self, text: str) -> Statement:
        self._statements(text)  # the guards can then rely on its syntax
        statement = Statement(text)
        if statement.word(0) in ("BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT"):
            raise RunnerError(
                f"cannot run {statement.span(0)}; the whole action is one transaction, so leave it out"
            )
        return statement

    def rows(self, sql: str) -> list[Json]:
        return self._rows(self._resolved(sql))

    def _rows(self, sql: str) -> list[Json]:
        result = self._send(sql)
        names = [column[0] for column in result.description or ()]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def batches(self, query: str) -> pyarrow.RecordBatchReader:
        """Return a query's rows as a stream, which lasts until the next statement."""
        if [it.type.name for it in self._statements(query)] != ["SELECT"]:
            raise RunnerError("this is no query; write rows with write_table, or run it in a SQL action")
        columns = self.types(query).items()
        listed = ", ".join(
            f"CAST({self.quote(name)} AS {DuckDb.stored_type(self, it.sql)}) AS {self.quote(name)}"
            if "HUGEINT" in it.sql
            else self.quote(name)
            for name, it in columns
        )
        query = f"SELECT {listed} FROM (\n{query}\n)"  # a sum is then an integer, as it is in a table
        return self._send(self._resolved(query)).to_arrow_reader(_BATCH_ROWS)

    def types(self, query: str) -> dict[str, Type]:
        described = self._send(self._resolved(f"SELECT * FROM (\n{query}\n) LIMIT 0"))
        columns = {column[0]: of_duckdb(column[1]) for column in described.description}
        described.fetchall()
        return columns

    def columns(self, query: str) -> Columns:
        return {name: self.stored_type(type_.sql) for name, type_ in self.types(query).items()}

    def stored_type(self, type_: str) -> str:
        """Turn the HUGEINT that SUM gives into a BIGINT, since DuckLake would round it to a float."""
        return re.sub(r"\bU?HUGEINT\b", "BIGINT", type_)

    def stage(self, query: str) -> str:
        return self.freeze(query)

    def freeze(self, query: str) -> str:
        return query if query == _STAGED else super().freeze(query)

    def head(self, query: str, limit: int) -> list[Json]:
        columns = self.types(query).items()
        listed = ", ".join(f"{printable(self, name, type_)} AS {self.quote(name)}" for name, type_ in columns)
        return self.rows(f"SELECT {listed} FROM (\n{query}\n) AS found LIMIT {limit}")

    def replace_rows(self, table: Table, query: str, columns: list[str], condition: str, mark: str) -> None:
        self.execute(f"DELETE FROM {self.name(table)} AS existing WHERE {condition}")
        self.write(self.insert(table, query, columns), mark)

    def delete_and_insert(self, table: Table, query: str, columns: Iterable[str], condition: str) -> str:
        matches = f"SELECT 1 FROM (\n{query}\n) AS incoming WHERE {condition}"
        self.execute(f"DELETE FROM {self.name(table)} AS existing WHERE EXISTS ({matches})")
        return self.insert(table, query, columns)

    def set_variable(self, name: str, value: str, *, declare: bool) -> None:
        value = f"({value})" if declare else f"CAST_TO_TYPE(({value}), GETVARIABLE({self.literal(name)}))"
        self.execute(f"SET VARIABLE {self.quote(name)} = {value}")

    def row_as_json(self, alias: str) -> str:
        return f"CAST(TO_JSON({alias}) AS TEXT)"

    def describe_error(self, error: Exception) -> str:
        return explained(helpers.reworded(str(error)))

    def close(self) -> None:
        self._instance.close()

    def hand_on(self) -> None:
        if self._lake is None:
            self.close()
        else:
            self.db.close()
            instances.keep(self._instance)
