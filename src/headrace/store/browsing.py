"""Reads the store for the web UI.

JSON is returned as text, so that parsing it does not hold up the store's thread.
"""

import json
import re
import unicodedata
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, case, func, select

from headrace.api.base import Json
from headrace.core.invocations.execution import WHOLE
from headrace.core.pipelines.file_versions import Sighting
from headrace.pod.marks import file_id
from headrace.store.ledger import SHOWN_STATE, Key, State, is_shown_as, rows_of
from headrace.store.schema import LEDGER, UNITS, WORK

# Until a version has been matched, the run in its row is the one that wrote it.
_OWN_RUN = case((LEDGER.c.state.not_in([State.FOUND, State.HELD, State.WITHHELD]), LEDGER.c.invocation))
_FILE = (
    *(LEDGER.c[name] for name in ("id", "pipeline", "uri", "version", "modified", "round")),
    SHOWN_STATE.label("state"),
    _OWN_RUN.label("invocation"),
)
_LATEST_FIRST = (LEDGER.c.modified.desc(), LEDGER.c.id.desc())


def action_texts(connection: Connection, uids: Collection[str]) -> list[tuple[str, str]]:
    """Return a pair of the run's UID and the status for each action of these runs, in the graph's order."""
    query = select(UNITS.c.uid, UNITS.c.status).where(UNITS.c.uid.in_(uids), UNITS.c.item == WHOLE)
    return [(uid, text) for uid, text in connection.execute(query.order_by(UNITS.c.uid, UNITS.c.position))]


def work_texts(connection: Connection, uid: str) -> list[str]:
    return list(connection.scalars(select(WORK.c.state).where(WORK.c.uid == uid)))


def _rows(connection: Connection, query: Select[Any]) -> list[Json]:
    return [dict(it) for it in connection.execute(query).mappings()]


def files(
    connection: Connection,
    pipeline: Key,
    states: Collection[State],
    text: str,
    before: int | None,
    limit: int,
) -> list[Json]:
    """Return a page of a pipeline's files, newest first, filtered by state and by text in the URI."""
    query = select(*_FILE).where(rows_of(pipeline), is_shown_as(states))
    query = query.where(_uri_contains(text)) if text else query
    query = query.where(LEDGER.c.id < before) if before else query
    return _rows(connection, query.order_by(LEDGER.c.id.desc()).limit(limit))


def _uri_contains(text: str) -> ColumnElement[bool]:
    """Match text in any letter case, and whether or not its accents are composed.

    SQLite knows the case of ASCII letters alone, so other text takes a pattern with each letter's spellings.
    """
    if text.isascii():
        return LEDGER.c.uri.icontains(text, autoescape=True)
    text = unicodedata.normalize("NFC", text)
    spellings = (
        {
            unicodedata.normalize(form, it)
            for it in (letter, letter.lower(), letter.upper())
            for form in ("NFC", "NFD")
        }
        for letter in text
    )
    pattern = "".join(f"(?:{'|'.join(map(re.escape, sorted(it)))})" for it in spellings)
    plain = max(re.findall(r"[ -~]*", text), key=len)  # this spares most rows the pattern, which is slow
    return LEDGER.c.uri.icontains(plain, autoescape=True) & LEDGER.c.uri.regexp_match(pattern)


def versions(connection: Connection, pipeline: Key, uri: str, limit: int) -> tuple[list[Json], int]:
    """Return the latest versions of a file, newest first, and the number of all its versions."""
    ours = rows_of(pipeline) & (LEDGER.c.file_id == file_id(uri))
    latest = select(LEDGER.c.id).where(ours).order_by(*_LATEST_FIRST).limit(limit)
    rows = LEDGER.c.id.in_(list(connection.scalars(latest)))
    total = connection.scalar(select(func.count()).where(ours)) or 0
    return _rows(connection, select(*_FILE).where(rows).order_by(*_LATEST_FIRST)), total


def readers(
    connection: Connection, namespace: str, pipelines: Collection[str], uri: str, key: str
) -> list[Json]:
    """Return the rows that these pipelines have for the version of a file with this key."""
    ours = (LEDGER.c.namespace == namespace) & LEDGER.c.pipeline.in_(pipelines)
    return _rows(
        connection, select(*_FILE).where(ours, LEDGER.c.file_id == file_id(uri), LEDGER.c.version == key)
    )


def written_by(
    connection: Connection, namespace: str, pipelines: Collection[str], runs: Collection[str], limit: int
) -> list[Json]:
    """Return the versions that some runs wrote and these pipelines looked at, newest first."""
    written = (LEDGER.c.namespace == namespace) & LEDGER.c.writer.is_not(None) & LEDGER.c.writer.in_(runs)
    ours = LEDGER.c.pipeline.concat("").in_(pipelines)  # as an expression, so that the writer's index is used
    query = (
        select(LEDGER.c.uri, LEDGER.c.version).where(written, ours).group_by(LEDGER.c.uri, LEDGER.c.version)
    )
    order = (func.max(LEDGER.c.modified).desc(), func.max(LEDGER.c.id).desc())
    return _rows(connection, query.order_by(*order).limit(limit))


def file(connection: Connection, pipeline: Key, identity: int) -> Json | None:
    """Return one whole row of the ledger, which includes what is known about the file."""
    return _whole(connection, rows_of(pipeline) & (LEDGER.c.id == identity))


def version(connection: Connection, pipeline: Key, uri: str, key: str | None) -> Json | None:
    """Return the whole row of the version with this key, or else of the file's latest version."""
    ours = rows_of(pipeline) & (LEDGER.c.file_id == file_id(uri))
    return _whole(connection, ours & (LEDGER.c.version == key) if key else ours)


def _whole(connection: Connection, condition: ColumnElement[bool]) -> Json | None:
    latest = select(LEDGER.c.id).where(condition).order_by(*_LATEST_FIRST).limit(1)
    known = (LEDGER.c[name] for name in ("sighting", "input_file", "writer", "failure", "deleted"))
    found = _rows(connection, select(*_FILE, *known).where(LEDGER.c.id == connection.scalar(latest)))
    return found[0] if found else None


def sighting_of(row: Json) -> Sighting:
    return Sighting(row["uri"], row["version"], row["modified"], *json.loads(row["sighting"]))
