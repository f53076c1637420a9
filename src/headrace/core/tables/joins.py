"""Works out which of a task's partitions exist, and which of them a change to its tables concerns."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache

from headrace.api.changes import FollowedTable, Grain
from headrace.api.problems import Problem
from headrace.api.scalars import parse_duration
from headrace.core.tables.index import Changes, TableState
from headrace.sql import ranges

# AS_IS is the grain of a column that is a partition by itself. Its values need not be times.
_GRAINS = ("HOUR", "AS_IS", "DAY", "WEEK", "MONTH", "YEAR")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d:\d\d)?.*", re.ASCII)
_LAST_YEAR = 9000


@lru_cache(ranges.MAX_PARTITIONS)
def start_of(value: str) -> datetime | None:
    """Return when a partition begins, or None if its value is not a date or a time."""
    try:
        found = _TIME.fullmatch(value)
        start = found and datetime.fromisoformat(found[1] + (found[2] or "")).replace(tzinfo=UTC)
    except ValueError:
        return None
    return start if start and 1 < start.year < _LAST_YEAR else None


def floor(value: str, grain: str) -> str:
    """Return the period of this grain that holds a partition."""
    if grain == "HOUR" or (grain == "AS_IS" and not value.endswith("Z")) or not (start := start_of(value)):
        return value
    day = start.date()
    if grain == "WEEK":
        day -= timedelta(days=day.weekday())
    return (
        day.replace(day=1, month=day.month if grain == "MONTH" else 1).isoformat()
        if grain in ("MONTH", "YEAR")
        else day.isoformat()
    )


def _end_of(value: str, start: datetime, grain: str) -> datetime:
    if grain in ("MONTH", "YEAR"):
        return (start + timedelta(days=31 if grain == "MONTH" else 366)).replace(day=1)
    if grain == "AS_IS" and len(value) > len("2030-01-31"):
        return start + timedelta(seconds=1)
    return start + {"HOUR": timedelta(hours=1), "WEEK": timedelta(weeks=1)}.get(grain, timedelta(days=1))


@dataclass
class Input:
    """A table that a task follows, with what has changed in it since the task's cursor."""

    entry: FollowedTable
    table: TableState
    changes: Changes

    @property
    def is_partitioned(self) -> bool:
        """A table that does not exist yet counts as having partitions, so that every one waits for it."""
        return bool(self.table.partitioning) or self.table.kind == "ABSENT"

    @property
    def grain(self) -> str:
        transform = self.table.partitioning.partition("(")[0].upper()
        return transform if "(" in self.table.partitioning and transform in _GRAINS else "AS_IS"

    @cached_property
    def present(self) -> set[str]:
        return ranges.unpack(self.table.present or [])

    @property
    def removed(self) -> set[str]:
        """Return the partitions that have just lost their rows, and must run so that the results lose
        theirs."""
        return set() if self.entry.ignore_removals else self.changes.emptied - self.present

    @property
    def changed(self) -> set[str]:
        return (self.changes.partitions & self.present) | self.removed


class Join:
    """The tables of a task with `eachPartition`."""

    def __init__(self, inputs: Sequence[Input], grain: Grain | None) -> None:
        self._inputs = inputs
        partitioned = [it for it in inputs if it.is_partitioned]
        self._required = [it for it in partitioned if not it.entry.optional]
        leading = self._required or partitioned
        existing = [it.grain for it in leading if it.table.partitioning]
        self.grain: str = grain or min(existing, key=_GRAINS.index, default="AS_IS")
        # These name the task's partitions. A coarser table only has or lacks the period around one.
        self._leading = [it for it in leading if not self.is_coarser(it)]

    def is_coarser(self, it: Input) -> bool:
        return _GRAINS.index(it.grain) > max(_GRAINS.index(self.grain), 0 if self.grain == "HOUR" else 2)

    def problems(self) -> Iterator[Problem]:
        if not self._leading and not any(it.table.kind == "ABSENT" for it in self._inputs):
            field, message = (
                "eachPartition",
                "none of its tables has partitions; give one a partitionBy, or remove this",
            )
            if any(it.is_partitioned for it in self._inputs):
                field, message = (
                    "partitionGrain",
                    "is finer than the partitions of its tables; choose a longer period",
                )
            yield Problem(f"spec.triggerSpec.{field}", message, "NoPartitions")
        for index, it in enumerate(self._inputs):
            needs_times = it.entry.window or (self.grain not in ("AS_IS", "HOUR") and it in self._leading)
            if needs_times and it.present and not any(map(start_of, it.present)):
                field = f"tables[{index}].window" if it.entry.window else "partitionGrain"
                message = f"the partitions of {it.table.name} are not dates or times; remove this"
                yield Problem(f"spec.triggerSpec.{field}", message, "NoPartitions")

    def key(self, value: str) -> str:
        return floor(value, self.grain)

    def _having(self, it: Input, values: set[str], among: set[str]) -> set[str]:
        """Return those of the task's partitions in which a table has any of these."""
        if self.is_coarser(it):
            return {one for one in among if floor(one, it.grain if it.grain != "AS_IS" else "DAY") in values}
        return among.intersection(map(self.key, values))

    def _complete(self, *, with_removed: bool) -> set[str]:
        def values(it: Input) -> set[str]:
            return it.present | it.removed if with_removed else it.present

        found = {self.key(value) for it in self._leading for value in values(it)}
        for it in self._required:
            found = self._having(it, values(it), found)
        return found

    @cached_property
    def complete(self) -> set[str]:
        """Return the partitions that every required table has."""
        return self._complete(with_removed=False)

    def lacking(self) -> Iterator[tuple[Input, set[str]]]:
        """Yield each table with the partitions that wait for it."""
        begun = {self.key(value) for it in self._leading for value in it.present} - self.complete
        for it in self._required:
            if waiting := begun - self._having(it, it.present, begun):
                yield it, waiting

    def due(self) -> set[str]:
        """Return the partitions that the changes concern, as far as they can run."""
        able = self._complete(with_removed=True) if any(it.removed for it in self._inputs) else self.complete
        due: set[str] = set()
        for it in (it for it in self._inputs if it.changes.changed):
            if not it.is_partitioned:
                due |= self.complete
                continue
            due |= self._having(it, it.changed, able)
            if it.entry.window or self.is_coarser(it):
                due.update(self._overlapping(it, self.complete))
        return due

    def _overlapping(self, it: Input, among: Iterable[str]) -> Iterator[str]:
        """Yield the partitions that overlap one of a table's changed partitions, or its window."""
        window = parse_duration(it.entry.window or "0s")
        starts = ((value, start) for value in it.changed if (start := start_of(value)))
        spans = sorted(
            (start, max(_end_of(value, start, it.grain), start + window)) for value, start in starts
        )
        for value in among:
            if start := start_of(value):
                # A later span never ends sooner, so only the last one that has begun can reach it.
                begun = bisect_left(spans, _end_of(value, start, self.grain), key=lambda span: span[0])
                if begun and spans[begun - 1][1] > start:
                    yield value
