"""Implements `headrace apply`."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import TYPE_CHECKING

import click

from headrace.api.base import Json
from headrace.api.problems import Invalid, parse
from headrace.api.task import LakeTask
from headrace.cli.client.lookup import server_for
from headrace.cli.commands.project import folder_argument, in_project, publish_option, upload_code
from headrace.cli.options import BadInput, chosen, connected
from headrace.cli.terminal import printable
from headrace.core.manifests import is_ours, named
from headrace.core.names import label_value
from headrace.core.reporting import amount
from headrace.core.tables.index import Changes, TableState
from headrace.core.tables.joins import Input, Join
from headrace.core.tasks.changes.sources import sources_of
from headrace.kube.resources import CONFIG_MAPS, INVOCATIONS, PIPELINES, PROTOCOLS, TASKS, Resource
from headrace.projects import building, effects
from headrace.projects.effects import Version
from headrace.projects.loading import namespace_of
from headrace.projects.packaging import CODE_LABEL, Packaged

if TYPE_CHECKING:
    from headrace.kube.client import Client

_SETTLING_LOOKS = 20
_OTHERS_CODE = timedelta(hours=1)  # another `apply` may be about to use code that is newer than this


@click.command()
@folder_argument
@publish_option
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@connected
async def apply(client: Client, path: str, publish: str | None, dry_run: bool) -> None:
    """Build a project, show what it changes, and apply it.

    Then delete the code that nothing uses any more.
    """
    with in_project(path) as project:
        built = building.build(project, publish)
    named_here = {it for packaged in built if (it := namespace_of(packaged.manifest))}
    if len(named_here) > 1 or (named_here and chosen("namespace") not in (None, *named_here)):
        raise BadInput(
            f"its manifests name the namespaces {', '.join(sorted(named_here))}; a project has one"
        )
    client.namespace = next(iter(named_here), client.namespace)
    if nameless := [it.source for it in built if not it.source.name]:
        raise BadInput(f"{nameless[0].places.where('metadata')}: apply needs a metadata.name")
    stored = [
        it | {"kind": kind.kind, "apiVersion": kind.api_version}
        for kind in (TASKS, PIPELINES, PROTOCOLS)
        for it in await client.list(kind, client.namespace)
    ]
    placed = [[await _placed(client, document) for document in it.documents] for it in built]
    await _preview(client, built, placed, stored)
    if dry_run:
        return
    upload_code(built)
    for resource, document in chain.from_iterable(placed):
        await client.apply(resource, document)
    click.echo(f"Applied to the namespace {client.namespace}.")
    await _prune(client, {label_value(it.source.name) for it in built})


async def _placed(client: Client, manifest: Json) -> tuple[Resource, Json]:
    """Return a manifest's resource, and the manifest with its namespace if its kind has one."""
    version, kind = str(manifest.get("apiVersion")), manifest.get("kind")
    if not (found := next((it for it in await client.kinds(version) if it["kind"] == kind), None)):
        raise BadInput(f"the cluster has no kind {kind} in {version}")
    metadata = manifest["metadata"] | ({"namespace": client.namespace} if found["namespaced"] else {})
    return Resource(version, found["name"], found["kind"]), manifest | {"metadata": metadata}


def _version(manifest: Json, documents: list[Json], published: dict[str, bytes]) -> Version:
    with suppress(Invalid):
        return Version(manifest, building.graph_of(manifest, documents, published, {}))
    return Version(manifest, None)


async def _preview(
    client: Client, built: list[Packaged], placed: list[list[tuple[Resource, Json]]], stored: list[Json]
) -> None:
    """Print what changes. `placed` has each object's documents, and its own manifest is the last.

    Raise if a table that is still read would lose its writer, or the server objects.
    """
    from headrace.kube.client import ApiError

    code = [
        it | {"kind": "ConfigMap"}
        for it in await client.list(CONFIG_MAPS, client.namespace, labelSelector=CODE_LABEL)
    ]
    before = {(it := _version(item, [*stored, *code], {})).title: it for item in stored}
    documents = [document for _, document in chain.from_iterable(placed)]
    after, lines = dict(before), []
    for packaged, (*_, (resource, manifest)) in zip(built, placed, strict=True):
        title, old = (
            packaged.source.title,
            await client.get(resource, namespace_of(manifest), packaged.source.name),
        )
        try:
            trial = (
                await client.apply(resource, manifest, is_trial=True) if old or is_ours(manifest) else None
            )
        except ApiError as error:
            if error.code not in (400, 422):
                raise
            raise BadInput(f"{packaged.source.places.where('')}: {error}") from None
        is_same = old and trial and _content(old) == _content(trial)
        lines.append(f"{title}: {'unchanged' if is_same else 'changed' if old else 'new'}")
        if is_ours(manifest):
            after[title] = _version(manifest, [*documents, *stored], packaged.uploads)
            lines += (
                [] if is_same else [f"  {it}" for it in effects.table_lines(before.get(title), after[title])]
            )
            lines += [f"  {it}" async for it in _partition_lines(client, old, manifest)]
    if errors := list(effects.lost_tables(list(before.values()), list(after.values()))):
        raise BadInput("\n".join([*errors[:20], "Nothing was applied."]))
    click.echo("\n".join(map(printable, lines)))


def _content(item: Json) -> Json:
    metadata = {key: item["metadata"].get(key) for key in ("labels", "annotations")}
    return {key: it for key, it in item.items() if key != "status"} | {"metadata": metadata}


async def _partition_lines(client: Client, old: Json | None, manifest: Json) -> AsyncIterator[str]:
    from headrace.kube.client import ApiError

    if not (effects.has_partitions(manifest) and effects.is_outdating(old, manifest)):
        return
    task, inputs = parse(LakeTask, named(manifest)), []
    trigger = task.spec.trigger_spec
    for source in sources_of(task):
        try:
            table = await server_for(client).table(source.name, source.place.connection, 1)
        except ApiError as error:
            cause = "no run has used it yet" if error.code == 404 else error
            yield f"runs each partition of {source.name}, whose number is not known: {cause}"
            return
        known = {"partitioning": table.get("partitioning", ""), "present": table.get("partitions", [])}
        inputs.append(Input(source.entry, TableState(lake="", name=source.name, **known), Changes()))
    count = len(Join(inputs, trigger.partition_grain).complete)
    is_kept = old and trigger.on_definition_change == "KEEP"
    verb = "marks as outdated" if is_kept else "rebuilds" if old else "runs"
    yield f"{verb} {amount(count, 'partition')}"


async def _settled_objects(client: Client) -> list[Json]:
    """Give the operator a moment to see the edits, since until then it may start a run on the old code."""
    for _ in range(_SETTLING_LOOKS):
        owners = [it for kind in (TASKS, PIPELINES) for it in await client.list(kind, client.namespace)]
        if all(
            it.get("status", {}).get("observedGeneration") == it["metadata"]["generation"] for it in owners
        ):
            break
        await asyncio.sleep(0.25)
    return owners + await client.list(PROTOCOLS, client.namespace)


async def _prune(client: Client, owners: set[str]) -> None:
    namespace, cutoff = client.namespace, datetime.now(UTC) - _OTHERS_CODE
    code = await client.list(CONFIG_MAPS, namespace, labelSelector=CODE_LABEL)
    objects = await _settled_objects(client) if code else []
    for item in effects.unused(code, objects, await client.list(INVOCATIONS, namespace)):
        metadata = item["metadata"]
        is_applied_here = any(it["manager"] == "headrace" for it in metadata.get("managedFields", []))
        is_old = datetime.fromisoformat(metadata["creationTimestamp"]) < cutoff
        if is_applied_here and (metadata["labels"][CODE_LABEL] in owners or is_old):
            await client.delete(CONFIG_MAPS, item)
            click.echo(f"ConfigMap/{metadata['name']}: deleted, since nothing uses it")
