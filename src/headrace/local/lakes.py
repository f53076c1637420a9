"""The index of the local lake's tables. It is the driver's `Lakes`."""

import asyncio
import time
from collections.abc import Callable, Mapping

from headrace.api.base import Json
from headrace.api.table_reports import Author, TablesReport
from headrace.api.tables import ProbedTable
from headrace.api.workflow import Action
from headrace.core.tables.builds import Build, Ending
from headrace.core.tables.index import Changes, Version
from headrace.core.tables.probes import Answer, Place, Waiting
from headrace.local.workplace import Resident
from headrace.store.database import Database
from headrace.store.tables import asking, builds, recording


class LocalLakes:
    def __init__(self, database: Database, resident: Resident) -> None:
        self._transact, self._resident = database.transact, resident
        self._looks: dict[Place, asyncio.Task[Answer]] = {}
        self.wake: Callable[[], None] = lambda: None
        self.doubted: dict[Place, set[str]] = {}  # the tables whose versions no report has had

    async def index_for(self, namespace: str, action: Action) -> Json:
        names = [it.name.lower() for it in action.probe.tables] if action.probe else []
        return self._index(namespace, action.connection or "", names)

    def _index(self, namespace: str, connection: str, names: list[str]) -> Json:
        return {
            "index": {"asked": time.time()} | self._transact(asking.for_probe, namespace, connection, names)
        }

    async def record(self, ending: Ending) -> bool:
        self.doubted.setdefault(ending.place, set()).update(self._transact(recording.record, ending).doubted)
        return True

    async def builds(self, namespace: str, owner: str) -> list[Build]:
        return self._transact(builds.of_owner, namespace, owner)

    async def changes(
        self, namespace: str, lake: str, since: Mapping[str, tuple[str, str]]
    ) -> dict[str, Changes | None]:
        return self._transact(asking.changes, namespace, lake, since)

    async def versions_by(
        self, namespace: str, connection: str, table: str, run: str, action: str
    ) -> list[Version]:
        return self._transact(asking.versions_by, namespace, connection, table, run, action)

    def look(self, run: tuple[str, str], place: Place, tables: list[ProbedTable]) -> Answer:
        if place not in self._looks:
            self._looks[place] = asyncio.create_task(self.probe(place, tables))
            self._looks[place].add_done_callback(lambda _: self.wake())
        if not self._looks[place].done():
            raise Waiting("Looking at the lake")
        return self._looks.pop(place).result()

    async def probe(self, place: Place, tables: list[ProbedTable]) -> Answer:
        """Bring the index of these tables up to date."""
        async with self._resident.turn:
            tracking = self._index(place.namespace, place.connection, [it.name for it in tables])
            body = {"tables": [it.model_dump(by_alias=True, exclude_defaults=True) for it in tables]}
            found = await self._resident.ask({"kind": "probe", "body": body, "tracking": tracking})
        if not isinstance(found, dict) or "problem" in found:
            return Answer(problem=found["problem"] if isinstance(found, dict) else f"exit code {found}")
        report, now = TablesReport.model_validate(found["tables"]), time.time()
        self._transact(
            recording.record, Ending(place, Author(run="", action=""), report, now, now, None, True)
        )
        return Answer(report.lake, {it.name: it for it in report.probed})

    async def settle(self) -> None:
        """Find the versions of the writes that a run has only named."""
        doubted, self.doubted, self._looks = self.doubted, {}, {}
        for place, names in doubted.items():
            if names:
                await self.probe(place, [ProbedTable(name=it) for it in sorted(names)])
