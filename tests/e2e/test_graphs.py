"""Graphs on real pods, and their history through the chart's server."""

import json
import subprocess
import sys

import pytest

from headrace.dev import stack
from headrace.dev.images import image_name
from tests.support.archives import AWKWARD
from tests.support.manifests import REPOSITORY, action, invocation, notebook, python, task
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"
PRELUDE = "import json, os; given = json.load(open(os.environ['HEADRACE_INPUT'])); "


def giving(expression):
    return python(f"{PRELUDE}json.dump({expression}, open(os.environ['HEADRACE_OUTPUT'], 'w'))")


@pytest.mark.slow
def test_the_example_resumes_with_only_the_failed_month_and_what_follows_it(api, lake):
    upload = "import demo; demo.upload_flights()"
    subprocess.run([sys.executable, "-B", "-c", upload], cwd=REPOSITORY / "examples/flights", check=True)
    api.kubectl("create", "configmap", "months-fault", "--from-literal=FAIL_MONTH=7")
    api.kubectl("apply", "-k", REPOSITORY / "examples/months")
    status = api.ended("months", seconds=400)
    assert [it["state"] for it in status["actions"]] == ["SUCCEEDED", "FAILED", "SKIPPED", "SUCCEEDED"], (
        status
    )
    assert "month 7 was told to fail" in status["message"]
    assert "told to fail" in api.headrace("logs", "months").stdout

    api.delete("configmaps", "months-fault")
    again = json.loads(api.headrace("retry", "months", "--wait", "-ojson").stdout)
    jobs = api.list("jobs", f"headrace.dev/invocation={again['metadata']['name']}")
    assert sorted(job["metadata"]["labels"]["headrace.dev/action"] for job in jobs) == [
        "plot",
        "summarise",
        "tidy",
    ]
    plot = again["status"]["actions"][2]
    assert plot["output"] == {"flights": 336_776, "worstMonth": 7}
    assert b"image/png" in lake.read(plot["executedNotebookUri"])
    assert not [it for it in lake.files("s3://lake/scratch/months") if it.endswith(".json")]


def test_outputs_of_any_size_pass_between_kinds_of_action(api, lake):
    book = notebook(
        PRELUDE
        + "open(os.environ['HEADRACE_OUTPUT'], 'w').write(json.dumps([len(given['big']), given['text']]))"
    )
    shell = {
        "image": image_name("spark"),
        "command": ["sh", "-c", 'cat "$HEADRACE_INPUT" > "$HEADRACE_OUTPUT"'],
    }
    actions = [
        action("big", input={"n": 100_000}, container=giving("'x' * given['n']")),
        action("echo", input={"text": AWKWARD}, container=shell),
        action(
            "book",
            input={"big": "$( actions.big.output )", "text": "$( actions.echo.output.text )"},
            notebook={"contents": json.dumps(book)},
        ),
    ]
    api.create(invocation(graphUri=lake.put("graph.json", json.dumps({"actions": actions}))))
    status = api.ended(seconds=120)
    assert dig(status, "actions.2.output") == [100_000, AWKWARD], status
    assert dig(status, "actions.0.outputUri").startswith("s3://lake/output/")


@pytest.mark.parametrize("way", ["proxy", "url"])
@pytest.mark.slow
def test_a_pruned_run_and_its_log_stay_readable_after_the_operator_restarts(
    api, local_cluster, monkeypatch, way
):
    api.create(task(trigger={"historyLimit": 0}, container=python("print('é' * 3)")))
    name = api.latest_ended(seconds=60)["name"]
    eventually(lambda: not api.list(RUNS) and not api.list("pods"))
    if way == "url":
        for variable in ("HEADRACE_URL", "HEADRACE_CA", "HEADRACE_TOKEN"):
            monkeypatch.setenv(variable, stack.environment()[variable])
    else:
        for step in ("restart", "status"):
            local_cluster.kubectl("rollout", step, "deployment/headrace", "-n", "headrace-system")
    assert eventually(lambda: api.headrace("logs", name, expect=None).stdout) == "ééé\n"
    assert api.headrace("query", "job").stdout.splitlines()[1].split()[:2] == ["job", "SUCCEEDED"]


@pytest.mark.slow
def test_a_user_with_only_a_certificate_reads_the_history(api, local_cluster, tmp_path):
    api.create(invocation(action(container=python("print(42)"))))
    api.until(RUNS, "run", "status.archived", seconds=60)
    api.delete(RUNS, "run")
    api.kubectl("create", "rolebinding", "viewing", "--clusterrole=headrace-viewer", "--user=certified")
    user = api.with_certificate("certified", tmp_path)
    assert "SUCCEEDED" in user.headrace("query", "run").stdout
    assert "forbidden" in user.headrace("logs", "run", expect=1).stderr
    api.kubectl("create", "rolebinding", "logs", "--clusterrole=headrace-log-viewer", "--user=certified")
    assert user.headrace("logs", "run").stdout == "42\n"
