"""`headrace import`."""

import click

from headrace.cli import graph_imports, offline, tetra_import


@click.group(
    "import", commands=[offline.dataplex, graph_imports.dataform, graph_imports.dbt, tetra_import.tetra]
)
def import_() -> None:
    """Print manifests for another system's definitions."""
