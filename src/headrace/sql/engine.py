"""What an action needs from an engine, and the statements that all engines write alike."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from sqlglot import exp

from headrace.sql.layout import Layout, Partition
from headrace.sql.model import Json, Table
from headrace.sql.steps import Step
from headrace.sql.types import Type

if TYPE_CHECKING:
    from headrace.sql.versions.history import History

Kind = Literal["TABLE", "VIEW"]
Columns = dict[str, str]  # name: type, as the engine writes it
SAMPLE_ROWS = 3
_LONGEST_ROW = 2000
STAGED = "headrace_incoming"  # the temporary table that holds a query's rows


@lru_cache(maxsize=1024)
def _quoted(name: str, dialect: str) -> str:
    return exp.to_identifier(name, quoted=True).sql(dialect)


class Engine(ABC):
    """One session. Its methods take SQL in the engine's own dialect."""

    dialect: str
    default_schema: str
    has_transactions = False  # whether a failure undoes all of an action's statements
    has_one_moment = False  # whether all of an action's statements see the same clock
    can_repartition = False  # whether an existing table can get other partitions for its new files
    table_format = ""  # what follows the name and columns in CREATE TABLE

    def __init__(self, arguments: Json) -> None:
        self.arguments = arguments
        self.script: list[str] = []
        self.job_id: str | None = None
        self.warnings: list[str] = []

    def open(self) -> None:  # noqa: B027
        """Connect. `close` follows, also if this fails."""

    def start_action(self, *, only_queries: bool) -> None:  # noqa: B027
        """Note that an action's statements follow. Several actions may share one session."""

    def hand_on(self) -> None:
        """End the session in place of `close`, and leave to the next one what it can use."""
        self.close()

    @abstractmethod
    def rows(self, sql: str) -> list[Json]:
        """Run a statement with the arguments bound. It stays out of the script."""

    @abstractmethod
    def kind(self, table: Table) -> Kind | None:
        """Return what the name stands for, or None if nothing has it."""

    @abstractmethod
    def columns(self, query: str) -> Columns: ...

    def types(self, query: str) -> dict[str, Type]:
        return {name: Type(sql) for name, sql in self.columns(query).items()}

    def stored_type(self, type_: str) -> str:
        """Return the type of a new column for values of this type."""
        return type_

    def database_of(self, table: Table) -> str | None:
        """If names lose their database here, return the one that this existing table was written under."""
        return None

    def stage(self, query: str) -> str:
        """Return a query for the same rows, which may be cheaper to read several times."""
        return query

    def freeze(self, query: str) -> str:
        """Run a query once into the temporary table STAGED, and return a query for that table.

        Rows that were checked there are the rows that are written, even if the query's sources change.
        """
        self.execute(f"CREATE OR REPLACE TEMP TABLE {STAGED} AS\n{query}")
        return f"SELECT * FROM {STAGED}"

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            print(f"Warning: {message}")

    def can_partition(self, partition: Partition, type_: str) -> bool:
        return partition.suits(type_)

    def repartition(self, table: Table, partitions: list[Partition]) -> None:
        raise NotImplementedError("the engine cannot repartition")

    def count(self, query: str) -> int:
        return int(self.rows(f"SELECT COUNT(*) AS n FROM (\n{query}\n) AS found")[0]["n"])

    def head(self, query: str, limit: int) -> list[Json]:
        """Return a query's first rows in its order, as values that keep all their digits when printed."""
        return self.rows(f"SELECT * FROM (\n{query}\n) AS found LIMIT {limit}")

    def sample(self, query: str) -> list[Json]:
        """Return a few of a query's rows, and log them. Only the log may show rows, never a message."""
        rows = self.rows(f"SELECT * FROM (\n{query}\n) AS found LIMIT {SAMPLE_ROWS}")
        for row in rows:
            try:
                text = json.dumps(row, ensure_ascii=False, default=str)
            except TypeError:  # a map has keys that JSON lacks
                text = str(row)
            print(f"Found: {text[:_LONGEST_ROW]}{'…' * (len(text) > _LONGEST_ROW)}")
        return rows

    @abstractmethod
    def create_schema(self, table: Table) -> None:
        """Create a table's schema, unless it exists or another action creates it meanwhile."""

    def perform(self, step: Step) -> Json:
        """Take an action through its stages, and return its output. An engine makes its write happen once."""
        return step.run()

    def reading(self) -> AbstractContextManager[None]:
        """Group statements that only read, where that makes them cheaper. It raises nothing of its own."""
        return nullcontext()

    def history(self) -> History | None:
        """Return the lake's history, if this engine can read one. Call it once the session is open."""
        return None

    def maintain(self, request: Json) -> Json:
        raise NotImplementedError("the engine has no maintenance")

    def run_operations(self, part: str, run: Callable[[], None]) -> bool:
        """Call `run`, which executes the "pre", "main" or "post" operations, and repeat no earlier change.

        Return False if earlier attempts had finished them, in which case the session lacks what they declare.
        """
        run()
        return True

    def expect_new_table(self) -> None:  # noqa: B027
        """Note that the action found no table to add to. One that appears meanwhile must not be replaced."""

    def write(self, sql: str, mark: str) -> None:
        """Run the statement that changes an action's rows, so that `wrote` finds its mark."""
        self.execute(sql)

    def execute_in_turn(self, sql: str, name: str) -> None:
        """Run a statement that may be repeated, but not while another attempt runs the one of this name."""
        self.execute(sql)

    def wrote(self, table: Table, mark: str) -> bool:
        return False

    def execute(self, sql: str) -> None:
        self.script.append(sql)
        self.rows(sql)

    def set_variable(self, name: str, value: str, *, declare: bool) -> None:
        raise NotImplementedError("the engine runs scripts itself")

    def close(self) -> None:  # noqa: B027
        pass

    def describe_error(self, error: Exception) -> str:
        return str(error)

    def quote(self, *parts: str | None) -> str:
        return ".".join(_quoted(part, self.dialect) for part in parts if part)

    def literal(self, value: Any) -> str:
        return exp.convert(value).sql(self.dialect)

    def name(self, table: Table) -> str:
        return self.quote(table.schema, table.name)

    def listed(self, columns: Iterable[str], prefix: str = "") -> str:
        return ", ".join(prefix + self.quote(column) for column in columns)

    def comparable(self, value: str, type_: Type) -> str:
        """Return SQL for a value in a form that the engine can test for equality."""
        return value

    def row_as_json(self, alias: str) -> str:
        return f"TO_JSON_STRING({alias})"

    def create_table(self, table: Table, query: str, layout: Layout) -> str:
        """Return the SQL that creates or replaces a table with a query's rows."""
        return f"CREATE OR REPLACE TABLE {self.name(table)}{self.table_format} AS\n{query}"

    def create_view(self, table: Table, query: str) -> str:
        return f"CREATE OR REPLACE VIEW {self.name(table)} AS\n{query}"

    def insert(self, table: Table, query: str, columns: Iterable[str], condition: str = "") -> str:
        return (
            f"INSERT INTO {self.name(table)} ({self.listed(columns)})\n"
            f"SELECT {self.listed(columns, 'incoming.')} FROM (\n{query}\n) AS incoming"
            + (f"\nWHERE {condition}" if condition else "")
        )

    def delete_and_insert(self, table: Table, query: str, columns: Iterable[str], condition: str) -> str:
        """Return one merge, and so one commit. Each row enters it twice: to delete, and to be added."""
        return (
            f"MERGE INTO {self.name(table)} AS existing\nUSING (SELECT * FROM (\n{query}\n) AS found\n"
            "CROSS JOIN (SELECT TRUE AS headrace_deletes UNION ALL SELECT FALSE) AS twice) AS incoming\n"
            f"ON incoming.headrace_deletes AND {condition}\nWHEN MATCHED THEN DELETE\n"
            f"WHEN NOT MATCHED AND NOT incoming.headrace_deletes THEN INSERT ({self.listed(columns)})"
            f" VALUES ({self.listed(columns, 'incoming.')})"
        )

    def replace_rows(self, table: Table, query: str, columns: list[str], condition: str, mark: str) -> None:
        """In one commit, delete the rows that meet a condition on `existing`, and add a query's."""
        statement = (
            f"MERGE INTO {self.name(table)} AS existing\nUSING (\n{query}\n) AS incoming\nON FALSE\n"
            f"WHEN NOT MATCHED THEN INSERT ({self.listed(columns)})"
            f" VALUES ({self.listed(columns, 'incoming.')})\n"
            f"WHEN NOT MATCHED BY SOURCE AND {condition} THEN DELETE"
        )
        self.write(statement, mark)

    def merge(self, table: Table, query: str, columns: Iterable[str], condition: str) -> str:
        changes = ", ".join(f"{self.quote(column)} = incoming.{self.quote(column)}" for column in columns)
        return (
            f"MERGE INTO {self.name(table)} AS existing\nUSING (\n{query}\n) AS incoming\nON {condition}\n"
            f"WHEN MATCHED THEN UPDATE SET {changes}\n"
            f"WHEN NOT MATCHED THEN INSERT ({self.listed(columns)})"
            f" VALUES ({self.listed(columns, 'incoming.')})"
        )
