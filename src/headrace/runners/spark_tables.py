"""Learns which Iceberg tables a Spark application reads and writes.

Iceberg reports each scan and each commit to a listener, which by default writes to the driver's log. Those
lines are sent to a file of their own, whatever level the program gives its log.
"""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from headrace.pod import table_notes
from headrace.pod.plan import SCRATCH, Plan
from headrace.sql import connection

REPORTS = SCRATCH / "iceberg-reports.log"
_SETTINGS = f"""\
appender.headrace.type = File
appender.headrace.name = headrace
appender.headrace.fileName = {REPORTS}
appender.headrace.layout.type = PatternLayout
appender.headrace.layout.pattern = [%t] %.-700m%n
logger.headrace.name = org.apache.iceberg.metrics.LoggingMetricsReporter
logger.headrace.level = info
logger.headrace.additivity = false
logger.headrace.appenderRef.file.ref = headrace
logger.operations.name = org.apache.spark.sql.connect.service.SparkConnectExecutionManager
logger.operations.level = info
logger.operations.additivity = false
logger.operations.appenderRef.file.ref = headrace
"""
_SPARKS_OWN = "classpath:org/apache/spark/log4j2-defaults.properties"
_REPORT = re.compile(r"(Scan|Commit)Report\{tableName=([^.]+)\.(.+?), snapshotId=(-?\d+)")


def is_tracked(plan: Plan) -> bool:
    return "tracking" in plan.request and connection.is_rest(connection.mounted())


def listen(plan: Plan) -> None:
    """Prepare the driver's environment."""
    if not (is_tracked(plan) or (plan.kind == "warm" and connection.is_rest(connection.mounted()))):
        return
    (settings := SCRATCH / "log4j2.properties").write_text(_SETTINGS)
    env = os.environ
    own = Path(env.get("SPARK_CONF_DIR") or f"{env['SPARK_HOME']}/conf", "log4j2.properties")
    first = env.get("LOG4J_CONFIGURATION_FILE") or (own if own.exists() else _SPARKS_OWN)
    env["LOG4J_CONFIGURATION_FILE"] = f"{str(first).removesuffix(f',{settings}')},{settings}"


def commit_properties(plan: Plan) -> dict[str, str]:
    """Return the properties that name the run in each commit."""
    if not is_tracked(plan):
        return {}
    return {"spark.sql.iceberg.snapshot-property.headrace-by": json.dumps(plan.request["tracking"]["by"])}


def note(plan: Plan) -> None:
    """Note the tables that the reports name. A probe then asks the catalog what the commits changed."""
    if not is_tracked(plan):
        return
    keys = connection.mounted()
    catalog, named = connection.setting(keys, "catalog", connection.SPARK_CATALOG), set()
    reads: dict[str, str] = {}
    if REPORTS.exists():
        with REPORTS.open(encoding="utf-8", errors="replace") as lines:
            for found in filter(None, map(_REPORT.search, lines)):
                if found[2] == catalog and found[1] == "Commit":
                    named.add(found[3].lower())
                elif found[2] == catalog:
                    reads.setdefault(found[3].lower(), found[4])
    table_notes.note(
        {
            "lake": connection.iceberg_lake(keys),
            "reads": [{"name": name, "version": version} for name, version in reads.items()],
            "named": sorted(it for it in named if not it.endswith(".headrace_journal")),
            "doubt": "it runs on Spark",
            "incomplete": plan.kind != "notebook" and not REPORTS.exists(),
        }
    )
