"""A process that runs one SQL action after another, for `headrace run --local`.

It reads a line of JSON for each order: an attempt's variables and log file, several attempts that are to
share a commit, or a probe's request. It answers with a line. During a shared commit, each attempt's turn gets
a line before that, which is a list with the attempt's index.

The lake stays attached for the order's `patience`, in seconds, and is then left to others.
"""

from __future__ import annotations

import json
import os
import select
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from typing import Any

from headrace.pod.collector import collect_seldom
from headrace.pod.plan import WORK, RunnerError
from headrace.runners import shared_commit, steps, tables
from headrace.sql.connection import mounted
from headrace.sql.engines.duckdb import instances
from headrace.sql.engines.ducklake.local import LocalLake
from headrace.sql.run import run


def _print_to(file: str) -> None:
    log = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.close(log)


def _attempt(order: dict[str, Any]) -> int:
    _print_to(order["log"])
    try:
        with steps.variables(order["env"]):
            return steps.perform("alone", hands_on=True)
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()


def _together(order: dict[str, Any], say: Callable[[object], None]) -> dict[int, Any]:
    _print_to(os.devnull)
    WORK.mkdir(exist_ok=True)
    os.chdir(WORK)
    try:
        with steps.variables(order["env"]):
            return shared_commit.perform(order["together"], lambda index: say([index]))
    except Exception:  # the attempt that caused it runs alone next, and reports it then
        return {}


def _probe(request: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"tables": run(request, mounted(), hands_on=True).tables}
    except RunnerError as error:
        return {"problem": str(error)}


def main() -> None:
    def say(answer: object) -> None:
        print(json.dumps(answer), file=answers)

    answers = os.fdopen(os.dup(1), "w", 1)
    os.dup2(2, 1)
    collect_seldom()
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
        if "together" in (order := json.loads(line)):
            say(_together(order, say))
        else:
            say(_attempt(order) if "log" in order else _probe(order))
    instances.release()
    os._exit(0)  # Python's own clean-up would only keep the command waiting


if __name__ == "__main__":
    main()
