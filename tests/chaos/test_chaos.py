"""The fault suite's short form. `CHAOS_SEED=N` picks another load and order of faults."""

import os

import pytest

from tests.chaos import lake_suite
from tests.chaos.stage import evidence_on_failure, foundations, staged
from tests.chaos.suite import play

SEED = int(os.environ.get("CHAOS_SEED", "1"))


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    with foundations(tmp_path_factory.mktemp("chaos")) as made:
        yield made


def test_no_run_is_lost_or_repeated_under_every_kind_of_fault(parts, tmp_path):
    with staged(tmp_path, *parts) as stage, evidence_on_failure(stage, SEED):
        checker, happened = play(stage, seed=SEED, runs=50, faults=15)
        assert checker.violations == []
        assert len(checker.runs) >= 50
        assert len(happened) == 11


def test_the_checker_fails_on_a_planted_bug(parts, tmp_path):
    with staged(tmp_path, *parts, module="tests.chaos.planted_bug") as stage, evidence_on_failure(stage, 1):
        # The leader dies between creating a file's run and marking the ledger.
        for replica, proxy in stage.replicas.items():
            options = {
                "after_passing_on": True,
                "body": "inputFile",
                "then": lambda it=replica: it.process.kill(),
            }
            proxy.fail("POST", "/workflowinvocations$", 504, 1, **options)
        checker, _ = play(stage, seed=1, runs=15, faults=1, only="lose_replies")
        assert any(it.startswith("repeated: ('plates'") for it in checker.violations), checker.violations


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_each_change_has_one_run_and_the_tables_equal_a_rebuild_from_their_files(parts, tmp_path):
    with lake_suite.lake_stage(tmp_path, *parts) as (stage, lake), evidence_on_failure(stage, SEED):
        assert lake_suite.play(stage, lake, SEED, faults=11) == []


@pytest.mark.parametrize(
    ("cursors", "violation"),
    [([3, 5], None), ([3], "never covered snapshot 5"), ([3, 4, 5], "covers no change")],
)
def test_the_check_of_changes_finds_one_that_is_lost_or_covered_twice(cursors, violation):
    history = []
    for cursor in cursors:
        entry = {"name": f"run{cursor}", "partition": "2030-01-01", "reason": "CHANGED"}
        changes = {"active": [entry], "cursors": [{"version": str(cursor)}]}
        metadata = {"name": entry["name"], "uid": entry["name"], "labels": {"headrace.dev/task": "job"}}
        history.append({"kind": "LakeTask", "metadata": {"name": "job"}, "status": {"changes": changes}})
        history.append({"kind": "WorkflowInvocation", "metadata": metadata, "status": {"state": "SUCCEEDED"}})
    found = list(lake_suite.coverage(history, "job", {1: [3, 5]}, 1))
    assert [violation in it for it in found] == [True] * bool(violation)
