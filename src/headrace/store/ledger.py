"""Records what each pipeline has done with each version of each file."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    case,
    exists,
    func,
    select,
    tuple_,
    union_all,
    update,
)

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
    # These two are stored as FAILED, and told apart when rows are counted or shown.
    REPLACED = "replaced"  # it failed, and the file has a later version
    DELETED = "deleted"  # it failed, and storage no longer has it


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
    deleted: bool = False

    @property
    def has_started(self) -> bool:
        return self.state in _STARTED or self.round > 0


@dataclass(frozen=True)
class Choice:
    """Says which files to reprocess."""

    states: Collection[State]
    since: float | None = None
    until: float | None = None
    key: str | None = None  # a key or URI, or a glob of either; the ledger leaves it to its caller


def rows_of(pipeline: Key) -> ColumnElement[bool]:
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
        rows_of(pipeline), LEDGER.c.file_id.in_([it for it, _ in rows])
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
    near = rows_of(pipeline) & LEDGER.c.file_id.in_([file_id(it.uri) for it in numbered])
    if not any(it.unverified for it in numbered):  # a file may have a long history
        near &= LEDGER.c.modified > min(it.modified for it in numbered) - 1
    versions, placed = defaultdict[str, dict[str, Sighting]](dict), []
    for entry in entries(connection, near, None):
        versions[entry.sighting.uri][entry.sighting.version] = entry.sighting
    for it, state in sightings:
        known = versions[it.uri]
        placed.append((known.setdefault(it.version, in_sequence(it, known.values())), state))
    return placed


def entries(connection: Connection, condition: ColumnElement[bool], limit: int | None) -> list[Entry]:
    rows = connection.execute(select(LEDGER).where(condition).order_by(LEDGER.c.id).limit(limit))
    return [
        Entry(
            row.id,
            Sighting(row.uri, row.version, row.modified, *json.loads(row.sighting)),
            State(row.state),
            row.round,
            json.loads(row.input_file or "null"),
            row.invocation,
            bool(row.deleted),
        )
        for row in rows
    ]


def in_state(connection: Connection, pipeline: Key, state: State, limit: int, after: int = 0) -> list[Entry]:
    return entries(connection, rows_of(pipeline) & (LEDGER.c.state == state) & (LEDGER.c.id > after), limit)


def is_overtaken(connection: Connection, pipeline: Key, uri: str, version: str) -> bool:
    """Return whether a later version of the file has had a run."""
    later = LEDGER.alias()
    found = exists().where(*_same_file(later), _precedes(LEDGER, later), unindexed(later).in_(_STARTED))
    row = rows_of(pipeline) & (LEDGER.c.file_id == file_id(uri)) & (LEDGER.c.version == version)
    return bool(connection.scalar(select(LEDGER.c.id).where(row, found)))


def has_had_run(connection: Connection, pipeline: Key, uri: str, version: str) -> bool:
    row = rows_of(pipeline) & (LEDGER.c.file_id == file_id(uri)) & (LEDGER.c.version == version)
    return connection.scalar(select(LEDGER.c.state).where(row)) in _STARTED


def has_other_versions(connection: Connection, pipeline: Key, entry: Entry) -> bool:
    others = rows_of(pipeline) & (LEDGER.c.file_id == file_id(entry.sighting.uri)) & (LEDGER.c.id != entry.id)
    return bool(connection.scalar(select(LEDGER.c.id).where(others).limit(1)))


def unindexed(rows: FromClause) -> ColumnElement[str]:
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


_later = LEDGER.alias()
IS_LATEST = ~exists().where(*_same_file(_later), _precedes(LEDGER, _later))
SHOWN_STATE = case(
    (LEDGER.c.state != State.FAILED.value, LEDGER.c.state),
    (~IS_LATEST, State.REPLACED.value),
    (LEDGER.c.deleted.is_(True), State.DELETED.value),
    else_=LEDGER.c.state,
)


def is_shown_as(states: Collection[State]) -> ColumnElement[bool]:
    stored = {State.FAILED if it in (State.REPLACED, State.DELETED) else it for it in states}
    return LEDGER.c.state.in_(sorted(stored)) & SHOWN_STATE.in_(states)


def startable(
    connection: Connection, pipeline: Key, busy: Collection[str], after: int, limit: int
) -> list[Entry]:
    """Return waiting versions whose turn it is: no version of their file runs, and no earlier one waits.

    `busy` has the URIs of the runs that exist, since the ledger learns of a retry only later.
    """
    other = LEDGER.alias()
    state = unindexed(other)
    blocks = (state == State.RUNNING) | ((state == State.WAITING) & _precedes(other, LEDGER))
    waits = rows_of(pipeline) & (LEDGER.c.state == State.WAITING) & (LEDGER.c.id > after)
    free = LEDGER.c.uri.not_in(busy) & ~exists().where(*_same_file(other), blocks)
    return entries(connection, waits & free, limit)


def holders(connection: Connection, pipeline: Key) -> list[str]:
    """Return the names of the runs whose outputs are held."""
    names = select(LEDGER.c.invocation).where(rows_of(pipeline), LEDGER.c.state == State.HELD).distinct()
    return list(connection.scalars(names))


def move_outputs(
    connection: Connection, pipeline: Key, writers: Collection[str], old: State, new: State
) -> int:
    """Move the held or withheld outputs of some runs, and return their number."""
    rows = rows_of(pipeline) & (LEDGER.c.state == old) & LEDGER.c.invocation.in_(writers)
    return connection.execute(update(LEDGER).where(rows).values(state=new.value)).rowcount


def run_state(connection: Connection, pipeline: Key, identity: str, invocation: str) -> State | None:
    """Return how a run on the file with this id ended, if it is the latest run of its version."""
    row = rows_of(pipeline) & (LEDGER.c.file_id == identity) & (LEDGER.c.invocation == invocation)
    state = connection.scalar(select(LEDGER.c.state).where(row))
    return State(state) if state else None


def chosen(connection: Connection, pipeline: Key, choice: Choice, limit: int, after: int) -> list[Entry]:
    """Return a page of the files that fit the choice. Only the latest version of each file is considered."""
    return entries(connection, rows_of(pipeline) & _fits(choice) & (LEDGER.c.id > after), limit)


def named(
    connection: Connection, pipeline: Key, versions: Collection[tuple[str, str]], choice: Choice | None = None
) -> list[Entry]:
    """Return the entries with these URIs and versions. With a choice, return only those that fit it."""
    keys = [(file_id(uri), version) for uri, version in versions]
    files = rows_of(pipeline) & LEDGER.c.file_id.in_([identity for identity, _ in keys])
    ids = connection.scalars(
        select(LEDGER.c.id).where(files, tuple_(LEDGER.c.file_id, LEDGER.c.version).in_(keys))
    )
    rows = LEDGER.c.id.in_(list(ids))
    return entries(connection, rows & _fits(choice) if choice else rows, None)


def _fits(choice: Choice) -> ColumnElement[bool]:
    condition = LEDGER.c.state.in_(choice.states) & IS_LATEST
    if choice.since is not None:
        condition &= LEDGER.c.modified >= choice.since
    if choice.until is not None:
        condition &= LEDGER.c.modified < choice.until
    return condition


def move(connection: Connection, /, entry: Entry, state: State, **changes: Any) -> bool:
    """Give an entry a new state, unless it has changed since it was read. Return whether it was moved."""
    if changes.get("input_file") is not None:
        changes["input_file"] = json.dumps(changes["input_file"])
    moved = update(LEDGER).where(_unchanged(entry)).values(state=state.value, **changes)
    return bool(connection.execute(moved).rowcount)


def _unchanged(entry: Entry) -> ColumnElement[bool]:
    return (LEDGER.c.id == entry.id) & (LEDGER.c.state == entry.state) & (LEDGER.c.round == entry.round)


def record_outcome(connection: Connection, pipeline: Key, file: Json, state: State, invocation: str) -> None:
    """Record a run's state. `file` is from its spec. The row is made if the store has lost it.

    A failure that is recorded again after a restart does not undo the success of its retry.
    """
    add(connection, pipeline, [(Sighting(file["uri"], file["version"], 0), State.RUNNING)])
    row = (
        rows_of(pipeline) & (LEDGER.c.file_id == file_id(file["uri"])) & (LEDGER.c.version == file["version"])
    )
    values = _outcome(state, invocation) | {"round": file.get("round", 0), "input_file": None}
    is_news = (LEDGER.c.round < values["round"]) | (
        (LEDGER.c.round == values["round"]) & (LEDGER.c.state != State.SUCCEEDED)
    )
    connection.execute(update(LEDGER).where(row, is_news).values(values))


def close(connection: Connection, entry: Entry, state: State) -> bool:
    """Record the end of an entry's run, unless the entry has changed since it was read."""
    values = _outcome(state, entry.invocation)
    return bool(connection.execute(update(LEDGER).where(_unchanged(entry)).values(values)).rowcount)


def _outcome(state: State, invocation: str | None) -> dict[str, Any]:
    """Return the columns that a run's state sets. A run that is cancelled mends no earlier failure."""
    values: dict[str, Any] = {"state": state.value, "invocation": invocation}
    if state == State.CANCELLED:
        values["state"] = case((LEDGER.c.failure.is_(None), state.value), else_=State.FAILED.value)
    elif state != State.RUNNING:
        values["failure"] = invocation if state == State.FAILED else None
    return values


def counts(connection: Connection, pipeline: Key) -> dict[State, int]:
    """Count the versions in each state. Only the failed ones are read; an index has the others."""
    others = select(LEDGER.c.state).where(rows_of(pipeline), LEDGER.c.state != State.FAILED)
    failed = select(SHOWN_STATE.label("state")).where(rows_of(pipeline), LEDGER.c.state == State.FAILED)
    groups = (
        select(it.c.state, func.count()).group_by(it.c.state) for it in (others.subquery(), failed.subquery())
    )
    return {State(state): count for state, count in connection.execute(union_all(*groups))}


def was_listed(connection: Connection, pipeline_uid: str, uri: str, since: float) -> bool:
    """Return whether the pipeline has listed this source.

    `since` distinguishes it from an earlier source of the pipeline that had the same URI.
    """
    columns = LISTED_SOURCES.c
    found = select(columns.since).where(columns.pipeline_uid == pipeline_uid, columns.uri == uri)
    return bool(connection.scalar(found) == since)


def mark_listed(connection: Connection, pipeline_uid: str, uri: str, since: float) -> None:
    upsert(connection, LISTED_SOURCES, [{"pipeline_uid": pipeline_uid, "uri": uri, "since": since}])
