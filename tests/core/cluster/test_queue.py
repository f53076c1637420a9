"""The work queue is fair between namespaces, and serves urgent work first."""

import asyncio
from datetime import UTC, datetime, timedelta

from headrace.operator.queue import Queues, WorkQueue
from tests.support.waiting import wall_clock


def test_a_backlog_that_never_ends_holds_up_no_other_namespace():
    async def play():
        begun, served = [], asyncio.Event()

        async def reconcile(key):
            begun.append(key[0])
            if key[0] == "busy":
                await asyncio.Event().wait()
            served.set()

        queue = WorkQueue("test", 4, wall_clock)
        working = asyncio.create_task(queue.work(reconcile))
        for number in range(1000):
            queue.add(("busy", str(number)))
        for _ in range(2):
            served.clear()
            queue.add(("quiet", "one"))
            await asyncio.wait_for(served.wait(), 30)
        working.cancel()
        return begun

    assert asyncio.run(play()) == ["busy", "quiet", "busy", "busy", "quiet"]


def test_a_less_urgent_queue_slows_down_only_for_the_namespace_that_has_a_backlog():
    async def play():
        begun, release = asyncio.Queue(), asyncio.Event()

        async def task(_):
            await release.wait()

        async def archive(key):
            begun.put_nowait(key[0])
            await asyncio.Event().wait()

        tasks = WorkQueue("tasks", 1, wall_clock)
        archives = WorkQueue("archive", 8, wall_clock, below=WorkQueue("runs", 1, wall_clock, below=tasks))
        for name in "abc":
            tasks.add(("busy", name))
            archives.add(("busy", name))
            archives.add(("quiet", name))
        working = asyncio.gather(tasks.work(task), archives.work(archive))
        async with asyncio.timeout(30):
            during = sorted([await begun.get() for _ in range(4)])
            assert begun.empty()
            release.set()
            after = [await begun.get() for _ in range(2)]
        working.cancel()
        return during, after

    assert asyncio.run(play()) == (["busy", "quiet", "quiet", "quiet"], ["busy", "busy"])


def test_a_namespace_is_behind_only_once_more_of_its_keys_wait_than_there_are_workers():
    queues = Queues(wall_clock)
    for number in range(16):
        queues.events.add(("busy", str(number)))
    assert not queues.is_behind("busy")
    queues.events.add(("busy", "one more"))
    assert (queues.is_behind("busy"), queues.is_behind("quiet")) == (True, False)


def test_a_timer_follows_the_given_clock():
    async def play():
        turns, done, long_ago = [], asyncio.Event(), datetime(2001, 1, 1, tzinfo=UTC)

        async def reconcile(key):
            turns.append(key[1])
            if turns.count("due") == 2:
                done.set()
                return None
            return long_ago + timedelta(hours=key[1] == "later")

        queue = WorkQueue("test", 1, lambda: long_ago)
        working = asyncio.create_task(queue.work(reconcile))
        queue.add(("team", "later"))
        queue.add(("team", "due"))
        await asyncio.wait_for(done.wait(), 30)
        working.cancel()
        return turns

    assert asyncio.run(play()) == ["later", "due", "due"]
