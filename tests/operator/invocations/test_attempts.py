"""How an attempt's end is read, and what follows it."""

import pytest

from tests.support.manifests import action, config_map, invocation, task
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"


def job_of(pod):
    return pod["metadata"]["labels"]["batch.kubernetes.io/job-name"]


def saying(words):
    return lambda message: words in message


def test_a_run_succeeds_with_its_container_and_kubectl_wait_sees_it(api, kubelet):
    api.create(invocation())
    pod = kubelet.run(kubelet.next_pod())
    api.until(RUNS, "run", "status.state", "RUNNING")
    kubelet.end(pod)
    api.kubectl("wait", "--for=condition=Succeeded", "wfi/run")
    status = api.ended()
    assert status["counts"] == {"succeeded": 1}
    assert status["actions"][0]["jobId"] == job_of(pod)
    eventually(lambda: {"Started", "Succeeded"} <= {event["reason"] for event in api.list("events")})


def test_a_run_of_many_actions_posts_only_its_warnings_as_events(api, kubelet):
    api.create(invocation(action(), *(action(f"off{it}", disabled=True) for it in range(50))))
    kubelet.end(kubelet.run(kubelet.next_pod()), 1)
    assert {"Started", "Failed"} <= {it["status"] for it in api.ended()["events"]}
    posted = eventually(lambda: api.list("events", fieldSelector="involvedObject.kind=WorkflowInvocation"))
    assert {it["type"] for it in posted} == {"Warning"}


def test_a_failure_is_retried_up_to_max_retries_and_shows_its_cause(api, kubelet):
    api.create(task(trigger={"maxRetries": 2}))
    for number in range(3):
        log = f'Traceback (most recent call last):\n  File "x.py"\nKeyError: {number}\n'
        kubelet.end(kubelet.next_pod(), 1, message=log)
    latest = api.latest_ended()
    assert (latest["state"], latest["retryCount"]) == ("FAILED", 2)
    assert latest["message"] == "KeyError: 2 (exit code 1)"
    assert len(api.list("jobs")) == 3
    assert "KeyError: 2" in api.kubectl("get", "lt").stdout


def test_the_longest_name_gives_valid_children(api, kubelet):
    for last in "ab":
        api.create(task("a." * 126 + last))
    pods = [kubelet.end(kubelet.next_pod()) for _ in range(2)]
    assert job_of(pods[0]) != job_of(pods[1])
    assert [api.latest_ended("a." * 126 + last)["state"] for last in "ab"] == ["SUCCEEDED"] * 2


def test_a_target_with_capitals_and_other_letters_gives_a_valid_job(api, kubelet):
    api.create(invocation(action("Größe_日本"), name="r" * 253))
    kubelet.end(kubelet.next_pod())
    assert api.ended("r" * 253)["state"] == "SUCCEEDED"


@pytest.mark.parametrize("victim", ["jobs", "pods"])
def test_a_job_or_pod_deleted_just_after_creation_gets_a_new_attempt(api, kubelet, victim):
    api.create(invocation())
    pod = kubelet.next_pod(bind=False)
    api.delete(victim, job_of(pod) if victim == "jobs" else pod["metadata"]["name"])
    second = kubelet.end(kubelet.next_pod())
    (status,) = api.ended()["actions"]
    assert (status["state"], status["retryCount"], status["disruptionCount"]) == ("SUCCEEDED", 0, 1)
    assert job_of(second) != job_of(pod)


def test_evictions_spend_their_own_bounded_budget(api, kubelet, operator):
    with operator.configured(run={"defaults": {"maxDisruptions": 2}}):
        api.create(invocation(action(retry={"maxRetries": 5})))
        for _ in range(3):
            kubelet.evict(kubelet.run(kubelet.next_pod()))
        (status,) = api.ended()["actions"]
    assert (status["state"], status["retryCount"], status["disruptionCount"]) == ("FAILED", 0, 2)
    assert "PreemptionByScheduler" in status["failureReason"]


@pytest.mark.slow
def test_the_deadline_holds_when_the_node_dies_and_the_pod_stays_running(api, kubelet):
    api.create(invocation(action(timeout="2s", podTemplate={"terminationGracePeriodSeconds": 0})))
    kubelet.run(kubelet.next_pod())
    assert api.ended()["message"] == "Timed out after 2s"
    eventually(lambda: not api.list("jobs"))


def test_a_job_that_the_cache_lacks_is_read_live_and_not_called_lost(api, kubelet, operator, proxy):
    proxy.muted.add("jobs")
    proxy.fail("POST", f"{api.namespace}/jobs$", 504, after_passing_on=True)
    api.create(invocation())
    pod = kubelet.end(kubelet.next_pod())
    (status,) = api.ended()["actions"]
    assert (status["state"], status["disruptionCount"]) == ("SUCCEEDED", 0)
    assert api.names("jobs") == [job_of(pod)]
    assert proxy.calls_to("GET", f"jobs/{job_of(pod)}$")
    with operator.down():  # its watch has missed events
        proxy.muted.clear()


@pytest.mark.slow
def test_outcomes_come_from_the_job_when_pods_are_collected_while_the_operator_is_down(
    api, kubelet, operator
):
    pods = {}
    for name in ("good", "bad", "evicted"):
        api.create(invocation(action(retry={"maxRetries": int(name == "evicted")}), name=name))
        pods[name] = kubelet.run(kubelet.next_pod())
        api.until(RUNS, name, "status.actions.0.attempt.running")
    with operator.down():
        kubelet.end(pods["good"])
        kubelet.end(pods["bad"], 3)
        kubelet.evict(pods["evicted"])
        for pod in pods.values():
            api.until("jobs", job_of(pod), "status.conditions.1")
            api.delete("pods", pod["metadata"]["name"], gracePeriodSeconds=0)
        eventually(lambda: not api.list("pods"))
    assert api.ended("good")["state"] == "SUCCEEDED"
    assert "exit code 3" in api.ended("bad")["message"]
    kubelet.end(kubelet.next_pod())
    assert dig(api.ended("evicted"), "actions.0.disruptionCount") == 1


def test_an_attempt_ends_with_its_main_container_and_a_sidecar_is_stopped(api, kubelet):
    api.create(invocation())
    sidecar = {"proxy": {"running": {"startedAt": "2026-01-01T00:00:00Z"}}}
    pod = kubelet.end(kubelet.next_pod(), phase="Running", others=sidecar)
    assert api.ended()["state"] == "SUCCEEDED"
    api.until("pods", pod["metadata"]["name"], "spec.activeDeadlineSeconds", 1)


@pytest.mark.slow
def test_a_pod_that_cannot_start_says_why_and_fails_at_the_start_deadline(api, kubelet, operator):
    causes = {
        "ImagePullBackOff": 'cannot pull "etl:9"',
        "CreateContainerConfigError": 'secret "db" not found',
    }
    with operator.configured(run={"defaults": {"startDeadline": "4s"}}):
        for number, (reason, message) in enumerate(causes.items()):
            api.create(invocation(name=f"run{number}"))
            kubelet.wait(kubelet.next_pod(), reason, message)
            api.until(RUNS, f"run{number}", "status.message", f"{reason}: {message}")
        for number, (reason, message) in enumerate(causes.items()):
            assert api.ended(f"run{number}")["message"] == f"Did not start within 4s: {reason}: {message}"
        eventually(lambda: not api.list("jobs"))


@pytest.mark.parametrize("counted", ["pods", "count/jobs.batch"])
def test_a_full_quota_makes_the_run_wait_and_spends_no_retry(api, kubelet, counted):
    api.create({"kind": "ResourceQuota", "metadata": {"name": "none"}, "spec": {"hard": {counted: "0"}}})
    api.until("resourcequotas", "none", "status.used")
    api.create(invocation())
    api.until(RUNS, "run", "status.message", saying("Waiting for quota"))
    api.delete("resourcequotas", "none")
    kubelet.end(kubelet.next_pod())
    (status,) = api.ended()["actions"]
    assert (status["state"], status["retryCount"], status["disruptionCount"]) == ("SUCCEEDED", 0, 0)


@pytest.mark.parametrize("plural", ["jobs", RUNS])
def test_a_conflict_on_create_is_retried_and_not_read_as_already_existing(api, kubelet, proxy, plural):
    fault = proxy.fail("POST", f"{api.namespace}/{plural}$", 409, times=6, reason="Conflict")
    api.create(task())
    kubelet.end(kubelet.next_pod())
    assert api.latest_ended()["state"] == "SUCCEEDED"
    assert len(fault.hits) == 6
    assert len(api.list("jobs")) == 1


@pytest.mark.parametrize(
    ("code", "reason", "outcome"), [(137, "Error", "Failed"), (1, "OOMKilled", "OutOfMemory")]
)
def test_only_the_reported_reason_counts_as_out_of_memory(api, kubelet, code, reason, outcome):
    api.create(invocation())
    kubelet.end(kubelet.next_pod(), code, reason=reason)
    assert dig(api.ended(), "actions.0.outcome") == outcome


def test_cancelling_stops_the_pod_and_cannot_be_undone(api, kubelet):
    api.create(invocation(action(retry={"maxRetries": 3})))
    pod = kubelet.run(kubelet.next_pod())
    api.headrace("cancel", "run")
    api.until(RUNS, "run", "status.state", "CANCELING")
    api.annotate(RUNS, "run", "cancel", None)
    kubelet.obey_stop(pod)
    assert api.ended()["state"] == "CANCELLED"
    assert len(api.list("jobs")) == 1
    assert "no unfinished run" in api.headrace("cancel", "run", expect=1).stderr


def test_a_run_keeps_its_definition_and_files_when_they_are_edited(api, kubelet):
    api.create(config_map("code", {"run.sh": "old"}))
    container = {"command": ["old"], "fileUris": ["configmap://code/run.sh"]}
    api.create(task(trigger={"maxRetries": 1}, container=container))
    first = kubelet.run(kubelet.next_pod())
    api.patch("laketasks", "job", {"spec": {"container": {"command": ["new"]}}})
    api.patch("configmaps", "code", {"data": {"run.sh": "new"}})
    api.until("laketasks", "job", "status.observedGeneration", 2)
    kubelet.end(first, 1)
    second = kubelet.next_pod()
    assert dig(second, "spec.containers.0.command") == ["old"]
    (volume,) = (it for it in second["spec"]["volumes"] if it["name"] == "headrace-input")
    copy = dig(volume, "projected.sources.1.configMap.name")
    assert api.get("configmaps", copy)["data"] == {"run.sh": "old"}


def test_large_sql_travels_as_a_file(api, kubelet):
    script = "SELECT 1;\n" * 20_000
    api.create(task(spark={"sqlScript": script}))
    pod = kubelet.next_pod()
    assert "SELECT" not in str(pod)
    assert api.get("configmaps", job_of(pod))["data"]["script.sql"] == script
