"""Sends the mail and webhooks in the store's outbox. No run waits for them."""

import asyncio
import logging
import os
import smtplib
import ssl
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage
from email.utils import formatdate
from fnmatch import fnmatchcase

import aiohttp

from headrace.api.meta import NOTIFICATIONS_SECRET, Event
from headrace.api.settings import Smtp
from headrace.core.reporting import clip
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS
from headrace.operator import logs
from headrace.operator.cluster.view import Cluster
from headrace.operator.queue import sleep_unless
from headrace.operator.storage import buckets
from headrace.operator.storage.buckets import Unavailable
from headrace.store import outbox
from headrace.store.database import Database, StoreError
from headrace.store.outbox import Letter

log = logging.getLogger(__name__)

_AT_ONCE = 8
_TIMEOUT_SECONDS = 15
_LONGEST_WAIT_SECONDS = 900
_MAX_TRIES = 105  # about a day


class Notifier:
    def __init__(self, cluster: Cluster, database: Database) -> None:
        self._cluster, self._database = cluster, database
        self._threads = ThreadPoolExecutor(_AT_ONCE, "mail")
        self._sending: dict[tuple[str, int], str] = {}  # the namespace of each letter under way
        self.wake = asyncio.Event()

    async def work(self) -> None:
        async with asyncio.TaskGroup() as group:
            while True:
                self.wake.clear()
                try:
                    pause = await self._send_next(group)
                except StoreError:
                    pause = 5
                await sleep_unless(self.wake, pause)

    async def _send_next(self, group: asyncio.TaskGroup) -> float:
        """Start the next letter if it is due, and return how many seconds to wait.

        One namespace may use only half of the senders, so its slow webhook does not block the others.
        """
        full = [it for it, count in Counter(self._sending.values()).items() if count >= _AT_ONCE // 2]
        if len(self._sending) >= _AT_ONCE or not (
            letter := await self._database.run(outbox.next_letter, list(self._sending), full)
        ):
            return _LONGEST_WAIT_SECONDS
        if (wait := letter.due - self._cluster.clock().timestamp()) <= 0:
            self._sending[letter.uid, letter.number] = letter.namespace
            group.create_task(self._deliver(letter))
        return min(wait, _LONGEST_WAIT_SECONDS)

    async def _deliver(self, letter: Letter) -> None:
        due = None
        try:
            await (self._mail(letter) if "to" in letter.message else self._post(letter))
        except Exception as error:  # the mail parser raises all kinds on an odd address
            if letter.tries < _MAX_TRIES:
                due = self._cluster.clock().timestamp() + min(2**letter.tries, _LONGEST_WAIT_SECONDS)
            if letter.tries in (0, _MAX_TRIES):
                self._complain(
                    letter, f"{str(error) or 'timed out'}; {'trying again' if due else 'giving up'}"
                )
        while True:  # until this is recorded, it must not be picked up again
            try:
                await self._database.run(outbox.reschedule, letter, due)
                break
            except StoreError:
                await asyncio.sleep(5)
        del self._sending[letter.uid, letter.number]
        self.wake.set()

    def _complain(self, letter: Letter, why: str) -> None:
        whom = letter.message.get(
            "to", "OpenLineage's endpoint" if "event" in letter.message else "a webhook"
        )
        message = clip(f"Could not notify {whom}: {why}")
        uid, is_alert, _ = letter.uid.partition(outbox.ALERT)
        resource = (PIPELINES if letter.message.get("ofPipeline") else TASKS) if is_alert else INVOCATIONS
        log.warning("%s", message, extra=logs.about(resource.kind, letter.namespace, letter.name))
        subject = {"namespace": letter.namespace, "name": letter.name, "uid": uid}
        self._cluster.events.post(
            resource, subject, Event(at=self._cluster.clock(), status="NotSent", message=message)
        )

    async def _mail(self, letter: Letter) -> None:
        smtp, to = self._cluster.settings.smtp, letter.message["to"]
        if not smtp.host:
            raise Unavailable("the chart has no smtp.host")
        if not any(fnmatchcase(to.lower(), pattern.lower()) for pattern in smtp.allowed_recipients):
            raise Unavailable("the chart's smtp.allowedRecipients does not have this address")
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Subject"] = smtp.sender, to, letter.message["subject"]
        mail["Date"], mail["Message-ID"] = formatdate(usegmt=True), f"<{letter.uid}.{letter.number}@headrace>"
        mail.set_content(letter.message["text"], cte="quoted-printable")
        await asyncio.wrap_future(self._threads.submit(_send_mail, smtp, mail))

    async def _post(self, letter: Letter) -> None:
        """Call a webhook, or OpenLineage's endpoint. A URL can be a credential, so no error may show it."""
        headers = {"Idempotency-Key": f"{letter.uid}.{letter.number}"}
        if body := letter.message.get("event"):
            url = self._cluster.settings.open_lineage.url
            if key := os.environ.get("HEADRACE_OPENLINEAGE_API_KEY"):
                headers["Authorization"] = f"Bearer {key.strip()}"
        else:
            url, body = await self._webhook_url(letter), letter.message["body"]
        try:
            async with (
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_TIMEOUT_SECONDS)) as session,
                session.post(url, allow_redirects=False, json=body, headers=headers) as reply,
            ):
                if not 200 <= reply.status < 300:
                    raise Unavailable(f"HTTP {reply.status}")
        except aiohttp.ClientError as error:
            raise Unavailable(type(error).__name__) from None

    async def _webhook_url(self, letter: Letter) -> str:
        url, key = letter.message["url"], letter.message["urlKey"]
        if not (
            url := url
            or (await buckets.secret(self._cluster, letter.namespace, NOTIFICATIONS_SECRET)).get(key)
        ):
            raise Unavailable(f"the Secret {NOTIFICATIONS_SECRET} has no key {key}")
        return buckets.allowed_url(self._cluster, url)


def _send_mail(smtp: Smtp, mail: EmailMessage) -> None:
    tls = ssl.create_default_context()
    server = (
        smtplib.SMTP_SSL(smtp.host, smtp.port, "headrace", timeout=_TIMEOUT_SECONDS, context=tls)
        if smtp.tls == "TLS"
        else smtplib.SMTP(smtp.host, smtp.port, "headrace", timeout=_TIMEOUT_SECONDS)
    )
    with server:
        if smtp.tls == "STARTTLS":
            server.starttls(context=tls)
        if user := os.environ.get("HEADRACE_SMTP_USERNAME"):
            server.login(user.strip(), os.environ.get("HEADRACE_SMTP_PASSWORD", "").strip())
        server.send_message(mail)
