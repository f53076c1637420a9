"""Keeps a run to its own version of a file, and keeps an old version from running after a newer one.

A script's context checks the version itself. Any other program reads the file by its key, so the operator
looks at storage before and after each of its attempts.
"""

import asyncio
from dataclasses import dataclass, replace
from datetime import timedelta

from headrace.api.invocation import FileRun, WorkflowInvocation
from headrace.api.problems import Problem
from headrace.api.progress import Outcome, UnitStatus
from headrace.api.workflow import Action
from headrace.core.attempts.jobs import Ended, Live, Observation
from headrace.core.attempts.sequence import Refusal
from headrace.core.pipelines.file_versions import GIVEN, Head, etag_of, key_of
from headrace.core.tables.definitions import used_arguments
from headrace.kube.cache import Key
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines.bucket import Lake
from headrace.operator.pipelines.registry import Registry
from headrace.operator.pipelines.writers import unfinished_runs
from headrace.operator.storage.buckets import NoAccess, Unavailable
from headrace.pod import marks
from headrace.store import ledger
from headrace.store.database import Database
from headrace.store.ledger import Entry

_PATIENCE_SECONDS = 5  # an invocation's worker waits meanwhile
_RECHECK = timedelta(seconds=5)


@dataclass(frozen=True)
class Versions:
    cluster: Cluster
    registry: Registry
    lake: Lake
    database: Database

    async def is_superseded(self, pipeline: Key, entry: Entry) -> bool:
        """Return whether a waiting version's bytes are gone, or a later one has run. Raises Unavailable."""
        namespace, sighting = pipeline[0], entry.sighting
        if not await self.database.run(ledger.has_other_versions, pipeline, entry):
            return False
        latest = None if sighting.unverified else await self._head(namespace, sighting.uri)
        if latest and latest.version == sighting.version:
            return False
        if await self.database.run(ledger.is_overtaken, pipeline, sighting.uri, sighting.version):
            return True
        if not latest:
            return False
        # Within one second the ledger may have versions in the wrong order, but storage knows the latest.
        if await self.database.run(ledger.has_had_run, pipeline, sighting.uri, latest.version):
            return True
        if etag_of(latest.version) == sighting.etag:
            return False
        version_id = (entry.input_file or {}).get("versionId")
        return not (version_id and await self._head(namespace, sighting.uri, version_id))

    async def before_attempt(
        self, invocation: WorkflowInvocation, action: Action, status: UnitStatus
    ) -> Refusal | None:
        """Return why a step may not start an attempt. `status.input` must be that attempt's."""
        if not (run := invocation.spec.file):
            return None
        reason = await self._rival_of_retry(invocation, run) if invocation.spec.restart_of else None
        # A script or SQL finds out by itself, so storage is asked only to spare it retries that cannot
        # succeed.
        is_hopeless = bool(status.retry_count) and "versionId" not in run.input_file
        is_checked = (is_hopeless or not action.script) and _reads_by_key(run, action, status)
        is_checked |= is_hopeless and bool(action.sql and used_arguments(action, {"file": run.uri}))
        try:
            if not reason and is_checked:
                is_replaced = await self._replacement(invocation, run)
                reason = _replaced(run, "before this attempt") if is_replaced else None
        except Unavailable as error:
            return Refusal(Problem("spec.file", str(error), "StorageUnavailable"))
        return Refusal(Problem("", reason), permanent=True) if reason else None

    async def after_attempt(
        self, invocation: WorkflowInvocation, action: Action, status: UnitStatus, found: Observation
    ) -> Observation:
        """Turn a success into a failure if the attempt may have read another version's bytes."""
        run, ended = invocation.spec.file, found.seen
        if not (isinstance(ended, Ended) and ended.outcome == Outcome.SUCCEEDED):
            return found
        if not run or action.script or not _reads_by_key(run, action, status):
            return found
        try:
            other = await self._replacement(invocation, run)
        except Unavailable as error:
            return replace(found, seen=Live(waiting=str(error), check_at=self.cluster.clock() + _RECHECK))
        if not other or (ended.at and other.modified > ended.at.timestamp()):
            return found
        message = _replaced(run, "while this attempt ran, so it may have read the new content")
        return replace(found, seen=Ended(Outcome.FAILED, message, ended.at))

    async def _replacement(self, invocation: WorkflowInvocation, run: FileRun) -> Head | None:
        """Return the file's latest version, if that has other content than the run's."""
        latest = (
            None
            if run.version.startswith(GIVEN)
            else await self._head(invocation.metadata.namespace, run.uri)
        )
        return latest if latest and etag_of(latest.version) != etag_of(run.version) else None

    async def _rival_of_retry(self, invocation: WorkflowInvocation, run: FileRun) -> str | None:
        """Return why a retry would break the order of a file's runs, if it would.

        `headrace retry` makes its run without the dispatcher, which keeps that order for all other runs.
        """
        metadata = invocation.metadata
        pipeline = metadata.namespace, run.pipeline
        if await self.database.run(ledger.is_overtaken, pipeline, run.uri, run.version):
            return (
                f"a later version of {run.uri} has had a run, whose results this retry would overwrite; "
                f"use `headrace reprocess {run.pipeline}` to run the latest version again"
            )
        if not (active := self.registry.get(pipeline)):
            return None
        async with active.starting:  # a run that is being created must be seen
            others = [
                it for it in unfinished_runs(self.cluster, active) if it["spec"]["file"]["uri"] == run.uri
            ]
        rival = next((it["metadata"]["name"] for it in others if it["metadata"]["uid"] != metadata.uid), None)
        return rival and f"{rival} is running on {run.uri}; wait for its outcome"

    async def _head(self, namespace: str, uri: str, version_id: str | None = None) -> Head | None:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                return await self.lake.head(namespace, uri, version_id)
        except NoAccess:
            return None
        except TimeoutError:
            raise Unavailable(f"cannot read {uri}: timed out") from None


def _reads_by_key(run: FileRun, action: Action, status: UnitStatus) -> bool:
    """Return whether a step's input has the file's key, and no version id with which to read it."""
    if status.input is None:
        return action.input is not None  # it is too large for status
    return marks.is_read_by_key(status.input, {"fileKey": key_of(run.uri)} | run.input_file)


def _replaced(run: FileRun, when: str) -> str:
    return (
        f"{run.uri} was replaced {when}. The new version gets its own run; to process every version, "
        "turn on the bucket's versioning and read the file by inputFile.versionId"
    )
