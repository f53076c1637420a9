"""Decides where a graph's boxes and lines go, in columns and rows.

fast-sugiyama holds the GIL, and some graphs take it minutes, so it runs in a process with limits.
"""

import asyncio
import json
import logging
import math
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections import Counter
from collections.abc import Hashable, Sequence
from graphlib import TopologicalSorter
from typing import Protocol

from cachetools import LRUCache

from headrace.api.base import Json

log = logging.getLogger(__name__)

_SECONDS = 8
_MAX_EDGES = 60_000
_CACHED_BOXES = 50_000

Edge = tuple[int, int]


class Node(Protocol):
    """An action of a run, or a box of a lineage."""

    @property
    def position(self) -> int: ...

    @property
    def needs(self) -> Sequence[int]: ...

    @property
    def final(self) -> bool: ...


class Layouts:
    def __init__(self) -> None:
        self._known = LRUCache[Hashable, Json](_CACHED_BOXES, _weight)
        self._working = asyncio.Lock()

    async def of(self, key: Hashable, nodes: Sequence[Node]) -> Json:
        """Return the layout of some nodes, which is cached under `key`.

        Each of its `boxes` is [position, column, row], and each of its `lines` is [from, to, the points
        between]. Lines lead rightwards, except for one in each cycle. `undrawn` counts those left out.
        """
        if (found := self._known.get(key)) is None:
            async with self._working:
                if (found := self._known.get(key)) is None:
                    found = self._known[key] = await _draw(nodes)
        return found


def _weight(drawn: Json) -> int:
    """Return a layout's share of the cache. A huge one fills it, so that none is too large to keep."""
    return min(len(drawn["boxes"]) + len(drawn["lines"]) + 50, _CACHED_BOXES)


async def _draw(nodes: Sequence[Node]) -> Json:
    shown = {node.position for node in nodes}
    edges = [(need, node.position) for node in nodes for need in node.needs if need in shown]
    closing = await asyncio.to_thread(_closing_cycles, edges)
    edges = [it for it in edges if it not in closing]
    parts = await _by_library(edges) if 0 < len(edges) <= _MAX_EDGES else None
    drawn = await asyncio.to_thread(lambda: _packed(nodes, parts or _by_depth(edges)))
    drawn["lines"] += [[*it, []] for it in sorted(closing)]
    return drawn | {"undrawn": max(len(edges) - _MAX_EDGES, 0)}


def _closing_cycles(edges: list[Edge]) -> set[Edge]:
    """Return edges without which the graph has no cycle. The search starts from its sources."""
    onward: dict[int, list[int]] = {}
    for source, target in edges:
        onward.setdefault(source, []).append(target)
    targets, closing = {target for _, target in edges}, set[Edge]()
    is_open: dict[int, bool] = {}  # for each node that was reached, whether it is on the present path
    for start in sorted(onward, key=targets.__contains__):
        if start in is_open:
            continue
        is_open[start], path = True, [(start, iter(onward[start]))]
        while path:
            node, untried = path[-1]
            if (following := next(untried, None)) is None:
                is_open[path.pop()[0]] = False
            elif following not in is_open:
                is_open[following] = True
                path.append((following, iter(onward.get(following, ()))))
            elif is_open[following]:
                closing.add((node, following))
    return closing


async def _by_library(edges: list[Edge]) -> list[Json] | None:
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", f"{__package__}.sugiyama", stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    try:
        reply, _ = await asyncio.wait_for(process.communicate(json.dumps(edges).encode()), _SECONDS)
        parts: list[Json] = await asyncio.to_thread(json.loads, reply)
        return parts
    except (TimeoutError, ValueError):
        log.info("a graph of %d dependencies gets a plain layout", len(edges))
        return None
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


def _by_depth(edges: list[Edge]) -> list[Json]:
    """Put each box in the column of its depth, so lines may cross boxes.

    This is for large, dense graphs, which the library cannot lay out in time even with its cheapest settings.
    """
    needs: dict[int, list[int]] = {}
    for source, target in edges:
        needs.setdefault(target, []).append(source)
    depths: dict[int, int] = {}
    heights, boxes = Counter[int](), []
    for position in TopologicalSorter(needs).static_order():
        depth = depths[position] = max((depths[it] + 1 for it in needs.get(position, ())), default=0)
        boxes.append([position, depth, heights[depth]])
        heights[depth] += 1
    return [{"boxes": boxes, "lines": [[*it, []] for it in edges[:_MAX_EDGES]]}] if boxes else []


def _packed(nodes: Sequence[Node], parts: list[Json]) -> Json:
    """Arrange the parts of a graph on one sheet.

    Connected parts lie below each other, lone actions below them, and `finally` actions on the right.
    """
    final = {node.position: node.final for node in nodes}
    linked = {box[0] for part in parts for box in part["boxes"]}
    boxes: list[list[float]] = []
    lines, left = [], 0
    for is_final in (False, True):
        ours = [it for it in parts if final[it["boxes"][0][0]] == is_final]
        ours.sort(key=lambda it: (-len(it["boxes"]), min(it["boxes"])))
        width = max((box[1] + 1 for part in ours for box in part["boxes"]), default=0)
        if lone := [it for it in final if final[it] == is_final and it not in linked]:
            width = max(width, math.ceil(math.sqrt(len(lone) / 8)))
            grid = [[it, number % width, number // width] for number, it in enumerate(lone)]
            ours.append({"boxes": grid, "lines": []})
        top = 0.0
        for part in ours:
            boxes += [[position, x + left, y + top] for position, x, y in part["boxes"]]
            lines += [[*ends, [[x + left, y + top] for x, y in bends]] for *ends, bends in part["lines"]]
            bottom = (y for *_, bends in part["lines"] for _, y in bends)
            top += max([*(box[2] for box in part["boxes"]), *bottom]) + 1.25
        left += width
    return {"boxes": boxes, "lines": lines}
