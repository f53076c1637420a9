"""A graph whose actions share commits, through the operator."""

import pytest

from tests.operator.tables.site import copier, days
from tests.operator.tables.test_runs import model, outcomes
from tests.support.manifests import table


@pytest.mark.slow
def test_failing_skipping_and_triggers_go_by_each_table_of_a_shared_commit(site):
    def run(name, n, **spec):
        actions = [
            table(
                f"raw.t{it}",
                "first",
                sql={"type": "TABLE", "query": days((1, n * (it == 5))), "partitionBy": "day"},
            )
            for it in range(8)
        ]
        bad = model("raw.bad", "SELECT error('no') AS n", "TABLE", "first", continueOnError=True)
        copies = [model(f"s.c{it}", f"FROM raw.t{it}") for it in (4, 5)]
        first = [
            model("raw.zero", "SELECT random() AS n"),
            model("raw.first", "SELECT 1 AS n", "TABLE", "zero"),
        ]
        return site.run(*first, *actions, bad, *copies, name=name, execution={"workers": 1}, **spec)

    by_name = {it["target"]["name"]: it for it in run("one", 1, skipUnchanged=True)["actions"]}
    assert [name for name, it in by_name.items() if it["state"] != "SUCCEEDED"] == ["bad"]
    assert not any(it.get("retryCount") or it.get("supersededAttempts") for it in by_name.values())
    wrote = [by_name[f"t{it}"]["tables"]["wrote"] for it in range(8)]
    assert [[it["name"] for it in each] for each in wrote] == [[f"raw.t{it}"] for it in range(8)]
    assert len({each[0]["version"] for each in wrote}) < 8
    for it in (4, 5):
        site.api.create(copier(f"copy{it}", f"raw.t{it}"))
        site.settled(f"copy{it}", runs=1)
    run("two", 2)
    site.settled("copy5", runs=2)
    assert (site.rows("clean.copy5"), site.runs("copy4")) == ([(1, 2)], [1])
    last = outcomes(run("three", 3, skipUnchanged=True))
    assert [name for name in ("t4", "t5", "c4", "c5") if last[name] == "UNCHANGED"] == ["t4", "c4"]
    assert site.rows("s.c5") == [(1, 3)]
