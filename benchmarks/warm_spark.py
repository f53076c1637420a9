"""A small Spark action on a warm application, against the same action in an application of its own."""

from collections.abc import Iterator

from benchmarks.node import namespace, run_invocation
from benchmarks.results import Result
from headrace.api.base import Json
from tests.support.api import Api
from tests.support.manifests import action, invocation, task
from tests.support.waiting import eventually

_CODE = """
from pyspark.sql import SparkSession
assert SparkSession.builder.getOrCreate().range(10**6, numPartitions=8).count() == 10**6
"""
_PROGRAMS = {
    "PySpark": {"pythonScriptFile": "configmap://code/main.py"},
    "Spark SQL": {"sqlScript": "SELECT assert_true(count(*) = 1000000) FROM range(0, 1000000, 1, 8)"},
}
_RUNS_A_ROUND = 5


def _next_run(first: Json, name: str) -> Json:
    """Another run of a task, as the operator would make it."""
    metadata = {key: first["metadata"][key] for key in ("labels", "ownerReferences")}
    return first | {"metadata": metadata | {"name": name}, "status": None}


def warm(admin: Api, rounds: int) -> Iterator[Result]:
    """Both sides are timed from the creation of a one-action invocation until it has succeeded."""
    for what, program in _PROGRAMS.items():
        with namespace(admin, _CODE) as api:
            alone = [
                run_invocation(api, invocation(action(spark=program), name=f"own{it}"))
                for it in range(rounds)
            ]
            eventually(lambda: not api.list("pods", "spark-role=executor"), 120)
            api.create(task(spark=program, keepWarm="10m"))
            first = api.get("workflowinvocations", api.latest_ended(seconds=300)["name"])
            assert first["status"]["state"] == "SUCCEEDED", first["status"]
            ours = [
                run_invocation(api, _next_run(first, f"warm{it}")) for it in range(_RUNS_A_ROUND * rounds)
            ]
            assert len(api.list("jobs", "headrace.dev/pool")) == 1
        yield Result(f"A small {what} action, warm", "s", ours, 1 / 40, "In its own application", alone)
