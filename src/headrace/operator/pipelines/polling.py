"""Polls sources. One listing serves all of a namespace's pipelines on that folder."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from headrace.core.pipelines.file_versions import Sighting, root_of, version_key
from headrace.core.pipelines.listing import Changes, Item
from headrace.core.pipelines.sources import is_uncommitted, other_spellings
from headrace.core.reporting import clip
from headrace.kube.cache import Key
from headrace.operator.pipelines.bucket import Lake, Permits
from headrace.operator.pipelines.deletions import Deletions
from headrace.operator.pipelines.matching import first_state, note_added
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.storage.buckets import Unavailable
from headrace.store import failed_files, ledger
from headrace.store.database import Database, StoreError
from headrace.store.ledger import State

_RETRY = timedelta(seconds=5)
_LISTINGS_PER_BUCKET = 6


@dataclass
class _Memory:
    readers: frozenset[tuple[str, datetime]] = frozenset()  # the pipelines whose ledgers hold all of `hashes`
    hashes: frozenset[int] = frozenset()
    polled: datetime = field(default_factory=lambda: datetime.fromtimestamp(0, UTC))


class Poller:
    def __init__(
        self, registry: Registry, lake: Lake, database: Database, on_source: Callable[[str], None]
    ) -> None:
        """`on_source` gets the namespace of a source that may be new or changed."""
        self._on_source = on_source
        self._registry, self._lake, self._database = registry, lake, database
        self._deletions = Deletions(registry, lake, database)
        self._memories: dict[Key, _Memory] = {}
        self._permits = Permits(_LISTINGS_PER_BUCKET)

    async def reconcile(self, key: Key) -> datetime | None:
        """Poll one source. The key is a namespace and a folder."""
        namespace, folder = key
        memory = self._memories.pop(key, _Memory())
        if not (readers := [it for it in self._registry.in_namespace(namespace) if folder in it.sources]):
            return None
        self._memories[key] = memory
        self._on_source(namespace)
        sources = (source for it in readers for source in it.pipeline.spec.sources if source.folder == folder)
        interval = max(min(it.interval for it in sources), timedelta(seconds=1))
        identities = frozenset((it.pipeline.metadata.uid, it.sources[folder].since) for it in readers)
        started, same = self._registry.clock(), identities <= memory.readers
        if same and started < memory.polled + interval:
            return memory.polled + interval
        statuses, problem = [it.sources[folder] for it in readers], None
        try:
            async with self._permits.of(namespace, root_of(folder)):
                known = memory.hashes if same else frozenset()
                hashes = await self._list(readers, folder, known, check_first=not same)
            self._memories[key] = _Memory(identities, hashes, self._registry.clock())
        except Unavailable as error:
            problem = clip(str(error))
        except StoreError:
            for reader in readers:
                self._registry.ledger_changed(reader)  # its reconcile then asks the store, and reports why
            raise
        for reader, status in zip(readers, statuses, strict=True):
            status.message = problem
            status.last_poll_time = status.last_poll_time if problem else started.replace(microsecond=0)
            self._registry.on_change(reader.key)
        return self._registry.clock() + (min(interval, _RETRY) if problem else interval)

    async def _list(
        self, readers: list[Active], folder: str, known: frozenset[int], *, check_first: bool
    ) -> frozenset[int]:
        marks = {
            it.key: (it.pipeline.metadata.uid, folder, it.sources[folder].since.timestamp()) for it in readers
        }
        old_until: dict[Key, float] = {}
        for reader in readers if check_first else []:
            if not await self._database.run(ledger.was_listed, *marks[reader.key]):
                # If status records an earlier poll, the store has been lost since.
                status = reader.sources[folder]
                old_until[reader.key] = (status.last_poll_time or status.since).timestamp()
        spellings = other_spellings(folder)
        failed = [await self._deletions.failed_in(it, (folder, *spellings)) for it in readers]
        unseen = set[str]().union(*failed)
        hashes = await self._record_changes(readers, folder, known, old_until, unseen)
        for spelling in spellings:
            # A policy may allow only the folder as it was typed, so any poll can be this one's first.
            since = {it.key: it.sources[folder].since.timestamp() for it in readers}
            with suppress(Unavailable):
                hashes |= await self._record_changes(readers, spelling, known, since | old_until, unseen)
        for key in old_until:
            await self._database.run(ledger.mark_listed, *marks[key])
        for reader, uris in zip(readers, failed, strict=True):
            with suppress(Unavailable):  # they stay failed until the next poll
                await self._deletions.after_listing(reader, uris & unseen)
        return hashes

    async def _record_changes(
        self,
        readers: list[Active],
        folder: str,
        known: frozenset[int],
        old_until: dict[Key, float],
        unseen: set[str],
    ) -> frozenset[int]:
        """List a folder and record what has changed. The URIs that it has are taken out of `unseen`."""
        changes, root = Changes(known), root_of(folder)
        async for items in self._lake.listing(readers[0].key[0], folder):
            if unseen:
                unseen.difference_update(f"{root}/{it['path']}" for it in items)
            for run in changes.feed(items):
                await self._record(readers, folder, run, old_until)
        for run in changes.finish():
            await self._record(readers, folder, run, old_until)
        return frozenset(changes.hashes)

    async def _record(
        self, readers: list[Active], folder: str, run: list[Item], old_until: dict[Key, float]
    ) -> None:
        root = root_of(folder)
        sightings = [
            # A HEAD request gives whole seconds, and the times of a listing must sort with those.
            Sighting(uri, version_key(it["e_tag"], it["last_modified"]), int(it["last_modified"].timestamp()))
            for it in run
            if (uri := f"{root}/{it['path']}").startswith(folder)
        ]
        for reader in readers:
            spec, until = reader.pipeline.spec, old_until.get(reader.key, -1)
            states = [
                (it, first_state(spec, it.uri, is_old=it.modified <= until))
                for it in sightings
                if not is_uncommitted(it.uri, spec.sources)
            ]
            note_added(self._registry, reader, await self._database.run(ledger.add_new, reader.key, states))
            may_be_back = not reader.counts or State.DELETED in reader.counts
            if may_be_back and await self._database.run(failed_files.mark_present, reader.key, sightings):
                self._registry.ledger_changed(reader)
