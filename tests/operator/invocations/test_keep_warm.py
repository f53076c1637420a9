"""Pools that outlast their runs. The tests are the workers."""

import json
from copy import copy

import pytest

from tests.operator.invocations.test_workers import SCRIPT, known_pod, refusal
from tests.support.manifests import table, task
from tests.support.waiting import dig, eventually

TASKS, SPARK = "laketasks", {"pythonScriptFile": "s3://lake/main.py"}


def serve_a_run(api, worker):
    item = worker.lease()
    worker.report(item, completed=True)
    assert api.ended(item["jobId"])["state"] == "SUCCEEDED"
    return item["jobId"]


def test_a_tasks_pool_serves_its_next_run_and_goes_when_the_definition_changes(api, kubelet, operator):
    api.create(task(script=SCRIPT, keepWarm="1h"))
    _, worker = known_pod(kubelet, operator, job="job")
    first, (pool,) = serve_a_run(api, worker), api.list("jobs")
    api.annotate(TASKS, "job", "run", "again")
    assert serve_a_run(api, worker) != first
    assert [it["metadata"]["uid"] for it in api.list("jobs")] == [pool["metadata"]["uid"]]
    api.patch(TASKS, "job", {"spec": {"script": {"uri": "s3://lake/other.py"}}})
    eventually(lambda: not api.list("jobs"))


@pytest.mark.slow
def test_a_pool_stays_through_its_run_then_goes_and_comes_back_for_the_next(api, kubelet, operator):
    actions = [table("a", script=SCRIPT), table("b", "a", container={"image": "other"})]
    api.create(task(workflow={"actions": actions, "execution": {"keepWarm": "1s"}}))
    _, worker = known_pod(kubelet, operator, job="job")
    (pool,) = api.names("jobs")
    worker.report(worker.lease(), completed=True)
    pod = kubelet.run(kubelet.pod_of("b"))
    assert worker.lease(wait=2) is None
    assert pool in api.names("jobs")
    kubelet.end(pod)
    eventually(lambda: pool not in api.names("jobs"))
    api.annotate(TASKS, "job", "run", "again")
    eventually(lambda: pool in api.names("jobs"))
    assert refusal(worker.lease) == 403  # it belongs to the earlier Job of that name


@pytest.mark.slow
def test_one_driver_serves_several_actions_at_once_and_its_death_loses_them(api, kubelet, operator):
    actions = [table(name, spark=SPARK, retry={"maxRetries": 1}) for name in "ab"]
    api.create(task(keepWarm="1h", workflow={"actions": actions}))
    pod, first = known_pod(kubelet, operator, job="job")
    second = copy(first)
    first.name, second.name = (f"{first.name}/{it}" for it in "01")
    items = [it.lease(solo=True) for it in (first, second)]
    assert [json.loads(it["configuration"])["env"]["HEADRACE_JOB"][0] for it in items] in (
        ["a", "b"],
        ["b", "a"],
    )
    (job,) = api.list("jobs")
    (secret,) = (it["secret"]["secretName"] for it in pod["spec"]["volumes"] if "secret" in it)
    assert (
        job["spec"]["parallelism"],
        dig(api.get("secrets", secret), "metadata.ownerReferences.0.name"),
    ) == (1, "job")
    kubelet.end(pod, 137)
    _, again = known_pod(kubelet, operator, job="job")
    for _ in actions:
        again.report(again.lease(), completed=True)
    ended = api.ended(items[0]["jobId"])
    assert [dig(it, "supersededAttempts.0.outcome") for it in ended["actions"]] == ["Disrupted"] * 2
