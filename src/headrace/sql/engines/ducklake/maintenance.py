"""Tidies a DuckLake: joins small files, expires old snapshots, and deletes the files that nothing needs.

Each part is safe to repeat. Nothing is deleted that a transaction which is still open could read or commit.
"""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from headrace.pod.plan import RunnerError
from headrace.pod.storage import Buckets
from headrace.sql.engine import Engine
from headrace.sql.engines.duckdb.engine import LAKE
from headrace.sql.engines.ducklake.postgres import PostgresCatalog
from headrace.sql.model import Json, Table

CLOCK_MARGIN = timedelta(minutes=1)  # the clocks of pods, PostgreSQL and storage may differ by this much
_REWRITE_SHARE = 0.2  # a file is written again once this share of its rows is deleted
_OWN_FILE = re.compile(r"ducklake-[0-9a-f-]{36}(-delete)?\.parquet")
# Another role's session does not show when its transaction began, so it is taken to be a week old.
_OLDEST = """
SELECT min(CASE WHEN backend_start IS NULL THEN now() - interval '7 days' ELSE xact_start END)
FROM pg_stat_activity WHERE datname = current_database() AND usename IS NOT NULL
  AND (backend_start IS NULL OR xact_start < '{now}')
  AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'virtualxid')
"""
_TABLES = """
SELECT table_id, schema_name, table_name, t.end_snapshot IS NULL FROM public.ducklake_table AS t
JOIN public.ducklake_schema USING (schema_id)
"""
_SCHEMA_FOLDERS = "SELECT path FROM public.ducklake_schema WHERE path_is_relative"
_TABLE_FOLDERS = """
SELECT DISTINCT s.path || t.path, schema_name, table_name FROM public.ducklake_table AS t
JOIN public.ducklake_schema AS s USING (schema_id) WHERE s.path_is_relative AND t.path_is_relative
"""
_KNOWN_FILES = " UNION ALL ".join(
    f"SELECT regexp_replace(path, '.*/', '') FROM public.ducklake_{it}"
    for it in ("data_file", "delete_file", "files_scheduled_for_deletion")
)


class Maintenance:
    def __init__(self, engine: Engine, catalog: PostgresCatalog, data: str, default_schema: str) -> None:
        self._engine, self._catalog, self._default_schema = engine, catalog, default_schema
        self._data = data.rstrip("/") + "/"

    def perform(self, request: Json) -> Json:
        body, output = request["body"], {}
        chosen = self._tables(body.get("tables"))
        if body.get("compact"):
            output["compactedFiles"] = sum(map(self._compact, chosen))
        if "expiry_seconds" in request:
            age = timedelta(seconds=request["expiry_seconds"])
            needed = self._needed(request.get("tracking", {}).get("keeps", {}))
            output["expiredSnapshots"] = self._expire(age, chosen if "tables" in body else None, needed)
        if body.get("compact") or "expiry_seconds" in request:
            output["deletedFiles"] = self._delete_unused()
        if body.get("removeOrphans"):
            output["removedOrphans"] = self._remove_orphans(chosen if "tables" in body else None)
        return output

    def _tables(self, names: list[str] | None) -> list[Table]:
        present = [Table(name, schema) for _, schema, name, is_live in self._catalog.ask(_TABLES) if is_live]
        by_name, chosen = {str(it).lower(): it for it in present}, []
        for name in names or ():
            given = Table.of({"name": name})
            if not (table := by_name.get(f"{given.schema or self._default_schema}.{given.name}".lower())):
                raise RunnerError(
                    f"the lake has no table {name}; correct it or take it out of maintenance.tables"
                )
            chosen.append(table)
        return chosen if names else sorted(by_name.values(), key=str)

    def _call(self, function: str, *arguments: str) -> list[Json]:
        self._engine.script.append(call := f"CALL ducklake_{function}('{LAKE}', {', '.join(arguments)})")
        return self._engine.rows(call)

    def _compact(self, table: Table) -> int:
        """Return how many files were replaced. Actions that write the table wait meanwhile."""
        literal = self._engine.literal
        named = literal(table.name), f"schema => {literal(table.schema)}"
        with self._catalog.lock([f"table {table}"]):
            done = self._call("rewrite_data_files", *named, f"delete_threshold => {_REWRITE_SHARE}")
            done += self._call("merge_adjacent_files", *named)
        return sum(it["files_processed"] for it in done)

    def _times(self) -> tuple[datetime, datetime | None]:
        """Return the time and, if earlier transactions are still open, a time before they all began."""
        ((now,),) = self._catalog.ask("SELECT now()")
        ((oldest,),) = self._catalog.ask(_OLDEST.format(now=now))
        return now, oldest and oldest - CLOCK_MARGIN

    def _needed(self, cursors: dict[str, list[str]]) -> set[int]:
        """Return the snapshots that show what has happened to tables since triggers last covered them."""
        history, needed = self._engine.history(), set[int]()
        assert history
        for name, versions in cursors.items():
            for version in versions:
                later = [it.order for it in (history.after(name, version) or [])[1:]]
                needed.update(later, (it - 1 for it in later))
        return needed

    def _expire(self, age: timedelta, tables: list[Table] | None, needed: set[int]) -> int:
        """Expire the snapshots that a later one had replaced by the cutoff.

        A snapshot belongs to the whole lake. With `tables`, one that changed any other table stays.
        """
        now, oldest = self._times()
        cutoff = self._engine.literal(str(min(now - age, oldest or now)))
        older = f"FROM {LAKE}.snapshots() WHERE snapshot_time <= CAST({cutoff} AS TIMESTAMPTZ)"
        snapshots = self._engine.rows(f"SELECT snapshot_id, changes {older} ORDER BY snapshot_id")[:-1]
        if tables is not None:
            ours = {str(it) for it in tables}
            ours |= {
                str(id_) for id_, schema, name, _ in self._catalog.ask(_TABLES) if f"{schema}.{name}" in ours
            }
            snapshots = [it for it in snapshots if all(map(ours.issuperset, it["changes"].values()))]
        if ids := [it["snapshot_id"] for it in snapshots if it["snapshot_id"] not in needed]:
            self._catalog.keep_marks(ids)
            self._call("expire_snapshots", f"versions => {ids}")
        return len(ids)

    def _delete_unused(self) -> int:
        """Delete the files that DuckLake has set aside, unless an open transaction is older than that."""
        listed = "SELECT max(schedule_start) FROM public.ducklake_files_scheduled_for_deletion"
        ((latest,),) = self._catalog.ask(listed)
        if not latest:
            return 0
        _, oldest = self._times()
        cutoff = self._engine.literal(str(oldest or latest + timedelta(microseconds=1)))
        return len(self._call("cleanup_old_files", f"older_than => CAST({cutoff} AS TIMESTAMPTZ)"))

    def _remove_orphans(self, tables: list[Table] | None) -> int:
        """Delete the files that DuckLake wrote and that no commit took in.

        DuckLake's own function would delete every Parquet file that it does not know, a user's too. This one
        keeps to DuckLake's names in the folders of the lake's schemas.
        """
        now, oldest = self._times()
        cutoff, buckets, removed = oldest or now - CLOCK_MARGIN, Buckets(), 0
        known = {name for (name,) in self._catalog.ask(_KNOWN_FILES)}
        for folder in self._folders(tables):
            with buckets.using(self._data + folder, "tidy") as (store, key):
                for page in store.list(key):
                    old = {
                        it["path"]: it["path"].rpartition("/")[2]
                        for it in page
                        if it["last_modified"] < cutoff
                    }
                    orphans = [
                        path for path, name in old.items() if _OWN_FILE.fullmatch(name) and name not in known
                    ]
                    store.delete(orphans)
                    removed += len(orphans)
        return removed

    def _folders(self, tables: list[Table] | None) -> set[str]:
        """Return the folders of these tables, or else of all schemas, below the lake's own folder."""
        if tables is None:
            return {path for (path,) in self._catalog.ask(_SCHEMA_FOLDERS)}
        return {
            path for path, schema, name in self._catalog.ask(_TABLE_FOLDERS) if Table(name, schema) in tables
        }
