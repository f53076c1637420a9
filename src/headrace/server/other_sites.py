"""Refuses the changes that a page of another site asks a browser to make.

A sign-in proxy adds its user's token to every request that has its cookie, whichever page sent it.
"""

from aiohttp import web
from aiohttp.typedefs import Handler

from headrace.server.errors import Refusal
from headrace.server.ui.page import PAGE_HEADER


@web.middleware
async def refuse_other_sites(request: web.Request, handler: Handler) -> web.StreamResponse:
    """A browser sends Origin with every POST, and other clients send none."""
    is_from_a_page = request.method == "POST" and "Origin" in request.headers
    if is_from_a_page and PAGE_HEADER not in request.headers:
        raise Refusal(403, "only Headrace's own page may make a change from a browser")
    return await handler(request)
