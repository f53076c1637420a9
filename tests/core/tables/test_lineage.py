"""The lineage of tables and columns, from the records of actions."""

import pytest

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.progress import UnitStatus
from headrace.api.table_reports import TablesReport
from headrace.api.tables import TableRead
from headrace.compiler.column_lineage import of_column
from headrace.core.graphs.graph import build_graph
from headrace.core.tables import skipping
from headrace.core.tables.builds import build_of
from headrace.core.tables.column_trace import Column, ColumnTrace
from headrace.core.tables.lineage import Lineage, around
from headrace.core.tables.writers import writers
from tests.support.lineage import build
from tests.support.manifests import action, invocation, task


def job(*followed):
    """The task `job`, whose one action is `check`."""
    cursors = [{"name": it, "lake": "lake"} for it in followed]
    return {
        "task/job": task(workflow={"actions": [action("check")]})
        | {"status": {"changes": {"cursors": cursors}}}
    }


def lineage(*builds, owners=None):
    return Lineage("lake", writers(builds, owners or {}), owners or {})


READING = build(None, "s.a", owner="task/job", definition="one", time=2)
WRITING = build("s.b", "s.a", owner="task/job", action="check", definition="one", time=1)


@pytest.mark.parametrize(
    ("builds", "owners", "readers"),
    [
        pytest.param([READING], job(), [("s.a", "check")], id="an action that writes nothing"),
        pytest.param([READING], {}, [], id="its task is deleted"),
        pytest.param([build(None, "s.a", owner="task/job", action="old")], job(), [], id="it is removed"),
        pytest.param([build(None, "s.a")], {}, [("s.a", "check")], id="an invocation's"),
        pytest.param([build(None, "s.a", lake="other")], {}, [], id="in another lake"),
        pytest.param([WRITING, READING], job(), [], id="a writer with nothing to write"),
        pytest.param(
            [WRITING.model_copy(update={"definition": "old"}), READING],
            job(),
            [("s.a", "check")],
            id="edited",
        ),
        pytest.param([], job("s.a"), [("s.a", None)], id="a trigger alone"),
        pytest.param(
            [READING], job("s.a", "s.c"), [("s.a", "check"), ("s.c", None)], id="a trigger and an action"
        ),
    ],
)
def test_readers_are_the_actions_and_tasks_that_write_no_table(builds, owners, readers):
    assert [(it["from"], it["action"]) for it in lineage(*builds, owners=owners).readings()] == readers


def test_a_model_that_found_no_new_rows_still_makes_its_table():
    found = lineage(build("s.b", "s.a", query="FROM s.a", wrote={}))
    assert ([(it["from"], it["to"]) for it in found.edges], found.readers) == ([("s.a", "s.b")], [])


@pytest.mark.parametrize(
    ("reads", "query", "loads"),
    [
        ([], None, True),
        (["s.a"], None, True),
        (["s.a"], "FROM s.a", False),
        (["s.a"], "FROM s.a, read_csv($file)", True),
    ],
)
def test_a_step_that_only_copies_a_table_loads_no_file(reads, query, loads):
    assert bool(lineage(build("s.b", *reads, owner="pipeline/p", query=query)).loaders_of("s.b")) == loads


def test_a_deep_lineage_with_a_cycle_is_walked_to_its_end():
    chain = [build(f"s.t{it}", f"s.t{(it - 1) % 3000}") for it in range(3000)]
    graph = lineage(*chain, build(None, "s.t2999"))
    found = around("s.t0", graph.edges, graph.readings())
    assert (
        [it["depth"] for it in found["upstream"]]
        == [it["depth"] for it in found["downstream"]]
        == [*range(1, 3001)]
    )
    assert found["readers"] == [{"from": "s.t2999", "owner": None, "action": "check", "depth": 3000}]


@pytest.mark.parametrize(
    ("type_", "labels", "is_kept"),
    [
        ("ASSERTION", {}, True),
        ("QUERY", {"headrace.dev/task": "job"}, True),
        ("QUERY", {}, False),
        ("INCREMENTAL", {}, False),
    ],
)
def test_a_readers_record_is_kept_for_lineage_and_skips_nothing(type_, labels, is_kept):
    manifest = invocation(action(sql={"type": type_, "query": "FROM s.a"}), metadata={"labels": labels})
    run, report = (
        parse(WorkflowInvocation, manifest),
        TablesReport(lake="lake", reads=[TableRead(name="s.a")]),
    )
    (node,) = build_graph(run.spec).nodes
    made = build_of(run, node.action, UnitStatus(), report, "", 0)
    assert bool(made and made.only_reads) == is_kept
    assert skipping.reason_to_run(run, node, made, "")


def links(name, builds, columns):
    """Return a column's edges in both directions, with a question mark on those that are assumed."""
    graph, (table, _, column) = lineage(*builds), name.rpartition(".")
    asked = {"name": table, "column": column, "queries": graph.queries_of(graph.writers), "columns": columns}
    found = of_column(asked | {"lake": "lake", "readers": graph.readings(), "files": [], "gaps": []})
    edges = (*found["upstream"], *found["downstream"], *found["readers"])
    return [f"{it['from']} > {it.get('to', it['action'])}{'?' * ('isAssumed' in it)}" for it in edges]


THROUGH_A_SCRIPT = [
    build("s.b", "s.a", query="SELECT x + y AS z, w FROM s.a"),
    build("s.c", "s.b"),
    build("s.d", "s.c", query="SELECT n AS m, 1 AS one FROM s.c"),
    build(None, "s.d"),
]


@pytest.mark.parametrize("of_script", [[], ["n"]], ids=["unknown columns", "known columns"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("s.a.x", ["s.a.x > s.b.z", "s.b.z > s.c.*?", "s.c.* > s.d.m?", "s.d > check?"]),
        ("s.d.m", ["s.c.n > s.d.m", "s.b.* > s.c.n?", "s.a.* > s.b.*?", "s.d > check?"]),
        ("s.d.one", ["s.d > check?"]),
        ("s.a.unused", []),
    ],
)
def test_a_column_is_followed_through_a_script_as_assumed(name, expected, of_script):
    columns = {"s.a": ["x", "y", "w", "unused"], "s.b": ["z", "w"], "s.c": of_script, "s.d": ["m", "one"]}
    assert links(name, THROUGH_A_SCRIPT, columns) == expected


def test_a_column_that_its_query_does_not_name_comes_from_the_expressions_without_a_name():
    builds = [build("s.b", "s.a", query="SELECT k, sum(x) FROM s.a GROUP BY k")]
    assert links("s.b.sum(x)", builds, {"s.a": ["k", "x"], "s.b": ["k", "sum(x)"]}) == ["s.a.x > s.b.sum(x)?"]


def test_only_the_queries_that_a_column_reaches_are_parsed():
    graph = lineage(*(build(f"s.t{it}", f"s.t{it - 1}", query="SELECT 1 AS n") for it in range(1, 100)))
    trace = ColumnTrace(Column("s.t50", "n"), graph.queries_of(graph.writers), {})
    asked = []
    for question in trace.questions():
        question.answer = {"n": []}
        asked.append(question.arguments[2])
    assert asked == ["s.t50", "s.t51"]
