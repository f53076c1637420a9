"""A real worker that keeps its DuckLake attached, and commits several actions at once."""

import random
import threading
import uuid
from contextlib import closing, contextmanager, suppress

import psutil
import psycopg
import pytest

from headrace.api.progress import Outcome
from tests.support.lake import plain_ducklake
from tests.support.random_writes import random_write
from tests.support.versions_contract import probed, reported
from tests.support.waiting import eventually
from tests.support.worker_pool import worker_pool

ONE, ENDLESS = "SELECT 1 AS n", "SELECT sum(hash(range) % 2) AS n FROM range(1000000000000)"


@pytest.fixture(scope="module")
def shared_pool(shared_lake, tmp_path_factory):
    with worker_pool(tmp_path_factory.mktemp("pool"), shared_lake.connection) as pool:
        yield pool


@pytest.fixture
def pool(shared_pool, lake):
    shared_pool.schema = lake.schema
    shared_pool.warm_up()
    return shared_pool


def catalog(lake):
    return psycopg.connect(lake.connection["catalog"], autocommit=True)


def in_one_commit(pool, actions):
    """Return the results of the actions that this function gives. A busy machine may divide a first try."""

    def attempt():
        pool.warm_up()
        done = pool.run(*actions())
        return all(it.leases == 1 for it in done) and done

    return eventually(attempt, 120)


def test_each_action_of_a_commit_has_its_own_log_output_and_version(pool, lake):
    lake.sql("source", "TABLE", "FROM range(5) AS t(n)")
    a, b, view, failing, passing = in_one_commit(
        pool,
        lambda: [
            pool.action("a", "FROM source WHERE n < $most", given={"most": 2}, checks={"notNull": ["n"]}),
            pool.action("b", "FROM source WHERE n < $most", given={"most": 3}),
            pool.action("v", "FROM source", "VIEW"),
            pool.action("failing", "FROM source WHERE n = 4", "ASSERTION"),
            pool.action("passing", "FROM source WHERE n = 5", "ASSERTION"),
        ],
    )
    assert (lake.table("a"), lake.table("b")) == ([(0,), (1,)], [(0,), (1,), (2,)])
    assert a.version == b.version == view.version
    for name, done, rows in (("a", a, 2), ("b", b, 3), ("v", view, None)):
        (write,) = done.tables.writes
        assert (write.name, write.rows, write.by.action) == (f"{lake.schema}.{name}", rows, name)
        assert f'"{name}"' in done.log and "Found" not in done.log
        assert probed(lake, name).moves[-1].by.action == name
    assert [it.name for it in b.tables.reads] == [f"{lake.schema}.source"] and '"a"' not in b.log
    assert (failing.outcome, failing.output) == ("Failed", {"failingRows": 1})
    assert 'Found: {"n": 4}' in failing.log
    assert (passing.outcome, passing.output, passing.tables.writes) == ("Succeeded", {"failingRows": 0}, [])


def test_history_and_rollback_concern_one_table_of_a_shared_commit(pool, lake):
    first, _ = in_one_commit(pool, lambda: [pool.action(it, ONE) for it in "ab"])
    a, b = pool.run(pool.action("a", "SELECT 2 AS n"), pool.action("b", ONE))
    assert [(it.tables.writes[0].parent, it.tables.writes[0].changed) for it in (a, b)] == [
        (first.version, True),
        (first.version, False),
    ]
    assert [it.changed for it in probed(lake, "b", first.version).moves] == [False]
    body = {"table": f"{lake.schema}.a", "to": first.version}
    assert [it.name for it in reported(lake, "a", body, kind="rollback").writes] == [f"{lake.schema}.a"]
    assert (lake.table("a"), probed(lake, "b", b.version).moves) == ([(1,)], [])


def test_a_failing_action_fails_alone_and_the_others_write_once(pool, lake):
    before, bad, after = pool.run(
        pool.action("before", ONE, "INCREMENTAL"),
        pool.action("bad", ONE, checks={"conditions": ["n > 1"]}),
        pool.action("after", ONE, "INCREMENTAL"),
    )
    assert bad.cause.startswith("checks: condition n > 1 fails for 1 row") and 'Found: {"n": 1}' in bad.log
    assert [(it.output, "Found" in it.log) for it in (before, after)] == [({"write": "REPLACE"}, False)] * 2
    assert (lake.table("before"), lake.table("after"), probed(lake, "bad").kind) == ([(1,)], [(1,)], "ABSENT")


def test_two_writers_of_a_table_and_its_reader_get_commits_of_their_own(pool, lake):
    lake.sql("t", "TABLE", "SELECT 0 AS n")
    one, reader, other = pool.run(
        pool.action("t", ONE, "INCREMENTAL"),
        pool.action("copy", "FROM t"),
        pool.action("t", ONE, "INCREMENTAL"),
    )
    assert len({one.version, other.version}) == 2 and lake.table("t") == [(0,), (1,), (1,)]
    (read,) = reader.tables.reads
    assert lake.table("copy") == lake.rows(f"FROM {lake.schema}.t AT (VERSION => {read.version})")


def test_nothing_of_one_action_reaches_the_next(pool, lake):
    pool.run(pool.action("a", ONE))
    child = pool.child()
    _, peeking = pool.run(
        pool.action("a", ONE, checks={"notNull": ["n"]}), pool.action("b", "SELECT n FROM headrace_incoming")
    )
    assert "headrace_incoming does not exist" in peeking.cause and child != pool.child()
    leaves = (
        "SET VARIABLE v = 1; CREATE TEMP TABLE t AS SELECT 1; SET GLOBAL default_order = 'DESC';"
        " CREATE SECRET left_over (TYPE http, BEARER_TOKEN 'x'); ATTACH ':memory:' AS other"
    )
    for statement in leaves.split(";"):
        assert pool.run(pool.action("leaves", statement, "OPERATIONS"))[0].outcome == "Succeeded"
    finds = """
        SELECT 'variable' FROM duckdb_variables()
        UNION ALL SELECT 'table' FROM duckdb_tables() WHERE temporary
        UNION ALL SELECT 'setting' WHERE current_setting('default_order') LIKE 'DESC%'
        UNION ALL SELECT 'secret' FROM duckdb_secrets() WHERE name = 'left_over'
        UNION ALL SELECT 'database' FROM duckdb_databases() WHERE database_name = 'other'
    """
    (found,) = pool.run(pool.action("finds", finds, "ASSERTION"))
    assert found.outcome == "Succeeded", found.log


def test_a_kept_connection_holds_nothing_and_survives_being_cut(pool, lake):
    pool.run(pool.action("a", ONE))
    child, others = (
        pool.child(),
        "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()",
    )
    with catalog(lake) as db:
        assert not db.execute(
            f"SELECT query FROM {others} AND xact_start IS NOT NULL AND usename <> ''"
        ).fetchall()
        assert db.execute(f"SELECT pg_terminate_backend(pid, 10000) FROM {others}").fetchall()
    lake.reader = None
    lake.sql("a", "TABLE", "SELECT 2 AS n")
    assert pool.run(pool.action("b", "FROM a"))[0].leases == 1
    assert (lake.table("b"), pool.child()) == ([(2,)], child)


@pytest.mark.slow
def test_a_kept_connection_sees_a_file_that_was_replaced(pool, lake):
    file = f"s3://lake/{uuid.uuid4().hex}.parquet"
    for n in range(3):
        lake.rows(f"COPY (SELECT {n} AS n) TO '{file}'")
        pool.run(pool.action("a", f"FROM '{file}'"))
        assert lake.table("a") == [(n,)]


@pytest.mark.slow
def test_a_kept_connection_notices_that_its_catalog_was_made_anew(lake_servers, tmp_path):
    lake = lake_servers()
    with worker_pool(tmp_path, lake.connection) as pool:
        pool.run(pool.action("a", ONE))
        pool.run(pool.action("check", "FROM a WHERE false", "ASSERTION"))
        with catalog(lake) as db:
            db.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        lake.sql("a", "TABLE", "SELECT 'new' AS other, 2 AS n")
        pool.run(pool.action("b", "FROM a"))
    assert lake.table("b") == [("new", 2)]


@pytest.mark.slow
@pytest.mark.parametrize("is_stopped_early", [False, True])
def test_a_slow_action_keeps_no_other_waiting_and_stops_alone(pool, lake, is_stopped_early):
    before, slow, after = pool.submit(
        pool.action("before", ONE, "INCREMENTAL"),
        pool.action("slow", ENDLESS),
        pool.action("after", ONE, "INCREMENTAL"),
    )
    eventually(lambda: pool.work(slow).leases())
    if not is_stopped_early:
        assert pool.done(before).outcome == "Succeeded"
        eventually(lambda: pool.work(slow).leases() and not pool.work(slow).leases()[0][1].is_shared)
    pool.stop(slow)
    assert [pool.done(it).outcome for it in (before, after)] == ["Succeeded"] * 2
    eventually(lambda: not pool.work(slow).leases())
    assert (lake.table("before"), lake.table("after"), probed(lake, "slow").kind) == (
        [(1,)],
        [(1,)],
        "ABSENT",
    )


@contextmanager
def commits_held(lake):
    """PostgreSQL gets each COMMIT, and finishes it only afterwards. Gives a function that waits for one."""
    with catalog(lake) as db:
        db.execute(
            "CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS"
            " 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';"
            " DROP TRIGGER IF EXISTS hold ON ducklake_snapshot;"
            " CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON"
            " ducklake_snapshot INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold();"
            " SELECT pg_advisory_lock(1)"
        )
        waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted"
        yield lambda: eventually(lambda: db.execute(waiting).fetchall(), 60)


@pytest.mark.slow
def test_a_retry_waits_for_the_commit_that_a_killed_worker_had_sent(lake_servers, tmp_path):
    lake = lake_servers()
    for name in "ab":
        lake.sql(name, "TABLE", "SELECT 0 AS n")
    with worker_pool(tmp_path, lake.connection) as pool, catalog(lake) as db:
        actions = [pool.action(it, ONE, "INCREMENTAL") for it in "ab"]
        with commits_held(lake) as await_commit:
            names = pool.submit(*actions)
            await_commit()
            assert not any(pool.work(it).ending for it in names)
            pool.child().kill()
            eventually(lambda: pool.work(names[0]).leases_given > 1, 60)
            # It either waits for that commit, or has missed its mark and is held up in a commit of its own.
            eventually(lambda: is_retry_held_up(db), 60)
        done = [pool.done(it) for it in names]
    assert [it.output for it in done] == [{"write": "APPEND", "alreadyWritten": True}] * 2
    assert [[write.name for write in it.tables.writes] for it in done] == [["shop.a"], ["shop.b"]]
    assert [lake.table(it) for it in "ab"] == [[(0,), (1,)]] * 2


def is_retry_held_up(db):
    return db.execute(
        "SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND objid <> 1"
        " AND xact_start < now() - interval '2 seconds'"
    ).fetchall()


@pytest.mark.slow
def test_running_out_of_memory_together_fails_nobody(lake_servers, tmp_path):
    lake = lake_servers()
    with worker_pool(tmp_path, lake.connection) as pool:
        quick, hungry = pool.submit(pool.action("quick", ONE), pool.action("hungry", ENDLESS))
        eventually(lambda: pool.work(hungry).leases())
        pool.kill_worker(Outcome.OUT_OF_MEMORY)
        assert [(pool.work(it).ending, pool.work(it).shares) for it in (quick, hungry)] == [(None, False)] * 2
        pool.stop(hungry)
        pool.start_worker()
        assert pool.done(quick).outcome == "Succeeded"


@pytest.mark.parametrize(
    ("seed", "rounds"), [(0, 2), *(pytest.param(seed, 12, marks=pytest.mark.slow) for seed in (1, 2))]
)
def test_shared_commits_and_kills_leave_the_rows_that_lists_have(pool, lake, seed, rounds):
    chance, tables = random.Random(seed), {f"t{it}": [] for it in range(4)}
    with closing(plain_ducklake(lake)) as reader:
        for _ in range(rounds):
            actions = []
            for name in tables:
                body, tables[name] = random_write(chance, tables[name])
                actions.append(pool.action(name, body.pop("query"), body.pop("type"), **body))
            bad = pool.action("bad", "SELECT error('no') AS n")
            names = pool.submit(*chance.sample([*actions, bad], 5) if chance.random() < 0.3 else actions)
            if chance.random() < 0.5:
                eventually(lambda first=names[0]: pool.work(first).leases_given)
                threading.Timer(chance.uniform(0, 0.6), kill, [pool.child()]).run()
            for name in names:
                pool.done(name)
            for done in pool.run(*actions):  # a retry, whether or not the first attempt had written
                assert done.outcome == "Succeeded", done.log
            for name, expected in tables.items():
                found = reader.execute(f"FROM {lake.schema}.{name}").fetchall()
                assert sorted(found, key=repr) == sorted(expected, key=repr)
            pool.warm_up()


def kill(process):
    with suppress(psutil.NoSuchProcess):
        process.kill()
