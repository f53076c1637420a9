"""Ready SQL actions share a commit on this machine too, and each still ends as it would have alone."""

import json
import signal
import subprocess
from contextlib import contextmanager

import duckdb
import psutil
import pytest

from tests.support.api import HEADRACE
from tests.support.manifests import invocation, table
from tests.support.projects import MODELS
from tests.support.waiting import eventually

pytestmark = pytest.mark.server  # no test here needs one, but each takes seconds
ENDLESS = "SELECT sum(hash(a.range + b.range) % 2) AS n FROM range(10000000) a, range(10000000) b"


def appending(name, query="SELECT 1 AS n", **fields):
    return table(f"s.{name}", sql={"type": "INCREMENTAL", "query": query}, **fields)


def tables(laptop):
    return [it for (it,) in laptop.rows("SELECT table_name FROM duckdb_tables() WHERE schema_name = 's'")]


def test_each_layer_is_one_commit_and_has_the_rows_that_duckdb_computes(laptop):
    queries = {f"a{it}": f"SELECT range AS id, range * {it} AS n FROM range(50)" for it in range(4)}
    queries |= {
        f"b{it}": f"SELECT id, x.n + y.n AS n FROM s.a{it} x JOIN s.a{it + 1} y USING (id)" for it in range(3)
    }
    laptop.write({"task.yaml": MODELS} | {f"models/s/{name}.sql": it for name, it in queries.items()})
    assert set(laptop.run().values()) == {"SUCCEEDED"}
    plain = duckdb.connect().execute("CREATE SCHEMA s")
    for name, query in queries.items():
        expected = plain.execute(f"CREATE TABLE s.{name} AS {query}; FROM s.{name}").fetchall()
        assert laptop.rows(f"FROM s.{name}") == sorted(expected, key=repr)
    assert laptop.rows("SELECT count(*) FROM lake.snapshots() WHERE author = 'headrace'") == [(2,)]

    laptop.write({"models/s/a0.sql": "SELECT 0::BIGINT AS id, 7::BIGINT AS n"})
    assert [name for name, state in laptop.run().items() if state == "SUCCEEDED"] == ["a0", "b0"]
    assert laptop.rows("FROM s.b0") == [(0, 7)]


def test_a_failing_action_fails_alone_and_the_others_append_once(laptop):
    checked = table("s.d", sql={"type": "TABLE", "query": "SELECT 1 AS n", "checks": {"minRows": 2}})
    finds = table("s.f", sql={"type": "ASSERTION", "query": "SELECT 'the culprit' AS it"})
    actions = [appending("a"), appending("b", "SELECT error('no')::INT AS n"), appending("c"), checked]
    laptop.write({"run.yaml": invocation(*actions, appending("e"), finds)})
    for runs in (1, 2):
        states = laptop.run(expect=1)
        assert sorted(name for name, it in states.items() if it == "FAILED") == ["b", "d", "f"]
        assert tables(laptop) == ["a", "c", "e"]
        assert laptop.rows("FROM s.a UNION ALL FROM s.c UNION ALL FROM s.e") == [(1,)] * 3 * runs
    assert "minRows 2 fails" in laptop.said and "the culprit" in laptop.said


@contextmanager
def held_up(laptop):
    """Give the command once a quick action has written its file, and waits for an endless one."""
    laptop.write({"run.yaml": invocation(appending("a"), appending("b", ENDLESS))})
    argv = [HEADRACE, "run", "--local"]
    with subprocess.Popen(argv, cwd=laptop.folder, stdout=subprocess.PIPE, text=True) as command:
        try:
            eventually(lambda: list(laptop.folder.glob(".headrace/data/s/a/*.parquet")), 60)
            yield command
        finally:
            command.send_signal(signal.SIGINT)
            command.stdout.read()


def test_ctrl_c_commits_none_of_them(laptop):
    with held_up(laptop) as command:
        command.send_signal(signal.SIGINT)
        said = command.stdout.read()
        assert (command.wait(), "s.a CANCELLED" in said, "s.b CANCELLED" in said) == (130, True, True), said
    assert tables(laptop) == []


def test_an_action_survives_the_death_of_the_process_that_it_shared(laptop):
    with held_up(laptop) as command:
        (resident,) = psutil.Process(command.pid).children()
        resident.kill()
        assert "s.a SUCCEEDED" in next(it for it in command.stdout if "s.a " in it and "RUNNING" not in it)
    assert laptop.rows("FROM s.a") == [(1,)]


@pytest.mark.slow
def test_a_timeout_counts_only_an_actions_own_statements(laptop):
    actions = [appending(name, ENDLESS if name == "b" else "SELECT 1 AS n", timeout="1m") for name in "abc"]
    laptop.write({"run.yaml": invocation(*actions)})
    status = json.loads(laptop.headrace("run", "--local", "-ojson", expect=1).stdout)["status"]
    assert [it.get("failureReason") for it in status["actions"]] == [None, "Timed out after 1m", None]
    assert laptop.rows("FROM s.a UNION ALL FROM s.c") == [(1,), (1,)]
