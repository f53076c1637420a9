"""A real node, with Headrace installed from the chart."""

import json
import os
import secrets
import shutil
from pathlib import Path

import pytest

from headrace.dev import kind, services, stack
from headrace.dev.layout import KUBECONFIG
from tests.support.api import connect


def _start_kind(folder):
    from pytest_kind import KindCluster

    (folder / "config.json").write_text(json.dumps(kind.CONFIG))
    cluster = KindCluster(kind.CLUSTER, folder / "kubeconfig", kind.NODE_IMAGE, Path(shutil.which("kind")))
    cluster.create(folder / "config.json")


@pytest.fixture(scope="package")
def local_cluster(request, tmp_path_factory):
    """`headrace dev up`. A cluster that was already running is used, and left running."""
    if request.config.getoption("--cluster-context"):
        pytest.skip("needs the local cluster's storage or images")
    ours = not stack.is_up()
    try:
        if ours and stack.preferred_driver().name == "kind":
            _start_kind(tmp_path_factory.mktemp("kind"))
        stack.up(spark=True)
        yield connect(KUBECONFIG)
    finally:
        if ours:
            stack.down()


@pytest.fixture(scope="package")
def admin(request):
    if context := request.config.getoption("--cluster-context"):
        return connect(os.environ.get("KUBECONFIG", "~/.kube/config"), context)
    return request.getfixturevalue("local_cluster")


@pytest.fixture
def api(admin):
    api = admin.new_namespace()
    api.headrace("init", "namespace")
    yield api
    api.delete("namespaces", api.namespace)


class Lake:
    """A folder of the bucket, for one test."""

    def __init__(self):
        self.bucket, self._folder = stack.bucket(), f"tests/{secrets.token_hex(4)}"

    def uri(self, name):
        return f"s3://{services.BUCKET}/{self._folder}/{name}"

    def put(self, name, content):
        self.bucket.put(f"{self._folder}/{name}", content.encode() if isinstance(content, str) else content)
        return self.uri(name)

    def files(self, uri):
        return [item["path"] for item in self.bucket.list(uri.split("/", 3)[3]).collect()]

    def read(self, uri_or_key):
        return bytes(self.bucket.get(uri_or_key.removeprefix(f"s3://{services.BUCKET}/")).bytes())


@pytest.fixture
def lake(local_cluster, api):
    api.create(services.storage_secret(api.namespace))
    return Lake()
