"""Finds the files that count as failed in a pipeline's ledger, and records which have been deleted."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, select, tuple_, update

from headrace.core.pipelines.file_versions import Sighting
from headrace.pod.marks import file_id
from headrace.store import ledger
from headrace.store.ledger import BACKLOG, Entry, Key, State
from headrace.store.schema import LEDGER


def _failed(pipeline: Key) -> ColumnElement[bool]:
    return ledger.rows_of(pipeline) & ledger.is_shown_as([State.FAILED])


def uris(connection: Connection, pipeline: Key) -> list[str]:
    return list(connection.scalars(select(LEDGER.c.uri).where(_failed(pipeline))))


def page(connection: Connection, pipeline: Key, limit: int, after: int) -> list[Entry]:
    return ledger.entries(connection, _failed(pipeline) & (LEDGER.c.id > after), limit)


def latest_run(connection: Connection, pipeline: Key) -> str | None:
    """Return the run of the newest file that counts as failed."""
    query = select(LEDGER.c.failure).where(_failed(pipeline)).order_by(LEDGER.c.id.desc()).limit(1)
    name: str | None = connection.scalar(query)
    return name


def at_stake(connection: Connection, pipeline: Key, files: Collection[str]) -> list[Entry]:
    """Return the latest version of each of these URIs, if it has failed or may still fail."""
    named = ledger.rows_of(pipeline) & LEDGER.c.file_id.in_([file_id(it) for it in files])
    states = ledger.unindexed(LEDGER).in_([*BACKLOG, State.RUNNING, State.FAILED, State.CANCELLED])
    return ledger.entries(connection, named & states & ledger.IS_LATEST, None)


def mark_deleted(connection: Connection, by_id: Mapping[int, bool]) -> None:
    for deleted in set(by_id.values()):
        rows = LEDGER.c.id.in_([identity for identity, it in by_id.items() if it == deleted])
        connection.execute(update(LEDGER).where(rows).values(deleted=deleted))


def mark_present(connection: Connection, pipeline: Key, listed: Sequence[Sighting]) -> bool:
    """Note that a listing has these versions, as it does once a delete marker is removed.

    Return whether any of them counted as deleted.
    """
    keys = [(file_id(it.uri), it.version) for it in listed]
    files = ledger.rows_of(pipeline) & LEDGER.c.file_id.in_([identity for identity, _ in keys])
    back = LEDGER.c.deleted.is_(True) & tuple_(LEDGER.c.file_id, LEDGER.c.version).in_(keys)
    return bool(connection.execute(update(LEDGER).where(files, back).values(deleted=False)).rowcount)
