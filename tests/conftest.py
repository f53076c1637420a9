import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

# No test may ask a cloud's metadata address, even on a machine that has one.
os.environ.update(AWS_EC2_METADATA_DISABLED="true", NO_GCE_CHECK="true")
# The optimising compiler and G1's threads would take half of a short-lived Spark's processor time.
os.environ.setdefault("SPARK_SUBMIT_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

LAYERS = ("images", "core", "promises", "runner", "cli", "store")
CLUSTER_LAYERS = ("operator", "chaos", "e2e", "distribution")
SERVER_FIXTURES = {
    "postgres",
    "bucket",
    "empty_s3",
    "spark",
    "on_spark",
    "shared_lake",
    "dbt_environment",
    "moto",
}


def pytest_addoption(parser):
    parser.addoption(
        "--cluster-context",
        help="Run the end-to-end tests in this kubeconfig context, where Headrace is installed.",
    )


def _layer(item):
    return item.path.relative_to(Path(__file__).parent).parts[0]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Order the tests by layer, mark those that need a server, and divide them between two processes.

    One process takes every layer that has a cluster, so that only one cluster runs at a time.
    """
    items.sort(key=lambda item: (*LAYERS, *CLUSTER_LAYERS).index(_layer(item)))
    for item in items:
        has_cluster = _layer(item) in CLUSTER_LAYERS
        if has_cluster or SERVER_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.server)
        item.add_marker(pytest.mark.xdist_group("cluster" if has_cluster else "host"))


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgresql import postgres_server

    with postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def _shared_s3(tmp_path_factory):
    """SeaweedFS makes its first writers wait for 15 s, so modules share one server."""
    from tests.support.s3 import s3_server

    with s3_server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture(scope="module")
def empty_s3(_shared_s3):
    bucket = _shared_s3.bucket()
    for page in bucket.list():
        bucket.delete([it["path"] for it in page])
    return _shared_s3


@pytest.fixture(scope="module")
def lake_servers(postgres, empty_s3):
    """Gives a function that makes an empty lake."""
    from tests.support.lake import lakes

    with lakes(postgres, empty_s3) as new_lake:
        yield new_lake


@pytest.fixture(autouse=True)
def _no_server_from_the_shell(monkeypatch):
    for name in ("HEADRACE_URL", "HEADRACE_CA", "HEADRACE_TOKEN", "HEADRACE_SERVICE"):
        monkeypatch.delenv(name, raising=False)
