"""The command and the web UI's routes cancel and retry alike, and say beforehand what the caller may do."""

import pytest
import requests

from tests.support.manifests import action, invocation, table, task

RUNS = "workflowinvocations"
WRITES = {"run", "backfill", "cancel", "retry", "rollback", "sql"}


@pytest.fixture
def call(api, operator):
    def send(user, path, body=None, **query):
        url = f"{operator.url}/ui/api/namespaces/{api.namespace}/{path}"
        method, headers = "GET" if body is None else "POST", {"Authorization": user.authorization}
        return requests.request(method, url, headers=headers, json=body, params=query)

    return send


def test_the_server_says_what_each_role_and_token_may_do(api, call):
    def rights(user, path="rights"):
        return {what for what, may in call(user, path).json().items() if may}

    assert rights(api.holding("headrace-viewer")) == set()
    assert rights(api.holding("headrace-log-viewer")) == {"logs"}
    assert rights(api.holding("headrace-runner")) == {"run", "backfill", "cancel", "logs", "reprocess"}
    assert rights(api.holding("headrace-editor")) == WRITES | {"logs", "reprocess"}
    (editor,) = [it for it in api.names("serviceaccounts") if it.startswith("headrace-editor-")]
    for_server = api.with_token(api.token(editor, audiences=["headrace.dev/server"]))
    assert rights(for_server) == {"logs", "reprocess"}
    assert call(api.with_token("wrong"), "rights").status_code == 401

    api.kubectl("create", "role", "one", "--verb=patch", "--resource=laketasks", "--resource-name=job")
    api.kubectl(
        "create", "rolebinding", "one", "--role=one", f"--serviceaccount={api.namespace}:headrace-viewer"
    )
    of_one = api.with_token(api.token("headrace-viewer"))
    assert [rights(of_one, f"rights/{it}") for it in ("job", "other")] == [{"run", "backfill"}, set()]


def test_cancelling_during_finally_is_refused_with_the_reason(api, kubelet, call):
    api.create(invocation(action("a"), **{"finally": [action("z")], "finallyTimeout": "5m"}))
    kubelet.end(kubelet.pod_of("a"))
    last = kubelet.run(kubelet.pod_of("z"))
    api.until(RUNS, "run", "status.finallyStartTime")
    reason = "only its finally actions are left, and nothing but finallyTimeout (5m) stops them"
    assert reason in api.headrace("cancel", "run", expect=1).stderr
    reply = call(api.holding("headrace-editor"), "invocations/run/cancel", {})
    assert (reply.status_code, reply.json()["error"]["message"]) == (
        409,
        f"run cannot be cancelled: {reason}",
    )
    api.annotate(RUNS, "run", "cancel", "true")
    api.until(RUNS, "run", "status.message", f"It was asked to stop, but {reason}")
    kubelet.end(last)
    assert (api.ended()["state"], api.ended().get("message")) == ("SUCCEEDED", None)


def test_a_retry_from_an_action_runs_what_its_plan_said_and_is_made_once(api, kubelet, call):
    api.create(invocation(table("a"), table("b", "a"), table("c", "b"), table("d")))
    for name in "adbc":
        kubelet.end(kubelet.pod_of(name), int(name == "d"))
    api.ended()
    editor = api.holding("headrace-editor")
    listed = api.headrace("retry", "run", "--from=b", "--dry-run")
    assert sorted(line.split()[0] for line in listed.stdout.splitlines()[1:]) == ["b", "c", "d"]
    assert (listed.stderr, api.names(RUNS)) == ("1 action is kept.\n", ["run"])
    assert call(editor, "invocations/run/retry-plan", **{"from": '["x"]'}).status_code == 400
    for wrong in (["x"], "b", [1]):
        assert call(editor, "invocations/run/retry", {"from": wrong}).status_code == 400

    first, second = (call(editor, "invocations/run/retry", {"from": ["b"]}).json() for _ in range(2))
    assert first == second
    other = call(editor, "invocations/run/retry", {"from": ["a"]})
    assert (other.status_code, first["invocation"] in other.text) == (409, True)
    for name in "dbc":
        kubelet.end(kubelet.pod_of(name))
    actions = api.ended(first["invocation"])["actions"]
    assert [it["target"]["name"] for it in actions if "resumedFrom" not in it] == ["b", "c", "d"]


@pytest.mark.slow
def test_a_plan_says_that_the_task_has_changed_since_the_run(api, kubelet):
    api.create(task(trigger={"schedule": "@yearly"}))  # so that only the run which is asked for has a pod
    name = api.headrace("run", "job").stdout.strip()
    kubelet.end(kubelet.next_pod(), 1)
    api.ended(name)
    assert "warning" not in api.headrace("retry", name, "--dry-run").stderr
    api.patch("laketasks", "job", {"spec": {"container": {"command": ["false"]}}})
    api.until("laketasks", "job", "status.observedGeneration", 2)
    assert "warning: the task job has changed since" in api.headrace("retry", name, "--dry-run").stderr
