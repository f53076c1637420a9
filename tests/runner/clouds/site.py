"""The operator's intake of files in this process, with a real ledger and a stand-in for the API server."""

import asyncio
import base64
import json
import uuid
from contextlib import asynccontextmanager, closing, suppress
from datetime import UTC, datetime
from types import SimpleNamespace

from headrace.api.pipeline import Pipeline, SourceStatus
from headrace.api.problems import parse
from headrace.core.pipelines.file_events import read_notices
from headrace.kube.cache import Cache
from headrace.kube.resources import ACCOUNTS, PIPELINES
from headrace.operator.pipelines.bucket import Lake
from headrace.operator.pipelines.intake import Intake
from headrace.operator.pipelines.matching import Matcher
from headrace.operator.pipelines.polling import Poller
from headrace.operator.pipelines.queues import PipelineQueues
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.pipelines.subscriber import Subscriber
from headrace.store import ledger
from headrace.store.database import Database
from tests.support.manifests import pipeline
from tests.support.waiting import wall_clock

KEY = ("ns", "plates")


class Site:
    def __init__(self, database, values, annotations):
        self.database, self.token_requests = database, []
        metadata = {"uid": uuid.uuid4().hex, "namespace": "ns", "name": "headrace-runner"}
        metadata |= {"labels": {"headrace.dev/usable": "true"}, "annotations": annotations}
        self.accounts = {"headrace-runner": {"metadata": metadata}}

        async def secret(*_):
            return {"data": {key: base64.b64encode(it.encode()) for key, it in values.items()}}

        async def token(path, _, body):
            self.token_requests.append((path, body["spec"]["audiences"]))
            yield json.dumps({"status": {"token": "the account's token"}}).encode()

        self.cluster = SimpleNamespace(
            client=SimpleNamespace(get=secret, stream=token),
            settings=SimpleNamespace(allowed_hosts=["127.0.0.1"]),
            caches={
                ACCOUNTS: SimpleNamespace(get=lambda _, name: self.accounts.get(name)),
                PIPELINES: Cache(),
            },
            clock=wall_clock,
        )
        self.registry, self.lake = Registry(PipelineQueues(wall_clock), wall_clock), Lake(self.cluster)
        self.matcher = Matcher(self.registry, self.lake, None, database)
        self.intake = Intake(self.cluster, self.registry, self.lake, self.matcher, database)
        self.subscriber = Subscriber(self.cluster, self.registry, self.lake, self.intake, database)
        self.poller = Poller(self.registry, self.lake, database, self.subscriber.follow)

    async def start(self, uri=None, queue=None):
        """Add the pipeline, and list its source once."""
        manifest = pipeline(when=("filePath", "exists"))
        manifest["metadata"]["namespace"] = "ns"
        manifest["spec"]["sources"] = [
            {"id": "lab", "uri": uri} | ({"queue": queue} if queue else {})
        ] * bool(uri)
        since = datetime(2020, 1, 1, tzinfo=UTC)
        sources = {uri: SourceStatus(id="lab", uri=uri, since=since)} if uri else {}
        self.registry.put(active := Active(parse(Pipeline, manifest), sources=sources))
        if uri:
            await self.poller.reconcile(("ns", uri))
        return active

    async def announce(self, event):
        return await self.intake.receive("ns", read_notices(json.dumps(event).encode()))

    async def entries(self, state=ledger.State.WAITING):
        return await self.database.run(ledger.in_state, KEY, state, 1000)

    async def waiting(self):
        return sorted(it.sighting.uri.rpartition("/")[2] for it in await self.entries())

    async def in_order_of_running(self):
        """Run the waiting versions as the dispatcher would, and return them."""
        started = []
        while entries := await self.database.run(ledger.startable, KEY, [], 0, 1):
            started.append(entries[0].sighting)
            await self.database.run(ledger.move, entries[0], ledger.State.SUCCEEDED)
        return started


@asynccontextmanager
async def site_with(folder, values, annotations=None):
    with closing(Database(f"sqlite:///{folder}/{uuid.uuid4().hex}.db")) as database:
        site = Site(database, values, annotations or {})
        reading = asyncio.create_task(site.subscriber.work())
        try:
            async with asyncio.timeout(60):
                yield site
        finally:
            reading.cancel()
            with suppress(asyncio.CancelledError):
                await reading


async def until(probe):
    while not await probe():  # noqa: ASYNC110
        await asyncio.sleep(0.02)
