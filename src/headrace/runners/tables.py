"""Running a SQL action, a data preparation or dbt, and reporting its result."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from typing import Any

from headrace.pod import table_notes
from headrace.pod.collector import collect_seldom
from headrace.pod.plan import INPUT, INPUT_FILE, LIBRARIES, OUTPUT, SCRATCH, Plan, RunnerError
from headrace.pod.redaction import redact
from headrace.runners import dbt, handover, output, process, spark
from headrace.runners.report import Report
from headrace.sql.connection import engine_of, mounted
from headrace.sql.model import DIALECTS, Result, SqlFailed

_DRIVERS_REPORT = SCRATCH / "table-report.json"


def _variables(plan: Plan) -> dict[str, Any]:
    given = INPUT / INPUT_FILE
    return {**plan.variables, **(json.loads(given.read_bytes()) if given.exists() else {})}


def load_engine() -> str:
    """Load DuckDB before an action needs it. Return the engine's name, or nothing if it is not DuckDB's."""
    name = engine_of(mounted())
    if DIALECTS[name] != "duckdb":
        return ""
    collect_seldom()
    if name == "ducklake":
        do_without_pandas()
        from headrace.sql.engines.ducklake.engine import DuckLake

        DuckLake.load_ahead()
    else:
        from headrace.sql.engines.iceberg.engine import Iceberg

        Iceberg.load_ahead()
    return name


def do_without_pandas() -> None:
    """DuckDB would import pandas, which is slow, only to see that no argument is a data frame.

    This is only for DuckLake. Iceberg needs pyarrow.dataset, which cannot be imported afterwards.
    """
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]


def run_sql(plan: Plan, report: Report) -> None:
    sys.path.append(str(LIBRARIES))
    if engine_of(connection := mounted()) == "ducklake":
        do_without_pandas()
    if engine_of(connection) != "spark" or plan.request["kind"] in ("maintenance", "probe", "rollback"):
        _perform(plan, report)
    elif not plan.executor_pod:
        report.needs = "spark"  # the operator cannot read the Secret, so this is how it learns
        raise RunnerError("The connection is Spark's")
    else:
        in_driver(lambda: process.run(spark.driver_command(plan)))


def in_driver(start: Callable[[], None]) -> None:
    """`start` runs `in_spark_driver` in another process. If that fails, raise with the cause that it gave."""
    try:
        start()
    except process.ProcessFailed as failure:
        cause = _DRIVERS_REPORT.read_text("utf-8") if _DRIVERS_REPORT.exists() else str(failure)
        raise process.ProcessFailed(cause, failure.code) from None


def in_spark_driver() -> None:
    sys.path.append(str(LIBRARIES))
    try:
        _perform(Plan.load(), Report())
    except RunnerError as error:
        _DRIVERS_REPORT.write_text(str(error), "utf-8", errors="replace")
        sys.exit(1)


def _perform(plan: Plan, report: Report) -> None:
    from headrace.runners import run_file
    from headrace.sql.run import run, uses_file

    collect_seldom()
    connection, variables = mounted(), _variables(plan)
    if (
        "inputFile" in plan.context
        and "file" not in map(str.lower, variables)
        and uses_file(plan.request, connection)
    ):
        variables["file"] = str(run_file.fetch(plan.context["inputFile"]))
    record(lambda: run(plan.request | {"variables": variables}, connection, hands_on=plan.hands_on), report)


def record(action: Callable[[], Result], report: Report) -> None:
    """Put an action's result in its log, its report and its output, as far as it got."""
    result = Result()
    try:
        result = action()
    except SqlFailed as failure:
        result = failure.result
        raise
    finally:
        print(redact(result.script), flush=True)
        table_notes.note(result.tables)
        report.job_id, report.output = result.job_id, _inline(result.output)
    OUTPUT.write_bytes(output.encode(result.output))


def run_dbt(plan: Plan, report: Report) -> None:
    try:
        results = dbt.run(plan.request["body"], _variables(plan), plan.request["full_refresh"])
    except dbt.DbtFailed as failure:
        _report_models(failure.output, report, room=output.MAX_INLINE_BYTES // 2)
        raise
    _report_models(results, report, room=output.MAX_INLINE_BYTES)


def _report_models(results: dict[str, Any], report: Report, room: int) -> None:
    """Status gets as many as fit, failures first. Storage, if the namespace has it, gets all."""
    results = redact(results)  # they hold dbt's messages, and none of the user's data
    shown = dict(results, results=results["results"][:100])
    while shown["results"] and len(output.encode(shown)) > room:
        shown["results"].pop()
    report.output = shown
    if shown != results and os.environ.get("HEADRACE_OUTPUT_URI"):
        try:
            handover.keep_output(output.encode(results), report)
        except RunnerError as error:
            report.remark = str(error)


def _inline(value: dict[str, Any]) -> dict[str, Any] | None:
    return value if value and len(output.encode(value)) <= output.MAX_INLINE_BYTES // 2 else None
