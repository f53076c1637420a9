"""Assembles the parts that follow tables."""

from collections.abc import Callable
from functools import partial

from headrace.api.base import Json
from headrace.api.invocation import InvocationSpec
from headrace.api.problems import parse
from headrace.core.tables.probes import Place
from headrace.driver.evaluator import Evaluator
from headrace.kube.cache import Key, key_of
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS, Resource
from headrace.operator.cluster.view import FOLLOWS, Cluster
from headrace.operator.queue import Loop, Queues, WorkQueue
from headrace.operator.tables.freshness import Freshness
from headrace.operator.tables.ledger import Ledger
from headrace.operator.tables.open_lineage import OpenLineage
from headrace.operator.tables.probes import Probes
from headrace.store.reader import Reader


class TableService:
    def __init__(
        self,
        cluster: Cluster,
        reader: Reader,
        evaluator: Evaluator,
        queues: Queues,
        on_post: Callable[[], None],
    ) -> None:
        self._cluster, self._tasks, database = cluster, queues.tasks, reader.database
        probe_queue, age_queue = (WorkQueue(it, 4, cluster.clock) for it in ("probe", "freshness"))
        lineage_queue = WorkQueue("lineage", 2, cluster.clock, below=queues.archive)
        self.probes = Probes(cluster, probe_queue)
        self.freshness = Freshness(cluster, database, self.probes, age_queue, queues.tasks, on_post)
        self.ledger = Ledger(cluster, database, self.probes, queues, self.freshness.wrote)
        self._lineage = OpenLineage(cluster, reader, evaluator, lineage_queue, on_post)
        self._writes: dict[
            Key, tuple[frozenset[str], bool]
        ] = {}  # each task's tables, and whether it is stalled
        self.loops: list[Loop] = [
            partial(probe_queue.work, self.probes.reconcile),
            partial(age_queue.work, self.freshness.reconcile),
            partial(lineage_queue.work, self._lineage.reconcile),
        ]

    def saw(self, resource: Resource, item: Json) -> None:
        if resource == INVOCATIONS:
            self.probes.saw(item)
            self._lineage.saw(item)
        elif resource in (TASKS, PIPELINES):
            self.freshness.saw(resource, item)
        if resource == TASKS:
            self._wake_readers(key_of(item))

    def _wake_readers(self, key: Key) -> None:
        """When a task's writes change, or its stall, its readers look for a cycle again."""
        status = (self._cluster.caches[TASKS].get(*key) or {}).get("status", {})
        names = frozenset(it["name"] for it in status.get("changes", {}).get("writes", []))
        before, now = (
            self._writes.pop(key, (frozenset(), False)),
            (names, status.get("state") == "ACTION_REQUIRED"),
        )
        if names:
            self._writes[key] = now
        for name in names | before[0] if now != before else ():
            for reader in self._cluster.caches[TASKS].find(key[0], FOLLOWS + name):
                self._tasks.add(key_of(reader))

    async def before_archive(self, invocation: Json) -> None:
        """Make up for what a finished run could not tell the store."""
        for connection in invocation["status"].get("unrecordedConnections", []):
            spec = parse(InvocationSpec, invocation["spec"])
            await self.ledger.doubt(Place.of(invocation["metadata"]["namespace"], connection, spec, None))
        await self._lineage.post(invocation)
