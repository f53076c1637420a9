"""Turns a dbt snapshot into an incremental action that keeps dbt's own columns.

Each later run first ends the versions that have changed, and then adds a version for each key that has none.
"""

from headrace.api.base import Json
from headrace.importers.dbt.manifest import USE_DBT
from headrace.importers.dbt.times import now_in
from headrace.sql.model import Refused

SETTINGS = {
    *("strategy", "updated_at", "check_cols", "target_schema", "target_database", "hard_deletes"),
    *("invalidate_hard_deletes", "snapshot_meta_column_names", "dbt_valid_to_current"),
}
_OWN_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
_WITHOUT = {"duckdb": "exclude", "snowflake": "exclude", "bigquery": "except", "databricks": "except"}
_DIGESTS = {"bigquery": "to_hex(md5({}))", "trino": "lower(to_hex(md5(to_utf8({}))))"}
_TEXT = dict.fromkeys(("bigquery", "databricks", "spark"), "string")


class Snapshot:
    def __init__(self, node: Json, query: str, dialect: str) -> None:
        config = self._config = node.get("config", {})
        if (strategy := config.get("strategy")) not in ("timestamp", "check") or not config.get("unique_key"):
            raise Refused(f"is a snapshot with the strategy {strategy}; {USE_DBT}")
        if config.get("hard_deletes") == "new_record":
            raise Refused(f"is a snapshot with hard_deletes: new_record; use invalidate, or {USE_DBT}")
        key, names = config["unique_key"], config.get("snapshot_meta_column_names") or {}
        self._keys, self._dialect = [key] if isinstance(key, str) else key, dialect
        self._columns = self._id, _, self._from, self._to = [names.get(it) or it for it in _OWN_COLUMNS]
        self._table, self._query = node["relation_name"], query.strip().rstrip(";")
        self._time = config.get("updated_at") or now_in(dialect)
        open_end = config.get("dbt_valid_to_current")
        self._is_current = f"({self._to} is null" + f" or {self._to} = {open_end}" * bool(open_end) + ")"

    def body(self) -> Json:
        keys = ", ".join(f"{it} as dbt_key_{at}" for at, it in enumerate(self._keys))
        current = f"(select *, {keys} from {self._table} where {self._is_current}) as old_rows"
        same_key = " and ".join(
            f"old_rows.dbt_key_{at} = new_rows.dbt_key_{at}" for at in range(len(self._keys))
        )

        def incoming(query: str) -> str:
            return f"(select *, {keys}, {self._time} as dbt_time from (\n{query}\n) as found) as new_rows"

        source, differs = self._changes()
        ends = [
            f"select {self._id},"
            f" dbt_time from {current} join {incoming(source)} on {same_key} where {differs}"
        ]
        if self._config.get("invalidate_hard_deletes") or self._config.get("hard_deletes") == "invalidate":
            gone = f"not exists (select 1 from {incoming(self._query)} where {same_key})"
            ends.append(f"select {self._id}, {now_in(self._dialect)} as dbt_time from {current} where {gone}")
        own_keys = " and ".join(f"old_rows.dbt_key_{at} = ({it})" for at, it in enumerate(self._keys))
        known = f"(select {keys} from {self._table} where {self._is_current}) as old_rows"
        later = f"{self._versions()}\nwhere not exists (select 1 from {known} where {own_keys})"
        incremental = {"query": later, "preOperations": list(map(self._ending, ends))}
        fields = {"protected": True, "onSchemaChange": "ACCUMULATE", "incremental": incremental}
        return {"type": "INCREMENTAL", "query": self._versions()} | fields

    def _versions(self) -> str:
        text, time = _TEXT.get(self._dialect, "varchar"), self._time
        identity = " || '|' || ".join(f"coalesce(cast({it} as {text}), '')" for it in (*self._keys, time))
        digest = _DIGESTS.get(self._dialect, "md5({})").format(identity)
        end = f"coalesce(nullif({time}, {time}), {self._config.get('dbt_valid_to_current') or 'null'})"
        added = ",\n  ".join(
            f"{it} as {name}" for it, name in zip((digest, time, time, end), self._columns, strict=True)
        )
        return f"select *,\n  {added}\nfrom (\n{self._query}\n) as found"

    def _changes(self) -> tuple[str, str]:
        """Return the rows that may have changed, and a condition for those that have."""
        checked = self._config.get("check_cols")
        if self._config["strategy"] == "timestamp":
            return self._query, f"old_rows.{self._from} < new_rows.dbt_time"
        if isinstance(checked, list) and checked:
            return self._query, " or ".join(f"old_rows.{it} is distinct from new_rows.{it}" for it in checked)
        if checked != "all" or self._dialect not in _WITHOUT:
            raise Refused(f"is a snapshot with check_cols: {checked}; list the columns")
        kept = f"select * {_WITHOUT[self._dialect]} ({', '.join(self._columns)}) from {self._table}"
        less = "except distinct" if self._dialect == "bigquery" else "except"
        return (
            f"select * from (\n{self._query}\n) as every_row {less} {kept} where {self._is_current}",
            "true",
        )

    def _ending(self, versions: str) -> str:
        ended = f"select {self._id} as dbt_ended, dbt_time from ({versions}) as versions"
        return (
            f"merge into {self._table} as kept using ({ended}) as ended on kept.{self._id} ="
            " ended.dbt_ended\n"
            f"when matched and {self._is_current} then update set {self._to} = ended.dbt_time"
        )
