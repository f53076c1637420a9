"""Decides which of a pipeline's new files wait for a run."""

import asyncio
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.api.meta import MAX_EVENTS
from headrace.api.pipeline import LastFile, PipelineSpec
from headrace.api.problems import Invalid, Problem
from headrace.core.pipelines import file_versions, sources
from headrace.core.pipelines.file_versions import Head, Sighting
from headrace.core.pipelines.triggers import judge
from headrace.kube.cache import Key
from headrace.operator import logs
from headrace.operator.pipelines.bucket import Lake
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.pipelines.writers import Writers
from headrace.operator.storage.buckets import Unavailable
from headrace.pod import marks
from headrace.store import ledger
from headrace.store.database import Database
from headrace.store.ledger import Entry, State

log = logging.getLogger(__name__)

BATCH = 200
_RETRY = timedelta(seconds=5)


@dataclass(frozen=True)
class Finding:
    state: State
    file: Json | None = None  # the inputFile, if it waits for a run
    writer: str | None = None  # the run that wrote it

    @property
    def holder(self) -> str | None:
        return self.writer if self.state in (State.HELD, State.WITHHELD) else None


def first_state(spec: PipelineSpec, uri: str, *, is_old: bool = False) -> State:
    """Return the state in which a file enters the ledger, before anything of it has been read."""
    if sources.reason_to_skip(uri, spec.sources):
        return State.IGNORED
    if not marks.is_plain_key(file_versions.key_of(uri)):
        return State.UNREADABLE
    return State.UNPROCESSED if is_old or spec.disabled else State.FOUND


def note_added(registry: Registry, active: Active, added: Sequence[tuple[str, State]]) -> None:
    """Wake whatever has work after these new rows of the ledger."""
    by_state = {state: uri for uri, state in added}
    if uri := by_state.get(State.UNREADABLE):
        message = (
            f"{json.dumps(uri, ensure_ascii=False)} gets no run, since its key has //, a part . or .., "
            "or a control character; copy it to a key without these"
        )
        active.warnings = [*active.warnings, message][:MAX_EVENTS]
    if State.FOUND in by_state:
        registry.on_found(active.key)
    if uri := by_state.get(State.WAITING):
        active.last_file = LastFile(uri=uri, at=registry.clock().replace(microsecond=0))
        registry.on_waiting(active.key)
    if added:
        registry.ledger_changed(active)


class Matcher:
    def __init__(self, registry: Registry, lake: Lake, writers: Writers, database: Database) -> None:
        self._registry, self._lake, self._writers, self._database = registry, lake, writers, database

    async def reconcile(self, key: Key) -> datetime | None:
        """Match a pipeline's new files. One that cannot be read is tried again, and holds up no other."""
        after, trouble = 0, None
        if not (active := self._registry.get(key)):
            return None
        holds = await self._writers.release_held(active)
        while (active := self._registry.get(key)) and (
            entries := await self._database.run(ledger.in_state, key, State.FOUND, BATCH, after)
        ):
            results = list(zip(entries, await self.examine(active, entries), strict=True))
            trouble = trouble or next((it for _, it in results if isinstance(it, Unavailable)), None)
            findings = [(entry, it) for entry, it in results if isinstance(it, Finding)]
            await self.record(active, findings)
            after, holds = entries[-1].id, holds or any(it.state == State.HELD for _, it in findings)
        if active:
            self._registry.report(
                active, "matching", Problem("", str(trouble), "SourceUnavailable") if trouble else None
            )
        return self._registry.clock() + _RETRY if trouble or holds else None

    async def examine(
        self, active: Active, entries: Sequence[Entry], *, again: bool = False
    ) -> list[Finding | Unavailable]:
        """Decide on each entry. To be run `again`, a version must not lie behind a delete marker."""

        async def one(entry: Entry) -> Finding | Unavailable:
            try:
                return await self._examine(active, entry, again)
            except Unavailable as error:
                return error

        return await asyncio.gather(*map(one, entries))

    async def _examine(self, active: Active, entry: Entry, again: bool) -> Finding:
        namespace, sighting = active.key[0], entry.sighting
        if sources.reason_to_skip(sighting.uri, active.pipeline.spec.sources):
            return Finding(State.IGNORED)
        if sighting.unverified:
            is_gone = again and entry.deleted
            return Finding(State.IGNORED) if is_gone else await self.judged(active, sighting, Head(), [])
        # Each attempt may have written a held output again, and only the last of those versions counts.
        was_held = bool(entry.invocation) and not entry.has_started
        version_id = None if was_held else sighting.version_id
        if again and version_id and not await self._lake.head(namespace, sighting.uri):
            return Finding(State.IGNORED)
        head = await self._lake.head(namespace, sighting.uri, version_id)
        if not head or file_versions.etag_of(head.version) != sighting.etag:
            return Finding(State.IGNORED)
        if marks.ATTRIBUTE in head.attributes and head.modified >= sighting.modified + 1 > 1:
            return Finding(State.IGNORED)
        return await self.judged(active, sighting, head)

    async def judged(
        self, active: Active, sighting: Sighting, head: Head, labels: list[Json] | None = None
    ) -> Finding:
        """Decide on one file. If `labels` is not given, they are read once the file's writer has ended."""
        namespace, name = active.key
        if await self._lake.is_own(namespace, sighting.uri):
            return Finding(State.IGNORED)
        try:
            if origin := file_versions.origin_of(head):
                if name in origin.lineage:
                    return Finding(State.UNMATCHED, writer=origin.invocation)
                if state := await self._writers.hold_on(namespace, origin):
                    return Finding(state, writer=origin.invocation)
            labels = await self._lake.labels(namespace, sighting.uri) if labels is None else labels
            source = sources.source_of(sighting.uri, active.pipeline.spec.sources)
            file = file_versions.input_file(sighting, head, labels, source)
        except (ValueError, TypeError, Invalid, RecursionError) as error:
            log.warning(
                "the marks of %r are damaged: %s",
                sighting.uri,
                error,
                extra=logs.about("Pipeline", *active.key),
            )
            return Finding(State.UNMATCHED)
        writer = origin.invocation if origin else None
        if not judge(active.pipeline, file).matches:
            return Finding(State.UNMATCHED, writer=writer)
        return Finding(State.WAITING, file, writer)

    async def record(
        self, active: Active, findings: Sequence[tuple[Entry, Finding]], *, again: bool = False
    ) -> list[Entry]:
        """Return the entries that were moved."""

        def write(connection: Connection) -> list[tuple[Entry, Finding]]:
            return [
                (entry, it)
                for entry, it in findings
                if ledger.move(
                    connection,
                    entry,
                    it.state,
                    input_file=it.file,
                    round=entry.round + again,
                    invocation=entry.invocation if entry.has_started else it.holder,
                    **({"writer": it.writer} if it.writer else {}),
                    **({"deleted": False} if again else {}),
                )
            ]

        moved = await self._database.run(write)
        note_added(self._registry, active, [(entry.sighting.uri, it.state) for entry, it in moved])
        return [entry for entry, _ in moved]
