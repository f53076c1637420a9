"""A stored object in the three forms of `read_file`."""

from __future__ import annotations

import io
import re
import tempfile
from pathlib import PurePosixPath
from typing import IO

from headrace.pod import marks
from headrace.pod.storage import Stored, unpack
from headrace.sdk.model import File, ReadResult, uri_of

FORMS = ("body", "file_obj", "download")


def origin_of(stored: Stored) -> marks.Origin | None:
    try:
        return marks.Origin.decode(stored.metadata[marks.ATTRIBUTE])
    except (KeyError, ValueError):
        return None


def tags_and_metadata(stored: Stored) -> tuple[list[str], dict[str, str]]:
    if origin := origin_of(stored):
        return origin.tags, origin.metadata
    return marks.tags_and_metadata(stored.metadata)


def etag_of(file: File) -> str | None:
    """Return an inputFile's ETag. One from the first release has it only as part of its version."""
    version_key = re.fullmatch(r"([^:]+)@\d{10}", file.get("version", ""))
    return file.get("eTag") or (version_key[1] if version_key else None)


def require_version(file: File, stored: Stored) -> None:
    """Raise OSError if storage has answered with another version of the run's input file."""
    if etag_of(file) not in (None, stored.version):
        raise OSError(
            f"{uri_of(file)} was replaced after this run was made for it. The new version gets its own run; "
            "to process every version, turn on the bucket's versioning and use read_file"
        )


def read(file: File, stored: Stored, form: str, folder: str) -> ReadResult:
    tags, metadata = tags_and_metadata(stored)
    result = ReadResult(
        metadata=stored.metadata,
        custom_metadata=dict(file.get("customMetadata", metadata)),
        custom_tags=list(file.get("customTags", tags)),
        file=file,
    )
    if form == "body":
        # Joining the chunks would hold the content twice, while `getvalue` hands over the buffer itself.
        _save(stored, buffer := io.BytesIO(), folder)
        result["body"] = buffer.getvalue()
    elif form == "file_obj":
        # On disk, because readers of zip and Excel files seek.
        result["file_obj"] = spool = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        _save(stored, spool, folder)
        spool.seek(0)
    else:
        suffix = PurePosixPath(file["fileKey"]).suffix[:32]  # many parsers go by it
        with tempfile.NamedTemporaryFile(dir=folder, suffix=suffix, delete=False) as copy:
            _save(stored, copy, folder)
        result["download"] = copy.name
    return result


def _save(stored: Stored, target: IO[bytes], folder: str) -> None:
    if stored.gzipped:
        unpack(stored.chunks, target, folder)
    else:
        target.writelines(stored.chunks)
