"""The operator's mail, through Postfix."""

import os
import smtplib
import ssl

import pytest

from headrace.api.problems import parse
from headrace.api.settings import Settings
from headrace.operator.invocations import mail
from headrace.store.outbox import Letter
from tests.support.postfix import postfix

pytestmark = [
    pytest.mark.slow,
    pytest.mark.server,
    pytest.mark.skipif(os.geteuid() != 0, reason="only root can start Postfix"),
]
USERS = {"plain": "a pass$word", "accented": "pässwörd€"}
LETTER = Letter(
    "uid", 0, "etl", "run", {"to": "team@example.com", "subject": "é failed", "text": ".\né"}, 0, 0
)


@pytest.fixture(scope="module")
def relay():
    with postfix() as server:
        for user in USERS.items():
            server.add_user(*user)
        yield server


@pytest.fixture
def settings(relay, monkeypatch):
    def configure(user="plain", password=None, *, trusts=True, **smtp):
        monkeypatch.setenv("HEADRACE_SMTP_USERNAME", user and f"{user}@example.com\n")
        monkeypatch.setenv("HEADRACE_SMTP_PASSWORD", password or USERS.get(user, ""))
        if trusts:
            monkeypatch.setenv("SSL_CERT_FILE", str(relay.authority))
        port = relay.ports.get(smtp.get("tls"), relay.ports["STARTTLS"])
        smtp = {"host": "127.0.0.1", "port": port, "from": "Lake <lake@example.com>"} | smtp
        return parse(Settings, {"run": {"runnerImage": "a", "sparkImage": "b"}, "smtp": smtp})

    return configure


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("tls", ["STARTTLS", "TLS"])
def test_a_strict_relay_takes_the_mail_and_none_from_a_rehearsal(relay, settings, tls, user):
    mail.rehearse(settings(user, tls=tls))
    mail.send(settings(user, tls=tls), LETTER)
    (taken,) = relay.take_mail()
    assert (taken["Subject"], taken.get_content()) == ("é failed", ".\né\n")
    assert taken["Received"].startswith("from headrace.headrace-system.svc ")
    assert "with ESMTPSA" in taken["Received"]  # with TLS, and authenticated


def test_the_chart_can_name_the_client(relay, settings):
    mail.send(settings(ehloName="lake.example.com"), LETTER)
    assert relay.take_mail()[0]["Received"].startswith("from lake.example.com ")


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"password": "wrong-word"}, smtplib.SMTPAuthenticationError),
        ({"password": "wröng-word"}, smtplib.SMTPAuthenticationError),
        ({"user": ""}, smtplib.SMTPSenderRefused),
        ({"from": "headrace@localhost"}, smtplib.SMTPSenderRefused),
        ({"tls": "NONE"}, smtplib.SMTPNotSupportedError),
        ({"trusts": False}, ssl.SSLCertVerificationError),
        ({"trusts": False, "tls": "TLS"}, ssl.SSLCertVerificationError),
        ({"host": "localhost"}, ssl.SSLCertVerificationError),
    ],
)
def test_a_rehearsal_fails_as_sending_does_and_neither_shows_the_password(relay, settings, changes, error):
    for attempt in (mail.rehearse, lambda it: mail.send(it, LETTER)):
        with pytest.raises(error) as failure:
            attempt(settings(**changes))
        assert "word" not in str(failure.value)
    assert not relay.take_mail()
