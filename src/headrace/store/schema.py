"""The tables. A change here needs a migration."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

METADATA = MetaData()

RUNS = Table(
    "runs",
    METADATA,
    Column("uid", Text, primary_key=True),
    Column("namespace", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("task", Text),
    Column("created", Text, nullable=False),  # RFC 3339
    Column("finished", Boolean, nullable=False),
    Column("graph_digest", Text),
    Column("revision", Integer, nullable=False),  # of its units
    Column("saved", Double, nullable=False),  # Unix time
    Column("summary", Text, nullable=False),  # JSON, for lists
    Column("object", LargeBinary, nullable=False),  # deflated JSON, without status.actions
    Index("runs_by_name", "namespace", "name", "created"),
    Index("runs_by_time", "namespace", "created", "uid"),
    Index("runs_by_task", "namespace", "task", "created", "uid"),
    Index("runs_by_age", "saved"),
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
)
