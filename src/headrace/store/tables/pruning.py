"""Removes old versions from the index. A table keeps its latest, and all that a trigger has yet to cover."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, delete, func, select, tuple_

from headrace.store.database import Database
from headrace.store.schema import BUILDS, LAKE_TABLES, VERSIONS
from headrace.store.tables.chains import Chain

TableKey = tuple[str, str, str]  # a namespace, a lake and a name
_BATCH = 2000


async def prune(
    database: Database,
    cutoff: float,
    cursors: Mapping[TableKey, Collection[str]],
    owners: Collection[tuple[str, str]],
) -> None:
    """`cursors` has the versions at which triggers stand, and `owners` the tasks and pipelines that exist."""
    for key in await database.run(_tables):
        while await database.run(_remove_versions, key, cutoff, cursors.get(key, ())):
            pass
    await database.run(_remove_builds, cutoff, owners)


def _tables(connection: Connection) -> list[TableKey]:
    """Return the tables that have more than one version."""
    key = (LAKE_TABLES.c.namespace, LAKE_TABLES.c.lake, LAKE_TABLES.c.name)
    own = [VERSIONS.c[it.name] == it for it in key]
    first, last = (
        select(end(VERSIONS.c.number)).where(*own).scalar_subquery() for end in (func.min, func.max)
    )
    return [
        (namespace, lake, name)
        for namespace, lake, name in connection.execute(select(*key).where(first < last))
    ]


def _remove_versions(connection: Connection, key: TableKey, cutoff: float, cursors: Collection[str]) -> bool:
    """Remove some versions from the start of a chain, and return whether there may be more."""
    chain = Chain(connection, *key)
    own = chain.rows_of(VERSIONS)
    head = connection.scalars(select(func.max(VERSIONS.c.number)).where(own)).one()
    needed = min([head, *filter(None, map(chain.number_of, cursors))])
    query = select(VERSIONS.c.number, VERSIONS.c.saved).where(own, VERSIONS.c.number <= needed)
    oldest = connection.execute(query.order_by(VERSIONS.c.number).limit(_BATCH)).all()
    kept = next((number for number, saved in oldest if saved >= cutoff), oldest[-1].number)
    connection.execute(delete(VERSIONS).where(own, VERSIONS.c.number < kept))
    return len(oldest) == _BATCH and kept == oldest[-1].number


def _remove_builds(connection: Connection, cutoff: float, owners: Collection[tuple[str, str]]) -> None:
    owner = (BUILDS.c.namespace, BUILDS.c.owner)
    for key in connection.execute(select(*owner).where(BUILDS.c.saved < cutoff).distinct()).all():
        if tuple(key) not in owners:
            connection.execute(delete(BUILDS).where(tuple_(*owner) == tuple(key), BUILDS.c.saved < cutoff))
