"""A real API server and controller manager, but no node. The operator runs with the chart's rights."""

import json
import os
import sys
from contextlib import ExitStack, contextmanager

import pytest
import requests

from headrace.dev.control_plane import ControlPlane
from headrace.dev.shell import succeeds
from headrace.dev.stack import CHART
from headrace.kube.namespace import account_objects
from tests.operator.folder import Folder
from tests.operator.kubelet import Kubelet
from tests.operator.proxy import Proxy
from tests.support.api import connect
from tests.support.processes import free_port, listening, running
from tests.support.s3 import s3_server
from tests.support.waiting import eventually


class Operator:
    def __init__(self, folder, proxy, token, **settings):
        folder.mkdir(exist_ok=True)
        self.log, self.port = folder / "operator.log", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {
            "run": {"defaults": {"retryBackoff": "0.2s"}},
            "allowedHosts": ["127.0.0.1"],
            **settings,
        }
        self._kubeconfig, self._process = folder / "kubeconfig", ExitStack()
        config = {
            "current-context": "it",
            "clusters": [{"name": "it", "cluster": {"server": f"http://127.0.0.1:{proxy.port}"}}],
            "users": [{"name": "it", "user": {"token": token}}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        }
        self._kubeconfig.write_text(json.dumps(config))

    def start(self, store=None, **changes):
        settings = self.settings | changes | {"address": "127.0.0.1", "port": self.port}
        env = {
            "KUBECONFIG": str(self._kubeconfig),
            "HEADRACE_SETTINGS": json.dumps(settings),
            "HEADRACE_STORE": store or f"sqlite:///{self.log.with_name('store.db')}",
            "HEADRACE_RUNNER_IMAGE": "runner:1",
            "HEADRACE_SPARK_IMAGE": "spark:1",
        }
        argv = [sys.executable, "-m", "headrace.operator"]
        self._process.enter_context(running(argv, self.log, env=os.environ | env))
        eventually(self._is_ready, 60, self.log.read_text)

    def _is_ready(self):
        return listening(self.port) and requests.get(f"{self.url}/readyz").ok

    def kill(self):
        self._process.close()

    @contextmanager
    def down(self):
        self.kill()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def configured(self, **changes):
        with self.down():
            self.start(**changes)
            try:
                yield
            finally:
                self.kill()


@pytest.fixture(scope="package")
def control_plane(tmp_path_factory):
    folder = tmp_path_factory.mktemp("control-plane")
    plane = ControlPlane(folder, free_port(), (free_port(), free_port()), "127.0.0.1")
    plane.create_credentials()
    with ExitStack() as processes:
        processes.enter_context(running(plane.etcd(), folder / "etcd.log"))
        processes.enter_context(running(plane.api_server(), folder / "api-server.log"))
        eventually(lambda: succeeds(*plane.client_of_api("kubectl"), "get", "--raw=/readyz"), 120)
        # Left on, these two would remove the pods of a node that never reports.
        without_nodes = "--controllers=*,-node-lifecycle-controller,-pod-garbage-collector-controller"
        admin = connect(plane.kubeconfig)
        admin.new_namespace("headrace-system").helm("install", "headrace", CHART)
        processes.enter_context(running([*plane.controller_manager(), without_nodes], folder / "manager.log"))
        yield plane


@pytest.fixture(scope="package")
def admin(control_plane):
    return connect(control_plane.kubeconfig)


@pytest.fixture(scope="package")
def shared_proxy(control_plane, admin):
    proxy = Proxy(admin.host, control_plane.certificate)
    yield proxy
    proxy.close()


@pytest.fixture
def proxy(shared_proxy):
    shared_proxy.calls.clear()
    yield shared_proxy
    shared_proxy.faults.clear()
    shared_proxy.muted.clear()


@pytest.fixture(scope="package")
def operator(admin, shared_proxy, tmp_path_factory):
    token = admin.kubectl("create", "token", "headrace", "-n", "headrace-system", "--duration=2h").stdout
    process = Operator(tmp_path_factory.mktemp("operator"), shared_proxy, token.strip())
    process.start()
    yield process
    process.kill()


@pytest.fixture
def bare(admin, operator, monkeypatch):
    """A new namespace that is not ready for runs. No test may make the operator crash or lack a right."""
    monkeypatch.setenv("HEADRACE_URL", operator.url)
    offset = operator.log.stat().st_size
    yield (api := admin.new_namespace())
    for plural in ("laketasks", "pipelines", "workflowinvocations"):
        api.delete(plural, "")
    log = operator.log.read_bytes()[offset:].decode()
    assert "unexpected error" not in log
    assert "is forbidden: User" not in log


@pytest.fixture
def api(bare):
    for _, manifest in account_objects(bare.namespace, "headrace-runner"):
        bare.create(manifest)
    return bare


@pytest.fixture
def kubelet(api):
    return Kubelet(api)


@pytest.fixture(scope="package")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def folder(api, s3, operator):
    return Folder(api, s3, operator)
