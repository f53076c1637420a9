"""A DuckLake's history. A name's version is the last snapshot that changed it.

The catalog's own tables say which snapshots those are, and DuckLake's change feed gives their rows.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from headrace.sql.engine import Engine, Kind
from headrace.sql.engines.duckdb.engine import LAKE
from headrace.sql.engines.ducklake.catalogs import Catalog, partition_of
from headrace.sql.layout import Partition
from headrace.sql.model import Json
from headrace.sql.versions.history import Delta, History, Point, table_of
from headrace.sql.versions.scheme import Scheme
from headrace.sql.writes import marks

_NEVER = 2**62
_COMPACTIONS = ("compacted_table", "merge_adjacent", "rewrite_delete", "inline_flush")
# Each row is a stretch of snapshots in which a table or a view had a name.
_NAMED = """
SELECT * FROM (
  SELECT lower(schema_name || '.' || table_name) AS name, table_id AS id, t.begin_snapshot AS first,
    coalesce(t.end_snapshot, {never}) AS stop, '' AS query
  FROM public.ducklake_table AS t JOIN public.ducklake_schema USING (schema_id)
  UNION ALL
  SELECT lower(schema_name || '.' || view_name), view_id, v.begin_snapshot,
    coalesce(v.end_snapshot, {never}), sql
  FROM public.ducklake_view AS v JOIN public.ducklake_schema USING (schema_id)
) AS every WHERE {condition}
"""
_TOUCHES = "changes_made || ',' LIKE '%:' || named.id || ',%'"
_LATEST = """
SELECT name, id, first, stop, query, CASE WHEN stop > {at} THEN (
  SELECT snapshot_id FROM public.ducklake_snapshot_changes
  WHERE snapshot_id BETWEEN first AND {at} AND (snapshot_id = first OR {touches})
  ORDER BY snapshot_id DESC LIMIT 1
) END
FROM (
  SELECT *, row_number() OVER (PARTITION BY name ORDER BY first DESC) AS age FROM ({named}) AS it
) AS named
WHERE age = 1
"""
# These snapshots changed a table, as its files and columns still show after the snapshots have expired.
_TRACES = " UNION ".join(
    f"SELECT {column} AS snapshot FROM public.ducklake_{table} WHERE table_id IN ({{ids}})"
    for table in ("data_file", "delete_file", "column")
    for column in ("begin_snapshot", "end_snapshot", "partial_max")[: 2 if table == "column" else 3]
)
_COMMITS = """
SELECT snapshot_id, snapshot_time, changes_made, commit_message, commit_extra_info
FROM public.ducklake_snapshot JOIN public.ducklake_snapshot_changes USING (snapshot_id) WHERE {condition}
"""
_PARTITIONS = """
SELECT transform, column_name FROM public.ducklake_partition_info AS p
JOIN public.ducklake_partition_column USING (table_id, partition_id)
JOIN public.ducklake_column AS c USING (table_id, column_id)
WHERE table_id = {id} AND p.begin_snapshot <= {at} AND coalesce(p.end_snapshot, {never}) > {at}
  AND c.begin_snapshot <= {at} AND coalesce(c.end_snapshot, {never}) > {at}
ORDER BY partition_key_index
"""
# The rows with which tables without partitions were created. The catalog has them exactly, unless that commit
# also deleted or inlined rows, or its files have since been merged with later ones.
_FIRST_ROWS = """
SELECT t.table_id, snapshot_id, CAST(coalesce(sum(record_count), 0) AS bigint) FROM public.ducklake_table AS t
JOIN public.ducklake_snapshot_changes ON snapshot_id = t.begin_snapshot
LEFT JOIN public.ducklake_data_file AS f ON f.table_id = t.table_id AND f.begin_snapshot <= snapshot_id
WHERE t.table_id IN ({ids}) AND changes_made NOT LIKE '%delet%' AND changes_made NOT LIKE '%inline%'
  AND t.table_id NOT IN (SELECT table_id FROM public.ducklake_partition_info)
  AND t.table_id NOT IN (SELECT table_id FROM public.ducklake_delete_file)
GROUP BY t.table_id, snapshot_id
HAVING count(partial_max) = 0 AND coalesce(min(f.begin_snapshot), snapshot_id) = snapshot_id
  AND snapshot_id = (SELECT min(begin_snapshot) FROM public.ducklake_table WHERE table_id = t.table_id)
"""


@dataclass(frozen=True)
class _Life:
    id: int
    first: int
    stop: int
    query: str

    @property
    def kind(self) -> Kind:
        return "VIEW" if self.query else "TABLE"


class DuckLakeHistory(History):
    def __init__(self, engine: Engine, catalog: Catalog) -> None:
        self._engine, self._catalog, self._ask = engine, catalog, catalog.ask
        self._readable: dict[int, int | None] = {}
        self._as_read: dict[tuple[str, int], Point] = {}
        self._written: list[tuple[dict[str, Json], list[tuple[str, Point, Point]]]] = []  # by commit
        self._first_rows: dict[tuple[int, int], int] = {}  # by a table's id and the snapshot that created it
        self.read_at = _NEVER - 1  # the snapshot on which the engine's last transaction began

    @cached_property
    def lake(self) -> str:
        """A copy of a catalog has the same first schema, so the folder of its files counts too."""
        found = self._ask(
            "SELECT (SELECT min(CAST(schema_uuid AS text)) FROM public.ducklake_schema WHERE"
            " schema_id = 0), value"
            " FROM public.ducklake_metadata WHERE key = 'data_path' AND scope IS NULL"
        )
        return f"ducklake-{hashlib.sha256(repr(found).encode()).hexdigest()[:12]}"

    def _named(self, condition: str) -> str:
        return _NAMED.format(never=_NEVER, condition=condition)

    def _among(self, names: Iterable[str]) -> str:
        return f"name IN ({', '.join(map(self._engine.literal, names))})"

    def _at(self, names: Iterable[str], snapshot: int) -> dict[str, Point]:
        if not (found := dict.fromkeys(names, Point())):
            return {}
        named = self._named(f"{self._among(found)} AND first <= {snapshot}")
        for name, id_, first, stop, query, last in self._ask(
            _LATEST.format(at=snapshot, touches=_TOUCHES, named=named)
        ):
            life = _Life(id_, first, stop, query)
            if stop <= snapshot:
                found[name] = Point(str(stop), "ABSENT", stop)
                continue
            last = last or max([first, *(it for it in self._traces([life]) if it <= snapshot)])
            found[name] = Point(str(last), life.kind, last, view=query, key=life)
        return found

    def _traces(self, lives: Iterable[_Life]) -> set[int]:
        ids = ", ".join(str(it.id) for it in lives)
        return {it for (it,) in self._ask(_TRACES.format(ids=ids)) if it is not None}

    def latest(self, names: Iterable[str]) -> dict[str, Point]:
        found = self._at(names, _NEVER - 1)
        listed = ", ".join(str(it.order) for it in found.values())
        commits = {it[0]: it for it in self._ask(_COMMITS.format(condition=f"snapshot_id IN ({listed})"))}
        return {
            name: _with_commit(name, it, commits.get(it.order) if it.version else None)
            for name, it in found.items()
        }

    def as_read(self, names: Iterable[str]) -> dict[str, Point]:
        keys = [(it, self.read_at) for it in names]
        found = self._at((name for name, at in keys if (name, at) not in self._as_read), self.read_at)
        known = self._as_read | {(name, self.read_at): it for name, it in found.items()}
        if self.read_at != _NEVER - 1:  # what a name was at a given snapshot never changes
            self._as_read = known
        return {name: known[name, at] for name, at in keys}

    def kinds(self, names: Iterable[str]) -> dict[str, Kind]:
        """Return what those of the names that existed stood for when the last transaction began."""
        lives = self._lives(f"{self._among(names)} AND first <= {self.read_at} AND stop > {self.read_at}")
        return {name: it[0].kind for name, it in lives.items()}

    def written(self, own_marks: list[str]) -> list[tuple[str, Point, Point]]:
        """A commit that several actions share is looked up once, and each gets its own table from it."""
        known = next((it for it in self._written if marks.own_tables(it[0], own_marks)), None)
        if not known:
            if not (commits := self._ask(_COMMITS.format(condition=self._catalog.carries_any(own_marks)))):
                return []
            self._written.append(known := (marks.ducklake_authors(*commits[0][3:]), self._moves(commits[0])))
        own = marks.own_tables(known[0], own_marks)
        return [it for it in known[1] if it[0] in own or not own]

    def _moves(self, commit: tuple[Any, ...]) -> list[tuple[str, Point, Point]]:
        snapshot, _, changes, *_ = commit
        ids = ", ".join(["-1", *(str(id_) for _, id_ in _changes(changes))])
        touched = f"{snapshot} IN (first, stop) OR (id IN ({ids}) AND {snapshot} BETWEEN first AND stop)"
        lives = self._lives(touched)
        before = self._at(lives, snapshot - 1)
        self._readable[snapshot] = snapshot
        listed = ", ".join(["-1", *(str(life.id) for it in lives.values() for life in it)])
        self._first_rows |= {(id_, at): rows for id_, at, rows in self._ask(_FIRST_ROWS.format(ids=listed))}
        return [
            (name, before[name], _with_commit(name, _point(lives[name], snapshot), commit))
            for name in sorted(lives)
        ]

    def _lives(self, condition: str) -> dict[str, list[_Life]]:
        lives = defaultdict(list)
        for name, *fields in self._ask(self._named(condition)):
            lives[name].append(_Life(*fields))
        return lives

    def _points(self, name: str, lives: list[_Life], condition: str, limit: int = _NEVER) -> list[Point]:
        named = self._named(self._among([name]))
        touches = (
            f"EXISTS (SELECT 1 FROM ({named}) AS named WHERE snapshot_id IN (first, stop)"
            f" OR (snapshot_id BETWEEN first AND stop AND {_TOUCHES}))"
        )
        query = _COMMITS.format(
            condition=f"{condition} AND {touches} ORDER BY snapshot_id DESC LIMIT {limit}"
        )
        commits = self._ask(query)[::-1] if lives else []
        self._readable |= {it[0]: it[0] for it in commits}
        return [_with_commit(name, _point(lives, it[0]), it) for it in commits]

    def recent(self, name: str, limit: int) -> list[Point]:
        return self._points(name, self._lives(self._among([name]))[name], "TRUE", limit)

    def after(self, name: str, version: str, rows: int | None = None) -> list[Point] | None:
        if not (lives := self._lives(self._among([name]))[name]) or not (version.isdecimal() or not version):
            return None
        since = int(version or 0)
        later = self._points(name, lives, f"snapshot_id > {since}")
        traces = self._traces(lives) | {end for it in lives for end in (it.first, it.stop)}
        traces = {
            it
            for it in traces
            if since < it < _NEVER and any(life.first <= it <= life.stop for life in lives)
        }
        if (
            traces - {it.order for it in later}
            or since > self._ask("SELECT max(snapshot_id) FROM public.ducklake_snapshot")[0][0]
        ):
            return None
        start = replace(_point(lives, since), version=version)
        # Dropping whole files leaves no trace once its snapshot has expired.
        if not later and rows is not None and start.kind == "TABLE" and self.count(name, start) != rows:
            return None
        return [start, *later]

    def around(self, name: str, version: str) -> tuple[Point, Point] | None:
        if not version.isdecimal() or len(version) > 18:
            return None
        before, after = (self._at([name], int(version) - it)[name] for it in (1, 0))
        if after.version != version or not self._snapshot_of(name, after):
            return None
        return (before if before.kind != "TABLE" or self._snapshot_of(name, before) else after), after

    def _snapshot_of(self, name: str, point: Point) -> int | None:
        """Return a snapshot that has not expired, and in which the table is at this version."""
        if point.order not in self._readable:
            found = self._ask(
                f"SELECT min(snapshot_id) FROM public.ducklake_snapshot WHERE snapshot_id >= {point.order}"
            )
            first = found[0][0]
            is_same = first == point.order or (first and self._at([name], first)[name].order <= point.order)
            if first != point.order:
                return int(first) if is_same else None  # another table's version may be at the same snapshot
            self._readable[point.order] = first
        return self._readable[point.order]

    def rows_at(self, name: str, point: Point) -> str:
        table = table_of(name)
        rows = f"SELECT * FROM {self._engine.quote(LAKE, table.schema, table.name)}"
        return rows if point.kind == "VIEW" else f"{rows} AT (VERSION => {self._snapshot_of(name, point)})"

    def _known_rows(self, point: Point) -> int | None:
        return self._first_rows.get((point.key.id, point.order)) if isinstance(point.key, _Life) else None

    def count(self, name: str, point: Point) -> int:
        known = self._known_rows(point)
        return self._engine.count(self.rows_at(name, point)) if known is None else known

    def partitions(self, name: str, point: Point) -> list[Partition]:
        assert isinstance(point.key, _Life)
        if self._known_rows(point) is not None:
            return []
        found = self._ask(_PARTITIONS.format(id=point.key.id, at=point.order, never=_NEVER))
        return [partition_of(*it) for it in found]

    def delta(self, name: str, before: Point, after: Point, scheme: Scheme) -> Delta | None:
        assert isinstance(before.key, _Life) and isinstance(after.key, _Life)
        if not self._snapshot_of(name, before):
            return None
        if before.key.id != after.key.id:
            sizes = self._known_rows(after), self._known_rows(before)
            return Delta(self.rows_at(name, after), self.rows_at(name, before), sizes=sizes)
        table = table_of(name)
        arguments = ", ".join(
            map(self._engine.literal, (LAKE, table.schema, table.name, after.order, after.order))
        )
        gained, lost = (
            f"SELECT * FROM ducklake_table_{it}({arguments})" for it in ("insertions", "deletions")
        )
        return Delta(gained, lost, is_whole=False)

    @cached_property
    def _macros(self) -> set[str]:
        query = "SELECT lower(macro_name) FROM public.ducklake_macro WHERE end_snapshot IS NULL"
        return {name for (name,) in self._ask(query)}

    def functions(self) -> set[str]:
        return self._macros


def _point(lives: list[_Life], snapshot: int) -> Point:
    life = next((it for it in lives if it.first <= snapshot < it.stop), None)
    if not life:
        return Point(str(snapshot), "ABSENT", snapshot)
    return Point(str(snapshot), life.kind, snapshot, view=life.query, key=life)


def _changes(text: str | None) -> Iterator[tuple[str, int]]:
    """Yield each change of a commit that names its table by id."""
    parts = (it.rpartition(":") for it in (text or "").split(","))
    return ((kind, int(id_)) for kind, _, id_ in parts if id_.isdecimal())


def _with_commit(name: str, point: Point, commit: tuple[Any, ...] | None) -> Point:
    if not commit:
        return point
    snapshot, time, changes, message, packed = commit
    life = point.key if isinstance(point.key, _Life) else None
    own = [kind for kind, id_ in _changes(changes) if life and id_ == life.id and life.first != snapshot]
    is_compaction = bool(own) and all(it in _COMPACTIONS for it in own)
    by = marks.ducklake_author(marks.ducklake_authors(message, packed), name)
    return replace(point, time=time.timestamp(), by=by, is_compaction=is_compaction)
