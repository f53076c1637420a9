"""A real API server and controller manager, but no node. The operator runs with the chart's rights."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from headrace.kube.namespace import account_objects
from tests.operator.folder import Folder
from tests.operator.kubelet import Kubelet
from tests.operator.proxy import Proxy
from tests.support.api import connect
from tests.support.control_plane import control_plane_in, operator_token
from tests.support.operator import Operator
from tests.support.s3 import s3_server


@pytest.fixture(scope="package")
def control_plane(tmp_path_factory):
    with control_plane_in(tmp_path_factory.mktemp("control-plane")) as plane:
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
    process = Operator(tmp_path_factory.mktemp("operator"), shared_proxy, operator_token(admin))
    process.settings["serverUrl"] = process.url  # for the workers that run on this machine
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


@pytest.fixture
def hook():
    """It refuses the first request to each path."""
    posts = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.setdefault(self.path, []).append(
                json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            )
            self.send_response(500 if len(posts[self.path]) == 1 else 200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts = posts
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()
