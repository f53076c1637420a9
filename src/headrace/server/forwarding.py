"""Forwards to the leader the requests that only it can answer. The leader checks the caller's rights."""

import asyncio
import ssl
import time
from collections.abc import Callable

import aiohttp
from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from headrace.api.meta import TOKEN_HEADER
from headrace.server.access import PROXY_TOKEN_HEADER
from headrace.server.errors import Refusal

_FORWARDED = "X-Headrace-Forwarded"
_PASSED_ON = ("Authorization", TOKEN_HEADER, PROXY_TOKEN_HEADER, "Content-Type", "ce-type")
_PATIENCE_SECONDS = 5  # how long a request waits for a new leader


class Forwarder:
    def __init__(
        self,
        leads: Callable[[], bool],
        leader: Callable[[], str | None],
        tls: ssl.SSLContext | None,
        host: str,
    ) -> None:
        """Open a session for calls to the leader. `host` is the name in the leader's certificate."""
        self._leads, self._leader, self._host = leads, leader, host if tls else None
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=tls or True, limit=0),
            timeout=aiohttp.ClientTimeout(120, sock_connect=1),
        )

    def on_leader(self, handler: Handler) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not self._leads():
                leader = None if _FORWARDED in request.headers else self._leader()
                if leader and (response := await self._forward(request, leader)) is not None:
                    return response
                if time.monotonic() > deadline:
                    raise Refusal(503, "no replica leads at the moment; try again")
                await asyncio.sleep(0.05)
            return await handler(request)

        return handle

    async def _forward(self, request: web.Request, leader: str) -> web.Response | None:
        """Return the leader's reply, or None if the request never reached it and can be sent again."""
        headers = {key: request.headers[key] for key in _PASSED_ON if key in request.headers} | {
            _FORWARDED: "1"
        }
        url = URL(leader + request.rel_url.raw_path_qs, encoded=True)
        try:
            async with self._session.post(
                url,
                data=await request.read(),
                headers=headers,
                server_hostname=self._host,
                allow_redirects=False,
            ) as reply:
                return web.Response(
                    body=await reply.read(), status=reply.status, content_type=reply.content_type
                )
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            return None
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Refusal(503, f"the leader gave no answer: {str(error) or 'timed out'}") from None

    async def aclose(self) -> None:
        await self._session.close()
