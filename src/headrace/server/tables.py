"""Serves a namespace's tables, their versions and their lineage."""

import json
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from aiohttp import web

from headrace.api.base import Json
from headrace.core.tables.writers import owner_name
from headrace.kube.cache import Cache
from headrace.kube.resources import PIPELINES, TASKS, Resource
from headrace.server import paging
from headrace.server.access import Access, checked_name
from headrace.server.errors import Refusal
from headrace.store.database import Database
from headrace.store.tables import browsing
from headrace.store.tables.lineage import lineage_of


class Tables:
    """A caller needs the right to list invocations, whose specs and statuses show the same things."""

    def __init__(self, access: Access, database: Database, caches: Mapping[Resource, Cache[Json]]) -> None:
        self._access, self._database, self._caches = access, database, caches

    async def _read(self, request: web.Request, read: Callable[..., Any], *arguments: object) -> Any:
        namespace = await self._access.require_list(request)
        try:
            return await self._database.run(read, namespace, owners_in(self._caches, namespace), *arguments)
        except browsing.NotFound as error:
            raise Refusal(404, str(error)) from None
        except browsing.Ambiguous as error:
            raise Refusal(400, str(error)) from None

    async def list(self, request: web.Request) -> web.Response:
        scope, size = f"{request.match_info['namespace']}/tables", paging.page_size(request)
        lake, _, name = (paging.read_token(request, scope, r"(?s)[-a-z0-9]+ [^\0]+") or "").partition(" ")
        found = await self._read(request, browsing.page, datetime.now(UTC), (name, lake), size + 1)
        body: Json = {"tables": found[:size]}
        if len(found) > size:
            body["nextPageToken"] = paging.make_token(
                scope, f"{found[size - 1]['lake']} {found[size - 1]['name']}"
            )
        return web.json_response(body)

    async def get(self, request: web.Request) -> web.Response:
        named, size = table_named(request.match_info["name"], request), paging.page_size(request)
        scope = json.dumps([request.match_info["namespace"], *named])
        before = paging.read_token(request, scope, r"[0-9]{1,18}")
        found = await self._read(
            request, browsing.one, datetime.now(UTC), *named, before and int(before), size + 1
        )
        if len(found["versions"]) > size:
            del found["versions"][size:]
            found["nextPageToken"] = paging.make_token(scope, str(found["versions"][-1]["number"]))
        return web.json_response(found)

    async def lineage(self, request: web.Request) -> web.Response:
        return web.json_response(
            await self._read(request, lineage_of, *table_named(request.match_info["name"], request))
        )


def owners_in(caches: Mapping[Resource, Cache[Json]], namespace: str) -> dict[str, Json]:
    """Return a namespace's tasks and pipelines, by the names that builds and versions know them by."""
    own = (caches[it] for it in (TASKS, PIPELINES))
    items = filter(None, (cache.get(*key) for cache in own for key in cache.keys_in(namespace)))
    return {owner_name(it): it for it in items}


def table_named(name: str, request: web.Request) -> tuple[str, str | None]:
    """Return the table's name, and the connection to its lake if one is given."""
    if not re.fullmatch(r"[^\0]{1,1024}", name):
        raise Refusal(400, "that is not a table's name")
    return name, checked_name(request.query["connection"]) if "connection" in request.query else None
