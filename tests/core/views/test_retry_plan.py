import pytest

from headrace.api.invocation import InvocationSpec
from headrace.api.problems import parse
from headrace.api.progress import ActionStatus
from headrace.core.graphs.graph import build_graph
from headrace.core.invocations.restart import resumed
from headrace.core.views.retry_plan import retry_plan
from tests.support.manifests import table

SPEC = {"actions": [table("a"), table("b", "a"), table("c", "b"), table("d")], "finally": [table("z")]}
GRAPH = build_graph(parse(InvocationSpec, SPEC))
DONE, FAILED = {"state": "SUCCEEDED"}, {"state": "FAILED"}
BLOCKED = {"state": "SKIPPED", "skipReason": "UPSTREAM_FAILED"}
APPENDED = DONE | {"tables": {"wrote": [{"name": "s.t", "how": "APPEND", "added": 3}]}}
PARTLY = FAILED | {"items": [{"index": 0} | DONE, {"index": 1} | FAILED, {"index": 2} | DONE]}


def plan(statuses, *again):
    pairs = zip("abcdz", [*statuses, DONE, DONE], strict=True)
    before = [parse(ActionStatus, {"target": {"name": name}} | it) for name, it in pairs]
    return retry_plan(GRAPH, before, resumed(GRAPH, "old", GRAPH, before), again)


@pytest.mark.parametrize(
    ("statuses", "again", "runs", "kept"),
    [
        ([DONE, FAILED, BLOCKED], [], {"b": "it failed", "c": "it did not run"}, "2 actions are kept."),
        (
            [DONE, DONE, DONE],
            ["b"],
            {"b": "you asked for it", "c": "it depends on one that you asked for"},
            "2 actions are kept.",
        ),
        ([DONE, DONE, FAILED], ["d"], {"c": "it failed", "d": "you asked for it"}, "2 actions are kept."),
        ([DONE, DONE, PARTLY], [], {"c": "1 of its 3 items did not succeed"}, "3 actions are kept."),
        (
            [APPENDED, DONE, FAILED],
            [],
            {"c": "it failed"},
            "3 actions are kept. What is kept runs again if its rows have been overwritten since.",
        ),
    ],
)
def test_a_plan_names_what_runs_again_and_why(statuses, again, runs, kept):
    found = plan(statuses, *again)
    assert {it["name"]: it["why"] for it in found["runs"]} == runs | {"z": "finally always runs"}
    assert (found["kept"], found["warnings"]) == (kept, [])


def test_a_plan_warns_of_an_append_that_the_retry_would_refuse_to_repeat():
    (warning,) = plan([DONE, APPENDED, FAILED], "a")["warnings"]
    assert "b would add its rows to s.t a second time" in warning
