"""Removes old history. It uses short transactions, so that others can use the store meanwhile."""

from collections.abc import Callable, Collection
from typing import TypeVar

from sqlalchemy import Connection, Table, delete, exists, func, select, tuple_

from headrace.store.database import Database
from headrace.store.outbox import ALERT
from headrace.store.schema import (
    COUNTER_NAMES,
    GRAPHS,
    LEDGER,
    LOG_CHUNKS,
    LOGS,
    OUTBOX,
    OWNERS,
    RUNS,
    SLOTS,
    TRIGGERS,
    UNITS,
    WORK,
)

T = TypeVar("T")
Pair = tuple[str, str]  # a namespace, and a name or a digest

_BATCH = 100


async def prune(
    database: Database, cutoff: float, live_uids: Collection[str], live_digests: Collection[str]
) -> None:
    """Remove what is older than the cutoff, except what belongs to an object that still exists."""

    async def remove(how: Callable[[Connection, list[T]], None], what: list[T]) -> None:
        for start in range(0, len(what), _BATCH):
            await database.run(how, what[start : start + _BATCH])

    await remove(_remove_runs, await database.run(_expired_runs, cutoff, live_uids))
    await remove(_remove_runs, await database.run(_orphans, cutoff, live_uids))
    unused = await database.run(_unused_graphs, cutoff, live_digests)
    await remove(lambda connection, graphs: _remove_graphs(connection, graphs, cutoff), unused)
    await remove(_remove_owners, await database.run(_departed_owners, cutoff))
    await database.run(_remove_sent_alerts)


def _expired_runs(connection: Connection, cutoff: float, live_uids: Collection[str]) -> list[str]:
    old = connection.scalars(select(RUNS.c.uid).where(RUNS.c.saved < cutoff))
    return [uid for uid in old if uid not in live_uids]


def _orphans(connection: Connection, cutoff: float, live_uids: Collection[str]) -> list[str]:
    """Return the runs that left only logs or work, because they were deleted before they were archived."""

    def old_in(table: Table) -> set[str]:
        archived = exists().where(RUNS.c.uid == table.c.uid)
        return set(connection.scalars(select(table.c.uid).where(table.c.saved < cutoff, ~archived)))

    active = connection.scalars(select(WORK.c.uid).where(WORK.c.active.is_(True)))
    return list((old_in(LOGS) | old_in(WORK)).difference(live_uids, active))


def _remove_runs(connection: Connection, uids: list[str]) -> None:
    logs = select(LOGS.c.namespace, LOGS.c.job).where(LOGS.c.uid.in_(uids))
    connection.execute(delete(LOG_CHUNKS).where(tuple_(LOG_CHUNKS.c.namespace, LOG_CHUNKS.c.job).in_(logs)))
    for table in (COUNTER_NAMES, LOGS, OUTBOX, UNITS, WORK, RUNS):
        connection.execute(delete(table).where(table.c.uid.in_(uids)))


def _unused_graphs(connection: Connection, cutoff: float, live_digests: Collection[str]) -> list[Pair]:
    used = exists().where(RUNS.c.graph_digest == GRAPHS.c.digest)
    old = connection.execute(
        select(GRAPHS.c.namespace, GRAPHS.c.digest).where(GRAPHS.c.saved < cutoff, ~used)
    )
    return [(namespace, digest) for namespace, digest in old if digest not in live_digests]


def _remove_graphs(connection: Connection, graphs: list[Pair], cutoff: float) -> None:
    """Remove unused graphs.

    Their age is checked again, because a new run may have saved one since it was found.
    """
    for namespace in {namespace for namespace, _ in graphs}:
        digests = [digest for its, digest in graphs if its == namespace]
        ours = (GRAPHS.c.namespace == namespace) & GRAPHS.c.digest.in_(digests)
        connection.execute(delete(GRAPHS).where(ours, GRAPHS.c.saved < cutoff))


def _departed_owners(connection: Connection, cutoff: float) -> list[tuple[str, str, float]]:
    """Return the names that no object has had since the cutoff, and when each was last seen."""
    name, seen = (OWNERS.c.namespace, OWNERS.c.name), func.max(OWNERS.c.seen)
    rows = connection.execute(select(*name, seen).group_by(*name).having(seen < cutoff))
    return [(namespace, name, last) for namespace, name, last in rows]


def _remove_owners(connection: Connection, owners: list[tuple[str, str, float]]) -> None:
    """Remove departed owners and their slots.

    A pipeline stays on record while it has a ledger, so that a restore can still claim the ledger.
    """
    for namespace, name, last_seen in owners:
        ours = (OWNERS.c.namespace == namespace) & (OWNERS.c.name == name)
        gone = ~exists().where(ours, OWNERS.c.seen > last_seen)
        connection.execute(delete(SLOTS).where(SLOTS.c.namespace == namespace, SLOTS.c.task == name, gone))
        connection.execute(
            delete(TRIGGERS).where(TRIGGERS.c.namespace == namespace, TRIGGERS.c.task == name, gone)
        )
        has_ledger = exists().where(LEDGER.c.namespace == namespace, LEDGER.c.pipeline == name)
        connection.execute(delete(OWNERS).where(ours, OWNERS.c.seen <= last_seen, ~has_ledger))


def _remove_sent_alerts(connection: Connection) -> None:
    connection.execute(delete(OUTBOX).where(OUTBOX.c.due.is_(None), OUTBOX.c.uid.contains(ALERT)))
