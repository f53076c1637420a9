import asyncio
from itertools import combinations

import pytest

from headrace.api.invocation import InvocationSpec
from headrace.api.problems import parse
from headrace.core.graphs.graph import build_graph
from headrace.core.views.lineage_graph import Placed
from headrace.server.ui import layout
from tests.support.manifests import table

ACTIONS = [
    *(table(name, *needs) for name, needs in {"a": "", "b": "a", "c": "b", "d": "ac", "e": "a"}.items()),
    *(table(name, *needs) for name, needs in {"p": "", "q": "p", "x": "", "y": ""}.items()),
]
GRAPH = build_graph(parse(InvocationSpec, {"actions": ACTIONS, "finally": [table("z")]}))


@pytest.mark.parametrize(("seconds", "bends"), [(60, 2), (0, 0)], ids=["by the library", "out of time"])
def test_lines_lead_rightwards_and_no_boxes_overlap(monkeypatch, seconds, bends):
    monkeypatch.setattr(layout, "_SECONDS", seconds)
    drawn = asyncio.run(layout.Layouts().of("key", GRAPH.nodes))
    places = {position: (x, y) for position, x, y in drawn["boxes"]}
    lines = {(source, target): points for source, target, points in drawn["lines"]}
    assert sorted(places) == list(range(10))
    assert set(lines) == {(need, node.position) for node in GRAPH.nodes for need in node.needs}
    assert all(places[source][0] < places[target][0] for source, target in lines)
    assert all(x != u or abs(y - v) >= 0.99 for (x, y), (u, v) in combinations(places.values(), 2))
    assert places[9][0] > max(places[it][0] for it in range(9))
    assert len(lines[0, 3]) == bends


@pytest.mark.parametrize("seconds", [60, 0], ids=["by the library", "out of time"])
def test_a_cycle_has_one_line_that_leads_back(monkeypatch, seconds):
    monkeypatch.setattr(layout, "_SECONDS", seconds)
    needs = [[1], [3, 2], [0], []]
    drawn = asyncio.run(layout.Layouts().of("key", [Placed(*it) for it in enumerate(needs)]))
    columns = {position: x for position, x, _ in drawn["boxes"]}
    assert len(drawn["lines"]) == 4
    assert [line[:2] for line in drawn["lines"] if columns[line[0]] >= columns[line[1]]] == [[2, 1]]
