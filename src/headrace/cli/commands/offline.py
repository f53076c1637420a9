"""Implements `validate`, `schedule` and `import dataplex`, which need no cluster."""

from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import click
from pydantic import TypeAdapter, ValidationError

from headrace.api.scalars import Time, format_time
from headrace.cli.commands.imports.results import print_results, skip_option
from headrace.cli.documents import read_documents
from headrace.cli.options import BadInput, chosen, cluster_options, output_option
from headrace.cli.terminal import printable
from headrace.core.documents.parsing import Unreadable
from headrace.core.schedules.schedule import ScheduleError, parse_schedule


@click.command()
@click.argument("files", type=click.Path(readable=False), nargs=-1, required=True)
@click.option(
    "--engine",
    type=click.Choice(["ducklake", "iceberg", "spark", "bigquery"]),
    help="The engine to check SQL for.",
)
def validate(files: tuple[str, ...], engine: str | None) -> None:
    """Check manifests with no cluster. A folder stands for its YAML and JSON files, or for its project."""
    from headrace.core.manifests import check_manifest, is_ours
    from headrace.projects.deep_checks import deep_problems

    projects = [it for it in files if _is_project(it)]
    failed = False in [_validate_project(it, engine) for it in projects]
    for path in _expand(tuple(it for it in files if it not in projects)):
        try:
            manifests = read_documents(path)
        except Unreadable as error:
            click.echo(printable(f"{path}: {error}", keep="\n"), err=True)
            failed = True
            continue
        for manifest in manifests:
            metadata = manifest.get("metadata")
            name = metadata.get("name") if isinstance(metadata, dict) else None
            title = "/".join(str(part) for part in (manifest.get("kind"), name) if part)
            where = printable(f"{path}: {title}" if title else path)
            # A folder also holds other tools' settings, which have none of an object's fields.
            stray = path not in files and not manifest.keys() & {"apiVersion", "kind", "spec"}
            if stray or not is_ours(manifest):
                click.echo(f"{where}: not a Headrace object; skipped")
            elif problems := check_manifest(manifest) or deep_problems(manifest, manifests, engine):
                click.echo("\n".join(printable(f"{where}: {it}") for it in problems), err=True)
                failed = True
            else:
                click.echo(f"{where}: valid")
    if failed:
        raise click.exceptions.Exit(BadInput.exit_code)


def _is_project(given: str) -> bool:
    from headrace.projects.loading import is_project

    return given != "-" and is_project(Path(given))


def _validate_project(given: str, engine: str | None) -> bool:
    from headrace.projects import building
    from headrace.projects.folder import ProjectError
    from headrace.projects.loading import Project

    try:
        project = Project.at(given)
        building.build(project, building.ANY_BUCKET, engine)
    except ProjectError as error:
        click.echo(printable(str(error), keep="\n"), err=True)
        return False
    for it in project.ours:
        click.echo(printable(f"{it.places.text.file}: {it.title}: valid"))
    return True


def _expand(paths: tuple[str, ...]) -> list[str]:
    def inside(folder: Path) -> list[str]:
        found = [
            str(it) for it in sorted(folder.rglob("*")) if it.suffix.lower() in (".yaml", ".yml", ".json")
        ]
        if not found:
            raise BadInput(f"{folder} holds no YAML or JSON files")
        return found

    return [file for path in paths for file in (inside(Path(path)) if Path(path).is_dir() else [path])]


@click.command()
@click.argument("expression")
@click.option("--after", help="An RFC 3339 time, such as 2030-01-31T02:00:00Z. Default: now.")
@click.option("--count", type=click.IntRange(1, 100_000), default=5, show_default=True)
def schedule(expression: str, after: str | None, count: int) -> None:
    """Print a schedule's next slots, in UTC."""
    try:
        start = TypeAdapter(Time).validate_python(after) if after else datetime.now(UTC)
        slots = list(islice(parse_schedule(expression).after(start), count))
    except ValidationError:
        raise BadInput(
            f"--after: {after!r} is not a time with a zone, such as 2030-01-31T02:00:00Z"
        ) from None
    except ScheduleError as error:
        raise BadInput(str(error)) from None
    except (OverflowError, ValueError):
        raise BadInput("--count: those slots run past the year 9999") from None
    click.echo("\n".join(map(format_time, slots)))


@click.command()
@click.argument("file", type=click.Path(readable=False))
@click.option("--name", help="The task's name. Default: the one in the file, or else the file's own.")
@skip_option
@output_option("yaml")
@cluster_options
def dataplex(file: str, name: str | None, skip_unsupported: bool, output: str) -> None:
    """Dataplex tasks, from REST, client library, Terraform or Config Connector JSON or YAML."""
    from headrace.api.problems import Invalid
    from headrace.importers.dataplex import convert, tasks_in

    try:
        tasks = [task for document in read_documents(file, manifest=False) for task in tasks_in(document)]
    except (Unreadable, Invalid) as error:
        raise BadInput(f"{file}: {error}") from None
    several = len(tasks) > 1
    if name and several:
        raise BadInput(f"--name fits one task, and {file} holds {len(tasks)}")
    stem, namespace, now = Path(file).stem, chosen("namespace"), datetime.now(UTC)
    results = [
        convert(task, name=name, fallback_name=stem + f"-{number}" * several, namespace=namespace, now=now)
        for number, task in enumerate(tasks, 1)
    ]
    print_results(file, "task", results, skip_unsupported, output)
