"""Spark in pods whose address is IPv6. ::1 stands in for it."""

import json
import socket

import pytest

from tests.support.manifests import config_map, notebook, task


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


pytestmark = [pytest.mark.slow, pytest.mark.skipif(not has_ipv6(), reason="loopback has no IPv6 address")]

# It passes rows through Python on the executors, a shuffle, and a result that the driver has to fetch.
SUMS = """
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
groups = spark.range(0, 100, 1, 2).groupBy(F.udf(lambda it: it % 2, "int")("id")).sum()
rows = sorted(map(tuple, groups.collect()))
assert rows == [(0, 2450), (1, 2500)], rows
assert spark.conf.get("spark.driver.host") == "[::1]"
"""
UI_ANSWERS = """
import json, urllib.request
port = spark.sparkContext.uiWebUrl.rpartition(":")[2]
url = f"http://127.0.0.1:{port}/api/v1/applications/{spark.sparkContext.applicationId}/executors"
hosts = [it["hostPort"].rpartition(":")[0] for it in json.load(urllib.request.urlopen(url))]
assert hosts == ["[::1]"] * 2, hosts
key = "java.net.preferIPv6Addresses"
in_executor = spark.sql(f"SELECT reflect('java.lang.System', 'getProperty', '{key}') FROM range(1)").first()
assert in_executor[0] == spark._jvm.System.getProperty(key) == "true"
"""
FETCHED = {"spark.task.maxDirectResultSize": "1"}


@pytest.fixture(autouse=True)
def _on_ipv6(node):
    node.address = "::1"


@pytest.mark.parametrize("version", ["4.1", "3.5"])
def test_a_driver_and_its_executor_find_each_other_and_the_ui_is_on_loopback(
    api, node, ended, request, version
):
    image = {"image": request.getfixturevalue("old")} if version == "3.5" else {}
    api.create(config_map("code", {"main.py": SUMS + UI_ANSWERS}))
    software = node.software(properties=FETCHED, **image)
    ended(task(spark={"pythonScriptFile": "configmap://code/main.py", "infrastructureSpec": software}))


@pytest.mark.parametrize("kept", [{}, {"keepWarm": "1m"}], ids=["own", "warm"])
def test_a_notebook_gets_executors(node, ended, kept):
    book = {"contents": json.dumps(notebook(SUMS)), "infrastructureSpec": node.software(properties=FETCHED)}
    ended(task(notebook=book, **kept))
