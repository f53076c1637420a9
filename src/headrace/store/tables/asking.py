"""Answers what runs and triggers ask of the index."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, select

from headrace.api.base import Json
from headrace.api.changes import ChangesStatus
from headrace.api.meta import Metadata
from headrace.core.names import label_value
from headrace.core.tables import probes
from headrace.core.tables.index import Changes, TableState, Version
from headrace.store.database import upsert
from headrace.store.schema import TRIGGERS
from headrace.store.tables.chains import Chain, lake_of, states


def for_probe(connection: Connection, namespace: str, name: str, tables: Collection[str]) -> Json:
    """Return what a probe on the connection of this name is told."""
    if not (lake := lake_of(connection, namespace, name)):
        return {}
    found = states(connection, namespace, lake, tables)
    return {"lake": lake, "tables": {it.name: probes.known_of(it) for it in found}}


def changes(
    connection: Connection, namespace: str, lake: str, since: Mapping[str, tuple[str, str]]
) -> dict[str, Changes | None]:
    """Return each table's changes after a version, or None unless the index has that and a second one."""
    found: dict[str, Changes | None] = {}
    for table in states(connection, namespace, lake, since):
        chain, (version, seen) = Chain(connection, namespace, lake, table.name), since[table.name]
        is_current = not table.early and (seen == table.version or seen in chain)
        found[table.name] = chain.changes(table, version) if is_current else None
    return found


def versions_by(
    connection: Connection, namespace: str, name: str, table: str, run: str, action: str
) -> list[Version]:
    chain = Chain(connection, namespace, lake_of(connection, namespace, name) or "", table)
    return [it for it in chain.made_by(run) if it.by and it.by.action == action]


@dataclass(frozen=True)
class Position:
    """Where a trigger stands in a table. Without a lake and a version, it stands nowhere yet."""

    connection: str
    table: str
    lake: str | None = None
    version: str | None = None
    number: int | None = None


def since(
    connection: Connection, namespace: str, at: Position, owner: str
) -> tuple[TableState | None, Changes | None]:
    """Return a table, and its changes after a position, if the index has them. `owner`'s own do not count."""
    lake = lake_of(connection, namespace, at.connection)
    table = next(iter(states(connection, namespace, lake, [at.table])), None) if lake else None
    if not table or table.version is None:
        return None, None
    if at.version is None or at.lake != lake:
        return table, Changes()
    found = Chain(connection, namespace, table.lake, at.table).changes(table, at.version, at.number, owner)
    return table, found if found and found.is_known else None


def keep_trigger(connection: Connection, task: Metadata, state: ChangesStatus | None) -> ChangesStatus | None:
    """Save a task's stored status. If the task is restored and the store has a later one, return that."""
    key = {"namespace": task.namespace, "task": label_value(task.name)}
    query = select(TRIGGERS).filter_by(**key).where(TRIGGERS.c.uid == label_value(task.first_uid))
    saved = connection.scalar(query.with_only_columns(TRIGGERS.c.sequence)) or 0
    if saved > (state.sequence if state else 0) and task.first_uid != task.uid:
        return ChangesStatus.model_validate_json(
            connection.scalars(query.with_only_columns(TRIGGERS.c.state)).one()
        )
    if state and saved != state.sequence:
        row = {
            "uid": label_value(task.first_uid),
            "sequence": state.sequence,
            "state": state.model_dump_json(exclude_defaults=True),
        }
        upsert(connection, TRIGGERS, [key | row])
    return None
