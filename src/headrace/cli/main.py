"""Defines the command's entry point. The summaries are listed here so that `--help` imports no command."""

import click

from headrace import __version__
from headrace.cli.group import LazyGroup
from headrace.cli.options import cluster_options

_SECTIONS = {
    "Write": {
        "init": ("init.init", "Start a project or a manifest, or make a namespace ready."),
        "import": ("imports.group.import_", "Print manifests for another system's definitions."),
        "validate": ("offline.validate", "Check manifests with no cluster."),
        "plan": ("plan.plan", "Print the actions that a manifest would run."),
        "test": ("project.test", "Run the tests of a project's models, in memory."),
        "build": ("project.build", "Print a project as plain manifests."),
        "schedule": ("offline.schedule", "Print a schedule's next slots."),
        "match": ("pipelines.match", "Say whether a file would trigger a pipeline."),
    },
    "Act": {
        "run": ("run.run", "Run a task now, in the cluster or on this machine."),
        "apply": ("apply.apply", "Show what a project changes in the cluster, and apply it."),
        "backfill": ("backfill.backfill", "Run a task's past slots, or its partitions."),
        "retry": ("runs.retry", "Resume a failed or cancelled run."),
        "cancel": ("runs.cancel", "Cancel a run."),
        "rollback": ("tables.rollback", "Give a table the rows of an earlier version."),
        "reprocess": ("pipelines.reprocess", "Queue a pipeline's files again."),
    },
    "Look": {
        "why": ("why.why", "Say why something waits or failed, and what to do."),
        "watch": ("watch.watch", "Follow a run as a live tree."),
        "ui": ("ui.ui", "Open the web UI."),
        "logs": ("logs.logs", "Print an action's log."),
        "sql": ("sql.sql", "Run a query on a lake, and print its rows."),
        "tables": ("tables.tables", "List tables, or show one with its versions."),
        "lineage": ("lineage.lineage", "Show what a table or a column comes from, and what reads it."),
        "list": ("looking.list_", "List runs."),
        "query": ("looking.query", "List a run's actions."),
    },
    "Look after": {
        "doctor": ("doctor.doctor", "Check the installation and the namespace."),
        "backup": ("backup.backup", "Print Headrace's resources with their status."),
        "restore": ("backup.restore", "Create the resources of a backup, and rerun nothing."),
        "dev": ("dev.dev", "Run a local cluster with Headrace and S3 in it."),
        "completion": ("completion.completion", "Print the completion script for a shell."),
    },
}


@click.group(cls=LazyGroup, sections=_SECTIONS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
@cluster_options
def main() -> None:
    """Run a data lake's work on Kubernetes.

    Exit 0 is success, 1 a failed run or a "no", and 2 bad input.
    """
