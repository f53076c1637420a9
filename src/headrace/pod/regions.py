"""Finds the region of a bucket at Amazon, which refuses a request that is sent to any other."""

from __future__ import annotations

import re
import time
from functools import lru_cache
from urllib.parse import quote

from headrace.pod.schemes import s3

_KEPT_SECONDS = 600  # a bucket can be deleted, and made again elsewhere


def region_of(bucket: str, usual: str) -> str:
    """Return a bucket's region, or `usual` if Amazon does not name one. It needs no credentials or rights."""
    url = f"{s3.SERVER.format(region=usual)}/{quote(bucket, safe='')}"
    try:
        return _ask(url, int(time.monotonic() // _KEPT_SECONDS)) or usual
    except OSError:
        return usual  # the caller's own request then fails, and says why


@lru_cache(1024)
def _ask(url: str, _period: int) -> str | None:
    # These are slow to import, and most pods never need them.
    import urllib.request
    from http.client import HTTPException

    try:
        with urllib.request.urlopen(urllib.request.Request(url, method="HEAD"), timeout=5) as reply:
            headers = reply.headers
    except urllib.error.HTTPError as refusal:  # a 301 or a 403 names the region too
        with refusal:
            headers = refusal.headers
    except HTTPException as error:
        raise OSError(error) from None
    region = str(headers.get("x-amz-bucket-region", ""))
    return region if re.fullmatch(s3.REGION, region) else None
