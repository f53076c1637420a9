"""The Spark engine keeps its contract through Spark Connect, on real Iceberg and Delta tables."""

import uuid
from contextlib import contextmanager
from unittest import mock

import pytest

from headrace.pod import host_link
from headrace.sql.engines.spark.session import new_session
from tests.runner.engines.test_sql_spark import LOCAL, SparkLake, connection_to
from tests.support.engine_contract import *  # noqa: F403
from tests.support.waiting import eventually
from tests.support.warm_spark import warm_spark
from tests.support.write_contract import *  # noqa: F403

pytestmark = pytest.mark.slow


@contextmanager
def attempt_on(warm):
    """This process counts as an attempt meanwhile."""
    eventually((warm.root / "scratch/host").exists, 60, warm.log)
    link = host_link.HostLink(str(warm.root / "scratch/host"))
    link.call("begin", user=uuid.uuid4().hex, settings={})
    with (
        mock.patch.object(host_link, "current", link),
        mock.patch.dict("os.environ", SPARK_CONNECT_MODE_ENABLED="1"),
    ):
        yield
    link.call("end")


@pytest.fixture(scope="module", params=["iceberg", "delta"])
def shared_lake(request, tmp_path_factory):
    lake = SparkLake(connection_to(request.param, tmp_path_factory.mktemp("warehouse")))
    lake.spark = mock.Mock(newSession=new_session)
    with warm_spark(tmp_path_factory.mktemp("w"), connection=lake.connection, properties=LOCAL) as lake.warm:
        yield lake


@pytest.fixture
def lake(shared_lake):
    shared_lake.schema = f"s{uuid.uuid4().hex}"
    with attempt_on(shared_lake.warm):
        yield shared_lake


def test_arguments_keep_their_values_and_types_and_text_stays_text(lake):
    given = {"s": "it's \\' -- ${x} :n \r\né", "n": -3, "f": 0.1, "b": True, "z": None, "l": ["a'", "b"]}
    query = "SELECT :s AS s, 1 -:n AS n, :f AS f, :b AS b, CAST(:z AS INT) AS z, :l AS l,"
    query += " ':n' AS t, 1::int AS i"
    lake.sql("t", "TABLE", query, variables=given | {"int": 9})
    assert lake.table("t") == [(given["s"], 4, 0.1, True, None, ["a'", "b"], ":n", 1)]
