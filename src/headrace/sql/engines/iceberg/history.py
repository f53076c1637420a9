"""An Iceberg catalog's history. A table's versions are the entries of its snapshot log.

A rollback makes no snapshot, but an entry in that log. So a version is a snapshot's id with the entry's time,
as `ID@MILLISECONDS`. A change of columns makes neither, and adds `/SCHEMA-ID` to the last version.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from pyiceberg.manifest import DataFile, DataFileContent, ManifestContent, ManifestFile

from headrace.sql.engine import Columns, Engine
from headrace.sql.engines.duckdb.engine import LAKE
from headrace.sql.engines.iceberg import marks, storage, types
from headrace.sql.engines.iceberg.draft import Draft, View, is_shown, key_of
from headrace.sql.engines.iceberg.metadata import Version
from headrace.sql.layout import GRAINS, Partition
from headrace.sql.model import Json
from headrace.sql.versions.history import Delta, History, Point, table_of
from headrace.sql.versions.scheme import NULL, WHOLE, Scheme, period
from headrace.sql.writes.marks import ICEBERG_BY, author_in, carries

_DROPPED = "-dropped"  # follows the last version of a name that is gone
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class _Place:
    table: Version
    snapshot: Json | None
    is_present: bool = False  # it has the table's present columns, which need not be its snapshot's


class IcebergHistory(History):
    """`draft` returns the draft that DuckDB reads.

    `renew` replaces it with one of the catalog as it is now.
    """

    def __init__(
        self, engine: Engine, lake: str, draft: Callable[[], Draft], renew: Callable[[], Draft]
    ) -> None:
        self._engine, self._lake, self._draft, self._renew = engine, lake, draft, renew

    @property
    def lake(self) -> str:
        return self._lake

    def _points(self, name: str, draft: Draft | None = None) -> list[Point]:
        """Return the versions that the catalog had when the draft first read the name."""
        draft, table = draft or self._draft(), table_of(name)
        draft.table(table)
        if (version := draft.found[key_of(table)]) and is_shown(version):
            return _of_table(version)
        draft.view(table)
        return [_of_view(view)] if (view := draft.found_views[key_of(table)]) else []

    def as_read(self, names: Iterable[str]) -> dict[str, Point]:
        return {name: [Point(), *self._points(name)][-1] for name in names}

    def latest(self, names: Iterable[str]) -> dict[str, Point]:
        return self.as_read(names)

    def written(self, own_marks: list[str]) -> list[tuple[str, Point, Point]]:
        old = self._draft()
        keys = {
            key
            for key, it in old.tables.items()
            if (it[1].updates or it[0] != it[1].origin if it else old.found.get(key))
        }
        keys |= {key for key, it in old.views.items() if it is not old.found_views[key]}
        before = self.as_read(".".join(it) for it in keys)
        before |= dict.fromkeys((".".join(it) for it in old.marked), Point())
        self._renew()
        found = []
        for name, start in sorted(before.items()):
            points = self._points(name)
            own = [at for at, it in enumerate(points) if _has_mark(it, own_marks)]
            if own and (own[0] or start.kind != "TABLE"):
                found.append((name, points[own[0] - 1] if own[0] else start, points[own[0]]))
            elif (end := points[-1] if points else _dropped(start.version)).version != start.version:
                found.append((name, start, end))
        return found

    def recent(self, name: str, limit: int) -> list[Point]:
        return self._points(name)[-limit:]

    def after(self, name: str, version: str, rows: int | None = None) -> list[Point] | None:
        points = self._points(name)
        if not version or version.endswith(_DROPPED):
            return [Point(version), *points]
        if not points:
            return [Point(version, "TABLE"), _dropped(version)]
        if points[-1].version == version:
            return points[-1:]
        for at, point in enumerate(points):
            if point.version == version.partition("/")[0]:
                return [replace(point, version=version), *points[at + 1 :]]
        return None

    def around(self, name: str, version: str) -> tuple[Point, Point] | None:
        points = [Point(), *self._points(name)]
        found = (
            at for at, it in enumerate(points) if at and version in (it.version, it.version.partition("@")[0])
        )
        return (points[at - 1], points[at]) if (at := next(found, 0)) else None

    def rows_at(self, name: str, point: Point) -> str:
        table, place = table_of(name), point.key
        rows = f"SELECT * FROM {self._engine.quote(LAKE, table.schema, table.name)}"
        if isinstance(place, _Place) and place.snapshot and not place.is_present:
            return f"{rows} AT (VERSION => {place.snapshot['snapshot-id']})"
        return rows

    def count(self, name: str, point: Point) -> int:
        """Count by the manifests, unless another writer's deletes may match any number of rows."""
        place = _place(point)
        summary = (snapshot := place.snapshot or {}).get("summary", {})
        is_first = summary.get("operation") == "append" and snapshot.get("parent-snapshot-id") is None
        if is_first and marks.MARK in summary and "added-records" in summary:
            return int(summary["added-records"])
        manifests = _manifests(place)
        deletes = [it for it in manifests if it.content != ManifestContent.DATA and storage.is_live(it)]
        is_exact = not deletes or (
            marks.MARK in summary and summary.get("total-equality-deletes", "0") == "0"
        )
        if not is_exact or any(it.added_rows_count is None for it in manifests):
            return self._engine.count(self.rows_at(name, point))
        return sum(
            ((it.added_rows_count or 0) + (it.existing_rows_count or 0))
            * (1 if it.content == ManifestContent.DATA else -1)
            for it in manifests
        )

    def columns(self, name: str, point: Point) -> Columns | None:
        if not isinstance(place := point.key, _Place):
            return None
        schema = place.table.schema
        if place.snapshot and not place.is_present and place.snapshot.get("schema-id") != schema["schema-id"]:
            return None
        return types.plain_columns(schema)

    def partitions(self, name: str, point: Point) -> list[Partition]:
        table = _place(point).table
        names = {it["id"]: it["name"] for it in table.schema["fields"]}
        usable = (it for it in table.spec["fields"] if it["source-id"] in names)
        return [
            Partition(names[it["source-id"]], it["transform"])
            for it in usable
            if it["transform"] in (*GRAINS, "identity")
        ]

    def delta(self, name: str, before: Point, after: Point, scheme: Scheme) -> Delta | None:
        if (
            not isinstance(before.key, _Place)
            or before.key.table.metadata["table-uuid"] != _place(after).table.metadata["table-uuid"]
        ):
            return None
        table, delta = _place(after).table, Delta(self.rows_at(name, after), self.rows_at(name, before))
        net, shrunk, added, removed = Counter[str | None](), set[str | None](), 0, 0
        for file, sign in _differing_files(before.key, _place(after)):
            partition = _partition_of(table, file, scheme)
            rows = file.record_count * sign * (1 if file.content == DataFileContent.DATA else -1)
            net[partition] += rows
            added, removed = added + max(rows, 0), removed + max(-rows, 0)
            if file.content == DataFileContent.EQUALITY_DELETES:
                shrunk.add(partition)
        delta.added, delta.removed = added, removed
        if None not in net:
            delta.grown = {
                it
                for it, rows in net.items()
                if it is not None and it not in shrunk and (rows > 0 or (rows and not scheme.fields))
            }
            delta.within = {it for it in net if it is not None} - delta.grown
        return delta


def _place(point: Point) -> _Place:
    assert isinstance(point.key, _Place)
    return point.key


def _dropped(version: str) -> Point:
    return Point(version + _DROPPED * bool(version))


def _has_mark(point: Point, wanted: list[str]) -> bool:
    summary = (point.key.snapshot or {}).get("summary", {}) if isinstance(point.key, _Place) else {}
    return any(carries(summary.get(marks.MARK), it) for it in wanted)


def _of_view(view: View) -> Point:
    base, texts = (
        view.base or {},
        {it["dialect"].lower(): it["sql"] for it in view.version["representations"]},
    )
    time = [view.version, *base.get("version-log", [])][-1]["timestamp-ms"]
    query = texts.get("duckdb") or next(iter(texts.values()), "")
    return Point(f"{view.version['version-id']}@{time}", "VIEW", time, time / 1000, view=query)


def _of_table(table: Version) -> list[Point]:
    metadata, current = table.metadata, table.snapshot
    if not current:
        return [Point(f"empty-{metadata['table-uuid'][:8]}", "TABLE", key=_Place(table, None))]
    snapshots = {it["snapshot-id"]: it for it in metadata["snapshots"]}
    log = list(metadata.get("snapshot-log", []))
    log += [] if log and log[-1]["snapshot-id"] == current["snapshot-id"] else [current]
    points: list[Point] = []
    seen, last = set[int](), None
    for entry in log:
        if not (snapshot := snapshots.get(id_ := entry["snapshot-id"])):
            points = []  # what came before an expired snapshot cannot be compared with what came after
            continue
        summary = snapshot.get("summary", {})
        points.append(
            Point(
                f"{id_}@{entry['timestamp-ms']}",
                "TABLE",
                snapshot.get("sequence-number", 0),
                entry["timestamp-ms"] / 1000,
                None if id_ in seen else author_in(summary.get(ICEBERG_BY)),
                is_compaction=summary.get("operation") == "replace"
                and snapshot.get("parent-snapshot-id") == last,
                key=_Place(table, snapshot),
            )
        )
        seen.add(last := id_)
    if current.get("schema-id", schema := metadata["current-schema-id"]) != schema:
        version, time = f"{points[-1].version}/{schema}", metadata["last-updated-ms"] / 1000
        points.append(
            Point(version, "TABLE", points[-1].order, time, key=_Place(table, current, is_present=True))
        )
    return points


def _manifests(place: _Place) -> list[ManifestFile]:
    return storage.manifests_of(storage.files_of(place.table), place.snapshot)


def _differing_files(before: _Place, after: _Place) -> list[tuple[DataFile, int]]:
    """Return the files that only one of two snapshots has, with 1 for the later and -1 for the earlier."""
    io = storage.files_of(after.table)
    old, new = ({it.manifest_path: it for it in _manifests(place)} for place in (before, after))
    lost, gained = (
        {
            it.data_file.file_path: it.data_file
            for it in storage.entries_of(
                io, (one[path] for path in one.keys() - other.keys() if storage.is_live(one[path]))
            )
        }
        for one, other in ((old, new), (new, old))
    )
    return [
        *((file, 1) for path, file in gained.items() if path not in lost),
        *((file, -1) for path, file in lost.items() if path not in gained),
    ]


def _partition_of(table: Version, file: DataFile, scheme: Scheme) -> str | None:
    """Return the partition of a file's rows, or None if only the rows themselves can tell."""
    names = {it["id"]: it["name"].lower() for it in table.schema["fields"]}
    spec = next(it for it in table.metadata["partition-specs"] if it["spec-id"] == file.spec_id)
    stored = {
        (names.get(it["source-id"]), it["transform"]): file.partition[at]
        for at, it in enumerate(spec["fields"])
    }
    texts = []
    for field, type_ in zip(scheme.fields, scheme.types, strict=True):
        transforms = (
            ("identity", "day") if (field.transform, type_) == ("identity", "DATE") else (field.transform,)
        )
        found = [stored[key] for it in transforms if (key := (field.column.lower(), it)) in stored]
        if (
            not found
            or (text := _text(found[0], "day" if len(transforms) > 1 else field.transform, type_)) is None
        ):
            return None
        texts.append(text)
    return "/".join(texts) if texts else WHOLE


def _text(value: object, transform: str, type_: str) -> str | None:
    if value is None:
        return NULL
    if transform == "identity":
        return str(value) if type_ in ("VARCHAR", "INTEGER", "BIGINT") else None
    try:
        assert isinstance(value, int)
        if transform in ("day", "hour"):
            return period(transform, _EPOCH + timedelta(**{f"{transform}s": value}))
        year, month = divmod(value if transform == "month" else value * 12, 12)
        return period(transform, _EPOCH.replace(year=1970 + year, month=month + 1))
    except (OverflowError, ValueError):
        return None
