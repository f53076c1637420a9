"""Backfills, `after` and alerts, through the command and the API server."""

from datetime import UTC, datetime, timedelta

import pytest

from headrace.api.scalars import format_time
from tests.support.manifests import task
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"
DAYS = ("--from=2020-03-01", "--to=2020-03-04")


def slots(api, name="job"):
    return sorted(it["spec"]["cause"]["time"] for it in api.list(RUNS, f"headrace.dev/task={name}"))


def day_of(pod):
    return next(it["value"] for it in pod["spec"]["containers"][0]["env"] if it["name"] == "TASK_day")


def test_a_backfill_outlasts_the_command_and_the_operator_and_reprocesses_what_failed(api, kubelet, operator):
    trigger = {"schedule": "CRON_TZ=Asia/Tokyo 0 2 * 3 *", "historyLimit": 0}
    api.create(task(trigger=trigger, args={"day": "${job_date}"}))
    api.until("laketasks", "job", "status.nextRunTime")
    planned = api.headrace("backfill", "job", *DAYS, "--dry-run").stdout.split()
    assert (planned[0], len(planned), api.list(RUNS)) == ("2020-02-29T17:00:00Z", 4, [])
    api.headrace("backfill", "job", *DAYS, "--max-parallel=2")
    pods = [kubelet.next_pod(), kubelet.next_pod()]
    assert "is under way" in api.headrace("backfill", "job", *DAYS, expect=1).stderr
    assert slots(api) == planned[:2]
    with operator.down():
        for pod in pods:
            kubelet.end(pod, int(day_of(pod) == "2020-03-02"))
    assert sorted(day_of(kubelet.end(kubelet.next_pod())) for _ in range(2)) == ["2020-03-03", "2020-03-04"]
    done = api.until("laketasks", "job", "status.backfill.state", "DONE")["status"]["backfill"]
    assert (done["succeeded"], done["failed"]) == (3, 1)
    eventually(lambda: not api.list(RUNS))

    assert api.headrace("backfill", "job", *DAYS, "--reprocess=failed", "--dry-run").stdout.split() == [
        planned[1]
    ]
    assert "4 skipped" in api.headrace("backfill", "job", *DAYS, "--wait").stderr
    api.headrace("backfill", "job", *DAYS, "--reprocess=failed")
    assert day_of(kubelet.next_pod(bind=False)) == "2020-03-02"
    stopped = api.headrace("backfill", "job", "--cancel", "--wait", expect=1).stderr.splitlines()[-1]
    assert stopped.startswith("STOPPED: 4 slots, 0 succeeded, 0 failed") and stopped.endswith("1 stopped.")
    assert dig(api.get("laketasks", "job"), "status.executionStatus.latestJob.state") == "CANCELLED"


def test_a_bad_range_is_refused_with_its_cause(api):
    api.create(task(trigger={"schedule": "@yearly"}))
    api.create(task("once", trigger={"disabled": True}))
    for arguments, words in [
        (("job", "--from=yesterday"), "--from: expected an RFC 3339 time"),
        (("job", "--from=2020-02-01", "--to=2020-01-01"), "--to: must not be before from"),
        (("job", "--from=2020-02-01", "--to=2020-03-01"), "0 past slots"),
        (("job",), "give --from"),
        (("once", *DAYS), "no valid schedule"),
    ]:
        assert words in api.headrace("backfill", *arguments, expect=2).stderr


@pytest.mark.slow
def test_the_command_says_why_a_task_would_run_nothing_and_repeats_no_request(api):
    api.create(task(trigger={"schedule": "0 2 * 3 *"}, execution={"serviceAccount": "absent"}))
    api.until("laketasks", "job", "status.state", "ACTION_REQUIRED")
    assert "job is stalled: spec.executionSpec" in api.headrace("backfill", "job", *DAYS, expect=1).stderr
    assert "nothing would run now" in api.headrace("backfill", "job", *DAYS, "--dry-run").stderr
    api.patch("laketasks", "job", {"spec": {"executionSpec": None, "triggerSpec": {"disabled": True}}})
    assert "job is disabled" in api.headrace("backfill", "job", *DAYS, expect=1).stderr
    assert "annotations" not in api.get("laketasks", "job")["metadata"]
    api.patch("laketasks", "job", {"spec": {"triggerSpec": {"disabled": False}}})
    api.until("laketasks", "job", "status.state", "ACTIVE")
    for command in (("backfill", "job", *DAYS), ("run", "job")):
        assert len({api.headrace(*command, "--id=once").stdout for _ in range(2)}) == 1
    assert len(slots(api)) == 2


def behind(api, manifest, since):
    """As if it had been created then, and the operator had been down."""
    api.create(manifest)
    position = {
        "expression": manifest["spec"]["triggerSpec"]["schedule"],
        "decidedThrough": since,
        "since": since,
    }
    api.patch("laketasks", f"{manifest['metadata']['name']}/status", {"status": {"schedule": position}})


def test_a_task_follows_a_more_frequent_one_whose_failure_is_retried_and_alerts_meanwhile(
    api, kubelet, operator, hook
):
    start = datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(minutes=12 * 60)
    start, hours = start.replace(minute=0), ",".join(str((start.hour + it) % 24) for it in (1, 2, 3))
    since, last = format_time(start), (start.hour + 3) % 24
    config = {"webhooks": [{"url": f"http://127.0.0.1:{hook.server_port}/late"}]}
    follows = {"schedule": f"0 {last} * * *", "after": [{"task": "hourly"}], "lateAfter": "1h"}
    with operator.down():
        behind(api, task("daily", trigger=follows, notificationsConfig=config), since)
        behind(
            api,
            task("hourly", trigger={"schedule": f"0 {hours} * * *", "missedRuns": "ALL", "historyLimit": 0}),
            since,
        )
    for code in (0, 0, 1):
        kubelet.end(kubelet.pod_of("hourly"), code)
    waiting = api.until("laketasks", "daily", "status.waiting", lambda it: "is FAILED" in it)["status"]
    eventually(lambda: not api.list(RUNS))
    assert (waiting["alert"]["kind"], operator.metric("headrace_alerts_total", kind="Late")) == ("Late", 1)
    eventually(lambda: len(hook.posts.get("/late", [])) == 2)  # the first was refused
    assert hook.posts["/late"][1]["slot"] == format_time(start + timedelta(hours=3))

    api.headrace("retry", "hourly")
    kubelet.end(kubelet.pod_of("hourly"))
    kubelet.pod_of("daily")
    assert slots(api, "daily") == [format_time(start + timedelta(hours=3))]


def test_a_missing_upstream_and_a_cycle_are_named_until_they_are_mended(api):
    api.create(task("a", trigger={"schedule": "@yearly", "after": [{"task": "b"}]}))
    api.until("laketasks", "a", "status.message", lambda it: "there is no RECURRING task b" in it)
    api.create(task("b", trigger={"schedule": "@yearly", "after": [{"task": "a"}]}))
    api.until("laketasks", "a", "status.message", lambda it: "break the cycle" in it)
    api.patch("laketasks", "b", {"spec": {"triggerSpec": {"after": None}}})
    api.until("laketasks", "a", "status.state", "ACTIVE")
