"""Calling the operator's server."""

from __future__ import annotations

import http.client
import json
import sys
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from headrace.pod.plan import WORKER_TOKEN
from headrace.pod.trust import trusting

_TIMEOUT_SECONDS = 25


class Refused(Exception):
    pass


class Client:
    def __init__(self, url: str, worker: str, authority: str | None = None) -> None:
        address = urlsplit(url)
        self._connection = (
            http.client.HTTPSConnection(address.netloc, context=trusting(text=authority))
            if address.scheme == "https"
            else http.client.HTTPConnection(address.netloc)
        )
        self._root, self._worker = address.path, worker
        self.meanwhile: Callable[[], None] | None = None  # called once, while the next answer is on its way

    def call(self, job: str, method: str, body: dict[str, Any], deadline: float | None = None) -> Any:
        """Send the very same request until it is answered. Raises Refused, also past the deadline."""
        data, pause = json.dumps({"workerId": self._worker, **body}).encode(), 0.05
        while True:
            left = (
                _TIMEOUT_SECONDS if deadline is None else min(deadline - time.monotonic(), _TIMEOUT_SECONDS)
            )
            if left <= 0:
                raise Refused("the lease ran out while the server gave no answer")
            try:
                status, reply = self._post(f"{self._root}{job}/workItems:{method}", data, left)
                if status == 200:
                    return json.loads(reply)
                if status < 500 and status != 429:
                    raise Refused(reply.decode(errors="replace"))
            except (OSError, http.client.HTTPException) as error:
                self.close()
                if pause > 0.5:
                    print(f"headrace: cannot reach the server: {error}", file=sys.stderr)
            time.sleep(pause := min(pause * 2, 1))

    def _post(self, path: str, data: bytes, timeout: float) -> tuple[int, bytes]:
        self._connection.timeout = min(timeout, 2)  # for connecting
        if self._connection.sock is None:
            self._connection.connect()
        self._connection.sock.settimeout(timeout)
        headers = {"Authorization": f"Bearer {WORKER_TOKEN.read_text()}", "Content-Type": "application/json"}
        self._connection.request("POST", path, data, headers)
        if task := self.meanwhile:
            self.meanwhile = None
            task()
        response = self._connection.getresponse()
        return response.status, response.read()

    def close(self) -> None:
        self._connection.close()
