"""Samples attempts' pods through the cluster's metrics API, where it has one.

That is the only source for a container without the runner, for Spark's executors, and for a pod that is
killed before it reports. The samples stay in memory until the attempt ends, so they cost no write.
"""

import asyncio
import logging
from collections import defaultdict
from datetime import timedelta

from headrace.api.meta import ATTEMPT_LABEL
from headrace.api.observed import Job, Pod
from headrace.api.settings import Settings
from headrace.api.usage import Usage
from headrace.core.attempts import jobs
from headrace.core.attempts.samples import Samples
from headrace.kube.cache import Cache, Key, key_of
from headrace.kube.client import ApiError, Client, connect
from headrace.kube.resources import Resource
from headrace.operator.queue import Clock

log = logging.getLogger(__name__)

_POD_METRICS = Resource("metrics.k8s.io/v1beta1", "pods", "PodMetrics")
_TURNS_WITHOUT_API = 20  # how many turns to wait, when the cluster has no such API or refuses it


class PodMetrics:
    def __init__(self, all_jobs: Cache[Job], pods: Cache[Pod], settings: Settings, clock: Clock) -> None:
        self._jobs, self._pods, self._settings, self._clock = all_jobs, pods, settings, clock
        self._samples = defaultdict[Key, Samples](Samples)  # by the attempt's Job

    def of(self, namespace: str, attempt: str) -> Usage | None:
        found = self._samples.get((namespace, attempt))
        return found.total() if found else None

    async def keep_sampling(self) -> None:
        """It has a client of its own, so that a broken add-on does not count as the API server's errors."""
        has_warned = False
        async with connect() as client:
            while True:
                await asyncio.sleep(self._settings.sample_seconds)
                try:
                    await self._sample(client)
                except ApiError as error:
                    if not has_warned:
                        log.info("plain containers and executors are not measured: metrics.k8s.io: %s", error)
                    has_warned = True
                    if error.judges_request:
                        await asyncio.sleep(_TURNS_WITHOUT_API * self._settings.sample_seconds)
                except Exception:  # an odd answer must not end the operator
                    log.exception("unexpected error")

    async def _sample(self, client: Client) -> None:
        for key in [it for it in self._samples if not self._jobs.get(*it)]:
            del self._samples[key]
        # The API knows nothing of a pod that has only just started.
        latest = self._clock() - timedelta(seconds=self._settings.sample_seconds)
        running = {
            key_of(pod): pod
            for pod in self._pods.values()
            if ATTEMPT_LABEL in pod["metadata"]["labels"] and (at := jobs.running_since(pod)) and at <= latest
        }
        for scope in {namespace if self._settings.watch_namespaces else None for namespace, _ in running}:
            for sample in await client.list(_POD_METRICS, scope, labelSelector=ATTEMPT_LABEL):
                if pod := running.get(key := key_of(sample)):
                    self._samples[key[0], pod["metadata"]["labels"][ATTEMPT_LABEL]].add(pod, sample)
