"""Actions that share an application each report their own tables, in a real Iceberg REST catalog."""

import json

import pytest

from tests.runner.engines.test_sql_spark import ICEBERG
from tests.support.iceberg import IcebergLake, iceberg_server
from tests.support.waiting import eventually
from tests.support.warm_spark import warm_spark

pytestmark = pytest.mark.slow

# The image has the AWS SDK's modules. Here the bundle that Iceberg publishes is simpler to name.
PACKAGES = f"{ICEBERG},org.apache.iceberg:iceberg-aws-bundle:1.12.0"


@pytest.fixture(scope="module")
def lake(postgres, lake_servers, tmp_path_factory):
    with iceberg_server(postgres) as uri:
        lake = IcebergLake(uri)
        properties = {"spark.jars.packages": PACKAGES}
        with warm_spark(
            tmp_path_factory.mktemp("w"), connection=lake.connection, properties=properties
        ) as it:
            lake.warm = it
            yield lake


def tracked(name):
    return {"tracking": {"by": {"invocation": name}}}


def test_two_programs_at_once_report_their_own_tables_and_name_their_own_run(lake, tmp_path):
    for name in ("a", "b"):
        lake.sql(f"raw_{name}", "TABLE", "SELECT 1 AS n")
    code = """
spark.table("shop.raw_{0}").writeTo("shop.{0}").create()
print("written")
os.system("until [ -e {1}/go ]; do sleep 0.1; done")
"""
    attempts = {
        it: lake.warm.python(code.format(it, tmp_path), connection="lake", **tracked(it)) for it in "ab"
    }
    eventually(lambda: all("written" in it.log or it.code for it in attempts.values()), 300, lake.warm.log)
    (tmp_path / "go").touch()
    for name, attempt in attempts.items():
        tables = attempt.tables()
        assert ([it["name"] for it in tables["reads"]], tables["named"]) == (
            [f"shop.raw_{name}"],
            [f"shop.{name}"],
        )
        assert not tables.get("incomplete")
        assert json.loads(lake.load(name).current_snapshot().summary["headrace-by"]) == {"invocation": name}
        assert lake.table(name) == [(1,)]


def test_a_changed_connection_starts_spark_again_and_a_sql_action_runs_there(lake):
    before = lake.warm.python("result(1)", connection="lake").succeeded().report.job_id
    for key, value in {"engine": "spark", "catalog.type": "rest", "schema": "shop"}.items():
        (lake.warm.root / "connection" / key).write_text(value)
    sql = {"type": "INCREMENTAL", "query": "SELECT 5 AS n", "connection": "lake"}
    for _ in range(2):
        assert lake.warm.start(sql=sql).succeeded().report.job_id not in (None, before)
    assert lake.table("job") == [(5,), (5,)]
    failed = lake.warm.start(sql=sql | {"query": "SELECT nothing"}).wait()
    assert failed.report.error.count("UNRESOLVED_COLUMN") == 1
    assert "keepWarm" not in failed.report.error
