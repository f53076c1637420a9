"""The chart and a project, applied twice with Flux's server-side apply library. It needs Go."""

import json
import subprocess

import pytest
import yaml

from headrace.dev.layout import CACHE
from headrace.dev.shell import run
from headrace.dev.stack import CHART
from tests.support.control_plane import CHART_VALUES
from tests.support.manifests import REPOSITORY, invocation, task
from tests.support.operator import Operator
from tests.support.projects import write
from tests.support.waiting import dig

pytestmark = pytest.mark.slow
RUNS = "workflowinvocations"


@pytest.fixture(scope="module")
def sync(control_plane):
    """Gives a function that applies manifests, and returns what Flux did to each object."""
    run("go", "build", "-C", REPOSITORY / "tests/support/flux", "-o", program := CACHE / "tools/flux-apply")

    def apply(name, text, wait="0s"):
        argv = [program, "-config", control_plane.kubeconfig, "-name", name, "-wait", wait]
        done = subprocess.run(argv, input=text, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return apply


def give_back(system):
    """Return the CRDs and the cluster's roles to the release that the other tests use."""
    system.helm("upgrade", "headrace", CHART, "--force-conflicts", *CHART_VALUES)
    empty = [
        {"apiVersion": it["apiVersion"], "kind": it["kind"], "metadata": {"name": it["metadata"]["name"]}}
        for it in yaml.safe_load_all(system.helm("get", "manifest", "headrace").stdout)
        if it and "namespace" not in it["metadata"]
    ]
    as_flux = ("--server-side", "--field-manager=kustomize-controller", "--validate=false")
    system.kubectl("apply", *as_flux, "-f-", stdin=yaml.dump_all(empty))


def test_the_chart_does_not_drift_once_its_operator_has_run(admin, operator, control_plane, sync, tmp_path):
    home = admin.new_namespace()
    values = {
        "watchNamespaces": [home.namespace],
        "runNamespaces": [home.namespace],
        "networkPolicy": {"enabled": True},
        "trustedCa": {"configMap": "bundle"},
        "proxy": {"https": "http://proxy.example.com:3128"},
    }

    def rendered(**more):
        return home.helm("template", "headrace", CHART, "-f-", stdin=values | more).stdout

    try:
        assert sync("chart", rendered())[f"Deployment/{home.namespace}/headrace"] == "created"
        # The operator starts with the chart's settings and rights, and fills the Secret of its certificate.
        pod = json.loads(home.kubectl("get", "deployment/headrace", "-ojson").stdout)["spec"]["template"]
        settings = json.loads(pod["metadata"]["annotations"]["headrace.dev/settings"])
        (folder := tmp_path / "tls").mkdir()
        settings["tlsFolder"] = str(folder)
        own = Operator(tmp_path, control_plane, home.token("headrace"), **settings)
        own.kubeconfig.write_text(own.kubeconfig.read_text().replace("headrace-system", home.namespace))
        try:
            own.launch()
            secret = home.until("secrets", "headrace-certificate", "data")
            home.until("configmaps", "headrace-store", "data")
        finally:
            own.kill()
        again = sync("chart", rendered())
        assert {name for name, action in again.items() if action != "unchanged"} == set()
        assert "CustomResourceDefinition/laketasks.headrace.dev" in again
        assert home.get("secrets", "headrace-certificate") == secret
        changed = sync("chart", rendered(allowedHosts=["hooks.example.com"]))
        assert [it for it in changed if changed[it] != "unchanged"] == [
            f"Deployment/{home.namespace}/headrace"
        ]
    finally:
        give_back(admin.in_namespace("headrace-system"))


def test_a_project_does_not_drift_and_no_run_is_repeated(api, kubelet, sync, tmp_path):
    models = task("shop", workflow={"sqlFolder": "./models"})
    write(tmp_path, {"models/s/a.sql": "SELECT 1 AS id", "task.yaml": models, "once.yaml": invocation()})

    def built():
        objects = list(yaml.safe_load_all(api.headrace("build", tmp_path).stdout))
        for item in objects:
            item["metadata"]["namespace"] = api.namespace  # as a Kustomization's targetNamespace does
        return yaml.dump_all(objects)

    def runs():
        return {
            it["metadata"]["name"]: (it["metadata"]["uid"], dig(it, "status.state")) for it in api.list(RUNS)
        }

    assert set(sync("lake", built()).values()) == {"created"}
    with pytest.raises(AssertionError, match=r"timeout waiting for.*WorkflowInvocation.*InProgress"):
        sync("lake", built(), wait="2s")
    for _ in range(2):
        kubelet.end(kubelet.next_pod())
    assert api.ended()["state"] == api.latest_ended("shop")["state"] == "SUCCEEDED"
    before = runs()
    assert set(sync("lake", built(), wait="30s").values()) == {"unchanged"}
    # Flux's labels must not reach the task's runs, or Flux would count them as its own.
    assert api.names(RUNS, "kustomize.toolkit.fluxcd.io/name") == ["run"]
    write(tmp_path, {"models/s/a.sql": "SELECT 2 AS id"})
    assert sync("lake", built(), wait="30s")[f"LakeTask/{api.namespace}/shop"] == "configured"
    # A run that a sync had caused would come before this one.
    asked = api.headrace("run", "shop").stdout.strip()
    assert {name: it for name, it in runs().items() if name != asked} == before
