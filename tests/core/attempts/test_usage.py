"""What status records of an attempt's usage, from its report or from samples."""

from datetime import timedelta

import pytest

from headrace.api.progress import Outcome
from headrace.api.scalars import format_time
from headrace.api.workflow import Parallel
from headrace.core.attempts import usage
from headrace.core.attempts.jobs import JOB_UID_LABEL, Ended, Observation
from headrace.core.attempts.samples import Samples
from headrace.core.programs.resolve import resolve
from headrace.core.work import observing
from headrace.core.work.state import Work, divide
from headrace.runners.report import Report
from tests.core.simulation import NOW, Simulation
from tests.support.burning import MIB
from tests.support.driving import SETTINGS
from tests.support.manifests import action, invocation

FIGURES = {"measure": "FULL", "peakMemoryBytes": 300 * MIB, "cpuSeconds": 2.5, "wallSeconds": 4}


def test_each_attempt_keeps_its_own_figures_and_requests():
    retry = {"maxRetries": 1, "doubleMemory": True, "backoff": "1s"}
    run = Simulation(invocation(action(memory="256Mi", retry=retry)))
    status = run.execution.statuses[0]
    run.backend.live()[0].seen = Ended(Outcome.OUT_OF_MEMORY)
    assert len(run.settle().used) == 1
    run.now += timedelta(seconds=1)
    assert (run.settle().used, status.usage) == ([], None)
    run.backend.live()[0].seen = Ended(Outcome.SUCCEEDED, report=Report(usage=FIGURES))
    run.settle()
    first, second = (
        dict.fromkeys(("requestedMemoryBytes", "memoryLimitBytes"), it * MIB) for it in (256, 512)
    )
    assert status.superseded_attempts[0].usage.to_json() == first
    assert status.usage.to_json() == FIGURES | second


@pytest.mark.parametrize(
    "given",
    [
        "much",
        {},
        FIGURES | {"measure": "EXACT"},
        FIGURES | {"measure": []},
        FIGURES | {"peakMemoryBytes": -1},
        FIGURES | {"peakMemoryBytes": 2**70},
        FIGURES | {"peakMemoryBytes": 1.5},
        FIGURES | {"cpuSeconds": float("nan")},
        FIGURES | {"cpuSeconds": "1"},
        FIGURES | {"sharedBy": None},
    ],
)
def test_figures_that_make_no_sense_count_as_none(given):
    assert usage.reported(Report(usage=given)) is None


@pytest.mark.parametrize(
    ("resources", "measure", "executors"), [({}, "FULL", {}), ({}, "CLIENT", None), (None, "FULL", None)]
)
def test_only_a_driver_in_a_pod_of_its_own_has_executors_to_account_for(resources, measure, executors):
    run = Simulation(invocation(action(spark={"sqlScript": "SELECT 1"})))
    resolution = resolve(run.invocation, run.graph.nodes[0].action, SETTINGS)
    found = Observation(None, Ended(Outcome.SUCCEEDED), resources=resources)
    used = usage.of_attempt(resolution, 0, found, Report(usage=FIGURES | {"measure": measure}))
    assert used.to_json().get("executors") == executors


def test_a_program_cannot_report_its_own_requests():
    assert usage.reported(Report(usage=FIGURES | {"requestedCores": 9, "executors": 1})).to_json() == FIGURES


@pytest.mark.parametrize(("failures", "measure", "ceiling"), [(0, "FULL", 500 * MIB), (1, "SAMPLED", None)])
def test_a_splittable_action_has_its_highest_peak_and_the_sum_of_its_times(failures, measure, ceiling):
    names = dict.fromkeys(("name", "namespace", "invocation", "invocation_uid", "step", "pool"), "a")
    work = Work(**names, unit=(0, 0), workers=2, created=0)
    divide(work, Parallel.model_validate({"workers": 2, "range": {"start": 0, "end": 10}}), 0)
    work.items[0].failures = failures
    for item, peak in zip(work.items, (400, 100), strict=True):
        figures = FIGURES | {"peakMemoryBytes": peak * MIB, "containerPeakBytes": (peak + 100) * MIB}
        work.succeed(item, Report(usage=figures).encode().decode(), 1)
    found = usage.reported(observing.observe(work, None, NOW).seen.report)
    assert (found.measure, found.container_peak_bytes) == (measure, ceiling)
    assert (found.peak_memory_bytes, found.cpu_seconds, found.wall_seconds) == (400 * MIB, 5, 8)


def pod(uid, labels):
    main = {"name": "main", "resources": {"limits": {"memory": "2Gi"}, "requests": {"cpu": "500m"}}}
    running = {"name": "main", "state": {"running": {"startedAt": format_time(NOW)}}}
    return {
        "metadata": {"uid": uid, "labels": labels},
        "spec": {"containers": [{"name": "proxy"}, main]},
        "status": {"containerStatuses": [running]},
    }


def sample(second, mebibytes, cpu, window="15s"):
    containers = [
        {"name": "proxy", "usage": {"memory": "9Gi", "cpu": "9"}},
        {"name": "main", "usage": {"memory": f"{mebibytes * 1024}Ki", "cpu": cpu}},
    ]
    at = format_time(NOW + timedelta(seconds=second))
    return {"timestamp": at, "window": window, "containers": containers}


@pytest.mark.parametrize(
    ("taken", "figures"),
    [
        ([sample(15, 100, "500000000n"), sample(30, 50, "1")], (100, 22.5, 30)),
        ([sample(15, 100, "1"), sample(15, 100, "1")], (100, 15, 15)),
        ([sample(15, 100, "1"), sample(90, 200, "200m")], (200, 18, 30)),
        ([sample(60, 100, "1", "1m0s"), sample(75, 100, "2000u", "1m0s")], (100, 60.03, 75)),
        ([sample(-5, 900, "1"), sample(10, 100, "1")], (100, 10, 10)),
    ],
    ids=["in-turn", "repeated", "gap", "overlapping", "before-the-start"],
)
def test_samples_count_each_second_of_the_main_container_at_most_once(taken, figures):
    samples = Samples()
    for it in taken:
        samples.add(pod("a", {JOB_UID_LABEL: "job"}), it)
    total = samples.total()
    assert (total.peak_memory_bytes / MIB, total.cpu_seconds, total.wall_seconds) == figures
    assert (total.measure, total.executors) == ("SAMPLED", None)


def test_executors_are_kept_apart_from_their_driver():
    samples = Samples()
    for uid, mebibytes in (("a", 700), ("b", 900)):
        samples.add(pod(uid, {}), sample(15, mebibytes, "1"))
    executors = {"measure": "SAMPLED", "peakMemoryBytes": 900 * MIB, "cpuSeconds": 30, "wallSeconds": 30}
    executors |= {"requestedMemoryBytes": 2048 * MIB, "memoryLimitBytes": 2048 * MIB, "requestedCores": 0.5}
    assert samples.total().to_json() == {"executors": executors}
