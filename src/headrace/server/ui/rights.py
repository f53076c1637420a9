"""Tells the page what its caller may do, so that it offers nothing that would be refused.

The answers only choose what is shown. Each request is checked again when it is made.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from aiohttp import web

from headrace.api.base import GROUP
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS
from headrace.server.access import checked_name
from headrace.server.ui.sources import Sources, View


class Right(NamedTuple):
    verb: str
    group: str
    resource: str
    subresource: str = ""
    is_for_one: bool = False  # it concerns one object, so a role with `resourceNames` can grant it

    def attributes(self, name: str) -> dict[str, str]:
        """Return the right as an access review states it."""
        stated = {"verb": self.verb, "group": self.group, "resource": self.resource}
        return stated | {"subresource": self.subresource, "name": name if self.is_for_one else ""}


_PATCH_TASK = Right("patch", GROUP, TASKS.plural, is_for_one=True)
_CREATE_RUN = Right("create", GROUP, INVOCATIONS.plural)
_READ_LOGS = Right("get", "", "pods", "log")

# These are done at the API server, with the caller's own credentials.
AT_THE_API_SERVER = {
    "run": [_PATCH_TASK],
    "backfill": [_PATCH_TASK],
    "cancel": [Right("patch", GROUP, INVOCATIONS.plural, is_for_one=True)],
    "retry": [_CREATE_RUN],
    "rollback": [_CREATE_RUN],
    "sql": [_CREATE_RUN, Right("delete", GROUP, INVOCATIONS.plural), Right("list", "", "pods"), _READ_LOGS],
}
# Headrace's server does these itself, so a token that was made for it alone is enough.
AT_THE_SERVER = {
    "logs": [_READ_LOGS],
    "reprocess": [Right("create", GROUP, PIPELINES.plural, "files", is_for_one=True)],
}


async def granted(
    needs: Mapping[str, Sequence[Right]], name: str, allows: Callable[[dict[str, str]], Awaitable[bool]]
) -> dict[str, bool]:
    """Return whether the caller has all that each key needs. Each right is asked about once."""
    asked = list({right for rights in needs.values() for right in rights})
    answers = await asyncio.gather(*(allows(it.attributes(name)) for it in asked))
    held = {right for right, answer in zip(asked, answers, strict=True) if answer}
    return {what: held.issuperset(rights) for what, rights in needs.items()}


def named_in(request: web.Request) -> tuple[str, str]:
    """Return the namespace, and the name of the object that the page shows, which may be empty."""
    name = request.match_info.get("name", "")
    return checked_name(request.match_info["namespace"]), name and checked_name(name)


async def of_caller(sources: Sources, request: web.Request) -> web.Response:
    at_api_server = await sources.access.user(request)
    user = at_api_server or await sources.access.caller(request)
    namespace, name = named_in(request)
    needs = AT_THE_SERVER | (AT_THE_API_SERVER if at_api_server else {})
    found = await granted(needs, name, partial(sources.access.allows, user, namespace))
    if not any(found.values()):
        await sources.access.require_list(
            request
        )  # a stranger to the namespace is refused, as on every route
    return web.json_response(dict.fromkeys(AT_THE_API_SERVER, False) | found)


VIEWS: dict[str, View] = {"rights": of_caller, "rights/{name}": of_caller}
