"""Reads the notifications and events that announce a new file, or the deletion of one."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote_plus

from headrace.api.base import Json
from headrace.api.input_file import InputFile
from headrace.api.problems import Invalid, Problem, parse
from headrace.core.pipelines.file_versions import GIVEN, Sighting

MAX_FILES = 1000
_MAX_ENVELOPES = 5
_MAX_GIVEN_BYTES = 32_768
_OTHER_HAPPENINGS = re.compile(
    "delete|remove|archive|metadata|restore|tagging|objectacl|accessed|lifecycle|replication|tiering|lost",
    re.I,
)
_REMOVAL = re.compile(
    r"Removed|LifecycleExpiration|Object Deleted|OBJECT_(DELETE|ARCHIVE)|\.(deleted|archived)$"
)
_MALFORMED = (ValueError, RecursionError, LookupError, TypeError, AttributeError, Invalid)
_CONFIRMATIONS = ("SubscriptionConfirmation", "UnsubscribeConfirmation")
_TOPIC = r"arn:[-a-z]+:sns:([-a-z0-9]+):\d+:[-\w.]{1,256}"
_FORMS = "an S3, EventBridge or GCS notification, a CloudEvent, or an inputFile with bucket and fileKey"


@dataclass(frozen=True)
class Notice:
    uri: str
    version_id: str | None = None
    etag: str | None = None
    given: Json | None = None
    sequence: int | None = None  # a later version of the same file has a higher one
    literal_uri: str | None = None  # what it names if its key is not URL-encoded, when that differs


@dataclass(frozen=True)
class Subscription:
    """Holds SNS's request to confirm a subscription to a topic."""

    topic: str
    region: str
    token: str


def read_subscription(body: bytes) -> Subscription | None:
    """Return the subscription that a body asks to confirm, if it does. Raise Invalid if it is malformed."""
    try:
        event = json.loads(body) if b"SubscriptionConfirmation" in body else {}
        if event["Type"] != "SubscriptionConfirmation":
            return None
    except (ValueError, RecursionError, LookupError, TypeError):
        return None
    topic = re.fullmatch(_TOPIC, str(event.get("TopicArn")), re.ASCII)
    if not (topic and re.fullmatch(r"[!-~]{1,4096}", token := str(event.get("Token") or ""))):
        raise Invalid([Problem("", "expected SNS's TopicArn and Token in a SubscriptionConfirmation")])
    return Subscription(topic[0], topic[1], token)


def read_notices(body: bytes, event_type: str = "") -> list[Notice]:
    """Return the files that a request's body announces, or raise Invalid. Other kinds of event give none.

    `event_type` is the type of a binary CloudEvent, which comes in a header.
    """
    try:
        notices = list(_notices({"specversion": "", "type": event_type, "data": json.loads(body)}, 0))
        for notice in notices:
            _check(notice)
    except (ValueError, RecursionError) as error:
        raise Invalid([Problem("", f"expected JSON: {_FORMS} ({error})")]) from None
    except (LookupError, TypeError, AttributeError) as error:
        raise Invalid([Problem("", f"expected {_FORMS}; a field is missing or malformed: {error}")]) from None
    if len(notices) > MAX_FILES:
        raise Invalid([Problem("", f"a request may announce {MAX_FILES:,} files")])
    return [it for it in notices if not it.uri.endswith("/")]


def read_removals(body: bytes, event_type: str = "") -> list[Notice]:
    """Return the files whose deletion a body announces. An event that cannot be read is left out.

    A notice has a version id only if just that version has gone.
    """
    try:
        event = {"specversion": "", "type": event_type, "data": json.loads(body)}
    except (ValueError, RecursionError):
        return []
    return list(_removals(event, "", 0))


def removes(removal: Notice, version: Sighting) -> bool:
    """Return whether the event of a file's deletion covers this version, judged without storage."""
    if removal.version_id:
        return removal.version_id in (version.version_id, version.version.removeprefix(GIVEN))
    return removal.sequence is None or version.sequence is None or version.sequence <= removal.sequence


def _removals(event: Any, happening: str, depth: int) -> Iterator[Notice]:
    """`happening` is what the innermost envelope that has a type says of the event."""
    with suppress(*_MALFORMED):
        if depth <= _MAX_ENVELOPES and (opened := _opened(event)):
            for each in opened[1]:
                yield from _removals(each, opened[0] or happening, depth + 1)
        elif _REMOVAL.search(happening):
            for notice in _notices(event, depth):
                _check(notice)
                is_marker = "Marker" in f"{happening} {event.get('deletion-type')}"
                yield replace(notice, version_id=None) if is_marker else notice


def _opened(event: Any) -> tuple[str, list[Any]] | None:
    """Return an envelope's type, if it has one, and its events of every kind. None is for no envelope."""
    if isinstance(event, dict):
        if "specversion" in event:
            return event["type"], [_data_of(event)]
        if "s3" in event:
            return event.get("eventName", ""), [event["s3"]]
        if "detail-type" in event:
            return event["detail-type"], [event["detail"]]
        if "message" in event and "bucketId" in (about := event["message"].get("attributes") or {}):
            return about["eventType"], [_object_of(about)]
    return None if (inner := _unwrapped(event)) is None else ("", inner)


def _check(notice: Notice) -> None:
    texts = (notice.uri, notice.version_id or "", notice.etag or "")
    if any("\0" in text or len(text.encode()) > 1300 for text in texts):
        raise ValueError("a key or version is too long, or has a NUL")
    if len(json.dumps(notice.given, ensure_ascii=False, allow_nan=False).encode()) > _MAX_GIVEN_BYTES:
        raise ValueError(f"an inputFile may have {_MAX_GIVEN_BYTES // 1024} KiB")


def _notices(event: Any, depth: int) -> Iterator[Notice]:
    if depth > _MAX_ENVELOPES:
        raise ValueError("it is wrapped too many times")
    if (inner := _unwrapped(event)) is not None:
        for each in inner:
            yield from _notices(each, depth + 1)
    elif "fileKey" in event:
        file = parse(InputFile, event)
        yield Notice(_uri(file.uri[:2], file.bucket, file.file_key), file.version, given=file.completed())
    elif "object" in event:
        yield _from_s3(event["bucket"]["name"], event["object"], "deletion-type" in event)
    elif "bucket" in event and "name" in event:
        generation = _version(event.get("generation"))
        yield Notice(_uri("gs", event["bucket"], event["name"]), generation, sequence=_number(generation, 10))
    else:
        raise ValueError("it is none of these")


def _from_s3(bucket: str, stored: Json, is_bridged_deletion: bool) -> Notice:
    """Read the object of a notification, or that of an EventBridge event, whose fields have other names.

    A notification's key is URL-encoded. Libraries differ on EventBridge's, so both readings are kept.
    """
    literal, is_bridged = _uri("s3", bucket, stored["key"]), is_bridged_deletion or "etag" in stored
    try:
        uri = _uri("s3", bucket, unquote_plus(stored["key"], errors="strict"))
    except UnicodeDecodeError:
        if not is_bridged:
            raise
        uri = literal
    return Notice(
        uri,
        _version(stored.get("versionId") or stored.get("version-id")),
        "@".join(filter(None, [stored.get("eTag") or stored.get("etag"), stored.get("sequencer")])),
        sequence=_number(stored.get("sequencer"), 16),
        literal_uri=literal if is_bridged and literal != uri else None,
    )


def _number(text: str | None, base: int) -> int | None:
    digits = r"[0-9a-fA-F]{1,64}" if base == 16 else r"[0-9]{1,64}"
    return int(text, base) if text and re.fullmatch(digits, text) else None


def _unwrapped(event: Any) -> list[Any] | None:
    """Return the events inside an envelope, or None if this is not an envelope."""
    if isinstance(event, list):
        return event
    if "specversion" in event:
        if _OTHER_HAPPENINGS.search(event["type"].rpartition("storage")[2]):
            return []
        return [_data_of(event)]
    if "s3" in event:
        return [] if _OTHER_HAPPENINGS.search(event.get("eventName", "")) else [event["s3"]]
    if "detail-type" in event:  # from EventBridge
        if event["detail-type"] == "Object Created":
            return [event["detail"]]
        return [] if event["source"] == "aws.s3" else None
    if "message" in event:
        return _from_pubsub(event["message"])
    if event.get("Type") == "Notification":  # from SNS
        return [json.loads(event["Message"])]
    if event.get("Event") == "s3:TestEvent" or event.get("Type") in _CONFIRMATIONS:
        return []
    return next(([event[key]] for key in ("Records", "inputFile") if key in event), None)


def _data_of(cloud_event: Json) -> Any:
    data = cloud_event["data"] if "data" in cloud_event else base64.b64decode(cloud_event["data_base64"])
    return json.loads(data) if isinstance(data, bytes | str) else data


def _from_pubsub(message: Json) -> list[Any]:
    about = message.get("attributes") or {}
    if "bucketId" not in about:  # something other than GCS has published it
        return [json.loads(base64.b64decode(message["data"]))]
    return [_object_of(about)] if about["eventType"] == "OBJECT_FINALIZE" else []


def _object_of(about: Json) -> Json:
    return {
        "bucket": about["bucketId"],
        "name": about["objectId"],
        "generation": about.get("objectGeneration"),
    }


def _version(value: object) -> str | None:
    return None if value in (None, "", "null") else str(value)


def _uri(scheme: str, bucket: str, key: str) -> str:
    if not (re.fullmatch(r"[-\w.]+", bucket, re.ASCII) and key):
        raise ValueError("the bucket or the key is not valid")
    return f"{scheme}://{bucket}/" + key
