"""The local lake's engine, with the lake kept attached between actions."""

import pytest

from headrace.local.home import Home
from headrace.sql.engines.duckdb import instances
from headrace.sql.run import run
from tests.support.lake import request


@pytest.fixture
def act(tmp_path):
    def perform(type_, query, name="t"):
        action = request(name, {"type": type_, "query": query})
        return run(action, Home(tmp_path).connection, hands_on=True).output

    yield perform
    instances.release()


def test_a_filter_finds_the_rows_that_a_files_bounds_would_hide(act):
    act("TABLE", "SELECT unnest([1e-7, 1, 'nan'::FLOAT])::FLOAT AS f, 5 AS n")
    act("OPERATIONS", "ALTER TABLE shop.t ADD COLUMN later INT DEFAULT 9")
    for number in (1, 2):
        act("INCREMENTAL", f"SELECT 2::FLOAT AS f, {number} AS n, {number} AS later")
    conditions = {"f > 100": 1, "f = 1e-7::FLOAT": 1, "later = 9": 3, "n = 5": 3, "n = 1": 1}
    assert {it: count(act, it) for it in conditions} == conditions


def count(act, condition):
    return act("QUERY", f"FROM shop.t WHERE {condition}", "q")["rows"]


@pytest.mark.timeout(60)
def test_a_join_in_a_where_clause_is_no_cross_product(act):
    act("TABLE", "SELECT range AS id FROM range(200000)")
    act("TABLE", "SELECT a.id FROM shop.t a, shop.t b, shop.t c WHERE a.id = b.id AND b.id = c.id", "joined")
    assert act("QUERY", "FROM shop.joined WHERE id < 3", "q")["rows"] == 3
