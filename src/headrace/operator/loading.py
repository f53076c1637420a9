"""Finding a run's graph, and where its actions stand."""

import asyncio

from headrace.api.base import Json
from headrace.api.invocation import InvocationState, Predecessor, WorkflowInvocation
from headrace.api.problems import Invalid, Problem, quote
from headrace.api.progress import ActionStatus
from headrace.core import graph_file, restart
from headrace.core.graph import Graph
from headrace.core.validation import check_invocation, checked_graph
from headrace.operator import storage
from headrace.operator.cluster import Cluster
from headrace.store import files
from headrace.store.reader import Reader

_PARSING = asyncio.Lock()  # a large graph takes much memory


async def load_graph(cluster: Cluster, reader: Reader, invocation: WorkflowInvocation) -> Graph:
    """A file is pinned: the store keeps its content, and the invocation's status gets its digest."""
    spec, status, namespace = invocation.spec, invocation.status, invocation.metadata.namespace
    if not spec.graph_uri:
        return checked_graph(spec, None)
    if problems := check_invocation(invocation):
        raise Invalid(problems)
    uri, wanted = spec.graph_uri, status.graph_digest or spec.graph_digest
    data = await reader.database.run(files.load_graph, namespace, wanted) if wanted else None
    try:
        data = data or await storage.read(cluster, namespace, uri, graph_file.MAX_BYTES, spec.config_maps)
    except storage.TooLarge:
        raise Invalid([Problem("spec.graphUri", f"is over {graph_file.MAX_BYTES // 2**20} MiB")]) from None
    digest = graph_file.digest_of(data)
    if status.graph_digest not in (None, digest):
        raise storage.Unavailable(f"the store lost the graph {wanted}, and the file has changed; restore it")
    if wanted not in (None, digest):
        raise Invalid([Problem("spec.graphDigest", f"the file's digest is {digest}")])
    async with _PARSING:
        graph = await asyncio.to_thread(lambda: checked_graph(spec, graph_file.parse_graph_file(uri, data)))
    await reader.database.run(files.save_graph, namespace, digest, data)
    status.graph_digest = digest
    return graph


async def load_statuses(
    reader: Reader, current: Json, invocation: WorkflowInvocation, graph: Graph
) -> list[ActionStatus]:
    earlier = invocation.spec.restart_of
    if invocation.status.counts or not earlier:
        return await reader.statuses(current, graph)
    old = await _predecessor(reader, invocation.metadata.namespace, earlier)
    old_graph = await reader.graph(old)
    old_statuses = await reader.statuses(old, old_graph)
    if old["status"].get("counts") and not old_graph.nodes:
        raise Invalid([Problem("spec.restartOf", f"the store no longer has the graph of {earlier.name}")])
    invocation.status.restarted, invocation.status.restarted_from = True, earlier.name
    return restart.resumed(graph, earlier.name, old_graph if old_statuses else Graph([]), old_statuses)


async def _predecessor(reader: Reader, namespace: str, earlier: Predecessor) -> Json:
    if not (old := await reader.find(namespace, earlier.name, earlier.uid)):
        raise Invalid([Problem("spec.restartOf", f"there is no invocation {quote(earlier.name)}")])
    if not InvocationState(old.get("status", {}).get("state", "PENDING")).finished:
        raise Invalid([Problem("spec.restartOf", f"{earlier.name} has not finished")])
    return old
