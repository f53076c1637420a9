"""Serves Dataflow's worker protocol: `workItems:lease`, `workItems:reportStatus` and `metrics`."""

import hashlib
import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from aiohttp import web
from cachetools import TLRUCache

from headrace.api.base import GROUP, Json
from headrace.api.dataflow import Extras, LeaseRequest, ReportRequest, WorkItemStatus
from headrace.api.meta import POOL_LABEL, WORKER_AUDIENCE
from headrace.api.problems import Invalid, parse
from headrace.api.progress import Outcome
from headrace.core.work import counters
from headrace.core.work.reports import LeaseLost
from headrace.core.work.state import Work
from headrace.kube.cache import controller_of
from headrace.kube.resources import INVOCATIONS, JOBS, PODS, Resource
from headrace.server.access import Access
from headrace.server.errors import Refusal

R = TypeVar("R", LeaseRequest, ReportRequest)

_POD = "authentication.kubernetes.io/pod-"
_TRUST_SECONDS = 60  # a pod is looked up on each call, so only its token's expiry is noticed this late


@dataclass(frozen=True)
class Caller:
    """Identifies a worker, which is either a pod of a pool or a user who may work for one invocation."""

    namespace: str
    pool: str | None = None
    pod: str | None = None
    pod_uid: str | None = None
    invocation_uid: str | None = None

    def may_see(self, work: Work) -> bool:
        ours = work.pool == self.pool if self.pool else work.invocation_uid == self.invocation_uid
        return ours and work.namespace == self.namespace


class Board(Protocol):
    async def lease(
        self, caller: Caller, request: LeaseRequest, is_there: Callable[[], bool]
    ) -> list[Json]: ...

    async def report(self, caller: Caller, worker: str, status: WorkItemStatus, extras: Extras) -> Json: ...

    async def report_together(
        self, caller: Caller, worker: str, statuses: list[WorkItemStatus], extras: list[Extras]
    ) -> list[Json]: ...

    async def of_run(self, uid: str, *, only_counted: bool = False) -> list[Work]: ...


class WorkItems:
    def __init__(
        self, access: Access, board: Board, cached: Callable[[Resource, str, str], Json | None]
    ) -> None:
        self._access, self._board, self._cached = access, board, cached
        # It maps a token's digest to the token's holder, and the time until which that is trusted.
        self._pods: TLRUCache[bytes, tuple[Json, float]] = TLRUCache(math.inf, lambda _, known, __: known[1])

    async def lease(self, request: web.Request) -> web.Response:
        caller, asked = await self._read(request, LeaseRequest)

        def is_there() -> bool:
            pod = self._cached(PODS, caller.namespace, caller.pod) if caller.pod else {"metadata": {}}
            connected = request.transport is not None and not request.transport.is_closing()
            if not (connected and pod) or "deletionTimestamp" in pod["metadata"]:
                return False
            # A pod outlasts its Job by a moment, in which a new Job may take the pool's name.
            job = self._cached(JOBS, caller.namespace, caller.pool) if caller.pool else None
            return not caller.pool or bool(job and _owns(job, pod))

        if not is_there():
            raise Refusal(403, "the worker's pod is being deleted")
        return web.json_response({"workItems": await self._board.lease(caller, asked, is_there)})

    async def report(self, request: web.Request) -> web.Response:
        """Apply a worker's statuses in order. If one is refused, those before it stay accepted.

        Statuses that come with `each` are accepted or refused as one.
        """
        caller, sent = await self._read(request, ReportRequest)
        worker, statuses = sent.worker_id, sent.work_item_statuses
        extras = sent.unified_worker_request if len(statuses) == 1 else Extras()
        try:
            if each := sent.unified_worker_request.each:
                states = await self._board.report_together(caller, worker, statuses, each)
            else:
                states = [await self._board.report(caller, worker, it, extras) for it in statuses]
        except LeaseLost as error:
            raise Refusal(409, str(error)) from None
        except ValueError as error:
            raise Refusal(400, str(error)) from None
        return web.json_response({"workItemServiceStates": states})

    async def metrics(self, request: web.Request) -> web.Response:
        invocation, now = await self._access.invocation(request), counters.timestamp(time.time())
        by_step: dict[str, list[Work]] = {}
        for work in await self._board.of_run(invocation["metadata"]["uid"], only_counted=True):
            if work.is_open or (work.ending and work.ending.outcome == Outcome.SUCCEEDED):
                by_step.setdefault(work.step, []).append(work)
        metrics = [
            counters.as_metric(key, value, {"step": step, **context}) | {"updateTime": now}
            for step, works in by_step.items()
            for context, parts in (
                ({}, [it.totals for it in works]),
                ({"tentative": "true"}, [it.tentative() for it in works]),
            )
            for key, value in counters.total(parts).items()
        ]
        return web.json_response({"metricTime": now, "metrics": metrics})

    async def _read(self, request: web.Request, model: type[R]) -> tuple[Caller, R]:
        caller = await self._caller(request)
        try:
            body = parse(model, json.loads(await request.read()))
        except (Invalid, ValueError, RecursionError) as error:
            raise Refusal(400, str(error)) from None
        if caller.pod and body.worker_id.partition("/")[0] != caller.pod:
            raise Refusal(403, "a pod's workerId is its name, or NAME/NUMBER if it has several workers")
        return caller, body

    async def _caller(self, request: web.Request) -> Caller:
        namespace, name = request.match_info["namespace"], request.match_info["name"]
        if user := await self._pod_user(request):
            return self._pool_member(user, namespace, name)
        right = {"group": GROUP, "resource": INVOCATIONS.plural, "subresource": "workitems", "name": name}
        await self._access.require(request, verb="create", **right)
        if not (invocation := self._cached(INVOCATIONS, namespace, name)):
            raise Refusal(404, f"there is no invocation {name} in the namespace {namespace}")
        return Caller(namespace, invocation_uid=invocation["metadata"]["uid"])

    async def _pod_user(self, request: web.Request) -> Json | None:
        digest, now = hashlib.sha256(self._access.token(request).encode()).digest(), time.monotonic()
        if not (known := self._pods.get(digest)):
            if not (user := await self._access.user(request, WORKER_AUDIENCE)):
                return None
            known = self._pods[digest] = user, now + _TRUST_SECONDS
        self._access.require_ready()
        return known[0]

    def _pool_member(self, user: Json, namespace: str, name: str) -> Caller:
        """Return the caller for a pod's token, if a pool's Job made that pod.

        The audience alone proves nothing, since any pod can ask for such a token.
        """
        (pod_name,), (uid,) = (user.get("extra", {}).get(f"{_POD}{key}", [""]) for key in ("name", "uid"))
        pod = self._cached(PODS, namespace, pod_name) or {"metadata": {}}
        pool = pod["metadata"].get("labels", {}).get(POOL_LABEL, "")
        job = self._cached(JOBS, namespace, pool)
        if not (job and pod["metadata"]["uid"] == uid and _owns(job, pod)):
            raise Refusal(403, "this token is not of a worker in this namespace")
        owner, invocation = controller_of(job) or {}, self._cached(INVOCATIONS, namespace, name)
        if name != owner.get("name") and not (invocation and controller_of(invocation) == owner):
            raise Refusal(403, f"this worker's pool does not serve {name}")
        return Caller(namespace, pool, pod_name, uid)


def _owns(job: Json, pod: Json) -> bool:
    return bool((controller_of(pod) or {}).get("uid") == job["metadata"]["uid"])
