"""The index of tables' versions."""

import asyncio
import time

from headrace.store.tables import asking, pruning
from headrace.store.tables.asking import Position
from headrace.store.tables.chains import Chain
from tests.support.versions import record_write


def versions(connection):
    return [it.version for it in Chain(connection, "ns", "lake", "s.t").latest(99)]


def test_pruning_keeps_the_latest_version_and_all_that_a_trigger_has_yet_to_cover(store, database):
    for number in range(1, 7):
        store(record_write, "s.t", number)

    def prune(cutoff, *cursors):
        asyncio.run(pruning.prune(database, cutoff, {("ns", "lake", "s.t"): cursors}, set()))
        return store(versions)

    assert prune(time.time() - 60)[:6] == list("654321")
    assert prune(time.time() + 60, "5", "3") == list("6543")
    _, changes = store(asking.since, "ns", Position("sql", "s.t", "lake", "3"), "task/reader")
    assert changes.partitions == {"4", "5", "6"}
    assert prune(time.time() + 60) == ["6"]


def test_a_cursor_that_the_index_lacks_is_not_taken_for_no_change(store):
    store(record_write, "s.t", 5)
    assert store(asking.since, "ns", Position("sql", "s.t", "lake", "2"), "task/reader")[1] is None


def test_a_report_that_is_recorded_twice_is_one_version(store):
    for number in (1, 2, 2, 1):
        store(record_write, "s.t", number)
    assert store(versions) == ["2", "1", "0"]
