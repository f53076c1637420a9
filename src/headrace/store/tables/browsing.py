"""Reads the index for `headrace tables` and the web UI.

No cost here grows with a table's versions.
"""

import json
from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection, select, tuple_

from headrace.api.base import Json
from headrace.core.tables import lineage, writers
from headrace.core.tables.index import TableState, Version
from headrace.core.tables.writers import Writer
from headrace.core.views import tables as views
from headrace.store.schema import LAKE_TABLES, RUNS
from headrace.store.tables import builds
from headrace.store.tables.chains import Chain, lake_of, state_of, states

_MOST_ALIKE = 100


class NotFound(Exception):
    pass


class Ambiguous(Exception):
    pass


def page(
    connection: Connection,
    namespace: str,
    owners: Mapping[str, Json],
    now: datetime,
    after: tuple[str, str],
    limit: int,
) -> list[Json]:
    """Return the tables that exist, by name and lake."""
    key, found = tuple_(LAKE_TABLES.c.name, LAKE_TABLES.c.lake), list[TableState]()
    query = select(LAKE_TABLES.c.state, LAKE_TABLES.c.doubted).where(LAKE_TABLES.c.namespace == namespace)
    query = query.order_by(LAKE_TABLES.c.name, LAKE_TABLES.c.lake).limit(limit)
    while len(found) < limit and (rows := connection.execute(query.where(key > after)).all()):
        tables = [state_of(*it) for it in rows]
        found += [it for it in tables if it.kind != "ABSENT"]
        after = tables[-1].name, tables[-1].lake
    by_table = lineage.by_table(writers.writers(builds.of_namespace(connection, namespace), owners))
    return [views.summary(it, by_table.get((it.lake, it.name), []), owners, now) for it in found[:limit]]


def existing(connection: Connection, namespace: str) -> list[TableState]:
    """Return all of a namespace's tables that have not been dropped, by name and lake."""
    query = select(LAKE_TABLES.c.state, LAKE_TABLES.c.doubted).where(LAKE_TABLES.c.namespace == namespace)
    tables = [state_of(*it) for it in connection.execute(query)]
    return sorted((it for it in tables if it.kind != "ABSENT"), key=lambda it: (it.name, it.lake))


def find(connection: Connection, namespace: str, name: str, through: str | None) -> TableState:
    lake = (lake_of(connection, namespace, through) or "") if through else None
    found = [it for it in states(connection, namespace, lake, [name.lower()]) if it.version != ""]
    if len(found) > 1:
        raise Ambiguous(
            f"several lakes have {name};"
            f" choose with --connection {' or '.join(sorted(it.connection for it in found))}"
        )
    if not found:
        raise NotFound(f"no run has used a table {name}; give its schema too, or look for it with --refresh")
    return found[0]


def one(
    connection: Connection,
    namespace: str,
    owners: Mapping[str, Json],
    now: datetime,
    name: str,
    through: str | None,
    before: int | None,
    limit: int,
) -> Json:
    """Return a table with its last versions. `through` is a connection to its lake."""
    table, own = with_writers(connection, namespace, owners, name, through)
    versions = last_versions(connection, namespace, table, limit, before)
    return views.summary(table, own, owners, now) | views.detail(table, versions)


def with_writers(
    connection: Connection, namespace: str, owners: Mapping[str, Json], name: str, through: str | None
) -> tuple[TableState, list[Writer]]:
    table = find(connection, namespace, name, through)
    by_table = lineage.by_table(writers.writers(builds.naming(connection, namespace, table.name), owners))
    return table, by_table.get((table.lake, table.name), [])


def last_versions(
    connection: Connection, namespace: str, table: TableState, limit: int, before: int | None = None
) -> list[Version]:
    """Return a table's versions, newest first. The state before it was first created is not one."""
    return [
        it for it in Chain(connection, namespace, table.lake, table.name).latest(limit, before) if it.version
    ]


def run_of_partition(connection: Connection, namespace: str, task: str, partition: str) -> Json | None:
    """Return the summary of the last stored run of a task's partition. `task` is the value of its label."""
    field = json.dumps({"partition": partition})[1:-1]
    query = select(RUNS.c.summary).where(RUNS.c.namespace == namespace, RUNS.c.task == task)
    query = query.where(RUNS.c.summary.contains(field, autoescape=True)).order_by(RUNS.c.created.desc())
    # SQLite's LIKE ignores case, so the match is checked again.
    found = map(json.loads, connection.scalars(query.limit(_MOST_ALIKE)).all())
    return next((it for it in found if it["spec"].get("cause", {}).get("partition") == partition), None)
