"""Requests, cancels and retries runs in the cluster."""

from __future__ import annotations

import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.invocation import InvocationSpec
from headrace.api.meta import CANCEL_ANNOTATION, Metadata
from headrace.api.problems import Invalid, parse
from headrace.api.task import LakeTask
from headrace.cli.client.lookup import (
    invocations_named,
    is_finished,
    latest_named,
    require,
    server_for,
)
from headrace.cli.client.polling import ticks
from headrace.cli.commands.completion import any_names
from headrace.cli.documents import print_objects
from headrace.cli.follow.ending import exit_with_result
from headrace.cli.follow.waiting import wait_for
from headrace.cli.options import BadInput, connected, output_option, wait_options
from headrace.cli.terminal import note, print_table
from headrace.core import names
from headrace.core.graphs.targets import UnknownTarget
from headrace.core.invocations.cancelling import why_not_cancel
from headrace.core.tasks import retries
from headrace.core.tasks.new_runs import (
    id_of_request,
    invocation_for,
    read_request,
    requested_cause,
    workflow_of,
)
from headrace.kube.resources import INVOCATIONS, TASKS

if TYPE_CHECKING:
    from headrace.kube.client import Client


async def request_run(
    client: Client, task: str, request: str, wait: bool, logs: bool, output: str | None
) -> None:
    metadata = await _submit(client, task, request)
    await _show(client, await _await_invocation(client, metadata, id_of_request(request)), wait, logs, output)


async def _show(client: Client, invocation: Json, wait: bool, logs: bool, output: str | None) -> None:
    if not output:
        click.echo(invocation["metadata"]["name"])
    ended = None
    if wait:
        ended = await wait_for(client, invocation, (sys.stderr if output else sys.stdout) if logs else None)
    if output:
        print_objects([ended.invocation if ended else invocation], output)
    if ended:
        exit_with_result(ended, cause=False)


async def _submit(client: Client, name: str, text: str) -> Metadata:
    """Annotate the task with a run request, and return its metadata."""
    from headrace.core.tasks.requests import Hindered
    from headrace.kube.task_requests import EARLIER_WAITS, submit

    try:
        task, request = parse(LakeTask, await require(client, TASKS, name)), read_request(text)
        cause = requested_cause(task, request, datetime.now(UTC))
        if cause.invocation_config and not workflow_of(task).graph_uri:
            from headrace.compiler.graphs import compile_graph

            compile_graph(parse(InvocationSpec, invocation_for(task, cause)["spec"]), path="spec.workflow")
        return (await submit(client, task, request, ticks(EARLIER_WAITS))).metadata
    except Invalid as error:
        raise BadInput(str(error)) from None
    except Hindered as error:
        raise click.ClickException(str(error)) from None


async def _await_invocation(client: Client, task: Metadata, request_id: str) -> Json:
    name = names.requested_name(task, request_id)
    async for _ in ticks(f"the request stands, but {name} has not been created yet"):
        status = (await require(client, TASKS, task.name)).get("status", {})
        if invocation := await client.get(INVOCATIONS, task.namespace, name):
            break
        if request_id in status.get("handledRunRequests", []):
            about = [event["message"] for event in status["events"] if request_id in event["message"]]
            raise click.ClickException(about[-1] if about else f"{name} is already gone")
        if status.get("state") == "ACTION_REQUIRED" and status["observedGeneration"] >= task.generation:
            raise click.ClickException(f"the request stands, but the task is stalled: {status['message']}")
    return invocation or {}


@click.command()
@click.argument("name", shell_complete=any_names)
@connected
async def cancel(client: Client, name: str) -> None:
    """Cancel an invocation, or all the unfinished runs of a task."""
    active = [it for it in await invocations_named(client, name) if not is_finished(it)]
    if not active:
        raise click.ClickException(f"{name} has no unfinished run")
    refusals = []
    for invocation in active:
        if refusal := why_not_cancel(invocation):
            refusals.append(f"{invocation['metadata']['name']} cannot be cancelled: {refusal}")
            continue
        await client.patch(
            INVOCATIONS, invocation, {"metadata": {"annotations": {CANCEL_ANNOTATION: "true"}}}
        )
        click.echo(f"Cancelling {invocation['metadata']['name']}")
    if refusals:
        raise click.ClickException("\n".join(refusals))


@click.command()
@click.argument("name", shell_complete=any_names)
@click.option(
    "--latest", is_flag=True, help="Use the task's present definition, not the one that the run had."
)
@click.option(
    "--from", "again", multiple=True, metavar="ACTION", help="Also run this action and its dependents again."
)
@click.option("--dry-run", is_flag=True, help="Only list the actions that would run.")
@wait_options
@output_option()
@connected
async def retry(
    client: Client,
    name: str,
    latest: bool,
    again: tuple[str, ...],
    dry_run: bool,
    wait: bool,
    logs: bool,
    output: str | None,
) -> None:
    """Resume a failed or cancelled invocation, or a task's latest run, and print the new one's name."""
    from headrace.kube import retrying

    old = await latest_named(client, name)
    while later := await _successor(client, old):
        old = later
    if dry_run:
        await _print_plan(client, old, latest, again, output)
        return
    try:
        if not is_finished(old) and "restartOf" in old["spec"]:
            new = retrying.as_asked(old, again)  # someone else has just retried it, so that retry is shown
        else:
            owner = await retrying.living_owner(client, old)
            new = await retrying.retry(
                client, old, owner, again, _present_spec(old, owner) if latest else None
            )
            if not latest and (warning := retries.edit_warning(old, owner)):
                note(f"warning: {warning}")
    except retrying.NotRetried as error:
        raise click.ClickException(str(error)) from None
    except UnknownTarget as error:
        raise BadInput(f"--from: {error}") from None
    await _show(client, new, wait, logs, output)


async def _print_plan(
    client: Client, old: Json, latest: bool, again: tuple[str, ...], output: str | None
) -> None:
    from headrace.kube.client import ApiError

    if latest or output:
        raise BadInput("--dry-run does not go with --latest or -o")
    try:
        plan = await server_for(client).retry_plan(old["metadata"]["name"], again)
    except ApiError as error:
        if error.code == 400:
            raise BadInput(f"--{error}") from None
        raise
    print_table(["ACTION", "WHY"], [[it["name"], it["why"]] for it in plan["runs"]])
    for warning in plan["warnings"]:
        note(f"warning: {warning}")
    note(plan["kept"])


def _present_spec(old: Json, owner: Json | None) -> Json:
    try:
        spec = retries.present_spec(old, owner)
    except Invalid as error:
        raise BadInput(str(error)) from None
    if not spec:
        remedy = "; for a pipeline's present protocol, use `headrace reprocess`" * ("file" in old["spec"])
        raise BadInput(f"--latest needs a task's run, and {old['metadata']['name']} has no task{remedy}")
    return spec


async def _successor(client: Client, invocation: Json) -> Json | None:
    """Return the invocation's retry, if it has one.

    Retrying the older run again would repeat the actions that succeeded in that retry.
    """
    metadata = invocation["metadata"]
    name = names.restart_name(metadata["name"], metadata["uid"])
    return await client.get(INVOCATIONS, client.namespace, name) or await server_for(client).invocation(name)
