"""Counts the leader's commits in the store, so that a store which has gone back in time is recognised.

A failover to a standby that lagged does that, and so does an older backup. The rows that are then missing are
what keeps a file or an attempt from running twice. Each transaction that writes takes the counter's row last,
so the count has the order of the commits.
"""

import logging
import threading
import time
from datetime import UTC, datetime

from sqlalchemy import Connection, bindparam, select, text, update

from headrace.api.scalars import format_time
from headrace.store.schema import PROGRESS

log = logging.getLogger(__name__)

_READ = select(PROGRESS.c.commits, PROGRESS.c.saved)
_COUNT = (
    update(PROGRESS)
    .where(PROGRESS.c.commits >= bindparam("least"))
    .values(commits=PROGRESS.c.commits + 1, saved=bindparam("now"))
    .returning(PROGRESS.c.commits)
)
# It makes the row or raises its count. SQLite and PostgreSQL spell this alike.
_CATCH_UP = text(
    "INSERT INTO progress (id, commits, saved) VALUES (1, :least, 0) ON CONFLICT (id)"
    " DO UPDATE SET commits = excluded.commits WHERE progress.commits < excluded.commits"
)


class LostCommits(Exception):
    pass


class Progress:
    def __init__(self, commits: int, *, accept_loss: bool) -> None:
        """`commits` is the number that the store is known to have had."""
        self.commits, self._accept_loss, self._lock = commits, accept_loss, threading.Lock()

    def check(self, connection: Connection, *, has_written: bool) -> int:
        """End a transaction's work, and return the count that its commit leaves. Raises LostCommits."""
        least = self.commits
        if has_written and (counted := connection.scalar(_COUNT, {"least": least, "now": time.time()})):
            return int(counted)
        found, saved = connection.execute(_READ).first() or (0, None)
        if found < least:
            since = f" after {format_time(datetime.fromtimestamp(int(saved), UTC))}" if saved else ""
            problem = f"the store lacks what was written to it{since} ({least - found} commits)"
            if not self._accept_loss:
                raise LostCommits(
                    f"{problem}, as after a failover or a restore, so files and actions could run twice;"
                    " bring back a copy that has it, or set store.acceptLoss=true for one upgrade"
                )
            log.warning("%s; going on, since store.acceptLoss is set", problem)
        elif not has_written:
            return int(found)
        connection.execute(_CATCH_UP, {"least": least})
        return int(connection.execute(_COUNT, {"least": least, "now": time.time()}).scalar_one())

    def saw(self, commits: int) -> None:
        """Note a count that has been committed."""
        with self._lock:
            self.commits = max(self.commits, commits)
