"""Stands in for every node: a pod runs for as long as its command says, and then ends."""

import asyncio
from datetime import UTC, datetime

from headrace.api.scalars import format_time
from headrace.kube.client import ApiError
from headrace.kube.resources import PODS, Resource
from tests.support.watching import changes


class _Status(Resource):
    def path(self, namespace, name="", subresource=""):
        return super().path(namespace, name, "status")


_POD_STATUS = _Status("v1", "pods", "Pod")


def simulated(seconds=0.0, *, fails_first=False):
    """An action's container."""
    return {"command": ["simulate", str(seconds), *["fails-first"] * fails_first]}


async def simulate_pods(client, version):
    async with asyncio.TaskGroup() as group:
        async for change, pod in changes(client, PODS, version=version):
            if change == "ADDED" and pod["spec"]["containers"][0].get("command", [""])[0] == "simulate":
                group.create_task(_live(client, pod))


async def _live(client, pod):
    _, seconds, *options = pod["spec"]["containers"][0]["command"]
    code = int("fails-first" in options and pod["metadata"]["labels"]["job-name"].endswith("-1"))
    await _report(client, pod, "Running", {"running": {"startedAt": _now()}})
    await asyncio.sleep(float(seconds))
    ending = {"exitCode": code, "reason": "Error" if code else "Completed", "finishedAt": _now()}
    await _report(client, pod, "Failed" if code else "Succeeded", {"terminated": ending})


async def _report(client, pod, phase, state):
    main = {"name": "main", "state": state, "image": "i", "imageID": "", "ready": False, "restartCount": 0}
    while True:
        try:
            return await client.patch(
                _POD_STATUS, pod, {"status": {"phase": phase, "containerStatuses": [main]}}
            )
        except ApiError as error:
            if error.code in (404, 422):  # it is gone, or has ended
                return None
            await asyncio.sleep(0.2)


def _now():
    return format_time(datetime.now(UTC))
