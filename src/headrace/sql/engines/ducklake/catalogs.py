"""What the engine asks of a lake's catalog, whichever database holds it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

import duckdb

from headrace.sql.engines.duckdb.engine import LAKE
from headrace.sql.layout import Partition
from headrace.sql.model import Table
from headrace.sql.writes import marks

ATTACHED = f"__ducklake_metadata_{LAKE}"  # DuckLake attaches its catalog under this name, and hides it


def partition_of(transform: str, column: str) -> Partition:
    """Read a transform as the catalog has it, such as `year` or `bucket(4)`."""
    name, _, buckets = transform.rstrip(")").partition("(")
    return Partition(column, name, int(buckets or 0))


class Catalog(ABC):
    """Its queries name the catalog's tables as `public.ducklake_…`, and hold in PostgreSQL and in DuckDB."""

    def __init__(self, uri: str, db: duckdb.DuckDBPyConnection, literal: Callable[[str], str]) -> None:
        self._uri, self._db, self._literal = uri, db, literal

    @abstractmethod
    def attach(self, data: str) -> None:
        """Attach the lake whose files are in the folder `data`. The first action creates its catalog."""

    @abstractmethod
    def lock(self, names: Iterable[str]) -> AbstractContextManager[None]:
        """Keep other writers from what these names stand for."""

    @abstractmethod
    def ask(self, query: str) -> list[Any]:
        """Run a query in the catalog's own database."""

    def before_commit(self) -> None:  # noqa: B027
        """Raise an error if the locks that this session took may no longer be held."""

    def after_commit(self) -> None:  # noqa: B027
        """Mend what DuckLake has just written to the catalog."""

    def _guard(self) -> None:  # noqa: B027
        """Protect the session from what other programs may have done to the lake."""

    def landmark(self) -> str:
        """Return a condition that the latest snapshot meets, and no other of any catalog."""
        ((snapshot, time),) = self.ask(
            "SELECT snapshot_id, CAST(snapshot_time AS text) FROM public.ducklake_snapshot"
            " ORDER BY snapshot_id DESC LIMIT 1"
        )
        return f"snapshot_id = {snapshot} AND snapshot_time = {self._literal(time)}"

    def resume(self, landmark: str) -> bool:
        """Take over a lake that an earlier session attached. Return False if it is another one by now.

        DuckLake caches by the numbers of snapshots, which a restored or rebuilt catalog uses again.
        """
        if not self.ask(f"SELECT 1 FROM public.ducklake_snapshot WHERE {landmark}"):
            return False
        self._guard()
        return True

    def masked(self, text: str) -> str:
        """Return the text without the catalog's password."""
        return text

    def _commit_tables(self) -> Iterator[str]:
        yield "public.ducklake_snapshot_changes"

    def commits_with(self, wanted: Iterable[str]) -> list[tuple[str, str]]:
        """Return the message and extra info of each commit that carries one of these marks.

        The search runs in the catalog, because DuckLake's snapshots() would fetch the lake's whole history.
        """
        condition = self.carries_any(wanted)
        return [
            found
            for commits in self._commit_tables()
            for found in self.ask(
                f"SELECT commit_message, commit_extra_info FROM {commits} WHERE {condition}"
            )
        ]

    def carries_any(self, wanted: Iterable[str]) -> str:
        """Return a condition for the commits that carry one of these marks."""
        lines = ", ".join(self._literal(marks.pack([it])) for it in wanted)
        return f"string_to_array(commit_extra_info::text, chr(10)) && ARRAY[{lines}]::text[]"

    def database_of(self, table: Table) -> str | None:
        """Return the database in the newest mark that gives the table one."""
        position = f"strpos(lower(mark), lower({self._literal(f'.{replace(table, database=None)}/')}))"
        database = f"left(mark, {position} - 1)"
        condition = f"{position} > 1"
        if not table.schema:  # its marks end like those of the tables of its name in every schema
            condition += (
                f" AND regexp_replace({database}, '.*[.]', '')"
                " NOT IN (SELECT schema_name FROM public.ducklake_schema)"
            )
        found = [
            newest
            for commits in self._commit_tables()
            for newest in self.ask(
                f"SELECT snapshot_id, {database} FROM {commits},"
                f" unnest(string_to_array(commit_extra_info::text, chr(10))) AS line(mark) WHERE {condition}"
                " ORDER BY snapshot_id DESC LIMIT 1"
            )
        ]
        return max(found)[1] if found else None

    def partitions_of(self, schema: str, table: str) -> list[str]:
        """Return a table's committed partitions in lower case, such as `year(at)` or `bucket(4, id)`."""
        found = self.ask(
            "SELECT transform, lower(column_name) FROM public.ducklake_schema AS s"
            " JOIN public.ducklake_table AS t USING (schema_id)"
            " JOIN public.ducklake_partition_info AS p USING (table_id)"
            " JOIN public.ducklake_partition_column USING (table_id, partition_id)"
            " JOIN public.ducklake_column AS c USING (table_id, column_id)"
            f" WHERE lower(schema_name) = lower({self._literal(schema)})"
            f" AND lower(table_name) = lower({self._literal(table)})"
            " AND COALESCE(s.end_snapshot, t.end_snapshot, p.end_snapshot, c.end_snapshot) IS NULL"
            " ORDER BY partition_key_index"
        )
        return [str(partition_of(*it)) for it in found]
