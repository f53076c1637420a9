"""Serves the first page, which shows the caller's namespaces and what goes on in each."""

import asyncio
from datetime import UTC, datetime

from aiohttp import web

from headrace.core.tables.writers import owner_name
from headrace.core.views import overview
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS
from headrace.server.errors import Refusal
from headrace.server.ui.partial import or_outage
from headrace.server.ui.sources import Sources, View, search_text
from headrace.store.overview import read


async def namespaces(sources: Sources, request: web.Request) -> web.Response:
    user = await sources.access.caller(request)
    sources.access.require_ready()
    items = (it for resource in (TASKS, PIPELINES, INVOCATIONS) for it in sources.caches[resource].values())
    allowed = []
    for namespace in sorted({it["metadata"]["namespace"] for it in items}):
        request.match_info["namespace"] = namespace  # `Access` reads the namespace from here
        if await sources.may_list(request, INVOCATIONS):
            allowed.append(namespace)
    return web.json_response({"user": user["username"], "namespaces": allowed})


async def namespace(sources: Sources, request: web.Request) -> web.Response:
    name, text = await sources.access.require_list(request), search_text(request)
    if (flag := request.query.get("show")) and flag not in overview.FLAGS:
        raise Refusal(400, f"show must be one of {', '.join(overview.FLAGS)}")
    every = {it: sources.all_in(it, name) for it in (TASKS, PIPELINES)}
    hidden = [it for it in every if not await sources.may_list(request, it)]
    tasks, pipelines = ([] if it in hidden else items for it, items in every.items())
    invocations, search = sources.all_in(INVOCATIONS, name), overview.Search(name, text)
    wanted = await asyncio.to_thread(overview.wanted, tasks, invocations)
    owners = {owner_name(it): it for items in every.values() for it in items}
    stored, outage = await or_outage(
        sources.reader.database.run(read, name, owners, wanted, search, datetime.now(UTC))
    )
    stored = stored or overview.Stored()
    listed = await asyncio.to_thread(overview.rows, tasks, pipelines, invocations, stored)
    rows = await asyncio.to_thread(overview.found, listed, invocations, stored, search)
    gaps = {
        "outage": outage,
        "hidden": [it.kind for it in hidden],
        "hasMoreRuns": overview.has_more_runs(stored, search),
    }
    return web.json_response(overview.page(rows, flag) | gaps)


VIEWS: dict[str, View] = {"overview": namespace}
