"""Derives the keys under which an action marks its write, so that a chain of retries makes it once.

A key derives from an origin: the UID of the first run in the chain that had this write. A retry inherits each
action's origins, unless it means to make the write again.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from headrace.api.progress import ActionStatus
from headrace.api.workflow import Action
from headrace.core import names
from headrace.core.graphs.graph import Graph
from headrace.core.graphs.selection import reachable
from headrace.core.invocations.execution import WHOLE

Origins = dict[str, list[str]]  # by target


def of_unit(status: ActionStatus, own_uid: str, index: int, items: Sequence[Any]) -> list[str]:
    """Return the key to write under, and then the others under which the same write may be marked.

    An item's key derives from its value, since a retry's list may hold another item at the same place.
    Marks whose key derives from the place alone are still in lakes, so they are looked for too.
    """
    origins = status.write_origins or [own_uid]
    keys = [names.write_key(origin, status.target, index) for origin in origins]
    if index == WHOLE:
        return keys
    item = items[index]
    return [names.write_key(origins[0], status.target, [item, items[:index].count(item)]), *keys]


def lacking(graph: Graph, statuses: Sequence[ActionStatus]) -> list[str]:
    """Return the targets of the actions that write and whose status does not say under which origins."""
    known = {str(status.target) for status in statuses if status.write_origins}
    writers = (
        str(node.action.target) for node in graph.nodes if node.action.needs_write_keys and not node.final
    )
    return [target for target in writers if target not in known]


def inherited(
    graph: Graph, old_graph: Graph, old_origins: Mapping[str, list[str]], others: Collection[int] = ()
) -> Origins:
    """Return the origins that a retry takes over.

    A changed action makes a new write, and so does everything downstream of it. `finally` always does.
    `others` are actions that count as changed.
    """
    old = {str(node.action.target): node.action for node in old_graph.nodes if not node.final}
    changed = [it.position for it in graph.nodes if not _same_work(it.action, old.get(str(it.action.target)))]
    anew = reachable([*changed, *others], graph.dependents)
    same = (str(node.action.target) for node in graph.nodes if not node.final and node.position not in anew)
    return {target: old_origins[target] for target in same if target in old_origins}


def _same_work(action: Action, old: Action | None) -> bool:
    """Return whether two definitions of an action do the same work.

    For an action that marks its writes, more memory, a longer timeout or more retries make no difference.
    """
    if not (old and action.needs_write_keys):
        return action == old
    fields = (
        "sql",
        "data_preparation",
        "maintenance",
        "script",
        "notebook",
        "table",
        "input",
        "for_each",
        "rollback",
    )
    return all(getattr(action.placeless, field) == getattr(old.placeless, field) for field in fields)
