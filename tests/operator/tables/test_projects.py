"""Projects in a cluster: `apply`, a run's options, `retry --from`, and the same results as on a laptop."""

import json

import pytest

from tests.operator.tables.site import copier
from tests.operator.tables.test_runs import YEARLY, model
from tests.support.manifests import python, table, task
from tests.support.projects import Laptop, mixed, states_of, write

slow = pytest.mark.slow
SHOP = task("shop", trigger=YEARLY, workflow={"sqlFolder": "./models"})


def run(site, *arguments, expect=0):
    return json.loads(site.api.headrace(*arguments, "--wait", "--no-logs", "-ojson", expect=expect).stdout)[
        "status"
    ]


def test_a_project_gives_the_same_states_and_tables_on_a_laptop_and_in_a_cluster(site, tmp_path):
    files, tables = mixed(with_notebook=False)
    laptop = Laptop(write(tmp_path / "project", files))
    site.api.headrace("apply", laptop.folder)
    for _ in range(2):  # the second run skips what is unchanged
        status = run(site, "run", "shop", expect=1)
        assert states_of(status) == laptop.run(expect=1), [
            it.get("failureReason") for it in status["actions"]
        ]
        assert status["message"].startswith("out.broken: models/out/broken.sql:2: checks: ")
        for name, rows in tables.items():
            assert site.lake.rows(f"FROM {name}") == laptop.rows(f"FROM {name}") == [(it,) for it in rows]


def test_apply_shows_what_changes_refuses_a_lost_table_and_prunes_only_unused_code(api, tmp_path):
    def code():
        return [it["metadata"]["name"] for it in api.list("configmaps", "headrace.dev/code-of")]

    files = {
        "models/s/a.sql": "FROM './a.csv'",
        "models/s/b.sql": "FROM s.a",
        "models/s/c.sql": "SELECT 1",
        "a.csv": "n\n1",
    }
    write(tmp_path, files | {"task.yaml": SHOP})
    assert "LakeTask/shop: new\n  builds s.a, s.c, s.b" in api.headrace("apply", tmp_path, "--dry-run").stdout
    assert api.list("laketasks") == code() == []
    api.headrace("apply", tmp_path)
    assert "LakeTask/shop: unchanged" in api.headrace("apply", tmp_path).stdout
    (first,) = code()
    api.headrace("run", "shop")  # no node runs its pods
    write(tmp_path, {"a.csv": "n\n2", "models/s/c.sql": "-- the same\nSELECT 1"})
    assert "LakeTask/shop: changed\n  rebuilds s.a, s.b\n" in api.headrace("apply", tmp_path).stdout
    (second,) = set(code()) - {first}
    write(tmp_path, {"a.csv": "n\n3"})
    assert f"ConfigMap/{second}: deleted" in api.headrace("apply", tmp_path).stdout
    assert first in code()
    (tmp_path / "models/s/a.sql").unlink()
    assert (
        "s.a would lose its writer, and s.b in LakeTask/shop"
        in api.headrace("apply", tmp_path, expect=2).stderr
    )
    assert len(api.get("laketasks", "shop")["spec"]["workflow"]["actions"]) == 3


@slow
def test_apply_counts_the_partitions_that_an_edit_rebuilds_and_a_trial_leaves_them_alone(site, tmp_path):
    site.write((1, 1), (2, 2))
    folder = write(tmp_path / "project", {"task.yaml": copier()})
    assert "runs 2 partitions" in site.api.headrace("apply", folder).stdout
    site.settled(runs=2)
    write(folder, {"task.yaml": copier(n="n * 10", onDefinitionChange="KEEP")})
    assert "marks as outdated 2 partitions" in site.api.headrace("apply", folder).stdout
    run(site, "run", "copy", "--partition=2030-01-01", "--schema-suffix=_try")
    assert (site.rows("clean_try.copy"), site.rows("clean.copy")) == ([(1, 10)], [(1, 1), (2, 2)])
    assert site.settled()["outdated"][0]["partitions"] == ["2030-01-01..2030-01-02"]
    assert "matches no action" in site.api.headrace("run", "copy", "--partition=1", "-sx", expect=2).stderr


def test_retry_from_runs_an_action_and_its_dependents_again_but_repeats_no_append(site):
    actions = [
        model("s.a", "SELECT 1 AS n"),
        model("s.b", "SELECT n, random() AS r FROM s.a"),
        table("after", "b", container=python("pass")),
        model("s.log", "FROM s.a", "INCREMENTAL"),
    ]
    site.run(*actions, name="first", skipUnchanged=True)
    before = site.lake.rows("FROM s.b")
    status = run(site, "retry", "first", "--from", "b")
    assert [it.get("resumedFrom") for it in status["actions"]] == ["first", None, None, "first"]
    assert site.lake.rows("FROM s.b") != before
    assert "did you mean log?" in site.api.headrace("retry", "first", "--from", "logg", expect=2).stderr
    assert "s.log a second time" in run(site, "retry", "first", "--from", "a", expect=1)["message"]
    assert site.lake.rows("FROM s.log") == [(1,)]
