"""Implements `headrace backfill`, which runs a task's past slots or its partitions."""

from __future__ import annotations

import json
import secrets
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import click
from pydantic.alias_generators import to_camel

from headrace.api.backfill import BackfillRequest, BackfillStatus
from headrace.api.problems import Invalid, parse
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask
from headrace.cli.client.lookup import invocations_named, require, server_for
from headrace.cli.client.polling import ticks
from headrace.cli.options import BadInput, connected
from headrace.core.tasks import previews, requests
from headrace.core.tasks.slot_outcomes import Record
from headrace.kube.namespace import VIEWER
from headrace.kube.resources import TASKS
from headrace.sql import ranges

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.command()
@click.argument("task")
@click.option(
    "--from", "start", metavar="TIME", help="A date or a time in the schedule's zone, or an RFC 3339 time."
)
@click.option(
    "--to", "end", metavar="TIME", help="The same. It is included, and a date to its end. Default: now."
)
@click.option("--partitions", metavar="FIRST..LAST", help="For a task with eachPartition: these run again.")
@click.option(
    "--max-parallel", type=click.IntRange(1, 100), default=1, show_default=True, help="Runs at once."
)
@click.option(
    "--reprocess",
    type=click.Choice(["none", "failed", "all"]),
    default="none",
    show_default=True,
    help="Which slots that have a run get another.",
)
@click.option("--dry-run", is_flag=True, help="Only print the slots or partitions that would run.")
@click.option("--wait", is_flag=True, help="Wait for its end, and exit with 1 unless all runs succeeded.")
@click.option("--cancel", is_flag=True, help="Stop the backfill that is under way, and cancel its runs.")
@click.option("--id", metavar="ID", help="Name the request. The same id again starts no second backfill.")
@connected
async def backfill(
    client: Client,
    task: str,
    start: str | None,
    end: str | None,
    partitions: str | None,
    dry_run: bool,
    wait: bool,
    **options: object,
) -> None:
    """Run a task's past slots, or its partitions. The operator does it, so this command need not stay."""
    if sum(map(bool, (start, partitions, options["cancel"]))) != 1 or (dry_run and options["cancel"]):
        raise BadInput("give --from or --partitions, or else only --cancel")
    try:
        found = parse(LakeTask, await require(client, TASKS, task))
    except Invalid as error:
        raise BadInput(str(error)) from None
    fields = {to_camel(name): value for name, value in options.items()}
    fields |= {"id": fields["id"] or secrets.token_hex(4), "from": start, "to": end, "partitions": partitions}
    try:
        request = requests.read_backfill(found, fields, datetime.now(UTC))
    except Invalid as error:
        raise BadInput("; ".join(f"--{it}" if it.field else str(it) for it in error.problems)) from None
    if dry_run:
        await (_print_partitions if partitions else _print_slots)(client, found, request)
        if why := requests.backfill_hindrance(found):
            click.echo(f"warning: nothing would run now, as {why}", err=True)
    else:
        await _follow(client, await _submit(client, found, request), request, wait)


async def _print_slots(client: Client, task: LakeTask, request: BackfillRequest) -> None:
    name, slots, stored = task.metadata.name, previews.slots_in(task, request, datetime.now(UTC)), []
    invocations = await invocations_named(client, f"task/{name}")
    async for fields in server_for(client).slots(name, format_time(slots[0] - timedelta(days=1))):
        stored.append(record := Record.from_json(fields))
        if record.slot >= slots[-1]:
            break
    chosen = [it.slot for it in previews.choose_slots(task, request, slots, stored, invocations) if it.runs]
    for slot in chosen:
        click.echo(format_time(slot))
    click.echo(f"Would run {len(chosen)} of {len(slots)} slots", err=True)


async def _print_partitions(client: Client, task: LakeTask, request: BackfillRequest) -> None:
    path = f"{server_for(client).ui_root}/tasks/{task.metadata.name}/backfill-preview"
    query = {"partitions": request.partitions or "", "reprocess": request.reprocess}
    preview = json.loads(await server_for(client).call(path, VIEWER, query))
    for partition in sorted(ranges.unpack(preview["partitions"]), key=ranges.order):
        click.echo(partition)
    click.echo(f"Would run {preview['count']} of {preview['total']} partitions", err=True)


async def _submit(client: Client, task: LakeTask, request: BackfillRequest) -> LakeTask:
    """Make the request, and return the task once the operator has taken it."""
    from headrace.kube.task_requests import EARLIER_WAITS, submit, taken

    try:
        task = await submit(client, task, request, ticks(EARLIER_WAITS))
        return await taken(client, task, request, ticks("the request stands, but has not been taken yet"))
    except requests.Hindered as error:
        raise click.ClickException(str(error)) from None


def _progress(state: BackfillStatus) -> str:
    counts = f"{state.succeeded} succeeded, {state.failed} failed, {state.skipped} skipped"
    word: str = state.state
    if word == "CANCELLED":
        word, counts = "STOPPING" if state.active else "STOPPED", f"{counts}, {state.stopped} stopped"
    unit = "slots" if state.to else "partitions"
    return f"{word}: {state.total} {unit}, {counts}. {state.message or ''}".strip()


async def _follow(client: Client, task: LakeTask, request: BackfillRequest, wait: bool) -> None:
    state, shown = task.status.backfill, ""
    if request.cancel and not (state and state.state == "CANCELLED"):
        click.echo("No backfill is under way now", err=True)
        return
    click.echo(identity := state.id if state and request.cancel else request.id)
    async for _ in ticks():
        if not state or state.id != identity:
            raise click.ClickException("it has ended, and another backfill has replaced its record")
        if (line := _progress(state)) != shown:
            click.echo(shown := line, err=True)
        if not wait:
            return
        if state.state != "RUNNING" and not state.active:
            raise click.exceptions.Exit(int(bool(state.failed) or state.state != "DONE"))
        state = parse(
            BackfillStatus, (await require(client, TASKS, task.metadata.name))["status"]["backfill"]
        )
