"""Decides which objects to reconcile when one changes."""

from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.meta import INVOCATION_ANNOTATION
from headrace.kube.cache import Key, controller_of, key_of
from headrace.kube.resources import ACCOUNTS, INVOCATIONS, JOBS, PIPELINES, PODS, PROTOCOLS, TASKS, Resource
from headrace.operator.cluster.view import Cluster
from headrace.operator.invocations import turns
from headrace.operator.pipelines.service import PipelineService
from headrace.operator.queue import WorkQueue
from headrace.operator.tables.service import TableService
from headrace.operator.workers.concurrency import ConcurrencyPools
from headrace.operator.workers.pools import Pools

_DEPENDENTS = {ACCOUNTS: (TASKS, INVOCATIONS, PIPELINES), PROTOCOLS: (PIPELINES,)}


@dataclass(frozen=True)
class Router:
    cluster: Cluster
    tasks: WorkQueue
    invocations: WorkQueue
    pipelines: PipelineService
    pools: Pools
    concurrency_pools: ConcurrencyPools
    tables: TableService

    def route(self, resource: Resource, item: Json) -> None:
        namespace, _ = key = key_of(item)
        self.pools.saw(item)
        self.tables.saw(resource, item)
        if resource in (JOBS, PODS):
            self.concurrency_pools.saw(item)
            if name := item["metadata"].get("annotations", {}).get(INVOCATION_ANNOTATION):
                self.invocations.add((namespace, name))
        elif resource != ACCOUNTS:
            self._add(resource, key)
        for kind in _DEPENDENTS.get(resource, ()):
            for other in self.cluster.caches[kind].keys_in(namespace):
                self._add(kind, other)
        for waiting in turns.siblings(self.cluster, item) if resource == INVOCATIONS else ():
            if not waiting.get("status", {}).get("counts"):
                self.invocations.add(key_of(waiting))
        if resource == INVOCATIONS and "restartOf" in item["spec"]:
            self.pipelines.queues.retries.add(key)
        owner = controller_of(item) if resource in (INVOCATIONS, JOBS) else None
        for kind in (TASKS, PIPELINES):
            if owner and (owner["apiVersion"], owner["kind"]) == (kind.api_version, kind.kind):
                self._add(kind, (namespace, owner["name"]))
                if (kind, resource) == (PIPELINES, INVOCATIONS):
                    self.pipelines.dispatcher.saw(item)

    def _add(self, kind: Resource, key: Key) -> None:
        if kind == INVOCATIONS:
            self.invocations.add(key)
        elif kind == TASKS:
            followers = self.cluster.caches[TASKS].find(*key)
            for task in (key, *map(key_of, followers)):
                self.tasks.add(task)
        elif kind == PIPELINES:
            self.pipelines.queues.pipelines.add(key)
        elif not self.cluster.settings.shard:  # every shard reads a Protocol, and one reports on it
            self.pipelines.queues.protocols.add(key)
