"""What the web UI reads of the index of tables."""

import pytest

from headrace.store import runs
from headrace.store.tables import browsing
from tests.support.versions import record_write


@pytest.mark.parametrize("name", ["s.t", "s.übersicht_100%", 's.a"b\\c'])
def test_a_table_is_found_with_its_own_writer_and_not_its_readers(store, name):
    store(record_write, name, 1)
    store(record_write, "s.reader", 1, [name])
    table, writers = store(browsing.with_writers, "ns", {}, name, None)
    assert (table.name, [it.build.action for it in writers]) == (name, [name])
    assert [it.name for it in store(browsing.existing, "ns")] == sorted([name, "s.reader"])


def test_a_partitions_last_run_is_found_by_its_exact_name(store):
    for second, partition in enumerate(["Zürich", "Zürich", "zürich", "Zürich/1", "%"]):
        metadata = {"name": f"run{second}", "namespace": "ns", "uid": str(second)}
        metadata |= {
            "creationTimestamp": f"2030-01-01T00:00:0{second}Z",
            "labels": {"headrace.dev/task": "job"},
        }
        store(runs.save_run, {"metadata": metadata, "spec": {"cause": {"partition": partition}}})
    assert store(browsing.run_of_partition, "ns", "job", "Zürich")["metadata"]["name"] == "run1"
    assert store(browsing.run_of_partition, "ns", "job", "Z_rich") is None
    assert store(browsing.run_of_partition, "ns", "other", "Zürich") is None
