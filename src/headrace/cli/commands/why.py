"""Implements `headrace why`, which explains a wait or a failure."""

from __future__ import annotations

from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.cli.client.lookup import invocations_named, is_finished, latest_named, owner_named, server_for
from headrace.cli.commands.completion import any_names
from headrace.cli.commands.tables import known
from headrace.cli.documents import print_objects
from headrace.cli.follow.reading import Snapshots
from headrace.cli.options import BadInput, connected, output_option
from headrace.cli.terminal import note, printable
from headrace.core.diagnosis.explain import Explanation, explain_pipeline, explain_run, explain_task
from headrace.core.diagnosis.explain_tables import explain_partition, explain_table, is_partition
from headrace.core.graphs.targets import TargetIndex, UnknownTarget
from headrace.core.views import failures, task_page
from headrace.core.views.snapshot import Snapshot

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.command()
@click.argument("name", shell_complete=any_names)
@click.argument("action", required=False)
@output_option()
@connected
async def why(client: Client, name: str, action: str | None, output: str | None) -> None:
    """Say why a task, a pipeline or an invocation is waiting or has failed, and what to do.

    With ACTION, it is about that action of the invocation, or of the latest run.
    For an ON_CHANGE task, ACTION may be a partition. NAME may also be table/SCHEMA.NAME.
    """
    if name.lower().startswith("table/"):
        found = await _explain_table(client, name.partition("/")[2])
    elif action and (owner := await owner_named(client, name)) and is_partition(owner, action):
        found = await _explain_partition(client, owner, action)
    elif not action and (owner := await owner_named(client, name)):
        found = await explain_owner(client, owner)
    else:
        run = await (snapshots := Snapshots(client)).of(await latest_named(client, name))
        target = action and _target(run, action, snapshots.trouble)
        outage = None if run.status.state.finished else await _outage(client)
        found = explain_run(run, datetime.now(UTC), outage=outage, action=target)
    if output:
        print_objects([asdict(found)], output)
    else:
        click.echo(f"{printable(found.cause)}\n{printable(found.remedy)}")


async def _explain_table(client: Client, name: str) -> Explanation:
    table = await known(server_for(client).table(name, None, 1))
    writer = next((it["owner"] for it in table.get("writers", []) if it["exists"]), None)
    owner = await owner_named(client, writer) if writer else None
    return explain_table(table, client.namespace, await explain_owner(client, owner) if owner else None)


async def _explain_partition(client: Client, task: Json, partition: str) -> Explanation:
    runs = await invocations_named(client, f"task/{task['metadata']['name']}")
    own = [it for it in runs if it["spec"].get("cause", {}).get("partition") == partition]
    return explain_partition(
        task, partition, await Snapshots(client).of(own[-1]) if own else None, datetime.now(UTC)
    )


async def explain_owner(client: Client, owner: Json) -> Explanation:
    invocation = await _telling_run(client, owner)
    run = await Snapshots(client).of(invocation) if invocation else None
    outage = await _outage(client)
    if owner["kind"] != "LakeTask":
        return explain_pipeline(owner, run, datetime.now(UTC), outage=outage)
    failed = None if outage else await _failed_slots(client, owner)
    return explain_task(owner, run, datetime.now(UTC), outage=outage, failed=failed)


async def _failed_slots(client: Client, task: Json) -> Json | None:
    """Return the slots that failed and that no run has mended. Only the server knows those of pruned runs."""
    from headrace.kube.client import ApiError

    if not failures.wanted_for(task, []).slots:
        return None
    try:
        page = await server_for(client).task_page(task["metadata"]["name"])
        found, trouble = page["failures"], page["outage"]
    except (ApiError, click.ClickException) as error:
        live = await invocations_named(client, f"task/{task['metadata']['name']}")
        found, trouble = task_page.failures(failures.of_task(task, live[::-1], None)), str(error)
    if trouble:
        note(f"warning: the failures of pruned runs are not known: {trouble}")
    slots: Json | None = found and found["slots"]
    return slots


async def _telling_run(client: Client, owner: Json) -> Json | None:
    """Return the run that best explains an owner's state.

    That is the oldest unfinished run if slots are queued, and otherwise the latest run.
    """
    name, status = f"{owner['kind']}/{owner['metadata']['name']}", owner.get("status", {})
    live = await invocations_named(client, name)
    unfinished = [it for it in live if not is_finished(it)]
    if unfinished and (status.get("schedule", {}).get("queued") or "changes" in status):
        return unfinished[0]
    # The history may hold the runs of an earlier object of this name, so the status says which run is the
    # latest.
    latest = status.get("executionStatus", {}).get("latestJob") or status.get("latestInvocation")
    if live and (not latest or live[-1]["metadata"]["creationTimestamp"] >= latest["createTime"]):
        return live[-1]
    try:
        return await latest_named(client, f"invocation/{latest['name']}") if latest else None
    except click.ClickException:
        return None


async def _outage(client: Client) -> str | None:
    from headrace.cli.client.probe import probe, shows_an_outage

    error = await probe(client)
    return str(error) if error and shows_an_outage(error) else None


def _target(run: Snapshot, name: str, trouble: str | None) -> str | None:
    """Return the target of the action with this name, or None if the run has no actions."""
    if not run.status.counts:
        return None
    if not (targets := [it.target for it in run.actions.values()]):
        raise click.ClickException(f"cannot read the actions of {run.name}: {trouble}")
    try:
        return str(targets[TargetIndex(targets).find(name)])
    except UnknownTarget as error:
        raise BadInput(str(error)) from None
