"""Explains why a task or a pipeline is waiting or has failed, and what to do about it."""

from datetime import datetime

from headrace.api.base import Json
from headrace.api.invocation import InvocationState
from headrace.core.diagnosis import explain_tables
from headrace.core.diagnosis.explain_run import explain_run, held_part
from headrace.core.diagnosis.explanation import (
    NOTHING,
    Explanation,
    commands_for,
    operator_down,
    overdue,
    said,
    stall_of,
    unseen,
)
from headrace.core.reporting import amount
from headrace.core.views.snapshot import Snapshot, counted, span

__all__ = ["Explanation", "explain_pipeline", "explain_run", "explain_task"]


def explain_task(
    task: Json, run: Snapshot | None, now: datetime, *, outage: str | None = None, failed: Json | None = None
) -> Explanation:
    """Explain a task. `run` is the run that its queued slots wait for, or else its latest run.

    `failed` has the slots that no later run has mended, as the task's page lists them.
    """
    name, status, commands = task["metadata"]["name"], task.get("status", {}), commands_for(task)
    due = _time(status.get("nextRunTime"))
    if found := operator_down(task, outage) or unseen(task, now) or overdue(task, due, now) or stall_of(task):
        return found
    unfinished = run is not None and not run.status.state.finished
    if task["spec"]["triggerSpec"].get("disabled") and not unfinished:
        return said(f"{name} is disabled, so it starts no runs", "Set spec.triggerSpec.disabled to false")
    if found := _of_queue(task, run if unfinished else None, now) or explain_tables.of_backfill(task):
        return found
    if "changes" in status and not (
        run and run.status.state == InvocationState.FAILED and status["changes"].get("failed") == ["*"]
    ):
        return _with_staleness(task, explain_tables.of_changes(task, run if unfinished else None, now))
    if run and run.status.state != InvocationState.SUCCEEDED:
        return explain_run(run, now)
    latest = status.get("executionStatus", {}).get("latestJob")
    past = f"{name} has not run yet"
    if run or latest:
        past = f"The latest run of {name} {(run.status.state if run else latest['state']).lower()}"
    if failed:
        return _with_staleness(task, _of_failed_slots(task, past, failed))
    if (alert := status.get("alert")) and alert["kind"] == "Stale":
        return _with_staleness(task, said(past, NOTHING))
    if alert:
        remedy = (
            f"Compare its runs' times in {commands.headrace('list', name)} with its lateAfter and deadline"
        )
        return said(f"{past}, but it is {alert['kind'].lower()}: {alert['message']}", remedy)
    ahead = (
        f"the next is due in {span((due - now).total_seconds())}, at {status['nextRunTime']}" if due else ""
    )
    return said(
        f"{past}, and {ahead or 'no other is scheduled'}",
        f"{NOTHING}; {commands.headrace('run', name)} runs it now",
    )


def _of_failed_slots(task: Json, past: str, failed: Json) -> Explanation:
    commands, first, last = commands_for(task), failed["first"], failed["latest"][-1]
    when = f"at {first}" if failed["count"] == 1 else f"from {first} to {last['slot']}"
    again = commands.headrace(
        "backfill", task["metadata"]["name"], f"--from={first}", f"--to={last['slot']}", "--reprocess=failed"
    )
    looking = (
        f"Ask for the cause with {commands.headrace('why', last['run'])}" if last["run"] else "Mend the cause"
    )
    return said(
        f"{past}, but {amount(failed['count'], 'slot')} failed, {when}",
        f"{looking}, then run what failed with {again}",
    )


def _with_staleness(task: Json, found: Explanation) -> Explanation:
    alert = task["status"].get("alert", {})
    if alert.get("kind") != "Stale":
        return found
    sources = (
        "Look at its sources with"
        f" {commands_for(task).headrace('lineage', alert['message'].partition(' is stale')[0])}"
    )
    return said(
        f"{found.cause.rstrip('.')}, and {alert['message']}",
        sources if found.remedy.startswith(NOTHING) else found.remedy,
    )


def explain_pipeline(
    pipeline: Json, run: Snapshot | None, now: datetime, *, outage: str | None = None
) -> Explanation:
    """Explain a pipeline. `run` is its latest run."""
    name, status, commands = pipeline["metadata"]["name"], pipeline.get("status", {}), commands_for(pipeline)
    counts, reprocess = status.get("counts", {}), commands.headrace("reprocess", name)
    if found := operator_down(pipeline, outage) or unseen(pipeline, now) or stall_of(pipeline):
        return found
    if pipeline["spec"].get("disabled"):
        remedy = f"Set spec.disabled to false, then queue the files that came meanwhile with {reprocess}"
        return said(f"{name} is disabled, so it starts no runs", remedy)
    if status.get("state") == "STARTING":
        return said(f"{name} is listing its sources for the first time", "Wait for the listing to end")
    is_gone = counts.get("deleted") and run and status.get("latestFailure") != run.name
    if run and ((run.status.state == InvocationState.FAILED and not is_gone) or held_part(run)):
        return explain_run(run, now)
    if status.get("backlog"):
        return _of_backlog(pipeline)
    if run and not run.status.state.finished:
        return explain_run(run, now)
    if counts.get("failed"):
        return said(
            f"{name} is idle, and {amount(counts['failed'], 'file')} failed earlier",
            f"Find the runs with {commands.headrace('list', name, '--all')}, and queue the files again with "
            + commands.headrace("reprocess", name, "--failed"),
        )
    if counts.get("unprocessed"):
        left = amount(counts["unprocessed"], "file")
        return said(f"{name} left out {left} from before it was active", f"Queue them with {reprocess}")
    if counts.get("withheld"):
        left = amount(counts["withheld"], "file")
        return said(f"{name} left out {left} that a failed or cancelled run wrote", "Retry that run")
    if counts.keys() == {"unmatched"}:
        return said(
            f"{name} has seen {amount(counts['unmatched'], 'file')}, and its triggerCondition matched none",
            f"See how each rule judges an inputFile with {commands.headrace('match', name, 'FILE')}",
        )
    return said(f"{name} is waiting for a new file" + (f" ({counted(counts)})" if counts else ""), NOTHING)


def _of_queue(task: Json, active: Snapshot | None, now: datetime) -> Explanation | None:
    name, status, commands = task["metadata"]["name"], task.get("status", {}), commands_for(task)
    trigger, queued = task["spec"]["triggerSpec"], status.get("schedule", {}).get("queued", [])
    if not queued:
        return None
    head = f"{name} has {amount(len(queued), 'slot')} queued since {queued[0]}"
    if active and trigger.get("overlap") != "ALLOW":
        ahead = explain_run(active, now)
        remedy = (
            f"Wait for that run, stop it with {commands.headrace('cancel', active.name)}, or change overlap"
        )
        return said(
            f"{head} behind an earlier run: {ahead.cause}", ahead.remedy if held_part(active) else remedy
        )
    if waiting := status.get("waiting"):
        upstream = [it["task"] for it in trigger.get("after", [])]
        named = status.get("awaitedTask") or (upstream[0] if len(upstream) == 1 else "TASK")
        return said(f"{head}: {waiting}", f"Ask about that task with {commands.headrace('why', named)}")
    return None


def _of_backlog(pipeline: Json) -> Explanation:
    status, limit = pipeline["status"], pipeline["spec"].get("maxSlotLimit")
    head = f"{pipeline['metadata']['name']} has a backlog of {amount(status['backlog'], 'file')}"
    running = status.get("counts", {}).get("running", 0)
    if limit and running >= limit:
        return said(f"{head}, since it is at its maxSlotLimit of {limit}", "Wait, or raise spec.maxSlotLimit")
    return said(
        f"{head}, and {running:,} running",
        "Wait for a file's earlier version and the run that writes it or, if it lacks a slot, raise "
        "spec.priority or the chart's caps.maxPipelineRuns",
    )


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
