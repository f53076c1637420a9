"""Tasks that run when tables change."""

import pytest

from tests.operator.tables.site import by_day, copier, days
from tests.support.api import Refused
from tests.support.lake import plain_ducklake
from tests.support.manifests import REPOSITORY, config_map, python, table, task
from tests.support.waiting import dig, eventually

slow = pytest.mark.slow


def test_each_changed_partition_runs_once_and_a_failed_one_stays_until_it_is_mended(site):
    site.write((1, 1), (2, 2))
    site.api.create(copier(sql={"checks": {"conditions": ["n > 0"]}}))
    site.settled(runs=2)
    site.covered("copy", site.write((1, 1), (2, 2)))
    assert site.covered("copy", site.write((1, 1), (2, -1)))["failed"] == ["2030-01-02"]
    assert (site.runs(), site.rows("clean.copy")) == ([1, 2, 2], [(1, 1), (2, 2)])
    assert "1 partition (2030-01-02) that failed" in site.why("copy")
    assert "n > 0 fails for 1 row" in site.why("copy", "2030-01-02")
    assert dig(site.json("tables", "clean.copy"), "writers.0.failed") == ["2030-01-02"]
    assert site.covered("copy", site.write((2, 5)))["failed"] == []
    assert (site.runs(), site.rows("clean.copy")) == ([1, 2, 2, 2], [(1, 1), (2, 5)])


@slow
def test_a_day_waits_for_the_table_that_it_joins_and_a_window_runs_the_days_after_it(site):
    query = (
        "SELECT day, (SELECT sum(n) FROM raw.t WHERE day BETWEEN w.day - 1 AND w.day) * w.n AS n FROM"
        " raw.w AS w"
    )
    tables = [{"name": "raw.t", "window": "2d"}, {"name": "raw.w"}]
    action = by_day("clean.sums", f"{query} WHERE day = CAST($day AS DATE)")
    site.api.create(
        task(
            "sums",
            trigger={"tables": tables, "eachPartition": True},
            args={"day": "${partition}"},
            workflow={"actions": [action]},
        )
    )
    site.covered("sums", site.write((1, 1), (2, 2), (3, 3)))
    assert "The table raw.w does not exist yet" in site.why("sums")
    site.covered("sums", site.write((1, 10), (2, 10), name="raw.w"))
    assert "waits for raw.w" in site.why("sums", "2030-01-03")
    site.covered("sums", site.write((3, 10), name="raw.w"))
    site.covered("sums", site.write((1, 5)))
    assert (site.runs("sums"), site.rows("clean.sums")) == ([1, 2, 3, 1, 2], [(1, 50), (2, 70), (3, 50)])


@slow
def test_an_edit_rebuilds_newest_first_unless_it_is_kept_and_a_backfill_then_does(site):
    site.write((1, 1), (2, 2))
    site.api.create(copier())
    site.settled(runs=2)
    site.api.patch("laketasks", "copy", {"spec": copier(n="n  -- the same\n", maxRetries=1)["spec"]})
    site.settled()
    site.api.patch("laketasks", "copy", {"spec": copier(n="n * 10")["spec"]})
    site.settled(runs=4)
    site.api.patch("laketasks", "copy", {"spec": copier(n="n * 100", onDefinitionChange="KEEP")["spec"]})
    assert dig(site.settled(), "outdated.0.partitions") == ["2030-01-01..2030-01-02"]
    assert "an earlier definition wrote" in site.why("copy")
    site.api.headrace("backfill", "copy", "--partitions", "2030-01-02..2030-01-09", "--wait")
    assert (site.runs(), site.rows("clean.copy")) == ([1, 2, 2, 1, 2], [(1, 10), (2, 200)])
    assert "name it with --partition" in site.api.headrace("run", "copy", expect=2).stderr
    site.api.headrace("run", "copy", "--arg", "day=2030-01-01", "--wait", "--no-logs")
    site.api.until("laketasks", "copy", "status.changes.outdated", [])
    assert (
        "no partition in"
        in site.api.headrace("backfill", "copy", "--partitions", "2031-01-01", expect=1).stderr
    )


@pytest.mark.slow
def test_a_rollback_and_an_outside_writer_trigger_the_readers(site):
    good = dig(site.write((1, 1)), "actions.0.tables.wrote.0.version")
    site.write((2, 2))
    site.api.create(copier(entry={"pollInterval": "2s"}))
    site.settled(runs=2)
    site.api.headrace("rollback", "raw.t", "--to", good)
    site.settled(runs=3)
    with plain_ducklake(site.lake) as db:
        db.execute(f"INSERT INTO raw.t {days((3, 3))}")
    site.settled(runs=4)
    assert (site.runs(), site.rows("clean.copy")) == ([1, 2, 2, 3], [(1, 1), (3, 3)])
    versions = site.json("tables", "raw.t")["versions"]
    assert [(it["rows"], it.get("run", "")[:3]) for it in versions] == [
        (2, ""),
        (1, "rol"),
        (2, "run"),
        (1, "run"),
    ]
    assert "probe" not in site.api.headrace("list").stdout


@slow
def test_a_containers_declared_write_and_a_scripts_own_trigger_and_no_task_triggers_itself(site):
    site.write((1, 1))
    code = (
        "def main(given, context):\n    context.write_table('raw.t', context.sql('FROM raw.t LIMIT 1'),"
        " type='INCREMENTAL')"
    )
    site.api.create(config_map("code", {"main.py": code}))
    script = {"uri": "configmap://code/main.py", "connection": "headrace-sql"}
    site.api.create(task("again", trigger={"tables": [{"name": "raw.t"}]}, script=script))
    site.settled("again", runs=1)
    insert = "from types import SimpleNamespace as N; from tests.support.lake import plain_ducklake as p; "
    insert += f'p(N(connection={site.lake.connection!r})).execute("INSERT INTO raw.t {days((2, 2))}")'
    pod = {"env": [{"name": "PYTHONPATH", "value": str(REPOSITORY)}]}
    site.run(
        table("outside", container=python(insert) | {"writes": ["raw.t"]}, podTemplate=pod), name="outside"
    )
    site.settled("again", runs=2)
    versions = site.json("tables", "raw.t")["versions"]
    site.api.until("laketasks", "again", "status.changes.cursors.0.version", versions[0]["version"])
    assert [it["action"] for it in versions] == ["again", "outside", "again", "raw.t"]
    assert (len(site.runs("again")), site.settled("again")["queued"]) == (2, [])


@slow
def test_tasks_that_would_trigger_each_other_are_stalled_until_the_cycle_is_broken(site):
    site.api.create(copier("a", "clean.b"))
    site.api.create(copier("b", "clean.a"))
    for name, ring in (("a", "a -> b -> a"), ("b", "b -> a -> b")):
        site.api.until("laketasks", name, "status.message", lambda it, ring=ring: ring in it, 60)
    site.api.delete("laketasks", "b")
    site.api.until("laketasks", "a", "status.state", "ACTIVE")


@slow
def test_a_probe_that_fails_stalls_its_task_until_the_connection_is_mended(site):
    site.write((1, 1))
    secret = {"kind": "Secret", "metadata": {"name": "other"}, "stringData": {"engine": "bigquery"}}
    site.api.create(secret)
    site.api.create(copier(entry={"connection": "other"}))
    site.api.until("laketasks", "copy", "status.state", "ACTION_REQUIRED", 60)
    assert "needs a DuckLake or an Iceberg REST catalog" in site.why("copy")
    site.api.patch("secrets", "other", {"stringData": site.lake.connection | {"engine": "ducklake"}})
    site.settled(runs=1)
    site.covered("copy", site.write((2, 2)))  # two connections to one catalog are one lake
    assert site.rows("clean.copy") == [(1, 1), (2, 2)]


def test_two_runs_for_one_partition_take_turns_whatever_started_them(site):
    site.write((1, 1))
    trigger = {"tables": [{"name": "raw.t"}], "eachPartition": True, "overlap": "ALLOW"}
    site.api.create(
        task("copy", trigger=trigger, args={"day": "${partition}"}, container={"command": ["simulate"]})
    )
    first = dig(
        site.api.until("laketasks", "copy", "status.changes.active.0.created", True, 60),
        "status.changes.active.0.name",
    )
    same, other = (
        site.api.headrace("run", "copy", "--partition", f"2030-01-0{it}").stdout.strip() for it in (1, 2)
    )
    site.api.until("workflowinvocations", other, "status.state", "RUNNING")
    site.api.until(
        "workflowinvocations", same, "status.message", f"Waiting for {first}, which runs the same partition"
    )
    site.api.headrace("cancel", first)
    site.api.until("workflowinvocations", same, "status.state", "RUNNING")


@pytest.mark.parametrize("overlap", ["SKIP", "REPLACE"])
def test_an_overlap_that_would_drop_a_change_is_refused(api, overlap):
    with pytest.raises(Refused, match="would drop a change"):
        api.create(copier(overlap=overlap))


@slow
def test_the_loss_of_the_store_loses_and_repeats_no_trigger(site, operator, tmp_path):
    site.write((1, 1), (2, 2))
    site.api.create(copier())
    site.settled(runs=2)
    site.lake.schema = "raw"
    with operator.down():
        for pairs in ([(1, 1)], [(3, 3)]):
            site.lake.sql("t", "INCREMENTAL", days(*pairs), partitionBy="day", strategy="INSERT_OVERWRITE")
        operator.start(f"sqlite:///{tmp_path}/new.db")
        try:
            site.settled(runs=3)
            site.covered("copy", site.write((4, 4)))
            assert site.runs() == [1, 2, 3, 4]
            assert [it.get("run", "")[:3] for it in site.json("tables", "raw.t")["versions"]] == [
                "run",
                "",
                "",
                "run",
            ]
        finally:
            operator.kill()


@slow
def test_a_restored_task_covers_only_what_its_runs_since_the_backup_have_not(site):
    site.write((1, 1))
    site.api.create(copier())
    site.settled(runs=1)
    backup = site.api.headrace("backup").stdout
    site.covered("copy", site.write((2, 2)))
    eventually(lambda: all(it["status"].get("archived") for it in site.api.list("workflowinvocations")))
    site.api.delete("laketasks", "copy")
    eventually(lambda: not site.runs())
    site.write((3, 3))
    site.api.headrace("restore", "-", stdin=backup)
    site.settled(runs=2)
    assert (site.runs(), site.rows("clean.copy")) == ([1, 3], [(1, 1), (2, 2), (3, 3)])
