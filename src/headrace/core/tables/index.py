"""Keeps Headrace's index of a table in step with what attempts and probes report.

The index is a chain: a version joins it only after its parent has. A report that arrives early waits. If its
parent never comes, the table is in doubt, and a probe fills the gap.
"""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from headrace.api.base import Status
from headrace.api.table_reports import Author, Description, Kind, Move, Probed, Write
from headrace.sql import ranges

GAP_SECONDS = 3.0  # two attempts that end together may be seen in either order
_MOST_WAITING = 50
_CLOCK_SECONDS = 2.0


class Version(Move):
    number: int = 0  # its place in the chain
    # These were checked when they were reported. Checking again would unpack each range at every read.
    partitions: list[str] = []
    emptied: list[str] = []


class Early(Status):
    write: Write
    received: float


class Claim(Status):
    """An attempt wrote the table in this time, but may not have named its run in the commits."""

    by: Author
    start: float
    end: float

    def covers(self, move: Move) -> bool:
        is_within = (
            move.time is not None and self.start - _CLOCK_SECONDS <= move.time <= self.end + _CLOCK_SECONDS
        )
        return is_within and not move.by


class TableState(Description):
    lake: str
    name: str
    connection: str = ""  # the last one that reached it
    version: str | None = None  # None until anything is known
    number: int = 0
    kind: Kind = "TABLE"
    rows: int | None = None
    partitioning: str = ""
    present: list[str] | None = None  # its partitions; None if they are not known
    written_at: float | None = None
    changed_at: float | None = None
    by: Author | None = None  # of the last version that names its run
    described: int = -1  # the number of the last version that `columns` and `newest` are true of
    early: list[Early] = []
    claims: list[Claim] = []
    doubted: float | None = None  # since when it may have versions that nobody has reported
    problem: str | None = None  # why the last probe could not read it
    alerted: float | None = None  # the time of its newest data when it was last called stale

    @property
    def probe_due(self) -> float | None:
        """Return the time from which the table needs a probe, if it does."""
        times = [self.doubted, *(it.received + GAP_SECONDS for it in self.early)]
        return min((it for it in times if it is not None), default=None)


def note_read(table: TableState, version: str) -> list[Version]:
    """Start the chain of a table that was unknown, at a version that an attempt has seen."""
    if table.version is not None:
        return []
    table.version, table.number = version, table.number + 1
    table.kind, table.present = ("TABLE", None) if version else ("ABSENT", [])
    return [Version(version=version, kind=table.kind, number=table.number)]


def add_write(table: TableState, write: Write, known: Container[str], now: float) -> list[Version]:
    """Take in an attempt's write, and return the versions that have joined the chain."""
    added = note_read(table, write.parent or "")
    if write.version not in known and all(it.write.version != write.version for it in table.early):
        table.early = [*table.early, Early(write=write, received=now)]
        if len(table.early) > _MOST_WAITING:
            table.early, table.doubted = table.early[:_MOST_WAITING], now
    return added + _link_early(table, now)


def add_probed(
    table: TableState, found: Probed, known: Container[str], asked: float, now: float
) -> list[Version]:
    """Take in a probe's answer. `asked` is when the probe began."""
    if problem := found.problem:
        table.problem = problem
        return []
    table.problem, is_new, added = None, table.version is None, []
    for move in found.moves:
        is_listed = move.changed is None or move.is_first_sight
        if is_new or (not is_listed and _follows(table, move)):
            added.append(_link(table, move, now))
    joined = {it.version for it in added}
    if found.version == table.version:
        _describe(table, found)
    is_current = not found.more and (found.version in joined or found.version in known)
    table.early = [
        it
        for it in table.early
        if it.write.version not in joined and not (is_current and it.received < asked)
    ]
    if not is_current:
        table.doubted = table.doubted or now
    elif (table.doubted or 0) <= asked:
        table.doubted, table.claims = None, []
    return added + _link_early(table, now)


def set_present(table: TableState, found: Probed, later: Iterable[Version]) -> None:
    """Take the partitions that a probe listed. `later` are the versions that have joined the chain since."""
    table.kind, table.partitioning, table.present = found.kind, found.partitioning, found.present
    for version in later:
        _move_partitions(table, version)


def _follows(table: TableState, move: Move) -> bool:
    return move.parent == table.version or (table.kind == "ABSENT" and not move.parent)


def _link_early(table: TableState, now: float) -> list[Version]:
    added = []
    while following := next((it for it in table.early if _follows(table, it.write)), None):
        table.early = [it for it in table.early if it is not following]
        added.append(_link(table, following.write, now))
        _describe(table, following.write)
    return added


def _link(table: TableState, move: Move, now: float) -> Version:
    version = Version(**{name: getattr(move, name) for name in Move.model_fields}, number=table.number + 1)
    version.by = version.by or next((it.by for it in table.claims if it.covers(move)), None)
    if move.everything and move.partitioning == table.partitioning:
        version.emptied = ranges.pack(ranges.unpack(table.present or []) - ranges.unpack(move.partitions))
    if move.changed is False and table.described == table.number:
        table.described = version.number
    table.version, table.number, table.rows = move.version, version.number, move.rows
    table.written_at, table.by = move.time or now, version.by or table.by
    if move.changed:
        table.changed_at = table.written_at
    _move_partitions(table, version)
    return version


def _move_partitions(table: TableState, move: Move) -> None:
    """A dropped table keeps its list, so that the one which takes its place shows what is gone."""
    table.kind = move.kind
    if move.kind != "TABLE":
        table.present = table.present or []
        return
    if move.everything or not (move.partitioning or move.changed is None):
        table.present = move.partitions
    elif move.partitioning != table.partitioning or move.changed is None:
        table.present = None
    elif table.present is not None and move.changed:
        present = ranges.unpack(table.present) | ranges.unpack(move.partitions)
        present -= ranges.unpack(move.emptied)
        table.present = ranges.pack(present) if len(present) <= ranges.MAX_PARTITIONS else None
    table.partitioning = move.partitioning


def _describe(table: TableState, found: Description) -> None:
    if found.columns is None:
        return
    table.columns = found.columns
    if found.freshness_column:
        table.freshness_column, table.newest = found.freshness_column, found.newest
    if found.freshness_column or not table.freshness_column:
        table.described = table.number


@dataclass
class Changes:
    """What some versions of a table have changed, taken together."""

    changed: bool = False
    partitions: set[str] = field(default_factory=set)
    emptied: set[str] = field(default_factory=set)
    is_known: bool = True  # false if the rows of one of them were never looked at

    def add(self, moves: Iterable[Move], *, without: str | None = None) -> "Changes":
        """`without` is an owner whose own writes do not count."""
        for move in moves:
            self.is_known &= move.changed is not None and not move.is_first_sight
            if move.changed and not (move.by and move.by.owner == without):
                self.changed = True
                self.partitions |= ranges.unpack(move.partitions)
                self.emptied |= ranges.unpack(move.emptied)
        return self
