"""What an `ON_CHANGE` task follows, and how far it has come."""

from typing import Literal

from pydantic import Field

from headrace.api.base import Model, Status
from headrace.api.meta import Message
from headrace.api.scalars import Duration, Flag, Name, TableName, Time
from headrace.api.tables import WrittenTable

MAX_TABLES = 64
MAX_PARALLEL = 100
MAX_WRITES = 200
WHOLE = "*"  # stands for a partition in a task that has no `eachPartition`

Grain = Literal["DAY", "WEEK", "MONTH", "YEAR"]


class FollowedTable(Model):
    name: TableName
    """As `schema.name`."""
    connection: Name | None = None
    """The Secret of its lake. Default: the workflow's, or that of the first action that has one."""
    window: Duration | None = None
    """A change to one partition also runs the later ones that begin less than this long after it."""
    optional: Flag = False
    """Do not wait for this table, or for its partitions."""
    ignore_removals: Flag = False
    """Run nothing when a partition loses all its rows, as when old days are deleted."""
    poll_interval: Duration | None = None
    """Ask the catalog this often, to see writers outside the namespace. Default: never."""


class Cursor(Status):
    name: str
    """The table."""
    connection: str
    """The connection through which it is followed."""
    lake: str
    """That connection's lake."""
    version: str
    """Each change up to this version has a run, or is queued."""
    number: int | None = None
    """The store's number for that version."""
    partitioning: str | None = None
    """What names the table's partitions. It is absent while the table is."""


class PartitionRun(Status):
    name: str
    """The invocation."""
    partition: str
    """Its partition, or `*`."""
    time: Time
    """When it was decided."""
    reason: Literal["CHANGED", "OUTDATED", "BACKFILL", "BY_HAND"]
    """Why it runs."""
    created: bool = False
    """Whether the invocation has been seen to exist."""


class Outdated(Status):
    definition: str
    """The digest of the definition that wrote them."""
    partitions: list[str]
    """The partitions."""


class Awaited(Status):
    table: str
    """The table that lacks them."""
    count: int
    """How many partitions wait for it."""
    partitions: list[str] = []
    """The latest of them."""


class ChangesStatus(Status):
    sequence: int = 0
    """Rises with each decision."""
    cursors: list[Cursor] = Field([], max_length=MAX_TABLES)
    """How far each table is covered."""
    queued: list[str] = []
    """Changed partitions that wait for a run. Here and below, `FIRST..LAST` is a range."""
    active: list[PartitionRun] = []
    """Unfinished runs."""
    failed: list[str] = []
    """Partitions whose latest run failed or was cancelled."""
    stopped: list[str] = []
    """Those of `failed` that are there only because a backfill was stopped while they ran."""
    outdated: list[Outdated] = []
    """Partitions that an earlier definition wrote."""
    waiting: list[Awaited] = []
    """Partitions that wait for another table."""
    absent: list[str] = []
    """Tables that do not exist. Nothing runs until they do."""
    message: Message | None = None
    """What holds up its next run."""
    definition: str = ""
    """The digest of all in the task that can change rows."""
    shape: str = ""
    """`eachPartition` and `partitionGrain`, as the lists above assume them."""
    generation: int = 0
    """The generation that `definition` is of."""
    writes: list[WrittenTable] = Field([], max_length=MAX_WRITES)
    """The tables that the task writes, by which cycles are found."""
    counted: list[str] = []
    """Finished runs that were started by hand, and whose outcome the lists above hold."""
