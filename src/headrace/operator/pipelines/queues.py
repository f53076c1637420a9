"""The queues through which the parts of the pipeline service wake each other."""

import asyncio
import time

from headrace.kube.cache import Key
from headrace.operator.queue import Clock, WorkQueue

_WORKERS = 8
_STORAGE_WORKERS = 256  # these mostly wait for storage, where each bucket has its own limit


class Backlog:
    """Lists the pipelines that may have files to start. The dispatcher serves them by priority."""

    def __init__(self) -> None:
        self.waiting_since: dict[Key, float] = {}
        self.wake = asyncio.Event()

    def add(self, key: Key) -> None:
        self.waiting_since.setdefault(key, time.monotonic())
        self.wake.set()


class PipelineQueues:
    def __init__(self, clock: Clock) -> None:
        self.pipelines = WorkQueue("Pipeline", _WORKERS, clock)
        self.protocols = WorkQueue("Protocol", 1, clock)
        self.polls = WorkQueue("source", _STORAGE_WORKERS, clock)
        self.matches = WorkQueue("files", _STORAGE_WORKERS, clock)
        self.retries = WorkQueue("retry", _WORKERS, clock)
        self.outcomes = WorkQueue("outcomes", _STORAGE_WORKERS, clock)
        self.sweeps = WorkQueue("failed files", _STORAGE_WORKERS, clock)
        self.backlog = Backlog()
