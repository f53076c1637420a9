"""`headrace why`, on the statuses that the core itself writes."""

import re
import shlex
from datetime import timedelta

import pytest

from headrace.api.problems import Problem
from headrace.api.progress import Outcome
from headrace.api.reasons import Reason
from headrace.api.scalars import format_time
from headrace.core.attempts.jobs import Ended, Live
from headrace.core.attempts.sequence import Halt, Refusal
from headrace.core.diagnosis.explain import explain_pipeline, explain_run, explain_task
from headrace.core.views.snapshot import Snapshot
from tests.core.simulation import NOW, Simulation
from tests.support.manifests import action, invocation, pipeline, table, task
from tests.support.snapshots import METADATA, snapshot

PULL = 'ImagePullBackOff: Back-off pulling image "etl:2"'
NO_IMAGE = Reason.IMAGE_UNAVAILABLE
CANCEL = Halt(Outcome.CANCELLED, "Cancelled")


def later(seconds):
    return NOW + timedelta(seconds=seconds)


def after(seen=None, refusal=None, **fields):
    """A run of one action, whose first attempt was seen so."""
    return snapshot(Simulation(invocation(action(**fields)), first=seen or refusal))


def chain(**fields):
    return Simulation(invocation(table("a", **fields), table("b", "a"), table("c", "b")))


def halted(halt):
    (run := chain()).halt(halt)
    return snapshot(run)


def unseen(manifest):
    return manifest | {"metadata": manifest["metadata"] | METADATA, "status": {"observedGeneration": -1}}


def seen(manifest, **status):
    return unseen(manifest) | {"status": {"observedGeneration": 1, **status}}


def stalled(manifest, reason, message):
    condition = {"type": "Stalled", "status": "True", "lastTransitionTime": format_time(NOW)}
    return seen(manifest, conditions=[condition | {"reason": reason, "message": message}])


def check(found, cause, remedy):
    assert cause in found.cause
    assert remedy in found.remedy
    for sentence in (found.cause, found.remedy):
        assert re.fullmatch(r".*[^.]\.", sentence)
    assert ". " not in found.remedy


ACCOUNT = Problem(
    "spec.serviceAccount", "no account", "AccountNotUsable", command="headrace init namespace etl"
)
RETRYING = after(Ended(Outcome.FAILED, "boom"), retry={"maxRetries": 1, "backoff": "90s"})
RUNNING = after(Live(running=True))
SUCCEEDED = snapshot(chain().finish())
FAILED = snapshot(chain().finish(["a"]))


@pytest.mark.parametrize(
    ("run", "cause", "remedy"),
    [
        (SUCCEEDED, "run succeeded.", "Nothing needs doing"),
        (RUNNING, "run has been running for 5s.", "`headrace watch run -n etl`"),
        (snapshot(chain()), "(1 running, 2 pending)", "headrace watch"),
        (
            after(Live(waiting="Waiting for quota: exceeded quota: pods", reason=Reason.QUOTA_FULL)),
            "exceeded quota",
            "resourcequota",
        ),
        (
            after(refusal=Refusal(Problem("", "Waiting for quota: jobs", "QuotaFull"))),
            "jobs",
            "resourcequota",
        ),
        (after(Live(waiting=PULL, reason=NO_IMAGE)), 'pulling image "etl:2"', "imagePullSecrets"),
        (
            after(Live(waiting=f"No executor runs: {PULL}", reason=NO_IMAGE)),
            "No executor",
            "imagePullSecrets",
        ),
        (
            after(Live(waiting="Waiting for a node: 0/3 nodes", reason=Reason.NO_NODE)),
            "0/3 nodes",
            "lower the requests",
        ),
        (
            after(Live(waiting="Waiting for the concurrency pool db", reason=Reason.CONCURRENCY_POOL_FULL)),
            "pool db",
            "concurrencyPools",
        ),
        (
            after(
                Live(
                    waiting='CreateContainerConfigError: secret "s" not found',
                    reason=Reason.POD_INPUT_MISSING,
                )
            ),
            '"s"',
            "Create the Secret",
        ),
        (after(Live(waiting="Something new")), "Something new", "kubectl describe pods"),
        (after(refusal=Refusal(ACCOUNT)), "stalled: spec.serviceAccount: no account.", "Run `headrace init"),
        (after(refusal=Refusal(Problem("", "no answer", "StoreUnavailable"))), "no answer", "database"),
        (RETRYING, "starts attempt 2 in 1m25s, after this: boom", "`headrace logs run -n etl`"),
        (after(Ended(Outcome.FAILED, "a\nb (exit code 1)")), "run failed: a b (exit", "headrace retry run"),
        (after(Ended(Outcome.OUT_OF_MEMORY, "Out of memory"), memory="1Gi"), "(with 1Gi)", "doubleMemory"),
        (after(Ended(Outcome.TIMED_OUT, "Timed out after 1h")), "after 1h", "raise its timeout"),
        (
            after(Ended(Outcome.TIMED_OUT, "Timed out after 1h: Waiting for a node", reason=Reason.NO_NODE)),
            "1h",
            "Add a node",
        ),
        (
            after(Ended(Outcome.NOT_STARTED, f"Did not start within 10m: {PULL}", reason=NO_IMAGE)),
            "10m",
            "imagePullSecrets",
        ),
        (after(Ended(Outcome.FAILED, "Out of memory, says the program")), "says", "Read the log"),
        (FAILED, "run failed in a (2 skipped as a result): boom.", "`headrace logs run a -n etl`"),
        (snapshot(chain(forEach=[1, 2, 3]).finish(["a[1]", "a[2]"])), "a[1] (2 of 3 items", "a --item 1"),
        (snapshot(chain(continueOnError=True).finish(["a"])), "continueOnError", "headrace why run a"),
        (snapshot(chain(continueOnError=True).finish(["a", "c"])), "failed in c", "headrace logs run c"),
        (halted(CANCEL), "run was cancelled.", "headrace retry run"),
        (halted(Halt(Outcome.DEADLINE_EXCEEDED, "The invocation timed out")), "failed", "run's own timeout"),
        (
            Snapshot(seen(invocation(), state="FAILED", message="spec.actions: a cycle")),
            "before any action ran: spec.actions: a cycle",
            "headrace validate",
        ),
        (Snapshot(seen(invocation(), state="CANCELING")), "waits for its pods to stop", "headrace watch"),
        (
            Snapshot(
                seen(
                    invocation(),
                    state="RUNNING",
                    counts={"running": 900},
                    message=f"a7: {PULL}",
                    reason=NO_IMAGE,
                )
            ),
            "a7: ImagePullBackOff",
            "imagePullSecrets",
        ),
    ],
)
def test_a_run(run, cause, remedy):
    check(explain_run(run, later(5)), cause, remedy)


def with_finally():
    return snapshot(Simulation(invocation(action("a"), **{"finally": [action("c")]})))


@pytest.mark.parametrize(
    ("run", "cause", "remedy"),
    [
        (FAILED, "c was skipped, since a failed: boom.", "headrace logs run a"),
        (snapshot(chain()), "c waits for b to finish.", "headrace why run b"),
        (snapshot(Simulation(invocation(action("a"), action("c")), limit=1)), "its turn", "ActionsLimit"),
        (with_finally(), "c is in finally", "headrace watch"),
        (snapshot(Simulation(invocation(action("c", **{"if": False})))), "`if` was false", "Nothing"),
        (snapshot(Simulation(invocation(action("c", disabled=True)))), "c is disabled", "Remove"),
        (halted(CANCEL), "c was cancelled with its run", "headrace retry"),
        (SUCCEEDED, "c succeeded", "Nothing"),
    ],
)
def test_one_action(run, cause, remedy):
    check(explain_run(run, NOW, action="c"), cause, remedy)


NIGHTLY = task(trigger={"schedule": "@daily"})
FOLLOWER = task(trigger={"schedule": "@daily", "after": [{"task": "load"}, {"task": "load-more"}]})
QUEUED = {"queued": [format_time(NOW)]}
ALERT = {"kind": "Overdue", "message": "it ended after its deadline"}


@pytest.mark.parametrize(
    ("owner", "run", "cause", "remedy"),
    [
        (
            seen(NIGHTLY, nextRunTime=format_time(later(7205))),
            None,
            "next is due in 2h00m",
            "headrace run job",
        ),
        (seen(task()), SUCCEEDED, "job succeeded, and no other is scheduled", "headrace run job"),
        (seen(task(trigger={"disabled": True})), FAILED, "job is disabled", "disabled to false"),
        (seen(task(trigger={"disabled": True})), RUNNING, "has been running", "headrace watch"),
        (stalled(task(), "ConfigMapMissing", "no ConfigMap"), SUCCEEDED, "no ConfigMap", "Create the"),
        (stalled(NIGHTLY, "InvalidSpec", "spec.x: bad zone"), None, "bad zone", "headrace validate"),
        (seen(NIGHTLY), FAILED, "run failed in a", "headrace retry run"),
        (seen(NIGHTLY, schedule=QUEUED), RUNNING, "behind an earlier run: run has", "headrace cancel run"),
        (
            seen(NIGHTLY, schedule=QUEUED),
            after(Live(waiting=PULL, reason=NO_IMAGE)),
            "1 slot queued",
            "imagePullSecrets",
        ),
        (
            seen(FOLLOWER, schedule=QUEUED, waiting="Waiting for load-more.", awaitedTask="load-more"),
            SUCCEEDED,
            "Waiting for load-more.",
            "`headrace why load-more -n etl`",
        ),
        (seen(NIGHTLY, alert=ALERT), SUCCEEDED, "it is overdue: it ended after", "deadline"),
        (unseen(task()), None, "has not seen job yet", "Ask again"),
    ],
)
def test_a_task(owner, run, cause, remedy):
    check(explain_task(owner, run, later(5)), cause, remedy)


def test_a_success_does_not_hide_the_slots_that_failed_before_it():
    latest = [{"slot": "2020-01-03T00:00:00Z", "run": None}, {"slot": "2020-01-05T00:00:00Z", "run": "job-5"}]
    failed = {"count": 7, "first": "2019-12-01T00:00:00Z", "latest": latest}
    found = explain_task(seen(NIGHTLY), SUCCEEDED, later(5), failed=failed)
    check(
        found, "but 7 slots failed, from 2019-12-01T00:00:00Z to 2020-01-05T00:00:00Z", "headrace why job-5"
    )
    assert (
        "backfill job --from=2019-12-01T00:00:00Z --to=2020-01-05T00:00:00Z --reprocess=failed"
        in found.remedy
    )


def plates(spec=None, **status):
    return seen(pipeline(uri="s3://lake/in/", **(spec or {})), **{"state": "ACTIVE"} | status)


@pytest.mark.parametrize(
    ("owner", "run", "cause", "remedy"),
    [
        (plates(), None, "waiting for a new file", "Nothing"),
        (plates(state="STARTING"), None, "listing its sources", "Wait"),
        (plates({"disabled": True}), None, "is disabled", "headrace reprocess plates"),
        (stalled(plates(), "SourceUnavailable", "cannot list"), None, "cannot list", "headrace-storage"),
        (plates({"maxSlotLimit": 1}, backlog=3, counts={"running": 1}), RUNNING, "3 files", "maxSlotLimit"),
        (plates(backlog=3, counts={"running": 1}), RUNNING, "1 running", "maxPipelineRuns"),
        (
            plates(backlog=3),
            after(Live(waiting=PULL, reason=NO_IMAGE)),
            "ImagePullBackOff",
            "imagePullSecrets",
        ),
        (plates(counts={"failed": 1}), FAILED, "failed in a", "headrace retry"),
        (plates(counts={"deleted": 1}), FAILED, "waiting for a new file (1 deleted)", "Nothing"),
        (plates(counts={"failed": 2}), SUCCEEDED, "2 files failed earlier", "reprocess plates --failed"),
        (plates(counts={"unprocessed": 1}), None, "left out 1 file ", "headrace reprocess plates"),
        (plates(counts={"unmatched": 4}), None, "matched none", "headrace match plates"),
    ],
)
def test_a_pipeline(owner, run, cause, remedy):
    check(explain_pipeline(owner, run, later(5)), cause, remedy)


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        (explain_run(RUNNING, NOW, outage="no endpoints"), "operator is not running: no endpoints"),
        (explain_task(seen(task()), SUCCEEDED, NOW, outage="no endpoints"), "operator is not running"),
        (explain_pipeline(plates(), None, NOW, outage="no endpoints"), "operator is not running"),
        (explain_run(Snapshot(unseen(invocation())), later(45)), "No operator has looked at run in 45s"),
        (explain_task(seen(task(), observedGeneration=0), None, later(45)), "the last edit of job"),
        (explain_task(seen(NIGHTLY, nextRunTime=format_time(NOW)), None, later(600)), "10m00s ago"),
        (explain_run(RETRYING, later(150)), "due to go on 1m00s ago"),
    ],
)
def test_an_operator_that_is_not_running(found, cause):
    check(found, cause, "`headrace doctor -n etl`")


def test_an_outage_does_not_hide_why_a_run_failed():
    assert explain_run(FAILED, later(9999), outage="no endpoints") == explain_run(FAILED, NOW)


def test_an_actions_name_stays_one_word_in_a_command_to_paste():
    name = "it's $(here); {x}"
    found = explain_run(snapshot(Simulation(invocation(action(name), action())).finish([name])), NOW)
    assert shlex.split(found.remedy.split("`")[1]) == ["headrace", "logs", "run", name, "-n", "etl"]
