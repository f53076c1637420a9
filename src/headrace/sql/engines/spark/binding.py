"""Puts arguments into a statement as literals, for Spark Connect.

Delta's parser takes arguments only in Spark's legacy mode, and in that mode Connect drops those of a query.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from sqlglot.tokenizer_core import TokenType

from headrace.sql.engines.spark.strings import escaped
from headrace.sql.tokens import tokenize

_MARKER = re.compile(r"(?<![\w:)\]`]):(?:(\w+)|`([^`]+)`)")  # and not a cast, a field or a path in JSON


def bound(sql: str, arguments: Mapping[str, Any]) -> str:
    pieces, end = [], 0
    for token in tokenize(sql, "spark") if arguments else ():
        marker = _MARKER.match(sql, token.start) if token.token_type == TokenType.COLON else None
        if marker and (name := marker[1] or marker[2]) in arguments:
            pieces += [sql[end : token.start], _literal(arguments[name])]
            end = marker.end()
    return "".join([*pieces, sql[end:]])


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"ARRAY({', '.join(map(_literal, value))})"
    if isinstance(value, str):
        return f"'{escaped(value)}'"
    if isinstance(value, float):
        return f"CAST('{value!r}' AS DOUBLE)"
    return "NULL" if value is None else f"({value})"
