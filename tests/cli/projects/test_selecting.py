"""`--select`, `--exclude` and `--schema-suffix`."""

import pytest

from headrace.api.problems import Invalid, parse
from headrace.api.workflow import Workflow
from headrace.compiler.graphs import compile_graph
from tests.support.manifests import table
from tests.support.projects import MODELS, write

CHAIN = {
    "models/raw/a.sql": "SELECT 1",
    "models/raw/side.sql": "/* tags: [slow] */ SELECT 1",
    "models/mid/b.sql": "/* tags: [slow] */ FROM raw.a",
    "models/mid/c.sql": "FROM mid.b, raw.side",
    "models/top/d.sql": "FROM mid.c",
}


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("-s b", "b"),
        ("-s +MID.c", "a side b c"),
        ("-s b+", "b c d"),
        ("-s 1+c+1", "side b c d"),
        ("-s @b", "a side b c d"),
        ("-s tag:slow", "side b"),
        ("-s tag:slow,mid.*", "b"),
        ("-s a -s d", "a d"),
        ("-s models/mid", "b c"),
        ("-s ./models/top/d.sql", "d"),
        ("-s +d --exclude raw", "b c d"),
    ],
)
def test_selectors(headrace, tmp_path, options, chosen):
    listed = headrace("plan", write(tmp_path, CHAIN | {"task.yaml": MODELS}), *options.split()).stdout.split()
    assert {it.partition(".")[2] for it in listed} == set(chosen.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-s", "sied+"], "did you mean side?"),
        (["-s", "a,b"], "leave no action"),
        (["--schema-suffix", ""], "empty"),
    ],
)
def test_a_selection_of_nothing_is_refused(headrace, tmp_path, options, message):
    assert (
        message in headrace("plan", write(tmp_path, CHAIN | {"task.yaml": MODELS}), *options, expect=2).stderr
    )


def tried(*actions):
    others = [table(it, sql={"type": "TABLE", "query": "SELECT 1"}) for it in ("gold.a", "gold.b", "raw.r")]
    config = {"schemaSuffix": "_try", "exclude": ["gold.b", "raw.r"]}
    graph = compile_graph(parse(Workflow, {"actions": [*others, *actions], "invocationConfig": config}))
    return graph.nodes[-1].action


@pytest.mark.parametrize(
    ("query", "dialect", "rewritten"),
    [
        ("FROM gold.a, gold.b, raw.r", None, "FROM gold_try.a, gold.b, raw.r"),
        (
            'SELECT GOLD.a.n, \'gold.a\' FROM db."gold" . "a" -- gold.a',
            None,
            'SELECT GOLD_try.a.n, \'gold.a\' FROM db."gold_try" . "a" -- gold.a',
        ),
        ("FROM a, gold.it", None, "FROM a, gold_try.it"),
        (
            "SELECT * FROM `my-db.gold.a`, `gold`.`a`, gold.b",
            "bigquery",
            "SELECT * FROM `my-db.gold_try.a`, `gold_try`.`a`, gold.b",
        ),
    ],
)
def test_only_the_selected_tables_get_the_suffix(query, dialect, rewritten):
    action = tried(
        table("gold.it", freshness="1h", sql={"type": "TABLE", "query": query, "dialect": dialect})
    )
    assert (str(action.target), action.sql.query, action.freshness) == ("gold_try.it", rewritten, None)


def test_operations_write_in_the_other_schema_too():
    action = tried(
        table("gold.it", sql={"type": "OPERATIONS", "query": "DROP VIEW gold.old; DELETE FROM raw.r"})
    )
    assert action.sql.query == "DROP VIEW gold_try.old; DELETE FROM raw_try.r"


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ({"script": {"uri": "s3://lake/a.py"}}, "cannot redirect what its script writes"),
        ({"sql": {"type": "TABLE", "query": "FROM b"}}, "write gold.b there"),
        (
            {"sql": {"type": "OPERATIONS", "query": "DROP SCHEMA gold CASCADE"}},
            "DROP SCHEMA may reach production",
        ),
        ({"sql": {"type": "OPERATIONS", "query": "USE raw; DELETE FROM r"}}, "may reach production"),
        (
            {"sql": {"type": "OPERATIONS", "query": "COPY gold.a TO 's3://lake/out.csv'"}},
            "may reach production",
        ),
        ({"sql": {"type": "TABLE", "query": "FROM query_table('gold.a')"}}, "unclear which a"),
    ],
)
def test_what_may_reach_production_is_refused(program, message):
    with pytest.raises(Invalid, match=message):
        tried(table("gold.it", **program))
