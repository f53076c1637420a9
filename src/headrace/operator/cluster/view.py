"""Keeps the operator's view of the cluster. The operator's own writes enter the caches at once."""

from collections.abc import Callable, Iterable
from typing import cast

from headrace.api.base import Json
from headrace.api.meta import ATTEMPT_LABEL, INVOCATION_LABEL, POOL_LABEL, SHARD_LABEL, Event
from headrace.api.observed import AnyObject, Job
from headrace.api.settings import Settings
from headrace.core.attempts.jobs import is_refused_a_pod
from headrace.kube.cache import Cache, controller_of, jobs_in, key_of, pods_in
from headrace.kube.client import Client
from headrace.kube.resources import (
    ACCOUNTS,
    INVOCATIONS,
    JOBS,
    PIPELINES,
    PODS,
    PROTOCOLS,
    TASKS,
    Resource,
    watched,
)
from headrace.operator import metrics
from headrace.operator.cluster.departed import Departed
from headrace.operator.cluster.events import EventPoster
from headrace.operator.cluster.executor_refusals import Refusals
from headrace.operator.cluster.pod_metrics import PodMetrics
from headrace.operator.cluster.warning_events import Warnings
from headrace.operator.queue import Clock

Listener = Callable[[Resource, Json], None]


def _owner_uid(item: Json) -> list[str]:
    owner = controller_of(item)
    return [owner["uid"]] if owner else []


def _pod_index(pod: Json) -> list[str]:
    """An executor is also found by its driver's UID."""
    labels = pod["metadata"].get("labels", {})
    found = [f"{key}={labels[key]}" for key in (INVOCATION_LABEL, ATTEMPT_LABEL, POOL_LABEL) if key in labels]
    return found + (_owner_uid(pod) if "spark-role" in labels else [])


def _spec_edits(managers: list[Json]) -> list[Json]:
    """Reduce managedFields to the parts that show when a task's trigger was edited."""
    return [
        {"time": it["time"], "fieldsV1": {"f:spec": {"f:triggerSpec": spec.get("f:triggerSpec", {})}}}
        for it in managers
        if "time" in it and (spec := it.get("fieldsV1", {}).get("f:spec"))
    ]


def _is_bookkeeping(resource: Resource, old: Json, new: Json) -> bool:
    """Return whether a change is only the Job controller counting pods or removing its finalizer."""

    def rest(item: Json) -> tuple[object, ...]:
        metadata = item["metadata"] | {"resourceVersion": None, "finalizers": None}
        if resource == JOBS:
            return metadata, item["spec"], item["status"].get("conditions"), is_refused_a_pod(cast(Job, item))
        return metadata, item["spec"], item["status"]

    return resource in (JOBS, PODS) and rest(old) == rest(new)


def followed(task: Json) -> list[str]:
    return [it["task"] for it in task["spec"]["triggerSpec"].get("after", [])]


# Tasks are indexed by these too. No task's name has a colon.
FOLLOWS, WRITES, BUSY = "follows:", "writes:", "busy:"


def _task_index(task: Json) -> set[str]:
    changes = task.get("status", {}).get("changes", {})
    return {
        *followed(task),
        *(FOLLOWS + it["name"].lower() for it in task["spec"]["triggerSpec"].get("tables", [])),
        *(WRITES + it["name"] for it in changes.get("writes", [])),
        *([FOLLOWS] if changes else []),
        *([BUSY] if changes.get("active") else []),
    }


class Cluster:
    def __init__(
        self, client: Client, settings: Settings, clock: Clock, events: EventPoster, on_new: Listener
    ) -> None:
        """`on_new` gets each object when it first enters a cache, whether or not this replica leads."""
        self.client, self.settings, self.clock, self.events = client, settings, clock, events
        self.warnings = Warnings(client)
        self.executor_refusals = Refusals(client)
        self.departed = Departed()
        self.caches: dict[Resource, Cache[Json]] = {
            TASKS: Cache(_task_index),
            PIPELINES: Cache(),
            PROTOCOLS: Cache(),
            INVOCATIONS: Cache(_owner_uid),
            JOBS: Cache(_owner_uid),
            PODS: Cache(_pod_index),
            ACCOUNTS: Cache(),
        }
        self.jobs, self.pods = jobs_in(self.caches), pods_in(self.caches)
        self.pod_metrics = PodMetrics(self.jobs, self.pods, settings, clock)
        self._on_new, self._listeners = on_new, list[Listener]()

    def subscribe(self, listener: Listener) -> None:
        """Tell a listener of every cached object now, and of each change or deletion from now on."""
        self._listeners.append(listener)
        for resource, cache in self.caches.items():
            for item in cache.values():
                listener(resource, item)

    def _announce(self, resource: Resource, item: Json) -> None:
        for listener in self._listeners:
            listener(resource, item)

    def saw(self, resource: Resource, item: Json) -> Json:
        managers = item["metadata"].pop("managedFields", [])
        if resource == TASKS:
            item["metadata"]["managedFields"] = _spec_edits(managers)
        known = self.caches[resource].get(*key_of(item))
        if not self.caches[resource].put(item):
            return item
        if not known or known["metadata"]["uid"] != item["metadata"]["uid"]:
            self._on_new(resource, item)
        if not (known and _is_bookkeeping(resource, known, item)):
            self._announce(resource, item)
        return item

    def lost(self, resource: Resource, deleted: AnyObject) -> None:
        item = dict(deleted)
        if self.caches[resource].remove(item):
            self._announce(resource, item)

    def take_event(self, resource: Resource, event: Json) -> None:
        if event["type"] == "DELETED":
            self.departed.note(resource, event["object"])
            self.lost(resource, event["object"])
        else:
            self.saw(resource, event["object"])

    async def refresh(self, resource: Resource, namespace: str, name: str) -> Json | None:
        """Read an object of this shard from the API server itself."""
        known = self.caches[resource].get(namespace, name)
        item = await self.client.get(resource, namespace, name)
        if item and item["metadata"].get("labels", {}).get(SHARD_LABEL, "") == self.settings.shard:
            return self.saw(resource, item)
        if known:
            self.lost(resource, known)
        return None

    async def relist(self) -> None:
        """Fill the caches, and drop what was deleted while a watch was broken."""
        for resource in watched(self.settings.shard):
            for namespace in self.scopes:
                await self.list_again(resource, namespace)

    @property
    def scopes(self) -> Iterable[str | None]:
        """Return the namespaces to list and watch, where None is all of them."""
        return self.settings.watch_namespaces or [None]

    async def list_again(self, resource: Resource, namespace: str | None) -> int:
        """Do that for one kind, and return the listing's version."""
        listed, version, selector = set(), 0, watched(self.settings.shard)[resource]
        async for page in self.client.pages(resource, namespace, labelSelector=selector):
            listed |= {key_of(self.saw(resource, item)) for item in page["items"]}
            version = int(page["metadata"]["resourceVersion"])
        for item in self.caches[resource].retain(namespace, listed, version):
            self._announce(resource, item)
        return version

    async def write_status(
        self, resource: Resource, current: Json, status: Json, events: Iterable[Event]
    ) -> Json:
        if status == current.get("status"):
            return current
        latest = self.saw(resource, await self.client.write_status(resource, current, status))
        metrics.note_status(current, status)
        for event in events:
            self.events.post(resource, current["metadata"], event)
        return latest
