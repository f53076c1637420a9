import base64

import pytest

from headrace.api.crds import DEFINITIONS, structural_schema
from headrace.core.diagnosis import findings

S3 = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "hunter2", "HEADRACE_OUTPUT_URI": "s3://lake/out"}


@pytest.mark.parametrize(
    ("version", "verdict"), [("v1.31.9-eks-1", "problem"), ("v1.32.0", "ok"), ("v1.100.1+k3s1", "ok")]
)
def test_kubernetes_must_be_recent(version, verdict):
    assert findings.of_kubernetes({"gitVersion": version}).verdict == verdict


@pytest.mark.parametrize(
    ("values", "verdict", "words"),
    [
        (S3, "ok", ""),
        (S3 | {"AWS_ENDPOINT_URL": "http://s3.example.com:9000"}, "ok", ""),
        (S3 | {"AWS_ENDPOINT_URL": "http://other.test"}, "warning", "allowedHosts"),
        (S3 | {"AWS_ENDPOINT_URL": "http://id:hunter2@s3.example.com"}, "problem", "https://HOST"),
        (S3 | {"AWS_SECRET_ACCESS_KEY": ""}, "problem", "Add AWS_SECRET_ACCESS_KEY"),
        (S3 | {"HEADRACE_OUTPUT_URI": "/out"}, "problem", "s3://"),
        (S3 | {"HEADRACE_OUTPUT_URI": ""}, "warning", "Add HEADRACE_OUTPUT_URI"),
        ({"GOOGLE_SERVICE_ACCOUNT_KEY": "{}", "HEADRACE_OUTPUT_URI": "gs://lake"}, "ok", ""),
        ({}, "warning", "HEADRACE_OUTPUT_URI"),
        ({"HEADRACE_OUTPUT_URI": "s3://lake"}, "ok", ""),
    ],
)
def test_the_storage_secret_is_judged_without_showing_it(values, verdict, words):
    data = {key: base64.b64encode(value.encode()) for key, value in values.items()}
    found = findings.of_storage({"data": data}, ["*.example.com"])
    assert found.verdict == verdict
    assert words in found.remedy
    assert "hunter2" not in repr(found)


def test_crds_that_lack_a_field_are_a_problem_and_newer_ones_a_warning():
    schemas = {
        it.model.__name__: structural_schema(it.model)
        | {"x-kubernetes-group-version-kind": [{"group": "headrace.dev", "kind": it.model.__name__}]}
        for it in DEFINITIONS
    }
    openapi = {"components": {"schemas": schemas}}
    fields = schemas["LakeTask"]["properties"]["spec"]["properties"]["triggerSpec"]["properties"]
    assert findings.of_version(openapi).verdict == "ok"
    fields["jitter"] = {}
    assert findings.of_version(openapi).verdict == "warning"
    del fields["overlap"]
    found = findings.of_version(openapi)
    assert found.verdict == "problem"
    assert found.detail.endswith("lack LakeTask.spec.triggerSpec.overlap")


@pytest.mark.parametrize(
    ("status", "words"),
    [
        ({"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}, "CrashLoopBackOff"),
        (
            {"conditions": [{"type": "PodScheduled", "status": "False", "message": "unbound claim"}]},
            "unbound",
        ),
    ],
)
def test_an_operators_pod_says_why_it_is_not_ready(status, words):
    assert words in findings.pod_trouble([{"status": status}])
