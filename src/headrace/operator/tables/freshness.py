"""Alerts when a table's newest data is older than its action's `freshness`."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import Connection

from headrace.api.base import Json
from headrace.api.meta import Event
from headrace.api.tables import ProbedTable
from headrace.api.task import Alert
from headrace.core.reporting import clip
from headrace.core.tables import writers
from headrace.core.tables.definitions import digest
from headrace.core.tables.probes import Answer, Place
from headrace.core.tables.writers import Age, Writer
from headrace.core.tasks.messages import stale_messages
from headrace.kube.cache import Key, key_of
from headrace.kube.resources import PIPELINES, TASKS, Resource
from headrace.operator import metrics
from headrace.operator.cluster.view import Cluster
from headrace.operator.queue import WorkQueue
from headrace.operator.tables.probes import Probes
from headrace.store import outbox
from headrace.store.database import Database
from headrace.store.tables import builds
from headrace.store.tables.ages import ages
from headrace.store.tables.chains import Chain

_PAUSE = timedelta(seconds=1)  # between two looks at one namespace
_ALL = ("", "")  # the key under which the namespaces are found
_PROBE_PATIENCE = timedelta(minutes=2)


class Freshness:
    def __init__(
        self,
        cluster: Cluster,
        database: Database,
        probes: Probes,
        queue: WorkQueue,
        tasks: WorkQueue,
        on_post: Callable[[], None],
    ) -> None:
        self._cluster, self._database, self._probes = cluster, database, probes
        self._queue, self._tasks, self._on_post = queue, tasks, on_post
        self._watched: set[str] = set()  # the namespaces in which anything has `freshness`
        self._declaring: defaultdict[str, set[str]] = defaultdict(set)  # their owners whose own spec has it
        self._seen: dict[tuple[str, str], object] = {}  # each owner's UID and generation
        self._alerts: dict[str, dict[str, list[Alert]]] = {}  # by namespace and owner
        self._looked: dict[str, datetime] = {}
        self._probing: dict[tuple[str, str, str], datetime] = {}  # until when an alert waits for a probe
        self._has_listed = False
        queue.add(_ALL)

    def alerts_for(self, task: Key) -> list[Alert] | None:
        """Return a task's stale tables, or None until the store has been asked."""
        if task[0] in self._watched:
            alerts = self._alerts.get(task[0])
            return None if alerts is None else alerts.get(writers.task_owner(task[1]), [])
        return [] if self._has_listed else None

    def saw(self, resource: Resource, item: Json) -> None:
        """Take account of a task or a pipeline that has been made, edited or deleted."""
        namespace, owner, metadata = item["metadata"]["namespace"], writers.owner_name(item), item["metadata"]
        exists = self._cluster.caches[resource].get(*key_of(item)) is not None
        if exists and self._seen.get((namespace, owner)) == (
            version := (metadata["uid"], metadata.get("generation"))
        ):
            return
        self._seen.pop((namespace, owner), None)
        self._declaring[namespace].discard(owner)
        if exists:
            self._seen[namespace, owner] = version
            if any("freshness" in it for it in (writers.actions_of(item) or {}).values()):
                self._declaring[namespace].add(owner)
        self.wrote(namespace, owner in self._declaring[namespace])

    def wrote(self, namespace: str, has_freshness: bool) -> None:
        if has_freshness or namespace in self._watched:
            self._watched.add(namespace)
            self._queue.add((namespace, ""))

    async def reconcile(self, key: Key) -> datetime | None:
        namespace, now = key[0], self._cluster.clock()
        if key == _ALL:
            for it in await self._database.run(builds.namespaces_with_freshness):
                self.wrote(it, True)
            self._has_listed = True
            return None
        if (earliest := self._looked.get(namespace, now - _PAUSE) + _PAUSE) > now:
            return earliest
        self._looked[namespace] = now
        owners, watched = await self._ages(namespace)
        alerts, wake_times = defaultdict[str, list[Alert]](list), []
        for writer, age in watched:
            if age.expires > now.timestamp():
                wake_times.append(writers.moment(age.expires + 1))
                self._probing.pop((namespace, age.table.lake, age.table.name), None)
            elif until := self._awaits_probe(namespace, writer, age, now):
                wake_times.append(until)
            else:
                alert = Alert(
                    kind="Stale", slot=age.time, at=now.replace(microsecond=0), message=clip(str(age))
                )
                alerts[writer.build.owner].append(alert)
                await self._tell(namespace, owners.get(writer.build.owner), age, alert)
        self._publish(namespace, owners, alerts, len(watched))
        return min(wake_times, default=None)

    async def _ages(self, namespace: str) -> tuple[dict[str, Json], list[tuple[Writer, Age]]]:
        caches = (self._cluster.caches[it] for it in (TASKS, PIPELINES))
        items = (cache.get(*key) for cache in caches for key in cache.keys_in(namespace))
        owners = {writers.owner_name(it): it for it in items if it}
        return owners, await self._database.run(ages, namespace, owners, list(self._declaring[namespace]))

    def _awaits_probe(self, namespace: str, writer: Writer, age: Age, now: datetime) -> datetime | None:
        """Have a probe confirm an age that is in doubt, once. Return until when the alert waits for that."""
        key = namespace, age.table.lake, age.table.name
        if age.is_sure or age.table.alerted == (age.newest or 0):
            self._probing.pop(key, None)
            return None
        if key not in self._probing:

            def answered(_: Answer) -> None:
                self._probing[key] = now
                self._queue.add((namespace, ""))

            self._probing[key] = now + _PROBE_PATIENCE
            table = ProbedTable(name=age.table.name, freshness_column=age.column)
            self._probes.ask(
                ("freshness", key),
                Place(namespace, writer.build.connection, writer.build.pod),
                [table],
                answered,
            )
        return self._probing[key] if self._probing[key] > now else None

    async def _tell(self, namespace: str, owner: Json | None, age: Age, alert: Alert) -> None:
        """Notify once for each time of the newest data."""
        if not owner or age.table.alerted == (age.newest or 0):
            return
        which = digest(age.table.lake, age.table.name, age.newest)
        uid = f"{owner['metadata']['uid']}{outbox.ALERT}Stale.{which}"
        await self._database.run(
            _post,
            namespace,
            age,
            owner["metadata"] | {"uid": uid},
            stale_messages(owner, age.table.name, alert),
        )
        self._on_post()
        metrics.ALERTS.labels(alert.kind).inc()
        if "triggerSpec" not in owner["spec"]:  # a task posts its own Event
            self._cluster.events.post(
                PIPELINES, owner["metadata"], Event(at=alert.at, status=alert.kind, message=alert.message)
            )

    def _publish(
        self, namespace: str, owners: dict[str, Json], alerts: dict[str, list[Alert]], watched: int
    ) -> None:
        before, self._alerts[namespace] = self._alerts.get(namespace), alerts
        metrics.note_freshness(namespace, watched, sum(map(len, alerts.values())))
        for name, owner in owners.items():
            shows_one = owner.get("status", {}).get("alert", {}).get("kind") == "Stale"
            has_changed = [it.message for it in alerts.get(name, [])] != [
                it.message for it in (before or {}).get(name, [])
            ]
            if name.startswith("task/") and (has_changed or (shows_one and before is None)):
                self._tasks.add(key_of(owner))


def _post(connection: Connection, namespace: str, age: Age, subject: Json, messages: list[Json]) -> None:
    chain = Chain(connection, namespace, age.table.lake, age.table.name)
    chain.save(chain.locked().model_copy(update={"alerted": age.newest or 0}))
    outbox.post(connection, subject, messages)
