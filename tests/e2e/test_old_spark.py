"""An image of a user's kind, laid out as Apache's of Spark 3.5 are, with real executors."""

import base64
import csv
import io
import shutil

import pytest

from headrace.dev import stack
from headrace.dev.images import Buildah
from headrace.dev.shell import run
from headrace.dev.tools import tool
from tests.e2e.test_spark import TWO, succeeded
from tests.support import old_spark
from tests.support.manifests import config_map, task

pytestmark = pytest.mark.slow

IMAGE = f"localhost/tests/spark:{old_spark.VERSION}"
SETTINGS = ("PATH=/opt/python/bin:/usr/bin:/bin", "JAVA_HOME=/opt/java", "SPARK_HOME=/opt/spark")
TOTALS = """
import sys
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
print("ON", spark.version, spark._jvm.System.getProperty("javax.net.ssl.trustStore"))
rows = spark.read.csv(sys.argv[1], "city STRING, n INT").repartition(4)
rows.groupBy(F.udf(lambda it: it.upper())("city")).sum().write.csv(sys.argv[2])
"""


def connector_jars(folder):
    """Resolve hadoop-aws as `packages` would, which the local cluster's pods cannot."""
    ivy = next(old_spark.spark_home().glob("jars/ivy-*.jar"))
    wanted = ("-dependency", *old_spark.HADOOP_AWS.split(":"), "-confs", "default")
    run("java", "-jar", ivy, "-warn", *wanted, "-retrieve", f"{folder}/[artifact]-[revision].[ext]")


@pytest.fixture(scope="module")
def image(local_cluster, tmp_path_factory):
    if stack.running().name != "embedded":
        pytest.skip("builds its image with buildah")
    builder, folder = Buildah(), tmp_path_factory.mktemp("image")
    if not builder.has(IMAGE):
        parts = {"python": tool("python3.10").parents[1], "java": old_spark.java_home()}
        unused = shutil.ignore_patterns("jmods", "src.zip", "include", "man", "*.a", "terminfo")
        for name, source in (parts | {"spark": old_spark.spark_home()}).items():
            shutil.copytree(source, folder / name, symlinks=True, ignore=unused)
        connector_jars(folder / "spark/jars")
        builder.assemble(IMAGE, folder, "/opt", *(f"--env={it}" for it in SETTINGS), base=builder.debian())
    return stack.running().load(IMAGE)


def test_it_reads_and_writes_s3_keeps_its_event_log_and_takes_the_charts_trust_store(api, lake, image):
    store = "/etc/ssl/certs/java/cacerts"
    authorities = base64.b64encode((old_spark.java_home() / "lib/security/cacerts").read_bytes()).decode()
    api.create(config_map("company", {}) | {"binaryData": {"store": authorities}})
    template = {"volumes": [{"name": "ca", "configMap": {"name": "company"}}]}
    template["volumeMounts"] = [{"name": "ca", "mountPath": store, "subPath": "store"}]
    given = lake.put("in.csv", "".join(f"{'ab'[n % 2]},{n}\n" for n in range(100)))
    spark = {"pythonScriptFile": lake.put("main.py", TOTALS)}
    spark["infrastructureSpec"] = TWO | {"containerImage": {"image": image}}
    api.create(task(spark=spark, podTemplate=template, args={"TASK_ARGS": f"{given},{lake.uri('out')}"}))
    log = succeeded(api)[1]
    text = b"".join(lake.read(it) for it in lake.files(lake.uri("out")) if it.endswith(".csv")).decode()
    assert sorted(csv.reader(io.StringIO(text))) == [["A", "2450"], ["B", "2500"]]
    assert f"ON {old_spark.VERSION} {store}" in log
    assert "Registered executor" in log
    assert any(api.names("jobs")[0] in key for key in lake.files("s3://lake/spark-events"))


def test_an_image_without_python_is_named(api, lake):
    image = stack.running().load(Buildah().debian())
    api.create(
        task(spark={"sqlScript": "SELECT 1", "infrastructureSpec": {"containerImage": {"image": image}}})
    )
    assert api.latest_ended(seconds=200)["message"].startswith("The image has no python3")
