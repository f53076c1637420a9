"""Describes which tables some SQL reads and writes."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

_DEFAULT_SCHEMAS = ("main", "default")


class TableName(NamedTuple):
    """Holds a table's name in lower case. A part that was left out is empty."""

    database: str
    schema: str
    name: str

    @classmethod
    def of(cls, dotted: str) -> Self:
        """Return the name without a schema that may be the default one, so that both spellings are equal."""
        database, schema, name = cls.as_written(dotted)
        return cls(database, "" if schema in _DEFAULT_SCHEMAS else schema, name)

    @classmethod
    def as_written(cls, dotted: str) -> Self:
        return cls(*["", "", *dotted.lower().split(".")][-3:])

    def __str__(self) -> str:
        return ".".join(filter(None, self))


@dataclass
class TableUse:
    connection: str | None = None
    reads: set[TableName] = field(default_factory=set)
    creates: set[TableName] = field(default_factory=set)
    changes: set[TableName] = field(default_factory=set)
    drops: set[TableName] = field(default_factory=set)  # no reader is better off for waiting for these
    # This maps each view or function that the action creates to the tables that it reads.
    views: dict[TableName, set[TableName]] = field(default_factory=dict)
    # If the action's writes cannot be seen, as with a container, this is its target.
    may_write: TableName | None = None
