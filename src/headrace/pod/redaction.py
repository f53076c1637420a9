"""Keeping the credentials that this pod has from Secrets out of its log, its errors and its output."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from headrace.pod.credentials import Masker, credentials_in, pieces_of
from headrace.pod.plan import CONNECTION, RunnerError
from headrace.pod.text import read_text

# A pipeline's secret parameters, which scripts ask for by name.
SECRET_PREFIX = "HEADRACE_SECRET_"
# A process cannot tell which of its variables came from a Secret, so the pod gets each of them a second time,
# as this prefix, a number, `_` and the variable's name.
COPY_PREFIX = "HEADRACE_MASK_"
# A JSON list of the paths at which Secrets are mounted.
MOUNTS_VARIABLE = "HEADRACE_MOUNTED_SECRETS"


def _credentials() -> Iterator[tuple[str, str]]:
    for variable, value in os.environ.items():
        if variable.startswith(SECRET_PREFIX):
            yield from ((variable.removeprefix(SECRET_PREFIX), it) for it in pieces_of(value))
        elif variable.startswith(COPY_PREFIX):
            name = variable.removeprefix(COPY_PREFIX).partition("_")[2]
            yield from ((name, it) for it in credentials_in(name, value))
    for mount in (CONNECTION, *map(Path, json.loads(os.environ.get(MOUNTS_VARIABLE, "[]")))):
        for file in (mount, *mount.rglob("*")):
            if file.is_file() and os.access(file, os.R_OK):
                content = read_text(file, errors="surrogateescape")
                yield from ((file.name, it) for it in credentials_in(file.name, content))


@cache
def _masker_since(_change: int) -> Masker:
    return Masker(_credentials())


def _masker() -> Masker:
    """A warm pod may see its connection's Secret change, which the kubelet does by renaming in its folder."""
    return _masker_since(CONNECTION.stat().st_mtime_ns if CONNECTION.exists() else 0)


def redact(value: Any) -> Any:
    """Return bytes, text or any JSON with each credential replaced by `***`."""
    return _masker().mask(value)


def refuse_credentials(output: bytes) -> None:
    """Fail the action if its output holds a credential. Masking it would hand wrong data to what follows."""
    if objection := _masker().objection_to(output.decode()):
        raise RunnerError(objection)
