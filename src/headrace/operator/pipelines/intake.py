"""Files that come other than by polling: events, steps' outputs, and requests to reprocess."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from headrace.api.base import Json
from headrace.core import lake_files
from headrace.core.file_events import Notice
from headrace.core.lake_files import Head, Sighting
from headrace.kube.resources import PIPELINES
from headrace.operator.cluster import Cluster
from headrace.operator.pipelines.lake import Lake
from headrace.operator.pipelines.matching import BATCH, Matcher
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.storage import NoAccess, Unavailable
from headrace.runners import marks
from headrace.server.errors import Refusal
from headrace.store import ledger
from headrace.store.database import Database
from headrace.store.ledger import Choice, State

_AT_ONCE = 16

_Seen = tuple[Sighting, Head, list[Json]]  # with its labels


class Intake:
    def __init__(
        self, cluster: Cluster, registry: Registry, lake: Lake, matcher: Matcher, database: Database
    ) -> None:
        self._cluster, self._registry, self._lake = cluster, registry, lake
        self._matcher, self._database = matcher, database
        self._reading = asyncio.Semaphore(_AT_ONCE)

    async def receive(self, namespace: str, notices: Sequence[Notice]) -> int:
        """Once this returns, the files are in the ledger. Returns the number of new entries."""
        try:
            pipelines = await self._pipelines(namespace)
            seen = [
                it
                for it in await asyncio.gather(*(self._confirm(namespace, it, pipelines) for it in notices))
                if it
            ]
            admissions = [await self._judge(active, seen) for active in pipelines]
        except Unavailable as error:
            raise Refusal(503, str(error)) from None
        counts = await self._database.run(
            lambda connection: [
                ledger.add(connection, active.key, *admission)
                for active, admission in zip(pipelines, admissions, strict=True)
            ]
        )
        for active, (entries, _), added in zip(pipelines, admissions, counts, strict=True):
            if added:
                self._matcher.announce(active, [it for it, state in entries if state == State.WAITING])
        return sum(counts)

    async def _judge(
        self, active: Active, seen: Iterable[_Seen]
    ) -> tuple[list[tuple[Sighting, State]], dict[tuple[str, str], Json]]:
        """An event's file is matched at once, so that it enters every pipeline's ledger with one write."""
        entries, files, spec = [], {}, active.pipeline.spec
        for sighting, head, labels in seen:
            if lake_files.source_of(sighting.uri, spec.sources) or _takes_others(
                active, announced=not sighting.given
            ):
                state, file = await self._matcher.judged(active, sighting, head, labels)
                entries.append((sighting, State.UNPROCESSED if spec.disabled else state))
                if file and not spec.disabled:
                    files[sighting.uri, sighting.version] = file
        return entries, files

    async def offer_outputs(self, invocation: Json) -> None:
        """Offer the files that a finished run wrote to the namespace's other pipelines."""
        namespace, run = invocation["metadata"]["namespace"], invocation["spec"]["file"]
        others = [
            it
            for it in await self._pipelines(namespace)
            if it.key[1] != run["pipeline"] and _takes_others(it)
        ]
        if not others or not (prefix := await self._lake.output_prefix(namespace)):
            return
        file, root = run["inputFile"], "/".join(prefix.split("/", 3)[:3])
        for category in marks.CATEGORIES:
            folder = marks.output_folder(prefix, file["meta"]["sourceId"], category, file["filePath"])
            async for items in self._lake.listing(namespace, folder):
                uris = [f"{root}/{item['path']}" for item in items]
                heads = await asyncio.gather(*(self._head(namespace, uri) for uri in uris))
                written = [
                    Sighting(uri, head.version, head.modified, head.version_id)
                    for uri, head in zip(uris, heads, strict=True)
                    if head and _written_by(head, invocation["metadata"]["name"])
                ]
                for other in others:
                    await self._add(other, written)

    async def reprocess(
        self, namespace: str, name: str, choice: Choice, pattern: str | None, after: int, dry_run: bool
    ) -> tuple[list[Json], int | None]:
        """One batch: the files that match, and where the next batch begins."""
        if not (active := self._registry.get((namespace, name))):
            raise Refusal(404, f"there is no valid pipeline {name} in the namespace {namespace}")
        batch = await self._database.run(ledger.chosen, active.key, choice, BATCH, after)
        entries = [it for it in batch if pattern is None or _is_named(it.sighting.uri, pattern)]
        findings = []
        for entry, finding in zip(entries, await self._matcher.examine(active, entries), strict=True):
            if isinstance(finding, Unavailable):
                raise Refusal(503, str(finding))
            findings += [(entry, finding)] if finding[0] == State.WAITING else []
        queued = (
            [it for it, _ in findings]
            if dry_run
            else await self._matcher.record(active, findings, again=True)
        )
        files = [{"uri": it.sighting.uri, "version": it.sighting.version, "state": it.state} for it in queued]
        return files, batch[-1].id if len(batch) == BATCH else None

    async def _pipelines(self, namespace: str) -> list[Active]:
        """Just after a start or an edit, one may not have been read yet, and must not miss a file."""
        for _ in range(100):
            stored = (
                self._cluster.caches[PIPELINES].get(*key)
                for key in self._cluster.caches[PIPELINES].keys_in(namespace)
            )
            if all(self._registry.has_read(it) for it in stored if it):
                return self._registry.in_namespace(namespace)
            await asyncio.sleep(0.05)
        raise Unavailable("the operator has not read all pipelines yet")

    async def _add(self, active: Active, sightings: list[Sighting]) -> int:
        state = State.UNPROCESSED if active.pipeline.spec.disabled else State.FOUND
        added = await self._database.run(ledger.add, active.key, [(it, state) for it in sightings])
        if added:
            self._registry.on_found(active.key)
            self._registry.on_change(active.key)
        return added

    async def _head(self, namespace: str, uri: str) -> Head | None:
        async with self._reading:
            return await self._lake.head(namespace, uri)

    async def _confirm(self, namespace: str, notice: Notice, pipelines: list[Active]) -> _Seen | None:
        """Storage gives the version key, so that an event and a listing agree on it."""
        polled = any(lake_files.source_of(notice.uri, it.pipeline.spec.sources) for it in pipelines)
        try:
            head, labels = await self._matcher.inspect(namespace, notice.uri)
            if notice.version_id and head and head.version_id not in (None, notice.version_id):
                head, labels = await self._matcher.inspect(namespace, notice.uri, notice.version_id)
        except NoAccess:
            if polled:
                raise
        else:
            if head:
                return (
                    Sighting(notice.uri, head.version, head.modified, head.version_id, notice.given),
                    head,
                    labels,
                )
            if not notice.given:
                return None  # it has been deleted since
        version = f"given:{notice.version_id or notice.etag or ''}"
        return Sighting(notice.uri, version, time.time(), given=notice.given, unverified=True), Head(), []


def _takes_others(active: Active, *, announced: bool = False) -> bool:
    """Whether it looks at a file from outside its sources. A bucket announces all of its files."""
    spec = active.pipeline.spec
    return spec.trigger_condition is not None and not (announced and spec.sources)


def _written_by(head: Head, invocation: str) -> bool:
    try:
        origin = lake_files.origin_of(head)
    except ValueError:
        return False
    return origin is not None and origin.invocation == invocation


def _is_named(uri: str, pattern: str) -> bool:
    return any(text == pattern or fnmatchcase(text, pattern) for text in (uri, uri.split("/", 3)[3]))
