"""Runs on the local cluster's real node, against the same pods as bare Jobs."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchmarks.results import Result
from headrace.api.base import Json
from headrace.core.programs.spark import application_id
from headrace.dev import services, stack
from headrace.dev.layout import KUBECONFIG
from tests.support.api import Api, connect
from tests.support.manifests import NOTHING, config_map, invocation, table, task
from tests.support.waiting import dig

RUNS = "workflowinvocations"
_SPARK = """
from pyspark.sql import SparkSession
assert SparkSession.builder.getOrCreate().range(10**6, numPartitions=8).count() == 10**6
"""


@contextmanager
def local_cluster() -> Iterator[Api]:
    """One that was already running is left running."""
    ours = not stack.is_up()
    try:
        stack.up(spark=True)
        yield connect(KUBECONFIG)
    finally:
        if ours:
            stack.down()


@contextmanager
def namespace(admin: Api, code: str = "") -> Iterator[Api]:
    api = admin.new_namespace()
    api.headrace("init", "namespace")
    for manifest in (services.storage_secret(api.namespace), config_map("code", {"main.py": code})):
        api.create(manifest)
    try:
        yield api
    finally:
        api.kubectl("delete", "namespace", api.namespace)


def timed(api: Api, manifest: Json, state_of: Callable[[Json], str | None]) -> float:
    """From its creation until a watch shows that it has succeeded."""
    started, made = time.perf_counter(), api.create(manifest)
    for item in api.watch(f"{manifest['kind'].lower()}s", made):
        assert state_of(item) not in ("FAILED", "Failed"), item["status"]
        if state_of(item) in ("SUCCEEDED", "Complete"):
            break
    return time.perf_counter() - started


def run_invocation(api: Api, manifest: Json) -> float:
    return timed(api, manifest, lambda it: dig(it, "status.state"))


def run_job(api: Api, name: str, spec: Json) -> float:
    job = {"kind": "Job", "metadata": {"name": name}, "spec": spec}
    try:
        return timed(api, job, lambda it: dig(it, "status.conditions.-1.type"))
    except AssertionError:
        raise AssertionError(api.kubectl("logs", f"job/{name}", "--tail=40").stdout) from None


def _unlabelled(item: Json, old_name: str, name: str) -> Json:
    """So that the operator does not see it, and Spark takes it for another application."""
    text = json.dumps(item).replace("headrace.dev/", "bare.example/")
    return json.loads(text.replace(old_name, name))


def run_copy(api: Api, job: Json, name: str) -> float:
    """The same pod as one of the operator's Jobs has."""
    old = job["metadata"]["name"]
    if plan := api.get("configmaps", old):
        api.create(config_map(name, _unlabelled(plan["data"], old, name)))
    pod = _unlabelled(job["spec"]["template"]["spec"], old, name)
    for variable in pod["containers"][0]["env"]:
        if variable["name"] == "HEADRACE_APPLICATION":
            variable["value"] = application_id(name)
    return run_job(api, name, {"backoffLimit": 0, "template": {"spec": pod}})


def _await_rest(api: Api) -> None:
    api.kubectl("wait", "--for=condition=Complete", "jobs", "--all", "--timeout=2m")


def _chain(admin: Api, length: int, rounds: int) -> tuple[list[float], list[float]]:
    ours, bare = [], []
    actions = [table(f"a{it}", *[f"a{it - 1}"] * bool(it), container=NOTHING) for it in range(length)]
    with namespace(admin) as api:
        for number in range(rounds):
            ours.append(run_invocation(api, invocation(*actions, name=f"run{number}")))
            _await_rest(api)
            job = api.list("jobs", "headrace.dev/invocation")[0]
            bare.append(sum(run_copy(api, job, f"bare{number}-{it}") for it in range(length)))
    return ours, bare


def one(admin: Api, rounds: int) -> Iterator[Result]:
    ours, bare = _chain(admin, 1, 3 * rounds)
    yield Result("A one-action invocation, from apply to SUCCEEDED", "s", ours, 0.5, "A bare Job", bare)


def jobs(admin: Api, rounds: int) -> Iterator[Result]:
    ours, bare = _chain(admin, 10, rounds)
    yield Result("A chain of 10 Job actions", "s", ours, 0.5, "Each Job after the last is Complete", bare)


def spark(admin: Api, rounds: int) -> Iterator[Result]:
    ours, bare = [], []
    program = {"pythonScriptFile": "configmap://code/main.py"}
    with namespace(admin, _SPARK) as api:
        for number in range(rounds + 1):
            manifest = task(f"job{number}", spark=program)
            ours.append(timed(api, manifest, lambda it: dig(it, "status.executionStatus.latestJob.state")))
            _await_rest(api)
            bare.append(run_copy(api, api.list("jobs", "headrace.dev/invocation")[0], f"bare{number}"))
    # The first round fills the page cache.
    yield Result("A Spark task, from apply to done", "s", ours[1:], 1, "A bare Job", bare[1:])
