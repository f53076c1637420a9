"""Runs the watches that feed the caches: kopf's, and plain ones for Jobs and pods."""

import asyncio
import itertools
from collections.abc import Iterator
from typing import Any

import kopf

from headrace.kube.resources import JOBS, PODS, Resource, watched
from headrace.operator.cluster import kopf_login
from headrace.operator.cluster.plain_watch import follow
from headrace.operator.cluster.view import Cluster

_PLAIN = {JOBS, PODS}


class _Backoffs:
    """Yields delays without end, because kopf stops watching when they run out."""

    def __iter__(self) -> Iterator[float]:
        return itertools.chain((0.5, 1, 2, 4), itertools.repeat(8))


class _NoDiffs(kopf.AnnotationsDiffBaseStorage):
    """Keeps kopf from copying every object twice for change handlers, of which the operator has none."""

    def build(self, **_: Any) -> kopf.BodyEssence:
        return {}

    def fetch(self, **_: Any) -> None:
        return None


def _settings(cluster: Cluster) -> kopf.OperatorSettings:
    silence = cluster.settings.watch_silence_seconds
    settings = kopf.OperatorSettings()
    settings.scanning.disabled = True  # it would need the right to list CRDs and namespaces
    settings.persistence.diffbase_storage = _NoDiffs()
    settings.persistence.progress_storage = kopf.MultiProgressStorage([])
    settings.posting.enabled = False
    settings.networking.error_backoffs = _Backoffs()
    settings.networking.request_timeout = 60
    # To save memory, kopf lists in chunks and drops its state for an idle object quickly.
    settings.watching.chunk_size, settings.queueing.idle_timeout = 500, 0.2
    settings.watching.connect_timeout = 15
    settings.watching.inactivity_timeout = silence
    settings.watching.server_timeout = 600
    settings.watching.client_timeout = 600 + silence
    for resource, selector in watched(cluster.settings.shard).items():
        if selector:
            settings.watching.label_selectors[resource.api_version, resource.plural] = selector
    return settings


def _register(registry: kopf.OperatorRegistry, cluster: Cluster, resource: Resource) -> None:
    @kopf.on.event(resource.api_version, resource.plural, id=resource.plural, registry=registry)
    async def feed(event: Any, **_: Any) -> None:
        cluster.take_event(resource, event)


async def watch(cluster: Cluster) -> None:
    """Feed the caches until this is cancelled, or the process is told to stop."""
    registry = kopf.OperatorRegistry()
    kopf_login.register(registry, cluster.client.login)
    for resource in cluster.caches.keys() - _PLAIN:
        _register(registry, cluster, resource)
    namespaces = cluster.settings.watch_namespaces
    async with asyncio.TaskGroup() as group:
        plain = [group.create_task(follow(cluster, it, scope)) for it in _PLAIN for scope in cluster.scopes]
        await kopf.operator(
            registry=registry,
            settings=_settings(cluster),
            standalone=True,
            # Without this kopf looks up the user's name, which an assigned user may not have.
            identity="headrace",  # type: ignore[arg-type]
            clusterwide=not namespaces,
            namespaces=namespaces,
        )
        for task in plain:
            task.cancel()
