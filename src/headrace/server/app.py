"""Defines the server's routes. Only the probes, the metrics and the UI's static files need no token."""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from headrace.api.base import Json
from headrace.kube.cache import Cache
from headrace.kube.client import Client
from headrace.kube.resources import Resource
from headrace.server.access import Access
from headrace.server.errors import as_google_errors
from headrace.server.files import Files, Intake
from headrace.server.forwarding import Forwarder
from headrace.server.history import History
from headrace.server.other_sites import refuse_other_sites
from headrace.server.query import Query
from headrace.server.tables import Tables
from headrace.server.ui.routes import add_routes
from headrace.server.ui.sources import Lake, Sources
from headrace.server.work import Board, WorkItems
from headrace.store.reader import Reader

_LONGEST_HEADER = 2**16  # a sign-in proxy's token and cookies grow with the user's groups


def application(
    client: Client,
    reader: Reader,
    intake: Intake,
    board: Board,
    caches: Mapping[Resource, Cache[Json]],
    is_ready: Callable[[], bool],
    forwarder: Forwarder,
    lake: Lake,
    examine: Callable[[str], Awaitable[Json]] | None = None,
) -> web.Application:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readyz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n") if is_ready() else web.Response(text="still listing\n", status=503)

    async def checks(request: web.Request) -> web.Response:
        if not examine:
            raise web.HTTPNotFound
        return web.json_response(await examine(await access.require_list(request)))

    access = Access(client, reader, is_ready)
    query, history = Query(access, reader), History(access, reader, client)
    files, on_leader = Files(access, intake), forwarder.on_leader
    tables = Tables(access, reader.database, caches)
    google = "/v1/projects/{namespace}/locations/{location}/repositories/{repository}"
    own = "/v1/namespaces/{namespace}"
    app = web.Application(middlewares=[as_google_errors, refuse_other_sites])
    app.add_routes(
        [
            web.get("/healthz", healthz),
            web.get("/readyz", readyz),
            web.get("/metrics", make_aiohttp_handler()),
            web.get(google + "/workflowInvocations/{name}:query", query.page),
            web.get(own + "/invocations", history.list),
            web.get(own + "/invocations/{name}", history.get),
            web.get(own + "/invocations/{name}/action", history.action),
            web.get(own + "/tasks/{name}/slots", history.slots),
            web.get(own + "/jobs/{name}/log", history.log),
            web.get(own + "/checks", checks),
            web.get(own + "/tables", tables.list),
            web.get(own + "/tables/{name}", tables.get),
            web.get(own + "/lineage/{name}", tables.lineage),
            web.post(own + "/files", on_leader(files.announce)),
            web.post(own + "/pipelines/{name}:reprocess", on_leader(files.reprocess)),
        ]
    )
    work = WorkItems(access, board, lambda resource, *key: caches[resource].get(*key))
    for place in ("", "/locations/{location}"):
        job = "/v1b3/projects/{namespace}" + place + "/jobs/{name}"
        app.router.add_post(job + "/workItems:lease", on_leader(work.lease))
        app.router.add_post(job + "/workItems:reportStatus", on_leader(work.report))
        app.router.add_get(job + "/metrics", work.metrics)
    add_routes(app, Sources(access, reader, client, caches, lake))
    return app


@asynccontextmanager
async def serve(
    app: web.Application, address: str, port: int, tls: ssl.SSLContext | None
) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2, max_field_size=_LONGEST_HEADER)
    await runner.setup()
    try:
        # With no address it listens in each family that the host has. On `::` it would take IPv6 alone.
        await web.TCPSite(runner, None if address == "::" else address, port, ssl_context=tls).start()
        yield
    finally:
        await runner.cleanup()
