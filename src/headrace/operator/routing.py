"""Which objects to reconcile when one changes."""

from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.meta import INVOCATION_ANNOTATION
from headrace.kube.cache import controller_of, key_of
from headrace.kube.resources import ACCOUNTS, INVOCATIONS, TASKS, Resource
from headrace.operator.cluster import Cluster
from headrace.operator.queue import WorkQueue


@dataclass(frozen=True)
class Router:
    cluster: Cluster
    tasks: WorkQueue
    invocations: WorkQueue

    def route(self, resource: Resource, item: Json) -> None:
        namespace, _ = key = key_of(item)
        if resource == TASKS:
            self.tasks.add(key)
        elif resource == INVOCATIONS:
            self.invocations.add(key)
            if (owner := controller_of(item)) and owner["kind"] == TASKS.kind:
                self.tasks.add((namespace, owner["name"]))
        elif resource == ACCOUNTS:
            for queue, kind in ((self.tasks, TASKS), (self.invocations, INVOCATIONS)):
                for other in self.cluster.caches[kind].keys_in(namespace):
                    queue.add(other)
        elif name := item["metadata"].get("annotations", {}).get(INVOCATION_ANNOTATION):
            self.invocations.add((namespace, name))
