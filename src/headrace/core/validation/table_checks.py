"""Checks the fields that concern tables' versions: an `ON_CHANGE` trigger, and `freshness`."""

import re
from collections.abc import Iterator

from headrace.api.problems import Problem
from headrace.api.runnable import Runnable
from headrace.api.scalars import parse_duration
from headrace.api.task import TaskSpec

_LONGEST_WINDOW_DAYS = 36_600
_PARTITION = re.compile(r"\$\{partition\}")
_OF_A_SLOT = re.compile(r"\$\{interval_start(_date)?\}")


def check_trigger(spec: TaskSpec) -> Iterator[Problem]:
    trigger, seen = spec.trigger_spec, set()
    if spec.workflow and (spec.freshness or spec.freshness_column):
        yield Problem("spec.freshness", "is about one table; put it on the action that writes that table")
    for index, entry in enumerate(trigger.tables or []):
        path = f"spec.triggerSpec.tables[{index}]"
        if (key := (entry.name.lower(), entry.connection)) in seen:
            yield Problem(f"{path}.name", f"{entry.name} is listed twice; remove one")
        seen.add(key)
        if (entry.window or entry.ignore_removals) and not trigger.each_partition:
            yield Problem(
                f"{path}.{'window' if entry.window else 'ignoreRemovals'}", "needs eachPartition: true"
            )
        if entry.window and parse_duration(entry.window).days > _LONGEST_WINDOW_DAYS:
            yield Problem(f"{path}.window", f"may be at most {_LONGEST_WINDOW_DAYS}d")
        if entry.poll_interval and parse_duration(entry.poll_interval).total_seconds() < 1:
            yield Problem(f"{path}.pollInterval", "must be at least 1s")
    if not trigger.tables:
        return
    args = (spec.workflow.args if spec.workflow else {}) | spec.execution_spec.args
    text = " ".join((*args, *args.values()))
    if trigger.each_partition and not _PARTITION.search(text):
        remedy = 'add one such as day: "${partition}"'
        yield Problem("spec.executionSpec.args", f"no argument tells a run its partition; {remedy}")
    if not trigger.each_partition and _PARTITION.search(text):
        yield Problem("spec.triggerSpec.eachPartition", "must be true, since an argument uses ${partition}")
    if found := _OF_A_SLOT.search(text):
        yield Problem("spec.executionSpec.args", f"an ON_CHANGE task has no intervals, and so no {found[0]}")
    if trigger.missed_runs:
        yield Problem("spec.triggerSpec.missedRuns", "an ON_CHANGE task misses no change; remove this")


def check_freshness(path: str, runnable: Runnable) -> Iterator[Problem]:
    if runnable.freshness_column and not runnable.freshness:
        yield Problem(f"{path}.freshnessColumn", "needs freshness")
    if not runnable.freshness:
        return
    sql = runnable.sql
    if sql and sql.type in ("VIEW", "ASSERTION", "QUERY"):
        yield Problem(f"{path}.freshness", f"a {sql.type} writes no rows; put this on the action that does")
    elif not runnable.lake_connection or runnable.maintenance or runnable.probe or runnable.rollback:
        remedy = (
            "name its table in writes" if runnable.container else "give it a connection, and a table to write"
        )
        yield Problem(f"{path}.freshness", f"the action has no table; {remedy}")
