"""Holds what the operator's runs share, and gives it to their drivers."""

from dataclasses import dataclass
from functools import cached_property

from headrace.api.invocation import WorkflowInvocation
from headrace.api.meta import ATTEMPT_LABEL
from headrace.core.attempts.jobs import MAIN
from headrace.core.graphs.graph import Graph
from headrace.driver.evaluator import Evaluator
from headrace.driver.surroundings import OutputUnavailable, Surroundings
from headrace.kube.client import ApiError
from headrace.kube.logs import read_log
from headrace.operator.attempts.backend import JobBackend
from headrace.operator.attempts.launch import Launcher
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines.versions import Versions
from headrace.operator.storage import buckets
from headrace.operator.tables.ledger import Ledger
from headrace.operator.workers.backend import WorkerBackend
from headrace.operator.workers.concurrency import ConcurrencyPools
from headrace.operator.workers.pools import Pools
from headrace.runners.report import IN_LOG
from headrace.store.database import StoreError
from headrace.store.reader import Reader

_OUTAGES = (ApiError, StoreError, OSError)  # the queue tries the whole step again after one of these


@dataclass(frozen=True)
class Services:
    cluster: Cluster
    reader: Reader
    evaluator: Evaluator
    pools: Pools
    concurrency_pools: ConcurrencyPools
    versions: Versions
    ledger: Ledger

    @cached_property
    def surroundings(self) -> Surroundings:
        return Surroundings(
            self.cluster.clock,
            self.evaluator,
            self._read_output,
            self.concurrency_pools,
            self.versions,
            self.ledger,
            _OUTAGES,
        )

    def backend(
        self, invocation: WorkflowInvocation, graph: Graph, *, is_new: bool
    ) -> JobBackend | WorkerBackend:
        """Return a backend for one run: workers if any of its actions can use them, and otherwise Jobs."""
        jobs = JobBackend(self.cluster, Launcher(self.cluster, invocation, graph), invocation)
        workers = WorkerBackend(jobs, self.pools, graph, is_new=is_new)
        return workers if workers.is_needed else jobs

    async def _read_output(self, namespace: str, uri: str, limit: int) -> bytes:
        if uri.startswith(IN_LOG):
            return await self._last_line(namespace, uri.removeprefix(IN_LOG))
        try:
            return await buckets.read(self.cluster, namespace, uri, limit)
        except buckets.Unavailable as error:
            raise OutputUnavailable(str(error)) from None
        except buckets.TooLarge:
            raise ValueError("is too large") from None

    async def _last_line(self, namespace: str, job: str) -> bytes:
        try:
            for pod in self.cluster.pods.find(namespace, f"{ATTEMPT_LABEL}={job}"):
                return (await read_log(self.cluster.client, pod, MAIN)).rstrip().rpartition(b"\n")[2]
        except ApiError as error:
            raise OutputUnavailable(str(error)) from None
        raise OutputUnavailable("its pod is gone")
