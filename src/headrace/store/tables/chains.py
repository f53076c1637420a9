"""Reads and writes one table's state and its chain of versions."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Table, insert, select, update

from headrace.core.tables.index import Changes, TableState, Version
from headrace.store.database import insert_new
from headrace.store.schema import CONNECTIONS, LAKE_TABLES, VERSIONS

_BATCH = 500


def lake_of(connection: Connection, namespace: str, name: str) -> str | None:
    """Return the lake that a connection was last seen to reach."""
    lake: str | None = connection.scalar(
        select(CONNECTIONS.c.lake).where(CONNECTIONS.c.namespace == namespace, CONNECTIONS.c.name == name)
    )
    return lake


def state_of(text: str, doubted: float | None) -> TableState:
    return TableState.model_validate_json(text).model_copy(update={"doubted": doubted})


def states(
    connection: Connection, namespace: str, lake: str | None, names: Collection[str]
) -> list[TableState]:
    """Return the tables of these names that the index has, in one lake or in all."""
    query = select(LAKE_TABLES.c.state, LAKE_TABLES.c.doubted).where(LAKE_TABLES.c.namespace == namespace)
    query, listed = query if lake is None else query.where(LAKE_TABLES.c.lake == lake), list(names)
    return [
        state_of(*row)
        for start in range(0, len(listed), _BATCH)
        for row in connection.execute(query.where(LAKE_TABLES.c.name.in_(listed[start : start + _BATCH])))
    ]


@dataclass(frozen=True)
class Chain:
    connection: Connection
    namespace: str
    lake: str
    name: str

    def rows_of(self, table: Table) -> ColumnElement[bool]:
        return (
            (table.c.namespace == self.namespace) & (table.c.name == self.name) & (table.c.lake == self.lake)
        )

    @property
    def _key(self) -> dict[str, str]:
        return {"namespace": self.namespace, "name": self.name, "lake": self.lake}

    def locked(self) -> TableState:
        """Return the table's state, which no other transaction can change before this one has ended."""
        query = (
            select(LAKE_TABLES.c.state, LAKE_TABLES.c.doubted)
            .where(self.rows_of(LAKE_TABLES))
            .with_for_update()
        )
        if not (row := self.connection.execute(query).first()):
            empty = TableState(lake=self.lake, name=self.name).model_dump_json(exclude_defaults=True)
            insert_new(self.connection, LAKE_TABLES, [self._key | {"state": empty}])
            row = self.connection.execute(query).one()
        return state_of(*row)

    def save(self, table: TableState) -> None:
        state = table.model_dump_json(exclude_defaults=True, exclude={"doubted"})
        self.connection.execute(
            update(LAKE_TABLES).where(self.rows_of(LAKE_TABLES)).values(state=state, doubted=table.doubted)
        )

    def append(self, versions: Sequence[Version]) -> None:
        rows = [
            self._key | {"number": it.number, "version": it.version, "saved": time.time()} | _columns(it)
            for it in versions
        ]
        if rows:
            self.connection.execute(insert(VERSIONS), rows)

    def rewrite(self, version: Version) -> None:
        own = self.rows_of(VERSIONS) & (VERSIONS.c.number == version.number)
        self.connection.execute(update(VERSIONS).where(own).values(_columns(version)))

    def number_of(self, version: str, likely: int | None = None) -> int | None:
        """Return a version's place. If it has several, that is `likely`, or else the first."""
        numbers = set(
            self.connection.scalars(
                select(VERSIONS.c.number).where(self.rows_of(VERSIONS), VERSIONS.c.version == version)
            )
        )
        return likely if likely in numbers else min(numbers, default=None)

    def __contains__(self, version: object) -> bool:
        return self.number_of(str(version)) is not None

    def after(self, number: int, through: int) -> Iterator[Version]:
        for start in range(number, through, _BATCH):
            span = VERSIONS.c.number.between(start + 1, min(start + _BATCH, through))
            query = select(VERSIONS.c.detail).where(self.rows_of(VERSIONS), span).order_by(VERSIONS.c.number)
            yield from map(Version.model_validate_json, self.connection.scalars(query).all())

    def latest(self, limit: int, before: int | None = None) -> list[Version]:
        """Return the last versions, newest first."""
        query = select(VERSIONS.c.detail).where(self.rows_of(VERSIONS)).order_by(VERSIONS.c.number.desc())
        query = query if before is None else query.where(VERSIONS.c.number < before)
        return list(map(Version.model_validate_json, self.connection.scalars(query.limit(limit))))

    def made_by(self, run: str) -> list[Version]:
        query = select(VERSIONS.c.detail).where(self.rows_of(VERSIONS), VERSIONS.c.run == run)
        return sorted(
            map(Version.model_validate_json, self.connection.scalars(query)), key=lambda it: it.number
        )

    def changes(
        self, table: TableState, version: str, likely: int | None = None, without: str | None = None
    ) -> Changes | None:
        """Return what has changed after a version, or None if the chain does not have that."""
        number = (
            table.number
            if version == table.version and likely in (None, table.number)
            else self.number_of(version, likely)
        )
        return None if number is None else Changes().add(self.after(number, table.number), without=without)


def _columns(version: Version) -> dict[str, str | None]:
    return {
        "run": version.by.run[:253] if version.by else None,
        "detail": version.model_dump_json(exclude_defaults=True),
    }
