"""Records what each pipeline has done with each version of each file."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, exists, func, select, update

from headrace.api.base import Json
from headrace.core.pipelines.file_versions import Sighting, in_sequence
from headrace.pod.marks import file_id
from headrace.store.database import insert_new, upsert
from headrace.store.schema import LEDGER, LISTED_SOURCES

Key = tuple[str, str]  # a pipeline's namespace and name


class State(StrEnum):
    UNPROCESSED = "unprocessed"  # it was there before the pipeline, or arrived while that was disabled
    FOUND = "found"
    IGNORED = "ignored"  # it is a folder marker, is excluded, or was gone before it was inspected
    UNREADABLE = "unreadable"  # its key cannot be addressed
    HELD = "held"  # the run that wrote it has not ended
    WITHHELD = "withheld"  # the run that wrote it did not succeed
    UNMATCHED = "unmatched"
    WAITING = "waiting"
    SUPERSEDED = "superseded"  # a later version replaced it before its turn
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


BACKLOG = (State.FOUND, State.HELD, State.WAITING)
_STARTED = (State.RUNNING, State.SUCCEEDED, State.FAILED, State.CANCELLED)


@dataclass(frozen=True)
class Entry:
    id: int
    sighting: Sighting
    state: State
    round: int
    input_file: Json | None
    invocation: str | None  # its latest run or, if it has been held, the run that wrote it

    @property
    def has_started(self) -> bool:
        return self.state in _STARTED or self.round > 0


@dataclass(frozen=True)
class Choice:
    """Says which files to reprocess."""

    states: Collection[State]
    since: float | None = None
    until: float | None = None


def _of(pipeline: Key) -> ColumnElement[bool]:
    return (LEDGER.c.namespace == pipeline[0]) & (LEDGER.c.pipeline == pipeline[1])


def add(connection: Connection, pipeline: Key, sightings: Sequence[tuple[Sighting, State]]) -> int:
    """Add versions as `add_new` does, and return the number that were new."""
    return len(add_new(connection, pipeline, sightings))


def add_new(
    connection: Connection,
    pipeline: Key,
    sightings: Sequence[tuple[Sighting, State]],
    files: Mapping[tuple[str, str], Json] | None = None,
) -> list[tuple[str, State]]:
    """Add versions, and return the URI and state of each that was new. The others stay as they are.

    `files` has the inputFile of each that waits, by URI and version.
    """
    rows = {
        ((identity := file_id(it.uri)), it.version): {
            "namespace": pipeline[0],
            "pipeline": pipeline[1],
            "file_id": identity,
            "version": it.version,
            "uri": it.uri.replace("\0", "%00"),  # PostgreSQL refuses a NUL
            "modified": it.modified,
            "state": state.value,
            "round": 0,
            "sighting": json.dumps([it.version_id, it.given, it.unverified, it.sequence]),
            "input_file": json.dumps(file) if (file := (files or {}).get((it.uri, it.version))) else None,
        }
        for it, state in _sequenced(connection, pipeline, sightings)
    }
    known = select(LEDGER.c.file_id, LEDGER.c.version).where(
        _of(pipeline), LEDGER.c.file_id.in_([it for it, _ in rows])
    )
    for identity, version in connection.execute(known):
        rows.pop((identity, version), None)
    insert_new(connection, LEDGER, list(rows.values()))
    return [(str(it["uri"]), State(str(it["state"]))) for it in rows.values()]


def _sequenced(
    connection: Connection, pipeline: Key, sightings: Sequence[tuple[Sighting, State]]
) -> Sequence[tuple[Sighting, State]]:
    """Give each version that came with a sequence number its place among those of its file."""
    if not (numbered := [it for it, _ in sightings if it.sequence is not None]):
        return sightings
    near = _of(pipeline) & LEDGER.c.file_id.in_([file_id(it.uri) for it in numbered])
    if not any(it.unverified for it in numbered):  # a file may have a long history
        near &= LEDGER.c.modified > min(it.modified for it in numbered) - 1
    versions, placed = defaultdict[str, dict[str, Sighting]](dict), []
    for entry in _entries(connection, near, None):
        versions[entry.sighting.uri][entry.sighting.version] = entry.sighting
    for it, state in sightings:
        known = versions[it.uri]
        placed.append((known.setdefault(it.version, in_sequence(it, known.values())), state))
    return placed


def _entries(connection: Connection, condition: ColumnElement[bool], limit: int | None) -> list[Entry]:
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


def is_overtaken(connection: Connection, pipeline: Key, uri: str, version: str) -> bool:
    """Return whether a later version of the file has had a run."""
    later = LEDGER.alias()
    found = exists().where(*_same_file(later), _precedes(LEDGER, later), _unindexed(later).in_(_STARTED))
    row = _of(pipeline) & (LEDGER.c.file_id == file_id(uri)) & (LEDGER.c.version == version)
    return bool(connection.scalar(select(LEDGER.c.id).where(row, found)))


def has_had_run(connection: Connection, pipeline: Key, uri: str, version: str) -> bool:
    row = _of(pipeline) & (LEDGER.c.file_id == file_id(uri)) & (LEDGER.c.version == version)
    return connection.scalar(select(LEDGER.c.state).where(row)) in _STARTED


def has_other_versions(connection: Connection, pipeline: Key, entry: Entry) -> bool:
    others = _of(pipeline) & (LEDGER.c.file_id == file_id(entry.sighting.uri)) & (LEDGER.c.id != entry.id)
    return bool(connection.scalar(select(LEDGER.c.id).where(others).limit(1)))


def _unindexed(rows: FromClause) -> ColumnElement[str]:
    """Return the state as an expression that no index serves.

    The database then finds rows by their file, and does not scan all the rows of a state.
    """
    return rows.c.state.concat("")


def _same_file(other: FromClause) -> list[ColumnElement[bool]]:
    return [other.c[name] == LEDGER.c[name] for name in ("namespace", "pipeline", "file_id")]


def _precedes(first: FromClause, second: FromClause) -> ColumnElement[bool]:
    return (first.c.modified < second.c.modified) | (
        (first.c.modified == second.c.modified) & (first.c.id < second.c.id)
    )


def startable(
    connection: Connection, pipeline: Key, busy: Collection[str], after: int, limit: int
) -> list[Entry]:
    """Return waiting versions whose turn it is: no version of their file runs, and no earlier one waits.

    `busy` has the URIs of the runs that exist, since the ledger learns of a retry only later.
    """
    other = LEDGER.alias()
    state = _unindexed(other)
    blocks = (state == State.RUNNING) | ((state == State.WAITING) & _precedes(other, LEDGER))
    waits = _of(pipeline) & (LEDGER.c.state == State.WAITING) & (LEDGER.c.id > after)
    free = LEDGER.c.uri.not_in(busy) & ~exists().where(*_same_file(other), blocks)
    return _entries(connection, waits & free, limit)


def holders(connection: Connection, pipeline: Key) -> list[str]:
    """Return the names of the runs whose outputs are held."""
    names = select(LEDGER.c.invocation).where(_of(pipeline), LEDGER.c.state == State.HELD).distinct()
    return list(connection.scalars(names))


def move_outputs(
    connection: Connection, pipeline: Key, writers: Collection[str], old: State, new: State
) -> int:
    """Move the held or withheld outputs of some runs, and return their number."""
    rows = _of(pipeline) & (LEDGER.c.state == old) & LEDGER.c.invocation.in_(writers)
    return connection.execute(update(LEDGER).where(rows).values(state=new.value)).rowcount


def run_state(connection: Connection, pipeline: Key, identity: str, invocation: str) -> State | None:
    """Return how a run on the file with this id ended, if it is the latest run of its version."""
    row = _of(pipeline) & (LEDGER.c.file_id == identity) & (LEDGER.c.invocation == invocation)
    state = connection.scalar(select(LEDGER.c.state).where(row))
    return State(state) if state else None


def chosen(connection: Connection, pipeline: Key, choice: Choice, limit: int, after: int) -> list[Entry]:
    """Return a page of the files that fit the choice. Only the latest version of each file is considered."""
    other = LEDGER.alias()
    condition = (
        _of(pipeline)
        & LEDGER.c.state.in_(choice.states)
        & (LEDGER.c.id > after)
        & ~exists().where(*_same_file(other), _precedes(LEDGER, other))
    )
    if choice.since is not None:
        condition &= LEDGER.c.modified >= choice.since
    if choice.until is not None:
        condition &= LEDGER.c.modified < choice.until
    return _entries(connection, condition, limit)


def move(connection: Connection, /, entry: Entry, state: State, **changes: Any) -> bool:
    """Give an entry a new state, unless it has changed since it was read. Return whether it was moved."""
    if changes.get("input_file") is not None:
        changes["input_file"] = json.dumps(changes["input_file"])
    unchanged = (LEDGER.c.id == entry.id) & (LEDGER.c.state == entry.state) & (LEDGER.c.round == entry.round)
    return bool(
        connection.execute(update(LEDGER).where(unchanged).values(state=state.value, **changes)).rowcount
    )


def record_outcome(connection: Connection, pipeline: Key, file: Json, state: State, invocation: str) -> None:
    """Record a run's state. `file` is from its spec. The row is made if the store has lost it.

    A failure that is recorded again after a restart does not undo the success of its retry.
    """
    add(connection, pipeline, [(Sighting(file["uri"], file["version"], 0), State.RUNNING)])
    row = _of(pipeline) & (LEDGER.c.file_id == file_id(file["uri"])) & (LEDGER.c.version == file["version"])
    values = {
        "state": state.value,
        "round": file.get("round", 0),
        "invocation": invocation,
        "input_file": None,
    }
    is_news = (LEDGER.c.round < values["round"]) | (
        (LEDGER.c.round == values["round"]) & (LEDGER.c.state != State.SUCCEEDED)
    )
    connection.execute(update(LEDGER).where(row, is_news).values(values))


def counts(connection: Connection, pipeline: Key) -> dict[State, int]:
    rows = connection.execute(
        select(LEDGER.c.state, func.count()).where(_of(pipeline)).group_by(LEDGER.c.state)
    )
    return {State(state): count for state, count in rows}


def was_listed(connection: Connection, pipeline_uid: str, uri: str, since: float) -> bool:
    """Return whether the pipeline has listed this source.

    `since` distinguishes it from an earlier source of the pipeline that had the same URI.
    """
    columns = LISTED_SOURCES.c
    found = select(columns.since).where(columns.pipeline_uid == pipeline_uid, columns.uri == uri)
    return bool(connection.scalar(found) == since)


def mark_listed(connection: Connection, pipeline_uid: str, uri: str, since: float) -> None:
    upsert(connection, LISTED_SOURCES, [{"pipeline_uid": pipeline_uid, "uri": uri, "since": since}])
