"""Implements `headrace init`, and its subcommand that makes a namespace ready for runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from headrace.api.meta import DEFAULT_ACCOUNT, STORAGE_SECRET, Metadata
from headrace.api.problems import Invalid, parse
from headrace.cli.commands import scaffolds, starter
from headrace.cli.documents import print_objects
from headrace.cli.options import BadInput, chosen, cluster_options, connected, output_option
from headrace.kube.namespace import account_objects
from headrace.kube.resources import ACCOUNTS, NAMESPACES

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.group(
    commands=[scaffolds.task, scaffolds.invocation, scaffolds.pipeline, scaffolds.protocol, starter.project]
)
def init() -> None:
    """Start a project or a manifest, or make a namespace ready."""


@init.command()
@click.argument("name", required=False)
@click.option("--service-account", "account", default=DEFAULT_ACCOUNT, show_default=True)
@click.option("--dry-run", is_flag=True, help="Print the manifests instead, with no cluster.")
@output_option()
@cluster_options
def namespace(name: str | None, account: str, dry_run: bool, output: str | None) -> None:
    """Make a namespace, and an account in it, ready for runs."""
    name = name or chosen("namespace")
    try:
        parse(Metadata, {"namespace": name, "name": account})
    except Invalid as error:
        raise BadInput(str(error)) from None
    if dry_run:
        print_objects(
            [manifest for _, manifest in account_objects(name or "default", account)], output or "yaml"
        )
    else:
        _apply(name=name, account=account, output=output)


@connected
async def _apply(client: Client, name: str | None, account: str, output: str | None) -> None:
    from headrace.kube.client import ApiError

    name = name or client.namespace
    try:
        await client.ensure(NAMESPACES, {"metadata": {"name": name}})
    except ApiError as error:
        if error.code != 403:  # a namespace's own admin may not create it, but may do all the rest
            raise
    made = []
    for resource, manifest in account_objects(name, account):
        item = await client.ensure(resource, manifest)
        if resource == ACCOUNTS and "labels" in manifest["metadata"]:
            item = await client.patch(
                resource, item, {"metadata": {"labels": manifest["metadata"]["labels"]}}
            )
        made.append(item)
    if output:
        print_objects(made, output)
    else:
        click.echo(f"Runs in {name} may now use the ServiceAccount {account}.")
        click.echo(f"They reach storage through that account, or through the Secret {STORAGE_SECRET}.")
