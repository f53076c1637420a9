"""Cuts an executed notebook down to what a page shows. Any program may have written the file."""

import json
import re
from itertools import groupby
from typing import Any

from headrace.api.base import Json
from headrace.core.views.logs import as_last_drawn

_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")
_TEXTS = {"text/html": "html", "text/markdown": "markdown", "text/latex": "text"}
_SCRIPT = re.compile(r"<script\b", re.IGNORECASE)


def cells_of(content: bytes) -> list[Json]:
    """Return a notebook's cells. Raise ValueError if the file is not a notebook."""
    try:
        return [
            {
                "type": str(cell["cell_type"]),
                "source": _text(cell.get("source", "")),
                "count": count if type(count := cell.get("execution_count")) is int else None,
                "outputs": _outputs(cell.get("outputs", [])),
            }
            for cell in json.loads(content)["cells"]
            # These are papermill's pointers to the cell that failed, written in HTML.
            if "papermill-error-cell-tag" not in cell.get("metadata", {}).get("tags", [])
        ]
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not in nbformat 4") from None


def _outputs(outputs: list[Json]) -> list[Json]:
    """A kernel sends a stream in pieces, which may end within a line, as a progress bar's do."""
    found: list[Json] = []
    for stream, run in groupby(outputs, lambda it: it["output_type"] == "stream" and [it.get("name")]):
        if not stream:
            found += map(_output, run)
        elif (text := as_last_drawn("".join(_text(it["text"]) for it in run))).strip():
            found.append({"type": "text", "content": text})
    return found


def _output(output: Json) -> Json:
    if output["output_type"] == "error":
        lines = output.get("traceback") or [f"{output['ename']}: {output['evalue']}"]
        return {"type": "error", "content": "\n".join(lines)}
    data = output["data"]
    if kind := next((it for it in _IMAGES if it in data), None):
        return {"type": "image", "format": kind, "content": _text(data[kind])}
    if kind := next((it for it in _TEXTS if it in data), None):
        content = _text(data[kind])
        needs_scripts = kind == "text/html" and _SCRIPT.search(content)
        return {"type": _TEXTS[kind], "content": content} | ({"hasScripts": True} if needs_scripts else {})
    if "application/json" in data:
        return {"type": "text", "content": json.dumps(data["application/json"], indent=2, ensure_ascii=False)}
    if "text/plain" in data:
        return {"type": "text", "content": _text(data["text/plain"])}
    return {"type": "text", "content": f"[{', '.join(data)} is not shown]"}


def _text(value: Any) -> str:
    return "".join(value)
