"""Implements `headrace build` and `headrace test`, and opens a project for the other commands."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.scalars import EXPECTED, STORAGE_URI
from headrace.cli.documents import print_objects
from headrace.cli.options import BadInput, output_option
from headrace.cli.terminal import note, print_table, printable
from headrace.projects.folder import ProjectError
from headrace.projects.loading import Project

if TYPE_CHECKING:
    from headrace.projects.packaging import Packaged
    from headrace.projects.testing import Outcome

_SHOWN_ROWS = 20


@contextmanager
def in_project(path: str, *, is_local: bool = False) -> Iterator[Project]:
    """A fault in the project is printed as `FILE:LINE: message`, which editors can follow."""
    try:
        yield Project.at(path, is_local=is_local)
    except ProjectError as error:
        click.echo(printable(str(error), keep="\n"), err=True)
        raise click.exceptions.Exit(BadInput.exit_code) from None


def _bucket(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(STORAGE_URI, value):
        raise click.BadParameter(f"{value!r} is not {EXPECTED[STORAGE_URI]}")
    return value


folder_argument = click.argument("path", default=".", metavar="[DIR]")
publish_option = click.option(
    "--publish", metavar="URI", callback=_bucket, help="The s3:// or gs:// folder for code that is too large."
)


def upload_code(built: "list[Packaged]") -> None:
    from headrace.pod.plan import RunnerError
    from headrace.pod.storage import upload

    try:
        for uri, data in (item for it in built for item in it.uploads.items()):
            upload(data, uri)
    except RunnerError as error:
        raise click.ClickException(str(error)) from None


@click.command()
@folder_argument
@publish_option
@output_option("yaml")
def build(path: str, publish: str | None, output: str) -> None:
    """Print a project as plain manifests, with its code in ConfigMaps. The same files give the same bytes."""
    from headrace.projects import building

    with in_project(path) as project:
        built = building.build(project, publish)
    upload_code(built)
    documents: list[Json] = [document for it in built for document in it.documents]
    print_objects(documents, output)


@click.command()
@folder_argument
def test(path: str) -> None:
    """Run the tests of a project's models in memory, and print the rows that differ."""
    from headrace.projects import building, testing

    passed = failed = 0
    with in_project(path, is_local=True) as project:
        for outcome in testing.run_tests(building.graphs(project), project.ours):
            _print_outcome(outcome)
            passed, failed = passed + outcome.has_passed, failed + (not outcome.has_passed)
    if not passed + failed:
        note("warning: no model has tests")
    click.echo(f"{passed} passed, {failed} failed")
    if failed:
        raise click.exceptions.Exit(1)


def _print_outcome(outcome: "Outcome") -> None:
    if outcome.has_passed:
        click.echo(printable(f"PASSED {outcome.name}"))
        return
    click.echo(
        printable(f"FAILED {outcome.name} ({outcome.where}){f': {outcome.error}' * bool(outcome.error)}")
    )
    rows = []
    for word, found in (("missing", outcome.missing), ("unexpected", outcome.extra)):
        rows += [[f"  {word}", *("NULL" if it is None else it for it in row)] for row in found[:_SHOWN_ROWS]]
        rows += [[f"  and {len(found) - _SHOWN_ROWS:,} more", *("" for _ in outcome.columns)]] * (
            len(found) > _SHOWN_ROWS
        )
    if rows:
        print_table(["", *map(printable, outcome.columns)], rows)
