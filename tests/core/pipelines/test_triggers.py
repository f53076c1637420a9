import base64
import json

import pytest

from headrace.api.input_file import InputFile
from headrace.api.pipeline import Pipeline
from headrace.api.problems import Invalid, parse
from headrace.core.manifests import check_manifest
from headrace.core.pipelines.file_events import Notice, Subscription, read_notices, read_subscription
from headrace.core.pipelines.triggers import judge
from tests.support.manifests import condition, pipeline

POINTER = {
    "bucket": "lake",
    "fileKey": "org/src/RAW/Plates/a b.csv",
    "customTags": ["x", "qc"],
    "customMetadata": {"site": "Basel"},
    "labels": [{"name": "run", "value": "1"}, {"name": "run", "value": "2"}],
    "lineage": ["first", "second"],
    "meta": {"sourceId": "src", "sourceType": "box"},
}
FILE = parse(InputFile, POINTER).completed()


def matches(name="plates", **spec):
    return judge(parse(Pipeline, pipeline(name, **spec)), FILE).matches


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (("sourceId", "is", "src"), True),
        (("sourceType", "is", "Box"), False),
        (("sourceType", "is not", "box"), False),
        (("category", "is", "rAw"), True),
        (("filePath", "begins with", "/Plates/"), True),
        (("filePath", "begins with", "Plates/"), True),
        (("filePath", "ends with", ".csv"), True),
        (("filePath", "contains", "org"), False),
        (("filePath", "does not contain", "a b"), False),
        (("filePath", "matches", "**/? ?.[ct]sv"), True),
        (("filePath", "matches", "*.txt"), False),
        (("tags", "has a tag that is", "qc"), True),
        (("tags", "has a tag that is", "q"), False),
        (("tags", "does not have a tag that is", "x"), False),
        (("metadata.Site", "is", "Basel"), True),
        (("labels.run", "is", "2"), True),
        (("labels.run", "is not", "2"), False),
        (("labels.run", "exists"), True),
        (("pipeline", "is", "second"), True),
        (("pipeline", "is", "first"), False),
    ],
)
def test_rules(rule, expected):
    assert matches(when=rule) is expected


@pytest.mark.parametrize("key", ["sourceName", "metadata.gone", "labels.gone"])
def test_on_a_missing_key_only_the_negative_operators_hold(key):
    positive = ["is", "contains", "begins with", "ends with", "matches", "exists", "has a tag that is"]
    negative = ["is not", "does not contain", "does not exist", "does not have a tag that is"]
    assert [it for it in positive + negative if matches(when=(key, it, ""))] == negative


@pytest.mark.parametrize(
    ("join", "inner", "expected"), [("AND", "AND", False), ("AND", "OR", True), ("OR", "AND", True)]
)
def test_two_levels(join, inner, expected):
    yes, no = ("sourceId", "exists"), ("sourceName", "exists")
    assert matches(triggerCondition=condition([yes, no], [yes], join=join, inner=inner)) is expected


def test_a_file_never_triggers_a_pipeline_that_it_came_from():
    assert [matches(name, when=("filePath", "exists")) for name in ("first", "second", "third")] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (("path", "is", "x"), "is not one of sourceId"),
        (("tags", "like", "x"), "operator"),
        (("tags", "is"), "value: is required"),
    ],
)
def test_a_bad_rule_is_refused(rule, words):
    assert words in str(*check_manifest(pipeline(when=rule)))


RECORD = {
    "eventName": "ObjectCreated:Put",
    "s3": {"bucket": {"name": "b"}, "object": {"key": "in/a+%2B%25%C3%A9", "versionId": "7"}},
}
FROM_S3, FROM_GCS = Notice("s3://b/in/a +%é", "7", ""), Notice("gs://b/a+b%20", "7", sequence=7)
OBJECT = {"bucket": "b", "name": "a+b%20", "generation": "7"}
PUSHED = {"bucketId": "b", "objectId": "a+b%20", "objectGeneration": "7", "eventType": "OBJECT_FINALIZE"}
BRIDGED = {
    "source": "aws.s3",
    "detail-type": "Object Created",
    "detail": {
        "bucket": {"name": "b"},
        "object": {"key": "a+b", "etag": "e", "version-id": "7", "sequencer": "1F"},
    },
}
CONFIRMATION = {"Type": "SubscriptionConfirmation", "TopicArn": "arn:aws:sns:eu-west-1:1:files", "Token": "t"}


@pytest.mark.parametrize(
    ("body", "event_type", "expected"),
    [
        ({"Records": [RECORD]}, "", [FROM_S3]),
        ({"Type": "Notification", "Message": json.dumps({"Records": [RECORD]})}, "", [FROM_S3]),
        ({"Records": [RECORD | {"eventName": "s3:ObjectRemoved:Delete"}]}, "", []),
        ({"Event": "s3:TestEvent"}, "", []),
        ({"Records": [RECORD | {"eventName": "Replication:OperationFailedReplication"}]}, "", []),
        (BRIDGED, "", [Notice("s3://b/a b", "7", "e@1F", sequence=31, literal_uri="s3://b/a+b")]),
        (BRIDGED | {"detail-type": "Object Tags Added"}, "", []),
        (CONFIRMATION | {"Type": "UnsubscribeConfirmation"}, "", []),
        ({"message": {"data": base64.b64encode(json.dumps(OBJECT).encode()).decode()}}, "", [FROM_GCS]),
        ({"message": {"attributes": PUSHED}}, "", [FROM_GCS]),
        ({"message": {"attributes": PUSHED | {"eventType": "OBJECT_DELETE"}}}, "", []),
        (OBJECT, "google.cloud.storage.object.v1.finalized", [FROM_GCS]),
        (OBJECT, "google.cloud.storage.object.v1.deleted", []),
        (OBJECT | {"name": "folder/"}, "", []),
        (
            [{"specversion": "1.0", "type": "com.amazonaws.s3.ObjectCreated:Put", "data": RECORD["s3"]}],
            "",
            [FROM_S3],
        ),
        ({"inputFile": POINTER}, "", [Notice("s3://lake/org/src/RAW/Plates/a b.csv", given=FILE)]),
    ],
)
def test_the_forms_of_a_file_event(body, event_type, expected):
    assert read_notices(json.dumps(body).encode("utf-8-sig"), event_type) == expected


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[" * 9999,
        b"null",
        b"7",
        b"{}",
        b'{"Records": [{"s3": {"object": {}}}]}',
        b'{"fileKey": "k"}',
        b'{"source": "aws.ec2", "detail-type": "Something Else", "detail": {}}',
        b'{"bucket": "a/b", "name": "k"}',
        b'{"bucket": "b", "name": "\\u0000"}',
        b'{"bucket": "b", "name": "\\ud800"}',
        json.dumps([OBJECT] * 1001).encode(),
    ],
    ids=lambda body: body[:30].decode(),
)
def test_a_malformed_event_is_refused(body):
    with pytest.raises(Invalid):
        read_notices(body)


def test_a_subscription_is_read_from_its_topic_and_token_alone():
    def read(**changes):
        return read_subscription(json.dumps(CONFIRMATION | changes).encode())

    assert read(SubscribeURL="http://127.0.0.1/") == Subscription(CONFIRMATION["TopicArn"], "eu-west-1", "t")
    assert read(Type="Notification", Message="SubscriptionConfirmation") is None
    for wrong in ({"TopicArn": "arn:aws:sns:example.com/:1:files"}, {"Token": None}):
        with pytest.raises(Invalid):
            read(**wrong)


@pytest.mark.parametrize(
    ("queue", "words"),
    [
        ("https://sqs.eu-west-1.amazonaws.com/123456789012/files", None),
        ("projects/lab/subscriptions/files", None),
        ("https://sqs.eu-west-1.amazonaws.com/123456789012/files.fifo", "use a standard queue"),
        ("arn:aws:sqs:eu-west-1:123456789012:files", "expected https://sqs."),
        ("https://sqs.eu-west-1.amazonaws.com@example.com/1/files", "expected https://sqs."),
        ("projects/lab/topics/files", "subscriptions/NAME"),
    ],
)
def test_a_sources_queue_is_checked(queue, words):
    problems = check_manifest(pipeline(sources=[{"id": "lab", "uri": "s3://b/in/", "queue": queue}]))
    assert [words in str(it) for it in problems] == [True] * bool(words)
