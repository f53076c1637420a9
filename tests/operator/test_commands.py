"""`watch`, `--wait`, `why`, `doctor` and completion, against the API server and the operator."""

import json
import signal
from dataclasses import replace

import click
import pytest
from click.testing import CliRunner

from headrace.cli.main import main
from tests.operator.kubelet import Kubelet
from tests.support.commands import Command
from tests.support.manifests import action, invocation, table, task
from tests.support.processes import free_port
from tests.support.waiting import eventually

RUNS = "workflowinvocations"
YEARLY = {"schedule": "@yearly"}
FILLERS = [action(f"off{number}", disabled=True) for number in range(300)]


def call(api, *arguments, expect=0):
    """In this process, which saves the imports."""
    result = CliRunner().invoke(main, [*api.flags, "-n", api.namespace, *arguments], catch_exceptions=False)
    assert expect in (None, result.exit_code), result.output
    return result


def holding(api, role, folder):
    """For commands, with a token in the kubeconfig."""
    config = json.loads(api.kubectl("config", "view", "--minify", "--flatten", "-ojson").stdout)
    config["users"][0]["user"] = {"token": api.holding(role).authorization.removeprefix("Bearer ")}
    (folder / "kubeconfig").write_text(json.dumps(config))
    user = replace(api, flags=(f"--kubeconfig={folder / 'kubeconfig'}",))
    eventually(lambda: call(user, "list", expect=None).exit_code == 0)
    return user


def checks(api, expect=0):
    found = json.loads(call(api, "doctor", "-ojson", expect=expect).stdout)["checks"]
    assert all(it["remedy"] for it in found if it["verdict"] != "ok")
    return {it["check"]: f"{it['verdict']}: {it['detail']}. {it['remedy']}" for it in found}


def having(verdict, found):
    return {name for name, text in found.items() if text.startswith(verdict)}


def test_watch_gives_a_pipe_one_line_for_each_change_and_exits_with_the_result(api, kubelet):
    api.create(invocation(table("a"), table("b", "a"), table("c", "b")))
    pod = kubelet.run(kubelet.pod_of("a"))
    api.until(RUNS, "run", "status.state", "RUNNING")
    with Command(api, "watch", "run") as watch:
        watch.prints("a RUNNING")
        kubelet.end(pod)
        watch.prints("b RUNNING")
        kubelet.end(kubelet.pod_of("b"), 1, message="no \x1b[2Jrows")
        watch.exits(1)
    assert watch.out.splitlines() == [
        "invocation/run RUNNING",
        "a RUNNING",
        "a SUCCEEDED",
        "b RUNNING",
        r"b FAILED no \x1b[2Jrows (exit code 1)",
        "c SKIPPED b failed",
        "invocation/run FAILED",
    ]
    assert watch.err.startswith(r"run failed in b (1 skipped as a result): no \x1b[2Jrows")


@pytest.mark.slow
def test_watch_draws_a_large_run_of_a_task_on_a_terminal_from_before_it_starts(api, kubelet):
    api.create(task(trigger=YEARLY, workflow={"actions": [*FILLERS, table("a"), table("b", "a")]}))
    with Command(api, "watch", "job", terminal=True) as watch:
        watch.prints("Waiting for the first run. job has not run yet")
        api.annotate("laketasks", "job", "run", "now")
        watch.prints("after a")
        kubelet.end(kubelet.pod_of("a"))
        kubelet.end(kubelet.pod_of("b"))
        watch.exits(0)
    last = click.unstyle(watch.out.rpartition("\x1b[2K")[2]).splitlines()
    assert "2 succeeded, 300 disabled" in last[0]
    assert len(last) < 30
    assert [line.split()[1:4] for line in last[-3:-1]] == [["✔", "a", "succeeded"], ["✔", "b", "succeeded"]]


def test_an_interrupted_wait_leaves_the_run_and_says_so(api, kubelet):
    api.create(task(trigger=YEARLY))
    with Command(api, "run", "job", "--wait") as run:
        kubelet.wait(kubelet.next_pod(), "ErrImagePull", "not found")
        run.prints("RUNNING: ErrImagePull: not found")
        run.process.send_signal(signal.SIGINT)
        run.exits(130)
    name = run.out.strip()
    assert run.err.splitlines()[1:] == [
        f"The run goes on; `headrace cancel {name} -n {api.namespace}` stops it."
    ]
    assert api.get(RUNS, name)["status"]["state"] == "RUNNING"


def test_who_may_not_read_logs_still_gets_the_result(api, kubelet, tmp_path):
    rules = [{"apiGroups": ["headrace.dev"], "resources": ["*"], "verbs": ["get", "list", "patch"]}]
    head = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole"}
    api.kubectl("create", "-f-", stdin=head | {"metadata": {"name": api.namespace}, "rules": rules})
    api.create(task(trigger=YEARLY))
    with Command(holding(api, api.namespace, tmp_path), "run", "job", "--wait", "-ojson") as run:
        run.prints("warning: no logs are shown")
        kubelet.end(kubelet.next_pod())
        run.exits(0)
    assert json.loads(run.out)["status"]["state"] == "SUCCEEDED"
    assert len(run.err.splitlines()) == 1


def test_why_follows_a_task_from_its_stall_to_its_pruned_run(bare):
    bare.create(task(trigger={"historyLimit": 0}, workflow={"actions": [table("a"), table("b", "a")]}))
    bare.until("laketasks", "job", "status.state", "ACTION_REQUIRED")
    cause, remedy = call(bare, "why", "job").stdout.splitlines()
    assert cause.startswith("job is stalled: ")
    assert "1 of 1 tasks and pipelines stalled" in checks(bare, expect=1)["objects"]
    call(bare, *remedy.split("`")[1].split()[1:])

    kubelet = Kubelet(bare)
    pod = kubelet.wait(kubelet.next_pod(), "ImagePullBackOff", "no such tag")
    bare.until("laketasks", "job", "status.message", lambda message: "no such tag" in message)
    assert "imagePullSecrets" in call(bare, "why", "job").stdout
    assert call(bare, "why", "job", "b").stdout.startswith("b waits for a")
    kubelet.end(pod, 137, reason="OOMKilled")
    name = bare.latest_ended()["name"]
    eventually(lambda: not bare.list(RUNS))
    for asked in ("job", name):
        found = json.loads(call(bare, "why", asked, "-ojson").stdout)
        assert found["cause"].startswith(f"{name} failed in a (")
        assert "Raise its memory" in found["remedy"]
    assert call(bare, "why", name, "b").stdout.startswith("b was skipped, since a failed")
    assert "there is no action" in call(bare, "why", name, "other", expect=2).stderr
    assert "there is no task, pipeline or invocation" in call(bare, "why", "absent", expect=2).stderr


@pytest.mark.parametrize("is_pruned", [True, False])
def test_why_names_a_failed_slot_behind_a_success_and_its_remedy_mends_it(
    api, kubelet, monkeypatch, is_pruned
):
    def run_slot(year, code):
        call(api, "backfill", "job", f"--from={year}-01-01", f"--to={year}-01-01")
        kubelet.end(kubelet.next_pod(), code)
        api.until("laketasks", "job", "status.backfill.state", "DONE")
        eventually(lambda: not (is_pruned and api.list(RUNS)))

    api.create(task(trigger=YEARLY | {"historyLimit": 0 if is_pruned else 5}, args={"year": "${job_date}"}))
    run_slot(2020, 1)
    run_slot(2021, 0)
    with monkeypatch.context() as changed:
        if not is_pruned:  # the cluster's own objects then tell enough
            changed.setenv("HEADRACE_TOKEN", "refused")
        answer = call(api, "why", "job")
    cause, remedy = answer.stdout.splitlines()
    assert cause == "The latest run of job succeeded, but 1 slot failed, at 2020-01-01T00:00:00Z."
    assert ("the failures of pruned runs are not known" in answer.stderr) != is_pruned
    call(api, *remedy.split("`")[-2].split()[1:])
    kubelet.end(kubelet.next_pod())
    eventually(lambda: "Nothing needs doing" in call(api, "why", "job").stdout)


def test_why_explains_a_large_runs_failure_and_a_full_quota(api, kubelet):
    api.create(invocation(*FILLERS, action("a"), name="large"))
    kubelet.end(kubelet.next_pod(), 137, reason="OOMKilled")
    api.ended("large")
    assert "Raise its memory" in call(api, "why", "large").stdout
    api.create({"kind": "ResourceQuota", "metadata": {"name": "q"}, "spec": {"hard": {"pods": "0"}}})
    api.until("resourcequotas", "q", "status.hard")
    api.create(invocation())
    api.until(RUNS, "run", "status.message")
    cause, remedy = call(api, "why", "run").stdout.splitlines()
    assert "exceeded quota: q" in cause
    assert "kubectl describe resourcequota" in remedy


def test_why_and_doctor_notice_that_no_operator_answers(api, monkeypatch):
    api.create(task())
    monkeypatch.setenv("HEADRACE_URL", f"http://127.0.0.1:{free_port()}")
    assert "the operator is not running" in call(api, "why", "job").stdout
    # The chart's own Deployment has no node here, so its Service has no endpoints.
    monkeypatch.delenv("HEADRACE_URL")
    assert "the operator is not running: no endpoints" in call(api, "why", "job").stdout
    found = checks(api, expect=1)
    assert having("problem", found) == {"operator", "server"}
    assert having("skipped", found) == {"store", "pods", "executors", "platform", "mail", "proxy", "mounts"}
    assert "headrace-system/headrace is not ready" in found["operator"]


def test_doctor_passes_once_its_remedy_is_followed_and_skips_what_a_viewer_may_not_read(bare, tmp_path):
    found = checks(bare, expect=1)
    assert "namespace" in having("problem", found)
    call(bare, *found["namespace"].split("`")[1].split()[1:])
    eventually(lambda: having("ok", checks(bare)) == found.keys() - {"storage"})
    assert "\x1b" not in call(bare, "doctor").stdout
    limited = checks(holding(bare, "headrace-viewer", tmp_path))
    needing_rights = {"policies", "namespace", "identity", "storage", "pods", "executors", "platform"}
    assert having("skipped", limited) == needing_rights
    assert having("ok", limited) == found.keys() - having("skipped", limited)


@pytest.mark.slow
def test_doctor_finds_a_policy_that_only_warns_and_a_store_that_is_down(api, operator):
    def set_action(word):
        binding = "validatingadmissionpolicybinding/headrace-runner"
        patch = json.dumps({"spec": {"validationActions": [word]}})
        api.kubectl("patch", binding, "--field-manager=helm", "--type=merge", "-p", patch)

    set_action("Warn")
    try:
        with operator.configured(store=f"postgresql://nobody@127.0.0.1:{free_port()}/absent"):
            assert having("problem", checks(api, expect=1)) == {"policies", "store"}
    finally:
        set_action("Deny")


@pytest.mark.parametrize(("command", "names"), [("run", ["job"]), ("why", ["job", "joined"])])
def test_names_complete_from_the_namespace_on_the_line(api, command, names):
    for manifest in (task(trigger=YEARLY), task("other", trigger=YEARLY), invocation(name="joined")):
        api.create(manifest)
    words = ["headrace", *api.flags, command, "-n", api.namespace, "jo"]
    env = {
        "_HEADRACE_COMPLETE": "bash_complete",
        "COMP_WORDS": " ".join(words),
        "COMP_CWORD": str(len(words) - 1),
    }
    assert CliRunner().invoke(main, env=env, prog_name="headrace").stdout.split() == [
        f"plain,{it}" for it in names
    ]
