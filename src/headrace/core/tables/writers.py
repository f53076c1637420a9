"""Compares the last writes of actions with their owners as they are now: who still writes, and how often."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from headrace.api.base import Json
from headrace.api.scalars import format_time, parse_duration
from headrace.core.names import label_value
from headrace.core.tables.builds import Build
from headrace.core.tables.index import TableState


def owner_name(item: Json) -> str:
    """Return the name by which builds and versions know a task or a pipeline."""
    return (
        f"{'task' if 'triggerSpec' in item['spec'] else 'pipeline'}/{label_value(item['metadata']['name'])}"
    )


def task_owner(name: str) -> str:
    """Do the same for a task of this name."""
    return f"task/{label_value(name)}"


def actions_of(owner: Json) -> dict[str, Json] | None:
    """Return a task's or a pipeline's actions by target, or None if they are in a file or a Protocol."""
    spec = owner["spec"]
    if "triggerSpec" not in spec:
        return {it["id"]: it for it in spec["protocol"]["steps"]} if "protocol" in spec else None
    if "workflow" not in spec:
        return {owner["metadata"]["name"]: spec}
    if "actions" not in spec["workflow"]:
        return None
    listed = [*spec["workflow"]["actions"], *spec["workflow"].get("finally", [])]
    parts = ("database", "schema", "name")
    return {
        ".".join(filter(None, map(it["target"].get, parts))): it for it in listed if not it.get("disabled")
    }


@dataclass(frozen=True)
class Writer:
    build: Build
    exists: bool  # its task or pipeline still has the action
    freshness: str | None
    freshness_column: str | None


def writers(builds: Iterable[Build], owners: Mapping[str, Json]) -> list[Writer]:
    """An edit of `freshness` counts at once, since a table that is stale is not being written."""
    found, actions = [], dict[str, dict[str, Json] | None]()
    for build in builds:
        limit, column, exists = build.freshness, build.freshness_column, build.owner in owners
        if exists and build.owner not in actions:
            actions[build.owner] = actions_of(owners[build.owner])
        if exists and (listed := actions[build.owner]) is not None:
            action = listed.get(build.action)
            exists, limit, column = (
                bool(action),
                (action or {}).get("freshness"),
                (action or {}).get("freshnessColumn"),
            )
        found.append(Writer(build, exists, limit if exists or not build.owner else None, column))
    return found


@dataclass(frozen=True)
class Age:
    """How old a table's newest data is, beside the limit for that."""

    table: TableState
    limit: str
    column: str | None

    @property
    def newest(self) -> float | None:
        return self.table.newest if self.column else self.table.changed_at

    @property
    def expires(self) -> float:
        return (
            (self.newest or 0) + parse_duration(self.limit).total_seconds() if self.newest is not None else 0
        )

    @property
    def is_sure(self) -> bool:
        """Return whether the index is up to date for this. Otherwise a probe comes before an alert."""
        table = self.table
        is_measured = table.freshness_column == self.column and table.described == table.number
        return table.probe_due is None and (is_measured or not self.column)

    @property
    def time(self) -> datetime:
        return moment(self.newest or 0)

    def __str__(self) -> str:
        if self.newest is None:
            why = (
                f"it has no date or time in {self.column}" if self.column else "no change to it is on record"
            )
        else:
            what = f"its latest {self.column} is" if self.column else "it last changed at"
            why = f"{what} {format_time(self.time)}, which is over {self.limit} ago"
        return f"{self.table.name} is stale: {why}"


def moment(seconds: float) -> datetime:
    """A table may hold any date, and status only those from 1970 to 8999."""
    return datetime.fromtimestamp(int(min(max(seconds, 0), 2e11)), UTC)
