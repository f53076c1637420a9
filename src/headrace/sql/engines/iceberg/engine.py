"""DuckDB on an Iceberg REST catalog. An action works on a draft, which is published once it has ended."""

from __future__ import annotations

import os
import random
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import TypeVar

import duckdb

from headrace.pod.plan import RunnerError
from headrace.sql import extensions
from headrace.sql.connection import iceberg_lake, setting
from headrace.sql.engine import Kind
from headrace.sql.engines.duckdb import limits, merges
from headrace.sql.engines.duckdb.engine import LAKE, DuckDb
from headrace.sql.engines.duckdb.statement import Statement
from headrace.sql.engines.iceberg import publishing
from headrace.sql.engines.iceberg.definitions import Definitions
from headrace.sql.engines.iceberg.draft import DATABASE, Draft
from headrace.sql.engines.iceberg.history import IcebergHistory
from headrace.sql.engines.iceberg.maintenance import Maintenance
from headrace.sql.engines.iceberg.marks import Committed
from headrace.sql.engines.iceberg.metadata import Version
from headrace.sql.engines.iceberg.rest import Catalog, Conflict
from headrace.sql.engines.iceberg.server import DraftServer
from headrace.sql.engines.iceberg.types import storable
from headrace.sql.engines.iceberg.views import VIEWS, Views
from headrace.sql.layout import Layout, Partition
from headrace.sql.model import Json, Table
from headrace.sql.steps import Step
from headrace.sql.tokens import split
from headrace.sql.writes import arranging
from headrace.sql.writes.changes import cannot_resume

T = TypeVar("T")

_TRIES = 100  # each conflict is another writer's success, so this is also how many may write at once
_OPTIONS = (
    "TYPE iceberg, AUTHORIZATION_TYPE 'none', DEFAULT_SCHEMA 'main', STAGE_CREATE_TABLES false,"
    " SKIP_CREATE_TABLE_METADATA_UPDATES true"
)
_SETTINGS = (
    "unsafe_iceberg_ignore_sort_order",  # Iceberg lets a writer ignore these three
    "ignore_target_file_size_for_partitioned_tables",
    "ignore_row_group_size_for_partitioned_tables",
)
_LISTING = re.compile(r"information_schema|duckdb_(tables|columns|views)|^\s*SHOW\b", re.IGNORECASE)


class Iceberg(DuckDb):
    extension_names = extensions.ICEBERG

    def __init__(self, connection: Mapping[str, str], arguments: Json) -> None:
        self._catalog = Catalog(connection)
        super().__init__(arguments, tuple(sorted(connection.items())))
        self.default_schema = setting(connection, "schema", "default")
        self._checked_merge = ""
        self._unattached_in: str | None = None  # the schema to enter, until DuckDB first needs the draft
        self._published: Version | None = None  # the action's only table, as the catalog has committed it
        self._history = IcebergHistory(
            self, iceberg_lake(connection), lambda: self._draft, self._draft_after_commit
        )

    def open(self) -> None:
        if self._instance.lake is None:
            self._catalog.open()
        self._start_session()
        self.new_draft([])

    def _set_up(self) -> None:
        super()._set_up()
        self.db.execute(
            "".join(f"SET GLOBAL {it} = true; " for it in _SETTINGS) + limits.settings(os.environ)
        )
        server = self._instance.held.enter_context(closing(DraftServer(Draft(self._catalog, []))))
        self._instance.left = self._catalog, server

    def _start_session(self) -> None:
        super().open()
        self._catalog, self._server = self._instance.left

    def new_draft(self, own_marks: list[str]) -> Draft:
        self._draft = self._server.draft = Draft(self._catalog, own_marks)
        self._views = Views(self, self._draft, self._rows)
        self._definitions = Definitions(self, self._server, self._views, self._run_to_end)
        self._unattached_in = self.default_schema
        return self._draft

    def _draft_after_commit(self) -> Draft:
        draft = self.new_draft([])
        if self._published:
            draft.adopt(self._published)
        return draft

    def _attach(self, schema: str) -> None:
        """Attach the draft afresh, since DuckDB remembers which tables and schemas it has found."""
        self.db.execute(f"USE memory.main; DETACH DATABASE IF EXISTS {LAKE}")
        self._send(f"ATTACH 'lake' AS {LAKE} ({_OPTIONS}, ENDPOINT {self.literal(self._server.url)})")
        self._views.enter(schema)

    def despite_conflicts(self, work: Callable[[], T]) -> T:
        written = len(self.script)
        for number in range(1, _TRIES + 1):
            try:
                return work()
            except Conflict as conflict:
                cause = str(conflict)
            print(f"Starting over, because another writer came first: {cause}")
            del self.script[written:]
            self._draft.schemas.clear()
            self._instance.close()  # with all that the last try declared
            self._new_database()
            self._start_session()
            time.sleep(random.uniform(0, min(0.05 * 2**number, 5)))
        raise RunnerError(f"gave up after {_TRIES} conflicts with other writers: {cause}")

    def perform(self, step: Step) -> Json:
        self.default_schema = step.table.schema or self.default_schema
        try:
            return self.despite_conflicts(lambda: self._try(step))
        except Committed as earlier:
            if earlier.following is None:
                raise cannot_resume("maintenance has since expired the record of the others") from None
            publishing.Publisher(self._catalog, step.marks, earlier.output, step.by).finish(earlier.following)
            return earlier.output | {"alreadyWritten": True}

    def _try(self, step: Step) -> Json:
        schemas, draft = self._draft.schemas, self.new_draft(step.marks)
        draft.schemas, own = schemas, Table(step.table.name, self.default_schema)
        draft.table(own)  # it raises Committed if the table has the mark
        output = step.run()
        if step.table.database:
            self._claim(own, step.table.database)
        # A retry of a failed assertion looks for its rows again, so it must not find this mark.
        own_marks = [f"{it}/failed" for it in step.marks] if output.get("failingRows") else step.marks
        publisher = publishing.Publisher(self._catalog, own_marks, output, step.by)
        publisher.publish(calls := publishing.calls_of(draft, own))
        if len(calls) == 1 and (metadata := publisher.committed):
            name = Table(calls[0]["name"], calls[0]["schema"])
            written = draft.table(name)
            self._published = written and Version(name, metadata, metadata, written.storage)
        return output

    def _claim(self, table: Table, database: str) -> None:
        if (version := self._draft.table(table)) and version.updates:
            version.set_properties({DATABASE: version.properties.get(DATABASE, database)})
        elif (view := self._draft.view(table)) and not view.base:
            view.properties.setdefault(DATABASE, database)

    def _in_schema(self, table: Table) -> Table:
        return Table(table.name, table.schema or self._views.current_schema())

    def _send(self, sql: str) -> duckdb.DuckDBPyConnection:
        if schema := self._unattached_in:
            self._unattached_in = None
            self.db.execute(f"ATTACH OR REPLACE ':memory:' AS {VIEWS}")
            self._attach(schema)
        try:
            return super()._send(sql)
        finally:
            if failure := self._server.failure:
                self._server.failure = None
                raise failure from None

    def _run_to_end(self, sql: str) -> None:
        if Statement(sql).word(0) != "PRAGMA":
            super()._run_to_end(sql)
            return
        # DuckDB looks a PRAGMA up in the current catalog while it holds Python's lock, which the draft needs.
        schema = self._views.current_schema()
        self.db.execute("USE memory.main")
        try:
            super()._run_to_end(sql)
        finally:
            self._views.enter(schema)

    def _resolved(self, sql: str) -> str:
        if _LISTING.search(sql):
            self._describe_all(sql)
        return self._views.resolved(super()._resolved(sql))

    def _describe_all(self, sql: str) -> None:
        """Open the tables that a listing may show. DuckDB knows a table's columns only once it has."""
        self._attach(self._views.current_schema())
        schemas = self._catalog.schemas()
        for schema in [it for it in schemas if it.lower() in sql.lower()] or schemas:
            for name in self._draft.names(schema, "tables"):
                self._rows(f"DESCRIBE {self.quote(LAKE, schema, name)}")

    def execute(self, sql: str) -> None:
        self.script.append(sql)
        for text in split(sql, self.dialect) if ";" in sql else [sql]:
            statement = self._parsed(text)
            if statement.created("VIEW"):  # it keeps the options that its files need
                statement = Statement(self._readers.rewrite(text))
            if sql != self._checked_merge:
                merges.refuse_double_match(self, statement, ("filename", "file_row_number"))
            if not self._definitions.handles(statement):
                self._run_to_end(text)
            self._readers.forget()  # the statement may have written files
            if statement.word(0) in ("CREATE", "ALTER", "DROP"):
                self._views.forget()
            if "SCHEMA" in statement.words[:2] or statement.word(0) == "USE":
                self._attach(self._views.current_schema())

    def kind(self, table: Table) -> Kind | None:
        table = self._in_schema(table)
        return "TABLE" if self._draft.table(table) else "VIEW" if self._draft.view(table) else None

    def database_of(self, table: Table) -> str | None:
        found = self._draft.table(self._in_schema(table)) or self._draft.view(self._in_schema(table))
        return found.properties.get(DATABASE) if found else None

    def create_schema(self, table: Table) -> None:
        self._draft.create_schema(table.schema or self.default_schema)

    def stored_type(self, type_: str) -> str:
        return storable(super().stored_type(type_))

    def create_table(self, table: Table, query: str, layout: Layout) -> str:
        listed = self._spelled(arranging.partitions(self, layout, query))
        clause = f" PARTITIONED BY ({listed})" * bool(listed)
        return (
            f"CREATE OR REPLACE TABLE {self.name(table)}{clause} AS\n{arranging.ordered(self, layout, query)}"
        )

    def can_partition(self, partition: Partition, type_: str) -> bool:
        return partition.suits(type_) and not (partition.buckets and type_ == "BOOLEAN")

    def repartition(self, table: Table, partitions: list[Partition]) -> None:
        version = self._draft.table(self._in_schema(table))
        assert version
        names = {it["id"]: it["name"].lower() for it in version.schema["fields"]}
        present = [(names.get(it["source-id"]), it["transform"]) for it in version.spec["fields"]]
        wanted = [
            (it.column.lower(), f"bucket[{it.buckets}]" if it.buckets else it.transform) for it in partitions
        ]
        if present != wanted:
            self.execute(f"ALTER TABLE {self.name(table)} SET PARTITIONED BY ({self._spelled(partitions)})")

    def _spelled(self, partitions: Iterable[Partition]) -> str:
        return ", ".join(it.spelled(self.quote(it.column)) for it in partitions)

    def merge(self, table: Table, query: str, columns: Iterable[str], condition: str) -> str:
        self._checked_merge = super().merge(table, query, columns, condition)  # its key is unique
        return self._checked_merge

    def history(self) -> IcebergHistory:
        return self._history

    def maintain(self, request: Json) -> Json:
        return Maintenance(self, self._catalog, self.default_schema).perform(request)

    def hand_on(self) -> None:
        """Forget the keys that the catalog vended for this action's tables, and its guard for floats."""
        self.db.execute(f"USE memory.main; DETACH DATABASE IF EXISTS {LAKE}; RESET disabled_optimizers")
        for (name,) in self.db.execute("SELECT name FROM duckdb_secrets()").fetchall():
            if name != "headrace":
                self.db.execute(f"DROP SECRET {self.quote(name)}")
        super().hand_on()
