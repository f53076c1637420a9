"""Sends probes, and hands their answers to those who asked.

A probe is an invocation that the operator deletes once it has ended. One runs at a time for each place, and
takes all the questions that have come since the last. Nothing here is stored: after a restart, whoever still
needs an answer asks again.
"""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from headrace.api.base import Json
from headrace.api.invocation import state_of
from headrace.api.meta import PROBE_LABEL
from headrace.api.tables import MAX_PROBED, ProbedTable
from headrace.core.attempts.retry import backoff
from headrace.core.tables import probes
from headrace.core.tables.definitions import digest
from headrace.core.tables.probes import Answer, Place, Waiting
from headrace.kube.cache import Key, key_of
from headrace.kube.client import ApiError
from headrace.kube.resources import INVOCATIONS
from headrace.operator import metrics
from headrace.operator.cluster.view import Cluster
from headrace.operator.queue import WorkQueue

_FIRST_PAUSE = timedelta(seconds=5)  # after a probe has failed
_MOST_DOUBLINGS = 4


@dataclass
class _Question:
    tables: list[ProbedTable]
    wake: Callable[[Answer], None]
    due: datetime


@dataclass
class _Site:
    place: Place
    waiting: dict[Hashable, _Question] = field(default_factory=dict)
    sent: dict[Hashable, _Question] = field(default_factory=dict)
    probe: Json | None = None  # the invocation under way
    is_created: bool = False
    failures: int = 0
    pause_until: datetime | None = None


class Probes:
    def __init__(self, cluster: Cluster, queue: WorkQueue) -> None:
        self._cluster, self._queue = cluster, queue
        self._sites: dict[Key, _Site] = {}
        self._ended: dict[Key, set[str]] = {}  # the probes that are to be deleted, by their site
        self._answers: dict[Hashable, dict[Place, Answer]] = {}

    def ask(
        self,
        asker: Hashable,
        place: Place,
        tables: list[ProbedTable],
        wake: Callable[[Answer], None],
        due: datetime | None = None,
    ) -> None:
        """Have the next probe of a place look at these tables.

        It replaces the asker's last question there.
        """
        site = self._sites.setdefault(key := _key_of(place), _Site(place))
        site.waiting[asker] = _Question(tables, wake, due or self._cluster.clock())
        self._queue.add(key)

    def withdraw(self, asker: Hashable, place: Place) -> None:
        if site := self._sites.get(_key_of(place)):
            site.waiting.pop(asker, None)

    def look(
        self, asker: Hashable, place: Place, tables: list[ProbedTable], wake: Callable[[], None]
    ) -> Answer:
        """Return the answer to the asker's question, once. Until there is one, raise Waiting."""
        if answer := self.take(asker, place):
            return answer
        raise Waiting(self.request(asker, place, tables, wake))

    def request(
        self, asker: Hashable, place: Place, tables: list[ProbedTable], wake: Callable[[], None]
    ) -> str:
        """Ask, unless the asker's last question is open or its answer is yet to `take`.

        Say how that stands.
        """
        site, is_answered = self._sites.get(_key_of(place)), place in self._answers.get(asker, {})
        if not (is_answered or (site and (asker in site.waiting or asker in site.sent))):

            def keep(answer: Answer) -> None:
                self._answers.setdefault(asker, {})[place] = answer
                wake()

            self.ask(asker, place, tables, keep)
        probe = site and site.probe and self._cluster.caches[INVOCATIONS].get(*key_of(site.probe))
        trouble = (probe or {}).get("status", {}).get("message")
        return f"Waiting for a probe of {place.connection}" + (f": {trouble}" if trouble else "")

    def take(self, asker: Hashable, place: Place) -> Answer | None:
        answers = self._answers.get(asker, {})
        answer = answers.pop(place, None)
        if not answers:
            self.forget(asker)
        return answer

    def forget(self, asker: Hashable) -> None:
        self._answers.pop(asker, None)

    def answered(self, probe: Key, answer: Answer) -> None:
        """Hand out a probe's answer. The store has taken it in."""
        for site in self._sites.values():
            if site.probe and key_of(site.probe) == probe:
                self._deliver(site, answer)

    def _deliver(self, site: _Site, answer: Answer) -> None:
        questions, site.sent = site.sent, {}
        if not questions:
            return
        has_failed = answer.problem or any(it.problem for it in answer.tables.values())
        metrics.PROBES.labels("Failed" if has_failed else "Succeeded").inc()
        pause = backoff(_FIRST_PAUSE, min(site.failures, _MOST_DOUBLINGS))
        site.failures = site.failures + 1 if has_failed else 0
        site.pause_until = self._cluster.clock() + pause if has_failed else None
        for question in questions.values():
            question.wake(answer)

    def saw(self, invocation: Json) -> None:
        if label := invocation["metadata"].get("labels", {}).get(PROBE_LABEL):
            key = invocation["metadata"]["namespace"], label
            if state_of(invocation).finished:
                self._ended.setdefault(key, set()).add(invocation["metadata"]["name"])
            self._queue.add(key)

    async def reconcile(self, key: Key) -> datetime | None:
        cache, site = self._cluster.caches[INVOCATIONS], self._sites.get(key)
        if (
            site
            and site.probe
            and site.is_created
            and (not (current := cache.get(*key_of(site.probe))) or state_of(current).finished)
        ):
            status = (current or {}).get("status", {})
            self._deliver(site, Answer(problem=status.get("message") or "the probe ended without an answer"))
            site.probe = None
        for name in list(self._ended.get(key, ())):
            if old := cache.get(key[0], name):
                await self._cluster.client.delete(INVOCATIONS, old)
                self._cluster.lost(INVOCATIONS, old)
            self._ended[key].discard(name)
        if not self._ended.get(key):
            self._ended.pop(key, None)
        if not site or (site.probe and site.is_created):
            return None
        return await self._send(key, site)

    async def _send(self, key: Key, site: _Site) -> datetime | None:
        if not site.probe:
            due = min((it.due for it in site.waiting.values()), default=None)
            start = max(filter(None, (due, site.pause_until)), default=None)
            if start and start > self._cluster.clock():
                return start
            if not site.waiting:
                del self._sites[key]
                return None
            site.probe, site.is_created = self._next_probe(key, site), False
        try:
            created = await self._cluster.client.ensure(INVOCATIONS, site.probe)
        except ApiError as error:
            if error.code not in (400, 403, 404, 413, 422):
                raise
            site.probe = None
            self._deliver(site, Answer(problem=f"cannot create a probe: {error}"))
            return site.pause_until
        site.is_created = True
        self._cluster.saw(INVOCATIONS, created)
        return None

    def _next_probe(self, key: Key, site: _Site) -> Json:
        names: set[str] = set()
        for asker, question in list(site.waiting.items()):
            if names and len(names) + len(question.tables) > MAX_PROBED:
                break
            names.update(it.name for it in question.tables)
            site.sent[asker] = site.waiting.pop(asker)
        tables = probes.merged(table for it in site.sent.values() for table in it.tables)
        name = f"probe-{secrets.token_hex(6)}"
        return probes.invocation_for(site.place, name, tables, key[1], self._cluster.settings.shard)


def _key_of(place: Place) -> Key:
    return place.namespace, digest(place.connection, place.pod)
