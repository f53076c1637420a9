"""BigQuery finds a job outside the US and EU only if it is told where to look. The server is a mock."""

import pytest

from tests.runner.engines.test_sql_bigquery import ID, mock, sent  # noqa: F401
from tests.support.lake import Actions

# ruff: noqa: F811
LONDON = "europe-west2"


@pytest.fixture
def lake(mock):
    """Its connection names no location, and its data is in London."""
    mock.home, mock.tables["t"], mock.results["LIMIT 0"] = LONDON, "TABLE", ([ID], [])
    mock.datasets.append({"projectId": "p", "datasetId": "shop"})
    mock.locations["shop"] = LONDON
    return Actions({key: value for key, value in mock.connection.items() if key != "location"})


def test_a_retry_finds_the_write_in_the_location_of_its_dataset(mock, lake):
    for _ in range(2):
        lake.sql("t", "INCREMENTAL", "SELECT 1 AS id", run_key="k", preOperations=["DECLARE a INT64"])
    assert len(sent(mock, "INSERT")) == 1
    assert not mock.conflicts
    assert {it["jobReference"]["location"] for it in mock.jobs.values()} == {LONDON}


@pytest.mark.parametrize("schema", [None, "made_in_the_us"])
def test_a_retry_finds_operations_that_work_where_their_target_is_not(mock, lake, schema):
    lake.schema = schema
    for _ in range(2):
        lake.sql("ops", "OPERATIONS", "INSERT INTO d.t VALUES (1)", run_key="k", postOperations=["SELECT 1"])
    assert len(sent(mock, "INSERT")) == 1
    assert {it["jobReference"]["location"] for it in mock.jobs.values()} == {LONDON}
