"""`doctor`'s findings on mail, mounts and a refused pod."""

import pytest

from headrace.api.pod import PodTemplate
from headrace.api.problems import parse
from headrace.api.settings import Smtp
from headrace.core.diagnosis import surroundings


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        ("ConnectionRefusedError: [Errno 111] Connection refused", "smtp.host and smtp.port"),
        ("SSLError: [SSL: WRONG_VERSION_NUMBER] wrong version number", "smtp.tls"),
        ("SMTPServerDisconnected: Connection unexpectedly closed: timed out", "smtp.tls"),
        ("[SSL: CERTIFICATE_VERIFY_FAILED] unable to get local issuer certificate", "trustedCa"),
        ("[SSL: CERTIFICATE_VERIFY_FAILED] Hostname mismatch", "a name that the server's certificate has"),
        ("SMTPAuthenticationError: (535, b'5.7.8 Error: authentication failed')", "smtp.secret names"),
        ("SMTPHeloError: (450, b'4.7.1 Helo command rejected: Host not found')", "smtp.ehloName"),
        ("SMTPSenderRefused: (504, b'5.5.2 need fully-qualified address', 'a@localhost')", "smtp.from"),
    ],
)
def test_a_mail_error_names_the_value_to_change(error, remedy):
    found = surroundings.of_mail(Smtp(host="relay"), error)
    assert (found.verdict, remedy in found.remedy) == ("problem", True)


@pytest.mark.parametrize(("tls", "verdict"), [("NONE", "warning"), ("STARTTLS", "ok")])
def test_a_password_without_tls_is_a_warning(tls, verdict):
    assert surroundings.of_mail(Smtp(host="relay", secret="smtp", tls=tls), None).verdict == verdict


@pytest.mark.parametrize(
    ("source", "found", "verdict"),
    [
        ({}, None, "problem"),
        ({"optional": True}, None, "ok"),
        ({}, {}, "ok"),
        ({"items": [{"key": "a.jks", "path": "a"}]}, {"data": {"a.crt": ""}}, "problem"),
        ({"items": [{"key": "a.jks", "path": "a"}]}, {"binaryData": {"a.jks": ""}}, "ok"),
    ],
)
def test_a_config_map_that_every_pod_mounts_must_be_in_the_namespace(source, found, verdict):
    template = parse(PodTemplate, {"volumes": [{"name": "ca", "configMap": {"name": "ca"} | source}]})
    assert surroundings.of_mounts(template, {"ca": found}, "etl").verdict == verdict


@pytest.mark.parametrize(
    ("cause", "remedy"),
    [
        ('unable to validate against any security context constraint: [provider "anyuid"]', "openShift=true"),
        ("exceeded quota: pods", "the quota or the policy"),
    ],
)
def test_a_refusal_of_the_operators_pod_is_named(cause, remedy):
    condition = {"type": "ReplicaFailure", "status": "True", "message": f'pods "it" is forbidden: {cause}'}
    found = surroundings.of_refused_pod({"status": {"conditions": [condition]}})
    assert cause.partition(": [")[0] in found.detail
    assert remedy in found.remedy
    assert not surroundings.of_refused_pod({"status": {"conditions": [condition | {"status": "False"}]}})
