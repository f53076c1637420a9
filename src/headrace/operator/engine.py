"""Assembles the parts that decide and write. They run only on the leader."""

import asyncio
from functools import partial

import prometheus_client

from headrace.driver.evaluator import Evaluator
from headrace.kube.cache import Key
from headrace.operator import metrics
from headrace.operator.cluster.view import Cluster
from headrace.operator.invocations.archive import Archive
from headrace.operator.invocations.notifier import Notifier
from headrace.operator.invocations.reconcile import Invocations
from headrace.operator.invocations.services import Services
from headrace.operator.pipelines.queues import PipelineQueues
from headrace.operator.pipelines.registry import Registry
from headrace.operator.pipelines.service import PipelineService
from headrace.operator.queue import Loop, Queues, WorkQueue
from headrace.operator.routing import Router
from headrace.operator.tables.service import TableService
from headrace.operator.tasks.changes import Followers
from headrace.operator.tasks.reconcile import Tasks
from headrace.operator.workers.board import Board
from headrace.operator.workers.concurrency import ConcurrencyPools
from headrace.operator.workers.pools import Pools
from headrace.store.reader import Reader

_POOL_WORKERS = 4


class Engine:
    def __init__(self, cluster: Cluster, reader: Reader, queues: Queues) -> None:
        database, self._cluster, self._evaluator = reader.database, cluster, Evaluator()
        self.is_running = False
        # The parts wake each other through queues, so the queues are made first.
        runs, clock = queues.runs, cluster.clock
        self._runs = runs
        pool_queue, pipeline_queues = WorkQueue("pool", _POOL_WORKERS, clock), PipelineQueues(clock)

        registry, notifier = Registry(pipeline_queues, clock), Notifier(cluster, database)
        self.board = Board(database, clock, on_demand=pool_queue.add, on_end=self._work_ended)
        pools = Pools(cluster, self.board, pool_queue, registry.standby)
        concurrency = self._concurrency = ConcurrencyPools(cluster, self.board, on_turn=runs.add)
        self.pipelines = PipelineService(cluster, database, registry, pipeline_queues, pools)
        tables = TableService(cluster, reader, self._evaluator, queues, notifier.wake.set)
        services = Services(
            cluster, reader, self._evaluator, pools, concurrency, self.pipelines.versions, tables.ledger
        )
        archive = Archive(cluster, database, notifier.wake.set, queues.archive, tables.before_archive)
        self._invocations = Invocations(services, archive, queues)
        tasks = Tasks(
            cluster,
            database,
            notifier.wake.set,
            Followers(cluster, database, tables.probes, queues.tasks),
            tables.freshness,
        )
        self._router = Router(cluster, queues.tasks, runs, self.pipelines, pools, concurrency, tables)
        self._loops: list[Loop] = [
            partial(queues.tasks.work, tasks.reconcile),
            partial(runs.work, self._invocations.reconcile),
            partial(queues.archive.work, archive.reconcile),
            partial(queues.events.work, cluster.events.reconcile),
            partial(pool_queue.work, pools.reconcile),
            *self.pipelines.loops,
            *tables.loops,
            notifier.work,
            archive.prune_now_and_then,
            cluster.pod_metrics.keep_sampling,
        ]

    def _work_ended(self, invocation: Key) -> None:
        self._runs.add(invocation)
        self._concurrency.work_ended()

    async def run(self) -> None:
        """Reconcile until cancelled. The caches must already hold all that any earlier leader wrote."""
        self._invocations.take_over()
        self._cluster.subscribe(self._router.route)
        prometheus_client.REGISTRY.register(metrics.Census(self._cluster.caches))
        metrics.LEADER.set(1)
        self.is_running = True
        try:
            async with asyncio.TaskGroup() as group:
                for loop in self._loops:
                    group.create_task(loop())
        finally:
            self.is_running = False
            await self._evaluator.close()
