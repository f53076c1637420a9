import asyncio
import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from headrace.api.problems import parse
from headrace.api.progress import ActionStatus
from headrace.core.pipelines.file_versions import Sighting
from headrace.store import files, ledger, outbox, retention, runs
from headrace.store.database import Database, StoreError
from headrace.store.schema import METADATA
from tests.support.archives import AWKWARD
from tests.support.manifests import invocation
from tests.support.processes import free_port


def run(uid, *, name="run", namespace="ns", minute=0, task="job", **status):
    metadata = {"uid": uid, "namespace": namespace, "creationTimestamp": f"2030-01-01T00:{minute:02}:00Z"}
    metadata["labels"] = {"headrace.dev/task": task}
    return invocation(name=name, metadata=metadata) | {"status": {"state": "FAILED", **status}}


def deflated(log):
    return asyncio.run(files.Deflated.of(log))


def statuses():
    fanned = {
        "target": {"name": "each"},
        "itemCounts": {"pending": 2},
        "items": [{"index": 0, "item": [None]}, {"index": 1, "output": 0}],
    }
    empty = {"target": {"name": "none"}, "itemCounts": {}, "items": [], "output": []}
    plain = {"target": {"name": AWKWARD}, "state": "FAILED", "failureReason": "a\0b"}
    return [parse(ActionStatus, it) for it in (fanned, empty, plain)]


def test_the_migrations_give_the_schema(store):
    assert store(lambda connection: compare_metadata(MigrationContext.configure(connection), METADATA)) == []


def test_a_run_its_graph_and_its_logs_come_back_whole_and_only_in_their_namespace(store, url):
    store(runs.save_run, saved := run("u", message="a\0b"), statuses())
    store(files.save_graph, "ns", "digest", b"\0graph")
    store(files.save_log, "ns", "job", "u", deflated(b"\xff"))
    again = Database(url)
    assert again.transact(runs.find_run, "ns", "run", None) == saved
    assert again.transact(runs.load_statuses, "u", 0, 9) == statuses()
    assert again.transact(runs.load_statuses, "u", 1, 2) == statuses()[1:2]
    assert (
        again.transact(files.load_graph, "ns", "digest"),
        again.transact(files.load_log, "ns", "job"),
    ) == (b"\0graph", b"\xff")
    again.close()
    assert (
        store(runs.find_run, "other", "run", "u")
        is store(files.load_graph, "other", "digest")
        is store(files.load_log, "other", "job")
        is None
    )


def test_changes_from_a_stale_revision_are_refused(store):
    revision, changed = store(runs.save_run, run("u"), statuses()), statuses()
    changed[0].items[1].output = "new"
    store(runs.save_changes, "u", revision, changed, [(0, 1)])
    with pytest.raises(StoreError, match="another revision"):
        store(runs.save_changes, "u", revision, statuses(), [(0, 1)])
    assert store(runs.load_statuses, "u", 0, 9) == changed


def test_finished_runs_are_listed_newest_first(store):
    for saved in (run("a"), run("b"), run("c", minute=1), run("d", task="other"), run("e", state="RUNNING")):
        store(runs.save_run, saved)

    def listed(*arguments):
        return [it["metadata"]["uid"] for it in store(runs.list_runs, "ns", *arguments)]

    assert listed(None, None, 9) == list("cdba")
    assert listed("job", None, 2) == list("cb")
    assert listed("job", ["2030-01-01T00:00:00Z", "b"], 2) == ["a"]


def test_old_history_goes_unless_its_object_still_exists(store, database):
    for uid in ("gone", "live"):
        store(runs.save_run, run(uid, name=uid, graphDigest=uid), statuses())
        store(files.save_graph, "ns", uid, b"g")
        store(files.save_log, "ns", uid, uid, deflated(b"l"))
    asyncio.run(retention.prune(database, time.time() - 60, set(), set()))
    assert store(runs.find_run, "ns", "gone", None)
    asyncio.run(retention.prune(database, time.time() + 1, {"live"}, set()))
    for uid, kept in (("gone", False), ("live", True)):
        found = [store(runs.find_run, "ns", uid, None), store(runs.load_statuses, uid, 0, 9)]
        found += [store(files.load_graph, "ns", uid), store(files.load_log, "ns", uid)]
        assert list(map(bool, found)) == [kept] * 4


def test_unused_graphs_of_several_namespaces_go_and_those_in_use_stay(store, database):
    graphs = [("ns", "a"), ("ns", "b"), ("other", "a"), ("other", "c"), ("other", "used")]
    for graph in graphs:
        store(files.save_graph, *graph, b"g")

    asyncio.run(retention.prune(database, time.time() + 1, set(), {"used"}))
    assert [it for it in graphs if store(files.load_graph, *it)] == [("other", "used")]


def test_a_store_from_a_later_release_is_left_alone(store, url):
    store(lambda connection: connection.execute(text("UPDATE alembic_version SET version_num = 'later'")))
    older = Database(url)
    with pytest.raises(StoreError, match="later release"):
        older.transact(runs.save_run, run("u"))
    older.close()


def test_an_error_does_not_show_the_password():
    with pytest.raises(StoreError, match="unavailable") as raised:
        Database(f"postgresql://user:hunter2@127.0.0.1:{free_port()}/db").transact(runs.revision_of, "u")
    assert "hunter2" not in str(raised.value)


def test_the_ledger_holds_a_version_once_and_offers_only_the_latest_for_reprocessing(store):
    key, state = ("ns", "plates"), ledger.State
    old, new, other = (
        Sighting("s3://b/é", "a@1", 1),
        Sighting("s3://b/é", "a@2", 2),
        Sighting("s3://b/x", "a@3", 3),
    )
    assert store(ledger.add, key, [(it, state.UNPROCESSED) for it in (new, old, other, old)]) == 3
    assert store(ledger.add, key, [(new, state.FOUND)]) == 0
    assert store(ledger.add, ("ns", "another"), [(new, state.FOUND)]) == 1
    (entry,) = store(ledger.chosen, key, ledger.Choice([state.UNPROCESSED], until=3), 9, 0)
    assert entry.sighting == new
    assert [store(ledger.move, entry, state.WAITING, round=1, input_file={"a": 1}) for _ in range(2)] == [
        True,
        False,
    ]
    store(
        ledger.record_outcome,
        key,
        {"uri": new.uri, "version": new.version, "round": 0},
        state.FAILED,
        "stale",
    )
    assert store(ledger.counts, key) == {state.UNPROCESSED: 2, state.WAITING: 1}


def test_a_message_that_is_posted_twice_is_sent_once(store):
    store(outbox.post, run("u")["metadata"], [{"to": "a"}, {"to": "b"}])
    letter = store(outbox.next_letter, [("u", 0)], [])
    store(outbox.reschedule, letter, None)
    store(outbox.post, run("u")["metadata"], [{"to": "a"}, {"to": "b"}])
    assert store(outbox.next_letter, [], []).message == {"to": "a"}
    assert store(outbox.next_letter, [("u", 0)], []) is store(outbox.next_letter, [], ["ns"]) is None
