"""The server's routes. Only the probes are open."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from headrace.api.base import Json
from headrace.kube.client import Client
from headrace.kube.resources import Resource
from headrace.server.access import Access
from headrace.server.errors import as_google_errors
from headrace.server.files import Files, Intake
from headrace.server.history import History
from headrace.server.query import Query
from headrace.server.work import Board, WorkItems
from headrace.store.reader import Reader


def application(
    client: Client,
    reader: Reader,
    intake: Intake,
    board: Board,
    cached: Callable[[Resource, str, str], Json | None],
    is_ready: Callable[[], bool],
) -> web.Application:
    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readyz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n") if is_ready() else web.Response(text="still listing\n", status=503)

    access = Access(client, reader, is_ready)
    query, history = Query(access, reader), History(access, reader, client)
    files = Files(access, intake)
    google = "/v1/projects/{namespace}/locations/{location}/repositories/{repository}"
    own = "/v1/namespaces/{namespace}"
    app = web.Application(middlewares=[as_google_errors])
    app.add_routes(
        [
            web.get("/healthz", healthz),
            web.get("/readyz", readyz),
            web.get(google + "/workflowInvocations/{name}:query", query.page),
            web.get(own + "/invocations", history.list),
            web.get(own + "/invocations/{name}", history.get),
            web.get(own + "/invocations/{name}/action", history.action),
            web.get(own + "/jobs/{name}/log", history.log),
            web.post(own + "/files", files.announce),
            web.post(own + "/pipelines/{name}:reprocess", files.reprocess),
        ]
    )
    work = WorkItems(access, board, cached)
    for place in ("", "/locations/{location}"):
        job = "/v1b3/projects/{namespace}" + place + "/jobs/{name}"
        app.router.add_post(job + "/workItems:lease", work.lease)
        app.router.add_post(job + "/workItems:reportStatus", work.report)
        app.router.add_get(job + "/metrics", work.metrics)
    return app


@asynccontextmanager
async def serve(app: web.Application, address: str, port: int) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        await web.TCPSite(runner, address, port).start()
        yield
    finally:
        await runner.cleanup()
