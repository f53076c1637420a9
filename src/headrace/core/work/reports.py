"""Applies a worker's report on its lease, and builds the reply."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from headrace.api.base import Json
from headrace.api.dataflow import Extras, WorkItemStatus
from headrace.api.progress import Outcome
from headrace.core.reporting import clip
from headrace.core.work import counters, positions, splitting
from headrace.core.work.state import FIRST_REPORT, LEASE_SECONDS, Answer, Item, Lease, Work
from headrace.runners.cause import own_line
from headrace.runners.report import Report

_SHORTEST_LEASE_SECONDS, _LONGEST_LEASE_SECONDS = 1, 600
_THROTTLED = counters.key_of("SUM", "throttlerWaitSeconds", "dataflow/v1b3")


class LeaseLost(Exception):
    """The worker must stop its item."""


@dataclass
class Receipt:
    reply: Json
    work: Work | None = None  # None for a repeat, which changes nothing
    names: dict[int, str] = field(default_factory=dict)  # counters that now have a short id


def lease_seconds(requested: float | None) -> float:
    return min(max(requested or LEASE_SECONDS, _SHORTEST_LEASE_SECONDS), _LONGEST_LEASE_SECONDS)


def report_interval(work: Work) -> str:
    return "0.25s" if work.splittable else "1s"


def work_item(work: Work, item: Item, lease: Lease, configuration: str) -> Json:
    source = {"spec": work.source | ({"start": item.start, "end": item.end} if item.start else {})}
    names = {"stageName": work.step, "systemName": work.name}
    task = (
        {"sourceOperationTask": names | {"split": {"source": source}}}
        if item.is_operation
        else {"mapTask": names | {"instructions": [{"name": work.step, "read": {"source": source}}]}}
    )
    return task | {
        "id": str(lease.id),
        "projectId": work.namespace,
        "jobId": work.invocation,
        "configuration": configuration,
        "initialReportIndex": str(FIRST_REPORT),
        "leaseExpireTime": counters.timestamp(lease.expires),
        "reportStatusInterval": report_interval(work),
    }


def receive(
    stored: Work,
    worker: str,
    status: WorkItemStatus,
    extras: Extras,
    *,
    short_ids: Mapping[int, str],
    idle_workers: int,
    now: float,
) -> Receipt:
    """Return the reply to a report, with a changed copy of the work. `stored` is left as it is.

    Raise LeaseLost if the worker no longer holds the lease, and ValueError if the report is not valid.
    """
    without_log = extras.model_copy(update={"log": ""})  # repr is slow for a long text
    digest = hashlib.sha256(f"{(status, without_log)!r}{extras.log}".encode(errors="replace")).hexdigest()
    last = stored.answers.get(status.work_item_id)
    if last and (last.worker, last.index) == (worker, status.report_index):
        if last.digest != digest:
            raise ValueError(f"report {last.index} has been received with other content")
        return Receipt(last.reply)
    work = _copy(stored)
    item, lease = _held(work, worker, status, now)
    receipt = Receipt({"nextReportIndex": str(lease.next_index + 1)}, work)
    _count(work, lease, status, short_ids, receipt, now)
    if not status.errors:
        splitting.split(work, item, lease, status)
    _note_progress(item, lease, status, now)
    lease.next_index += 1
    if extras.gives_back:
        if not work.shares:
            raise ValueError("only an item that may share a commit can be given back")
        work.give_back(item, alone=extras.alone)
    elif status.completed or status.errors:
        _complete(work, item, status, extras, now)
    else:
        lease.expires = now + lease_seconds(status.requested_lease_duration)
        receipt.reply |= _advice(work, lease, idle_workers, now)
    work.answers[lease.id] = Answer(
        worker=worker, index=status.report_index, digest=digest, reply=receipt.reply
    )
    return receipt


def _copy(work: Work) -> Work:
    """Copy the work, but only those parts of it that a report can change."""
    items = [
        it if it.done else it.model_copy(update={"lease": it.lease and it.lease.model_copy()})
        for it in work.items
    ]
    return work.model_copy(update={"items": items, "answers": dict(work.answers)})


def _held(work: Work, worker: str, status: WorkItemStatus, now: float) -> tuple[Item, Lease]:
    found = next((pair for pair in work.leases() if pair[1].id == status.work_item_id), None)
    if found is None or found[1].expires <= now:
        raise LeaseLost("the lease has expired or ended")
    if found[1].worker != worker:
        raise LeaseLost("another worker holds the lease")
    if not work.is_open:
        raise LeaseLost("the action has been stopped")
    if status.report_index != found[1].next_index:
        raise ValueError(f"expected the reportIndex {found[1].next_index}, not {status.report_index}")
    return found


def _count(
    work: Work,
    lease: Lease,
    status: WorkItemStatus,
    short_ids: Mapping[int, str],
    receipt: Receipt,
    now: float,
) -> None:
    updates, told = [counters.from_metric(it, now) for it in status.metric_updates], []
    for index, update in enumerate(status.counter_updates):
        key = counters.counter_key(update, short_ids)
        updates.append(counters.from_counter(update, key, now))
        if update.name_and_kind or update.structured_name_and_metadata:
            receipt.names[identity := counters.short_id(key)] = key
            told.append({"metricIndex": index, "shortId": str(identity)})
    if status.total_throttler_wait_time_seconds is not None:
        updates.append((_THROTTLED, status.total_throttler_wait_time_seconds, True))
    lease.counters = counters.applied(lease.counters, filter(None, updates))
    if any(updates):
        counters.applied(
            work.totals, ((key, value, False) for key, value in lease.counters.items())
        )  # this raises ValueError if the totals would be past a limit
    receipt.reply |= {"metricShortId": told} if told else {}


def _note_progress(item: Item, lease: Lease, status: WorkItemStatus, now: float) -> None:
    """Record a lease's progress. A reported fraction refers to the item's range after this report's split."""
    if not (progress := status.reported_progress or status.progress):
        return
    fraction = progress.fraction_consumed
    if fraction is None and progress.percent_complete is not None:
        fraction = min(progress.percent_complete / (100 if progress.percent_complete > 1 else 1), 1)
    if progress.position:
        positions.rank(progress.position)
        if fraction is None and item.start and item.end:
            fraction = positions.share(item.start, progress.position, item.end)
    if progress.position != lease.position or (not progress.position and fraction != lease.fraction):
        lease.moved_at = now
    lease.held_for = now - lease.moved_at
    lease.position, lease.fraction = progress.position, lease.fraction if fraction is None else fraction
    rest = progress.remaining_parallelism
    lease.divisible = rest is None or rest.is_infinite or rest.value > 1


def _complete(work: Work, item: Item, status: WorkItemStatus, extras: Extras, now: float) -> None:
    if status.errors:
        said = (own_line(it.message) for it in status.errors)  # another's worker may send a whole traceback
        cause = Report.parse(extras.message).error or "; ".join(said)
        code = f"exit code {extras.exit_code}"
        cause = cause if extras.exit_code is None else f"{cause} ({code})" if cause else f"Ended with {code}"
        work.fail(
            item,
            Outcome.FAILED,
            clip(cause.encode(errors="replace").decode(), 4400) or "Failed",
            now,
            extras.message,
        )
        return
    if item.is_operation:
        splitting.take_bundles(work, item, status.source_operation_response)
    work.succeed(item, extras.message, now)


def _advice(work: Work, lease: Lease, idle_workers: int, now: float) -> Json:
    advice: Json = {
        "leaseExpireTime": counters.timestamp(lease.expires),
        "reportStatusInterval": report_interval(work),
    }
    if splitting.should_split(work, lease, idle_workers, now):
        lease.asked_at = now
        advice["splitRequest"] = {"fractionOfRemainder": 0.5}
    if splitting.has_hot_key(lease):
        advice["hotKeyDetection"] = {
            "hotKeyAge": f"{lease.held_for:.3f}s",
            "userStepName": work.step,
            "systemName": work.name,
        }
    return advice
