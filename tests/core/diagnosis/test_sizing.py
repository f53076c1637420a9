"""Which sizes are suggested, and when none is."""

import pytest

from headrace.api.usage import Usage
from headrace.core.diagnosis.sizing import after_kill, sizings
from headrace.core.programs.memory import amount
from headrace.core.views import usage as words
from headrace.core.views.snapshot import Snapshot
from tests.support.burning import MIB


def used(peak, measure="FULL", *, asked=4096, container=None, **others):
    figures = {"measure": measure, "peakMemoryBytes": peak * MIB, "cpuSeconds": 1, "wallSeconds": 10}
    requests = {"requestedMemoryBytes": asked * MIB, "memoryLimitBytes": asked * MIB}
    return (
        (figures if peak else {}) | requests | {"containerPeakBytes": container and container * MIB} | others
    )


def ran(usage, outcome="Succeeded", name="a", **fields):
    return {"target": {"name": name}, "state": "SUCCEEDED", "outcome": outcome, "usage": usage, **fields}


def never_ran(state):
    return {"target": {"name": "b"}, "state": state}


def rows(*runs):
    objects = ({"metadata": {"name": f"run{n}"}, "status": {"actions": it}} for n, it in enumerate(runs))
    return sizings("task/t", [Snapshot(it) for it in objects])


KILLED = {"jobId": "j", "outcome": "OutOfMemory", "message": "", "invocationTiming": {}}
CASES = {
    "far more": ([[ran(used(300))]], "640Mi", "Asks for 13 times its peak; 640Mi would do"),
    "about right": ([[ran(used(2000))]], None, None),
    "small anyway": ([[ran(used(10, asked=256))]], None, None),
    "the floor": ([[ran(used(10))]], "256Mi", "would do"),
    "a driver's floor": ([[ran(used(300, executors={}))]], "1Gi", "would do"),
    "the highest run": ([[ran(used(900))], [ran(used(100))]], "2Gi", "4 times"),
    "the highest action": ([[ran(used(100)), ran(used(900), name="b")]], "2Gi", "4 times"),
    "a peak under other requests": ([[ran(used(3000, asked=8192))], [ran(used(100))]], None, None),
    "a failure's peak": ([[ran(used(3000), "Failed")], [ran(used(100))]], None, None),
    "shared": ([[ran(used(300, "SHARED"))]], "640Mi", "would do"),
    "sampled": ([[ran(used(300, "SAMPLED"))]], None, "since it was only sampled"),
    "sampled with a ceiling": ([[ran(used(300, "SAMPLED", container=700))]], "1.5Gi", "would do"),
    "page cache": ([[ran(used(300, container=4000))]], None, "page cache"),
    "warm Spark": ([[ran(used(50, "CLIENT", requestedCores=2))]], None, None),
    "not measured": ([[ran(used(0))]], None, None),
    "once not measured": ([[ran(used(0))], [ran(used(300))]], None, "an attempt was not measured"),
    "once evicted": ([[ran(used(0), "Disrupted")], [ran(used(300))]], "640Mi", "would do"),
    "only failures": ([[ran(used(20), "Failed")]], None, "a has not succeeded"),
    "one skipped": ([[ran(used(300)), never_ran("SKIPPED")]], None, "b has no figures"),
    "one disabled": ([[ran(used(300)), never_ran("DISABLED")]], "640Mi", "would do"),
    "killed": ([[ran(used(0, asked=512), "OutOfMemory")]], "1Gi", "with 512Mi; try 1Gi"),
    "killed, then raised": ([[ran(used(0, asked=512), "OutOfMemory")], [ran(used(90))]], None, "in run0"),
    "killed, then doubled": (
        [[ran(used(900, asked=1024), supersededAttempts=[KILLED | {"usage": used(0, asked=512)}])]],
        "2Gi",
        "with 512Mi",
    ),
    "above its request": ([[ran(used(300, asked=256, memoryLimitBytes=None))]], "640Mi", "request 640Mi"),
    "above it, near its limit": ([[ran(used(300, asked=256, memoryLimitBytes=400 * MIB))]], "400Mi", "more"),
    "idle cores": ([[ran(used(2000, requestedCores=2))]], None, "Keeps 5% of its CPU busy"),
}


@pytest.mark.parametrize(("runs", "suggested", "advice"), CASES.values(), ids=CASES)
def test_a_smaller_size_is_suggested_only_where_it_is_known_to_be_enough(runs, suggested, advice):
    row = rows(*runs)[0]
    assert row.suggested_memory == suggested
    assert advice in row.advice if advice else row.advice is None


def test_a_row_is_for_the_actions_that_now_ask_for_the_same():
    old = [ran(used(3000), name="removed")]
    items = [ran(used(it, asked=1024)) | {"index": n} for n, it in enumerate((50, 600))]
    new = [
        ran(used(100)),
        ran(used(200, executors=used(500, "SAMPLED", asked=8192)), name="b"),
        ran(None, name="c", items=items),
    ]
    assert [(it.actions, it.is_executors, it.peak_memory_bytes / MIB) for it in rows(old, new)] == [
        (["b", "a"], False, 200),
        (["b"], True, 500),
        (["c"], False, 600),
    ]


@pytest.mark.parametrize(
    ("usage", "remedy"),
    [
        (used(0, asked=512), "(memory, or resources.limits.memory) to 1Gi"),
        (used(20, "SAMPLED", asked=3000), "to 6Gi"),
        (used(900, "SAMPLED", asked=256, memoryLimitBytes=None), "requests.memory) to at least 2Gi"),
        ({}, "Raise its memory (resources.limits.memory)"),
    ],
)
def test_after_a_kill_the_size_goes_by_the_limit_and_not_by_a_lower_sample(usage, remedy):
    assert after_kill(Usage.model_validate(usage)).endswith(remedy)


@pytest.mark.parametrize(
    ("usage", "text"),
    [
        (used(300), "300Mi"),
        (used(1536, "SAMPLED"), "at least 1.5Gi (sampled)"),
        (used(300, "SHARED"), "300Mi (shared)"),
        (used(300, "CLIENT"), "300Mi (without Spark)"),
        (used(0), "not measured"),
    ],
)
def test_a_figure_says_how_far_it_can_be_trusted(usage, text):
    assert words.memory_text(Usage.model_validate(usage)) == text


def test_a_size_is_never_written_as_less_than_it_is():
    assert all(amount(words.size(it)) >= it for it in (1, MIB + 1, 1024 * MIB + 1, 1234 * MIB, 10**12))
