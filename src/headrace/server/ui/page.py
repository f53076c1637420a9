"""Serves the page's static files, and defines the security headers that confine the page."""

from pathlib import Path, PurePosixPath

from aiohttp import web

STATIC = Path(__file__).with_name("static")
FILE = r"{file:(?:(?:views|parts|styles)/)?(?:[a-z-]+\.(?:js|css|svg))?}"  # empty for the page itself
PAGE_HEADER = "X-Headrace-Page"  # another origin cannot send this header without a CORS preflight

_TYPES = {"": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types sandboxed-frame",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def file_response(name: str, content: bytes) -> web.Response:
    return web.Response(body=content, content_type=_TYPES[PurePosixPath(name).suffix], charset="utf-8")


async def serve_file(request: web.Request) -> web.Response:
    name = request.match_info["file"]
    try:
        return file_response(name, (STATIC / (name or "index.html")).read_bytes())
    except OSError:
        raise web.HTTPNotFound from None
