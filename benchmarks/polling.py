"""Polling an unchanged folder, against a bare listing of it."""

import asyncio
import tempfile
import time
import tracemalloc
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.results import Result
from headrace.api.pipeline import Pipeline, SourceStatus
from headrace.api.problems import parse
from headrace.operator.pipelines.bucket import Lake
from headrace.operator.pipelines.polling import Poller
from headrace.operator.pipelines.queues import PipelineQueues
from headrace.operator.pipelines.registry import Active, Registry
from headrace.store import ledger
from headrace.store.database import Database
from tests.support.manifests import pipeline
from tests.support.s3 import s3_server
from tests.support.waiting import wall_clock

OBJECTS = 100_000


class DirectLake(Lake):
    """With the bucket at hand, so that no API server is needed for its Secret."""

    def __init__(self, bucket: Any) -> None:
        self._bucket = bucket

    async def _open(self, namespace: str, uri: str) -> Any:
        return SimpleNamespace(store=self._bucket)


async def upload(bucket: Any, count: int) -> None:
    async def worker(first: int) -> None:
        for number in range(first, count, 16):
            await bucket.put_async(f"in/{number % 10}/{number:07}.csv", b"")

    await asyncio.gather(*map(worker, range(16)))


async def watcher(
    bucket: Any, database: Database, name: str, folder: str, count: int
) -> Callable[[], Awaitable[float]]:
    """A function that times one poll of a folder that has been listed before."""
    registry, source = (
        Registry(PipelineQueues(wall_clock), wall_clock),
        SourceStatus(id="lab", uri=folder, since=datetime.now(UTC)),
    )
    registry.put(Active(parse(Pipeline, pipeline(name, uri=folder)), sources={folder: source}))
    poller, key = Poller(registry, DirectLake(bucket), database, lambda _: None), ("default", folder)
    due = await poller.reconcile(key)
    assert sum((await database.run(ledger.counts, ("default", name))).values()) == count

    async def poll() -> float:
        nonlocal due
        await asyncio.sleep(due.timestamp() - time.time() + 0.01)
        before, started = source.last_poll_time, time.perf_counter()
        due = await poller.reconcile(key)
        assert source.last_poll_time > before
        return time.perf_counter() - started

    return poll


async def peak_bytes(poll: Callable[[], Awaitable[float]]) -> int:
    tracemalloc.start()
    await poll()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


async def measure(bucket: Any, database: Database, rounds: int) -> list[Result]:
    await upload(bucket, OBJECTS)
    poll = await watcher(bucket, database, "all", "s3://lake/in/", OBJECTS)
    bare, ours = [], []
    for _ in range(rounds):
        started = time.perf_counter()
        assert sum([len(items) async for items in bucket.list("in", chunk_size=1000)]) == OBJECTS
        bare.append(time.perf_counter() - started)
        ours.append(await poll())
    small = await peak_bytes(await watcher(bucket, database, "tenth", "s3://lake/in/0/", OBJECTS // 10))
    large = await peak_bytes(poll)
    return [
        Result(f"Polling {OBJECTS:,} unchanged objects", "s", ours, 1.5, "A bare listing", bare),
        Result(
            "That poll's peak of Python memory", "MiB", [large / 2**20], 2, "A tenth of them", [small / 2**20]
        ),
    ]


def poll(_: object, rounds: int) -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch, s3_server(Path(scratch)) as server:
        return asyncio.run(
            measure(server.bucket(), Database(f"sqlite:///{scratch}/store.db"), 2 * rounds - 1)
        )
