"""The steps of an attempt: `stage`, `stage-executor`, `main`, `executor` and `alone`."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from headrace.pod import table_notes
from headrace.pod.plan import Plan, RunnerError
from headrace.pod.redaction import redact
from headrace.runners import handover, notebook, process, script, spark, spark_tables, tables
from headrace.runners.metering.meter import Meter
from headrace.runners.prepare import prepare
from headrace.runners.report import Report, pack
from headrace.runners.warm import attempt

_KINDS = {"notebook": notebook.run, "script": script.run, "table": tables.run_sql, "dbt": tables.run_dbt}


def _run(step: str, plan: Plan, report: Report) -> None:
    if step not in ("main", "executor"):
        from headrace.runners import stage  # the other steps start sooner without it

        stage.fetch_files(plan, executor=step == "stage-executor")
        if step != "alone":  # in the runner image, one container does both
            stage.bring_runner(plan, executor=step == "stage-executor")
            return
    prepare(plan, executor=step == "executor")
    if step == "executor":
        command = spark.executor_command()
        os.execv(command[0], command)
    elif plan.warm:
        attempt.run(plan, report)
    elif plan.kind == "warm":
        spark.become_host()
    elif plan.kind in _KINDS:
        _KINDS[plan.kind](plan, report)
    elif plan.kind == "container":
        process.run(plan.argv)
    else:
        spark.run_driver(plan)
    handover.collect_output(report)


def _add_tables(plan: Plan, report: Report) -> None:
    """Add the tables that the attempt read and wrote. A program that failed may have missed some of them."""
    with contextlib.suppress(RunnerError):  # a fault in the connection, which the attempt has reported
        if plan.executor_pod or plan.warm:
            spark_tables.note(plan)
    tables = table_notes.collected() or {}
    report.details = pack(tables | {"incomplete": True} if report.error is not None else tables)


@contextlib.contextmanager
def variables(own: Mapping[str, str]) -> Iterator[None]:
    """Set an attempt's variables, in a process that goes on to other attempts."""
    before = dict(os.environ)
    os.environ.update(own)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def perform(step: str, *, hands_on: bool = False) -> int:
    """Return the exit code. With `hands_on`, a SQL action may leave its lake attached for the next one."""
    # Process 1 ignores a signal that it has no handler for.
    signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
    plan = Plan.load()
    plan.hands_on = hands_on
    is_measured = step in ("main", "alone") and plan.kind != "warm"
    usage = partial(Meter().stop, is_client=plan.warm) if is_measured else None
    return reported(plan, partial(_run, step, plan), usage, is_last=step in ("main", "alone"))


def reported(
    plan: Plan, work: Callable[[Report], None], usage: Callable[[], Any] | None, *, is_last: bool
) -> int:
    """Do a step's work, write its report and return the exit code. Only an attempt's last step has tables."""
    report, code = Report(), 0
    try:
        work(report)
    except process.ProcessFailed as failure:
        report.error, code = redact(str(failure)), failure.code
    except RunnerError as error:
        report.error, code = redact(str(error)), 1
        print(f"headrace: {report.error}", file=sys.stderr)
    finally:
        report.usage = usage() if usage else None
    if code:  # what a failed action reports describes its failure, and is no data for those that follow
        report.output = redact(report.output)
    report.remark = redact(report.remark)
    if is_last and "tracking" in plan.request:
        _add_tables(plan, report)
    (handover.send_by_log if plan.request.get("kind") == "probe" else handover.send_report)(report)
    return code
