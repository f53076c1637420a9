"""Deciding which of a pipeline's new files wait for a run."""

import asyncio
import logging
from collections import OrderedDict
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
        self._heads: OrderedDict[tuple[str, str, str], Head] = OrderedDict()
        self._reading = asyncio.Semaphore(_AT_ONCE)

    def remember(self, namespace: str, uri: str, head: Head) -> None:
        """What storage has just said of a new file, so that it need not be asked again."""
        self._heads[namespace, uri, head.version] = head
        if len(self._heads) > BATCH:
            self._heads.popitem(last=False)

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
        async def one(entry: Entry) -> Finding | Unavailable:
            try:
                async with self._reading:
                    return await self._examine(active, entry.sighting, fresh=entry.state == State.FOUND)
            except Unavailable as error:
                return error
            except (ValueError, TypeError, Invalid, RecursionError) as error:
                log.warning("%s/%s: the marks of %r are damaged: %s", *active.key, entry.sighting.uri, error)
                return State.UNMATCHED, None

        return await asyncio.gather(*(one(entry) for entry in entries))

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

        if waiting := await self._database.run(write):
            active.last_file = LastFile(
                uri=waiting[-1].sighting.uri, at=datetime.now(UTC).replace(microsecond=0)
            )
            self._registry.on_waiting(active.key)
        self._registry.on_change(active.key)
        return waiting

    async def _examine(self, active: Active, sighting: Sighting, *, fresh: bool) -> Finding:
        namespace, head, labels = active.key[0], Head(), list[Json]()
        if not sighting.unverified:
            found, labels = await asyncio.gather(
                self._head(namespace, sighting, fresh),
                self._lake.labels(namespace, sighting.uri),
            )
            same = found and found.version.rpartition("@")[0] == sighting.version.rpartition("@")[0]
            if not (found and same) or await self._lake.is_own(namespace, sighting.uri):
                return State.IGNORED, None
            head = found
        source = lake_files.source_of(sighting.uri, active.pipeline.spec.sources)
        file = lake_files.input_file(sighting, head, labels, source)
        return (State.WAITING, file) if judge(active.pipeline, file).matches else (State.UNMATCHED, None)

    async def _head(self, namespace: str, sighting: Sighting, fresh: bool) -> Head | None:
        known = self._heads.get((namespace, sighting.uri, sighting.version)) if fresh else None
        return known or await self._lake.head(namespace, sighting.uri, sighting.version_id)
