"""Listing and inspecting a namespace's files."""

import json
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from obstore.exceptions import BaseError, InvalidPathError
from obstore.store import GCSStore, S3Store

from headrace.api.base import Json
from headrace.api.meta import STORAGE_SECRET
from headrace.core.lake_files import Head, version_key
from headrace.operator import storage
from headrace.operator.cluster import Cluster
from headrace.operator.storage import Unavailable
from headrace.runners import marks

_SECRET_SECONDS = 5
_MAX_LABEL_FILES = 100
_MAX_LABEL_BYTES = 65_536
_OWN_FOLDERS = (".labels", "notebooks", "outputs", "schemas")


@dataclass
class _Access:
    values: dict[str, str]
    read_at: float = 0
    stores: dict[tuple[str, str], S3Store | GCSStore] = field(default_factory=dict)


class Lake:
    """Its methods raise Unavailable."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._access: dict[str, _Access] = {}

    async def output_prefix(self, namespace: str) -> str:
        return (await self._access_of(namespace)).values.get("HEADRACE_OUTPUT_URI", "").rstrip("/")

    async def is_own(self, namespace: str, uri: str) -> bool:
        """What Headrace keeps for itself triggers nothing."""
        prefix = await self.output_prefix(namespace)
        return bool(prefix) and uri.startswith(tuple(f"{prefix}/{folder}/" for folder in _OWN_FOLDERS))

    async def listing(self, namespace: str, folder: str) -> AsyncIterator[list[Any]]:
        with _explained(f"cannot list {folder}"):
            store, key = await self._locate(namespace, folder)
            async for items in store.list(key.rstrip("/") or None, chunk_size=1000):
                yield list(items)

    async def head(self, namespace: str, uri: str, version_id: str | None = None) -> Head | None:
        """None if there is no such file. A folder marker is none."""
        with _explained(f"cannot read {uri}"):
            store, key = await self._locate(namespace, uri)
            try:
                found = await store.get_async(
                    key, options={"head": True, "version": version_id} if version_id else {"head": True}
                )
            except (FileNotFoundError, InvalidPathError):
                return None
            meta, attributes = found.meta, {str(name): value for name, value in found.attributes.items()}
        if not meta["size"] and (
            "directory" in attributes.get("Content-Type", "") or key.endswith("_$folder$")
        ):
            return None
        version = version_key(meta["e_tag"], meta["last_modified"])
        own_id = meta["version"] if meta["version"] != "null" else None
        return Head(version, meta["last_modified"].timestamp(), meta["size"], own_id, attributes)

    async def labels(self, namespace: str, uri: str) -> list[Json]:
        if not (prefix := await self.output_prefix(namespace)):
            return []
        folder, labels = marks.labels_folder(prefix, uri), []
        async for items in self.listing(namespace, folder):
            for item in [it for it in items if it["size"] <= _MAX_LABEL_BYTES][:_MAX_LABEL_FILES]:
                with _explained(f"cannot read the labels of {uri}"):
                    store, _ = await self._locate(namespace, folder)
                    data = bytes(await (await store.get_async(item["path"])).bytes_async())
                labels += [label for label in _labels_in(data) if label not in labels]
            break
        return labels

    async def _access_of(self, namespace: str) -> _Access:
        access = self._access.get(namespace)
        if access is None or time.monotonic() - access.read_at > _SECRET_SECONDS:
            values = await storage.secret(self._cluster, namespace, STORAGE_SECRET)
            if access is None or access.values != values:
                access = self._access[namespace] = _Access(values)
            access.read_at = time.monotonic()
        return access

    async def _locate(self, namespace: str, uri: str) -> tuple[S3Store | GCSStore, str]:
        scheme, _, location = uri.partition("://")
        name, _, key = location.partition("/")
        access = await self._access_of(namespace)
        if (scheme, name) not in access.stores:
            if len(access.stores) > 64:  # events can name any bucket
                access.stores.clear()
            access.stores[scheme, name] = storage.bucket(self._cluster, access.values, scheme, name)
        return access.stores[scheme, name], key


@contextmanager
def _explained(doing: str) -> Iterator[None]:
    try:
        yield
    except (Unavailable, BaseError, OSError, ValueError) as error:
        raise storage.failure(doing, error) from None


def _labels_in(data: bytes) -> list[Json]:
    """A damaged file of labels has none."""
    try:
        return [{"name": it["name"], "value": it["value"]} for it in json.loads(data)]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []
