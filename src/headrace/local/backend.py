"""The backend that runs attempts as processes on this machine."""

import asyncio
import base64
import os
import signal
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from headrace.api.progress import Outcome
from headrace.core.attempts.jobs import Ended, Live, Observation, Started, of_exit
from headrace.core.invocations.execution import WHOLE, Unit
from headrace.core.programs import spark
from headrace.core.programs.resolve import Resolution
from headrace.core.work.sharing import may_share
from headrace.driver.backend import AttemptRef, Sighting
from headrace.kube import plans
from headrace.kube.pods import attempt_variables
from headrace.local.attempts import Attempt, Logs
from headrace.local.home import Home
from headrace.local.needs import Supplies
from headrace.local.workplace import Resident, Workplace
from headrace.pod.plan import ROOT
from headrace.runners.report import Report
from headrace.sql.sharing import MOST_IN_A_COMMIT

_GRACE = timedelta(seconds=5)


@dataclass
class LocalBackend:
    home: Home
    resident: Resident
    supplies: Supplies
    logs: Logs
    wake: Callable[[], None]
    _attempts: dict[str, Attempt] = field(default_factory=dict)
    _sharing: list[Attempt] = field(default_factory=list)  # they wait, and may share a commit
    _tasks: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(max(os.cpu_count() or 0, 4)))

    async def launch(self, attempt: AttemptRef, resolution: Resolution) -> None:
        name = str(resolution.action.target) + f"[{attempt.unit[1]}]" * (attempt.unit[1] != WHOLE)
        started = Started(attempt.name, attempt.name, datetime.now(UTC))
        log = self.logs.file_for(name, attempt.name)
        it = self._attempts[attempt.name] = Attempt(attempt.unit, name, started, resolution, log)
        self._sharing += [it] if may_share(resolution) and not self.supplies.files(resolution) else []
        self._tasks[attempt.name] = asyncio.create_task(self._run(it))

    async def observe(self, attempt: AttemptRef, *, confirm: bool) -> Sighting:
        if not (it := self._attempts.get(attempt.name)):
            return Sighting(Observation(None, Live()))
        is_running = isinstance(it.seen, Live) and it.seen.running
        return Sighting(Observation(it.started, it.seen, 2 * _GRACE if is_running else None))

    async def stop(self, attempt: AttemptRef) -> None:
        if not (it := self._attempts.get(attempt.name)) or isinstance(it.seen, Ended):
            return
        it.is_stopped = True
        if not it.place:
            self._tasks[attempt.name].cancel()
            it.seen = Ended(Outcome.DISRUPTED, "It was stopped before it began")
            self.wake()
            return
        self._signal(it, signal.SIGTERM)
        asyncio.get_running_loop().call_later(_GRACE.total_seconds(), self._signal, it, signal.SIGKILL)

    def _signal(self, it: Attempt, number: int) -> None:
        if it.place and isinstance(it.seen, Live):
            it.place.signal(number)

    def kill_all(self) -> None:
        for it in self._attempts.values():
            it.is_stopped = True
            self._signal(it, signal.SIGKILL)

    async def launched(self, *, confirm: bool) -> list[Unit]:
        return [it.unit for it in self._attempts.values()]

    def vanished(self, attempt: AttemptRef) -> None:
        return None

    def print_logs(self) -> None:
        for it in self._attempts.values():
            if isinstance(it.seen, Live) and not it.resolution.action.runs_sql:
                self.logs.pass_on(it)

    async def _run(self, it: Attempt) -> None:
        async with self.resident.turn if it.resolution.action.runs_sql else self._slots:
            try:
                while others := self._companions(it):
                    await self._run_together([it, *others])
                    self.wake()
                if isinstance(it.seen, Live):
                    await self._run_alone(it)
            except OSError as error:
                it.seen = Ended(Outcome.FAILED, f"It cannot start: {error}")
        self.wake()

    async def _run_alone(self, it: Attempt) -> None:
        place: Workplace = self.resident
        if not it.resolution.action.runs_sql:
            place = Workplace(self.home, self.resident.root.with_name(it.started.name))
        files, env = self._input(it, place)
        place.fill(files)
        it.place, it.seen = place, Live(running=True, since=datetime.now(UTC))
        self.wake()
        code = await place.run(env, it.log)
        self._end(it, code, place.termination.read_text("utf-8") if place.termination.exists() else "")

    def _companions(self, first: Attempt) -> list[Attempt]:
        """Return the waiting attempts that can share a commit with this one."""
        self._sharing = [it for it in self._sharing if isinstance(it.seen, Live) and not it.is_stopped]
        if first not in self._sharing:
            return []
        variables = self.supplies.variables(first.resolution)
        others = (it for it in self._sharing if it is not first and not it.place)
        alike = (it for it in others if self.supplies.variables(it.resolution) == variables)
        return list(islice(alike, MOST_IN_A_COMMIT - 1))

    async def _run_together(self, group: list[Attempt]) -> None:
        """Commit some of these attempts. The others wait again, and one that has failed will run alone."""
        current: int | None = None

        def note_turn(index: int | None) -> None:
            """An attempt's timeout counts only while its own statements run."""
            nonlocal current
            if current is not None:
                group[current].seen = Live()
            if (current := index) is not None:
                group[current].seen = Live(running=True, since=datetime.now(UTC))

        configurations = []
        for files, env in (self._input(it, self.resident) for it in group):
            encoded = {name: base64.b64encode(data).decode() for name, data in files.items()}
            configurations.append({"files": encoded, "env": env})
        self.resident.fill({})
        for it in group:
            it.place = self.resident
        shared = self.supplies.variables(group[0].resolution)
        endings = await self.resident.run_together(configurations, shared, note_turn)
        for index, it in enumerate(group):
            if ending := endings.get(index):
                it.log.touch(0o600)
                it.log.write_text(ending["log"], "utf-8", "backslashreplace")
                self._end(it, ending["code"], ending["message"])
            elif it.is_stopped:
                it.seen = Ended(Outcome.DISRUPTED, "It was stopped")
            else:
                it.place, it.seen = None, Live()
        if not endings:
            suspects = group if current is None else [group[current]]
            self._sharing = [it for it in self._sharing if it not in suspects]

    def _end(self, it: Attempt, code: int, message: str) -> None:
        report = self.logs.located(it, Report.parse(message))
        it.seen = of_exit(code if code >= 0 else 128 - code, report, datetime.now(UTC))
        self.logs.pass_on(it)

    def _input(self, it: Attempt, place: Workplace) -> tuple[dict[str, bytes], dict[str, str]]:
        """Return the files that a pod would have mounted, and its variables."""
        resolution = replace(it.resolution, executor=None)
        plan = plans.runner_plan(resolution, wrapped=True)
        assert plan
        plan.properties = spark.local_properties(resolution)
        mounted = (plans.plan_config_map(resolution, "plan", plan) or {})["data"]
        files = {name: text.encode() for name, text in mounted.items()} | self.supplies.files(resolution)
        own = attempt_variables(resolution, it.started.name, plan)
        paths = {key: own[key] for key in own.keys() & {"HEADRACE_OUTPUT", "HEADRACE_INPUT"}}
        own |= {key: str(place.root / Path(path).relative_to(ROOT)) for key, path in paths.items()}
        return files, self.supplies.variables(resolution) | own
