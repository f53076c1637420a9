"""Finds the actions that write a given table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from headrace.sql.scanning.names import TableName, TableUse

_ANY = "*"


@dataclass(eq=False)
class Users:
    """Holds the actions that use one table. Each set is an integer with a bit for each action's position."""

    creators: int = 0
    changers: int = 0
    readers: int = 0
    namesakes: int = 0
    # If the table is a view, these are the tables that it reads.
    sources: list[TableName] = field(default_factory=list)

    @property
    def writers(self) -> int:
        return self.creators | self.changers


class TableIndex:
    """Finds a table's writers.

    Only a connection knows its default schema and database, so two names may or may not stand for the same
    table. `likely` finds such matches, and `certain` does not.
    """

    def __init__(self, uses: Mapping[int, TableUse]) -> None:
        self._users: dict[TableName, Users] = {}
        self.on_connection: dict[str | None, int] = defaultdict(int)
        for position, use in uses.items():
            bit = 1 << position
            self.on_connection[use.connection] |= bit
            for users in self._entries(use.creates):
                users.creators |= bit
            for users in self._entries(use.changes):
                users.changers |= bit
            for users in self._entries(use.reads & (use.creates | use.changes)):
                users.readers |= bit
            for users in self._entries([use.may_write] if use.may_write else []):
                users.namesakes |= bit
            for view, sources in use.views.items():
                for users in self._entries([view]):
                    users.sources += sorted(sources)

    def _entries(self, tables: Iterable[TableName]) -> list[Users]:
        return [
            self._users.setdefault(key, Users())
            for table in tables
            for key in (table, table._replace(database=_ANY), TableName(_ANY, _ANY, table.name))
        ]

    def certain(self, table: TableName) -> list[Users]:
        databases = (table.database, "") if table.database else (_ANY,)
        return [found for it in databases if (found := self._users.get(table._replace(database=it)))]

    def likely(self, table: TableName) -> list[Users]:
        """Return the closest match that there is, even if a part of its name differs."""
        other_database = self._users.get(table._replace(database=_ANY))
        other_schema = self._users.get(TableName(_ANY, "" if table.schema else _ANY, table.name))
        return self.certain(table) or [it for it in (other_database or other_schema,) if it]
