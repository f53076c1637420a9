"""A small client for plain JSON objects, on the kubernetes package's generic calls."""

import asyncio
import json
import random
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any
from urllib.parse import urlencode

import aiohttp
import orjson
from kubernetes.aio import config

from headrace.api.base import Json
from headrace.api.observed import AnyObject
from headrace.kube.login import Login, log_in
from headrace.kube.resources import ACCOUNTS, Resource

_TRIES = 5
_PAGE = 500


class ApiError(Exception):
    """A refusal by the API server or, with code 0, no answer from it."""

    def __init__(self, code: int, reason: str, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.code, self.reason, self.retry_after = code, reason, retry_after

    @property
    def transient(self) -> bool:
        return self.code in (0, 429) or self.code >= 500

    @property
    def judges_request(self) -> bool:
        """Whether the request itself was refused, and not the moment or the caller's credentials."""
        return not self.transient and self.code != 401


OnReply = Callable[[str, str, int, float], None]  # gets the method, the path, the code and the seconds taken


class Client:
    def __init__(
        self,
        login: Login,
        namespace: str,
        may_write: Callable[[], bool] = lambda: True,
        on_reply: OnReply = lambda *_: None,
    ) -> None:
        self.login, self.namespace = login, namespace
        self._may_write, self._on_reply = may_write, on_reply

    @property
    def configuration(self) -> Any:
        return self.login.configuration

    async def get(self, resource: Resource, namespace: str | None, name: str) -> Json | None:
        try:
            return await self._call("GET", resource.path(namespace, name))
        except ApiError as error:
            if error.code == 404:
                return None
            raise

    async def pages(self, resource: Resource, namespace: str | None, **query: str) -> AsyncIterator[Json]:
        token = ""
        while True:
            page = await self._call(
                "GET", resource.path(namespace), query | {"limit": _PAGE, "continue": token}
            )
            yield page
            if not (token := page["metadata"].get("continue")):
                return

    async def list(self, resource: Resource, namespace: str | None, **query: str) -> list[Json]:
        return [item async for page in self.pages(resource, namespace, **query) for item in page["items"]]

    async def create(self, resource: Resource, body: Json) -> Json:
        return await self._call("POST", resource.path(body["metadata"].get("namespace")), body=body)

    async def ensure(self, resource: Resource, body: Json) -> Json:
        """Create an object, or return the one that has its name.

        Only the reason AlreadyExists means that: quota accounting answers 409 too.
        """
        try:
            return await self.create(resource, body)
        except ApiError as error:
            metadata = body["metadata"]
            if error.reason == "AlreadyExists" and (
                existing := await self.get(resource, metadata.get("namespace"), metadata["name"])
            ):
                return existing
            raise

    async def patch(self, resource: Resource, target: AnyObject, changes: Json) -> Json:
        return await self._call("PATCH", _path(resource, target), body=changes)

    async def apply(self, resource: Resource, body: Json, *, is_trial: bool = False) -> Json:
        """Apply an object on the server's side, and take over the fields that it sets."""
        query = {
            "fieldManager": "headrace",
            "force": "true",
            "fieldValidation": "Strict",
            "dryRun": "All" * is_trial,
        }
        return await self._call("PATCH", _path(resource, body), query, body)

    async def kinds(self, api_version: str) -> Sequence[Json]:
        """Return what the API server says of each resource in a group's version."""
        found = (await self._call("GET", Resource(api_version, "", "").path(None)))["resources"]
        return [it for it in found if "/" not in it["name"]]

    async def replace(self, resource: Resource, body: Json) -> Json:
        return await self._call("PUT", _path(resource, body), body=body)

    async def write_status(self, resource: Resource, current: Json, status: Json) -> Json:
        """Refused with 409 unless `current` is still the latest version."""
        metadata = {key: current["metadata"][key] for key in ("name", "namespace", "uid", "resourceVersion")}
        body = {
            "apiVersion": resource.api_version,
            "kind": resource.kind,
            "metadata": metadata,
            "status": status,
        }
        return await self._call("PUT", _path(resource, current, "status"), body=body)

    async def delete(self, resource: Resource, target: AnyObject) -> None:
        """Delete this very object, with what it owns. One that is already gone is no error."""
        options = {"propagationPolicy": "Background", "preconditions": {"uid": target["metadata"].get("uid")}}
        try:
            await self._call("DELETE", _path(resource, target), body=options)
        except ApiError as error:
            if error.code not in (404, 409):
                raise

    async def stream(
        self, path: str, headers: Json | None = None, body: Json | None = None, /, **query: str
    ) -> AsyncGenerator[bytes]:
        """A GET or, with a body, a POST. Neither is repeated once the API server has let it in."""
        limits = aiohttp.ClientTimeout(sock_connect=30, sock_read=None if query.get("follow") else 120)
        async with await self._open(
            "GET" if body is None else "POST", path, query, body, limits, headers
        ) as response:
            try:
                async for chunk in response.content.iter_any():
                    yield chunk
            except (aiohttp.ClientError, TimeoutError) as error:
                raise _unreachable(self.configuration.host, error) from None

    async def token(self) -> str | None:
        header = await self.login.authorization()
        return header.rpartition(" ")[2] if header else None

    async def token_for(self, account: str, audience: str, seconds: int) -> str:
        path = ACCOUNTS.path(self.namespace, account, "token")
        spec = {"audiences": [audience], "expirationSeconds": seconds}
        return str((await self._call("POST", path, body={"spec": spec}))["status"]["token"])

    async def _call(
        self, method: str, path: str, query: Json | None = None, body: Json | None = None
    ) -> Json:
        """Every write here is safe to repeat, so each call is tried again, no sooner than the server says."""
        tries = 0
        while True:
            try:
                async with await self._open(
                    method, path, query, body, aiohttp.ClientTimeout(total=30)
                ) as response:
                    result: Json = orjson.loads(await response.read())
                    return result
            except (aiohttp.ClientError, TimeoutError) as error:
                failure = _unreachable(self.configuration.host, error)
            except ApiError as error:
                failure = error
            tries += 1
            if tries == _TRIES or not (
                failure.transient or (method == "POST" and failure.reason == "Conflict")
            ):
                raise failure
            await asyncio.sleep(max(failure.retry_after, 0.05 * 2**tries) * random.uniform(1, 1.25))

    async def _open(
        self,
        method: str,
        path: str,
        query: Json | None,
        body: Json | None,
        limits: aiohttp.ClientTimeout,
        extra: Json | None = None,
    ) -> aiohttp.ClientResponse:
        """Send a request. After a 401, which means that nothing was done, renew the login and resend it."""
        patch = "apply-patch+yaml" if "fieldManager" in (query or {}) else "merge-patch+json"
        headers = {"Content-Type": f"application/{patch if method == 'PATCH' else 'json'}"}
        headers |= {"User-Agent": "headrace", **(extra or {})}
        parameters = urlencode({key: value for key, value in (query or {}).items() if value})
        url = f"{self.configuration.host}{path}?{parameters}"
        send, renewals = partial(self._send, method, path, url, body, limits, headers), self.login.renewals
        try:
            return await send()
        except ApiError as error:
            if error.code != 401:
                raise
        await self.login.renew(renewals)
        return await send()

    async def _send(
        self,
        method: str,
        path: str,
        url: str,
        body: Json | None,
        limits: aiohttp.ClientTimeout,
        headers: Json,
    ) -> aiohttp.ClientResponse:
        if token := await self.login.authorization():
            headers = headers | {"Authorization": token}
        if method != "GET" and not self._may_write():
            raise ApiError(0, "NotLeader", "nothing is written until the Lease is renewed")
        started = time.monotonic()
        try:
            reply = await self.login.api.call_api(method, url, headers, body, _request_timeout=limits)
        except (aiohttp.ClientError, TimeoutError) as error:
            self._on_reply(method, path, 0, time.monotonic() - started)
            raise _unreachable(self.configuration.host, error) from None
        response: aiohttp.ClientResponse = reply.response
        self._on_reply(method, path, response.status, time.monotonic() - started)
        if not response.ok:
            async with response:
                raise await refusal(response)
        return response

    async def close(self) -> None:
        await self.login.close()


def _path(resource: Resource, target: AnyObject, subresource: str = "") -> str:
    return resource.path(target["metadata"].get("namespace"), target["metadata"]["name"], subresource)


def _unreachable(host: str, error: Exception) -> ApiError:
    return ApiError(0, "Unreachable", f"no answer from {host}: {str(error) or 'timed out'}")


async def refusal(response: aiohttp.ClientResponse) -> ApiError:
    text = await response.text(errors="replace")
    status = json.loads(text) if response.content_type == "application/json" else {}
    status = status.get("error", status)  # Headrace's own server answers as Google's do
    wait = response.headers.get("Retry-After", "")
    return ApiError(
        response.status,
        status.get("reason", ""),
        status.get("message") or text.strip() or f"HTTP {response.status}",
        float(wait) if wait.isdecimal() else 0,
    )


@asynccontextmanager
async def connect(
    kubeconfig: str | None = None,
    context: str | None = None,
    *,
    may_write: Callable[[], bool] = lambda: True,
    on_reply: OnReply = lambda *_: None,
) -> AsyncIterator[Client]:
    try:
        login = await log_in(kubeconfig, context)
    except (config.ConfigException, OSError) as error:
        raise ApiError(0, "NoConfiguration", f"cannot load the kubeconfig: {error}") from None
    client = Client(login, login.namespace, may_write, on_reply)
    try:
        yield client
    finally:
        await client.close()
