"""Stands between the operator and the API server, and misbehaves on request."""

import asyncio
import re
import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web

from tests.support.processes import free_port


@dataclass
class Fault:
    method: str
    path: str
    code: int
    times: float = 1
    reason: str = ""
    retry_after: int = 0
    after_passing_on: bool = False
    body: str = ""  # what the request must hold
    skip: int = 0  # requests to let through first
    then: Callable = lambda: None  # runs before the caller hears of it
    until: threading.Event | None = None  # the answer waits for it
    hits: list = field(default_factory=list)


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    at: float


class Proxy:
    def __init__(self, upstream, certificate):
        self.port = free_port()
        self.cluster = {"server": f"http://127.0.0.1:{self.port}"}
        self.faults, self.calls = [], []
        self.muted = set()  # plurals whose watches say nothing
        self.pod_log = None  # gives a pod's log by its name, in place of a kubelet
        self.deaf_since = 0.0  # watches opened before this say nothing, for good
        self._upstream, self._tls = upstream, ssl.create_default_context(cafile=certificate)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()

    def fail(self, *arguments, **options):
        self.faults.append(fault := Fault(*arguments, **options))
        return fault

    def calls_to(self, method, path):
        return [call for call in self.calls if call.method == method and re.search(path, call.path)]

    def close(self):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    async def _start(self):
        connector = aiohttp.TCPConnector(ssl=self._tls, limit=0)
        self._session = aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout())
        application = web.Application(client_max_size=2**23)
        application.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(application, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()

    async def _stop(self):
        await self._runner.cleanup()
        await self._session.close()

    def _fault_for(self, request, body):
        for fault in list(self.faults):
            matches = re.fullmatch(fault.method, request.method) and re.search(fault.path, request.path)
            matches = matches and fault.body.encode() in body
            if matches and fault.skip:
                fault.skip -= 1
            elif matches and len(fault.hits) < fault.times:
                fault.hits.append(time.monotonic())
                return fault
        return None

    async def _handle(self, request):
        try:
            return await self._pass_on(request)
        except (
            aiohttp.ClientError,
            ConnectionError,
        ):  # one side has gone, so the other's connection goes too
            if request.transport:
                request.transport.abort()
            return web.Response(status=502)

    async def _pass_on(self, request):
        opened, watching = time.monotonic(), "watch" in request.query
        self.calls.append(Call("WATCH" if watching else request.method, request.path, opened))
        fault = self._fault_for(request, await request.read())
        if fault and fault.until:
            await asyncio.to_thread(fault.until.wait, 60)
        if fault and not fault.after_passing_on:
            return _refusal(fault)
        headers = {
            key: request.headers[key] for key in ("Authorization", "Content-Type") if key in request.headers
        }
        url, body = self._upstream + request.raw_path, await request.read() or None
        async with self._session.request(request.method, url, headers=headers, data=body) as reply:
            if fault:
                return _refusal(fault)
            if self.pod_log and reply.ok and (pod := re.search(r"/pods/([^/]+)/log$", request.path)):
                return web.Response(body=self.pod_log(pod[1]))
            response = web.StreamResponse(status=reply.status, headers={"Content-Type": reply.content_type})
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                silent = opened < self.deaf_since or request.path.rpartition("/")[2] in self.muted
                if watching and silent:
                    opened = -1
                else:
                    await response.write(chunk)
            return response


def _refusal(fault):
    fault.then()
    status = {"kind": "Status", "code": fault.code, "reason": fault.reason, "message": "injected fault"}
    headers = {"Retry-After": str(fault.retry_after)} if fault.retry_after else {}
    return web.json_response(status, status=fault.code, headers=headers)
