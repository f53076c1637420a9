"""Gives a command its caller's client, and turns the commands into routes."""

import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from headrace.api.base import Json
from headrace.api.problems import Invalid
from headrace.kube.client import ApiError, Client
from headrace.kube.resources import Resource
from headrace.server.access import checked_name
from headrace.server.errors import Refusal

AsCaller = Callable[[web.Request], AbstractAsyncContextManager[Client]]
# Finds an invocation by name, even if it was pruned.
Find = Callable[[web.Request, str], Awaitable[Json | None]]


@dataclass(frozen=True)
class Caller:
    client: Client
    find: Find

    async def get(self, resource: Resource, request: web.Request) -> Json:
        """Return the object that the path names, as the API server has it now."""
        namespace, name = (checked_name(request.match_info[key]) for key in ("namespace", "name"))
        if not (item := await self.client.get(resource, namespace, name)):
            raise Refusal(404, f"there is no {resource.kind} {name} in the namespace {namespace}")
        return item


Command = Callable[[Caller, web.Request], Awaitable[Json]]


def command_routes(
    root: str, commands: Mapping[str, Command], as_caller: AsCaller, find: Find
) -> list[web.RouteDef]:
    """Return the commands' routes below `root`, which must contain `{namespace}`."""

    async def handle(command: Command, request: web.Request) -> web.Response:
        try:
            async with as_caller(request) as client:
                return web.json_response(await command(Caller(client, find), request))
        except Invalid as error:
            raise Refusal(400, str(error)) from None
        except ApiError as error:
            raise Refusal(503 if error.transient else error.code, str(error)) from None

    return [web.post(f"{root}/{path}", partial(handle, command)) for path, command in commands.items()]


async def json_body(request: web.Request) -> Json:
    try:
        body = json.loads(await request.read())
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise Refusal(400, "the body must be a JSON object")
    return body
