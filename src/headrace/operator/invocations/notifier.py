"""Sends the mail and webhooks in the store's outbox. No run waits for them."""

import asyncio
import logging
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase

import aiohttp
from yarl import URL

from headrace.api.base import Json
from headrace.api.meta import NOTIFICATIONS_SECRET, Event
from headrace.api.scalars import WEB_URL
from headrace.core.reporting import clip
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS
from headrace.operator import logs
from headrace.operator.cluster.view import Cluster
from headrace.operator.invocations import mail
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
        await asyncio.wrap_future(self._threads.submit(mail.send, self._cluster.settings, letter))

    async def _post(self, letter: Letter) -> None:
        """Call a webhook, or OpenLineage's endpoint. A URL can be a credential, so no error may show it."""
        headers = {"Idempotency-Key": f"{letter.uid}.{letter.number}"}
        if body := letter.message.get("event"):
            url = self._cluster.settings.open_lineage.url
            if key := os.environ.get("HEADRACE_OPENLINEAGE_API_KEY"):
                headers["Authorization"] = f"Bearer {key.strip()}"
        else:
            url, body = await self._webhook(letter)
        # A signed URL, as Teams gives, must arrive with its escapes as they are.
        address = URL(url, encoded=True) if re.fullmatch(WEB_URL, url) else url
        try:
            async with (
                aiohttp.ClientSession(
                    timeout=aiohttp.ClientTimeout(_TIMEOUT_SECONDS), trust_env=True
                ) as session,
                session.post(address, allow_redirects=False, json=body, headers=headers) as reply,
            ):
                if not 200 <= reply.status < 300:
                    raise Unavailable(f"HTTP {reply.status}")
        except aiohttp.ClientError as error:
            raise Unavailable(type(error).__name__) from None

    async def _webhook(self, letter: Letter) -> tuple[str, Json]:
        """Return a webhook's URL and body. Their credentials are read only now, so the store holds none."""
        message = letter.message
        url, body = message["url"] or await self._secret(letter, message["urlKey"]), message["body"]
        if key := message.get("routingKeyFrom"):
            body = body | {"routing_key": await self._secret(letter, key)}
        return buckets.allowed_url(self._cluster, url), body

    async def _secret(self, letter: Letter, key: str) -> str:
        if value := (await buckets.secret(self._cluster, letter.namespace, NOTIFICATIONS_SECRET)).get(key):
            return value
        raise Unavailable(f"the Secret {NOTIFICATIONS_SECRET} has no key {key}")
