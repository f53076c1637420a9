"""The least that a controller could do for one-action invocations: `python -m benchmarks.bare NS SAMPLE`."""

import asyncio
import contextlib
import json
import sqlite3
import sys

import uvloop

from headrace.api.base import Json
from headrace.api.meta import INVOCATION_LABEL
from headrace.kube.client import ApiError, Client, connect
from headrace.kube.logs import read_log
from headrace.kube.resources import EVENTS, INVOCATIONS, JOBS, PODS, Resource
from tests.support.watching import changes


async def control(client: Client, namespace: str, sample: Json) -> None:
    """`sample` has the `job` to create for each run, and its `first` and `last` status.

    If it also has a `store` and `events`, the loop archives each run and posts those, as the operator does.
    """
    job = sample["job"]
    running: dict[str, asyncio.Task[Json]] = {}
    at_once = asyncio.Semaphore(18)
    store = sqlite3.connect(sample.get("store", ":memory:"))
    store.executescript("PRAGMA journal_mode = WAL; CREATE TABLE runs (run, log)")

    async def start(run: Json) -> Json:
        name = run["metadata"]["name"]
        owner = {key: run[key] for key in ("apiVersion", "kind")} | {
            "name": name,
            "uid": run["metadata"]["uid"],
        }
        labels = {INVOCATION_LABEL: name}
        metadata = {"name": name, "namespace": namespace, "labels": labels, "ownerReferences": [owner]}
        spec = job["spec"] | {"template": job["spec"]["template"] | {"metadata": {"labels": labels}}}
        async with at_once:
            await client.create(JOBS, {"metadata": metadata, "spec": spec})
            return await client.write_status(INVOCATIONS, run, sample["first"])

    async def finish(started: asyncio.Task[Json], pod: Json) -> None:
        run = await started
        async with at_once:
            run = await client.write_status(INVOCATIONS, run, sample["last"])
            if "store" in sample:
                await archive(run, pod)

    async def archive(run: Json, pod: Json) -> None:
        log = b""
        with contextlib.suppress(ApiError):  # a simulated pod has no node to ask
            log = await read_log(client, pod, "main")
        with store:
            store.execute("INSERT INTO runs VALUES (?, ?)", (json.dumps(run), log))
        subject = {key: run["metadata"][key] for key in ("namespace", "name", "uid")}
        for event in sample["events"]:
            metadata = {"namespace": namespace, "generateName": f"{subject['name']}-"}
            await client.create(
                EVENTS, event | {"metadata": metadata, "involvedObject": event["involvedObject"] | subject}
            )
        await client.write_status(INVOCATIONS, run, sample["last"] | {"archived": True})

    async def follow(resource: Resource, version: str) -> None:
        async for change, item in changes(client, resource, namespace, version):
            if (resource, change) == (INVOCATIONS, "ADDED"):
                running[item["metadata"]["name"]] = group.create_task(start(item))
            elif item["status"].get("phase") == "Succeeded" and (
                started := running.pop(item["metadata"]["labels"][INVOCATION_LABEL], None)
            ):
                group.create_task(finish(started, item))

    version = (await anext(client.pages(PODS, namespace)))["metadata"]["resourceVersion"]
    print("ready", flush=True)
    async with asyncio.TaskGroup() as group:
        for resource in (INVOCATIONS, JOBS, PODS):
            group.create_task(follow(resource, version))


async def main(namespace: str, sample: Json) -> None:
    async with connect() as client:
        await control(client, namespace, sample)


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1], json.loads(sys.argv[2])))
