"""Where an output file goes, and what it inherits from the input file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from headrace.runners import marks
from headrace.sdk.model import File

WRITABLE = tuple(it for it in marks.CATEGORIES if it != "RAW")
NO_SOURCE = "invocations"  # stands for the source where there is no input file


def place(prefix: str, run: Mapping[str, Any], name: str, category: str) -> tuple[str, marks.Origin]:
    """The URI and the origin of a new file."""
    if (category := str(category).upper()) not in WRITABLE:
        raise ValueError(f"file_category: expected one of {', '.join(WRITABLE)}, not {category!r}")
    if any(part in ("", ".", "..") for part in name.split("/")) or any(c < " " or c == "\x7f" for c in name):
        raise ValueError(
            f"file_name: {name!r} is not a name inside the output folder; use one like plate/a.json"
        )
    parent: File = run.get("inputFile") or File()
    meta = parent.get("meta", {})
    path = parent.get("filePath") or parent.get("fileKey") or run["invocation"]
    source_id = meta.get("sourceId") or NO_SOURCE
    origin = marks.Origin(
        invocation=run["invocation"],
        lineage=[*parent.get("lineage", []), *([run["pipeline"]] if run.get("pipeline") else [])],
        category=category,
        file_path=f"{path}/{name}",
        source_id=source_id,
        source_type=meta.get("sourceType") or "unknown",
        source_name=meta.get("sourceName") or source_id,
        tags=list(parent.get("customTags", [])),
        metadata=dict(parent.get("customMetadata", {})),
    )
    return marks.output_folder(prefix, source_id, category, path) + name, origin


def extend(origin: marks.Origin, tags: Iterable[str], metadata: Mapping[str, Any]) -> None:
    """As in ts-sdk, a script may add to what a file inherits, but not repeat or replace any of it."""
    if isinstance(tags, str):
        raise TypeError(f"custom_tags: expected a list, such as [{tags!r}]")
    for tag in tags:
        if not isinstance(tag, str) or not tag or "," in tag:
            raise ValueError(f"custom_tags: a tag is text without commas, not {tag!r}")
        if tag in origin.tags:
            raise ValueError(f"custom_tags: the file already has the tag {tag!r}; leave it out")
        origin.tags.append(tag)
    for key, value in metadata.items():
        if key in origin.metadata:
            raise ValueError(f"custom_metadata: the file inherits {key!r} from the input; use another key")
        origin.metadata[str(key)] = str(value)


def pointer(uri: str, version: str) -> File:
    scheme, _, bucket, key = uri.split("/", 3)
    return File(
        type="gcsfile" if scheme == "gs:" else "s3file",
        bucket=bucket,
        fileKey=key,
        fileId=marks.file_id(uri),
        version=version,
    )
