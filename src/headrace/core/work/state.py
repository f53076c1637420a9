"""Holds the state of one attempt on workers: its items, their leases and its end. Times are Unix seconds."""

from itertools import pairwise

from pydantic import BaseModel

from headrace.api.base import Json
from headrace.api.progress import Outcome
from headrace.api.workflow import Parallel
from headrace.core.work import counters
from headrace.core.work.positions import END

LEASE_SECONDS = 30
MAX_ITEM_ATTEMPTS = 4
MAX_ITEMS = 2000
LEASE_BITS = 20  # the low bits of a lease's id count the leases; the others are the id of its work
FIRST_REPORT = 1


class Lease(BaseModel):
    id: int
    worker: str
    pod_uid: str | None
    since: float
    expires: float
    next_index: int = FIRST_REPORT
    counters: Json = {}
    position: Json | None = None
    fraction: float = 0
    moved_at: float
    held_for: float = 0  # for how long its worker's reports have named the same record
    asked_at: float | None = None  # when it was last asked to split
    divisible: bool = True
    is_shared: bool = False  # its worker holds others with it


class Item(BaseModel):
    """Describes a range of the input that one worker takes. An item with no `start` is the whole action."""

    start: Json | None = None
    end: Json | None = None
    is_operation: bool = False  # it only divides the source into items
    weight: float = 1  # its share of the input
    failures: int = 0
    lease: Lease | None = None
    done: bool = False
    message: str = ""  # what its worker said at the end


class Answer(BaseModel):
    """Holds the last accepted report of a lease and its reply, so that a repeat gets the same reply."""

    worker: str
    index: int
    digest: str
    reply: Json


class Ending(BaseModel):
    outcome: Outcome
    cause: str = ""
    at: float
    message: str = ""  # what the worker whose item ended it said


class Work(BaseModel):
    id: int = 0
    name: str
    namespace: str
    invocation: str
    invocation_uid: str
    unit: tuple[int, int]
    step: str
    pool: str
    workers: int  # how many it wants in its pool
    concurrency_pool: str | None = None
    created: float
    splittable: bool = False
    shares: bool = False  # it may be leased with others of its run, for one commit
    source: Json = {}  # what all its items share
    items: list[Item] = []
    first_leased: float | None = None
    leases_given: int = 0
    splits: int = 0
    answers: dict[int, Answer] = {}
    totals: Json = {}  # the counters of the items that are done
    stopped: bool = False
    ending: Ending | None = None

    @property
    def is_open(self) -> bool:
        return not (self.stopped or self.ending)

    def pending(self) -> list[Item]:
        return [it for it in self.items if not (it.done or it.lease)] if self.is_open else []

    def leases(self) -> list[tuple[Item, Lease]]:
        return [(item, item.lease) for item in self.items if item.lease]

    def tentative(self) -> Json:
        return counters.total([self.totals, *(lease.counters for _, lease in self.leases())])

    def grant(self, item: Item, worker: str, pod_uid: str | None, seconds: float, now: float) -> Lease:
        self.leases_given += 1
        self.first_leased = self.first_leased or now
        identity = (self.id << LEASE_BITS) + self.leases_given
        item.lease = Lease(
            id=identity, worker=worker, pod_uid=pod_uid, since=now, expires=now + seconds, moved_at=now
        )
        return item.lease

    def succeed(self, item: Item, message: str, now: float) -> None:
        if item.lease:
            self.totals = counters.total([self.totals, item.lease.counters])
        item.lease, item.done, item.message = None, True, message
        if all(it.done for it in self.items):
            self.ending = Ending(outcome=Outcome.SUCCEEDED, at=now, message=message)

    def give_back(self, item: Item, *, alone: bool) -> None:
        """Let an item wait for another lease, from which its timeout will count."""
        item.lease, self.first_leased, self.shares = None, None, self.shares and not alone

    def fail(self, item: Item, outcome: Outcome, cause: str, now: float, message: str = "") -> None:
        """Record that an item failed, and drop its lease together with the lease's counters.

        A splittable action's item is tried again here. The invocation decides the retries of a whole action.
        """
        if outcome == Outcome.OUT_OF_MEMORY and self.is_open and item.lease and item.lease.is_shared:
            self.give_back(item, alone=True)  # any of the worker's items may have taken the memory
            return
        item.lease, item.failures = None, item.failures + 1
        if not self.is_open or (self.splittable and item.failures < MAX_ITEM_ATTEMPTS):
            return
        if self.splittable:
            outcome = Outcome.FAILED if outcome == Outcome.DISRUPTED else outcome
            cause = f"A work item failed {item.failures} times. The last time: {cause}"
        self.ending = Ending(outcome=outcome, cause=cause, at=now, message=message)

    def expire(self, now: float) -> bool:
        late = [(item, lease) for item, lease in self.leases() if lease.expires <= now]
        for item, lease in late:
            self.fail(item, Outcome.DISRUPTED, f"The lease of the worker {lease.worker} expired", now)
        return bool(late)


def divide(work: Work, parallel: Parallel | None, now: float) -> None:
    """Give new work its first items."""
    if parallel is None:
        work.items = [Item()]
        return
    work.splittable, parts = True, max(parallel.workers, 1)
    if parallel.range is None:
        kind, start = ("files", {"key": ""}) if parallel.files else ("bytes", {"byteOffset": "0"})
        work.source = {kind: parallel.files or parallel.bytes, "parts": parts}
        work.items = [Item(start=start, end=END, is_operation=True)]
        return
    first, size = parallel.range.start, parallel.range.end - parallel.range.start
    bounds = sorted({first + size * part // parts for part in range(parts + 1)})
    work.items = [
        Item(start={"recordIndex": str(low)}, end={"recordIndex": str(high)}, weight=(high - low) / size)
        for low, high in pairwise(bounds)
    ]
    if not work.items:
        work.ending = Ending(outcome=Outcome.SUCCEEDED, at=now)
