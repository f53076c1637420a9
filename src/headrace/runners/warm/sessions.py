"""Opens and closes the Spark sessions of one attempt.

Spark's sessions share their cached data, their global views and the in-memory catalog. An action would then
read what another had cached before the files changed. So each attempt gets a `SharedState` that no running
attempt has, and that holds nothing of an earlier one. This takes calls that Spark does not publish.
"""

from __future__ import annotations

import contextlib
import secrets
import time
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from py4j.protocol import Py4JError, Py4JJavaError

from headrace.runners.warm.application import Application

_PATIENCE_SECONDS = 8  # a worker gives a stopped attempt ten


class StillRunning(Exception):
    """Spark did not stop an attempt's work, which might therefore still write."""


def _each(sequence: Any) -> Iterator[Any]:
    items = sequence.iterator()
    while items.hasNext():
        yield items.next()


class Base:
    """Holds a session with a `SharedState` of its own. It serves one attempt at a time."""

    def __init__(self, application: Application) -> None:
        jvm, context = application.jvm, application.context
        tabs_before = [(ui, ui.getTabs().size()) for ui in _each(context.ui())]  # the UI may be off
        self.session = jvm.org.apache.spark.sql.classic.SparkSession(context)
        self._state = self.session.sharedState()
        # The application's first state already reports every query to Spark's UI.
        context.removeSparkListener(self._state.statusStore().listener().get())
        for ui, count in tabs_before:
            for tab in list(_each(ui.getTabs()))[count:]:
                ui.detachTab(tab)
        self._in_memory = self.session.conf().get("spark.sql.catalogImplementation") == "in-memory"

    def clear(self) -> bool:
        """Drop what an attempt left, and return whether the next one can start from here.

        The in-memory catalog is not emptied, because to drop a table can delete its files.
        """
        self._state.cacheManager().clearCache()
        self._state.globalTempViewManager().clear()
        catalog = self._state.externalCatalog()
        return not self._in_memory or (
            catalog.listDatabases().size() == 1
            and catalog.listTables("default").isEmpty()
            and catalog.listFunctions("default", "*").isEmpty()
        )


class Sessions:
    """`user` is the attempt's name, under which Spark's UI shows them. Each starts with the `settings`."""

    def __init__(self, application: Application, base: Base, user: str, settings: Mapping[str, str]) -> None:
        self.application, self.base, self.user, self._settings = application, base, user, settings
        self._service = application.jvm.org.apache.spark.sql.connect.service
        self._manager = application.connect.sessionManager()
        self._holders: dict[str, Any] = {}
        self._gateways: list[Any] = []
        self.is_stopped = False

    def open(self) -> str:
        """Return the address of a new session."""
        identity, session = str(uuid.uuid4()), self.base.session.newSession()
        for name, value in self._settings.items():
            session.conf().set(name, value)
        holder = self._holders[identity] = self._service.SessionHolder(self.user, identity, session)
        holder.initializeSession()
        self._manager.putSessionForTesting(holder)
        parameters = f"token={self.application.token};user_id={self.user};session_id={identity}"
        return f"sc://localhost:{self.application.port}/;{parameters}"

    def gateway(self, session: str) -> dict[str, Any]:
        """Let the attempt call the JVM. All that it holds there is freed with this gateway."""
        token = secrets.token_hex(32)
        builder = getattr(self.application.jvm.py4j, "GatewayServer$GatewayServerBuilder")()
        server = builder.entryPoint(self._holders[session].session()).authToken(token).javaPort(0).build()
        self._gateways.append(server)
        server.start()
        return {"port": server.getListeningPort(), "token": token}

    def stop(self) -> None:
        """Stop the attempt's queries, and wait until none of them can write. Raises StillRunning."""
        self.is_stopped = True
        for server in self._gateways:
            server.shutdown()
        operations: list[str] = []
        for holder in self._holders.values():
            operations += _each(holder.interruptAll())
            for query in holder.session().streams().active():
                query.stop()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while operations and self._is_running(operations):
            if time.monotonic() > deadline:
                raise StillRunning
            time.sleep(0.05)
        for identity in self._holders:
            # Spark first takes the session out of use. It then objects to a query that has only just arrived.
            with contextlib.suppress(Py4JJavaError):
                self._manager.closeSession(self._service.SessionKey(self.user, identity), False)

    def _is_running(self, operations: list[str]) -> bool:
        threads = str(self.application.jvm.Thread.getAllStackTraces().keySet().toString())
        return any(it in threads for it in operations)  # Spark names a query's thread after its operation

    def close_catalogs(self) -> None:
        """Close the connections of the sessions' Iceberg catalogs, which Spark leaves open."""
        every = self.application.jvm.scala.Option.empty()
        for holder in self._holders.values():
            catalogs = holder.session().sessionState().catalogManager()
            for name in _each(catalogs.listCatalogs(every)):
                with contextlib.suppress(Py4JError):  # it is another kind of catalog
                    catalogs.catalog(name).icebergCatalog().close()
