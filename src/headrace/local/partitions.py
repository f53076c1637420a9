"""Runs the partitions of an `ON_CHANGE` task that have changed, failed or become outdated since its last
run."""

import json
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from headrace.api.base import Json
from headrace.api.changes import ChangesStatus, Cursor
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.tables import ProbedTable
from headrace.api.task import LakeTask
from headrace.core.graphs.graph import Graph
from headrace.core.tables.index import Changes
from headrace.core.tables.joins import Input
from headrace.core.tables.writers import task_owner
from headrace.core.tasks.changes import deciding, sources
from headrace.core.tasks.changes.sources import Lake
from headrace.core.tasks.plan import TaskPlan
from headrace.core.tasks.slot_outcomes import Run
from headrace.local.home import NAMESPACE
from headrace.local.invocations import Definition
from headrace.local.running import Machine
from headrace.sql import ranges
from headrace.store.database import Database
from headrace.store.tables import asking
from headrace.store.tables.asking import Position


class Partitions:
    """The task's `status.changes` is kept in a file."""

    def __init__(self, machine: Machine, database: Database, definition: Definition) -> None:
        self._machine, self._database, self._definition = machine, database, definition
        self._task = task = definition.task()
        self._file = machine.home.path / "tasks" / f"{task.metadata.name}.json"
        stored: Json = json.loads(self._file.read_bytes()) if self._file.exists() else {}
        state = self.state = task.status.changes = parse(ChangesStatus, stored)
        unfinished = {*ranges.unpack(state.failed), *(it.partition for it in state.active)}
        state.queued, state.active = ranges.pack(ranges.unpack(state.queued) | unfinished), []
        state.generation = -1  # any file may have been edited

    async def _inputs(self, task: LakeTask) -> list[tuple[Input, Cursor]]:
        found = []
        for source in sources.sources_of(task):
            answer = await self._machine.lakes.probe(
                source.place, [ProbedTable(name=source.name, partitions=True)]
            )
            old, connection = source.cursor_in(self.state), source.place.connection
            known = old.model_dump(include={"lake", "version", "number"}) if old else {}
            position, owner = (
                Position(connection, source.name, **known),
                task_owner(task.metadata.name),
            )
            table, changes = self._database.transact(asking.since, NAMESPACE, position, owner)
            if not table or table.present is None:
                raise Invalid(
                    [Problem("spec.triggerSpec.tables", answer.problem or f"{source.name} cannot be read")]
                )
            changes = changes or Changes(True, ranges.unpack(table.present))
            found.append((Input(source.entry, table, changes), source.cursor_at(table)))
        return found

    async def due(self) -> AsyncIterator[tuple[WorkflowInvocation, Graph]]:
        """Yield each run that is due. The caller takes it to its end before it asks for the next."""
        task, runs = self._task, list[Run]()
        trigger = task.spec.trigger_spec.model_copy(
            update={"max_parallel": 1, "disabled": False, "start_time": None}
        )
        task = task.model_copy(update={"spec": task.spec.model_copy(update={"trigger_spec": trigger})})
        lake = Lake(await self._inputs(task), room=1, is_saved=True)
        while True:
            plan = TaskPlan(task.status.model_copy(deep=True), datetime.now(UTC))
            if problems := deciding.plan_changes(plan, task, runs, lake, is_sound=True):
                raise Invalid(problems)
            assert plan.status.changes
            task, self.state, runs = task.model_copy(update={"status": plan.status}), plan.status.changes, []
            self._file.parent.mkdir(exist_ok=True)
            (draft := self._file.with_suffix(".new")).write_text(json.dumps(self.state.to_json()))
            draft.replace(self._file)
            if not self.state.active or self._machine.is_cancelled:
                return
            for invocation, graph in map(self._definition.compiled, plan.create):
                yield invocation, graph
                assert invocation.spec.cause
                runs.append(Run(invocation.metadata, invocation.spec.cause, invocation.status))
