"""Gathers what the views read. All of it is available on a standby replica too."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from aiohttp import web

from headrace.api.base import GROUP, Json
from headrace.api.meta import PROBE_LABEL
from headrace.core.pipelines.file_versions import Head
from headrace.kube.cache import Cache
from headrace.kube.client import Client
from headrace.kube.resources import Resource
from headrace.server.access import Access, checked_name
from headrace.server.errors import Refusal
from headrace.server.ui.memory import Memory
from headrace.store.reader import Reader


class Lake(Protocol):
    """Reads a namespace's storage with that namespace's credentials. Its methods raise Refusal."""

    async def read(self, namespace: str, uri: str, limit: int) -> bytes: ...

    async def head(self, namespace: str, uri: str, version_id: str | None = None) -> Head | None: ...

    async def labels(self, namespace: str, uri: str) -> list[Json]: ...

    async def output_prefix(self, namespace: str) -> str: ...

    async def uris(self, namespace: str, folder: str, limit: int) -> list[str]: ...


@dataclass(frozen=True)
class Sources:
    access: Access
    reader: Reader
    client: Client
    caches: Mapping[Resource, Cache[Json]]
    lake: Lake
    memory: Memory = field(default_factory=Memory)

    def all_in(self, resource: Resource, namespace: str) -> list[Json]:
        cache = self.caches[resource]
        items = filter(None, (cache.get(*key) for key in cache.keys_in(namespace)))
        return [it for it in items if PROBE_LABEL not in it["metadata"].get("labels", {})]

    async def named(self, request: web.Request, resource: Resource) -> Json:
        """Return the object that the path names, if the caller may get it."""
        name = request.match_info["name"]
        namespace = await self.access.require(
            request, verb="get", group=GROUP, resource=resource.plural, name=name
        )
        if not (item := self.caches[resource].get(namespace, checked_name(name))):
            raise Refusal(404, f"there is no {resource.kind} {name} in the namespace {namespace}")
        return item

    async def may_list(self, request: web.Request, resource: Resource) -> bool:
        try:
            await self.access.require(request, verb="list", group=GROUP, resource=resource.plural)
        except Refusal as refusal:
            if refusal.code != 403:
                raise
            return False
        return True


View = Callable[[Sources, web.Request], Awaitable[web.Response]]


@dataclass(frozen=True)
class ForLogReaders:
    """A view for those who may read logs. `headrace ui` borrows a token with that right for it."""

    view: View

    async def __call__(self, sources: Sources, request: web.Request) -> web.Response:
        await sources.access.require(request, verb="get", resource="pods", subresource="log")
        return await self.view(sources, request)


def number(request: web.Request, name: str) -> int | None:
    """Return a whole number from the request's path or query, or None if neither has it."""
    if not (text := request.match_info.get(name) or request.query.get(name)):
        return None
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise Refusal(400, f"{name} must be a whole number, not below 0")
    return int(text)


def search_text(request: web.Request) -> str:
    text = request.query.get("q", "")
    if len(text) > 1024 or not text.isprintable():
        raise Refusal(400, "q must be at most 1,024 printable characters")
    return text.strip().lower()
