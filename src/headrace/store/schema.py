"""Defines the store's tables. A change here needs a migration."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

METADATA = MetaData()
VERSION = "7"  # the latest migration's

SET_ASIDE = "/"  # in a `namespace` column, this separates the name and the UID of a deleted namespace

RUNS = Table(
    "runs",
    METADATA,
    Column("uid", Text, primary_key=True),
    Column("namespace", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("task", Text),  # the name of its task or pipeline
    Column("created", Text, nullable=False),  # RFC 3339
    Column("finished", Boolean, nullable=False),
    Column("graph_digest", Text),
    Column("revision", Integer, nullable=False),  # goes up with each save of the run or its units
    Column("saved", Double, nullable=False),  # Unix time
    Column("summary", Text, nullable=False),  # JSON, for lists
    Column("object", LargeBinary, nullable=False),  # deflated JSON, without status.actions
    Index("runs_by_graph", "graph_digest"),
    Index("runs_by_name", "namespace", "name", "created"),
    Index("runs_by_time", "namespace", "created", "uid"),
    Index("runs_by_task", "namespace", "task", "created", "uid"),
    Index("runs_by_age", "saved"),
)

SLOTS = Table(
    "slots",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("task", Text, primary_key=True),
    Column("slot", Text, primary_key=True),  # RFC 3339, like the next two
    Column("start", Text),  # the start of its interval, if the run was given one
    Column("created", Text, nullable=False),
    Column("state", Text, nullable=False),
    Index("slots_by_state", "namespace", "state", "task", "slot"),
)

# This lists the tasks, pipelines and invocations that users made. A task's slots are kept while its name is
# here.
OWNERS = Table(
    "owners",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("uid", Text, primary_key=True),  # the object's first UID, from before any restore
    Column("seen", Double, nullable=False),
    Index("owners_by_uid", "uid"),
)

NAMESPACES = Table(
    "namespaces",
    METADATA,
    Column("name", Text, primary_key=True),
    Column("uid", Text, nullable=False),
    Column("created", Double, nullable=False),
)

# Each start of the operator adds a row, by which an up-to-date copy of the store can be recognised.
STARTS = Table("starts", METADATA, Column("token", Text, primary_key=True))

# Its one row counts the leader's commits, by which a store that has lost some is recognised.
PROGRESS = Table(
    "progress",
    METADATA,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("commits", BigInteger, nullable=False),
    Column("saved", Double, nullable=False),
)

UNITS = Table(
    "units",
    METADATA,
    Column("uid", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("item", Integer, primary_key=True),  # -1 for the action itself
    Column("status", Text, nullable=False),  # JSON
)

GRAPHS = Table(
    "graphs",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("saved", Double, nullable=False),
    Column("content", LargeBinary, nullable=False),  # deflated
)

LOGS = Table(
    "logs",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("job", Text, primary_key=True),
    Column("uid", Text, nullable=False),  # of the run
    Column("saved", Double, nullable=False),
    Column("content", LargeBinary, nullable=False),  # deflated
    Index("logs_by_age", "saved"),
    Index("logs_by_run", "uid"),
)

# This holds what workers have appended to logs.
LOG_CHUNKS = Table(
    "log_chunks",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("job", Text, primary_key=True),
    Column("stop", BigInteger, primary_key=True),  # `start` and `stop` are offsets in all that was appended
    Column("start", BigInteger, nullable=False),
    Column("content", LargeBinary, nullable=False),  # deflated
)

_WRITTEN = text("writer IS NOT NULL")

# This has one row for each pipeline and file version. Rows are filed under the pipeline's name, so they
# outlast the object.
LEDGER = Table(
    "ledger",
    METADATA,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("namespace", Text, nullable=False),
    Column("pipeline", Text, nullable=False),
    Column("file_id", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("uri", Text, nullable=False),
    Column("modified", Double, nullable=False),
    Column("state", Text, nullable=False),
    Column("round", Integer, nullable=False),  # how often it was reprocessed
    Column("sighting", Text),  # JSON: what an event said
    Column("input_file", Text),  # JSON, while it waits
    Column("invocation", Text),
    Column("writer", Text),  # the run that wrote this version, since a later version replaces its marks
    Column("failure", Text),  # its latest run that failed, until one succeeds
    Column("deleted", Boolean),  # kept only for a version that has failed or may still fail
    Index("ledger_by_file", "namespace", "pipeline", "file_id", "version", unique=True),
    Index("ledger_by_state", "namespace", "pipeline", "state", "id"),
    Index("ledger_by_writer", "namespace", "writer", sqlite_where=_WRITTEN, postgresql_where=_WRITTEN),
)

LISTED_SOURCES = Table(
    "listed_sources",
    METADATA,
    Column("pipeline_uid", Text, primary_key=True),
    Column("uri", Text, primary_key=True),
    Column("since", Double, nullable=False),
)

OUTBOX = Table(
    "outbox",
    METADATA,
    Column("uid", Text, primary_key=True),  # of the run
    Column("number", Integer, primary_key=True),
    Column("namespace", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("message", Text, nullable=False),  # JSON
    Column("tries", Integer, nullable=False),
    Column("due", Double),  # null once it is sent, or given up
    Index("outbox_by_due", "due"),
)

WORK = Table(
    "work",
    METADATA,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("uid", Text, nullable=False),  # of the run
    Column("name", Text, nullable=False),  # of the attempt
    Column("active", Boolean, nullable=False),  # it is open, or a worker still holds a lease
    Column("has_counters", Boolean, nullable=False),
    Column("saved", Double, nullable=False),
    Column("state", Text, nullable=False),  # JSON
    Index("work_by_name", "uid", "name", unique=True),
    Index("work_by_activity", "active", "saved"),
    sqlite_autoincrement=True,  # a lease's id must never be reused
)

WORK_CONFIGURATIONS = Table(
    "work_configurations",
    METADATA,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("content", Text, nullable=False),  # only while the work is active
)

COUNTER_NAMES = Table(
    "counter_names",
    METADATA,
    Column("uid", Text, primary_key=True),
    Column("short_id", BigInteger, primary_key=True),
    Column("key", Text, nullable=False),
)

# A lake's name is what attempts report. The operator cannot read a connection's Secret.
CONNECTIONS = Table(
    "connections",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("lake", Text, nullable=False),
)

LAKE_TABLES = Table(
    "lake_tables",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("lake", Text, primary_key=True),
    Column("doubted", Double),  # since when it may have versions that nobody has reported
    Column("state", Text, nullable=False),  # JSON
)

VERSIONS = Table(
    "versions",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("lake", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("version", Text, nullable=False),
    Column("run", Text),
    Column("saved", Double, nullable=False),
    Column("detail", Text, nullable=False),  # JSON
    Index("versions_by_id", "namespace", "name", "lake", "version"),
    Index("versions_by_run", "namespace", "run"),
)

# This has the last write of each action.
BUILDS = Table(
    "builds",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("owner", Text, primary_key=True),
    Column("key", Text, primary_key=True),  # a digest of the action's target and its connection
    Column("has_freshness", Boolean, nullable=False),
    Column("saved", Double, nullable=False),
    Column("record", Text, nullable=False),  # JSON
)

# This has a copy of each ON_CHANGE task's `status.changes`, from which a restored task goes on.
TRIGGERS = Table(
    "triggers",
    METADATA,
    Column("namespace", Text, primary_key=True),
    Column("task", Text, primary_key=True),
    Column("uid", Text, nullable=False),  # the task's first UID
    Column("sequence", BigInteger, nullable=False),
    Column("state", Text, nullable=False),  # JSON
)
