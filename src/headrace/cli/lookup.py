"""Finding what a name on the command line stands for."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.invocation import InvocationState
from headrace.api.meta import TASK_LABEL
from headrace.cli.options import BadInput
from headrace.core.names import label_value
from headrace.kube.resources import INVOCATIONS, TASKS, Resource

if TYPE_CHECKING:
    from headrace.cli.server import Server
    from headrace.kube.client import Client

_TASK_WORDS = ("task", "tasks", "laketask", "laketasks", "lt")
_INVOCATION_WORDS = ("invocation", "invocations", "workflowinvocation", "workflowinvocations", "wfi")


def _split(name: str) -> tuple[Resource | None, str]:
    """`task/NAME` and `invocation/NAME`, as kubectl prints them too."""
    kind, _, bare = name.rpartition("/")
    kinds = dict.fromkeys(_TASK_WORDS, TASKS) | dict.fromkeys(_INVOCATION_WORDS, INVOCATIONS)
    word = kind.lower().partition(".")[0]
    if not bare or (kind and word not in kinds):
        raise BadInput(f"{name!r} is not NAME, task/NAME or invocation/NAME")
    return kinds.get(word), bare


async def require(client: Client, resource: Resource, name: str) -> Json:
    kind, bare = _split(name)
    if kind in (None, resource) and (item := await client.get(resource, client.namespace, bare)):
        return item
    raise BadInput(f"there is no {resource.kind} {name} in the namespace {client.namespace}")


async def invocations_named(client: Client, name: str) -> list[Json]:
    """The invocation of that name, or else the runs of that task, oldest first."""
    kind, bare = _split(name)
    if kind != TASKS and (invocation := await client.get(INVOCATIONS, client.namespace, bare)):
        return [invocation]
    if kind == INVOCATIONS or not await client.get(TASKS, client.namespace, bare):
        raise BadInput(f"there is no task or invocation {name} in the namespace {client.namespace}")
    selector = f"{TASK_LABEL}={label_value(bare)}"
    return oldest_first(await client.list(INVOCATIONS, client.namespace, labelSelector=selector))


@cache
def server_for(client: Client) -> Server:
    from headrace.cli.server import Server

    return Server(client)


async def latest_named(client: Client, name: str) -> Json:
    """An invocation, or a task's latest run. What the cluster no longer has comes from the store."""
    from headrace.kube.client import ApiError

    try:
        if live := await invocations_named(client, name):
            return live[-1]
        absent = click.ClickException(f"{name} has no runs")
    except BadInput as error:
        absent = error
    (kind, bare), server = _split(name), server_for(client)
    try:
        if kind != TASKS and (stored := await server.invocation(bare)):
            return stored
        if kind != INVOCATIONS and (summary := await anext(server.history(bare), None)):
            return await server.invocation(summary["metadata"]["name"]) or summary
    except (ApiError, click.ClickException) as error:
        raise type(absent)(f"{absent.message}, and the history cannot be read: {error}") from None
    raise absent


def oldest_first(invocations: list[Json]) -> list[Json]:
    return sorted(
        invocations,
        key=lambda it: (it["metadata"]["creationTimestamp"], it["spec"].get("cause", {}).get("time", "")),
    )


def state_of(invocation: Json) -> InvocationState:
    return InvocationState(invocation.get("status", {}).get("state", "PENDING"))


def is_finished(invocation: Json) -> bool:
    return state_of(invocation).finished
