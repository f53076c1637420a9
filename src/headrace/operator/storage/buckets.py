"""Reading files for a namespace, with that namespace's own credentials and never the operator's."""

import base64
import re
from collections.abc import AsyncIterable, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError

from headrace.api.base import Json
from headrace.api.meta import STORAGE_SECRET, ConfigMapAlias
from headrace.api.problems import quote
from headrace.api.scalars import WEB_HOST
from headrace.core.documents.graph_file import part_names
from headrace.kube.resources import CONFIG_MAPS, SECRETS
from headrace.operator.cluster.view import Cluster
from headrace.operator.storage import stores
from headrace.pod.errors import plain
from headrace.pod.schemes.base import Credentials


class Unavailable(Exception):
    """The message says what is wrong. It may be mended, so the caller tries again."""


class NoAccess(Unavailable):
    """The namespace gives the operator no way to read there."""


class TooLarge(Exception):
    pass


async def read(
    cluster: Cluster, namespace: str, uri: str, limit: int, aliases: list[ConfigMapAlias] | None = None
) -> bytes:
    scheme, _, location = uri.partition("://")
    container, _, key = location.partition("/")
    shown = uri.partition("?")[0]
    try:
        if scheme == "configmap":
            name = {alias.alias: alias.name for alias in aliases or []}.get(container, container)
            return await _from_config_maps(cluster, namespace, name, key)
        if scheme == "https":
            return await _from_web(cluster, uri, limit)
        own = credentials(cluster, await secret(cluster, namespace, STORAGE_SECRET))
        return await limited(stores.content(cluster, namespace, own, uri), limit)
    except FileNotFoundError:
        raise Unavailable(f"cannot read {shown}: there is no such object") from None
    except (Unavailable, BaseError, OSError, ValueError, aiohttp.ClientError) as error:
        raise failure(f"cannot read {shown}", error) from None


def failure(doing: str, error: Exception) -> Unavailable:
    kind = (
        NoAccess
        if isinstance(error, NoAccess | PermissionDeniedError | UnauthenticatedError)
        else Unavailable
    )
    text = " ".join(plain(str(error) or "timed out").split())
    # How long a request took would make each failure a new message.
    return kind(f"{doing}: {re.sub(r' in [0-9.]+[mµn]?s', '', text).partition('<RequestId')[0]}")


async def secret(cluster: Cluster, namespace: str, name: str) -> dict[str, str]:
    data = (await cluster.client.get(SECRETS, namespace, name) or {}).get("data", {})
    return {key: base64.b64decode(value).decode(errors="replace").strip() for key, value in data.items()}


def credentials(cluster: Cluster, values: Mapping[str, str]) -> Credentials:
    return Credentials(values, partial(allowed_url, cluster))


def allowed_url(cluster: Cluster, url: str) -> str:
    """A namespace must not make the operator call hosts that only the operator can reach."""
    if not re.match(rf"https?://{WEB_HOST}(:\d+)?(/|$)", url, re.ASCII):
        raise Unavailable("expected a URL such as https://HOST[:PORT]/PATH")
    host = urlsplit(url).hostname or ""
    if not any(fnmatchcase(host, pattern.lower()) for pattern in cluster.settings.allowed_hosts):
        raise Unavailable(f"the operator may not call {host}; add it to the chart's allowedHosts")
    return url


async def _from_web(cluster: Cluster, url: str, limit: int) -> bytes:
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(60, sock_connect=5), trust_env=True) as session,
        session.get(allowed_url(cluster, url), allow_redirects=False) as response,
    ):
        if response.status != 200:
            raise Unavailable(f"HTTP {response.status}")
        return await limited(response.content.iter_any(), limit)


async def limited(chunks: AsyncIterable[Any], limit: int) -> bytes:
    data = bytearray()
    async for chunk in chunks:
        data += memoryview(chunk)
        if len(data) > limit:
            raise TooLarge
    return bytes(data)


async def _from_config_maps(cluster: Cluster, namespace: str, name: str, key: str) -> bytes:
    first = await _config_map(cluster, namespace, name)
    others = [await _config_map(cluster, namespace, part) for part in part_names(first)[1:]]
    return b"".join(content(config_map, key) for config_map in (first, *others))


async def _config_map(cluster: Cluster, namespace: str, name: str) -> Json:
    if not (config_map := await cluster.client.get(CONFIG_MAPS, namespace, name)):
        raise Unavailable(f"there is no ConfigMap {quote(name)}; create it in this namespace")
    return config_map


def content(config_map: Json, key: str) -> bytes:
    if key in config_map.get("data", {}):
        return str(config_map["data"][key]).encode()
    if key in config_map.get("binaryData", {}):
        return base64.b64decode(config_map["binaryData"][key])
    raise Unavailable(f"the ConfigMap {quote(config_map['metadata']['name'])} has no key {quote(key)}")
