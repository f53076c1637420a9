"""The operator reads for a namespace that has no keys. The API server issues and checks the tokens."""

import json
import re
import shlex

import pytest
import requests

from tests.support.api import Refused
from tests.support.aws import aws_in_front_of, moto_server
from tests.support.control_plane import operator_token
from tests.support.manifests import action, invocation, pipeline, step
from tests.support.waiting import eventually

ROLE = "eks.amazonaws.com/role-arn"
USABLE = {"headrace.dev/usable": "true"}


@pytest.fixture(scope="module")
def aws(admin, tmp_path_factory):
    """The role NAMESPACE:ACCOUNT trusts that account's tokens for STS, if the API server refuses them."""

    def user_of(token, audiences):
        url = f"{admin.host}/apis/authentication.k8s.io/v1/tokenreviews"
        body = {"spec": {"token": token, "audiences": audiences}}
        reply = admin.session.post(url, json=body, headers={"Authorization": admin.authorization})
        return reply.json()["status"]["user"].get("username")

    with moto_server(tmp_path_factory.mktemp("moto")) as moto, aws_in_front_of(moto) as front:
        front.trusts = lambda role, token: (
            user_of(token, ["sts.amazonaws.com"]) == f"system:serviceaccount:{role}"
            and not user_of(token, [])
        )
        yield front


def give_storage(api, aws, **values):
    aws.client("s3").create_bucket(Bucket=api.namespace)
    values["AWS_ENDPOINT_URL"] = aws.url
    api.create({"kind": "Secret", "metadata": {"name": "headrace-storage"}, "stringData": values})


def give_role(api, account="headrace-runner"):
    api.patch("serviceaccounts", account, {"metadata": {"annotations": {ROLE: f"{api.namespace}:{account}"}}})


def test_an_upload_reaches_a_pipeline_through_sqs_with_the_accounts_role(api, aws, operator):
    give_storage(api, aws)
    give_role(api)
    s3, sqs, name = aws.client("s3"), aws.client("sqs"), api.namespace
    queue = sqs.create_queue(QueueName=name)["QueueUrl"]
    target = {"QueueArn": f"arn:aws:sqs:us-east-1:123456789012:{name}", "Events": ["s3:ObjectCreated:*"]}
    s3.put_bucket_notification_configuration(
        Bucket=name, NotificationConfiguration={"QueueConfigurations": [target]}
    )
    source = {"id": "lab", "uri": f"s3://{name}/in/", "queue": f"{aws.url}/123456789012/{name}"}
    api.create(pipeline(sources=[source], steps=[step(**{"if": False})]))
    api.until("pipelines", "plates", "status.state", "ACTIVE")
    sqs.send_message(QueueUrl=queue, MessageBody="no event")
    s3.put_object(Bucket=name, Key="in/a b.csv", Body=b"x")
    status = api.until("pipelines", "plates", "status.counts", {"succeeded": 1})["status"]
    assert status["lastFile"]["uri"] == f"s3://{name}/in/a b.csv"
    api.until("pipelines", "plates", "status.events", lambda it: "stays in the queue" in json.dumps(it))

    topic = "arn:aws:sns:us-east-1:123456789012:files"
    body = json.dumps({"Type": "SubscriptionConfirmation", "TopicArn": topic, "Token": "token"})
    headers = {"Authorization": api.holding("headrace-file-sender").authorization}
    eventually(lambda: requests.post(f"{operator.url}/v1/namespaces/{name}/files", body, headers=headers).ok)
    assert aws.confirmed == [(topic, "token")]


@pytest.mark.slow
def test_another_account_needs_the_label_and_the_namespaces_grant(api, aws, proxy):
    def stalled_with(words):
        return api.until("pipelines", "plates", "status.message", lambda it: words in it)["status"]["message"]

    give_storage(api, aws, HEADRACE_SERVICE_ACCOUNT="lake")
    api.create({"kind": "ServiceAccount", "metadata": {"name": "lake"}})
    give_role(api, "lake")
    api.create(pipeline(uri=f"s3://{api.namespace}/in/"))
    stalled_with("headrace init namespace --service-account lake")
    assert "lake/token" not in repr(proxy.calls)
    api.patch("serviceaccounts", "lake", {"metadata": {"labels": USABLE}})
    commands = re.findall("`kubectl (.*?)`", stalled_with("may not get a token"))
    assert re.findall("`kubectl (.*?)`", api.headrace("doctor", expect=1).stdout) == commands
    for command in commands:
        api.kubectl(*shlex.split(command))
    api.until("pipelines", "plates", "status.state", "ACTIVE")
    assert f"acts as {api.namespace}:lake" in api.headrace("doctor").stdout
    assert "lake/token" in repr(proxy.calls)
    api.patch("serviceaccounts", "lake", {"metadata": {"labels": dict.fromkeys(USABLE)}})
    stalled_with("headrace.dev/usable")


def test_the_operators_right_gives_only_short_tokens_for_a_cloud(api, admin):
    as_operator = api.with_token(operator_token(admin))
    pool = "https://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/a/providers/b"
    for audience in ("sts.amazonaws.com", "lab.svc.id.goog", pool):
        assert as_operator.token("headrace-runner", audiences=[audience], expirationSeconds=600)
    for account, audiences, seconds in [
        ("headrace-runner", [], 600),
        ("headrace-runner", ["vault"], 600),
        ("headrace-runner", ["sts.amazonaws.com", "vault"], 600),
        ("headrace-runner", ["sts.amazonaws.com"], 3600),
        ("headrace-file-sender", ["sts.amazonaws.com"], 600),
    ]:
        with pytest.raises(Refused, match=r"^403"):
            as_operator.token(account, audiences=audiences, expirationSeconds=seconds)


def test_a_graph_is_read_with_the_accounts_role(api, aws):
    give_storage(api, aws)
    give_role(api)
    graph = json.dumps({"actions": [action(disabled=True)]})
    aws.client("s3").put_object(Bucket=api.namespace, Key="graph.json", Body=graph)
    api.create(invocation(graphUri=f"s3://{api.namespace}/graph.json"))
    assert api.ended()["state"] == "SUCCEEDED"


@pytest.mark.slow
def test_doctor_finds_that_the_policy_on_tokens_only_warns(api):
    def set_action(word):
        binding = "validatingadmissionpolicybinding/headrace-headrace-system-tokens"
        change = json.dumps({"spec": {"validationActions": [word]}})
        api.kubectl("patch", binding, "--field-manager=helm", "--type=merge", "-p", change)

    give_role(api)
    set_action("Warn")
    try:
        assert "a token for any purpose" in api.headrace("doctor", expect=1).stdout
    finally:
        set_action("Deny")
