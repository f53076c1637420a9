"""Each test runs on SQLite and on a real PostgreSQL."""

import pytest

from headrace.store.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def store(url):
    database = Database(url)
    yield database.transact
    database.close()
