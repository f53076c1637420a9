"""A store that has gone back in time is refused."""

import asyncio

import pytest
from sqlalchemy import delete, func, insert, select, update

from headrace.store.database import StoreError, insert_new, upsert
from headrace.store.progress import Progress
from headrace.store.schema import NAMESPACES, PROGRESS, STARTS


def add(connection, token):
    connection.execute(insert(STARTS), {"token": token})


def tokens(connection):
    return connection.scalar(select(func.count()).select_from(STARTS))


@pytest.fixture
def progress(database):
    database.guard(made := Progress(0, accept_loss=False))
    return made


def test_every_commit_that_changes_a_row_is_counted_and_no_other(store, progress):
    row = {"name": "a", "uid": "1", "created": 0}
    changes = [
        lambda it: add(it, "a"),
        lambda it: insert_new(it, STARTS, [{"token": "b"}, {"token": "c"}]),
        lambda it: upsert(it, NAMESPACES, [row]),
        lambda it: it.execute(update(NAMESPACES).values(uid="2").returning(NAMESPACES.c.uid)).all(),
        lambda it: it.execute(delete(NAMESPACES)),
    ]
    for count, change in enumerate(changes, 1):
        store(change)
        store(tokens)
        store(lambda it: it.execute(delete(STARTS).where(STARTS.c.token == "none")))
        assert progress.commits == count
    with pytest.raises(StoreError):
        store(add, "a")
    assert (progress.commits, store(tokens)) == (len(changes), 3)


def test_commits_made_at_once_are_all_counted(database, progress):
    async def load():
        await asyncio.gather(*(database.run(add, str(it)) for it in range(60)))

    asyncio.run(load())
    assert progress.commits == database.transact(lambda it: it.scalar(select(PROGRESS.c.commits))) == 60


@pytest.mark.parametrize("kept", [0, 2])
def test_a_store_that_is_behind_is_neither_read_nor_written_until_the_loss_is_accepted(
    database, store, progress, kept
):
    for token in range(kept):
        store(add, str(token))
    database.guard(Progress(kept + 1, accept_loss=False))
    for work in (tokens, lambda it: add(it, "refused")):
        with pytest.raises(StoreError, match=r"lacks what was written.*store\.acceptLoss=true"):
            store(work)
    database.guard(accepting := Progress(kept + 1, accept_loss=True))
    assert store(tokens) == kept
    database.guard(Progress(accepting.commits, accept_loss=False))
    store(add, "accepted")
    assert store(tokens) == kept + 1
