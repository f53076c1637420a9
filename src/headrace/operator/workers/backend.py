"""The backend that runs attempts on warm workers."""

from dataclasses import replace
from functools import partial

from headrace.api.progress import Outcome
from headrace.core.attempts import placement
from headrace.core.attempts.jobs import Ended, Live, Observation
from headrace.core.attempts.sequence import Refusal
from headrace.core.graphs.graph import Graph
from headrace.core.invocations.execution import Unit
from headrace.core.programs.resolve import Resolution
from headrace.core.work import observing, sharing
from headrace.core.work.state import Work, divide
from headrace.driver.backend import AttemptRef, Sighting
from headrace.kube import pools
from headrace.kube.pools import Pool
from headrace.operator.attempts.backend import JobBackend
from headrace.operator.workers.pools import Pools


class WorkerBackend:
    """Puts an attempt on workers if it fits a pool, and passes any other attempt to `jobs`.

    A new run has nothing in the store, so `is_new` saves a query.
    """

    def __init__(self, jobs: JobBackend, all_pools: Pools, graph: Graph, *, is_new: bool) -> None:
        self._jobs, self._pools, self._board = jobs, all_pools, all_pools.board
        self._metadata, self._clock = jobs.invocation.metadata, jobs.cluster.clock
        self._size = placement.pool_size(jobs.invocation.spec, graph)
        self._known: dict[str, Pool] = {}
        spec = jobs.invocation.spec
        self._revision = placement.revision(spec) if spec.execution.keep_warm else None
        self._with_work = set[Unit]() if is_new else None  # the units that the store had at the first step
        splits = any(node.action.parallel for node in graph.nodes)
        self.is_needed = self._size is not None or bool(self._revision) or splits

    async def launch(self, attempt: AttemptRef, resolution: Resolution) -> Refusal | None:
        resized = bool(attempt.status.retry_count and resolution.retry.double_memory)
        if not (pool := self._pool_of(resolution, resized=resized)):
            return await self._jobs.launch(attempt, resolution)
        submit = partial(self._submit, attempt, resolution, pool)
        return await self._jobs.launcher.launch(resolution, attempt.node, submit)

    async def observe(self, attempt: AttemptRef, *, confirm: bool) -> Sighting:
        record = attempt.record
        if not record or record.pool:
            thorough = bool(record) or attempt.unit in (self._with_work or ())
            found = await self._observe(attempt.name, thorough=thorough, stop=bool(record and record.stop))
            if found or record:
                found = found or Observation(None, Ended(Outcome.DISRUPTED, "The store lost its work item"))
                return Sighting(found)
        return await self._jobs.observe(attempt, confirm=confirm)

    async def stop(self, attempt: AttemptRef) -> None:
        if attempt.record and attempt.record.pool:
            await self._observe(attempt.name, thorough=True, stop=True)
        else:
            await self._jobs.stop(attempt)

    async def launched(self, *, confirm: bool) -> list[Unit]:
        if self._with_work is None:
            self._with_work = {work.unit for work in await self._board.of_run(self._metadata.uid)}
        return [*await self._jobs.launched(confirm=confirm), *self._with_work]

    def vanished(self, attempt: AttemptRef) -> str | None:
        return self._jobs.vanished(attempt)

    def _pool_of(self, resolution: Resolution, *, resized: bool) -> Pool | None:
        """Return the attempt's pool, or None if it needs a Job. `resized` marks a retry with more memory."""
        parallel = resolution.action.parallel
        has_pools = self._size is not None or resolution.wants_warm_spark
        if not (parallel or (has_pools and not resized and placement.fits_a_pool(resolution))):
            return None
        settings = self._jobs.cluster.settings
        pool = pools.pool_for(resolution, settings, shared=not resized, revision=self._revision)
        if not parallel and pool.name not in self._known and len(self._known) >= placement.MAX_POOLS:
            return None
        return self._known.setdefault(pool.name, pool)

    async def _submit(self, attempt: AttemptRef, resolution: Resolution, pool: Pool) -> None:
        metadata, parallel = self._metadata, resolution.action.parallel
        copies = self._jobs.launcher.copied_files(resolution)
        work = Work(
            name=attempt.name,
            namespace=metadata.namespace,
            invocation=metadata.name,
            invocation_uid=metadata.uid,
            unit=attempt.unit,
            step=str(resolution.action.target),
            pool=pool.name,
            workers=parallel.workers if parallel else 1 if pool.is_application else self._size or 0,
            concurrency_pool=resolution.concurrency_pool,
            shares=sharing.may_share(resolution),
            created=self._clock().timestamp(),
        )
        divide(work, parallel, work.created)
        await self._pools.ensure(pool, work.workers, for_work=True)
        await self._board.submit(work, pools.configuration(resolution, attempt.name, copies))

    async def _observe(self, name: str, *, thorough: bool, stop: bool) -> Observation | None:
        """Observe an attempt's work, if it has any. A `thorough` look also asks the store for old work."""
        uid = self._metadata.uid
        if not (
            work := self._board.cached(uid, name) or (await self._board.find(uid, name) if thorough else None)
        ):
            return None
        if stop and work.is_open:
            await self._board.change(work, lambda it: setattr(it, "stopped", True))
            work = self._board.cached(uid, name) or work
        pool = (work.namespace, work.pool)
        trouble = await self._pools.trouble(pool) if work.is_open and not work.leases() else None
        observation = observing.observe(work, trouble, self._clock())
        if (
            isinstance(live := observation.seen, Live)
            and live.running
            and (held := await self._pools.refusal(pool))
        ):
            since = max(filter(None, [held.starting_since, live.since]))
            live = replace(live, waiting=held.waiting, reason=held.reason, starting_since=since)
            observation = replace(observation, seen=live)
        if not work.is_open:
            observation = replace(observation, resources=self._pools.resources(pool))
        if work.is_open and not self._pools.exists(pool):
            await self._board.change(work, lambda it: setattr(it, "stopped", True))
        if work.stopped and not (work.ending or work.leases()):
            ended = Ended(Outcome.DISRUPTED, "The pool's Job was deleted")
            return Observation(observation.started, ended, unstarted=not work.leases_given)
        return observation
