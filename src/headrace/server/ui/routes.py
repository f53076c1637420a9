"""Defines the web UI's routes. Only its static files need no token."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from aiohttp import web

from headrace.api.base import GROUP, Json
from headrace.kube.client import Client
from headrace.kube.resources import INVOCATIONS
from headrace.server.errors import Refusal
from headrace.server.ui import (
    actions,
    invocations,
    overview,
    page,
    pipelines,
    rights,
    table_checks,
    table_lineage,
    table_partitions,
    tables,
    tasks,
)
from headrace.server.ui.commands import runs as run_commands
from headrace.server.ui.commands import tables as table_commands
from headrace.server.ui.commands import tasks as task_commands
from headrace.server.ui.commands.caller import command_routes
from headrace.server.ui.sources import Sources

NAMESPACE = "/ui/api/namespaces/{namespace}"

# Both are by their paths below a namespace.
VIEWS = overview.VIEWS | tasks.VIEWS | invocations.VIEWS | actions.VIEWS | pipelines.VIEWS | rights.VIEWS
VIEWS |= tables.VIEWS | table_checks.VIEWS | table_partitions.VIEWS | table_lineage.VIEWS
COMMANDS = task_commands.COMMANDS | run_commands.COMMANDS | table_commands.COMMANDS


def add_routes(app: web.Application, sources: Sources) -> None:
    async def to_page(_: web.Request) -> web.Response:
        raise web.HTTPFound("ui/")

    async def confine(request: web.Request, response: web.StreamResponse) -> None:
        if request.path.startswith("/ui/"):
            response.headers.update(page.HEADERS)

    app.on_response_prepare.append(confine)
    app.add_routes(
        [
            web.get("/", to_page),
            web.get("/ui", to_page),
            web.get(f"/ui/{page.FILE}", page.serve_file),
            web.get("/ui/api/namespaces", partial(overview.namespaces, sources)),
            *(web.get(f"{NAMESPACE}/{path}", partial(view, sources)) for path, view in VIEWS.items()),
            *command_routes(NAMESPACE, COMMANDS, partial(_as_caller, sources), partial(_find, sources)),
        ]
    )


@asynccontextmanager
async def _as_caller(sources: Sources, request: web.Request) -> AsyncIterator[Client]:
    """Yield a client that acts with the caller's token.

    It gets the API server's address from the operator's client, but none of the operator's credentials.
    """
    if not await sources.access.user(request):
        await sources.access.caller(request)
        raise Refusal(
            403,
            "this token is good for Headrace's server alone, and the change is made at the API server;"
            " use `headrace ui`, or sign in with a token that has no --audience",
        )
    login = sources.client.login.with_token(sources.access.token(request))
    client = Client(login, request.match_info["namespace"])
    try:
        yield client
    finally:
        await client.close()


async def _find(sources: Sources, request: web.Request, name: str) -> Json | None:
    right = {"verb": "get", "group": GROUP, "resource": INVOCATIONS.plural, "name": name}
    return await sources.reader.find(await sources.access.require(request, **right), name)
