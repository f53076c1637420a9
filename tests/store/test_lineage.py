"""What the index says of a table's files and readers."""

import asyncio
import time

from headrace.store.tables import pruning
from headrace.store.tables.lineage import lineage_of
from tests.support.lineage import build, record


def test_files_that_are_left_out_are_announced_with_the_reason(store, database):
    def files(searched):
        found = store(lineage_of, "ns", {}, "s.t", None, searched)
        return [it["uri"][-1] for it in found["files"]], [it["reason"] for it in found["gaps"]]

    for number in range(1, 5):
        store(record, "ns", build("s.t", owner="pipeline/p"), number=number, file=f"s3://b/{number}")
    assert files(1000) == (list("1234"), [])
    assert files(2) == (list("34"), ["EARLIER_VERSIONS"])
    asyncio.run(pruning.prune(database, time.time() + 60, {}, {("ns", "pipeline/p")}))
    assert files(1000) == (["4"], ["PRUNED_VERSIONS"])


def test_a_record_that_may_lack_some_sources_is_announced(store):
    store(record, "ns", build("s.t", files=[f"s3://b/{it}" for it in range(20)], reads_unknown=True))
    assert [it["reason"] for it in store(lineage_of, "ns", {}, "s.t", None)["gaps"]] == [
        "UNREPORTED_READS",
        "LONG_QUERY",
    ]


def test_a_run_that_only_reads_does_not_replace_the_actions_last_write(store):
    store(record, "ns", build("s.b", "s.a", action="script"))
    store(record, "ns", build(None, "s.a", action="script"))
    assert [it["from"] for it in store(lineage_of, "ns", {}, "s.b", None)["upstream"]] == ["s.a"]
