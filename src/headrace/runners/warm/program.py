"""Runs a user's PySpark program on a warm application, and makes its sessions behave as they would alone."""

from __future__ import annotations

import atexit
import contextlib
import gc
import io
import json
import os
import re
import sys
import tarfile
import tempfile
import threading
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import quote

from pyspark.sql.connect.session import SparkSession

from headrace.pod.plan import WORK, Plan, Role
from headrace.runners.warm.udf_daemon import VARIABLES_FILE
from headrace.sql.engines.spark.session import leave_to_host

# A running application would ignore these without a word.
_READ_AT_START = re.compile(r"spark\.(hadoop\.|executorEnv\.|jars|files$|archives$|submit\.pyFiles$)")


class NeedsOwnApplication(Exception):
    pass


def adapt_sessions() -> None:
    """Step in whenever the program asks for a session, which has no public hook."""
    plan, apply_options, has_files = Plan.load(), SparkSession.Builder._apply_options, False
    given = [it for it in WORK.iterdir() if it not in plan.paths(Role.MAIN)]

    def prepare(builder: Any, spark: Any) -> None:
        nonlocal has_files
        leave_to_host(spark)  # so the program can also ask again after `stop()`
        options = {key: str(value) for key, value in builder._options.items()}
        _require(spark, {key: it for key, it in options.items() if _READ_AT_START.match(key)})
        apply_options(builder, spark)
        _require(spark, {key: it for key, it in options.items() if key.startswith("spark.sql.")})
        if not has_files:
            has_files = True
            _send(spark, given, with_arguments=plan.kind == "notebook")

    SparkSession.Builder._apply_options = prepare


def _require(spark: Any, options: dict[str, str]) -> None:
    for key, value in options.items():
        if spark.conf.get(key, None) != value:
            raise NeedsOwnApplication(
                f"a running application cannot take {key}; move it to containerImage.properties"
            )


def _send(spark: Any, paths: list[Path], *, with_arguments: bool) -> None:
    """Give the executors the action's files and, for a notebook, its arguments."""
    with tempfile.TemporaryDirectory() as folder:
        files = [it for it in paths if it.is_file()]
        if with_arguments:
            files.append(Path(folder, VARIABLES_FILE))
            files[-1].write_text(
                json.dumps({key: it for key, it in os.environ.items() if key.startswith("TASK_")})
            )
        archives = [
            _packed(it, Path(folder, f"{number}.tar")) for number, it in enumerate(paths) if it.is_dir()
        ]
        if files:
            spark.addArtifacts(*(it.as_uri() for it in files), file=True)
        if archives:
            spark.addArtifacts(*archives, archive=True)


def _packed(folder: Path, file: Path) -> str:
    with tarfile.open(file, "w", dereference=True) as archive:
        for entry in folder.iterdir():
            archive.add(entry, entry.name)
    return f"{file}#{quote(folder.name)}"


def run(plan: Plan) -> None:
    """Run the program as `python FILE` would, in this process, which has PySpark loaded."""
    adapt_sessions()
    file, main = plan.paths(Role.MAIN)[0], ModuleType("__main__")
    main.__file__, sys.modules["__main__"], sys.argv = str(file), main, [str(file), *plan.argv]
    sys.path.insert(0, str(WORK))
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(main))
    finally:
        _end_as_python_does(main)


def _end_as_python_does(main: ModuleType) -> None:
    """Wait for the program's threads, call its exit functions, and write out the files that it left open."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    vars(main).clear()
    for file in [it for it in gc.get_objects() if type(it) in (io.TextIOWrapper, io.BufferedWriter)]:
        with contextlib.suppress(ValueError):  # it is closed
            file.flush()
