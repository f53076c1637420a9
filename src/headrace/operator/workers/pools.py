"""Keeps each pool at the size that its work needs, and takes leases from workers that have died."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from headrace.api.base import Json
from headrace.api.invocation import state_of
from headrace.api.meta import POOL_LABEL
from headrace.api.observed import Job, Pod
from headrace.api.progress import Outcome
from headrace.core.attempts import jobs
from headrace.core.attempts.jobs import Ended, Evidence, Live
from headrace.core.work.state import Work
from headrace.kube.cache import Key, controller_of
from headrace.kube.pools import Pool, is_application, reaches_server
from headrace.kube.resources import INVOCATIONS, JOBS, PIPELINES, TASKS
from headrace.operator.attempts import evidence
from headrace.operator.attempts.backend import ensure_spark_secret
from headrace.operator.cluster.view import Cluster
from headrace.operator.queue import WorkQueue
from headrace.operator.workers.board import Board
from headrace.operator.workers.keeping import Keeping, is_kept, look_again

_SWEEP = timedelta(seconds=1)
_SHRINK_AFTER_SECONDS = 30
_LINGER_SECONDS = 5

# Given a pipeline's key, it returns its pools and how many workers each keeps, or None while that is unknown.
Standby = Callable[[Key], tuple[list[Pool], int] | None]


class Pools:
    def __init__(self, cluster: Cluster, board: Board, queue: WorkQueue, standby: Standby) -> None:
        self._cluster, self.board, self._queue, self._standby = cluster, board, queue, standby
        self._busy_at: dict[Key, float] = {}
        self._troubles: dict[Key, tuple[float, Live | None]] = {}
        self._deletions: dict[Key, asyncio.Event] = {}  # new work waits for these, and then makes a new pool
        self._keeping = Keeping(cluster)

    async def ensure(self, pool: Pool, size: int, *, for_work: bool = False) -> None:
        namespace = pool.job["metadata"]["namespace"]
        if for_work:
            self._busy_at[namespace, pool.name] = time.monotonic()
        if deletion := self._deletions.get((namespace, pool.name)):
            await deletion.wait()
        if not self._cluster.jobs.get(namespace, pool.name):
            if pool.is_application:
                await ensure_spark_secret(self._cluster, pool.job)
            size = min(size, self._cluster.settings.run.caps.max_workers)
            job = pool.job | {"spec": pool.job["spec"] | {"parallelism": size}}
            self._cluster.saw(JOBS, await self._cluster.client.ensure(JOBS, job))

    def exists(self, pool: Key) -> bool:
        return self._cluster.jobs.get(*pool) is not None

    def saw(self, item: Json) -> None:
        """Queue the pools that a changed Job, pod, invocation, task or pipeline concerns."""
        metadata = item["metadata"]
        owned = self._cluster.jobs.find(metadata["namespace"], metadata["uid"])
        if (owner := controller_of(item)) and owner["kind"] == TASKS.kind:  # a run of it may have ended
            owned = [*owned, *self._cluster.jobs.find(metadata["namespace"], owner["uid"])]
        for each in (item, *owned):
            if pool := each["metadata"].get("labels", {}).get(POOL_LABEL):
                self._queue.add((metadata["namespace"], pool))

    async def trouble(self, pool: Key) -> Live | None:
        """Return why no worker of a pool runs, or None if one does."""
        known = self._troubles.get(pool)
        if known and time.monotonic() - known[0] < _SWEEP.total_seconds():
            return known[1]
        job, pods, now = self._cluster.jobs.get(*pool), self._pods(pool), self._cluster.clock()
        result = None
        if job and job["spec"]["parallelism"] and not any(map(_is_working, pods)):
            newest = max(pods, key=lambda it: it["metadata"]["creationTimestamp"], default=None)
            found, _ = await evidence.explained(self._cluster, Evidence(job, newest), now)
            seen, created = (
                jobs.observe(found, now),
                datetime.fromisoformat(job["metadata"]["creationTimestamp"]),
            )
            failed = isinstance(seen, Ended) and seen.outcome != Outcome.DISRUPTED
            result = (
                seen
                if isinstance(seen, Live)
                else Live(False, f"Its worker ended: {seen.message}", created, created if failed else None)
            )
        self._troubles[pool] = time.monotonic(), result
        return result

    async def refusal(self, pool: Key) -> Live | None:
        """Return why a warm application has no executors, if the API server refuses them."""
        if not (driver := next(filter(_is_working, self._pods(pool)), None)):
            return None
        own = self._cluster.pods.find(pool[0], driver["metadata"]["uid"])
        found = await self._cluster.executor_refusals.of(driver, own, self._cluster.clock())
        return found if found and found.waiting else None

    def resources(self, pool: Key) -> Json | None:
        """Return the resources of a pool's workers, with what the namespace's defaults added."""
        own = (it for it in self._pods(pool) if jobs.JOB_UID_LABEL in it["metadata"]["labels"])
        return next((jobs.main_resources(it["spec"]) for it in own), None)

    def _pods(self, pool: Key) -> list[Pod]:
        return self._cluster.pods.find(pool[0], f"{POOL_LABEL}={pool[1]}")

    async def reconcile(self, key: Key) -> datetime | None:
        await self.board.load()
        await self._sweep(key)
        works, job = self.board.in_pool(key), self._cluster.jobs.get(*key)
        if works:
            self._busy_at[key] = time.monotonic()
        again = self._cluster.clock() + _SWEEP if works else None
        if job is None or "deletionTimestamp" in job["metadata"]:
            if not works:
                self.board.forget_pool(key)
                self._busy_at.pop(key, None)
                self._troubles.pop(key, None)
            return again
        size, wanted = job["spec"]["parallelism"], self._wanted(key, job, works)
        if wanted is None or jobs.job_verdict(job) or not reaches_server(job, self._cluster.settings):
            await self._delete(key, job)
            return again
        if is_kept(job):
            again = again or self._cluster.clock() + look_again(job, self._idle_seconds(key))
        wanted = min(wanted, self._cluster.settings.run.caps.max_workers)
        # Kubernetes picks which pods go, so a pool shrinks only while none of them is busy.
        if wanted < size and self._idle_seconds(key) < _SHRINK_AFTER_SECONDS:
            return again or self._cluster.clock() + 5 * _SWEEP
        if wanted != size:
            self._cluster.saw(
                JOBS, await self._cluster.client.patch(JOBS, job, {"spec": {"parallelism": wanted}})
            )
        return again

    def _idle_seconds(self, key: Key) -> float:
        """Return for how long a pool has had no work. An operator that has just started counts from now."""
        return time.monotonic() - self._busy_at.setdefault(key, time.monotonic())

    async def _delete(self, key: Key, job: Job) -> None:
        self._deletions[key] = asyncio.Event()
        try:
            await self._cluster.client.delete(JOBS, job)
            self._cluster.lost(JOBS, job)
        finally:
            self._deletions.pop(key).set()

    def _wanted(self, key: Key, job: Job, works: list[Work]) -> int | None:
        """Return how many workers the pool should have, or None if it should be deleted."""
        owner, size = controller_of(job) or {}, int(job["spec"]["parallelism"])
        if is_kept(job):
            by_run = {it.invocation_uid: it.workers for it in sorted(works, key=lambda it: it.workers)}
            stays = works or self._keeping.stays(job, self._idle_seconds(key))
            return (1 if is_application(job) else max(size, sum(by_run.values()))) if stays else None
        if owner.get("kind") != PIPELINES.kind:
            alive = self._is_running(key[0], owner.get("name", ""), owner.get("uid", ""))
            return max([size, *(it.workers for it in works)]) if alive else None
        if (standby := self._standby((key[0], owner["name"]))) is None:
            return size
        kept = standby[1] if any(pool.name == key[1] for pool in standby[0]) else 0
        if not (kept or works):
            # An older run of the pipeline may have another step for it.
            return (
                0 if time.monotonic() - self._busy_at.get(key, -_LINGER_SECONDS) < _LINGER_SECONDS else None
            )
        return max(kept, sum(it.workers if it.splittable else 1 for it in works))

    def _is_running(self, namespace: str, name: str, uid: str) -> bool:
        invocation = self._cluster.caches[INVOCATIONS].get(namespace, name)
        return bool(invocation and invocation["metadata"]["uid"] == uid and not state_of(invocation).finished)

    async def _sweep(self, key: Key) -> None:
        def tidy(work: Work) -> None:
            work.stopped = work.stopped or not self._is_running(
                work.namespace, work.invocation, work.invocation_uid
            )
            for item, lease in work.leases():
                if lease.pod_uid and (death := self._death_of(key, lease.pod_uid)):
                    work.fail(item, death.outcome, death.message, self._cluster.clock().timestamp())
            work.expire(self._cluster.clock().timestamp())

        for work in self.board.in_pool(key):
            troubled = (
                it.expires <= self._cluster.clock().timestamp()
                or (it.pod_uid and self._death_of(key, it.pod_uid))
                for _, it in work.leases()
            )
            if any(troubled) or not self._is_running(work.namespace, work.invocation, work.invocation_uid):
                await self.board.change(work, tidy)

    def _death_of(self, pool: Key, pod_uid: str) -> Ended | None:
        if not (pod := next((it for it in self._pods(pool) if it["metadata"]["uid"] == pod_uid), None)):
            return Ended(Outcome.DISRUPTED, "The worker's pod was deleted")
        seen = jobs.observe(Evidence(None, pod), self._cluster.clock())
        # A pod that is being deleted may be running its item, also before its node has said that it started.
        if isinstance(seen, Live) or not (jobs.main_state(pod).keys() - {"waiting"} or jobs.is_over(pod)):
            return None
        out_of_memory = seen.outcome == Outcome.OUT_OF_MEMORY
        return seen if out_of_memory else Ended(Outcome.DISRUPTED, f"The worker ended: {seen.message}")


def _is_working(pod: Pod) -> bool:
    return "running" in jobs.main_state(pod) and "deletionTimestamp" not in pod["metadata"]
