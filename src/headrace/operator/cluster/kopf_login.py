"""Gives kopf the client's credentials."""

import asyncio
from typing import Any

import aiohttp
import kopf

from headrace.kube.login import Login

_PAUSE_SECONDS = 1  # kopf logs in again straight after each 401, with no backoff


def register(registry: kopf.OperatorRegistry, login: Login) -> None:
    """Register the handler that kopf calls when it starts, and whenever the API server answers 401.

    The handler returns a session, because kopf ends the process if it is given credentials equal to those
    that were refused, and no two sessions are equal.
    """
    given: int | None = None

    @kopf.on.login(registry=registry)
    async def log_in(**_: Any) -> kopf.AiohttpSession:
        nonlocal given
        if given is not None:
            await asyncio.sleep(_PAUSE_SECONDS)
            await login.renew(given)
        header, given = await login.authorization(), login.renewals
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=login.api.rest_client.ssl_context),
            headers={"Authorization": header} if header else {},
            proxy=login.configuration.proxy,
            **login.configuration.client_session_kwargs,
        )
        return kopf.AiohttpSession(server=login.configuration.host, aiohttp_session=session)
