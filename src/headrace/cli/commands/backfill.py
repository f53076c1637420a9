"""Implements `headrace backfill`, which runs a task's past slots or its partitions."""

from __future__ import annotations

import json
import secrets
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING

import click
from pydantic.alias_generators import to_camel

from headrace.api.backfill import BackfillRequest
from headrace.api.base import Json
from headrace.api.invocation import Cause
from headrace.api.meta import BACKFILL_ANNOTATION
from headrace.api.problems import Invalid, parse
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask
from headrace.cli.client.lookup import invocations_named, require, server_for, state_of
from headrace.cli.client.polling import ticks
from headrace.cli.options import BadInput, connected
from headrace.core.schedules.schedule import Schedule
from headrace.core.tasks.backfill import begin, handled_id, needs_run, outcome, remaining
from headrace.core.tasks.following import schedule_of
from headrace.core.tasks.slot_outcomes import Record, Timeline, record_of
from headrace.kube.resources import TASKS

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.command()
@click.argument("task")
@click.option("--from", "start", metavar="TIME", help="A date in the schedule's zone, or an RFC 3339 time.")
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
@click.option("--dry-run", is_flag=True, help="Only print the slots that would run.")
@click.option("--wait", is_flag=True, help="Wait for its end, and exit with 1 unless all runs succeeded.")
@click.option("--cancel", is_flag=True, help="Cancel the backfill that is under way, with its runs.")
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
    current, now = await require(client, TASKS, task), datetime.now(UTC)
    fields = {to_camel(name): value for name, value in options.items()} | {"id": secrets.token_hex(4)}
    if partitions or "tables" in current["spec"]["triggerSpec"]:
        if start or end or dry_run:
            raise BadInput(
                "--from, --to and --dry-run are for a RECURRING task, and --partitions for ON_CHANGE"
            )
        await _follow(client, await _submit(client, current, _for_partitions(fields, partitions)), wait)
        return
    try:
        if not (schedule := schedule_of(parsed := parse(LakeTask, current))):
            raise BadInput(f"{task} has no valid schedule, and so no slots")
        bounds = {"from": _time(start, time.min, schedule), "to": _time(end, time.max, schedule) or now}
        request = parse(BackfillRequest, fields | (bounds if start else {}))
        if start:
            begin(request, schedule, now)
    except Invalid as error:
        raise BadInput("; ".join(f"--{it}" if it.field else str(it) for it in error.problems)) from None
    if dry_run:
        await _print_slots(client, parsed, schedule, request)
    else:
        await _follow(client, await _submit(client, current, request), wait)


def _for_partitions(fields: Json, partitions: str | None) -> BackfillRequest:
    try:
        return parse(BackfillRequest, fields | {"partitions": partitions})
    except Invalid as error:
        raise BadInput(f"--{error.problems[0]}") from None


def _time(text: str | None, of_day: time, schedule: Schedule) -> datetime | str | None:
    try:
        day = date.fromisoformat(text or "")
    except ValueError:
        return text
    return datetime.combine(day, of_day.replace(microsecond=0), schedule.zone)


async def _print_slots(client: Client, task: LakeTask, schedule: Schedule, request: BackfillRequest) -> None:
    name, slots = task.metadata.name, remaining(begin(request, schedule, datetime.now(UTC)), schedule)
    records = [
        record_of(
            parse(Cause, cause), datetime.fromisoformat(it["metadata"]["creationTimestamp"]), state_of(it)
        )
        for it in await invocations_named(client, f"task/{name}")
        if (cause := it["spec"].get("cause"))
    ]
    async for fields in server_for(client).slots(name, format_time(slots[0] - timedelta(days=1))):
        records.append(record := Record.from_json(fields))
        if record.slot >= slots[-1]:
            break
    timeline, own = Timeline(filter(None, records)), task.status.schedule
    chosen = [
        it for it in slots if needs_run(it, outcome(task, schedule, timeline, it), request.reprocess, own)
    ]
    for slot in chosen:
        click.echo(format_time(slot))
    click.echo(f"Would run {len(chosen)} of {len(slots)} slots", err=True)


async def _submit(client: Client, task: Json, request: BackfillRequest) -> Json:
    """Annotate the task with the request, and return the task once the operator has taken the request."""

    text = json.dumps(request.to_json())
    await client.patch(TASKS, task, {"metadata": {"annotations": {BACKFILL_ANNOTATION: text}}})
    async for _ in ticks("the request stands, but has not been taken yet"):
        task = await require(client, TASKS, task["metadata"]["name"])
        status = task.get("status", {})
        if handled_id(text) in status.get("handledRunRequests", []):
            break
        if task["metadata"].get("annotations", {}).get(BACKFILL_ANNOTATION) != text:
            raise click.ClickException("another request replaced this one before it was taken")
    for event in status["events"]:
        if event["status"] == "Refused" and request.id in event["message"]:
            raise click.ClickException(event["message"])
    return task


async def _follow(client: Client, task: Json, wait: bool) -> None:

    state, shown = task["status"]["backfill"], ""
    click.echo(identity := state["id"])
    async for _ in ticks():
        counts = ", ".join(f"{state[key]} {key}" for key in ("succeeded", "failed", "skipped"))
        line = (
            f"{state['state']}: {state['total']} {'slots' if 'to' in state else 'partitions'},"
            f" {counts}. {state.get('message', '')}"
        ).strip()
        if line != shown:
            click.echo(shown := line, err=True)
        if not wait or (state["state"] != "RUNNING" and not state["active"]):
            break
        state = (await require(client, TASKS, task["metadata"]["name"]))["status"]["backfill"]
        if state["id"] != identity:
            raise click.ClickException("it has ended, and another backfill has replaced its record")
    if wait and (state["failed"] or state["state"] != "DONE"):
        raise click.exceptions.Exit(1)
