"""Serves what a retry of a run would do."""

import asyncio
import json
from datetime import UTC, datetime

from aiohttp import web

from headrace.api.base import Json
from headrace.api.problems import Invalid
from headrace.core.graphs.targets import UnknownTarget
from headrace.core.invocations import restart
from headrace.core.tasks.retries import edit_warning
from headrace.core.views.retry_plan import retry_plan
from headrace.kube.cache import controller_of
from headrace.kube.resources import TASKS
from headrace.server.errors import Refusal
from headrace.server.ui.sources import Sources
from headrace.store.predecessors import last_begun


def action_names(given: object) -> list[str]:
    if not (isinstance(given, list) and all(isinstance(it, str) for it in given)):
        raise Refusal(400, "from must be a JSON list of actions' names")
    return given


def _json_or_none(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


async def plan(sources: Sources, request: web.Request) -> web.Response:
    old = await sources.access.invocation(request)
    again = action_names(_json_or_none(request.query.get("from", "[]")))
    try:
        if refusal := restart.why_not_retry(old, again):
            raise Refusal(409, refusal)
        new = restart.restart_of(old, [], datetime.now(UTC), None, again)
        begun, graph = await last_begun(sources.reader, new), await sources.reader.graph(old)

        def described() -> Json:
            resumed, _ = begun.resumed(graph, old["spec"].get("args", {}))
            return retry_plan(graph, begun.statuses, resumed, again)

        found = await asyncio.to_thread(described)
    except UnknownTarget as error:
        raise Refusal(400, f"from: {error}") from None
    except Invalid as error:
        raise Refusal(409, error.problems[0].message) from None
    if warning := edit_warning(old, await _task_of(sources, request, old)):
        found["warnings"].append(warning)
    return web.json_response(found)


async def _task_of(sources: Sources, request: web.Request, invocation: Json) -> Json | None:
    reference = controller_of(invocation) or {}
    task = sources.caches[TASKS].get(invocation["metadata"]["namespace"], reference.get("name", ""))
    is_owner = task and task["metadata"]["uid"] == reference["uid"]
    return task if is_owner and await sources.may_list(request, TASKS) else None
