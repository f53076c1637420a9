"""What only workers do: a clean slate for each item, and work that splits."""

import subprocess
import sys

import pytest

from tests.support.manifests import REPOSITORY, action, config_map, invocation, pipeline, step, table
from tests.support.waiting import dig, eventually

RUNS = "workflowinvocations"
CODE = """
import json, os, pathlib, subprocess, tempfile, time

def litter(input, context):
    json.left = os.environ["LEFT"] = "behind"
    for folder in (".", tempfile.gettempdir(), pathlib.Path.home()):
        pathlib.Path(folder, "left").write_text("behind")
    subprocess.Popen(["sleep", "600"], start_new_session=True)
    return os.environ["HEADRACE_POD"]

def look(input, context):
    folders = (".", tempfile.gettempdir(), pathlib.Path.home())
    files = [it for it in folders if pathlib.Path(it, "left").exists()]
    others = [it.name for it in pathlib.Path("/proc").glob("[0-9]*") if int(it.name) not in (1, os.getpid())]
    return [os.environ["HEADRACE_POD"], hasattr(json, "left"), "LEFT" in os.environ, files, others]

def flights(item, context):
    for line in item:
        if item.position:
            item.counters.add("flights")
            item.counters.add(line.split(",")[12])
        if item.position % 5000 < 100:
            time.sleep(0.012)

def sizes(item, context):
    names = []
    for uri in item:
        time.sleep(0.3 if "slow" in uri else 0)
        names.append(uri.rpartition("/")[2])
    return item.write("names.txt", " ".join(names))
"""


def script(function):
    return {"uri": "configmap://code/main.py", "function": f"main.{function}"}


def test_nothing_of_one_action_reaches_the_next_on_the_same_worker(api):
    api.create(config_map("code", {"main.py": CODE}))
    api.create(
        invocation(
            table("a", script=script("litter")),
            table("b", "a", script=script("look")),
            execution={"workers": 1},
        )
    )
    first, second = (it.get("output") for it in api.ended(seconds=60)["actions"])
    assert second == [first, False, False, [], []]


@pytest.mark.slow
def test_a_count_of_the_flights_stays_exact_while_workers_and_the_operator_are_killed(
    api, lake, local_cluster
):
    subprocess.run(
        [sys.executable, "-B", "-c", "import demo; demo.upload_flights()"],
        cwd=REPOSITORY / "examples/flights",
        check=True,
    )
    api.create(config_map("code", {"main.py": CODE}))
    api.create(
        invocation(
            action(
                script=script("flights"),
                parallel={"bytes": "s3://lake/nycflights13/flights.csv", "workers": 3},
            )
        )
    )

    def after(percent):
        return api.until(RUNS, "run", "status.actions.0.progress.percent", lambda it: it >= percent, 120)

    def kill_a_worker():
        running = api.list("pods", "headrace.dev/pool", fieldSelector="status.phase=Running")
        api.delete("pods", running[0]["metadata"]["name"], gracePeriodSeconds=1)

    after(15)
    kill_a_worker()
    assert dig(after(30), "status.state") == "RUNNING"
    local_cluster.kubectl(
        "delete", "pod", "-n", "headrace-system", "-l", "app.kubernetes.io/name=headrace", "--grace-period=1"
    )
    kill_a_worker()
    status = api.ended(seconds=240)
    assert dig(status, "actions.0.output.counters") == {
        "flights": 336_776,
        "EWR": 120_835,
        "JFK": 111_279,
        "LGA": 104_662,
    }, status
    ranges = dig(status, "actions.0.output.ranges")
    assert [it["start"] for it in ranges] == [0, *(it["end"] for it in ranges[:-1])]


def test_a_slow_item_of_files_is_split_and_the_output_names_only_accepted_parts(api, lake):
    names = sorted(f"{kind}-{number:02}" for kind in ("quick", "slow") for number in range(40))
    for name in names:
        lake.put(f"files/{name}", "x")
    api.create(config_map("code", {"main.py": CODE}))
    api.create(
        invocation(action(script=script("sizes"), parallel={"files": lake.uri("files"), "workers": 2}))
    )
    (status,) = api.ended(seconds=120)["actions"]
    assert " ".join(lake.read(it["output"]).decode() for it in status["output"]["ranges"]).split() == names
    assert status["progress"]["splits"] >= 1


def test_a_standby_worker_runs_one_file_after_another(api, lake):
    api.create(config_map("code", {"main.py": CODE}))
    api.create(pipeline(uri=lake.uri("in"), steps=[step(script=script("litter"))], standby=1))
    api.kubectl("wait", "--for=condition=Ready", "pipeline/plates")
    (pod,) = eventually(lambda: api.names("pods"))
    for count in (1, 2):
        lake.put(f"in/{count}", "x")
        api.until("pipelines", "plates", "status.counts.succeeded", count, seconds=60)
    assert [dig(run, "status.actions.0.output") for run in api.list(RUNS)] == [pod, pod]
