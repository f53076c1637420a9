"""Serves an invocation's graph, which never changes, and its progress."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from aiohttp import web

from headrace.api.base import Json
from headrace.api.progress import ActionStatus
from headrace.core import names
from headrace.core.graphs.graph import Graph
from headrace.core.invocations.cancelling import why_not_cancel
from headrace.core.views.neighbourhood import neighbourhood
from headrace.core.views.overview import run_summary, stall_of
from headrace.core.views.timeline import timeline
from headrace.kube.cache import controller_of
from headrace.server.errors import Refusal
from headrace.server.ui import retries
from headrace.server.ui.sources import Sources, View, number

_NEIGHBOURS = 24


async def progress(sources: Sources, request: web.Request) -> web.Response:
    """Serve a run's progress. If the caller already has the current `version`, the reply says only that."""
    invocation = await sources.access.invocation(request)
    metadata, spec = invocation["metadata"], invocation["spec"]
    retry = names.restart_name(metadata["name"], metadata["uid"])
    retried_as = retry if await sources.reader.find(metadata["namespace"], retry) else None
    summary = run_summary(invocation)
    version = f"{metadata['uid']} {metadata.get('resourceVersion')} {summary['state']} {retried_as}"
    if request.query.get("version") == version:
        return web.json_response({"unchanged": True})
    graph = await sources.reader.graph(invocation)
    statuses = await sources.reader.statuses(invocation, graph)
    owner = controller_of(invocation)
    body = summary | {
        "version": version,
        "stall": None if summary["end"] else stall_of(invocation),
        "owner": owner and {"kind": owner["kind"], "name": owner["name"]},
        "file": spec.get("file") and {key: spec["file"].get(key) for key in ("pipeline", "uri", "version")},
        "whyNotCancel": None if summary["end"] else why_not_cancel(invocation),
        "args": spec.get("args", {}),
        "retriedAs": retried_as,
    }
    return web.json_response(body | await asyncio.to_thread(_actions, invocation, graph, statuses))


def _actions(invocation: Json, graph: Graph, statuses: Sequence[ActionStatus]) -> Json:
    if len(statuses) != len(graph.nodes):  # it ended before it had a graph, or the store has lost that
        return {"states": [], "notes": {}, "spans": [], "criticalPath": []}
    created = datetime.fromisoformat(invocation["metadata"]["creationTimestamp"]).timestamp()
    # A run that the first release began has neither this mark nor its programs' start times.
    has_starts = bool(invocation.get("status", {}).get("orderedByTables"))
    found = timeline(graph, statuses, created, has_starts=has_starts)
    return {
        "states": [it.state for it in statuses],
        "notes": {position: note for position, it in enumerate(statuses) if (note := _note(it))},
        "spans": found.spans,
        "criticalPath": found.critical_path,
    }


def _note(status: ActionStatus) -> str | None:
    """Return a few words for the action's box in the graph."""
    if status.resumed_from:
        return "kept"
    if status.items is not None:
        return f"{sum(it.state == 'SUCCEEDED' for it in status.items)}/{len(status.items)} items"
    if status.progress and not status.state.finished:
        return f"{status.progress.percent}%"
    return f"attempt {status.attempt_number}" if status.superseded_attempts else None


async def outline(sources: Sources, request: web.Request) -> web.Response:
    invocation = await sources.access.invocation(request)
    nodes = (await sources.reader.graph(invocation)).nodes
    namesakes = Counter(it.action.target.name for it in nodes)
    actions = [
        {"name": str(target := it.action.target), "needs": it.needs}
        | {"short": target.name if namesakes[target.name] == 1 else str(target)}
        | {"kind": f"finally {it.action.kind}" if it.final else it.action.kind}
        | ({"fansOut": True} if it.action.for_each is not None else {})
        for it in nodes
    ]
    return web.json_response({"uid": invocation["metadata"]["uid"], "actions": actions})


async def layout(sources: Sources, request: web.Request) -> web.Response:
    invocation = await sources.access.invocation(request)
    graph, centre = await sources.reader.graph(invocation), number(request, "around")
    if centre is not None and centre >= len(graph.nodes):
        raise Refusal(404, f"the invocation has no action at position {centre}")
    shown = range(len(graph.nodes)) if centre is None else neighbourhood(graph, centre, _NEIGHBOURS)
    uid = invocation["metadata"]["uid"]
    drawn = await sources.memory.run_layouts.of((uid, centre, len(shown)), [graph.nodes[it] for it in shown])
    return web.json_response(drawn | {"uid": uid, "around": centre})


VIEWS: dict[str, View] = {
    "invocations/{name}": progress,
    "invocations/{name}/outline": outline,
    "invocations/{name}/layout": layout,
    "invocations/{name}/retry-plan": retries.plan,
}
