"""Spark SQL's --output_location, on a local Spark. Python's own readers judge the files."""

import csv
import json
import os
from unittest import mock

import pytest

from headrace.runners.sql_output import OutputFolder
from tests.runner.engines.test_sql_spark import ENVIRONMENT, LOCAL

pytestmark = pytest.mark.slow

TEXTS = [" a ", 'say "hi"', '"', "c:\\d\\", '\\"', "a,b", "1\n2", "1\r\n2", "1\r2", "#x", "\tt", "é\0日", " "]
EVERY_TYPE = """SELECT 'a,"b"' AS text, true AS flag, 1.50 AS exact, 1e21 AS large, double('NaN') AS odd,
  DATE'2030-01-02' AS day, TIMESTAMP'2030-01-02 03:04:05.000006' AS at, TIMESTAMP_NTZ'2030-01-02' AS local,
  INTERVAL 2 DAYS AS span, X'00FF1a' AS bytes, X'' AS empty, NULL AS nothing, 0.00000001 AS tiny
  FROM range(0, 1, 1, 1)"""
EVERY_TYPE_AS_CSV = (
    b"text,flag,exact,large,odd,day,at,local,span,bytes,empty,nothing,tiny\r\n"
    b'"a,""b""",true,1.50,1.0E21,NaN,2030-01-02,2030-01-02T03:04:05.000006Z,2030-01-02T00:00:00.000000,'
    b"INTERVAL '2' DAY,[00 FF 1A],[],,1E-8\r\n"
)


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    with mock.patch.dict(os.environ, ENVIRONMENT):
        session = SparkSession.builder.config(map=LOCAL | {"spark.sql.session.timeZone": "UTC"}).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def write(spark, tmp_path):
    def run(query, format_="csv", owner="task", **arguments):
        OutputFolder(spark, str(tmp_path), owner).replace(spark.sql(query, args=arguments), format_)

    return run


def content(folder):
    return b"".join(it.read_bytes() for it in sorted(folder.glob("part-*")))


def records(folder):
    return list(csv.reader(content(folder).decode().splitlines(keepends=True), strict=True))


def test_csv_keeps_text_as_it_is(write, tmp_path):
    write('SELECT explode(:texts) AS ` a "b"`, 1 AS n', texts=TEXTS)
    assert records(tmp_path) == [[' a "b"', "n"], *([text, "1"] for text in TEXTS)]


def test_csv_is_rfc_4180_and_tells_null_from_empty_text(write, tmp_path):
    write("""SELECT 'a"b' AS q, '' AS empty, CAST(NULL AS STRING) AS nothing""")
    assert content(tmp_path) == b'q,empty,nothing\r\n"a""b","",\r\n'


def test_csv_has_one_spelling_for_each_type(write, tmp_path):
    write(EVERY_TYPE)
    assert content(tmp_path) == EVERY_TYPE_AS_CSV


def test_csv_keeps_a_row_whose_only_column_is_null(write, tmp_path):
    write("SELECT explode(array('a', NULL, 'b')) AS v")
    assert records(tmp_path) == [["v"], ["a"], [""], ["b"]]


def test_each_csv_file_has_the_header_even_without_rows(write, tmp_path):
    write("SELECT id FROM range(0, 6, 1, 3) WHERE id > 2")
    assert content(tmp_path).split() == [b"id", b"id", b"3", b"id", b"4", b"5"]
    assert {it.suffix for it in tmp_path.glob("part-*")} == {".csv"}


def test_times_keep_their_microseconds_and_json_its_nulls(write, tmp_path):
    time = "2030-01-02T03:04:05.123456"
    query = f"SELECT TIMESTAMP'{time}' AS at, TIMESTAMP_NTZ'{time}' AS local, CAST(NULL AS INT) AS n"
    write(query)
    assert records(tmp_path)[1] == [f"{time}Z", time, ""]
    write(query, "json")
    assert json.loads(content(tmp_path)) == {"at": f"{time}Z", "local": time, "n": None}


def test_a_query_that_fails_leaves_the_earlier_result(write, tmp_path):
    write("SELECT 1 AS n")
    before = set(tmp_path.iterdir())
    with pytest.raises(Exception, match="oops"):
        write("SELECT IF(id = 2, raise_error('oops'), id) AS n FROM range(3)")
    assert (set(tmp_path.iterdir()), records(tmp_path)) == (before, [["n"], ["1"]])


def test_a_result_replaces_the_one_that_it_reads(write, tmp_path):
    write("SELECT 1 AS n", "parquet")
    write(f"SELECT n + 1 AS n FROM parquet.`{tmp_path}`")
    assert records(tmp_path) == [["n"], ["2"]]
    assert (tmp_path / "_SUCCESS").exists()


def test_files_of_another_job_or_task_are_refused_and_kept(spark, write, tmp_path):
    spark.sql("SELECT 7").write.mode("append").csv(str(tmp_path))
    with pytest.raises(ValueError, match="did not write, such as part-"):
        write("SELECT 1 AS n")
    assert records(tmp_path) == [["7"]]
    next(tmp_path.glob("part-*")).unlink()
    write("SELECT 2 AS n", owner="other")
    with pytest.raises(ValueError, match="did not write"):
        write("SELECT 1 AS n")
    assert records(tmp_path) == [["n"], ["2"]]
