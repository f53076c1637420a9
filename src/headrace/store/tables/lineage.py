"""Reads the index for `headrace lineage` and the web UI's graph.

No cost here grows with a table's versions.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, select

from headrace.api.base import Json
from headrace.core.tables import writers
from headrace.core.tables.builds import Build
from headrace.core.tables.index import TableState, Version
from headrace.core.tables.lineage import Lineage, around, gaps_in
from headrace.store.schema import CONNECTIONS, LAKE_TABLES
from headrace.store.tables import builds
from headrace.store.tables.browsing import NotFound, find
from headrace.store.tables.chains import Chain, state_of, states

SEARCHED_VERSIONS = 1000


def whole_index(
    connection: Connection, namespace: str
) -> tuple[list[TableState], list[Build], dict[str, str]]:
    """Return a namespace's tables, its builds, and the lake of each of its connections."""
    tables = select(LAKE_TABLES.c.state, LAKE_TABLES.c.doubted).where(LAKE_TABLES.c.namespace == namespace)
    lakes = select(CONNECTIONS.c.name, CONNECTIONS.c.lake).where(CONNECTIONS.c.namespace == namespace)
    return (
        [state_of(*it) for it in connection.execute(tables)],
        builds.of_namespace(connection, namespace),
        dict(connection.execute(lakes).all()),
    )


@dataclass(frozen=True)
class Loads:
    """Some versions of a table that the runs of pipelines made from files, newest first."""

    versions: list[Version]
    before: int | None  # the number from which a search for earlier ones goes on, if there may be any
    is_pruned: bool  # they are the earliest that the store has kept, but there were others


def loads(
    connection: Connection, namespace: str, lake: str, name: str, before: int | None, searched: int
) -> Loads:
    found = Chain(connection, namespace, lake, name).latest(searched + 1, before)
    has_more = len(found) > searched
    return Loads(
        [it for it in found[:searched] if it.by and it.by.file],
        found[searched - 1].number if has_more else None,
        bool(found and found[-1].parent) and not has_more and found[-1].number > 1,
    )


def lineage_of(
    connection: Connection,
    namespace: str,
    owners: Mapping[str, Json],
    name: str,
    through: str | None,
    searched: int = SEARCHED_VERSIONS,
) -> Json:
    """Return a table's lineage. For `TABLE.COLUMN`, add the queries from which the column's is worked out."""
    table, column = _table_and_column(connection, namespace, name, through)
    graph = Lineage(table.lake, writers.writers(builds.of_namespace(connection, namespace), owners), owners)
    found: Json = {"name": table.name, "lake": table.lake, "files": [], "gaps": []}
    found |= around(table.name, graph.edges, graph.readings())
    sources = dict.fromkeys([table.name, *(it["from"] for it in found["upstream"])])
    for source in sources:
        for key, entry in _files(Chain(connection, namespace, table.lake, source), graph, searched):
            found[key].append({"to": source} | entry)
    if not column:
        return found
    queries = graph.queries_of(sources | dict.fromkeys(it["to"] for it in found["downstream"]))
    used = {it for query in queries for it in (query["table"], *query["reads"])}
    known = states(connection, namespace, table.lake, used)
    columns = {it.name: [name for name, _ in it.columns or []] for it in known}
    return found | {"column": column, "queries": queries, "columns": columns}


def _table_and_column(
    connection: Connection, namespace: str, name: str, through: str | None
) -> tuple[TableState, str | None]:
    try:
        return find(connection, namespace, name, through), None
    except NotFound:
        if name.count(".") < 2:
            raise
    table_name, _, column = name.lower().rpartition(".")
    table = find(connection, namespace, table_name, through)
    if table.columns and column not in (it.lower() for it, _ in table.columns):
        raise NotFound(f"{table.name} has no column {column}")
    return table, column


def _files(chain: Chain, graph: Lineage, searched: int) -> Iterator[tuple[str, Json]]:
    """Yield a table's `files`, and under `gaps` each reason why its sources may not all be listed."""
    own, loaders = graph.builds_of(chain.name), graph.loaders_of(chain.name)
    owners = {uri: it.owner for it in own for uri in it.files}
    gaps = [(reason, it) for it in own for reason in gaps_in(it)]
    if loaders:
        found = loads(chain.connection, chain.namespace, chain.lake, chain.name, None, searched)
        owners |= {it.by.file: it.by.owner for it in found.versions if it.by}
        if found.before or found.is_pruned:
            gaps.append(("EARLIER_VERSIONS" if found.before else "PRUNED_VERSIONS", loaders[0]))
    for uri, owner in sorted(owners.items()):
        yield "files", {"uri": uri, "owner": owner or None}
    for reason, build in gaps:
        by = {"owner": build.owner or None, "action": build.action, "connection": build.connection}
        yield "gaps", {"reason": reason} | by
