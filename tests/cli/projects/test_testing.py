"""`headrace test`."""

import pytest
import yaml

from tests.support.projects import MODELS, write


@pytest.fixture
def tested(headrace, tmp_path):
    def run(query, test, expect, **fields):
        model = f"/*\n{yaml.safe_dump({**fields, 'tests': [test]})}*/\n{query}"
        source = "SELECT DATE '2030-01-01' AS day, 1.50::DECIMAL(9, 2) AS price, 'a' AS note"
        write(tmp_path, {"task.yaml": MODELS, "models/s/m.sql": model, "models/s/known.sql": source})
        return headrace("test", tmp_path, expect=expect).output

    return run


ROWS = [{"day": "2030-01-01", "n": 1, "tags": ["a"]}, {"day": "2030-01-02", "n": -2}]
PASSING = {
    "types from values": (
        "SELECT day + 1 AS day, n - 2 AS n, tags FROM raw.t WHERE n > 0",
        {"given": {"raw.t": ROWS}, "expect": [{"day": "2030-01-02", "n": -1, "tags": ["a"]}]},
    ),
    "types from a model": (
        "SELECT typeof(price) AS t, note FROM s.known",
        {"given": {"s.known": [{"price": 2}]}, "expect": [{"t": "DECIMAL(9,2)", "note": None}]},
    ),
    "no rows": ("FROM s.known", {"given": {"s.known": []}, "expect": []}),
    "an argument": (
        "SELECT n FROM raw.t WHERE day = CAST($day AS DATE)",
        {"given": {"raw.t": ROWS}, "args": {"day": "2030-01-02"}, "expect": [{"N": -2}]},
    ),
    "queries": (
        "SELECT n / 3 AS n FROM raw.t",
        {"given": {"raw.t": "SELECT 1 AS n"}, "expect": "SELECT 0.33333333333333 AS n"},
    ),
}


@pytest.mark.parametrize(("query", "test"), PASSING.values(), ids=PASSING)
def test_it_passes(tested, query, test):
    assert "1 passed, 0 failed" in tested(query, test, 0)


def test_a_models_own_rows_choose_its_incremental_query_and_its_dialect_is_translated(tested):
    test = {"given": {"s.m": [{"n": 7}]}, "expect": [{"n": 3.5}]}
    later = {"query": "SELECT SAFE_DIVIDE(n, 2) AS n FROM s.m"}
    assert "1 passed" in tested(
        "SELECT 1 AS n", test, 0, type="INCREMENTAL", dialect="bigquery", incremental=later
    )


@pytest.mark.parametrize(
    ("query", "expected", "lines"),
    [
        ("SELECT 1 AS n", [{"n": 1.4}], ["missing 1.4", "unexpected 1"]),
        ("SELECT 1 AS n FROM range(2)", [{"n": 1}], ["unexpected 1"]),
        (
            "SELECT 9007199254740993 AS n",
            [{"n": 9007199254740992}],
            ["missing 9007199254740992", "unexpected 9007199254740993"],
        ),
        ("SELECT '' AS n", [{"n": None}], ["missing NULL", "unexpected"]),
        ("SELECT 1 AS n", [], ["unexpected 1"]),
    ],
)
def test_the_rows_that_differ_are_printed(tested, query, expected, lines):
    head, _, *rows, _ = tested(query, {"expect": expected}, 1).splitlines()
    assert head.startswith("FAILED s.m 1 (")
    assert [" ".join(it.split()) for it in rows] == lines


@pytest.mark.parametrize(
    ("test", "code", "message"),
    [
        ({"expect": []}, 1, "give it rows under given"),
        ({"given": {"raw.t": ROWS}, "expect": [{"other": 1}]}, 1, "has no column other"),
        ({"given": {"raw.t": ROWS}, "expected": []}, 2, "m.sql:3: tests[0]"),
        ({"given": {"raw.t": [[1]]}, "expect": []}, 2, "expected a list of rows"),
    ],
)
def test_a_test_that_cannot_run_says_why(tested, test, code, message):
    assert message in tested("FROM raw.t", test, code)
