"""The work queue is fair between namespaces."""

import asyncio

from headrace.operator.queue import WorkQueue


def test_a_backlog_that_never_ends_holds_up_no_other_namespace():
    async def play():
        begun, served = [], asyncio.Event()

        async def reconcile(key):
            begun.append(key[0])
            if key[0] == "busy":
                await asyncio.Event().wait()
            served.set()

        queue = WorkQueue("test", reconcile, 4)
        working = asyncio.create_task(queue.work())
        for number in range(1000):
            queue.add(("busy", str(number)))
        for _ in range(2):
            served.clear()
            queue.add(("quiet", "one"))
            await asyncio.wait_for(served.wait(), 30)
        working.cancel()
        return begun

    assert asyncio.run(play()) == ["busy", "quiet", "busy", "busy", "quiet"]
