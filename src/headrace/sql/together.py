"""Runs several actions in one DuckLake transaction, since a commit costs more than a small action does.

DuckDB has no savepoints, so one action's error ends the transaction for all. Nothing is committed then, and
the caller runs that action alone and the others again. It thus fails just as it would have without them.
"""

from __future__ import annotations

import io
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace

from headrace.sql import run
from headrace.sql.engines.ducklake.engine import DuckLake
from headrace.sql.model import Json, Result
from headrace.sql.steps import Step, Work
from headrace.sql.versions.reading import names_read

GATHERING_SECONDS = 2.0  # no action starts after this long, so that those which have run are not kept waiting

# At each stage it is told the index of the action whose statements run now, or None if it is no one's turn.
Watcher = Callable[[int | None], None]


@dataclass
class Committed:
    result: Result
    log: str


class _Member:
    """One action, with the parts of a session that are its own."""

    def __init__(self, engine: DuckLake, index: int, request: Json) -> None:
        self._engine, self.index = engine, index
        self._arguments, self._log, self.script = run.arguments_of(request), io.StringIO(), list[str]()
        with self.in_session():
            self._action = run.Action(engine, request)
        self.step = replace(self._action.step, start=self._start)
        self.tracker, self.name = self._action.tracker, engine.history_name(self.step.table)

    @contextmanager
    def in_session(self) -> Iterator[None]:
        self._engine.arguments, self._engine.script = self._arguments, self.script
        with redirect_stdout(self._log):
            yield

    def _start(self) -> Work:
        self.script.clear()  # the transaction may have started over
        self._engine.warnings = []
        return self._action.new_work()

    def names_read(self) -> Iterable[str]:
        return names_read(self.script, self.step.table.schema or self._engine.default_schema)

    def committed(self, output: Json) -> Committed:
        with self.in_session():
            tables = self.tracker.of_action(self.step, output) if self.tracker else None
        return Committed(
            Result(output, script=run.as_script(self.script), tables=tables), self._log.getvalue()
        )


class _Unshareable(Exception):
    """An action's versions could not be told, as when it has read what another has not yet committed."""


def run_together(
    requests: Sequence[Json], connection: Mapping[str, str], watch: Watcher
) -> dict[int, Committed]:
    """Commit some of these actions, and return their results by index. The others have changed nothing.

    Each must be one that `may_share_commit`. An error is that of the action which `watch` was last told of.
    """
    engine = run.engine_for(connection, requests[0])
    assert isinstance(engine, DuckLake)
    try:
        engine.open()
        committed = _commit(engine, requests, watch)
    except BaseException:
        engine.close()
        raise
    engine.hand_on()
    return committed


def _commit(engine: DuckLake, requests: Sequence[Json], watch: Watcher) -> dict[int, Committed]:
    by_name: dict[str, _Member] = {}  # a version is one action's, so a table's other writers must wait
    for index, request in enumerate(requests):
        member = _Member(engine, index, request)
        by_name.setdefault(member.name, member)
    members = list(by_name.values())
    outputs = engine.perform_together(
        [it.step for it in members],
        lambda due: _turns(engine, [it for it in members if it.step in due], watch),
    )
    committed = {}
    with engine.reading():
        for member, output in zip(members, outputs, strict=True):
            if output is not None:
                watch(None)
                committed[member.index] = member.committed(output)
    return committed


def _turns(engine: DuckLake, members: list[_Member], watch: Watcher) -> Iterator[Step]:
    """Yield the steps that there is time for, each in a session as good as new. Then check their reads."""
    deadline, done = time.monotonic() + GATHERING_SECONDS, []
    for member in members:
        watch(member.index)
        if not member.name.isascii():  # the connection may have given its schema
            raise _Unshareable
        engine.start_action(only_queries=True)
        with member.in_session():
            yield member.step
        done.append(member)
        engine.drop_temporary()
        if time.monotonic() > deadline:
            break
    watch(None)
    engine.history().as_read({name for it in done for name in it.names_read()})  # one query for all
    written: set[str] = set()
    for member in done:
        if member.tracker:
            watch(member.index)
            with member.in_session():
                if member.tracker.reads().names & written:
                    raise _Unshareable
                member.tracker.refuse_replaced()
        written.add(member.name)
    watch(None)
