"""The engine behaves the same with Jobs and with warm workers."""

import pytest

from headrace.dev.images import image_name
from tests.support.archives import AWKWARD, wheel
from tests.support.manifests import action, config_map, invocation, python, table
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"
CODE = """
import os, time

def echo(input, context):
    print("echoing", input["value"])
    return input["value"]

def fail_first(input, context):
    time.sleep(1.5)  # past a worker's first report
    if os.environ["HEADRACE_JOB"].endswith("-1"):
        raise KeyError("first")

def hang(input, context):
    print("hanging", flush=True)
    time.sleep(600)

def crash(input, context):
    print("about to crash", flush=True)
    os._exit(7)

def packaged(input, context):
    import own
    return own.ANSWER
"""


@pytest.fixture(params=["JOB", "WORKERS"])
def run(request, api):
    api.create(config_map("code", {"main.py": CODE}))

    def create(*actions, **spec):
        api.create(invocation(*actions, execution={"mode": request.param}, **spec))

    yield create
    status = api.get(RUNS, "run")["status"]
    started = [
        it["message"] for unit in status["actions"] for it in unit["events"] if it["status"] == "Started"
    ]
    assert {message.startswith("Queued") for message in started} == {request.param == "WORKERS"}


def script(function, **fields):
    return {"uri": "configmap://code/main.py", "function": f"main.{function}", **fields}


def test_outputs_fan_out_retries_failures_and_logs(api, run, lake):
    run(
        action("list", script=script("echo"), input={"value": [AWKWARD, "x" * 5000]}),
        action(
            "each",
            script=script("echo"),
            forEach="$( actions.list.output )",
            input={"value": "$( size(item) )"},
        ),
        action("again", script=script("fail_first"), retry={"maxRetries": 1, "backoff": "0.1s"}),
        action("crash", script=script("crash")),
        table("after", "crash"),
        action(
            "plain", container=python("import os; print(repr(os.environ['TASK_k'])); raise OSError('no')")
        ),
        args={"k": AWKWARD},
    )
    _, each, again, crash, after, plain = api.ended(seconds=120)["actions"]
    assert each["output"] == [len(AWKWARD), 5000]
    assert (again["state"], dig(again, "supersededAttempts.0.message")) == (
        "SUCCEEDED",
        "KeyError: 'first' (exit code 1)",
    )
    assert (crash["failureReason"], after["skipReason"]) == (
        "about to crash (exit code 7)",
        "UPSTREAM_FAILED",
    )
    assert plain["failureReason"] == "OSError: no (exit code 1)"
    assert api.headrace("logs", "run", "each", "--item", "1").stdout == "echoing 5000\n"
    assert repr(AWKWARD) in api.headrace("logs", "run", "plain").stdout


def test_a_timeout_and_a_cancel_stop_what_hangs_and_finally_runs(api, run):
    tidy = action("tidy", script=script("echo"), input={"value": "$( workflow.state )"})
    run(
        action("late", script=script("hang"), timeout="3s"),
        action("long", script=script("hang")),
        **{"finally": [tidy]},
    )
    api.until(RUNS, "run", "status.actions.0.failureReason", "Timed out after 3s", seconds=90)
    eventually(lambda: api.headrace("logs", "run", "long", expect=None).stdout == "hanging\n")
    api.headrace("cancel", "run")
    status = api.ended(seconds=60)
    assert [it["state"] for it in status["actions"]] == ["FAILED", "CANCELLED", "SUCCEEDED"]
    assert dig(status, "actions.2.output") == "CANCELLED"


def test_a_script_has_its_own_image_and_packages(api, run, lake):
    package = lake.put(*wheel("own", "ANSWER = 42"))
    run(action(script=script("packaged", image=image_name("spark"), requirements=[package])))
    assert dig(status := api.ended(seconds=120), "actions.0.output") == 42, status
