"""Opens a namespace's bucket, with its keys or its account's identity, and in the bucket's own region."""

import asyncio
import re
import zlib
from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

from obstore.store import ObjectStore, from_url

from headrace.api.meta import STORAGE_SECRET
from headrace.api.problems import quote
from headrace.operator.cluster.view import Cluster
from headrace.operator.storage.calls import Denied
from headrace.operator.storage.exchange import with_access
from headrace.pod.regions import region_of
from headrace.pod.schemes import SCHEMES, s3
from headrace.pod.schemes.base import Credentials, MissingKey

_OPTIONS = {"allow_http": True, "timeout": timedelta(seconds=60), "connect_timeout": "5s"}
_UNPACKED_BYTES = 2**20


async def credentials_for(
    cluster: Cluster, namespace: str, secret: Credentials, scheme: str, bucket: str
) -> Credentials:
    """Return what opens one bucket for the next few minutes. Raise Denied, OSError or ValueError."""
    if scheme not in SCHEMES or not re.fullmatch(r"[-\w.]+", bucket, re.ASCII):
        raise ValueError(f"{quote(f'{scheme}://{bucket}')} is not a bucket")
    found = await with_access(cluster, namespace, secret, scheme)
    if scheme != "s3" or found.values.get("AWS_ENDPOINT_URL"):
        return found
    region = await asyncio.to_thread(region_of, bucket, s3.region(found.values))
    return replace(found, values={**found.values, "AWS_REGION": region})


def opened(credentials: Credentials, scheme: str, bucket: str) -> ObjectStore:
    try:
        config: Any = SCHEMES[scheme].config(credentials)
    except MissingKey as key:
        raise Denied(f"the operator needs {key} in the Secret {STORAGE_SECRET}") from None
    options: Any = {**_OPTIONS, **SCHEMES[scheme].client_options}
    return from_url(
        f"{scheme}://{bucket}", config=config, client_options=options, retry_config={"max_retries": 1}
    )


async def content(cluster: Cluster, namespace: str, secret: Credentials, uri: str) -> AsyncIterator[Any]:
    """Yield an object's bytes in pieces of bounded size, unpacked if storage would serve it so."""
    scheme, _, location = uri.partition("://")
    bucket, _, key = location.partition("/")
    store = opened(await credentials_for(cluster, namespace, secret, scheme, bucket), scheme, bucket)
    found = await store.get_async(key)
    if not SCHEMES[scheme].is_packed(found.attributes):
        async for chunk in found.stream():
            yield chunk
        return
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        async for chunk in found.stream():
            rest = bytes(chunk)
            while rest:
                unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16) if unpacker.eof else unpacker
                yield unpacker.decompress(rest, _UNPACKED_BYTES)
                rest = unpacker.unused_data if unpacker.eof else unpacker.unconsumed_tail
        yield unpacker.flush()
    except zlib.error as error:
        raise ValueError(f"its Content-Encoding is gzip, but it cannot be unpacked: {error}") from None
    if not unpacker.eof:
        raise ValueError("its Content-Encoding is gzip, but it ends too soon")
