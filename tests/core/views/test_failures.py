"""Which failures still stand."""

from datetime import datetime

import pytest

from headrace.api.invocation import InvocationState
from headrace.core.tasks.slot_outcomes import Record
from headrace.core.views import failures, task_page
from headrace.core.views.failures import History
from tests.support.manifests import task

BY_TIME, BY_DATE, BY_INTERVAL = ({"at": f"${{{it}}}"} for it in ("job_time", "job_date", "interval_start"))


def at(hour):
    return f"2030-01-{1 + hour // 24:02}T{hour % 24:02}:00:00Z"


def hourly(args=None, status=None, **trigger):
    return task(trigger={"schedule": "@hourly", **trigger}, args=args) | {"status": status or {}}


def made(*runs, archived=False):
    """Each run is a state with its slot's hour, or with its cause. Return them with the newest first."""
    return [
        {
            "metadata": {"name": f"run{number}", "uid": str(number), "creationTimestamp": at(100 + number)},
            "spec": {
                "cause": cause if isinstance(cause, dict) else {"trigger": "BACKFILL", "time": at(cause)}
            },
            "status": {"state": state, "archived": archived},
        }
        for number, (state, cause) in enumerate(runs)
    ][::-1]


def requested(**cause):
    return {"trigger": "RUN_REQUEST", "time": at(99), **cause}


def record(hour, state, created=50):
    return Record(*(datetime.fromisoformat(at(it)) for it in (hour, created)), InvocationState(state))


def standing(found):
    return [it.hour for it in found.slots], found.run and found.run["metadata"]["name"]


@pytest.mark.parametrize(
    ("args", "runs", "hours", "run"),
    [
        (None, [("FAILED", 1), ("SUCCEEDED", 2)], [], None),
        (None, [("FAILED", 1), ("CANCELLED", requested(retriedSlot=at(1)))], [], "run0"),
        (
            None,
            [("FAILED", 1), ("SUCCEEDED", requested(invocationConfig={"schemaSuffix": "_x"}))],
            [],
            "run0",
        ),
        (BY_TIME, [("FAILED", 1), ("SUCCEEDED", 2)], [1], "run0"),
        (BY_TIME, [("FAILED", 1), ("SUCCEEDED", requested())], [1], "run0"),
        (BY_TIME, [("FAILED", 1), ("FAILED", 2), ("SUCCEEDED", 2)], [1], "run0"),
        (BY_TIME, [("FAILED", 1), ("SUCCEEDED", requested(retriedSlot=at(1)))], [], None),
        (BY_TIME, [("FAILED", 1), ("CANCELLED", requested(retriedSlot=at(1)))], [1], "run0"),
        (BY_TIME, [("FAILED", 1), ("RUNNING", 1)], [1], "run0"),
        (BY_TIME, [("SUCCEEDED", 1), ("FAILED", 1)], [1], "run1"),
        (BY_TIME, [("CANCELLED", 1)], [], None),
        (BY_TIME, [("SUCCEEDED", 1), ("FAILED", requested())], [], "run1"),
        (BY_DATE, [("FAILED", 1), ("SUCCEEDED", 2)], [], None),
        (BY_DATE, [("FAILED", 1), ("SUCCEEDED", 25)], [1], "run0"),
        (
            BY_INTERVAL,
            [("FAILED", 1), ("SUCCEEDED", requested(retriedSlot=at(3), intervalStart=at(0)))],
            [],
            None,
        ),
        (
            BY_INTERVAL,
            [("FAILED", 1), ("SUCCEEDED", requested(retriedSlot=at(3), intervalStart=at(1)))],
            [1],
            "run0",
        ),
    ],
)
def test_only_a_success_that_does_the_same_work_mends_a_failure(args, runs, hours, run):
    assert standing(failures.of_task(hourly(args), made(*runs), History())) == (hours, run)


def test_the_store_has_the_last_word_on_a_slot_whose_run_it_has_archived():
    kept = made(("FAILED", 1), ("FAILED", 2), archived=True)
    stored = History([record(2, "FAILED"), record(3, "FAILED")])
    assert standing(failures.of_task(hourly(BY_TIME), kept, stored)) == ([2, 3], "run1")
    assert standing(failures.of_task(hourly(BY_TIME), made(("SUCCEEDED", 3)), stored)) == ([2], None)
    assert standing(failures.of_task(hourly(BY_TIME), kept, None)) == ([1, 2], "run1")


def test_a_pruned_slot_that_the_schedule_no_longer_has_is_dropped():
    stored = History([record(2, "FAILED"), record(3, "FAILED")])
    assert standing(failures.of_task(hourly(BY_TIME, schedule="0 3 * * *"), [], stored)) == ([3], None)


def test_a_run_that_was_pruned_still_decides():
    cancelled, failed = made(("FAILED", 1), ("CANCELLED", 1))
    assert failures.wanted_for(hourly(historyLimit=1), [cancelled]).runs
    assert not failures.wanted_for(hourly(), [cancelled]).runs
    assert failures.of_task(hourly(historyLimit=1), [cancelled], History(runs=[failed])).run == failed
    latest = {"name": "gone", "uid": "g", "createTime": at(200), "state": "FAILED"}
    reporting = hourly(status={"executionStatus": {"latestJob": latest}})
    assert standing(failures.of_task(reporting, [], None)) == ([], "gone")
    latest["state"] = "SUCCEEDED"
    assert failures.of_task(reporting, [failed], None).run is None


def follower(**changes):
    trigger = {"tables": [{"name": "Raw.T", "window": "7d"}, {"name": "raw.w"}], "eachPartition": True}
    return task(trigger=trigger) | {"status": {"changes": changes}}


def test_a_partition_fails_until_its_own_run_succeeds_and_a_stopped_one_does_not():
    runs = made(("FAILED", requested(partition="1")), ("SUCCEEDED", requested(partition="3")))
    found = failures.of_task(follower(failed=["1..2"], stopped=["2"]), runs, None)
    assert (found.summary, standing(found)) == ("1 partition failed: 1", ([], "run0"))
    assert failures.of_task(follower(failed=["2"], stopped=["2"]), runs, None) == failures.Failures()


def test_a_grid_is_in_the_order_of_slots_or_partitions_and_a_retry_follows_its_run():
    slots = made(("FAILED", 9), ("FAILED", 2), ("RUNNING", 5), ("FAILED", requested(retriedSlot=at(2))))
    partitions = made(*(("SUCCEEDED", requested(partition=it)) for it in ("10", "9", "11", "9")))
    for runs, order in ((slots, "1320"), (partitions, "1302")):
        assert "".join(it["metadata"]["uid"] for it in task_page.in_time_order(runs)) == order


def test_a_followers_page_has_its_tables_and_what_it_waits_for():
    cursor = {"name": "raw.t", "connection": "c", "lake": "l", "version": "1", "partitioning": "day"}
    lacking = {"table": "raw.w", "count": 5, "partitions": ["7..9"]}
    queued = [str(it) for it in range(10, 24, 2)]
    shown = task_page.changes(follower(cursors=[cursor], waiting=[lacking], queued=queued))
    assert [(it["name"], it["connection"], it["exists"], it["lacks"]) for it in shown["tables"]] == [
        ("raw.t", "c", True, None),
        ("raw.w", None, None, {"count": 5, "latest": ["7..9"], "earlier": 2}),
    ]
    assert shown["partitions"] == [
        {"state": "queued", "count": 7, "latest": queued[2:], "earlier": 2, "first": "10", "last": "22"}
    ]
