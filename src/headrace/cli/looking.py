"""Looking at runs."""

from __future__ import annotations

import asyncio
import sys
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.problems import Invalid, parse
from headrace.cli.documents import as_list, print_objects
from headrace.cli.lookup import invocations_named, oldest_first, require, state_of
from headrace.cli.options import BadInput, connected, output_option
from headrace.core import attempts, names
from headrace.core.invocation import action_statuses
from headrace.kube.resources import INVOCATIONS, PODS

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.command("list")
@click.argument("task", required=False)
@output_option()
@connected
async def list_(client: Client, task: str | None, output: str | None) -> None:
    """List the invocations of the namespace, or of one task, oldest first."""
    if task:
        invocations = await invocations_named(client, task)
    else:
        invocations = oldest_first(await client.list(INVOCATIONS, client.namespace))
    if output:
        print_objects([as_list(invocations)], output)
        return
    rows = [("NAME", "STATE", "CREATED", "MESSAGE"), *map(_row, invocations)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _row(invocation: Json) -> tuple[str, str, str, str]:
    metadata, message = invocation["metadata"], invocation.get("status", {}).get("message", "")
    printable = "".join(character if character.isprintable() else " " for character in message[:120])
    return metadata["name"], state_of(invocation), metadata["creationTimestamp"], printable


@click.command()
@click.argument("name")
@click.argument("action", required=False)
@click.option("-f", "--follow", is_flag=True, help="Wait for the attempt to start, and print until it ends.")
@click.option("--attempt", type=click.IntRange(min=1), help="Which attempt, from 1. Default: the latest.")
@connected
async def logs(client: Client, name: str, action: str | None, follow: bool, attempt: int | None) -> None:
    """Print the log of an invocation, or of a task's latest run."""
    if not (invocations := await invocations_named(client, name)):
        raise click.ClickException(f"{name} has no runs")
    current = invocations[-1]
    while True:
        try:
            invocation = parse(WorkflowInvocation, current)
        except Invalid as error:
            raise click.ClickException(f"it never ran: {error}") from None
        pod = await _pod(client, invocation, action, attempt)
        if pod and (container := _started_container(pod)):
            break
        status = invocation.status
        if status.state.finished or not follow:
            why = "its pod is gone or never started" if status.state.finished else "it has not started"
            raise click.ClickException(": ".join(filter(None, [f"no log, since {why}", status.message])))
        await asyncio.sleep(0.5)
        current = await require(client, INVOCATIONS, invocation.metadata.name)
    path = PODS.path(client.namespace, pod["metadata"]["name"], "log")
    async for chunk in client.stream(path, container=container, follow="true" if follow else ""):
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()


async def _pod(
    client: Client, invocation: WorkflowInvocation, action: str | None, attempt: int | None
) -> Json | None:
    statuses = action_statuses(invocation)
    status = next((it for it in statuses if action in (None, it.target.name, str(it.target))), None)
    if status is None:
        raise BadInput(
            f"there is no action {action}; there is {', '.join(str(it.target) for it in statuses)}"
        )
    if attempt and attempt > status.attempt_number:
        raise BadInput(f"--attempt: the latest is {status.attempt_number}")
    job = names.job_name(invocation, status.target, attempt) if attempt else status.job_id
    pods = (
        await client.list(PODS, client.namespace, labelSelector=f"batch.kubernetes.io/job-name={job}")
        if job
        else []
    )
    return pods[-1] if pods else None


def _started_container(pod: Json) -> str | None:
    """The main container or, if staging files failed, the one that tried."""
    if attempts.main_state(pod).keys() & {"running", "terminated"}:
        return attempts.MAIN
    staging = pod["status"].get("initContainerStatuses", [])
    return next((it["name"] for it in staging if it["state"].get("terminated", {}).get("exitCode")), None)
