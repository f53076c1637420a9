"""The first process of a warm application's pod. It answers attempts, and ends the pod with the driver."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, NoReturn

from py4j.protocol import Py4JError

from headrace.pod import host_link
from headrace.pod.plan import SCRATCH, TERMINATION_LOG, Plan, RunnerError
from headrace.runners import spark_tables
from headrace.runners.warm import workers
from headrace.runners.warm.application import Application
from headrace.runners.warm.sessions import Base, Sessions, StillRunning
from headrace.runners.warm.table_reports import SharedReports
from headrace.sql import connection

_TICK_SECONDS = 0.5
_TIDY_AFTER_TICKS = 20
_LOST = 137  # a pool's Job replaces such a pod at once


class Host:
    def __init__(self, plan: Plan, pool: subprocess.Popen[bytes]) -> None:
        self._plan, self._pool = plan, pool
        self._application: Application | None = None
        self._connection: dict[str, str] = {}  # the Secret's keys, as the application was started with them
        self._spare: list[Base] = []
        self._reports = SharedReports(spark_tables.REPORTS)
        self._turn, self._ending = threading.Condition(), threading.RLock()
        self._active = self._starts = self._idle_ticks = 0

    def start(self) -> Application:
        """Return the application. Start it if there is none, or if the connection's Secret has changed."""
        with self._turn:
            while (mounted := self._mounted()) != self._connection and self._application and self._active:
                self._turn.wait()
            if self._application and mounted != self._connection:
                print("headrace: the connection has changed, so Spark starts again", flush=True)
                outdated, self._application, self._spare = self._application, None, []
                outdated.stop()
            if not self._application:
                self._connection, self._starts = mounted, self._starts + 1
                identity = f"spark-{os.environ['HEADRACE_POD'][-50:].lstrip('-')}-{self._starts}"
                self._application = Application(self._plan, identity)
                print("headrace: the application is ready", flush=True)
            return self._application

    def _mounted(self) -> dict[str, str]:
        return connection.mounted() if self._plan.request else {}

    def serve(self, link: socket.socket) -> None:
        """Answer one attempt until it has ended."""
        sessions = None
        try:
            with link, link.makefile("rwb") as lines, contextlib.suppress(OSError):
                for request, arguments in map(json.loads, lines):
                    answer: dict[str, Any]
                    if request == "begin":
                        sessions, answer = self._begin(**arguments)
                    elif sessions and request == "open":
                        answer = {"remote": sessions.open()}
                    elif sessions and request == "gateway":
                        answer = sessions.gateway(**arguments)
                    elif sessions:
                        answer = self._stop(sessions)
                    lines.write(json.dumps([request, answer]).encode() + b"\n")
                    lines.flush()
                    if request == "end":
                        break
            if sessions:
                self._release(sessions)
        except StillRunning:
            self.end("Spark did not stop an action's queries, so the application was ended")
        except Exception:
            traceback.print_exc()
            self.end("The Spark driver does not answer")

    def _begin(self, user: str, settings: dict[str, str]) -> tuple[Sessions | None, dict[str, Any]]:
        with self._turn:
            try:
                application = self.start()
            except RunnerError as error:
                return None, {"error": str(error)}
            base = self._spare.pop() if self._spare else Base(application)
            self._active, self._idle_ticks = self._active + 1, 0
            self._reports.begin(user)
        return Sessions(application, base, user, settings), {"application": application.id}

    def _stop(self, sessions: Sessions) -> dict[str, Any]:
        if not sessions.application.is_alive():
            self.end("The Spark driver has died")
        sessions.stop()
        with self._turn:
            reports = self._reports.end(sessions.user)
        return {"reports": reports.lines, "incomplete": reports.incomplete}

    def _release(self, sessions: Sessions) -> None:
        if not sessions.is_stopped:  # the attempt's process was killed
            self._stop(sessions)
        sessions.close_catalogs()
        is_clean = sessions.base.clear()
        with self._turn:
            self._spare += [sessions.base] if is_clean else []
            self._active -= 1
            self._turn.notify_all()

    def watch(self) -> NoReturn:
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._pool.wait(_TICK_SECONDS)
                self.end("A worker has died")
            application = self._application
            if application and not application.is_alive() and application is self._application:
                self.end("The Spark driver has died")
            self._idle_ticks += 0 if self._active else 1
            if application and self._idle_ticks == _TIDY_AFTER_TICKS:
                # An executor stays while it holds a shuffle, which Spark drops only when it collects garbage.
                with contextlib.suppress(Py4JError):
                    application.jvm.System.gc()
            if self._turn.acquire(blocking=False):  # otherwise a driver may be starting
                _end_orphans({self._pool.pid, self._application.process.pid if self._application else 0})
                self._turn.release()

    def end(self, why: str, code: int = _LOST) -> NoReturn:
        """End the pod. The workers go first, so that their attempts are lost, and do not fail."""
        self._ending.acquire()  # for good, so that the first cause stands
        print(f"headrace: {why}", file=sys.stderr, flush=True)
        workers.kill(self._pool)
        TERMINATION_LOG.write_text(why)
        if application := self._application:
            application.stop()
        os._exit(code)


def _end_orphans(own: set[int]) -> None:
    """End what actions left running. The first process of a container adopts those processes."""
    for file in Path("/proc").glob("[0-9]*/stat") if os.getpid() == 1 else ():
        with contextlib.suppress(OSError):
            pid, parent = int(file.parent.name), file.read_bytes().rpartition(b")")[2].split()[1]
            if parent == b"1" and pid not in own:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _accept(listener: socket.socket, host: Host) -> None:
    with contextlib.suppress(RunnerError):  # the first attempt tries again, and reports the cause
        host.start()
    while True:
        threading.Thread(target=host.serve, args=(listener.accept()[0],), daemon=True).start()


def main() -> None:
    plan, address = Plan.load(), str(SCRATCH / "host")
    (listener := socket.socket(socket.AF_UNIX)).bind(address)
    listener.listen()
    os.environ[host_link.ADDRESS_VARIABLE] = address
    host = Host(plan, workers.start(plan.context["workers"]))
    os.environ["SPARK_SUBMIT_OPTS"] = f"{os.environ.get('SPARK_SUBMIT_OPTS', '')} -XX:+ExitOnOutOfMemoryError"
    signal.signal(signal.SIGTERM, lambda number, _: host.end("The pod was stopped", 128 + number))
    threading.Thread(target=_accept, args=(listener, host), daemon=True).start()
    host.watch()
