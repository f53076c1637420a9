"""Logs as they are written, and the scaffolds, on real pods."""

import json

import pytest

from tests.support.commands import Command
from tests.support.manifests import python, table, task
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"
HELD = """
import os, time
print("waiting", flush=True)
while not os.path.exists("/tmp/go"):
    time.sleep(0.1)
print("released", end="")
"""
ITEM = "import os; print('item', os.environ['INPUT_n'])"


def apply(api, *scaffold):
    api.kubectl("apply", "-f-", stdin=api.headrace("init", *scaffold).stdout)


def test_wait_prints_each_actions_log_while_it_runs(api):
    items = table("each", container=python(ITEM), forEach=[7, 8], input={"n": "$( item )"})
    workflow = {"actions": [table("held", container=python(HELD)), items]}
    api.create(task(trigger={"schedule": "@yearly"}, workflow=workflow))
    with Command(api, "run", "job", "--wait") as run:
        run.prints("held | waiting")
        (pod,) = api.names("pods", "headrace.dev/action=held")
        api.kubectl("exec", pod, "--", "touch", "/tmp/go")
        run.exits(0)
    name, *lines = run.out.splitlines()
    assert api.names(RUNS) == [name]
    assert sorted(lines) == ["each[0] | item 7", "each[1] | item 8", "held | released", "held | waiting"]
    assert run.err == ""


@pytest.mark.slow
def test_wait_prints_workers_logs_and_a_retry_only_those_of_what_it_repeats(api):
    slow = python("import sys, time; print('one', flush=True); time.sleep(3); sys.exit('two')")
    actions = [table("good", container=python("print('fine')")), table("bad", "good", container=slow)]
    workflow = {"actions": actions, "execution": {"mode": "WORKERS", "workers": 1}}
    api.create(task(trigger={"schedule": "@yearly", "historyLimit": 0}, workflow=workflow))
    first = api.headrace("run", "job", "--wait", expect=1)
    assert first.stdout.splitlines()[1:] == ["good | fine", "bad | one", "bad | two"]
    again = api.headrace("retry", "job", "--wait", "-ojson", expect=1)
    assert dig(json.loads(again.stdout), "status.restartedFrom") == first.stdout.split()[0]
    assert [line for line in again.stderr.splitlines() if " | " in line] == ["bad | one", "bad | two"]


@pytest.mark.slow
def test_the_scaffolds_run_in_a_namespace_that_doctor_passes(api, lake):
    apply(api, "task")
    apply(api, "task", "book", "--program=notebook")
    apply(api, "invocation")
    apply(api, "protocol")
    apply(api, "pipeline", "--source", lake.uri("in/"))
    apply(api, "pipeline", "shared", "--protocol=my-protocol", "--source", lake.uri("in/"))
    api.kubectl("wait", "--for=condition=Ready", "pipelines", "--all")
    lake.put("in/a.csv", "x\n1\n2\n")
    assert {line.split()[0] for line in api.headrace("doctor").stdout.splitlines()} == {"ok"}
    eventually(lambda: len(api.list(RUNS)) == 5)
    assert api.headrace("watch", "my-run").stdout.endswith("invocation/my-run SUCCEEDED\n")
    assert [api.ended(name, 120)["state"] for name in api.names(RUNS)] == ["SUCCEEDED"] * 5
    for name, words in (("my-task", "Working on 2"), ("book", "Working on 2"), ("shared", "Counted 2 rows")):
        assert words in api.headrace("logs", name).stdout


@pytest.mark.slow
def test_the_spark_scaffold_runs(api, lake):
    apply(api, "task", "--program=spark", "--schedule=@yearly")
    assert "Working on 2030-01-31 with 1000 rows" in (
        api.headrace("run", "my-task", "--arg=day=2030-01-31", "--wait").stdout
    )
