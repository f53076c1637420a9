"""The first release is installed from Git and given work. This checkout then replaces it, in mid-run."""

import json
import os
import re
import subprocess
from itertools import pairwise

import pytest

from headrace.dev import stack
from headrace.dev.layout import KUBECONFIG
from tests.support.api import HEADRACE, connect
from tests.support.manifests import action, config_map, invocation, pipeline, step, table, task
from tests.support.released import unpack_source
from tests.support.waiting import dig, eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]

RELEASE, RUNS = "9185242", "workflowinvocations"
WAITS = """
import time, obstore.store

def main(input, context):
    print("waiting")
    store = obstore.store.from_url("s3://lake/go", client_options={"allow_http": True})
    while not store.list().collect():
        time.sleep(0.2)
"""
READS = "def main(input, context):\n    return context.read_file(input['file'])['body'].decode()\n"
GATE = {
    "container": {"command": ["sh", "-c", 'test -n "$open"']},
    "podTemplate": {"envFrom": [{"configMapRef": {"name": "gate", "optional": True}}]},
}


@pytest.fixture
def released(tmp_path):
    """Runs the first release's command, whose cluster is up."""
    if stack.is_up():
        pytest.skip("starts a cluster of its own; run `make down` first")
    unpack_source(tmp_path)

    def headrace(*arguments):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "src"), "KUBECONFIG": str(KUBECONFIG)}
        done = subprocess.run([HEADRACE, *arguments], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    try:
        headrace("dev", "up")
        yield headrace
    finally:
        stack.down()


def appends(name, query, *needs):
    return table(name, *needs, sql={"type": "INCREMENTAL", "query": query})


def runs_of(api, kind, name, state="SUCCEEDED"):
    return [it for it in api.list(RUNS, f"headrace.dev/{kind}={name}") if dig(it, "status.state") == state]


def rows_of(api, name, query):
    """The one row of a query, as an assertion logs it."""
    api.create(invocation(action(sql={"type": "ASSERTION", "warnOnly": True, "query": query}), name=name))
    assert api.ended(name, seconds=120)["state"] == "SUCCEEDED"
    return json.loads(re.search(r"Found: (.*)", api.headrace("logs", name).stdout)[1])


def start_work(api):
    api.create(config_map("code", {"waits.py": WAITS, "reads.py": READS}))
    minutes = {"actions": [appends("minutes", "SELECT $since AS since, $until AS until")]}
    slot = {"since": "${interval_start}", "until": "${job_time}"}
    trigger = {"schedule": "* * * * *", "missedRuns": "ALL"}
    api.create(task("minutely", trigger=trigger, args=slot, workflow=minutes))
    api.create(invocation(action(script={"uri": "configmap://code/waits.py"}), name="long"))
    gated = (appends("once", "FROM range(1000)"), table("gate", "once", **GATE))
    api.create(invocation(*gated, appends("after", "FROM once", "gate"), name="gated"))
    reads = step(script={"uri": "configmap://code/reads.py"}, input={"file": "$( workflow.inputFile )"})
    api.create(pipeline(uri="s3://lake/in/", steps=[reads], standby=1))
    api.kubectl("wait", "--for=condition=Ready", "pipeline/plates")
    stack.bucket().put("in/before.txt", b"before")
    api.until(RUNS, "long", "status.actions.0.attempt.running", seconds=120)
    assert api.until(RUNS, "gated", "status.archived", seconds=180)["status"]["state"] == "FAILED"
    eventually(lambda: runs_of(api, "pipeline", "plates") and runs_of(api, "task", "minutely"), 180)


def test_an_upgrade_in_place_loses_and_repeats_nothing(released):
    api = connect(KUBECONFIG)
    start_work(api)
    backup = released("backup")

    stack.up()

    before = len(runs_of(api, "task", "minutely"))
    stack.bucket().put("go/now", b"x")
    stack.bucket().put("in/after.txt", b"after")
    api.create(config_map("gate", {"open": "yes"}))
    api.headrace("restore", "-", stdin=backup)
    assert "CREATE" in api.headrace("logs", "gated", "once").stdout
    api.headrace("retry", "gated", "--wait")
    (long,) = api.ended("long", seconds=120)["actions"]
    assert (long["state"], long["disruptionCount"], long["retryCount"]) == ("SUCCEEDED", 0, 0)
    eventually(lambda: len(runs_of(api, "task", "minutely")) >= before + 2, 240)
    eventually(lambda: len(runs_of(api, "pipeline", "plates")) >= 2, 120)
    files = api.list(RUNS, "headrace.dev/pipeline=plates")
    assert sorted(dig(it, "status.actions.0.output") for it in files) == ["after", "before"]
    counts = "SELECT (SELECT count(*) FROM once) AS once, (SELECT count(*) FROM after) AS after"
    assert rows_of(api, "counts", counts) == {"once": 1000, "after": 1000}
    api.patch("laketasks", "minutely", {"spec": {"triggerSpec": {"disabled": True}}})
    slots = sorted(
        (it["spec"]["args"]["since"], it["spec"]["args"]["until"]) for it in runs_of(api, "task", "minutely")
    )
    assert all(earlier[1] == later[0] for earlier, later in pairwise(slots))
    loaded = (
        f"SELECT count(*) AS n, count(DISTINCT until) AS slots FROM minutes WHERE until <= '{slots[-1][1]}'"
    )
    assert rows_of(api, "loaded", loaded) == {"n": len(slots), "slots": len(slots)}
