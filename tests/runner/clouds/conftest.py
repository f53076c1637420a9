"""Storage as the clouds serve it. Every client here is pointed at loopback, also for the metadata address."""

import os

import pytest

from headrace.operator.pipelines import message_queues
from headrace.operator.storage import exchange
from headrace.pod.schemes import gcs, s3
from tests.support.aws import aws_in_front_of, moto_server
from tests.support.google import google_server


@pytest.fixture(scope="package")
def moto(tmp_path_factory):
    with moto_server(tmp_path_factory.mktemp("moto")) as url:
        yield url


@pytest.fixture
def aws(moto, monkeypatch, tmp_path):
    """The pod has no credentials at first."""
    for name in [it for it in os.environ if it.startswith(("AWS_", "GOOGLE_"))]:
        if name != "AWS_EC2_METADATA_DISABLED":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    with aws_in_front_of(moto) as front:
        monkeypatch.setattr(s3, "SERVER", front.url + "/region/{region}")
        for name in ("AWS_METADATA_ENDPOINT", "AWS_EC2_METADATA_SERVICE_ENDPOINT"):
            monkeypatch.setenv(name, front.url)
        for name in ("GCE_METADATA_HOST", "GCE_METADATA_IP"):
            monkeypatch.setenv(name, front.url.removeprefix("http://"))
        yield front


@pytest.fixture
def google(monkeypatch):
    with google_server() as server:
        places = (
            (gcs, "SERVER"),
            (exchange, "GOOGLE_STS"),
            (exchange, "GOOGLE_IAM"),
            (message_queues, "PUBSUB"),
        )
        for module, name in places:
            monkeypatch.setattr(module, name, server.url)
        monkeypatch.setenv("GOOGLE_BASE_URL", server.url)
        yield server
