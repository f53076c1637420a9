"""An `ON_CHANGE` task with no cluster, whose status writes may be lost."""

import json
from datetime import UTC, datetime
from random import Random

import pytest

from headrace.api.changes import Cursor
from headrace.api.invocation import Cause, InvocationState, InvocationStatus
from headrace.api.meta import BACKFILL_ANNOTATION, Metadata
from headrace.api.problems import Problem, parse
from headrace.api.task import LakeTask
from headrace.core.tasks.changes.deciding import AT_THE_CAP
from headrace.core.tasks.changes.sources import Lake
from headrace.core.tasks.decisions import plan_task
from headrace.core.tasks.slot_outcomes import Past, Run
from tests.core.tables.test_partitions import day, days, followed
from tests.support.manifests import task

NOW = datetime(2030, 6, 1, tzinfo=UTC)


class Follower:
    """Its table's version is the number of commits so far."""

    def __init__(self, cap=75, **trigger):
        trigger = {"tables": [{"name": "s.t"}], "eachPartition": True, **trigger}
        metadata = {"uid": "u", "generation": 1, "creationTimestamp": "2030-01-01T00:00:00Z"}
        self.manifest, self.cap = task(trigger=trigger, metadata=metadata), cap
        self.commits, self.runs, self.started, self.problems = [], {}, [], []

    @property
    def state(self):
        return self.manifest["status"]["changes"]

    def active(self):
        return [it for it in self.runs.values() if not it.status.state.finished]

    def reconcile(self, *, write_is_lost=False):
        parsed = parse(LakeTask, self.manifest)
        state = parsed.status.changes
        since = int(state.cursors[0].version) if state and state.cursors else 0
        table = followed(set().union(*self.commits), set().union(*self.commits[since:]))
        cursor = Cursor(
            name="s.t", connection="c", lake="l", version=str(len(self.commits)), partitioning="day"
        )
        lake = Lake([(table, cursor)], room=self.cap - len(self.active()), is_saved=True)
        plan = plan_task(parsed, list(self.runs.values()), self.problems, NOW, Past({}, {}), lake)
        for body in plan.create:
            if (name := body["metadata"]["name"]) not in self.runs:
                cause = parse(Cause, body["spec"]["cause"])
                self.runs[name] = Run(Metadata(name=name, creation_timestamp=NOW), cause, InvocationStatus())
                self.started.append((cause.partition, len(self.commits)))
        if not write_is_lost:
            self.manifest["status"] = plan.status.to_json()

    def backfill(self, **request):
        self.manifest["metadata"]["annotations"] = {BACKFILL_ANNOTATION: json.dumps(request)}
        self.reconcile()

    def drain(self, ending=InvocationState.SUCCEEDED):
        self.reconcile()
        while self.state["active"]:
            self.reconcile()
            for run in self.active():
                run.status.state = ending
            self.reconcile()


@pytest.mark.parametrize("seed", range(15))
def test_each_change_is_covered_and_no_run_is_without_one_whichever_writes_are_lost(seed):
    random, follower = Random(seed), Follower(maxParallel=3)
    for _ in range(80):
        if random.random() < 0.3:
            follower.commits.append(days(*random.sample(range(6), 2)))
        if follower.active() and random.random() < 0.5:
            random.choice(follower.active()).status.state = InvocationState.SUCCEEDED
        follower.reconcile(write_is_lost=random.random() < 0.3)
        busy = [it.cause.partition for it in follower.active()]
        assert len(set(busy)) == len(busy) <= 3
    follower.drain()
    for partition in set().union(*follower.commits):
        changes = [number for number, it in enumerate(follower.commits, 1) if partition in it]
        starts = [commits for it, commits in follower.started if it == partition]
        assert starts[-1] >= changes[-1]
        assert len(starts) <= len(changes)
        assert all(start >= change for start, change in zip(starts, changes, strict=False))


def test_five_thousand_changed_partitions_fit_a_small_status_and_keep_to_the_cap():
    follower = Follower(cap=10, maxParallel=100)
    follower.commits.append(days(*range(5000)))
    for _ in range(3):
        follower.reconcile()
    assert [it for it, _ in follower.started] == [day(it) for it in range(10)]
    assert (follower.state["queued"], follower.state["message"]) == ([f"{day(10)}..{day(4999)}"], AT_THE_CAP)
    assert len(json.dumps(follower.state)) < 3000


def test_after_an_edit_new_data_runs_before_the_outdated_days_and_those_newest_first():
    follower = Follower()
    follower.commits.append(days(1, 2, 3))
    follower.drain()
    follower.manifest["spec"]["container"] = {"command": ["false"]}
    follower.manifest["metadata"]["generation"] += 1
    follower.commits.append(days(0))
    follower.drain()
    assert [it for it, _ in follower.started[3:]] == [day(it) for it in (0, 3, 2, 1)]


def test_a_failed_partition_stays_until_a_later_run_of_it_succeeds():
    follower = Follower()
    for changed, ending, failed in (
        (1, "FAILED", [day(1)]),
        (2, "SUCCEEDED", [day(1)]),
        (1, "SUCCEEDED", []),
    ):
        follower.commits.append(days(changed))
        follower.drain(InvocationState(ending))
        assert follower.state["failed"] == failed


@pytest.mark.parametrize("problems", [[], [Problem("spec.container", "no such ConfigMap")]])
def test_a_partition_that_is_stopped_with_its_backfill_has_not_failed_unless_it_had_before(problems):
    follower = Follower()
    for changed, ending in ((1, "FAILED"), (2, "SUCCEEDED")):
        follower.commits.append(days(changed))
        follower.drain(InvocationState(ending))
    follower.backfill(id="b", partitions=f"{day(1)}..{day(2)}", maxParallel=2)
    follower.reconcile()
    follower.problems = problems
    follower.backfill(id="stop", cancel=True)
    follower.drain(InvocationState.CANCELLED)
    backfill = follower.manifest["status"]["backfill"]
    assert [backfill[key] for key in ("state", "failed", "stopped")] == ["CANCELLED", 0, 2]
    assert (follower.state["failed"], follower.state["stopped"]) == ([f"{day(1)}..{day(2)}"], [day(2)])
    follower.problems = []
    follower.backfill(id="again", partitions=f"{day(0)}..{day(9)}", reprocess="failed")
    follower.drain()
    assert (follower.state["failed"], follower.state["stopped"]) == ([], [])
