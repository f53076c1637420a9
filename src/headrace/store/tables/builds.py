"""Keeps the last write of each action."""

import json
from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, select

from headrace.core.tables.builds import Build
from headrace.core.tables.definitions import digest
from headrace.store.database import upsert
from headrace.store.schema import BUILDS, CONNECTIONS, SET_ASIDE


def save(connection: Connection, namespace: str, build: Build) -> None:
    key = digest(build.action, build.connection, *["reads"] * build.only_reads)
    row = {"namespace": namespace, "owner": build.owner, "key": key}
    record = build.model_dump_json(exclude_defaults=True)
    upsert(
        connection,
        BUILDS,
        [row | {"has_freshness": bool(build.freshness), "saved": build.time, "record": record}],
    )


def _load(connection: Connection, namespace: str, *conditions: ColumnElement[bool]) -> list[Build]:
    query = (
        select(BUILDS.c.record).where(BUILDS.c.namespace == namespace, *conditions).order_by(BUILDS.c.saved)
    )
    found = list(map(Build.model_validate_json, connection.scalars(query)))
    lakes = select(CONNECTIONS.c.name, CONNECTIONS.c.lake).where(CONNECTIONS.c.namespace == namespace)
    known = dict(connection.execute(lakes).all()) if any(not it.lake for it in found) else {}
    for build in found:
        build.lake = build.lake or known.get(build.connection, "")
    return found


def of_namespace(connection: Connection, namespace: str) -> list[Build]:
    """Return all builds, oldest first."""
    return _load(connection, namespace)


def naming(connection: Connection, namespace: str, table: str) -> list[Build]:
    """Return the builds that read or wrote a table of this name, and perhaps others, oldest first."""
    key = json.dumps(table, ensure_ascii=False)
    return _load(connection, namespace, BUILDS.c.record.contains(key, autoescape=True))


def of_owner(connection: Connection, namespace: str, owner: str) -> list[Build]:
    return _load(connection, namespace, BUILDS.c.owner == owner)


def with_freshness(connection: Connection, namespace: str, owners: Collection[str]) -> list[Build]:
    """Return the builds that had `freshness`, and all of these owners, which may have been edited since."""
    return _load(connection, namespace, BUILDS.c.has_freshness | BUILDS.c.owner.in_(owners))


def namespaces_with_freshness(connection: Connection) -> list[str]:
    query = select(BUILDS.c.namespace).where(BUILDS.c.has_freshness, ~BUILDS.c.namespace.contains(SET_ASIDE))
    return list(connection.scalars(query.distinct()))
