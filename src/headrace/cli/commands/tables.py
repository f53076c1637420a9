"""Implements `headrace tables` and `rollback`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import click

from headrace.api.base import Json
from headrace.api.meta import SQL_SECRET
from headrace.cli import table_text
from headrace.cli.client.lookup import server_for
from headrace.cli.client.one_action import invocation_of
from headrace.cli.documents import print_objects
from headrace.cli.follow.ending import exit_with_result
from headrace.cli.follow.waiting import wait_for
from headrace.cli.options import BadInput, cluster_options, connected, local_option, output_option
from headrace.core.invocations.one_action import rollback_body
from headrace.kube.resources import INVOCATIONS
from headrace.local import looking
from headrace.local.home import Home

if TYPE_CHECKING:
    from headrace.kube.client import Client

_EVERY = 1_000_000
connection_option = click.option(
    "--connection", metavar="SECRET", help="The table's lake. Default: the one that has a table of this name."
)
_account_option = click.option(
    "--service-account", metavar="NAME", help="The account to run as. Default: headrace-runner."
)


async def known(answer: Awaitable[Json]) -> Json:
    """Return the server's answer about a table. One that it does not know is bad input."""
    from headrace.kube.client import ApiError

    try:
        return await answer
    except ApiError as error:
        raise (BadInput(str(error)) if error.code == 404 else error) from None


async def _known_or_none(client: Client, name: str, connection: str | None) -> Json | None:
    try:
        return await known(server_for(client).table(name, connection, 1))
    except BadInput:
        return None


@click.command()
@click.argument("name", required=False)
@connection_option
@click.option(
    "--versions", type=click.IntRange(1, 1000), default=20, show_default=True, help="How many to show."
)
@click.option("--refresh", is_flag=True, help="First ask the catalog, in a pod, for other writers' versions.")
@_account_option
@output_option()
@local_option
@cluster_options
def tables(local: bool, **options: Any) -> None:
    """List the tables that runs have read or written, or show one with its versions."""
    if not local:
        _tables_in_cluster(**options)
        return
    from headrace.store.tables import browsing

    name, now = options["name"], datetime.now(UTC)
    if name:
        found = ask_local(browsing.one, now, name, None, None, options["versions"])
    else:
        found = {"tables": ask_local(browsing.page, now, ("", ""), _EVERY)}
    _print_tables(found, options["output"])


def ask_local(question: Callable[..., Any], *arguments: object) -> Any:
    from headrace.store.tables import browsing

    try:
        return looking.ask_index(Home.here(), question, *arguments)
    except (looking.NoLake, browsing.NotFound, browsing.Ambiguous) as error:
        raise BadInput(str(error).removesuffix(", or look for it with --refresh")) from None


@connected
async def _tables_in_cluster(
    client: Client,
    name: str | None,
    connection: str | None,
    versions: int,
    refresh: bool,
    service_account: str | None,
    output: str | None,
) -> None:
    server = server_for(client)

    async def listed() -> list[Json]:
        return [it async for it in server.tables() if connection in (None, it.get("connection"))]

    if refresh:
        unknown = {"name": name, "connection": connection or SQL_SECRET}
        await _refresh(
            client,
            [await _known_or_none(client, name, connection) or unknown] if name else await listed(),
            service_account,
        )
    found = await known(server.table(name, connection, versions)) if name else {"tables": await listed()}
    found.pop("nextPageToken", None)
    _print_tables(found, output)


def _print_tables(found: Json, output: str | None) -> None:
    if output:
        print_objects([found], output)
    elif "name" in found:
        table_text.print_one(found)
    else:
        table_text.print_tables(found["tables"])


async def _refresh(client: Client, found: list[Json], account: str | None) -> None:
    by_connection = defaultdict(list)
    for table in found:
        by_connection[table["connection"]].append({"name": table["name"], "partitions": True})
    for connection, asked in by_connection.items():
        manifest = invocation_of(
            client.namespace, "probe", {"connection": connection, "tables": asked}, account
        )
        created = await client.create(INVOCATIONS, manifest)
        try:
            if (await wait_for(client, created, None, goes_on=False)).status.state != "SUCCEEDED":
                raise click.exceptions.Exit(1)  # the cause has been printed
        finally:
            await client.delete(INVOCATIONS, created)


@click.command()
@click.argument("table")
@click.option(
    "--to", "version", required=True, metavar="VERSION", help="As `headrace tables TABLE` shows it."
)
@connection_option
@_account_option
@connected
async def rollback(
    client: Client, table: str, version: str, connection: str | None, service_account: str | None
) -> None:
    """Give a table the rows of an earlier version. That makes a new version, which triggers its readers."""
    connection = connection or (await known(server_for(client).table(table, None, 1)))["connection"]
    body = rollback_body(table, version, connection)
    created = await client.create(
        INVOCATIONS, invocation_of(client.namespace, "rollback", body, service_account)
    )
    click.echo(created["metadata"]["name"])
    exit_with_result(await wait_for(client, created, None), cause=False)
