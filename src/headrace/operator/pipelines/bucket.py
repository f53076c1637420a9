"""Listing and inspecting a namespace's files."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import aiohttp
from cachetools import LRUCache
from obstore.exceptions import BaseError, InvalidPathError
from obstore.store import ObjectStore

from headrace.api.base import Json
from headrace.api.meta import STORAGE_SECRET
from headrace.core.pipelines.file_versions import Head, key_of, root_of, version_key
from headrace.operator.cluster.view import Cluster
from headrace.operator.pipelines import raw_listing
from headrace.operator.storage import buckets, stores
from headrace.operator.storage.buckets import Unavailable
from headrace.pod import marks
from headrace.pod.schemes.base import Credentials

_SECRET_SECONDS = 5
_MAX_LABEL_FILES = 10_000
_MAX_LABEL_BYTES = 2**20
_READS_PER_BUCKET = 16
_READS_PER_NAMESPACE = 64
_OPEN_BUCKETS = 64  # for each namespace, whose events can name any bucket
_OWN_FOLDERS = (".labels", "notebooks", "outputs", "schemas")


@dataclass
class _Open:
    credentials: Credentials
    store: ObjectStore
    checked_at: float = 0  # when the Secret was read from which its credentials were last worked out


@dataclass
class _Access:
    values: dict[str, str]
    read_at: float = 0
    stores: LRUCache[str, _Open] = field(default_factory=lambda: LRUCache(_OPEN_BUCKETS))


class Permits:
    """A separate limit for each key, so that a slow bucket or a busy namespace holds up only itself."""

    def __init__(self, limit: int) -> None:
        self._limit, self._in_use = limit, WeakValueDictionary[tuple[str, ...], asyncio.Semaphore]()

    def of(self, *key: str) -> asyncio.Semaphore:
        return self._in_use.setdefault(key, asyncio.Semaphore(self._limit))


class Lake:
    """Its methods raise Unavailable."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._access: dict[str, _Access] = {}
        self._by_bucket, self._by_namespace = Permits(_READS_PER_BUCKET), Permits(_READS_PER_NAMESPACE)

    async def output_prefix(self, namespace: str) -> str:
        return (await self._access_of(namespace)).values.get("HEADRACE_OUTPUT_URI", "").rstrip("/")

    async def secret(self, namespace: str) -> Credentials:
        return buckets.credentials(self._cluster, (await self._access_of(namespace)).values)

    async def is_own(self, namespace: str, uri: str) -> bool:
        """What Headrace keeps for itself triggers nothing."""
        prefix = await self.output_prefix(namespace)
        return bool(prefix) and uri.startswith(tuple(f"{prefix}/{folder}/" for folder in _OWN_FOLDERS))

    async def listing(self, namespace: str, folder: str) -> AsyncIterator[list[Any]]:
        """Yield the objects below a folder, a page at a time. Some keys may not be `is_plain_key`."""
        with explained(f"cannot list {folder}"):
            bucket, key, last = await self._open(namespace, folder), key_of(folder), ""
            try:
                async for items in bucket.store.list(key.rstrip("/") or None, chunk_size=1000):
                    last = items[-1]["path"] if items else last
                    yield list(items)
            except InvalidPathError:
                async for page in raw_listing.pages(bucket.credentials, folder, last):
                    yield page

    async def head(self, namespace: str, uri: str, version_id: str | None = None) -> Head | None:
        """Return None if there is no such file. A folder marker is none, nor is an upload under way."""
        async with self._reading(namespace, uri, f"cannot read {uri}") as (store, key):
            try:
                found = await store.get_async(
                    key, options={"head": True, "version": version_id} if version_id else {"head": True}
                )
            except (FileNotFoundError, InvalidPathError):
                return None
            meta, attributes = found.meta, {str(name): value for name, value in found.attributes.items()}
        if not meta["size"] and (
            "directory" in attributes.get("Content-Type", "")
            or key.endswith("_$folder$")
            or marks.UNFINISHED in attributes
        ):
            return None
        version = version_key(meta["e_tag"], meta["last_modified"])
        own_id = meta["version"] if meta["version"] != "null" else None
        return Head(version, meta["last_modified"].timestamp(), meta["size"], own_id, attributes)

    async def labels(self, namespace: str, uri: str) -> list[Json]:
        if not (prefix := await self.output_prefix(namespace)):
            return []
        folder, doing, parts = marks.labels_folder(prefix, uri), f"cannot read the labels of {uri}", []
        async with self._reading(namespace, folder, doing):
            async for items in self.listing(namespace, folder):
                parts += items
                if len(parts) > _MAX_LABEL_FILES or sum(it["size"] for it in parts) > _MAX_LABEL_BYTES:
                    raise Unavailable(f"they have over 1 MiB or 10,000 parts; delete some from {folder}")

        async def read(path: str) -> list[tuple[str, str]]:
            async with self._reading(namespace, folder, doing) as (store, _):
                return _labels_in(bytes(await (await store.get_async(path)).bytes_async()))

        found = await asyncio.gather(*(read(it["path"]) for it in parts))
        pairs = dict.fromkeys(pair for part in found for pair in part)
        return [{"name": name, "value": value} for name, value in pairs]

    @asynccontextmanager
    async def _reading(self, namespace: str, uri: str, doing: str) -> AsyncIterator[tuple[ObjectStore, str]]:
        async with self._by_bucket.of(namespace, root_of(uri)), self._by_namespace.of(namespace):
            with explained(doing):
                yield (await self._open(namespace, uri)).store, key_of(uri)

    async def _access_of(self, namespace: str) -> _Access:
        access = self._access.get(namespace)
        if access is None or time.monotonic() - access.read_at > _SECRET_SECONDS:
            values = await buckets.secret(self._cluster, namespace, STORAGE_SECRET)
            if access is None or access.values != values:
                access = self._access[namespace] = _Access(values)
            access.read_at = time.monotonic()
        return access

    async def _open(self, namespace: str, uri: str) -> _Open:
        """Keep a bucket's connections for as long as its credentials stay the same."""
        access, root = await self._access_of(namespace), root_of(uri)
        if (known := access.stores.get(root)) and known.checked_at == access.read_at:
            return known
        scheme, _, name = root.partition("://")
        secret = buckets.credentials(self._cluster, access.values)
        credentials = await stores.credentials_for(self._cluster, namespace, secret, scheme, name)
        if not (known := access.stores.get(root)) or known.credentials.values != credentials.values:
            known = access.stores[root] = _Open(credentials, stores.opened(credentials, scheme, name))
        known.checked_at = access.read_at
        return known


@contextmanager
def explained(doing: str) -> Iterator[None]:
    try:
        yield
    except (Unavailable, BaseError, OSError, ValueError, aiohttp.ClientError) as error:
        raise buckets.failure(doing, error) from None


def _labels_in(data: bytes) -> list[tuple[str, str]]:
    """A damaged file of labels has none."""
    try:
        return [(str(it["name"]), str(it["value"])) for it in json.loads(data)]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []
