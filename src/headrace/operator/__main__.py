"""The operator's process. Its settings are the JSON in HEADRACE_SETTINGS, and its store is HEADRACE_STORE."""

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
from headrace.kube.resources import INVOCATIONS
from headrace.operator import tasks, watches
from headrace.operator.archive import Archive
from headrace.operator.cluster import Cluster
from headrace.operator.evaluator import Evaluator
from headrace.operator.invocations import Invocations
from headrace.operator.notifier import Notifier
from headrace.operator.pipelines.service import PipelineService
from headrace.operator.queue import Loop, WorkQueue
from headrace.operator.routing import Router
from headrace.operator.workers.board import Board
from headrace.operator.workers.pools import Pools
from headrace.server.app import application, serve
from headrace.store.database import Database
from headrace.store.reader import Reader

log = logging.getLogger("headrace.operator")

_WORKERS = 16  # for each kind
_ARCHIVERS = 4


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


async def _operate(settings: Settings, database: Database) -> None:
    ready, evaluator = asyncio.Event(), Evaluator()
    async with connect() as client:
        cluster = Cluster(client, settings)
        pools = Pools(cluster, Board(database))
        notifier, pipelines = Notifier(cluster, database), PipelineService(cluster, database, pools)
        reader, archive = (
            Reader(database, cluster.caches[INVOCATIONS].get),
            Archive(cluster, database, notifier.wake.set),
        )
        task_queue = WorkQueue("LakeTask", partial(tasks.reconcile, cluster))
        invocation_queue = WorkQueue(
            "WorkflowInvocation", Invocations(cluster, reader, evaluator, archive, pools).reconcile
        )
        cluster.on_change = Router(cluster, task_queue, invocation_queue, pipelines, pools).route
        pools.board.on_end = invocation_queue.add
        async with (
            serve(
                application(client, reader, pipelines.intake, pools.board, cluster.cached, ready.is_set),
                settings.address,
                settings.port,
            ),
            asyncio.TaskGroup() as group,
        ):
            await _relist(cluster)  # no decision is made from a half-filled cache
            loops: list[Loop] = [
                *[task_queue.work, invocation_queue.work] * _WORKERS,
                *[archive.queue.work, pools.queue.work] * _ARCHIVERS,
                *[cluster.post_events] * 2,
                *pipelines.loops(),
                notifier.work,
                archive.prune_now_and_then,
                partial(_relist_now_and_then, cluster),
            ]
            background = [group.create_task(loop()) for loop in loops]
            ready.set()
            log.info("watching %s", ", ".join(settings.watch_namespaces) or "all namespaces")
            await watches.watch(cluster)
            for task in background:
                task.cancel()
    await evaluator.close()


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    for library in ("alembic", "kopf"):
        logging.getLogger(library).setLevel(logging.WARNING)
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
        database = Database(os.environ["HEADRACE_STORE"])
    except (Invalid, ValueError) as error:
        sys.exit(f"the chart's values are not valid: {error}")
    asyncio.run(_operate(settings, database))


if __name__ == "__main__":
    main()
