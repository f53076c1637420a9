"""Names the partitions of a table as triggers see them.

A table may be divided by several columns. If one of them is a date or a time, it alone names the partition.
Otherwise all their values do, with `/` between them. Buckets never count.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from headrace.sql import ranges
from headrace.sql.engine import Columns, Engine
from headrace.sql.layout import GRAINS, Partition, is_time
from headrace.sql.writes import parts

NULL = "null"
WHOLE = ""  # the one partition of a table that has none
_LENGTHS = {"year": 4, "month": 7, "day": 10, "hour": 13}
_MOST_LISTED = 1000  # a longer filter costs more than it saves


@dataclass(frozen=True)
class Scheme:
    engine: Engine
    fields: tuple[Partition, ...]
    types: tuple[str, ...]

    @classmethod
    def of(cls, engine: Engine, partitions: list[Partition], columns: Columns) -> "Scheme":
        types = {name.lower(): type_ for name, type_ in columns.items()}
        fields = [it for it in partitions if it.column.lower() in types and it.transform != "bucket"]
        if times := [it for it in fields if is_time(types[it.column.lower()])]:
            finest = (*GRAINS, "identity").index
            fields = [
                max((it for it in times if it.column == times[0].column), key=lambda it: finest(it.transform))
            ]
        if [(it.transform, types[it.column.lower()]) for it in fields] == [("day", "DATE")]:
            fields = [Partition(fields[0].column)]
        return cls(engine, tuple(fields), tuple(types[it.column.lower()] for it in fields))

    def __str__(self) -> str:
        return ", ".join(map(str, self.fields)).lower()

    @property
    def value(self) -> str:
        """Return SQL for the partition of a row."""
        texts = (f"COALESCE({self._text(it)}, '{NULL}')" for it in self.fields)
        return " || '/' || ".join(texts) or f"'{WHOLE}'"

    def _text(self, field: Partition) -> str:
        column = self.engine.quote(field.column)
        if field.transform == "identity":
            return f"CAST({column} AS VARCHAR)"
        pattern = "%Y-%m-%dT%H:00:00Z" if field.transform == "hour" else "%Y-%m-%d"
        return f"strftime(date_trunc('{field.transform}', CAST({column} AS TIMESTAMP)), '{pattern}')"

    def among(self, values: Collection[str] | None) -> str:
        """Return a condition on `existing` that holds in these partitions, and perhaps in others too."""
        if values is None or len(self.fields) != 1 or len(values) > _MOST_LISTED:
            return "TRUE"
        field, known = self.fields[0], [it for it in values if it != NULL]
        if field.transform != "identity":
            if not all(ranges.order(it)[0] in ("day", "hour") for it in known):
                return "TRUE"
            known = [it[: _LENGTHS[field.transform]].replace("T", " ") for it in known]
        elif NULL in values and self.types[0] == "VARCHAR":
            known.append(NULL)
        return parts.is_among(self.engine, field, self.types[0], [*known, *[None] * (NULL in values)])


def period(transform: str, start: datetime) -> str:
    """Return the partition that begins at this time."""
    return f"{start.date().isoformat()}" + f"T{start.hour:02}:00:00Z" * (transform == "hour")
