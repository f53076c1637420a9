"""Calling Headrace's server, directly or through the API server's proxy."""

import json
import os
from collections.abc import AsyncIterator
from urllib.parse import quote

import aiohttp
import click

from headrace.api.base import Json
from headrace.api.meta import SERVICE_ANNOTATION, TOKEN_HEADER
from headrace.cli.options import BadInput
from headrace.kube.client import ApiError, Client, refusal
from headrace.kube.namespace import FILE_SENDER, LOG_VIEWER, VIEWER
from headrace.kube.resources import CLUSTER_ROLES, SERVICES


class Server:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._root = f"/v1/namespaces/{quote(client.namespace, safe='')}"
        self._tokens: dict[str, str] = {}
        self._service = os.environ.get("HEADRACE_SERVICE")

    async def invocation(self, name: str) -> Json | None:
        try:
            return await self._json(f"{self._root}/invocations/{quote(name, safe='')}")
        except ApiError as error:
            if error.code == 404:
                return None
            raise

    async def action(self, invocation: str, name: str) -> Json:
        return await self._json(f"{self._root}/invocations/{invocation}/action", name=name)

    async def log(self, job: str) -> bytes:
        return await self._call(f"{self._root}/jobs/{job}/log", LOG_VIEWER, {})

    def history(self, task: str | None) -> AsyncIterator[Json]:
        """Newest first."""
        return self._items(f"{self._root}/invocations", "invocations", **({"task": task} if task else {}))

    def actions(self, invocation: str) -> AsyncIterator[Json]:
        project = f"/v1/projects/{self._client.namespace}/locations/-/repositories/-"
        return self._items(f"{project}/workflowInvocations/{invocation}:query", "workflowInvocationActions")

    def reprocess(self, pipeline: str, request: Json) -> AsyncIterator[Json]:
        return self._items(f"{self._root}/pipelines/{pipeline}:reprocess", "files", request)

    async def _items(
        self, path: str, field: str, body: Json | None = None, /, **query: str
    ) -> AsyncIterator[Json]:
        token: str | None = ""
        while token is not None:
            parameters = query | {"pageSize": "1000", "pageToken": token}
            page = json.loads(
                await self._call(path, VIEWER if body is None else FILE_SENDER, parameters, body)
            )
            for item in page[field]:
                yield item
            token = page.get("nextPageToken")

    async def _json(self, path: str, **query: str) -> Json:
        result: Json = json.loads(await self._call(path, VIEWER, query))
        return result

    async def _call(self, path: str, account: str, query: dict[str, str], body: Json | None = None) -> bytes:
        bearer = f"Bearer {await self._token(account)}"
        if not (url := os.environ.get("HEADRACE_URL")):
            chunks = self._client.stream(await self._proxy() + path, {TOKEN_HEADER: bearer}, body, **query)
            return b"".join([chunk async for chunk in chunks])
        try:
            async with (
                aiohttp.ClientSession(headers={"Authorization": bearer}) as session,
                session.request(
                    "GET" if body is None else "POST", url.rstrip("/") + path, params=query, json=body
                ) as response,
            ):
                if not response.ok:
                    raise await refusal(response)
                return await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise ApiError(0, "Unreachable", f"no answer from HEADRACE_URL, {url}: {error}") from None

    async def _token(self, account: str) -> str:
        """A client certificate proves nothing to the server, so its holder borrows a viewer's token."""
        if token := os.environ.get("HEADRACE_TOKEN") or await self._client.token():
            return token.strip()
        if account not in self._tokens:
            try:
                self._tokens[account] = await self._client.token_for(account)
            except ApiError as error:
                remedy = f"run `headrace init namespace {self._client.namespace}`, or set HEADRACE_TOKEN"
                raise click.ClickException(f"cannot get a token for the server: {error}; {remedy}") from None
        return self._tokens[account]

    async def _proxy(self) -> str:
        """Only a cluster's administrator can write where the server is, so a token goes nowhere else."""
        if not self._service:
            pointer = await self._client.get(CLUSTER_ROLES, None, "headrace-server") or {"metadata": {}}
            self._service = pointer["metadata"].get("annotations", {}).get(SERVICE_ANNOTATION)
        namespace, slash, name = (self._service or "").partition("/")
        if not slash:
            raise BadInput("cannot find the server; set HEADRACE_SERVICE to NAMESPACE/NAME, or HEADRACE_URL")
        return SERVICES.path(namespace, f"{name}:http", "proxy")
