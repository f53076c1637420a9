"""Says which tables an `ON_CHANGE` task follows and writes, and finds cycles among such tasks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from headrace.api.base import Json
from headrace.api.changes import MAX_WRITES, ChangesStatus, Cursor, FollowedTable
from headrace.api.invocation import InvocationState
from headrace.api.meta import SQL_SECRET
from headrace.api.problems import Problem
from headrace.api.tables import WrittenTable
from headrace.api.task import LakeTask
from headrace.api.workflow import Action, Workflow
from headrace.core.graphs.graph import listed_actions
from headrace.core.tables.index import TableState
from headrace.core.tables.joins import Input
from headrace.core.tables.probes import Place
from headrace.core.tasks.new_runs import workflow_of


@dataclass(frozen=True)
class Source:
    entry: FollowedTable
    place: Place

    @property
    def name(self) -> str:
        return self.entry.name.lower()

    def cursor_in(self, state: ChangesStatus | None) -> Cursor | None:
        own = (self.name, self.place.connection)
        return next((it for it in (state.cursors if state else []) if (it.name, it.connection) == own), None)

    def cursor_at(self, table: TableState) -> Cursor:
        """Return the cursor that covers a table as it is now."""
        return Cursor(
            name=self.name,
            connection=self.place.connection,
            lake=table.lake,
            version=table.version or "",
            number=table.number or None,
            partitioning=None if table.kind == "ABSENT" else table.partitioning,
        )


@dataclass
class Lake:
    """What the caller has learned of a task's tables, from the store and from probes."""

    # One for each entry of `tables`, with the cursor that covers it. None while any is not known.
    inputs: list[tuple[Input, Cursor]] | None = None
    waiting: str | None = None  # why they are not known yet
    problems: list[Problem] = field(default_factory=list)
    room: int = 0  # how many more runs the namespace's cap allows
    is_saved: bool = False  # the store holds the task's stored status, so its runs may be created
    # For a restored task: the store's later status, and how the runs that the cluster lacks have ended.
    later: ChangesStatus | None = None
    ended: dict[str, InvocationState] = field(default_factory=dict)


def _actions(workflow: Workflow) -> list[Action]:
    return [action for _, action, _ in listed_actions(workflow, None)]


def sources_of(task: LakeTask) -> list[Source]:
    workflow = workflow_of(task)
    on_lakes = [it for it in _actions(workflow) if it.lake_connection]
    default = workflow.connection or next((it.lake_connection for it in on_lakes), None) or SQL_SECRET
    found = []
    for entry in task.spec.trigger_spec.tables or []:
        connection = entry.connection or default
        action = next((it for it in on_lakes if it.lake_connection == connection), None)
        found.append(Source(entry, Place.of(task.metadata.namespace, connection, workflow, action)))
    return found


def declared_writes(workflow: Workflow) -> list[WrittenTable]:
    """Return the tables that a workflow is sure to write. Its runs may show more."""
    found = []
    for action in (it for it in _actions(workflow) if not it.disabled):
        own, names = action.own_table, action.declared[1]
        if action.data_preparation or (action.sql and action.sql.type in ("TABLE", "INCREMENTAL")):
            names = [".".join(str(own).lower().split(".")[-2:])]
        found += [WrittenTable(name=it, connection=action.lake_connection or "") for it in names]
    return with_writes([], found)


def with_writes(known: list[WrittenTable], more: Iterable[WrittenTable]) -> list[WrittenTable]:
    merged = {(it.name, it.connection): it for it in (*known, *more)}
    return list(merged.values())[:MAX_WRITES]


def is_same_table(written: WrittenTable, cursor: Cursor) -> bool:
    return written.name == cursor.name and (
        written.connection == cursor.connection or written.lake == cursor.lake
    )


def cycle(name: str, state: ChangesStatus, writers_of: Callable[[str], list[Json]]) -> list[Problem]:
    """Return a problem if the task's writes lead, through other tasks, to a table that it follows.

    `writers_of` gives the `ON_CHANGE` tasks that write a table of some name.
    """
    paths, waiting = {name: [name]}, [(name, state.cursors)]
    for reader, cursors in waiting:  # it grows while it is read
        for cursor in cursors:
            for task in writers_of(cursor.name):
                writer, changes = task["metadata"]["name"], task["status"]["changes"]
                writes = (
                    state.writes if writer == name else map(WrittenTable.model_validate, changes["writes"])
                )
                if writer == reader or not any(is_same_table(it, cursor) for it in writes):
                    continue
                if writer == name:
                    ring = " -> ".join([name, *reversed(paths[reader])])
                    message = f"these tasks would trigger each other for ever: {ring}; break the cycle"
                    return [Problem("spec.triggerSpec.tables", message, "Cycle")]
                if writer not in paths:
                    paths[writer] = [*paths[reader], writer]
                    waiting.append((writer, list(map(Cursor.model_validate, changes.get("cursors", [])))))
    return []
