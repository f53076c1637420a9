"""Finds out who is calling and what they may do. The API server decides both."""

import asyncio
import hashlib
import re
import time
from collections.abc import Callable

from aiohttp import web
from cachetools import TLRUCache

from headrace.api.base import GROUP, Json
from headrace.api.meta import SERVER_AUDIENCE, TOKEN_HEADER
from headrace.api.problems import quote
from headrace.api.scalars import NAME
from headrace.kube.client import Client
from headrace.kube.resources import CALLER_REVIEWS, INVOCATIONS, TOKEN_REVIEWS
from headrace.server.errors import Refusal
from headrace.store.reader import Reader

PROXY_TOKEN_HEADER = "X-Forwarded-Access-Token"  # where a sign-in proxy puts an access token

_REVIEWS_AT_ONCE = 8  # a limit keeps callers from crowding out the operator's own requests
_TRUST_SECONDS = 10
_REMEMBERED = 10_000
_INVOCATIONS = {"group": GROUP, "resource": INVOCATIONS.plural}


def checked_name(text: str) -> str:
    if len(text) > 253 or not re.fullmatch(NAME, text):
        raise Refusal(400, f"{quote(text)} is not a Kubernetes name")
    return text


class Access:
    def __init__(self, client: Client, reader: Reader, is_ready: Callable[[], bool]) -> None:
        self._client, self._reader, self._is_ready = client, reader, is_ready
        self._allowed_until: TLRUCache[bytes, float] = TLRUCache(_REMEMBERED, lambda _, until, __: until)
        self._reviewing = asyncio.Semaphore(_REVIEWS_AT_ONCE)

    async def invocation(self, request: web.Request) -> Json:
        """Return the invocation that the path names, if the caller may get it."""
        namespace, name = request.match_info["namespace"], request.match_info["name"]
        await self.require(request, verb="get", name=name, **_INVOCATIONS)
        if not (found := await self._reader.find(namespace, checked_name(name))):
            raise Refusal(404, f"there is no invocation {name} in the namespace {namespace}")
        return found

    async def require_list(self, request: web.Request) -> str:
        return await self.require(request, verb="list", **_INVOCATIONS)

    async def require(self, request: web.Request, **right: str) -> str:
        """Refuse the request unless the caller has this right, and return the namespace.

        A permission is remembered for a few seconds.
        """
        asked = hashlib.sha256(
            repr((self.token(request), request.match_info["namespace"], right)).encode()
        ).digest()
        if asked not in self._allowed_until:
            until = time.monotonic() + _TRUST_SECONDS  # a slow review must not make its answer last longer
            await self._review(request, right)
            self._allowed_until[asked] = until
        self.require_ready()
        await self._reader.open(request.match_info["namespace"])
        return request.match_info["namespace"]

    async def _review(self, request: web.Request, right: dict[str, str]) -> None:
        user = await self.caller(request)
        namespace = checked_name(request.match_info["namespace"])
        if not await self.allows(user, namespace, right):
            what = "/".join(filter(None, [right["resource"], right.get("subresource")]))
            raise Refusal(
                403, f"{user['username']} may not {right['verb']} {what} in the namespace {namespace}"
            )

    async def allows(self, user: Json, namespace: str, right: dict[str, str]) -> bool:
        question: Json = {key: user[key] for key in ("uid", "groups", "extra") if key in user}
        question |= {"user": user["username"], "resourceAttributes": right | {"namespace": namespace}}
        async with self._reviewing:
            review = await self._client.create(CALLER_REVIEWS, {"metadata": {}, "spec": question})
        return bool(review["status"]["allowed"])

    def require_ready(self) -> None:
        if not self._is_ready():
            raise Refusal(503, "the operator is starting")

    def token(self, request: web.Request) -> str:
        # The API server's proxy does not pass the Authorization header on, so Headrace has one of its own.
        header = request.headers.get(TOKEN_HEADER) or request.headers.get("Authorization", "")
        for offered in (header, f"Bearer {request.headers.get(PROXY_TOKEN_HEADER, '')}"):
            if bearer := re.fullmatch(r"(?i)bearer +([!-~]+) *", offered):
                return bearer[1]
        raise Refusal(401, "send a Kubernetes token, as `Authorization: Bearer TOKEN`")

    async def caller(self, request: web.Request) -> Json:
        """Return the holder of a token that was made for this server, or else for the API server."""
        if not (user := await self.user(request, SERVER_AUDIENCE) or await self.user(request)):
            raise Refusal(401, "the token is not valid")
        return user

    async def user(self, request: web.Request, audience: str | None = None) -> Json | None:
        """Return the token's holder, or None if the token is not valid for the audience.

        The default audience is the API server.
        """
        spec = {"token": self.token(request), "audiences": [audience] if audience else []}
        async with self._reviewing:
            status = (await self._client.create(TOKEN_REVIEWS, {"metadata": {}, "spec": spec}))["status"]
        valid = status.get("authenticated") and (not audience or audience in status.get("audiences", []))
        return status["user"] if valid else None
