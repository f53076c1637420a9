"""Serves the first page, which shows the caller's namespaces and what goes on in each."""

from aiohttp import web

from headrace.core.views import overview
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS
from headrace.server.errors import Refusal
from headrace.server.ui.sources import Sources, View, search_text

_MAX_ROWS = 200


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
    tasks, pipelines = [
        sources.all_in(it, name) if await sources.may_list(request, it) else [] for it in (TASKS, PIPELINES)
    ]
    rows = [
        row
        for row in overview.rows(tasks, pipelines, sources.all_in(INVOCATIONS, name))
        if text in f"{name}/{row['name']} {row['message'] or ''}".lower()
    ]
    counts = {it: sum(it in row["flags"] for row in rows) for it in overview.FLAGS}
    rows = [row for row in rows if not flag or flag in row["flags"]]
    if flag == "next":
        rows.sort(key=lambda row: row["next"])
    return web.json_response({"rows": rows[:_MAX_ROWS], "total": len(rows), "counts": counts})


VIEWS: dict[str, View] = {"overview": namespace}
