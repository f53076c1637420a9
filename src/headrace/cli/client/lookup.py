"""Finds the object that a name on the command line stands for."""

from __future__ import annotations

from collections.abc import AsyncIterator
from functools import cache
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.invocation import state_of
from headrace.api.meta import PIPELINE_LABEL, TASK_LABEL
from headrace.cli.options import BadInput
from headrace.core.names import label_value
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS, Resource

if TYPE_CHECKING:
    from headrace.cli.client.server import Server
    from headrace.kube.client import Client

OWNERS = {TASKS: TASK_LABEL, PIPELINES: PIPELINE_LABEL}
_KINDS = {
    word: resource
    for resource, words in ((TASKS, "task lt"), (INVOCATIONS, "invocation wfi"), (PIPELINES, "hpl"))
    for stem in (*words.split(), resource.kind.lower())
    for word in (stem, f"{stem}s")
}


def _split(name: str) -> tuple[Resource | None, str]:
    """Split `task/NAME`, `pipeline/NAME` or `invocation/NAME` into a resource and a name.

    kubectl's spellings of the kinds work too. A bare name has no resource.
    """
    kind, _, bare = name.rpartition("/")
    word = kind.lower().partition(".")[0]
    if not bare or (kind and word not in _KINDS):
        raise BadInput(f"{name!r} is not NAME, task/NAME, pipeline/NAME or invocation/NAME")
    return _KINDS.get(word), bare


async def require(client: Client, resource: Resource, name: str) -> Json:
    kind, bare = _split(name)
    if kind in (None, resource) and (item := await client.get(resource, client.namespace, bare)):
        return item
    raise BadInput(f"there is no {resource.kind} {name} in the namespace {client.namespace}")


async def invocations_named(client: Client, name: str) -> list[Json]:
    """Return the invocation of that name, or else the runs of that task or pipeline, oldest first."""
    kind, bare = _split(name)
    if kind not in OWNERS and (invocation := await client.get(INVOCATIONS, client.namespace, bare)):
        return [invocation]
    for owner, label in OWNERS.items():
        if kind in (None, owner) and await client.get(owner, client.namespace, bare):
            selector = f"{label}={label_value(bare)}"
            return oldest_first(await client.list(INVOCATIONS, client.namespace, labelSelector=selector))
    raise BadInput(f"there is no task, pipeline or invocation {name} in the namespace {client.namespace}")


async def owner_named(client: Client, name: str) -> Json | None:
    """Return the task or pipeline that a name stands for, or None if it is an invocation's or unknown."""
    kind, bare = _split(name)
    if kind is None and await client.get(INVOCATIONS, client.namespace, bare):
        return None
    for owner in OWNERS:
        if kind in (None, owner) and (found := await client.get(owner, client.namespace, bare)):
            return found
    return None


@cache
def server_for(client: Client) -> Server:
    from headrace.cli.client.server import Server

    return Server(client)


async def latest_named(client: Client, name: str) -> Json:
    """Return the invocation of that name, or the latest run of a task or pipeline.

    A run that the cluster no longer has is read from the store.
    """
    from headrace.kube.client import ApiError

    try:
        if live := await invocations_named(client, name):
            return live[-1]
        absent = click.ClickException(f"{name} has no runs")
    except BadInput as error:
        absent = error
    (kind, bare), server = _split(name), server_for(client)
    try:
        if kind not in OWNERS and (stored := await server.invocation(bare)):
            return stored
        if kind != INVOCATIONS and (summary := await newest_of(server.history(bare))):
            return await server.invocation(summary["metadata"]["name"]) or summary
    except (ApiError, click.ClickException) as error:
        raise type(absent)(f"{absent.message}, and the history cannot be read: {error}") from None
    raise absent


async def newest_of(history: AsyncIterator[Json]) -> Json | None:
    """Return the latest run in a history.

    The history is newest first, but runs created in the same second, as after an outage, are in no order.
    """
    newest: list[Json] = []
    async for summary in history:
        if newest and summary["metadata"]["creationTimestamp"] != newest[0]["metadata"]["creationTimestamp"]:
            break
        newest.append(summary)
    return oldest_first(newest)[-1] if newest else None


def oldest_first(invocations: list[Json]) -> list[Json]:
    return sorted(
        invocations,
        key=lambda it: (it["metadata"]["creationTimestamp"], it["spec"].get("cause", {}).get("time", "")),
    )


def is_finished(invocation: Json) -> bool:
    return state_of(invocation).finished
