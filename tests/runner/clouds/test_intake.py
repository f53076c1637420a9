"""How the operator takes in files from clouds' buckets and queues, and with which identity."""

import asyncio
import base64
import functools
import itertools
import json
import statistics
import threading
import time
import uuid
from urllib.parse import quote_plus

import pytest

from headrace.core.pipelines.file_events import Subscription
from headrace.operator.pipelines import bucket as lake_module
from headrace.operator.pipelines import message_queues, subscriber
from headrace.operator.storage import buckets, stores
from headrace.operator.storage.buckets import NoAccess, Unavailable
from headrace.store import ledger
from headrace.store.database import StoreError
from tests.runner.clouds.site import site_with, until
from tests.support.aws import KEYS

ROLE = {"eks.amazonaws.com/role-arn": "arn:aws:iam::1:role/lake"}
GKE = {"GOOGLE_WORKLOAD_IDENTITY_PROVIDER": "projects/lab/locations/europe-west1/clusters/main"}
SUBSCRIPTION = "projects/lab/subscriptions/files"


def in_a_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(message_queues, "WAIT_SECONDS", 1)
    monkeypatch.setattr(message_queues, "HIDDEN_SECONDS", 1)
    monkeypatch.setattr(subscriber, "RETRY_SECONDS", 0.1)
    monkeypatch.setattr(lake_module, "_SECRET_SECONDS", 0)


@pytest.fixture
def bucket(aws):
    (s3 := aws.client("s3")).create_bucket(Bucket=(name := f"b{uuid.uuid4().hex}"))
    s3.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    return name


def upload(aws, bucket, key, content=b"x", *, sequencer="0A", spelled=None):
    """Store a version, and return EventBridge's event about it."""
    made = aws.client("s3").put_object(Bucket=bucket, Key=key, Body=content)
    stored = {"key": spelled or key, "etag": made["ETag"].strip('"'), "version-id": made["VersionId"]}
    detail = {"bucket": {"name": bucket}, "object": stored | {"sequencer": sequencer}}
    return {"source": "aws.s3", "detail-type": "Object Created", "detail": detail}


def left_in(aws, queue):
    """moto takes the two counts in turn, so one reading can miss a message that is being received."""

    def reading():
        counts = aws.client("sqs").get_queue_attributes(QueueUrl=queue, AttributeNames=["All"])["Attributes"]
        return sum(int(counts[f"ApproximateNumberOfMessages{it}"]) for it in ("", "NotVisible"))

    return statistics.median_low(reading() for _ in range(3))


@pytest.fixture
def queue(aws):
    name = aws.client("sqs").create_queue(QueueName=uuid.uuid4().hex)["QueueUrl"].split("/", 3)[3]
    return f"{aws.url}/{name}"


@pytest.mark.parametrize("has_access", [True, False])
@in_a_loop
async def test_versions_run_in_the_order_of_their_writing_whatever_that_of_their_events(
    aws, bucket, tmp_path, has_access
):
    async with site_with(tmp_path, aws.env if has_access else {}) as site:
        await site.start()
        for number, order in enumerate(itertools.permutations(range(3))):
            sequencers = ("FE", "FF", "100")
            events = [upload(aws, bucket, f"{number}", it.encode(), sequencer=it) for it in sequencers]
            if number % 2:
                aws.client("s3").delete_object(Bucket=bucket, Key=f"{number}")
            assert [await site.announce(events[it]) for it in (*order, order[0])] == [1, 1, 1, 0]
            wanted = [it["detail"]["object"]["version-id"] for it in events]
            assert [it.version_id for it in await site.in_order_of_running()] == wanted


@in_a_loop
async def test_a_delete_marker_and_a_version_that_is_gone_for_good_run_nothing(aws, bucket, tmp_path):
    async with site_with(tmp_path, aws.env) as site:
        await site.start()
        event, s3 = upload(aws, bucket, "a"), aws.client("s3")
        marker = {"key": "a", "versionId": s3.delete_object(Bucket=bucket, Key="a")["VersionId"]}
        record = {"eventName": "ObjectRemoved:DeleteMarkerCreated"}
        record["s3"] = {"bucket": {"name": bucket}, "object": marker}
        assert await site.announce([{"Records": [record]}, event | {"detail-type": "Object Deleted"}]) == 0
        s3.delete_object(Bucket=bucket, Key="a", VersionId=event["detail"]["object"]["version-id"])
        assert await site.announce(event) == 0


@in_a_loop
async def test_eventbridges_key_is_found_whether_or_not_it_is_url_encoded(aws, bucket, tmp_path):
    keys = ["a b", "a+b", "c%20d", "e%ff", "é"]
    for spell in (str, quote_plus):
        async with site_with(tmp_path, aws.env) as site:
            await site.start()
            await site.announce([upload(aws, bucket, it, spelled=spell(it)) for it in keys])
            assert await site.waiting() == keys


@in_a_loop
async def test_a_namespace_reads_buckets_in_several_regions(aws, tmp_path):
    aws.regions = {"here": "us-east-1", "there": "eu-west-1"}
    async with site_with(tmp_path, KEYS) as site:
        for name in aws.regions:
            aws.client("s3").create_bucket(Bucket=name)
            aws.client("s3").put_object(Bucket=name, Key="in/a", Body=b"x")
            listed = [it["path"] async for page in site.lake.listing("ns", f"s3://{name}/in/") for it in page]
            assert listed == ["in/a"]
            assert (await site.lake.head("ns", f"s3://{name}/in/a")).size == 1


@in_a_loop
async def test_a_deletion_in_a_queue_takes_a_failed_file_out_of_the_count(aws, bucket, queue, tmp_path):
    async def is_deleted():
        return await site.database.run(ledger.counts, active.key) == {"deleted": 1}

    async with site_with(tmp_path, aws.env) as site:
        active = await site.start(f"s3://{bucket}/in/", queue)
        await site.announce(event := upload(aws, bucket, "in/a"))
        await site.database.run(ledger.close, *await site.entries(), ledger.State.FAILED)
        aws.client("s3").delete_object(Bucket=bucket, Key="in/a")
        body = json.dumps(event | {"detail-type": "Object Deleted"})
        aws.client("sqs").send_message(QueueUrl=queue, MessageBody=body)
        await until(is_deleted)


@in_a_loop
async def test_messages_that_cannot_be_read_stay_in_sqs_and_block_no_other(aws, bucket, queue, tmp_path):
    send = functools.partial(aws.client("sqs").send_message, QueueUrl=queue)
    async with site_with(tmp_path, {"AWS_ENDPOINT_URL": aws.url}, ROLE) as site:
        active = await site.start(f"s3://{bucket}/in/", queue)
        aws.before = lambda request, _: (403, {}, "") if "locked" in request.path else None
        for number in range(12):
            send(MessageBody=f"not JSON {number}")
        for name in ("locked", "a", "b"):
            notice = {"Type": "Notification", "Message": json.dumps(upload(aws, bucket, f"in/{name}"))}
            send(MessageBody=json.dumps(notice))
        send(MessageBody=json.dumps({"Event": "s3:TestEvent"}))
        await until(lambda: asyncio.to_thread(lambda: left_in(aws, queue) == 13))
        assert await site.waiting() == ["a", "b"]
        assert "stays in the queue" in active.warnings[0]
        assert not active.troubles

        aws.before = lambda *_: None
        await until(lambda: asyncio.to_thread(lambda: left_in(aws, queue) == 12))
        assert await site.waiting() == ["a", "b", "locked"]
        assert len(site.token_requests) == 1


@in_a_loop
async def test_a_message_is_deleted_only_once_the_ledger_has_it(aws, bucket, queue, tmp_path, monkeypatch):
    def fail(*_):
        raise StoreError("the store is down")

    async with site_with(tmp_path, aws.env) as site:
        active = await site.start(f"s3://{bucket}/in/", queue)
        with monkeypatch.context() as outage:
            outage.setattr(ledger, "add_new", fail)
            aws.client("sqs").send_message(
                QueueUrl=queue, MessageBody=json.dumps(upload(aws, bucket, "in/a"))
            )
            await until(lambda: asyncio.sleep(0, active.warnings))
            assert left_in(aws, queue) == 1
        await until(lambda: asyncio.to_thread(lambda: left_in(aws, queue) == 0))
        assert await site.waiting() == ["a"]


@pytest.mark.slow
@in_a_loop
async def test_a_queue_that_cannot_be_read_is_reported_until_it_can(aws, bucket, tmp_path):
    async with site_with(tmp_path, aws.env) as site:
        active = await site.start(f"s3://{bucket}/in/", queue := f"{aws.url}/123456789012/later")
        await until(lambda: asyncio.sleep(0, active.troubles))
        problem = str(active.troubles[queue])
        assert problem.startswith(f"spec.sources[0].queue: cannot read the queue {queue}: HTTP 400")
        assert "does not exist" in problem
        aws.client("sqs").create_queue(QueueName="later")
        await until(lambda: asyncio.sleep(0, not active.troubles))


@in_a_loop
async def test_a_queue_or_an_sts_on_a_host_that_is_not_allowed_is_not_called(aws, bucket, queue, tmp_path):
    elsewhere = aws.url.replace("127.0.0.1", "localhost")
    async with site_with(tmp_path, aws.env) as site:
        active = await site.start(f"s3://{bucket}/in/", queue.replace(aws.url, elsewhere))
        await until(lambda: asyncio.sleep(0, active.troubles))
        assert "may not call localhost" in str(*active.troubles.values())
    async with site_with(
        tmp_path, {"AWS_ENDPOINT_URL": aws.url, "AWS_ENDPOINT_URL_STS": elsewhere}, ROLE
    ) as site:
        with pytest.raises(Unavailable, match="may not call localhost"):
            await site.lake.head("ns", f"s3://{bucket}/a")
        assert not site.token_requests


@in_a_loop
async def test_sns_is_told_that_its_subscription_is_wanted(aws, tmp_path):
    async with site_with(tmp_path, aws.env) as site:
        await site.intake.subscribe("ns", Subscription("arn:aws:sns:eu-west-1:1:files", "eu-west-1", "a&b"))
    assert aws.confirmed == [("arn:aws:sns:eu-west-1:1:files", "a&b")]


@pytest.mark.slow
@in_a_loop
async def test_a_roles_keys_are_renewed_and_outlast_a_failure_of_sts_but_not_the_label(aws, bucket, tmp_path):
    aws.lifetime, uri = 4, f"s3://{bucket}/a"
    upload(aws, bucket, "a")
    async with site_with(tmp_path, {"AWS_ENDPOINT_URL": aws.url}, ROLE) as site:

        async def has_asked(times):
            assert await site.lake.head("ns", uri)
            return len(site.token_requests) == times

        await until(lambda: has_asked(2))
        assert len(set(aws.used_keys)) == 2
        aws.trusts = lambda role, token: False
        await until(lambda: has_asked(3))
        assert max(aws.expiries.values()) > time.time()
        site.accounts.clear()
        with pytest.raises(NoAccess):
            await site.lake.head("ns", uri)


@pytest.mark.parametrize("google_account", [None, "lake@lab.iam.gserviceaccount.com"])
@in_a_loop
async def test_pubsub_brings_files_from_gcs_without_a_key(google, tmp_path, google_account):
    annotations = {"iam.gke.io/gcp-service-account": google_account} if google_account else {}
    async with site_with(tmp_path, GKE, annotations) as site:
        active = await site.start("gs://b/in/", SUBSCRIPTION)
        for _ in range(12):
            google.publish(data=base64.b64encode(b"not JSON").decode())
        google.publish(attributes=google.put("b/in/plain.csv", b"x"))
        google.publish(attributes=google.put("b/in/packed.csv", b"x", encoded=True))
        google.publish(attributes=google.put("b/in/old.csv", b"x") | {"eventType": "OBJECT_ARCHIVE"})
        await until(lambda: asyncio.sleep(0, len(google.messages) == 12))
        assert await site.waiting() == ["packed.csv", "plain.csv"]
        assert active.warnings
        assert site.token_requests == [
            ("/api/v1/namespaces/ns/serviceaccounts/headrace-runner/token", ["lab.svc.id.goog"])
        ]
    (exchange,) = google.exchanges
    assert exchange["subject_token"] == "the account's token"
    assert exchange["audience"] == (
        "identitynamespace:lab.svc.id.goog:https://container.googleapis.com/v1/"
        "projects/lab/locations/europe-west1/clusters/main"
    )
    assert set(google.bearers[1:]) == {google_account or "federated"}


@in_a_loop
async def test_a_gzip_encoded_object_in_gcs_is_polled_and_read(google, tmp_path):
    google.put("b/in/a.json", content := b"0" * 3_000_000, encoded=True)
    async with site_with(tmp_path, GKE) as site:
        active = await site.start("gs://b/in/")
        (entry,) = await site.entries(ledger.State.FOUND)
        (finding,) = await site.matcher.examine(active, [entry])
        assert finding.state == ledger.State.WAITING
        read = functools.partial(stores.content, site.cluster, "ns", await site.lake.secret("ns"))
        assert await buckets.limited(read("gs://b/in/a.json"), len(content)) == content
        with pytest.raises(buckets.TooLarge):
            await buckets.limited(read("gs://b/in/a.json"), 1000)


@pytest.mark.slow
@in_a_loop
async def test_a_file_whose_look_up_hangs_blocks_no_other_message(aws, bucket, queue, tmp_path):
    released = threading.Event()
    aws.before = lambda request, _: released.wait(60) and None if "slow" in request.path else None
    async with site_with(tmp_path, aws.env) as site:
        await site.start(f"s3://{bucket}/in/", queue)
        for name in ("slow", *"abcdefghijkl"):
            event = upload(aws, bucket, f"in/{name}")
            aws.client("sqs").send_message(QueueUrl=queue, MessageBody=json.dumps(event))
        await until(lambda: asyncio.to_thread(lambda: left_in(aws, queue) == 1))
        assert await site.waiting() == list("abcdefghijkl")
        released.set()
