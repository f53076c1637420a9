"""Says which actions leave nothing behind in DuckDB, and which of those may share a commit."""

from __future__ import annotations

import re

from headrace.sql.model import Json

MOST_IN_A_COMMIT = 32
# A query can change its session or its instance only through functions like these.
_WITH_EFFECTS = re.compile(
    r"\b(setseed|(en|dis)able_\w+|\w+_logs?|(force_)?checkpoint|(ducklake|postgres|pg|iceberg)_\w+|set_\w+"
    r'|query|json_execute\w+)"?\s*\(',
    re.IGNORECASE,
)


def only_queries(request: Json) -> bool:
    """Return whether an action has no statement that could change anything for a later session."""
    body = request["body"]
    parts = (body, body.get("incremental", {}))
    return not (
        request["kind"] == "maintenance"
        or body.get("type") == "OPERATIONS"
        or any(it.get(key) for it in parts for key in ("preOperations", "postOperations"))
        or _has_effects(body)
    )


def _has_effects(value: object) -> bool:
    if isinstance(value, (dict, list)):
        return any(map(_has_effects, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(_WITH_EFFECTS.search(value))


def may_share_commit(request: Json) -> bool:
    """Return whether an action writes nothing but its own table, so that its part of a commit is known."""
    body = request["body"]
    return (
        request["kind"] == "sql"
        and body["type"] in ("TABLE", "VIEW", "INCREMENTAL", "ASSERTION")
        and not body.get("keepView")
        and str(request["target"]).isascii()  # PostgreSQL may put other letters in lower case in its own way
        and only_queries(request)
    )
