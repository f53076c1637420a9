"""The work queue: one worker at a time for an object, timers, and retries with backoff."""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable, Coroutine
from datetime import UTC, datetime, timedelta

from headrace.kube.cache import Key
from headrace.kube.client import ApiError
from headrace.store.database import StoreError

log = logging.getLogger(__name__)

Loop = Callable[[], Coroutine[None, None, None]]  # runs until it is cancelled

# Timers count elapsed time, and the wall clock can jump; a long wait is taken in steps.
_LONGEST_STEP_SECONDS = 600
_LONGEST_BACKOFF_SECONDS = 30


class WorkQueue:
    def __init__(self, kind: str, reconcile: Callable[[Key], Awaitable[datetime | None]]) -> None:
        """`reconcile` returns when it next needs to run, if no event comes first."""
        self._kind, self._reconcile = kind, reconcile
        self._ready: asyncio.Queue[Key] = asyncio.Queue()
        self._wanted: set[Key] = set()
        self._running: set[Key] = set()
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: dict[Key, int] = {}

    def add(self, key: Key) -> None:
        if key not in self._wanted:
            self._wanted.add(key)
            if key not in self._running:
                self._ready.put_nowait(key)

    async def work(self) -> None:
        while True:
            key = await self._ready.get()
            self._wanted.discard(key)
            self._running.add(key)
            if timer := self._timers.pop(key, None):
                timer.cancel()
            if when := await self._attempt(key):
                self._add_at(key, when.timestamp())
            self._running.discard(key)
            if key in self._wanted:
                self._ready.put_nowait(key)
            await asyncio.sleep(0)  # a reconcile with nothing to write never yields

    async def _attempt(self, key: Key) -> datetime | None:
        try:
            when = await self._reconcile(key)
        except ApiError as error:
            level = logging.DEBUG if error.code in (404, 409) else logging.WARNING
            log.log(level, "%s %s/%s: %s", self._kind, *key, error)
            return self._after_failure(key, error.retry_after)
        except StoreError as error:
            log.warning("%s %s/%s: %s", self._kind, *key, error)
            return self._after_failure(key, 1)
        except Exception:
            log.exception("%s %s/%s: unexpected error", self._kind, *key)
            return self._after_failure(key, 1)
        self._failures.pop(key, None)
        return when

    def _after_failure(self, key: Key, at_least: float) -> datetime:
        failures = self._failures[key] = min(self._failures.get(key, 0) + 1, 20)
        seconds = max(at_least, min(0.05 * 2**failures, _LONGEST_BACKOFF_SECONDS)) * random.uniform(1, 1.25)
        return datetime.now(UTC) + timedelta(seconds=seconds)

    def _add_at(self, key: Key, timestamp: float) -> None:
        remaining = timestamp - time.time()
        if remaining <= 0:
            self._timers.pop(key, None)
            self.add(key)
        else:
            step = min(remaining, _LONGEST_STEP_SECONDS)
            self._timers[key] = asyncio.get_running_loop().call_later(step, self._add_at, key, timestamp)
