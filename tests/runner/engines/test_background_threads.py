"""DuckDB's background threads stay out of small actions, and join a large one."""

import time

import duckdb
import pytest

from headrace.sql.engines.duckdb import instances, threads
from headrace.sql.run import run
from tests.support.lake import request
from tests.support.waiting import eventually


@pytest.fixture
def instance():
    (made := instances.Instance()).db.execute("SET threads = 4")
    yield made
    made.close()


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(threads, "SMALL_SECONDS", 60)


def running(instance):
    count = "SELECT current_setting('threads') - current_setting('external_threads')"
    return instance.db.execute(count).fetchone()[0]


def start_two(instance, *, only_queries=True):
    instance.threads.start_action(only_queries=True)
    instance.threads.start_action(only_queries=only_queries)


def test_they_run_for_the_first_action_and_stop_after_a_small_one(instance, patient):
    instance.threads.start_action(only_queries=True)
    assert running(instance) == 3
    instance.threads.start_action(only_queries=True)
    assert running(instance) == 0


def test_they_run_after_a_large_action(instance, patient, monkeypatch):
    start_two(instance)
    later = time.process_time() + 61
    monkeypatch.setattr(time, "process_time", lambda: later)
    instance.threads.start_action(only_queries=True)
    assert running(instance) == 3


def test_they_start_again_once_an_action_has_taken_long(instance):
    start_two(instance)
    eventually(lambda: running(instance) == 3)


def test_they_join_a_statement_that_is_already_running(instance):
    instance.db.execute("CREATE TABLE t AS FROM range(2000000)")
    start_two(instance)
    process, own = time.process_time(), time.thread_time()
    query = "SELECT count(*) FROM t WHERE length(sha256(sha256(sha256(CAST(range AS TEXT))))) = 64"
    assert instance.db.execute(query).fetchall() == [(2000000,)]
    assert time.thread_time() - own < 0.9 * (time.process_time() - process)


def test_operations_may_set_the_number_of_threads(instance, patient):
    start_two(instance)
    with pytest.raises(duckdb.Error, match="external threads"):
        instance.db.execute("SET threads = 2")
    instance.threads.start_action(only_queries=False)
    instance.db.execute("SET threads = 2")
    assert running(instance) == 1


def test_a_lake_gets_the_same_rows_without_them(lake_servers, patient, monkeypatch):
    monkeypatch.setenv("HEADRACE_MEMORY_LIMIT", str(2**32))
    monkeypatch.setenv("HEADRACE_CPU_LIMIT", "4")
    lake, setting = lake_servers(), "current_setting('external_threads')"
    bodies = {
        "a": {"query": f"SELECT {setting} AS callers FROM range(300000)"},
        "b": {"query": f"SELECT {setting} AS callers, count(*) AS n FROM a"},
        "c": {"query": f"SELECT {setting} AS callers, n FROM b", "preOperations": ["SET threads = 2"]},
    }
    try:
        for name, body in bodies.items():
            run(request(name, body | {"type": "TABLE"}), lake.connection, hands_on=True)
    finally:
        instances.release()
    assert (lake.table("b"), lake.table("c")) == ([(4, 300000)], [(1, 300000)])
