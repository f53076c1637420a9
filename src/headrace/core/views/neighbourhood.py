"""Picks the part of a large graph that lies around one of its nodes."""

from collections import deque
from collections.abc import Sequence

from headrace.core.graphs.graph import Graph


def neighbourhood(graph: Graph, centre: int, limit: int) -> list[int]:
    """Return the positions of an action and of those nearest to it, up to a limit."""
    return nearest([node.needs for node in graph.nodes], graph.dependents, centre, limit)


def nearest(
    needs: Sequence[Sequence[int]], dependents: Sequence[Sequence[int]], centre: int, limit: int
) -> list[int]:
    """Take upstream and downstream nodes in turns, so that both sides show."""
    found = {centre}
    sides = [(deque(edges[centre]), edges) for edges in (needs, dependents)]
    while len(found) < limit and any(queue for queue, _ in sides):
        for queue, edges in sides:
            if queue and len(found) < limit and (position := queue.popleft()) not in found:
                found.add(position)
                queue.extend(edges[position])
    return sorted(found)
