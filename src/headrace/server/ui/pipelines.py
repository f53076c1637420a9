"""Serves a pipeline's files, and says why each did or did not match."""

import json

from aiohttp import web

from headrace.api.base import Json
from headrace.api.pipeline import Pipeline
from headrace.api.problems import Invalid, parse
from headrace.core.pipelines import file_versions
from headrace.core.pipelines.file_versions import Head, Sighting
from headrace.core.pipelines.sources import source_of
from headrace.core.pipelines.triggers import judge
from headrace.core.views.overview import run_summary, stall_of
from headrace.kube.cache import key_of
from headrace.kube.resources import PIPELINES
from headrace.server.errors import Refusal
from headrace.server.ui.lineage import Tracer
from headrace.server.ui.sources import Sources, View, number, search_text
from headrace.store import browsing
from headrace.store.ledger import BACKLOG, State

_PAGE = 50
_VERSIONS = 10
_FILTERS: dict[str, list[State]] = {it.value: [it] for it in State} | {
    "": [it for it in State if it != State.IGNORED],
    "waiting": list(BACKLOG),
}


async def pipeline(sources: Sources, request: web.Request) -> web.Response:
    found = await sources.named(request, PIPELINES)
    if not (states := _FILTERS.get(request.query.get("state", ""))):
        raise Refusal(400, f"state must be one of {', '.join(State)}")
    files = await sources.reader.database.run(
        browsing.files, key_of(found), states, search_text(request), number(request, "before"), _PAGE + 1
    )
    spec, status = found["spec"], found.get("status", {})
    polled = {it["id"]: it for it in status.get("sources", [])}
    return web.json_response(
        {
            "name": found["metadata"]["name"],
            "description": spec.get("description") or spec.get("displayName"),
            "state": status.get("state", "STARTING"),
            "stall": stall_of(found),
            "counts": status.get("counts", {}) | {"waiting": status.get("backlog", 0)},
            "sources": [polled.get(it["id"], it) for it in spec.get("sources", [])],
            "files": files[:_PAGE],
            "older": files[_PAGE - 1]["id"] if len(files) > _PAGE else None,
        }
    )


async def _file(sources: Sources, request: web.Request) -> tuple[Json, Json]:
    """Return the pipeline and the row of its ledger that the request names."""
    found, identity = await sources.named(request, PIPELINES), number(request, "id") or 0
    await sources.access.require_list(request)
    if not (row := await sources.reader.database.run(browsing.file, key_of(found), identity)):
        raise Refusal(404, f"the pipeline has no file with the id {identity}")
    return found, row


async def file(sources: Sources, request: web.Request) -> web.Response:
    found, row = await _file(sources, request)
    namespace, name = key_of(found)
    run = row["state"] not in (State.HELD, State.WITHHELD) and row["invocation"]
    run = run and await sources.reader.find(namespace, row["invocation"])
    body = {key: row[key] for key in ("id", "uri", "version", "modified", "state", "round")}
    body["run"] = run_summary(run) if run else None
    body["versions"] = await sources.reader.database.run(
        browsing.versions, namespace, [name], row["uri"], _VERSIONS
    )
    try:
        parsed = parse(Pipeline, found)
        known = (run or {}).get("spec", {}).get("file", {}).get("inputFile")
        described = known or json.loads(row["input_file"] or "null") or await _inspect(sources, parsed, row)
        verdict = judge(parsed, described)
        body |= {"matches": verdict.matches, "reasons": verdict.reasons, "inputFile": described}
    except (Refusal, Invalid) as error:
        body["unexplained"] = str(error)
    return web.json_response(body)


async def _inspect(sources: Sources, parsed: Pipeline, row: Json) -> Json:
    """Rebuild a file's inputFile from storage. The ledger keeps none for a file that has no run."""
    sighting = Sighting(row["uri"], row["version"], row["modified"], *json.loads(row["sighting"]))
    namespace, head, labels = parsed.metadata.namespace, Head(), []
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
    "pipelines/{name}/files/{id}": file,
    "pipelines/{name}/files/{id}/lineage": lineage,
}
