"""Serves a task, with a grid of its runs and their actions."""

import asyncio
import json
from collections import defaultdict
from datetime import UTC, datetime
from itertools import islice

from aiohttp import web

from headrace.api.base import Json
from headrace.api.meta import TASK_LABEL
from headrace.api.scalars import format_time
from headrace.core import names
from headrace.core.schedules.schedule import ScheduleError, parse_schedule
from headrace.core.views.overview import run_summary, stall_of
from headrace.kube.resources import INVOCATIONS, TASKS
from headrace.server import paging
from headrace.server.ui.sources import Sources, View, search_text
from headrace.store import browsing, runs

_RUNS = 30
_ROWS = 60
_SLOTS = 5
_CELLS = 25_000  # the most statuses read for one page; older runs of a huge graph show only their outcome


async def task(sources: Sources, request: web.Request) -> web.Response:
    found = await sources.named(request, TASKS)
    namespace, name = await sources.access.require_list(request), found["metadata"]["name"]
    scope = f"{namespace}/{name}"
    before = paging.read_token(request, scope, r"[-\w:]+ [-\w]+")
    listed = await _runs(sources, namespace, name, before.split() if before else None)
    shown, spec, status = listed[:_RUNS], found["spec"], found.get("status", {})
    stored = await sources.reader.database.run(browsing.action_texts, _stored_uids(shown))
    body = {
        "name": name,
        "description": spec.get("description") or spec.get("displayName"),
        "trigger": spec["triggerSpec"],
        "args": spec.get("executionSpec", {}).get("args", {}),
        "stall": stall_of(found),
        "queued": status.get("schedule", {}).get("queued", []),
        "slots": _next_slots(found),
        "runs": [run_summary(it) for it in reversed(shown)],
        "older": paging.make_token(scope, " ".join(_order(shown[-1]))) if len(listed) > _RUNS else None,
    }
    body |= {key: status.get(key) for key in ("alert", "waiting", "backfill", "events", "skippedSlots")}
    return web.json_response(body | await asyncio.to_thread(_grid, shown, stored, search_text(request)))


def _order(run: Json) -> list[str]:
    return [run["metadata"]["creationTimestamp"], run["metadata"]["uid"]]


async def _runs(sources: Sources, namespace: str, name: str, before: list[str] | None) -> list[Json]:
    """Return a task's runs, newest first. A run comes from its object, or from the store if it was pruned."""
    label = names.label_value(name)
    archived = await sources.reader.database.run(runs.list_runs, namespace, label, before, _RUNS + 1)
    live = [
        it
        for it in sources.all_in(INVOCATIONS, namespace)
        if it["metadata"].get("labels", {}).get(TASK_LABEL) == label and (not before or _order(it) < before)
    ]
    # The store files a pipeline's runs under its name too, which a task may share.
    ours = [it for it in archived if it["spec"].get("cause", {}).get("trigger") != "FILE"]
    return sorted({it["metadata"]["uid"]: it for it in ours + live}.values(), key=_order, reverse=True)


def _stored_uids(shown: list[Json]) -> list[str]:
    uids, room = [], _CELLS
    for run in shown:
        if "actions" not in (status := run.get("status", {})):
            if (room := room - sum(status.get("counts", {}).values())) < 0:
                break
            uids.append(run["metadata"]["uid"])
    return uids


def _grid(shown: list[Json], stored: list[tuple[str, str]], text: str) -> Json:
    """Return the grid of actions' states, with rows in the latest run's order.

    If there are too many rows, those with a failed or running action are kept.
    """
    by_uid = defaultdict(list)
    for uid, status in stored:
        by_uid[uid].append(json.loads(status))
    rows: defaultdict[str, list[str | None]] = defaultdict(lambda: [None] * len(shown))
    for age, run in enumerate(shown):
        for action in run.get("status", {}).get("actions") or by_uid[run["metadata"]["uid"]]:
            name = ".".join(filter(None, map(action["target"].get, ("database", "schema", "name"))))
            if text in name.lower():
                rows[name][-1 - age] = action.get("state", "PENDING")
    kept = set(sorted(rows, key=lambda it: ("FAILED" not in rows[it], "RUNNING" not in rows[it]))[:_ROWS])
    return {"grid": [{"name": it, "states": rows[it]} for it in rows if it in kept], "actions": len(rows)}


def _next_slots(found: Json) -> list[str]:
    """Return a task's next slots. The first comes from its status, which allows for `startTime`."""
    if not (first := found.get("status", {}).get("nextRunTime")):
        return []
    try:
        schedule = parse_schedule(found["spec"]["triggerSpec"].get("schedule", ""))
    except ScheduleError:
        return [first]
    later = schedule.after(max(datetime.fromisoformat(first), datetime.now(UTC)))
    return [first, *map(format_time, islice(later, _SLOTS - 1))]


VIEWS: dict[str, View] = {"tasks/{name}": task}
