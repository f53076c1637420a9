"""Implements `headrace match` and `headrace reprocess`, the commands for pipelines and their files."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.input_file import InputFile
from headrace.api.pipeline import MAX_PREVIEWED, Pipeline, ReprocessRequest
from headrace.api.problems import Invalid, parse
from headrace.cli.client.lookup import require, server_for
from headrace.cli.commands.completion import pipeline_names
from headrace.cli.documents import print_objects, read_documents
from headrace.cli.options import BadInput, cluster_options, connected, output_option
from headrace.cli.terminal import note, printable
from headrace.core.documents.parsing import Unreadable
from headrace.core.manifests import named
from headrace.core.pipelines import file_versions, sources
from headrace.core.pipelines.previews import preview_id
from headrace.core.pipelines.triggers import judge
from headrace.kube.resources import PIPELINES

if TYPE_CHECKING:
    from headrace.cli.client.server import Server
    from headrace.kube.client import Client

_PAUSES = (0.5, 2, 5)  # the seconds before each new try of a request


@click.command()
@click.argument("pipeline", type=click.Path())
@click.argument("file", type=click.Path(readable=False))
@cluster_options
def match(pipeline: str, file: str) -> None:
    """Say whether, and why, a file would trigger a pipeline. Exit 1 means that it would not.

    PIPELINE is a manifest, or the name of a pipeline in the cluster. FILE holds an inputFile, as JSON.
    """

    if (
        pipeline == "-"
        or Path(pipeline).exists()
        or "/" in pipeline
        or pipeline.lower().endswith((".yaml", ".yml", ".json"))
    ):
        _explain(_only(pipeline, "Pipeline"), pipeline, file)
    else:
        _match_stored(name=pipeline, file=file)


@connected
async def _match_stored(client: Client, name: str, file: str) -> None:
    _explain(await require(client, PIPELINES, name), name, file)


def _only(path: str, kind: str | None) -> Json:
    try:
        found = [it for it in read_documents(path) if kind is None or it.get("kind") == kind]
    except Unreadable as error:
        raise BadInput(f"{path}: {error}") from None
    if len(found) != 1:
        raise BadInput(f"{path}: expected one {kind or 'inputFile'}, but found {len(found)}")
    return found[0]


def _explain(manifest: Json, where: str, path: str) -> None:
    document = _only(path, None)
    try:
        pipeline = parse(Pipeline, named(manifest))
        where = path
        given = parse(InputFile, document.get("inputFile", document))
        sighting = file_versions.Sighting(given.uri, given.version or "", 0, given=given.completed())
    except Invalid as error:
        raise BadInput("\n".join(f"{where}: {problem}" for problem in error.problems)) from None
    source = sources.source_of(given.uri, pipeline.spec.sources)
    verdict = judge(pipeline, file_versions.input_file(sighting, file_versions.Head(), [], source))
    matches, reasons = verdict.matches, verdict.reasons
    if reason := sources.reason_to_skip(given.uri, pipeline.spec.sources):
        matches, reasons = False, [reason]
    click.echo("\n".join(["It matches." if matches else "It does not match.", *map(printable, reasons)]))
    if pipeline.spec.disabled:
        click.echo("warning: the pipeline is disabled, so it starts no runs", err=True)
    if not matches:
        raise click.exceptions.Exit(1)


def _time(_: click.Context, option: click.Parameter, text: str | None) -> str | None:
    return f"{text}T00:00:00Z" if text and len(text) == len("2030-01-31") else text


@click.command()
@click.argument("pipeline", shell_complete=pipeline_names)
@click.option(
    "--unprocessed", "files", flag_value="unprocessed", help="Files that never had a run. The default."
)
@click.option("--failed", "files", flag_value="failed", help="Files whose run failed or was cancelled.")
@click.option("--all", "files", flag_value="all", help="Every file that is not waiting or running.")
@click.option(
    "--from", "--since", "since", callback=_time, help="Modified at or after this date or time, in UTC."
)
@click.option("--to", "--until", "until", callback=_time, help="Modified before this date or time.")
@click.option("--key", help="A key or URI, or a glob of either.")
@click.option("--dry-run", is_flag=True, help="Only print the files.")
@click.option(
    "--confirm", metavar="ID", help="Queue the files only if they are those of the dry run with this id."
)
@output_option()
@connected
async def reprocess(
    client: Client,
    pipeline: str,
    output: str | None,
    dry_run: bool,
    confirm: str | None,
    **choice: str | None,
) -> None:
    """Queue the latest version of files that match a pipeline now, and print their URIs."""
    try:
        asked = parse(ReprocessRequest, {key: value or None for key, value in choice.items()}).to_json()
    except Invalid as error:
        raise BadInput(f"--{error}") from None
    stored = await require(client, PIPELINES, pipeline)
    name, server = stored["metadata"]["name"], server_for(client)
    shown = [it async for it in server.reprocess(name, asked | {"dryRun": True})]
    identity = preview_id(client.namespace, name, shown)
    is_stale = confirm not in (None, identity)
    is_preview, files = dry_run or is_stale, []
    for start in range(0, len(shown), MAX_PREVIEWED):
        batch = shown[start : start + MAX_PREVIEWED]
        files += (batch := batch if is_preview else await _queue(server, name, asked | {"only": batch}))
        for file in [] if output else batch:
            click.echo("".join(it if it.isprintable() else repr(it)[1:-1] for it in file["uri"]))
    if output:
        print_objects([{"files": files} | ({"previewId": identity} if is_preview else {})], output)
    if is_stale:
        note("Nothing was queued, since the files are no longer those of that dry run")
    held = "; they wait while the pipeline is disabled" if stored["spec"].get("disabled") and files else ""
    note(f"{'Would queue' if is_preview else 'Queued'} {len(files)} of its files{held}")
    if is_preview and files:
        note(f"To queue exactly these, give the same filters with --confirm {identity}")
    if len(files) < len(shown):
        note(f"Left out {len(shown) - len(files)} that changed meanwhile")
    if is_stale:
        raise click.exceptions.Exit(1)


async def _queue(server: Server, pipeline: str, request: Json) -> list[Json]:
    """Queue previewed files. The server queues them once, so a request without a reply is sent again."""
    import asyncio

    from headrace.kube.client import ApiError

    for pause in _PAUSES:
        try:
            return [it async for it in server.reprocess(pipeline, request)]
        except ApiError as error:
            if not error.transient:
                raise
        await asyncio.sleep(pause)
    return [it async for it in server.reprocess(pipeline, request)]
