"""Says what the web UI shows of each box in a namespace's lineage."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from headrace.api.base import Json
from headrace.core.tables import writers
from headrace.core.tables.builds import Build
from headrace.core.tables.index import TableState
from headrace.core.tables.lineage import Lineage, gaps_in
from headrace.core.views import lineage_graph
from headrace.core.views.lineage_graph import Box, Graph
from headrace.core.views.table_list import Owners


class Atlas:
    """A namespace's lineage at one moment. `connections` has the lake of each."""

    def __init__(
        self,
        tables: Iterable[TableState],
        builds: Iterable[Build],
        connections: Mapping[str, str],
        owners: Mapping[str, Json],
        now: datetime,
    ) -> None:
        self.tables, self.connections = {(it.lake, it.name): it for it in tables}, connections
        self._owners, self._now, found = owners, now, writers.writers(builds, owners)
        lakes = {lake for lake, _ in self.tables} | {it.build.lake for it in found}
        self.lakes = {it: Lineage(it, found, owners) for it in lakes}
        self._listing = Owners(owners)
        self._through = {it.build.lake: it.build.connection for it in found}
        self._through |= {lake: name for name, lake in connections.items()}
        existing = (key for key, it in self.tables.items() if it.version and it.kind != "ABSENT")
        self.graph = lineage_graph.of_tables(self.lakes, existing)

    def named(self, table: str, connection: str | None) -> list[Box]:
        """Return the tables of this name, in one connection's lake or in all."""
        lakes = [self.connections.get(connection, "")] if connection else sorted(self.lakes)
        boxes = (lineage_graph.table_box(it, table.lower()) for it in lakes)
        return [it for it in boxes if it.id in self.graph.positions]

    def columns_in(self, lake: str) -> dict[str, list[str]]:
        own = (it for it in self.tables.values() if it.lake == lake)
        return {it.name: [name for name, _ in it.columns or []] for it in own}

    def owner(self, name: str) -> Json | None:
        """Return a task or a pipeline, from the name by which builds know it."""
        kind, _, label = name.partition("/")
        item = self._owners.get(name)
        return (
            {"kind": kind, "name": item["metadata"]["name"] if item else label, "exists": bool(item)}
            if name
            else None
        )

    def brief(self, box: Box) -> Json:
        """Return what is drawn of a box, and what a link to it needs."""
        found: Json = {"id": box.id, "kind": box.kind, "name": box.name, "table": box.table}
        found["connection"] = self._through.get(box.lake) if len(self.lakes) > 1 else None
        if box.reader:
            return found | {"owner": self.owner(box.reader.owner), "run": box.reader.run}
        if box.kind in ("pipeline", "file"):
            return found | {"owner": self.owner(box.id) if box.kind == "pipeline" else None}
        builds = self.lakes[box.lake].builds_of(box.table)
        last = max(builds, key=lambda it: it.time, default=None)
        return found | {
            "row": self._row(box),
            "owner": last and self.owner(last.owner),
            "run": last and last.run,
        }

    def detail(self, graph: Graph, position: int, most: int | None) -> Json:
        """Return a box with its neighbours, up to `most` on each side."""
        box = graph.boxes[position]
        found = self.brief(box)
        for side, edges in (("inputs", graph.needs), ("outputs", graph.dependents)):
            others = sorted(edges[position], key=lambda it: (graph.boxes[it].table, graph.boxes[it].name))
            listed = [
                self.brief(graph.boxes[it])
                | {"isAssumed": graph.is_assumed[(it, position) if side == "inputs" else (position, it)]}
                for it in others[:most]
            ]
            found[side] = {"boxes": listed, "count": len(others)}
        return found | (self._of_table(box) if box.kind in ("table", "column") else {})

    def _row(self, box: Box) -> Json | None:
        """Return the table's row in the list of tables. One that was only declared may have none."""
        if not ((table := self.tables.get((box.lake, box.table))) and table.version):
            return None
        return self._listing.row(table, self.lakes[box.lake].writers.get(box.table, []), self._now)

    def _of_table(self, box: Box) -> Json:
        lineage, table = self.lakes[box.lake], self.tables.get((box.lake, box.table))
        return {
            "columns": [{"name": name, "type": type_} for name, type_ in (table and table.columns) or []],
            "isLoaded": bool(lineage.loaders_of(box.table)),
            "writers": [
                {"owner": self.owner(it.owner), "action": it.action, "run": it.run, "gaps": gaps_in(it)}
                for it in lineage.builds_of(box.table)
            ],
        }
