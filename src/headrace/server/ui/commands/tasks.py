"""Runs and backfills a task."""

import json
import secrets
from datetime import UTC, datetime

from aiohttp import web

from headrace.api.backfill import BackfillRequest
from headrace.api.base import Json
from headrace.api.meta import BACKFILL_ANNOTATION, RUN_ANNOTATION, Metadata
from headrace.api.problems import parse
from headrace.api.task import LakeTask
from headrace.core import names
from headrace.core.tasks import backfill
from headrace.core.tasks.following import schedule_of
from headrace.core.tasks.new_runs import id_of_request, read_request
from headrace.core.views.overview import stall_of
from headrace.kube.resources import TASKS
from headrace.server.errors import Refusal
from headrace.server.ui.commands.caller import Caller, Command, json_body


async def run(caller: Caller, request: web.Request) -> Json:
    task, text = await caller.get(TASKS, request), await _with_new_id(request)
    metadata, status = parse(Metadata, task["metadata"]), task.get("status", {})
    request_id = read_request(text).id
    if task["spec"]["triggerSpec"].get("disabled"):
        raise Refusal(409, f"{metadata.name} is disabled; set spec.triggerSpec.disabled to false")
    if (stall := stall_of(task)) and status.get("observedGeneration") == metadata.generation:
        raise Refusal(409, f"{metadata.name} is stalled: {stall}")
    earlier = metadata.annotations.get(RUN_ANNOTATION)
    if earlier and id_of_request(earlier) not in status.get("handledRunRequests", []):
        raise Refusal(409, "an earlier run request is still waiting; try again in a moment")
    # The annotation holds one request, so it must not replace one that came since the task was read.
    unchanged = {"resourceVersion": task["metadata"]["resourceVersion"]}
    await caller.client.patch(TASKS, task, {"metadata": unchanged | {"annotations": {RUN_ANNOTATION: text}}})
    return {"invocation": names.requested_name(metadata, request_id)}


async def start_backfill(caller: Caller, request: web.Request) -> Json:
    task, text = await caller.get(TASKS, request), await _with_new_id(request)
    asked, parsed = parse(BackfillRequest, json.loads(text)), parse(LakeTask, task)
    if not (schedule := schedule_of(parsed)):
        raise Refusal(409, f"{parsed.metadata.name} has no valid schedule, and so no slots")
    if not asked.cancel:
        backfill.begin(asked, schedule, datetime.now(UTC))
        if (other := parsed.status.backfill) and other.state == "RUNNING":
            raise Refusal(409, "another backfill is under way; stop it, or wait for its end")
    await caller.client.patch(TASKS, task, {"metadata": {"annotations": {BACKFILL_ANNOTATION: text}}})
    return {}


async def _with_new_id(request: web.Request) -> str:
    return json.dumps(await json_body(request) | {"id": secrets.token_hex(8)})


COMMANDS: dict[str, Command] = {"tasks/{name}/run": run, "tasks/{name}/backfill": start_backfill}
