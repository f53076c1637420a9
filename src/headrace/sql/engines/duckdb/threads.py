"""Keeps DuckDB's background threads out of small actions.

While a background thread waits for storage or for the catalog, the calling thread spins. That nearly doubles
the processor time of a small action, which has no work to divide.

The setting `external_threads` stops those threads, but statements are still planned for all of them. So they
can join a statement that turns out to be large while it runs.
"""

from __future__ import annotations

import threading
import time

import duckdb

SMALL_SECONDS: float = 0.2


class BackgroundThreads:
    """Close it before the instance."""

    def __init__(self, instance: duckdb.DuckDBPyConnection) -> None:
        self._instance, self._are_stopped = instance, False
        self._timer: threading.Timer | None = None
        self._used_at_last_start = float("-inf")

    def start_action(self, *, only_queries: bool) -> None:
        """Stop them if the last action was small, and start them again if this one takes long.

        Any statement but a query may set `threads`, which DuckDB refuses while they are stopped.
        """
        self.close()
        used = time.process_time()
        was_small, self._used_at_last_start = used - self._used_at_last_start < SMALL_SECONDS, used
        self._set(are_stopped=was_small and only_queries)
        if self._are_stopped:
            self._timer = threading.Timer(SMALL_SECONDS, self._set, kwargs={"are_stopped": False})
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()

    def _set(self, *, are_stopped: bool) -> None:
        if are_stopped != self._are_stopped:
            count = "current_setting('threads')" if are_stopped else "1"
            with self._instance.cursor() as cursor:
                cursor.execute(f"SET external_threads = {count}")
            self._are_stopped = are_stopped
