"""Reads what the overview needs beyond the cluster's objects: older failures, tables, and pruned runs."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from headrace.api.base import Json
from headrace.core.names import label_value
from headrace.core.tables.writers import actions_of
from headrace.core.views.failures import History, Wanted
from headrace.core.views.overview import FOUND_RUNS, Search, Stored
from headrace.core.views.searching import folded
from headrace.store import runs, slots
from headrace.store.schema import LAKE_TABLES, RUNS
from headrace.store.tables.ages import ages
from headrace.store.tables.chains import states

_LATEST_RUNS = 100


def histories(connection: Connection, namespace: str, wanted: Iterable[Wanted]) -> dict[str, History]:
    """Return each task's history, by its name."""
    failing, found = slots.tasks_with_failures(connection, namespace), {}
    for it in wanted:
        label = label_value(it.task)
        has_failed = it.slots and label in failing
        latest = runs.list_runs(connection, namespace, label, None, _LATEST_RUNS) if it.runs else []
        found[it.task] = History(
            slots.failed(connection, namespace, it.task, by_date=it.by_date) if has_failed else (),
            list(filter(is_of_task, latest)),
        )
    return found


def is_of_task(summary: Json) -> bool:
    """The store files a pipeline's runs under its name too, which a task may share."""
    return bool(summary["spec"].get("cause", {}).get("trigger") != "FILE")


def read(
    connection: Connection,
    namespace: str,
    owners: Mapping[str, Json],
    wanted: Sequence[Wanted],
    search: Search,
    now: datetime,
) -> Stored:
    declaring = [
        name
        for name, it in owners.items()
        if any("freshness" in one for one in (actions_of(it) or {}).values())
    ]
    stale = [
        age for _, age in ages(connection, namespace, owners, declaring) if age.expires <= now.timestamp()
    ]
    stored = Stored(histories(connection, namespace, wanted), stale)
    if search.text:
        names = connection.scalars(select(LAKE_TABLES.c.name).where(LAKE_TABLES.c.namespace == namespace))
        tables = states(connection, namespace, None, {it for it in names if search.text in folded(it)})
        stored.tables = [it for it in tables if it.kind != "ABSENT"]
        stored.runs = _runs_from(connection, namespace, search.text)
    return stored


def _runs_from(connection: Connection, namespace: str, start: str) -> list[tuple[Json, str | None]]:
    """Return the first finished runs whose names start so, with the labels of their tasks or pipelines.

    It reads one stretch of an index, so it costs the same in a history of any length.
    """
    query = select(RUNS.c.name, RUNS.c.summary, RUNS.c.task, RUNS.c.finished)
    query = query.where(RUNS.c.namespace == namespace, RUNS.c.name >= start)
    rows = connection.execute(query.order_by(RUNS.c.name, RUNS.c.created).limit(FOUND_RUNS))
    return [(json.loads(it.summary), it.task) for it in rows if it.finished and it.name.startswith(start)]
