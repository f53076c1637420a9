"""When a failed file leaves its pipeline's failed count."""

import pytest

from tests.support.manifests import pipeline

pytestmark = pytest.mark.slow

ANY = ("filePath", "exists")
REMOVED = "ObjectRemoved:Delete"


def test_a_polled_file_stops_counting_as_failed_once_it_is_replaced_or_deleted(api, folder, kubelet):
    folder.start(pipeline(uri=folder.uri, retryBehavior="NEVER"))
    runs = []
    for name in ("kept", "replaced", "deleted"):
        folder.put(name)
        runs.append(folder.end_next(kubelet, 1)["metadata"]["name"])
    assert folder.counts(failed=3)["latestFailure"] == runs[2]
    folder.put("replaced", b"better")
    folder.end_next(kubelet)
    folder.delete("deleted")
    assert folder.counts(failed=1, replaced=1, deleted=1, succeeded=1)["latestFailure"] == runs[0]
    folder.delete("kept")
    assert "latestFailure" not in folder.counts(replaced=1, deleted=2, succeeded=1)


def test_an_announced_file_stops_counting_once_storage_confirms_its_deletion(api, folder, kubelet):
    def arrive(name, content=b"x"):
        folder.put(name, content)
        assert folder.announce(folder.event(name)).ok

    folder.start(pipeline(when=ANY, retryBehavior="NEVER"))
    for name in ("announced", "silent", "replaced"):
        arrive(name)
        folder.end_next(kubelet, 1)
    arrive("replaced", b"better")
    folder.end_next(kubelet)
    arrive("running")
    pod = kubelet.next_pod()
    for name in ("announced", "running"):
        folder.delete(name)
    reply = folder.announce(folder.event("announced", "running", "silent", "unknown", happening=REMOVED))
    assert reply.json() == {"files": 0, "new": 0}
    kubelet.end(pod, 1)
    folder.counts(failed=1, deleted=2, replaced=1, succeeded=1, seconds=10)
    folder.delete("silent")
    folder.counts(deleted=3, replaced=1, succeeded=1, seconds=60)


def test_without_access_to_storage_the_event_of_a_deletion_is_believed(api, folder, kubelet):
    api.delete("secrets", "headrace-storage")
    folder.start(pipeline(when=ANY, retryBehavior="NEVER"))
    assert folder.announce(folder.event("a")).ok
    folder.end_next(kubelet, 1)
    folder.counts(failed=1)
    assert folder.announce(folder.event("a", happening=REMOVED)).ok
    folder.counts(deleted=1)


def test_a_file_stays_failed_when_its_retry_is_cancelled_or_its_new_run_is_deleted(api, folder, kubelet):
    folder.start(pipeline(uri=folder.uri, retryBehavior="NEVER"))
    folder.put("a")
    failed = folder.end_next(kubelet, 1)["metadata"]["name"]
    retry = api.headrace("retry", failed).stdout.strip()
    pod = kubelet.run(kubelet.next_pod())
    folder.counts(running=1)
    api.annotate("workflowinvocations", retry, "cancel", "true")
    kubelet.obey_stop(pod)
    assert folder.counts(failed=1)["latestFailure"] == failed
    api.headrace("reprocess", "plates", "--failed")
    again = folder.counts(running=1)["latestInvocation"]["name"]
    api.delete("workflowinvocations", again)
    assert folder.counts(failed=1)["latestFailure"] == failed
