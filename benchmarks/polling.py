"""Polling an unchanged folder, against a bare listing of it: `python -m benchmarks.polling [OBJECTS]`.

It starts an S3 server on loopback. Exit 1 means that a target was missed.
"""

import asyncio
import statistics
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from headrace.api.pipeline import Pipeline, SourceStatus
from headrace.api.problems import parse
from headrace.operator.pipelines.lake import Lake
from headrace.operator.pipelines.polling import Poller
from headrace.operator.pipelines.registry import Active, Registry
from headrace.store import ledger
from headrace.store.database import Database
from tests.support.manifests import pipeline
from tests.support.s3 import s3_server

MOST_TIME = 1.5  # times the bare listing's
MOST_MEMORY = 2  # times that for a tenth of the objects
ROUNDS = 5


class DirectLake(Lake):
    """With the bucket at hand, so that no API server is needed for its Secret."""

    def __init__(self, bucket: Any) -> None:
        self._bucket = bucket

    async def _locate(self, namespace: str, uri: str) -> Any:
        return self._bucket, uri.removeprefix("s3://lake/")


async def upload(bucket: Any, count: int) -> None:
    async def worker(first: int) -> None:
        for number in range(first, count, 16):
            await bucket.put_async(f"in/{number % 10}/{number:07}.csv", b"")

    await asyncio.gather(*map(worker, range(16)))


async def watcher(
    bucket: Any, database: Database, name: str, folder: str, count: int
) -> Callable[[], Awaitable[float]]:
    """A function that times one poll of a folder that has been listed before."""
    registry, source = Registry(), SourceStatus(id="lab", uri=folder, since=datetime.now(UTC))
    registry.put(Active(parse(Pipeline, pipeline(name, uri=folder)), sources={folder: source}))
    poller, key = Poller(registry, DirectLake(bucket), database), ("default", folder)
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


async def measure(bucket: Any, database: Database, count: int) -> bool:
    await upload(bucket, count)
    poll = await watcher(bucket, database, "all", "s3://lake/in/", count)
    bare, ours = [], []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        assert sum([len(items) async for items in bucket.list("in", chunk_size=1000)]) == count
        bare.append(time.perf_counter() - started)
        ours.append(await poll())
    for name, times in (("bare listing", bare), ("poll", ours)):
        print(f"{name}: median {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")
    ratio = statistics.median(ours) / statistics.median(bare)
    print(f"time, {count:,} objects: {ratio:.2f} times the bare listing's (target: {MOST_TIME})")
    small = await peak_bytes(await watcher(bucket, database, "tenth", "s3://lake/in/0/", count // 10))
    large = await peak_bytes(poll)
    print(
        f"Python's peak memory: {large / 2**20:.1f} MiB, "
        f"{large / small:.2f} times that for a tenth (target: {MOST_MEMORY})"
    )
    return ratio <= MOST_TIME and large / small <= MOST_MEMORY


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, s3_server(Path(scratch)) as server:
        objects = int(sys.argv[1]) if sys.argv[1:] else 100_000
        met = asyncio.run(measure(server.bucket(), Database(f"sqlite:///{scratch}/store.db"), objects))
    sys.exit(not met)
