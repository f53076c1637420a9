"""Copies logs and finished runs into the store. It has its own queue, so a slow store does not delay runs."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from headrace.api.base import Json
from headrace.api.invocation import state_of
from headrace.api.meta import Metadata
from headrace.api.problems import parse
from headrace.api.progress import ActionStatus
from headrace.core.attempts import jobs
from headrace.core.backup import first_uid
from headrace.core.tables.writers import owner_name
from headrace.core.tasks.messages import messages_for
from headrace.kube.cache import Key
from headrace.kube.client import ApiError
from headrace.kube.logs import read_log
from headrace.kube.resources import CONFIG_MAPS, INVOCATIONS, JOBS, PIPELINES, TASKS
from headrace.operator.attempts import evidence
from headrace.operator.cluster.view import Cluster
from headrace.operator.queue import WorkQueue
from headrace.operator.storage.namespaces import is_owner
from headrace.operator.tables.ledger import cursors_in
from headrace.store import files, namespaces, outbox, retention, runs
from headrace.store.database import Database, StoreError
from headrace.store.tables import pruning

log = logging.getLogger(__name__)

_PATIENCE = timedelta(seconds=60)  # how long to wait for a node that does not hand over a log
_PRUNE_EVERY_SECONDS = 3600
# Does what the store still lacks of a finished run's tables.
BeforeArchive = Callable[[Json], Awaitable[None]]
_AT_ONCE = 8  # attempts archived at once for one run; one at a time would fall behind a wide graph


class Archive:
    def __init__(
        self,
        cluster: Cluster,
        database: Database,
        on_post: Callable[[], None],
        queue: WorkQueue,
        tables: BeforeArchive,
    ) -> None:
        self._cluster, self._database, self._on_post = cluster, database, on_post
        self._queue, self._tables = queue, tables
        self._ended: dict[Key, set[str]] = {}
        self._done: defaultdict[Key, set[str]] = defaultdict(set)
        self._failing_since: defaultdict[Key, dict[str, datetime]] = defaultdict(dict)

    def offer(self, key: Key, ended: set[str]) -> None:
        """Queue a run for archiving. `ended` names its attempts whose outcomes are recorded."""
        self._ended[key] = ended
        self._queue.add(key)

    def forget(self, key: Key) -> None:
        for known in (self._ended, self._done, self._failing_since):
            known.pop(key, None)

    async def reconcile(self, key: Key) -> datetime | None:
        current = self._cluster.caches[INVOCATIONS].get(*key)
        status = (current or {}).get("status", {})
        if current is None or status.get("archived") or key not in self._ended:
            self.forget(key)
            return None
        metadata, ended = parse(Metadata, current["metadata"]), self._ended[key]
        finished = state_of(current).finished
        if finished:
            ended = ended | set(evidence.attempts_of(self._cluster, metadata))
        done = self._done[key] = self._done[key] & ended
        slots = asyncio.Semaphore(_AT_ONCE)

        async def archive(name: str) -> None:
            async with slots:
                if await self._save_log(key, metadata, name):
                    if "compactState" in status:
                        await self._remove_attempt(metadata, name)
                    done.add(name)

        for result in await asyncio.gather(*map(archive, ended - done), return_exceptions=True):
            if result:
                raise result
        if ended - done:
            return self._cluster.clock() + timedelta(seconds=2)
        if finished:
            await self._save_run(current)
            self.forget(key)
        return None

    async def _save_log(self, key: Key, invocation: Metadata, name: str) -> bool:
        """Save an attempt's log. Return False if that should be tried again later."""
        pod = evidence.cached(self._cluster, invocation, name).pod
        if not pod or not (container := jobs.logged_container(pod)):
            return True
        content = None
        try:
            if "running" not in jobs.main_state(pod):
                content = await read_log(self._cluster.client, pod, container)
        except ApiError as error:
            if error.judges_request:
                log.info("no log of %s: %s", name, error)
                return True
        if content is None:
            now = self._cluster.clock()
            return now - self._failing_since[key].setdefault(name, now) > _PATIENCE
        deflated = await files.Deflated.of(content)
        await self._database.run(files.save_log, invocation.namespace, name, invocation.uid, deflated)
        return True

    async def _remove_attempt(self, invocation: Metadata, name: str) -> None:
        """Delete an archived attempt, since a large run would otherwise leave thousands of Jobs and pods."""
        if job := evidence.cached(self._cluster, invocation, name).job:
            volumes = job["spec"]["template"]["spec"].get("volumes", [])
            if any(volume["name"] == "headrace-input" for volume in volumes):
                plan = {"metadata": {"namespace": invocation.namespace, "name": name}}
                await self._cluster.client.delete(CONFIG_MAPS, plan)
            await self._cluster.client.delete(JOBS, job)

    async def _save_run(self, current: Json) -> None:
        status = current["status"] | {"archived": True}
        listed = [parse(ActionStatus, it) for it in status["actions"]] if "actions" in status else None
        if messages := messages_for(current):
            await self._database.run(outbox.post, current["metadata"], messages)
            self._on_post()
        await self._tables(current)
        await self._database.run(runs.save_run, current | {"status": status}, listed)
        await self._cluster.write_status(INVOCATIONS, current, status, [])

    async def prune_now_and_then(self) -> None:
        while True:
            try:
                await self._prune()
            except StoreError as error:
                log.warning("old history was not removed: %s", error)
            await asyncio.sleep(_PRUNE_EVERY_SECONDS)

    async def _prune(self) -> None:
        cutoff = self._cluster.clock().timestamp() - self._cluster.settings.retention_days * 86400
        live = self._cluster.caches[INVOCATIONS].values()
        # A restored run's logs and actions are under the UID that it had.
        uids = {uid for it in live for uid in (it["metadata"]["uid"], first_uid(it))}
        digests = {digest for it in live if (digest := it.get("status", {}).get("graphDigest"))}
        owners = [
            namespaces.Identity.of(it)
            for resource, cache in self._cluster.caches.items()
            for it in cache.values()
            if is_owner(resource, it)
        ]
        await self._database.run(namespaces.note_owners, owners)
        await retention.prune(self._database, cutoff, uids, digests)
        caches, cursors = self._cluster.caches, defaultdict(set)
        for namespace, cursor in cursors_in(caches[TASKS].values()):
            cursors[namespace, cursor["lake"], cursor["name"]].add(cursor["version"])
        writers = {
            (it["metadata"]["namespace"], owner_name(it))
            for kind in (TASKS, PIPELINES)
            for it in caches[kind].values()
        }
        await pruning.prune(self._database, cutoff, cursors, writers)
