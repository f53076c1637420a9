"""Deciding which of a pipeline's new files wait for a run."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.api.pipeline import LastFile
from headrace.api.problems import Invalid, Problem
from headrace.core import lake_files
from headrace.core.lake_files import Head, Sighting
from headrace.core.triggers import judge
from headrace.kube.cache import Key
from headrace.operator import logs
from headrace.operator.pipelines.lake import Lake
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.storage import Unavailable
from headrace.store import ledger
from headrace.store.database import Database
from headrace.store.ledger import Entry, State

log = logging.getLogger(__name__)

BATCH = 200
_AT_ONCE = 16
_RETRY = timedelta(seconds=5)

Finding = tuple[State, Json | None]


class Matcher:
    def __init__(self, registry: Registry, lake: Lake, database: Database) -> None:
        self._registry, self._lake, self._database = registry, lake, database
        self._reading = asyncio.Semaphore(_AT_ONCE)

    async def reconcile(self, key: Key) -> datetime | None:
        """A file that cannot be read stays to be tried again, and holds up no other."""
        after, trouble = 0, None
        while (active := self._registry.get(key)) and (
            entries := await self._database.run(ledger.in_state, key, State.FOUND, BATCH, after)
        ):
            results = list(zip(entries, await self.examine(active, entries), strict=True))
            trouble = trouble or next((it for _, it in results if isinstance(it, Unavailable)), None)
            await self.record(
                active, [(entry, it) for entry, it in results if not isinstance(it, Unavailable)]
            )
            after = entries[-1].id
        if active:
            self._registry.report(
                active, "matching", Problem("", str(trouble), "SourceUnavailable") if trouble else None
            )
        return datetime.now(UTC) + _RETRY if trouble else None

    async def examine(self, active: Active, entries: Sequence[Entry]) -> list[Finding | Unavailable]:
        async def one(sighting: Sighting) -> Finding | Unavailable:
            try:
                if sighting.unverified:
                    return await self.judged(active, sighting, Head(), [])
                head, labels = await self.inspect(active.key[0], sighting.uri, sighting.version_id)
                same = head and head.version.rpartition("@")[0] == sighting.version.rpartition("@")[0]
                return (
                    await self.judged(active, sighting, head, labels)
                    if head and same
                    else (State.IGNORED, None)
                )
            except Unavailable as error:
                return error

        return await asyncio.gather(*(one(entry.sighting) for entry in entries))

    async def inspect(
        self, namespace: str, uri: str, version_id: str | None = None
    ) -> tuple[Head | None, list[Json]]:
        async with self._reading:
            return await asyncio.gather(
                self._lake.head(namespace, uri, version_id), self._lake.labels(namespace, uri)
            )

    async def judged(self, active: Active, sighting: Sighting, head: Head, labels: list[Json]) -> Finding:
        if await self._lake.is_own(active.key[0], sighting.uri):
            return State.IGNORED, None
        try:
            file = lake_files.input_file(
                sighting, head, labels, lake_files.source_of(sighting.uri, active.pipeline.spec.sources)
            )
        except (ValueError, TypeError, Invalid, RecursionError) as error:
            log.warning(
                "the marks of %r are damaged: %s",
                sighting.uri,
                error,
                extra=logs.about("Pipeline", *active.key),
            )
            return State.UNMATCHED, None
        return (State.WAITING, file) if judge(active.pipeline, file).matches else (State.UNMATCHED, None)

    async def record(
        self, active: Active, findings: Sequence[tuple[Entry, Finding]], *, again: bool = False
    ) -> list[Entry]:
        """Returns those that now wait."""

        def write(connection: Connection) -> list[Entry]:
            return [
                entry
                for entry, (state, file) in findings
                if ledger.move(connection, entry, state, input_file=file, round=entry.round + again) and file
            ]

        waiting = await self._database.run(write)
        self.announce(active, [it.sighting for it in waiting])
        return waiting

    def announce(self, active: Active, waiting: Sequence[Sighting]) -> None:
        if waiting:
            active.last_file = LastFile(uri=waiting[-1].uri, at=datetime.now(UTC).replace(microsecond=0))
            self._registry.on_waiting(active.key)
        self._registry.on_change(active.key)
