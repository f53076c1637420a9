"""Watches Jobs and pods without kopf. They make most of the events, and kopf doubles the cost of each."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing

import orjson

from headrace.api.base import Json
from headrace.kube.client import ApiError, Client, connect
from headrace.kube.resources import Resource, watched
from headrace.operator.cluster.view import Cluster

log = logging.getLogger(__name__)

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.25, 8.0
_GONE = 410  # the API server no longer has the changes since that version


async def follow(cluster: Cluster, resource: Resource, namespace: str | None) -> None:
    """Feed a cache until this is cancelled.

    A watch keeps its connection, so it has a client of its own, and many of them cannot starve other calls.
    """
    async with connect() as client:
        await _follow(cluster, client, resource, namespace)


async def _follow(cluster: Cluster, client: Client, resource: Resource, namespace: str | None) -> None:
    """A broken watch resumes after the last change that it gave."""
    version, pause = "", _SHORTEST_PAUSE
    while True:
        try:
            version = version or str(await cluster.list_again(resource, namespace))
            async with aclosing(_events(cluster, client, resource, namespace, version)) as events:
                async for event in events:
                    if event["type"] == "ERROR":
                        raise ApiError(event["object"].get("code", 0), "", event["object"].get("message", ""))
                    version, pause = event["object"]["metadata"]["resourceVersion"], _SHORTEST_PAUSE
                    if event["type"] != "BOOKMARK":
                        _take(cluster, resource, event)
        except TimeoutError:
            pause = _SHORTEST_PAUSE
            log.info("the watch of %s has been silent, and starts again", resource.plural)
        except ApiError as error:
            version = "" if error.code == _GONE else version
            log.warning("the watch of %s starts again: %s", resource.plural, error)
            pause = max(pause, error.retry_after)
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)


def _take(cluster: Cluster, resource: Resource, event: Json) -> None:
    try:
        cluster.take_event(resource, event)
    except Exception:  # one odd object must not end the watch of all the others
        log.exception("unexpected error")


async def _events(
    cluster: Cluster, client: Client, resource: Resource, namespace: str | None, version: str
) -> AsyncGenerator[Json]:
    stream = client.stream(
        resource.path(namespace),
        watch="true",
        allowWatchBookmarks="true",
        timeoutSeconds="600",
        resourceVersion=version,
        labelSelector=watched(cluster.settings.shard)[resource],
    )
    rest = b""
    async with aclosing(stream):
        while True:
            async with asyncio.timeout(cluster.settings.watch_silence_seconds):
                chunk = await anext(stream, b"")
            if not chunk:
                return
            *lines, rest = (rest + chunk).split(b"\n")
            for line in lines:
                yield orjson.loads(line)
