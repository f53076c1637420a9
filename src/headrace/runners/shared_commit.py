"""Runs several SQL attempts in one commit, and makes each one's own log and report."""

from __future__ import annotations

import base64
import io
import json
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from headrace.pod.plan import INPUT_FILE, OUTPUT, PLAN_FILE, TABLE_NOTES, TERMINATION_LOG, Plan
from headrace.runners import handover, steps, tables
from headrace.runners.metering.meter import Meter
from headrace.runners.report import Report
from headrace.sql.connection import mounted
from headrace.sql.run import judged
from headrace.sql.together import Committed, run_together


def perform(configurations: list[dict[str, Any]], watch: Callable[[int | None], None]) -> dict[int, Any]:
    """Return the log, exit code and termination message of each item that was committed, by its index."""
    plans = [Plan.parse(base64.b64decode(it["files"][PLAN_FILE])) for it in configurations]
    requests = [
        plan.request | {"variables": plan.variables | _input(it)}
        for plan, it in zip(plans, configurations, strict=True)
    ]
    meter, endings = Meter(), {}
    results = run_together(requests, mounted(), watch)
    usage = meter.stop(shared_by=len(results))
    for index, committed in results.items():
        with steps.variables(configurations[index]["env"]):
            endings[index] = _ending(plans[index], committed, usage)
    return endings


def _input(configuration: dict[str, Any]) -> dict[str, Any]:
    given = configuration["files"].get(INPUT_FILE)
    return dict(json.loads(base64.b64decode(given))) if given else {}


def _ending(plan: Plan, committed: Committed, usage: dict[str, Any] | None) -> dict[str, Any]:
    def hand_over(report: Report) -> None:
        tables.record(lambda: judged(plan.request, committed.result), report)
        handover.collect_output(report)

    for file in (OUTPUT, TABLE_NOTES, TERMINATION_LOG):
        file.unlink(missing_ok=True)
    with redirect_stdout(log := io.StringIO()), redirect_stderr(log):
        code = steps.reported(plan, hand_over, lambda: usage, is_last=True)
    return {
        "log": committed.log + log.getvalue(),
        "code": code,
        "message": TERMINATION_LOG.read_text("utf-8"),
    }
