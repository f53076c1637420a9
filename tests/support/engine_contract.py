"""What every engine that holds real tables must do. `lake` has an empty schema of its own."""

import json

import pytest

from headrace.runners.plan import RunnerError

TEXT = "it's'); DROP TABLE t; -- ${x} \\ :y $z é"
FEED = "SELECT 1 AS id, '10' AS n UNION ALL SELECT 2, 'x' UNION ALL SELECT 3, NULL"


def test_a_table_is_replaced_and_may_read_itself(lake):
    lake.sql("t", "TABLE", "SELECT 1 AS a;\r\n-- done")
    result = lake.sql("t", "TABLE", "\ufeffSELECT a + 1 AS b FROM t")
    assert lake.table("t") == [(2,)]
    assert "CREATE OR REPLACE TABLE" in result.script


def test_an_incremental_table_is_created_then_appended_to_once_per_run(lake):
    for key in ("first", "first", "second", "second"):
        lake.sql("t", "INCREMENTAL", "SELECT 1 AS a", incremental={"query": "SELECT 2 AS a"}, run_key=key)
    assert lake.table("t") == [(1,), (2,)]


@pytest.mark.slow
def test_a_retry_does_not_repeat_a_pre_operation_that_clears_the_way(lake):
    lake.sql("t", "INCREMENTAL", "SELECT 1 AS a")
    for _ in range(2):
        lake.sql(
            "t", "INCREMENTAL", "SELECT 2 AS a", preOperations=["DELETE FROM t WHERE a = 2"], run_key="k"
        )
    assert lake.table("t") == [(1,), (2,)]


def test_a_unique_key_merges_within_the_filter(lake):
    lake.sql("t", "INCREMENTAL", "SELECT 1 AS id, 'old' AS v UNION ALL SELECT 2, 'old'")
    new = "SELECT 'new' AS v, id FROM UNNEST([1, 2, 3]) AS id"
    lake.sql("t", "INCREMENTAL", new, dialect="bigquery", uniqueKey=["id"], mergeFilter="existing.id > 1")
    assert lake.table("t") == [(1, "new"), (1, "old"), (2, "new"), (3, "new")]
    with pytest.raises(RunnerError, match=r"(?i)several|multiple"):
        lake.sql("t", "INCREMENTAL", "SELECT 2 AS id, 'a' AS v UNION ALL SELECT 2, 'b'", uniqueKey=["id"])


@pytest.mark.slow
def test_a_full_refresh_rebuilds_all_but_protected_tables(lake):
    lake.sql("t", "INCREMENTAL", "SELECT 1 AS a")
    lake.sql("t", "INCREMENTAL", "SELECT 2 AS a", full_refresh=True)
    lake.sql("t", "INCREMENTAL", "SELECT 3 AS a", full_refresh=True, protected=True)
    assert lake.table("t") == [(2,), (3,)]


@pytest.mark.slow
def test_each_policy_treats_changed_columns_its_own_way(lake):
    lake.sql("t", "INCREMENTAL", "SELECT 1 AS a, 1 AS b")
    wider, narrower = "SELECT 2 AS c, 2 AS B, 2 AS a", "SELECT 3 AS a, 3 AS c"
    for query, policy, message in [
        (wider, "FAIL", "adds c"),
        (narrower, "EXTEND", "lacks b"),
        (narrower, "IGNORE", "lacks b"),
        ("SELECT 1.5 AS a, 1 AS b", "IGNORE", "would be rounded"),
    ]:
        with pytest.raises(RunnerError, match=message):
            lake.sql("t", "INCREMENTAL", query, onSchemaChange=policy)
    lake.sql("t", "INCREMENTAL", wider)
    lake.sql("t", "INCREMENTAL", wider, onSchemaChange="EXTEND")
    assert lake.table("t") == [(1, 1, None), (2, 2, 2), (2, 2, None)]
    lake.sql("t", "INCREMENTAL", narrower, onSchemaChange="SYNCHRONIZE")
    assert lake.table("t") == [(1, None), (2, 2), (2, None), (3, 3)]


def test_an_assertion_fails_on_any_row_and_shows_a_few(lake):
    assert lake.sql("a", "ASSERTION", "SELECT 1 AS id WHERE 1 = 0").output == {"failingRows": 0}
    many = {"query": "SELECT id FROM UNNEST([7, 7, 7, 7, 7]) AS id", "dialect": "bigquery"}
    with pytest.raises(RunnerError, match=r'found 5 rows, such as {"id": 7}, {"id": 7}, {"id": 7}$'):
        lake.sql("a", "ASSERTION", **many)
    assert lake.sql("a", "ASSERTION", **many, warnOnly=True).output["failingRows"] == 5


def test_arguments_are_values_and_never_sql(lake):
    variables = {"text": TEXT, "n": 2, "day": "2030-01-02", "not-used": {"a": 1}}
    query = "SELECT @text AS text, @n + 1 AS n, '@n ${n}' AS plain, DATE '2030-01-03' > @day AS later"
    result = lake.sql("t", "TABLE", query, dialect="bigquery", variables=variables)
    assert lake.table("t") == [(TEXT, 3, "@n ${n}", True)]
    assert "DROP TABLE" not in result.script
    with pytest.raises(RunnerError, match="absent"):
        lake.sql("t", "TABLE", "SELECT @absent AS a", dialect="bigquery", variables=variables)


@pytest.mark.slow
def test_a_script_declares_branches_and_loops(lake):
    lake.sql("t", "TABLE", "SELECT 0 AS n")
    script = """
        DECLARE i, total INT64 DEFAULT (SELECT MAX(n) FROM t);
        WHILE i < @limit DO
          SET i = i + 1;
          IF i = 1 THEN CONTINUE;
          ELSEIF CASE WHEN i = 2 THEN TRUE END THEN SET total = total + 10;
          ELSE INSERT INTO t VALUES (total + i); END IF;
        END WHILE;
        ASSERT total = 10 AS 'the loop went wrong';
    """
    lake.sql("ops", "OPERATIONS", script, dialect="bigquery", variables={"limit": 3})
    assert lake.table("t") == [(0,), (13,)]
    with pytest.raises(RunnerError, match="n is both a variable and a column"):
        lake.sql("ops", "OPERATIONS", "DECLARE n DEFAULT 1; DELETE FROM t WHERE n = 1", dialect="bigquery")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("load", "ids"),
    [
        ({"replace": {}}, [1, 2, 3, None]),
        ({"append": {}}, [1, 2, 2, 3, None, None]),
        ({"maximum": {"column": "id"}}, [2, 3, None]),
        ({"unique": {"column": "id"}}, [1, 2, 3, None]),
    ],
)
def test_a_load_mode_chooses_rows_and_a_retry_doubles_none(lake, load, ids):
    lake.prepare("t", "FROM UNNEST([2, NULL]) AS id |> SELECT id", loadConfig=load)
    for _ in range(2):
        lake.prepare("t", "FROM UNNEST([1, 2, 3, NULL]) AS id |> SELECT id", loadConfig=load, run_key="k")
    assert lake.table("t") == [(id_,) for id_ in ids]


@pytest.mark.slow
def test_rejected_rows_go_to_the_error_table_and_expire(lake):
    lake.sql("feed", "TABLE", FEED)
    query = """FROM feed
        -- @@VALIDATION
        |> WHERE IF(n IS NOT NULL, TRUE, ERROR("n isn't there"))
        |> /* @@VALIDATION */ WHERE SAFE_CAST(n AS INT64) > 0 -- a number
        |> SET n = CAST(n AS INT64)"""
    with pytest.raises(RunnerError, match=r"n isn't there.*name an errorTable"):
        lake.prepare("t", query)
    errors = {"target": {"name": "errors"}, "retentionDays": 7}
    assert lake.prepare("t", query, errorTable=errors, run_key="one").output["rejectedRows"] == 2
    assert lake.table("t") == [(1, 10)]
    assert {reason: json.loads(record) for *_, reason, record in lake.table("errors")} == {
        "n isn't there": {"id": 3, "n": None},
        "not true: SAFE_CAST(n AS INT64) > 0": {"id": 2, "n": "x"},
    }
    age = "UPDATE errors SET rejected_at = rejected_at - INTERVAL {} DAY WHERE reason LIKE '{}%';"
    lake.sql("age", "OPERATIONS", age.format(8, "not") + age.format(6, "n is"))
    for _ in range(2):
        lake.prepare("t", query, errorTable=errors, run_key="two")
    assert sorted(row[2] for row in lake.table("errors")) == ["one", "two", "two"]
