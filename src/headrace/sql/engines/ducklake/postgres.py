"""A lake's catalog in PostgreSQL: attaching it, locking, and searching its commits.

The engine reaches PostgreSQL only through `PostgresCatalog`, so another kind of catalog needs another class.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import duckdb

from headrace.sql.engines.duckdb.engine import IGNORE_BOUNDS, LAKE
from headrace.sql.engines.ducklake import catalog, passwords
from headrace.sql.layout import Partition
from headrace.sql.model import Table
from headrace.sql.writes import marks

_ATTACHED = f"__ducklake_metadata_{LAKE}"  # DuckLake attaches PostgreSQL under this name, and hides it
_EXPIRED = "public.headrace_expired_marks"


class PostgresCatalog:
    def __init__(self, uri: str, db: duckdb.DuckDBPyConnection, literal: Callable[[str], str]) -> None:
        passwords.check(uri)
        self._uri, self._db, self._literal = uri, db, literal

    def attach(self, data: str) -> None:
        """Attach the lake whose files are in the folder `data`. The first action creates its catalog."""
        try:
            self._attach(data, create=False)
        except duckdb.InvalidInputException:
            self._db.execute(f"ATTACH {self._literal(self._uri)} AS headrace_new (TYPE postgres)")
            with self.lock(["catalog"], "headrace_new"):
                self._attach(data, create=True)
            self._db.execute("DETACH headrace_new")
        self._guard()

    @contextmanager
    def lock(self, names: Iterable[str], database: str = _ATTACHED) -> Iterator[None]:
        """Hold a lock for each name. They are taken in one order everywhere, which rules out deadlocks.

        PostgreSQL frees them when this process ends, or within a minute of its node falling silent.
        """
        keys = {int.from_bytes(hashlib.sha256(it.lower().encode()).digest()[:7], "big") for it in names}
        probes = {"idle": 20, "interval": 10, "count": 3}
        script = "".join(f"SET LOCAL tcp_keepalives_{what} = {value}; " for what, value in probes.items())
        locks = "".join(f"PERFORM pg_advisory_xact_lock({key}); " for key in sorted(keys))
        with self._db.cursor() as holder:
            holder.begin()
            holder.execute("CALL postgres_execute(?, ?)", [database, f"{script}DO $$ BEGIN {locks}END $$"])
            try:
                yield
            finally:
                holder.rollback()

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

    def _commit_tables(self) -> Iterator[str]:
        """Yield the tables that hold marks. They move from the first to the second, so none is missed."""
        yield "public.ducklake_snapshot_changes"
        if self.ask(f"SELECT to_regclass('{_EXPIRED}') IS NOT NULL")[0][0]:
            yield _EXPIRED

    def keep_marks(self, snapshots: Iterable[int]) -> None:
        """Copy the marks of snapshots that are about to expire, since a retry may still look for them."""
        columns = "snapshot_id, commit_message, commit_extra_info"
        self._db.execute(
            "CALL postgres_execute(?, ?)",
            [
                _ATTACHED,
                f"CREATE TABLE IF NOT EXISTS {_EXPIRED}"
                " (snapshot_id bigint PRIMARY KEY, commit_message text, commit_extra_info text);"
                f" GRANT SELECT ON {_EXPIRED} TO PUBLIC;"  # every role that writes the lake must find them
                f" INSERT INTO {_EXPIRED} SELECT {columns} FROM public.ducklake_snapshot_changes"
                f" WHERE commit_extra_info IS NOT NULL AND snapshot_id IN ({', '.join(map(str, snapshots))})"
                " ON CONFLICT DO NOTHING",
            ],
        )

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
                f" unnest(string_to_array(commit_extra_info::text, chr(10))) AS mark WHERE {condition}"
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
        parts = ((column, *transform.rstrip(")").partition("(")[::2]) for transform, column in found)
        return [str(Partition(column, name, int(buckets or 0))) for column, name, buckets in parts]

    def masked(self, text: str) -> str:
        """Return the text without the catalog's password."""
        return passwords.masked(text, self._uri)

    def _attach(self, data: str, *, create: bool) -> None:
        options = f"DATA_PATH {self._literal(data)}, DATA_INLINING_ROW_LIMIT 0, CREATE_IF_NOT_EXISTS {create}"
        self._db.execute(f"ATTACH {self._literal(f'ducklake:postgres:{self._uri}')} AS {LAKE} ({options})")

    def _guard(self) -> None:
        """Install the triggers if this role may. Where the files' bounds may be wrong, ignore them."""
        ((installed, may_install, outdated),) = self.ask(catalog.STATE)
        if may_install and not installed:
            with self.lock(["catalog"]):
                if not self.ask(catalog.STATE)[0][0]:
                    self._db.execute("CALL postgres_execute(?, ?)", [_ATTACHED, catalog.INSTALL])
        if outdated or not (installed or may_install):
            cause = f"{outdated} has outdated files" if outdated else "the catalog has no guards"
            print(f'Filters skip no files, because {cause}; see "A lake is damaged" in the runbook')
            self._db.execute(IGNORE_BOUNDS)

    def ask(self, query: str) -> list[Any]:
        """Run a query in PostgreSQL itself."""
        return self._db.execute("FROM postgres_query(?, ?)", [_ATTACHED, query]).fetchall()
