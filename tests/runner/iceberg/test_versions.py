"""The versions of Iceberg's tables."""

from datetime import date

import pyarrow
import pytest
from pyiceberg.types import StringType

from tests.support.versions_contract import *  # noqa: F403
from tests.support.versions_contract import DAYS, probed, write_day


@pytest.fixture
def outsider(lake):
    def append(day, n):
        table = lake.load("t")
        table.append(
            pyarrow.Table.from_pylist(
                [{"day": date.fromisoformat(day), "k": 0, "n": n}], table.schema().as_arrow()
            )
        )

    return append


def test_an_outside_rollback_and_a_new_column_are_versions_although_they_make_no_snapshot(lake):
    first, second = write_day(lake, DAYS[0], 1), write_day(lake, DAYS[1], 1)
    lake.load("t").manage_snapshots().rollback_to_snapshot(int(first.version.partition("@")[0])).commit()
    (undone,) = probed(lake, "t", second.version).moves
    assert (undone.emptied, undone.rows, undone.by) == ([DAYS[1]], 1, None)
    with lake.load("t").update_schema() as update:
        update.add_column("note", StringType())
    found = probed(lake, "t", undone.version)
    assert ([it.everything for it in found.moves], found.columns[-1]) == ([True], ("note", "VARCHAR"))
    assert probed(lake, "t", found.version).moves == []
