"""Runs one replica. It watches and serves from the start, and runs the engine once it leads."""

import asyncio
import gc
import logging
import os
import socket
import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, aclosing
from functools import partial
from typing import TypeVar

from yarl import URL

from headrace.api.settings import Settings
from headrace.kube.client import ApiError, connect
from headrace.kube.election import Election
from headrace.kube.resources import INVOCATIONS
from headrace.operator import metrics
from headrace.operator.checkup import Checkup
from headrace.operator.cluster import watches
from headrace.operator.cluster.events import EventPoster
from headrace.operator.cluster.own_certificate import OwnCertificate
from headrace.operator.cluster.view import Cluster
from headrace.operator.engine import Engine
from headrace.operator.pipelines.ui_reader import LakeReader
from headrace.operator.queue import Clock, Queues
from headrace.operator.storage import store_guard
from headrace.operator.storage.namespaces import Namespaces
from headrace.server.app import application, serve
from headrace.server.forwarding import Forwarder
from headrace.server.tls import Certificate
from headrace.store.database import Database
from headrace.store.reader import Reader

log = logging.getLogger(__name__)

T = TypeVar("T")


async def run(settings: Settings, store_url: str, clock: Clock) -> None:
    async with AsyncExitStack() as stack:
        election, ready = await _join(stack, settings), asyncio.Event()

        def may_write() -> bool:
            return not (election and election.has_lapsed())

        client = await stack.enter_async_context(connect(may_write=may_write, on_reply=metrics.note_reply))
        namespaces = Namespaces(client)
        database = _open_store(store_url, settings, may_write, namespaces)
        certificate, renewals = await _certificate(stack, settings, clock)
        if certificate:
            settings = settings.model_copy(update={"server_authority": certificate.authority})
        queues = Queues(clock)
        cluster = Cluster(client, settings, clock, EventPoster(client, queues.events), namespaces.saw_new)
        reader = Reader(database, cluster.caches[INVOCATIONS].get, namespaces.saw_request)
        engine = Engine(cluster, reader, queues)
        forwarder = Forwarder(
            lambda: engine.is_running,
            lambda: election.leader_address if election else None,
            certificate.trusting if certificate else None,
            settings.server_host,
        )
        await stack.enter_async_context(aclosing(forwarder))
        app = application(
            client,
            reader,
            engine.pipelines.intake,
            engine.board,
            cluster.caches,
            ready.is_set,
            forwarder,
            LakeReader(cluster),
            Checkup(client, settings).findings,
        )
        await stack.enter_async_context(
            serve(app, settings.address, settings.port, certificate.serving if certificate else None)
        )
        await _until_answered(cluster.relist)  # no decision is made from a half-filled cache
        if settings.store_record:
            await store_guard.check(cluster, database, settings.store_record)
        gc.freeze()  # the collector then skips the modules and the first listing
        ready.set()
        log.info("watching %s", ", ".join(settings.watch_namespaces) or "all namespaces")
        if election:
            stack.push_async_callback(election.resign)  # so that it resigns before the server has drained
        async with asyncio.TaskGroup() as group:
            work = partial(_work, cluster, database, engine)
            background = [
                group.create_task(_lead(cluster, work, election) if election else work()),
                group.create_task(_relist_now_and_then(cluster)),
                group.create_task(namespaces.check_now_and_then(database)),
                *(group.create_task(renewal()) for renewal in renewals),
            ]
            await watches.watch(cluster)
            for task in background:
                task.cancel()


def _open_store(
    url: str, settings: Settings, may_write: Callable[[], bool], namespaces: Namespaces
) -> Database:
    longest_pause = settings.lease.seconds / 3 if settings.lease else 0
    try:
        return Database(
            url,
            longest_pause,
            may_write=may_write,
            on_error=metrics.STORE_ERRORS.inc,
            prepare=namespaces.check,
        )
    except ValueError as error:
        sys.exit(f"the chart's values are not valid: {error}")


async def _certificate(
    stack: AsyncExitStack, settings: Settings, clock: Clock
) -> tuple[Certificate | None, list[Callable[[], Coroutine[None, None, None]]]]:
    """Return the server's certificate, if it has TLS, and the loops that keep that current."""
    if not (folder := settings.tls_folder):
        return None, []
    renewals = []
    if settings.certificate_secret:
        client = await stack.enter_async_context(connect())
        own = OwnCertificate(client, settings.certificate_secret, settings.server_host, folder, clock)
        await own.obtain()
        renewals.append(own.keep_renewed)
    try:
        certificate = Certificate(folder)
    except OSError as error:
        sys.exit(f"the Secret in server.tlsSecret needs tls.crt, tls.key and ca.crt: {error}")
    return certificate, [*renewals, certificate.follow_renewals]


async def _join(stack: AsyncExitStack, settings: Settings) -> Election | None:
    """Join the election. It has its own connection, so that a renewal never waits behind other calls."""
    if not settings.lease:
        return None
    host = os.environ.get("HEADRACE_POD_IP", settings.address)
    address = URL.build(scheme="https" if settings.tls_folder else "http", host=host, port=settings.port)
    identity = os.environ.get("HEADRACE_POD") or f"{socket.gethostname()}-{os.getpid()}"
    return Election(await stack.enter_async_context(connect()), settings.lease, identity, str(address))


async def _work(cluster: Cluster, database: Database, engine: Engine) -> None:
    async with asyncio.TaskGroup() as group:
        if place := cluster.settings.store_record:
            witness = await _until_answered(partial(store_guard.Witness.take_over, cluster, database, place))
            group.create_task(witness.work())
        await engine.run()


async def _lead(cluster: Cluster, work: Callable[[], Awaitable[None]], election: Election) -> None:
    async def take_over() -> None:
        await _until_answered(cluster.relist)  # a watch may lag behind the last leader's writes
        log.info("this replica leads")
        await work()

    await election.win()
    async with asyncio.TaskGroup() as group:
        group.create_task(take_over())
        await election.hold()
        # The engine's state is out of date. The operator can stop safely at any moment, so it exits now.
        log.error("another replica has taken the Lease; starting again")
        os._exit(1)


async def _until_answered(read: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await read()
        except ApiError as error:
            log.warning("cannot read from the API server, and will try again: %s", error)
            await asyncio.sleep(max(error.retry_after, 2))


async def _relist_now_and_then(cluster: Cluster) -> None:
    while True:
        await asyncio.sleep(cluster.settings.resync_seconds)
        await _until_answered(cluster.relist)
