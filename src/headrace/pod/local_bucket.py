"""The bucket of `headrace run --local`, which is a folder. A file's metadata is kept in another file."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path

NAME = "s3://local"
_METADATA = "_metadata"


def folder() -> Path | None:
    return Path(path) if (path := os.environ.get("HEADRACE_LOCAL_BUCKET")) else None


def _file(root: Path, key: str) -> Path:
    return root.with_name(root.name + _METADATA) / hashlib.sha256(key.encode()).hexdigest()


def metadata_of(root: Path, key: str) -> dict[str, str]:
    return dict(json.loads(file.read_bytes())) if (file := _file(root, key)).exists() else {}


def keep_metadata(root: Path, key: str, metadata: dict[str, str]) -> None:
    (file := _file(root, key)).parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(metadata))
