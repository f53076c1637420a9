"""Real workers on the operator's own board, store and routes, with no cluster. The test is the driver."""

import asyncio
import itertools
import json
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from unittest import mock

import psutil
from aiohttp import web

from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import parse
from headrace.api.progress import Outcome
from headrace.api.settings import RunSettings
from headrace.api.table_reports import TablesReport
from headrace.core.programs.resolve import resolve
from headrace.core.work import sharing
from headrace.core.work.state import Work, divide
from headrace.kube import pools
from headrace.operator.workers.board import Board
from headrace.runners.report import Report, unpack
from headrace.server.errors import as_google_errors
from headrace.server.work import WorkItems
from headrace.store import files
from headrace.store.database import Database
from tests.support.manifests import invocation, table
from tests.support.processes import free_port
from tests.support.waiting import eventually

_numbers = itertools.count()
_SETTINGS = RunSettings(runner_image="runner", spark_image="spark")


@dataclass
class Done:
    outcome: Outcome
    cause: str
    output: object
    tables: TablesReport | None
    log: str
    leases: int

    @property
    def version(self):
        (write,) = self.tables.writes
        return write.version


class Pool:
    """It has one worker, which gets all the actions of one `submit` at once."""

    def __init__(self, folder, connection, schema, loop, database):
        self.schema, self._root, self._loop, self._database = schema, folder, loop, database
        self._board = Board(database, lambda: datetime.now(UTC), lambda _: None, lambda _: None)
        self._is_for_sql = bool(connection)
        self._is_submitting, self._port, self._worker = False, free_port(), None
        for name in ("input", "scratch", "connection", "token"):
            (folder / name).mkdir()
        for name, text in [
            ("token/token", "any"),
            *((f"connection/{it}", connection[it]) for it in connection),
        ]:
            (folder / name).write_text(text)

    def _wait(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _serve(self):
        anyone = mock.Mock(
            token=lambda _: "any", user=mock.AsyncMock(return_value=None), require=mock.AsyncMock()
        )
        items = WorkItems(anyone, self._board, lambda *_: {"metadata": {"uid": "uid"}})

        async def lease(request):
            await request.read()
            while self._is_submitting or not self._board.active():  # noqa: ASYNC110
                await asyncio.sleep(0.005)
            return await items.lease(request)

        app = web.Application(middlewares=[as_google_errors])
        app.router.add_post("/{namespace}/{name}/workItems:lease", lease)
        app.router.add_post("/{namespace}/{name}/workItems:reportStatus", items.report)
        await (runner := web.AppRunner(app, shutdown_timeout=0.01)).setup()
        await web.TCPSite(runner, "127.0.0.1", self._port).start()
        return runner

    def start_worker(self):
        """It leases several items only once it has seen a quick one, so it gets some first."""
        settings = {"url": f"http://127.0.0.1:{self._port}/ns/", "job": "run", "sql": self._is_for_sql}
        env = {
            "HEADRACE_WORKER": json.dumps(settings | {"sources": [], "requirements": []}),
            "HEADRACE_ROOT": str(self._root),
            "HEADRACE_POD": "worker",
            "HEADRACE_TERMINATION_LOG": str(self._root / "scratch/termination"),
        }
        self._worker = subprocess.Popen(
            [sys.executable, "-m", "headrace.runners", "worker"], env=os.environ | env
        )
        if self._is_for_sql:
            self.warm_up()

    def warm_up(self):
        for _ in range(2):
            assert (
                self.run(self.action("warm", "SELECT 1 WHERE false", "ASSERTION"))[0].outcome == "Succeeded"
            )

    def child(self):
        return eventually(lambda: psutil.Process(self._worker.pid).children())[0]

    def kill_worker(self, outcome=Outcome.DISRUPTED):
        """End its processes, and then its leases, as the operator does when it sees the pod end."""
        (worker := psutil.Process(self._worker.pid)).suspend()
        for process in (*worker.children(), worker):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._worker.wait()

        def lose(work):
            for item, _ in work.leases():
                work.fail(item, outcome, "The worker ended", 0)

        for work in list(self._board.active()):
            self._wait(self._board.change(work, lose))

    def action(self, name, query, type_="TABLE", *, key=None, given=None, expects=None, **sql):
        """Return an attempt's resolution. Submitting it again makes a retry, since its key stays."""
        manifest = invocation(table(f"{self.schema}.{name}", sql={"type": type_, "query": query, **sql}))
        run = parse(WorkflowInvocation, manifest)
        (action,), own = run.spec.actions, {"schema": self.schema, "name": name}
        tracking = {"by": {"run": "run", "action": name, "owner": ""}, "table": own, "expects": expects}
        return replace(
            resolve(run, action, _SETTINGS),
            run_key=key or f"key{next(_numbers)}",
            tracking=tracking,
            input=given,
        )

    def script(self, code, **fields):
        """Submit a script step, and return its attempt's name."""
        run = parse(
            WorkflowInvocation, invocation(table("a", script={"uri": "configmap://code/main.py"}, **fields))
        )
        action = resolve(run, run.spec.actions[0], _SETTINGS)
        return self.submit(action, copies={"code/main.py": code.encode()})[0]

    def submit(self, *actions, copies=None):
        self._is_submitting, names = True, [f"attempt{next(_numbers)}" for _ in actions]
        for name, it in zip(names, actions, strict=True):
            place = {"namespace": "ns", "invocation": "run", "invocation_uid": "uid", "pool": "pool"}
            work = Work(name=name, unit=(0, 0), step=name, workers=1, created=0, **place)
            divide(work, it.action.parallel, 0)
            work.shares = sharing.may_share(it)
            self._wait(self._board.submit(work, pools.configuration(it, name, copies or {})))
        self._is_submitting = False
        return names

    def work(self, name):
        return self._board.cached("uid", name)

    def stop(self, name):
        self._wait(self._board.change(self.work(name), lambda it: setattr(it, "stopped", True)))

    def done(self, name):
        ending = eventually(lambda: self.work(name).ending, 120)
        report, log = Report.parse(ending.message), self._database.transact(files.load_log, "ns", name)
        tables = TablesReport.model_validate(unpack(report.details)) if report.details else None
        return Done(
            ending.outcome,
            ending.cause,
            report.output,
            tables,
            (log or b"").decode(),
            self.work(name).leases_given,
        )

    def run(self, *actions):
        return [self.done(it) for it in self.submit(*actions)]


@contextmanager
def worker_pool(folder, connection, schema="shop"):
    with ExitStack() as stack:
        loop = stack.enter_context(closing(asyncio.new_event_loop()))
        (thread := threading.Thread(target=loop.run_forever)).start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, loop.stop)
        database = stack.enter_context(closing(Database(f"sqlite:///{folder / 'store.db'}")))
        pool = Pool(folder, connection, schema, loop, database)
        runner = pool._wait(pool._serve())
        stack.callback(lambda: pool._wait(runner.cleanup()))
        stack.callback(lambda: pool._worker and pool.kill_worker())
        pool.start_worker()
        yield pool
