"""Tidies the tables of an Iceberg catalog: compacts them, expires snapshots, and deletes unused files.

A catalog cannot tell which attempts are running. So a file stays until it has been unused for longer than
any attempt may last.
"""

from __future__ import annotations

import itertools
import json
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from pyarrow.fs import FileSelector
from pyiceberg.io import FileIO
from pyiceberg.io.pyarrow import PyArrowFileIO

from headrace.pod.plan import RunnerError
from headrace.sql.engines.iceberg import compaction, marks, publishing, storage
from headrace.sql.engines.iceberg.draft import Draft, key_of
from headrace.sql.engines.iceberg.metadata import Version, requirements
from headrace.sql.engines.iceberg.rest import Catalog
from headrace.sql.model import Json, Table
from headrace.sql.writes.marks import EXPIRED

if TYPE_CHECKING:
    from headrace.sql.engines.iceberg.engine import Iceberg

GRACE_SECONDS = publishing.LONGEST_SECONDS + 24 * 3600
# A table's property. It has the manifest list of each expired snapshot whose files are still there,
# with the time at which that snapshot was replaced.
_RETIRED = "headrace.retired"
_OWN_FILE = re.compile(r"data/.*\.(parquet|orc|avro|puffin)|metadata/[^/]*\.avro")


class Maintenance:
    def __init__(self, engine: Iceberg, catalog: Catalog, default_schema: str) -> None:
        self._engine, self._catalog, self._default_schema = engine, catalog, default_schema

    def perform(self, request: Json) -> Json:
        body, counts = request["body"], Counter[str]()
        needed = request.get("tracking", {}).get("keeps", {})
        for table in self._chosen(body.get("tables")):
            if body.get("compact"):
                counts["compactedFiles"] += self._engine.despite_conflicts(partial(self._compact, table))
            if "expiry_seconds" in request:
                expire = partial(
                    self._expire, table, request["expiry_seconds"], needed.get(str(table).lower(), [])
                )
                counts["expiredSnapshots"] += self._engine.despite_conflicts(expire)
                counts["deletedFiles"] += self._engine.despite_conflicts(partial(self._delete_retired, table))
            if body.get("removeOrphans"):
                counts["removedOrphans"] += self._remove_orphans(table)
        return dict(counts)

    def _chosen(self, names: list[str] | None) -> list[Table]:
        if names is None:
            return list(self._all_tables())
        draft, chosen = Draft(self._catalog, []), []
        for given in (Table.of({"name": it}) for it in names):
            if not (version := draft.table(Table(given.name, given.schema or self._default_schema))):
                raise RunnerError(
                    f"the lake has no table {given}; correct it or take it out of maintenance.tables"
                )
            chosen.append(version.origin)
        return chosen

    def _all_tables(self, parent: str = "") -> Iterator[Table]:
        for schema in self._catalog.schemas(parent):
            if schema != parent:
                yield from (Table(it, schema) for it in self._catalog.names(schema, "tables"))
                yield from self._all_tables(schema)

    def _load(self, table: Table) -> Version | None:
        answer = self._catalog.call("GET", self._catalog.path_of(table))
        return storage.loaded(self._catalog, table, answer) if answer else None

    def _tidiable(self, table: Table) -> Version | None:
        """Return the table, unless it says that other tables may have its files."""
        version = self._load(table)
        return version if version and version.properties.get("gc.enabled", "true").lower() == "true" else None

    def _compact(self, table: Table) -> int:
        draft = self._engine.new_draft([])
        if not (version := draft.table(table)):
            return 0
        if (number := version.metadata["format-version"]) != 2:
            print(f"Not compacting {table}, which has Iceberg's format version {number}")
            return 0
        compacted, count = compaction.compact(self._engine, table, version)
        draft.tables[key_of(table)] = table, compacted
        publishing.Publisher(self._catalog, [], {}).publish(publishing.calls_of(draft, table))
        return count

    def _expire(self, table: Table, age: float, cursors: list[str]) -> int:
        """`cursors` are the versions through which triggers have covered the table."""
        if not (version := self._tidiable(table)):
            return 0
        metadata, replaced = version.metadata, _replaced_at(version.metadata)
        needed = _needed_by_refs(metadata) | _shown_since(metadata, cursors)
        due = [
            it
            for it in metadata.get("snapshots", [])
            if (id_ := it["snapshot-id"]) not in needed
            and replaced.get(id_, _staged_until(it)) <= time.time() - age
        ]
        if due:
            retired = _retired(version) | {
                it["manifest-list"]: replaced.get(it["snapshot-id"], 0) for it in due
            }
            published = [it for it in due if it["snapshot-id"] in replaced]
            properties = {EXPIRED: marks.after_expiry(metadata, published), _RETIRED: json.dumps(retired)}
            removal = {"action": "remove-snapshots", "snapshot-ids": [it["snapshot-id"] for it in due]}
            self._update(version, removal, {"action": "set-properties", "updates": properties})
        return len(due)

    def _delete_retired(self, table: Table) -> int:
        if not (version := self._tidiable(table)):
            return 0
        retired, io = _retired(version), storage.files_of(version)
        if not (due := [path for path, at in retired.items() if at <= time.time() - GRACE_SECONDS]):
            return 0
        waiting = {path: at for path, at in retired.items() if path not in due}
        unused = _files_of(io, due, may_be_gone=True) - _files_in_use(io, version, waiting)
        # The lists go last, so that a run that is killed here leaves a way to the rest.
        for path in sorted(unused, key=lambda it: (it in due, it.endswith(".avro"))):
            _delete(io, path)
        self._update(version, {"action": "set-properties", "updates": {_RETIRED: json.dumps(waiting)}})
        return len(unused)

    def _update(self, version: Version, *updates: Json) -> None:
        body = {"requirements": requirements(version.base)[:2], "updates": updates}
        self._catalog.call("POST", self._catalog.path_of(version.origin), body)

    @cached_property
    def _locations(self) -> dict[Table, str]:
        return {it: _folder(version) for it in self._all_tables() if (version := self._load(it))}

    def _remove_orphans(self, table: Table) -> int:
        if not (version := self._tidiable(table)):
            return 0
        io, folder = storage.files_of(version), _folder(version)
        if not (old := set(_old_files(io, folder))):
            return 0
        # A renamed table keeps its folder, which a later table of its old name then shares.
        sharing = [
            it for it, own in self._locations.items() if own.startswith(folder) or folder.startswith(own)
        ]
        for other in filter(None, map(self._load, {table, *sharing})):
            old -= set(map(_without_scheme, _files_in_use(storage.files_of(other), other, _retired(other))))
        for path in old:
            _delete(io, f"{folder.partition('://')[0]}://{path}")
        return len(old)


def _folder(version: Version) -> str:
    return f"{version.metadata['location'].rstrip('/')}/"


def _without_scheme(path: str) -> str:
    return re.sub("/+", "/", path.partition("://")[2])


def _retired(version: Version) -> dict[str, float]:
    return dict(json.loads(version.properties.get(_RETIRED, "{}")))


def _replaced_at(metadata: Json) -> dict[int, float]:
    """Return the time, in seconds, at which each snapshot that the table has shown gave way to another."""
    snapshots = {it["snapshot-id"]: it for it in metadata.get("snapshots", [])}
    log = metadata.get("snapshot-log", [])
    times = {
        one["snapshot-id"]: following["timestamp-ms"] / 1000 for one, following in itertools.pairwise(log)
    }
    for shown in log:  # the log leaves out all but the last snapshot of a commit
        parent = snapshots.get(shown["snapshot-id"], {}).get("parent-snapshot-id")
        while parent in snapshots and parent not in times:
            times[parent], parent = shown["timestamp-ms"] / 1000, snapshots[parent].get("parent-snapshot-id")
    return times


def _staged_until(snapshot: Json) -> float:
    """A snapshot that the table has never shown may be one that its writer is about to publish."""
    return float(snapshot["timestamp-ms"] / 1000 + GRACE_SECONDS)


def _shown_since(metadata: Json, versions: list[str]) -> set[int | None]:
    """Return the snapshots that the table has shown from the earliest of these versions on."""
    wanted, log = {it.partition("/")[0] for it in versions}, metadata.get("snapshot-log", [])
    since = itertools.dropwhile(lambda it: f"{it['snapshot-id']}@{it['timestamp-ms']}" not in wanted, log)
    return {it["snapshot-id"] for it in since}


def _needed_by_refs(metadata: Json) -> set[int | None]:
    """Return the current snapshot, the tagged ones, and all of each other branch."""
    parents = {it["snapshot-id"]: it.get("parent-snapshot-id") for it in metadata.get("snapshots", [])}
    refs = metadata.get("refs", {})
    needed = {metadata.get("current-snapshot-id"), *(it["snapshot-id"] for it in refs.values())}
    for name, ref in refs.items():
        id_ = ref["snapshot-id"] if ref["type"] == "branch" and name != "main" else None
        while id_ in parents:
            needed.add(id_)
            id_ = parents[id_]
    return needed


def _files_in_use(io: FileIO, version: Version, retired: Iterable[str]) -> set[str]:
    metadata = version.metadata
    statistics = (*metadata.get("statistics", []), *metadata.get("partition-statistics", []))
    return (
        _files_of(io, (it["manifest-list"] for it in metadata.get("snapshots", [])), may_be_gone=False)
        | _files_of(io, retired, may_be_gone=True)
        | {it["statistics-path"] for it in statistics}
    )


def _files_of(io: FileIO, lists: Iterable[str], *, may_be_gone: bool) -> set[str]:
    """Return these manifest lists, their manifests, and the files that those hold."""
    found: set[str] = set()
    for path in lists:
        if may_be_gone and not io.new_input(path).exists():
            continue
        found.add(path)
        for manifest in storage.manifests_of(io, {"manifest-list": path}):
            if manifest.manifest_path in found or (
                may_be_gone and not io.new_input(manifest.manifest_path).exists()
            ):
                continue
            found.add(manifest.manifest_path)
            found.update(it.data_file.file_path for it in manifest.fetch_manifest_entry(io))
    return found


def _old_files(io: FileIO, folder: str) -> Iterator[str]:
    """Yield a folder's data files and manifests that no attempt can still commit, without their scheme."""
    assert isinstance(io, PyArrowFileIO)
    scheme, bucket, path = io.parse_location(folder.rstrip("/"))
    for it in io.fs_by_scheme(scheme, bucket).get_file_info(FileSelector(path, True, recursive=True)):
        is_own = it.is_file and _OWN_FILE.fullmatch(it.path.removeprefix(f"{path}/"))
        if is_own and it.mtime.timestamp() <= time.time() - GRACE_SECONDS:
            yield _without_scheme(f"{scheme}://{it.path}")


def _delete(io: FileIO, path: str) -> None:
    with suppress(FileNotFoundError):
        io.delete(path)
