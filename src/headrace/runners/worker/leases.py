"""A worker's leases: asking for them, and reporting on one."""

from __future__ import annotations

import base64
import sys
import time
from dataclasses import dataclass, field
from typing import Any

from headrace.runners.worker.client import Client, Refused

_LEASE_SECONDS = 30
LOG_PER_REPORT = 512 * 1024


class Lease:
    def __init__(self, client: Client, item: dict[str, Any]) -> None:
        self.client, self.item = client, item
        self.index, self.interval = int(item["initialReportIndex"]), _seconds(item["reportStatusInterval"])
        self.deadline = time.monotonic() + _LEASE_SECONDS  # for the server's answer to a report

    def report(self, fields: dict[str, Any], log: bytearray, **extras: Any) -> dict[str, Any]:
        """Send a report, which takes a piece from the start of `log`. Return the reply, or raise Refused."""
        return report_together([Report(self, fields, log, extras)])[0]

    def ending(
        self, fields: dict[str, Any], log: bytearray, code: int, message: str, room: int = LOG_PER_REPORT
    ) -> Report:
        """Return the report of an item's end. If its log has over `room` bytes, it is sent ahead.

        `message` is the item's termination message.
        """
        self.deadline = float("inf")  # nothing runs any more, and a server that restarts renews its leases
        while len(log) > room:
            self.report({}, log)
        return Report(self, fields | {"completed": True}, log, {"message": message, "exitCode": code})


@dataclass
class Report:
    lease: Lease
    fields: dict[str, Any] = field(default_factory=dict)
    log: bytearray = field(default_factory=bytearray)
    extras: dict[str, Any] = field(default_factory=dict)


def report_together(reports: list[Report]) -> list[dict[str, Any]]:
    """Send reports on items of one run, which the server accepts or refuses as one."""
    duration, first, sent = f"{_LEASE_SECONDS}s", reports[0].lease, time.monotonic()
    statuses = [
        {"workItemId": it.lease.item["id"], "reportIndex": str(it.lease.index), **it.fields}
        | {"requestedLeaseDuration": duration}
        for it in reports
    ]
    each = [it.extras | {"log": base64.b64encode(it.log[:LOG_PER_REPORT]).decode()} for it in reports]
    body = {"workItemStatuses": statuses, "unifiedWorkerRequest": {"each": each} if each[1:] else each[0]}
    answer = first.client.call(first.item["jobId"], "reportStatus", body, first.deadline)
    replies: list[dict[str, Any]] = answer["workItemServiceStates"]
    for report, reply in zip(reports, replies, strict=True):
        del report.log[:LOG_PER_REPORT]
        lease = report.lease
        lease.index, lease.deadline = (
            int(reply["nextReportIndex"]),
            max(lease.deadline, sent + _LEASE_SECONDS),
        )
        lease.interval = _seconds(reply.get("reportStatusInterval", "1s"))
    return replies


def ask(client: Client, job: str, last_item: str, appetite: dict[str, Any]) -> list[Lease]:
    """Return one lease, or none after a wait. With an `appetite`, it may be several that share a commit."""
    request = {
        "requestedLeaseDuration": f"{_LEASE_SECONDS}s",
        "unifiedWorkerRequest": {"solo": True, "lastItem": last_item, "waitSeconds": 15, **appetite},
    }
    while True:
        try:
            return [Lease(client, it) for it in client.call(job, "lease", request)["workItems"]]
        except Refused as refusal:  # the operator may not have seen this pod yet
            print(f"headrace: no lease: {refusal}", file=sys.stderr, flush=True)
            time.sleep(0.5)


def _seconds(duration: str) -> float:
    return float(duration.removesuffix("s"))
