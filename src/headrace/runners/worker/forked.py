"""The worker's end of a child: giving it items, and reading what it prints and says."""

from __future__ import annotations

import contextlib
import json
import os
import select
import signal
import socket
import time
from functools import partial
from typing import Any

from headrace.pod.redaction import redact
from headrace.runners import logs
from headrace.runners.cause import CauseFinder
from headrace.runners.worker import child
from headrace.runners.worker.client import Client

_LONGEST_LINE = 2**20


class Forked:
    """The child is forked before there is an item for it, so that no item waits for a fork.

    With `may_stay`, it may outlive an item, to keep its lake attached for the next one.
    """

    def __init__(self, client: Client, *, may_stay: bool) -> None:
        self.log, self.finder = bytearray(), CauseFinder()
        self.state: dict[str, Any] = {}  # the latest that the child has said
        self.code: int | None = None  # set once it has ended its items
        self.stays = False  # it has ended them, and waits for more
        self._is_closed = False
        reader, writer = os.pipe()
        self._link, far = socket.socketpair()
        self._partial = {reader: b"", self._link.fileno(): b""}  # by what is still open
        self._output = reader
        self._pid = os.fork()
        if not self._pid:
            client.close()
            os.close(reader)
            self._link.close()
            child.run(writer, far, may_stay=may_stay)
        os.close(writer)
        far.close()

    def start(self, items: list[dict[str, Any]]) -> None:
        self.log, self.finder, self.state, self.code, self.stays = bytearray(), CauseFinder(), {}, None, False
        with contextlib.suppress(OSError):  # a child that has died is reported like any other
            self._link.sendall(json.dumps(items).encode() + b"\n")

    def ask(self, request: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):
            self._link.send(json.dumps(request).encode() + b"\n", socket.MSG_DONTWAIT)

    def pump(self, seconds: float, *, until_told: bool = False) -> None:
        """Read from the child for a while, or until it has ended its items."""
        end, link = time.monotonic() + seconds, self._link.fileno()
        while self.code is None and (left := end - time.monotonic()) > 0:
            # The link closes when the child ends, a moment before it can be waited for.
            ready = select.select(
                list(self._partial), [], [], min(left, 0.2 if link in self._partial else 0.0005)
            )[0]
            for descriptor in ready:
                self._read(descriptor)
            if said := self.state.keys() & {child.ENDS, child.STAYS}:
                self.code, self.stays = self.state.pop(word := min(said)), word == child.STAYS
                return
            pid, status = os.waitpid(self._pid, os.WNOHANG)
            if pid:
                self.code = code if (code := os.waitstatus_to_exitcode(status)) >= 0 else 128 - code
            elif until_told and link in ready and not self._partial.get(link):
                return

    def drain(self) -> None:
        """Read the rest of what the child has written. Unless it stays, what it has started ends first."""
        if not self.stays:
            self.signal(signal.SIGKILL)
        while ready := select.select(list(self._partial), [], [], 0)[0]:
            for descriptor in ready:
                self._read(descriptor)
        if last_line := self._partial.get(self._output):  # it has no line end, and the pipe is still open
            self._partial[self._output] = b""
            self._add_to_log(last_line)

    def _read(self, descriptor: int) -> None:
        try:
            data = os.read(descriptor, 65536)
        except ConnectionResetError:  # the child ended without reading the last request
            data = b""
        whole, newline, rest = (self._partial.pop(descriptor) + data).rpartition(b"\n")
        if data and (len(rest) < _LONGEST_LINE or descriptor != self._output):
            self._partial[descriptor], rest = rest, b""
        elif data:
            self._partial[descriptor] = b""
        if descriptor != self._output:
            for line in whole.splitlines():
                self.state |= json.loads(line)
            return
        self._add_to_log(whole + newline + rest)

    def _add_to_log(self, printed: bytes) -> None:
        text = redact(printed)
        logs.extend(self.log, text)
        for line in text[-65536:].splitlines():
            self.finder.feed(line.decode(errors="replace"))

    def signal(self, number: int) -> None:
        self.stays = False
        if not self._is_closed:  # or else the signal could reach its successor
            child.end_all(self._pid, number)

    def close(self) -> None:
        if self._is_closed:
            return
        self.signal(signal.SIGKILL)
        self._is_closed = True
        with contextlib.suppress(ChildProcessError):
            while os.wait():
                pass
        os.close(self._output)
        self._link.close()


class Slate:
    """Has the child for the next item, and clears away what the last one left."""

    def __init__(self, client: Client, *, may_stay: bool) -> None:
        self._fork = partial(Forked, client, may_stay=may_stay)
        child.wipe(child_stays=False)
        self.child, self._is_clean = self._fork(), True

    def take(self) -> Forked:
        self._is_clean = False
        return self.child

    def tidy(self) -> None:
        if self._is_clean:
            return
        if not self.child.stays:
            self.child.close()
        child.wipe(child_stays=self.child.stays)
        if not self.child.stays:
            self.child = self._fork()
        self._is_clean = True
