"""Serves the list of tables, and a table with its versions.

A table's name is no Kubernetes name, so it travels in the query, as `table`, with `connection` for its lake.
"""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

from aiohttp import web
from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.core.invocations.one_action import whole_table
from headrace.core.tables import writers
from headrace.core.tables.index import Changes, TableState, Version
from headrace.core.tables.writers import Writer
from headrace.core.views import table_list, table_versions
from headrace.core.views import tables as views
from headrace.server.errors import Refusal
from headrace.server.tables import owners_in, table_named
from headrace.server.ui.sources import Sources, View, number
from headrace.store.tables import browsing, builds
from headrace.store.tables.chains import Chain, lake_of

_VERSIONS = 10
_PLOTTED = 5000
_MOST_UNDONE = 200  # for a restore that goes further back, the partitions are not worked out


@dataclass(frozen=True)
class Subject:
    """The table that a request is about."""

    namespace: str
    table: TableState
    connection: str
    writers: list[Writer]
    owners: dict[str, Json]  # all of the namespace's tasks and pipelines

    @classmethod
    async def of(cls, sources: Sources, request: web.Request) -> "Subject":
        namespace = await sources.access.require_list(request)
        name, through = table_named(request.query.get("table", ""), request)
        owners = owners_in(sources.caches, namespace)
        try:
            table, own = await sources.reader.database.run(
                browsing.with_writers, namespace, owners, name, through
            )
        except browsing.NotFound:
            where = f"the lake of {through}" if through else f"the namespace {namespace}"
            raise Refusal(404, f"no run has used a table {name} in {where}") from None
        except browsing.Ambiguous:
            raise Refusal(400, f"several lakes have a table {name}; choose one from the list") from None
        return cls(namespace, table, through or table.connection, own, owners)

    @property
    def writing(self) -> list[Json]:
        """Return the tasks and pipelines that write it."""
        return table_list.Owners(self.owners).writing(self.table, self.writers)


async def every(sources: Sources, request: web.Request) -> web.Response:
    """Serve all the tables at once, so that the page can search them as the user types."""
    namespace = await sources.access.require_list(request)
    owners, database = owners_in(sources.caches, namespace), sources.reader.database
    tables = await database.run(browsing.existing, namespace)
    built = await database.run(builds.of_namespace, namespace)

    def reply() -> web.Response:
        found = table_list.rows(tables, writers.writers(built, owners), owners, datetime.now(UTC))
        return web.json_response({"tables": found})

    return await asyncio.to_thread(reply)


async def one(sources: Sources, request: web.Request) -> web.Response:
    it = await Subject.of(sources, request)
    table, lake = it.table, await sources.reader.database.run(lake_of, it.namespace, it.connection)
    body = table_list.Owners(it.owners).row(table, it.writers, datetime.now(UTC)) | {
        "connection": it.connection,
        "isReachable": lake == table.lake,  # the connection's Secret may name another lake by now
        "number": table.number,
        "changed": views.time_view(table.changed_at),
        "partitioning": table.partitioning,
        "columns": [{"name": name, "type": type_} for name, type_ in table.columns or []],
        "followers": [task["metadata"]["name"] for task in table_list.followers(table, it.owners)],
        "query": whole_table(table.name),
    }
    return web.json_response(body)


async def versions(sources: Sources, request: web.Request) -> web.Response:
    it, before = await Subject.of(sources, request), number(request, "before")
    found = await sources.reader.database.run(
        browsing.last_versions, it.namespace, it.table, _VERSIONS + 1, before
    )
    older = found[_VERSIONS - 1].number if len(found) > _VERSIONS else None
    return web.json_response({"versions": list(map(views.version_view, found[:_VERSIONS])), "older": older})


async def history(sources: Sources, request: web.Request) -> web.Response:
    it = await Subject.of(sources, request)
    found = await sources.reader.database.run(browsing.last_versions, it.namespace, it.table, _PLOTTED + 1)
    points = table_versions.rows_over_time(found[:_PLOTTED])
    return web.json_response({"points": points, "isCut": len(found) > _PLOTTED})


async def restore_plan(sources: Sources, request: web.Request) -> web.Response:
    it, place = await Subject.of(sources, request), number(request, "number") or 0
    if not (found := await sources.reader.database.run(_version_and_since, it, place)):
        raise Refusal(404, f"that version of {it.table.name} is no longer on record")
    followers = table_list.followers(it.table, it.owners)
    return web.json_response(table_versions.restore_plan(it.table, *found, followers))


def _version_and_since(connection: Connection, it: Subject, place: int) -> tuple[Version, Changes] | None:
    chain = Chain(connection, it.namespace, it.table.lake, it.table.name)
    if place > it.table.number or not (version := next(chain.after(place - 1, place), None)):
        return None
    if it.table.number - place > _MOST_UNDONE:
        return version, Changes(is_known=False)
    return version, Changes().add(chain.after(place, it.table.number))


VIEWS: dict[str, View] = {
    "tables": every,
    "table": one,
    "table/versions": versions,
    "table/history": history,
    "table/restore-plan": restore_plan,
}
