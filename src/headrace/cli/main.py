"""The command's entry point."""

import click

from headrace import __version__
from headrace.cli import (
    backfill,
    backup,
    dev,
    graph_imports,
    init,
    logs,
    looking,
    offline,
    pipelines,
    plan,
    runs,
    tetra_import,
    ui,
)
from headrace.cli.options import cluster_options

for importer in (graph_imports.dataform, graph_imports.dbt, tetra_import.tetra):
    offline.import_.add_command(importer)


@click.group(
    commands=[
        backfill.backfill,
        backup.backup,
        backup.restore,
        dev.dev,
        init.init,
        looking.list_,
        looking.query,
        logs.logs,
        offline.import_,
        offline.schedule,
        offline.validate,
        pipelines.match,
        pipelines.reprocess,
        plan.plan,
        runs.cancel,
        runs.retry,
        runs.run,
        ui.ui,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
@cluster_options
def main() -> None:
    """Run a data lake's work on Kubernetes.

    Exit 0 is success, 1 a failed run or a "no", and 2 bad input.
    """
