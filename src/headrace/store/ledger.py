"""What each pipeline has done with each version of each file."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, func, select, update

from headrace.api.base import Json
from headrace.core.lake_files import Sighting
from headrace.runners.marks import file_id
from headrace.store.database import insert_new, upsert
from headrace.store.schema import LEDGER, LISTED_SOURCES

Key = tuple[str, str]  # a pipeline's namespace and name


class State(StrEnum):
    UNPROCESSED = "unprocessed"  # there before the pipeline, or arrived while it was disabled
    FOUND = "found"
    IGNORED = "ignored"  # a folder marker, or gone before it was looked at
    UNMATCHED = "unmatched"
    WAITING = "waiting"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Entry:
    id: int
    sighting: Sighting
    state: State
    round: int
    input_file: Json | None
    invocation: str | None


@dataclass(frozen=True)
class Choice:
    """Which files to reprocess."""

    states: Collection[State]
    since: float | None = None
    until: float | None = None


def _of(pipeline: Key) -> ColumnElement[bool]:
    return (LEDGER.c.namespace == pipeline[0]) & (LEDGER.c.pipeline == pipeline[1])


def add(
    connection: Connection,
    pipeline: Key,
    sightings: Sequence[tuple[Sighting, State]],
    files: Mapping[tuple[str, str], Json] | None = None,
) -> int:
    """A version that the ledger has stays as it is. Returns how many were new.

    `files` has the inputFile of each that waits, by URI and version.
    """
    rows = {
        ((identity := file_id(it.uri)), it.version): {
            "namespace": pipeline[0],
            "pipeline": pipeline[1],
            "file_id": identity,
            "version": it.version,
            "uri": it.uri,
            "modified": it.modified,
            "state": state.value,
            "round": 0,
            "sighting": json.dumps([it.version_id, it.given, it.unverified]),
            "input_file": json.dumps(file) if (file := (files or {}).get((it.uri, it.version))) else None,
        }
        for it, state in sightings
    }
    known = select(LEDGER.c.file_id, LEDGER.c.version).where(
        _of(pipeline), LEDGER.c.file_id.in_([it for it, _ in rows])
    )
    for identity, version in connection.execute(known):
        rows.pop((identity, version), None)
    insert_new(connection, LEDGER, list(rows.values()))
    return len(rows)


def _entries(connection: Connection, condition: ColumnElement[bool], limit: int) -> list[Entry]:
    rows = connection.execute(select(LEDGER).where(condition).order_by(LEDGER.c.id).limit(limit))
    return [
        Entry(
            row.id,
            Sighting(row.uri, row.version, row.modified, *json.loads(row.sighting)),
            State(row.state),
            row.round,
            json.loads(row.input_file or "null"),
            row.invocation,
        )
        for row in rows
    ]


def in_state(connection: Connection, pipeline: Key, state: State, limit: int, after: int = 0) -> list[Entry]:
    return _entries(connection, _of(pipeline) & (LEDGER.c.state == state) & (LEDGER.c.id > after), limit)


def chosen(connection: Connection, pipeline: Key, choice: Choice, limit: int, after: int) -> list[Entry]:
    """Only the latest version of each file."""
    other = LEDGER.alias()
    same = [other.c[name] == LEDGER.c[name] for name in ("namespace", "pipeline", "file_id")]
    later = (other.c.modified > LEDGER.c.modified) | (
        (other.c.modified == LEDGER.c.modified) & (other.c.id > LEDGER.c.id)
    )
    condition = (
        _of(pipeline)
        & LEDGER.c.state.in_(choice.states)
        & (LEDGER.c.id > after)
        & ~exists().where(*same, later)
    )
    if choice.since is not None:
        condition &= LEDGER.c.modified >= choice.since
    if choice.until is not None:
        condition &= LEDGER.c.modified < choice.until
    return _entries(connection, condition, limit)


def move(connection: Connection, /, entry: Entry, state: State, **changes: Any) -> bool:
    """Unless something else has moved it since it was read."""
    if changes.get("input_file") is not None:
        changes["input_file"] = json.dumps(changes["input_file"])
    unchanged = (LEDGER.c.id == entry.id) & (LEDGER.c.state == entry.state) & (LEDGER.c.round == entry.round)
    return bool(
        connection.execute(update(LEDGER).where(unchanged).values(state=state.value, **changes)).rowcount
    )


def record_outcome(connection: Connection, pipeline: Key, file: Json, state: State, invocation: str) -> None:
    """`file` is from the invocation's spec. The row is made if the store has lost it."""
    add(connection, pipeline, [(Sighting(file["uri"], file["version"], 0), state)])
    row = _of(pipeline) & (LEDGER.c.file_id == file_id(file["uri"])) & (LEDGER.c.version == file["version"])
    values = {
        "state": state.value,
        "round": file.get("round", 0),
        "invocation": invocation,
        "input_file": None,
    }
    connection.execute(update(LEDGER).where(row, LEDGER.c.round <= values["round"]).values(values))


def counts(connection: Connection, pipeline: Key) -> dict[State, int]:
    rows = connection.execute(
        select(LEDGER.c.state, func.count()).where(_of(pipeline)).group_by(LEDGER.c.state)
    )
    return {State(state): count for state, count in rows}


def was_listed(connection: Connection, pipeline_uid: str, uri: str, since: float) -> bool:
    """`since` tells a source from one of the same URI that the pipeline had before."""
    columns = LISTED_SOURCES.c
    found = select(columns.since).where(columns.pipeline_uid == pipeline_uid, columns.uri == uri)
    return bool(connection.scalar(found) == since)


def mark_listed(connection: Connection, pipeline_uid: str, uri: str, since: float) -> None:
    upsert(connection, LISTED_SOURCES, [{"pipeline_uid": pipeline_uid, "uri": uri, "since": since}])
