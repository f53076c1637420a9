"""A lake whose catalog is behind PgBouncer, or whose connections are cut, as in a failover."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from headrace.sql.engines.ducklake.engine import DuckLake
from headrace.sql.model import SqlFailed, Table
from tests.support.lake import Lake
from tests.support.postgresql import pgbouncer

pytestmark = pytest.mark.slow
LOCK_HOLDERS = "SELECT pid FROM pg_locks WHERE locktype = 'advisory'"


def append(lake, number, catalog=None):
    writer = Lake(lake.connection | ({"catalog": catalog} if catalog else {}))
    writer.sql("t", "INCREMENTAL", f"SELECT {number} AS id", run_key=f"key{number}")


@pytest.fixture
def lake(lake_servers):
    append(lake := lake_servers(), 0)
    return lake


@pytest.mark.parametrize(
    "settings", [{"pool_mode": "session"}, {"default_pool_size": 4, "query_wait_timeout": 20}], ids=str
)
def test_writers_and_their_doubles_add_each_row_once_even_if_they_outnumber_the_pool(lake, settings):
    with pgbouncer(lake.connection["catalog"], **settings) as url, ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda number: append(lake, number, url), [1, 1, 2, 2, 3, 3]))
    assert lake.table("t") == [(0,), (1,), (2,), (3,)]


def test_a_writer_holds_one_connection_at_most_until_it_has_its_lock(lake):
    with (
        pgbouncer(lake.connection["catalog"], default_pool_size=1, query_wait_timeout=5) as url,
        closing(DuckLake(lake.connection | {"catalog": url, "schema": "shop"}, {})) as engine,
    ):
        engine.open()
        engine.create_schema(Table("t", "shop"))
        assert engine.rows("FROM t") == [{"id": 0}]


def test_three_pooled_connections_are_enough_to_create_a_lake_and_write_it(lake_servers):
    lake = lake_servers()
    with pgbouncer(lake.connection["catalog"], default_pool_size=3, query_wait_timeout=5) as url:
        for number in range(2):
            append(lake, number, url)
    assert lake.table("t") == [(0,), (1,)]


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"pool_mode": "statement"}, "set its pool_mode to transaction"),
        ({"default_pool_size": 1, "query_wait_timeout": 1}, "pool has three connections for each action"),
    ],
)
def test_a_pooler_that_cannot_serve_a_write_is_named_with_the_remedy(lake, settings, remedy):
    with pgbouncer(lake.connection["catalog"], **settings) as url, pytest.raises(SqlFailed, match=remedy):
        append(lake, 1, url)
    assert lake.table("t") == [(0,)]


def test_a_catalog_that_has_become_read_only_is_named(lake, postgres):
    name = lake.connection["catalog"].rpartition("/")[2]
    postgres.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    with pytest.raises(SqlFailed, match=r"read-only.*the primary"):
        append(lake, 1)


@pytest.mark.parametrize(
    "victims", [LOCK_HOLDERS, "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"]
)
def test_a_write_whose_connections_are_cut_commits_nothing_and_its_retry_writes_once(
    lake, monkeypatch, victims
):
    run = DuckLake._run_marked

    def run_and_cut(*arguments):
        outputs = run(*arguments)
        with psycopg.connect(lake.connection["catalog"]) as admin:
            cut = f"SELECT pg_terminate_backend(pid, 5000) FROM ({victims}) it WHERE pid <> pg_backend_pid()"
            assert admin.execute(cut).fetchall()
        return outputs

    with monkeypatch.context() as patch, pytest.raises(SqlFailed, match="PostgreSQL was cut"):
        patch.setattr(DuckLake, "_run_marked", run_and_cut)
        append(lake, 1)
    assert lake.table("t") == [(0,)]
    append(lake, 1)
    assert lake.table("t") == [(0,), (1,)]
