"""Keeps an unfinished run in memory between reconciles, and records what its driver changes.

A session can be dropped at any time, and rebuilt from status, the Jobs and the store.
"""

import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Self

from headrace.api.base import Json
from headrace.api.exact import with_exact_values
from headrace.api.invocation import InvocationState, WorkflowInvocation
from headrace.api.meta import CANCEL_ANNOTATION, Event
from headrace.api.progress import Outcome
from headrace.api.settings import RunSettings
from headrace.core.graphs.graph import Graph
from headrace.core.invocations import compact, restart
from headrace.core.invocations import status as rules
from headrace.core.invocations.execution import Execution
from headrace.core.reporting import clip, is_warning
from headrace.core.tables.probes import Answer, Place
from headrace.driver import resuming
from headrace.driver.run import Driver, Step
from headrace.kube.resources import INVOCATIONS
from headrace.operator import metrics
from headrace.operator.cluster.view import Cluster
from headrace.operator.invocations import chain, loading
from headrace.operator.invocations.services import Services
from headrace.operator.workers.board import Board
from headrace.store import runs
from headrace.store.database import Database

# The API server needs a third of a second for a status of 200 actions, and no action starts meanwhile. So the
# pause after a write is this many times its duration, within bounds.
_PAUSE_FACTOR, _SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 10, 1, 5
_MOST_ANNOUNCED = 50  # a run with more actions posts only its warnings as Kubernetes Events
_OUTCOMES = set(Outcome)


def is_cancelled(current: Json) -> bool:
    """Return whether a run is cancelled.

    Status remembers that, so removing the annotation does not undo it.
    """
    asked = CANCEL_ANNOTATION in current["metadata"].get("annotations", {})
    return asked or current.get("status", {}).get("state") == InvocationState.CANCELING


@dataclass
class Session:
    """A small run's status is the record of its actions. A large run's record is in the store."""

    cluster: Cluster
    database: Database
    board: Board
    invocation: WorkflowInvocation
    execution: Execution
    driver: Driver
    settings: RunSettings
    room: int
    stored_status: Json | None
    revision: int | None
    next_write: datetime
    unposted: list[Event]
    is_new: bool  # the run has not had a turn yet
    is_recorded: bool = True  # status holds all that the driver knows, so clean-up may act on it

    @classmethod
    async def load(
        cls,
        services: Services,
        current: Json,
        invocation: WorkflowInvocation,
        known: Graph | None,
        answers: dict[Place, Answer],
        *,
        is_new: bool,
    ) -> Self:
        cluster, reader = services.cluster, services.reader
        graph = await loading.load_graph(cluster, reader, current, invocation, known)
        revision = None
        if invocation.status.compact_state:
            revision = await reader.database.run(runs.revision_of, invocation.metadata.uid)
        redo = partial(resuming.redo_overwritten, services.ledger, invocation, graph, answers=answers)
        statuses = await chain.load_statuses(reader, current, invocation, graph, redo)
        if invocation.spec.restart_of:
            graph = restart.past_kept(graph, statuses)
        if (known_states := invocation.status.compact_state) and compact.catch_up(statuses, known_states):
            revision = None  # so that the whole run is saved again
        settings = rules.settings_of(invocation, cluster.settings.run)
        execution = Execution(graph, statuses, rules.concurrency(invocation, settings))
        backend = services.backend(invocation, graph, is_new=is_new)
        return cls(
            cluster,
            reader.database,
            services.pools.board,
            invocation,
            execution,
            Driver(backend, services.surroundings, invocation, execution, settings),
            settings,
            rules.room_for_status(invocation),
            current.get("status"),
            revision,
            next_write=cluster.clock(),
            unposted=[],
            is_new=is_new,
        )

    def is_for(self, current: Json) -> bool:
        same_object = current["metadata"]["uid"] == self.invocation.metadata.uid
        return same_object and current.get("status") == self.stored_status

    async def advance(self, current: Json, *, is_behind: bool) -> datetime | None:
        """Have the driver take a step, record it, and return when the next one is due.

        A new run starts its actions on its first turn, and records that on its second. After that, status is
        written at most once a second. The end of a run, and its cancelling, are written at once.

        While the operator `is_behind` in the namespace, any other change waits a second for the next one.
        """
        status = self.invocation.status
        if status.graph_digest != current.get("status", {}).get("graphDigest"):
            step = Step(wake_times=[self.cluster.clock()])  # nothing starts until the digest is recorded
        else:
            with self.board.stepping(self.invocation.metadata.uid):
                step = await self.driver.step(is_cancelled(current))
        now, large = self.cluster.clock(), status.compact_state is not None
        events = [it for it in step.events if is_warning(it) or not large]
        rules.note_events(status, events)
        for event in step.events:
            if event.status in _OUTCOMES:
                metrics.ATTEMPTS_FINISHED.labels(event.status).inc()
        for usage in step.used:
            metrics.note_usage(usage)
        if step.first_start:
            waited = step.first_start - self.invocation.metadata.creation_timestamp
            metrics.START_LATENCY.observe(waited.total_seconds())
        is_announced = len(self.execution.statuses) <= _MOST_ANNOUNCED
        self.unposted += [it for it in events if is_announced or is_warning(it)]
        if large and self.revision and self.execution.changed:
            await self._save_changes()
        if is_behind and self.is_recorded and self.execution.changed and not self.is_new:
            self.next_write = max(self.next_write, now + timedelta(seconds=_SHORTEST_PAUSE_SECONDS))
        halting = is_cancelled(current) and status.state != InvocationState.CANCELING
        is_first_turn, self.is_new = self.is_new, False
        if self.execution.unfinished.total() and not halting and (is_first_turn or now < self.next_write):
            self.is_recorded = large and bool(self.revision)
            return min([*step.wake_times, self.next_write])
        await self._write_status(current, step, now)
        self.is_recorded = True
        return min(step.wake_times, default=None)

    async def _save_changes(self) -> None:
        execution = self.execution
        rules.count_items(execution.statuses[position] for position in {it for it, _ in execution.changed})
        self.revision = await self.database.run(
            runs.save_changes,
            self.invocation.metadata.uid,
            self.revision or 0,
            execution.statuses,
            execution.changed,
        )
        execution.changed.clear()

    async def _write_status(self, current: Json, step: Step, now: datetime) -> None:
        status, execution = self.invocation.status, self.execution
        rules.summarise(self.invocation, execution, step.stall, now)
        status.message = status.message or (step.waiting and clip(step.waiting))
        if status.invocation_timing and not status.settings:
            status.settings = rules.recorded(self.settings)
        rules.list_actions(status, execution, self.room)
        written = with_exact_values(status.to_json())
        if status.compact_state and not self.revision:
            self.revision = await self.database.run(
                runs.save_run, current | {"status": written}, execution.statuses
            )
        execution.changed.clear()
        started = time.monotonic()
        latest = await self.cluster.write_status(INVOCATIONS, current, written, self.unposted)
        if latest is not current:
            pause = min(_PAUSE_FACTOR * (time.monotonic() - started), _LONGEST_PAUSE_SECONDS)
            self.next_write = now + timedelta(seconds=max(pause, _SHORTEST_PAUSE_SECONDS))
        self.stored_status, self.unposted = latest.get("status"), []
