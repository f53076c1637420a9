"""What `headrace doctor` makes of a namespace's identity in a cloud, and of its queues."""

import pytest

from headrace.api import identity
from headrace.core.diagnosis.cloud_findings import of_identity, of_queues

ROLE, PROVIDER = {identity.ROLE_ANNOTATION: "arn:aws:iam::1:role/lake"}, identity.PROVIDER_KEY
POOL = "projects/1/locations/global/workloadIdentityPools/pool/providers/cluster"
QUEUE = "projects/lab/subscriptions/files"


def account(annotations=None, usable="true"):
    return {"metadata": {"labels": {"headrace.dev/usable": usable}, "annotations": annotations or {}}}


@pytest.mark.parametrize(
    ("values", "found", "verdict", "words"),
    [
        ({}, account(), "ok", "no cloud identity"),
        ({}, account(ROLE), "ok", "acts as arn:aws:iam::1:role/lake"),
        ({"AWS_ROLE_ARN": "other"}, account(ROLE), "ok", "acts as other"),
        ({PROVIDER: POOL}, account(), "ok", f"acts as //iam.googleapis.com/{POOL}"),
        ({}, account(ROLE, "false"), "problem", "headrace init namespace"),
        ({"HEADRACE_SERVICE_ACCOUNT": "typo"}, None, "problem", "does not exist"),
        ({PROVIDER: "https://kubernetes.default.svc"}, account(), "problem", "must be projects/"),
        ({PROVIDER: POOL}, account({identity.GOOGLE_ANNOTATION: "a/../b"}), "problem", "not the address"),
        ({"AWS_ACCESS_KEY_ID": "a"}, account(ROLE), "warning", "Remove the keys"),
    ],
)
def test_identity(values, found, verdict, words):
    finding, needs_token = of_identity(values, found)
    assert (finding.verdict, needs_token) == (verdict, words.startswith("acts as"))
    assert words in f"{finding.detail} {finding.remedy}"


@pytest.mark.parametrize(
    ("queue", "status", "verdict", "words"),
    [
        (QUEUE, {}, "ok", "1 queue"),
        ("files", {}, "problem", "Expected https://sqs."),
        (
            QUEUE,
            {"message": "spec.sources[0].queue: cannot read it: HTTP 403"},
            "problem",
            "pubsub.subscriber",
        ),
        (
            QUEUE,
            {"events": [{"message": "The message 1 stays in the queue q: bad"}]},
            "warning",
            "dead-letter",
        ),
    ],
)
def test_queues(queue, status, verdict, words):
    finding = of_queues(
        [{"metadata": {"name": "p"}, "spec": {"sources": [{"queue": queue}]}, "status": status}]
    )
    assert finding.verdict == verdict
    assert words in f"{finding.detail} {finding.remedy}"
