"""Starting the files that wait, as slots come free."""

import asyncio
import logging
import time
from collections import Counter
from datetime import UTC, datetime

from headrace.api.base import Json
from headrace.api.invocation import InvocationState
from headrace.api.problems import Problem
from headrace.core import protocols
from headrace.core.admission import Claim, next_claim
from headrace.kube.cache import Key, controller_of, key_of
from headrace.kube.client import ApiError
from headrace.kube.resources import INVOCATIONS, PIPELINES
from headrace.operator import logs
from headrace.operator.cluster import Cluster
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.queue import sleep_unless
from headrace.operator.workers.pools import HEAD_START_SECONDS
from headrace.store import ledger
from headrace.store.database import Database, StoreError
from headrace.store.ledger import State

log = logging.getLogger(__name__)

_RETRY_SECONDS = 5


class Dispatcher:
    def __init__(self, cluster: Cluster, registry: Registry, database: Database) -> None:
        self._cluster, self._registry, self._database = cluster, registry, database
        self._wake = asyncio.Event()
        self._waiting_since: dict[Key, float] = {}
        self._paused_until: dict[Key, float] = {}
        self._running: dict[str, Key] = {}  # by the invocation's UID

    def has_backlog(self, key: Key) -> None:
        self._waiting_since.setdefault(key, time.monotonic())
        self._wake.set()

    def saw(self, invocation: Json) -> None:
        """A pipeline's invocation has changed, or gone."""
        metadata, owner = invocation["metadata"], controller_of(invocation) or {}
        current = self._cluster.caches[INVOCATIONS].get(metadata["namespace"], metadata["name"])
        state = InvocationState(invocation.get("status", {}).get("state", "PENDING"))
        if current and current["metadata"]["uid"] == metadata["uid"] and not state.finished:
            self._running[metadata["uid"]] = metadata["namespace"], owner["name"]
        elif self._running.pop(metadata["uid"], None):
            self._wake.set()

    async def work(self) -> None:
        while True:
            self._wake.clear()
            while active := self._next():
                await self._serve(active)
            await sleep_unless(self._wake, _RETRY_SECONDS if self._paused_until else None)

    def _next(self) -> Active | None:
        now, running, claims = time.monotonic(), Counter(self._running.values()), []
        self._paused_until = {key: until for key, until in self._paused_until.items() if until > now}
        for key, since in list(self._waiting_since.items()):
            active = self._registry.get(key)
            if not (active and active.template) or active.pipeline.spec.disabled:
                del self._waiting_since[key]
            elif key not in self._paused_until:
                spec = active.pipeline.spec
                claims.append(Claim(key, spec.priority, running[key], spec.max_slot_limit, since))
        claim = next_claim(
            claims, Counter(it[0] for it in self._running.values()), self._cluster.settings.run.caps, now
        )
        return self._registry.get(claim.key) if claim else None

    async def _serve(self, active: Active) -> None:
        key, problem = active.key, None
        del self._waiting_since[key]  # a file that comes to wait meanwhile puts it back
        try:
            async with self._registry.starting:
                more = await self._start_one(active)
        except Exception as error:  # one pipeline must not stop the others
            expected = isinstance(error, ApiError | StoreError)
            log.warning(
                "cannot start a run: %s", error, exc_info=not expected, extra=logs.about("Pipeline", *key)
            )
            more, self._paused_until[key] = True, time.monotonic() + _RETRY_SECONDS
            if isinstance(error, ApiError) and error.code in (400, 403, 413, 422):
                problem = Problem("", f"cannot create an invocation: {error}", "Refused")
        self._registry.report(active, "dispatch", problem)
        if more:
            self._waiting_since[key] = time.monotonic()

    async def _start_one(self, active: Active) -> bool:
        """Returns whether more files wait.

        The ledger is marked second: after a crash between the two, the name keeps it to one run."""
        current = self._cluster.caches[PIPELINES].get(*active.key)
        if not (current and self._registry.has_read(current) and active.template):
            return False  # its next reconcile says whether it has a backlog
        if not (entries := await self._database.run(ledger.in_state, active.key, State.WAITING, 2)):
            return False
        entry = entries[0]
        file = {
            "uri": entry.sighting.uri,
            "version": entry.sighting.version,
            "round": entry.round,
            "inputFile": entry.input_file,
        }
        body = protocols.invocation_for(active.pipeline, active.template, file, datetime.now(UTC))
        self._cluster.originals.read_ahead(key_of(body), active.config_maps if active.pools else [])
        self._cluster.saw(INVOCATIONS, await self._cluster.client.ensure(INVOCATIONS, body))
        if active.pools and len(entries) == 1 and not self._waiting_since:
            await sleep_unless(self._wake, HEAD_START_SECONDS)
        await self._database.run(
            ledger.move, entry, State.RUNNING, invocation=body["metadata"]["name"], input_file=None
        )
        self._registry.on_change(active.key)
        return len(entries) > 1
