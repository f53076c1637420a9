"""Identifies a version of a file in storage, and builds the `inputFile` that triggers and steps see."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from headrace.api.base import Json
from headrace.api.input_file import InputFile
from headrace.api.pipeline import Source
from headrace.api.problems import parse
from headrace.pod import marks
from headrace.pod.schemes import SCHEMES

GIVEN = "given:"  # begins a version that only an event vouches for
MOMENT = 0.001  # what sets apart two versions of the same second


def version_key(etag: str | None, modified: datetime) -> str:
    """Return the key of a version. It has the ETag and the time, on which listings and HEAD requests agree.

    The time tells apart two uploads of the same content.
    """
    return (etag or "").strip('"') + f"@{int(modified.timestamp())}"


def etag_of(version: str) -> str | None:
    return version.partition("@")[0].strip('"') or None


@dataclass(frozen=True)
class Sighting:
    """Holds what a listing or an event says of one version of a file."""

    uri: str
    version: str
    modified: float
    version_id: str | None = None
    given: Json | None = None  # an inputFile that was posted
    unverified: bool = False  # storage did not confirm it
    sequence: int | None = None  # from an event; a later version of the file has a higher one

    @property
    def etag(self) -> str | None:
        """Return its ETag, unless storage did not confirm it and no storage notification gave one."""
        if self.unverified and (self.given or "@" not in self.version):
            return None
        return etag_of(self.version.removeprefix(GIVEN))


def in_sequence(sighting: Sighting, others: Iterable[Sighting]) -> Sighting:
    """Return a new version with a time that sorts it among the file's other versions as their events say.

    Events arrive in any order. Storage's times are whole seconds, and a version that storage did not confirm
    has only the time of its event's arrival. Where storage's times do tell two versions apart, they decide.
    """
    if (own := sighting.sequence) is None:
        return sighting
    rivals = [
        (it.sequence, it.modified)
        for it in others
        if it.sequence is not None
        and (sighting.unverified or it.unverified or round(it.modified) == round(sighting.modified))
    ]
    after = max((time for sequence, time in rivals if sequence < own), default=-math.inf)
    before = min((time for sequence, time in rivals if sequence > own), default=math.inf)
    if after < sighting.modified < before:
        return sighting
    step = min(MOMENT, (before - after) / 2)
    return replace(sighting, modified=before - step if sighting.modified >= before else after + step)


@dataclass(frozen=True)
class Head:
    """Holds what a HEAD request to storage says of a file."""

    version: str = ""
    modified: float = 0
    size: int | None = None
    version_id: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)


def root_of(uri: str) -> str:
    """Return a URI's scheme and bucket."""
    return "/".join(uri.split("/", 3)[:3])


def key_of(uri: str) -> str:
    return uri.removeprefix(root_of(uri))[1:]


def output_folders(prefix: str, file: Json) -> list[str]:
    """Return the folders in which a run on this inputFile may have written."""
    stages = [0, len(file["lineage"]) + 1] if file.get("lineage") else [0]
    return [
        marks.output_folder(prefix, file["meta"]["sourceId"], category, file["filePath"], stage)
        for category in marks.WRITABLE
        for stage in stages
    ]


def is_output(prefix: str, uri: str) -> bool:
    """Return whether a file lies where scripts write, below a namespace's output prefix."""
    parts = uri.removeprefix(f"{prefix}/").split("/")
    return bool(prefix) and uri.startswith(f"{prefix}/") and len(parts) > 3 and parts[1] in marks.WRITABLE


def origin_of(head: Head) -> marks.Origin | None:
    """Return the origin that a file is marked with, if any. Raise ValueError if the mark is damaged."""
    text = head.attributes.get(marks.ATTRIBUTE)
    return marks.Origin.decode(text) if text else None


def input_file(sighting: Sighting, head: Head, labels: list[Json], source: Source | None) -> Json:
    """Return the `inputFile` of a version. Raise ValueError or Invalid if the file's marks are damaged."""
    scheme, _, location = sighting.uri.partition("://")
    bucket, _, key = location.partition("/")
    identity, kind = marks.file_id(sighting.uri), (source and source.type) or SCHEMES[scheme].source_type
    # HTTP's own headers, such as Content-Type, have capitals; the user's metadata has none.
    tags, metadata = marks.tags_and_metadata(
        {name: value for name, value in head.attributes.items() if name == name.lower()}
    )
    origin = origin_of(head) or marks.Origin(
        "", [], "RAW", f"/{key}", source.id if source else bucket, kind,
        (source.name or source.id) if source else bucket, tags, metadata,
    )  # fmt: skip
    file: Json = {
        "type": SCHEMES[scheme].pointer_type,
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
    file |= {"versionId": head.version_id or sighting.version_id, "eTag": sighting.etag}
    file["labels"] = [*given.get("labels", []), *labels]
    return parse(InputFile, file | {"lineage": origin.lineage or given.get("lineage", [])}).completed()
