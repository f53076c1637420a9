"""`headrace import tetra`."""

import re
from pathlib import Path

import click

from headrace.api.scalars import STORAGE_URI
from headrace.cli.documents import print_objects, read_documents
from headrace.cli.options import BadInput, chosen, cluster_options, output_option
from headrace.cli.terminal import note
from headrace.core.documents import Unreadable


@click.command()
@click.argument("file", type=click.Path(readable=False))
@click.option("--name", help="The object's name. Default: the one in the file, or else the file's own.")
@click.option(
    "--scripts",
    metavar="URI",
    default="s3://lake/task-scripts",
    show_default=True,
    help="The folder that holds a protocol's task scripts, as NAMESPACE/SLUG/VERSION.zip.",
)
@click.option(
    "--protocol-version", metavar="vX.Y.Z", help="A protocol's version. Default: the file's, or v1.0.0."
)
@output_option("yaml")
@cluster_options
def tetra(file: str, name: str | None, scripts: str, protocol_version: str | None, output: str) -> None:
    """TetraScience pipelines (JSON) and protocols (protocol.json, protocol.yml)."""
    from headrace.importers.tetra import Options, convert, definitions_in

    if not re.fullmatch(STORAGE_URI, scripts) and not scripts.startswith(("https://", "local:///")):
        raise BadInput(f"--scripts: {scripts!r} is not a folder under s3://, gs://, https:// or local:///")
    try:
        definitions = [it for document in read_documents(file) for it in definitions_in(document)]
    except Unreadable as error:
        raise BadInput(f"{file}: {error}") from None
    if not definitions:
        raise BadInput(f"{file}: holds no pipelines")
    several = len(definitions) > 1
    if name and several:
        raise BadInput(f"--name fits one definition, and {file} holds {len(definitions)}")
    results = []
    for number, definition in enumerate(definitions, 1):
        fallback = Path(file).stem + (f"-{number}" if several else "")
        options = Options(fallback, scripts, name, chosen("namespace"), protocol_version)
        results.append(result := convert(definition, options))
        where = f"{file}: definition {number}" if several else file
        for level, problems in (("warning", result.warnings), ("error", result.problems)):
            for problem in problems:
                note(f"{level}: {where}: {problem}")
    if any(result.problems for result in results):
        raise click.exceptions.Exit(BadInput.exit_code)
    titles = [f"{it.manifest['kind']}/{it.manifest['metadata']['name']}" for it in results]
    if twice := next((title for title in titles if titles.count(title) > 1), None):
        raise BadInput(f"{file}: two definitions become {twice}, and one would replace the other; rename one")
    print_objects([result.manifest for result in results], output)
