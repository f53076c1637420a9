"""Constrained strings and numbers. Their patterns are valid in both Go and Rust."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    StrictBool,
    StrictInt,
    StringConstraints,
    WithJsonSchema,
)
from pydantic_core import PydanticCustomError

from headrace.pod.schemes import PREFIXES, SCHEMES

_DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_DNS_LABEL}(\.{_DNS_LABEL})*"
_LABEL_NAME = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_ZONED_TIME = re.compile(r"\d{4}-\d\d-\d\d[Tt].*([Zz]|[-+]\d\d:?\d\d)")
_SECONDS_IN = {"d": 86400, "h": 3600, "m": 60, "s": 1}

NAME = rf"^{_SUBDOMAIN}$"
SHORT_NAME = rf"^{_DNS_LABEL}$"
LABEL_KEY = rf"^({_SUBDOMAIN}/)?{_LABEL_NAME}$"
LABEL_VALUE = rf"^({_LABEL_NAME})?$"
DURATION = r"^([0-9]{1,7}(\.[0-9]{1,9})?[dhms]){1,4}$"
QUANTITY = r"^[0-9]{1,15}(\.[0-9]{1,9})?(m|k|[MGTP]|[KMGTP]i)?$"
_BUCKETS = "|".join(SCHEMES)
URI = rf"^(({_BUCKETS}|https)://[^/]+/.*[^/]|configmap://[a-z0-9.-]+/[-._a-zA-Z0-9]+(#.+)?|local:///.*[^/])$"
SUFFIX = r"^[A-Za-z0-9_]+$"
STORAGE_URI = rf"^({_BUCKETS})://[^/]+(/.*)?$"
IMAGE = r"^[A-Za-z0-9][-A-Za-z0-9._:/@]*$"
MAVEN = r"^[^:,\s]+:[^:,\s]+:[^:,\s]+$"
NETWORK = rf"^({_DNS_LABEL}/)?{_SUBDOMAIN}$"
TAG = rf"^{_LABEL_NAME}$"
VARIABLE = r"^[ -<>-~]+$"
EMAIL = r"^[-A-Za-z0-9.!#$%&'*+/=?^_`{|}~]+@[-A-Za-z0-9.]+$"
WEB_HOST = r"([-A-Za-z0-9._]+|\[[0-9A-Fa-f:.]+\])"  # a name or an address, with IPv6 in brackets
WEB_URL = rf"^https?://{WEB_HOST}(:[0-9]+)?(/[!-~]*)?$"
VERSION = r"^v[0-9]+\.[0-9]+\.[0-9]+$"
SOURCE_ID = r"^[A-Za-z0-9][-A-Za-z0-9_.]*$"
FUNCTION = r"^[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)+$"
TRIGGER_KEY = r"^(sourceId|sourceType|sourceName|category|filePath|tags|pipeline|(metadata|labels)\..+)$"
CONFIG_KEY = r"^[-._a-zA-Z0-9]+$"
TABLE = r"^[^.]+(\.[^.]+)+$"
DIGEST = r"^sha256:[0-9a-f]{64}$"

# What to say when a value does not match.
EXPECTED = {
    NAME: "a Kubernetes name: lower-case letters, digits, '-' and '.'",
    SHORT_NAME: "a name of lower-case letters, digits and '-'",
    LABEL_KEY: "a label key, such as team or example.com/team",
    LABEL_VALUE: "a label value: up to 63 letters, digits, '-', '_' and '.'",
    DURATION: "a duration, such as 3600s or 1h30m",
    QUANTITY: "a quantity, such as 500m or 2Gi",
    URI: "the URI of a file: s3://BUCKET/KEY, gs://…, https://…, configmap://NAME/KEY or local:///PATH",
    SUFFIX: "letters, digits and _, such as _try",
    STORAGE_URI: f"a URI that starts with {' or '.join(PREFIXES)}",
    IMAGE: "an image reference, such as registry.example.com/team/etl:1.2",
    MAVEN: "Maven coordinates: GROUP:ARTIFACT:VERSION",
    NETWORK: "the name of a NetworkAttachmentDefinition: NAME or NAMESPACE/NAME",
    TAG: "a tag: up to 63 letters, digits, '-', '_' and '.'",
    VARIABLE: "a name of printable ASCII characters other than '='",
    EMAIL: "one e-mail address, such as team@example.com",
    WEB_URL: "a URL such as https://hooks.example.com/path",
    VERSION: "a version such as v1.2.3",
    SOURCE_ID: "an id of letters, digits, '-', '_' and '.'",
    FUNCTION: "MODULE.FUNCTION, such as main.main",
    TRIGGER_KEY: "one of sourceId, sourceType, sourceName, category, filePath, tags, pipeline, metadata.NAME "
    "and labels.NAME",
    CONFIG_KEY: "a key of letters, digits, '-', '_' and '.'",
    TABLE: "a table's name with its schema, such as silver.flights",
    DIGEST: "a digest: sha256: and 64 hexadecimal digits in lower case",
}


def parse_duration(text: str) -> timedelta:
    parts = re.findall(r"([0-9.]+)([dhms])", text)
    return timedelta(seconds=sum(float(number) * _SECONDS_IN[unit] for number, unit in parts))


def format_time(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def expected_time(value: Any) -> str:
    """Say how to write a time, with the user's own where it can be read."""
    try:
        time = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        time = datetime(2030, 1, 31, 2, tzinfo=UTC)
    local = time.replace(tzinfo=None).isoformat(timespec="seconds")
    if time.utcoffset():
        return f"expected an RFC 3339 time: write {time.isoformat(timespec='seconds')}"
    return f"expected an RFC 3339 time with its zone, such as {local}Z for UTC or {local}+01:00"


def _written_as_time(value: Any) -> Any:
    if isinstance(value, datetime) or (isinstance(value, str) and _ZONED_TIME.fullmatch(value)):
        return value
    raise PydanticCustomError("time", "{message}", {"message": expected_time(value)})


def _in_utc(time: datetime) -> datetime:
    if not 1970 <= time.year < 9000:
        raise PydanticCustomError("time", "expected a time in the years 1970 to 8999")
    return time.astimezone(UTC)


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise PydanticCustomError("nul", "a process cannot receive a NUL character; remove it")
    return text


Name = Annotated[str, StringConstraints(pattern=NAME, max_length=253)]
ShortName = Annotated[str, StringConstraints(pattern=SHORT_NAME, max_length=63)]
LabelKey = Annotated[str, StringConstraints(pattern=LABEL_KEY, max_length=317)]
LabelValue = Annotated[str, StringConstraints(pattern=LABEL_VALUE, max_length=63)]
Duration = Annotated[str, StringConstraints(pattern=DURATION, max_length=40)]
Uri = Annotated[str, StringConstraints(pattern=URI, max_length=2048)]
StorageUri = Annotated[str, StringConstraints(pattern=STORAGE_URI, max_length=1024)]
Image = Annotated[str, StringConstraints(pattern=IMAGE, max_length=512)]
VariableName = Annotated[str, StringConstraints(pattern=VARIABLE, max_length=253)]
Digest = Annotated[str, StringConstraints(pattern=DIGEST, max_length=71)]
Line = Annotated[str, StringConstraints(min_length=1, max_length=1024)]
TableName = Annotated[str, StringConstraints(pattern=TABLE, max_length=512)]
Partition = Annotated[str, StringConstraints(max_length=200)]
Prose = Annotated[str, StringConstraints(max_length=4096)]
# Linux takes at most 128 KiB for one argument or variable, and a character is up to four bytes.
ProcessText = Annotated[str, StringConstraints(max_length=32000), AfterValidator(_without_nul)]
Time = Annotated[AwareDatetime, BeforeValidator(_written_as_time), AfterValidator(_in_utc)]
Flag = StrictBool
Count = Annotated[StrictInt, Field(ge=0)]
Quantity = Annotated[
    str,
    StringConstraints(pattern=QUANTITY),
    BeforeValidator(_number_as_text),
    WithJsonSchema({"x-kubernetes-int-or-string": True, "pattern": QUANTITY}),
]
Labels = Annotated[dict[LabelKey, LabelValue], Field(max_length=64)]
Args = Annotated[dict[VariableName, ProcessText], Field(max_length=256)]
# Kubernetes' own structures that are passed on as they are; the API server checks them in the Job.
Opaque = Annotated[
    dict[str, Any], WithJsonSchema({"type": "object", "x-kubernetes-preserve-unknown-fields": True})
]
Value = Annotated[Any, WithJsonSchema({"x-kubernetes-preserve-unknown-fields": True})]  # any JSON
