"""Notes which failed files have been deleted, so that they leave a pipeline's failed count.

A listing or an event only says where to look. Storage has the last word, if the operator may ask it.
"""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from headrace.core.pipelines.file_events import Notice, removes
from headrace.core.pipelines.sources import source_of
from headrace.kube.cache import Key
from headrace.operator.pipelines.bucket import Lake
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.storage.buckets import NoAccess, Unavailable
from headrace.store import failed_files
from headrace.store.database import Database
from headrace.store.ledger import Entry, State

_BATCH = 200
_SWEEP_FILES = 50
_SWEEP_INTERVAL = timedelta(seconds=30)


class Deletions:
    def __init__(self, registry: Registry, lake: Lake, database: Database) -> None:
        self._registry, self._lake, self._database = registry, lake, database

    async def failed_in(self, active: Active, folders: tuple[str, ...]) -> set[str]:
        """Return the URIs below these folders that count as failed, and that a listing should have."""
        if not active.counts.get(State.FAILED):
            return set()
        return {
            it for it in await self._database.run(failed_files.uris, active.key) if it.startswith(folders)
        }

    async def after_listing(self, active: Active, missing: Collection[str]) -> None:
        """Look up the failed files that a listing lacked. Raises Unavailable."""
        uris = sorted(missing)
        for start in range(0, len(uris), _BATCH):
            entries = await self._database.run(
                failed_files.at_stake, active.key, uris[start : start + _BATCH]
            )
            await self.look_up(active, entries)

    async def after_events(self, active: Active, notices: Sequence[Notice]) -> None:
        """Take in the events of deletions. Raises Unavailable."""
        by_uri = defaultdict[str, list[Notice]](list)
        for notice in notices:
            for uri in filter(None, (notice.uri, notice.literal_uri)):
                by_uri[uri].append(notice)

        async def is_gone(entry: Entry) -> bool:
            sighting = entry.sighting
            with suppress(NoAccess):
                return await self._is_gone(active, entry)
            return entry.deleted or any(removes(it, sighting) for it in by_uri[sighting.uri])

        entries = await self._database.run(failed_files.at_stake, active.key, list(by_uri))
        await self._record(active, entries, await asyncio.gather(*map(is_gone, entries)))

    async def look_up(self, active: Active, entries: Sequence[Entry]) -> bool:
        """Ask storage about some versions, and return whether that changed any. Raises Unavailable."""

        async def is_gone(entry: Entry) -> bool:
            # It says nothing that storage lacks a file which only an event ever vouched for.
            with suppress(NoAccess):
                return entry.deleted if entry.sighting.unverified else await self._is_gone(active, entry)
            return entry.deleted

        return await self._record(active, entries, await asyncio.gather(*map(is_gone, entries)))

    async def _is_gone(self, active: Active, entry: Entry) -> bool:
        sighting = entry.sighting
        head = await self._lake.head(active.key[0], sighting.uri)
        return not head or not (sighting.unverified or head.version == sighting.version)

    async def _record(self, active: Active, entries: Sequence[Entry], gone: Sequence[bool]) -> bool:
        changes = {entry.id: it for entry, it in zip(entries, gone, strict=True) if it != entry.deleted}
        if changes:
            await self._database.run(failed_files.mark_deleted, changes)
            self._registry.ledger_changed(active)
        return bool(changes)

    async def sweep(self, key: Key) -> datetime | None:
        """Look up a few of the failed files that came by events, since few buckets announce deletions."""
        if not (active := self._registry.get(key)) or not active.counts.get(State.FAILED):
            return None
        now, sources = self._registry.clock(), active.pipeline.spec.sources
        if active.sweep_at and now < active.sweep_at:
            return active.sweep_at
        entries = await self._database.run(failed_files.page, key, _SWEEP_FILES, active.swept)
        active.swept = entries[-1].id if len(entries) == _SWEEP_FILES else 0
        active.sweep_at = now + _SWEEP_INTERVAL
        unlisted = [
            it for it in entries if not (source := source_of(it.sighting.uri, sources)) or source.queue
        ]
        with suppress(Unavailable):  # they stay failed until the next pass
            if await self.look_up(active, unlisted) and active.swept:
                active.sweep_at = now  # files are often deleted in bulk
        return active.sweep_at
