"""Reads how old the tables are that have a `freshness`."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.core.tables import writers
from headrace.core.tables.writers import Age, Writer
from headrace.store.tables import builds
from headrace.store.tables.chains import states


def ages(
    connection: Connection, namespace: str, owners: Mapping[str, Json], declaring: Collection[str]
) -> list[tuple[Writer, Age]]:
    """`owners` are the namespace's tasks and pipelines, and `declaring` those whose own spec has it."""
    found = writers.writers(builds.with_freshness(connection, namespace, declaring), owners)
    watched = {(it.build.lake, it.build.table): it for it in found if it.freshness}
    tables = states(connection, namespace, None, {name for _, name in watched if name})
    pairs = ((watched.get((it.lake, it.name)), it) for it in tables)
    return [(it, Age(table, it.freshness or "", it.freshness_column)) for it, table in pairs if it]
