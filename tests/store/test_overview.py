"""What the overview reads from the store."""

from datetime import UTC, datetime

from headrace.core.views.failures import Wanted
from headrace.core.views.overview import FOUND_RUNS, Search, has_more_runs
from headrace.store import overview, runs


def at(hour):
    return f"2030-01-{1 + hour // 24:02}T{hour % 24:02}:00:00Z"


def archive(store, *ended, task="job"):
    """Each run is a state, its slot's hour, and perhaps the hour at which its interval starts."""

    def save(connection):
        for number, (state, hour, *start) in enumerate(ended):
            cause = {"trigger": "BACKFILL", "time": at(hour)} | (
                {"intervalStart": at(*start)} if start else {}
            )
            metadata = {"name": f"{task}-{number}", "uid": f"{task}{number}", "namespace": "lake"}
            metadata |= {"creationTimestamp": at(200 + number), "labels": {"headrace.dev/task": task}}
            runs.save_run(
                connection, {"metadata": metadata, "spec": {"cause": cause}, "status": {"state": state}}
            )

    store(save)


def slots_of(store, task="job", by_date=False):
    found = store(overview.histories, "lake", [Wanted(task, True, by_date, False)])[task].slots
    return [(it.slot.day, it.slot.hour, it.state) for it in found]


def test_a_cancelled_run_leaves_a_failed_slot_failed_and_makes_no_other_one_so(store):
    archive(store, ("FAILED", 1), ("CANCELLED", 1), ("CANCELLED", 2), ("FAILED", 3), ("SUCCEEDED", 3))
    archive(store, ("FAILED", 1, 0), ("CANCELLED", 2, 0), ("CANCELLED", 3, 2), task="tiles")
    assert (slots_of(store), slots_of(store, "tiles")) == ([(1, 1, "FAILED")], [(1, 2, "FAILED")])


def test_a_task_that_runs_by_date_also_gets_the_successes_near_its_failures(store):
    archive(store, ("SUCCEEDED", 1), ("FAILED", 49), ("SUCCEEDED", 50), ("SUCCEEDED", 100))
    assert slots_of(store, by_date=True) == [(3, 1, "FAILED"), (3, 2, "SUCCEEDED")]


def test_a_pruned_run_is_found_by_the_start_of_its_name_and_a_full_page_says_so(store):
    archive(store, *(("SUCCEEDED", it) for it in range(FOUND_RUNS + 10)))

    def found(text, namespace="lake"):
        stored = store(overview.read, namespace, {}, [], search := Search(namespace, text), datetime.now(UTC))
        return [it["metadata"]["name"] for it, _ in stored.runs][:3], has_more_runs(stored, search)

    assert found("JOB-5") == (["job-5", "job-50", "job-51"], False)
    assert found("job-")[1] and not found("job")[1]
    assert found("job-5", "other") == found("übersicht%") == ([], False)
