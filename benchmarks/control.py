"""The operator against a real API server and Job controller. Both sides have the same simulated pods."""

import asyncio
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from benchmarks.results import Result
from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.scalars import format_time
from headrace.api.settings import RunSettings
from headrace.core.programs.resolve import resolve
from headrace.kube.client import Client, connect
from headrace.kube.jobs import attempt_objects
from headrace.kube.namespace import account_objects
from headrace.kube.resources import INVOCATIONS, TASKS, Resource
from tests.support import api as blocking
from tests.support.control_plane import Plane, control_plane_in, operator_token
from tests.support.manifests import action, invocation, task
from tests.support.operator import Operator
from tests.support.pod_simulator import simulate_pods, simulated
from tests.support.processes import running
from tests.support.waiting import eventually
from tests.support.watching import changes, in_background

BURST, DUE, IDLE_SECONDS, IN_A_ROW = 2000, 500, 60, 20_000
_AT_ONCE = 18  # as the operator has for one namespace


@dataclass(frozen=True)
class Bench:
    plane: Plane
    folder: Path

    @contextmanager
    def namespace(self) -> Iterator[tuple[blocking.Api, Operator]]:
        """With an operator for it alone, which has not been started. It is left as it is afterwards."""
        admin = blocking.connect(self.plane.kubeconfig)
        api = admin.new_namespace()
        for _, manifest in account_objects(api.namespace, "headrace-runner"):
            api.create(manifest)
        token = operator_token(admin)
        operator = Operator(self.folder / api.namespace, self.plane, token, watchNamespaces=[api.namespace])
        try:
            yield api, operator
        finally:
            operator.kill()

    def create(
        self,
        resource: Resource,
        namespace: str,
        manifests: list[Json],
        until: Callable[[Json], bool] | None = None,
    ) -> float:
        """The seconds until all exist or, with `until`, until that holds of each."""

        async def run() -> float:
            async with connect(str(self.plane.kubeconfig)) as client, asyncio.TaskGroup() as group:
                started = time.perf_counter()
                if until:
                    group.create_task(await _watch_for(client, resource, namespace, len(manifests), until))
                bodies = (it | {"metadata": it["metadata"] | {"namespace": namespace}} for it in manifests)
                for _ in range(_AT_ONCE):
                    group.create_task(_create_each(client, resource, bodies))
            return time.perf_counter() - started

        return asyncio.run(run())


async def _create_each(client: Client, resource: Resource, bodies: Iterable[Json]) -> None:
    for body in bodies:
        await client.create(resource, body)


async def _watch_for(
    client: Client, resource: Resource, namespace: str, count: int, holds: Callable[[Json], bool]
) -> Coroutine[None, None, None]:
    version = (await anext(client.pages(resource, namespace, fieldSelector="metadata.name=-")))["metadata"][
        "resourceVersion"
    ]

    async def wait() -> None:
        seen = set()
        async with aclosing(changes(client, resource, namespace, version)) as events:
            async for _, item in events:
                if holds(item):
                    seen.add(item["metadata"]["name"])
                if len(seen) == count:
                    return

    return wait()


@contextmanager
def control_plane() -> Iterator[Bench]:
    with (
        tempfile.TemporaryDirectory() as folder,
        control_plane_in(Path(folder)) as plane,
        in_background(plane.kubeconfig, simulate_pods),
    ):
        yield Bench(plane, Path(folder))


def _runs(first: int, count: int) -> list[Json]:
    return [invocation(action(container=simulated()), name=f"run{first + it}") for it in range(count)]


def _has_succeeded(run: Json) -> bool:
    return run["status"].get("state") == "SUCCEEDED"


def _is_archived(run: Json) -> bool:
    return "archived" in run["status"]


def _writes(operator: Operator) -> float:
    """Events aside."""
    calls = "headrace_api_requests_total"
    return (
        operator.metric(calls)
        - operator.metric(calls, verb="GET")
        - operator.metric(calls, verb="POST", resource="events")
    )


def _await_quiet(api: blocking.Api) -> None:
    """The Job controller is still at work after the last run has ended."""
    eventually(lambda: not api.list("jobs", fieldSelector="status.successful=0", limit=1), 600)


def _sample(bench: Bench) -> Json:
    """What the operator writes for a run, so that a bare loop gives the cluster the same work."""
    manifest = _runs(0, 1)[0]
    model, settings = (
        parse(WorkflowInvocation, manifest),
        RunSettings(runner_image="runner:1", spark_image="spark:1"),
    )
    statuses = []
    with bench.namespace() as (api, operator):
        operator.start()
        for run in api.watch("workflowinvocations", api.create(manifest)):
            statuses += [run["status"]] if run["status"].get("counts") else []
            if _has_succeeded(run):
                break
        api.until("workflowinvocations", "run0", "status.archived")
        eventually(lambda: not operator.metric("headrace_queue_depth"))
        events = api.list("events", fieldSelector="involvedObject.kind=WorkflowInvocation")
    job = attempt_objects(resolve(model, model.spec.actions[0], settings), "job").job
    return {"job": job, "first": statuses[0], "last": statuses[-1], "events": events}


def _bare_burst(bench: Bench, sample: Json, *, archives: bool) -> tuple[float, float]:
    """Return the seconds until the loop has ended its work, and until the Job controller has too."""
    with bench.namespace() as (api, operator):
        duties = {"store": str(bench.folder / f"{api.namespace}.sqlite")} if archives else {}
        argv = [sys.executable, "-m", "benchmarks.bare", api.namespace, json.dumps(sample | duties)]
        with running(argv, operator.log, env=os.environ | {"KUBECONFIG": str(operator.kubeconfig)}):
            eventually(operator.log.read_text)
            until, started = _is_archived if archives else _has_succeeded, time.perf_counter()
            seconds = bench.create(INVOCATIONS, api.namespace, _runs(0, BURST), until)
        _await_quiet(api)
        return seconds, time.perf_counter() - started


def burst(bench: Bench, rounds: int) -> Iterator[Result]:
    """The operator's clock stops when every run is archived and its Events are posted."""
    sample = _sample(bench)
    assert sample["first"]["state"] != "SUCCEEDED"
    ours, settled, same_duties, bare, writes, processor = [], [], [], [], [], []
    for _ in range(rounds):
        bare.append(_bare_burst(bench, sample, archives=False)[0])
        same_duties.append(_bare_burst(bench, sample, archives=True))
        with bench.namespace() as (api, operator):
            process = psutil.Process(operator.start().process.pid)
            started, used = time.perf_counter(), sum(process.cpu_times()[:2])
            bench.create(INVOCATIONS, api.namespace, _runs(0, BURST), _is_archived)
            eventually(lambda: not operator.metric("headrace_queue_depth"), 600)
            ours.append(time.perf_counter() - started)
            _await_quiet(api)
            settled.append(time.perf_counter() - started)
            processor.append(1000 * (sum(process.cpu_times()[:2]) - used) / BURST)
            assert all(map(_has_succeeded, api.list("workflowinvocations")))
            writes.append(_writes(operator) / BURST)
    what = f"A burst of {BURST:,} one-action invocations, until all are archived"
    against, (ended, quiet) = (
        "A bare loop that also archives and posts Events",
        zip(*same_duties, strict=True),
    )
    yield Result(what, "s", ours, 1.3, against, list(ended))
    yield Result("The same", "s", ours, None, "A bare loop that does neither", bare)
    yield Result("The same, until every Job is Complete too", "s", settled, None, against, list(quiet))
    yield Result("The operator's writes for each of those, Events aside", "writes", writes, 4)
    yield Result("Its processor time for each", "ms", processor, None)


def _renamed(run: Json) -> Json:
    kept = {key: run["metadata"][key] for key in ("labels", "ownerReferences")}
    return run | {"metadata": kept | {"name": f"copy-{run['metadata']['name']}"}, "status": None}


def due(bench: Bench, rounds: int) -> Iterator[Result]:
    async def last_creation(namespace: str) -> float:
        async with connect(str(bench.plane.kubeconfig)) as client:
            await (await _watch_for(client, INVOCATIONS, namespace, DUE, bool))
        return time.time()

    ours, bare = [], []
    for _ in range(rounds):
        with bench.namespace() as (api, operator):
            operator.start()
            slot = (datetime.now(UTC) + timedelta(seconds=75)).replace(second=0, microsecond=0)
            trigger = {"schedule": f"{slot.minute} {slot.hour} * * *"}
            manifests = [task(f"job{it}", trigger=trigger, container=simulated()) for it in range(DUE)]
            bench.create(TASKS, api.namespace, manifests, lambda it: "nextRunTime" in it["status"])
            assert api.get("laketasks", "job0")["status"]["nextRunTime"] == format_time(slot)
            ours.append(asyncio.run(last_creation(api.namespace)) - slot.timestamp())
        _await_quiet(api)
        copies = list(map(_renamed, api.list("workflowinvocations")))
        bare.append(
            bench.create(INVOCATIONS, api.namespace, copies, lambda it: "copy" in it["metadata"]["name"])
        )
    yield Result(
        f"{DUE} tasks due at once, until the last invocation exists", "s", ours, 1.5, "A bare loop", bare
    )


def tasks(bench: Bench, rounds: int) -> Iterator[Result]:
    start_ups, month = {}, (datetime.now(UTC).month + 5) % 12 + 1
    for count in (1000, 10_000):
        with bench.namespace() as (api, operator):

            def all_reconciled(count: int = count) -> bool:
                reconciled = operator.metric("headrace_reconcile_seconds_count", queue="LakeTask")
                return reconciled >= count and not operator.metric("headrace_queue_depth")

            manifests = [
                task(f"job{it}", trigger={"schedule": f"{it % 60} {it % 24} 1 {month} *"})
                for it in range(count)
            ]
            operator.start()
            bench.create(TASKS, api.namespace, manifests, lambda it: "nextRunTime" in it["status"])
            for _ in range(rounds):
                operator.kill()
                started = time.perf_counter()
                operator.start()
                eventually(all_reconciled, 600)
                start_ups.setdefault(count, []).append(time.perf_counter() - started)
            if count == 10_000:
                yield from idle(operator, count)
    yield Result("Start-up with 10,000 tasks", "s", start_ups[10_000], 12, "With 1,000", start_ups[1000])


def idle(operator: Operator, count: int) -> Iterator[Result]:
    process = psutil.Process(operator.process.pid)
    eventually(lambda: process.cpu_percent(interval=2) < 20, 120)  # kopf's own first listing
    share = process.cpu_percent(interval=IDLE_SECONDS)
    yield Result(f"{count:,} idle tasks: writes since the start", "writes", [_writes(operator)], 0)
    yield Result(f"The same: processor time over {IDLE_SECONDS} s", "% of a core", [share], 1)
    yield Result("The same: resident memory", "MB", [process.memory_info().rss / 1e6], 300)


def memory(bench: Bench, rounds: int) -> Iterator[Result]:
    """Once, whatever `rounds` is. Each batch is deleted once archived, as a task would prune it."""
    sizes, batch = {}, 200
    with bench.namespace() as (api, operator):
        process = psutil.Process(operator.start().process.pid)
        for done in range(batch, IN_A_ROW + 1, batch):
            bench.create(INVOCATIONS, api.namespace, _runs(done, batch), _is_archived)
            api.delete("workflowinvocations", "")
            eventually(lambda: not api.list("pods", limit=1), 120)
            sizes[done] = process.memory_info().rss / 1e6
    what = f"Resident memory after {IN_A_ROW:,} runs"
    yield Result(what, "MB", [sizes[IN_A_ROW]], 1.1, f"After {IN_A_ROW // 10:,}", [sizes[IN_A_ROW // 10]])
