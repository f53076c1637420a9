"""Restores a table's version as `headrace rollback` does, and previews its rows as `headrace sql` does.

A preview takes three requests: one starts its run, one asks for the rows until they are there, and one
deletes the run. Each can be repeated after a lost reply.
"""

from datetime import UTC, datetime, timedelta

from aiohttp import web

from headrace.api.base import GROUP, Json, Model
from headrace.api.problems import parse
from headrace.api.scalars import Line, Name, TableName
from headrace.api.tables import VersionId
from headrace.core.diagnosis.explain_run import neglect
from headrace.core.invocations import one_action
from headrace.core.views import printed_rows
from headrace.core.views.snapshot import Snapshot
from headrace.kube.client import Client
from headrace.kube.query_log import query_log
from headrace.kube.resources import INVOCATIONS
from headrace.server.access import checked_name
from headrace.server.errors import Refusal
from headrace.server.ui.commands.caller import Caller, Command, json_body

_PREVIEW_LABEL = f"{GROUP}/preview"
_PREVIEWED_ROWS = 100
_PREVIEW_MINUTES = 10
_ABANDONED_AFTER = timedelta(minutes=_PREVIEW_MINUTES + 5)


class _Request(Model):
    id: Line
    table: TableName
    connection: Name
    service_account: Name | None = None

    def invocation(self, request: web.Request, kind: str, body: Json) -> Json:
        namespace = checked_name(request.match_info["namespace"])
        # One id with other fields is another request, and must not be answered with the first one's run.
        return one_action.invocation_of(namespace, kind, body, self.service_account, self.model_dump_json())


class _Restore(_Request):
    version: VersionId


async def _body(caller: Caller, request: web.Request) -> Json:
    """Read a request's body, once the API server has shown that the caller may see the namespace's tables."""
    namespace = checked_name(request.match_info["namespace"])
    await caller.client.list(INVOCATIONS, namespace, fieldSelector="metadata.name=-")
    return await json_body(request)


async def restore(caller: Caller, request: web.Request) -> Json:
    asked = parse(_Restore, await _body(caller, request))
    body = one_action.rollback_body(asked.table, asked.version, asked.connection)
    created = await caller.client.ensure(INVOCATIONS, asked.invocation(request, "rollback", body))
    return {"invocation": created["metadata"]["name"]}


async def start_preview(caller: Caller, request: web.Request) -> Json:
    asked = parse(_Request, await _body(caller, request))
    query = one_action.whole_table(asked.table)
    manifest = asked.invocation(
        request, "sql", one_action.query_body(query, _PREVIEWED_ROWS, asked.connection, "duckdb")
    )
    manifest["metadata"]["labels"] = {_PREVIEW_LABEL: "true"}
    manifest["spec"]["timeout"] = f"{_PREVIEW_MINUTES}m"
    await _delete_abandoned(caller.client, manifest["metadata"]["namespace"])
    return {"invocation": (await caller.client.ensure(INVOCATIONS, manifest))["metadata"]["name"]}


async def _delete_abandoned(client: Client, namespace: str) -> None:
    """Delete the previews whose pages were closed before they could."""
    for it in await client.list(INVOCATIONS, namespace, labelSelector=_PREVIEW_LABEL):
        if datetime.now(UTC) - datetime.fromisoformat(it["metadata"]["creationTimestamp"]) > _ABANDONED_AFTER:
            await client.delete(INVOCATIONS, it)


async def _preview(caller: Caller, request: web.Request) -> Json:
    found = await caller.get(INVOCATIONS, request)
    if _PREVIEW_LABEL not in found["metadata"].get("labels", {}):
        raise Refusal(400, f"{found['metadata']['name']} is not a preview")
    return found


async def preview_rows(caller: Caller, request: web.Request) -> Json:
    """Return the run's state, with its rows once it has succeeded, and otherwise with what holds it up."""
    run = Snapshot(await _preview(caller, request))
    if (state := run.status.state) != "SUCCEEDED":
        neglected = neglect(run, datetime.now(UTC))
        message = f"{neglected.cause} {neglected.remedy}" if neglected else run.status.message
        return {"state": state, "message": message}
    (action,) = run.status.actions or []
    log = await query_log(caller.client, request.match_info["namespace"], action)
    try:
        columns, rows = printed_rows.read(log, action.output["rows"])
    except printed_rows.Unreadable as error:
        return {"state": "FAILED", "message": str(error)}
    cells = [list(map(printed_rows.as_cell, row)) for row in rows]
    return {"state": state, "columns": columns, "rows": cells, "isCut": action.output["cut"]}


async def end_preview(caller: Caller, request: web.Request) -> Json:
    await caller.client.delete(INVOCATIONS, await _preview(caller, request))
    return {}


COMMANDS: dict[str, Command] = {
    "table/restore": restore,
    "previews": start_preview,
    "previews/{name}/rows": preview_rows,
    "previews/{name}/end": end_preview,
}
