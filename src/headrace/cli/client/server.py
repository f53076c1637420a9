"""Calls Headrace's server, directly or through the API server's proxy."""

import json
import os
import time
from collections.abc import AsyncIterator, Sequence
from urllib.parse import quote

import aiohttp
import click

from headrace.api.base import Json
from headrace.api.meta import SERVER_AUDIENCE, TOKEN_HEADER
from headrace.cli.client.reaching import Service, find_service, trust_for
from headrace.cli.options import BadInput
from headrace.kube.client import ApiError, Client, refusal
from headrace.kube.namespace import FILE_SENDER, LOG_VIEWER, VIEWER

_TOKEN_SECONDS = 600  # the shortest lifetime that the API server allows


class Server:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._root = f"/v1/namespaces/{quote(client.namespace, safe='')}"
        self.ui_root = f"/ui/api/namespaces/{client.namespace}"
        self._tokens: dict[str, tuple[str, float]] = {}
        self._service: Service | None = None

    async def invocation(self, name: str) -> Json | None:
        try:
            return await self._json(f"{self._root}/invocations/{quote(name, safe='')}")
        except ApiError as error:
            if error.code == 404:
                return None
            raise

    async def action(self, invocation: str, name: str) -> Json:
        return await self._json(f"{self._root}/invocations/{invocation}/action", name=name)

    async def retry_plan(self, invocation: str, again: Sequence[str]) -> Json:
        path = f"{self.ui_root}/invocations/{invocation}/retry-plan"
        return await self._json(path, **{"from": json.dumps(again)})

    async def task_page(self, task: str) -> Json:
        return await self._json(f"{self.ui_root}/tasks/{task}")

    async def log(self, job: str) -> bytes:
        return await self.call(f"{self._root}/jobs/{job}/log", LOG_VIEWER, {})

    def history(self, task: str | None) -> AsyncIterator[Json]:
        """Yield the summaries of archived runs, newest first."""
        return self._items(f"{self._root}/invocations", "invocations", **({"task": task} if task else {}))

    def slots(self, task: str, after: str) -> AsyncIterator[Json]:
        """Yield the outcomes of a task's slots, oldest first."""
        return self._items(f"{self._root}/tasks/{task}/slots", "slots", after=after)

    def actions(self, invocation: str) -> AsyncIterator[Json]:
        project = f"/v1/projects/{self._client.namespace}/locations/-/repositories/-"
        return self._items(f"{project}/workflowInvocations/{invocation}:query", "workflowInvocationActions")

    def tables(self) -> AsyncIterator[Json]:
        return self._items(f"{self._root}/tables", "tables")

    async def table(self, name: str, connection: str | None, versions: int) -> Json:
        query = {"pageSize": str(versions)} | ({"connection": connection} if connection else {})
        return await self._json(f"{self._root}/tables/{quote(name, safe='')}", **query)

    def versions(self, table: str, connection: str) -> AsyncIterator[Json]:
        """Yield a table's versions, newest first."""
        return self._items(f"{self._root}/tables/{quote(table, safe='')}", "versions", connection=connection)

    async def lineage(self, name: str, connection: str | None) -> Json:
        query = {"connection": connection} if connection else {}
        return await self._json(f"{self._root}/lineage/{quote(name, safe='')}", **query)

    def reprocess(self, pipeline: str, request: Json) -> AsyncIterator[Json]:
        return self._items(f"{self._root}/pipelines/{pipeline}:reprocess", "files", request)

    async def _items(
        self, path: str, field: str, body: Json | None = None, /, **query: str
    ) -> AsyncIterator[Json]:
        token: str | None = ""
        while token is not None:
            parameters = query | {"pageSize": "1000", "pageToken": token}
            page = json.loads(
                await self.call(path, VIEWER if body is None else FILE_SENDER, parameters, body)
            )
            for item in page[field]:
                yield item
            token = page.get("nextPageToken")

    async def _json(self, path: str, **query: str) -> Json:
        result: Json = json.loads(await self.call(path, VIEWER, query))
        return result

    async def call(
        self, path: str, account: str | None, query: dict[str, str], body: Json | None = None
    ) -> bytes:
        """Send a request to the server, and return the body of its reply.

        `account` is the ServiceAccount that has the rights for the route. It is None for an open route, which
        gets no token.
        """
        url = os.environ.get("HEADRACE_URL")
        trust = trust_for(url) if url else None
        bearer = f"Bearer {await self._token(account)}" if account else None
        if not (url and trust):
            headers = {TOKEN_HEADER: bearer} if bearer else {}
            chunks = self._client.stream(await self._proxy() + path, headers, body, **query)
            return b"".join([chunk async for chunk in chunks])
        method, address = "GET" if body is None else "POST", url.rstrip("/") + path
        try:
            async with (
                aiohttp.ClientSession(headers={"Authorization": bearer} if bearer else {}) as session,
                session.request(method, address, params=query, json=body, ssl=trust) as response,
            ):
                if not response.ok:
                    raise await refusal(response)
                return await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            message = f"no answer from HEADRACE_URL, {url}: {error}{_advice(url, error)}"
            raise ApiError(0, "Unreachable", message) from None

    async def _token(self, account: str) -> str:
        """Return a borrowed token that only this server accepts.

        The kubeconfig's own token is good at the API server too, so it is sent only by a user who may not
        borrow one.
        """
        if token := os.environ.get("HEADRACE_TOKEN"):
            return token.strip()
        token, renew_at = self._tokens.get(account, ("", 0))
        if time.time() < renew_at:
            return token
        try:
            token = await self._client.token_for(account, SERVER_AUDIENCE, _TOKEN_SECONDS)
        except ApiError as error:
            if error.code in (403, 404) and (own := await self._client.token()):
                return own
            remedy = f"run `headrace init namespace {self._client.namespace}`, or set HEADRACE_TOKEN"
            raise click.ClickException(f"cannot get a token for the server: {error}; {remedy}") from None
        self._tokens[account] = token, time.time() + _TOKEN_SECONDS / 2
        return token

    async def _proxy(self) -> str:
        self._service = self._service or await find_service(self._client)
        if not self._service:
            raise BadInput("cannot find the server; set HEADRACE_SERVICE to NAMESPACE/NAME, or HEADRACE_URL")
        return self._service.proxy_path


def _advice(url: str, error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "; set HEADRACE_CA to a file that holds the server's ca.crt"
    hung_up = isinstance(error, aiohttp.ServerDisconnectedError | aiohttp.ClientOSError)
    if url.startswith("http:") and hung_up and not isinstance(error, aiohttp.ClientConnectorError):
        return "; if the server has TLS, as it does by default, use https:// and set HEADRACE_CA"
    return ""
