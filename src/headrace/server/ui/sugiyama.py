"""The process that lays out a graph: edges in, connected parts out, both as JSON."""

import json
import os
import resource
import sys
from typing import Any

from fast_sugiyama import from_edges

_MEMORY_MIB = 300
_CPU_SECONDS = 10  # should the server die meanwhile
_SPACING = 100
_SHORTEST_EDGES_UP_TO = 1200  # finding them takes 15 s at 3,000 edges
_FEWEST_CROSSINGS_UP_TO = 300
_MAX_BENDS = 30_000


def _parts(edges: list[tuple[int, int]]) -> list[dict[str, Any]]:
    found = from_edges(
        [(str(source), str(target)) for source, target in edges],  # its own points are numbers
        vertex_spacing=_SPACING,
        dummy_vertices=True,
        dummy_size=0.1,
        ranking_type="minimize" if len(edges) <= _SHORTEST_EDGES_UP_TO else "up",
        transpose=len(edges) <= _FEWEST_CROSSINGS_UP_TO,
        check_layout=False,
    )
    with_bends = sum(len(part[0]) for part in found) <= _MAX_BENDS
    return [_part(points, links or [], with_bends) for points, _, _, links in found]


def _part(points: Any, links: Any, with_bends: bool) -> dict[str, Any]:
    """The library draws downwards, from the greatest y."""
    top, left = max(y for _, (_, y) in points), min(x for _, (x, _) in points)
    places = {name: [round((top - y) / _SPACING), round((x - left) / _SPACING, 2)] for name, (x, y) in points}
    onward = {source: target for source, target in links if isinstance(source, int)}
    lines = []
    for source, target in links:
        if isinstance(source, str):
            bends = []
            while isinstance(target, int):
                bends.append(places[target])
                target = onward[target]
            lines.append([int(source), int(target), bends if with_bends else []])
    return {"boxes": [[int(it), *at] for it, at in places.items() if isinstance(it, str)], "lines": lines}


if __name__ == "__main__":
    os.nice(10)
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_MIB * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(_parts(json.load(sys.stdin)), sys.stdout)
