"""Describes versions in the form that an attempt reports. `api/table_reports.py` has that form."""

from functools import cache

from headrace.sql import ranges
from headrace.sql.engine import Columns, Engine
from headrace.sql.layout import is_time
from headrace.sql.model import Json
from headrace.sql.versions import comparing
from headrace.sql.versions.history import History, Point
from headrace.sql.versions.scheme import Scheme


class Survey:
    """Looks at one table."""

    def __init__(self, engine: Engine, history: History, name: str) -> None:
        self._engine, self._history, self._name = engine, history, name
        self._known: dict[str, Columns] = {}
        self.present, self.scheme = cache(self._present), cache(self._scheme)

    def rows_at(self, point: Point) -> str:
        return self._history.rows_at(self._name, point)

    def columns(self, point: Point) -> Columns:
        if point.kind == "ABSENT":
            return {}
        if point.version not in self._known:
            known = self._history.columns(self._name, point)
            self._known[point.version] = known or self._engine.columns(self.rows_at(point))
        return self._known[point.version]

    def _scheme(self, point: Point) -> Scheme:
        partitions = self._history.partitions(self._name, point) if point.kind == "TABLE" else []
        return Scheme.of(self._engine, partitions, self.columns(point) if partitions else {})

    def _present(self, point: Point) -> list[str]:
        """Return the partitions that have rows."""
        scheme = self.scheme(point)
        return ranges.pack(comparing.counts(scheme, self.rows_at(point))) if scheme.fields else []

    def state(self, point: Point, freshness_column: str | None) -> Json:
        """Return the table's columns at a version, and the time of its newest data."""
        state: Json = {"columns": list(self.columns(point).items())}
        types = {name.lower(): type_ for name, type_ in self.columns(point).items()}
        if not freshness_column:
            return state
        state["freshnessColumn"] = freshness_column
        if not is_time(types.get(freshness_column.lower(), "")):
            return state
        newest = f"epoch(CAST(max({self._engine.quote(freshness_column)}) AS TIMESTAMP))"
        return state | self._engine.rows(f"SELECT {newest} AS newest FROM ({self.rows_at(point)})")[0]

    def listed(self, before: Point | None, after: Point) -> Json:
        """Describe a version without looking at its rows."""
        described = {"version": after.version, "parent": before and before.version, "kind": after.kind}
        return described | {"order": after.order, "time": after.time, "by": after.by, "changed": None}

    def move(self, before: Point | None, after: Point) -> Json:
        """Describe what a version changed. Without the version before it, all of it counts as changed."""
        move, scheme = self.listed(before, after), self.scheme(after)
        if after.kind != "TABLE":
            is_same = before and (before.kind, before.view) == (after.kind, after.view)
            return move | {"changed": not is_same}
        rows = self._history.count(self._name, after)
        move |= {"rows": rows, "partitioning": str(scheme)}
        if after.is_compaction:
            return move | {"changed": False}
        if before and (difference := self._difference(before, after, scheme)):
            move |= {"added": difference.added, "removed": difference.removed}
            if scheme.fields:
                move["partitions"] = ranges.pack(difference.changed)
                move["emptied"] = ranges.pack(difference.emptied)
            return move | {"changed": bool(difference.changed)}
        return move | {"changed": True, "everything": True, "added": rows, "partitions": self.present(after)}

    def _difference(self, before: Point, after: Point, scheme: Scheme) -> comparing.Difference | None:
        if before.kind != "TABLE" or not (delta := self._history.delta(self._name, before, after, scheme)):
            return None
        if list(self.columns(before).items()) != list(self.columns(after).items()):
            return None
        if str(self.scheme(before)) != str(scheme):
            return None
        return comparing.compare(scheme, delta, self.rows_at(after))
