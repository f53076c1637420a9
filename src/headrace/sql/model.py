"""The words that translation and the engines share."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from headrace.pod.plan import RunnerError

Json = dict[str, Any]

# An engine, as a connection names it: its own dialect.
DIALECTS = {"ducklake": "duckdb", "iceberg": "duckdb", "spark": "spark", "bigquery": "bigquery"}
DEFAULT_ENGINE = "ducklake"
MOST_EXAMINED = 200  # the versions of a table that one probe looks at; the next goes on from there
COLUMNS_LINE, ROW_LINE = "Columns: ", "Row: "  # how the lines begin that a QUERY prints


class Refused(RunnerError):
    """SQL that cannot be read, or cannot be translated faithfully."""


class ConnectionFault(RunnerError):
    """A fault of a connection or of its catalog. The message is to follow the connection's name."""


def untranslatable(construct: str, advice: str = "") -> Refused:
    return Refused(f"cannot translate {construct}" + (f"; {advice}" if advice else ""))


def brief(text: str, limit: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


@dataclass(frozen=True)
class Table:
    name: str
    schema: str | None = None
    database: str | None = None

    @classmethod
    def of(cls, target: Json) -> Table:
        """A name that stands alone may hold the schema and the database too, as a protocol step's id does."""
        table = cls(target["name"], target.get("schema"), target.get("database"))
        parts = table.name.split(".")
        return cls(*reversed(parts)) if str(table) == table.name and len(parts) <= 3 and all(parts) else table

    def __str__(self) -> str:
        return ".".join(part for part in (self.database, self.schema, self.name) if part)


@dataclass
class Result:
    output: Json = field(default_factory=dict)
    job_id: str | None = None
    script: str = ""
    tables: Json | None = None  # the versions that it read and wrote, if it was asked to track them


class SqlFailed(RunnerError):
    """A failure, with how far the action got."""

    def __init__(self, message: str, result: Result) -> None:
        super().__init__(message)
        self.result = result
