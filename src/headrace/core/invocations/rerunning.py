"""Decides what `restartOf.from` runs again. It never repeats an append whose rows are still there."""

import re
from collections.abc import Sequence

from headrace.api.problems import Invalid, Problem
from headrace.api.progress import ActionStatus
from headrace.api.workflow import Action
from headrace.core.graphs.graph import Graph
from headrace.core.graphs.selection import reachable
from headrace.core.graphs.targets import TargetIndex, UnknownTarget

_FIELD = "spec.restartOf.from"
_REMOVES_ROWS = re.compile(r"\b(delete|truncate|drop|replace|overwrite|merge)\b", re.IGNORECASE)


def named(graph: Graph, names: Sequence[str]) -> list[int]:
    """Return the positions of the actions with these names. Raises UnknownTarget."""
    index = TargetIndex([it.action.target for it in graph.nodes])
    return [index.find(it) for it in names]


def run_again(graph: Graph, statuses: list[ActionStatus], names: Sequence[str]) -> set[int]:
    """Reset these actions and their dependents, and return those that make a new write. Raises Invalid.

    An append that is still kept has its rows, since a probe has just reset those that have lost them.
    """
    try:
        asked = reachable(named(graph, names), graph.dependents)
    except UnknownTarget as error:
        raise Invalid([Problem(_FIELD, str(error))]) from None
    replaced, anew = set[str](), set[int]()
    for node in (it for it in graph.in_order() if it.position in asked):
        status = statuses[node.position]
        for used in (it.tables for it in (status, *(status.items or [])) if it.tables and it.resumed_from):
            replaced.update(it.name for it in used.wrote if it.how == "REPLACE")
            # A query that reads its own table is taken to leave out the rows which that has.
            safe = replaced | {it.name for it in used.read}
            appends = ("APPEND", "UNKNOWN") if _only_inserts(node.action) else ("APPEND",)
            if doubled := [
                it.name for it in used.wrote if it.how in appends and it.added and it.name not in safe
            ]:
                message = (
                    f"{node.action.target} would add its rows to {doubled[0]} a second time;"
                    " first take them out"
                    " with `headrace rollback`, or give the action a uniqueKey or replaceWhere"
                )
                raise Invalid([Problem(_FIELD, message)])
        if status.resumed_from or _is_repeatable(node.action):  # one that failed may have committed
            anew.add(node.position)
        statuses[node.position] = ActionStatus(target=status.target, why_run="the retry was asked to run it")
    return anew


def _only_inserts(action: Action) -> bool:
    """Return whether it has operations, of which none could make room for the rows that they add."""
    if not (sql := action.sql):
        return False
    texts = [
        *(sql.pre_operations or []),
        *(sql.post_operations or []),
        *[sql.query] * (sql.type == "OPERATIONS"),
    ]
    return bool(texts) and not any(map(_REMOVES_ROWS.search, texts))


def _is_repeatable(action: Action) -> bool:
    sql = action.sql
    return bool(
        sql and (sql.type in ("TABLE", "VIEW") or sql.replace_where or sql.unique_key or sql.strategy)
    )
