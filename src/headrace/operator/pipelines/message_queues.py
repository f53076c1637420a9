"""Speaks to the services that carry file events: SQS, Pub/Sub and SNS."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import ClassVar
from urllib.parse import quote, urlencode, urljoin

import aiohttp

from headrace.api.base import Json
from headrace.api.meta import STORAGE_SECRET
from headrace.core.pipelines import queue_names
from headrace.core.pipelines.file_events import Subscription
from headrace.operator.storage.calls import Denied, Failed, call, new_session
from headrace.pod.schemes import gcs, s3
from headrace.pod.schemes.base import Credentials, MissingKey

PUBSUB = "https://pubsub.googleapis.com"
WAIT_SECONDS = 20  # the longest that SQS waits for a message
HIDDEN_SECONDS = 60  # SQS then delivers a message again that has not been deleted
_BATCH = 10
_PULL_SECONDS = 120  # Pub/Sub chooses how long it waits

Access = Callable[[str], Awaitable[Credentials]]  # given a scheme, it returns the namespace's for that cloud


@dataclass(frozen=True)
class Message:
    id: str
    body: bytes
    receipt: str


class MessageQueue(ABC):
    """Its methods raise what `call` does, and Denied or ValueError."""

    scheme: ClassVar[str]  # of the buckets in the same cloud

    def __init__(self, name: str, session: aiohttp.ClientSession, access: Access) -> None:
        self._name, self._session, self._access = name, session, access

    @abstractmethod
    async def receive(self) -> list[Message]:
        """Wait a while for messages. Each comes again later, unless it is deleted."""

    @abstractmethod
    async def delete(self, message: Message) -> None: ...

    @abstractmethod
    def _request(
        self, credentials: Credentials, action: str, fields: Json
    ) -> tuple[str, str, dict[str, str]]:
        """Return an action's URL, body and headers."""

    async def _call(self, action: str, fields: Json, seconds: float = 2 * WAIT_SECONDS) -> Json:
        credentials = await self._access(self.scheme)
        try:
            request = await asyncio.to_thread(self._request, credentials, action, fields)
        except MissingKey as key:
            raise Denied(f"the operator needs {key} in the Secret {STORAGE_SECRET}") from None
        reply: Json = json.loads(await call(self._session, *request, seconds) or b"{}")
        return reply


class Sqs(MessageQueue):
    scheme = "s3"

    async def receive(self) -> list[Message]:
        times = {"WaitTimeSeconds": WAIT_SECONDS, "VisibilityTimeout": HIDDEN_SECONDS}
        reply = await self._call("ReceiveMessage", {"MaxNumberOfMessages": _BATCH} | times)
        found = reply.get("Messages") or []
        return [
            Message(it["MessageId"], it["Body"].encode(errors="replace"), it["ReceiptHandle"]) for it in found
        ]

    async def delete(self, message: Message) -> None:
        await self._call("DeleteMessage", {"ReceiptHandle": message.receipt})

    def _request(
        self, credentials: Credentials, action: str, fields: Json
    ) -> tuple[str, str, dict[str, str]]:
        region, body = queue_names.amazon_region(self._name), json.dumps({"QueueUrl": self._name} | fields)
        url = urljoin(self._name if region else credentials.allowed(self._name), "/")
        headers = {"Content-Type": "application/x-amz-json-1.0", "X-Amz-Target": f"AmazonSQS.{action}"}
        region = region or s3.region(credentials.values)
        return url, body, s3.signed(credentials, "sqs", region, "POST", url, headers, body)


class PubSub(MessageQueue):
    scheme = "gs"

    async def receive(self) -> list[Message]:
        try:
            reply = await self._call("pull", {"maxMessages": _BATCH}, _PULL_SECONDS)
        except Failed as error:
            if error.status == 504:  # an idle pull may end so
                return []
            raise
        return [
            Message(it["message"]["messageId"], json.dumps({"message": it["message"]}).encode(), it["ackId"])
            for it in reply.get("receivedMessages", [])
        ]

    async def delete(self, message: Message) -> None:
        await self._call("acknowledge", {"ackIds": [message.receipt]})

    def _request(
        self, credentials: Credentials, action: str, fields: Json
    ) -> tuple[str, str, dict[str, str]]:
        headers = {"Content-Type": "application/json"} | gcs.authorization(credentials, "pubsub")
        return f"{PUBSUB}/v1/{quote(self._name)}:{action}", json.dumps(fields), headers


def queue_named(name: str, session: aiohttp.ClientSession, access: Access) -> MessageQueue:
    return (PubSub if queue_names.is_pubsub(name) else Sqs)(name, session, access)


async def confirm(secret: Credentials, subscription: Subscription) -> None:
    """Confirm a subscription at SNS, which asks for no credentials.

    The message's own SubscribeURL is not used, since a sender could name any address in it.
    """
    query = {"Action": "ConfirmSubscription", "TopicArn": subscription.topic, "Token": subscription.token}
    async with new_session() as session:
        await call(session, f"{s3.service_url(secret, 'sns', subscription.region)}?{urlencode(query)}")
