"""Implements `headrace lineage`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.cli import table_text
from headrace.cli.client.lookup import server_for
from headrace.cli.commands.tables import ask_local, connection_option, known
from headrace.cli.documents import print_objects
from headrace.cli.options import BadInput, cluster_options, connected, local_option, output_option

if TYPE_CHECKING:
    from headrace.kube.client import Client


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[DIR] [TABLE[.COLUMN]]")
@connection_option
@click.option(
    "--all-files", is_flag=True, help="List every file. Default: those of each table's last 1,000 versions."
)
@output_option()
@local_option
@cluster_options
def lineage(
    words: tuple[str, ...], connection: str | None, all_files: bool, output: str | None, local: bool
) -> None:
    """Show the tables and files that a table or a column comes from, and what reads it.

    With a project's folder, it is worked out from the definitions there, and the table may be left out.
    """
    folders = [it for it in words if Path(it).is_dir() or it.lower().endswith((".yaml", ".yml"))][:1]
    names = [it for it in words if it not in folders]
    if len(names) > 1:
        raise BadInput(f"{names[0]} is not a folder; give one table, after the project's folder if any")
    if folders:
        _print(_of_project(folders[0], next(iter(names), None)), all_files, output)
    elif local:
        from headrace.store.tables.lineage import SEARCHED_VERSIONS, lineage_of

        searched = sys.maxsize - 1 if all_files else SEARCHED_VERSIONS
        _print(ask_local(lineage_of, names[0], None, searched), all_files, output)
    else:
        _in_cluster(name=names[0], connection=connection, all_files=all_files, output=output)


def _of_project(folder: str, name: str | None) -> Json:
    from headrace.cli.commands.project import in_project
    from headrace.projects import building
    from headrace.projects.lineage import lineage_of

    with in_project(folder) as project:
        return lineage_of(building.graphs(project), name)


@connected
async def _in_cluster(
    client: Client, name: str, connection: str | None, all_files: bool, output: str | None
) -> None:
    server = server_for(client)
    found = await known(server.lineage(name, connection))
    for gap in [it for it in found["gaps"] if all_files and it["reason"] == "EARLIER_VERSIONS"]:
        table, versions = gap["to"], [it async for it in server.versions(gap["to"], gap["connection"])]
        owners = {it["uri"]: it["owner"] for it in found["files"] if it["to"] == table}
        owners |= {it["file"]: it.get("owner") for it in versions if "file" in it}
        found["files"] = [it for it in found["files"] if it["to"] != table]
        found["files"] += [{"to": table, "uri": uri, "owner": it} for uri, it in sorted(owners.items())]
        # A chain may begin with the table's absence, which the route leaves out.
        if versions and versions[-1]["number"] > 2:
            gap["reason"] = "PRUNED_VERSIONS"
        else:
            found["gaps"].remove(gap)
    _print(found, all_files, output)


def _print(found: Json, all_files: bool, output: str | None) -> None:
    if "column" in found:
        from headrace.compiler.column_lineage import of_column

        found = of_column(found)
    if output:
        print_objects([found], output)
    else:
        table_text.print_lineage(found, all_files=all_files)
