"""Serves the slots or partitions that a backfill would run."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

from aiohttp import web

from headrace.api.backfill import BackfillRequest
from headrace.api.base import Json
from headrace.api.problems import Invalid, parse
from headrace.api.scalars import format_time
from headrace.api.task import LakeTask
from headrace.core.tasks import previews, requests
from headrace.core.tasks.changes.sources import sources_of
from headrace.core.tasks.following import schedule_of
from headrace.kube.resources import INVOCATIONS, TASKS
from headrace.server.errors import Refusal
from headrace.server.ui.sources import Sources
from headrace.sql import ranges
from headrace.store import slots
from headrace.store.tables.chains import states

_LISTED = 400
_ASKED = ("from", "to", "partitions")


async def preview(sources: Sources, request: web.Request) -> web.Response:
    """With no range in the query, say only how a range is read, and why nothing would run."""
    found = await sources.named(request, TASKS)
    await sources.access.require_list(request)
    fields = {key: request.query[key] for key in (*_ASKED, "reprocess") if request.query.get(key)}
    hindrance = None
    try:
        task, now = parse(LakeTask, found), datetime.now(UTC)
        schedule, hindrance = schedule_of(task), requests.backfill_hindrance(task)
        body: Json = {
            "hindrance": hindrance,
            "schedule": task.spec.trigger_spec.schedule,
            "zone": schedule and schedule.zone.key,
            "skipsUnchanged": bool(task.spec.workflow and task.spec.workflow.skip_unchanged),
        }
        if fields.keys() & _ASKED:
            asked = requests.read_backfill(task, fields | {"id": "preview"}, now)
            body |= await (
                _partitions(sources, task, asked) if asked.partitions else _slots(sources, task, asked, now)
            )
    except Invalid as error:
        raise (Refusal(409, hindrance) if hindrance else Refusal(400, str(error))) from None
    return web.json_response(body)


async def _slots(sources: Sources, task: LakeTask, asked: BackfillRequest, now: datetime) -> Json:
    metadata = task.metadata
    every = await asyncio.to_thread(previews.slots_in, task, asked, now)
    live = sources.caches[INVOCATIONS].find(metadata.namespace, metadata.uid)
    stored = await sources.reader.database.run(
        slots.spanning, metadata.namespace, metadata.name, every[0], every[-1]
    )
    choices = await asyncio.to_thread(previews.choose_slots, task, asked, every, stored, live)
    chosen = [it for it in choices if it.runs]
    return {
        # These ends keep out a slot that falls due while the user reads the list.
        "from": format_time(every[0]),
        "to": format_time(every[-1]),
        "total": len(every),
        "count": len(chosen),
        "slots": _listed(choices if len(choices) <= _LISTED else chosen[:_LISTED]),
        "last": format_time(chosen[-1].slot) if chosen else None,
    }


def _listed(choices: Sequence[previews.Choice]) -> list[Json]:
    return [{"slot": format_time(it.slot), "latest": it.latest, "runs": it.runs} for it in choices]


async def _partitions(sources: Sources, task: LakeTask, asked: BackfillRequest) -> Json:
    names = {it.name for it in sources_of(task)}
    tables = await sources.reader.database.run(states, task.metadata.namespace, None, names)
    existing, chosen = await asyncio.to_thread(previews.choose_partitions, task, asked, tables)
    return {"total": len(existing), "count": len(chosen), "partitions": ranges.pack(chosen)}
