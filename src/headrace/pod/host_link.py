"""An attempt's connection to the process that keeps the warm Spark application in its pod."""

from __future__ import annotations

import json
import signal
import socket
from typing import Any

from headrace.pod.plan import RunnerError

ADDRESS_VARIABLE = "HEADRACE_HOST_SOCKET"


class HostLink:
    """When it closes, however that happens, the host stops all that the attempt has running in Spark."""

    def __init__(self, address: str) -> None:
        link = socket.socket(socket.AF_UNIX)
        link.connect(address)
        self._lines = link.makefile("rwb")

    def call(self, request: str, **arguments: Any) -> dict[str, Any]:
        self._lines.write(json.dumps([request, arguments]).encode() + b"\n")
        self._lines.flush()
        # A program that was killed may have left the answer to its own request unread.
        while line := self._lines.readline():
            answered, answer = json.loads(line)
            if answered == request and "error" in answer:
                raise RunnerError(answer["error"])
            if answered == request:
                return dict(answer)
        # The driver has died, and the pod is ending. The attempt must be lost with it, and not fail.
        while True:
            signal.pause()


current: HostLink | None = None  # set in the processes of an attempt on a warm application
