"""Which of a ledger's versions count as failed, and how they are found."""

import unicodedata
from contextlib import closing

import pytest

from headrace.core.pipelines.file_versions import Sighting
from headrace.store import browsing, failed_files, ledger
from headrace.store.database import Database
from headrace.store.ledger import State

KEY = ("ns", "plates")


def add(store, name, time, state):
    store(ledger.add, KEY, [(Sighting(f"s3://b/{name}", f"v{time}", time), state)])


def shown(store, states=tuple(State), text=""):
    rows = store(browsing.files, KEY, states, text, None, 99)
    return sorted((it["uri"].removeprefix("s3://b/"), it["state"]) for it in rows)


def test_only_a_files_latest_version_counts_as_failed_and_only_while_it_exists(store):
    for name, time in (("a", 2), ("a", 1), ("b", 1), ("c", 1)):
        add(store, name, time, State.FAILED)
    add(store, "b", 2, State.UNMATCHED)
    (gone,) = store(failed_files.at_stake, KEY, ["s3://b/b", "s3://b/c"])
    store(failed_files.mark_deleted, {gone.id: True})
    assert store(ledger.counts, KEY) == {"failed": 1, "replaced": 2, "deleted": 1, "unmatched": 1}
    assert shown(store, [State.FAILED, State.DELETED]) == [("a", "failed"), ("c", "deleted")]
    assert store(failed_files.uris, KEY) == ["s3://b/a"]
    assert not store(failed_files.mark_present, KEY, [Sighting("s3://b/c", "v0", 0)])
    assert store(failed_files.mark_present, KEY, [gone.sighting])
    assert store(ledger.counts, KEY)[State.FAILED] == 2


@pytest.mark.parametrize(
    ("endings", "state", "failure"),
    [
        ("failed cancelled", "failed", "run0"),
        ("failed failed cancelled cancelled", "failed", "run1"),
        ("failed succeeded cancelled", "cancelled", None),
        ("cancelled", "cancelled", None),
    ],
)
def test_a_run_that_is_cancelled_mends_no_failure(store, endings, state, failure):
    for number, ending in enumerate(endings.split()):
        file = {"uri": "s3://b/a", "version": "v", "round": number}
        for it in (State.RUNNING, State(ending)):
            store(ledger.record_outcome, KEY, file, it, f"run{number}")
    assert (store(ledger.counts, KEY), store(failed_files.latest_run, KEY)) == ({state: 1}, failure)


def test_a_search_finds_a_name_in_any_case_and_either_spelling(store):
    names = sorted(unicodedata.normalize(form, "Übersicht [1].csv") for form in ("NFC", "NFD"))
    for name in (*names, "Übersicht 1.csv", "ubersicht [1].csv", "ΟΔΟΣ_%.csv"):
        add(store, name, 1, State.SUCCEEDED)
    for text in (*names, "übersicht [1]", "ÜBERSICHT [1].CSV"):
        assert [name for name, _ in shown(store, text=text)] == names
    assert shown(store, text="οδος_%") == [("ΟΔΟΣ_%.csv", "succeeded")]
    assert shown(store, text="ü.*") == []


def test_a_files_versions_are_ordered_by_their_time_and_not_their_arrival(store):
    for time in (2, 3, 1):
        add(store, "a", time, State.SUCCEEDED)
    latest, total = store(browsing.versions, KEY, "s3://b/a", 2)
    assert ([it["version"] for it in latest], total) == (["v3", "v2"], 3)
    assert [store(browsing.version, KEY, "s3://b/a", it)["version"] for it in (None, "v1")] == ["v3", "v1"]


def test_a_runs_outputs_are_found_by_their_writer(store):
    for time in (1, 2, 3):
        add(store, "a", time, State.FOUND)
    for entry, writer in zip(store(ledger.in_state, KEY, State.FOUND, 9), ("one", "one", "two"), strict=True):
        store(ledger.move, entry, State.UNMATCHED, writer=writer)
    assert [it["version"] for it in store(browsing.written_by, "ns", ["plates"], ["one"], 9)] == ["v2", "v1"]
    assert store(browsing.written_by, "ns", ["other"], ["one"], 9) == []


@pytest.mark.parametrize(
    "query",
    [
        (failed_files.uris, KEY),
        (failed_files.at_stake, KEY, ["s3://b/7"]),
        (failed_files.mark_present, KEY, [Sighting("s3://b/7", "v", 1)]),
        (ledger.named, KEY, [("s3://b/7", "v")], ledger.Choice([State.WAITING])),
        (browsing.version, KEY, "s3://b/7", None),
        (browsing.versions, KEY, "s3://b/7", 9),
        (browsing.readers, "ns", ["plates", "other"], "s3://b/7", "v"),
        (browsing.written_by, "ns", ["plates"], ["run", "retry"], 9),
    ],
    ids=lambda it: it[0].__name__,
)
def test_finding_a_few_files_costs_the_same_in_any_ledger(tmp_path, query):
    def steps(connection, start, stop):
        ledger.add(
            connection, KEY, [(Sighting(f"s3://b/{it}", "v", 1), State.WAITING) for it in range(start, stop)]
        )
        ticks = []
        connection.connection.set_progress_handler(lambda: ticks.append(1), 1)
        query[0](connection, *query[1:])
        connection.connection.set_progress_handler(None, 1)
        return len(ticks)

    with closing(Database(f"sqlite:///{tmp_path}/store.db")) as database:
        assert 2 * database.transact(steps, 0, 20) > database.transact(steps, 20, 1000)
