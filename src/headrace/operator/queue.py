"""Queues objects for reconciling: one worker at a time for each, with timers, and retries with backoff.

Queues have priorities, which is how the operator stays quick under load. While a namespace has keys that wait
in a more urgent queue, a less urgent queue gives that namespace a single worker. Its work there slows down
but never stops, and other namespaces are not affected.
"""

import asyncio
import logging
import random
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import datetime, timedelta

from headrace.kube.cache import Key
from headrace.kube.client import ApiError
from headrace.operator import logs, metrics
from headrace.store.database import StoreError

log = logging.getLogger(__name__)

Clock = Callable[[], datetime]
Loop = Callable[[], Coroutine[None, None, None]]  # runs until it is cancelled
Reconcile = Callable[[Key], Awaitable[datetime | None]]  # returns when to run next, if no event comes first

# Timers count elapsed time, and the wall clock can jump; a long wait is taken in steps.
_LONGEST_STEP_SECONDS = 600
_LONGEST_BACKOFF_SECONDS = 30


async def sleep_unless(event: asyncio.Event, seconds: float | None) -> None:
    """Wait until the event is set or the time is up."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


class WorkQueue:
    """Hands keys to a reconciler. Namespaces take turns, and none can occupy all the workers.

    A queue gets its reconciler only when it starts to work. It can therefore be made first, and be passed
    to everything that adds keys to it.
    """

    def __init__(self, kind: str, workers: int, clock: Clock, *, below: "WorkQueue | None" = None) -> None:
        """`below` is the next more urgent queue."""
        self._kind, self._workers, self._clock = kind, workers, clock
        self._more_urgent: list[WorkQueue] = [below, *below._more_urgent] if below else []
        self._less_urgent: list[WorkQueue] = []
        for other in self._more_urgent:
            other._less_urgent.append(self)
        self._ready: dict[str, deque[Key]] = {}  # by namespace, the next in turn first
        self._busy: Counter[str] = Counter()
        self._wanted: set[Key] = set()
        self._running: set[Key] = set()
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: dict[Key, int] = {}
        self._wake = asyncio.Event()
        self._seconds, self._errors = (
            metrics.RECONCILE_SECONDS.labels(kind),
            metrics.RECONCILE_ERRORS.labels(kind),
        )
        metrics.QUEUE_DEPTH.labels(kind).set_function(lambda: len(self._wanted))

    def add(self, key: Key) -> None:
        if key not in self._wanted:
            self._wanted.add(key)
            if key not in self._running:
                self._enqueue(key)

    def is_behind(self, namespace: str) -> bool:
        """Return whether more of a namespace's keys wait than all the workers could take at once."""
        return len(self._ready.get(namespace, ())) > self._workers

    async def work(self, reconcile: Reconcile) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                self._wake.clear()
                while key := self._take():
                    group.create_task(self._serve(reconcile, key))
                await self._wake.wait()

    def _enqueue(self, key: Key) -> None:
        self._ready.setdefault(key[0], deque()).append(key)
        self._wake.set()

    def _share_of(self, namespace: str) -> int:
        """Return how many workers a namespace may have now."""
        if any(namespace in other._ready for other in self._more_urgent):
            return 1
        return max(self._workers * 3 // 4, 1)

    def _take(self) -> Key | None:
        namespace = next((it for it in self._ready if self._busy[it] < self._share_of(it)), None)
        if namespace is None or self._busy.total() >= self._workers:
            return None
        key = (waiting := self._ready.pop(namespace)).popleft()
        if waiting:
            self._ready[namespace] = waiting
        else:
            for other in self._less_urgent:
                other._wake.set()
        self._running.add(key)
        self._busy[namespace] += 1
        return key

    async def _serve(self, reconcile: Reconcile, key: Key) -> None:
        self._wanted.discard(key)
        if timer := self._timers.pop(key, None):
            timer.cancel()
        logs.SUBJECT.set((self._kind, *key))
        with self._seconds.time():
            when = await self._attempt(reconcile, key)
        if when:
            self._add_at(key, when)
        self._running.discard(key)
        self._busy -= Counter([key[0]])
        if key in self._wanted:
            self._enqueue(key)
        self._wake.set()

    async def _attempt(self, reconcile: Reconcile, key: Key) -> datetime | None:
        try:
            when = await reconcile(key)
        except ApiError as error:
            raced = error.code in (404, 409)
            log.log(logging.DEBUG if raced else logging.WARNING, "%s", error)
            self._errors.inc(not raced)
            return self._after_failure(key, error.retry_after)
        except Exception as error:
            if isinstance(error, StoreError):
                log.warning("%s", error)
            else:
                log.exception("unexpected error")
            self._errors.inc()
            return self._after_failure(key, 1)
        self._failures.pop(key, None)
        return when

    def _after_failure(self, key: Key, at_least: float) -> datetime:
        failures = self._failures[key] = min(self._failures.get(key, 0) + 1, 20)
        seconds = max(at_least, min(0.05 * 2**failures, _LONGEST_BACKOFF_SECONDS)) * random.uniform(1, 1.25)
        return self._clock() + timedelta(seconds=seconds)

    def _add_at(self, key: Key, when: datetime) -> None:
        remaining = (when - self._clock()).total_seconds()
        if remaining <= 0:
            self._timers.pop(key, None)
            self.add(key)
        else:
            step = min(remaining, _LONGEST_STEP_SECONDS)
            self._timers[key] = asyncio.get_running_loop().call_later(step, self._add_at, key, when)


class Queues:
    """Holds the queues that tasks and runs pass through, from the most urgent to the least."""

    def __init__(self, clock: Clock) -> None:
        self.tasks = WorkQueue("LakeTask", 24, clock)
        self.runs = WorkQueue("WorkflowInvocation", 24, clock, below=self.tasks)
        self.archive = WorkQueue("archive", 16, clock, below=self.runs)
        self.events = WorkQueue("events", 16, clock, below=self.archive)

    def is_behind(self, namespace: str) -> bool:
        return any(it.is_behind(namespace) for it in (self.tasks, self.runs, self.archive, self.events))
