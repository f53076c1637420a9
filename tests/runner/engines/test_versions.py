"""The versions of a DuckLake's tables."""

import pytest

from tests.support.lake import plain_ducklake
from tests.support.versions_contract import *  # noqa: F403


@pytest.fixture
def outsider(lake):
    def append(day, n):
        """By default DuckLake keeps so few rows in the catalog, and not in a file."""
        with plain_ducklake(lake) as db:
            db.execute(
                f"USE memory; DETACH lake; ATTACH 'ducklake:postgres:{lake.connection['catalog']}' AS lake"
            )
            db.execute(f"INSERT INTO lake.{lake.schema}.t VALUES ('{day}', 0, {n})")

    return append
