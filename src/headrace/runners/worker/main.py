"""The worker's life: install, warm up, then lease until the pod is stopped."""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
import time
from typing import Any

from headrace.pod.plan import LIBRARIES, POOL_PACKAGES, Plan, Role, RunnerError, Source
from headrace.runners import prepare, process, tables
from headrace.runners.metering import cgroup
from headrace.runners.worker import leases, sharing, supervisor
from headrace.runners.worker.client import Client
from headrace.runners.worker.forked import Slate

# Importing opens no connection, and leaves no thread that an item would need, so a fork is safe.
_WARM = ["headrace.runners.stage", "headrace.sdk.call", "headrace.sdk.parallel", "obstore.store"]
_WARM_FOR_SQL = [
    "numpy",
    "headrace.sql.run",
    "headrace.runners.shared_commit",
    "sqlglot.dialects.bigquery",
    "sqlglot.dialects.duckdb",
]


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
    settings = json.loads(os.environ["HEADRACE_WORKER"])
    if (settings["sources"] or settings["requirements"]) and not POOL_PACKAGES.exists():
        try:
            _install(settings)
        except RunnerError as error:
            sys.exit(f"headrace: {error}")
    sys.path.append(str(LIBRARIES))
    gc.disable()  # loading makes many objects and little garbage
    engine = ""
    if settings["sql"]:
        with contextlib.suppress(Exception):  # the item that needs it says what is wrong
            engine = tables.load_engine()
    for module in _WARM + (_WARM_FOR_SQL if settings["sql"] else []):
        with contextlib.suppress(ImportError):  # likewise
            importlib.import_module(module)
    cgroup.own()  # only the container's first process can tell, and its children inherit the answer
    gc.freeze()
    gc.enable()
    client = Client(settings["url"], os.environ["HEADRACE_POD"], settings.get("authority"))
    print("headrace: the worker is ready", file=sys.stderr, flush=True)
    _work(client, settings["job"], engine)


def _work(client: Client, job: str, engine: str) -> None:
    """`engine` names the SQL engine that has been loaded, if there is one."""
    last_item, appetite, slate = "", dict[str, Any](), Slate(client, may_stay=bool(engine))
    while True:
        slate.tidy()
        if not (held := leases.ask(client, job, last_item, appetite)):
            if slate.child.stays:  # an idle worker keeps no connection to the lake
                slate.take().close()
            continue
        started, last_item, child = time.monotonic(), held[0].item["id"], slate.take()
        if len(held) > 1:
            sharing.supervise(child, held)
        else:
            supervisor.supervise(child, held[0], slate.tidy)
        if engine == "ducklake":
            appetite = sharing.appetite(child, (time.monotonic() - started) / len(held))


def _install(settings: dict[str, Any]) -> None:
    """Then start again, in the environment that has the packages."""
    plan = Plan("container", [Source(it["uri"], Role.PACKAGE) for it in settings["sources"]])
    if any(source.scheme != "local" for source in plan.sources):
        sys.path.append(str(LIBRARIES))
        from headrace.runners import stage

        stage.fetch_files(plan, executor=False)
    try:
        prepare.install([*map(str, plan.paths(Role.PACKAGE)), *settings["requirements"]], where=POOL_PACKAGES)
    except process.ProcessFailed as failure:
        raise RunnerError(str(failure)) from None
    python = str(POOL_PACKAGES / "bin/python")
    os.execv(python, [python, "-I", "-c", _AGAIN, os.path.dirname(sys.modules["headrace"].__path__[0])])  # noqa: PTH120


_AGAIN = "import sys; sys.path.append(sys.argv[1]); from headrace.runners.worker.main import main; main()"
