from datetime import UTC, datetime

import pytest

from headrace.core.tables.index import TableState
from headrace.core.views.lineage_boxes import Atlas
from tests.support.lineage import build


def atlas(*builds, dropped=()):
    names = {(it.lake, name) for it in builds for name in (*it.wrote, *it.reads)}
    tables = [
        TableState(lake=lake, name=name, version="1", kind="ABSENT" if name in dropped else "TABLE")
        for lake, name in names
    ]
    return Atlas(tables, builds, {it.connection: it.lake for it in builds}, {}, datetime.now(UTC))


@pytest.mark.parametrize(
    ("length", "asked", "scope", "count"),
    [(40, None, "full", 40), (41, None, "near", 24), (41, "full", "full", 41), (41, "whole", "whole", 42)],
)
def test_a_lineage_is_shown_in_full_while_it_can_be_read(length, asked, scope, count):
    graph = atlas(*(build(f"s.t{it}", f"s.t{it - 1}") for it in range(1, length)), build("s.apart")).graph
    found, shown = graph.shown(graph.positions["table:lake:s.t20"], asked)
    assert (found, len(shown)) == (scope, count)


def test_a_dropped_table_stays_only_while_something_is_made_from_it():
    graph = atlas(build("s.b", "s.a"), build("s.tried"), dropped=["s.a", "s.tried"]).graph
    assert sorted(it.name for it in graph.boxes) == ["s.a", "s.b"]


def test_tables_of_one_name_in_two_lakes_are_apart():
    found = atlas(build("s.b", "s.a"), build("s.b", lake="other", connection="second"))
    assert [found.brief(it)["connection"] for it in found.named("S.B", None)] == ["sql", "second"]
    (box,) = found.named("s.b", "second")
    assert len(found.graph.lineage_of(found.graph.positions[box.id])) == 1


def test_a_search_puts_an_exact_name_first():
    graph = atlas(*map(build, ["a.größe_2", "z.größe", "größe.a", "a.other"])).graph
    assert [it.name for it in graph.matching("GRÖßE")] == ["z.größe", "a.größe_2", "größe.a"]
