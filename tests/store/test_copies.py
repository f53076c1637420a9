"""Backing the store up, moving it, and keeping a stale leader out of it."""

import subprocess
import sys
import zlib
from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import insert, select, text

from headrace.api.changes import ChangesStatus
from headrace.api.invocation import InvocationState
from headrace.api.meta import Metadata
from headrace.core.pipelines.file_versions import Sighting
from headrace.core.tasks.slot_outcomes import Record
from headrace.core.work.state import Item, Work
from headrace.store import files, ledger, namespaces, outbox, runs, slots, work
from headrace.store.database import Database, StoreError
from headrace.store.namespaces import Identity
from headrace.store.progress import Progress
from headrace.store.schema import METADATA, STARTS
from headrace.store.tables import asking
from tests.store.test_store import run, statuses
from tests.support.versions import record_write
from tests.support.waiting import eventually

EPOCH = datetime.fromtimestamp(0, UTC)


def fill(connection, name="a"):
    """A row in every table."""
    runs.save_run(connection, saved := run(name), statuses())
    files.save_graph(connection, "ns", name, b"\0graph")
    ledger.add(
        connection, ("ns", "plates"), [(Sighting(f"s3://b/é{name}", "v", 1.5), ledger.State.SUCCEEDED)]
    )
    ledger.mark_listed(connection, name, "s3://b/", 1.25)
    outbox.post(connection, saved["metadata"], [{"to": "a"}])
    about = {
        "namespace": "ns",
        "invocation": "run",
        "invocation_uid": name,
        "unit": (0, -1),
        "step": "s",
        "pool": "p",
    }
    added = work.add(connection, Work(name=name, workers=1, created=1, items=[Item()], **about), "{}")
    work.save(connection, added, {1: "rows"}, files.Deflated(1, zlib.compress(b"\xff")))
    slots.save(connection, "ns", name, Record(EPOCH, EPOCH, InvocationState.FAILED))
    owner = Identity("ns", name, name, name, 1)
    namespaces.identify(connection, Identity("", "ns", "uid", "uid", 0), [owner])
    connection.execute(insert(STARTS), {"token": name})
    Progress(0, accept_loss=False).check(connection, has_written=True)
    record_write(connection, f"s.{name}", 1)
    asking.keep_trigger(connection, Metadata(namespace="ns", name=name, uid=name), ChangesStatus(sequence=1))


def content(url):
    def read(connection):
        return {
            it.name: connection.execute(select(it).order_by(*it.primary_key)).all()
            for it in METADATA.sorted_tables
        }

    with closing(Database(url)) as database:
        return database.transact(read)


def copy(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "headrace.store.copy", *arguments], capture_output=True, text=True
    )


def test_a_copy_has_every_row_and_takes_new_ones(store, url, postgres, tmp_path):
    target = postgres.new_database() if url.startswith("sqlite") else f"sqlite:///{tmp_path}/backup.db"
    store(fill)
    assert copy(url, target).stdout == f"Copied {sum(map(len, content(url).values()))} rows.\n"
    assert content(target) == content(url)
    assert all(content(target).values())
    with closing(Database(target)) as moved:
        moved.transact(fill, "b")
    assert len(content(target)["ledger"]) == 2
    assert "not empty" in copy(url, target).stderr
    assert (copy(url, target, "--if-empty").returncode, len(content(target)["ledger"])) == (0, 2)


def test_a_source_that_is_missing_is_not_copied_as_empty(tmp_path):
    assert "there is no store" in copy(f"sqlite:///{tmp_path}/typo.db", f"sqlite:///{tmp_path}/new.db").stderr


def test_postgresqls_own_dump_restores_whole(postgres):
    old, new = postgres.new_database(), postgres.new_database()
    with closing(Database(old)) as database:
        database.transact(fill)
    dump = subprocess.run([postgres.programs / "pg_dump", "-Fc", old], capture_output=True, check=True).stdout
    subprocess.run([postgres.programs / "pg_restore", "-d", new], input=dump, check=True)
    assert content(new) == content(old)


def test_a_leader_commits_nothing_after_its_lease_nor_after_a_pause(postgres):
    def is_paused(connection):
        return connection.scalar(
            text("SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'")
        )

    url = postgres.new_database()
    with closing(Database(url)) as other:
        for answer in (lambda: False, lambda: eventually(lambda: not other.transact(is_paused))):
            stale = Database(url, longest_pause=0.5, may_write=answer)
            with closing(stale), pytest.raises(StoreError):
                stale.transact(fill)
    assert not any(content(url).values())
