"""Implements `headrace watch`, which follows a run."""

from __future__ import annotations

import asyncio
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.cli.client.lookup import invocations_named, latest_named, owner_named
from headrace.cli.commands.completion import any_names
from headrace.cli.commands.why import explain_owner
from headrace.cli.follow.ending import exit_with_result
from headrace.cli.follow.reading import Snapshots, versions
from headrace.cli.follow.showing import Views, show
from headrace.cli.options import connected
from headrace.cli.terminal import note
from headrace.core.diagnosis.explain_run import neglect

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.command()
@click.argument("name", shell_complete=any_names)
@connected
async def watch(client: Client, name: str) -> None:
    """Follow an invocation, or a task's latest run, and exit with 1 unless it succeeds.

    A terminal gets a live tree, and a pipe a line for each change.
    """
    views = _views(client, await _first_or_latest(client, name))
    exit_with_result(await show(views), cause=True)


async def _first_or_latest(client: Client, name: str) -> Json:
    """Return the run to watch. If a task or pipeline has had no run yet, wait for its first."""
    looks = 0
    while owner := await owner_named(client, name):
        status = owner.get("status", {})
        if status.keys() & {"executionStatus", "latestInvocation"} or await invocations_named(client, name):
            break
        if (looks := looks + 1) == 3:
            note(f"Waiting for the first run. {(await explain_owner(client, owner)).cause}")
        await asyncio.sleep(min(looks / 2, 2))
    return await latest_named(client, name)


async def _views(client: Client, invocation: Json) -> Views:
    snapshots = Snapshots(client)
    async for current in versions(client, invocation):
        run, warning = await snapshots.of(current), ""
        if not run.status.state.finished:
            neglected, stalled = neglect(run, datetime.now(UTC)), run.status.holding("Stalled")
            warning = f"{neglected.cause} {neglected.remedy}" if neglected else ""
            warning = warning or (f"Stalled: {stalled.message}" if stalled else "")
        if snapshots.trouble and run.status.actions is None:
            warning = warning or f"Cannot read its actions: {snapshots.trouble}"
        yield run, warning
