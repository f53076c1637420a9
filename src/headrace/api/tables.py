"""Actions that work on a table's versions, and what an action's status says of its tables."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from headrace.api.base import Model, Status
from headrace.api.scalars import Flag, Line, Name, TableName

MAX_PROBED = 5000
MAX_LISTED_TABLES = 100

VersionId = Annotated[str, StringConstraints(max_length=100)]
# What a write does to rows that were there, and so whether making it again is harmless.
How = Literal["REPLACE", "OVERWRITE", "APPEND", "HISTORY", "UNKNOWN"]


class ProbedTable(Model):
    name: TableName
    """As `schema.name`."""
    partitions: Flag = False
    """List its partitions, unless Headrace knows them."""
    freshness_column: Line | None = None
    """Report this column's maximum."""
    since: list[VersionId] = Field([], max_length=1000)
    """Also report what has changed since each of these versions."""
    appends: list[VersionId] = Field([], max_length=1000)
    """Report whether the rows that these versions added are still there."""


class Probe(Model):
    tables: list[ProbedTable] = Field(min_length=1, max_length=MAX_PROBED)
    """The tables to ask about."""
    connection: Name | None = None
    """The Secret of the lake. Default: the workflow's, or headrace-sql."""


class Rollback(Model):
    table: TableName
    """As `schema.name`."""
    to: VersionId
    """A version, as `headrace tables` shows it."""
    connection: Name | None = None
    """The Secret of the lake. Default: the workflow's, or headrace-sql."""


class TableRead(Status):
    name: TableName
    """As `schema.name`, in lower case."""
    version: VersionId | None = None
    """The version that it read."""
    order: int | None = None
    """That version's place among the table's commits."""


class TableWrite(TableRead):
    version: VersionId | None = None
    """The version that it made. A probe finds those of Spark and of containers."""
    how: How = "UNKNOWN"
    """What it does to the rows that were there."""
    changed: bool = True
    """False if it wrote the same rows again."""
    partitions: list[str] | None = None
    """The partitions that changed, if they are few."""
    rows: int | None = None
    """The table's rows afterwards."""
    added: int | None = None
    """The rows that it wrote."""
    removed: int | None = None
    """The rows that it deleted or replaced."""


class UsedTables(Status):
    lake: str | None = None
    """The lake. All connections to one catalog have the same."""
    read: list[TableRead] = Field([], max_length=MAX_LISTED_TABLES)
    """The first 100 tables and views that it read."""
    wrote: list[TableWrite] = Field([], max_length=MAX_LISTED_TABLES)
    """Its first 100 writes."""
    unrecorded: bool | None = None
    """Set if the store was down when it ended, so that a probe must find its writes."""


class WrittenTable(Status):
    name: str
    """As `schema.name`."""
    connection: str
    """The connection through which it is written."""
    lake: str | None = None
    """That connection's lake, once it is known."""
