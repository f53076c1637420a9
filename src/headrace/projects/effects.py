"""Says what applying a project will do, given the objects that the cluster has."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.meta import OWNER_LABELS
from headrace.api.problems import parse
from headrace.api.task import LakeTask
from headrace.core.documents.graph_file import part_names
from headrace.core.graphs.graph import Graph
from headrace.core.graphs.selection import reachable
from headrace.core.manifests import named
from headrace.core.tables import definitions
from headrace.core.tasks.new_runs import workflow_of
from headrace.projects.lineage import uses_of

_SHOWN = 10


@dataclass(frozen=True)
class Version:
    """An object as it is, or as it will be."""

    manifest: Json
    graph: Graph | None  # None if it is in a bucket, or cannot be read

    @property
    def title(self) -> str:
        return f"{self.manifest['kind']}/{self.manifest['metadata']['name']}"

    @property
    def tables(self) -> set[str]:
        return {table for it in (uses_of(self.graph) if self.graph else ()) for table in it.writes}


def _some(names: Iterable[str]) -> str:
    listed = list(dict.fromkeys(names))
    return ", ".join(listed[:_SHOWN]) + f" and {len(listed) - _SHOWN:,} more" * (len(listed) > _SHOWN)


def table_lines(old: Version | None, new: Version) -> Iterator[str]:
    """Yield what an object's next run builds for the first time, builds again, or no longer builds."""
    if not new.graph:
        return
    before = {str(it.action.target): it.action for it in (old.graph.nodes if old and old.graph else ())}
    edited = [
        it.position
        for it in new.graph.nodes
        if not (was := before.get(str(it.action.target)))
        or definitions.of_rows(was) != definitions.of_rows(it.action)
    ]
    touched = {str(new.graph.nodes[it].action.target) for it in reachable(edited, new.graph.dependents)}
    uses = [it for it in uses_of(new.graph) if str(it.action.target) in touched]
    had, is_partitioned = old.tables if old else set(), has_partitions(new.manifest)
    adds_only = {
        table for it in uses if it.action.sql and it.action.sql.type == "INCREMENTAL" for table in it.writes
    } - (had if is_partitioned else set())
    written = [table for it in uses for table in sorted(it.writes)]
    for words, tables in (
        ("builds", [it for it in written if it not in had]),
        ("rebuilds", [it for it in written if it in had - adds_only]),
        ("keeps the earlier rows, until a full refresh, of", [it for it in written if it in had & adds_only]),
        ("stops writing, but does not drop,", sorted(had - new.tables)),
    ):
        yield from [f"{words} {_some(tables)}"] * bool(tables)
    if old and written and new.manifest["spec"].get("triggerSpec", {}).get("type") == "ON_DEMAND":
        yield f"at its next run; start one with `headrace run {new.manifest['metadata']['name']}`"


def has_partitions(manifest: Json) -> bool:
    return bool(manifest["spec"].get("triggerSpec", {}).get("eachPartition"))


def is_outdating(old: Json | None, new: Json) -> bool:
    """Return whether a task will run all of its partitions, or mark them as outdated."""
    task = parse(LakeTask, named(new))
    definition = definitions.of_task(workflow_of(task), task.spec.trigger_spec.tables or [])
    return definition != str((old or {}).get("status", {}).get("changes", {}).get("definition"))


def lost_tables(before: list[Version], after: list[Version]) -> Iterator[str]:
    """Yield an error for each table that will have a reader and no writer."""
    lost = set().union(*(it.tables for it in before)) - set().union(*(it.tables for it in after))
    for version in after if lost else ():
        spec = version.manifest["spec"]
        listed = spec.get("workflow", spec).get("declarations", [])
        declared = {f"{it.get('schema', 'main')}.{it['name']}".lower() for it in listed}
        readers = [
            (version.title, {it["name"].lower() for it in spec.get("triggerSpec", {}).get("tables", [])})
        ]
        readers += [
            (f"{it.action.target} in {version.title}", it.reads | it.bare)
            for it in (uses_of(version.graph) if version.graph else ())
        ]
        for reader, tables in readers:
            for table in sorted((tables & lost) - declared):
                yield (
                    f"{table} would lose its writer, and {reader} still reads it; keep the model, change that"
                    " reader, or name the table in its workflow's declarations"
                )


def unused(code: list[Json], objects: list[Json], runs: list[Json]) -> list[Json]:
    """Return the ConfigMaps that no object names, and no run that goes on or that can be retried."""
    retried = {it["spec"].get("restartOf", {}).get("name") for it in runs}
    needing = [
        it
        for it in runs
        if not (it["metadata"].get("labels", {}).keys() & OWNER_LABELS)
        or not (it.get("status", {}).get("state") == "SUCCEEDED" or it["metadata"]["name"] in retried)
    ]
    text = json.dumps([it["spec"] for it in (*objects, *needing)])
    used = {name for it in code if it["metadata"]["name"] in text for name in part_names(it)}
    return [it for it in code if it["metadata"]["name"] not in used]
