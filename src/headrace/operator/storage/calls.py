"""Makes the operator's own small requests to a cloud's services."""

import json
import re
from collections.abc import Mapping

import aiohttp
from obstore.exceptions import PermissionDeniedError

_MAX_REPLY_BYTES = 16 * 2**20


class Denied(PermissionDeniedError):
    """The namespace's identity is missing or was refused. Callers treat it as storage's own refusal."""


class Failed(OSError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def new_session() -> aiohttp.ClientSession:
    """Namespaces may share a session, so it keeps no cookies and does not limit its connections."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(60, sock_connect=5),
        trust_env=True,
    )


async def call(
    session: aiohttp.ClientSession,
    url: str,
    body: str | None = None,
    headers: Mapping[str, str] | None = None,
    seconds: float = 20,
) -> bytes:
    """Send a GET or, with a body, a POST. It follows no redirect, since the request may hold a token.

    Return the reply's body. Raise Failed with the service's own words, or what aiohttp raises.
    """
    limits = aiohttp.ClientTimeout(seconds, sock_connect=5)
    async with session.request(
        "POST" if body else "GET",
        url,
        data=body and body.encode(),
        headers=headers,
        timeout=limits,
        allow_redirects=False,
    ) as reply:
        data = bytearray()
        async for chunk in reply.content.iter_any():
            data += chunk
            if len(data) > _MAX_REPLY_BYTES:
                raise Failed("the reply is too large", reply.status)
    if reply.status != 200:
        reason = _reason(data.decode(errors="replace"))[:500]
        raise Failed(f"HTTP {reply.status} {reason}".strip(), reply.status)
    return bytes(data)


def _reason(text: str) -> str:
    """Return the message in an error of Amazon's (XML or JSON), of Google's or of OAuth's."""
    try:
        error = json.loads(text)
        error = error["error"] if isinstance(error.get("error"), dict) else error
        fields = ("message", "Message", "error_description", "error", "__type")
        return str(next(filter(None, map(error.get, fields)), ""))
    except (ValueError, AttributeError, RecursionError):
        return ": ".join(re.findall(r"<(?:Code|Message)>([^<]*)", text))
