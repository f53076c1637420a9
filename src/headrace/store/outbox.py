"""Keeps the notifications that are still to be sent."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, select, tuple_, update

from headrace.api.base import Json
from headrace.store.database import insert_new
from headrace.store.schema import OUTBOX, SET_ASIDE

ALERT = ".alert."  # an alert's uid has this after the UID of its task
FIRST_EVENT = 1000  # a run's OpenLineage events are numbered from here, after its notifications


@dataclass(frozen=True)
class Letter:
    uid: str
    number: int
    namespace: str
    name: str
    message: Json
    tries: int
    due: float


def post(connection: Connection, run: Json, messages: list[Json], first: int = 0) -> None:
    """Queue a run's messages.

    A row is kept after it is sent, so messages that are posted twice are sent once.
    """
    about = {key: run[key] for key in ("uid", "namespace", "name")} | {"tries": 0, "due": time.time()}
    insert_new(
        connection,
        OUTBOX,
        [about | {"number": number, "message": json.dumps(it)} for number, it in enumerate(messages, first)],
    )


def numbers_of(connection: Connection, uid: str) -> set[int]:
    return set(connection.scalars(select(OUTBOX.c.number).where(OUTBOX.c.uid == uid)))


def next_letter(
    connection: Connection, without: Collection[tuple[str, int]], without_namespaces: Collection[str]
) -> Letter | None:
    """Return the letter that is due first, even if its time has not come yet."""
    query = select(OUTBOX).where(
        OUTBOX.c.due.is_not(None),
        ~OUTBOX.c.namespace.contains(SET_ASIDE),
        tuple_(OUTBOX.c.uid, OUTBOX.c.number).not_in(without),
        OUTBOX.c.namespace.not_in(without_namespaces),
    )
    row = connection.execute(query.order_by(OUTBOX.c.due).limit(1)).mappings().first()
    return Letter(**{**row, "message": json.loads(row["message"])}) if row else None


def reschedule(connection: Connection, letter: Letter, due: float | None) -> None:
    row = (OUTBOX.c.uid == letter.uid) & (OUTBOX.c.number == letter.number)
    done = {"message": "{}"} if due is None and letter.number >= FIRST_EVENT else {}
    connection.execute(update(OUTBOX).where(row).values(due=due, tries=letter.tries + 1, **done))
