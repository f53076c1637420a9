"""How several waiting workers divide the actions that may share a commit."""

import asyncio
from contextlib import closing

import pytest

from headrace.api.dataflow import LeaseRequest
from headrace.core.work.state import Work, divide
from headrace.operator.workers.board import Board
from headrace.server.work import Caller
from headrace.store.database import Database
from tests.support.waiting import wall_clock


async def leased(board, count, seconds_each, *, shares):
    """Return how many of the actions each of four workers gets."""
    extras = {"together": 32, "secondsEach": seconds_each, "waitSeconds": 30}
    requests = [{"workerId": f"w{it}", "unifiedWorkerRequest": extras} for it in range(4)]
    asking = [
        asyncio.create_task(board.lease(Caller("ns", "pool"), LeaseRequest.model_validate(it), lambda: True))
        for it in requests
    ]
    place = {"namespace": "ns", "invocation": "run", "invocation_uid": "uid", "pool": "pool", "workers": 4}
    works = [
        Work(name=f"a{it}", unit=(it, 0), step="a", created=0, shares=shares, **place) for it in range(count)
    ]
    for work in works:
        divide(work, None, 0)
    with board.stepping("uid"):
        for work in works:
            await board.submit(work, "{}")
    sizes = []
    for answer in asyncio.as_completed(asking, timeout=20):
        sizes.append(len(await answer))
        if sum(sizes) == count:
            break
    assert [len(it.leases()) for it in board.active()] == [1] * count
    return sorted(sizes)


@pytest.mark.parametrize(
    ("count", "seconds_each", "shares", "sizes"),
    [
        (20, 0.05, True, [20]),
        (20, 0.125, True, [8, 12]),
        (20, 1, True, [5, 5, 5, 5]),
        (3, 1.9, True, [1, 1, 1]),
        (40, 0.01, True, [8, 32]),
        (4, 0.05, False, [1, 1, 1, 1]),
    ],
)
def test_quick_actions_go_to_one_worker_and_slower_ones_to_all(
    tmp_path, monkeypatch, count, seconds_each, shares, sizes
):
    # Only the step's end can then let a worker go in time.
    monkeypatch.setattr("headrace.operator.workers.board._GATHERING_SECONDS", 600)

    async def play(database):
        board = Board(database, wall_clock, lambda _: None, lambda _: None)
        await board.load()
        return await leased(board, count, seconds_each, shares=shares)

    with closing(Database(f"sqlite:///{tmp_path}/store.db")) as database:
        assert asyncio.run(play(database)) == sizes
