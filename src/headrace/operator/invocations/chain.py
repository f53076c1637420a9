"""Reads the chain of runs that a retry continues."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.invocation import InvocationState, Predecessor, WorkflowInvocation
from headrace.api.problems import Invalid, Problem, parse, quote
from headrace.api.progress import ActionStatus
from headrace.core.backup import first_uid
from headrace.core.graphs.graph import Graph
from headrace.core.invocations import rerunning, restart, write_keys
from headrace.core.invocations.write_keys import Origins
from headrace.store.reader import Reader

_FIELD = "spec.restartOf"
# Resets the kept actions whose rows have been overwritten, and returns them.
Redo = Callable[[list[ActionStatus]], Awaitable[set[int]]]


@dataclass(frozen=True)
class _Run:
    item: Json
    graph: Graph
    statuses: Sequence[ActionStatus]


async def load_statuses(
    reader: Reader, current: Json, invocation: WorkflowInvocation, graph: Graph, redo: Redo
) -> list[ActionStatus]:
    """Return where a run's actions stand. A retry that has recorded nothing yet resumes its predecessor."""
    earlier = invocation.spec.restart_of
    if not earlier:
        return await reader.statuses(current, graph)
    if invocation.status.counts:
        statuses = await reader.statuses(current, graph)
        origins = await _origins(reader, _Run(current, graph, statuses), set())
    else:
        old = await _last_begun(reader, current)
        invocation.status.restarted, invocation.status.restarted_from = True, earlier.name
        old_graph = old.graph if old.statuses else Graph([])
        changed = restart.with_other_arguments(graph, invocation.spec.args, old.item["spec"].get("args", {}))
        statuses = restart.resumed(graph, old.item["metadata"]["name"], old_graph, old.statuses, changed)
        reset = await redo(statuses) | rerunning.run_again(graph, statuses, earlier.from_)
        anew = {str(statuses[it].target) for it in reset}
        inherited = write_keys.inherited(graph, old.graph, await _origins(reader, old, set()), changed)
        origins = {target: [invocation.metadata.first_uid] for target in write_keys.lacking(graph, [])}
        origins |= {target: it for target, it in inherited.items() if target not in anew}
    for status in statuses:
        status.write_origins = origins.get(str(status.target))
    return statuses


async def _last_begun(reader: Reader, item: Json) -> _Run:
    """Return the run to resume. A retry that ended before it took anything over is passed over."""
    seen = {item["metadata"]["uid"]}
    while True:
        name = item["spec"]["restartOf"]["name"]
        if not (old := await _predecessor(reader, item)) or old["metadata"]["uid"] in seen:
            raise Invalid([Problem(_FIELD, f"there is no invocation {quote(name)}")])
        status = old.get("status", {})
        if not InvocationState(status.get("state", "PENDING")).finished:
            raise Invalid([Problem(_FIELD, f"{name} has not finished")])
        if status.get("counts") or "restartOf" not in old["spec"]:
            run = await _read(reader, old)
            if status.get("counts") and not run.graph.nodes:
                raise Invalid([Problem(_FIELD, f"the store no longer has the graph of {name}")])
            return run
        seen.add((item := old)["metadata"]["uid"])


async def _origins(reader: Reader, run: _Run, seen: set[str]) -> Origins:
    """Return the origins of a run's writes. A retry's status has them, so earlier runs may be pruned.

    A run that recorded none wrote under its own UID, and its predecessors may have written under theirs.
    """
    recorded = {str(it.target): it.write_origins for it in run.statuses if it.write_origins}
    lacking = write_keys.lacking(run.graph, run.statuses)
    before: Origins = {}
    if lacking and (earlier := run.item["spec"].get("restartOf")):
        seen.add(run.item["metadata"]["uid"])
        old = await _predecessor(reader, run.item)
        if old and old["metadata"]["uid"] not in seen:
            older = await _read(reader, old)
            before = write_keys.inherited(run.graph, older.graph, await _origins(reader, older, seen))
        elif "uid" in earlier:  # it is gone, and `headrace retry` changes no action
            before = {target: [earlier["uid"]] for target in lacking}
    return recorded | {target: [first_uid(run.item), *before.get(target, [])] for target in lacking}


async def _predecessor(reader: Reader, item: Json) -> Json | None:
    """Find the run that this one retries. A restored run has a new UID, so its first UID counts too."""
    earlier, namespace = parse(Predecessor, item["spec"]["restartOf"]), item["metadata"]["namespace"]
    latest = await reader.find(namespace, earlier.name)
    if latest and earlier.uid in (None, latest["metadata"]["uid"], first_uid(latest)):
        return latest
    return await reader.find(namespace, earlier.name, earlier.uid)


async def _read(reader: Reader, item: Json) -> _Run:
    graph = await reader.graph(item)
    return _Run(item, graph, await reader.statuses(item, graph))
