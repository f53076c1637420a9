"""`doctor` tries actions' pods and Spark's executors against a real API server's admission."""

import base64
import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.operator.test_commands import checks, holding
from tests.support.manifests import task
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

SIZE = {"resources": {"requests": {"cpu": "500m", "memory": "1Gi"}}}
YEARLY = {"schedule": "@yearly"}


@pytest.fixture
def spark_task(api):
    api.create(task(trigger=YEARLY, spark={"sqlScript": "SELECT 1", "driver": SIZE, "executor": SIZE}))


def finding(api, check, start):
    """Admission sees a change a moment after it is made."""
    last = {}

    def probe():
        last.update(checks(api, expect=None))
        return last[check].startswith(start) and last[check]

    return eventually(probe, describe=lambda: last[check])


def quota(api, **hard):
    api.create({"kind": "ResourceQuota", "metadata": {"name": "team"}, "spec": {"hard": hard}})
    api.until("resourcequotas", "team", "status.used")


def test_pods_are_tried_as_a_driver_or_else_as_the_caller_and_none_is_made(api, spark_task, tmp_path):
    assert "the executors that they create" in finding(api, "executors", "ok")
    editor = holding(api, "edit", tmp_path)
    assert "admits Spark's pods from you" in finding(editor, "executors", "ok")
    assert finding(editor, "pods", "ok")
    assert not api.list("pods")


def test_a_quota_that_holds_each_pod_but_not_both_is_a_problem(api, spark_task):
    quota(api, **{"requests.memory": "1536Mi"})
    found = finding(api, "executors", "problem")
    assert "The quota team (requests.memory: 1536Mi) can never hold a driver and one executor of job" in found
    api.patch(
        "laketasks", "job", {"spec": {"spark": {"driver": {"resources": {"requests": {"memory": "512Mi"}}}}}}
    )
    assert "of job" not in checks(api, expect=None)["executors"]


def test_a_namespace_without_spark_gets_only_a_warning(api):
    quota(api, pods="1")
    assert "with the chart's defaults" in finding(api, "executors", "warning")
    assert checks(api)["pods"].startswith("ok")


def test_a_quota_that_wants_limits_is_met_by_a_limit_range(api, spark_task):
    quota(api, **{"limits.cpu": "10"})
    assert "must specify limits.cpu" in finding(api, "pods", "problem")
    assert "give them defaults in a LimitRange" in finding(api, "executors", "problem")
    limits = [{"type": "Container", "default": {"cpu": "1"}}]
    api.create({"kind": "LimitRange", "metadata": {"name": "team"}, "spec": {"limits": limits}})
    assert finding(api, "executors", "ok")
    assert finding(api, "pods", "ok")


def test_a_limit_range_meets_the_limit_that_spark_itself_sets(api):
    executor = {"resources": {"requests": {"memory": "1Gi"}}}
    software = {"containerImage": {"properties": {"spark.executor.memory": "8g"}}}
    spark = {"sqlScript": "SELECT 1", "executor": executor, "infrastructureSpec": software}
    api.create(task(trigger=YEARLY, spark=spark))
    limits = [{"type": "Container", "max": {"memory": "4Gi"}}]
    api.create({"kind": "LimitRange", "metadata": {"name": "team"}, "spec": {"limits": limits}})
    found = finding(api, "executors", "problem")
    assert (
        "refuses an executor of job: maximum memory usage per Container is 4Gi, but limit is 8500Mi" in found
    )
    assert "Set resources in the executor of job" in found


def test_an_account_that_may_not_create_executors_is_named(api, spark_task):
    api.delete("rolebindings", "headrace-runner-spark-driver")
    assert f"headrace init namespace {api.namespace}" in finding(api, "executors", "problem")


@contextmanager
def mesh(api, plane, context):
    """A webhook that adds a proxy to the namespace's pods, unless they have Istio's label against it."""

    class Injector(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            proxy = {"name": "istio-proxy", "image": "proxy", "securityContext": context}
            patch = json.dumps([{"op": "add", "path": "/spec/containers/-", "value": proxy}]).encode()
            response = {"uid": review.pop("request")["uid"], "allowed": True, "patchType": "JSONPatch"}
            self.send_response(200)
            self.end_headers()
            response["patch"] = base64.b64encode(patch).decode()
            self.wfile.write(json.dumps(review | {"response": response}).encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(plane.certificate, plane.parts.key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Injector) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        authority = base64.b64encode(plane.certificate.read_bytes()).decode()
        wanted = {"key": "sidecar.istio.io/inject", "operator": "NotIn", "values": ["false"]}
        hook = {
            **{"name": "mesh.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"]},
            "clientConfig": {"url": f"https://127.0.0.1:{server.server_port}", "caBundle": authority},
            "rules": [
                {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
            ],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": api.namespace}},
            "objectSelector": {"matchExpressions": [wanted]},
        }
        head = {"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration"}
        manifest = head | {"metadata": {"name": api.namespace}, "webhooks": [hook]}
        api.kubectl("create", "-f-", stdin=manifest)
        try:
            yield
        finally:
            api.kubectl("delete", "-f-", stdin=manifest)
            server.shutdown()


def test_only_a_trial_as_the_driver_shows_that_a_privileged_sidecar_is_refused(
    api, control_plane, spark_task
):
    api.patch(
        "namespaces", api.namespace, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": None}}}
    )
    with mesh(api, control_plane, {"capabilities": {"add": ["NET_ADMIN"]}}):
        found = finding(api, "executors", "problem")
        assert "an executor must meet the restricted Pod Security Standard" in found
        assert "Keep injection out of these pods in the executor of job" in found
        assert finding(api, "pods", "ok")
        labels = {"labels": {"sidecar.istio.io/inject": "false"}}
        api.patch("laketasks", "job", {"spec": {"spark": {"driver": labels, "executor": labels}}})
        assert "of job" not in finding(api, "executors", "warning")


def test_a_sidecar_that_is_admitted_is_a_warning(api, control_plane, spark_task):
    with mesh(api, control_plane, {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}):
        assert "get the container istio-proxy" in finding(api, "executors", "warning")


def test_on_openshift_a_fixed_user_is_a_problem(api, operator):
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object"}},
    }
    crd = {
        **{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"},
        "metadata": {"name": "constraints.security.openshift.io"},
        "spec": {
            **{"group": "security.openshift.io", "scope": "Cluster", "versions": [version]},
            "names": {"plural": "constraints", "kind": "Constraint"},
        },
    }
    api.kubectl("create", "-f-", stdin=crd)
    try:
        assert "openShift=true" in finding(api, "pods", "problem")
        with operator.configured(run={"assignsUsers": True}):
            assert finding(api, "pods", "ok")
    finally:
        api.kubectl("delete", "-f-", stdin=crd)


def test_a_node_of_another_platform_and_a_missing_key_of_a_webhook_are_named(api):
    labels = {"kubernetes.io/arch": "s390x", "kubernetes.io/os": "linux"}
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "big-iron", "labels": labels}}
    api.create(
        task(trigger=YEARLY, notificationsConfig={"webhooks": [{"urlKey": "teams", "format": "TEAMS"}]})
    )
    api.kubectl("create", "-f-", stdin=node)
    try:
        api.kubectl("patch", "node/big-iron", "--type=merge", "-p", '{"spec": {"taints": null}}')
        found = checks(api, expect=1)
    finally:
        api.kubectl("delete", "-f-", stdin=node)
    assert "big-iron, which is linux/s390x" in found["platform"]
    assert "needs the key teams" in found["webhooks"]
