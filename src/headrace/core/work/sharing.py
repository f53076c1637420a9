"""Decides which attempts a worker may lease together, to run them in one commit."""

import math
from collections.abc import Sequence
from datetime import timedelta

from headrace.api.scalars import parse_duration
from headrace.core.programs.resolve import Resolution
from headrace.core.programs.table_requests import table_request
from headrace.core.work.state import Work
from headrace.sql.sharing import may_share_commit

_SHORTEST_TIMEOUT = timedelta(minutes=1)  # waiting for the others takes seconds, and counts against it
# Another worker adds a commit, after which every worker loads the lake's catalog again. That pays only for
# more work than this.
_LEAST_SHARE_SECONDS = 1.5


def may_share(resolution: Resolution) -> bool:
    """Return whether an attempt needs nothing of its own: no files, no keys for storage, and no haste."""
    action = resolution.action
    return bool(
        action.sql
        and not (action.sql.archive_uris or resolution.invocation.spec.file)
        and not any(it.startswith("AWS_") for it in resolution.variables)
        and parse_duration(resolution.summary.timeout) >= _SHORTEST_TIMEOUT
        and may_share_commit(table_request(action) or {})
    )


def companions(first: Work, pool: Sequence[Work], most: int, seconds_each: float | None) -> list[Work]:
    """Return the waiting work that a worker gets with `first`. The pool's other workers keep their share.

    `seconds_each` is how long the worker's last items took, if it has said.
    """
    alike = [it for it in pool if it.shares and it.invocation_uid == first.invocation_uid]
    share = max(len(alike) / max(first.workers, 1), _LEAST_SHARE_SECONDS / (seconds_each or math.inf), 1)
    return [it for it in alike if it.pending()][: math.ceil(min(share, most)) - 1]
