"""Holds the outcomes of tasks' slots, as far as the caller has read them from objects and the store."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from headrace.api.base import Json
from headrace.api.invocation import Cause, InvocationState, InvocationStatus
from headrace.api.meta import Metadata
from headrace.api.problems import Problem
from headrace.api.scalars import format_time
from headrace.api.task import Alert, LakeTask, LatestJob

PAGE = 500  # the most records of a window that are read from the store at once

Window = tuple[str, datetime, datetime]  # a task, and the first and last time of interest


@dataclass(frozen=True)
class Run:
    """Holds what a task needs to know of an invocation that it made."""

    metadata: Metadata
    cause: Cause
    status: InvocationStatus

    @property
    def order(self) -> tuple[datetime, datetime, str]:
        return self.metadata.creation_timestamp, self.cause.time, self.metadata.name

    def is_after(self, job: LatestJob) -> bool:
        """Compare with the run that a task's status names, whose object may be gone."""
        return self.order > (job.create_time, job.cause_time or job.create_time, job.name)


class Record(NamedTuple):
    """Describes the run of a slot.

    With a `start`, the run covers every slot after that time, up to its own.
    """

    slot: datetime
    created: datetime
    state: InvocationState
    start: datetime | None = None

    @property
    def age(self) -> tuple[datetime, bool]:
        """Order runs from old to new. Within one second, the one that failed came before its repeat."""
        return self.created, not has_failed(self.state)

    def to_json(self) -> Json:
        times = {"slot": self.slot, "createTime": self.created, "intervalStart": self.start}
        return {key: format_time(time) for key, time in times.items() if time} | {"state": self.state.value}

    @classmethod
    def from_json(cls, fields: Json) -> "Record":
        time = datetime.fromisoformat
        start = time(fields["intervalStart"]) if "intervalStart" in fields else None
        return cls(time(fields["slot"]), time(fields["createTime"]), InvocationState(fields["state"]), start)

    def covers(self, slot: datetime) -> bool:
        return slot == self.slot or (self.start is not None and self.start < slot < self.slot)

    def supersedes(self, other: "Record") -> bool:
        inside = self.covers(other.slot) and not (self.start and other.start and other.start < self.start)
        return inside and self.age > other.age


def record_of(cause: Cause, created: datetime, state: InvocationState) -> Record | None:
    return Record(cause.slot, created, state, cause.interval_start) if cause.slot else None


def records_of(runs: Iterable[Run]) -> list[Record]:
    records = (record_of(it.cause, it.metadata.creation_timestamp, it.status.state) for it in runs)
    return list(filter(None, records))


def has_failed(state: InvocationState | None) -> bool:
    return state in (InvocationState.FAILED, InvocationState.CANCELLED)


class Timeline:
    """Holds the latest run for each stretch of a task's time.

    It knows nothing after `horizon`, if one is set.
    """

    def __init__(self, records: Iterable[Record], horizon: datetime | None = None) -> None:
        latest = {it.slot: it for it in sorted(records, key=lambda it: (it.slot, it.age))}
        self.records, self._horizon = list[Record](), horizon
        for record in latest.values():
            while record.start and self.records and record.supersedes(self.records[-1]):
                self.records.pop()
            self.records.append(record)

    def knows(self, slot: datetime) -> bool:
        return self._horizon is None or slot <= self._horizon

    def add(self, record: Record) -> None:
        """Add a run that is newer than all the others."""
        place = self._place(record.slot)
        taken = place < len(self.records) and self.records[place].slot == record.slot
        self.records[place : place + taken] = [record]

    def before(self, slot: datetime) -> Record | None:
        return self.records[place - 1] if (place := self._place(slot)) else None

    def at_or_after(self, slot: datetime) -> Record | None:
        return self.records[place] if (place := self._place(slot)) < len(self.records) else None

    def covering(self, slot: datetime) -> Record | None:
        return record if (record := self.at_or_after(slot)) and record.covers(slot) else None

    def state(self, slot: datetime) -> InvocationState | None:
        return record.state if (record := self.covering(slot)) else None

    def _place(self, slot: datetime) -> int:
        return bisect_left(self.records, slot, key=lambda it: it.slot)


@dataclass
class Past:
    """Gives decisions the earlier runs that they need, without doing any I/O.

    A decision that needs the store adds a window to `wanted`. The caller loads that window into `stored`, and
    decides again. It loads the window's first PAGE records, and the nearest record on each side of those.
    """

    tasks: Mapping[str, LakeTask] = field(default_factory=dict)  # the upstream tasks that exist
    live: Mapping[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    problems: list[Problem] = field(default_factory=list)  # the errors in the `after` list
    stale: list[Alert] | None = None  # for the task's tables; None until the store has been asked
    stored: dict[Window, list[Record]] = field(default_factory=dict)
    wanted: set[Window] = field(default_factory=set)
    # An `after` with many slots is searched a page at a time. These hold positions in such searches.
    searched: dict[Window, datetime] = field(default_factory=dict)  # no obstacle lies before this
    stops: dict[Window, datetime] = field(default_factory=dict)  # the page after this has an obstacle
    earlier_stops: Mapping[Window, datetime] = field(default_factory=dict)  # `stops` of the last reconcile

    def timeline(self, window: Window, slots: Iterable[datetime]) -> Timeline | None:
        """Return what is known of a window's slots, or None if the store must be read first.

        The store is not needed if each slot has a run in the cluster that has not failed.
        """
        live = Timeline(self.live[window[0]])
        if all((state := live.state(slot)) and not has_failed(state) for slot in slots):
            return live
        return self.with_stored(window)

    def with_stored(self, window: Window) -> Timeline | None:
        task, first, last = window
        if (stored := self.stored.get(window)) is None:
            self.wanted.add(window)
            return None
        inside = [it.slot for it in stored if first <= it.slot <= last]
        return Timeline([*stored, *self.live[task]], max(inside) if len(inside) >= PAGE else None)
