"""examples/lakehouse on the real flights and their weather. pandas says what its tables must hold."""

import hashlib
import json
import runpy

import pandas
import pytest

from headrace.dev import services
from tests.support.manifests import REPOSITORY, config_map, invocation, notebook, table, task
from tests.support.waiting import dig, eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(2400)]
EXAMPLE = REPOSITORY / "examples/lakehouse"
DAYS = range(6, 15)


class Story:
    """The example, with schemas and a folder of its own."""

    def __init__(self, api, lake, connection):
        self.api, self.connection, self.prefix = api, connection, api.namespace.replace("-", "_")
        self.script, self.folder = (
            runpy.run_path(str(EXAMPLE / "land.py")),
            lake.uri("raw").removeprefix("s3://lake/"),
        )
        self.files, self.landed = {"flights": {}, "weather": {}}, {"flights": 0, "weather": 0}
        text = api.kubectl("kustomize", EXAMPLE).stdout.replace(
            "s3://lake/lakehouse", f"s3://lake/{self.folder}"
        )
        for schema in ("bronze", "silver", "gold"):
            text = text.replace(f"{schema}.", f"{self.prefix}_{schema}.").replace(
                f"schema: {schema}", f"schema: {self.prefix}_{schema}"
            )
        api.kubectl("apply", "-f-", stdin=text.replace("headrace-iceberg", connection))
        api.kubectl("wait", "--for=condition=Ready", "pipeline/flights", "pipeline/weather")
        for name in ("silver", "gold"):
            api.patch("laketasks", name, {"spec": {"triggerSpec": {"historyLimit": 200}}})

    def land(self, kind, day, rows=None, *, is_good=True):
        rows = self.script["rows_of"](kind, day) if rows is None else rows
        self.script["land"](kind, day, rows, self.folder)
        self.landed[kind] += 1
        self.files[kind] |= {day: rows} if is_good else {}

    def json(self, *arguments):
        return json.loads(self.api.headrace(*arguments, "-ojson").stdout)

    def ask(self, query):
        return self.json("sql", query, f"--connection={self.connection}")

    def runs(self, name):
        runs = self.api.list("workflowinvocations", f"headrace.dev/task={name}")
        return {it["metadata"]["name"]: int(it["spec"]["cause"]["partition"][-2:]) for it in runs}

    def settle(self):
        """Wait until all is done, and return the days that silver and gold have run since the last call."""
        for kind, count in self.landed.items():
            selector = f"headrace.dev/pipeline={kind}"
            eventually(
                lambda s=selector, n=count: (
                    [it["status"].get("archived") for it in self.api.list("workflowinvocations", s)]
                    == [True] * n
                ),
                600,
            )
        for name in ("silver", "gold"):
            eventually(
                lambda name=name: self._is_idle(name),
                900,
                lambda name=name: str(self.api.get("laketasks", name)["status"]),
            )
        before, self.seen = getattr(self, "seen", {}), {it: self.runs(it) for it in ("silver", "gold")}
        return [
            sorted(day for run, day in runs.items() if run not in before.get(it, ()))
            for it, runs in self.seen.items()
        ]

    def _is_idle(self, name):
        heads = {it["name"]: it["version"] for it in self.json("tables")["tables"]}
        state = dig(self.api.get("laketasks", name), "status.changes")
        is_covered = (
            state
            and state["cursors"]
            and all(heads.get(it["name"], "") == it["version"] for it in state["cursors"])
        )
        return is_covered and not (state["queued"] or state["active"] or state["failed"])

    def check_rows(self):
        flights = pandas.concat(self.files["flights"].values())
        counts = self.ask(
            f"SELECT count(*) AS n FROM {self.prefix}_bronze.flights UNION ALL SELECT count(*) FROM"
            f" {self.prefix}_silver.flights"
        )
        assert sorted(it["n"] for it in counts) == [len(flights.drop_duplicates()), len(flights)]
        expected = []
        for day, weather in sorted(self.files["weather"].items()):
            for origin, hours in weather.groupby("origin"):
                own = flights[flights.origin == origin]
                week = own[own.day.between(f"2013-01-{max(day - 6, 0):02}", f"2013-01-{day:02}")]
                delays = (week[week.day == f"2013-01-{day:02}"].dep_delay.mean(), week.dep_delay.mean())
                expected.append(
                    (f"2013-01-{day:02}", origin, *map(pytest.approx, (float(hours.precip.sum()), *delays)))
                )
        assert [
            tuple(it.values()) for it in self.ask(f"FROM {self.prefix}_gold.delays ORDER BY day, origin")
        ] == expected


@pytest.mark.parametrize("connection", ["headrace-iceberg", "headrace-sql"])
def test_a_late_file_rebuilds_its_day_and_its_window_once_and_a_broken_one_is_never_seen(
    api, lake, connection
):
    api.create(services.iceberg_secret(api.namespace))
    api.create(services.sql_secret(api.namespace))
    story = Story(api, lake, connection)
    for day in DAYS:
        story.land("flights", day)
    assert story.settle() == [list(DAYS), []]
    for day in DAYS:
        story.land("weather", day)
    assert story.settle() == [[], list(DAYS)]
    story.check_rows()

    corrected = story.files["flights"][7].assign(dep_delay=lambda it: it.dep_delay + 10)
    story.land("flights", 7, corrected)
    assert story.settle() == [[7], list(range(7, 14))]
    story.land(
        "flights", 7, corrected[::-1]
    )  # the same rows, in a file that the pipeline takes for a new one
    assert story.settle() == [[], []]
    story.land("flights", 8, story.files["flights"][8].assign(distance=0), is_good=False)
    assert story.settle() == [[], []]
    assert "distance > 0 fails" in api.headrace("why", "flights").stdout
    story.check_rows()

    lineage = story.json("lineage", f"{story.prefix}_gold.delays")
    assert {it["uri"] for it in lineage["files"]} == {
        f"s3://lake/{story.folder}/{kind}/2013-01-{day:02}.csv" for kind in story.files for day in DAYS
    }
    column = story.json("lineage", f"{story.prefix}_gold.delays.delay_7d")
    assert f"{story.prefix}_bronze.flights.dep_delay" in [it["from"] for it in column["upstream"]]
    assert {it["to"] for it in column["files"]} == {f"{story.prefix}_bronze.flights"}


def test_spark_and_a_notebook_report_their_tables_and_trigger_a_reader(api, lake):
    api.create(services.iceberg_secret(api.namespace))
    schema = api.namespace.replace("-", "_")
    total = table(
        f"{schema}.total", sql={"type": "TABLE", "query": f"SELECT sum(n) AS n FROM {schema}.doubled"}
    )
    api.create(
        task(
            trigger={"tables": [{"name": f"{schema}.doubled"}]},
            workflow={"connection": "headrace-iceberg", "actions": [total]},
        )
    )
    code = f"""
from pyspark.sql import SparkSession
(spark := SparkSession.builder.getOrCreate()).sparkContext.setLogLevel("ERROR")
spark.table("{schema}.raw").selectExpr("n * 2 AS n").writeTo("{schema}.doubled").createOrReplace()
"""
    api.create(config_map("code", {"main.py": code}))
    book = json.dumps(notebook(f'context.write_table("{schema}.raw", {{"n": [1, 2]}})'))
    actions = [
        table("book", notebook={"contents": book}),
        table("double", "book", spark={"pythonScriptFile": "configmap://code/main.py"}),
    ]
    software = {"batch": {"executorsCount": 2, "maxExecutorsCount": 2}}
    api.create(invocation(*actions, connection="headrace-iceberg", infrastructureSpec=software))
    status = api.ended(seconds=400)
    assert [dig(it, "tables.wrote.0.name") for it in status["actions"]] == [
        f"{schema}.raw",
        f"{schema}.doubled",
    ], status
    assert api.latest_ended(seconds=120)["state"] == "SUCCEEDED"
    assert json.loads(
        api.headrace("sql", f"FROM {schema}.total", "--connection=headrace-iceberg", "-ojson").stdout
    ) == [{"n": 6}]
    edges = json.loads(api.headrace("lineage", f"{schema}.total", "-ojson").stdout)["upstream"]
    assert [(it["from"], it["action"]) for it in edges] == [
        (f"{schema}.doubled", f"{schema}.total"),
        (f"{schema}.raw", "double"),
    ]
    assert (
        dig(json.loads(api.headrace("tables", f"{schema}.doubled", "-ojson").stdout), "versions.0.run")
        == "run"
    )


def test_a_probes_long_answer_needs_no_right_to_write(api, lake):
    api.create(services.sql_secret(api.namespace))
    api.patch("secrets", "headrace-storage", {"data": {"HEADRACE_OUTPUT_URI": None}})
    name = f"{api.namespace.replace('-', '_')}.wide"
    query = "SELECT " + ", ".join(f"1 AS c{hashlib.sha256(bytes([it])).hexdigest()}" for it in range(200))
    api.create(invocation(table(name, sql={"type": "TABLE", "query": query})))
    assert "message" not in dig(api.ended(seconds=90), "actions.0")
    eventually(
        lambda: (
            len(
                json.loads(api.headrace("tables", name, "-ojson", expect=None).stdout or "{}").get(
                    "columns", []
                )
            )
            == 200
        ),
        90,
    )
