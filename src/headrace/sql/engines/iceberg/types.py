"""Chooses, for each of DuckDB's types that Iceberg lacks, one that holds all its values."""

from __future__ import annotations

import re

from headrace.pod.plan import RunnerError
from headrace.sql.engine import Columns
from headrace.sql.model import Json

# What DuckDB calls the commonest of Iceberg's types.
_READ_AS = {
    "boolean": "BOOLEAN",
    "int": "INTEGER",
    "long": "BIGINT",
    "float": "FLOAT",
    "double": "DOUBLE",
    "string": "VARCHAR",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "timestamptz": "TIMESTAMP WITH TIME ZONE",
}
_WIDER = {
    r"U?TINYINT|U?SMALLINT": "INTEGER",
    r"UINTEGER": "BIGINT",
    r"UBIGINT": "DECIMAL(20, 0)",
    r"JSON|ENUM ?\((?:'(?:[^']|'')*'(?:, *)?)*\)": "VARCHAR",
    r"TIMESTAMP_M?S": "TIMESTAMP",
}
_REFUSED = {
    "INTERVAL": "store its seconds, as epoch(...) gives them",
    "TIMESTAMP_NS": "cast it to TIMESTAMP, or store epoch_ns(...)",
    "TIME_NS|TIMETZ|TIME WITH TIME ZONE|BIT|BIGNUM|VARIANT": "cast it to text",
}
_QUOTED = r'"(?:[^"]|"")*"'
_END = r"(?=\s*(?:[,)\[]|$)|\s+NOT\b)"  # a field's name has its type after it instead


def storable(text: str) -> str:
    """Rewrite a type, or a list of columns with their types. A type with no counterpart stays."""
    for narrow, wide in _WIDER.items():
        text = _outside_names(rf"\b(?:{narrow}){_END}", wide, text)
    return _outside_names(r"\[\d+\]", "[]", text)


def refuse_unstorable(text: str) -> None:
    for types, remedy in _REFUSED.items():
        if found := re.search(rf"\b({types}){_END}", re.sub(_QUOTED, "name", text), re.IGNORECASE):
            raise RunnerError(f"Iceberg cannot store the type {found[1]}; {remedy}")


def _outside_names(pattern: str, replacement: str, text: str) -> str:
    return re.sub(f"({_QUOTED})|{pattern}", lambda it: it[1] or replacement, text, flags=re.IGNORECASE)


def plain_columns(schema: Json) -> Columns | None:
    """Return an Iceberg schema's columns in DuckDB's types, or None if only DuckDB can say what one is."""
    columns = {}
    for field in schema["fields"]:
        type_ = str(field["type"]).replace(" ", "")
        if not (known := type_.upper() if type_.startswith("decimal(") else _READ_AS.get(type_)):
            return None
        columns[field["name"]] = known
    return columns
