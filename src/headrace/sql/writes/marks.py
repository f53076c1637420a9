"""Marks let an attempt see that an earlier one has already committed its write.

A mark is text that holds an action's run key, and that is stored in the same commit as the rows.
A commit may carry the marks of several actions, one on each line.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence

from headrace.sql.model import Json

BY = "by"  # in a DuckLake commit's output, the run that made it
TABLE = "table"  # under BY in a commit that several actions share, the one table that this action writes
ICEBERG_BY = "headrace-by"  # the same in an Iceberg snapshot's summary
EXPIRED = "headrace.expired-runs"  # an Iceberg table's property, with digests of its expired marks


def run_keys(request: Json) -> list[str]:
    """Return the key that this attempt writes under, and then the others that may mark the same write."""
    return [request["run_key"], *request.get("earlier_keys", ())]


def pack(marks: Iterable[str]) -> str:
    return "\n".join(map(_line, marks))


def carries(packed: str | None, mark: str) -> bool:
    return _line(mark) in (packed or "").split("\n")


def digest(mark: str) -> str:
    return hashlib.sha256(_line(mark).encode()).hexdigest()[:16]


def _line(mark: str) -> str:
    return mark.replace("\n", "\\n")


def ducklake_commit(outputs: Mapping[str, Json]) -> list[str]:
    """Return a DuckLake commit's message and extra info, given each mark's output. Their lines correspond."""
    return ["\n".join(map(json.dumps, outputs.values())), pack(outputs)]


def ducklake_output(commits: Iterable[tuple[str, str]], marks: Sequence[str]) -> Json | None:
    """Return the output that one of these commits recorded for one of these marks, if any did."""
    for message, packed in commits:
        for output, line in zip(message.split("\n"), packed.split("\n"), strict=True):
            if line in map(_line, marks):
                return {key: it for key, it in json.loads(output).items() if key != BY} | {
                    "alreadyWritten": True
                }
    return None


def ducklake_authors(message: str | None, packed: str | None) -> dict[str, Json]:
    """Return what each mark's output says of its run, by the mark's line.

    Other programs' commits have any message.
    """
    pairs = zip((packed or "").split("\n"), (message or "").split("\n"), strict=False)
    try:
        return {line: dict(json.loads(output).get(BY, {})) for line, output in pairs}
    except (ValueError, TypeError, AttributeError):
        return {}


def own_tables(authors: Mapping[str, Json], marks: Sequence[str]) -> list[str]:
    """Return the table that the action with these marks wrote, if it shared this commit with others."""
    return [by[TABLE] for it in marks if TABLE in (by := authors.get(_line(it), {}))]


def ducklake_author(authors: Mapping[str, Json], table: str) -> Json | None:
    """Return the run that a commit names as a table's writer."""
    own = (it for it in authors.values() if it.get(TABLE, table) == table)
    return author_in(json.dumps(next(own, None)))


def author_in(text: str | None) -> Json | None:
    """Read the JSON that names a commit's run."""
    try:
        by = {"file": ""} | json.loads(text or "")
        return {key: str(by[key])[:2048] for key in ("run", "action", "owner", "file")}
    except (ValueError, LookupError, TypeError):
        return None
