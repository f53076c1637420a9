"""Leaves a request for a run or a backfill on a task, and waits for the operator to take it.

The caller's `ticks` pace each wait, and end it.
"""

import json
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from headrace.api.backfill import BackfillRequest
from headrace.api.base import Json
from headrace.api.meta import RUN_ANNOTATION
from headrace.api.problems import parse
from headrace.api.task import LakeTask
from headrace.core.tasks import requests
from headrace.core.tasks.requests import Hindered, Request
from headrace.kube.client import ApiError, Client
from headrace.kube.resources import TASKS

EARLIER_WAITS = "an earlier request is still waiting, so this one was not made"


async def _read(client: Client, task: LakeTask) -> Json:
    if not (current := await client.get(TASKS, task.metadata.namespace, task.metadata.name)):
        raise Hindered(f"{task.metadata.name} has been deleted")
    return current


async def submit(client: Client, task: LakeTask, request: Request, ticks: AsyncIterator[None]) -> LakeTask:
    """Annotate the task with a request, unless it has had that one, and return the task.

    Raises Invalid or Hindered. An annotation holds one request, so a run's waits until the one before has
    been taken.
    """
    annotation = requests.annotation_for(request)
    async for _ in ticks:
        task = parse(LakeTask, current := await _read(client, task))
        if requests.is_made(task, request):
            return task
        requests.check(task, request, datetime.now(UTC))
        if annotation == RUN_ANNOTATION and requests.waiting(task, annotation):
            continue
        unchanged = {"resourceVersion": current["metadata"]["resourceVersion"]}
        changes = {"metadata": unchanged | {"annotations": {annotation: json.dumps(request.to_json())}}}
        try:
            return parse(LakeTask, await client.patch(TASKS, current, changes))
        except ApiError as error:
            if error.code != 409:
                raise
    raise Hindered(EARLIER_WAITS)


async def taken(
    client: Client, task: LakeTask, request: BackfillRequest, ticks: AsyncIterator[None]
) -> LakeTask:
    """Return the task once the operator has taken the request, or `ticks` has ended. Raises Hindered."""
    async for _ in ticks:
        task = parse(LakeTask, await _read(client, task))
        if requests.is_taken(task, request):
            # A stop is refused only if nothing is under way, which is what it asked for.
            if not request.cancel and (why := requests.refusal(task, request)):
                raise Hindered(why)
            break
        if not requests.is_made(task, request):
            raise Hindered("another request replaced this one before it was taken")
        if not request.cancel and (why := requests.hindrance(task)):
            raise Hindered(f"the request stands, but {why}")
    return task
