"""Implements `headrace list` and `headrace query`, which list runs and their actions."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.invocation import state_of
from headrace.api.meta import PROBE_LABEL
from headrace.api.problems import parse
from headrace.api.progress import ActionStatus
from headrace.api.usage import PodUsage
from headrace.cli.client.lookup import invocations_named, latest_named, oldest_first, server_for
from headrace.cli.commands.completion import any_names, owner_names
from headrace.cli.documents import as_list, print_objects
from headrace.cli.options import connected, output_option
from headrace.cli.terminal import print_table
from headrace.core.views import usage
from headrace.core.views.tetra_workflow import workflow_view
from headrace.kube.resources import INVOCATIONS

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.command("list")
@click.argument("task", required=False, shell_complete=owner_names)
@click.option("--all", "with_history", is_flag=True, help="Add a summary of each run that was pruned.")
@click.option(
    "--usage", "by_usage", is_flag=True, help="Compare what each task's runs used with what they asked for."
)
@output_option()
@connected
async def list_(
    client: Client, task: str | None, with_history: bool, by_usage: bool, output: str | None
) -> None:
    """List the invocations of the namespace, or of one task, oldest first."""
    past = (
        [it async for it in server_for(client).history(task and task.rpartition("/")[2])]
        if with_history
        else []
    )
    try:
        live = await (
            invocations_named(client, task)
            if task
            else client.list(INVOCATIONS, client.namespace, labelSelector=f"!{PROBE_LABEL}")
        )
    except click.ClickException:
        if not past:  # a deleted task still has a history
            raise
        live = []
    invocations = oldest_first(list({it["metadata"]["uid"]: it for it in (*past, *live)}.values()))
    if by_usage:
        from headrace.cli.commands.usage import show_usage

        await show_usage(client, invocations, output)
    elif output:
        print_objects([as_list(invocations)], output)
    else:
        print_table(("NAME", "STATE", "CREATED", "MESSAGE"), map(_invocation_row, invocations))


def _invocation_row(invocation: Json) -> Sequence[str]:
    metadata, message = invocation["metadata"], invocation.get("status", {}).get("message", "")
    return metadata["name"], state_of(invocation), metadata["creationTimestamp"], message[:120]


@click.command()
@click.argument("name", shell_complete=any_names)
@click.option(
    "--view", type=click.Choice(["actions", "workflow"]), help="workflow: TetraScience's workflow object."
)
@output_option()
@connected
async def query(client: Client, name: str, view: str | None, output: str | None) -> None:
    """List the actions of an invocation, or of a task's latest run."""
    invocation = await latest_named(client, name)
    actions = [it async for it in server_for(client).actions(invocation["metadata"]["name"])]
    if view == "workflow":
        print_objects([workflow_view(invocation, actions)], output or "json")
    elif output:
        print_objects([{"workflowInvocationActions": actions}], output)
    else:
        heads = ("ACTION", "STATE", "STARTED", "ENDED", "REQUESTS", "PEAK MEMORY", "CPU TIME", "MESSAGE")
        print_table(heads, (row for it in actions for row in _action_rows(it)))


def _action_rows(action: Json) -> Iterator[Sequence[str]]:
    detail, timing = json.loads(action["internalMetadata"]), action.get("invocationTiming", {})
    items = ", ".join(f"{count} {state}" for state, count in detail.get("itemCounts", {}).items())
    notes = (
        action.get("failureReason"),
        detail.get("race"),
        detail.get("message"),
        detail.get("skipReason"),
        f"from {detail['resumedFrom']}" if "resumedFrom" in detail else "",
        items,
    )
    times = (timing.get(key, "") for key in ("startTime", "endTime"))
    status = parse(ActionStatus, action | detail)
    used = usage.of_action(status)
    yield (
        str(status.target),
        action["state"],
        *times,
        *_usage_cells(used),
        next(filter(None, notes), "")[:120],
    )
    if used and used.executors:
        yield "  executors", "", "", "", *_usage_cells(used.executors), ""


def _usage_cells(used: PodUsage | None) -> Sequence[str]:
    if not used:
        return "", "", ""
    requests = usage.requests_text(used.requested_cores, used.requested_memory_bytes)
    return requests, usage.memory_text(used), usage.cpu_text(used)
