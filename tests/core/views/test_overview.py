import json

import pytest

from headrace.api.dataflow import WorkItemStatus
from headrace.api.problems import parse
from headrace.api.workflow import Parallel
from headrace.core.tables.index import TableState
from headrace.core.tables.writers import Age
from headrace.core.views.notebook_cells import cells_of
from headrace.core.views.overview import MAX_ROWS, Search, Stored, found, page, rows
from headrace.core.work import splitting
from headrace.core.work.ranges import ranges
from headrace.core.work.state import Item, Work, divide

STALLED = {"conditions": [{"type": "Stalled", "status": "True", "reason": "X", "message": "no account"}]}


def owner(name="job", **status):
    return {"metadata": {"name": name, "uid": name}, "spec": {"triggerSpec": {}}, "status": status}


def run(number, state, of="job", spec=None, **status):
    metadata = {"name": f"run{number}", "uid": str(number), "creationTimestamp": f"2030-01-0{number}"}
    metadata["ownerReferences"] = [{"uid": of}]
    return {"metadata": metadata, "spec": spec or {}, "status": {"state": state, "message": state} | status}


@pytest.mark.parametrize(
    ("status", "states", "flags", "message"),
    [
        ({"nextRunTime": "2030"}, [], ["next"], None),
        ({}, ["FAILED", "SUCCEEDED"], [], "SUCCEEDED"),
        ({}, ["FAILED", "CANCELLED", "RUNNING"], ["failing", "running"], "FAILED"),
        ({"alert": {"message": "overdue"}}, ["RUNNING"], ["late", "running"], "overdue"),
        ({"waiting": "for ingest"}, ["SUCCEEDED"], [], "for ingest"),
        (STALLED, ["SUCCEEDED"], ["failing"], "no account"),
    ],
)
def test_a_task_fails_until_a_later_run_succeeds(status, states, flags, message):
    (row,) = rows([owner(**status)], [], [run(number, it) for number, it in enumerate(states, 1)])
    assert (row["flags"], row["message"], [it["state"] for it in row["recent"]]) == (flags, message, states)


def test_a_pipeline_fails_while_any_file_does_even_after_that_run_is_pruned():
    failing = owner(counts={"failed": 2}, latestFailure="run1")
    assert rows([], [failing], [run(1, "FAILED"), run(2, "FAILED")])[0]["run"]["name"] == "run1"
    assert rows([], [failing], [run(2, "SUCCEEDED")])[0]["message"] == "2 of its files failed"
    (mended,) = rows([], [owner(counts={"deleted": 1})], [run(1, "FAILED")])
    assert (mended["flags"], mended["state"], mended["message"]) == ([], "active", None)


def test_a_lone_invocation_fails_until_it_is_retried_and_trouble_comes_first():
    lone = [
        run(1, "FAILED"),
        run(2, "FAILED"),
        run(3, "RUNNING", spec={"restartOf": {"name": "run2"}}),
        run(4, "PENDING", **STALLED),
    ]
    assert [(it["name"], it["flags"]) for it in rows([owner("quiet")], [], lone)] == [
        ("run4", ["failing", "running"]),
        ("run1", ["failing"]),
        ("run3", ["running"]),
        ("quiet", []),
        ("run2", []),
    ]


def retry(number, state, of, **uid):
    return run(number, state, spec={"restartOf": {"name": f"run{of}", **uid}})


@pytest.mark.parametrize(
    ("others", "failing"),
    [
        ([retry(3, "SUCCEEDED", 2, uid="2")], []),
        ([retry(3, "FAILED", 2, uid="2")], ["run3"]),
        ([retry(3, "CANCELLED", 2, uid="2")], ["run2"]),
        ([retry(3, "CANCELLED", 2), retry(4, "SUCCEEDED", 3)], []),
        ([retry(3, "FAILED", 2), retry(4, "CANCELLED", 3)], ["run3"]),
        ([retry(3, "SUCCEEDED", 2, uid="an earlier run2")], ["run2"]),
        ([retry(1, "SUCCEEDED", 2)], ["run2"]),
    ],
)
def test_neither_a_cancelled_retry_nor_that_of_a_namesake_hides_a_failure(others, failing):
    assert [
        it["name"] for it in page(rows([], [], [run(2, "FAILED"), *others]), "failing")["rows"]
    ] == failing


def lake_table(name):
    return TableState(lake="l", name=name, connection="c", changed_at=1)


def test_failures_and_stale_tables_lead_and_neither_crowds_out_the_rest():
    stale = [Age(lake_table(f"s.t{it}"), "1h", None) for it in range(MAX_ROWS + 3)]
    shown = page(rows([owner("quiet")], [], [run(1, "FAILED")], Stored(stale=stale)), None)
    ends = [(it["name"], it["isUrgent"]) for it in (*shown["rows"][:2], shown["rows"][-1])]
    assert ends == [("run1", True), ("s.t0", True), ("quiet", False)]
    assert (shown["leftOut"], shown["counts"]["stale"]) == ({"urgent": 3, "other": 0}, MAX_ROWS + 3)


@pytest.mark.parametrize(
    ("text", "names", "exact"),
    [
        ("job", ["job", "job-2"], ["job"]),
        ("lake/JOB-2", ["job-2"], ["job-2"]),
        ("job-run", ["job-run", "job-run-long", "job-run-pruned"], ["job-run"]),
        ("job-run-pruned", ["job-run-pruned"], ["job-run-pruned"]),
        ("u\u0308bersicht", ["job-2", "job-run-long"], ["job-2"]),
        ("GRÖSSE", ["gold.größe"], []),
    ],
)
def test_a_search_finds_runs_tables_and_any_spelling_and_puts_the_exact_name_first(text, names, exact):
    def of_job(number, name, **spec):
        made = run(number, "SUCCEEDED", spec=spec)
        made["metadata"] |= {"name": name, "labels": {"headrace.dev/task": "job"}}
        return made

    tasks = [owner("job-2"), owner()]
    tasks[0]["spec"]["displayName"] = "Übersicht"
    live = [of_job(1, "job-run"), of_job(2, "job-run-long", file={"uri": "s3://in/Übersicht [1].csv"})]
    stored = Stored(tables=[lake_table("gold.größe")], runs=[(of_job(3, "job-run-pruned"), "job")])
    matches = found(rows(tasks, [], live), live, stored, Search("lake", text))
    assert ([it["name"] for it in matches], [it["name"] for it in matches if it["isExact"]]) == (names, exact)


def work_of(workers):
    names = dict.fromkeys(("name", "namespace", "invocation", "invocation_uid", "step", "pool"), "x")
    work = Work(**names, unit=(0, -1), workers=workers, created=0)
    divide(work, parse(Parallel, {"range": {"end": 100}, "workers": workers}), 0)
    return work


@pytest.mark.parametrize("kind", ["recordIndex", "byteOffset"])
def test_a_range_that_was_split_off_is_told_from_the_first_ones(kind):
    work = work_of(3)
    work.items = [
        Item(start={kind: it.start["recordIndex"]}, end={kind: it.end["recordIndex"]}, weight=1 / 3)
        for it in work.items
    ]
    lease = work.grant(item := work.items[1], "worker", None, 30, 0)
    for stop in ("50", "40"):
        report = {"workItemId": "1", "reportIndex": "1", "stopPosition": {kind: stop}}
        splitting.split(work, item, lease, parse(WorkItemStatus, report))
    assert [it["start"] for it in ranges(work, 1) if it["splitOff"]] == ["40", "50"]


@pytest.mark.parametrize(
    ("fractions", "held_for", "stragglers"),
    [
        ([0.5, 0.5, 0.5], 0, []),
        ([0.5, 0.1, 0.5], 0, ["33"]),
        ([0.99, 0.9, 0.99], 0, []),  # it is slower, but nearly done
        ([0.5, 0.1], 0, []),  # a range still waits, so no worker will be idle
        ([0.9], 15, ["0"]),
    ],
)
def test_a_straggler_is_far_behind_the_others_or_stuck_on_a_record(fractions, held_for, stragglers):
    work = work_of(3)
    for item, fraction in zip(work.items, fractions, strict=False):
        lease = work.grant(item, "worker", None, 30, 0)
        lease.fraction, lease.held_for, lease.position = fraction, held_for, item.start
    assert [it["start"] for it in ranges(work, 20) if it.get("straggler")] == stragglers


@pytest.mark.parametrize(
    ("output", "kind", "content"),
    [
        ({"output_type": "stream", "text": ["a\n", "b"]}, "text", "a\nb"),
        ({"output_type": "error", "ename": "KeyError", "evalue": "1"}, "error", "KeyError: 1"),
        ({"output_type": "display_data", "data": {"text/plain": "x", "image/png": "AA"}}, "image", "AA"),
        ({"output_type": "execute_result", "data": {"text/plain": "x", "text/html": ["<b>"]}}, "html", "<b>"),
        ({"output_type": "display_data", "data": {"a/b": {}}}, "text", "[a/b is not shown]"),
    ],
)
def test_a_notebooks_output_is_shown_in_its_richest_form(output, kind, content):
    (cell,) = cells_of(json.dumps({"cells": [{"cell_type": "code", "outputs": [output]}]}).encode())
    assert (cell["outputs"][0]["type"], cell["outputs"][0]["content"]) == (kind, content)


@pytest.mark.parametrize(
    "content", [b"[]", b'{"cells": [1]}', b'{"cells": [{"cell_type": "x", "source": 1}]}']
)
def test_a_file_that_is_no_notebook_is_refused(content):
    with pytest.raises(ValueError, match="nbformat"):
        cells_of(content)
