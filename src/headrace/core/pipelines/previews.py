"""Ties a request to reprocess files to the preview that someone has seen."""

import hashlib
import json
from collections.abc import Iterable

from headrace.api.base import Json


def preview_id(namespace: str, pipeline: str, files: Iterable[Json]) -> str:
    """Return a short name for a preview. It changes with any of its versions, and once one is queued."""
    versions = sorted((it["uri"], it["version"], it["round"]) for it in files)
    return hashlib.sha256(json.dumps([namespace, pipeline, versions]).encode()).hexdigest()[:12]
