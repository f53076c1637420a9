"""A process that runs one SQL action after another, for `headrace run --local`.

It reads a line of JSON for each: an attempt's variables and log file, or else a probe's request. It answers
with a line. The lake stays attached for the order's `patience`, in seconds, and is then left to others.
"""

from __future__ import annotations

import json
import os
import select
import sys
import traceback
from importlib import import_module
from typing import Any

from headrace.pod.plan import RunnerError
from headrace.runners import steps, tables
from headrace.sql.connection import mounted
from headrace.sql.engines.duckdb import instances
from headrace.sql.engines.ducklake.local import LocalLake
from headrace.sql.run import run


def _attempt(order: dict[str, Any]) -> int:
    log = os.open(order["log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.close(log)
    try:
        with steps.variables(order["env"]):
            return steps.perform("alone", hands_on=True)
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()


def _probe(request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"tables": run(request, mounted(), hands_on=True).tables}
    except RunnerError as error:
        return {"problem": str(error)}


def main() -> None:
    answers = os.fdopen(os.dup(1), "w", 1)
    os.dup2(2, 1)
    tables.do_without_pandas()
    for module in ("numpy", "sqlglot.dialects.duckdb", "headrace.runners.stage"):
        import_module(module)
    LocalLake.load_ahead()
    order: dict[str, Any] = {"patience": 0}
    while True:
        if instances.has_lake() and not select.select([0], [], [], order["patience"])[0]:
            instances.release()
            LocalLake.load_ahead()
        if not (line := sys.stdin.readline()):
            break
        order = json.loads(line)
        print(json.dumps(_attempt(order) if "log" in order else _probe(order)), file=answers)
    instances.release()
    os._exit(0)  # Python's own clean-up would only keep the command waiting


if __name__ == "__main__":
    main()
