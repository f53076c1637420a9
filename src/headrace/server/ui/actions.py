"""Serves one action of an invocation, or one item of its `forEach`, with its log and the files it left."""

import asyncio
import json
import time
from dataclasses import dataclass

from aiohttp import web

from headrace.api.base import Json
from headrace.api.meta import ATTEMPT_LABEL
from headrace.api.observed import Pod
from headrace.api.progress import ActionState, ActionStatus, UnitStatus
from headrace.api.workflow import Action
from headrace.core.attempts import jobs
from headrace.core.graphs.graph import Node
from headrace.core.programs.table_requests import table_request
from headrace.core.views.notebook_cells import cells_of
from headrace.core.work import counters, observing
from headrace.core.work.ranges import ranges
from headrace.kube.cache import pods_in
from headrace.kube.client import ApiError
from headrace.kube.resources import PODS
from headrace.pod.schemes import PREFIXES
from headrace.server.access import checked_name
from headrace.server.errors import Refusal
from headrace.server.ui.invocations import JOB_LABEL
from headrace.server.ui.sources import ForLogReaders, Sources, View, number
from headrace.sql import outline
from headrace.store import files, work

_LISTED_ITEMS = 300
_MAX_FILE_BYTES = 16 * 2**20
_LOG_LINES = 2000
_LOG_BYTES = 2**19
_URGENCY = {ActionState.FAILED: 0, ActionState.RUNNING: 1}


@dataclass(frozen=True)
class _Chosen:
    invocation: Json
    node: Node
    action: ActionStatus
    unit: UnitStatus  # the action itself, or one of its items


async def _chosen(sources: Sources, request: web.Request) -> _Chosen:
    """Return the action and item that the request names.

    If it names no item, the first that failed is chosen, or else the first that is running.
    """
    invocation = await sources.access.invocation(request)
    graph, position = await sources.reader.graph(invocation), number(request, "position") or 0
    known = position < len(graph.nodes)
    if not (found := known and await sources.reader.statuses(invocation, graph, position, position + 1)):
        raise Refusal(404, f"the invocation has no action at position {position}")
    action, index = found[0], number(request, "item")
    unit: UnitStatus = action
    if index is not None and index >= len(action.items or []):
        raise Refusal(404, f"{action.target} has no item {index}")
    if action.items:
        unit = min(action.items, key=_urgency) if index is None else action.items[index]
    return _Chosen(invocation, graph.nodes[position], action, unit)


def _urgency(unit: UnitStatus) -> int:
    return _URGENCY.get(unit.state, len(_URGENCY))


def _pod_of(sources: Sources, namespace: str, job: str | None) -> Pod | None:
    pods = pods_in(sources.caches).find(namespace, f"{ATTEMPT_LABEL}={job}")
    return next((it for it in pods if it["metadata"]["labels"].get(JOB_LABEL) == job), None)


async def detail(sources: Sources, request: web.Request) -> web.Response:
    chosen = await _chosen(sources, request)
    action, unit, definition = chosen.action, chosen.unit, chosen.node.action.to_json()
    definition.get("notebook", {}).pop("contents", None)
    items = sorted(sorted(action.items or [], key=_urgency)[:_LISTED_ITEMS], key=lambda it: it.index)
    pod = _pod_of(sources, request.match_info["namespace"], unit.job_id)
    whole = {"state": action.state, "failureReason": action.failure_reason, "counts": action.item_counts}
    return web.json_response(
        {
            "status": unit.model_copy(update={"items": None} if unit is action else {}).to_json(),
            "output": _as_text(unit.output, indent=2),
            "item": _as_text(getattr(unit, "item", None)),
            "attemptNumber": unit.attempt_number,
            "pod": pod["metadata"]["name"] if pod and jobs.is_executing(pod) else None,
            "forEach": whole if action.items else None,
            "items": [{"index": it.index, "state": it.state, "item": _as_text(it.item)} for it in items],
            "definition": definition,
            "sql": await asyncio.to_thread(_sql, chosen.node.action),
        }
    )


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
            {"name": name, "tentative": value, "accepted": accepted.get(name)}
            for name, value in sorted(counters.plain(found.tentative()).items())
        ]
    return web.json_response(body)


async def log_tail(sources: Sources, request: web.Request) -> web.Response:
    """Serve the end of a log, from the store or else from its pod."""
    namespace, job = request.match_info["namespace"], checked_name(request.match_info["name"])
    content, origin = await sources.reader.database.run(files.load_log, namespace, job), "store"
    if content is None and (pod := _pod_of(sources, namespace, job)):
        content, origin = await _pod_tail(sources, pod), "pod"
    if content is None:
        return web.json_response({"text": None})
    lines = content[-_LOG_BYTES:].decode(errors="replace").removesuffix("\n").split("\n")
    cut = len(content) > _LOG_BYTES or len(lines) > _LOG_LINES
    return web.json_response({"text": "\n".join(lines[-_LOG_LINES:]), "cut": cut, "from": origin})


async def _pod_tail(sources: Sources, pod: Pod) -> bytes | None:
    if not (container := jobs.logged_container(pod)):
        return None
    path, data = PODS.path(pod["metadata"]["namespace"], pod["metadata"]["name"], "log"), b""
    try:
        async for chunk in sources.client.stream(path, container=container, tailLines=str(_LOG_LINES + 1)):
            data = (data + chunk)[-_LOG_BYTES - 1 :]
    except ApiError as error:
        if error.code != 404:
            raise
        return None
    return data


_ACTION = "invocations/{name}/actions/{position}"
VIEWS: dict[str, View] = {
    _ACTION: detail,
    f"{_ACTION}/notebook": ForLogReaders(notebook),
    f"{_ACTION}/output": ForLogReaders(output),
    f"{_ACTION}/work": work_items,
    "logs/{name}": ForLogReaders(log_tail),
}
