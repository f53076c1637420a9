"""Serves a pipeline's files, and says why each did or did not match."""

import asyncio
import json
import re
from contextlib import suppress

from aiohttp import web

from headrace.api.base import Json
from headrace.api.pipeline import Pipeline
from headrace.api.problems import Invalid, parse
from headrace.core.pipelines import file_versions
from headrace.core.pipelines.file_versions import Head, Sighting
from headrace.core.pipelines.sources import source_of
from headrace.core.pipelines.triggers import judge
from headrace.core.views.overview import run_summary, stall_of
from headrace.kube.cache import Key, key_of
from headrace.kube.resources import PIPELINES
from headrace.pod import marks
from headrace.server.access import checked_name
from headrace.server.errors import Refusal
from headrace.server.ui.lineage import Tracer
from headrace.server.ui.sources import Sources, View, number, search_text
from headrace.store import browsing
from headrace.store.ledger import BACKLOG, State

_PAGE = 50
_VERSIONS = 10
_PATIENCE_SECONDS = 2  # what the ledger knows is shown even while storage does not answer
_FILTERS: dict[str, list[State]] = {it.value: [it] for it in State} | {
    "": [it for it in State if it != State.IGNORED],
    "waiting": list(BACKLOG),
}


async def pipeline(sources: Sources, request: web.Request) -> web.Response:
    found = await sources.named(request, PIPELINES)
    if not (states := _FILTERS.get(request.query.get("state", ""))):
        raise Refusal(400, f"state must be one of {', '.join(State)}")
    text = search_text(request) and request.query["q"].strip()  # the store minds its letter case itself
    files = await sources.reader.database.run(
        browsing.files, key_of(found), states, text, number(request, "before"), _PAGE + 1
    )
    spec, status = found["spec"], found.get("status", {})
    polled = {it["id"]: it for it in status.get("sources", [])}
    return web.json_response(
        {
            "name": found["metadata"]["name"],
            "description": spec.get("description") or spec.get("displayName"),
            "state": status.get("state", "STARTING"),
            "stall": stall_of(found),
            "disabled": spec.get("disabled", False),
            "counts": status.get("counts", {}) | {"waiting": status.get("backlog", 0)},
            "sources": [polled.get(it["id"], it) for it in spec.get("sources", [])],
            "files": files[:_PAGE],
            "older": files[_PAGE - 1]["id"] if len(files) > _PAGE else None,
        }
    )


async def _file(sources: Sources, request: web.Request) -> tuple[Json, Json]:
    """Return the pipeline and the row of its ledger that the request names."""
    found, identity = await sources.named(request, PIPELINES), number(request, "id")
    await sources.access.require_list(request)
    if identity is None:
        return found, await _linked_version(sources, request, key_of(found))
    if not (row := await sources.reader.database.run(browsing.file, key_of(found), identity)):
        raise Refusal(404, f"the pipeline has no file with the id {identity}")
    return found, row


async def _linked_version(sources: Sources, request: web.Request, key: Key) -> Json:
    """Return the row of the file `uri`: its version `at`, the one that the `run` read, or its latest."""
    uri, version, name = (request.query.get(it, "") for it in ("uri", "at", "run"))
    if not uri or any(len(it) > 2048 or re.search("[\0\ud800-\udfff]", it) for it in (uri, version)):
        raise Refusal(400, "uri must name a file; it and `at` may have 2,048 characters each, and no NUL")
    if name and not version:
        run = await sources.reader.find(key[0], checked_name(name))
        if (read := (run or {}).get("spec", {}).get("file", {})).get("uri") != uri:
            raise Refusal(404, f"the history has no run {name} on {uri}, so its version is not known")
        version = read["version"]
    if not (row := await sources.reader.database.run(browsing.version, key, uri, version)):
        raise Refusal(404, f"the pipeline has no record of {'this version of ' * bool(version)}{uri}")
    return row


async def file(sources: Sources, request: web.Request) -> web.Response:
    found, row = await _file(sources, request)
    key, sighting = key_of(found), browsing.sighting_of(row)
    run = row["invocation"] and await sources.reader.find(key[0], row["invocation"])
    body = {it: row[it] for it in ("id", "uri", "version", "modified", "state", "round")}
    # A later run may have been cancelled, which leaves the failure standing.
    failed = row["failure"] and await sources.reader.find(key[0], row["failure"])
    body |= {"run": run_summary(run) if run else None, "failure": run_summary(failed) if failed else None}
    body["versions"], body["versionCount"] = await sources.reader.database.run(
        browsing.versions, key, row["uri"], _VERSIONS
    )
    body["storage"] = "deleted" if row["deleted"] else None
    with suppress(Refusal):
        body["storage"] = await _fate(sources, key[0], sighting) or body["storage"]
    known = (run or {}).get("spec", {}).get("file", {}).get("inputFile") or json.loads(
        row["input_file"] or "null"
    )
    body["versionId"] = (known or {}).get("versionId") or sighting.version_id
    try:
        parsed = parse(Pipeline, found)
        described = known or await _inspect(sources, parsed, sighting)
        verdict = judge(parsed, described)
        body |= {"matches": verdict.matches, "reasons": verdict.reasons, "inputFile": described}
    except (Refusal, Invalid) as error:
        body["unexplained"] = str(error)
    return web.json_response(body)


async def _fate(sources: Sources, namespace: str, sighting: Sighting) -> str | None:
    """Return whether a version is storage's current one, or its file has been replaced or deleted."""
    if sighting.unverified or not marks.is_plain_key(file_versions.key_of(sighting.uri)):
        return None
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            head = await sources.lake.head(namespace, sighting.uri)
    except TimeoutError:
        return None
    return "deleted" if not head else "current" if head.version == sighting.version else "replaced"


async def _inspect(sources: Sources, parsed: Pipeline, sighting: Sighting) -> Json:
    """Rebuild a file's inputFile from storage. The ledger keeps none for a file that has no run."""
    namespace, head, labels = parsed.metadata.namespace, Head(), []
    if not marks.is_plain_key(file_versions.key_of(sighting.uri)):
        raise Refusal(409, "its key has //, a part . or .., or a control character; copy it to another key")
    if not sighting.unverified:
        if not (found := await sources.lake.head(namespace, sighting.uri, sighting.version_id)):
            raise Refusal(404, "the file is no longer in storage")
        if file_versions.etag_of(found.version) != sighting.etag:
            raise Refusal(404, "a later version has replaced this one in storage")
        head, labels = found, await sources.lake.labels(namespace, sighting.uri)
    try:
        source = source_of(sighting.uri, parsed.spec.sources)
        return file_versions.input_file(sighting, head, labels, source)
    except (ValueError, TypeError, Invalid, RecursionError) as error:
        raise Refusal(409, f"the file's marks are damaged, so it matches nothing: {error}") from None


async def lineage(sources: Sources, request: web.Request) -> web.Response:
    found, row = await _file(sources, request)
    namespace, name = key_of(found)
    others = sources.all_in(PIPELINES, namespace) if await sources.may_list(request, PIPELINES) else []
    tracer = Tracer(sources, namespace, {name, *(it["metadata"]["name"] for it in others)})
    return web.json_response(await tracer.trace(row))


VIEWS: dict[str, View] = {
    "pipelines/{name}": pipeline,
    "pipelines/{name}/file": file,
    "pipelines/{name}/files/{id}": file,
    "pipelines/{name}/files/{id}/lineage": lineage,
}
