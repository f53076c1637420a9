"""Handles file events and requests to reprocess files."""

import json
from collections.abc import Sequence
from typing import Protocol

from aiohttp import web

from headrace.api.base import GROUP, Json
from headrace.api.pipeline import PreviewedFile, ReprocessRequest
from headrace.api.problems import Invalid, parse
from headrace.core.pipelines.file_events import (
    Notice,
    Subscription,
    read_notices,
    read_removals,
    read_subscription,
)
from headrace.kube.resources import PIPELINES
from headrace.server import paging
from headrace.server.access import Access
from headrace.server.errors import Refusal
from headrace.store.ledger import Choice, State

_RIGHT = {"verb": "create", "group": GROUP, "resource": PIPELINES.plural, "subresource": "files"}
_UNPROCESSED = (State.UNPROCESSED, State.UNMATCHED, State.IGNORED, State.WITHHELD)
_FAILED = (State.FAILED, State.CANCELLED)
_STATES = {"unprocessed": _UNPROCESSED, "failed": _FAILED, "all": (*_UNPROCESSED, *_FAILED, State.SUCCEEDED)}


class Intake(Protocol):
    async def receive(self, namespace: str, notices: Sequence[Notice]) -> int: ...

    async def receive_removals(self, namespace: str, notices: Sequence[Notice]) -> None: ...

    async def subscribe(self, namespace: str, subscription: Subscription) -> None: ...

    async def reprocess(
        self, namespace: str, name: str, choice: Choice, after: int, dry_run: bool
    ) -> tuple[list[Json], int | None]: ...

    async def reprocess_previewed(
        self, namespace: str, name: str, choice: Choice, files: Sequence[PreviewedFile], dry_run: bool
    ) -> list[Json]: ...


class Files:
    def __init__(self, access: Access, intake: Intake) -> None:
        self._access, self._intake = access, intake

    async def announce(self, request: web.Request) -> web.Response:
        namespace = await self._access.require(request, **_RIGHT)
        try:
            subscription = read_subscription(body := await request.read())
            notices = read_notices(body, event_type := request.headers.get("ce-type", ""))
        except Invalid as error:
            raise Refusal(400, str(error)) from None
        if subscription:
            await self._intake.subscribe(namespace, subscription)
        new = await self._intake.receive(namespace, notices)
        await self._intake.receive_removals(namespace, read_removals(body, event_type))
        return web.json_response({"files": len(notices), "new": new})

    async def reprocess(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        namespace = await self._access.require(request, name=name, **_RIGHT)
        try:
            asked = parse(ReprocessRequest, json.loads(await request.read()))
        except (Invalid, ValueError, RecursionError) as error:
            raise Refusal(400, str(error)) from None
        since, until = (time.timestamp() if time else None for time in (asked.since, asked.until))
        choice = Choice(_STATES[asked.files], since, until, asked.key)
        if asked.only is not None:
            files = await self._intake.reprocess_previewed(namespace, name, choice, asked.only, asked.dry_run)
            return web.json_response({"files": files})
        scope = json.dumps([namespace, name, asked.to_json()], sort_keys=True)
        after = int(paging.read_token(request, scope, r"[0-9]{1,18}") or 0)
        files, last = await self._intake.reprocess(namespace, name, choice, after, asked.dry_run)
        return web.json_response(
            {"files": files} | ({"nextPageToken": paging.make_token(scope, str(last))} if last else {})
        )
