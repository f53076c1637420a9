"""`keepWarm` with a real driver and real executors."""

import json

import pytest

from headrace.dev import services
from tests.e2e.test_one_lake import ICEBERG, counted_on_the_host
from tests.e2e.test_spark import TWO, running_executors
from tests.support.archives import wheel
from tests.support.manifests import config_map, notebook, table, task
from tests.support.waiting import dig, eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

POOLS = "headrace.dev/pool"
LOAD = """
import os, sys
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
@F.udf
def word():
    import greeting, helper
    return greeting.WORD + helper.MARK
spark.range(100).groupBy((F.col("id") % 10).alias("n")).count().withColumn("word", word()).writeTo(
    os.environ["SCHEMA"] + ".raw").createOrReplace()
print("loaded", sys.argv[1:])
"""
HANGS = """
import os
from pyspark.sql import SparkSession, functions as F
hang = F.udf(lambda: os.system("touch /tmp/busy; until [ -e /tmp/go ]; do sleep 0.2; done"))
SparkSession.builder.getOrCreate().range(1, numPartitions=1).select(hang()).collect()
"""


def run_again(api):
    api.headrace("run", "job", "--wait")
    return api.ended(api.latest_ended()["name"])


def test_programs_sql_and_notebooks_share_one_application_across_runs(api, lake):
    schema = api.namespace.replace("-", "_")
    api.create(services.iceberg_secret(api.namespace))
    api.create(config_map("code", {"load.py": LOAD, "helper.py": "MARK = '!'"}))
    cells = notebook(
        "from pyspark.sql import SparkSession",
        f"assert SparkSession.builder.getOrCreate().table('{schema}.raw').first().word == 'hi!'",
    )
    total = {"sqlScript": f"SELECT sum(count) AS n FROM {schema}.raw"}
    actions = [
        table("schema", spark={"sqlScript": f"CREATE NAMESPACE IF NOT EXISTS {schema}"}),
        table(
            "load",
            "schema",
            spark={
                "pythonScriptFile": "configmap://code/load.py",
                "fileUris": ["configmap://code/helper.py"],
            },
        ),
        table("total", "load", spark=total),
        table("book", "load", notebook={"contents": json.dumps(cells)}),
    ]
    software = {"pythonPackages": [lake.put(*wheel("greeting", "WORD = 'hi'"))]}
    software["properties"] = {"spark.dynamicAllocation.executorIdleTimeout": "10s"}
    workflow = {
        "actions": actions,
        "connection": ICEBERG,
        "infrastructureSpec": TWO | {"containerImage": software},
    }
    env = {"env": [{"name": "SCHEMA", "value": schema}]}
    api.create(task(keepWarm="10m", workflow=workflow, podTemplate=env, args={"k": "v"}))
    first = api.ended(api.latest_ended(seconds=600)["name"])
    assert first["state"] == "SUCCEEDED", api.headrace("logs", "job").stdout[-5000:]
    second = run_again(api)
    assert len({it["engineJobId"] for it in first["actions"] + second["actions"]}) == 1
    assert len({it["jobId"] for it in first["actions"] + second["actions"]}) == 8
    assert counted_on_the_host(f"{schema}.raw") == [10]
    assert f"{schema}.raw" in [it["name"] for it in second["wroteTables"]]
    log = api.headrace("logs", "job", "total").stdout
    assert ("|100|" in log, "loaded" in log) == (True, False)
    assert len(api.list("jobs", POOLS)) == 1
    eventually(lambda: len(running_executors(api)) == 1, 120)
    api.patch("laketasks", "job", {"spec": {"keepWarm": "9m"}})
    eventually(lambda: not (api.list("pods", POOLS) or running_executors(api)), 90)


def test_a_timeout_stops_one_action_and_a_dead_driver_loses_an_attempt(api, lake):
    hangs = {"pythonScriptFile": lake.put("hangs.py", HANGS)}
    actions = [
        table("first", spark={"sqlScript": "SELECT count(*) FROM range(9)"}),
        table("short", "first", spark=hangs, timeout="20s", continueOnError=True),
        table("long", "first", spark=hangs, retry={"maxRetries": 1}),
    ]
    api.create(task(keepWarm="10m", workflow={"actions": actions, "infrastructureSpec": TWO}))
    name = api.until("laketasks", "job", "status.executionStatus.latestJob.name")["status"][
        "executionStatus"
    ]["latestJob"]["name"]
    status = api.until("workflowinvocations", name, "status.actions.1.state", "FAILED", 400)["status"]
    assert dig(status, "actions.1.failureReason").startswith("Timed out after 20s")
    assert (dig(status, "actions.2.state"), dig(status, "actions.2.disruptionCount") or 0) == ("RUNNING", 0)
    (driver,) = api.names("pods", POOLS)
    old = {it["metadata"]["name"] for it in running_executors(api)}
    api.kubectl("exec", driver, "--", "sh", "-c", "kill -KILL $(pgrep -x java)")
    api.until("workflowinvocations", name, "status.actions.2.supersededAttempts.0.outcome", "Disrupted", 60)

    def release_new_executors():
        for new in {it["metadata"]["name"] for it in running_executors(api)} - old:
            api.kubectl("exec", new, "--", "touch", "/tmp/go", expect=None)
        return dig(api.get("workflowinvocations", name), "status.state") == "SUCCEEDED"

    eventually(release_new_executors, 400)
