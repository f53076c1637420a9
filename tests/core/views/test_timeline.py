from datetime import UTC, datetime

import pytest

from headrace.api.invocation import InvocationSpec
from headrace.api.problems import parse
from headrace.api.progress import ActionStatus
from headrace.core.graphs.graph import build_graph
from headrace.core.views.neighbourhood import neighbourhood
from headrace.core.views.timeline import timeline
from tests.support.manifests import table


def graph_of(needs, final=()):
    actions = [table(name, *others) for name, others in needs.items()]
    return build_graph(parse(InvocationSpec, {"actions": actions, "finally": [table(it) for it in final]}))


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def ran(start, end=None, **fields):
    timing = {"startTime": at(start), "endTime": end and at(end)}
    return {"state": "SUCCEEDED" if end else "RUNNING", "invocationTiming": timing, "jobId": "job"} | fields


def drawn(graph, *statuses, **options):
    parsed = [parse(ActionStatus, {"target": {"name": "x"}} | it) for it in statuses]
    return timeline(graph, parsed, 100, **options)


DIAMOND = {"a": "", "b": "a", "c": "a", "d": "bc"}
SKIPPED = {"state": "SKIPPED"}


@pytest.mark.parametrize(
    ("statuses", "path"),
    [
        ([ran(100, 110), ran(110, 150), ran(110, 120), ran(150, 160)], "abd"),
        ([ran(100, 110), ran(110, 115), ran(110, 120), ran(125, 160)], "acd"),
        ([ran(100, 110), ran(110), ran(110, 120), {}], "ab"),
        ([ran(100, 110), SKIPPED, SKIPPED, ran(110, 120)], "ad"),
        ([ran(100, 110), ran(110, 112, state="FAILED"), ran(110, 130), SKIPPED], "ac"),
        ([ran(5, 9, resumedFrom="old"), ran(9, 50, resumedFrom="old"), ran(101, 105), ran(105, 107)], "cd"),
        ([ran(100, 100), ran(100, 100), SKIPPED, ran(100, 100)], "abd"),
        ([{}, {}, {}, {}], "a"),
        ([SKIPPED] * 4, ""),
    ],
)
def test_the_critical_path_leads_back_through_whatever_ended_last(statuses, path):
    assert "".join("abcd"[it] for it in drawn(graph_of(DIAMOND), *statuses).critical_path) == path


def test_finally_waits_for_the_action_that_ended_last():
    found = drawn(graph_of({"a": "", "b": ""}, final="z"), ran(100, 130), ran(100, 110), ran(132, 140))
    assert (found.critical_path, found.spans[2][0]) == ([0, 2], ("queued", 130, 132))


def failed_once(**fields):
    timing = {"startTime": at(100), "endTime": at(105)}
    earlier = {"jobId": "old", "outcome": "Failed", "message": "", "invocationTiming": timing}
    return {"supersededAttempts": [earlier | fields]}


STARTED_AGAIN = {"events": [{"at": at(115), "status": "Started", "message": ""}]}


@pytest.mark.parametrize(
    ("status", "spans"),
    [
        ({}, [("queued", 100, None)]),
        (ran(103, 110), [("queued", 100, 103), ("running", 103, 110)]),
        (ran(100, 110, programStartTime=at(104)), [("starting", 100, 104), ("running", 104, 110)]),
        (ran(100, 110, programStartTime=at(190)), [("starting", 100, 110), ("running", 110, 110)]),
        (ran(100, attempt={"jobUid": "", "startTime": at(100)}), [("starting", 100, None)]),
        (ran(100, 110, state="CANCELLED", outcome="Cancelled"), [("starting", 100, 110)]),
        (ran(100, 110, state="FAILED", outcome="NotStarted"), [("starting", 100, 110)]),
        (ran(100, 110, state="CANCELLED", outcome="Cancelled", items=[]), [("running", 100, 110)]),
        (
            ran(100, nextAttemptTime=at(115), **failed_once(programStartTime=at(102))),
            [("starting", 100, 102), ("superseded", 102, 105), ("backoff", 105, None)],
        ),
        (
            ran(100, 120, **failed_once(), **STARTED_AGAIN),
            [("superseded", 100, 105), ("backoff", 105, 115), ("running", 115, 120)],
        ),
        (
            ran(100, 108, state="CANCELLED", jobId="old", **failed_once()),
            [("superseded", 100, 105), ("backoff", 105, 108)],
        ),
    ],
)
def test_waiting_is_told_from_running(status, spans):
    assert drawn(graph_of({"a": ""}), status).spans == [spans]


def test_a_stopped_attempt_of_a_run_that_recorded_no_starts_counts_as_having_run():
    stopped = ran(100, 110, state="CANCELLED", outcome="Cancelled")
    assert drawn(graph_of({"a": ""}), stopped, has_starts=False).spans == [[("running", 100, 110)]]


@pytest.mark.parametrize(
    ("centre", "limit", "found"),
    [("b", 9, "abd"), ("a", 9, "abcd"), ("d", 3, "bcd"), ("e", 9, "e"), ("a", 1, "a")],
)
def test_a_neighbourhood_has_the_nearest_ancestors_and_descendants(centre, limit, found):
    positions = neighbourhood(graph_of(DIAMOND | {"e": ""}), "abcde".index(centre), limit)
    assert "".join("abcde"[it] for it in positions) == found


def test_many_dependents_do_not_crowd_out_the_dependencies():
    graph = graph_of({"a": "", "b": "a", "c": "b"} | {f"x{number}": "c" for number in range(50)})
    assert neighbourhood(graph, 2, 6) == [0, 1, 2, 3, 4, 5]
