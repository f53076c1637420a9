"""Lists a folder that obstore cannot list.

obstore refuses a whole page if one key in it has `//` or a control character. This module sends the same
request itself. S3 and GCS share the request and its XML, so ETags and times come out as obstore gives them.
"""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime
from functools import partial
from urllib.parse import quote, unquote_plus, urlencode
from xml.etree import ElementTree

import aiohttp
from yarl import URL

from headrace.api.base import Json
from headrace.operator.storage import buckets
from headrace.operator.storage.calls import new_session
from headrace.pod.schemes import scheme_of
from headrace.pod.schemes.base import Credentials

_MAX_PAGE_BYTES = 8 * 2**20


async def pages(credentials: Credentials, folder: str, after: str) -> AsyncIterator[list[Json]]:
    """Yield the objects whose keys follow `after`. The credentials have opened the bucket before."""
    _, _, bucket, prefix = folder.split("/", 3)
    sign = partial(scheme_of(folder).listing_request, credentials)
    position = {"start-after": after} if after else {}
    async with new_session() as session:
        while True:
            query = {"list-type": "2", "encoding-type": "url", "prefix": prefix} | position
            url, headers = await asyncio.to_thread(sign, f"/{bucket}?{urlencode(query, quote_via=quote)}")
            async with session.get(URL(url, encoded=True), headers=headers, allow_redirects=False) as reply:
                if reply.status != 200:
                    raise buckets.Unavailable(f"HTTP {reply.status}")
                items, token = await _page(reply)
            yield items
            if not token:
                return
            position = {"continuation-token": token}


async def _page(reply: aiohttp.ClientResponse) -> tuple[list[Json], str | None]:
    try:
        page = ElementTree.fromstring(await buckets.limited(reply.content.iter_any(), _MAX_PAGE_BYTES))
    except (ElementTree.ParseError, buckets.TooLarge):
        raise buckets.Unavailable("the reply is not a listing") from None
    decode = unquote_plus if page.findtext("{*}EncodingType") == "url" else str
    items = [
        {
            "path": key,
            "e_tag": it.findtext("{*}ETag"),
            "last_modified": datetime.fromisoformat(it.findtext("{*}LastModified", "")),
            "size": int(it.findtext("{*}Size", "0")),
        }
        for it in page.iterfind("{*}Contents")
        if not (key := decode(it.findtext("{*}Key", ""))).endswith("/")
    ]
    return items, page.findtext("{*}NextContinuationToken")
