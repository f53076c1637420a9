"""A worker's leases: asking for them, and reporting on one."""

from __future__ import annotations

import base64
import sys
import time
from collections.abc import Callable
from typing import Any

from headrace.runners.worker.client import Client, Refused

_LEASE_SECONDS = 30
LOG_PER_REPORT = 512 * 1024


class Lease:
    def __init__(self, client: Client, item: dict[str, Any]) -> None:
        self._client, self.item = client, item
        self._index, self.interval = int(item["initialReportIndex"]), _seconds(item["reportStatusInterval"])
        self.deadline = time.monotonic() + _LEASE_SECONDS  # for the server's answer to a report

    def report(self, fields: dict[str, Any], log: bytearray, **extras: Any) -> dict[str, Any]:
        """Send a report, which takes a piece from the start of `log`. Return the reply, or raise Refused."""
        status = {"workItemId": self.item["id"], "reportIndex": str(self._index), **fields}
        status["requestedLeaseDuration"] = f"{_LEASE_SECONDS}s"
        extras["log"], sent = base64.b64encode(log[:LOG_PER_REPORT]).decode(), time.monotonic()
        body = {"workItemStatuses": [status], "unifiedWorkerRequest": extras}
        answer = self._client.call(self.item["jobId"], "reportStatus", body, self.deadline)
        reply: dict[str, Any] = answer["workItemServiceStates"][0]
        del log[:LOG_PER_REPORT]
        self._index, self.deadline = int(reply["nextReportIndex"]), max(self.deadline, sent + _LEASE_SECONDS)
        self.interval = _seconds(reply.get("reportStatusInterval", "1s"))
        return reply

    def complete(
        self,
        fields: dict[str, Any],
        log: bytearray,
        code: int,
        message: str,
        meanwhile: Callable[[], None] | None = None,
    ) -> None:
        """Report an item's end, after all of its log. `message` is its termination message.

        `meanwhile` is called while the server stores that.
        """
        self.deadline = float("inf")  # nothing runs any more, and a server that restarts renews its leases
        while len(log) > LOG_PER_REPORT:
            self.report({}, log)
        self._client.meanwhile = meanwhile
        self.report(fields | {"completed": True}, log, message=message, exitCode=code)


def ask(client: Client, job: str, last_item: str, together: int) -> list[Lease]:
    """Return one lease, or up to `together` for actions that may share a commit, or none after a wait."""
    request = {
        "requestedLeaseDuration": f"{_LEASE_SECONDS}s",
        "unifiedWorkerRequest": {
            "solo": True,
            "lastItem": last_item,
            "waitSeconds": 15,
            "together": together,
        },
    }
    while True:
        try:
            return [Lease(client, it) for it in client.call(job, "lease", request)["workItems"]]
        except Refused as refusal:  # the operator may not have seen this pod yet
            print(f"headrace: no lease: {refusal}", file=sys.stderr, flush=True)
            time.sleep(0.5)


def _seconds(duration: str) -> float:
    return float(duration.removesuffix("s"))
