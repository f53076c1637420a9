"""Records a pipeline's runs in its ledger, and prunes them once that is safe."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.api.meta import SETTLED_ANNOTATION
from headrace.api.problems import Problem
from headrace.core.pipelines.status import creation_order
from headrace.kube.cache import Key
from headrace.kube.resources import INVOCATIONS
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines.intake import Intake
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.pipelines.writers import Writers, file_state
from headrace.operator.storage.buckets import NoAccess, Unavailable
from headrace.store import failed_files, ledger, runs
from headrace.store.database import Database
from headrace.store.ledger import State

_MAX_RUNNING = 100_000
_AT_ONCE = 16
_RETRY = timedelta(seconds=5)
_REST_AFTER_COUNTING = 10  # a multiple of the count's duration, so that a large ledger loads the store little


def _is_settled(invocation: Json) -> bool:
    return SETTLED_ANNOTATION in invocation["metadata"].get("annotations", {})


def states_of(invocations: list[Json]) -> dict[str, State]:
    return {it["metadata"]["uid"]: file_state(it) for it in invocations}


def unreported(active: Active, invocations: list[Json]) -> list[Json]:
    """Return the runs whose state the ledger or the pipeline's status may still lack."""
    return [
        it
        for it in invocations
        if not _is_settled(it) and active.reported.get(it["metadata"]["uid"]) != file_state(it)
    ]


@dataclass(frozen=True)
class Outcomes:
    cluster: Cluster
    registry: Registry
    intake: Intake
    writers: Writers
    database: Database

    def runs_of(self, active: Active) -> list[Json]:
        owned = self.cluster.caches[INVOCATIONS].find(active.key[0], active.pipeline.metadata.uid)
        return sorted((it for it in owned if "file" in it["spec"]), key=creation_order)

    async def record(self, active: Active) -> list[Json]:
        """Bring the ledger and `active.counts` up to date, and return the runs as they were recorded.

        No run starts meanwhile, so the counts are those of one moment. If nothing has changed, the store is
        not used.
        """
        async with active.starting:
            invocations = self.runs_of(active)
            news, states = unreported(active, invocations), states_of(invocations)
            lost = any(it == State.RUNNING and uid not in states for uid, it in active.reported.items())
            if active.is_counted and not (news or lost):
                return invocations

            def write(connection: Connection) -> list[ledger.Entry]:
                for it in news:
                    file, name = it["spec"]["file"], it["metadata"]["name"]
                    ledger.record_outcome(connection, active.key, file, file_state(it), name)
                return ledger.in_state(connection, active.key, State.RUNNING, _MAX_RUNNING)

            active.is_counted = False
            closed = await self._close_deleted(active, await self.database.run(write))
            if time.monotonic() >= active.count_after:
                await self._count(active)
        if news or closed:
            self.registry.on_waiting(active.key)  # the next version of a file may start
        return invocations

    async def _count(self, active: Active) -> None:
        def count(connection: Connection) -> tuple[dict[State, int], str | None, float]:
            started = time.monotonic()
            counts = ledger.counts(connection, active.key)
            failure = failed_files.latest_run(connection, active.key) if State.FAILED in counts else None
            return counts, failure, time.monotonic() - started

        active.is_counted = True  # a change during the count resets it
        try:
            active.counts, active.latest_failure, seconds = await self.database.run(count)
        except BaseException:
            active.is_counted = False
            raise
        active.count_after = time.monotonic() + seconds * _REST_AFTER_COUNTING
        if State.FAILED in active.counts:
            self.registry.on_failed(active.key)

    async def _close_deleted(self, active: Active, running: list[ledger.Entry]) -> bool:
        namespace, closed = active.key[0], False
        for entry in running:
            name = entry.invocation or ""
            cached = self.cluster.caches[INVOCATIONS].get(namespace, name)
            if run := cached or await self.cluster.refresh(INVOCATIONS, namespace, name):
                # A settled run is not recorded again, though a store that lost commits may lack its end.
                if _is_settled(run) and file_state(run) != State.RUNNING:
                    closed |= await self.database.run(ledger.close, entry, file_state(run))
                continue
            stored = await self.database.run(runs.find_run, namespace, name, None)
            state = file_state(stored) if stored and file_state(stored) != State.RUNNING else State.CANCELLED
            closed |= await self.database.run(ledger.close, entry, state)
        return closed

    async def tidy(self, key: Key) -> datetime | None:
        """Offer the outputs of runs that have been reported as finished, and prune those past the limit.

        This has its own queue, so that neither slow storage nor a burst of deletions delays status.
        """
        if not (active := self.registry.get(key)):
            return None
        finished = [it for it in self.runs_of(active) if file_state(it) != State.RUNNING]
        surplus, permits = len(finished) - active.pipeline.spec.history_limit, asyncio.Semaphore(_AT_ONCE)
        # The runs are chosen first, so that their outcomes in the ledger are witnessed before they go.
        recorded = [
            (it, place < surplus)
            for place, it in enumerate(finished)
            if _is_settled(it) or active.reported.get(it["metadata"]["uid"]) == file_state(it)
        ]
        if surplus > 0:
            await self.database.witnessed()

        async def one(invocation: Json, *, is_surplus: bool) -> None:
            async with permits:
                is_due = is_surplus and invocation["status"].get("archived")
                if not _is_settled(invocation):
                    await self._offer_outputs(invocation)
                if is_due:
                    await self.cluster.client.delete(INVOCATIONS, invocation)
                    self.cluster.lost(INVOCATIONS, invocation)
                elif not _is_settled(invocation):
                    mark = {"metadata": {"annotations": {SETTLED_ANNOTATION: "true"}}}
                    self.cluster.saw(
                        INVOCATIONS, await self.cluster.client.patch(INVOCATIONS, invocation, mark)
                    )

        work = [one(it, is_surplus=is_surplus) for it, is_surplus in recorded]
        errors = [it for it in await asyncio.gather(*work, return_exceptions=True) if it]
        trouble = next((it for it in errors if isinstance(it, Unavailable)), None)
        message = f"cannot offer a run's files to other pipelines: {trouble}"
        self.registry.report(
            active, "outputs", Problem("", message, "SourceUnavailable") if trouble else None
        )
        if error := next((it for it in errors if not isinstance(it, Unavailable)), None):
            raise error
        return self.cluster.clock() + _RETRY if trouble else None

    async def _offer_outputs(self, invocation: Json) -> None:
        if file_state(invocation) == State.SUCCEEDED:
            with suppress(NoAccess):  # then the operator cannot read those files at all
                await self.intake.offer_outputs(invocation, await self.writers.release_withheld(invocation))
