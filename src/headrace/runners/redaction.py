"""Keeping a pipeline's secret values out of logs, errors and outputs."""

from __future__ import annotations

import json
import os
from functools import cache
from typing import Any
from urllib.parse import quote

SECRET_PREFIX = "HEADRACE_SECRET_"
_MASK = "***"
_SHORTEST_LINE = 8  # of a value with several, such as a key file: a brace alone is no secret


@cache
def _forms() -> list[str]:
    """Each value as a program is likely to print it, longest first."""
    forms = set()
    for name, value in os.environ.items():
        if name.startswith(SECRET_PREFIX) and (value := value.strip()):
            escaped = (json.dumps(value), json.dumps(value, ensure_ascii=False), repr(value))
            forms |= {value, quote(value, safe="", errors="replace"), *(it[1:-1] for it in escaped)}
            forms |= {line.strip() for line in value.splitlines() if len(line.strip()) >= _SHORTEST_LINE}
    return sorted(forms, key=len, reverse=True)


def redact(value: Any) -> Any:
    """Bytes, text, or any JSON."""
    if isinstance(value, dict):
        return {redact(key): redact(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact(item) for item in value]
    for form in _forms():
        if isinstance(value, bytes):
            value = value.replace(os.fsencode(form), _MASK.encode())
        elif isinstance(value, str):
            value = value.replace(form, _MASK)
    return value
