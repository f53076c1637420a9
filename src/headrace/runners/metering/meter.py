"""Measures one attempt.

The kernel keeps the peak of each process, and that of a container. Neither is the answer alone: processes add
up, and a container's peak includes the page cache, which grows with every file that is read. So the peak is
that of the largest process, or the highest sample of the total if that is more.
"""

from __future__ import annotations

import _thread
import contextlib
import os
import signal
import time
from typing import Any

from headrace.runners.metering import cgroup, processes

_PAUSE_SECONDS = 0.2
_PAUSE_FACTOR = 100  # so that sampling takes no more than a hundredth of a core
_MINOR_BYTES = 64 * 2**20  # processes that stay below this together, such as the runner and a shell
_UNREADABLE = (OSError, ValueError, KeyError)


class Meter:
    """It measures from when it is made. Whatever it cannot read, it never fails an attempt."""

    _has_served = False  # this process has run an attempt before

    def __init__(self) -> None:
        self._is_reused, Meter._has_served = Meter._has_served, True
        if self._is_reused:
            processes.forget_peak()
        self._cgroup, self._since = cgroup.own(), time.monotonic()
        self._highest = 0  # of the samples
        self._beside = 0  # the most that other processes may have held beside the largest
        self._cpu_before: float | None = None
        self._running = _thread.allocate_lock()
        self._running.acquire()
        with contextlib.suppress(RuntimeError, *_UNREADABLE):
            if processes.peak_bytes(os.getpid()):
                before = self._cpu_seconds({})
                # A script may run in this process, and may wait for every thread that `threading` lists.
                _thread.start_new_thread(self._keep_sampling, ())
                self._cpu_before = before

    def stop(self, *, is_client: bool = False, shared_by: int | None = None) -> dict[str, Any] | None:
        """Return the fields of `usage` in status, or None if the system does not have them."""
        self._running.release()
        try:
            return self._reading(is_client, shared_by)
        except _UNREADABLE:
            return None

    def _reading(self, is_client: bool, shared_by: int | None) -> dict[str, Any] | None:
        if self._cpu_before is None:
            return None
        own, ended = processes.peak_bytes(os.getpid()), processes.largest_ended()
        if alive := processes.descendants():
            self._sample(alive)
        if is_client:
            measure = "CLIENT"
        elif self._is_reused or shared_by:
            measure = "SHARED"
        else:
            measure = "SAMPLED" if max(self._beside, min(own, ended)) > _MINOR_BYTES else "FULL"
        fields = {
            "measure": measure,
            "peakMemoryBytes": max(own, ended, self._highest),
            "cpuSeconds": round((self._cpu_seconds(alive) - self._cpu_before) / (shared_by or 1), 3),
            "wallSeconds": round((time.monotonic() - self._since) / (shared_by or 1), 3),
            "containerPeakBytes": self._cgroup and self._cgroup.peak_bytes(),
            "sharedBy": shared_by,
        }
        return {key: it for key, it in fields.items() if it is not None}

    def _cpu_seconds(self, alive: dict[int, float]) -> float:
        return self._cgroup.cpu_seconds() if self._cgroup else processes.cpu_seconds() + sum(alive.values())

    def _keep_sampling(self) -> None:
        pause = _PAUSE_SECONDS
        while not self._running.acquire(timeout=pause):
            started = time.thread_time()
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # they are for the program
            with contextlib.suppress(*_UNREADABLE):
                self._sample(processes.descendants())
            pause = max(_PAUSE_SECONDS, _PAUSE_FACTOR * (time.thread_time() - started))

    def _sample(self, alive: dict[int, float]) -> None:
        pids = [os.getpid(), *alive]
        *others, largest = sorted(map(processes.peak_bytes, pids))
        self._beside = max(self._beside, sum(others))
        if self._cgroup:
            total = self._cgroup.held_bytes()
        else:  # this walks the page tables, so it is done only where it matters
            total = sum(map(processes.proportional_bytes, pids)) if sum(others) > _MINOR_BYTES else 0
        self._highest = max(self._highest, largest, total)
