"""Checks, before a retry begins, that the rows of the actions which it keeps are still there."""

from collections import defaultdict
from dataclasses import replace

from headrace.api.invocation import WorkflowInvocation
from headrace.api.progress import ActionStatus
from headrace.api.tables import TableWrite
from headrace.core.graphs.graph import Graph
from headrace.core.invocations import overwrites
from headrace.core.invocations.overwrites import KeptWrite
from headrace.core.tables import probes
from headrace.core.tables.probes import Answer, Place, Waiting
from headrace.driver.surroundings import Lakes


class Unchecked(Exception):
    """The probe has failed, so the retry cannot begin yet."""


async def redo_overwritten(
    lakes: Lakes,
    invocation: WorkflowInvocation,
    graph: Graph,
    statuses: list[ActionStatus],
    answers: dict[Place, Answer],
) -> set[int]:
    """Reset the actions that must run again, and return them. It raises Waiting, Unchecked or Invalid.

    The caller keeps `answers` from one call to the next.
    """
    metadata, by_place = invocation.metadata, defaultdict[Place, list[KeptWrite]](list)
    for kept in overwrites.kept_writes(graph, statuses):
        action = kept.node.action
        place = Place.of(metadata.namespace, action.lake_connection or "", invocation.spec, action)
        if writes := await _with_versions(lakes, place, kept):
            by_place[place] += writes
    waiting = None
    for place in by_place.keys() - answers.keys():
        try:
            asked = probes.merged(it.question for it in by_place[place])
            answers[place] = lakes.look((metadata.namespace, metadata.name), place, asked)
        except Waiting as error:
            waiting = error
    if waiting:
        raise waiting
    checked = []
    for place, writes in by_place.items():
        for kept in writes:
            found = answers[place].tables.get(kept.write.name)
            if not found or found.problem:
                problem = answers.pop(place).problem or (found and found.problem) or "the probe left it out"
                raise Unchecked(f"cannot check whether {kept.write.name} has changed since: {problem}")
            checked.append((kept, found))
    return overwrites.redo(graph, statuses, checked)


async def _with_versions(lakes: Lakes, place: Place, kept: KeptWrite) -> list[KeptWrite]:
    """Status has no version for a write by Spark or a container. A probe has put those in the index."""
    if kept.write.version:
        return [kept]
    name, run, action = kept.write.name, kept.unit.resumed_from or "", str(kept.node.action.target)
    return [
        replace(
            kept,
            write=TableWrite(
                name=name,
                version=it.version,
                how="REPLACE" if it.removed and it.rows == it.added else "UNKNOWN",
                partitions=it.partitions or None,
                added=it.rows if it.everything else it.added,
            ),
        )
        for it in await lakes.versions_by(place.namespace, place.connection, name, run, action)
    ]
