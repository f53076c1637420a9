"""Holds a run's output files back until that run has succeeded.

A file names the run that wrote it. A retry keeps the files of the steps that it does not repeat, so the last
retry of that run decides.
"""

import re

from headrace.api.base import Json
from headrace.api.invocation import InvocationState, state_of
from headrace.api.scalars import NAME
from headrace.core import names
from headrace.kube.cache import Key
from headrace.kube.resources import INVOCATIONS, PIPELINES
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines.registry import Active, Registry
from headrace.pod import marks
from headrace.store import ledger, runs
from headrace.store.database import Database
from headrace.store.ledger import State

_UNSUCCESSFUL = (State.FAILED, State.CANCELLED)


def file_state(invocation: Json) -> State:
    """Return the state that a run gives its file in the ledger."""
    state = state_of(invocation)
    return State(state.lower()) if state.finished else State.RUNNING


def unfinished_runs(cluster: Cluster, active: Active) -> list[Json]:
    owned = cluster.caches[INVOCATIONS].find(active.key[0], active.pipeline.metadata.uid)
    return [it for it in owned if "file" in it["spec"] and file_state(it) == State.RUNNING]


class Writers:
    def __init__(self, cluster: Cluster, registry: Registry, database: Database) -> None:
        self._cluster, self._registry, self._database = cluster, registry, database

    async def hold_on(self, namespace: str, origin: marks.Origin) -> State | None:
        """Return HELD or WITHHELD, or None if the file's run has succeeded or is unknown here."""
        state = await self._outcome(namespace, origin.invocation)
        if state is None and origin.lineage and origin.input_id:
            # The ledger outlasts the history, and also knows of a run that was deleted before its end.
            writer = namespace, origin.lineage[-1]
            state = await self._database.run(ledger.run_state, writer, origin.input_id, origin.invocation)
        return State.HELD if state == State.RUNNING else State.WITHHELD if state in _UNSUCCESSFUL else None

    async def release_held(self, active: Active) -> bool:
        """Pass the files of runs that have ended back to the matcher. Return whether any are still held."""
        holds = False
        for name in await self._database.run(ledger.holders, active.key):
            state = await self._outcome(active.key[0], name)
            if state == State.RUNNING:
                holds = True
                continue
            new = State.FOUND if state == State.SUCCEEDED else State.WITHHELD
            await self._database.run(ledger.move_outputs, active.key, [name], State.HELD, new)
            self._registry.ledger_changed(active)
        return holds

    async def reconcile_retry(self, key: Key) -> None:
        if (retry := self._cluster.caches[INVOCATIONS].get(*key)) and file_state(retry) == State.SUCCEEDED:
            await self.release_withheld(retry)

    async def release_withheld(self, invocation: Json) -> list[str]:
        """Release the files of the runs that a successful run resumed. Return its name and theirs."""
        namespace, writers = invocation["metadata"]["namespace"], [invocation["metadata"]["name"]]
        run: Json | None = invocation
        while run and (earlier := run["spec"].get("restartOf")) and earlier["name"] not in writers:
            writers.append(earlier["name"])
            run = await self._find(namespace, earlier["name"])
        for key in list(self._cluster.caches[PIPELINES].keys_in(namespace)) if writers[1:] else []:
            if await self._database.run(ledger.move_outputs, key, writers, State.WITHHELD, State.FOUND):
                self._registry.on_found(key)
        return writers

    async def _outcome(self, namespace: str, name: str) -> State | None:
        """Return the state of a run's last retry, or else of the run itself."""
        state = None
        while run := await self._find(namespace, name, ask_server=state is None):
            state = file_state(run)
            if state not in _UNSUCCESSFUL:
                break
            name = names.restart_name(name, run["metadata"]["uid"])
        return state

    async def _find(self, namespace: str, name: str, *, ask_server: bool = False) -> Json | None:
        """Return a run's object or its record. Only the API server has the runs of other shards."""
        if live := self._cluster.caches[INVOCATIONS].get(namespace, name):
            return live
        stored = await self._database.run(runs.find_run, namespace, name, None)
        if stored and file_state(stored) != State.RUNNING:
            return stored
        if (
            ask_server
            and len(name) <= 253
            and re.fullmatch(NAME, name)
            and (live := await self._cluster.client.get(INVOCATIONS, namespace, name))
        ):
            return live
        return stored and stored | {"status": {"state": InvocationState.CANCELLED}}  # it was deleted
