"""Users' images with Spark 3.5. Each kind of program gives the right rows, or fails with the remedy."""

import io
import json
import os
from collections import Counter
from dataclasses import replace
from unittest import mock

import pyarrow
import pytest
from pyarrow import parquet

from headrace.core.attempts.executors import refusal_in
from headrace.runners.report import Report, unpack
from tests.runner.test_sql_output import EVERY_TYPE, EVERY_TYPE_AS_CSV
from tests.support import old_spark
from tests.support.iceberg import IcebergLake, iceberg_server
from tests.support.manifests import config_map, notebook, task
from tests.support.old_spark import HADOOP_AWS
from tests.support.waiting import eventually, wall_clock

pytestmark = pytest.mark.slow

ICEBERG = [f"org.apache.iceberg:iceberg-{it}:1.10.0" for it in ("spark-runtime-3.5_2.12", "aws-bundle")]
TOTALS = """
import sys
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
print("ON", spark.version, spark._jvm.System.getProperty("java.specification.version"), sys.version_info[1])
rows = spark.read.csv(sys.argv[1] + "/in.csv", "city STRING, n INT").repartition(2)
shout = F.udf(lambda it: it.upper())
rows.groupBy(shout("city").alias("city")).agg(F.sum("n").alias("n")).write.parquet(sys.argv[1] + "/out")
"""


def files(s3, folder):
    keys = [it["path"] for it in s3.bucket().list(folder.removeprefix("s3://lake/")).collect()]
    return {key: bytes(s3.bucket().get(key).bytes()) for key in keys}


def event_log(folder):
    return {"spark.eventLog.enabled": "true", "spark.eventLog.dir": f"{folder}/events"}


def test_a_python_program_reads_and_writes_s3_and_keeps_an_event_log(api, node, old, ended, s3):
    folder, given = f"s3://lake/{api.namespace}", [(f"é{n % 7}", n) for n in range(1000)]
    s3.bucket().put(f"{api.namespace}/in.csv", "".join(f"{city},{n}\n" for city, n in given).encode())
    api.create(config_map("code", {"main.py": TOTALS}))
    software = node.software(image=old, packages=[HADOOP_AWS], properties=event_log(folder))
    spark = {"pythonScriptFile": "configmap://code/main.py", "infrastructureSpec": software}
    ended(task(spark=spark, args={"TASK_ARGS": folder}))
    parts = [it for key, it in files(s3, f"{folder}/out").items() if key.endswith(".parquet")]
    rows = [row for it in parts for row in parquet.read_table(io.BytesIO(it)).to_pylist()]
    wanted = sum((Counter({city.upper(): n}) for city, n in given), Counter())
    assert sorted((it["city"], it["n"]) for it in rows) == sorted(wanted.items())
    assert f"ON {old_spark.VERSION} 11 10" in node.drivers_file("log")
    assert any(b"SparkListenerExecutorAdded" in it for it in files(s3, f"{folder}/events").values())


def test_a_script_writes_the_csv_that_spark_4_writes(api, node, old, ended, s3):
    software = node.software(
        image=old, packages=[HADOOP_AWS], properties={"spark.sql.session.timeZone": "UTC"}
    )
    folder = f"s3://lake/{api.namespace}/out"
    spark = {"sqlScript": f"{EVERY_TYPE} WHERE ${{k}} = 'it\\'s'", "infrastructureSpec": software}
    ended(task(spark=spark, args={"k": "it's", "TASK_ARGS": f"--output_location={folder}"}))
    assert [it for key, it in files(s3, folder).items() if key.endswith(".csv")] == [EVERY_TYPE_AS_CSV]


@pytest.mark.parametrize("use", ["event log", "query"])
def test_without_the_connector_it_names_the_package_for_the_images_hadoop(api, node, old, ended, use):
    folder = f"s3://lake/{api.namespace}"
    software = node.software(image=old, properties=event_log(folder) if use == "event log" else {})
    spark = {"sqlScript": f"SELECT * FROM csv.`{folder}/in.csv`", "infrastructureSpec": software}
    message = ended(task(spark=spark), "FAILED")["message"]
    assert f"add {HADOOP_AWS} to containerImage.packages" in message
    assert ("spark.eventLog.enabled" in message) == (use == "event log")


@pytest.fixture
def lake(api, postgres, s3):
    with mock.patch.dict(os.environ, s3.env), iceberg_server(postgres) as uri:
        lake = IcebergLake(uri)
        api.create({"kind": "Secret", "metadata": {"name": "lake"}, "stringData": lake.connection})
        yield lake


def test_it_reports_the_iceberg_tables_that_it_reads_and_writes(api, node, old, ended, lake):
    lake.catalog.create_namespace(lake.schema)
    rows = pyarrow.table({"n": range(4)})
    lake.catalog.create_table((lake.schema, "raw"), rows.schema).append(rows)
    script = f"CREATE TABLE {lake.schema}.squares AS SELECT n * n AS square FROM {lake.schema}.raw"
    spark = {"sqlScript": script, "connection": "lake"}
    latest = ended(task(spark=spark | {"infrastructureSpec": node.software(image=old, packages=ICEBERG)}))
    assert lake.table("squares") == [(0,), (1,), (4,), (9,)]
    tables = unpack(Report.parse(node.drivers_file("termination")).details)
    assert [it["name"] for it in tables["reads"]] == [f"{lake.schema}.raw"]
    assert (tables["named"], tables.get("incomplete", False)) == ([f"{lake.schema}.squares"], False)
    # This Iceberg cannot name the run in its commit, so the index goes by when the commit was made.
    eventually(lambda: latest["name"] in api.headrace("tables", "-ojson").stdout, 120, node.logs)


@pytest.mark.parametrize(
    ("packages", "remedy"),
    [
        ([], "has no Iceberg; add org.apache.iceberg:iceberg-spark-runtime-3.5_2.12 and"),
        ([ICEBERG[0].replace("1.10.0", "1.12.0")], "needs Java 17, and the image has Java 11"),
        ([ICEBERG[0].replace("2.12", "2.13")], "use one for Scala 2.12"),
    ],
    ids=["none", "for a newer Java", "for another Scala"],
)
def test_the_wrong_iceberg_is_named(api, node, old, ended, tmp_path, packages, remedy):
    keys = {"engine": "spark", "catalog.type": "hadoop", "catalog.warehouse": str(tmp_path / "tables")}
    api.create({"kind": "Secret", "metadata": {"name": "lake"}, "stringData": keys})
    spark = {"sqlScript": "CREATE TABLE a.b AS SELECT 1 AS n", "connection": "lake"}
    software = node.software(image=old, packages=packages)
    assert remedy in ended(task(spark=spark | {"infrastructureSpec": software}), "FAILED")["message"]


def test_a_sql_action_is_refused_since_spark_3_would_compute_other_rows(api, node, old, ended):
    api.create({"kind": "Secret", "metadata": {"name": "lake"}, "stringData": {"engine": "spark"}})
    sql = {"type": "TABLE", "query": "SELECT CAST('x' AS INT) AS n", "connection": "lake"}
    action = {"target": {"name": "t"}, "sql": sql, "infrastructureSpec": node.software(image=old)}
    message = ended(task(workflow={"actions": [action]}), "FAILED")["message"]
    assert "needs Spark 4, and the image has 3.5; run it in the default image" in message


def test_keep_warm_is_refused_with_the_remedy(node, old, ended):
    spark = {"sqlScript": "SELECT 1", "infrastructureSpec": node.software(image=old)}
    message = ended(task(spark=spark, keepWarm="1m"), "FAILED")["message"]
    assert "the image has Spark 3.5, and keepWarm needs 4.1" in message
    assert "set spark.warm: false" in message


def test_a_notebook_needs_obstore_in_the_image_and_says_so_before_it_runs(api, node, old, ended, s3):
    cells = notebook(
        "from pyspark.sql import SparkSession",
        "print('sum', SparkSession.builder.getOrCreate().range(101).groupBy().sum().first()[0])",
    )
    book = {"contents": json.dumps(cells), "infrastructureSpec": node.software(image=old)}
    assert "install obstore in the image" in ended(task(notebook=book), "FAILED")["message"]
    api.delete("laketasks", "job")
    folders = [old_spark.installed(it) for it in ("obstore==0.8.2", "papermill==2.6.0", "ipykernel==6.30.1")]
    env = {"PYTHONPATH": os.pathsep.join(map(str, folders)), "JUPYTER_PATH": f"{folders[2]}/share/jupyter"}
    node.images[old] = replace(node.images[old], env=node.images[old].env | env)
    (kept,) = files(s3, ended(task(notebook=book))["executedNotebookUri"].rpartition("/")[0]).values()
    assert b"sum 5050" in kept


def test_its_log_names_a_quota_that_refuses_executors_as_spark_4s_does(api, node, old):
    api.create({"kind": "ResourceQuota", "metadata": {"name": "one"}, "spec": {"hard": {"pods": "1"}}})
    api.create(task(spark={"sqlScript": "SELECT 1", "infrastructureSpec": node.software(image=old)}))
    api.until("laketasks", "job", "status.executionStatus.latestJob.state", "RUNNING", 60)
    found = eventually(
        lambda: node.logs() and refusal_in(node.drivers_file("log"), wall_clock()), 300, node.logs
    )
    assert found.waiting.startswith("Spark's executors are refused: exceeded quota: one")
