"""A lake's catalog in PostgreSQL: attaching it, locking, and keeping the marks of expired commits."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from headrace.sql.engines.duckdb.engine import IGNORE_BOUNDS, LAKE
from headrace.sql.engines.ducklake import catalog, passwords
from headrace.sql.engines.ducklake.catalogs import ATTACHED, Catalog

_EXPIRED = "public.headrace_expired_marks"


class PostgresCatalog(Catalog):
    def __init__(self, uri: str, db: duckdb.DuckDBPyConnection, literal: Callable[[str], str]) -> None:
        passwords.check(uri)
        super().__init__(uri, db, literal)

    def attach(self, data: str) -> None:
        try:
            self._attach(data, create=False)
        except duckdb.InvalidInputException:
            self._db.execute(f"ATTACH {self._literal(self._uri)} AS headrace_new (TYPE postgres)")
            with self.lock(["catalog"], "headrace_new"):
                self._attach(data, create=True)
            self._db.execute("DETACH headrace_new")
        self._guard()

    @contextmanager
    def lock(self, names: Iterable[str], database: str = ATTACHED) -> Iterator[None]:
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

    def _commit_tables(self) -> Iterator[str]:
        """Yield the tables that hold marks. They move from the first to the second, so none is missed."""
        yield from super()._commit_tables()
        if self.ask(f"SELECT to_regclass('{_EXPIRED}') IS NOT NULL")[0][0]:
            yield _EXPIRED

    def keep_marks(self, snapshots: Iterable[int]) -> None:
        """Copy the marks of snapshots that are about to expire, since a retry may still look for them."""
        columns = "snapshot_id, commit_message, commit_extra_info"
        self._db.execute(
            "CALL postgres_execute(?, ?)",
            [
                ATTACHED,
                f"CREATE TABLE IF NOT EXISTS {_EXPIRED}"
                " (snapshot_id bigint PRIMARY KEY, commit_message text, commit_extra_info text);"
                f" GRANT SELECT ON {_EXPIRED} TO PUBLIC;"  # every role that writes the lake must find them
                f" INSERT INTO {_EXPIRED} SELECT {columns} FROM public.ducklake_snapshot_changes"
                f" WHERE commit_extra_info IS NOT NULL AND snapshot_id IN ({', '.join(map(str, snapshots))})"
                " ON CONFLICT DO NOTHING",
            ],
        )

    def masked(self, text: str) -> str:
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
                    self._db.execute("CALL postgres_execute(?, ?)", [ATTACHED, catalog.INSTALL])
        if outdated or not (installed or may_install):
            cause = f"{outdated} has outdated files" if outdated else "the catalog has no guards"
            print(f'Filters skip no files, because {cause}; see "A lake is damaged" in the runbook')
            self._db.execute(IGNORE_BOUNDS)

    def ask(self, query: str) -> list[Any]:
        return self._db.execute("FROM postgres_query(?, ?)", [ATTACHED, query]).fetchall()
