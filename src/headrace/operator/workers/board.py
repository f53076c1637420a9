"""Keeps the active work and its leases. A change is in the store before anyone is told of it."""

import asyncio
import base64
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from cachetools import FIFOCache
from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.api.dataflow import Extras, LeaseRequest, WorkItemStatus
from headrace.api.progress import Outcome
from headrace.core.work import reports, sharing
from headrace.core.work.reports import LeaseLost
from headrace.core.work.state import FIRST_REPORT, LEASE_BITS, LEASE_SECONDS, Item, Lease, Work
from headrace.kube.cache import Key
from headrace.operator.queue import Clock, sleep_unless
from headrace.server.work import Caller
from headrace.store import work as stored
from headrace.store.database import Database
from headrace.store.files import Deflated

_REMEMBERED = 1000  # how many ended attempts stay in memory
_GATHERING_SECONDS = 0.3  # the longest that a worker with an item waits for the rest of a step


@dataclass
class _Desk:
    """Holds one pool's active work."""

    works: dict[int, Work] = field(default_factory=dict)
    configurations: dict[int, str] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(eq=False)
class _Waiter:
    """Stands for a request for a lease that has no answer yet."""

    caller: Caller
    request: LeaseRequest
    is_there: Callable[[], bool]
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    is_asleep: bool = False
    handed: asyncio.Future[Json | None] | None = None  # set while new work is being stored for it
    gathers: tuple[str, str] | None = None  # the run and the pool from which it will take more items

    def take(self, work: Work, now: float) -> tuple[Item, Lease]:
        if work.shares and self.request.unified_worker_request.together > 1:
            self.gathers = work.invocation_uid, work.pool
        item = max(work.pending(), key=lambda it: it.weight)
        seconds = reports.lease_seconds(self.request.requested_lease_duration)
        return item, work.grant(item, self.request.worker_id, self.caller.pod_uid, seconds, now)


class Board:
    """`on_demand` gets the key of a pool that has work. `on_end` gets that of a run whose work has ended."""

    def __init__(
        self,
        database: Database,
        clock: Clock,
        on_demand: Callable[[Key], None],
        on_end: Callable[[Key], None],
    ) -> None:
        self._database, self._on_demand, self._on_end = database, on_demand, on_end
        self._clock = clock
        self._desks: defaultdict[Key, _Desk] = defaultdict(_Desk)
        self._by_name: dict[tuple[str, str], Work] = {}
        self._ended = FIFOCache[tuple[str, str], Work](_REMEMBERED)
        self._idle: list[_Waiter] = []
        self._asking: list[_Waiter] = []  # the idle ones, and those that have an item and gather more
        self._steps: dict[str, asyncio.Event] = {}  # by the UIDs of the runs that may be submitting work
        self._loading, self._loaded = asyncio.Lock(), False

    async def load(self) -> None:
        """Load the active work once.

        No worker could report while there was no server, so leases are renewed.
        """
        async with self._loading:
            for work in [] if self._loaded else await self._database.run(stored.active):
                for _, lease in work.leases():
                    lease.expires = max(lease.expires, self._clock().timestamp() + LEASE_SECONDS)
                    lease.moved_at = self._clock().timestamp() - lease.held_for
                self._put(work)
                self._on_demand((work.namespace, work.pool))
            self._loaded = True

    def active(self) -> Iterable[Work]:
        return self._by_name.values()

    def in_pool(self, pool: Key) -> list[Work]:
        return list(self._desks[pool].works.values()) if pool in self._desks else []

    def forget_pool(self, pool: Key) -> None:
        if pool in self._desks and not (self._desks[pool].works or self._desks[pool].lock.locked()):
            del self._desks[pool]

    def cached(self, uid: str, name: str) -> Work | None:
        return self._by_name.get((uid, name)) or self._ended.get((uid, name))

    async def find(self, uid: str, name: str) -> Work | None:
        await self.load()
        return self.cached(uid, name) or await self._database.run(stored.named, uid, name)

    async def of_run(self, uid: str, *, only_counted: bool = False) -> list[Work]:
        return await self._database.run(stored.of_run, uid, only_counted=only_counted)

    @contextlib.contextmanager
    def stepping(self, uid: str) -> Iterator[None]:
        """Surround a step of a run, so that the actions which it starts can share a commit."""
        ends = self._steps[uid] = asyncio.Event()
        try:
            yield
        finally:
            self._steps.pop(uid, None)
            ends.set()

    async def submit(self, work: Work, configuration: str) -> None:
        """Store new work, and lease it to a waiting worker in the same commit. It is safe to repeat."""
        await self.load()
        async with (desk := self._desks[work.namespace, work.pool]).lock:
            with self._reserved(work) as (waiter, handed):
                added, taken = await self._database.run(
                    _add, work, configuration, waiter, self._clock().timestamp()
                )
                if not self.cached(added.invocation_uid, added.name):
                    desk.configurations[added.id] = configuration
                    self._put(added)
                    handed.set_result(taken and reports.work_item(added, *taken, configuration))
        self._on_demand((work.namespace, work.pool))

    @contextlib.contextmanager
    def _reserved(self, work: Work) -> Iterator[tuple[_Waiter | None, asyncio.Future[Json | None]]]:
        handed = asyncio.Future[Json | None]()
        free = (it for it in self._idle if it.is_asleep and not it.handed and it.caller.may_see(work))
        if waiter := next((it for it in free if self._is_free(work) and it.is_there()), None):
            waiter.handed = handed
            waiter.wake.set()
        try:
            yield waiter, handed
        finally:
            if not handed.done():
                handed.set_result(None)

    async def change(self, work: Work, edit: Callable[[Work], object]) -> None:
        """Apply `edit` to a copy of the work's latest state, and store the result if it differs."""
        async with (desk := self._desks[work.namespace, work.pool]).lock:
            if current := desk.works.get(work.id):
                edit(copy := current.model_copy(deep=True))
                if copy != current:
                    await self._database.run(stored.save, copy)
                    self._put(copy)

    async def lease(self, caller: Caller, request: LeaseRequest, is_there: Callable[[], bool]) -> list[Json]:
        await self.load()
        extras, waiter = request.unified_worker_request, _Waiter(caller, request, is_there)
        if extras.solo and (
            again := await self._give_up_held(caller, request.worker_id, extras.last_item, extras.together)
        ):
            return again
        self._asking.append(waiter)
        try:
            if not (item := await self._first_item(waiter)):
                return []
            return [item, *await self._more_items(int(item["id"]), waiter)] if waiter.gathers else [item]
        finally:
            self._asking.remove(waiter)
            for other in self._idle if waiter.gathers else ():
                other.wake.set()

    def _is_free(self, work: Work) -> bool:
        """Return whether work may be leased now. While a worker gathers its kind, the others wait."""
        kind = work.invocation_uid, work.pool
        return bool(work.pending()) and not (work.shares and any(it.gathers == kind for it in self._asking))

    async def _first_item(self, waiter: _Waiter) -> Json | None:
        caller, is_there = waiter.caller, waiter.is_there
        deadline = time.monotonic() + waiter.request.unified_worker_request.wait_seconds
        self._idle.append(waiter)
        try:
            while is_there():
                waiter.wake.clear()
                for work in self._visible(caller):
                    if self._is_free(work) and (item := await self._grant(work, waiter)):
                        return item
                waiter.is_asleep = True
                await sleep_unless(waiter.wake, deadline - time.monotonic())
                waiter.is_asleep, handed, waiter.handed = False, waiter.handed, None
                if handed and (item := await asyncio.shield(handed)):
                    return item
                if waiter.gathers or not waiter.wake.is_set():  # its grant was not stored
                    break
            return None
        finally:
            self._idle.remove(waiter)

    async def _more_items(self, lease_id: int, waiter: _Waiter) -> list[Json]:
        """Lease the work that may share a commit with this lease's."""
        first = next((it for it in self._visible(waiter.caller) if it.id == lease_id >> LEASE_BITS), None)
        if not first:
            return []
        desk, extras = self._desks[first.namespace, first.pool], waiter.request.unified_worker_request
        # The actions that one commit has made ready arrive one by one, and the first has woken this worker.
        if step_ends := self._steps.get(first.invocation_uid):
            await sleep_unless(step_ends, _GATHERING_SECONDS)
        async with desk.lock:
            others = sharing.companions(
                first, list(desk.works.values()), extras.together, extras.seconds_each
            )
            current = desk.works.get(first.id)
            if not (others and current and [it.id for _, it in current.leases()] == [lease_id]):
                return []
            works, items = [it.model_copy(deep=True) for it in (current, *others)], []
            for work in works[1:]:
                item, lease = waiter.take(work, self._clock().timestamp())
                items.append(reports.work_item(work, item, lease, await self._configuration(work)))
            for _, lease in (pair for it in works for pair in it.leases()):
                lease.is_shared = True
            await self._database.run(stored.save_all, works)
            for work in works:
                self._put(work, news=False)
            return items

    async def report(self, caller: Caller, worker: str, status: WorkItemStatus, extras: Extras) -> Json:
        """Record a worker's report and return the reply. Raises LeaseLost or ValueError."""
        return (await self.report_together(caller, worker, [status], [extras]))[0]

    async def report_together(
        self, caller: Caller, worker: str, statuses: list[WorkItemStatus], extras: list[Extras]
    ) -> list[Json]:
        """Record reports on several attempts in one commit, so that their run takes one step for all."""
        await self.load()
        works = [await self._reported_on(caller, it) for it in statuses]
        places = {(it.invocation_uid, it.pool) for it in works}
        if len(places) != 1 or not len(works) == len(extras) == len({it.id for it in works}):
            raise ValueError("`each` needs an entry for each status, and different items of one run and pool")
        uses_ids = any(it.short_id is not None for status in statuses for it in status.counter_updates)
        short_ids = await self._database.run(stored.short_ids, works[0].invocation_uid) if uses_ids else {}
        async with self._desks[works[0].namespace, works[0].pool].lock:
            replies, changes = [], []
            for work, status, own in zip(works, statuses, extras, strict=True):
                receipt = reports.receive(
                    self.cached(work.invocation_uid, work.name) or work,
                    worker,
                    status,
                    own,
                    short_ids=short_ids,
                    idle_workers=sum(other.caller.may_see(work) for other in self._idle),
                    now=self._clock().timestamp(),
                )
                replies.append(receipt.reply)
                if receipt.work:
                    has_log = own.log or receipt.work.ending
                    log = await Deflated.of(base64.b64decode(own.log)) if has_log else None
                    changes.append((receipt.work, receipt.names, log))
            if changes:
                await self._database.run(_save_each, changes)
            for work, *_ in changes:
                self._put(work)
        return replies

    async def _reported_on(self, caller: Caller, status: WorkItemStatus) -> Work:
        identity = status.work_item_id >> LEASE_BITS
        work = next((it for it in self._visible(caller) if it.id == identity), None)
        work = work or await self._database.run(stored.with_id, identity)
        if not work or not caller.may_see(work):
            raise LeaseLost("there is no such work item")
        return work

    def _visible(self, caller: Caller) -> list[Work]:
        pools = [(caller.namespace, caller.pool)] if caller.pool else list(self._desks)
        return [work for pool in pools for work in self.in_pool(pool) if caller.may_see(work)]

    async def _grant(self, work: Work, waiter: _Waiter) -> Json | None:
        async with (desk := self._desks[work.namespace, work.pool]).lock:
            if work.id not in desk.works or not self._is_free(desk.works[work.id]):
                return None
            work = desk.works[work.id].model_copy(deep=True)
            item, lease = waiter.take(work, self._clock().timestamp())
            configuration = await self._configuration(work)
            await self._database.run(stored.save, work)
            self._put(work, news=False)
            return reports.work_item(work, item, lease, configuration)

    async def _give_up_held(self, caller: Caller, worker: str, last_item: str, most: int) -> list[Json]:
        """End the leases that a worker holds, but return the items whose grant it missed and so never ran."""

        def give_up(work: Work) -> None:
            for item, lease in work.leases():
                if lease.worker == worker:
                    work.fail(
                        item,
                        Outcome.DISRUPTED,
                        f"The worker {worker} lost its lease",
                        self._clock().timestamp(),
                    )

        missed = []
        for work in self._visible(caller):
            for item, lease in work.leases():
                if (
                    lease.worker == worker
                    and work.is_open
                    and lease.next_index == FIRST_REPORT
                    and str(lease.id) != last_item
                    and lease.expires > self._clock().timestamp() + 5
                ):
                    missed.append(reports.work_item(work, item, lease, await self._configuration(work)))
                    break
                if lease.worker == worker:
                    await self.change(work, give_up)
        return missed[:most]

    async def _configuration(self, work: Work) -> str:
        known = self._desks[work.namespace, work.pool].configurations
        return known.get(work.id) or await self._database.run(stored.configuration, work.id)

    def _put(self, work: Work, *, news: bool = True) -> None:
        desk, name = self._desks[work.namespace, work.pool], (work.invocation_uid, work.name)
        if stored.is_active(work):
            desk.works[work.id] = self._by_name[name] = work
        else:
            desk.works.pop(work.id, None)
            desk.configurations.pop(work.id, None)
            self._by_name.pop(name, None)
            self._ended[name] = work
            self._on_end((work.namespace, work.invocation))
        if news and work.pending():
            for waiter in self._idle:
                if waiter.caller.may_see(work):
                    waiter.wake.set()


def _save_each(connection: Connection, changes: list[tuple[Work, dict[int, str], Deflated | None]]) -> None:
    for change in changes:
        stored.save(connection, *change)


def _add(
    connection: Connection, work: Work, configuration: str, waiter: _Waiter | None, now: float
) -> tuple[Work, tuple[Item, Lease] | None]:
    if known := stored.named(connection, work.invocation_uid, work.name):
        return known, None
    added = stored.add(connection, work, configuration)
    if not (waiter and added.pending()):
        return added, None
    taken = waiter.take(added, now)
    stored.save(connection, added)
    return added, taken
