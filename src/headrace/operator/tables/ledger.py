"""Records what attempts report of their tables, and tells those who follow them.

It is the driver's `Lakes`.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime

from headrace.api.base import Json
from headrace.api.tables import ProbedTable
from headrace.api.workflow import Action
from headrace.core.tables.builds import Build, Ending
from headrace.core.tables.index import Changes, Version
from headrace.core.tables.probes import Answer, Place
from headrace.kube.cache import Key, key_of
from headrace.kube.resources import TASKS
from headrace.operator import metrics
from headrace.operator.cluster.view import FOLLOWS, Cluster
from headrace.operator.queue import Queues
from headrace.operator.tables.probes import Probes
from headrace.store.database import Database, StoreError
from headrace.store.tables import asking, builds, chains, recording

log = logging.getLogger(__name__)


def cursors_in(tasks: Iterable[Json]) -> Iterable[tuple[str, Json]]:
    """Yield each cursor of these tasks, with its namespace."""
    for task in tasks:
        for cursor in task.get("status", {}).get("changes", {}).get("cursors", []):
            yield task["metadata"]["namespace"], cursor


class Ledger:
    def __init__(
        self,
        cluster: Cluster,
        database: Database,
        probes: Probes,
        queues: Queues,
        on_write: Callable[[str, bool], None],
    ) -> None:
        """`on_write` gets a namespace whose tables have moved, and whether the action had `freshness`."""
        self._cluster, self._database, self._probes = cluster, database, probes
        self._queues, self._on_write = queues, on_write

    def _cursors(self, namespace: str) -> list[Json]:
        return [it for _, it in cursors_in(self._cluster.caches[TASKS].find(namespace, FOLLOWS))]

    async def index_for(self, namespace: str, action: Action) -> Json:
        if action.probe:
            names = [it.name.lower() for it in action.probe.tables]
            asked = {"asked": self._cluster.clock().timestamp()}
            return {
                "index": asked
                | await self._database.run(asking.for_probe, namespace, action.connection or "", names)
            }
        keeps: defaultdict[str, set[str]] = defaultdict(set)
        if cursors := self._cursors(namespace):
            lake = await self._database.run(chains.lake_of, namespace, action.connection or "")
            for cursor in (it for it in cursors if lake in (None, it["lake"])):
                keeps[cursor["name"]].add(cursor["version"])
        return {"keeps": {name: sorted(versions) for name, versions in keeps.items()}}

    async def record(self, ending: Ending) -> bool:
        place, report = ending.place, ending.report
        try:
            recorded = await self._database.run(recording.record, ending)
            if report.incomplete and not ending.is_probe:
                await self.doubt(place)
        except StoreError as error:
            if ending.is_probe:
                raise
            log.warning("the versions are left to a probe: %s", error)
            return False
        if ending.is_probe and report.lake:
            answer = Answer(report.lake, {it.name: it for it in report.probed})
            self._probes.answered((place.namespace, ending.by.run), answer)
        metrics.VERSIONS.inc(len(report.writes))
        self._follow_up(place, recorded)
        if recorded.moved:
            self._on_write(place.namespace, bool(ending.build and ending.build.freshness))
        return True

    def _follow_up(self, place: Place, recorded: recording.Recorded) -> None:
        """Wake the tables' followers, and send a probe where the index has a gap."""
        self._wake_followers(place.namespace, recorded.moved)
        for name in recorded.moved - recorded.doubted.keys():
            self._probes.withdraw(("gap", name), place)
        for name, due in recorded.doubted.items():
            self._probes.ask(
                ("gap", name),
                place,
                [ProbedTable(name=name)],
                lambda _: None,
                datetime.fromtimestamp(due, UTC),
            )

    def _wake_followers(self, namespace: str, names: Iterable[str]) -> None:
        for name in names:
            for task in self._cluster.caches[TASKS].find(namespace, FOLLOWS + name):
                self._queues.tasks.add(key_of(task))

    async def doubt(self, place: Place) -> None:
        """Note that any table of a lake may have been written, and probe those that tasks follow."""
        namespace = place.namespace
        await self._database.run(
            recording.doubt, namespace, place.connection, self._cluster.clock().timestamp()
        )
        if not (cursors := self._cursors(namespace)):
            return
        lake = await self._database.run(chains.lake_of, namespace, place.connection)
        if names := {it["name"] for it in cursors if it["lake"] == lake}:

            def leave_to_followers(answer: Answer) -> None:
                self._wake_followers(namespace, names - answer.tables.keys())

            self._probes.ask("doubt", place, [ProbedTable(name=it) for it in names], leave_to_followers)

    async def builds(self, namespace: str, owner: str) -> list[Build]:
        return await self._database.run(builds.of_owner, namespace, owner)

    async def changes(
        self, namespace: str, lake: str, since: Mapping[str, tuple[str, str]]
    ) -> dict[str, Changes | None]:
        return await self._database.run(asking.changes, namespace, lake, since)

    async def versions_by(
        self, namespace: str, connection: str, table: str, run: str, action: str
    ) -> list[Version]:
        return await self._database.run(asking.versions_by, namespace, connection, table, run, action)

    def look(self, run: Key, place: Place, tables: list[ProbedTable]) -> Answer:
        return self._probes.look(("run", run), place, tables, lambda: self._queues.runs.add(run))

    def forget(self, run: Key) -> None:
        self._probes.forget(("run", run))
