"""Serves a table's checks. Their results come from the runs of the actions that write it."""

from aiohttp import web

from headrace.api.base import Json
from headrace.api.checks import Checks
from headrace.api.problems import Invalid, parse
from headrace.core.pipelines.status import creation_order
from headrace.core.tables.builds import owner_of
from headrace.core.tables.writers import actions_of, owner_name
from headrace.core.views.table_checks import Tried, WritingAction, results, writing_actions
from headrace.core.views.table_list import failed_partitions
from headrace.kube.resources import INVOCATIONS
from headrace.server.ui.sources import Sources, View
from headrace.server.ui.table_partitions import last_run
from headrace.server.ui.tables import Subject

_WRITERS = 10


async def checks(sources: Sources, request: web.Request) -> web.Response:
    it = await Subject.of(sources, request)
    own = writing_actions(it.table, it.writers, it.writing)
    found = [result for action in own[:_WRITERS] for result in await _results(sources, it.namespace, action)]
    return web.json_response({"checks": found, "moreWriters": len(own[_WRITERS:])})


async def _results(sources: Sources, namespace: str, action: WritingAction) -> list[Json]:
    name, owner, last_write = action
    written = await _tried(sources, namespace, last_write, name) if last_write else None
    run = await _telling_run(sources, namespace, owner) if owner else None
    latest = await _tried(sources, namespace, run, name) if run and run != last_write else written
    if owner and (listed := actions_of(owner)) is not None:
        defined = _checks_in(listed[name])
    else:  # the definition is in a file or a Protocol, or its owner is gone
        defined = next((tried.checks for tried in (latest, written) if tried), None)
    return [result | {"action": name} for result in results(defined, written, latest)]


def _checks_in(action: Json) -> Checks | None:
    try:
        return parse(Checks, action.get("sql", {}).get("checks", {}))
    except Invalid:  # its owner is stalled, and says why
        return None


async def _telling_run(sources: Sources, namespace: str, owner: Json) -> str | None:
    """Return the run of the latest partition that still counts as failed, or else the last that has ended."""
    failed = failed_partitions(owner)
    if failed and (found := await last_run(sources, namespace, owner["metadata"]["name"], failed[-1])):
        return str(found["metadata"]["name"])
    ended = [
        run
        for run in sources.all_in(INVOCATIONS, namespace)
        if owner_of(run["metadata"].get("labels", {})) == owner_name(owner)
        and run.get("status", {}).get("state") in ("SUCCEEDED", "FAILED")
    ]
    return max(ended, key=creation_order)["metadata"]["name"] if ended else None


async def _tried(sources: Sources, namespace: str, name: str, action: str) -> Tried | None:
    """Return an action as a run had it, or None if the run is no longer kept or lacks the action."""
    if not (run := await sources.reader.find(namespace, name)):
        return None
    graph = await sources.reader.graph(run)
    if not (node := next((it for it in graph.nodes if str(it.action.target) == action), None)):
        return None
    assertions = [
        position
        for position in graph.dependents[node.position]
        if (sql := graph.nodes[position].action.sql) and sql.type == "ASSERTION"
    ]
    statuses = [
        status
        for position in (node.position, *assertions)
        for status in await sources.reader.statuses(run, graph, position, position + 1)
    ]
    if not statuses:
        return None
    partition, own = run["spec"].get("cause", {}).get("partition"), node.action.sql
    return Tried(name, partition, own.checks if own else None, statuses[0], statuses[1:])


VIEWS: dict[str, View] = {"table/checks": checks}
