"""Takes in the files that do not come from polling: events, steps' outputs, and requests to reprocess."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase

from headrace.api.base import Json
from headrace.api.pipeline import PipelineSpec, PreviewedFile
from headrace.core.pipelines import file_versions, sources
from headrace.core.pipelines.file_events import Notice, Subscription
from headrace.core.pipelines.file_versions import MOMENT, Head, Sighting
from headrace.core.pipelines.triggers import composed
from headrace.kube.resources import PIPELINES
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines import message_queues
from headrace.operator.pipelines.bucket import Lake, explained
from headrace.operator.pipelines.deletions import Deletions
from headrace.operator.pipelines.matching import BATCH, Finding, Matcher, first_state, note_added
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.pipelines.writers import unfinished_runs
from headrace.operator.storage.buckets import NoAccess, Unavailable
from headrace.pod import marks
from headrace.server.errors import Refusal
from headrace.store import ledger
from headrace.store.database import Database
from headrace.store.ledger import Choice, Entry, State

_Seen = tuple[Sighting, Head, list[Json]]  # with its labels


class Intake:
    def __init__(
        self, cluster: Cluster, registry: Registry, lake: Lake, matcher: Matcher, database: Database
    ) -> None:
        self._cluster, self._registry, self._lake = cluster, registry, lake
        self._matcher, self._database = matcher, database
        self._deletions = Deletions(registry, lake, database)

    async def receive(self, namespace: str, notices: Sequence[Notice]) -> int:
        """Put the files in the ledger before returning, and return the number of new entries."""
        try:
            pipelines = await self._pipelines(namespace)
            confirmed = await asyncio.gather(*(self._confirm(namespace, it, pipelines) for it in notices))
            admissions = [await self._judge(active, [it for it in confirmed if it]) for active in pipelines]
        except Unavailable as error:
            raise Refusal(503, str(error)) from None
        added = await self._database.run(
            lambda connection: [
                ledger.add_new(connection, active.key, *admission)
                for active, admission in zip(pipelines, admissions, strict=True)
            ]
        )
        for active, rows in zip(pipelines, added, strict=True):
            note_added(self._registry, active, rows)
        await self._database.witnessed()  # the sender now forgets the event, even one that added nothing
        return sum(map(len, added))

    async def receive_removals(self, namespace: str, notices: Sequence[Notice]) -> None:
        try:
            for active in await self._pipelines(namespace) if notices else []:
                await self._deletions.after_events(active, notices)
        except Unavailable as error:
            raise Refusal(503, str(error)) from None

    async def subscribe(self, namespace: str, subscription: Subscription) -> None:
        """Confirm a subscription to an SNS topic, which then starts to send."""
        try:
            with explained(f"cannot confirm the subscription to {subscription.topic}"):
                await message_queues.confirm(await self._lake.secret(namespace), subscription)
        except Unavailable as error:
            raise Refusal(503, str(error)) from None

    async def _judge(
        self, active: Active, seen: Sequence[_Seen]
    ) -> tuple[list[tuple[Sighting, State]], dict[tuple[str, str], Json]]:
        """Match an upload at once, so that it enters every pipeline's ledger with one write.

        A run's output is left to the matcher, which holds it until that run has succeeded.
        """
        entries, spec = [], active.pipeline.spec
        files: dict[tuple[str, str], Json] = {}
        for sighting, head, labels in seen:
            if (state := first_state(spec, sighting.uri)) == State.IGNORED:
                continue
            if state == State.FOUND and marks.ATTRIBUTE not in head.attributes:
                finding = await self._matcher.judged(active, sighting, head, labels)
                state = finding.state
                files |= {(sighting.uri, sighting.version): finding.file} if finding.file else {}
            entries.append((sighting, state))
        return entries, files

    async def offer_outputs(self, invocation: Json, writers: Collection[str]) -> None:
        """Offer a successful run's files to other pipelines. `writers` names it and the runs it resumed."""
        namespace, run = invocation["metadata"]["namespace"], invocation["spec"]["file"]
        others = [it for it in await self._pipelines(namespace) if it.key[1] != run["pipeline"]]
        if not others or not (prefix := await self._lake.output_prefix(namespace)):
            return
        for folder in file_versions.output_folders(prefix, run["inputFile"]):
            if not (takers := [it for it in others if sources.may_hold(folder, it.pipeline.spec.sources)]):
                continue
            async for items in self._lake.listing(namespace, folder):
                uris = [f"{file_versions.root_of(prefix)}/{item['path']}" for item in items]
                heads = await asyncio.gather(*(self._lake.head(namespace, uri) for uri in uris))
                written = [
                    Sighting(uri, head.version, head.modified, head.version_id)
                    for uri, head in zip(uris, heads, strict=True)
                    if head and _written_by(head, writers)
                ]
                for taker in takers if written else []:
                    await self._offer(taker, written)

    async def _offer(self, active: Active, sightings: list[Sighting]) -> None:
        states = [(it, first_state(active.pipeline.spec, it.uri)) for it in sightings]
        taken = [(it, state) for it, state in states if state != State.IGNORED]
        note_added(self._registry, active, await self._database.run(ledger.add_new, active.key, taken))
        self._registry.on_found(active.key)  # for those that it has held since a poll or an event

    async def reprocess(
        self, namespace: str, name: str, choice: Choice, after: int, dry_run: bool
    ) -> tuple[list[Json], int | None]:
        """Reprocess one batch. Return the files that match, and where the next batch begins."""
        active = self._active(namespace, name)
        batch = await self._database.run(ledger.chosen, active.key, choice, BATCH, after)
        queued = await self._queue_again(active, batch, choice.key, dry_run)
        return [_listed(it) for it in queued], batch[-1].id if len(batch) == BATCH else None

    async def reprocess_previewed(
        self, namespace: str, name: str, choice: Choice, files: Sequence[PreviewedFile], dry_run: bool
    ) -> list[Json]:
        """Reprocess the files of a preview that still fit. Return those that have been queued since it.

        Queueing raises a version's round, so the same request queues nothing a second time.
        """
        active, rounds = self._active(namespace, name), {(it.uri, it.version): it.round for it in files}

        def rounds_since(entry: Entry) -> int:
            return entry.round - rounds[entry.sighting.uri, entry.sighting.version]

        fitting = await self._database.run(ledger.named, active.key, rounds, choice)
        due = [it for it in fitting if not rounds_since(it)]
        queued = {it.id: it for it in await self._queue_again(active, due, choice.key, dry_run)}
        entries = await self._database.run(ledger.named, active.key, rounds)
        return [_listed(queued.get(it.id, it)) for it in entries if it.id in queued or rounds_since(it) > 0]

    def _active(self, namespace: str, name: str) -> Active:
        if not (active := self._registry.get((namespace, name))):
            raise Refusal(404, f"there is no valid pipeline {name} in the namespace {namespace}")
        return active

    async def _queue_again(
        self, active: Active, batch: Sequence[Entry], pattern: str | None, dry_run: bool
    ) -> list[Entry]:
        entries = [it for it in batch if pattern is None or _is_named(it.sighting.uri, pattern)]
        results, findings = await self._matcher.examine(active, entries, again=True), []
        # The ledger learns of a retry a moment after it was made.
        running = {
            (it["spec"]["file"]["uri"], it["spec"]["file"]["version"])
            for it in unfinished_runs(self._cluster, active)
        }
        for entry, finding in zip(entries, results, strict=True):
            if not isinstance(finding, Finding):
                raise Refusal(503, str(finding))
            if finding.state == State.WAITING and (entry.sighting.uri, entry.sighting.version) not in running:
                findings.append((entry, finding))
        if dry_run:
            return [it for it, _ in findings]
        return await self._matcher.record(active, findings, again=True)

    async def _pipelines(self, namespace: str) -> list[Active]:
        """Return a namespace's pipelines once all have been read, so that a new one misses no file."""
        for _ in range(100):
            stored = (
                self._cluster.caches[PIPELINES].get(*key)
                for key in self._cluster.caches[PIPELINES].keys_in(namespace)
            )
            if all(self._registry.has_read(it) for it in stored if it):
                return self._registry.in_namespace(namespace)
            await asyncio.sleep(0.05)
        raise Unavailable("the operator has not read all pipelines yet")

    async def _confirm(self, namespace: str, notice: Notice, pipelines: list[Active]) -> _Seen | None:
        """Ask storage for the file's version key, so that an event and a listing agree on it."""
        specs = [it.pipeline.spec for it in pipelines]
        if notice.literal_uri and await self._is_literal(namespace, notice, notice.literal_uri, specs):
            notice = replace(notice, uri=notice.literal_uri)
        if not (takers := [it for it in specs if not sources.reason_to_skip(notice.uri, it.sources)]):
            return None
        try:
            if marks.is_plain_key(file_versions.key_of(notice.uri)):
                seen = await self._look_up(namespace, notice)
                if seen or not notice.given:
                    return seen  # None if it has been deleted since
        except NoAccess:
            # Only an output's marks tell whether its run succeeded, and which pipelines it came from.
            prefix = "" if notice.given else await self._lake.output_prefix(namespace)
            if any(it.sources for it in takers) or file_versions.is_output(prefix, notice.uri):
                raise
        version = f"{file_versions.GIVEN}{notice.version_id or notice.etag or ''}"
        version_id = None if notice.given else notice.version_id
        now = self._cluster.clock().timestamp()
        return Sighting(notice.uri, version, now, version_id, notice.given, True, notice.sequence), Head(), []

    async def _is_literal(self, namespace: str, notice: Notice, uri: str, specs: list[PipelineSpec]) -> bool:
        """Return whether the announced version is at `uri`, whose key is the event's, not decoded."""
        if all(sources.reason_to_skip(uri, it.sources) for it in specs):
            return False
        with suppress(NoAccess):
            head = await self._lake.head(namespace, uri, notice.version_id)
            return bool(
                head and file_versions.etag_of(head.version) == file_versions.etag_of(notice.etag or "")
            )
        return False

    async def _look_up(self, namespace: str, notice: Notice) -> _Seen | None:
        head, labels = await asyncio.gather(
            self._lake.head(namespace, notice.uri), self._lake.labels(namespace, notice.uri)
        )
        latest = head
        # A version is still there behind a delete marker. An inputFile's version need not be storage's.
        is_hidden = not latest and not notice.given
        if notice.version_id and (
            is_hidden or (latest and latest.version_id not in (None, notice.version_id))
        ):
            head = await self._lake.head(namespace, notice.uri, notice.version_id)
        if not head:
            return None
        # Times are whole seconds, and an old version must sort before the latest even if its event is late.
        modified = (
            head.modified if head is latest or not latest else min(head.modified, latest.modified - MOMENT)
        )
        # Without versioning, a late event leads to a later version than its number stands for.
        sequence = notice.sequence if notice.version_id and head.version_id == notice.version_id else None
        return (
            Sighting(notice.uri, head.version, modified, head.version_id, notice.given, False, sequence),
            head,
            labels,
        )


def _listed(entry: Entry) -> Json:
    sighting = entry.sighting
    return {"uri": sighting.uri, "version": sighting.version, "round": entry.round, "state": entry.state}


def _written_by(head: Head, invocations: Collection[str]) -> bool:
    try:
        origin = file_versions.origin_of(head)
    except ValueError:
        return False
    return origin is not None and origin.invocation in invocations


def _is_named(uri: str, pattern: str) -> bool:
    uri, pattern = composed(uri), composed(pattern)
    return any(text == pattern or fnmatchcase(text, pattern) for text in (uri, file_versions.key_of(uri)))
