"""`headrace run --local`, with its real processes."""

import json
import os
import signal
import subprocess
from decimal import Decimal

import pytest

from tests.operator.tables.site import copier
from tests.support.api import HEADRACE
from tests.support.manifests import invocation, pipeline, step, table, task
from tests.support.projects import MODELS, Laptop, mixed
from tests.support.waiting import dig, eventually

pytestmark = pytest.mark.server  # no test here needs one, but each takes seconds
slow = pytest.mark.slow


def test_the_starter_runs_and_only_what_an_edit_changes_runs_again(laptop):
    laptop.headrace("init", "project")
    assert set(laptop.run().values()) == {"SUCCEEDED"}
    assert laptop.rows("SELECT sum(orders), sum(revenue) FROM gold.daily_sales") == [(6, Decimal("62.50"))]
    laptop.write({"models/gold/daily_sales.sql": "SELECT count(*) AS n FROM silver.orders"})
    laptop = Laptop(laptop.folder.rename(laptop.folder.with_name("moved")))
    laptop.run()
    assert "silver.orders SKIPPED unchanged" in laptop.said
    assert json.loads(laptop.headrace("sql", "--local", "FROM gold.daily_sales", "-ojson").stdout) == [
        {"n": 6}
    ]
    shown = json.loads(laptop.headrace("tables", "--local", "gold.daily_sales", "-ojson").stdout)
    assert [it["rows"] for it in shown["versions"] if it["version"]] == [1, 3]
    assert (
        "silver.orders <- bronze.orders" in laptop.headrace("lineage", "--local", "gold.daily_sales").stdout
    )


def test_scripts_notebooks_preparations_and_checks_share_the_lake(laptop):
    files, tables = mixed()
    laptop.write(files)
    states = laptop.run(expect=1)
    assert (states.pop("broken"), states.pop("after")) == ("FAILED", "UPSTREAM_FAILED")
    assert set(states.values()) == {"SUCCEEDED"}, laptop.said
    assert {name: [n for (n,) in laptop.rows(f"FROM {name}")] for name in tables} == tables
    assert "out.broken: models/out/broken.sql:2: checks: " in laptop.said


def test_errors_of_the_engine_and_of_python_name_the_users_file_and_line(laptop):
    manifest = task(
        workflow={"sqlFolder": "./models", "actions": [table("py", script={"uri": "./code/job.py"})]}
    )
    laptop.write(
        {
            "task.yaml": manifest,
            "code/job.py": "def main(given, context):\n    print('hello')\n    raise ValueError('no')\n",
            "models/s/column.sql": (
                "\ufeff/*\r\ntags: [a]\r\n*/\r\nSELECT 1 AS a,\r\n  missing\r\nFROM range(3)\r\n"
            ),
            "models/s/syntax.sql": "SELECT 1,\n2\nFORM x y z",
            "models/s/table.sql": "-- a note\nSELECT *\nFROM s.nowhere",
            "models/s/value.sql": "SELECT 1 AS a,\n  CAST('x' AS INT) AS b",
            "models/s/good.sql": "SELECT 1 AS n",
        }
    )
    assert laptop.run(expect=1)["good"] == "SUCCEEDED"
    for place in (
        "s/column.sql:5: ",
        "s/syntax.sql:3: ",
        "s/table.sql:3: ",
        "s/value.sql:2: ",
        "code/job.py:3: ValueError",
    ):
        assert place in laptop.said
    assert "py | hello" in laptop.said


def test_what_cannot_run_here_is_named_before_anything_starts(laptop):
    first = table("s.first", sql={"type": "TABLE", "query": "SELECT 1 AS n"})
    own = table("own", script={"uri": "./job.py", "image": "registry.example.com/it:1"})
    laptop.write({"run.yaml": invocation(first, table("box"), own), "job.py": ""})
    said = laptop.headrace("run", "--local", expect=2).stderr
    assert "box cannot run locally: a container needs a cluster" in said
    assert "own cannot run locally: it needs the image" in said
    assert "has no local lake" in laptop.headrace("tables", "--local", expect=2).stderr
    assert laptop.run("--select", "first") == {"first": "SUCCEEDED"}


def test_a_schema_suffix_leaves_production_alone_and_a_full_refresh_rebuilds(laptop):
    laptop.write(
        {
            "task.yaml": MODELS,
            "models/raw/t.sql": "SELECT 1 AS n",
            "models/gold/log.sql": "/* type: INCREMENTAL */ SELECT n, random() AS r FROM raw.t",
            "models/gold/top.sql": "SELECT sum(n) AS n FROM gold.log",
        }
    )
    laptop.run()
    laptop.run()
    laptop.write(
        {"models/gold/log.sql": "/* type: INCREMENTAL */ SELECT n * 10 AS n, 0.5::DOUBLE AS r FROM raw.t"}
    )
    assert list(laptop.run("-s", "log+", "--schema-suffix", "_try")) == ["log", "top"]
    assert laptop.rows("FROM gold.top, gold_try.top") == [(2, 10)]
    laptop.run("--full-refresh")
    assert laptop.rows("FROM gold.top") == [(10,)]


def test_a_file_goes_through_a_pipeline_and_its_changed_partitions_through_a_task(laptop):
    sql = {
        "type": "INCREMENTAL",
        "query": "FROM read_csv($file)",
        "partitionBy": "day",
        "strategy": "INSERT_OVERWRITE",
    }
    steps = [
        step("load", target={"schema": "raw", "name": "t"}, sql=sql),
        step("keep", script={"uri": "./keep.py"}, input={"file": "$( workflow.inputFile )"}),
    ]
    laptop.write(
        {
            "all.yaml": [
                pipeline(uri="s3://lake/in/", when=("filePath", "ends with", ".csv"), steps=steps),
                copier(),
            ],
            "keep.py": "def main(given, context):\n    body = context.read_file(given['file'])['body']\n"
            "    return context.write_file(body, 'copy.csv', 'PROCESSED')\n",
            "a.csv": "day,n\n2030-01-01,1\n2030-01-02,2\n",
            "b.txt": "",
        }
    )
    laptop.run("--file", "a.csv")
    assert len(json.loads(laptop.headrace("run", "--local", "-ojson").stdout)["items"]) == 2
    laptop.write({"a.csv": "day,n\n2030-01-01,1\n2030-01-02,5\n"})
    laptop.run("--file", "a.csv")
    assert (
        dig(json.loads(laptop.headrace("run", "--local", "-ojson").stdout), "spec.cause.partition")
        == "2030-01-02"
    )
    assert laptop.rows("SELECT day(day), n FROM clean.copy") == [(1, 1), (2, 5)]
    (copy,) = (laptop.folder / ".headrace/files").rglob("copy.csv")
    assert copy.read_text().endswith(",5\n")
    assert "would not trigger" in laptop.headrace("run", "--local", "--file", "b.txt", expect=1).stderr


def test_ctrl_c_stops_every_process_runs_finally_and_leaves_the_lake_whole(laptop):
    endless = "SELECT sum(hash(a.range + b.range) % 2) AS n FROM range(10000000) a, range(10000000) b"
    actions = [
        table("s.t", sql={"type": "TABLE", "query": endless}),
        table("py", script={"uri": "./wait.py"}),
    ]
    last = table("s.last", sql={"type": "TABLE", "query": "SELECT 1 AS n"})
    code = "import os, signal\ndef main(given, context):\n    print('pid', os.getpid())\n    signal.pause()\n"
    laptop.write({"run.yaml": invocation(*actions, **{"finally": [last]}), "wait.py": code})
    with subprocess.Popen(
        [HEADRACE, "run", "--local"], cwd=laptop.folder, stdout=subprocess.PIPE, text=True
    ) as command:
        pid = next(line for line in command.stdout if "| pid" in line).split()[-1]
        command.send_signal(signal.SIGINT)
        rest = command.stdout.read()
    assert (command.returncode, "s.t CANCELLED" in rest, "py CANCELLED" in rest) == (130, True, True), rest
    eventually(lambda: not os.path.exists(f"/proc/{pid}/cwd"))  # noqa: PTH110
    assert laptop.rows("SELECT table_name FROM duckdb_tables() WHERE database_name = 'lake'") == [("last",)]


def test_no_action_sees_the_session_of_the_one_before(laptop):
    setting = (
        "SET GLOBAL TimeZone = 'Asia/Tokyo'; CREATE TEMP TABLE left_over AS SELECT 1; SET VARIABLE v = 1"
    )
    query = (
        "SELECT current_setting('TimeZone') AS zone, getvariable('v')::INT AS v,"
        " count(*) AS n FROM duckdb_tables() WHERE temporary"
    )
    actions = [
        table("s.sets", sql={"type": "OPERATIONS", "query": setting}),
        table(
            "s.checked",
            "sets",
            sql={"type": "TABLE", "query": "SELECT 1 AS id", "checks": {"notNull": ["id"]}},
        ),
        table("s.looks", "checked", sql={"type": "TABLE", "query": query}),
    ]
    laptop.write({"run.yaml": invocation(*actions)})
    laptop.run()
    assert laptop.rows("FROM s.looks") == [("UTC", None, 0)]


@slow
def test_spark_runs_in_local_mode_with_a_package_of_the_project(laptop):
    code = """\
from pyspark.sql import SparkSession
from lib.numbers import double
print("sum", SparkSession.builder.getOrCreate().sparkContext.parallelize(range(4)).map(double).sum())
"""
    files = {"job.py": code, "lib/__init__.py": "", "lib/numbers.py": "def double(n):\n    return 2 * n\n"}
    laptop.write(files | {"task.yaml": task(spark={"pythonScriptFile": "./job.py", "fileUris": ["./lib"]})})
    assert "job | sum 12" in laptop.headrace("run", "--local").stdout


@slow
def test_a_folder_among_the_requirements_is_installed(laptop):
    code = "from tools.deep.it import N\ndef main(given, context):\n    print(N)\n"
    files = {"job.py": code, "tools/__init__.py": "", "tools/deep/it.py": "N = 42"}
    laptop.write(files | {"task.yaml": task(script={"uri": "./job.py", "requirements": ["./tools"]})})
    assert "job | 42" in laptop.headrace("run", "--local", env={"PIP_NO_INDEX": "1"}).stdout
