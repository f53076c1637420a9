"""Here Spark really runs: its driver and executors are processes, and their pods pass the chart's policy."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from headrace.dev.tools import tool
from tests.support import old_spark
from tests.support.spark_node import Image, SparkNode

_SYSTEMS_AUTHORITIES = Path("/etc/ssl/certs/java/cacerts")


@pytest.fixture
def node(api, control_plane, s3):
    keys = s3.env | {"HEADRACE_OUTPUT_URI": f"s3://lake/{api.namespace}/kept"}
    api.create({"kind": "Secret", "metadata": {"name": "headrace-storage"}, "stringData": keys})
    # pytest's own folders leave no room for the path of a warm application's socket.
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        SparkNode(api, Path(folder), control_plane) as node,
    ):
        yield node


@pytest.fixture
def old(node):
    """The name of an image with Spark 3.5."""
    env = {"SPARK_HOME": str(old_spark.spark_home()), "JAVA_HOME": str(old_spark.java_home())}
    if _SYSTEMS_AUTHORITIES.exists():  # Maven Central may be behind a proxy
        env["JAVA_TOOL_OPTIONS"] = f"-Djavax.net.ssl.trustStore={_SYSTEMS_AUTHORITIES}"
    node.images["spark:3.5"] = Image(tool("python3.10"), env)
    return "spark:3.5"


@pytest.fixture
def ended(api, node):
    """Runs a task named `job`, and gives its last job, which must have the `state`."""

    def run(manifest, state="SUCCEEDED"):
        api.create(manifest)
        try:
            latest = api.latest_ended(seconds=500)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{node.logs()}") from None
        assert latest["state"] == state, f"{latest}\n{node.logs()}"
        return latest

    return run
