"""Implements `headrace run`. It imports little, so that a local run can start DuckDB at once."""

from __future__ import annotations

import json
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from headrace.cli.options import (
    BadInput,
    cluster_options,
    connected,
    output_option,
    selection_options,
    wait_options,
)

if TYPE_CHECKING:
    from headrace.api.task import RunRequest
    from headrace.kube.client import Client


def _task_names(context: click.Context, parameter: click.Parameter, incomplete: str) -> list[str]:
    from headrace.cli.commands.completion import task_names

    return task_names(context, parameter, incomplete)


def _pairs(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if bad := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{bad[0]!r} is not KEY=VALUE", param=option)
    return {key: value for key, _equals, value in (pair.partition("=") for pair in values)}


_PAIRS: dict[str, Any] = {"multiple": True, "callback": _pairs, "metavar": "KEY=VALUE"}


@click.command()
@click.argument("task", required=False, metavar="TASK | --local [DIR|FILE]", shell_complete=_task_names)
@click.argument("name", required=False)
@click.option("--local", is_flag=True, help="Run a project on this machine, with its lake in .headrace/.")
@click.option(
    "--file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="With --local: run a pipeline on this file.",
)
@click.option("--arg", "args", **_PAIRS, help="Set an argument; KEY=- removes it.")
@click.option("--label", "labels", **_PAIRS, help="Set a label; KEY=- removes it.")
@click.option("--partition", metavar="VALUE", help="For a task with eachPartition: the one to run.")
@click.option("--id", metavar="ID", help="Name the request. The same id again gives the same run.")
@selection_options
@wait_options
@output_option()
@cluster_options
def run(
    task: str | None,
    name: str | None,
    local: bool,
    file: Path | None,
    config: dict[str, Any],
    wait: bool,
    logs: bool,
    output: str | None,
    **asked: Any,
) -> None:
    """Run a task now, and print the invocation's name.

    With --local, run a project's task, invocation or pipeline on this machine, and wait for it. NAME chooses
    one of several.
    """
    fields = asked | {"id": asked["id"] or secrets.token_hex(8), "invocationConfig": config or None}
    request = json.dumps({key: it for key, it in fields.items() if it is not None}, ensure_ascii=False)
    if local:
        from headrace.local.home import Home
        from headrace.local.workplace import resident_in

        with resident_in(home := Home.here()) as resident:
            from headrace.cli.commands.local_run import LocalRun

            LocalRun(home, resident, _read(request), logs, output).perform(task or ".", name, file)
        return
    if name or file or not task:
        raise click.UsageError("give one task; to run a project's folder, or a file, add --local")
    _read(request)
    _in_cluster(task=task, request=request, wait=wait, logs=logs, output=output)


def _read(request: str) -> RunRequest:
    from headrace.api.problems import Invalid
    from headrace.core.tasks.new_runs import read_request

    try:
        return read_request(request)
    except Invalid as error:
        raise BadInput(error.problems[0].message) from None


@connected
async def _in_cluster(client: Client, **arguments: Any) -> None:
    from headrace.cli.commands.runs import request_run

    await request_run(client, **arguments)
