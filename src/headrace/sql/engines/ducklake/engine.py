"""DuckDB on DuckLake. An action is one transaction, whose commit records the run that made it."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import duckdb

from headrace.pod.plan import RunnerError
from headrace.sql import extensions
from headrace.sql.actions import handlers
from headrace.sql.connection import setting
from headrace.sql.engine import Kind
from headrace.sql.engines.duckdb import limits, merges
from headrace.sql.engines.duckdb.engine import LAKE, DuckDb
from headrace.sql.engines.ducklake import changes, layouts, settling, values
from headrace.sql.engines.ducklake.catalogs import Catalog
from headrace.sql.engines.ducklake.history import DuckLakeHistory
from headrace.sql.engines.ducklake.maintenance import Maintenance
from headrace.sql.engines.ducklake.postgres import PostgresCatalog
from headrace.sql.layout import Layout, Partition
from headrace.sql.model import Json, Table
from headrace.sql.steps import Step
from headrace.sql.tokens import split
from headrace.sql.writes import marks

T = TypeVar("T")
Turns = Callable[[list[Step]], Iterable[Step]]

_TRIES = 12


class DuckLake(DuckDb):
    extension_names: tuple[str, ...] = extensions.DUCKLAKE
    has_one_moment = True

    def __init__(self, connection: Mapping[str, str], arguments: Json) -> None:
        self._uri, self._data = setting(connection, "catalog"), setting(connection, "data")
        super().__init__(arguments, (self._uri, self._data))
        self.default_schema = setting(connection, "schema", "main")
        self._changes, self._checked_merge = changes.Changes(), ""
        self._schemas: set[str] = set()  # those that this session has found or made
        self._untouched: dict[
            Table, Kind | None
        ] = {}  # a step's table, until a statement may have changed it

    def _new_database(self) -> None:
        super()._new_database()
        self._catalog = self._catalog_at(self._uri)
        self._history = DuckLakeHistory(self, self._catalog)

    def _catalog_at(self, uri: str) -> Catalog:
        return PostgresCatalog(uri, self.db, self.literal)

    def _set_up(self) -> None:
        super()._set_up()
        self.db.execute("SET GLOBAL ducklake_max_retry_count = 24; SET GLOBAL ducklake_retry_wait_ms = 20")
        self._catalog.attach(self._data)
        self.db.execute(limits.settings(os.environ))

    def open(self) -> None:
        if self._instance.lake is not None and not self._resume():
            self._instance.close()
            self._new_database()
        super().open()
        # Inside the lake this would take a second connection, and writers could deadlock on a pooler's.
        self._instance.left = self._catalog.landmark()
        with self.reading():
            self.db.execute(f"USE {LAKE}")
            if self.default_schema != "main":
                self._enter(self.default_schema)

    def _resume(self) -> bool:
        with suppress(duckdb.Error):  # attaching afresh will say what is wrong
            return self._catalog.resume(self._instance.left)
        return False

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Outside a transaction, each statement would start one in the catalog and ask for its snapshot."""
        self.db.begin()
        try:
            yield
        finally:
            with suppress(duckdb.Error):
                self.db.rollback()

    def history_name(self, table: Table) -> str:
        return f"{table.schema or self.default_schema}.{table.name}".lower()

    def _transaction(self, work: Callable[[], T]) -> T:
        """Start over when another writer's commit conflicts, or when a script handles a failed statement."""
        attempt, written = 0, len(self.script)
        while True:
            self.db.begin()
            self._changes = changes.Changes()
            try:
                result = work()
                self._catalog.before_commit()
                self.db.commit()
            except Exception as error:
                with suppress(duckdb.Error):  # a failed commit has already ended it
                    self.db.rollback()
                if isinstance(error, handlers.StartOver):
                    del self.script[written:]
                    continue
                attempt += 1
                if not isinstance(error, duckdb.TransactionException) or "conflict" not in str(error).lower():
                    raise
                cause = self.describe_error(error).partition("\n")[0]
                if attempt == _TRIES:
                    raise RunnerError(
                        f"gave up after {_TRIES} conflicts with other writers: {cause}"
                    ) from None
                print(f"Starting over: {cause}")
                del self.script[written:]
                time.sleep(random.uniform(0, min(0.1 * 2**attempt, 10)))
            else:
                self._catalog.after_commit()
                return result

    def perform(self, step: Step) -> Json:
        (output,) = self.perform_together([step])
        assert output is not None
        return output

    def perform_together(self, steps: Sequence[Step], turns: Turns = iter) -> list[Json | None]:
        """Run steps in order as one commit, which carries the mark of each, and return their outputs.

        A step that an earlier attempt committed is left out. `turns` gets the others, and yields those that
        are to run now. The rest have no output. Of several steps, each may write only its own table.
        """
        # Appends do not conflict, so without the locks an attempt thought lost could commit beside its retry.
        with self._catalog.lock(f"table {self.history_name(it.table)}" for it in steps):
            if isinstance(self._catalog, PostgresCatalog):
                settling.await_commits(self._catalog)
            with self.reading():
                commits = self._catalog.commits_with(mark for step in steps for mark in step.marks)
            earlier = [marks.ducklake_output(commits, step.marks) for step in steps]
            due = [step for step, output in zip(steps, earlier, strict=True) if not output]
            made = self._transaction(lambda: self._run_marked(due, turns)) if due else {}
            return [output or made.get(step.marks[0]) for step, output in zip(steps, earlier, strict=True)]

    def _run_marked(self, steps: list[Step], turns: Turns) -> dict[str, Json]:
        """Return the outputs by mark."""
        outputs, marked = {}, {}
        self._history.read_at = self.db.execute(f"FROM {LAKE}.current_snapshot()").fetchall()[0][0]
        kinds = self._history.kinds(self.history_name(it.table) for it in steps)
        for step in turns(steps):
            name, schema = self.history_name(step.table), step.table.schema or self.default_schema
            if not (is_entered := self._enter(schema)):
                self.db.execute(f"USE {self.quote(LAKE, 'main')}")  # an assertion's schema need not exist
            # Only for such a name do the catalog and DuckDB agree on which others are the same.
            is_plain = is_entered and name.isascii() and name.count(".") == 1
            self._untouched = {step.table: kinds.get(name)} if is_plain else {}
            self._changes = changes.Changes()
            try:
                outputs[step.marks[0]] = output = step.run()
            finally:
                self._untouched = {}
            by = (step.by or {}) | ({marks.TABLE: name} if steps[1:] else {})
            if not output.get("failingRows"):  # a retry looks for such rows again
                marked[step.marks[0]] = output | ({marks.BY: by} if by else {})
        if marked:
            record = f"CALL {LAKE}.set_commit_message('headrace', ?, extra_info => ?)"
            self.db.execute(record, marks.ducklake_commit(marked))
        return outputs

    def create_schema(self, table: Table) -> None:
        schema = table.schema or self.default_schema
        if schema not in self._schemas and not self._enter(schema):
            statement = f"CREATE SCHEMA IF NOT EXISTS {self.quote(LAKE, schema)}"
            with self._catalog.lock(["catalog"]):
                self._transaction(lambda: self.db.execute(statement))
        self._schemas.add(schema)

    def _enter(self, schema: str) -> bool:
        """Make it the current schema, if it exists."""
        with suppress(duckdb.CatalogException):
            self.db.execute(f"USE {self.quote(LAKE, schema)}")
            return True
        return False

    def execute(self, sql: str) -> None:
        self.script.append(sql)
        for text in split(sql, self.dialect) if ";" in sql else [sql]:
            self._changes.admit(statement := self._parsed(text))
            self._untouched = {}
            if sql != self._checked_merge:
                merges.refuse_double_match(self, statement, ("rowid",))
                text = values.guard(self, statement)
            with changes.rewriting_rows(self, statement, self._changes):
                self._run_to_end(text)
            values.refuse_nested_nulls(self, statement)
            self._readers.forget()  # the statement may have written files

    def database_of(self, table: Table) -> str | None:
        return self._catalog.database_of(table) if self.kind(table) else None

    def kind(self, table: Table) -> Kind | None:
        """Find a table by reading it, since duckdb_tables() would read the statistics of every table."""
        if table in self._untouched:
            return self._untouched[table]
        schema = table.schema or self.db.execute("SELECT current_schema()").fetchall()[0][0]
        where = "database_name = ? AND lower(schema_name) = lower(?) AND lower(view_name) = lower(?)"
        if self.db.execute(f"FROM duckdb_views() WHERE {where}", [LAKE, schema, table.name]).fetchall():
            return "VIEW"
        try:
            self.db.execute(f"FROM {self.quote(LAKE, schema, table.name)} LIMIT 0").fetchall()
        except duckdb.CatalogException:
            return None
        return "TABLE"

    def create_table(self, table: Table, query: str, layout: Layout) -> str:
        return layouts.create_table(self, table, query, layout)

    def repartition(self, table: Table, partitions: list[Partition]) -> None:
        present = self._catalog.partitions_of(table.schema or self.default_schema, table.name)
        layouts.repartition(self, table, present, partitions)

    def history(self) -> DuckLakeHistory:
        return self._history

    def maintain(self, request: Json) -> Json:
        assert isinstance(self._catalog, PostgresCatalog), "a local run refuses maintenance"
        return Maintenance(self, self._catalog, self._data, self.default_schema).perform(request)

    def merge(self, table: Table, query: str, columns: Iterable[str], condition: str) -> str:
        """Check the rows and return the merge. Its key is unique, so it needs no trial on a copy."""
        values.refuse_changed(self, query)
        self._checked_merge = super().merge(table, query, columns, condition)
        return self._checked_merge

    def describe_error(self, error: Exception) -> str:
        return self._catalog.masked(super().describe_error(error))
