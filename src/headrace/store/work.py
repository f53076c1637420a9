"""Saves and loads the attempts that run on workers."""

import json
import time
from collections.abc import Iterable, Mapping

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from headrace.api.base import Json
from headrace.core.work.state import Work
from headrace.store import files
from headrace.store.database import insert_new
from headrace.store.schema import COUNTER_NAMES, WORK, WORK_CONFIGURATIONS

_SAVE = update(WORK).where(WORK.c.id == bindparam("work_id"))
# Building a statement costs more than running it, and each step of a run needs these.
_ADD, _ADD_CONFIGURATION = insert(WORK).returning(WORK.c.id), insert(WORK_CONFIGURATIONS)
_DROP_CONFIGURATION = delete(WORK_CONFIGURATIONS).where(WORK_CONFIGURATIONS.c.id == bindparam("work_id"))
_STATES = select(WORK.c.id, WORK.c.state).order_by(WORK.c.id)
_NAMED = _STATES.where(WORK.c.uid == bindparam("uid"), WORK.c.name == bindparam("name"))


def is_active(work: Work) -> bool:
    return work.is_open or bool(work.leases())


def _row(work: Work) -> Json:
    state = json.dumps(work.model_dump(mode="json", exclude_defaults=True))
    return {
        "active": is_active(work),
        "has_counters": bool(work.tentative()),
        "saved": time.time(),
        "state": state,
    }


def _select(connection: Connection, condition: ColumnElement[bool]) -> list[Work]:
    return _parsed(connection.execute(_STATES.where(condition)))


def _parsed(rows: Iterable[Row[int, str]]) -> list[Work]:
    return [Work.model_validate(json.loads(state) | {"id": identity}) for identity, state in rows]


def add(connection: Connection, work: Work, configuration: str) -> Work:
    row = _row(work) | {"uid": work.invocation_uid, "name": work.name}
    identity = connection.execute(_ADD, row).scalar_one()
    if row["active"]:
        connection.execute(_ADD_CONFIGURATION, {"id": identity, "content": configuration})
    return work.model_copy(update={"id": identity}, deep=True)


def save(
    connection: Connection,
    work: Work,
    names: Mapping[int, str] | None = None,
    log: files.Deflated | None = None,
) -> None:
    connection.execute(_SAVE, _row(work) | {"work_id": work.id})
    if not is_active(work):
        connection.execute(_DROP_CONFIGURATION, {"work_id": work.id})
    rows = [{"uid": work.invocation_uid, "short_id": it, "key": key} for it, key in (names or {}).items()]
    insert_new(connection, COUNTER_NAMES, rows)
    if log is not None:
        files.append_log(connection, work.namespace, work.name, work.invocation_uid, log)


def save_all(connection: Connection, works: Iterable[Work]) -> None:
    """Save work that is still active."""
    connection.execute(_SAVE, [_row(it) | {"work_id": it.id} for it in works])


def named(connection: Connection, uid: str, name: str) -> Work | None:
    return next(iter(_parsed(connection.execute(_NAMED, {"uid": uid, "name": name}))), None)


def with_id(connection: Connection, identity: int) -> Work | None:
    return next(iter(_select(connection, WORK.c.id == identity)), None)


def active(connection: Connection) -> list[Work]:
    return _select(connection, WORK.c.active.is_(True))


def of_run(connection: Connection, uid: str, *, only_counted: bool = False) -> list[Work]:
    ours = WORK.c.uid == uid
    return _select(connection, ours & WORK.c.has_counters if only_counted else ours)


def configuration(connection: Connection, identity: int) -> str:
    return (
        connection.scalar(select(WORK_CONFIGURATIONS.c.content).where(WORK_CONFIGURATIONS.c.id == identity))
        or ""
    )


def short_ids(connection: Connection, uid: str) -> dict[int, str]:
    rows = connection.execute(
        select(COUNTER_NAMES.c.short_id, COUNTER_NAMES.c.key).where(COUNTER_NAMES.c.uid == uid)
    )
    return {row.short_id: row.key for row in rows}
