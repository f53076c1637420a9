"""The least that a controller could do for one-action invocations: `python -m benchmarks.bare NS SAMPLE`."""

import asyncio
import json
import sys

import uvloop

from headrace.api.base import Json
from headrace.api.meta import INVOCATION_LABEL
from headrace.kube.client import Client, connect
from headrace.kube.resources import INVOCATIONS, JOBS, PODS, Resource
from tests.support.watching import changes


async def control(client: Client, namespace: str, sample: Json) -> None:
    """`sample` has the `job` to create for each run, and its `first` and `last` status."""
    job = sample["job"]
    running: dict[str, asyncio.Task[Json]] = {}
    at_once = asyncio.Semaphore(18)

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

    async def finish(started: asyncio.Task[Json]) -> None:
        run = await started
        async with at_once:
            await client.write_status(INVOCATIONS, run, sample["last"])

    async def follow(resource: Resource, version: str) -> None:
        async for change, item in changes(client, resource, namespace, version):
            if (resource, change) == (INVOCATIONS, "ADDED"):
                running[item["metadata"]["name"]] = group.create_task(start(item))
            elif item["status"].get("phase") == "Succeeded" and (
                started := running.pop(item["metadata"]["labels"][INVOCATION_LABEL], None)
            ):
                group.create_task(finish(started))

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
