"""Which objects to reconcile when one changes."""

from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.meta import INVOCATION_ANNOTATION
from headrace.kube.cache import controller_of, key_of
from headrace.kube.resources import ACCOUNTS, INVOCATIONS, JOBS, PIPELINES, PROTOCOLS, TASKS, Resource
from headrace.operator.cluster import Cluster
from headrace.operator.pipelines.service import PipelineService
from headrace.operator.queue import WorkQueue
from headrace.operator.workers.pools import Pools

_DEPENDENTS = {ACCOUNTS: (TASKS, INVOCATIONS, PIPELINES), PROTOCOLS: (PIPELINES,)}


@dataclass(frozen=True)
class Router:
    cluster: Cluster
    tasks: WorkQueue
    invocations: WorkQueue
    pipelines: PipelineService
    pools: Pools

    def route(self, resource: Resource, item: Json) -> None:
        namespace, _ = key = key_of(item)
        queues = {
            TASKS: self.tasks,
            INVOCATIONS: self.invocations,
            PIPELINES: self.pipelines.pipelines,
            PROTOCOLS: self.pipelines.protocols,
        }
        self.pools.saw(item)
        if resource in queues:
            queues[resource].add(key)
        elif name := item["metadata"].get("annotations", {}).get(INVOCATION_ANNOTATION):
            self.invocations.add((namespace, name))
        for kind in _DEPENDENTS.get(resource, ()):
            for other in self.cluster.caches[kind].keys_in(namespace):
                queues[kind].add(other)
        owner = controller_of(item) if resource in (INVOCATIONS, JOBS) else None
        for kind in (TASKS, PIPELINES):
            if owner and (owner["apiVersion"], owner["kind"]) == (kind.api_version, kind.kind):
                queues[kind].add((namespace, owner["name"]))
                if (kind, resource) == (PIPELINES, INVOCATIONS):
                    self.pipelines.dispatcher.saw(item)
