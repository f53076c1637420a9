"""What the chart's roles allow, and what its admission policies forbid."""

import copy
import json

import pytest

from tests.support.api import Refused
from tests.support.manifests import invocation, pipeline, task
from tests.support.waiting import eventually

TASKS = "laketasks"
PROFILE = "seccomp.security.alpha.kubernetes.io/pod"


def allowed(call, *arguments):
    try:
        call(*arguments)
    except Refused as error:
        assert error.code == 403, error
        return False
    return True


@pytest.mark.parametrize(
    ("role", "may_run", "may_edit"),
    [("viewer", False, False), ("runner", True, False), ("editor", True, True)],
)
def test_each_role_allows_only_its_own_work(api, role, may_run, may_edit):
    api.create(task(trigger={"schedule": "@yearly"}))
    api.create(invocation())
    user = api.holding(f"headrace-{role}")
    eventually(lambda: allowed(user.list, TASKS))
    assert allowed(user.annotate, TASKS, "job", "run", "now") == may_run
    assert allowed(user.annotate, "workflowinvocations", "run", "cancel", "true") == may_run
    assert allowed(user.patch, TASKS, "job", {"spec": {"container": {"command": ["sh"]}}}) == may_edit
    assert allowed(user.patch, TASKS, "job", {"metadata": {"labels": {"a": "b"}}}) == may_edit
    api.create(pipeline(when=("tags", "exists")))
    assert allowed(user.patch, "pipelines", "plates", {"spec": {"serviceAccount": "other"}}) == may_edit
    assert allowed(user.create, task("other")) == may_edit
    assert allowed(user.delete, TASKS, "job") == may_edit
    assert not allowed(user.list, "secrets")


def test_a_run_uses_the_named_account_once_it_is_labelled_usable(api, kubelet):
    api.create({"kind": "ServiceAccount", "metadata": {"name": "etl"}})
    api.create(invocation(serviceAccount="etl"))
    api.until("workflowinvocations", "run", "status.message", lambda message: "usable" in message)
    assert api.list("jobs") == []
    api.patch("serviceaccounts", "etl", {"metadata": {"labels": {"headrace.dev/usable": "true"}}})
    assert kubelet.next_pod()["spec"]["serviceAccountName"] == "etl"


def test_a_driver_may_make_its_executors_and_no_other_pod(api, kubelet):
    # Without Pod Security, the chart's policy is all that stands in the way.
    api.patch(
        "namespaces", api.namespace, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": None}}}
    )
    api.create({"kind": "ServiceAccount", "metadata": {"name": "stronger"}})
    api.create(task(spark={"sqlScript": "SELECT 1"}))
    own = kubelet.next_pod()["metadata"]
    reference = {"apiVersion": "v1", "kind": "Pod", "name": own["name"], "uid": own["uid"]}
    driver = api.with_token(api.token("headrace-runner", boundObjectRef=reference))
    plan = api.get("configmaps", own["labels"]["headrace.dev/attempt"])["data"]["plan.json"]
    executor = json.loads(plan)["executor_pod"]
    executor["metadata"] |= {"name": "executor", "ownerReferences": [reference]}
    executor["metadata"]["labels"]["spark-role"] = "executor"

    def changed(section, **fields):
        pod = copy.deepcopy(executor)
        (pod["spec"]["containers"][0] if section == "container" else pod[section]).update(fields)
        return pod

    volumes = [*executor["spec"]["volumes"], {"name": "host", "hostPath": {"path": "/"}}]
    confined = executor["spec"]["containers"][0]["securityContext"]
    for pod, words in [
        (changed("spec", serviceAccountName="stronger"), "its driver's ServiceAccount"),
        (changed("spec", hostNetwork=True), "host's namespaces"),
        (changed("spec", nodeName="node"), "may not choose a node"),
        (changed("spec", volumes=volumes), "kinds of volume"),
        (changed("container", securityContext={"privileged": True}), "restricted"),
        (changed("container", securityContext=confined | {"runAsUser": 0}), "restricted"),
        (changed("metadata", ownerReferences=[]), "that it alone owns"),
        (changed("metadata", finalizers=["example.com/hold"]), "no finalizer"),
        (
            changed("metadata", annotations={"security.alpha.kubernetes.io/sysctls": "a=b"}),
            "security profile",
        ),
    ]:
        with pytest.raises(Refused, match=words):
            driver.create(pod)
    # This is what OpenShift's admission makes of a pod.
    executor["metadata"]["annotations"] |= {PROFILE: "runtime/default", "openshift.io/scc": "restricted-v2"}
    executor["spec"]["securityContext"] |= {"fsGroup": 1000680000, "seLinuxOptions": {"level": "s0:c26,c15"}}
    confined["runAsUser"] = 1000680000
    driver.create(executor)
    assert not allowed(driver.delete, "pods", own["name"])
    assert not allowed(driver.list, "secrets")
    assert allowed(driver.delete, "pods", "executor")
