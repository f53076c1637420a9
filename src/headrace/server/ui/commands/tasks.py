"""Runs and backfills a task. A request that repeats an `id` does nothing more, and gets the same reply."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from aiohttp import web

from headrace.api.base import Json
from headrace.api.problems import parse
from headrace.api.task import LakeTask, RunRequest
from headrace.core import names
from headrace.core.tasks import requests
from headrace.core.tasks.requests import Hindered
from headrace.kube import task_requests
from headrace.kube.resources import TASKS
from headrace.server.errors import Refusal
from headrace.server.ui.commands.caller import Caller, Command, json_body

_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.75, 1.5, 2)  # in seconds


async def _ticks() -> AsyncIterator[None]:
    yield
    for pause in _PAUSES:
        await asyncio.sleep(pause)
        yield


async def _read(caller: Caller, request: web.Request) -> tuple[LakeTask, Json]:
    task = parse(LakeTask, await caller.get(TASKS, request))
    return task, {"id": secrets.token_hex(8)} | await json_body(request)


async def run(caller: Caller, request: web.Request) -> Json:
    task, fields = await _read(caller, request)
    asked = parse(RunRequest, fields)
    try:
        task = await task_requests.submit(caller.client, task, asked, _ticks())
    except Hindered as error:
        raise Refusal(409, str(error)) from None
    if why := requests.refusal(task, asked):
        raise Refusal(409, why)
    return {"invocation": names.requested_name(task.metadata, asked.id)}


async def backfill(caller: Caller, request: web.Request) -> Json:
    """Start or stop a backfill. `schedule`, if it is given, is the one whose slots the user has seen."""
    task, fields = await _read(caller, request)
    if fields.pop("schedule", schedule := task.spec.trigger_spec.schedule) != schedule:
        raise Refusal(409, "the task's schedule has changed since its slots were listed; look at them again")
    asked = requests.read_backfill(task, fields, datetime.now(UTC))
    try:
        task = await task_requests.submit(caller.client, task, asked, _ticks())
        task = await task_requests.taken(caller.client, task, asked, _ticks())
    except Hindered as error:
        raise Refusal(409, str(error)) from None
    return {"id": asked.id, "isTaken": requests.is_taken(task, asked)}


COMMANDS: dict[str, Command] = {"tasks/{name}/run": run, "tasks/{name}/backfill": backfill}
