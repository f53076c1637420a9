"""A store of version 4 opens whole."""

import asyncio
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import text

from headrace.store import failed_files, files, ledger, outbox, retention, runs, slots, work
from headrace.store.tables import chains
from tests.store.test_store import deflated, statuses
from tests.support.versions import record_write

TABLES = "runs units graphs logs ledger listed_sources outbox work work_configurations counter_names"


@pytest.fixture(autouse=True)
def old_rows(url):
    """Fill the store, and return each table's rows."""
    is_sqlite = url.startswith("sqlite")
    dump = Path(__file__).with_name(f"version4.{'sqlite' if is_sqlite else 'postgresql'}.sql").read_text()
    connection = sqlite3.connect(url.removeprefix("sqlite:///")) if is_sqlite else psycopg.connect(url)
    with closing(connection), connection:
        (connection.executescript if is_sqlite else connection.execute)(dump)
        cursors = {table: connection.execute(f"SELECT * FROM {table}") for table in TABLES.split()}
        return {
            table: [dict(zip((it[0] for it in cursor.description), row, strict=True)) for row in cursor]
            for table, cursor in cursors.items()
        }


def test_every_row_is_kept_and_can_be_read(store, old_rows):
    for run in old_rows["runs"]:
        del run["slot"]
    for entry in old_rows["ledger"]:
        entry |= {"writer": None, "failure": None, "deleted": None}
    for table, rows in old_rows.items():
        query = text(f"SELECT * FROM {table}")
        assert store(lambda connection, query=query: connection.execute(query).mappings().all()) == rows != []
    assert store(runs.load_statuses, "a", 0, 9) == statuses()
    assert store(files.load_graph, "ns", "a") == b"\0graph"
    assert store(ledger.counts, ("ns", "plates")) == {ledger.State.SUCCEEDED: 1}
    assert store(outbox.next_letter, [], []).message == {"to": "a"}


def test_a_file_that_had_failed_keeps_its_failure(url, store):
    with closing(sqlite3.connect(url[10:]) if url.startswith("sqlite") else psycopg.connect(url)) as old, old:
        old.execute("UPDATE ledger SET state = 'failed', invocation = 'earlier'")
    assert store(failed_files.latest_run, ("ns", "plates")) == "earlier"


def test_each_slot_gets_the_outcome_of_its_latest_run_and_keeps_it_when_history_expires(store, database):
    asyncio.run(retention.prune(database, time.time() - 60, set(), set()))
    assert store(runs.find_run, "ns", "s1", None) is None
    found = store(slots.after, "ns", "job", datetime(2030, 1, 1, tzinfo=UTC), 9)
    assert [(it.slot.hour, it.state) for it in found] == [(1, "SUCCEEDED"), (2, "SUCCEEDED"), (3, "FAILED")]


def test_a_workers_log_goes_on_where_it_was(store):
    (active,) = store(work.active)
    store(work.save, active, None, deflated(b"more"))
    assert store(files.load_log, "ns", "a") == b"\xffmore"


def test_it_gains_the_index_of_tables(store):
    store(record_write, "s.t", 1)
    assert [it.rows for it in store(chains.states, "ns", None, ["s.t"])] == [1]
