"""Runs one attempt on the Spark application in its worker's pod."""

from __future__ import annotations

import importlib
import json
import os
import re
from functools import partial

from headrace.pod import host_link, table_notes
from headrace.pod.plan import INPUT, INPUT_FILE, OUTPUT, Plan, RunnerError
from headrace.runners import notebook, process, spark, spark_tables, sql_script, tables
from headrace.runners.report import Report
from headrace.sql import connection

_LACKS = re.compile(
    r"JVM_ATTRIBUTE_NOT_SUPPORTED|NOT_IMPLEMENTED|CONTEXT_UNAVAILABLE_FOR_REMOTE_CLIENT|NeedsOwnApplication"
    r"|CANNOT_CONFIGURE_SPARK_CONNECT|SESSION_OR_CONTEXT_NOT_EXISTS|CANNOT_MODIFY_(STATIC_)?CONFIG"
    r"|SparkContext|Spark Connect"
)
_ADDS_CODE = re.compile(r"(jars?|files?|archives?|immediate)\b", re.IGNORECASE)  # as in ADD JAR
_START_OF_NOTEBOOK = '__import__("headrace.runners.warm.program", fromlist=["_"]).adapt_sessions()\n'


def run(plan: Plan, report: Report) -> None:
    env = os.environ
    # Each worker in the pod has folders of its own.
    env["HEADRACE_OUTPUT"] = str(OUTPUT)
    env |= {"HEADRACE_INPUT": str(INPUT / INPUT_FILE)} if "HEADRACE_INPUT" in env else {}
    _require_client(plan)
    spark.catalog_is_usable(plan)
    settings = {"spark.scheduler.pool": env["HEADRACE_POD"], **spark_tables.commit_properties(plan)}
    settings["spark.sql.artifact.isolation.enabled"] = str(_may_bring_code(plan)).lower()
    host = host_link.current = host_link.HostLink(env[host_link.ADDRESS_VARIABLE])
    report.job_id = host.call("begin", user=env["HEADRACE_JOB"], settings=settings)["application"]
    print(f"headrace: running on the warm application {report.job_id}", flush=True)
    try:
        with spark.explaining(plan):
            _run_program(plan, report, host)
    except process.ProcessFailed as failure:
        if plan.kind != "table" and _LACKS.search(str(failure)):
            raise process.ProcessFailed(_with_remedy(str(failure), plan), failure.code) from None
        raise
    finally:
        ending = host.call("end")
        spark_tables.REPORTS.write_text("\n".join(ending["reports"]), "utf-8")
        if ending["incomplete"] and spark_tables.is_tracked(plan):
            table_notes.note({"lake": connection.iceberg_lake(connection.mounted()), "incomplete": True})


def _may_bring_code(plan: Plan) -> bool:
    """Return whether it needs a folder and a class loader of its own on each executor.

    Spark keeps compiled queries by class loader, so SQL that adds no code is quicker without them.
    """
    if plan.kind == "sql":
        return bool(_ADDS_CODE.search(sql_script.text_of(plan)))
    return plan.kind != "table" or bool(_ADDS_CODE.search(json.dumps(plan.request["body"])))


def _run_program(plan: Plan, report: Report, host: host_link.HostLink) -> None:
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    if plan.kind == "table":
        tables.in_driver(partial(process.fork, tables.in_spark_driver))
    elif plan.kind == "sql":
        process.fork(importlib.import_module("headrace.runners.sql_driver").main)
    else:
        os.environ["SPARK_REMOTE"] = host.call("open")["remote"]
        if plan.kind == "notebook":
            notebook.run(plan, report, _START_OF_NOTEBOOK)
        else:
            process.fork(partial(importlib.import_module("headrace.runners.warm.program").run, plan))


def _require_client(plan: Plan) -> None:
    if unfit := spark.build().why_not_warm():
        raise RunnerError(_with_remedy(unfit, plan))
    try:
        importlib.import_module("pyspark.sql.connect.session")
    except ImportError as error:
        lack = f"the image lacks a package for Spark Connect; add pyspark[connect] to it ({error})"
        raise RunnerError(_with_remedy(lack, plan)) from None


def _with_remedy(cause: str, plan: Plan) -> str:
    field = {"notebook": "set notebook.warm: false", "table": "remove keepWarm"}
    return (
        f"{cause.rstrip('. ')}. Under keepWarm it runs through Spark Connect;"
        f" {field.get(plan.kind, 'set spark.warm: false')} to give it an application of its own"
    )
