"""The examples that no test of a feature runs."""

import subprocess
import sys

import pytest

from tests.support.manifests import REPOSITORY
from tests.support.waiting import dig


def test_the_container_says_hello(api):
    api.kubectl("apply", "-f", REPOSITORY / "examples/container.yaml")
    latest = api.latest_ended("hello", seconds=60)
    assert api.headrace("logs", "hello").stdout.startswith(f"Hello on {latest['createTime'][:2]}")


@pytest.mark.slow
def test_the_nightly_sql_counts_jfks_flights_by_month(api, lake):
    upload = "import demo; demo.upload_flights()"
    subprocess.run([sys.executable, "-B", "-c", upload], cwd=REPOSITORY / "examples/flights", check=True)
    api.kubectl("apply", "-f", REPOSITORY / "examples/nightly-sql.yaml")
    name = api.headrace("run", "nightly-sql", "--wait", "--no-logs").stdout.strip()
    folder = dig(api.get("workflowinvocations", name), "spec.args.TASK_ARGS").split(", ")[1]
    rows = [row for it in lake.files(folder) if it.endswith(".csv") for row in lake.read(it).decode().split()]
    flights = dict(row.split(",") for row in rows if row[0].isdigit())
    assert (len(flights), sum(map(int, flights.values()))) == (12, 111_279)


@pytest.mark.slow
def test_the_notebook_sums_on_spark(api, lake):
    api.kubectl("apply", "-f", REPOSITORY / "examples/notebook.yaml")
    latest = api.latest_ended("report", seconds=300)
    assert latest["state"] == "SUCCEEDED", latest
    assert b"The sum is 5050" in lake.read(latest["executedNotebookUri"])
