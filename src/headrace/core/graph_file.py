"""The file that `graphUri` names."""

import base64
import gzip
import hashlib
import io
import zlib

from headrace.api.base import Json
from headrace.api.meta import PARTS_ANNOTATION
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.workflow import GraphDocument, Workflow
from headrace.core.documents import Unreadable, parse_documents

MAX_BYTES = 64 * 2**20
_MAX_PARTS = 64


def digest_of(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def part_names(first: Json) -> list[str]:
    """A file that one ConfigMap cannot hold goes on in NAME-2, NAME-3 and so on. Raises ValueError."""
    name, parts = (
        first["metadata"]["name"],
        first["metadata"].get("annotations", {}).get(PARTS_ANNOTATION, "1"),
    )
    if not parts.isdecimal() or int(parts) > _MAX_PARTS:
        raise ValueError(f"{PARTS_ANNOTATION} must be a number up to {_MAX_PARTS}")
    return [name, *(f"{name}-{number}" for number in range(2, int(parts) + 1))]


def beside(workflow: Workflow, documents: list[Json]) -> bytes | None:
    """A workflow's graph file, if ConfigMaps among these documents hold it."""
    name, _, key = (workflow.graph_uri or "").removeprefix("configmap://").partition("/")
    name = {alias.alias: alias.name for alias in workflow.config_maps}.get(name, name)
    data = b""
    try:
        maps = {it["metadata"]["name"]: it for it in documents if it.get("kind") == "ConfigMap"}
        for part in part_names(maps[name]):
            text = maps[part].get("data", {}).get(key)
            data += text.encode() if text else base64.b64decode(maps[part]["binaryData"][key])
    except (LookupError, TypeError, AttributeError, ValueError):
        return None
    return data


def parse_graph_file(uri: str, data: bytes) -> GraphDocument:
    try:
        if uri.partition("?")[0].endswith(".gz"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Unreadable(f"is larger than {MAX_BYTES // 2**20} MiB")
        documents = parse_documents(data)
    except (Unreadable, OSError, EOFError, zlib.error) as error:
        raise Invalid([Problem(uri, str(error))]) from None
    bare_list = len(documents) > 1 or "target" in documents[0]
    try:
        return parse(GraphDocument, {"actions": documents} if bare_list else documents[0])
    except Invalid as error:
        raise Invalid(Problem(f"{uri}: {it.field}", it.message) for it in error.problems[:50]) from None
