"""Reconciles a WorkflowInvocation."""

from datetime import datetime

from headrace.api.base import Json
from headrace.api.exact import with_exact_values
from headrace.api.invocation import InvocationState, InvocationStatus, WorkflowInvocation, state_of
from headrace.api.meta import PROBE_LABEL, Metadata
from headrace.api.problems import Invalid, Problem, parse
from headrace.core.graphs.graph import Graph
from headrace.core.invocations import status as rules
from headrace.core.tables.probes import Answer, Place, Waiting
from headrace.driver.resuming import Unchecked
from headrace.driver.run import RECHECK
from headrace.kube.cache import Key, key_of
from headrace.kube.resources import INVOCATIONS
from headrace.operator.attempts.cleanup import clean_up
from headrace.operator.invocations import turns
from headrace.operator.invocations.archive import Archive
from headrace.operator.invocations.services import Services
from headrace.operator.invocations.session import Session, is_cancelled
from headrace.operator.queue import Queues
from headrace.operator.storage import restoring
from headrace.operator.storage.buckets import Unavailable
from headrace.store.database import StoreError


class Invocations:
    def __init__(self, services: Services, archive: Archive, queues: Queues) -> None:
        self._queues = queues
        self._services, self._cluster, self._archive = services, services.cluster, archive
        self._sessions: dict[Key, Session] = {}
        self._graphs: dict[Key, tuple[str, Graph]] = {}  # each run's UID and graph, kept across sessions
        self._met: set[Key] = set()  # the runs for which any operator may have started something
        self._admitted: set[Key] = set()  # the runs that have been given their partition
        self._answers: dict[Key, dict[Place, Answer]] = {}  # for the retries that have not begun

    def take_over(self) -> None:
        """Note the runs that exist already, since an earlier leader may have started their attempts."""
        self._met.update(map(key_of, self._cluster.caches[INVOCATIONS].values()))

    async def reconcile(self, key: Key) -> datetime | None:
        # The session is put back only on success. After an error it may be ahead of what is recorded.
        session = self._sessions.pop(key, None)
        current = self._cluster.caches[INVOCATIONS].get(*key)
        if current is None or "deletionTimestamp" in current["metadata"]:
            await self._doubt_writes(session)
            self._forget(key)
            self._archive.forget(key)
            return None
        if restoring.is_held(current):
            return None
        metadata = parse(Metadata, current["metadata"])
        if state_of(current).finished:
            self._forget(key)
            ended = await clean_up(self._cluster, metadata, None)
            if not (current["status"].get("archived") or PROBE_LABEL in metadata.labels):
                self._archive.offer(key, ended)
            return None
        try:
            if not (session and session.is_for(current)):
                if ending := await restoring.later_ending(self._services.reader, metadata):
                    await self._cluster.write_status(INVOCATIONS, current, with_exact_values(ending), [])
                    return None
                session = await self._load(key, current)
            wake_at = await session.advance(current, is_behind=self._queues.is_behind(key[0]))
        except (Invalid, Unavailable, StoreError, Waiting, Unchecked) as error:
            return await self._report(current, metadata, error)
        self._sessions[key] = session
        if (
            session.is_recorded
            and (ended := await clean_up(self._cluster, metadata, session.execution))
            and PROBE_LABEL not in metadata.labels
        ):
            self._archive.offer(key, ended)
        return wake_at

    async def _load(self, key: Key, current: Json) -> Session:
        invocation = parse(WorkflowInvocation, current)
        if other := turns.ahead_of(self._cluster, current, self._admitted):
            raise Waiting(f"Waiting for {other}, which runs the same partition")
        self._admitted.add(key)
        is_new = key not in self._met and not invocation.status.counts
        self._met.add(key)
        uid, graph = self._graphs.get(key, ("", None))
        known = graph if uid == invocation.metadata.uid else None
        answers = self._answers.setdefault(key, {})
        session = await Session.load(self._services, current, invocation, known, answers, is_new=is_new)
        del self._answers[key]
        self._graphs[key] = invocation.metadata.uid, session.execution.graph
        return session

    async def _doubt_writes(self, session: Session | None) -> None:
        """A run that is deleted never reports what its attempts were writing."""
        for position, _ in session.execution.active if session else ():
            assert session
            invocation, action = session.invocation, session.execution.graph.nodes[position].action
            if action.lake_connection and not action.probe:
                place = Place.of(
                    invocation.metadata.namespace, action.lake_connection, invocation.spec, action
                )
                await self._services.ledger.doubt(place)

    def _forget(self, key: Key) -> None:
        self._admitted.discard(key)
        self._answers.pop(key, None)
        self._services.ledger.forget(key)
        self._met.discard(key)
        self._graphs.pop(key, None)
        self._services.concurrency_pools.forget(key)

    async def _report(self, current: Json, metadata: Metadata, error: Exception) -> datetime:
        status, now = parse(InvocationStatus, current.get("status", {})), self._cluster.clock()
        if isinstance(error, Invalid):
            events = rules.end_unstarted(metadata, status, error, now)
        elif not status.counts and (
            halt := rules.halts(parse(WorkflowInvocation, current), is_cancelled(current), now)[0].get(False)
        ):
            events = rules.end_unstarted(metadata, status, halt, now)
        elif isinstance(error, Waiting):
            events = rules.hold(metadata, status, str(error), now)
        else:
            causes = {StoreError: ("", "Store"), Unchecked: ("spec.restartOf", "Lake")}
            field, reason = causes.get(type(error), ("spec.graphUri", "Storage"))
            events = rules.stall(metadata, status, Problem(field, str(error), f"{reason}Unavailable"), now)
            status.state = InvocationState.CANCELING if is_cancelled(current) else status.state
        await self._cluster.write_status(INVOCATIONS, current, with_exact_values(status.to_json()), events)
        return now + RECHECK
