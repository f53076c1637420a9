"""Explains what an `ON_CHANGE` task, one of its partitions, a backfill or a table is waiting for."""

from datetime import datetime

from headrace.api.base import Json
from headrace.api.changes import WHOLE, ChangesStatus
from headrace.api.problems import parse
from headrace.core.diagnosis.explain_run import explain_run
from headrace.core.diagnosis.explanation import NOTHING, Explanation, commands_for, said, stall_of
from headrace.core.diagnosis.remedies import Commands
from headrace.core.reporting import amount, last_three
from headrace.core.tables.writers import actions_of
from headrace.core.tasks.changes.backlog import failed_partitions
from headrace.core.tasks.changes.deciding import AT_THE_CAP
from headrace.core.views.snapshot import Snapshot
from headrace.sql import ranges


def _listed(entries: list[str]) -> str:
    return f"{amount(ranges.count(entries), 'partition')} ({last_three(entries)})"


def _held(task: Json, state: ChangesStatus) -> Explanation | None:
    if not state.message:
        return None
    commands, remedy = commands_for(task), "It goes on by itself"
    if state.absent:
        remedy = (
            f"Run what writes {state.absent[0]}, and check its name and connection;"
            " for an outside writer, set pollInterval"
        )
    elif state.message == AT_THE_CAP:
        remedy = (
            f"Wait for the namespace's other runs, which {commands.headrace('list')} shows, or raise that cap"
        )
    return said(f"{task['metadata']['name']} starts nothing: {state.message}", remedy)


def of_changes(task: Json, active: Snapshot | None, now: datetime) -> Explanation:
    """Explain an `ON_CHANGE` task that is not stalled. `active` is its oldest unfinished run."""
    name, commands = task["metadata"]["name"], commands_for(task)
    state = parse(ChangesStatus, task["status"].get("changes", {}))
    if active:
        ahead = explain_run(active, now)
        queued = "a later change" if state.queued == [WHOLE] else _listed(state.queued)
        return said(f"{name} has {queued} queued, and {ahead.cause}", ahead.remedy) if state.queued else ahead
    if held := _held(task, state):
        return held
    if state.failed == [WHOLE]:
        return said(
            f"The last run of {name} failed",
            f"The next change runs it, as does {commands.headrace('run', name)}",
        )
    if failed := ranges.pack(failed_partitions(state)):
        last = max(ranges.unpack(failed), key=ranges.order)
        again = commands.headrace("backfill", name, "--partitions", failed[-1].removeprefix("="))
        return said(
            f"{name} has {_listed(failed)} that failed",
            f"See why with {commands.headrace('why', name, last)}, then run {again}",
        )
    if state.stopped:
        again = commands.headrace("backfill", name, "--partitions", state.stopped[-1].removeprefix("="))
        return said(f"{name} has {_listed(state.stopped)} that stopped with a backfill", f"Run {again}")
    if waiting := next(iter(state.waiting), None):
        cause = (
            f"{name} has {waiting.count:,} waiting, as {waiting.table} lacks them:"
            f" {', '.join(waiting.partitions[-3:])}"
        )
        return said(cause, _for_lacking(commands, waiting.table))
    if outdated := [it for group in state.outdated for it in group.partitions]:
        remedy = (
            f"Rebuild them with {commands.headrace('backfill', name, '--partitions', 'FIRST..LAST')},"
            " or remove onDefinitionChange"
        )
        return said(f"{name} keeps {_listed(outdated)} that an earlier definition wrote", remedy)
    tables = task["spec"]["triggerSpec"]["tables"]
    unpolled = "; it sees a writer outside the namespace only with pollInterval" * any(
        "pollInterval" not in it for it in tables
    )
    return said(
        f"{name} has covered every change to {', '.join(it['name'] for it in tables)}", NOTHING + unpolled
    )


def _for_lacking(commands: Commands, table: str) -> str:
    return (
        f"Ask about that table with {commands.headrace('why', f'table/{table}')},"
        " or give its entry optional: true"
    )


def is_partition(owner: Json, word: str) -> bool:
    """Return whether a word after an owner's name is a partition, and not one of its actions."""
    targets = actions_of(owner) or {}
    is_action = any(word == it or it.endswith(f".{word}") for it in targets)
    return bool(owner["spec"].get("triggerSpec", {}).get("eachPartition")) and not is_action


def explain_partition(task: Json, partition: str, run: Snapshot | None, now: datetime) -> Explanation:
    """`run` is the partition's latest, if the cluster still has it."""
    name, commands = task["metadata"]["name"], commands_for(task)
    state, head = (
        parse(ChangesStatus, task.get("status", {}).get("changes", {})),
        f"The partition {partition} of {name}",
    )
    again = commands.headrace("backfill", name, "--partitions", partition)
    if run and not run.status.state.finished:
        return explain_run(run, now)
    if partition in ranges.unpack(state.queued):
        return (
            stall_of(task)
            or _held(task, state)
            or said(f"{head} is queued", "Wait, or raise triggerSpec.maxParallel")
        )
    if partition in ranges.unpack(state.failed):
        ended = "failed" if partition in failed_partitions(state) else "was stopped"
        return (
            explain_run(run, now)
            if run
            else said(f"{head} {ended} in a run that has been pruned", f"Run it again with {again}")
        )
    if waiting := next((it for it in state.waiting if partition in ranges.unpack(it.partitions)), None):
        return said(
            f"{head} waits for {waiting.table}, which does not have it", _for_lacking(commands, waiting.table)
        )
    if any(partition in ranges.unpack(it.partitions) for it in state.outdated):
        return said(
            f"{head} is outdated, since an earlier definition wrote it", f"Rebuild it now with {again}"
        )
    if run:
        return said(f"{head} is up to date, by {run.name}", NOTHING)
    tables = " and ".join(commands.headrace("tables", it.name) for it in state.cursors[:3])
    return said(
        f"{head} is up to date, unless one of its tables lacks it", f"See their partitions with {tables}"
    )


def of_backfill(task: Json) -> Explanation | None:
    """Explain a backfill that is under way, and has no run."""
    backfill, commands = task.get("status", {}).get("backfill", {}), commands_for(task)
    if backfill.get("state") != "RUNNING" or not backfill.get("message"):
        return None
    name, after = task["metadata"]["name"], task["spec"]["triggerSpec"].get("after", [])
    awaited = next((it["task"] for it in after if f" {it['task']}:" in backfill["message"]), None)
    remedy = f"Backfill {awaited} for the same slots" if awaited else "Mend that"
    return said(
        f"The backfill {backfill['id']} of {name} is blocked: {backfill['message']}",
        f"{remedy}, or stop it with {commands.headrace('backfill', name, '--cancel')}",
    )


def explain_table(table: Json, namespace: str, of_writer: Explanation | None) -> Explanation:
    """`table` is as `headrace tables` has it, and `of_writer` explains its task or pipeline."""
    freshness, commands = table.get("freshness", {}), Commands(namespace)
    head = (
        freshness.get("message")
        or f"{table['name']} last changed at {table.get('lastChange', 'an unknown time')}"
    )
    if not of_writer:
        remedy = f"See other writers' versions with {commands.headrace('tables', table['name'], '--refresh')}"
        return said(f"{head}, and no task or pipeline writes it", remedy)
    is_idle = freshness.get("isStale") and of_writer.remedy.startswith(NOTHING)
    remedy = (
        f"Look at its sources with {commands.headrace('lineage', table['name'])}"
        if is_idle
        else of_writer.remedy
    )
    return said(f"{head}. {of_writer.cause}", remedy)
