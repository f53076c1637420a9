"""Shows a run while it goes on. A terminal gets a live tree, and a pipe a line for each change."""

import re
import sys
from collections.abc import AsyncIterator
from datetime import UTC, datetime

import click

from headrace.api.progress import ActionState
from headrace.cli.follow.rows import rows
from headrace.cli.terminal import is_terminal, note, printable
from headrace.core.views.snapshot import Snapshot

Views = AsyncIterator[tuple[Snapshot, str]]  # each snapshot comes with a warning about the whole run, or ""


async def show(views: Views) -> Snapshot:
    """Return the last snapshot."""
    return await (_draw if is_terminal(sys.stdout) else _print_changes)(views)


async def _draw(views: Views) -> Snapshot:
    from rich.console import Console
    from rich.live import Live

    from headrace.cli.follow.tree import RunTree

    with Live(console=Console(force_terminal=True), auto_refresh=False) as live:
        async for run, warning in views:
            live.update(RunTree(run, datetime.now(UTC), warning), refresh=True)
    return run


async def _print_changes(views: Views) -> Snapshot:
    shown: dict[str, str] = {}
    warned = ""
    async for run, warning in views:
        lines = {
            f"action {row.part.name}": f"{row.part.name} {row.part.status.state} {row.remark}"
            for row in rows(run)
            if row.part.status.state != ActionState.PENDING or row.part.status.message
        }
        own = {"run": f"invocation/{run.name} {run.status.state}"}
        for key, line in (lines | own if run.status.state.finished else own | lines).items():
            if shown.get(key) != line:
                shown[key] = line
                click.echo(printable(line).rstrip())
        # A warning is not printed again if only the durations in it have changed.
        if (gist := re.sub(r"\d+[smhd]", "", warning)) not in ("", warned):
            note(f"warning: {warning}")
        warned = gist
    return run
