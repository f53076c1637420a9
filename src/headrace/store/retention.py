"""Removing old history."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, select

from headrace.store.outbox import ALERT
from headrace.store.schema import COUNTER_NAMES, GRAPHS, LOGS, OUTBOX, RUNS, UNITS, WORK


def expired_runs(connection: Connection, cutoff: float, live_uids: Collection[str]) -> list[str]:
    """A run stays for as long as its object does."""
    old = connection.scalars(select(RUNS.c.uid).where(RUNS.c.saved < cutoff))
    return [uid for uid in old if uid not in live_uids]


def remove_runs(connection: Connection, uids: Collection[str]) -> None:
    for table in (COUNTER_NAMES, OUTBOX, UNITS, WORK, RUNS):
        connection.execute(delete(table).where(table.c.uid.in_(uids)))


def remove_orphans(
    connection: Connection, cutoff: float, live_uids: Collection[str], live_digests: Collection[str]
) -> None:
    """Old logs, work and graphs that belong to no run, and alerts that were sent."""
    orphaned = (LOGS.c.saved < cutoff) & LOGS.c.uid.not_in(select(RUNS.c.uid))
    for uid in set(connection.scalars(select(LOGS.c.uid).where(orphaned))).difference(live_uids):
        connection.execute(delete(LOGS).where(LOGS.c.saved < cutoff, LOGS.c.uid == uid))
    stray = WORK.c.active.is_(False) & (WORK.c.saved < cutoff) & WORK.c.uid.not_in(select(RUNS.c.uid))
    remove_runs(connection, set(connection.scalars(select(WORK.c.uid).where(stray))).difference(live_uids))
    connection.execute(delete(OUTBOX).where(OUTBOX.c.due.is_(None), OUTBOX.c.uid.contains(ALERT)))
    used = select(RUNS.c.graph_digest).where(RUNS.c.graph_digest.is_not(None))
    unused = GRAPHS.c.digest.not_in(used) & GRAPHS.c.digest.not_in(live_digests)
    connection.execute(delete(GRAPHS).where(GRAPHS.c.saved < cutoff, unused))
