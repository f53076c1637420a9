"""Implements `headrace list --usage`, which compares what tasks use with what they ask for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.meta import PROBE_LABEL
from headrace.cli.client.lookup import OWNERS, is_finished, server_for
from headrace.cli.documents import print_objects
from headrace.cli.follow.reading import Snapshots
from headrace.cli.terminal import note, print_table
from headrace.core.diagnosis.sizing import Sizing, sizings
from headrace.core.views import usage
from headrace.core.views.snapshot import Snapshot

if TYPE_CHECKING:
    from headrace.kube.client import Client

_HEADS = ("NAME", "ACTIONS", "RUNS", "REQUESTS", "PEAK MEMORY", "MEAN CPU", "ADVICE")
_MOST_PRUNED = 1000  # each takes a call to the server
_UNMEASURED = (
    "A plain container is measured with container.measureUsage: true. Otherwise it needs the cluster's"
    " metrics API, as Spark's executors do, and must run for about a minute."
)


async def show_usage(client: Client, invocations: list[Json], output: str | None) -> None:
    """`invocations` are oldest first, and may be the history's summaries."""
    by_owner = defaultdict[str, list[Snapshot]](list)
    pruned = [it["metadata"]["uid"] for it in invocations if _is_summary(it)]
    if left_out := set(pruned[:-_MOST_PRUNED]):
        note(f"warning: only the latest {_MOST_PRUNED:,} of {len(pruned):,} pruned runs are counted")
    for invocation in (it for it in invocations if is_finished(it) and it["metadata"]["uid"] not in left_out):
        run = await _whole(client, invocation)
        if PROBE_LABEL in run.invocation["metadata"].get("labels", {}):
            continue
        by_owner[_owner_of(run.invocation)].append(run)
    rows = [it for owner, runs in by_owner.items() for it in sizings(owner, runs)]
    rows.sort(key=lambda it: (-it.unused_bytes, it.owner))
    if output:
        print_objects([{"usage": [it.to_json() for it in rows]}], output)
        return
    print_table(_HEADS, map(_row, rows))
    if not rows:
        note("No finished run has recorded what it used. --all adds the runs that were pruned.")
    elif not all(it.measure for it in rows):
        note(_UNMEASURED)


def _is_summary(invocation: Json) -> bool:
    return "kind" not in invocation


async def _whole(client: Client, invocation: Json) -> Snapshot:
    """A run that cannot be read may be the one with the highest peak, so it is an error."""
    name = invocation["metadata"]["name"]
    if _is_summary(invocation):
        invocation = await server_for(client).invocation(name) or invocation
    status = invocation.get("status", {})
    if "actions" in status or not status.get("counts"):
        return Snapshot(invocation)
    run = await (snapshots := Snapshots(client)).of(invocation)
    if snapshots.trouble:
        raise click.ClickException(f"cannot read the actions of {name}: {snapshots.trouble}")
    return run


def _owner_of(invocation: Json) -> str:
    labels = invocation["metadata"].get("labels", {})
    owners = (f"{it.rpartition('/')[2]}/{labels[it]}" for it in OWNERS.values() if it in labels)
    return next(owners, f"invocation/{invocation['metadata']['name']}")


def _row(it: Sizing) -> Sequence[str]:
    first, *others = it.actions
    actions = "executors of " * it.is_executors + first + (f" and {len(others):,} more" if others else "")
    peak = it.measure and usage.qualified(usage.size(it.peak_memory_bytes or 0), it.measure)
    return (
        it.owner,
        actions,
        str(it.runs),
        usage.requests_text(it.requested_cores, it.requested_memory_bytes),
        peak or usage.NOT_MEASURED,
        "" if it.mean_cores is None else f"{it.mean_cores:.2f}",
        it.advice or "",
    )
