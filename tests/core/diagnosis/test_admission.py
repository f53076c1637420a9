"""`doctor`'s findings on quotas, refused pods, nodes' platforms and webhooks."""

import base64

import pytest

from headrace.api.pod import PodTemplate
from headrace.api.problems import parse
from headrace.core.diagnosis import admission, quotas, recipients, surroundings
from headrace.core.diagnosis.findings import Finding
from tests.support.manifests import task


def asking(memory, **more):
    return {"name": "it", "resources": {"requests": {"memory": memory}}, **more}


def pod(*containers, **spec):
    spec |= {"serviceAccountName": "etl", "containers": list(containers)}
    return {"metadata": {"namespace": "shop"}, "spec": spec}


DRIVER, EXECUTOR = pod(asking("2Gi"), activeDeadlineSeconds=9), pod(asking("1Gi"), priorityClassName="spot")


def priority(operator, *values):
    rule = {"scopeName": "PriorityClass", "operator": operator, "values": list(values)}
    return {"scopeSelector": {"matchExpressions": [rule]}}


@pytest.mark.parametrize(
    ("hard", "used", "scope", "is_lasting"),
    [
        ({"memory": "3Gi"}, {}, {}, None),
        ({"memory": "3071Mi"}, {}, {}, True),
        ({"requests.memory": "4Gi"}, {"requests.memory": "1025Mi"}, {}, False),
        ({"memory": "4Gi", "count/pods": "1"}, {"memory": "4Gi"}, {}, True),
        ({"services": "0", "limits.cpu": "1", "memory": "1Ei"}, {"limits.cpu": "2"}, {}, None),
        ({"memory": "2Gi"}, {}, {"scopes": ["Terminating"]}, None),
        ({"memory": "1Gi"}, {}, {"scopes": ["Terminating"]}, True),
        ({"pods": "0"}, {}, {"scopes": ["BestEffort"]}, None),
        ({"pods": "0"}, {}, priority("In", "high"), None),
        ({"pods": "0"}, {}, priority("In", "spot"), True),
        ({"memory": "1Gi"}, {}, priority("NotIn", "spot"), True),
        ({"memory": "1Gi"}, {}, priority("Exists"), None),
    ],
)
def test_a_driver_and_an_executor_count_together_against_the_quotas_in_scope(hard, used, scope, is_lasting):
    quota = {"metadata": {"name": "q"}, "spec": {"hard": hard, **scope}, "status": {"used": used}}
    found = quotas.shortage([quota], [DRIVER, EXECUTOR])
    assert (found and found.is_lasting) == is_lasting


@pytest.mark.parametrize(
    ("first", "fits"),
    [([asking("3Gi")], True), ([asking("2Gi", restartPolicy="Always"), asking("2Gi")], False)],
)
def test_an_init_container_counts_alone_but_for_sidecars(first, fits):
    quota = {"metadata": {"name": "q"}, "spec": {"hard": {"memory": "3Gi"}}}
    assert (quotas.shortage([quota], [pod(asking("1Gi"), initContainers=first)]) is None) == fits


@pytest.mark.parametrize(
    ("refusal", "verdict", "remedy"),
    [
        ('admission webhook "a.kyverno.svc" denied the request: {no}', "problem", "to suit the policy"),
        ('Internal error occurred: failed calling webhook "a"', "problem", "Mend that webhook"),
        ('pods "a" is forbidden: violates PodSecurity "restricted:latest"', "problem", "Keep injection out"),
        (
            "unable to validate against any security context constraint: [provider a]",
            "problem",
            "openShift=true",
        ),
        ('serviceaccount "etl" not found', "problem", "init namespace shop --service-account etl"),
        ('pods "a" is forbidden: exceeded quota: q', "warning", "Raise the quota"),
    ],
)
def test_a_refusal_has_its_remedy(refusal, verdict, remedy):
    found = admission.of_pod("job", admission.Answer(DRIVER, refusal=refusal), [])
    assert (found.verdict, remedy in found.remedy) == (verdict, True)


def test_the_summary_has_the_worst_finding_and_counts_the_rest():
    found = admission.worst([None, Finding("warning", "A", "a"), Finding("problem", "B", "b")], "Fine", 3)
    assert found == Finding("problem", "B (1 more would have trouble too; 3 more were not tried)", "b")


@pytest.mark.parametrize(
    ("taints", "template", "verdict"),
    [
        ([], {}, "warning"),
        ([{"key": "kubernetes.io/arch", "effect": "NoSchedule"}], {}, "ok"),
        ([], {"nodeSelector": {"kubernetes.io/arch": "amd64"}}, "ok"),
    ],
)
def test_a_node_of_another_platform_matters_if_pods_can_get_it(taints, template, verdict):
    node = {"metadata": {"name": "n", "labels": {"kubernetes.io/arch": "arm64"}}, "spec": {"taints": taints}}
    assert surroundings.of_platform("amd64", [node], parse(PodTemplate, template)).verdict == verdict


@pytest.mark.parametrize(
    ("hook", "words"),
    [
        ({"urlKey": "teams"}, "ok: The webhooks have their keys"),
        ({"urlKey": "slack"}, "problem: A webhook of job needs the key slack"),
        ({"urlKey": "odd"}, "problem: A webhook of job has a bad URL"),
        (
            {"url": "https://a.example.com", "routingKeyFrom": "pd"},
            "problem: A webhook of job needs the key pd",
        ),
        ({"url": "https://b.example.org/hush"}, "problem: A webhook of job goes to b.example.org"),
    ],
)
def test_a_webhook_needs_its_keys_and_an_allowed_host_and_its_url_is_not_shown(hook, words):
    values = {"teams": b"https://a.example.com/hush\n", "odd": b"hush"}
    secret = {"data": {key: base64.b64encode(it).decode() for key, it in values.items()}}
    found = recipients.of_webhooks(
        [task(notificationsConfig={"webhooks": [hook]})], secret, ["*.example.com"]
    )
    assert f"{found.verdict}: {found.detail}".startswith(words)
    assert "hush" not in str(found)
