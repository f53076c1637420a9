"""Writes conditions for the part of a table that a query's rows concern, such as their partitions.

The conditions hold the rows' values as literals, so every engine can skip the files of the other parts.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from headrace.pod.plan import RunnerError
from headrace.sql.engine import Engine
from headrace.sql.layout import Layout, Partition, is_text
from headrace.sql.model import Refused, Table
from headrace.sql.types import row

MAX_PARTITIONS = 10_000
_EARLIEST = "0001-01-01 00"
_LENGTHS = {"year": 4, "month": 7, "day": 10, "hour": 13}  # of a printed time, up to the end of each grain


def overwritable(layout: Layout) -> list[Partition]:
    """Return a layout's partitions. Refuse those that hold rows which a query has nothing to do with."""
    partitions = layout.partitions()
    if not partitions or any(it.buckets for it in partitions):
        raise Refused(
            "INSERT_OVERWRITE needs partitions that are columns, or year(), month(), day() or hour() of a"
            " column; otherwise use replaceWhere"
        )
    return partitions


def touched(engine: Engine, layout: Layout, query: str) -> str:
    """Return a condition on `existing` that is true in the partitions in which the query has rows."""
    typed = list(_with_types(engine, overwritable(layout), query))
    printed = ", ".join(f"{_printed(engine, it)} AS p{index}" for index, (it, _) in enumerate(typed))
    found = engine.rows(
        f"SELECT DISTINCT {printed} FROM (\n{query}\n) AS incoming LIMIT {MAX_PARTITIONS + 1}"
    )
    if len(found) > MAX_PARTITIONS:
        raise RunnerError(
            f"the query has rows in over {MAX_PARTITIONS:,} partitions; make partitionBy coarser"
        )
    groups: defaultdict[tuple[str | None, ...], list[str | None]] = defaultdict(list)
    for *leading, last in (it.values() for it in found):
        groups[tuple(leading)].append(last)
    terms = [
        " AND ".join(
            is_among(engine, *part, values)
            for part, values in zip(typed, [*([it] for it in leading), lasts], strict=True)
        )
        for leading, lasts in groups.items()
    ]
    return f"({' OR '.join(sorted(terms)) or 'FALSE'})"


def bounds(engine: Engine, table: Table, names: list[str], query: str) -> list[str]:
    """Return conditions on `existing` that every row meets which equals one of a query's in these columns.

    With them, a join of the table and the query opens only the files that can have a match.
    """
    stored, given = row(engine.types(f"SELECT * FROM {engine.name(table)}")), row(engine.types(query))
    pairs = ((name, stored.child(name), given.child(name)) for name in names)
    types = {name: one[1].sql for name, one, other in pairs if one and other and one[1] == other[1]}
    if not (types := {name: type_ for name, type_ in types.items() if Partition(name).suits(type_)}):
        return []
    ends = (
        f"CAST({end}({engine.quote(name)}) AS STRING) AS {end}{at}"
        for at, name in enumerate(types)
        for end in ("min", "max")
    )
    (found,) = engine.rows(f"SELECT {', '.join(ends)} FROM (\n{query}\n) AS incoming")
    return [
        f"existing.{engine.quote(name)} {sign} {_literal(engine, found[f'{end}{at}'], type_)}"
        for at, (name, type_) in enumerate(types.items())
        for end, sign in (("min", ">="), ("max", "<="))
    ]


def _literal(engine: Engine, text: str | None, type_: str) -> str:
    return engine.literal(text) if is_text(type_) else f"CAST({engine.literal(text)} AS {type_})"


def _with_types(engine: Engine, partitions: list[Partition], query: str) -> Iterator[tuple[Partition, str]]:
    columns = row(engine.types(query))
    for partition in partitions:
        if not (found := columns.child(partition.column)):
            raise RunnerError(f"the query has no column {partition.column}, which partitionBy names")
        if not partition.suits(type_ := found[1].sql):
            raise RunnerError(
                f"partitionBy {partition} cannot divide a column of type {type_}; cast it in the query"
            )
        yield partition, type_


def _printed(engine: Engine, partition: Partition) -> str:
    text = f"CAST({engine.quote(partition.column)} AS STRING)"
    return f"SUBSTR({text}, 1, {length})" if (length := _LENGTHS.get(partition.transform)) else text


def is_among(engine: Engine, partition: Partition, type_: str, values: list[str | None]) -> str:
    def bound(time: datetime) -> str:
        return _literal(engine, str(time.date() if type_.upper() == "DATE" else time), type_)

    column, present = (
        f"existing.{engine.quote(partition.column)}",
        sorted(it for it in values if it is not None),
    )
    if partition.transform == "identity":
        terms = (
            [f"{column} IN ({', '.join(_literal(engine, it, type_) for it in present)})"] if present else []
        )
    else:
        terms = [
            f"{column} >= {bound(start)}" + (f" AND {column} < {bound(end)}" if end else "")
            for start, end in _spans(partition, present)
        ]
    return f"({' OR '.join(terms + [f'{column} IS NULL'] * (None in values))})"


def _spans(partition: Partition, periods: Iterable[str]) -> list[tuple[datetime, datetime | None]]:
    """Join sorted periods, such as 2030-01, into spans. A span that outlasts the year 9999 has no end."""
    spans: list[tuple[datetime, datetime | None]] = []
    for period in periods:
        try:
            start = datetime.strptime(period + _EARLIEST[len(period) :], "%Y-%m-%d %H")  # noqa: DTZ007
        except ValueError:
            raise RunnerError(f"{partition.column} has a time outside the years 1 to 9999") from None
        first = spans.pop()[0] if spans and spans[-1][1] == start else start
        spans.append((first, _end_of(start, partition.transform)))
    return spans


def _end_of(start: datetime, grain: str) -> datetime | None:
    try:
        if grain == "year":
            return start.replace(year=start.year + 1)
        if grain == "month":
            return (start + timedelta(days=31)).replace(day=1)
        return start + timedelta(hours=24 if grain == "day" else 1)
    except (ValueError, OverflowError):
        return None
