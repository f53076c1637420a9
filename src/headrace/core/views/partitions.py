"""Works out the state of each of a table's partitions, and divides them into the pages of a calendar.

Where a task with `eachPartition` writes the table, the partitions are that task's, since it rebuilds those.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from headrace.api.base import Json
from headrace.api.changes import WHOLE, FollowedTable
from headrace.core.tables.index import Changes, TableState, Version
from headrace.core.tables.joins import Input, Join, start_of
from headrace.sql import ranges

_LISTED = 200  # on one page, of partitions that fit no calendar
# A page holds the partitions whose names begin alike: a month of hours, a year of days, a century of months.
_PAGE_PREFIX = {"HOUR": 7, "DAY": 4, "WEEK": 4, "MONTH": 2}
_REASONS = {
    "CHANGED": "Its inputs have changed",
    "OUTDATED": "The task has been edited",
    "BACKFILL": "A backfill asked for it",
    "BY_HAND": "It was run by hand",
}


class Cell(NamedTuple):
    state: str
    note: str


_FRESH = Cell("fresh", "It was built from its inputs as they are now")
_FRESH_AND_EMPTY = Cell("fresh", "It was built from its inputs as they are now, and has no rows")
_WRITTEN = Cell("written", "It has rows, but no task says whether they are up to date")


class Calendar:
    def __init__(
        self, table: TableState, task: Json | None, join: Join | None, versions: Sequence[Version] = ()
    ) -> None:
        """`join` holds the task's tables with the changes that it has yet to take in, if they are known.

        `versions` are the table's last, newest first.
        """
        own = Input(FollowedTable(name=table.name), table, Changes())
        self.cells = dict.fromkeys(own.present, _WRITTEN)
        status = task.get("status", {}) if task else {}
        unsettled = _unsettled(status, join)
        if join:
            self.cells = _settled(own, join, unsettled.keys())
            self.cells |= {it: cell for it, cell in _by_hand(versions, join).items() if it in self.cells}
        self.cells |= unsettled
        self.unit = _unit(join.grain if join else own.grain, self.cells)

    def view(self, page: str | None) -> Json:
        """Return the counts of every page, and the partitions of one. The default is the latest."""
        dated, others = defaultdict[str, list[str]](list), list[str]()
        kind, prefix = "hour" if self.unit == "HOUR" else "day", _PAGE_PREFIX.get(self.unit)
        for own_kind, _, name in sorted(map(ranges.order, self.cells)):
            (dated[name[:prefix]] if prefix and own_kind == kind else others).append(name)
        listed = {f"list-{at}": others[at : at + _LISTED] for at in range(0, len(others), _LISTED)}
        pages = dated | listed
        shown = page if page in pages else next(reversed(dated), None) or next(iter(listed), None)
        return {
            "unit": self.unit if shown in dated else "LIST",
            "page": shown,
            "pages": [
                {"key": key, "first": it[0], "last": it[-1], "isList": key in listed}
                | {"counts": Counter(self.cells[name].state for name in it)}
                for key, it in pages.items()
            ],
            "partitions": [{"name": it, **self.cells[it]._asdict()} for it in pages.get(shown or "", [])],
        }


def _settled(own: Input, join: Join, unsettled: Iterable[str]) -> dict[str, Cell]:
    """Return the task's partitions as if all were fresh, with those of the table's that correspond."""
    with_rows, known = set(map(join.key, own.present)), join.complete.union(unsettled)
    are_times = all(any(map(start_of, it)) for it in (with_rows, known))
    is_divided_alike = are_times or not known or not with_rows.isdisjoint(known)
    if join.is_coarser(own) or not is_divided_alike:
        return dict.fromkeys(join.complete, _FRESH)
    built = {it: _FRESH if it in with_rows else _FRESH_AND_EMPTY for it in join.complete}
    return dict.fromkeys(with_rows, _WRITTEN) | built


def _by_hand(versions: Sequence[Version], join: Join) -> dict[str, Cell]:
    """Return the partitions that a run with no owner changed last, such as a rollback."""
    cells = dict[str, Cell]()
    if not any(it.by and not it.by.owner for it in versions):
        return cells
    for version in (it for it in reversed(versions) if it.changed and not it.is_first_sight):
        changed = map(join.key, ranges.unpack(version.partitions) | ranges.unpack(version.emptied))
        if version.by and not version.by.owner:
            note = f"The run {version.by.run} changed it last, and not the task"
            cells.update(dict.fromkeys(changed, Cell("written", note)))
        else:
            for partition in changed:
                cells.pop(partition, None)
    return cells


def _unsettled(status: Json, join: Join | None) -> dict[str, Cell]:
    """Return the partitions that are not fresh. Where several states hold, the later one here counts."""
    changes, cells = status.get("changes", {}), dict[str, Cell]()

    def mark(partitions: Iterable[str], state: str, note: str) -> None:
        cells.update(dict.fromkeys(partitions, Cell(state, note)))

    for group in changes.get("outdated", []):
        mark(ranges.unpack(group["partitions"]), "outdated", "An earlier definition of the task wrote it")
    asked = status.get("backfill", {}).get("partitions", [])
    mark(ranges.unpack(asked), "waiting", "It waits for its turn in the backfill")
    due = ranges.unpack(changes.get("queued", [])) | (join.due() if join else set())
    mark(due, "waiting", "Its inputs have changed, and it waits for a run")
    # Status names only the latest of those that wait for a table.
    lacking = [(it["table"], ranges.unpack(it.get("partitions", []))) for it in changes.get("waiting", [])]
    for table, partitions in (
        [(it.table.name, waiting) for it, waiting in join.lacking()] if join else lacking
    ):
        mark(partitions, "waiting", f"It waits for {table}, which lacks this partition")
    mark(ranges.unpack(changes.get("failed", [])), "failed", "Its last run failed or was cancelled")
    mark(ranges.unpack(changes.get("stopped", [])), "stopped", "Its backfill was stopped during its run")
    for run in changes.get("active", []):
        mark([run["partition"]], "rebuilding", _REASONS[run["reason"]])
    if changes.get("shape") == "TABLE":  # the task has only just been given partitions
        cells.pop(WHOLE, None)
    return cells


def _unit(grain: str, cells: Mapping[str, Cell]) -> str:
    """Return the span of time that one partition is. A column's own values count by what half of them are."""
    if grain != "AS_IS":
        return grain
    kinds = Counter(ranges.order(it)[0] for it in cells)
    return next((it.upper() for it in ("day", "hour") if 2 * kinds[it] >= len(cells)), "LIST")
