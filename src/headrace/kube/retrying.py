"""Creates a run's retry, for both `headrace retry` and the web UI."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from headrace.api.base import Json
from headrace.core.invocations import restart
from headrace.kube.cache import controller_of
from headrace.kube.resources import INVOCATIONS, PIPELINES, TASKS

if TYPE_CHECKING:  # the command loads this module, and starts sooner without the client
    from headrace.kube.client import Client


class NotRetried(Exception):
    pass


async def living_owner(client: Client, invocation: Json) -> Json | None:
    """Return the invocation's owner, if it still exists. Kubernetes deletes a run whose owner is gone."""
    reference = controller_of(invocation) or {}
    resource = next((it for it in (TASKS, PIPELINES) if it.kind == reference.get("kind")), None)
    owner = resource and await client.get(resource, invocation["metadata"]["namespace"], reference["name"])
    return owner if owner and owner["metadata"]["uid"] == reference["uid"] else None


async def retry(
    client: Client, old: Json, owner: Json | None, again: Sequence[str], spec: Json | None = None
) -> Json:
    """Create a run's retry, which also runs the actions in `again`, and return it.

    Raises NotRetried or, for a name in `again`, UnknownTarget.
    """
    if refusal := restart.why_not_retry(old, again):
        raise NotRetried(refusal)
    references = list(filter(None, [owner and controller_of(old)]))
    body = restart.restart_of(old, references, datetime.now(UTC), spec, again)
    return as_asked(await client.ensure(INVOCATIONS, body), again)


def as_asked(existing: Json, again: Sequence[str]) -> Json:
    """Return a retry that someone may have made a moment earlier, unless it runs other actions."""
    earlier = existing["spec"].get("restartOf", {})
    if set(earlier.get("from", [])) != set(again):
        name = existing["metadata"]["name"]
        raise NotRetried(
            f"{earlier.get('name')} has been retried as {name}, from other actions; retry {name} once it ends"
        )
    return existing
