"""Reads the queues of pipelines' sources. A message is deleted only once the ledger has its files."""

import asyncio
import logging
import time
from collections.abc import Sequence

import aiohttp
from cachetools import LRUCache

from headrace.api.meta import MAX_EVENTS
from headrace.api.pipeline import Source
from headrace.api.problems import Invalid, Problem, quote
from headrace.core.pipelines import queue_names
from headrace.core.pipelines.file_events import read_notices, read_removals, read_subscription
from headrace.core.reporting import clip
from headrace.kube.cache import Key
from headrace.kube.client import ApiError
from headrace.operator import logs
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines.bucket import Lake, explained
from headrace.operator.pipelines.intake import Intake
from headrace.operator.pipelines.message_queues import Message, MessageQueue, queue_named
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.storage.buckets import Unavailable
from headrace.operator.storage.calls import new_session
from headrace.operator.storage.exchange import with_access
from headrace.pod.schemes.base import Credentials
from headrace.server.errors import Refusal
from headrace.store import ledger
from headrace.store.database import Database, StoreError

log = logging.getLogger(__name__)

RETRY_SECONDS: float = 2
_LEAST_WAIT_SECONDS = 0.2  # for a server that answers at once when it has nothing
_AT_ONCE = 100  # messages of one queue
_EXPECTED = (Unavailable, Refusal, Invalid, StoreError, ApiError)


class Subscriber:
    """Keeps one reader for each queue of each namespace. Its key is the namespace and the queue."""

    def __init__(
        self, cluster: Cluster, registry: Registry, lake: Lake, intake: Intake, database: Database
    ) -> None:
        self._cluster, self._registry, self._lake = cluster, registry, lake
        self._intake, self._database = intake, database
        self._reading: set[Key] = set()
        self._new = asyncio.Queue[Key]()
        self._warned = LRUCache[tuple[Key, str], bool](10_000)

    def follow(self, namespace: str) -> None:
        """Start to read the namespace's queues that nobody reads yet."""
        pipelines = self._registry.in_namespace(namespace)
        queues = {it.queue for active in pipelines for it in active.pipeline.spec.sources if it.queue}
        for key in {(namespace, it) for it in queues if not queue_names.problem_with(it)} - self._reading:
            self._reading.add(key)
            self._new.put_nowait(key)

    async def work(self) -> None:
        async with new_session() as session, asyncio.TaskGroup() as group:
            while True:
                group.create_task(self._read(await self._new.get(), session, group))

    def _readers(self, key: Key) -> list[tuple[Active, Source]]:
        pipelines = self._registry.in_namespace(key[0])
        return [
            (active, it) for active in pipelines for it in active.pipeline.spec.sources if it.queue == key[1]
        ]

    async def _read(self, key: Key, session: aiohttp.ClientSession, group: asyncio.TaskGroup) -> None:
        async def access(scheme: str) -> Credentials:
            return await with_access(self._cluster, key[0], await self._lake.secret(key[0]), scheme)

        logs.SUBJECT.set(("queue", *key))
        queue = queue_named(key[1], session, access)
        taking: dict[str, asyncio.Task[None]] = {}  # by the message's id, since a slow one is delivered again
        undeleted: list[str] = []  # why the last deletion failed, if it did
        while readers := self._readers(key):
            started = time.monotonic()
            messages, trouble = await self._receive(key, queue, readers)
            self._report(key, trouble or next(iter(undeleted), None))
            for message in messages or []:
                if len(taking) >= _AT_ONCE:
                    await asyncio.wait(taking.values(), return_when=asyncio.FIRST_COMPLETED)
                taking = {name: it for name, it in taking.items() if not it.done()}
                if message.id not in taking:
                    taking[message.id] = group.create_task(self._take(key, queue, message, undeleted))
            if messages is None:
                await asyncio.sleep(RETRY_SECONDS)
            elif not messages:
                await asyncio.sleep(started + _LEAST_WAIT_SECONDS - time.monotonic())
        self._report(key, None)
        self._reading.discard(key)

    async def _receive(
        self, key: Key, queue: MessageQueue, readers: Sequence[tuple[Active, Source]]
    ) -> tuple[list[Message] | None, str | None]:
        """Return some messages, or None if the queue cannot be read now, and the trouble to report."""
        try:
            if not await self._is_ready(readers):
                return None, None
            with explained(f"cannot read the queue {key[1]}"):
                return await queue.receive(), None
        except StoreError:
            for active, _ in readers:
                self._registry.ledger_changed(active)  # its reconcile then asks the store, and reports why
            return None, None
        except (Unavailable, ApiError) as error:
            return None, str(error)
        except Exception:  # one queue must not stop the others
            log.exception("unexpected error")
            return None, f"cannot read the queue {key[1]}: its reply is not understood"

    async def _is_ready(self, readers: Sequence[tuple[Active, Source]]) -> bool:
        """Return whether a first listing has said which files were there before. Raise StoreError.

        Meanwhile messages stay in the queue, where a delivery would count towards its dead-letter limit.
        """
        marks = [
            (it.pipeline.metadata.uid, source.folder, it.sources[source.folder]) for it, source in readers
        ]
        listed = await self._database.run(
            lambda connection: [
                ledger.was_listed(connection, uid, folder, it.since.timestamp()) for uid, folder, it in marks
            ]
        )
        # A source that cannot be listed must not hold up another on the same queue.
        return any(listed) and all(done or it.message for done, (*_, it) in zip(listed, marks, strict=True))

    async def _take(self, key: Key, queue: MessageQueue, message: Message, undeleted: list[str]) -> None:
        try:
            if subscription := read_subscription(message.body):
                await self._intake.subscribe(key[0], subscription)
            readers = [it.key for it, _ in self._readers(key)]
            await self._intake.receive(key[0], read_notices(message.body))
            await self._intake.receive_removals(key[0], read_removals(message.body))
        except Exception as error:  # one message must not stop the others
            if not isinstance(error, _EXPECTED):
                log.exception("unexpected error")
            self._warn(key, message, error)
            return
        if not (readers and all(map(self._registry.get, readers))):
            return  # a pipeline has gone meanwhile, so its ledger may lack the files
        try:
            with explained(f"cannot delete messages from the queue {key[1]}"):
                await queue.delete(message)
            undeleted.clear()
        except (Unavailable, ApiError) as error:
            undeleted[:] = [str(error)]
        self._report(key, next(iter(undeleted), None))

    def _warn(self, key: Key, message: Message, error: Exception) -> None:
        if (key, message.id) in self._warned:
            return
        self._warned[key, message.id] = True
        text = clip(f"The message {quote(message.id)} stays in the queue {key[1]}: {error}")
        for active in {it.key: it for it, _ in self._readers(key)}.values():
            active.warnings = [*active.warnings, text][:MAX_EVENTS]
            self._registry.on_change(active.key)

    def _report(self, key: Key, trouble: str | None) -> None:
        for active in self._registry.in_namespace(key[0]):
            places = (at for at, it in enumerate(active.pipeline.spec.sources) if it.queue == key[1])
            index, problem = next(places, None), None
            if trouble and index is not None:
                problem = Problem(f"spec.sources[{index}].queue", clip(trouble), "SourceUnavailable")
            self._registry.report(active, key[1], problem)
