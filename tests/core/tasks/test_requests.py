"""What the command and the web UI check before they ask for a run or a backfill."""

import json
from datetime import datetime

import pytest

from headrace.api.backfill import BackfillRequest
from headrace.api.meta import BACKFILL_ANNOTATION
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask, RunRequest
from headrace.core.tasks import previews, requests
from tests.core.world import World
from tests.support.manifests import task

NOW = datetime.fromisoformat("2027-01-01T00:00:00Z")
START, STOP = BackfillRequest(id="new", partitions="1"), BackfillRequest(id="new", cancel=True)
EACH = {"tables": [{"name": "s.t"}], "eachPartition": True}


def read(trigger, **fields):
    parsed = parse(LakeTask, task(trigger=trigger))
    return parsed, requests.read_backfill(parsed, {"id": "b", **fields}, NOW)


@pytest.mark.parametrize(
    ("schedule", "start", "end", "first", "last", "count"),
    [
        ("CRON_TZ=Asia/Tokyo 0 2 * * *", "2026-12-01", "2026-12-07", "11-30T17", "12-06T17", 7),
        ("CRON_TZ=America/Denver 0 0 * * *", "2026-12-01", "2026-12-07", "12-01T07", "12-07T07", 7),
        ("CRON_TZ=Asia/Tokyo @hourly", "2026-12-01T09:00", "2026-12-01 11:00", "12-01T00", "12-01T02", 3),
        ("CRON_TZ=Asia/Tokyo @hourly", "2026-12-01T09:00:00Z", "2026-12-01", "12-01T09", "12-01T14", 6),
        ("@daily", "2026-12-30", None, "12-30T00", "01-01T00", 3),
        # Santiago's clocks repeat the last hour of this date, and Berlin's 02:00.
        ("CRON_TZ=America/Santiago @hourly", "2026-04-04", "2026-04-04", "04-04T03", "04-05T03", 25),
        ("CRON_TZ=Europe/Berlin @hourly", "2026-10-25T02:00", "2026-10-25T02:00", "10-25T00", "10-25T01", 2),
    ],
)
def test_a_range_is_read_in_the_zone_of_the_schedule(schedule, start, end, first, last, count):
    slots = previews.slots_in(*read({"schedule": schedule}, **{"from": start, "to": end}), NOW)
    assert [*(format_time(it)[5:13] for it in (slots[0], slots[-1])), len(slots)] == [first, last, count]


@pytest.mark.parametrize(
    ("trigger", "fields", "words"),
    [
        ({"schedule": "@daily"}, {"from": "2026-02-30"}, "from: expected an RFC 3339 time"),
        ({"schedule": "@daily"}, {"from": 5}, "from: expected an RFC 3339 time"),
        ({"schedule": "@daily"}, {"from": "0002-01-01"}, "years 1970 to 8999"),
        ({"schedule": "@daily"}, {"from": "2026-01-01", "to": "9999-12-31"}, "to: expected"),
        ({"schedule": "@daily"}, {}, "set from and to"),
        ({"schedule": "@daily"}, {"partitions": "1..2"}, "only an ON_CHANGE task"),
        ({"schedule": "@never"}, {"from": "2026-01-01"}, "no valid schedule"),
        (EACH, {"from": "2026-01-01"}, "takes FIRST..LAST"),
        (EACH, {"partitions": ""}, "partitions: "),
        ({"tables": [{"name": "s.t"}]}, {"partitions": "1"}, "no eachPartition"),
    ],
)
def test_a_range_that_does_not_fit_the_task_is_refused(trigger, fields, words):
    with pytest.raises(Invalid, match=words):
        read(trigger, **fields)


def hindrance(world, request):
    try:
        return requests.check(parse(LakeTask, world.manifest), request, NOW)
    except requests.Hindered as error:
        return str(error)


@pytest.mark.parametrize("request_", [START, RunRequest(id="new")])
def test_a_stalled_or_disabled_task_gives_the_reason_why_nothing_would_run(request_):
    world = World()
    assert hindrance(world, request_) is None
    world.problems = [Problem("spec.container", "no such ConfigMap")]
    world.reconcile()
    assert hindrance(world, request_) == "job is stalled: spec.container: no such ConfigMap"
    world.manifest["metadata"]["generation"] = 2  # the edit may have mended it
    assert hindrance(world, request_) is None
    world.edit(disabled=True)
    assert "is disabled" in hindrance(world, request_)


def test_a_backfill_that_runs_or_waits_hinders_another_and_can_be_stopped():
    world = World()
    assert "no backfill of job" in hindrance(world, STOP)
    world.manifest["metadata"]["annotations"] = {
        BACKFILL_ANNOTATION: json.dumps({"id": "b", "partitions": "1"})
    }
    assert ("under way" in hindrance(world, START), hindrance(world, STOP)) == (True, None)
    world.backfill(-5, -1)
    assert ("under way" in hindrance(world, START), hindrance(world, STOP)) == (True, None)


def test_a_request_is_known_again_by_its_id_and_so_is_its_refusal():
    world = World()
    world.backfill(5, 9, id="new")
    taken = parse(LakeTask, world.manifest)
    assert "0 past slots" in requests.refusal(taken, START)
    assert [requests.is_made(taken, it) for it in (START, RunRequest(id="new"))] == [True, False]
    assert requests.refusal(taken, BackfillRequest(id="ne", partitions="1")) is None
