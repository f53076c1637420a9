"""A dbt seed's CSV file as a query, with the column types that dbt would infer."""

import csv
import io
import re
from datetime import datetime
from pathlib import Path

from sqlglot import exp
from sqlglot.errors import SqlglotError

from headrace.api.base import Json
from headrace.sql.model import Refused

_DAY = r"\d{4}-\d\d-\d\d"
_TYPES = {
    "BIGINT": r"[-+]?\d{1,18}",
    "DOUBLE": r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?",
    "DATE": _DAY,
    "TIMESTAMPNTZ": rf"{_DAY}[ T]\d\d:\d\d:\d\d(\.\d+)?",
    "TIMESTAMPTZ": rf"{_DAY}T\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)",
    "BOOLEAN": "(?i:true|false)",
}


def seed_query(path: Path, config: Json, dialect: str) -> str:
    header, rows = _read(path, config.get("delimiter") or ",")
    chosen = {name.lower(): type_ for name, type_ in (config.get("column_types") or {}).items()}
    types = []
    for index, name in enumerate(header):
        values = [value for row in rows if (value := row[index]) is not None]
        try:
            declared = chosen.get(name.lower())
            types.append(
                exp.DataType.build(declared, dialect) if declared else exp.DataType.build(_infer(values))
            )
        except SqlglotError:
            raise Refused(f"column_types gives {name} the unknown type {declared}") from None
    slots = [f"c{index}" for index in range(len(header))]
    columns = [
        exp.Cast(this=exp.column(slot), to=type_).as_(name, quoted=True)
        for slot, type_, name in zip(slots, types, header, strict=True)
    ]
    # A first row of text gives even a column of NULLs a type that casts to any other.
    data = [(False, *[""] * len(header)), *((True, *row) for row in rows)]
    for column in columns:
        cast = column.this
        cast.set("this", exp.case().when("listed", cast.this))
    return (
        exp.select(*columns).from_(exp.values(data, "seed", ["listed", *slots])).where("listed").sql(dialect)
    )


def _read(path: Path, delimiter: str) -> tuple[list[str], list[list[str | None]]]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
        lines = [
            line
            for line in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
            if line
        ]
    except OSError as error:
        raise Refused(f"cannot read {path}: {error.strerror}; name the project with --project-dir") from None
    except UnicodeDecodeError:
        raise Refused(f"{path} is not UTF-8; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise Refused(f"{path} is not valid CSV: {error}") from None
    if not lines or not all(lines[0]) or len({name.lower() for name in lines[0]}) < len(lines[0]):
        raise Refused(f"{path} must start with a line that gives each column a name of its own")
    header, *rows = lines
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise Refused(f"{path}: row {number} has {len(row)} values for {len(header)} columns")
    return header, [
        [None if value.strip().lower() in ("", "null") else value for value in row] for row in rows
    ]


def _infer(values: list[str]) -> str:
    for type_, pattern in _TYPES.items():
        if all(re.fullmatch(pattern, value.strip(), re.ASCII) for value in values):
            return type_ if _DAY not in pattern or all(map(_is_time, values)) else "TEXT"
    return "TEXT"


def _is_time(text: str) -> bool:
    try:
        datetime.fromisoformat(text.strip())
    except ValueError:
        return False
    return True
