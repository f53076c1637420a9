"""Implements `headrace sql`, which runs one query in the cluster and prints its rows."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from headrace.api.sql import MAX_PRINTED_ROWS
from headrace.cli import results
from headrace.cli.client.one_action import invocation_of
from headrace.cli.follow.waiting import wait_for
from headrace.cli.options import connected
from headrace.cli.terminal import note
from headrace.core.attempts.jobs import MAIN
from headrace.kube.logs import pods_with, read_log
from headrace.kube.resources import INVOCATIONS

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.command()
@click.argument("query")
@click.option("--connection", metavar="SECRET", help="The lake to ask. Default: headrace-sql.")
@click.option("--dialect", metavar="NAME", help="The dialect to translate from. Default: the engine's own.")
@click.option("--service-account", metavar="NAME", help="The account to run as. Default: headrace-runner.")
@click.option(
    "--limit",
    type=click.IntRange(1, MAX_PRINTED_ROWS),
    default=1000,
    show_default=True,
    help="The most rows to print.",
)
@click.option(
    "-o", "--output", type=click.Choice(list(results.PRINTERS)), default="table", help="The format."
)
@connected
async def sql(
    client: Client,
    query: str,
    connection: str | None,
    dialect: str | None,
    service_account: str | None,
    limit: int,
    output: str,
) -> None:
    """Run a query on a lake, and print its rows. With - as QUERY, read it from standard input.

    The query runs in a pod, as an invocation that is deleted afterwards.
    """
    text = sys.stdin.buffer.read().decode("utf-8-sig") if query == "-" else query
    body = {"type": "QUERY", "query": text, "maxRows": limit, "connection": connection, "dialect": dialect}
    created = await client.create(INVOCATIONS, invocation_of(client.namespace, "sql", body, service_account))
    try:
        run = await wait_for(client, created, None, goes_on=False)
        if run.status.state != "SUCCEEDED":
            raise click.exceptions.Exit(1)  # the cause has been printed
        (action,) = run.status.actions or []
        pods = await pods_with(client, client.namespace, f"batch.kubernetes.io/job-name={action.job_id}")
        log = await read_log(client, pods[0], MAIN) if pods else b""
    finally:
        await client.delete(INVOCATIONS, created)
    columns, rows = results.read(log, action.output["rows"])
    results.PRINTERS[output](columns, rows)
    if action.output["cut"]:
        remedy = (
            "raise --limit"
            if len(rows) == limit
            else "select fewer rows or columns, since the rest is over 4 MiB"
        )
        note(f"warning: these are only the first {len(rows):,} rows; {remedy}")
