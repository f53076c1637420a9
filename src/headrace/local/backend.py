"""The backend that runs attempts as processes on this machine."""

import asyncio
import os
import re
import signal
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from headrace.api.progress import Outcome
from headrace.core.attempts.jobs import Ended, Live, Observation, Started, of_exit
from headrace.core.invocations.execution import WHOLE, Unit
from headrace.core.programs import spark
from headrace.core.programs.resolve import Resolution
from headrace.driver.backend import AttemptRef, Sighting
from headrace.kube import plans
from headrace.kube.pods import attempt_variables
from headrace.local.home import Home
from headrace.local.needs import Supplies
from headrace.local.workplace import Resident, Workplace
from headrace.pod.plan import ROOT
from headrace.runners.report import Report

_GRACE = timedelta(seconds=5)
_FRAME = re.compile(r'File "([^"]+)", line (\d+)')
_SQL_LOG_LINES = 30
_STATEMENTS = (b"CREATE ", b"SELECT ", b"INSERT ", b"DELETE ", b"MERGE ", b"headrace: ")  # these end the log


@dataclass
class _Attempt:
    unit: Unit
    name: str  # its unit's
    started: Started
    resolution: Resolution
    log: Path
    seen: Live | Ended = field(default_factory=Live)
    place: Workplace | None = None  # once it runs
    printed: int = 0  # bytes of its log


@dataclass
class LocalBackend:
    home: Home
    resident: Resident
    supplies: Supplies
    logs: Path
    sources: dict[str, str]  # the project's name for each file that a program has in its working directory
    wake: Callable[[], None]
    on_line: Callable[[str, str], None]
    _attempts: dict[str, _Attempt] = field(default_factory=dict)
    _tasks: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    _slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(max(os.cpu_count() or 0, 4)))

    async def launch(self, attempt: AttemptRef, resolution: Resolution) -> None:
        name = str(resolution.action.target) + f"[{attempt.unit[1]}]" * (attempt.unit[1] != WHOLE)
        started = Started(attempt.name, attempt.name, datetime.now(UTC))
        log = self.logs / f"{re.sub(r'[^-.a-zA-Z0-9_]', '_', name)[:150]}-{attempt.name[-6:]}.log"
        it = self._attempts[attempt.name] = _Attempt(attempt.unit, name, started, resolution, log)
        self._tasks[attempt.name] = asyncio.create_task(self._run(it))

    async def observe(self, attempt: AttemptRef, *, confirm: bool) -> Sighting:
        if not (it := self._attempts.get(attempt.name)):
            return Sighting(Observation(None, Live()))
        is_running = isinstance(it.seen, Live) and it.seen.running
        return Sighting(Observation(it.started, it.seen, 2 * _GRACE if is_running else None))

    async def stop(self, attempt: AttemptRef) -> None:
        if not (it := self._attempts.get(attempt.name)) or isinstance(it.seen, Ended):
            return
        if not it.place:
            self._tasks[attempt.name].cancel()
            it.seen = Ended(Outcome.DISRUPTED, "It was stopped before it began")
            self.wake()
            return
        self._signal(it, signal.SIGTERM)
        asyncio.get_running_loop().call_later(_GRACE.total_seconds(), self._signal, it, signal.SIGKILL)

    def _signal(self, it: _Attempt, number: int) -> None:
        if it.place and isinstance(it.seen, Live):
            it.place.signal(number)

    def kill_all(self) -> None:
        for it in self._attempts.values():
            self._signal(it, signal.SIGKILL)

    async def launched(self, *, confirm: bool) -> list[Unit]:
        return [it.unit for it in self._attempts.values()]

    def vanished(self, attempt: AttemptRef) -> None:
        return None

    async def _run(self, it: _Attempt) -> None:
        is_sql = it.resolution.action.runs_sql
        async with self.resident.turn if is_sql else self._slots:
            try:
                place = (
                    self.resident
                    if is_sql
                    else Workplace(self.home, self.resident.root.with_name(it.started.name))
                )
                env = self._prepare(it, place)
                it.place, it.seen = place, Live(running=True, since=datetime.now(UTC))
                self.wake()
                code = await place.run(env, it.log)
                report = Report.parse(
                    place.termination.read_text("utf-8") if place.termination.exists() else ""
                )
                it.seen = of_exit(
                    code if code >= 0 else 128 - code, self._located(it, report), datetime.now(UTC)
                )
            except OSError as error:
                it.seen = Ended(Outcome.FAILED, f"It cannot start: {error}")
            self._print_log(it)
        self.wake()

    def _prepare(self, it: _Attempt, place: Workplace) -> dict[str, str]:
        """Write what a pod would have mounted, and return its variables."""
        resolution = replace(it.resolution, executor=None)
        plan = plans.runner_plan(resolution, wrapped=True)
        assert plan
        plan.properties = spark.local_properties(resolution)
        mounted = (plans.plan_config_map(resolution, "plan", plan) or {})["data"]
        place.fill({name: text.encode() for name, text in mounted.items()} | self.supplies.files(resolution))
        own = attempt_variables(resolution, it.started.name, plan)
        paths = {key: own[key] for key in own.keys() & {"HEADRACE_OUTPUT", "HEADRACE_INPUT"}}
        own |= {key: str(place.root / Path(path).relative_to(ROOT)) for key, path in paths.items()}
        return self.supplies.variables(resolution) | own

    def _in_project(self, it: _Attempt, text: str) -> str:
        """Give the files in a traceback the names that the project has for them."""
        assert it.place
        work = re.escape(f"{it.place.root / 'scratch/work'}/")
        return re.sub(f'{work}([^"]+)', lambda found: self.sources.get(found[1], found[1]), text)

    def _located(self, it: _Attempt, report: Report) -> Report:
        if not report.error or it.resolution.action.runs_sql:
            return report
        frames = _FRAME.findall(self._in_project(it, it.log.read_text("utf-8", "replace")[-100_000:]))
        own = [f"{file}:{line}: " for file, line in frames if file in self.sources.values()]
        return replace(report, error="".join(own[-1:]) + report.error)

    def print_logs(self) -> None:
        for it in self._attempts.values():
            if isinstance(it.seen, Live) and not it.resolution.action.runs_sql:
                self._print_log(it)

    def _print_log(self, it: _Attempt) -> None:
        """Pass on a program's new lines. A SQL action's log is its statements, so few of those are wanted."""
        sql, has_failed = (
            it.resolution.action.sql,
            isinstance(it.seen, Ended) and it.seen.outcome != "Succeeded",
        )
        is_whole = not it.resolution.action.runs_sql or bool(sql and sql.type == "QUERY")
        if not (it.place and it.log.exists() and (is_whole or has_failed)):
            return
        with it.log.open("rb") as file:
            file.seek(it.printed)
            lines = file.readlines()
        if lines and isinstance(it.seen, Live) and not lines[-1].endswith(b"\n"):
            lines.pop()
        it.printed += sum(map(len, lines))
        for line in lines if is_whole else lines[:_SQL_LOG_LINES]:
            if not is_whole and line.startswith(_STATEMENTS):
                break
            self.on_line(it.name, self._in_project(it, line.decode(errors="replace").rstrip("\r\n")))
