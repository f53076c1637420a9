"""Finds the run that a retry resumes."""

from collections.abc import Sequence
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.invocation import Predecessor, state_of
from headrace.api.problems import Invalid, Problem, parse, quote
from headrace.api.progress import ActionStatus
from headrace.core.backup import first_uid
from headrace.core.graphs.graph import Graph
from headrace.core.invocations import restart
from headrace.store.reader import Reader

_FIELD = "spec.restartOf"


@dataclass(frozen=True)
class Run:
    item: Json
    graph: Graph
    statuses: Sequence[ActionStatus]

    def resumed(self, graph: Graph, args: dict[str, str]) -> tuple[list[ActionStatus], set[int]]:
        """Return the statuses with which its retry starts, and the actions whose arguments have changed."""
        changed = restart.with_other_arguments(graph, args, self.item["spec"].get("args", {}))
        old_graph = self.graph if self.statuses else Graph([])
        return restart.resumed(
            graph, self.item["metadata"]["name"], old_graph, self.statuses, changed
        ), changed


async def last_begun(reader: Reader, item: Json) -> Run:
    """Return the run that a retry resumes, or raise Invalid. The retry need not have been created yet.

    A retry that ended before it took anything over is passed over.
    """
    seen = {item["metadata"].get("uid")}
    while True:
        name = item["spec"]["restartOf"]["name"]
        if not (old := await predecessor(reader, item)) or old["metadata"]["uid"] in seen:
            raise Invalid([Problem(_FIELD, f"there is no invocation {quote(name)}")])
        status = old.get("status", {})
        if not state_of(old).finished:
            raise Invalid([Problem(_FIELD, f"{name} has not finished")])
        if status.get("counts") or "restartOf" not in old["spec"]:
            run = await read(reader, old)
            if status.get("counts") and not run.graph.nodes:
                raise Invalid([Problem(_FIELD, f"the store no longer has the graph of {name}")])
            return run
        seen.add((item := old)["metadata"]["uid"])


async def predecessor(reader: Reader, item: Json) -> Json | None:
    """Find the run that this one retries. A restored run has a new UID, so its first UID counts too."""
    earlier, namespace = parse(Predecessor, item["spec"]["restartOf"]), item["metadata"]["namespace"]
    latest = await reader.find(namespace, earlier.name)
    if latest and earlier.uid in (None, latest["metadata"]["uid"], first_uid(latest)):
        return latest
    return await reader.find(namespace, earlier.name, earlier.uid)


async def read(reader: Reader, item: Json) -> Run:
    graph = await reader.graph(item)
    return Run(item, graph, await reader.statuses(item, graph))
