"""Takes one invocation to its end on this machine."""

import asyncio
import contextlib
import shutil
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, Problem
from headrace.api.progress import ActionStatus, UnitStatus
from headrace.api.settings import Defaults, RunSettings
from headrace.api.workflow import Action
from headrace.core.attempts.jobs import Observation
from headrace.core.graphs.graph import Graph
from headrace.core.invocations import status as rules
from headrace.core.invocations.execution import Execution
from headrace.core.programs.resolve import resolve
from headrace.core.views.snapshot import Snapshot
from headrace.driver.evaluator import Evaluator
from headrace.driver.run import Driver
from headrace.driver.surroundings import Surroundings
from headrace.local.attempts import Logs
from headrace.local.backend import LocalBackend
from headrace.local.home import BUCKET, Home
from headrace.local.lakes import LocalLakes
from headrace.local.needs import Supplies
from headrace.local.workplace import Resident

# Nothing on one machine mends itself in ten seconds, so a retry does not wait for that.
SETTINGS = RunSettings(runner_image="local", spark_image="local", defaults=Defaults(retry_backoff="0.1s"))
_FRAME_SECONDS = 0.1
_KEPT_LOGS = 10  # runs


class _Alone:
    """On one machine no pool is shared, and a run has its own copy of its file."""

    async def take(self, name: str, invocation: tuple[str, str], attempt: str, field: str) -> None:
        return None

    def leave(self, name: str, namespace: str, attempt: str) -> None:
        return None

    async def before_attempt(
        self, invocation: WorkflowInvocation, action: Action, status: UnitStatus
    ) -> None:
        return None

    async def after_attempt(
        self, invocation: WorkflowInvocation, action: Action, status: UnitStatus, found: Observation
    ) -> Observation:
        return found


@dataclass
class Machine:
    home: Home
    resident: Resident
    lakes: LocalLakes
    supplies: Supplies
    sources: dict[str, str]
    on_line: Callable[[str, str], None]
    is_cancelled: bool = False
    _woken: asyncio.Event = field(default_factory=asyncio.Event)

    def cancel(self) -> None:
        self.is_cancelled = True
        self._woken.set()

    def check(self, invocation: WorkflowInvocation, graph: Graph) -> None:
        """Raise Invalid, naming each action that cannot run here."""
        nodes = (it for it in graph.nodes if not it.action.disabled)
        found = ((it, self.supplies.obstacle(resolve(invocation, it.action, SETTINGS))) for it in nodes)
        if problems := [
            Problem(it.path, f"{it.action.target} cannot run locally: {why}") for it, why in found if why
        ]:
            raise Invalid(problems)

    async def _read_output(self, namespace: str, uri: str, limit: int) -> bytes:
        if not (file := self.home.files / uri.removeprefix(f"{BUCKET}/")).is_file():
            raise ValueError("is not there")
        return file.read_bytes()[:limit]

    async def run(self, invocation: WorkflowInvocation, graph: Graph) -> AsyncIterator[Snapshot]:
        """Yield the run as it goes on. The last snapshot has its end."""
        logs = self.home.path / "logs" / invocation.metadata.name
        logs.mkdir(parents=True, exist_ok=True)
        for old in sorted(logs.parent.iterdir(), key=lambda it: -it.stat().st_mtime)[_KEPT_LOGS:]:
            shutil.rmtree(old)
        self.lakes.wake = self._woken.set
        self.resident.is_alone = all(it.action.runs_sql for it in graph.nodes)
        backend = LocalBackend(
            self.home, self.resident, self.supplies, Logs(logs, self.sources, self.on_line), self._woken.set
        )
        evaluator, alone = Evaluator(), _Alone()
        around = Surroundings(
            lambda: datetime.now(UTC), evaluator, self._read_output, alone, alone, self.lakes
        )
        statuses = [ActionStatus(target=it.action.target) for it in graph.nodes]
        execution = Execution(graph, statuses, rules.concurrency(invocation, SETTINGS))
        driver, shown = Driver(backend, around, invocation, execution, SETTINGS), 0.0
        needs = {
            str(it.action.target): [str(statuses[other].target) for other in it.needs] for it in graph.nodes
        }
        try:
            while not invocation.status.state.finished:
                self._woken.clear()
                step, now = await driver.step(self.is_cancelled), datetime.now(UTC)
                is_over = not execution.unfinished.total()
                if is_over or time.monotonic() - shown > _FRAME_SECONDS:
                    rules.summarise(invocation, execution, step.stall, now)
                    rules.count_items(statuses)
                    backend.print_logs()
                    yield Snapshot(_as_json(invocation), statuses, needs)
                    shown = time.monotonic()
                pause = min(
                    [
                        0 if is_over else 2 * _FRAME_SECONDS,
                        *((it - now).total_seconds() for it in step.wake_times),
                    ]
                )
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), max(pause, 0.001))
            await self.lakes.settle()
        finally:
            backend.kill_all()
            await evaluator.close()


def _as_json(invocation: WorkflowInvocation) -> Json:
    return {"metadata": {"name": invocation.metadata.name}, "status": invocation.status.to_json()}
