"""What Headrace needs to know of a lake's past, whichever kind of catalog keeps it.

A table's name here is `schema.name`, in lower case.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from headrace.sql.engine import Columns
from headrace.sql.layout import Partition
from headrace.sql.model import Json, Table
from headrace.sql.versions.scheme import Scheme


@dataclass(frozen=True)
class Point:
    """A name at one of its versions. The version of a name that has never been used is empty."""

    version: str = ""
    kind: Literal["TABLE", "VIEW", "ABSENT"] = "ABSENT"
    order: int = 0  # rises with each commit
    time: float | None = None
    by: Json | None = field(default=None, compare=False)  # the run that made it, as its commit says
    view: str = ""  # a view's query
    is_compaction: bool = False
    key: object = field(default=None, compare=False)  # what its own kind of catalog needs to find it again


@dataclass
class Delta:
    """Where the rows of two versions may differ. `gained` and `lost` are queries, or None for no rows."""

    gained: str | None = None
    lost: str | None = None
    # With this, the queries give all rows of the partitions in `within`. Otherwise they give those that
    # the commit added and removed.
    is_whole: bool = True
    within: set[str] | None = None  # the partitions to compare; None for all
    grown: set[str] = field(default_factory=set)  # partitions that certainly changed, and have rows
    added: int | None = None  # None if the queries' rows are to be counted
    removed: int | None = None
    # For a table without partitions, how many rows each query has, where that is known.
    sizes: tuple[int | None, int | None] = None, None


class History(ABC):
    @property
    @abstractmethod
    def lake(self) -> str:
        """Return a name that is the same for every connection to this catalog."""

    @abstractmethod
    def latest(self, names: Iterable[str]) -> dict[str, Point]: ...

    @abstractmethod
    def as_read(self, names: Iterable[str]) -> dict[str, Point]:
        """Return the names' versions as the engine's last statements found them, before they wrote."""

    @abstractmethod
    def written(self, own_marks: list[str]) -> list[tuple[str, Point, Point]]:
        """Return each name that the action with these marks has changed, before and after its commit."""

    @abstractmethod
    def after(self, name: str, version: str, rows: int | None = None) -> list[Point] | None:
        """Return this version and all later ones, or None if the catalog no longer has them.

        `rows` is the number of rows at that version, if it is known.
        """

    @abstractmethod
    def recent(self, name: str, limit: int) -> list[Point]:
        """Return the last versions, oldest first."""

    @abstractmethod
    def around(self, name: str, version: str) -> tuple[Point, Point] | None:
        """Return a version with the one before it, or None if the catalog no longer has them."""

    @abstractmethod
    def rows_at(self, name: str, point: Point) -> str:
        """Return a query for the rows of a version."""

    @abstractmethod
    def count(self, name: str, point: Point) -> int: ...

    @abstractmethod
    def partitions(self, name: str, point: Point) -> list[Partition]: ...

    @abstractmethod
    def delta(self, name: str, before: Point, after: Point, scheme: Scheme) -> Delta | None:
        """Compare consecutive versions with the same columns. Return None if the first has expired."""

    def columns(self, name: str, point: Point) -> Columns | None:
        """Return a version's columns, if they are known without a query."""
        return None

    def functions(self) -> set[str]:
        """Return the names of the macros that the lake holds."""
        return set()


def table_of(name: str) -> Table:
    schema, _, last = name.rpartition(".")
    return Table(last, schema)
