"""Builds the invocation that resumes a finished one, and decides which results it keeps."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from headrace.api.base import Json
from headrace.api.invocation import Cause, InvocationState, Trigger, state_of
from headrace.api.meta import OWNER_LABELS
from headrace.api.problems import parse
from headrace.api.progress import ActionState, ActionStatus, ItemStatus, SkipReason
from headrace.api.target import Target
from headrace.core import names
from headrace.core.graphs.graph import Graph, Node
from headrace.core.graphs.selection import reachable
from headrace.core.graphs.targets import TargetIndex
from headrace.core.ownership import inheritable
from headrace.core.tables.definitions import used_arguments

_OF_THE_CHAIN = {"interval_start", "partition", "definition", "invocation_config"}


def why_not_retry(old: Json, again: Sequence[str]) -> str | None:
    """Return why a run cannot be retried, or None if it can. Raises UnknownTarget for a name in `again`.

    A large run's status lists no actions, so there the operator finds a wrong name.
    """
    status, state = old.get("status", {}), state_of(old)
    if not state.finished or (state == InvocationState.SUCCEEDED and not again):
        return f"{old['metadata']['name']} is {state}; there is nothing to retry"
    if targets := [parse(Target, it["target"]) for it in status.get("actions", [])]:
        index = TargetIndex(targets)
        for name in again:
            index.find(name)
    return None


def restart_of(
    old: Json, owners: list[Json], now: datetime, latest: Json | None = None, again: Sequence[str] = ()
) -> Json:
    """Return the invocation that retries an old one, with the old one's spec or else with `latest`.

    Its name derives from the old one's UID, so two people who retry at once make one run.
    """
    metadata = old["metadata"]
    spec = {key: value for key, value in (latest or old["spec"]).items() if key != "cause"}
    spec["restartOf"] = {"name": metadata["name"], "uid": metadata["uid"]} | (
        {"from": list(again)} if again else {}
    )
    if not latest and (digest := old["status"].get("graphDigest")):
        spec["graphDigest"] = digest
    name, labels = names.restart_name(metadata["name"], metadata["uid"]), metadata.get("labels", {})
    if owners:
        given = (latest or old["spec"]).get("cause")
        cause = parse(Cause, given) if given else None
        spec["cause"] = Cause(
            trigger=Trigger.RUN_REQUEST,
            time=now,
            request_id=name,
            retried_slot=cause.slot if cause else None,
            retried_time=cause and (cause.retried_time or cause.time),
            args=cause and (cause.args if cause.trigger == Trigger.RUN_REQUEST else {}),
            **(cause.model_dump(include=_OF_THE_CHAIN, exclude_unset=True) if cause else {}),
        ).to_json()
    return {
        "apiVersion": old["apiVersion"],
        "kind": old["kind"],
        "metadata": {
            "name": name,
            "namespace": metadata["namespace"],
            "labels": inheritable(labels) | {key: labels[key] for key in labels.keys() & OWNER_LABELS},
            "ownerReferences": owners,
        },
        "spec": spec,
    }


def with_other_arguments(graph: Graph, args: Mapping[str, str], old_args: Mapping[str, str]) -> set[int]:
    """Return the actions that use an argument whose value is not what it was."""
    if args == old_args:
        return set()
    return {
        it.position
        for it in graph.nodes
        if used_arguments(it.action, args) != used_arguments(it.action, old_args)
    }


def resumed(
    graph: Graph,
    old_name: str,
    old_graph: Graph,
    old_statuses: Sequence[ActionStatus],
    changed: Collection[int] = (),
) -> list[ActionStatus]:
    """Return the statuses with which a retry starts.

    An action that succeeded is kept, with everything upstream of it. It runs again if it or an upstream
    action is now defined differently, is among `changed`, or has lost an output that is needed. `finally`
    always runs again, and `skipUnchanged` decides again.
    """
    by_target = {str(node.action.target): node for node in old_graph.nodes if not node.final}
    same = {
        node.position: old_statuses[old.position]
        for node in graph.nodes
        if not node.final
        and (old := by_target.get(str(node.action.target)))
        and old.action.placeless == node.action.placeless
    }
    void = [
        node.position
        for node in graph.nodes
        if node.position not in same
        or node.position in changed
        or (node.output_needed and _lacks_output(same[node.position]))
    ]
    for position in reachable(void, graph.dependents):
        same.pop(position, None)
    needs = [node.needs for node in graph.nodes]
    done = [position for position, status in same.items() if status.state == ActionState.SUCCEEDED]
    partly = [position for position, status in same.items() if any(map(_succeeded, status.items or []))]
    kept = reachable([*done, *(other for position in partly for other in needs[position])], needs)
    kept = {it for it in kept if _is_settled(graph.nodes[it], same[it])}
    statuses = [ActionStatus(target=node.action.target) for node in graph.nodes]
    for position in kept.union(partly):
        old_status = same[position].model_copy(deep=True)
        for unit in (old_status, *(old_status.items or [])):
            unit.resumed_from = unit.resumed_from or old_name
        if position in kept:
            statuses[position] = old_status
        else:
            statuses[position].items = [
                it if _succeeded(it) else ItemStatus(index=it.index) for it in old_status.items or []
            ]
    return statuses


def _is_settled(node: Node, status: ActionStatus) -> bool:
    """An earlier retry may have had to run an action again after its dependents, and failed at that."""
    is_open = (
        status.skip_reason not in (None, SkipReason.CONDITION_FALSE) or status.state == ActionState.CANCELLED
    )
    return not is_open and (status.state != ActionState.FAILED or node.action.continue_on_error)


def past_kept(graph: Graph, statuses: Sequence[ActionStatus]) -> Graph:
    """Return the graph in which an action also waits for those that run again behind its kept
    dependencies."""
    behind: dict[int, set[int]] = {}
    nodes = list(graph.nodes)
    for node in graph.in_order():
        unkept = set().union(*(behind.get(it, {it}) for it in node.needs))
        if statuses[node.position].resumed_from:
            behind[node.position] = unkept
        elif not unkept.issubset(node.needs):
            nodes[node.position] = replace(node, needs=sorted(unkept.union(node.needs)))
    return Graph(nodes)


def _succeeded(item: ItemStatus) -> bool:
    return item.state == ActionState.SUCCEEDED


def _lacks_output(status: ActionStatus) -> bool:
    return any(unit.output_lost for unit in (status, *(status.items or [])))
