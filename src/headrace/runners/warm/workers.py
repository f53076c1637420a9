"""Starts the workers of a warm application's pod, as forks of one process that has loaded PySpark.

Each worker has a folder of its own, which `pod.plan` reads from a variable when it is imported. So this
module imports Headrace only inside its functions.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import signal
import subprocess
import sys
from pathlib import Path

# Importing these opens no channel and starts no thread, so a fork is safe.
_LIBRARIES = [
    "pandas",
    "pyarrow",
    "pyspark.sql.connect.functions",
    "pyspark.sql.connect.session",
    "pyspark.sql.connect.window",
    "pyspark.sql.functions",
]
_FOR_SQL = ["headrace.sql.run", "headrace.sql.engines.spark.engine", "sqlglot.dialects.spark"]


def start(count: int) -> subprocess.Popen[bytes]:
    from headrace.pod import plan
    from headrace.runners.prepare import python_calling

    roots = [plan.SCRATCH / "workers" / str(number) for number in range(count)]
    for root in roots:
        for own in (plan.INPUT, plan.SCRATCH):
            (root / own.relative_to(plan.ROOT)).mkdir(parents=True)
        for shared in (plan.CONNECTION, plan.WORKER_TOKEN.parent, plan.LIBRARIES, plan.RUNNER):
            (root / shared.relative_to(plan.ROOT)).symlink_to(shared)
    return subprocess.Popen([*python_calling(__name__), *map(str, roots)], start_new_session=True)


def kill(pool: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pool.pid, signal.SIGKILL)


def _load(modules: list[str]) -> None:
    for module in modules:
        with contextlib.suppress(ImportError):  # the attempt that needs it says so
            importlib.import_module(module)


def main() -> None:
    _load(_LIBRARIES)
    gc.freeze()
    for root in map(Path, sys.argv[1:]):
        if not os.fork():
            _work(root)
    os.wait()  # a worker never ends by itself


def _work(root: Path) -> None:
    os.environ["HEADRACE_ROOT"] = str(root)
    os.environ["HEADRACE_POD"] += f"/{root.name}"
    os.environ["HEADRACE_TERMINATION_LOG"] = str(root / "scratch/termination")
    from headrace.pod.plan import CONNECTION, LIBRARIES
    from headrace.runners.worker.main import main as lease_items

    sys.path.append(str(LIBRARIES))
    _load(["headrace.runners.sql_driver", "headrace.runners.warm.program"])
    _load(_FOR_SQL if CONNECTION.exists() else [])
    lease_items()
