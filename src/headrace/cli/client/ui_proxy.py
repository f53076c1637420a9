"""Serves the web UI on loopback, with the kubeconfig's rights, to the one browser that opens the link."""

import contextlib
import copy
import json
import os
import secrets
from functools import partial
from urllib.parse import quote

import click
from aiohttp import web
from aiohttp.typedefs import Handler

from headrace.api.base import Json
from headrace.cli.client.server import Server
from headrace.kube.client import ApiError, Client
from headrace.kube.namespace import FILE_SENDER, LOG_VIEWER, VIEWER
from headrace.kube.resources import ACCOUNTS, OWN_REVIEWS
from headrace.server.access import checked_name
from headrace.server.errors import Refusal, as_google_errors
from headrace.server.ui import page, rights
from headrace.server.ui.commands.caller import command_routes, json_body
from headrace.server.ui.routes import COMMANDS, NAMESPACE, VIEWS
from headrace.server.ui.sources import ForLogReaders

_COOKIE = "headrace-ui"
# The accounts whose tokens are borrowed for what the server does itself.
_LENDERS = {"logs": LOG_VIEWER, "reprocess": FILE_SENDER}


class Proxy:
    def __init__(self, client: Client, port: int) -> None:
        self._client, self._host, self._home = client, f"127.0.0.1:{port}", client.namespace
        # A browser sends a host's cookies to all of its ports, so only a secret path keeps them from other
        # local servers.
        self._root = f"/{secrets.token_urlsafe(9)}"
        self._key: str | None = secrets.token_urlsafe(24)
        self._session = secrets.token_urlsafe(32)
        self._servers: dict[str, Server] = {}
        self.link = f"http://{self._host}{self._root}/enter?key={self._key}"

    async def check(self) -> None:
        """Fail in the terminal, and not in the browser, if the server is out of reach."""
        if self._home not in (ready := await self._ready_namespaces()):
            self._home = next(iter(ready), self._home)
        try:
            await self._server(self._home).call("/ui/api/namespaces", VIEWER, {})
        except ApiError as error:
            raise click.ClickException(f"cannot reach the web UI: {error}") from None

    def application(self) -> web.Application:
        async def confine(_: web.Request, response: web.StreamResponse) -> None:
            response.headers.update(page.HEADERS)

        root, own = self._root, self._root + "/v1/namespaces/{namespace}"
        commands = command_routes(
            root + NAMESPACE, COMMANDS, lambda _: contextlib.nullcontext(self._client), self._invocation
        )
        app = web.Application(middlewares=[as_google_errors, self._guard])
        app.on_response_prepare.append(confine)
        app.add_routes(
            [
                web.get(f"{root}/enter", self._enter, name="enter", allow_head=False),
                web.get(f"{root}/ui/{page.FILE}", self._file, name="file"),
                web.get(f"{root}/ui/api/namespaces", self._namespaces),
                *(web.get(f"{root}{NAMESPACE}/{path}", self._handler_of(path)) for path in VIEWS),
                *commands,
                web.get(own + "/jobs/{name}/log", partial(self._forward, LOG_VIEWER, kind="text/plain")),
                web.post(own + "/pipelines/{name}:reprocess", partial(self._forward, FILE_SENDER)),
            ]
        )
        return app

    def _handler_of(self, path: str) -> Handler:
        if path in rights.VIEWS:
            return self._rights
        return partial(self._forward, LOG_VIEWER if isinstance(VIEWS[path], ForLogReaders) else VIEWER)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.headers.get("Host") != self._host:  # guards against DNS rebinding
            raise Refusal(403, f"this server answers only as {self._host}")
        if request.match_info.route.name not in ("enter", "file"):
            ours = request.headers.get("Origin") in (None, f"http://{self._host}")
            if not (ours and page.PAGE_HEADER in request.headers and self._has_session(request)):
                raise Refusal(403, "this browser has not opened the link; run `headrace ui` for a new one")
        try:
            return await handler(request)
        except click.ClickException as error:
            raise Refusal(403, error.message) from None
        except ApiError as error:
            # The page would answer 401 by asking for a token, which is not used here.
            raise Refusal({0: 503, 401: 403}.get(error.code, error.code), str(error)) from None

    def _has_session(self, request: web.Request) -> bool:
        return _same(request.cookies.get(_COOKIE, ""), self._session)

    async def _enter(self, request: web.Request) -> web.Response:
        response = web.Response(status=303, headers={"Location": f"{self._root}/ui/"})
        if self._key and _same(request.query.get("key", ""), self._key):
            self._key = None
            response.set_cookie(_COOKIE, self._session, path=self._root, httponly=True, samesite="Strict")
        return response

    async def _file(self, request: web.Request) -> web.Response:
        """Fetch a file of the page from the server, so that the page and its data are of the same release."""
        name = request.match_info["file"]
        return page.file_response(name, await self._server(self._home).call(f"/ui/{name}", None, {}))

    async def _forward(
        self, account: str, request: web.Request, kind: str = "application/json"
    ) -> web.Response:
        return web.Response(body=await self._call(account, request), content_type=kind)

    async def _call(self, account: str, request: web.Request) -> bytes:
        """Make the same request of the server, with the rights of an account.

        The path is rebuilt from the matched route and checked names, so it cannot lead to another route.
        """
        assert request.match_info.route.resource
        route = request.match_info.route.resource.canonical.removeprefix(self._root)
        path = route.format(**{key: quote(checked_name(it)) for key, it in request.match_info.items()})
        body = await json_body(request) if request.method == "POST" else None
        server = self._server(request.match_info["namespace"])
        return await server.call(path, account, dict(request.query), body)

    async def _rights(self, request: web.Request) -> web.Response:
        """Say what the user may do. Each question goes where the request would, with its credentials."""
        namespace, name = rights.named_in(request)

        async def allows(right: dict[str, str]) -> bool:
            question = {"resourceAttributes": right | {"namespace": namespace}}
            review = await self._client.create(OWN_REVIEWS, {"metadata": {}, "spec": question})
            return bool(review["status"]["allowed"])

        found = await rights.granted(rights.AT_THE_API_SERVER, name, allows)
        for what, account in _LENDERS.items():
            try:
                found[what] = json.loads(await self._call(account, request))[what]
            except click.ClickException:  # the user has no token to send
                found[what] = False
            except ApiError as error:
                if error.code != 403:
                    raise
                found[what] = False
        return web.json_response(found)

    async def _namespaces(self, _: web.Request) -> web.Response:
        """List the user's namespaces.

        A borrowed token is good for only one namespace, so the server cannot name the others, and the cluster
        is asked first.
        """
        if not os.environ.get("HEADRACE_TOKEN") and (ready := await self._ready_namespaces()):
            return web.json_response({"namespaces": ready})
        content = await self._server(self._home).call("/ui/api/namespaces", VIEWER, {})
        return web.json_response({"namespaces": json.loads(content)["namespaces"] or [self._home]})

    async def _invocation(self, request: web.Request, name: str) -> Json | None:
        namespace = checked_name(request.match_info["namespace"])
        return await self._server(namespace).invocation(name)

    async def _ready_namespaces(self) -> list[str]:
        """Return the namespaces that are ready for runs.

        The list is empty if the user may not look across namespaces.
        """
        try:
            accounts = await self._client.list(ACCOUNTS, None, fieldSelector=f"metadata.name={VIEWER}")
        except ApiError as error:
            if error.code != 403:
                raise
            return []
        return sorted(it["metadata"]["namespace"] for it in accounts)

    def _server(self, namespace: str) -> Server:
        if namespace not in self._servers:
            client = copy.copy(self._client)
            client.namespace = namespace
            self._servers[namespace] = Server(client)
        return self._servers[namespace]


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
