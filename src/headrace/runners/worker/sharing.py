"""Seeing several SQL items through one commit.

Only an item that the child has committed is reported as ended. Any other is given back, to be leased again,
which spends none of its attempts. That is safe however the child ended, since a commit holds its marks.
"""

from __future__ import annotations

import contextlib
import signal
import time
from typing import Any

from headrace.pod.redaction import redact
from headrace.runners.worker.child import AT, ENDINGS, SECONDS_EACH
from headrace.runners.worker.client import Refused
from headrace.runners.worker.forked import Forked
from headrace.runners.worker.leases import LOG_PER_REPORT, Lease, Report, report_together
from headrace.sql.sharing import MOST_IN_A_COMMIT

_QUICK_SECONDS = 2  # after an item that took longer, the worker leases one at a time
_ITEM_SECONDS = 3  # for how long one item's statements may keep the others waiting
_COMMON_SECONDS = 10  # the same for attaching and locking, for committing, and for reading one new version


def appetite(child: Forked, seconds_each: float) -> dict[str, Any]:
    """Return the fields of a lease request that ask for several items, given how long the last ones took."""
    if seconds_each >= _QUICK_SECONDS:
        return {}
    return {"together": MOST_IN_A_COMMIT, "secondsEach": child.state.get(SECONDS_EACH) or seconds_each}


def supervise(child: Forked, leases: list[Lease]) -> None:
    child.start([it.item for it in leases])
    is_stopped = not _wait(child, leases)
    child.drain()
    endings, culprit = child.state.get(ENDINGS), _running(child)
    reports = []
    for index, lease in enumerate(leases):
        if ending := (endings or {}).get(str(index)):
            with contextlib.suppress(Refused):
                reports.append(_ending(lease, bytes(child.log), ending))
        else:
            is_suspect = endings is None and not is_stopped and culprit in (None, index)
            reports.append(Report(lease, extras={"givesBack": True, "alone": is_suspect}))
    _send(reports)


def _running(child: Forked) -> int | None:
    """Return the index of the item whose statements the child was last running."""
    index: int | None = child.state.get(AT, [None])[0]
    return index


def _send(reports: list[Report]) -> None:
    """An item that has been stopped is refused. Asking for the next lease gives it up."""
    with contextlib.suppress(Refused):
        if len(reports) > 1:
            report_together(reports)
            return
    for report in reports:
        with contextlib.suppress(Refused):
            report_together([report])


def _wait(child: Forked, leases: list[Lease]) -> bool:
    """Wait until the child has ended, or has taken too long. Return False if an item must stop."""
    said, since = None, time.monotonic()
    renewed = since
    while child.code is None:
        child.pump(0.1, until_told=True)
        now = time.monotonic()
        if child.state.get(AT) != said:
            said, since = child.state[AT], now
        if now - since > (_COMMON_SECONDS if _running(child) is None else _ITEM_SECONDS):
            break
        if child.code is None and now - renewed > leases[0].interval:
            try:
                report_together([Report(it) for it in leases])
            except Refused:
                child.signal(signal.SIGKILL)
                return False
            renewed = time.monotonic()
    return True


def _ending(lease: Lease, common_log: bytes, ending: dict[str, Any]) -> Report:
    log = bytearray(common_log + redact(ending["log"].encode(errors="backslashreplace")))
    errors = [{"code": 2, "message": ""}] if ending["code"] else []
    return lease.ending(
        {"errors": errors}, log, ending["code"], ending["message"], LOG_PER_REPORT // MOST_IN_A_COMMIT
    )
