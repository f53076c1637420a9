"""Which events announce a deletion, and which versions it covers."""

import json

import pytest

from headrace.core.pipelines.file_events import Notice, read_notices, read_removals, removes
from headrace.core.pipelines.file_versions import Sighting
from tests.core.pipelines.test_triggers import BRIDGED, OBJECT, PUSHED, RECORD

REMOVED = RECORD | {"eventName": "ObjectRemoved:Delete"}
ODD, PLAIN, IN_GCS = "s3://b/in/a +%é", "s3://b/a+b", [("gs://b/a+b%20", None, "7")]


def bridged(kind):
    detail = {"bucket": {"name": "b"}, "object": {"key": "a+b", "version-id": "7"}, "deletion-type": kind}
    return BRIDGED | {"detail-type": "Object Deleted", "detail": detail}


@pytest.mark.parametrize(
    ("body", "event_type", "expected"),
    [
        ({"Records": [RECORD, REMOVED]}, "", [(ODD, None, "7")]),
        ({"Type": "Notification", "Message": json.dumps({"Records": [REMOVED]})}, "", [(ODD, None, "7")]),
        (RECORD | {"eventName": "ObjectRemoved:DeleteMarkerCreated"}, "", [(ODD, None, None)]),
        (RECORD | {"eventName": "LifecycleExpiration:Delete"}, "", [(ODD, None, "7")]),
        (RECORD["s3"], "com.amazonaws.s3.ObjectRemoved:Delete", [(ODD, None, "7")]),
        (bridged("Permanently Deleted"), "", [("s3://b/a b", PLAIN, "7")]),
        (bridged("Delete Marker Created"), "", [("s3://b/a b", PLAIN, None)]),
        ({"message": {"attributes": PUSHED | {"eventType": "OBJECT_DELETE"}}}, "", IN_GCS),
        ({"message": {"attributes": PUSHED | {"eventType": "OBJECT_ARCHIVE"}}}, "", IN_GCS),
        (OBJECT, "google.cloud.storage.object.v1.deleted", IN_GCS),
        ([REMOVED | {"s3": {}}, REMOVED | {"s3": 7}, REMOVED], "", [(ODD, None, "7")]),
        (RECORD | {"eventName": "ObjectTagging:Delete"}, "", []),
        (BRIDGED | {"detail-type": "Object Tags Deleted"}, "", []),
        ({"message": {"attributes": PUSHED}}, "", []),
        (BRIDGED, "", []),
        (OBJECT, "", []),
    ],
)
def test_the_forms_of_a_deletion(body, event_type, expected):
    read_notices(sent := json.dumps(body).encode(), event_type)  # the request is accepted
    assert [(it.uri, it.literal_uri, it.version_id) for it in read_removals(sent, event_type)] == expected


@pytest.mark.parametrize(
    ("removal", "is_covered"),
    [
        ({}, True),
        ({"sequence": 6}, True),
        ({"sequence": 4}, False),
        ({"version_id": "v5", "sequence": 9}, True),
        ({"version_id": "v4", "sequence": 9}, False),
    ],
)
def test_a_deletion_covers_no_later_version_and_no_other_than_it_names(removal, is_covered):
    version = Sighting(PLAIN, "given:v5", 0, "v5", unverified=True, sequence=5)
    assert removes(Notice(PLAIN, **removal), version) == is_covered
