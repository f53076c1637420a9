"""Following the API server from an event loop."""

import asyncio
import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import orjson

from headrace.kube.client import ApiError, connect
from headrace.kube.resources import NAMESPACES


async def changes(client, resource, namespace=None, version=None):
    """Every change from now on, or after a version. It resumes where a broken watch ended."""
    if version is None:
        version = (await anext(client.pages(resource, namespace)))["metadata"]["resourceVersion"]
    while True:
        rest = b""
        try:
            async for chunk in client.stream(resource.path(namespace), watch="true", resourceVersion=version):
                *lines, rest = (rest + chunk).split(b"\n")
                for event in map(orjson.loads, lines):
                    assert event["type"] != "ERROR" or event["object"]["code"] != 410, event
                    if event["type"] != "ERROR":
                        version = event["object"]["metadata"]["resourceVersion"]
                        yield event["type"], event["object"]
        except ApiError:
            await asyncio.sleep(0.1)


@contextlib.contextmanager
def in_background(kubeconfig, *loops):
    """Run each `loop(client, version)` in one thread. What one of them raised is raised at the end."""
    stops, started = [], threading.Event()

    async def run():
        async with connect(str(kubeconfig)) as client, asyncio.TaskGroup() as group:
            version = (await anext(client.pages(NAMESPACES, None)))["metadata"]["resourceVersion"]
            for task in [group.create_task(loop(client, version)) for loop in loops]:
                stops.append(partial(task.get_loop().call_soon_threadsafe, task.cancel))
            started.set()

    with ThreadPoolExecutor(1) as thread:
        ending = thread.submit(asyncio.run, run())
        ending.add_done_callback(lambda _: started.set())
        started.wait()
        try:
            yield
        finally:
            for stop in [] if ending.done() else stops:
                stop()
            ending.result()
