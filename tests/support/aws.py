"""Amazon on loopback: moto, behind a front that adds what moto leaves out.

The front issues keys that expire, as STS and a pod's credential agent do, and refuses them afterwards in S3's
words. It knows each bucket's region. It also stands in for the metadata address, and counts who asks.
"""

import itertools
import json
import re
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from urllib.parse import parse_qsl

import boto3
import requests

from tests.support.processes import free_port, listening, running
from tests.support.waiting import eventually
from tests.support.web import serving

KEYS = {"AWS_ACCESS_KEY_ID": "static", "AWS_SECRET_ACCESS_KEY": "static-secret", "AWS_REGION": "us-east-1"}
_NUMBERS = itertools.count()


@cache
def _client(url, service):
    keys = {name.lower(): value for name, value in KEYS.items() if name != "AWS_REGION"}
    return boto3.Session(**keys).client(service, "us-east-1", endpoint_url=url)


def _error(status, code, message=""):
    return status, {}, f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"


class Aws:
    def __init__(self, moto):
        self._moto, self.url = moto, None
        self.lifetime, self.expiries = 3600, {}  # in seconds, and by key
        self.regions = {}  # by bucket; one that is not here is in any region
        self.trusts = lambda role, token: True
        self.before = lambda request, key: None  # it may answer in S3's place
        self.metadata_requests, self.used_keys, self.confirmed = [], [], []

    @property
    def env(self):
        return KEYS | {"AWS_ENDPOINT_URL": self.url}

    def client(self, service):
        """Return a client that goes to moto directly."""
        return _client(self._moto, service)

    def _issue(self):
        key = f"temporary{next(_NUMBERS)}"
        self.expiries[key] = time.time() + self.lifetime
        ends = datetime.fromtimestamp(self.expiries[key], UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return {"AccessKeyId": key, "SecretAccessKey": f"{key}-secret", "Expiration": ends}

    def answer(self, request):
        if request.path.startswith(("/latest/", "/computeMetadata/")):
            self.metadata_requests.append(request.path)
            return 404, {}, ""
        if request.path == "/agent":
            return 200, {}, json.dumps(self._issue() | {"Token": "session"})
        if (query := dict(parse_qsl(request.path.partition("?")[2]))).get("Action") == "ConfirmSubscription":
            self.confirmed.append((query["TopicArn"], query["Token"]))
            return 200, {}, ""
        if b"Action=AssumeRoleWithWebIdentity" in request.body:
            return self._assume(dict(parse_qsl(request.body.decode())))
        signed = re.search(r"Credential=(\w+)/\d+/([-\w]+)/", request.headers.get("Authorization", ""))
        key, region = signed.groups() if signed else (None, None)
        path = re.sub(r"^/region/[-\w]+", "", request.path)
        home = self.regions.get(re.split(r"[/?]", path)[1], region)
        if home != region:
            return 301, {"x-amz-bucket-region": home}, _error(301, "PermanentRedirect")[2]
        if not key:
            return _error(403, "AccessDenied")
        if self.expiries.get(key, float("inf")) < time.time():
            return _error(400, "ExpiredToken", "The provided token has expired.")
        self.used_keys.append(key)
        return self.before(request, key) or self._forward(request, path)

    def _assume(self, form):
        if not self.trusts(form["RoleArn"], form["WebIdentityToken"]):
            error = _error(403, "AccessDenied", "Not authorized to perform sts:AssumeRoleWithWebIdentity")[2]
            return 403, {}, f"<ErrorResponse>{error}</ErrorResponse>"
        fields = self._issue() | {"SessionToken": "session"}
        text = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
        for tag in ("Credentials", "AssumeRoleWithWebIdentityResult"):
            text = f"<{tag}>{text}</{tag}>"
        tag = "AssumeRoleWithWebIdentityResponse"
        return 200, {}, f'<{tag} xmlns="https://sts.amazonaws.com/doc/2011-06-15/">{text}</{tag}>'

    def _forward(self, request, path):
        headers = {name: it for name, it in request.headers.items() if name.lower() != "host"}
        reply = requests.request(
            request.method, self._moto + path, headers=headers, data=request.body, stream=True, timeout=60
        )
        return reply.status_code, reply.headers, reply.raw.read()


@contextmanager
def moto_server(folder):
    port, log = free_port(), folder / "moto.log"
    with running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)], log):
        eventually(lambda: listening(port), 60, log.read_text)
        yield f"http://127.0.0.1:{port}"


@contextmanager
def aws_in_front_of(moto):
    aws = Aws(moto)
    with serving(aws.answer) as aws.url:
        yield aws
