"""Cancels and retries a run."""

from datetime import UTC, datetime

from aiohttp import web

from headrace.api.base import Json
from headrace.api.meta import CANCEL_ANNOTATION
from headrace.core import names
from headrace.core.invocations.restart import restart_of
from headrace.core.views.overview import run_summary
from headrace.kube.cache import controller_of
from headrace.kube.client import Client
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS
from headrace.server.access import checked_name
from headrace.server.errors import Refusal
from headrace.server.ui.commands.caller import Caller, Command


async def cancel(caller: Caller, request: web.Request) -> Json:
    invocation = await caller.get(INVOCATIONS, request)
    if run_summary(invocation)["end"]:
        raise Refusal(409, f"{invocation['metadata']['name']} has already ended")
    mark = {"metadata": {"annotations": {CANCEL_ANNOTATION: "true"}}}
    await caller.client.patch(INVOCATIONS, invocation, mark)
    return {}


async def retry(caller: Caller, request: web.Request) -> Json:
    """Retry a run.

    If it already has a retry, that one is returned, because a second would repeat the actions that
    succeeded in the first.
    """
    name = checked_name(request.match_info["name"])
    if not (old := await caller.find(request, name)):
        raise Refusal(404, f"there is no invocation {name}")
    if later := await caller.find(request, names.restart_name(name, old["metadata"]["uid"])):
        return {"invocation": later["metadata"]["name"]}
    if (state := run_summary(old)["state"]) not in ("FAILED", "CANCELLED"):
        raise Refusal(409, f"{name} is {state}; there is nothing to retry")
    body = restart_of(old, await _living_owners(caller.client, old), datetime.now(UTC))
    return {"invocation": (await caller.client.ensure(INVOCATIONS, body))["metadata"]["name"]}


async def _living_owners(client: Client, invocation: Json) -> list[Json]:
    """Return the invocation's owner reference in a list, if the owner still exists.

    Kubernetes would delete a new run at once if it named an owner that is gone.
    """
    reference = controller_of(invocation) or {}
    resource = next((it for it in (TASKS, PIPELINES) if it.kind == reference.get("kind")), None)
    owner = resource and await client.get(resource, invocation["metadata"]["namespace"], reference["name"])
    return [reference] if owner and owner["metadata"]["uid"] == reference["uid"] else []


COMMANDS: dict[str, Command] = {"invocations/{name}/cancel": cancel, "invocations/{name}/retry": retry}
