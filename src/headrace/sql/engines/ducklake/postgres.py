"""A lake's catalog in PostgreSQL: attaching it, locking, and keeping the marks of expired commits."""

from __future__ import annotations

import hashlib
import random
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import duckdb

from headrace.sql.engines.duckdb.engine import IGNORE_BOUNDS, LAKE
from headrace.sql.engines.ducklake import catalog, passwords
from headrace.sql.engines.ducklake.catalogs import ATTACHED, Catalog

_EXPIRED = "public.headrace_expired_marks"
_ASK = "FROM postgres_query(?, ?)"
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.4  # in seconds, between two tries for a lock
_WHILE_LOCKED = {
    "tcp_keepalives_idle": 20,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 3,
    "idle_in_transaction_session_timeout": 0,
}


class PostgresCatalog(Catalog):
    def __init__(self, uri: str, db: duckdb.DuckDBPyConnection, literal: Callable[[str], str]) -> None:
        passwords.check(uri)
        super().__init__(uri, db, literal)
        self._holders: list[tuple[duckdb.DuckDBPyConnection, str]] = []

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
        """Hold a lock for each name. All are taken or none, which rules out deadlocks.

        PostgreSQL frees them when this process ends, or within a minute of its node falling silent. They
        belong to a transaction and not to a session, so they hold through a pooler too. A writer that has to
        wait does so outside a transaction, or else waiters could take every connection of a pooler from the
        writer that they wait for.
        """
        keys = {int.from_bytes(hashlib.sha256(it.lower().encode()).digest()[:7], "big") for it in names}
        terms = [
            f"set_config('{name}', '{value}', true) IS NOT NULL" for name, value in _WHILE_LOCKED.items()
        ]
        terms += [f"pg_try_advisory_xact_lock({key})" for key in sorted(keys)]
        pause = _SHORTEST_PAUSE
        while True:
            with self._own_transaction() as holder:
                if holder.execute(_ASK, [database, f"SELECT {' AND '.join(terms)}"]).fetchall()[0][0]:
                    self._holders.append((holder, database))
                    try:
                        yield
                    finally:
                        self._holders.pop()
                    return
            time.sleep(random.uniform(0, pause := min(pause * 1.5, _LONGEST_PAUSE)))

    @contextmanager
    def _own_transaction(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._db.cursor() as cursor:
            cursor.begin()
            try:
                yield cursor
            finally:
                # If the connection has been cut, closing a cursor that is still in its transaction makes
                # DuckDB abort the process.
                with suppress(duckdb.Error):
                    cursor.rollback()

    def before_commit(self) -> None:
        """Fail if a lock's connection has been cut, since another writer may hold that lock by now."""
        for holder, database in self._holders:
            holder.execute("CALL postgres_execute(?, 'SELECT 1')", [database])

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
        return self._db.execute(_ASK, [ATTACHED, query]).fetchall()
