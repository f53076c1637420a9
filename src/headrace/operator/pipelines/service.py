"""Assembles the parts that run pipelines."""

from functools import partial

from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines.bucket import Lake
from headrace.operator.pipelines.deletions import Deletions
from headrace.operator.pipelines.dispatch import Dispatcher
from headrace.operator.pipelines.intake import Intake
from headrace.operator.pipelines.matching import Matcher
from headrace.operator.pipelines.outcomes import Outcomes
from headrace.operator.pipelines.polling import Poller
from headrace.operator.pipelines.queues import PipelineQueues
from headrace.operator.pipelines.reconcile import Pipelines, reconcile_protocol
from headrace.operator.pipelines.registry import Registry
from headrace.operator.pipelines.subscriber import Subscriber
from headrace.operator.pipelines.versions import Versions
from headrace.operator.pipelines.writers import Writers
from headrace.operator.queue import Loop
from headrace.operator.workers.pools import Pools
from headrace.store.database import Database


class PipelineService:
    def __init__(
        self, cluster: Cluster, database: Database, registry: Registry, queues: PipelineQueues, pools: Pools
    ) -> None:
        lake, writers = Lake(cluster), Writers(cluster, registry, database)
        matcher = Matcher(registry, lake, writers, database)
        self.queues = queues
        self.intake = Intake(cluster, registry, lake, matcher, database)
        self.versions = Versions(cluster, registry, lake, database)
        self.dispatcher = Dispatcher(cluster, registry, self.versions, database, queues.backlog)
        outcomes = Outcomes(cluster, registry, self.intake, writers, database)
        pipelines = Pipelines(cluster, registry, outcomes, queues.polls.add, queues.outcomes.add, pools)
        subscriber = Subscriber(cluster, registry, lake, self.intake, database)
        self.loops: list[Loop] = [
            partial(queues.pipelines.work, pipelines.reconcile),
            partial(queues.polls.work, Poller(registry, lake, database, subscriber.follow).reconcile),
            partial(queues.matches.work, matcher.reconcile),
            partial(queues.retries.work, writers.reconcile_retry),
            partial(queues.outcomes.work, outcomes.tidy),
            partial(queues.sweeps.work, Deletions(registry, lake, database).sweep),
            partial(queues.protocols.work, partial(reconcile_protocol, cluster)),
            self.dispatcher.work,
            subscriber.work,
        ]
