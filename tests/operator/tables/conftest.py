"""Here pods really run, as processes on a real DuckLake, with PostgreSQL and S3 on loopback."""

import os

import pytest

from tests.operator.tables.site import Site
from tests.support.host_node import HostNode
from tests.support.lake import lakes


@pytest.fixture(scope="package")
def new_lake(postgres):
    with lakes(postgres) as made:
        yield made


@pytest.fixture
def site(api, new_lake, tmp_path):
    lake = new_lake()
    storage = {
        f"AWS_{it}": os.environ[f"AWS_{it}"]
        for it in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "ENDPOINT_URL", "REGION")
    }
    for name, keys in (("headrace-storage", storage), ("headrace-sql", lake.connection)):
        api.create({"kind": "Secret", "metadata": {"name": name}, "stringData": keys})
    with HostNode(api, tmp_path) as node:
        yield Site(api, lake, node)
