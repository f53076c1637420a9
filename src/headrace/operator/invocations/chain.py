"""Reads the chain of runs that a retry continues."""

from collections.abc import Awaitable, Callable

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.progress import ActionStatus
from headrace.core.backup import first_uid
from headrace.core.graphs.graph import Graph
from headrace.core.invocations import rerunning, write_keys
from headrace.core.invocations.write_keys import Origins
from headrace.store.predecessors import Run, last_begun, predecessor, read
from headrace.store.reader import Reader

# Resets the kept actions whose rows have been overwritten, and returns them.
Redo = Callable[[list[ActionStatus]], Awaitable[set[int]]]


async def load_statuses(
    reader: Reader, current: Json, invocation: WorkflowInvocation, graph: Graph, redo: Redo
) -> list[ActionStatus]:
    """Return where a run's actions stand. A retry that has recorded nothing yet resumes its predecessor."""
    earlier = invocation.spec.restart_of
    if not earlier:
        return await reader.statuses(current, graph)
    if invocation.status.counts:
        statuses = await reader.statuses(current, graph)
        origins = await _origins(reader, Run(current, graph, statuses), set())
    else:
        old = await last_begun(reader, current)
        invocation.status.restarted, invocation.status.restarted_from = True, earlier.name
        statuses, changed = old.resumed(graph, invocation.spec.args)
        reset = await redo(statuses) | rerunning.run_again(graph, statuses, earlier.from_)
        anew = {str(statuses[it].target) for it in reset}
        inherited = write_keys.inherited(graph, old.graph, await _origins(reader, old, set()), changed)
        origins = {target: [invocation.metadata.first_uid] for target in write_keys.lacking(graph, [])}
        origins |= {target: it for target, it in inherited.items() if target not in anew}
    for status in statuses:
        status.write_origins = origins.get(str(status.target))
    return statuses


async def _origins(reader: Reader, run: Run, seen: set[str]) -> Origins:
    """Return the origins of a run's writes. A retry's status has them, so earlier runs may be pruned.

    A run that recorded none wrote under its own UID, and its predecessors may have written under theirs.
    """
    recorded = {str(it.target): it.write_origins for it in run.statuses if it.write_origins}
    lacking = write_keys.lacking(run.graph, run.statuses)
    before: Origins = {}
    if lacking and (earlier := run.item["spec"].get("restartOf")):
        seen.add(run.item["metadata"]["uid"])
        old = await predecessor(reader, run.item)
        if old and old["metadata"]["uid"] not in seen:
            older = await read(reader, old)
            before = write_keys.inherited(run.graph, older.graph, await _origins(reader, older, seen))
        elif "uid" in earlier:  # it is gone, and `headrace retry` changes no action
            before = {target: [earlier["uid"]] for target in lacking}
    return recorded | {target: [first_uid(run.item), *before.get(target, [])] for target in lacking}
