"""Choosing the one replica that writes, by a Lease. No two clocks are compared."""

import asyncio
import contextlib
import logging
import time
from datetime import UTC, datetime

from headrace.api.base import GROUP, Json
from headrace.api.settings import Lease
from headrace.kube.client import ApiError, Client
from headrace.kube.resources import LEASES

log = logging.getLogger(__name__)

_ADDRESS = f"{GROUP}/address"


class Election:
    """A leader writes for two thirds of the Lease after a renewal. The rest is for writes under way."""

    def __init__(self, client: Client, lease: Lease, identity: str, address: str) -> None:
        self._client, self._lease, self._identity, self._address = client, lease, identity, address
        self._seen: Json | None = None
        self._taken_until = 0.0  # by another replica
        self._valid_until: float | None = None
        self._term: int | None = None

    @property
    def leader_address(self) -> str | None:
        """Of the other replica that holds the Lease."""
        if not self._seen or self._holder(self._seen) in ("", self._identity):
            return None
        address: str | None = self._seen["metadata"].get("annotations", {}).get(_ADDRESS)
        return address

    def has_lapsed(self) -> bool:
        return self._valid_until is not None and time.monotonic() > self._valid_until

    async def win(self) -> None:
        while self._term is None:
            try:
                current = await self._look()
                if (
                    current and self._holder(current) in ("", self._identity)
                ) or time.monotonic() > self._taken_until:
                    await self._claim(current)
                else:
                    await self._await_change(current)
            except ApiError as error:
                log.log(logging.DEBUG if error.code == 409 else logging.WARNING, "no Lease: %s", error)
                await asyncio.sleep(0.1 if error.code == 409 else 1)

    async def hold(self) -> None:
        """Returns once another replica has led. While the API server is away, none can."""
        pause = self._lease.seconds / 5
        while True:
            await asyncio.sleep(pause)
            try:
                async with asyncio.timeout(self._lease.seconds / 2):
                    current = await self._look()
                    if current and not self._is_ours(current):
                        self._valid_until = 0
                        return
                    await self._claim(current)
                pause = self._lease.seconds / 5
            except (ApiError, TimeoutError) as error:
                log.warning("the Lease was not renewed: %s", str(error) or "timed out")
                pause = self._lease.seconds / 30

    async def resign(self) -> None:
        if self._term is None:
            return
        self._valid_until = 0
        with contextlib.suppress(ApiError, TimeoutError):  # then it runs out
            async with asyncio.timeout(3):
                if (current := await self._look()) and self._is_ours(current):
                    current["spec"]["holderIdentity"] = ""
                    await self._client.replace(LEASES, current)

    @staticmethod
    def _holder(lease: Json) -> str:
        return str(lease["spec"].get("holderIdentity", ""))

    def _is_ours(self, lease: Json) -> bool:
        return (self._holder(lease), lease["spec"].get("leaseTransitions")) == (self._identity, self._term)

    async def _look(self) -> Json | None:
        """A Lease that was deleted stays taken for as long as its holder may still write."""
        current = await self._client.get(LEASES, self._lease.namespace, self._lease.name)
        if current != self._seen:
            seconds = (current or self._seen or {})["spec"].get("leaseDurationSeconds", self._lease.seconds)
            self._seen, self._taken_until = current, time.monotonic() + seconds
        return current

    async def _await_change(self, current: Json | None) -> None:
        changes = self._client.stream(
            LEASES.path(self._lease.namespace),
            watch="true",
            fieldSelector=f"metadata.name={self._lease.name}",
            resourceVersion=current["metadata"]["resourceVersion"] if current else "",
        )
        with contextlib.suppress(TimeoutError):
            async with contextlib.aclosing(changes), asyncio.timeout(self._taken_until - time.monotonic()):
                if b'"type":"ERROR"' in await anext(changes, b""):  # such as a version that is too old
                    await asyncio.sleep(1)

    async def _claim(self, current: Json | None) -> None:
        asked, now = time.monotonic(), datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        before: Json = current["spec"] if current else {}
        spec: Json = before | {"holderIdentity": self._identity, "leaseDurationSeconds": self._lease.seconds}
        if before.get("holderIdentity") != self._identity:
            spec |= {"acquireTime": now, "leaseTransitions": before.get("leaseTransitions", 0) + 1}
        metadata = current["metadata"] if current else self._lease.model_dump(include={"namespace", "name"})
        body = {
            "metadata": metadata | {"annotations": {_ADDRESS: self._address}},
            "spec": spec | {"renewTime": now},
        }
        self._seen = await (self._client.replace if current else self._client.create)(LEASES, body)
        self._term, self._valid_until = spec["leaseTransitions"], asked + self._lease.seconds * 2 / 3
