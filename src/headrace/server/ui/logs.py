"""Serves the end of an attempt's log, and the rows of a failed check in it."""

import asyncio
from collections.abc import Awaitable, Callable

from aiohttp import web

from headrace.api.meta import ATTEMPT_LABEL
from headrace.api.observed import Pod
from headrace.core.attempts import jobs
from headrace.core.views.logs import as_last_drawn, failing_rows
from headrace.kube.cache import pods_in
from headrace.kube.client import ApiError, Client
from headrace.kube.logs import read_log
from headrace.kube.resources import PODS
from headrace.server.access import checked_name
from headrace.server.ui.sources import Sources
from headrace.store import files

_JOB_LABEL = "batch.kubernetes.io/job-name"
_LINES = 2000
_BYTES = 2**19

_Read = Callable[[Client, Pod, str], Awaitable[bytes]]


def pod_of(sources: Sources, namespace: str, job: str | None) -> Pod | None:
    pods = pods_in(sources.caches).find(namespace, f"{ATTEMPT_LABEL}={job}")
    return next((it for it in pods if it["metadata"]["labels"].get(_JOB_LABEL) == job), None)


async def tail(sources: Sources, request: web.Request) -> web.Response:
    content, origin = await _log(sources, request, _end_of_log)
    if content is None:
        return web.json_response({"text": None})
    written = content[-_BYTES:].decode(errors="replace").replace("\r\n", "\n").removesuffix("\n")
    lines = written.split("\n")
    shown = "\n".join(lines[-_LINES:])
    cut = len(content) > _BYTES or len(lines) > _LINES
    return web.json_response(
        {"text": as_last_drawn(shown), "cut": cut, "redrawn": "\r" in shown, "from": origin}
    )


async def rows(sources: Sources, request: web.Request) -> web.Response:
    content, _ = await _log(sources, request, read_log)
    if content is None:
        return web.json_response({"groups": None})
    return web.json_response(await asyncio.to_thread(failing_rows, content.decode(errors="replace")))


async def _log(sources: Sources, request: web.Request, read: _Read) -> tuple[bytes | None, str]:
    """Return a log from the store or else from its pod, and which of the two it came from."""
    namespace, job = request.match_info["namespace"], checked_name(request.match_info["name"])
    content = await sources.reader.database.run(files.load_log, namespace, job)
    pod = pod_of(sources, namespace, job)
    if content is not None or not (pod and (container := jobs.logged_container(pod))):
        return content, "store"
    try:
        return await read(sources.client, pod, container), "pod"
    except ApiError as error:
        if error.code != 404:
            raise
        return None, "pod"


async def _end_of_log(client: Client, pod: Pod, container: str) -> bytes:
    path, data = PODS.path(pod["metadata"]["namespace"], pod["metadata"]["name"], "log"), b""
    async for chunk in client.stream(path, container=container, tailLines=str(_LINES + 1)):
        data = (data + chunk)[-_BYTES - 1 :]
    return data
