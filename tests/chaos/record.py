"""Telling the checker what the API server recorded. etcd's revisions put all kinds in one order."""

from headrace.kube.cache import controller_of
from tests.chaos.load import ACTIONS_LIMIT, BACKFILL_PARALLEL, FILE_SLOTS
from tests.chaos.stage import POOL_LIMIT
from tests.support.invariants import Checker

_RUNS_AT_ONCE = {"TASK_CONFIG": 1, "BACKFILL": BACKFILL_PARALLEL, "FILE": FILE_SLOTS}


def replay(history):
    checker, jobs = Checker(), {}
    for _, change, item in sorted(history, key=lambda it: it[0]):
        uid, labels = item["metadata"]["uid"], item["metadata"].get("labels", {})
        if item["kind"] == "WorkflowInvocation":
            _invocation(checker, change, item)
        elif item["kind"] == "Job" and change == "ADDED":
            run, action = jobs[uid] = controller_of(item)["uid"], labels["headrace.dev/action"]
            pools = [("pool", POOL_LIMIT)] * ("headrace.dev/concurrency-pool" in labels)
            checker.attempt_started(uid, run, action, [(f"actions of {run}", ACTIONS_LIMIT), *pools])
        elif item["kind"] == "Job" and (change == "DELETED" or item["status"].get("failed")):
            checker.attempt_ended(uid)
        elif item["kind"] == "Pod":
            job, phase = labels["batch.kubernetes.io/controller-uid"], item["status"]["phase"]
            if (
                phase in ("Succeeded", "Failed")
                or "deletionTimestamp" in item["metadata"]
                or change == "DELETED"
            ):
                checker.attempt_ended(job)
            if phase == "Succeeded":
                checker.action_succeeded(*jobs[job])
    return checker


def cause_of(invocation):
    spec, owner = invocation["spec"], controller_of(invocation)
    if not owner:
        return "declared", invocation["metadata"]["name"]
    return owner["name"], spec["file"]["uri"] if "file" in spec else spec["cause"]["time"]


def _invocation(checker, change, item):
    uid, status, cause = item["metadata"]["uid"], item["status"], cause_of(item)
    if change == "ADDED":
        trigger = item["spec"].get("cause", {}).get("trigger")
        needs = {it["target"]["name"]: it.get("dependsOn", []) for it in item["spec"]["actions"]}
        checker.run_created(
            uid, cause, needs, [((cause[0], trigger), _RUNS_AT_ONCE[trigger])] if trigger else []
        )
    for action in status.get("actions", []):
        checker.state_recorded(uid, action["target"]["name"], action["state"])
    checker.state_recorded(uid, None, status.get("state"))
