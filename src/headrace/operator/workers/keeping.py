"""Decides how long a pool with `keepWarm` outlasts its work."""

from datetime import datetime, timedelta

from cachetools import LRUCache

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation, state_of
from headrace.api.meta import KEEP_WARM_ANNOTATION, REVISION_ANNOTATION
from headrace.api.observed import Job
from headrace.api.problems import Invalid, parse
from headrace.api.scalars import parse_duration
from headrace.api.task import LakeTask
from headrace.core.attempts import placement
from headrace.core.tasks.new_runs import workflow_of
from headrace.kube.cache import controller_of
from headrace.kube.resources import INVOCATIONS, TASKS
from headrace.operator.cluster.view import Cluster

# A pod reads its image, its packages and its variables once, so even a busy task gets new ones this often.
_LONGEST_LIFE = timedelta(days=1)
_LATER = timedelta(minutes=1)


def is_kept(job: Job) -> bool:
    return KEEP_WARM_ANNOTATION in job["metadata"].get("annotations", {})


def look_again(job: Job, idle_seconds: float) -> timedelta:
    left = _time_left(job, idle_seconds)
    return min(left, _LATER) if left > timedelta() else _LATER


def _time_left(job: Job, idle_seconds: float) -> timedelta:
    return parse_duration(job["metadata"]["annotations"][KEEP_WARM_ANNOTATION]) - timedelta(
        seconds=idle_seconds
    )


class Keeping:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._revisions = LRUCache[tuple[str, int], str](4096)  # by an object's UID and generation

    def stays(self, job: Job, idle_seconds: float) -> bool:
        """Return whether a pool that has no work may get more.

        It stays while a run of its definition is unfinished. After that it stays until its time is up or its
        task has another definition.
        """
        metadata, owner, caches = job["metadata"], controller_of(job) or {}, self._cluster.caches
        revision, is_task = metadata["annotations"][REVISION_ANNOTATION], owner.get("kind") == TASKS.kind
        found = caches[TASKS if is_task else INVOCATIONS].get(metadata["namespace"], owner.get("name", ""))
        if not found or found["metadata"]["uid"] != owner["uid"]:
            return False
        runs = caches[INVOCATIONS].find(metadata["namespace"], owner["uid"]) if is_task else [found]
        if any(not state_of(it).finished and self._revision(it) == revision for it in runs):
            return True
        age = self._cluster.clock() - datetime.fromisoformat(metadata["creationTimestamp"])
        is_due = _time_left(job, idle_seconds) <= timedelta() or age > _LONGEST_LIFE
        return not is_due and self._revision(found) == revision

    def _revision(self, item: Json) -> str:
        key = item["metadata"]["uid"], item["metadata"]["generation"]
        if key not in self._revisions:
            definition = {it: item[it] for it in ("apiVersion", "kind", "metadata", "spec")}
            try:
                self._revisions[key] = placement.revision(
                    workflow_of(parse(LakeTask, definition))
                    if item["kind"] == TASKS.kind
                    else parse(WorkflowInvocation, definition).spec
                )
            except Invalid:
                self._revisions[key] = ""
        return self._revisions[key]
