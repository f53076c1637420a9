"""Judges, for `headrace doctor`, whether the webhooks of tasks and pipelines could be called."""

from collections.abc import Iterator, Sequence

from headrace.api.base import Json
from headrace.api.meta import NOTIFICATIONS_SECRET
from headrace.core.diagnosis.findings import Finding, host_of, is_barred, values_of

_KEY_FIELDS = ("urlKey", "routingKeyFrom")


def _webhooks(items: Sequence[Json]) -> Iterator[tuple[str, Json]]:
    for item in items:
        spec = item["spec"]
        config = spec.get("workflow", {}).get("notificationsConfig") or spec.get("notificationsConfig", {})
        yield from ((item["metadata"]["name"], it) for it in config.get("webhooks", []))


def needs_secret(items: Sequence[Json]) -> bool:
    return any(field in hook for _, hook in _webhooks(items) for field in _KEY_FIELDS)


def of_webhooks(items: Sequence[Json], secret: Json | None, allowed: Sequence[str] | None) -> Finding:
    """Of a URL, the finding shows only the host. `allowed` is None if the chart's list could not be read."""
    hooks, values = list(_webhooks(items)), values_of(secret)
    for owner, hook in hooks:
        subject = f"A webhook of {owner}"
        for key in (hook[it] for it in _KEY_FIELDS if it in hook):
            if not values.get(key):
                detail = f"{subject} needs the key {key}, which the Secret {NOTIFICATIONS_SECRET} lacks"
                return Finding("problem", detail, "Add the key")
        if not (host := host_of(hook.get("url") or values[hook["urlKey"]])):
            return Finding("problem", f"{subject} has a bad URL", "Write https://HOST[:PORT]/PATH")
        if is_barred(host, allowed):
            detail = f"{subject} goes to {host}, which the operator may not call"
            return Finding("problem", detail, "Add the host to the chart's allowedHosts")
    if not hooks:
        return Finding("ok", "No task or pipeline has one")
    hosts = "their hosts were not checked" if allowed is None else "their hosts are allowed"
    return Finding("ok", f"The webhooks have their keys, and {hosts}")
