"""`:query` on a large store against a small one, over HTTP. No caller is checked, on either side."""

import asyncio
import tempfile
import time
from contextlib import closing

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from benchmarks.results import Result
from headrace.api.base import Json
from headrace.api.problems import parse
from headrace.api.progress import ActionStatus
from headrace.server.query import Query
from headrace.store import runs
from headrace.store.database import Database
from headrace.store.reader import Reader
from tests.support.manifests import action, invocation

ACTIONS, RUNS = 1000, 1000


class Anyone:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    async def invocation(self, request: web.Request) -> Json | None:
        return await self._reader.find("ns", request.match_info["name"])


async def page_seconds(folder: str, count: int, times: int, *, last: bool) -> list[float]:
    actions = [action(f"a{number}") for number in range(ACTIONS)]
    statuses = [
        parse(ActionStatus, {"target": it["target"], "state": "SUCCEEDED", "jobId": "job"}) for it in actions
    ]
    ended = {
        "state": "SUCCEEDED",
        "counts": {"succeeded": ACTIONS},
        "invocationTiming": {"endTime": "2030-01-01T00:00:00Z"},
    }
    with closing(Database(f"sqlite:///{folder}/{count}.db")) as database:
        for number in range(count):
            metadata = {"uid": f"{number:08}", "namespace": "ns", "creationTimestamp": "2030-01-01T00:00:00Z"}
            run = invocation(*actions, name=f"run{number}", metadata=metadata) | {"status": ended}
            database.transact(runs.save_run, run, statuses)
        app, reader = web.Application(), Reader(database, lambda *_: None)
        app.router.add_get("/{name}", Query(Anyone(reader), reader).page)
        async with TestClient(TestServer(app)) as client:

            async def page(token: str) -> Json:
                return await (await client.get(f"/run{count - 1}", params={"pageToken": token})).json()

            token, seconds = "", []
            while (following := (await page(token)).get("nextPageToken")) and last:
                token = following
            for _ in range(times):
                started = time.perf_counter()
                assert len((await page(token))["workflowInvocationActions"]) == 100
                seconds.append(time.perf_counter() - started)
    return [it * 1000 for it in seconds]


def query(_: object, rounds: int) -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        ours = asyncio.run(page_seconds(folder, RUNS, 10 * rounds, last=True))
        small = asyncio.run(page_seconds(folder, 1, 10 * rounds, last=False))
    what = f"The last page of :query, with {ACTIONS * RUNS:,} archived actions"
    return [Result(what, "ms", ours, 2, f"The first, with {ACTIONS:,}", small)]
