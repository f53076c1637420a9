"""Serves the graph of a namespace's tables, from raw files to readers, and the graph of one column."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import cast, get_args

from aiohttp import web

from headrace.api.base import Json
from headrace.core.tables.column_trace import ANY, Column, ColumnTrace
from headrace.core.tables.definitions import digest
from headrace.core.views import lineage_graph
from headrace.core.views.lineage_boxes import Atlas
from headrace.core.views.lineage_graph import Box, Graph, Scope
from headrace.core.views.tables import version_view
from headrace.server.errors import Refusal
from headrace.server.tables import owners_in
from headrace.server.ui.sources import Sources, View, number, search_text
from headrace.store.tables import lineage as stored

_MATCHES = 8
_NEIGHBOURS = 20
_FILES = 20
_SEARCHED_VERSIONS = 200


async def _atlas(sources: Sources, request: web.Request) -> Atlas:
    """A caller needs the same right as for `headrace lineage`."""
    namespace, atlases = await sources.access.require_list(request), sources.memory.atlases
    if not (reading := atlases.get(namespace)):
        reading = atlases[namespace] = asyncio.ensure_future(_read_atlas(sources, namespace))
    return await asyncio.shield(reading)


async def _read_atlas(sources: Sources, namespace: str) -> Atlas:
    index = await sources.reader.database.run(stored.whole_index, namespace)
    owners = owners_in(sources.caches, namespace)
    return await asyncio.to_thread(Atlas, *index, owners, datetime.now(UTC))


class _SeveralLakes(Refusal):
    def __init__(self, boxes: list[Box]) -> None:
        super().__init__(400, f"several lakes have {boxes[0].name}; choose one by its connection")
        self.boxes = boxes


def _named_table(atlas: Atlas, request: web.Request) -> Box:
    name = request.query.get("table", "")
    if not (found := atlas.named(name, request.query.get("connection"))):
        raise Refusal(404, f"no run has used a table {name[:200]}, or it has been dropped")
    if len(found) > 1:
        raise _SeveralLakes(found)
    return found[0]


@dataclass(frozen=True)
class _Subject:
    """The graph that a request asks about, and the table or column in it."""

    graph: Graph
    centre: int | None = None
    is_tracing: bool = False  # the column leads further than has been worked out so far


async def _subject(sources: Sources, atlas: Atlas, request: web.Request) -> _Subject:
    if "table" not in request.query:
        return _Subject(atlas.graph)
    table = _named_table(atlas, request)
    if not (column := request.query.get("column", "").lower()):
        return _Subject(atlas.graph, atlas.graph.positions[table.id])
    lineage, columns = atlas.lakes[table.lake], atlas.columns_in(table.lake)
    if (known := columns.get(table.name)) and column not in (ANY, *map(str.lower, known)):
        raise Refusal(404, f"{table.name} has no column {column[:200]}")
    trace = ColumnTrace(Column(table.name, column), lineage.queries_of(lineage.writers), columns)
    is_whole = await sources.memory.traces.make(request.match_info["namespace"], trace)
    return _Subject(
        await asyncio.to_thread(lineage_graph.of_column, table.lake, lineage, trace), 0, not is_whole
    )


async def graph(sources: Sources, request: web.Request) -> web.Response:
    """Serve a scope's boxes and their layout. If the caller has this `version`, the reply says only that."""
    atlas, scope = await _atlas(sources, request), request.query.get("scope")
    if scope not in (None, *get_args(Scope)):
        raise Refusal(400, f"scope must be one of {', '.join(get_args(Scope))}")
    try:
        subject = await _subject(sources, atlas, request)
    except _SeveralLakes as several:
        return web.json_response({"namesakes": list(map(atlas.brief, several.boxes))})
    asked = "near" if subject.is_tracing else cast(Scope | None, scope)
    body, placed = await asyncio.to_thread(_drawn, atlas, subject, asked)
    if request.query.get("version") == body["version"]:
        return web.json_response({"unchanged": True})
    layouts = sources.memory.small_layouts if len(placed) <= 100 else sources.memory.large_layouts
    return web.json_response(body | {"layout": await layouts.of(body["shape"], placed)})


def _drawn(atlas: Atlas, subject: _Subject, asked: Scope | None) -> tuple[Json, list[lineage_graph.Placed]]:
    graph, centre = subject.graph, subject.centre
    scope, shown = graph.shown(centre, asked)
    full, placed = set(shown) if centre is None else graph.lineage_of(centre), graph.placed(shown)
    hidden, boxes = full - set(shown), []
    for position, own in zip(shown, placed, strict=True):
        sides = (graph.needs[position], graph.dependents[position])
        boxes.append(
            atlas.brief(graph.boxes[position])
            | {
                "needs": own.needs,
                "assumed": [it for it in own.needs if graph.is_assumed[shown[it], position]],
            }
            | {"hidden": [len(hidden.intersection(it)) for it in sides], "isOutside": position not in full}
        )
    body = {
        "scope": scope,
        "boxes": boxes,
        "centre": None if centre is None else shown.index(centre),
        "size": len(full),
        "isTracing": subject.is_tracing,
        "shape": digest([it.needs for it in placed]),
    }
    return body | {"version": digest(body)}, placed


async def box(sources: Sources, request: web.Request) -> web.Response:
    atlas = await _atlas(sources, request)
    graph = (await _subject(sources, atlas, request)).graph
    if (position := graph.positions.get(request.query.get("id", ""))) is None:
        raise Refusal(404, "it is no longer part of this lineage")
    most = None if "all" in request.query else _NEIGHBOURS
    return web.json_response(await asyncio.to_thread(atlas.detail, graph, position, most))


async def search(sources: Sources, request: web.Request) -> web.Response:
    atlas = await _atlas(sources, request)
    found = atlas.graph.matching(search_text(request))
    return web.json_response({"boxes": list(map(atlas.brief, found[:_MATCHES])), "count": len(found)})


async def files(sources: Sources, request: web.Request) -> web.Response:
    """Serve a page of the files that were loaded into a table, newest first."""
    atlas = await _atlas(sources, request)
    table, namespace = _named_table(atlas, request), request.match_info["namespace"]
    found = await sources.reader.database.run(
        stored.loads, namespace, table.lake, table.name, number(request, "before"), _SEARCHED_VERSIONS
    )
    listed = found.versions[:_FILES]
    before = listed[-1].number if len(found.versions) > _FILES else found.before
    return web.json_response(
        {
            "files": [version_view(it) | {"owner": it.by and atlas.owner(it.by.owner)} for it in listed],
            "before": before,
            "isPruned": found.is_pruned and not before,
        }
    )


VIEWS: dict[str, View] = {
    "lineage": graph,
    "lineage/box": box,
    "lineage/search": search,
    "lineage/files": files,
}
