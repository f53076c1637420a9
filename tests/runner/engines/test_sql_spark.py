"""The Spark engine, on a local Spark with real Iceberg and Delta tables."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path
from unittest import mock

import pytest

from headrace.dev.layout import CACHE
from headrace.pod.plan import RunnerError
from headrace.sql.connection import spark_properties
from tests.support.engine_contract import *  # noqa: F403
from tests.support.lake import Actions, request
from tests.support.write_contract import *  # noqa: F403

pytestmark = pytest.mark.slow

ICEBERG = "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0"
DELTA = "io.delta:delta-spark_4.1_2.13:4.4.1"
JDBC = "org.xerial:sqlite-jdbc:3.46.1.3"
ENVIRONMENT = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
LOCAL = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.jars.packages": f"{ICEBERG},{DELTA},{JDBC}",
    "spark.jars.ivySettings": str(Path(__file__).parents[2] / "support/ivysettings.xml"),
    "spark.jars.ivy": str(CACHE / "ivy"),
    "spark.sql.shuffle.partitions": "1",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.ui.enabled": "false",
}


def connection_to(format_, folder):
    if format_ == "delta":
        mapping = "spark.databricks.delta.properties.defaults.columnMapping.mode"  # lets it drop a column
        return {"engine": "spark", "format": "delta", "spark.sql.warehouse.dir": str(folder), mapping: "name"}
    catalog = {
        "type": "jdbc",
        "uri": f"jdbc:sqlite:{folder}/catalog",
        "jdbc.schema-version": "V1",
        "jdbc.busy_timeout": "30000",
        "warehouse": folder,
    }
    return {"engine": "spark"} | {f"catalog.{key}": str(value) for key, value in catalog.items()}


class SparkLake(Actions):
    def table(self, name):
        rows = self.spark.newSession().table(f"{self.schema}.{name}").collect()
        return sorted(map(tuple, rows), key=repr)

    def files(self, name):
        """Return the rows of each of a table's files, in their order there."""
        found = {}
        path = "_metadata.file_path" if "format" in self.connection else "_file"
        for *row, file in (
            self.spark.newSession().sql(f"SELECT *, {path} FROM {self.schema}.{name}").collect()
        ):
            found.setdefault(file, []).append(tuple(row))
        return list(found.values())


@pytest.fixture(scope="module", params=["iceberg", "delta"])
def shared_lake(request, tmp_path_factory):
    from pyspark.sql import SparkSession

    lake = SparkLake(connection_to(request.param, tmp_path_factory.mktemp("warehouse")))
    with mock.patch.dict(os.environ, ENVIRONMENT):
        lake.spark = SparkSession.builder.config(map=LOCAL | spark_properties(lake.connection)).getOrCreate()
    yield lake
    lake.spark.stop()


@pytest.fixture
def lake(shared_lake):
    shared_lake.schema = f"s{uuid.uuid4().hex}"
    return shared_lake


def test_a_view_and_a_table_may_take_each_others_place(lake):
    lake.sql("t", "TABLE", "SELECT 1 AS a")
    lake.sql("v", "TABLE", "SELECT 0 AS a")
    lake.sql("v", "VIEW", f"SELECT a FROM `p.{lake.schema}.t`", dialect="bigquery")
    lake.sql("t", "TABLE", "SELECT 2 AS a")
    assert lake.table("v") == [(2,)]
    lake.sql("v", "INCREMENTAL", "SELECT 3 AS a")
    assert lake.table("v") == [(3,)]


def test_safe_parsing_gives_null(lake):
    query = "SELECT CAST(SAFE.PARSE_DATE('%Y%m%d', d) AS STRING) AS d FROM UNNEST(['20300102', 'soon']) AS d"
    lake.sql("t", "TABLE", query, dialect="bigquery")
    assert lake.table("t") == [("2030-01-02",), (None,)]


def test_a_submitted_action_reads_the_iceberg_table_that_a_spark_task_wrote(tmp_path):
    connection = {"engine": "spark", "catalog.type": "hadoop", "catalog.warehouse": str(tmp_path)}
    options = [f"--conf={key}={value}" for key, value in (LOCAL | spark_properties(connection)).items()]

    def submit(code, *arguments):
        (tmp_path / "main.py").write_text(code)
        command = [Path(sys.executable).with_name("spark-submit"), *options, "main.py", *arguments]
        env = os.environ | ENVIRONMENT | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr[-3000:]

    submit(
        "from pyspark.sql import SparkSession\n"
        "SparkSession.builder.getOrCreate().range(5).writeTo('raw.numbers').using('iceberg').create()"
    )
    total = {"type": "TABLE", "query": "SELECT sum(id) AS total FROM raw.numbers WHERE id > :n"}
    shown = {"type": "ASSERTION", "warnOnly": True, "query": "SELECT * FROM total WHERE total = 7"}
    submit(
        "import json, sys; from headrace.sql.run import run\n"
        "*_, result = [run(it, json.loads(sys.argv[1])) for it in json.loads(sys.argv[2])]\n"
        "open('result', 'w').write(json.dumps([result.output['failingRows'], result.job_id]))",
        json.dumps(connection),
        json.dumps([request("total", total, variables={"n": 2}), request("shown", shown)]),
    )
    found, job_id = json.loads((tmp_path / "result").read_text())
    assert found == 1
    assert job_id.startswith("local-")


def test_a_query_prints_its_rows_in_order_and_hides_no_column(lake, capsys):
    result = lake.sql("q", "QUERY", "SELECT id, 1.50 AS price FROM range(5) ORDER BY id DESC", maxRows=2)
    assert result.output == {"rows": 2, "cut": True}
    assert capsys.readouterr().out == 'Columns: ["id", "price"]\nRow: [4, 1.50]\nRow: [3, 1.50]\n'
    with pytest.raises(RunnerError, match="same name"):
        lake.sql("q", "QUERY", "SELECT 1 AS n, 2 AS n")


def test_a_day_that_is_a_partition_is_replaced_without_a_merge(lake):
    action = {
        "partitionBy": "day",
        "replaceWhere": "day = CAST(:day AS DATE)",
        "variables": {"day": "2030-01-02"},
    }
    for n in (1, 2):
        result = lake.sql("t", "INCREMENTAL", f"SELECT CAST(:day AS DATE) AS day, {n} AS n", **action)
    assert ("REPLACE WHERE" in result.script, "MERGE" in result.script) == (True, False)
    assert [n for _, n in lake.table("t")] == [2]
