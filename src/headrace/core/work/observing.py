"""Describes an attempt on workers in the same terms as an attempt that has a Job."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from headrace.api.base import Json
from headrace.api.problems import quote
from headrace.api.progress import Outcome, WorkProgress
from headrace.api.reasons import Reason
from headrace.core.attempts import usage
from headrace.core.attempts.jobs import Ended, Live, Observation, Started
from headrace.core.work import counters, positions, splitting
from headrace.core.work.state import LEASE_SECONDS, Work
from headrace.runners import output
from headrace.runners.report import Report

_LOOK_AGAIN = timedelta(seconds=1)
_SHOWN_COUNTER_BYTES = 3000


def observe(work: Work, pool: Live | None, now: datetime) -> Observation:
    """Return an observation of the work. If no worker runs, `pool` says what keeps them from starting."""
    started = Started(work.name, str(work.id), _time(int(work.created)), work.pool)
    shown = progress(work, now.timestamp()) if work.splittable else None
    began = _time(int(work.first_leased)) if work.first_leased else None
    if work.ending and not work.leases():
        ended = _with_all_usage(work, _ended(work)) if work.splittable else _ended(work)
        return Observation(started, ended, progress=shown, began=began)
    since = _time(work.first_leased) if work.first_leased else None
    hot_key = _hot_key(work)
    live = Live(
        running=bool(work.leases()),
        waiting=hot_key,
        reason=Reason.HOT_KEY if hot_key else None,
        since=since,
        check_at=now + _LOOK_AGAIN,
    )
    if pool and not work.leases():
        created = _time(work.created)
        start = pool.starting_since and max(pool.starting_since, created)
        live = Live(False, pool.waiting, since or (pool.since and created), start, live.check_at, pool.reason)
    grace = timedelta(seconds=LEASE_SECONDS) if work.leases() else None
    return Observation(started, live, grace, progress=shown, began=began)


def progress(work: Work, now: float) -> WorkProgress:
    fraction = sum(it.weight * (1 if it.done else it.lease.fraction if it.lease else 0) for it in work.items)
    fraction = 1 if work.ending and work.ending.outcome == Outcome.SUCCEEDED else fraction
    left = sum(splitting.seconds_left(lease, now) for _, lease in work.leases())
    if 0 < fraction < 1 and work.first_leased:
        left += (
            sum(it.weight for it in work.pending())
            * (now - work.first_leased)
            * len(work.leases())
            / fraction
        )
    shown, room = {}, _SHOWN_COUNTER_BYTES
    for name, value in counters.plain(work.tentative()).items():
        if (size := len(ascii([name, value]))) <= room and _is_storable({name: value}):
            shown[name], room = value, room - size
    return WorkProgress(
        percent=min(int(fraction * 100), 100),
        seconds_left=round(left / max(work.workers, len(work.leases())))
        if work.leases() and fraction
        else None,
        items=sum(not it.is_operation for it in work.items),
        items_done=sum(it.done and not it.is_operation for it in work.items),
        items_running=len(work.leases()),
        splits=work.splits,
        counters=shown,
    )


def _is_storable(value: Json) -> bool:
    try:
        output.parse_output(output.encode(value))
    except ValueError:
        return False
    return True


def _ended(work: Work) -> Ended:
    assert work.ending
    ending, at = work.ending, _time(int(work.ending.at))
    if not (work.splittable and ending.outcome == Outcome.SUCCEEDED):
        return Ended(ending.outcome, ending.cause, at, Report.parse(ending.message))
    ranges = []
    for item in work.items:
        if not item.is_operation:
            said = Report.parse(item.message)
            result = {"outputUri": said.output_uri} if said.output_uri else {"output": said.output}
            ranges.append({"start": _bound(item.start), "end": _bound(item.end), **result})
    whole = {"counters": counters.plain(work.totals), "ranges": ranges}
    if len(ascii(whole)) > output.MAX_BYTES:
        return Ended(
            Outcome.FAILED, f"Its items' outputs and counters are over {output.MAX_BYTES // 1024} KiB", at
        )
    return Ended(Outcome.SUCCEEDED, at=at, report=Report(output=whole))


def _with_all_usage(work: Work, ended: Ended) -> Ended:
    """Add up the usage of a splittable action's items. What an item used before it failed is not known."""
    parts = [usage.reported(Report.parse(it.message)) for it in work.items if it.done]
    parts += [None] * any(it.failures or not it.done for it in work.items)
    return replace(ended, report=replace(ended.report or Report(), usage=usage.combined(parts).to_json()))


def _bound(position: Json | None) -> object:
    kind, *value = positions.rank(position)
    return (
        value[0]
        if kind in ("recordIndex", "byteOffset")
        else None
        if kind == "end"
        else (position or {})[kind]
    )


def _hot_key(work: Work) -> str | None:
    for _, lease in work.leases():
        if splitting.has_hot_key(lease):
            record = f"the record at {quote(_bound(lease.position))}"
            return f"A hot key: {record} has held up its item for over {splitting.HOT_KEY_SECONDS}s"
    return None


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
