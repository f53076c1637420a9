"""Finds out what has changed in an `ON_CHANGE` task's tables, from the store and with probes."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from headrace.api.changes import ChangesStatus, Cursor
from headrace.api.invocation import InvocationState
from headrace.api.meta import Metadata
from headrace.api.problems import Problem
from headrace.api.scalars import parse_duration
from headrace.api.tables import ProbedTable
from headrace.api.task import LakeTask
from headrace.core.tables.index import Changes, TableState
from headrace.core.tables.joins import Input
from headrace.core.tables.probes import Answer, Place
from headrace.core.tables.writers import task_owner
from headrace.core.tasks.changes import sources
from headrace.core.tasks.changes.sources import Lake, Source
from headrace.core.tasks.slot_outcomes import Run
from headrace.kube.cache import Key
from headrace.kube.resources import TASKS
from headrace.operator.cluster.view import BUSY, WRITES, Cluster
from headrace.operator.queue import WorkQueue
from headrace.operator.tables.probes import Probes
from headrace.sql.model import MOST_EXAMINED
from headrace.store import runs as stored_runs
from headrace.store.database import Database, StoreError
from headrace.store.tables import asking
from headrace.store.tables.asking import Position

RECHECK = timedelta(seconds=5)
Found = tuple[TableState | None, Changes | None]


@dataclass
class _Memory:
    """What is known of one task's probes. After a restart it is empty, and the task asks again."""

    uid: str
    answers: dict[Place, Answer] = field(default_factory=dict)  # the latest, until all cursors have moved on
    polled: dict[tuple[Place, str], datetime] = field(default_factory=dict)
    failed: dict[Place, str] = field(default_factory=dict)


class Followers:
    def __init__(self, cluster: Cluster, database: Database, probes: Probes, queue: WorkQueue) -> None:
        self._cluster, self._database, self._probes, self._queue = cluster, database, probes, queue
        self._memories: dict[Key, _Memory] = {}
        self._planned: defaultdict[str, dict[str, int]] = defaultdict(
            dict
        )  # runs that status may not list yet

    def forget(self, key: Key) -> None:
        self._memories.pop(key, None)
        self._probes.forget(("task", key))
        self.note_planned(key, 0)

    def note_planned(self, key: Key, active: int) -> None:
        self._planned[key[0]][key[1]] = active
        if not active:
            del self._planned[key[0]][key[1]]

    def room(self, task: Metadata, own: int) -> int:
        """Return how many more runs the namespace's cap allows, beside the task's `own` that are
        unfinished."""
        busy = self._cluster.caches[TASKS].find(task.namespace, BUSY)
        counts = {it["metadata"]["name"]: len(it["status"]["changes"]["active"]) for it in busy}
        counts |= self._planned[task.namespace] | {task.name: own}
        return self._cluster.settings.run.caps.max_change_runs_per_namespace - sum(counts.values())

    async def lake_of(
        self, task: LakeTask, runs: list[Run], *, may_probe: bool
    ) -> tuple[Lake, datetime | None]:
        """Return what is known of a task's tables, and when to look again."""
        key, lake, now = (task.metadata.namespace, task.metadata.name), Lake(), self._cluster.clock()
        if (memory := self._memories.get(key)) is None or memory.uid != task.metadata.uid:
            memory = self._memories[key] = _Memory(task.metadata.uid)
        followed = sources.sources_of(task)
        for place in {it.place for it in followed}:
            if answer := self._probes.take(("task", key), place):
                _note(memory, place, answer, [it.name for it in followed if it.place == place], now)
        try:
            found = await self._database.run(_read, task, followed, memory.answers.copy(), runs, lake)
        except StoreError as error:
            lake.waiting = f"Its tables are not known, as {error}"
            return lake, now + RECHECK
        state = lake.later or task.status.changes
        if state:
            writers = self._cluster.caches[TASKS].find
            lake.problems += sources.cycle(key[1], state, lambda name: writers(key[0], WRITES + name))
        is_running = any(not it.status.state.finished for it in runs) or bool(state and state.active)
        inputs = [
            _input(it, state, *seen, memory, is_running=is_running)
            for it, seen in zip(followed, found, strict=True)
        ]
        if all(inputs):
            lake.inputs = list(filter(None, inputs))
            if state and [cursor for _, cursor in lake.inputs] == state.cursors:
                memory.answers.clear()
        places = {it.place for it in followed}
        lake.problems += [
            Problem("spec.triggerSpec.tables", why, "ProbeFailed")
            for it, why in memory.failed.items()
            if it in places
        ]
        due = [
            _probe_due(source, table, memory, now) if known else now
            for source, (table, _), known in zip(followed, found, inputs, strict=True)
        ]
        questions = defaultdict[Place, list[ProbedTable]](list)
        for source, (_, changes), time in zip(followed, found, due, strict=True):
            if time and time <= now and may_probe:
                cursor = source.cursor_in(state)
                since = [cursor.version] if cursor and changes is None else []
                questions[source.place].append(ProbedTable(name=source.name, partitions=True, since=since))
        lake.waiting = self._ask(key, questions)
        return lake, min((it for it in due if it and it > now), default=None)

    def _ask(self, key: Key, questions: dict[Place, list[ProbedTable]]) -> str | None:
        """Have probes look at these tables, and say what one of them is doing."""
        messages = [
            self._probes.request(("task", key), place, tables, lambda: self._queue.add(key))
            for place, tables in questions.items()
        ]
        return next(iter(messages), None)


def _note(memory: _Memory, place: Place, answer: Answer, names: list[str], now: datetime) -> None:
    memory.polled |= {(place, it): now for it in names if it in answer.tables}
    problems = (
        f"{it}: {found.problem}" for it in names if (found := answer.tables.get(it)) and found.problem
    )
    if problem := answer.problem or next(problems, None):
        memory.failed[place] = f"its probe failed: {problem}"
    else:
        memory.failed.pop(place, None)
    earlier = memory.answers.get(place, Answer())
    own = {it: answer.tables[it] for it in names if it in answer.tables and not answer.tables[it].problem}
    memory.answers[place] = Answer(answer.lake, earlier.tables | own)


def _read(
    connection: Connection,
    task: LakeTask,
    followed: list[Source],
    answers: dict[Place, Answer],
    runs: list[Run],
    lake: Lake,
) -> list[Found]:
    metadata, owner = task.metadata, task_owner(task.metadata.name)
    lake.later = asking.keep_trigger(connection, metadata, task.status.changes)
    state, present = lake.later or task.status.changes, {it.metadata.name for it in runs}
    for entry in state.active if state and metadata.first_uid != metadata.uid else ():
        stored = entry.name not in present and stored_runs.find_run(
            connection, metadata.namespace, entry.name, None
        )
        if stored and stored["status"].get("archived"):
            lake.ended[entry.name] = InvocationState(stored["status"]["state"])
    found = [
        _since(connection, metadata.namespace, it, it.cursor_in(state), answers.get(it.place), owner)
        for it in followed
    ]
    lake.is_saved = True
    return found


def _since(
    connection: Connection,
    namespace: str,
    source: Source,
    cursor: Cursor | None,
    answer: Answer | None,
    owner: str,
) -> Found:
    """Return a table and its changes after the cursor.

    If the store has lost those, a probe's answer has them.
    """
    at = Position(source.place.connection, source.name)
    table, changes = asking.since(
        connection,
        namespace,
        replace(at, **cursor.model_dump(include={"lake", "version", "number"})) if cursor else at,
        owner,
    )
    probed = answer.tables.get(source.name) if answer else None
    if changes or not (table and cursor and probed) or (moves := probed.since.get(cursor.version)) is None:
        return table, changes
    if len(moves) == MOST_EXAMINED:  # the cursor goes this far, and the next probe on from there
        return table.model_copy(update={"version": moves[-1].version, "number": 0}), Changes().add(
            moves, without=owner
        )
    table, changes = asking.since(
        connection, namespace, replace(at, lake=table.lake, version=probed.version), owner
    )
    return table, changes and changes.add(moves, without=owner)


def _input(
    source: Source,
    state: ChangesStatus | None,
    table: TableState | None,
    changes: Changes | None,
    memory: _Memory,
    *,
    is_running: bool,
) -> tuple[Input, Cursor] | None:
    """Return a table's changes with the cursor that covers them, or None if a probe must come first."""
    old = source.cursor_in(state)
    if not (table and changes and table.present is not None):
        return None
    if not old and source.name not in memory.answers.get(source.place, Answer()).tables:
        return None  # an outside writer may have left the index behind
    # Until its own run has ended and been probed, a task cannot tell that run's commits from those of others.
    is_own = old and state and any(sources.is_same_table(it, old) for it in state.writes)
    if old and is_own and (is_running or table.claims):
        return Input(source.entry, table, Changes()), old
    return Input(source.entry, table, changes), source.cursor_at(table)


def _probe_due(source: Source, table: TableState | None, memory: _Memory, now: datetime) -> datetime | None:
    times = [now] if source.place in memory.failed else []
    if table and (due := table.probe_due) is not None:
        times.append(datetime.fromtimestamp(due, UTC))
    if interval := source.entry.poll_interval:
        last = memory.polled.get((source.place, source.name))
        times.append(last + parse_duration(interval) if last else now)
    return min(times, default=None)
