"""Connects to SQLite or PostgreSQL. The database is opened and migrated when it is first used."""

import asyncio
import functools
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from headrace.api.base import Json
from headrace.store import postgresql
from headrace.store.progress import LostCommits, Progress
from headrace.store.schema import VERSION

P = ParamSpec("P")
T = TypeVar("T")

_MIGRATION_LOCK = 0x68656164
_HAS_WRITTEN = "has_written"


class StoreError(Exception):
    """The store cannot be used at present. The caller may try again later."""


class Database:
    def __init__(
        self,
        url: str,
        longest_pause: float = 0,
        *,
        only_reads: bool = False,
        may_write: Callable[[], bool] = lambda: True,
        on_error: Callable[[], None] = lambda: None,
        prepare: "Callable[[Database], Awaitable[None]] | None" = None,
    ) -> None:
        """`prepare` is awaited before each `run`, and `may_write` is asked before each commit.

        PostgreSQL ends a transaction that is idle for `longest_pause` seconds, so a process that is paused
        after `may_write` allowed a commit cannot make that commit much later. A standby is refused, unless
        the caller `only_reads`.
        """
        self._may_write, self._on_error, self._prepare = may_write, on_error, prepare
        self._engine = _engine(url.strip(), longest_pause, only_reads=only_reads)
        self._threads = ThreadPoolExecutor(1 if self._engine.name == "sqlite" else 4, "store")
        self._migrating, self._migrated = threading.Lock(), False
        self._progress: Progress | None = None
        self._witness: Callable[[], Awaitable[None]] | None = None
        event.listen(self._engine, "after_cursor_execute", _note_write)

    def guard(self, progress: Progress, witness: Callable[[], Awaitable[None]] | None = None) -> None:
        """From now on count the commits, and refuse a store that has lost any. Only the leader may do this.

        `witness` records the count outside the store, for the next leader.
        """
        self._progress, self._witness = progress, witness

    async def witnessed(self) -> None:
        """Return once a later leader would notice the loss of any commit so far. Raises StoreError.

        Await it before giving up something on the strength of a commit, such as a queue's message. SQLite has
        no standby that could lag, so there it returns at once.
        """
        if self._witness and self._engine.name == "postgresql":
            await self._witness()

    @property
    def address(self) -> str:
        """Return the store's URL without its user, its password and the options that name no server."""
        url = self._engine.url
        hosts = {key: value for key, value in url.query.items() if key in ("host", "port")}
        return URL.create(
            self._engine.name, None, None, url.host, url.port, url.database, hosts
        ).render_as_string()

    async def run(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Call `work` with a connection, in one transaction on one of the store's threads."""
        if self._prepare:
            await self._prepare(self)
        return await self.run_at_once(work, *args, **kwargs)

    async def run_at_once(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Do what `run` does, without waiting for `prepare`."""
        return await asyncio.wrap_future(self._threads.submit(lambda: self.transact(work, *args, **kwargs)))

    def transact(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            self._migrate()
            with self._engine.begin() as connection:
                progress, connection.info[_HAS_WRITTEN] = self._progress, False
                result = work(connection, *args, **kwargs)
                commits = (
                    progress.check(connection, has_written=connection.info[_HAS_WRITTEN]) if progress else 0
                )
                if not self._may_write():
                    raise StoreError("the store is not used until the Lease is renewed")
            if progress:
                progress.saw(commits)
            return result
        except LostCommits as error:
            self._on_error()
            raise StoreError(str(error)) from None
        except SQLAlchemyError as error:
            self._on_error()
            # The driver's own error leaves out the statement's values.
            cause = error.orig if isinstance(error, DBAPIError) else error
            raise StoreError(f"the store is unavailable: {' '.join(str(cause).split())}") from None

    def _migrate(self) -> None:
        with self._migrating:
            if self._migrated:
                return
            with self._engine.begin() as connection:
                if self._engine.name == "postgresql":
                    connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = '1min'"))
                    connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
                is_made = inspect(connection).has_table("alembic_version")
                if (
                    not is_made
                    or connection.scalar(text("SELECT version_num FROM alembic_version")) != VERSION
                ):
                    self._upgrade(connection)
            self._migrated = True

    def _upgrade(self, connection: Connection) -> None:
        from alembic import command, config, util  # it is slow to import, and seldom needed

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
        try:
            command.upgrade(settings, VERSION)
        except util.CommandError as error:
            self._on_error()
            raise StoreError(f"the store was written by a later release: {error}") from None

    def close(self) -> None:
        self._threads.shutdown()
        self._engine.dispose()


def _note_write(connection: Connection, cursor: Any, _: str, __: Any, context: Any, ___: bool) -> None:
    # With RETURNING, SQLite counts the rows only as they are fetched.
    if context.is_crud and (cursor.rowcount or cursor.description):
        connection.info[_HAS_WRITTEN] = True


def _engine(url: str, longest_pause: float, *, only_reads: bool) -> Engine:
    """Create the engine for a URL. Raises ValueError unless the URL is for PostgreSQL or SQLite."""
    if url.startswith(("postgres://", "postgresql://")):
        return postgresql.engine_for(url, longest_pause, only_reads=only_reads)
    if not url.startswith("sqlite:///"):
        raise ValueError("the store's URL must start with postgresql:// or sqlite:///")
    engine = create_engine(url)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = None  # by default the driver would run DDL outside transactions
        connection.execute("PRAGMA journal_mode=WAL")

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    return engine


@functools.cache
def _insert(dialect: str, table: Table, replaced: tuple[str, ...] = ()) -> Insert:
    """Build an INSERT that ignores a conflict, or else updates the `replaced` columns.

    It is cached because building a statement costs more than running it.
    """
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    if not replaced:
        return cast(Insert, insert.on_conflict_do_nothing())
    changes = {name: insert.excluded[name] for name in replaced}
    return cast(Insert, insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=changes))


def upsert(connection: Connection, table: Table, rows: Sequence[Json]) -> None:
    if rows:
        replaced = tuple(name for name in rows[0] if not table.c[name].primary_key)
        connection.execute(_insert(connection.dialect.name, table, replaced), rows)


def insert_new(connection: Connection, table: Table, rows: Sequence[Json]) -> None:
    if rows:
        connection.execute(_insert(connection.dialect.name, table), rows)
