"""Finds out why a running Spark driver has no executors.

If the API server refuses an executor's pod, Spark logs that and asks again, without end. No object and no
Event shows it, so the driver's log is the only evidence.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from cachetools import LRUCache

from headrace.api.observed import Pod
from headrace.core.attempts import executors, jobs
from headrace.core.attempts.jobs import Live
from headrace.kube.client import ApiError, Client
from headrace.kube.resources import PODS

_FIRST_LOOK = timedelta(seconds=8)  # after the driver's start, when most have their executors
_LOOK_AGAIN = timedelta(seconds=8)
_LOOK_AGAIN_LATER = timedelta(seconds=25)  # a notebook may never ask for any
_TAIL = {"tailLines": "500", "limitBytes": str(2**20), "sinceSeconds": "120"}


class Refusals:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._known = LRUCache[str, Live](4096)  # by the driver's UID

    async def of(self, driver: Pod, its_executors: list[Pod], now: datetime) -> Live | None:
        """Return what a driver without executors waits for, if anything, and when to look again."""
        uid, state = driver["metadata"]["uid"], jobs.main_state(driver).get("running")
        if state is None or not executors.is_driver(driver) or not all(map(jobs.is_over, its_executors)):
            self._known.pop(uid, None)
            return None
        started = datetime.fromisoformat(state.get("startedAt") or driver["metadata"]["creationTimestamp"])
        known = self._known.get(uid) or Live(check_at=started + _FIRST_LOOK)
        if known.check_at and now >= known.check_at:
            pause = _LOOK_AGAIN if now - started < timedelta(minutes=2) else _LOOK_AGAIN_LATER
            found = executors.refusal_in(await self._tail(driver), known.starting_since or now)
            known = self._known[uid] = replace(found or Live(), check_at=now + pause)
        return known

    async def _tail(self, pod: Pod) -> str:
        path = PODS.path(pod["metadata"]["namespace"], pod["metadata"]["name"], "log")
        try:
            chunks = [it async for it in self._client.stream(path, container=jobs.MAIN, **_TAIL)]
        except ApiError:  # its node does not answer, which says nothing about its executors
            return ""
        return b"".join(chunks).decode(errors="replace")
