"""What a file carries besides its content: its origin on the object, and labels beside it."""

from __future__ import annotations

import base64
import json
import uuid
import zlib
from dataclasses import asdict, dataclass, field

ATTRIBUTE = "headrace"  # the key of the object's metadata
CATEGORIES = ("RAW", "IDS", "PROCESSED", "TMP")
_MAX_ENCODED = 1900  # S3 allows an object 2 KB of metadata


@dataclass
class Origin:
    """Of a file that a step wrote."""

    invocation: str
    lineage: list[str]  # the pipelines that it came from; the last one wrote it
    category: str
    file_path: str
    source_id: str
    source_type: str
    source_name: str
    tags: list[str] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)

    def encode(self) -> str:
        text = base64.b64encode(zlib.compress(json.dumps(asdict(self)).encode(), 9)).decode()
        if len(text) > _MAX_ENCODED:
            raise ValueError("the file's path, tags and metadata do not fit in 2 KB; use labels for some")
        return text

    @classmethod
    def decode(cls, text: str) -> Origin:
        """Raises ValueError."""
        try:
            fields = json.loads(zlib.decompressobj().decompress(base64.b64decode(text), 2**16))
            return cls(**{key: fields[key] for key in cls.__dataclass_fields__ if key in fields})
        except (zlib.error, TypeError, RecursionError) as error:
            raise ValueError(str(error)) from None


def file_id(uri: str) -> str:
    """The same for every version of a file."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, uri))


def output_folder(prefix: str, source_id: str, category: str, input_path: str) -> str:
    """Where a step writes the files that it makes from an input file."""
    parts = [
        part for part in f"{source_id}/{category}/{input_path}".split("/") if part not in ("", ".", "..")
    ]
    return f"{prefix.rstrip('/')}/{'/'.join(parts)}/"


def labels_folder(prefix: str, uri: str) -> str:
    """Each object in it is a JSON list of `{name, value}`. Adding labels never rewrites a file, which would
    make a new version of it."""
    return f"{prefix.rstrip('/')}/.labels/{file_id(uri)}/"
