"""Implements `headrace dev`, which manages the local cluster."""

import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from headrace.cli.documents import print_objects
from headrace.dev.shell import DevError


class _DevGroup(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except DevError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_DevGroup)
def dev() -> None:
    """Run a local cluster with Headrace and S3 in it."""


@dev.command()
@click.option("--spark", is_flag=True, help="Build the Spark image now, and not when a pod first needs it.")
def up(spark: bool) -> None:
    """Start the local cluster, or bring the running one up to date."""
    from headrace.dev import on_demand, stack
    from headrace.dev.images import image_name

    if not find_spec("rattler"):
        raise click.ClickException("the local cluster needs more packages: pip install 'headrace[cluster]'")
    stack.up(spark=spark)
    if not stack.running().builder().has(image_name("spark")):
        waits = "The first Spark action or notebook waits some minutes while its image is built"
        click.echo(f"{waits} (log: {on_demand.LOG}).", err=True)
    click.echo('The cluster is ready. Use it with: eval "$(headrace dev env)"')


@dev.command()
def down() -> None:
    """Stop the local cluster and delete its data. Programs and images stay cached."""
    from headrace.dev import stack

    click.echo("The cluster is gone." if stack.down() else "There is no local cluster.")


@dev.command()
def env() -> None:
    """Print `export` lines that point kubectl, helm and S3 clients at the local cluster."""
    from headrace.dev import stack

    for name, value in stack.environment().items():
        click.echo(f"export {name}={shlex.quote(value)}")


@dev.command()
@click.argument("archive", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def load(archive: Path) -> None:
    """Copy an image of your own, as `docker save` writes it, into the local cluster."""
    from headrace.dev import stack

    stack.running().load_archive(archive)


@dev.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("image")
def build(folder: Path, image: str) -> None:
    """Build a folder's Dockerfile into the local cluster. RUNNER and SPARK are build arguments."""
    from headrace.dev import stack

    stack.build(folder, image)


@dev.command()
@click.argument("registry")
@click.option("--platform", help="The nodes' platform: linux/amd64 or linux/arm64. Default: this machine's.")
def push(registry: str, platform: str | None) -> None:
    """Build and push the three images, and print the chart's values for them."""
    from headrace.dev.images import push_all
    from headrace.dev.platforms import architecture_of

    try:
        architecture = architecture_of(platform) if platform else None
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--platform") from None
    print_objects([{"images": push_all(registry, architecture)}], "yaml")
