"""Who calls, and what they may read. The API server decides both."""

import asyncio
import re
from collections.abc import Callable

from aiohttp import web

from headrace.api.base import GROUP, Json
from headrace.api.meta import TOKEN_HEADER
from headrace.api.problems import quote
from headrace.api.scalars import NAME
from headrace.kube.client import Client
from headrace.kube.resources import CALLER_REVIEWS, INVOCATIONS, TOKEN_REVIEWS
from headrace.server.errors import Refusal
from headrace.store.reader import Reader

_REVIEWS_AT_ONCE = 8  # so that callers cannot crowd out the operator's own requests
_INVOCATIONS = {"group": GROUP, "resource": INVOCATIONS.plural}


def checked_name(text: str) -> str:
    if len(text) > 253 or not re.fullmatch(NAME, text):
        raise Refusal(400, f"{quote(text)} is not a Kubernetes name")
    return text


class Access:
    def __init__(self, client: Client, reader: Reader, is_ready: Callable[[], bool]) -> None:
        self._client, self._reader, self._is_ready = client, reader, is_ready
        self._reviewing = asyncio.Semaphore(_REVIEWS_AT_ONCE)

    async def invocation(self, request: web.Request) -> Json:
        """The invocation that the path names, for a caller who may get it."""
        namespace, name = request.match_info["namespace"], request.match_info["name"]
        await self.require(request, verb="get", name=name, **_INVOCATIONS)
        if not (found := await self._reader.find(namespace, checked_name(name))):
            raise Refusal(404, f"there is no invocation {name} in the namespace {namespace}")
        return found

    async def require_list(self, request: web.Request) -> str:
        return await self.require(request, verb="list", **_INVOCATIONS)

    async def require(self, request: web.Request, **right: str) -> str:
        """Returns the namespace."""
        async with self._reviewing:
            user = await self._caller(request)
            namespace = checked_name(request.match_info["namespace"])
            question: Json = {key: user[key] for key in ("uid", "groups", "extra") if key in user}
            question |= {"user": user["username"], "resourceAttributes": right | {"namespace": namespace}}
            review = await self._client.create(CALLER_REVIEWS, {"metadata": {}, "spec": question})
        if not review["status"]["allowed"]:
            what = "/".join(filter(None, [right["resource"], right.get("subresource")]))
            raise Refusal(
                403, f"{user['username']} may not {right['verb']} {what} in the namespace {namespace}"
            )
        if not self._is_ready():
            raise Refusal(503, "the operator is starting")
        return namespace

    async def _caller(self, request: web.Request) -> Json:
        # The API server's proxy keeps the Authorization header to itself.
        header = request.headers.get(TOKEN_HEADER) or request.headers.get("Authorization", "")
        if not (bearer := re.fullmatch(r"(?i)bearer +([!-~]+) *", header)):
            raise Refusal(401, "send a Kubernetes token, as `Authorization: Bearer TOKEN`")
        review = await self._client.create(TOKEN_REVIEWS, {"metadata": {}, "spec": {"token": bearer[1]}})
        if not review["status"].get("authenticated"):
            raise Refusal(401, "the token is not valid")
        user: Json = review["status"]["user"]
        return user
