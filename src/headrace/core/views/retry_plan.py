"""Says what a retry would run, before it is made."""

from collections.abc import Sequence

from headrace.api.base import Json
from headrace.api.problems import Invalid
from headrace.api.progress import ActionState, ActionStatus, SkipReason
from headrace.core.graphs.graph import Graph, Node
from headrace.core.graphs.selection import reachable
from headrace.core.invocations import overwrites, rerunning

_DECIDED_AGAIN = {
    SkipReason.CONDITION_FALSE: "its condition is tested again",
    SkipReason.UNCHANGED: "unless it is still unchanged",
}


def retry_plan(
    graph: Graph, before: Sequence[ActionStatus], resumed: Sequence[ActionStatus], again: Sequence[str]
) -> Json:
    """Describe a retry that starts with the statuses `resumed`. Raises UnknownTarget.

    Only a probe, when the retry starts, can tell whether a kept action's rows are still there.
    """
    named = rerunning.named(graph, again)
    asked, warnings = reachable(named, graph.dependents), []
    try:
        rerunning.run_again(graph, list(resumed), again)
    except Invalid as error:
        warnings.append(f"the retry will fail unless the earlier rows are gone: {error.problems[0].message}")
    old = {str(it.target): it for it in before}
    runs = []
    for node in graph.in_order():
        name, status = str(node.action.target), resumed[node.position]
        if node.position in asked:
            why = "you asked for it" if node.position in named else "it depends on one that you asked for"
        else:
            why = "" if status.resumed_from else _why(node, status, old.get(name))
        if why and not node.action.disabled:
            runs.append({"name": name, "why": why})
    kept = {position for position, it in enumerate(resumed) if it.resumed_from} - asked
    writers = {it.node.position for it in overwrites.kept_writes(graph, resumed)} - asked
    return {"runs": runs, "kept": _about_kept(len(kept), bool(writers), graph), "warnings": warnings}


def _about_kept(count: int, has_writes: bool, graph: Graph) -> str:
    if not graph.nodes:
        return "The run ended without a graph, so the retry reads that afresh."
    kept = {0: "No action is", 1: "1 action is"}.get(count, f"{count:,} actions are")
    return f"{kept} kept." + " What is kept runs again if its rows have been overwritten since." * has_writes


def _why(node: Node, status: ActionStatus, old: ActionStatus | None) -> str:
    if node.final:
        return "finally always runs"
    if status.items:
        left = sum(not it.resumed_from for it in status.items)
        return f"{left:,} of its {len(status.items):,} items did not succeed"
    if old and old.skip_reason and old.skip_reason in _DECIDED_AGAIN:
        return _DECIDED_AGAIN[old.skip_reason]
    return {
        ActionState.FAILED: "it failed",
        ActionState.CANCELLED: "it was cancelled",
        ActionState.SUCCEEDED: "its result cannot be kept",
    }.get(old.state if old else ActionState.PENDING, "it did not run")
