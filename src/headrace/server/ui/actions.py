"""Serves one action of an invocation, or one item of its `forEach`, with the files it left."""

import asyncio
import json
import time
from dataclasses import dataclass

from aiohttp import web

from headrace.api.base import Json
from headrace.api.progress import ActionState, ActionStatus, ItemStatus, UnitStatus
from headrace.api.workflow import Action
from headrace.core.attempts import jobs
from headrace.core.graphs.graph import Node
from headrace.core.invocations import outcomes
from headrace.core.programs.table_requests import table_request
from headrace.core.views import items
from headrace.core.views.gauges import gauges
from headrace.core.views.logs import has_failing_rows
from headrace.core.views.notebook_cells import cells_of
from headrace.core.views.usage import memory_text
from headrace.core.work import counters, observing
from headrace.core.work.ranges import ranges
from headrace.pod.schemes import PREFIXES
from headrace.server.errors import Refusal
from headrace.server.ui import logs
from headrace.server.ui.sources import ForLogReaders, Sources, View, number
from headrace.sql import outline
from headrace.store import work

_MAX_FILE_BYTES = 16 * 2**20


@dataclass(frozen=True)
class _Chosen:
    invocation: Json
    node: Node
    action: ActionStatus
    unit: UnitStatus  # the action itself, or one of its items


async def _chosen(sources: Sources, request: web.Request) -> _Chosen:
    """Return the action and item that the request names.

    An action whose items are not known yet stands for each of them, so that a link to one can wait for it.
    """
    invocation = await sources.access.invocation(request)
    graph, position = await sources.reader.graph(invocation), number(request, "position") or 0
    known = position < len(graph.nodes)
    if not (found := known and await sources.reader.statuses(invocation, graph, position, position + 1)):
        raise Refusal(404, f"the invocation has no action at position {position}")
    node, action, index = graph.nodes[position], found[0], number(request, "item")
    if action.items is None and node.action.for_each is not None:
        index = None
    if index is not None and index >= len(action.items or []):
        raise Refusal(404, f"{action.target} has no item {index}")
    unit: UnitStatus = action
    if action.items:
        unit = items.most_urgent(action.items, _item_state(request)) if index is None else action.items[index]
    return _Chosen(invocation, node, action, unit)


def _item_state(request: web.Request) -> str | None:
    if (state := request.query.get("items")) and state not in ActionState.__members__:
        raise Refusal(400, f"items must be one of {', '.join(ActionState)}")
    return state or None


async def detail(sources: Sources, request: web.Request) -> web.Response:
    chosen = await _chosen(sources, request)
    action, unit, definition = chosen.action, chosen.unit, chosen.node.action.to_json()
    definition.get("notebook", {}).pop("contents", None)
    resolved = {"resolved": unit.resolved.to_json()} if unit.resolved else {}
    pod = logs.pod_of(sources, request.match_info["namespace"], unit.job_id)
    return web.json_response(
        {
            "status": unit.model_copy(update={"items": None} if unit is action else {}).to_json(),
            "output": _as_text(unit.output, indent=2),
            "item": _as_text(getattr(unit, "item", None)),
            "attemptNumber": unit.attempt_number,
            "pod": pod["metadata"]["name"] if pod and jobs.is_executing(pod) else None,
            "forEach": _fan_out(action, unit, _item_state(request)),
            "whyRun": action.why_run,
            "race": action.race,
            "connection": chosen.node.action.lake_connection,
            "hasFailingRows": has_failing_rows(unit),
            "gauges": gauges(unit.usage),
            "peaks": _peaks(unit),
            "definition": definition,
            "definitionText": _as_text(definition | resolved, indent=2),
            "sql": await asyncio.to_thread(_sql, chosen.node.action),
        }
    )


def _peaks(unit: UnitStatus) -> dict[str, str]:
    """Return the peak memory of each attempt that was measured, by its Job."""
    used = {it.job_id: it.usage for it in unit.superseded_attempts} | {unit.job_id or "": unit.usage}
    return {job: memory_text(it) for job, it in used.items() if it and it.measure}


def _fan_out(action: ActionStatus, chosen: UnitStatus, state: str | None) -> Json | None:
    if not (action.items and isinstance(chosen, ItemStatus)):
        return None
    listing = items.listing(action.items, state, chosen.index)
    return {
        "counts": outcomes.count(action.items),
        "pages": listing.pages,
        "items": [{"index": it.index, "state": it.state, "item": _as_text(it.item)} for it in listing.items],
    }


def _as_text(value: object, indent: int | None = None) -> str | None:
    """Return a value as JSON text.

    If the browser parsed it, it would round long integers and show 5.0 as 5.
    """
    separators = None if indent else (",", ":")
    return (
        None if value is None else json.dumps(value, indent=indent, separators=separators, ensure_ascii=False)
    )


def _sql(action: Action) -> str | None:
    if (action.sql or action.data_preparation) and (request := table_request(action)):
        return outline.sql_script(request)
    return action.spark.sql_script if action.spark else None


async def _left_in_storage(sources: Sources, request: web.Request, field: str, suffix: str) -> bytes:
    """Read a file that the attempt left in storage.

    The URI comes from the pod and is not trusted, so it must end in that attempt's own name.
    """
    namespace, unit = request.match_info["namespace"], (await _chosen(sources, request)).unit
    uri: str = getattr(unit, field) or ""
    if not (uri.startswith(PREFIXES) and uri.endswith(f"/{unit.job_id}{suffix}")):
        raise Refusal(404, f"the attempt left no {suffix} file in storage")
    return await sources.lake.read(namespace, uri, _MAX_FILE_BYTES)


async def notebook(sources: Sources, request: web.Request) -> web.Response:
    content = await _left_in_storage(sources, request, "executed_notebook_uri", ".ipynb")
    try:
        return web.json_response({"cells": await asyncio.to_thread(cells_of, content)})
    except ValueError as error:
        raise Refusal(409, f"the executed notebook cannot be read: {error}") from None


async def output(sources: Sources, request: web.Request) -> web.Response:
    content = await _left_in_storage(sources, request, "output_uri", ".json")
    return web.json_response({"text": content.decode(errors="replace")})


async def work_items(sources: Sources, request: web.Request) -> web.Response:
    chosen, now = await _chosen(sources, request), time.time()
    if not (parallel := chosen.node.action.parallel):
        raise Refusal(404, f"{chosen.action.target} is not splittable: it has no `parallel`")
    unit, ran_in = chosen.unit, chosen.invocation
    if unit.resumed_from:
        ran_in = await sources.reader.find(request.match_info["namespace"], unit.resumed_from) or ran_in
    found = await sources.reader.database.run(work.named, ran_in["metadata"]["uid"], unit.job_id or "")
    body: Json = {"parallel": parallel.to_json(), "workers": parallel.workers, "state": unit.state}
    body |= {"message": unit.failure_reason or unit.message, "ranges": [], "counters": []}
    if found:
        accepted = counters.plain(found.totals)
        body["progress"] = observing.progress(found, now).to_json()
        body["ranges"] = ranges(found, now)
        body["counters"] = [
            {"name": name, "tentative": _as_text(value), "accepted": _as_text(accepted.get(name))}
            for name, value in sorted(counters.plain(found.tentative()).items())
        ]
    return web.json_response(body)


_ACTION = "invocations/{name}/actions/{position}"
VIEWS: dict[str, View] = {
    _ACTION: detail,
    f"{_ACTION}/notebook": ForLogReaders(notebook),
    f"{_ACTION}/output": ForLogReaders(output),
    f"{_ACTION}/work": work_items,
    "logs/{name}": ForLogReaders(logs.tail),
    "logs/{name}/rows": ForLogReaders(logs.rows),
}
