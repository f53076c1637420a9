"""The store on a real primary and its standby, and through PgBouncer."""

import asyncio
from contextlib import ExitStack, closing

import psycopg
import pytest
from sqlalchemy import func, insert, select, text

from headrace.store import copy
from headrace.store.database import Database, StoreError
from headrace.store.postgresql import address_of
from headrace.store.schema import STARTS
from tests.support.postgresql import pgbouncer, postgres_server
from tests.support.relay import relay_to
from tests.support.waiting import eventually


def add(connection, token):
    connection.execute(insert(STARTS), {"token": token})
    return connection.scalar(select(func.count()).select_from(STARTS))


def ask(connection, query):
    return connection.scalar(text(query))


@pytest.fixture
def pair():
    """A primary whose store has one row, and its standby."""
    with postgres_server() as primary:
        with closing(Database(primary.url())) as database:
            database.transact(add, "before")
        with postgres_server(standby_of=primary) as standby:
            yield primary, standby


@pytest.mark.parametrize(
    ("url", "wanted"),
    [
        ("postgres://u:a,b@db:6432/it", {"host": "db", "port": 6432, "password": "a,b"}),
        ("postgresql://u@[fd00::1]:5433/it", {"host": "fd00::1", "port": 5433}),
        ("postgresql://u@db/it?connect_timeout=20", {"connect_timeout": "20", "target_session_attrs": None}),
        ("postgresql://u:p@a,b/it", {"host": "a,b", "password": "p", "target_session_attrs": "read-write"}),
        ("postgresql://u@a:1,[::1]:2,[::2]/it", {"host": "a,::1,::2", "port": "1,2,5432"}),
        ("postgresql://u@/it?host=a:1&host=b:2", {"target_session_attrs": "read-write"}),
        ("postgresql://a,b/it?target_session_attrs=any", {"target_session_attrs": "any"}),
    ],
)
def test_a_url_is_read_as_libpq_reads_it(url, wanted):
    address = address_of(url)
    found = address.translate_connect_args() | dict(address.query)
    assert {key: found.get(key) for key in wanted} == wanted
    assert found["database"] == "it"


def test_stores_on_other_servers_have_other_addresses_and_none_shows_a_password():
    urls = [f"postgresql://u:secret@{it}/it?sslmode=require" for it in ("a:1", "a,b", "a,c")]
    addresses = [Database(it).address for it in urls]
    assert addresses[0] == "postgresql://a:1/it"
    assert len(set(addresses)) == 3
    assert "secret" not in "".join(addresses)


@pytest.mark.slow
@pytest.mark.server
def test_of_several_hosts_the_primary_is_used_before_and_after_a_failover(pair):
    primary, standby = pair
    url = f"postgresql://postgres@127.0.0.1:{standby.port},127.0.0.1:{primary.port}/postgres"
    with closing(Database(url)) as database:
        assert database.transact(ask, "SHOW port") == str(primary.port)
        primary.stop()
        standby.execute("SELECT pg_promote()")
        assert database.transact(add, "after") == 2


@pytest.mark.slow
@pytest.mark.server
@pytest.mark.parametrize("is_pooled", [False, True])
def test_a_server_that_has_become_a_reader_is_left_although_it_keeps_its_connections(pair, is_pooled):
    primary, standby = pair
    with relay_to(primary.port) as relay, ExitStack() as stack:
        url = f"postgresql://postgres@127.0.0.1:{relay.port}/postgres"
        url = stack.enter_context(pgbouncer(url)) if is_pooled else url
        database = stack.enter_context(closing(Database(url)))
        assert database.transact(ask, "SHOW port") == str(primary.port)
        standby.execute("SELECT pg_promote()")
        primary.execute("ALTER SYSTEM SET default_transaction_read_only = on")
        primary.execute("SELECT pg_reload_conf()")
        # The address still leads to the old primary for a while.
        with pytest.raises(StoreError, match=r"read-only.*the primary's address"):
            eventually(lambda: not database.transact(ask, "SELECT 1"), 5)
        relay.to = standby.port
        assert database.transact(add, "after") == 2


@pytest.mark.slow
@pytest.mark.server
def test_a_standby_behind_pgbouncer_is_used_once_it_is_promoted(pair):
    with pgbouncer(pair[1].url()) as url, closing(Database(url)) as database:
        with pytest.raises(StoreError, match="read-only"):
            database.transact(ask, "SELECT 1")
        pair[1].execute("SELECT pg_promote()")
        assert database.transact(add, "after") == 2


@pytest.mark.slow
@pytest.mark.server
def test_a_store_can_be_copied_from_a_standby(pair, tmp_path, capsys):
    copy.main(pair[1].url(), f"sqlite:///{tmp_path}/copy.db")
    assert capsys.readouterr().out == "Copied 1 rows.\n"


@pytest.mark.slow
def test_through_pgbouncer_every_transaction_has_its_limit_and_leaves_nothing_behind(postgres):
    setting = "SHOW idle_in_transaction_session_timeout"
    with (
        pgbouncer(postgres.new_database(), default_pool_size=3) as url,
        closing(Database(url, 7)) as database,
    ):

        async def load():
            await asyncio.gather(*(database.run(add, str(it)) for it in range(200)))
            return await asyncio.gather(*(database.run(ask, setting) for _ in range(20)))

        assert set(asyncio.run(load())) == {"7s"}
        assert database.transact(add, "last") == 201
        with psycopg.connect(url, autocommit=True, prepare_threshold=None) as other:
            assert {other.execute(setting).fetchone()[0] for _ in range(6)} == {"0"}
