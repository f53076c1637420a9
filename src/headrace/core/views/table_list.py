"""Builds the web UI's row for each table, and finds the tasks that write a table or follow it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from headrace.api.base import Json
from headrace.api.changes import ChangesStatus
from headrace.api.problems import parse
from headrace.core.tables import lineage
from headrace.core.tables.index import TableState
from headrace.core.tables.writers import Writer
from headrace.core.tasks.changes import backlog
from headrace.core.views import tables as views
from headrace.sql import ranges


def changes_of(owner: Json) -> Json:
    """Return how far an `ON_CHANGE` task has come. It is empty for any other task, and for a pipeline."""
    is_on_change = "tables" in owner["spec"].get("triggerSpec", {})
    return owner.get("status", {}).get("changes", {}) if is_on_change else {}


def has_partitions(owner: Json) -> bool:
    return bool(owner["spec"].get("triggerSpec", {}).get("eachPartition"))


def failed_partitions(task: Json) -> list[str]:
    """Return those whose last run failed, oldest first."""
    return sorted(backlog.failed_partitions(parse(ChangesStatus, changes_of(task))), key=ranges.order)


def followers(table: TableState, owners: Mapping[str, Json]) -> list[Json]:
    """Return the tasks that run when a table changes."""
    return [
        owner
        for _, owner in sorted(owners.items())
        if any(
            (it["lake"], it["name"]) == (table.lake, table.name)
            for it in changes_of(owner).get("cursors", [])
        )
    ]


class Owners:
    """A namespace's tasks and pipelines, by the names that builds know them by."""

    def __init__(self, owners: Mapping[str, Json]) -> None:
        self._owners, self._backlogs = owners, dict[str, Json]()
        self._declaring = defaultdict[str, list[tuple[str, Json]]](list)
        for key, owner in owners.items():
            for written in changes_of(owner).get("writes", []):
                self._declaring[written["name"]].append((key, written))

    def writing(self, table: TableState, writers: Sequence[Writer]) -> list[Json]:
        """Return those that write a table. That includes a task whose runs have all failed so far."""
        declared = (
            key
            for key, it in self._declaring.get(table.name, [])
            if it.get("lake") == table.lake or it["connection"] == table.connection
        )
        keys = {*(it.build.owner for it in writers if it.exists), *declared}
        return [self._owners[it] for it in sorted(keys)]

    def row(self, table: TableState, writers: Sequence[Writer], now: datetime) -> Json:
        return {
            "name": table.name,
            "connection": table.connection,
            "kind": table.kind,
            "rows": table.rows,
            "written": views.time_view(table.written_at),
            "freshness": views.freshness(table, writers, now),
            "problem": table.problem,
            "isBehind": table.probe_due is not None,
            "writers": [self._writer(it) for it in self.writing(table, writers)],
        }

    def _writer(self, owner: Json) -> Json:
        if (uid := owner["metadata"]["uid"]) not in self._backlogs:
            self._backlogs[uid] = _backlog(changes_of(owner))
        kind = "task" if "triggerSpec" in owner["spec"] else "pipeline"
        named = {"kind": kind, "name": owner["metadata"]["name"], "eachPartition": has_partitions(owner)}
        return named | self._backlogs[uid]


def _backlog(changes: Json) -> Json:
    """Count a task's partitions in each state but the fresh. A task without partitions counts as one."""
    stopped = ranges.count(changes.get("stopped", []))
    waiting = max((it["count"] for it in changes.get("waiting", [])), default=0)
    counts = {
        "failed": ranges.count(changes.get("failed", [])) - stopped,
        "stopped": stopped,
        "outdated": sum(ranges.count(it["partitions"]) for it in changes.get("outdated", [])),
        "waiting": waiting + ranges.count(changes.get("queued", [])),
        "rebuilding": len({it["partition"] for it in changes.get("active", [])}),
    }
    found = {state: count for state, count in counts.items() if count}
    return {"backlog": found, "isWhole": changes.get("shape") == "TABLE"} if found else {}


def rows(
    tables: Iterable[TableState], writers: Iterable[Writer], owners: Mapping[str, Json], now: datetime
) -> list[Json]:
    by_table, known = lineage.by_table(writers), Owners(owners)
    return [known.row(it, by_table.get((it.lake, it.name), []), now) for it in tables]
