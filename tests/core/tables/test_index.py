"""The index of a table, under reports that come late, twice or never."""

from random import Random

import pytest

from headrace.api.table_reports import Probed, Write
from headrace.core.tables import index
from headrace.core.tables.index import TableState

WRITES = [
    Write(name="s.t", version=f"v{it}", parent=f"v{it - 1}", changed=True, rows=it) for it in range(1, 13)
]


def indexed(writes):
    table = TableState(lake="l", name="s.t")
    chain = [it.version for it in index.note_read(table, "v0")]
    for write in writes:
        chain += [it.version for it in index.add_write(table, write, chain, 100)]
    return table, chain


@pytest.mark.parametrize("seed", range(20))
def test_reports_in_any_order_and_number_make_one_chain(seed):
    table, chain = indexed(Random(seed).sample(WRITES * 2, 24))
    assert (chain, table.rows, table.probe_due) == ([f"v{it}" for it in range(13)], 12, None)


def test_a_lost_report_holds_the_later_ones_until_a_probe_has_found_it():
    table, chain = indexed([WRITES[0], *WRITES[2:5]])
    assert (table.version, table.probe_due) == ("v1", 100 + index.GAP_SECONDS)
    found = Probed(name="s.t", version="v3", moves=WRITES[1:3])
    added = index.add_probed(table, found, chain, asked=99, now=105)
    assert ([it.version for it in added], table.probe_due) == (["v2", "v3", "v4", "v5"], None)
