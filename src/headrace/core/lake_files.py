"""A version of a file in storage, and the `inputFile` that describes it to triggers and steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from headrace.api.base import Json
from headrace.api.input_file import InputFile
from headrace.api.pipeline import Source
from headrace.api.problems import parse
from headrace.runners import marks

_POINTER_TYPES = {"s3": "s3file", "gs": "gcsfile"}
_SOURCE_TYPES = {"s3": "s3", "gs": "gcs"}


def version_key(etag: str | None, modified: datetime) -> str:
    """Listings and HEAD requests agree on these two. The time tells apart two uploads of the same content."""
    return (etag or "").strip('"') + f"@{int(modified.timestamp())}"


@dataclass(frozen=True)
class Sighting:
    """What a listing or an event says of one version."""

    uri: str
    version: str
    modified: float
    version_id: str | None = None
    given: Json | None = None  # an inputFile that was posted
    unverified: bool = False  # storage did not confirm it


@dataclass(frozen=True)
class Head:
    """What storage says of it."""

    version: str = ""
    modified: float = 0
    size: int | None = None
    version_id: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)


def source_of(uri: str, sources: Sequence[Source]) -> Source | None:
    return max(
        (it for it in sources if uri.startswith(it.folder)), key=lambda it: len(it.folder), default=None
    )


def origin_of(head: Head) -> marks.Origin | None:
    """Raises ValueError."""
    text = head.attributes.get(marks.ATTRIBUTE)
    return marks.Origin.decode(text) if text else None


def input_file(sighting: Sighting, head: Head, labels: list[Json], source: Source | None) -> Json:
    """Raises ValueError or Invalid if the file's marks are damaged."""
    scheme, _, location = sighting.uri.partition("://")
    bucket, _, key = location.partition("/")
    identity, kind = marks.file_id(sighting.uri), (source and source.type) or _SOURCE_TYPES[scheme]
    # HTTP's own headers, such as Content-Type, have capitals; the user's metadata has none.
    metadata = {name: value for name, value in head.attributes.items() if name == name.lower()}
    tags = [tag for part in metadata.pop("tags", "").split(",") if (tag := part.strip())]
    origin = origin_of(head) or marks.Origin(
        "", [], "RAW", f"/{key}", source.id if source else bucket, kind,
        (source.name or source.id) if source else bucket, tags, metadata,
    )  # fmt: skip
    file: Json = {
        "type": _POINTER_TYPES[scheme],
        "bucket": bucket,
        "fileKey": key,
        "fileId": identity,
        "version": head.version_id or sighting.version,
        "filePath": origin.file_path,
        "category": origin.category,
        "customTags": origin.tags,
        "customMetadata": origin.metadata,
        "meta": {
            "fileId": identity,
            "traceId": identity,
            "sourceId": origin.source_id,
            "sourceName": origin.source_name,
            "sourceType": origin.source_type,
            "source": {"type": kind, kind: {"filePath": origin.file_path, "size": head.size}},
        },
    }
    given = {name: value for name, value in (sighting.given or {}).items() if value not in ([], {})}
    file |= given | {"meta": file["meta"] | {k: v for k, v in given.get("meta", {}).items() if v}}
    file |= {"versionId": head.version_id, "labels": [*given.get("labels", []), *labels]}
    return parse(InputFile, file | {"lineage": origin.lineage or given.get("lineage", [])}).completed()
