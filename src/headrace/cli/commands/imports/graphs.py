"""Implements `headrace import dataform` and `headrace import dbt`."""

import json
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from headrace.api.base import Json
from headrace.api.scalars import EXPECTED, NAME, STORAGE_URI
from headrace.cli.commands.imports.results import refuse, report, skip_option
from headrace.cli.commands.starter import name_for, write_folder
from headrace.cli.documents import as_yaml, print_objects
from headrace.cli.options import BadInput, F, chosen, cluster_options, output_option
from headrace.core.documents.yaml_slips import slip_in
from headrace.core.schedules.schedule import ScheduleError, parse_schedule

if TYPE_CHECKING:
    from headrace.importers.graph import Graph
    from headrace.importers.packaging import Wanted

MAX_BYTES = 512 * 2**20


def _matching(pattern: str) -> Callable[[click.Context, click.Parameter, str | None], str | None]:
    def check(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(pattern, value):
            raise click.BadParameter(f"{value!r} is not {EXPECTED[pattern]}")
        return value

    return check


def _graph_options(command: F) -> F:
    for option in (
        cluster_options,
        output_option("yaml"),
        skip_option,
        click.option("--connection", callback=_matching(NAME), help="The Secret that chooses the engine."),
        click.option("--tag", "tags", multiple=True, help="Run only actions with this tag. May be repeated."),
        click.option(
            "--publish",
            metavar="URI",
            callback=_matching(STORAGE_URI),
            help="Upload the graph to this s3:// or gs:// folder, under its digest.",
        ),
        click.option(
            "--project",
            "folder",
            metavar="DIR",
            type=click.Path(file_okay=False, path_type=Path),
            help="Write a project to this folder, with a file for each model.",
        ),
        click.option("--schedule", metavar="CRON", help="Print a LakeTask that runs on this schedule."),
        click.option("--name", callback=_matching(NAME), help="The object's name. Default: the file's."),
        click.argument("file", type=click.Path(readable=False)),
    ):
        command = option(command)
    return command


@click.command()
@_graph_options
def dataform(file: str, **options: Any) -> None:
    """A Dataform project, from the output of `dataform compile --json`."""
    from headrace.importers.dataform import convert

    _print(file, convert, **options)


@click.command()
@_graph_options
@click.option(
    "--project-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that holds the seeds' folder. Default: the one above the manifest's.",
)
def dbt(file: str, project_dir: Path | None, **options: Any) -> None:
    """A dbt project, from the target/manifest.json that `dbt compile` writes."""
    from headrace.importers.dbt.project import convert

    project = project_dir or (Path() if file == "-" else Path(file).absolute().parent.parent)
    _print(file, lambda manifest: convert(manifest, project), source=project, **options)


def _print(
    file: str,
    convert: "Callable[[Json], Graph]",
    name: str | None,
    connection: str | None,
    skip_unsupported: bool,
    output: str,
    folder: Path | None,
    source: Path | None = None,
    **rest: Any,
) -> None:
    from headrace.api.problems import Invalid
    from headrace.importers.packaging import Wanted, manifests
    from headrace.pod.plan import RunnerError
    from headrace.pod.storage import upload

    try:
        if rest["schedule"] is not None:
            parse_schedule(rest["schedule"])
    except ScheduleError as error:
        raise BadInput(f"--schedule: {error}") from None
    try:
        graph = convert(_read(file))
        left_out = graph.finish(connection, skip_unsupported=skip_unsupported)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise BadInput(
            f"{file}: is not as the compiler writes it ({error!r}); compile the project again"
        ) from None
    for model in () if folder else graph.tests:
        graph.warn(model, "dropped its unit tests, which only --project can hold")
    report("warning", file, graph.warnings)
    report("left out", file, left_out)
    report("error", file, [*graph.problems, *graph.unsupported.values()])
    if graph.problems or graph.unsupported:
        raise refuse(could_skip=not graph.problems)
    if folder:
        _write(folder, graph, Wanted(name or name_for(folder), chosen("namespace"), **rest), source)
        return
    name = name or re.sub(r"[^a-z0-9]+", "-", Path(file).stem.lower())[:63].strip("-") or "graph"
    try:
        print_objects(manifests(graph, Wanted(name, chosen("namespace"), **rest), upload), output)
    except Invalid as error:
        raise BadInput(f"{file}: {error}") from None
    except RunnerError as error:
        raise click.ClickException(str(error)) from None


def _write(folder: Path, graph: "Graph", wanted: "Wanted", source: Path | None) -> None:
    from headrace.importers.folders import data_files, project_files

    if wanted.publish:
        raise BadInput("with --project, give --publish to `headrace build` or `headrace apply`")
    data = data_files(graph, source) if source and source.resolve() != folder.resolve() else {}
    write_folder(folder, data | project_files(graph, wanted, lambda it: as_yaml([it])))
    click.echo(
        f"Wrote {len(graph.actions):,} actions. Run them with:"
        f" headrace run --local {shlex.quote(str(folder))}"
    )


def _read(file: str) -> Json:
    try:
        with click.open_file(file, "rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise BadInput(f"{file}: is larger than {MAX_BYTES // 2**20} MiB")
        text = data.decode(json.detect_encoding(data))
        if not text.strip():
            raise BadInput(f"{file}: is empty; did the compiler fail?")
        # Dataform prints log lines, its own and the project's, ahead of the graph.
        start = re.search(r"^\{\r?$", text, re.MULTILINE)
        document = json.loads(text[start.start() :] if start else text)
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        slip = slip_in(error.doc.split("\n", error.lineno)[error.lineno - 1], is_yaml=False)
        line = error.lineno + text.count("\n", 0, len(text) - len(error.doc))
        reason = f"line {line} {slip}" if slip else f"line {line}, column {error.colno}: {error.msg}"
        raise BadInput(f"{file}: is not valid JSON: {reason}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file}: is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise BadInput(f"{file}: holds no JSON object")
    return document
