"""Starts runs for the files that wait, as pipelines have room for them."""

import asyncio
import logging
import time
from collections import Counter
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.problems import Problem
from headrace.core.pipelines import protocols
from headrace.core.pipelines.admission import Claim, next_claim
from headrace.kube.cache import Key, controller_of
from headrace.kube.client import ApiError
from headrace.kube.resources import INVOCATIONS, PIPELINES
from headrace.operator import logs
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines.queues import Backlog
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.pipelines.versions import Versions
from headrace.operator.pipelines.writers import file_state, unfinished_runs
from headrace.operator.storage.buckets import Unavailable
from headrace.store import ledger
from headrace.store.database import Database, StoreError
from headrace.store.ledger import Entry, State

log = logging.getLogger(__name__)

_RETRY_SECONDS = 5
_REFUSALS_IN_A_ROW = 20  # after these a pipeline rests, since all of its runs may be refused
_REFUSED = (400, 403, 413, 422)


@dataclass
class _Detour:
    """Tracks a pass through a backlog that has skipped files which cannot start now."""

    ends: float  # from then on, reaching the backlog's end starts a new pass
    after: int = 0  # the id of the last entry that was left behind
    in_a_row: int = 0


class Dispatcher:
    """Creates runs. Each pipeline creates one at a time, and does not wait for any other pipeline."""

    def __init__(
        self, cluster: Cluster, registry: Registry, versions: Versions, database: Database, backlog: Backlog
    ) -> None:
        self._cluster, self._registry, self._versions, self._database = cluster, registry, versions, database
        self._backlog = backlog
        self._paused: set[Key] = set()
        self._serving: set[Key] = set()
        self._reserved: set[Key] = set()  # those being served whose run does not exist yet
        self._detours: dict[Key, _Detour] = {}
        self._running: dict[str, Key] = {}  # by the invocation's UID

    def saw(self, invocation: Json) -> None:
        """Note that a pipeline's invocation has changed or gone."""
        metadata, owner = invocation["metadata"], controller_of(invocation) or {}
        current = self._cluster.caches[INVOCATIONS].get(metadata["namespace"], metadata["name"])
        if (
            current
            and current["metadata"]["uid"] == metadata["uid"]
            and file_state(invocation) == State.RUNNING
        ):
            self._running[metadata["uid"]] = metadata["namespace"], owner["name"]
        elif key := self._running.pop(metadata["uid"], None):
            self._backlog.add(key)  # the next version of its file may have waited for it

    async def work(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                self._backlog.wake.clear()
                while active := self._next():
                    del self._backlog.waiting_since[active.key]  # a new file puts it back
                    self._serving.add(active.key)
                    self._reserved.add(active.key)
                    group.create_task(self._serve(active))
                await self._backlog.wake.wait()

    def _next(self) -> Active | None:
        running, claims = Counter([*self._running.values(), *self._reserved]), {}
        for key, since in list(self._backlog.waiting_since.items()):
            active = self._registry.get(key)
            if not (active and active.template) or active.pipeline.spec.disabled:
                del self._backlog.waiting_since[key]
                self._detours.pop(key, None)
            elif key not in self._paused:
                spec = active.pipeline.spec
                claims[key] = Claim(key, spec.priority, running[key], spec.max_slot_limit, since)
        by_namespace, caps = Counter(it[0] for it in running.elements()), self._cluster.settings.run.caps
        while claim := next_claim(claims.values(), by_namespace, caps, time.monotonic()):
            if claim.key not in self._serving:
                return self._registry.get(claim.key)
            # Its place is reserved, so that a pipeline of lower priority does not take the last one.
            by_namespace[claims.pop(claim.key).key[0]] += 1
        return None

    async def _serve(self, active: Active) -> None:
        key = active.key
        try:
            async with active.starting:
                await self._start_one(active)
        except Exception as error:  # one pipeline must not stop the others
            expected = isinstance(error, ApiError | StoreError)
            log.warning(
                "cannot start a run: %s", error, exc_info=not expected, extra=logs.about("Pipeline", *key)
            )
            if isinstance(error, ApiError) and error.code in _REFUSED:
                problem = Problem("", f"cannot create an invocation: {error}", "Refused")
                self._registry.report(active, "dispatch", problem)
            self._pause(key)
        self._serving.discard(key)
        self._reserved.discard(key)
        self._backlog.wake.set()

    def _pause(self, key: Key) -> None:
        def resume() -> None:
            self._paused.discard(key)
            self._backlog.add(key)

        self._paused.add(key)
        asyncio.get_running_loop().call_later(_RETRY_SECONDS, resume)

    async def _start_one(self, active: Active) -> None:
        key, detour = active.key, self._detours.get(active.key)
        current = self._cluster.caches[PIPELINES].get(*key)
        if not (current and self._registry.has_read(current) and (template := active.template)):
            return  # its next reconcile says whether it has a backlog
        busy = {it["spec"]["file"]["uri"] for it in unfinished_runs(self._cluster, active)}
        entries = await self._database.run(ledger.startable, key, busy, detour.after if detour else 0, 2)
        if not entries:
            if not detour:
                self._registry.report(active, "dispatch", None)
            elif time.monotonic() >= detour.ends:
                del self._detours[key]
                self._backlog.add(key)
            return
        entry = entries[0]
        if entries[1:] or detour:
            self._backlog.add(key)
        try:
            if await self._versions.is_superseded(key, entry):
                await self._database.run(ledger.move, entry, State.SUPERSEDED, input_file=None)
                self._backlog.add(key)
            else:
                await self._create(active, template, entry)
        except (ApiError, Unavailable) as error:
            # A full quota would refuse the files behind this one too.
            if isinstance(error, ApiError) and (error.code not in _REFUSED or "exceeded quota" in str(error)):
                raise
            self._leave_behind(active, entry, error)
            return
        self._registry.ledger_changed(active)
        if detour:
            detour.in_a_row = 0
        else:
            self._registry.report(active, "dispatch", None)

    async def _create(self, active: Active, template: Json, entry: Entry) -> None:
        """Create a file's run, then mark the ledger.

        After a crash in between, the name prevents a second run.
        """
        file = {
            "uri": entry.sighting.uri,
            "version": entry.sighting.version,
            "round": entry.round,
            "inputFile": entry.input_file,
        }
        body = protocols.invocation_for(active.pipeline, template, file, self._cluster.clock())
        self._cluster.saw(INVOCATIONS, await self._cluster.client.ensure(INVOCATIONS, body))
        self._reserved.discard(active.key)
        await self._database.run(
            ledger.move, entry, State.RUNNING, invocation=body["metadata"]["name"], input_file=None
        )

    def _leave_behind(self, active: Active, entry: Entry, error: Exception) -> None:
        """Skip a file until the next pass, so that the files behind it can start."""
        key, reason = active.key, "Refused" if isinstance(error, ApiError) else "SourceUnavailable"
        if not (detour := self._detours.get(key)):
            problem = Problem("", f"cannot create an invocation for {entry.sighting.uri}: {error}", reason)
            self._registry.report(active, "dispatch", problem)
            detour = self._detours[key] = _Detour(time.monotonic() + _RETRY_SECONDS)
            asyncio.get_running_loop().call_later(_RETRY_SECONDS + 0.1, self._backlog.add, key)
        self._backlog.add(key)
        detour.after, detour.in_a_row = entry.id, detour.in_a_row + 1
        if not detour.in_a_row % _REFUSALS_IN_A_ROW:
            self._pause(key)
