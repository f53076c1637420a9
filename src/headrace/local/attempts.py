"""Holds an attempt on this machine, and passes on its log in the project's own terms."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from headrace.core.attempts.jobs import Ended, Live, Started
from headrace.core.invocations.execution import Unit
from headrace.core.programs.resolve import Resolution
from headrace.local.workplace import Workplace
from headrace.runners.report import Report

_FRAME = re.compile(r'File "([^"]+)", line (\d+)')
_SQL_LOG_LINES = 30
_STATEMENTS = (b"CREATE ", b"SELECT ", b"INSERT ", b"DELETE ", b"MERGE ", b"headrace: ")  # these end the log


@dataclass(eq=False)
class Attempt:
    unit: Unit
    name: str  # its unit's
    started: Started
    resolution: Resolution
    log: Path
    seen: Live | Ended = field(default_factory=Live)
    place: Workplace | None = None  # once it runs
    printed: int = 0  # bytes of its log
    is_stopped: bool = False


@dataclass(frozen=True)
class Logs:
    folder: Path
    sources: dict[str, str]  # the project's name for each file that a program has in its working directory
    on_line: Callable[[str, str], None]

    def file_for(self, name: str, attempt: str) -> Path:
        return self.folder / f"{re.sub(r'[^-.a-zA-Z0-9_]', '_', name)[:150]}-{attempt[-6:]}.log"

    def _in_project(self, it: Attempt, text: str) -> str:
        """Give the files in a traceback the names that the project has for them."""
        assert it.place
        work = re.escape(f"{it.place.root / 'scratch/work'}/")
        return re.sub(f'{work}([^"]+)', lambda found: self.sources.get(found[1], found[1]), text)

    def located(self, it: Attempt, report: Report) -> Report:
        if not report.error or it.resolution.action.runs_sql:
            return report
        frames = _FRAME.findall(self._in_project(it, it.log.read_text("utf-8", "replace")[-100_000:]))
        own = [f"{file}:{line}: " for file, line in frames if file in self.sources.values()]
        return replace(report, error="".join(own[-1:]) + report.error)

    def pass_on(self, it: Attempt) -> None:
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
