"""Cancels and retries a run."""

from aiohttp import web

from headrace.api.base import Json
from headrace.api.meta import CANCEL_ANNOTATION
from headrace.core import names
from headrace.core.graphs.targets import UnknownTarget
from headrace.core.invocations.cancelling import why_not_cancel
from headrace.kube import retrying
from headrace.kube.resources import INVOCATIONS
from headrace.server.access import checked_name
from headrace.server.errors import Refusal
from headrace.server.ui.commands.caller import Caller, Command, json_body
from headrace.server.ui.retries import action_names


async def cancel(caller: Caller, request: web.Request) -> Json:
    invocation = await caller.get(INVOCATIONS, request)
    if refusal := why_not_cancel(invocation):
        raise Refusal(409, f"{invocation['metadata']['name']} cannot be cancelled: {refusal}")
    mark = {"metadata": {"annotations": {CANCEL_ANNOTATION: "true"}}}
    await caller.client.patch(INVOCATIONS, invocation, mark)
    return {}


async def retry(caller: Caller, request: web.Request) -> Json:
    """Retry a run, and with it the actions in `from`.

    If it already has a retry, that one is returned, because a second would repeat the actions that
    succeeded in the first.
    """
    name = checked_name(request.match_info["name"])
    again = action_names((await json_body(request) if request.body_exists else {}).get("from", []))
    if not (old := await caller.find(request, name)):
        raise Refusal(404, f"there is no invocation {name}")
    try:
        if later := await caller.find(request, names.restart_name(name, old["metadata"]["uid"])):
            new = retrying.as_asked(later, again)
        else:
            new = await retrying.retry(
                caller.client, old, await retrying.living_owner(caller.client, old), again
            )
    except retrying.NotRetried as error:
        raise Refusal(409, str(error)) from None
    except UnknownTarget as error:
        raise Refusal(400, f"from: {error}") from None
    return {"invocation": new["metadata"]["name"]}


COMMANDS: dict[str, Command] = {"invocations/{name}/cancel": cancel, "invocations/{name}/retry": retry}
