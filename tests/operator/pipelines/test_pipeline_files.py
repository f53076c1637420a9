"""Which files get runs, and in what order. Storage is a real S3 server."""

import json
import subprocess
import threading
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from urllib.parse import quote

import pytest
from obstore.store import S3Store

from tests.support.manifests import action, invocation, pipeline, step
from tests.support.waiting import dig, eventually

RUNS, PIPELINES = "workflowinvocations", "pipelines"
CSV = ("filePath", "ends with", ".csv")
INSTANT = [step(**{"if": False})]


def send(s3, path, body="x"):
    """Make a PUT request that obstore cannot make."""
    user = f"{s3.env['AWS_ACCESS_KEY_ID']}:{s3.env['AWS_SECRET_ACCESS_KEY']}"
    signing = [
        "--aws-sigv4",
        "aws:amz:us-east-1:s3",
        "-u",
        user,
        "-H",
        "x-amz-content-sha256: UNSIGNED-PAYLOAD",
    ]
    url = f"{s3.env['AWS_ENDPOINT_URL']}/{path}"
    subprocess.run(
        ["curl", "-fsS", "-XPUT", "-H", "Content-Type: text/xml", "-d", body, *signing, url], check=True
    )


def run_of(api, pod):
    return api.get(RUNS, pod["metadata"]["labels"]["headrace.dev/invocation"])


def record(bucket, key, version_id=None):
    stored = {"key": quote(key), "versionId": version_id}
    return {"eventName": "ObjectCreated:Put", "s3": {"bucket": {"name": bucket}, "object": stored}}


def test_versions_of_a_file_run_one_at_a_time_and_one_whose_bytes_are_gone_does_not(api, folder, kubelet):
    folder.start(pipeline(uri=folder.uri))
    folder.put("a.csv", b"one")
    first = kubelet.next_pod()
    for number, content in enumerate((b"two", b"three"), 1):
        folder.put("a.csv", content)
        folder.counts(backlog=number, running=1)
    folder.put("b.csv")
    kubelet.end(kubelet.next_pod())
    folder.counts(backlog=2, running=1, succeeded=1)
    assert folder.started() == ["a.csv", "b.csv"]
    kubelet.end(first)
    file = run_of(api, kubelet.next_pod())["spec"]["file"]["inputFile"]
    assert file["eTag"] == folder.bucket.head(folder.key("a.csv"))["e_tag"].strip('"')
    folder.counts(running=1, succeeded=2, superseded=1)


@pytest.fixture(scope="module")
def versioned(s3):
    config = {key.lower(): value for key, value in s3.env.items()}
    bucket = S3Store("history", config=config, client_options={"allow_http": True})
    bucket.put("first", b"")  # makes the bucket
    enabled = "<VersioningConfiguration><Status>Enabled</Status></VersioningConfiguration>"
    send(s3, "history?versioning=", enabled)
    return bucket


def test_a_versioned_bucket_runs_versions_in_order_and_a_late_event_runs_nothing(
    api, folder, kubelet, versioned
):
    ids = [versioned.put("a.csv", it)["version"] for it in (b"one", b"two", b"three")]
    folder.start(pipeline(when=CSV))
    assert folder.announce({"Records": [record("history", "a.csv", it) for it in (ids[2], ids[0])]}).ok
    for version_id, backlog in ((ids[0], {"backlog": 1}), (ids[2], {"succeeded": 1})):
        pod = kubelet.next_pod()
        assert dig(run_of(api, pod), "spec.file.inputFile.versionId") == version_id
        folder.counts(running=1, **backlog)
        kubelet.end(pod)
    assert folder.announce({"Records": [record("history", "a.csv", ids[1])]}).ok
    folder.counts(succeeded=2, superseded=1)


def test_a_change_that_was_undone_within_a_second_does_not_run_last(folder, versioned):
    def within_a_second():
        ids = [versioned.put("undone.csv", it)["version"] for it in (b"right", b"wrong", b"right")]
        times = {versioned.get("undone.csv", options={"version": it}).meta["last_modified"] for it in ids}
        return len(times) == 1 and ids

    folder.start(pipeline(when=CSV, steps=INSTANT))
    ids = eventually(within_a_second)
    for count, version_id in enumerate(ids[:2]):
        assert folder.announce({"Records": [record("history", "undone.csv", version_id)]}).ok
        folder.counts(succeeded=1, **({"superseded": 1} if count else {}))


def test_a_step_that_reads_by_key_fails_if_the_file_is_replaced_under_it(api, folder, kubelet):
    folder.start(pipeline(uri=folder.uri, steps=[step(input={"key": "$( workflow.inputFile.fileKey )"})]))
    folder.put("a.csv", b"one")
    pod = kubelet.next_pod()
    folder.put("a.csv", b"two")
    kubelet.end(pod)
    kubelet.end(kubelet.next_pod())
    folder.counts(replaced=1, succeeded=1)
    (old,) = run_of(api, pod)["status"]["actions"]
    assert "a.csv was replaced while this attempt ran" in old["supersededAttempts"][0]["message"]
    assert "a.csv was replaced before this attempt" in old["failureReason"]


def test_sql_is_not_tried_again_on_a_file_that_has_been_replaced(api, folder, kubelet):
    folder.start(
        pipeline(uri=folder.uri, steps=[step(sql={"type": "TABLE", "query": "FROM read_csv($file)"})])
    )
    folder.put("a.csv", b"one")
    pod = kubelet.next_pod()
    folder.put("a.csv", b"two")
    kubelet.end(pod, 1)
    assert "was replaced before this attempt" in api.ended(run_of(api, pod)["metadata"]["name"])["message"]
    assert run_of(api, kubelet.next_pod())["metadata"]["name"] != run_of(api, pod)["metadata"]["name"]


def test_a_retry_counts_as_its_files_run_and_cannot_follow_a_later_version(api, folder, kubelet):
    folder.start(pipeline(uri=folder.uri, retryBehavior="NEVER"))
    folder.put("a.csv", b"one")
    name = run_of(api, kubelet.end(kubelet.next_pod(), 1))["metadata"]["name"]
    folder.counts(failed=1)
    api.headrace("retry", name)
    assert api.headrace("reprocess", "plates", "--failed").stdout == ""
    pod = kubelet.next_pod()
    folder.put("a.csv", b"two")
    folder.counts(backlog=1, running=1)
    kubelet.end(pod, 1)
    kubelet.end(kubelet.next_pod())
    folder.counts(replaced=1, succeeded=1)
    late = api.headrace("retry", name).stdout.strip()
    status = api.until(RUNS, late, "status.state", "FAILED")["status"]
    assert "a later version" in status["actions"][0]["failureReason"]


def test_a_pipeline_takes_only_what_its_sources_hold(api, folder, kubelet):
    wanted = pipeline("wanted", uri=folder.uri, when=("filePath", "contains", "Zürich"), steps=INSTANT)
    wanted["spec"]["sources"][0]["exclude"] = ["*.tmp", "scratch/"]
    folder.start(wanted)
    folder.start(pipeline("writer", uri=f"s3://lake/{api.namespace}/other/"))
    folder.start(pipeline("anywhere", when=("pipeline", "is", "writer"), steps=INSTANT))
    folder.bucket.put(f"{api.namespace}/other/Zürich.csv", b"x")
    pod = kubelet.next_pod()
    folder.write_output(run_of(api, pod), "out.csv")
    kubelet.end(pod)
    folder.counts("anywhere", succeeded=1)
    skipped = ["Zürich.tmp", "a/scratch/Zürich", "t/_temporary/0/Zürich", "t/.spark-staging-1/Zürich"]
    names = ["Zürich/_SUCCESS", unicodedata.normalize("NFD", "mac/Zürich.csv")]
    for name in (*skipped, *names):
        folder.put(name)
    posted = {"bucket": "lake", "fileKey": f"{api.namespace}/other/Zürich.csv"}
    assert folder.announce([folder.event(*skipped), posted]).ok
    folder.counts("wanted", succeeded=2)
    assert folder.started("wanted") == names
    assert api.headrace("reprocess", "wanted", "--dry-run").stdout == ""
    wanted["spec"]["sources"][0]["exclude"] = ["*.tmp"]
    api.patch(PIPELINES, "wanted", {"spec": wanted["spec"]})
    api.until(PIPELINES, "wanted", "status.observedGeneration", 2)
    assert api.headrace("reprocess", "wanted", "--dry-run").stdout.split() == [folder.uri + skipped[1]]


@pytest.mark.parametrize(
    "ending", ["failed", *(pytest.param(it, marks=pytest.mark.slow) for it in ("cancelled", "deleted"))]
)
def test_outputs_trigger_only_once_their_run_or_its_retry_has_succeeded(api, folder, kubelet, ending):
    folder.start(pipeline("first", uri=folder.uri, retryBehavior="NEVER"))
    folder.start(pipeline("polling", uri=folder.output, steps=INSTANT))
    folder.start(pipeline("listening", when=("pipeline", "is", "first"), steps=INSTANT))
    folder.put("a.csv")
    run = run_of(api, pod := kubelet.next_pod())
    name, key = run["metadata"]["name"], folder.write_output(run, "out.csv")
    assert folder.announce({"Records": [record("lake", key)]}).ok
    for reader in ("polling", "listening"):
        folder.counts(reader, backlog=1)
    if ending == "failed":
        kubelet.end(pod, 1)
    else:
        api.headrace("cancel", name) if ending == "cancelled" else api.delete(RUNS, name)
    for reader in ("polling", "listening"):
        folder.counts(reader, withheld=1)
    assert api.headrace("reprocess", "polling", "--all").stdout == ""
    if ending != "deleted":
        api.headrace("retry", name)
        kubelet.end(kubelet.next_pod())
        for reader in ("polling", "listening"):
            folder.counts(reader, succeeded=1)


@pytest.mark.slow
def test_the_outputs_of_a_run_outside_any_pipeline_wait_for_it_too(api, folder, kubelet):
    folder.start(pipeline(uri=folder.output, steps=INSTANT))
    api.create(invocation(action()))
    run = run_of(api, pod := kubelet.next_pod())
    folder.write_output(run, "out.csv")
    kubelet.end(pod, 1)
    folder.counts(withheld=1)
    api.headrace("retry", run["metadata"]["name"])
    kubelet.end(kubelet.next_pod())
    folder.counts(succeeded=1)


def test_an_event_about_an_output_that_the_operator_may_not_read_is_refused(api, folder):
    folder.start(pipeline(when=CSV, steps=INSTANT))
    api.patch("secrets", "headrace-storage", {"data": {"AWS_ACCESS_KEY_ID": None}})
    reply = folder.announce({"Records": [record("lake", f"{api.namespace}/out/lab/IDS/a.csv/b.csv")]})
    assert (reply.status_code, "needs AWS_ACCESS_KEY_ID" in reply.text) == (503, True)
    assert folder.announce(folder.event("upload.csv")).ok
    folder.counts(succeeded=1)


@pytest.mark.slow
def test_a_source_holds_its_folder_as_macos_spells_it(api, folder):
    folder.start(pipeline(uri=f"{folder.uri}Zürich/Gerät", steps=INSTANT))
    created = datetime.fromisoformat(api.get(PIPELINES, "plates")["metadata"]["creationTimestamp"])
    eventually(lambda: time.time() > created.timestamp() + 1)
    mac = partial(unicodedata.normalize, "NFD")
    names = [mac("Zürich/Gerät/a"), f"Zürich/{mac('Gerät')}/b", "Zürich/Gerät/c"]
    for name in (*names, "Zurich/Gerät/d"):
        folder.put(name)
    folder.counts(succeeded=3)
    assert folder.started() == names


def test_a_key_that_cannot_be_read_is_named_and_holds_up_no_other(api, folder, s3):
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    folder.put("a é+%.csv")
    folder.counts(succeeded=1)
    send(s3, f"lake/{folder.key('b%09c.csv')}")
    folder.put("z.csv")
    status = folder.counts(succeeded=2, unreadable=1)
    assert (status["state"], folder.started()) == ("ACTIVE", ["a é+%.csv", "z.csv"])
    assert any('b\\tc.csv" gets no run' in it["message"] for it in status["events"])


def test_a_refused_file_is_named_and_tried_again_while_those_behind_it_run(api, folder, proxy):
    proxy.fail("POST", f"{api.namespace}/{RUNS}$", 422, 1000, body="bad.csv")
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    for name in ("bad.csv", "c.csv", "d.csv"):
        folder.put(name)
    assert f"for {folder.uri}bad.csv" in folder.counts(backlog=1, succeeded=2)["message"]
    proxy.faults.clear()
    folder.counts(succeeded=3)
    api.until(PIPELINES, "plates", "status.state", "ACTIVE")


@pytest.mark.slow
def test_a_slow_request_of_one_pipeline_does_not_hold_up_another(api, folder, proxy):
    for name in ("slow", "quick"):
        folder.start(pipeline(name, uri=folder.uri + name, steps=INSTANT))
    fault = proxy.fail("POST", f"{api.namespace}/{RUNS}$", 504, body="slow/a.csv", until=threading.Event())
    folder.put("slow/a.csv")
    eventually(lambda: fault.hits)
    folder.put("quick/a.csv")
    folder.counts("quick", succeeded=1)
    fault.until.set()
    folder.counts("slow", succeeded=1)


@pytest.mark.slow
def test_counts_and_pruning_keep_up_with_a_thousand_files(api, folder):
    folder.start(pipeline(uri=folder.uri, steps=INSTANT))
    folder.start(pipeline("next", when=("pipeline", "is", "plates")))
    running, objects = [], []

    def has_finished():
        counts = api.get(PIPELINES, "plates")["status"].get("counts", {})
        running.append(counts.get("running", 0))
        objects.append(len(api.names(RUNS)))
        return counts == {"succeeded": 1000} and objects[-1] == 20

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(folder.put, (f"{number}.csv" for number in range(1000))))
    eventually(has_finished, 230, lambda: json.dumps([running[-1], objects[-1]]))
    assert max(running) <= 75  # the namespace's cap
    assert max(objects) <= 250
