"""Serves the calendar of a table's partitions, and the run that last built one of them."""

import asyncio

from aiohttp import web
from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.api.meta import TASK_LABEL
from headrace.api.problems import Invalid, parse
from headrace.api.task import LakeTask
from headrace.core.names import label_value
from headrace.core.pipelines.status import creation_order
from headrace.core.tables.joins import Input, Join
from headrace.core.tables.writers import task_owner
from headrace.core.tasks.changes.sources import sources_of
from headrace.core.views.overview import run_summary, stall_of
from headrace.core.views.partitions import Calendar
from headrace.core.views.table_list import changes_of, failed_partitions, has_partitions
from headrace.kube.resources import INVOCATIONS
from headrace.server.access import checked_name
from headrace.server.errors import Refusal
from headrace.server.ui.sources import Sources, View
from headrace.server.ui.tables import Subject
from headrace.sql import ranges
from headrace.store.tables import asking, browsing

_EXAMINED = 1000  # versions, for partitions that were changed by hand


async def calendar(sources: Sources, request: web.Request) -> web.Response:
    """Where several tasks write the table's partitions, the query's `task` chooses one."""
    it = await Subject.of(sources, request)
    tasks = {owner["metadata"]["name"]: owner for owner in it.writing if has_partitions(owner)}
    task = tasks.get(request.query.get("task", "")) or next(iter(tasks.values()), None)
    database, page = sources.reader.database, request.query.get("page")
    join = await database.run(_join_of, task) if task else None
    versions = await database.run(browsing.last_versions, it.namespace, it.table, _EXAMINED) if join else []
    body = await asyncio.to_thread(lambda: Calendar(it.table, task, join, versions).view(page))
    return web.json_response(
        body
        | {"tasks": list(tasks), "task": task and _task_view(task), "isKnown": it.table.present is not None}
    )


def _task_view(task: Json) -> Json:
    failed = failed_partitions(task)
    alike = [
        it for it in failed if ranges.order(it)[0] == ranges.order(failed[0])[0]
    ]  # a range is of one kind
    return {
        "name": task["metadata"]["name"],
        "failed": {"first": alike[0], "last": alike[-1]} if alike else None,
        "held": stall_of(task) or changes_of(task).get("message"),
        "backfill": {
            key: it for key, it in task.get("status", {}).get("backfill", {}).items() if key != "partitions"
        },
    }


def _join_of(connection: Connection, found: Json) -> Join | None:
    """Return a task's tables with the changes that it has yet to take in, or None if any is not known."""
    try:
        task = parse(LakeTask, found)
    except Invalid:
        return None
    if not task.status.changes or task.status.changes.generation != task.metadata.generation:
        return None  # an edit may have outdated any partition
    inputs, owner = [], task_owner(task.metadata.name)
    for source in sources_of(task):
        if not (cursor := source.cursor_in(task.status.changes)):
            return None
        at = asking.Position(cursor.connection, cursor.name, cursor.lake, cursor.version, cursor.number)
        table, changes = asking.since(connection, task.metadata.namespace, at, owner)
        if not (table and changes) or table.present is None:
            return None
        inputs.append(Input(source.entry, table, changes))
    return Join(inputs, task.spec.trigger_spec.partition_grain)


async def last_run(sources: Sources, namespace: str, task: str, partition: str) -> Json | None:
    """Return the last run of a task's partition. One that has been pruned is the store's summary of it."""
    label = label_value(task)
    live = [
        it
        for it in sources.all_in(INVOCATIONS, namespace)
        if it["metadata"].get("labels", {}).get(TASK_LABEL) == label
        and it["spec"].get("cause", {}).get("partition") == partition
    ]
    stored = await sources.reader.database.run(browsing.run_of_partition, namespace, label, partition)
    names = {it["metadata"]["name"] for it in live}
    pruned = [stored] if stored and stored["metadata"]["name"] not in names else []
    return max(live + pruned, key=creation_order, default=None)


async def partition_run(sources: Sources, request: web.Request) -> web.Response:
    namespace, partition = await sources.access.require_list(request), request.query.get("partition", "")
    if len(partition) > ranges.MAX_LENGTH:
        raise Refusal(400, f"a partition's name has at most {ranges.MAX_LENGTH} characters")
    found = await last_run(sources, namespace, checked_name(request.query.get("task", "")), partition)
    return web.json_response({"run": found and run_summary(found)})


VIEWS: dict[str, View] = {"table/partitions": calendar, "table/partition-run": partition_run}
