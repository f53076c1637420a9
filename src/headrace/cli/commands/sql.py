"""Implements `headrace sql`, which runs one query in the cluster and prints its rows."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.sql import MAX_PRINTED_ROWS
from headrace.cli import results
from headrace.cli.client.one_action import invocation_of
from headrace.cli.follow.waiting import wait_for
from headrace.cli.options import BadInput, cluster_options, connected, local_option
from headrace.cli.terminal import note
from headrace.core.invocations.one_action import query_body
from headrace.kube.query_log import query_log
from headrace.kube.resources import INVOCATIONS
from headrace.local import looking
from headrace.local.home import Home
from headrace.pod.plan import RunnerError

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
@local_option
@cluster_options
def sql(
    query: str,
    connection: str | None,
    dialect: str | None,
    service_account: str | None,
    limit: int,
    output: str,
    local: bool,
) -> None:
    """Run a query on a lake, and print its rows. With - as QUERY, read it from standard input.

    Without --local, the query runs in a pod, as an invocation that is deleted afterwards.
    """
    text = sys.stdin.buffer.read().decode("utf-8-sig") if query == "-" else query
    body = query_body(text, limit, connection, dialect)
    if not local:
        _in_cluster(body=body, account=service_account, output=output)
        return
    (action,) = invocation_of("local", "sql", body, None)["spec"]["actions"]
    try:
        log, found = looking.query(Home.here(), action["sql"])
    except looking.NoLake as error:
        raise BadInput(str(error)) from None
    except RunnerError as error:
        raise click.ClickException(str(error).removesuffix(" (the log has the rest)")) from None
    _print(log, found, limit, output)


@connected
async def _in_cluster(client: Client, body: Json, account: str | None, output: str) -> None:
    created = await client.create(INVOCATIONS, invocation_of(client.namespace, "sql", body, account))
    try:
        run = await wait_for(client, created, None, goes_on=False)
        if run.status.state != "SUCCEEDED":
            raise click.exceptions.Exit(1)  # the cause has been printed
        (action,) = run.status.actions or []
        log = await query_log(client, client.namespace, action)
    finally:
        await client.delete(INVOCATIONS, created)
    _print(log, action.output, body["maxRows"], output)


def _print(log: bytes, found: Json, limit: int, output: str) -> None:
    columns, rows = results.read(log, found["rows"])
    results.PRINTERS[output](columns, rows)
    if found["cut"]:
        remedy = (
            "raise --limit"
            if len(rows) == limit
            else "select fewer rows or columns, since the rest is over 4 MiB"
        )
        note(f"warning: these are only the first {len(rows):,} rows; {remedy}")
