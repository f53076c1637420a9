"""The operator's process. Its settings are the JSON in HEADRACE_SETTINGS."""

import asyncio
import json
import logging
import os
import signal
import sys
from functools import partial

from headrace.api.problems import Invalid, parse
from headrace.api.settings import Settings
from headrace.core.validation import check_settings
from headrace.kube.client import ApiError, connect
from headrace.operator import invocations, tasks, watches
from headrace.operator.cluster import Cluster
from headrace.operator.queue import WorkQueue
from headrace.operator.routing import Router
from headrace.server.health import serve_health

log = logging.getLogger("headrace.operator")

_WORKERS = 16  # for each kind


async def _relist(cluster: Cluster) -> None:
    while True:
        try:
            return await cluster.relist()
        except ApiError as error:
            log.warning("cannot list, and will try again: %s", error)
            await asyncio.sleep(max(error.retry_after, 2))


async def _relist_now_and_then(cluster: Cluster) -> None:
    while True:
        await asyncio.sleep(cluster.settings.resync_seconds)
        await _relist(cluster)


async def _operate(settings: Settings) -> None:
    ready = asyncio.Event()
    async with connect() as client, serve_health(settings.address, settings.port, ready.is_set):
        cluster = Cluster(client, settings)
        task_queue = WorkQueue("LakeTask", partial(tasks.reconcile, cluster))
        invocation_queue = WorkQueue("WorkflowInvocation", partial(invocations.reconcile, cluster))
        cluster.on_change = Router(cluster, task_queue, invocation_queue).route
        await _relist(cluster)  # no decision is made from a half-filled cache
        async with asyncio.TaskGroup() as group:
            background = [
                *(
                    group.create_task(it.work())
                    for it in (task_queue, invocation_queue)
                    for _ in range(_WORKERS)
                ),
                *(group.create_task(cluster.post_events()) for _ in range(2)),
                group.create_task(_relist_now_and_then(cluster)),
            ]
            ready.set()
            log.info("watching %s", ", ".join(settings.watch_namespaces) or "all namespaces")
            await watches.watch(cluster)
            for task in background:
                task.cancel()


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("kopf").setLevel(logging.WARNING)
    # Until kopf takes the signal over. Any moment is safe to stop at.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        values = json.loads(os.environ["HEADRACE_SETTINGS"])
        values["run"] |= {
            "runnerImage": os.environ["HEADRACE_RUNNER_IMAGE"],
            "sparkImage": os.environ["HEADRACE_SPARK_IMAGE"],
        }
        settings = parse(Settings, values)
        if problems := check_settings(settings.run):
            raise Invalid(problems)
    except Invalid as error:
        sys.exit(f"the chart's values are not valid: {error}")
    asyncio.run(_operate(settings))


if __name__ == "__main__":
    main()
