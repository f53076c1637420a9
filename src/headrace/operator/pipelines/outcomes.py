"""Recording how a pipeline's runs ended, and pruning them once that is safe."""

from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.invocation import InvocationState
from headrace.api.meta import SETTLED_ANNOTATION
from headrace.api.problems import Problem
from headrace.core.pipeline import creation_order
from headrace.kube.resources import INVOCATIONS
from headrace.operator.cluster import Cluster
from headrace.operator.pipelines.intake import Intake
from headrace.operator.pipelines.registry import Active, Registry
from headrace.operator.storage import NoAccess, Unavailable
from headrace.store import ledger, runs
from headrace.store.database import Database
from headrace.store.ledger import State

_MAX_RUNNING = 100_000


def _state(invocation: Json) -> InvocationState:
    return InvocationState(invocation.get("status", {}).get("state", "PENDING"))


def _is_settled(invocation: Json) -> bool:
    return SETTLED_ANNOTATION in invocation["metadata"].get("annotations", {})


@dataclass(frozen=True)
class Outcomes:
    cluster: Cluster
    registry: Registry
    intake: Intake
    database: Database

    def runs_of(self, active: Active) -> list[Json]:
        owned = self.cluster.caches[INVOCATIONS].find(active.key[0], active.pipeline.metadata.uid)
        return sorted((it for it in owned if "file" in it["spec"]), key=creation_order)

    async def settle(self, active: Active) -> list[Json]:
        """Returns the runs whose outcomes it has just recorded."""
        settled, problem = [], None
        for invocation in self.runs_of(active):
            if not _state(invocation).finished or _is_settled(invocation):
                continue
            file, state = invocation["spec"]["file"], State(_state(invocation).lower())
            async with self.registry.starting:
                await self.database.run(
                    ledger.record_outcome, active.key, file, state, invocation["metadata"]["name"]
                )
            try:
                await self.intake.offer_outputs(invocation)
            except NoAccess:
                pass  # then it cannot read those files at all
            except Unavailable as error:
                problem = Problem(
                    "", f"cannot offer a run's files to other pipelines: {error}", "SourceUnavailable"
                )
                break
            mark = {"metadata": {"annotations": {SETTLED_ANNOTATION: "true"}}}
            settled.append(
                self.cluster.saw(INVOCATIONS, await self.cluster.client.patch(INVOCATIONS, invocation, mark))
            )
        self.registry.report(active, "outputs", problem)
        await self._close_deleted(active)
        return settled

    async def prune(self, active: Active) -> None:
        finished = [it for it in self.runs_of(active) if _state(it).finished]
        for old in finished[: max(len(finished) - active.pipeline.spec.history_limit, 0)]:
            if _is_settled(old) and old["status"].get("archived"):
                await self.cluster.client.delete(INVOCATIONS, old)
                self.cluster.lost(INVOCATIONS, old)

    async def _close_deleted(self, active: Active) -> None:
        namespace = active.key[0]
        for entry in await self.database.run(ledger.in_state, active.key, State.RUNNING, _MAX_RUNNING):
            name = entry.invocation or ""
            if self.cluster.caches[INVOCATIONS].get(namespace, name) or await self.cluster.refresh(
                INVOCATIONS, namespace, name
            ):
                continue
            stored = await self.database.run(runs.find_run, namespace, name, None)
            state = _state(stored) if stored and _state(stored).finished else InvocationState.CANCELLED
            await self.database.run(ledger.move, entry, State(state.lower()))
