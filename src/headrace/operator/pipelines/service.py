"""The parts that run pipelines, put together."""

from functools import partial

from headrace.operator.cluster import Cluster
from headrace.operator.pipelines.dispatch import Dispatcher
from headrace.operator.pipelines.intake import Intake
from headrace.operator.pipelines.lake import Lake
from headrace.operator.pipelines.matching import Matcher
from headrace.operator.pipelines.outcomes import Outcomes
from headrace.operator.pipelines.polling import Poller
from headrace.operator.pipelines.reconcile import Pipelines, reconcile_protocol
from headrace.operator.pipelines.registry import Registry
from headrace.operator.queue import Loop, WorkQueue
from headrace.operator.workers.pools import Pools
from headrace.store.database import Database

_WORKERS = 8


class PipelineService:
    def __init__(self, cluster: Cluster, database: Database, pools: Pools) -> None:
        registry, lake = Registry(), Lake(cluster)
        matcher = Matcher(registry, lake, database)
        self.intake = Intake(cluster, registry, lake, matcher, database)
        self.dispatcher = Dispatcher(cluster, registry, database)
        self._polls = WorkQueue("source", Poller(registry, lake, database).reconcile, _WORKERS)
        self._matches = WorkQueue("files", matcher.reconcile, _WORKERS)
        outcomes = Outcomes(cluster, registry, self.intake, database)
        self.pipelines = WorkQueue(
            "Pipeline",
            Pipelines(cluster, registry, outcomes, database, self._polls.add, pools).reconcile,
            _WORKERS,
        )
        self.protocols = WorkQueue("Protocol", partial(reconcile_protocol, cluster), 1)
        registry.on_change, registry.on_found = self.pipelines.add, self._matches.add
        pools.standby = registry.standby
        registry.on_waiting = self.dispatcher.has_backlog

    def loops(self) -> list[Loop]:
        queues = (self.pipelines, self._polls, self._matches, self.protocols)
        return [*(queue.work for queue in queues), self.dispatcher.work]
