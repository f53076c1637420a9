"""Takes one run's actions through their attempts.

The core decides what is due and what an observation means. A backend launches, observes and stops attempts.
The driver connects the two, and changes the run's statuses in place. Its caller records them.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.meta import Event
from headrace.api.problems import Problem
from headrace.api.progress import Outcome
from headrace.api.settings import RunSettings
from headrace.api.usage import Usage
from headrace.core import names
from headrace.core.attempts import retry
from headrace.core.attempts.jobs import Observation
from headrace.core.attempts.sequence import Progress, Refusal, is_due, not_repeated
from headrace.core.graphs.expressions import ExpressionError
from headrace.core.graphs.graph import Node
from headrace.core.invocations import status as rules
from headrace.core.invocations.execution import WHOLE, Execution, Gate, Unit
from headrace.core.programs import memory
from headrace.core.programs.resolve import Resolution, resolve
from headrace.core.reporting import clip, record
from headrace.core.tables.probes import Waiting
from headrace.driver.backend import AttemptRef, Backend
from headrace.driver.evaluator import Interrupted
from headrace.driver.reports import with_whole_report
from headrace.driver.surroundings import OutputUnavailable, Surroundings
from headrace.driver.tables import Tables
from headrace.driver.values import Values

log = logging.getLogger(__name__)

RECHECK = timedelta(seconds=5)  # quotas, ConfigMaps, rights and storage are not watched
_TURN = timedelta(seconds=1)  # a step ends after this long, so that its changes are recorded


@dataclass
class Step:
    """What one step leaves for the caller to record and to schedule."""

    events: list[Event] = field(default_factory=list)
    wake_times: list[datetime] = field(default_factory=list)
    used: list[Usage] = field(default_factory=list)  # by the attempts that ended
    stall: Problem | None = None
    waiting: str | None = None  # what a probe is doing, for which actions wait
    first_start: datetime | None = None  # set by the step that sees the run's first program start


class Driver:
    def __init__(
        self,
        backend: Backend,
        surroundings: Surroundings,
        invocation: WorkflowInvocation,
        execution: Execution,
        settings: RunSettings,
    ) -> None:
        self._backend, self._clock, self._outages = backend, surroundings.clock, surroundings.outages
        self._concurrency_pools, self._guard = surroundings.concurrency_pools, surroundings.guard
        self._invocation, self._execution, self._settings = invocation, execution, settings
        self._surroundings, self._values = surroundings, Values(surroundings, invocation, execution)
        self._tables = Tables(surroundings.lakes, invocation, execution)
        self._has_run = bool(invocation.status.invocation_timing)
        self._has_adopted = False
        self._resolutions: dict[int, Resolution] = {}
        self._refused: dict[Unit, tuple[Refusal, datetime]] = {}
        self._gates: dict[int, tuple[Problem | None, datetime]] = {}  # what stalls each, and until when
        self._on_spark = {
            node.action.connection
            for node, status in execution.pairs()
            if node.action.connection and any(it.moved_to_spark for it in (status, *(status.items or [])))
        }

    async def step(self, cancelled: bool) -> Step:
        """Advance every active unit once, and start whatever becomes ready as a result."""
        execution, step, started = self._execution, Step(), self._clock()
        if not self._has_adopted:
            execution.adopt(await self._backend.launched(confirm=False))
            self._has_adopted = True
        await self._note_halts(cancelled, step)
        stepped: set[Unit] = set()
        while True:
            for unit in [it for it in execution.active if it not in stepped]:
                stepped.add(unit)
                try:
                    await self._advance(unit, step)
                except self._outages:
                    raise
                except Exception as error:
                    await self._fail(unit, error, step)
            await self._open_gates(step)
            if execution.active.keys() <= stepped:
                break
            if self._clock() - started > _TURN:
                step.wake_times.append(self._clock())
                break
        status = self._invocation.status
        if execution.unfinished[True] and not execution.unfinished[False] and not status.finally_start_time:
            status.finally_start_time = self._clock().replace(microsecond=0)
            step.wake_times.append(self._clock())
        busy = {position for position, _ in execution.active}
        self._resolutions = {it: known for it, known in self._resolutions.items() if it in busy}
        return step

    async def _note_halts(self, cancelled: bool, step: Step) -> None:
        halts, deadlines = rules.halts(self._invocation, cancelled, self._clock())
        step.wake_times += deadlines
        if halts.keys() - self._execution.halts.keys():
            # A halt skips whatever has not started, and status may be unaware of an attempt that has.
            self._execution.adopt(await self._backend.launched(confirm=True))
        self._execution.halts = halts

    async def _open_gates(self, step: Step) -> None:
        for position in list(self._gates):
            await self._open(self._execution.graph.nodes[position], step)
        while node := self._execution.next_gate(self._clock()):
            await self._open(node, step)

    async def _open(self, node: Node, step: Step) -> None:
        """Evaluate an action's `if` and `forEach`, and `skipUnchanged`.

        After an outage, a later step tries again.
        """
        execution, now = self._execution, self._clock()
        has_waited = node.position in self._gates
        problem, due = self._gates.pop(node.position, (None, now))
        if has_waited and (halt := execution.halts.get(node.final)):
            halt.skip(execution.statuses[node.position])
            execution.touch((node.position, WHOLE), now)
            return
        if due <= now or not problem:
            try:
                execution.open(node, gate := await self._gate(node), now)
                if gate.is_unchanged:
                    self._tables.unit_ended((node.position, WHOLE))
                return
            except Waiting as waiting:  # the probe's answer brings another step
                problem, due, step.waiting = None, now + RECHECK, str(waiting)
            except (OutputUnavailable, Interrupted) as error:
                problem, due = _outage(node, error), now + RECHECK
            except self._outages:
                raise
            except Exception as error:
                await self._fail((node.position, WHOLE), error, step)
                return
        self._gates[node.position], step.stall = (problem, due), step.stall or problem
        step.wake_times.append(due)

    async def _gate(self, node: Node) -> Gate:
        gate, execution = await self._values.gate(node), self._execution
        if (
            gate.error
            or not gate.runs
            or not execution.may_skip(node)
            or execution.has_started(node.position)
        ):
            return gate
        try:
            given = await self._values.input_of((node.position, WHOLE)) if gate.items is None else None
        except ExpressionError:  # its attempt says so
            return gate
        return replace(gate, is_unchanged=await self._tables.is_unchanged(node, given, self._clock()))

    def _attempt_of(self, unit: Unit) -> AttemptRef:
        node, status = self._execution.graph.nodes[unit[0]], self._execution.status(unit)
        name = names.job_name(self._invocation, node.action.target, status.attempt_number, unit[1])
        return AttemptRef(name, unit, node, status, status.attempt)

    async def _advance(self, unit: Unit, step: Step) -> None:
        execution, attempt = self._execution, self._attempt_of(unit)
        node, status = attempt.node, attempt.status
        self._resolve(node)
        found, refusal = await self._find(attempt, step)
        found = await with_whole_report(self._surroundings, self._invocation.metadata.namespace, found)
        found = await self._guard.after_attempt(self._invocation, node.action, status, found)
        before, now = status.model_dump_json(), self._clock()
        progress = Progress(self._resolutions[node.position], status, now, wake_times=step.wake_times)
        progress.advance(found, refusal, execution.halts.get(node.final))
        step.used += [progress.used] if progress.used else []
        if not status.attempt and (
            start := attempt.record.start_time if attempt.record else found.started and found.started.at
        ):
            await self._tables.attempt_ended(unit, found, start, await self._input_if_any(unit), now)
        if status.state.finished:
            self._tables.unit_ended(unit)
        if found.started and (latest := attempt.record or status.attempt) and latest.stop:
            await self._backend.stop(replace(attempt, record=latest))
        if status.moved_to_spark and node.action.connection:
            self._on_spark.add(node.action.connection)
        if refusal and refusal.stalls and not refusal.permanent:
            step.stall = step.stall or refusal.problem
        prefix = f"{execution.name(unit)}: " if len(execution.statuses) > 1 or unit[1] != WHOLE else ""
        step.events += [
            it.model_copy(update={"message": clip(prefix + it.message)}) for it in progress.events
        ]
        if status.model_dump_json() != before:
            execution.touch(unit, now)
            self._note_change(unit, step, now)

    async def _input_if_any(self, unit: Unit) -> Json | None:
        """Return a unit's input, for the record that skipping compares. Without it, the action will run."""
        if self._execution.may_skip(self._execution.graph.nodes[unit[0]]):
            with suppress(ExpressionError, OutputUnavailable, Interrupted):
                return await self._values.input_of(unit)
        return None

    async def _fail(self, unit: Unit, error: Exception, step: Step) -> None:
        """Fail one unit for a fault of Headrace's own, so that the rest of the run and `finally` go on.

        The error's text may hold a user's values, so it goes only to the log.
        """
        log.error("unexpected error in %s", self._execution.name(unit), exc_info=error)
        status, now = self._execution.status(unit), self._clock()
        if status.state.finished and unit not in self._execution.active:
            return
        if status.attempt:
            with suppress(Exception):
                await self._backend.stop(self._attempt_of(unit))
        reason = (
            f"Headrace met an internal error ({type(error).__name__}); the operator's log has the details"
        )
        self._execution.fail(unit, reason, now)
        event = record(status.events, now, Outcome.FAILED, reason)
        step.events.append(
            event.model_copy(update={"message": clip(f"{self._execution.name(unit)}: {reason}")})
        )

    def _note_change(self, unit: Unit, step: Step, now: datetime) -> None:
        status, metadata = self._execution.status(unit), self._invocation.metadata
        running = bool(status.attempt and status.attempt.running and not status.attempt.stop)
        if not self._has_run and (running or (status.job_id and status.state.finished)):
            self._has_run, step.first_start = True, now
        if (pool := self._resolutions[unit[0]].concurrency_pool) and (
            status.attempt or status.state.finished
        ):
            self._concurrency_pools.leave(pool, metadata.namespace, self._attempt_of(unit).name)

    def _resolve(self, node: Node) -> None:
        known, on_spark = self._resolutions.get(node.position), node.action.connection in self._on_spark
        if not known or (on_spark and not known.executor):
            resolution = resolve(self._invocation, node.action, self._settings, on_spark=on_spark)
            self._resolutions[node.position] = replace(resolution, output_needed=node.output_needed)

    async def _find(self, attempt: AttemptRef, step: Step) -> tuple[Observation, Refusal | None]:
        """Observe an attempt, after launching it if it is due and does not exist."""
        may_launch = not attempt.record and attempt.node.final not in self._execution.halts
        found = await self._backend.observe(attempt, confirm=not may_launch)
        if may_launch and not found.observation.started and is_due(attempt.status, self._clock()):
            if refusal := await self._launch_when_due(attempt, step):
                return found.observation, refusal
            found = await self._backend.observe(attempt, confirm=False)
        step.wake_times += [found.look_again] if found.look_again else []
        return found.observation, None

    async def _launch_when_due(self, attempt: AttemptRef, step: Step) -> Refusal | None:
        """Launch an attempt, unless it was refused a moment ago or its concurrency pool is full."""
        node, now = attempt.node, self._clock()
        refusal, due = self._refused.pop(attempt.unit, (None, now))
        if due <= now:
            metadata, pool = self._invocation.metadata, self._resolutions[node.position].concurrency_pool
            key = metadata.namespace, metadata.name
            path = f"{node.path if node.action.concurrency_pool else 'spec'}.concurrencyPool"
            if pool and (problem := await self._concurrency_pools.take(pool, key, attempt.name, path)):
                step.wake_times.append(now + RECHECK)
                return Refusal(problem)
            refusal, due = await self._launch(attempt), now + RECHECK
            if pool:
                self._concurrency_pools.leave(pool, metadata.namespace, attempt.name)
        if refusal and not refusal.permanent:
            self._refused[attempt.unit] = refusal, due
            step.wake_times.append(due)
        return refusal

    def _refuse_repeat(self, attempt: AttemptRef) -> Refusal | None:
        """Refuse an attempt that may have run without a trace in the unit's status, if that is not safe."""
        position = attempt.node.position
        resolution = self._resolutions[position]
        if retry.is_safe_to_repeat(resolution.action, resolution.retry):
            return None
        cause = self._backend.vanished(attempt)
        if not cause and self._execution.statuses[position].attempts_lost and not attempt.status.job_id:
            cause = "The store lost the record of its attempts"
        if not cause:
            return None
        lost = Problem("", not_repeated(resolution, cause))
        return Refusal(lost, permanent=True, outcome=Outcome.DISRUPTED)

    async def _launch(self, attempt: AttemptRef) -> Refusal | None:
        unit, node, status = attempt.unit, attempt.node, attempt.status
        if refusal := self._refuse_repeat(attempt):
            return refusal
        try:
            resolution = await self._values.for_attempt(self._resolutions[node.position], unit)
        except ExpressionError as error:
            return Refusal(Problem("", str(error)), permanent=True)
        except (OutputUnavailable, Interrupted) as error:
            return Refusal(_outage(node, error))
        if refusal := await self._guard.before_attempt(self._invocation, node.action, status):
            return refusal
        mark = f"{unit[0]}/{unit[1]}/{status.attempt_number}"
        resolution = replace(memory.for_attempt(resolution, status.retry_count), unit=mark)
        return await self._backend.launch(attempt, await self._tables.for_attempt(resolution))


def _outage(node: Node, error: Exception) -> Problem:
    reason = "StorageUnavailable" if isinstance(error, OutputUnavailable) else "EvaluatorUnavailable"
    return Problem(node.path, str(error), reason)
