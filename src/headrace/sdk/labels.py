"""A file's labels, which lie beside it in objects that are only ever added."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping

from headrace.runners import marks
from headrace.sdk.lake import Lake
from headrace.sdk.model import AnyLabel, Label, LabelDict

_LIMITS = {"name": 128, "value": 256}


def checked(labels: Iterable[AnyLabel] | None) -> list[LabelDict]:
    result = []
    for label in labels or ():
        fields = vars(label) if isinstance(label, Label) else label
        if not isinstance(fields, Mapping) or fields.keys() != _LIMITS.keys():
            raise ValueError(f"labels: expected a Label or a dict of name and value, not {label!r}")
        for key, limit in _LIMITS.items():
            if not isinstance(text := fields.get(key), str) or not 0 < len(text) <= limit:
                raise ValueError(f"labels: a {key} is text of 1 to {limit} characters, not {text!r}")
        result.append(LabelDict(name=fields["name"], value=fields["value"]))
    return result


def add(lake: Lake, prefix: str, uri: str, labels: list[LabelDict]) -> None:
    if labels:
        data = json.dumps(labels).encode()
        # Named by its content, so that a retry adds nothing.
        lake.put(f"{marks.labels_folder(prefix, uri)}{hashlib.sha256(data).hexdigest()[:32]}.json", data, {})


def stored(lake: Lake, prefix: str, uri: str) -> list[LabelDict]:
    parts = lake.list(marks.labels_folder(prefix, uri))
    return [label for part in parts for label in json.loads(b"".join(lake.get(part).chunks))]


def distinct(labels: Iterable[LabelDict]) -> list[LabelDict]:
    pairs = sorted({(it["name"], it["value"]) for it in labels})
    return [LabelDict(name=name, value=value) for name, value in pairs]
