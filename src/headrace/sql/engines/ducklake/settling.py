"""Waits for the commits that PostgreSQL is still making.

A killed writer's locks are freed at once, while a commit that it had just sent goes on, on another
connection. Its retry would miss the mark and write again.
"""

from __future__ import annotations

import time

from headrace.sql.engines.ducklake.postgres import PostgresCatalog

_COMMITTING = """
SELECT virtualtransaction FROM pg_locks
WHERE relation = 'public.ducklake_snapshot'::regclass AND mode = 'RowExclusiveLock'
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


def await_commits(catalog: PostgresCatalog) -> None:
    """Return once the transactions that are now adding a snapshot have ended."""
    waiting, pause = set(catalog.ask(_COMMITTING)), 0.005
    while waiting:
        time.sleep(pause := min(2 * pause, 1))
        waiting &= set(catalog.ask(_COMMITTING))
