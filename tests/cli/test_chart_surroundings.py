"""What the chart renders for a private authority, a proxy and OpenShift."""

import json
import subprocess

import pytest
import yaml

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.settings import Settings
from headrace.core.programs.resolve import resolve
from headrace.core.validation.specs import check_settings
from headrace.dev.stack import CHART
from headrace.dev.tools import tool
from headrace.kube.pods import main_pod
from tests.support.manifests import invocation

BUNDLE = "/etc/ssl/certs/ca-certificates.crt"
PROXY = "http://proxy.example.com:3128"


def render(values, *options):
    """Return the operator's pod, and the template that it gives every action's pod."""
    pod, settings = with_settings(values, *options)
    return pod, settings.run.defaults.pod_template.to_json()


def with_settings(values, *options):
    argv = [tool("helm"), "template", "headrace", CHART, "--kube-version=1.34.0", "--set=crds.install=false"]
    text = subprocess.check_output([*argv, "-f-", *options], input=json.dumps(values).encode())
    (pod,) = (it["spec"]["template"] for it in yaml.safe_load_all(text) if it and it["kind"] == "Deployment")
    settings = json.loads(pod["metadata"]["annotations"]["headrace.dev/settings"])
    settings["run"] |= {"runnerImage": "a", "sparkImage": "b"}
    settings = parse(Settings, settings)
    assert not check_settings(settings.run)
    return pod["spec"], settings


def variables(holder):
    found = {it["name"]: it.get("value") for it in holder["env"]}
    assert len(found) == len(holder["env"])
    return found


def test_the_operator_its_init_container_and_every_pod_get_the_bundle_and_the_proxy():
    pod, template = render(
        {
            "trustedCa": {"configMap": "company", "javaKey": "bundle.jks"},
            "proxy": {"https": PROXY, "noProxy": [".example.com"]},
            "store": {"postgresqlSecret": "store", "copyFromVolume": True},
        }
    )
    holders = [(it, pod) for it in pod["containers"] + pod["initContainers"]] + [(template, template)]
    for holder, owner in holders:
        (source,) = (it["configMap"] for it in owner["volumes"] if it["name"] == "trusted-ca")
        keys = {it["path"]: (source["name"], it["key"]) for it in source["items"]}
        assert {it["mountPath"]: keys[it["subPath"]] for it in holder["volumeMounts"] if "subPath" in it} == {
            BUNDLE: ("company", "ca-bundle.crt"),
            "/etc/ssl/certs/java/cacerts": ("company", "bundle.jks"),
        }
        env = variables(holder)
        assert (env["HTTPS_PROXY"], env["https_proxy"], env["REQUESTS_CA_BUNDLE"]) == (PROXY, PROXY, BUNDLE)
        assert {"127.0.0.1", ".svc", ".example.com"} <= set(env["no_proxy"].split(","))
        assert "HTTP_PROXY" not in env
    assert template["resources"]["requests"]


def test_a_variable_of_ones_own_replaces_the_charts_and_stays_on_its_side():
    secret = {"name": "https_proxy", "valueFrom": {"secretKeyRef": {"name": "proxy", "key": "url"}}}
    pod, template = render(
        {
            "proxy": {"https": PROXY},
            "operator": {"extraEnv": [secret]},
            "defaults": {"podTemplate": {"env": [{"name": "NO_PROXY", "value": "mine"}]}},
        }
    )
    operator, actions = variables(pod["containers"][0]), variables(template)
    assert secret in pod["containers"][0]["env"]
    assert (actions["https_proxy"], actions["NO_PROXY"]) == (PROXY, "mine")
    assert operator["NO_PROXY"] != "mine"


def test_a_proxys_password_is_refused_because_every_run_would_record_it(capfd):
    with pytest.raises(subprocess.CalledProcessError):
        render({"proxy": {"https": "http://user:secret@proxy.example.com"}})
    assert "/proxy/https" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("value", "is_served", "user"),
    [("auto", False, 185), ("auto", True, None), (True, False, None), (False, True, 185)],
)
def test_openshift_is_left_to_assign_the_users(value, is_served, user):
    pod, settings = with_settings(
        {"openShift": value}, *["--api-versions=security.openshift.io/v1"] * is_served
    )
    assert {pod["securityContext"].get(it) for it in ("runAsUser", "runAsGroup", "fsGroup")} == {user}
    assert pod["securityContext"]["runAsNonRoot"]
    run = parse(WorkflowInvocation, invocation())
    action = main_pod(resolve(run, run.spec.actions[0], settings.run), "job", None)["spec"]["securityContext"]
    assert ({action.get(it) for it in ("runAsUser", "runAsGroup", "fsGroup")}, action["runAsNonRoot"]) == (
        {user},
        True,
    )
