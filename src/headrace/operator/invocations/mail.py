"""Talks to the chart's SMTP server. Every call here blocks."""

import base64
import os
import smtplib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage
from email.utils import formatdate

from headrace.api.settings import Settings
from headrace.pod.trust import trusting
from headrace.store.outbox import Letter

_TIMEOUT_SECONDS = 15


def send(settings: Settings, letter: Letter) -> None:
    mail, message = EmailMessage(), letter.message
    mail["From"], mail["To"], mail["Subject"] = settings.smtp.sender, message["to"], message["subject"]
    mail["Date"] = formatdate(usegmt=True)
    mail["Message-ID"] = f"<{letter.uid}.{letter.number}@{_own_name(settings)}>"
    mail.set_content(message["text"], cte="quoted-printable")
    with _session(settings) as server:
        server.send_message(mail)


def rehearse(settings: Settings) -> None:
    """Take every step of sending up to naming the sender, and raise the error that sending would."""
    mail = EmailMessage()
    mail["From"] = settings.smtp.sender
    with _session(settings) as server:
        server.ehlo_or_helo_if_needed()
        code, reply = server.mail(sender := mail["From"].addresses[0].addr_spec)
        if code != 250:
            raise smtplib.SMTPSenderRefused(code, reply, sender)


def _own_name(settings: Settings) -> str:
    """Return the name for EHLO. It must be a full domain name, or many servers refuse the mail."""
    return settings.smtp.ehlo_name or settings.server_host


@contextmanager
def _session(settings: Settings) -> Iterator[smtplib.SMTP]:
    smtp, name = settings.smtp, _own_name(settings)
    server = (
        smtplib.SMTP_SSL(smtp.host, smtp.port, name, timeout=_TIMEOUT_SECONDS, context=trusting())
        if smtp.tls == "TLS"
        else smtplib.SMTP(smtp.host, smtp.port, name, timeout=_TIMEOUT_SECONDS)
    )
    with closing(server):
        if smtp.tls == "STARTTLS":
            server.starttls(context=trusting())
        if user := os.environ.get("HEADRACE_SMTP_USERNAME"):
            _log_in(server, user.strip(), os.environ.get("HEADRACE_SMTP_PASSWORD", "").strip())
        yield server
        with suppress(OSError):  # the server has taken the mail, so it must not be sent again
            server.quit()


def _log_in(server: smtplib.SMTP, user: str, password: str) -> None:
    if (user + password).isascii():
        server.login(user, password)
        return
    # smtplib sends only ASCII, although the mechanism PLAIN takes UTF-8.
    server.ehlo_or_helo_if_needed()
    code, reply = server.docmd("AUTH PLAIN", base64.b64encode(f"\0{user}\0{password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)
