"""Backfills, `after` and alerts, played against a simulated cluster."""

from datetime import timedelta

import pytest

from headrace.api.invocation import InvocationState
from headrace.api.problems import Problem
from headrace.core.attempts.concurrency import next_in_line
from tests.core.world import START, World


def played(*states, **trigger):
    """An hourly task whose slots from 01:00 on ended so. Its runs have been pruned."""
    world = World(historyLimit=0, **trigger)
    for state in states:
        world.reconcile(60)
        world.finish(InvocationState(state))
        world.drain()
    world.made.clear()
    return world


def test_a_run_is_reported_even_if_the_last_one_was_made_and_pruned_in_the_same_second():
    world = World(historyLimit=0)
    for hour, state in ((-2, "SUCCEEDED"), (-1, "FAILED")):
        world.backfill(hour, hour, id=state.lower())
        world.reconcile()
        world.finish(InvocationState(state))
        world.drain()
        world.reconcile()
        assert not world.runs
        assert world.status["executionStatus"]["latestJob"]["state"] == state


def test_an_outcome_is_not_announced_again_when_its_report_gains_a_field():
    world = World()
    world.reconcile(60)
    world.finish()
    world.drain()
    events = world.status["events"]
    del world.status["executionStatus"]["latestJob"]["causeTime"]
    world.reconcile(1)
    assert world.status["events"] == events


@pytest.mark.parametrize(
    ("reprocess", "hours"), [("none", [23, 0]), ("failed", [23, 0, 2, 3]), ("all", [23, 0, 1, 2, 3])]
)
def test_reprocess_chooses_the_slots_and_none_lies_in_the_future(reprocess, hours):
    world = played("SUCCEEDED", "FAILED", "CANCELLED")
    world.backfill(-1, 9, reprocess=reprocess)
    world.drain()
    assert world.hours() == hours
    counts = [world.status["backfill"][key] for key in ("state", "total", "succeeded", "skipped")]
    assert counts == ["DONE", 5, len(hours), 5 - len(hours)]


def test_a_backfill_keeps_to_its_cap_and_holds_up_no_slot():
    world = World(overlap="SKIP")
    world.backfill(-10, -1, maxParallel=3)
    world.reconcile(write_is_lost=True)
    world.reconcile()
    assert world.hours() == [14, 15, 16]
    world.reconcile(30)
    assert world.hours() == [14, 15, 16, 1]


def test_a_second_backfill_is_refused_and_cancelling_stops_the_first():
    world = World()
    world.backfill(-5, -1)
    assert "b is under way" in world.backfill(-9, -8, id="c").events[-1].message
    assert list(world.backfill(0, 0, id="d", cancel=True).cancel) == [world.made[0]["metadata"]["name"]]
    world.drain()
    counts = [world.status["backfill"][key] for key in ("state", "failed", "stopped")]
    assert (world.hours(), counts) == ([19], ["CANCELLED", 0, 1])


def test_a_stalled_task_says_why_its_backfill_waits_and_still_stops_it():
    world = World()
    world.backfill(-5, -1)
    world.reconcile()
    world.problems = [Problem("spec.container", "no such ConfigMap")]
    world.reconcile()
    assert world.status["backfill"]["message"] == "The task is stalled"
    assert list(world.backfill(0, 0, id="d", cancel=True).cancel) == [world.made[0]["metadata"]["name"]]
    world.backfill(-9, -9, id="e")
    assert [world.status["backfill"][key] for key in ("id", "state", "stopped")] == ["b", "CANCELLED", 1]
    world.problems = []
    world.drain()
    assert world.hours() == [19, 15]


@pytest.mark.parametrize(
    ("hours", "options", "words"),
    [
        ((-1, -2), {}, "must not be before from"),
        ((5, 9), {}, "has 0 past slots"),
        ((-200_000, 0), {}, "give one of 1 to 100,000"),
        ((-1, 0), {"maxParallel": 0}, "maxParallel"),
    ],
)
def test_a_bad_request_is_refused_once(hours, options, words):
    world = World()
    (event,) = world.backfill(*hours, **options).events
    assert (event.status, words in event.message, world.reconcile().events) == ("Refused", True, [])


def test_a_backfill_waits_for_the_store_and_the_schedule_does_not():
    world = played("SUCCEEDED")
    world.store_is_up = False
    world.backfill(0, 1)
    world.reconcile(60)
    assert (world.hours(), world.status["backfill"]["message"]) == ([2], "The store cannot be read")


def follower(hourly, *, allow_failure=False, **trigger):
    after = [{"task": "job", "allowFailure": allow_failure}]
    world = World(name="daily", upstream=[hourly], schedule="0 */3 * * *", after=after, **trigger)
    world.now = START + timedelta(minutes=150)
    return world


@pytest.mark.parametrize(
    ("states", "allow_failure", "waiting"),
    [
        (["SUCCEEDED"] * 3, False, None),
        (["SUCCEEDED"] * 2, False, "its slot 2026-06-01T03:00:00Z has no run"),
        (["FAILED", "SUCCEEDED", "SUCCEEDED"], False, "its run for 2026-06-01T01:00:00Z is FAILED"),
        (["FAILED", "SUCCEEDED", "SUCCEEDED"], True, None),
    ],
)
def test_a_slot_waits_for_every_slot_in_its_interval(states, allow_failure, waiting):
    daily = follower(played(*states), allow_failure=allow_failure)
    daily.reconcile()
    assert daily.hours() == ([] if waiting else [3])
    assert waiting in daily.status["waiting"] if waiting else "waiting" not in daily.status


def test_a_blocked_slot_holds_up_no_later_one_and_runs_once_its_upstream_is_mended():
    hourly = played("FAILED", *["SUCCEEDED"] * 5)
    daily = follower(hourly)
    daily.reconcile()
    daily.reconcile(180)
    hourly.backfill(1, 6, reprocess="failed")
    for world in (hourly, daily):
        world.drain()
    assert (hourly.hours(), daily.hours()) == ([1], [6, 3])


def test_slots_from_before_the_upstream_existed_are_not_waited_for():
    hourly = played("SUCCEEDED")
    daily = World(name="daily", upstream=[hourly], schedule="0 1 * * *", after=[{"task": "job"}])
    daily.reconcile(30)
    assert daily.hours() == [1]


def test_a_slot_is_skipped_after_its_timeout():
    daily = follower(played("FAILED"), afterTimeout="1h")
    assert daily.reconcile().wake_at == daily.now + timedelta(hours=1)
    daily.reconcile(60)
    assert (daily.hours(), daily.status["skippedSlots"], daily.status["schedule"]["queued"]) == ([], 1, [])


@pytest.mark.parametrize(
    ("state", "kinds"),
    [("PENDING", ["Late", "Overdue"]), ("RUNNING", ["Overdue"]), ("FAILED", ["Overdue"]), ("SUCCEEDED", [])],
)
def test_a_slot_alerts_once_for_each_limit_that_it_misses(state, kinds):
    world = World(lateAfter="5m", deadline="20m")
    assert world.reconcile(30).wake_at == world.now + timedelta(minutes=5)
    world.active()[0].status.state = InvocationState(state)
    for minutes in (4, 1, 0, 15, 5):
        world.reconcile(minutes)
    assert [it.kind for it in world.alerts] == kinds


def test_missed_slots_share_one_alert_and_a_punctual_one_clears_it():
    world = World(deadline="10m", missedRuns="SKIP")
    world.reconcile(60 * 3 - 15)
    (alert,) = world.alerts
    assert alert.message.endswith(
        "03:00:00Z has not succeeded within 10m: there is none yet (and 2 earlier slots)"
    )
    world.reconcile(45)
    world.finish()
    world.reconcile(10)
    assert "alert" not in world.status


@pytest.mark.parametrize(
    ("limit", "holding", "chosen"),
    [(1, "", "a2"), (2, "a1", "b1"), (4, "a1", "b1 a2 b2"), (1, "a1", ""), (1, "a1 b9", "")],
)
def test_a_pools_places_go_to_the_namespace_that_holds_the_fewest(limit, holding, chosen):
    def holders(text):
        return [tuple(it) for it in text.split()]

    assert next_in_line(limit, holders(holding), holders("a2 a3 b1 b2")) == holders(chosen)
