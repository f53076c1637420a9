"""Running writes and operations once on BigQuery, where a job's name can be taken only once.

A statement's job is named after its mark and the number of its try, so a retry can look up what became of it.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from google.api_core.exceptions import GoogleAPIError, NotFound

from headrace.sql.writes.changes import cannot_resume, change_of, holds_state

_PARTS = ("pre", "main", "post")
_SESSION_ENDED = "the rest may use variables or temporary tables that ended with its session"


@dataclass(frozen=True)
class Tries:
    next_name: str
    last: Any = None  # the latest job, which has ended
    statements: tuple[Any, ...] = ()  # the jobs of its statements that succeeded


class Jobs:
    """What earlier attempts at one action did, as it was when this attempt first looked.

    An attempt that is thought lost may take a name afterwards. Creating that job then fails.
    """

    def __init__(self, client: Any, key: str, location: str | None) -> None:
        self._client, self._key, self._location = client, key, location
        self._tries: dict[str, Tries] = {}
        self._part, self._step, self._skipped_state, self._has_run = "", 0, False, False
        self._has_skipped = False

    def tries(self, mark: str) -> Tries:
        if mark not in self._tries:
            self._tries[mark] = self._look_up(mark)
        return self._tries[mark]

    def written_by(self, mark: str) -> str | None:
        """Return the name of the job that made a write, if one has."""
        if not self._succeeded(tries := self.tries(mark)):
            return None
        self._has_skipped = True
        return str(tries.last.job_id)

    def require_session(self) -> None:
        """Declarations can be made again in a new session, but the rows of a temporary table cannot."""
        changes = (job for tries in self._every() for job in tries.statements if _changes_rows(job))
        if self._has_skipped and any(map(_is_temporary, changes)):
            raise cannot_resume(_SESSION_ENDED)

    def _succeeded(self, tries: Tries) -> bool:
        """A job in a transaction has succeeded only if a later statement committed that."""
        return bool(tries.last) and not tries.last.error_result and all(map(self._lasts, tries.statements))

    def run(self, part: str, operations: Callable[[], None]) -> bool:
        self._part, self._step, self._skipped_state, self._has_run = part, 0, False, False
        operations()
        return self._has_run or not self._step

    def next_name(self, sql: str) -> str | None:
        """Return the name for the next operation's job, or None if an earlier attempt has run it."""
        self._step += 1
        tries = self.tries(f"{self._key}/{self._part}/{self._step}")
        if (self._has_skipped or self._resumes) and self._succeeded(tries):
            self._has_skipped = True
            self._skipped_state = self._skipped_state or holds_state(sql, "bigquery")
            return None
        if self._has_changed_rows(tries):
            raise cannot_resume(f"BigQuery cannot go on inside the script of the job {tries.last.job_id}")
        if self._skipped_state:
            raise cannot_resume(_SESSION_ENDED)
        self.require_session()
        self._has_run = True
        return tries.next_name

    @cached_property
    def _operations(self) -> dict[str, list[Tries]]:
        def of_part(part: str) -> list[Tries]:
            every = (self.tries(f"{self._key}/{part}/{step}") for step in itertools.count(1))
            return list(itertools.takewhile(lambda it: it.last, every))

        return {part: of_part(part) for part in _PARTS}

    def _every(self) -> Iterator[Tries]:
        return itertools.chain(*self._operations.values())

    @cached_property
    def _resumes(self) -> bool:
        """Operations start from the top if they are unfinished, and all that they did can be repeated."""
        main, every = self._operations["main"], self._every()
        return bool(main and all(map(self._succeeded, main))) or any(map(self._has_changed_rows, every))

    @cached_property
    def _committed(self) -> set[str]:
        jobs = (job for tries in self._every() for job in tries.statements)
        return {
            it.transaction_info.transaction_id for it in jobs if it.statement_type == "COMMIT_TRANSACTION"
        }

    def _lasts(self, job: Any) -> bool:
        return not job.transaction_info or job.transaction_info.transaction_id in self._committed

    def _has_changed_rows(self, tries: Tries) -> bool:
        """Whether it made a lasting change that must not be repeated."""
        return any(self._lasts(it) and _changes_rows(it) and not _is_temporary(it) for it in tries.statements)

    def _look_up(self, mark: str) -> Tries:
        """A job that still runs is waited for."""
        stem, last = f"headrace_{hashlib.sha256(mark.encode()).hexdigest()[:40]}", None
        for number in itertools.count():
            try:
                last = self._client.get_job(f"{stem}_{number}", location=self._location)
            except NotFound:
                break
        if not last:
            return Tries(f"{stem}_0")
        try:
            last.result(job_retry=None)
        except GoogleAPIError:
            if not last.error_result:  # its outcome is unknown
                raise
        jobs = self._client.list_jobs(parent_job=last.job_id) if last.num_child_jobs else [last]
        return Tries(f"{stem}_{number}", last, tuple(it for it in jobs if not it.error_result))


def _changes_rows(job: Any) -> bool:
    change = None if (job.statement_type or "").endswith("_TRANSACTION") else change_of(job.query, "bigquery")
    return bool(change and not change.repeatable)


def _is_temporary(job: Any) -> bool:
    """BigQuery keeps temporary tables in hidden datasets, whose names start with an underscore."""
    return bool(job.destination and job.destination.dataset_id.startswith("_"))
