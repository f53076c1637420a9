"""Seeing one item through: its child's output and progress go to the server until either ends it."""

from __future__ import annotations

import contextlib
import signal
import sys
import time
from collections.abc import Callable

from headrace.runners.worker.child import termination_message
from headrace.runners.worker.client import Refused
from headrace.runners.worker.forked import Forked
from headrace.runners.worker.leases import LOG_PER_REPORT, Lease, report_together

_GRACE_SECONDS = 10
_PROGRESS_PATIENCE_SECONDS = 0.05


def supervise(child: Forked, lease: Lease, tidy: Callable[[], None]) -> None:
    """`tidy` may be called as soon as nothing of the item is needed any more."""
    split: float | None = None
    try:
        child.start([lease.item])
        child.pump(lease.interval)
        while child.code is None:
            # The child may be too busy to answer in time. Its answer then goes with a later report.
            if "reportedProgress" in child.state:
                child.ask({"split": split})
                child.pump(_PROGRESS_PATIENCE_SECONDS, until_told=True)
            split = lease.report(child.state, child.log).get("splitRequest", {}).get("fractionOfRemainder")
            if split is None and len(child.log) < LOG_PER_REPORT:
                child.pump(lease.interval)
        _finish(child, lease, child.code, tidy)
    except Refused as refusal:
        print(f"headrace: stopping the item: {refusal}", file=sys.stderr)
        _stop(child, lease, str(refusal))


def _finish(child: Forked, lease: Lease, code: int, tidy: Callable[[], None]) -> None:
    child.drain()
    message = termination_message()
    errors = [{"code": 2, "message": "" if message else child.finder.cause() or ""}] if code else []
    if not code and child.state.pop("unfinished", False):
        errors = [{"code": 2, "message": "it ended before its range did"}]
    ending = lease.ending(child.state | {"errors": errors}, child.log, code, message)
    lease.client.meanwhile = tidy
    report_together([ending])


def _stop(child: Forked, lease: Lease, why: str) -> None:
    child.signal(signal.SIGTERM)
    child.pump(_GRACE_SECONDS)
    child.signal(signal.SIGKILL)
    # If only this report was wrong, the lease still stands, and the cause belongs in status.
    fields = {"completed": True, "errors": [{"code": 3, "message": why}]} if "INVALID" in why else {}
    with contextlib.suppress(Refused):
        lease.deadline = time.monotonic() + 2
        lease.report(fields, child.log)
