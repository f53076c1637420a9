"""Reads a query's rows from its log. Numbers keep the digits with which they were printed."""

import json
from dataclasses import dataclass
from typing import Any

from headrace.api.base import Json
from headrace.sql.model import COLUMNS_LINE, ROW_LINE

Rows = list[list[Any]]


class Unreadable(Exception):
    pass


class Incomplete(Unreadable):
    """The log was cut, so fewer rows would fit."""


@dataclass(frozen=True)
class Number:
    """Holds a number as it was printed, since a float would lose digits."""

    digits: str


def read(log: bytes, count: int) -> tuple[list[str], Rows]:
    """Return the columns and the rows. Raise Unreadable unless the log has all that the query printed."""
    lines = iter(log.decode(errors="replace").split("\n"))
    try:
        columns = json.loads(
            next(it for it in lines if it.startswith(COLUMNS_LINE)).removeprefix(COLUMNS_LINE)
        )
        printed = [it.removeprefix(ROW_LINE) for it in lines if it.startswith(ROW_LINE)][:count]
        rows = [json.loads(it, parse_float=Number, parse_int=Number) for it in printed]
    except (StopIteration, ValueError):
        raise Unreadable(
            "the rows cannot be read from the pod's log, which is gone or has a secret value masked in it"
        ) from None
    if len(rows) < count:
        raise Incomplete(f"the pod's log has only {len(rows):,} of {count:,} rows")
    return columns, rows


def as_json(value: Any) -> str:
    if isinstance(value, Number):
        return value.digits
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_json(key)}: {as_json(it)}" for key, it in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_json, value)) + "]"
    return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())


def as_cell(value: Any) -> Json | str | None:
    """Return a value for a browser, whose JSON parser would round a number. Text and NULL are unchanged."""
    if value is None or isinstance(value, str):
        return value
    return {"json": as_json(value), "isNumber": isinstance(value, Number)}
