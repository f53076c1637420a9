"""What versions mean for a run: skipping, retries, races and freshness."""

import json

import pytest

from tests.support.lake import plain_ducklake
from tests.support.manifests import config_map, python, table, task
from tests.support.waiting import dig, eventually

slow = pytest.mark.slow
YEARLY = {"schedule": "0 0 1 1 *"}


def model(name, query, type_="TABLE", *needs, **fields):
    return table(name, *needs, sql={"type": type_, "query": query}, **fields)


def outcomes(status):
    return {it["target"]["name"]: it.get("whyRun", it.get("skipReason")) for it in status["actions"]}


def test_only_the_actions_whose_definition_arguments_or_tables_have_changed_run(site):
    def run(name, source="SELECT CAST($n AS INT) AS n", **args):
        return site.run(
            model("s.a", source),
            model("s.b", "SELECT n % 2 AS n FROM s.a"),
            model("s.c", "FROM s.b"),
            model("s.clock", "SELECT today() AS day"),
            table(
                "after",
                container=python("pass"),
                **{"if": "$( actions.c.isSuccess && actions.c.output.write == 'REPLACE' )"},
            ),
            name=name,
            args={"n": "1", "unused": name} | args,
            skipUnchanged=True,
        )

    run("first")
    second = run("second")
    assert outcomes(second) == dict.fromkeys("abc", "UNCHANGED") | {
        "clock": "it uses today, whose effect may differ each time",
        "after": None,
    }
    assert "are as first left them" in site.why("second", "c")
    third = outcomes(run("third", n="3"))
    assert [third[it] for it in "abc"] == [
        "its arguments are not those of first",
        "s.a has changed since first",
        "UNCHANGED",
    ]
    with plain_ducklake(site.lake) as db:
        db.execute("DELETE FROM s.c")
    found = outcomes(run("fourth", "SELECT 3 AS n"))
    assert [found[it] for it in "abc"] == [
        "its definition has changed since third",
        "UNCHANGED",
        "s.c has changed since first",
    ]
    assert site.lake.rows("FROM s.c") == [(1,)]
    assert "It had to run, since s.c has changed" in site.why("fourth", "c")


def staged(stage="SELECT CAST($day AS INT) AS day"):
    gate = table(
        "gate",
        "stage",
        "log",
        container={"command": ["sh", "-c", 'test "$TASK_ok" = yes -o -n "$open"']},
        podTemplate={"envFrom": [{"configMapRef": {"name": "gate", "optional": True}}]},
    )
    log = model("s.log", "SELECT CAST($day AS INT) AS day", "INCREMENTAL")
    actions = [
        model("s.stage", stage),
        log,
        gate,
        model("s.published", "FROM s.stage", "INCREMENTAL", "gate"),
    ]
    return task(trigger=YEARLY, workflow={"actions": actions})


def run_day(site, day, ok):
    arguments = ("--arg", f"day={day}", "--arg", f"ok={ok}", "--wait", "--no-logs")
    return site.api.headrace("run", "job", *arguments, expect=int(ok != "yes")).stdout.strip()


def test_a_retry_writes_an_overwritten_staging_table_again_and_repeats_no_append(site):
    site.api.create(staged())
    failed = run_day(site, 1, "no")
    later = run_day(site, 2, "yes")
    site.api.create(config_map("gate", {"open": "yes"}))
    retry = site.api.headrace("retry", failed, "--wait", "--no-logs").stdout.strip()
    assert site.lake.rows("FROM s.published") == site.lake.rows("FROM s.log") == [(1,), (2,)]
    assert f"{later} has since changed what it wrote to s.stage" in site.why(retry, "stage")


@slow
def test_a_retry_appends_again_once_its_rows_are_gone_and_says_that_the_task_has_changed(site):
    site.api.create(staged())
    failed = run_day(site, 1, "no")
    site.api.patch("laketasks", "job", {"spec": staged("SELECT CAST($day AS INT) * 10 AS day")["spec"]})
    with plain_ducklake(site.lake) as db:
        db.execute("DELETE FROM s.log")
    assert (
        "`headrace retry --latest` takes"
        in site.api.headrace("retry", failed, "--wait", "--no-logs", expect=1).stderr
    )
    site.api.create(config_map("gate", {"open": "yes"}))
    status = json.loads(
        site.api.headrace("retry", failed, "--latest", "--wait", "--no-logs", "-ojson").stdout
    )["status"]
    assert [bool(it.get("resumedFrom")) for it in status["actions"]] == [False, True, False, False]
    assert (site.lake.rows("FROM s.published"), site.lake.rows("FROM s.log")) == ([(10,)], [(1,)])


@slow
def test_a_run_fails_if_a_script_read_a_table_that_an_action_in_no_order_with_it_wrote_later(site):
    site.run(model("s.t", "SELECT 1 AS n"))
    site.api.create(config_map("code", {"main.py": "def main(given, context):\n    context.sql('FROM s.t')"}))
    reader = table("reader", script={"uri": "configmap://code/main.py"})
    options = {"connection": "headrace-sql", "invocationConfig": {"concurrentActionsLimit": 1}}
    status = site.run(reader, model("s.t", "SELECT 2 AS n"), name="raced", state="FAILED", **options)
    assert status["message"].startswith("reader: It read s.t before s.t wrote it")
    assert "Name s.t in its dependsOn" in site.why("raced")
    site.run(reader, model("s.t", "SELECT 3 AS n", "TABLE", "reader"), **options)


def test_a_stale_table_alerts_once_and_the_same_rows_again_make_nothing_fresh(site, hook, operator):
    def apply(time, limit):
        action = model("s.t", f"SELECT {time} AS seen", freshness=limit, freshnessColumn="seen")
        webhooks = [{"url": f"http://127.0.0.1:{hook.server_port}/stale"}]
        site.api.kubectl(
            "apply",
            "-f-",
            stdin=task(
                trigger=YEARLY, workflow={"actions": [action]}, notificationsConfig={"webhooks": webhooks}
            ),
        )

    apply("DATE '2020-01-01'", "36500d")
    site.api.headrace("run", "job", "--wait", "--no-logs")
    assert dig(site.json("tables"), "tables.0.freshness.isStale") is False
    apply("DATE '2020-01-01'", "26h")
    message = "s.t is stale: its latest seen is 2020-01-01T00:00:00Z, which is over 26h ago"
    site.api.until("laketasks", "job", "status.alert.message", message)
    assert eventually(lambda: hook.posts.get("/stale"))[0]["message"] == message
    assert message in site.why("table/s.t") and message in site.why("job")
    assert operator.metric("headrace_watched_tables", state="stale") == 1
    apply("now()", "26h")
    site.api.headrace("run", "job", "--wait", "--no-logs")
    site.api.until("laketasks", "job", "status.alert", None)
    assert operator.metric("headrace_alerts_total", kind="Stale") == 1
    site.api.delete("laketasks", "job")
    eventually(lambda: site.json("tables", "s.t")["hasWriter"] is False)


def test_lineage_follows_tables_and_columns_in_both_directions(site):
    site.run(
        model("s.a", "SELECT 1 AS id, 2 AS price, 3 AS amount"),
        model("s.b", "SELECT * FROM a"),
        model(
            "gold.c",
            "WITH x AS (SELECT id, price * amount AS total FROM s.b) SELECT id,"
            " sum(total) AS total FROM x GROUP BY id",
        ),
    )

    def edges(name, way):
        return [(it["from"], it["to"]) for it in site.json("lineage", name)[way]]

    assert edges("s.b", "upstream") + edges("s.b", "downstream") == [("s.a", "s.b"), ("s.b", "gold.c")]
    assert [it for it, _ in edges("gold.c.total", "upstream")] == [
        "s.b.amount",
        "s.b.price",
        "s.a.amount",
        "s.a.price",
    ]
    assert edges("s.a.price", "downstream") == [("s.a.price", "s.b.price"), ("s.b.price", "gold.c.total")]
    assert "s.b <- s.a" in site.api.headrace("lineage", "gold.c").stdout
    assert "has no column" in site.api.headrace("lineage", "s.a.colour", expect=2).stderr
    assert "no run has used" in site.api.headrace("tables", "s.none", expect=2).stderr
