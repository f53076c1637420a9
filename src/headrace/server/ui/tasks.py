"""Serves a task, with a grid of its runs and their actions."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web
from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.api.meta import TASK_LABEL
from headrace.core import names
from headrace.core.schedules.schedule import schedule_if_valid
from headrace.core.views import failures, task_page
from headrace.core.views.overview import by_owner, run_summary, stall_of, waiting_of
from headrace.core.views.searching import folded
from headrace.kube.resources import INVOCATIONS, TASKS
from headrace.server import paging
from headrace.server.ui import backfills
from headrace.server.ui.partial import or_outage
from headrace.server.ui.sources import Sources, View, search_text
from headrace.store import browsing, runs
from headrace.store.overview import histories, is_of_task

_RUNS = 30
_ROWS = 60
_CELLS = 25_000  # the most statuses read for one page; older runs of a huge graph show only their outcome


@dataclass(frozen=True)
class _Found:
    listed: list[Json]  # a page of runs and at least one more, if there is one; newest first
    actions: list[tuple[str, str]] = field(default_factory=list)
    history: failures.History | None = None


async def task(sources: Sources, request: web.Request) -> web.Response:
    item = await sources.named(request, TASKS)
    namespace, name = await sources.access.require_list(request), item["metadata"]["name"]
    scope, label, text = f"{namespace}/{name}", names.label_value(name), folded(search_text(request))
    before = (paging.read_token(request, scope, r"[-\w:]+ [-\w]+") or "").split()
    every = sources.all_in(INVOCATIONS, namespace)
    live = [it for it in every if it["metadata"].get("labels", {}).get(TASK_LABEL) == label]
    own = by_owner([item], live)[item["metadata"]["uid"]]
    live = [it for it in live if not before or _order(it) < before]
    found, outage = await or_outage(
        sources.reader.database.run(_read, namespace, failures.wanted_for(item, own), live, before)
    )
    found = found or _Found(sorted(live, key=_order, reverse=True))
    columns = task_page.in_time_order(shown := found.listed[:_RUNS])
    body = _described(item) | {
        "outage": outage,
        "failures": task_page.failures(failures.of_task(item, own, found.history)),
        "runs": list(map(run_summary, columns)),
        "older": paging.make_token(scope, " ".join(_order(shown[-1]))) if len(found.listed) > _RUNS else None,
    }
    return web.json_response(body | await asyncio.to_thread(_grid, shown, columns, found.actions, text))


def _described(item: Json) -> Json:
    spec, status = item["spec"], item.get("status", {})
    schedule = schedule_if_valid(spec["triggerSpec"].get("schedule"))
    return {key: status.get(key) for key in ("alert", "events", "skippedSlots")} | {
        "name": item["metadata"]["name"],
        "description": spec.get("description") or spec.get("displayName"),
        "trigger": spec["triggerSpec"],
        "zone": schedule and schedule.zone.key,
        "args": spec.get("executionSpec", {}).get("args", {}),
        "stall": stall_of(item),
        "waiting": waiting_of(item),
        "queued": status.get("schedule", {}).get("queued", []),
        "slots": task_page.next_slots(item, schedule, datetime.now(UTC)),
        "changes": task_page.changes(item),
        "backfill": task_page.backfill(item),
        "hasBackfillRequest": task_page.has_backfill_request(item),
    }


def _order(run: Json) -> list[str]:
    return [run["metadata"]["creationTimestamp"], run["metadata"]["uid"]]


def _read(
    connection: Connection, namespace: str, wanted: failures.Wanted, live: list[Json], before: list[str]
) -> _Found:
    """Add the pruned runs to those in the cluster."""
    archived = runs.list_runs(connection, namespace, names.label_value(wanted.task), before, _RUNS + 1)
    unique = {it["metadata"]["uid"]: it for it in (*filter(is_of_task, archived), *live)}
    listed = sorted(unique.values(), key=_order, reverse=True)
    actions = browsing.action_texts(connection, _stored_uids(listed[:_RUNS]))
    return _Found(listed, actions, histories(connection, namespace, [wanted])[wanted.task])


def _stored_uids(shown: list[Json]) -> list[str]:
    uids, room = [], _CELLS
    for run in shown:
        if "actions" not in (status := run.get("status", {})):
            if (room := room - sum(status.get("counts", {}).values())) < 0:
                break
            uids.append(run["metadata"]["uid"])
    return uids


def _grid(shown: list[Json], columns: list[Json], stored: Sequence[tuple[str, str]], text: str) -> Json:
    """Return the grid of actions' states, with rows in the order of the first run in `shown`.

    If there are too many rows, those with a failed or running action are kept.
    """
    by_uid = defaultdict(list)
    for uid, status in stored:
        by_uid[uid].append(json.loads(status))
    places = {run["metadata"]["uid"]: place for place, run in enumerate(columns)}
    rows: defaultdict[str, list[str | None]] = defaultdict(lambda: [None] * len(shown))
    for run in shown:
        for action in run.get("status", {}).get("actions") or by_uid[run["metadata"]["uid"]]:
            name = ".".join(filter(None, map(action["target"].get, ("database", "schema", "name"))))
            if text in folded(name):
                rows[name][places[run["metadata"]["uid"]]] = action.get("state", "PENDING")
    kept = set(sorted(rows, key=lambda it: ("FAILED" not in rows[it], "RUNNING" not in rows[it]))[:_ROWS])
    return {"grid": [{"name": it, "states": rows[it]} for it in rows if it in kept], "actions": len(rows)}


VIEWS: dict[str, View] = {"tasks/{name}": task, "tasks/{name}/backfill-preview": backfills.preview}
