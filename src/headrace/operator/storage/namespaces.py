"""Tells a namespace from a deleted one of the same name, before the store is used on its behalf."""

import asyncio
import contextlib
import time

from headrace.api.base import API_VERSION, Json
from headrace.api.meta import PROBE_LABEL
from headrace.kube.cache import controller_of
from headrace.kube.client import ApiError, Client
from headrace.kube.resources import INVOCATIONS, NAMESPACES, PIPELINES, TASKS, Resource
from headrace.store import namespaces
from headrace.store.database import Database, StoreError
from headrace.store.namespaces import Identity

_TRUST_SECONDS = 1  # Kubernetes takes at least five seconds to delete a namespace
_CHECK_EVERY_SECONDS = 5


def is_owner(resource: Resource, item: Json) -> bool:
    """Say whether users made this object, and the store may hold rows for it."""
    made_here = (controller_of(item) or {}).get("apiVersion") == API_VERSION
    is_probe = PROBE_LABEL in item["metadata"].get("labels", {})
    return resource in (TASKS, PIPELINES, INVOCATIONS) and not (made_here or is_probe)


class Namespaces:
    """A new object or a request may be the first sign of a new namespace, so the store waits for a check."""

    def __init__(self, client: Client) -> None:
        self._client, self._lock = client, asyncio.Lock()
        self._unchecked: dict[str, list[Identity]] = {}  # the new objects, by namespace
        self._checked: dict[str, Identity] = {}
        self._trusted_until: dict[str, float] = {}

    def saw_new(self, resource: Resource, item: Json) -> None:
        if is_owner(resource, item):
            self._unchecked.setdefault(item["metadata"]["namespace"], []).append(Identity.of(item))

    async def saw_request(self, name: str) -> None:
        """Have the namespace checked before the store is read for a caller. Raises ApiError."""
        if self._trusted_until.get(name, 0) < (now := time.monotonic()) and (found := await self._read(name)):
            if found != self._checked.get(name):
                self._unchecked.setdefault(name, [])
            self._trusted_until[name] = now + _TRUST_SECONDS

    async def check(self, database: Database) -> None:
        """Tell the store the identity of each namespace that may be new. Raises StoreError."""
        if self._unchecked or self._lock.locked():
            async with self._lock:
                for name in list(self._unchecked):
                    owners = self._unchecked.pop(name)
                    try:
                        await self._identify(database, name, owners)
                    except BaseException:
                        self._unchecked.setdefault(name, []).extend(owners)
                        raise

    async def check_now_and_then(self, database: Database) -> None:
        """Check at intervals, so that a replica that seldom uses the store keeps up."""
        while True:
            await asyncio.sleep(_CHECK_EVERY_SECONDS)
            with contextlib.suppress(StoreError):
                await self.check(database)

    async def _identify(self, database: Database, name: str, owners: list[Identity]) -> None:
        try:
            namespace = await self._read(name)
        except ApiError as error:
            raise StoreError(f"the store is not used until the namespace {name} is read: {error}") from None
        if namespace:
            await database.run_at_once(namespaces.identify, namespace, owners)
            self._checked[name] = namespace

    async def _read(self, name: str) -> Identity | None:
        found = await self._client.get(NAMESPACES, None, name)
        return Identity.of(found) if found else None
