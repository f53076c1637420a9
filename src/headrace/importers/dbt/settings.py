"""A dbt node's config as fields of `sql`. A setting that is not known to be harmless is refused."""

import re
from collections.abc import Callable

from headrace.api.base import Json
from headrace.importers.dbt import snapshots
from headrace.importers.dbt.manifest import USE_DBT, Manifest, is_incremental
from headrace.importers.dbt.parts import overwrite_fields
from headrace.importers.graph import given
from headrace.importers.keys import column_name, never_null
from headrace.sql.model import Refused

Warn = Callable[[str], None]

_CARRIED = {
    *("alias", "column_types", "contract", "database", "delimiter", "enabled", "error_if", "fail_calc"),
    *("full_refresh", "incremental_strategy", "indexes", "limit", "materialized", "on_schema_change"),
    *("post-hook", "pre-hook", "quote_columns", "quoting", "schema", "severity", "sql_header"),
    *("store_failures", "store_failures_as", "tags", "unique_key", "warn_if", "where"),
}
# They describe the node to dbt, or serve only one strategy or language.
_UNUSED = {
    *("access", "batch_size", "begin", "concurrent_batches", "description", "docs", "event_time", "fast"),
    *("freshness", "group", "lookback", "meta", "on_configuration_change", "packages", "static_analysis"),
}
# They change a table's description, cost or speed, and none of its rows.
_HARMLESS = {
    *("auto_liquid_cluster", "automatic_clustering", "backup", "bind", "bucket_count", "bucketed_by"),
    *("buckets", "cluster_by", "clustered_by", "copy_grants", "databricks_compute", "dist", "file_format"),
    *("format", "labels", "labels_from_meta", "liquid_clustered_by", "partition_by", "partitioned_by"),
    *("persist_docs", "query_tag", "require_partition_filter", "snowflake_warehouse", "sort", "sort_by"),
    *("sort_type", "sorted_by", "table_type", "tmp_relation_type", "transient", "unlogged", "views_enabled"),
    *("write_compression", "zorder"),
}
_PROTECTIONS = {
    *("grant_access_to", "grants", "kms_key_name", "lf_grants", "lf_tags_config", "row_access_policy"),
    *("row_filter", "secure", "table_tag", "view_security"),
}
_COLUMN_PROTECTIONS = ("policy_tags", "column_mask")
_EXPIRY = {"hours_to_expiration", "partition_expiration_days"}
_MERGING = re.compile(r"merge_\w+|(incremental_)?predicates")

_DEFAULT_STRATEGIES = {
    **dict.fromkeys(("duckdb", "postgres", "redshift"), "delete+insert"),
    **dict.fromkeys(("bigquery", "databricks", "snowflake"), "merge"),
    **dict.fromkeys(("spark", "trino"), "append"),
    "athena": "insert_overwrite",
}
_SCHEMA_CHANGES = {"fail": "FAIL", "append_new_columns": "ACCUMULATE", "sync_all_columns": "SYNCHRONIZE"}
_KEYS = ("unique", "primary_key", "foreign_key")
# What each warehouse enforces besides not_null. It only records the other constraints.
_ENFORCED = {"duckdb": (*_KEYS, "check"), "postgres": (*_KEYS, "check"), "databricks": ("check",)}
_LIMITED_TEXT = re.compile(r"(?:n?varchar|character varying|string|text)\s*\(\s*(\d+)\s*\)", re.IGNORECASE)


def check_settings(node: Json, warn: Warn) -> None:
    config = given(**node.get("config", {}))
    carried = _CARRIED | (snapshots.SETTINGS if node["resource_type"] == "snapshot" else set())
    if config.get("incremental_strategy") == "insert_overwrite":
        carried |= {"partition_by", "partitioned_by", "partitions"}
    names = {it for it in config.keys() - carried - _UNUSED if is_incremental(node) or not _MERGING.match(it)}
    protections = sorted(names & _PROTECTIONS) + [
        f"{setting} of {name}"
        for name, column in node.get("columns", {}).items()
        for setting in _COLUMN_PROTECTIONS
        if column.get(setting) or (column.get("config") or {}).get(setting)
    ]
    if protections:
        raise Refused(
            f"would lose the protection of {', '.join(protections)}; protect the table in the lake and remove"
            f" that setting, or {USE_DBT}"
        )
    if expiry := sorted(names & _EXPIRY):
        raise Refused(
            f"nothing here expires by {expiry[0]}; delete the old rows in a post_hook, or {USE_DBT}"
        )
    layout = config.get("partition_by")
    if isinstance(layout, dict) and layout.get("time_ingestion_partitioning"):
        raise Refused(f"uses time_ingestion_partitioning; {USE_DBT}")
    if unknown := sorted(names - _HARMLESS):
        own = "move a setting of your own under meta, or " * (not any(map(_MERGING.match, unknown)))
        raise Refused(f"uses {', '.join(unknown)}, which cannot be carried over; {own}{USE_DBT}")
    for name in sorted(names | (config.keys() & {"indexes"})):
        warn(f"dropped {name}, which changes no rows")


def incremental_fields(config: Json, manifest: Manifest) -> Json:
    strategy = config.get("incremental_strategy") or "default"
    strategy = _DEFAULT_STRATEGIES[manifest.adapter] if strategy == "default" else strategy
    if strategy not in ("append", "merge", "delete+insert", "insert_overwrite", "microbatch"):
        raise Refused(f"uses the incremental strategy {strategy}; {USE_DBT}")
    fields = given(
        protected=config.get("full_refresh") is False,
        onSchemaChange=_SCHEMA_CHANGES.get(config.get("on_schema_change", ""), "IGNORE"),
    )
    if strategy == "insert_overwrite":
        return fields | overwrite_fields(config, manifest.adapter)
    if strategy in ("append", "microbatch") or not (written := config.get("unique_key")):
        return fields
    if manifest.flag("enable_truthy_nulls_equals_macro"):
        raise Refused(f"the flag enable_truthy_nulls_equals_macro changes how its keys match; {USE_DBT}")
    keys = [written] if isinstance(written, str) else written
    return fields | given(
        uniqueKey=[column_name(key, manifest.dialect) for key in keys],
        strategy=strategy == "delete+insert" and "DELETE_INSERT",
        mergeFilter=manifest.adapter != "databricks" and never_null(keys),  # It alone matches NULL to NULL.
    )


def checks_of(node: Json, manifest: Manifest, warn: Warn) -> Json:
    """An enforced contract and the unique indexes, as `checks`."""
    config, dialect = node.get("config", {}), manifest.dialect
    checks: Json = {"columns": [], "notNull": [], "unique": [], "conditions": []}
    is_table = config.get("materialized") != "view"
    for index in config.get("indexes") or [] if is_table else []:
        if index.get("unique"):
            checks["unique"].append([column_name(it, dialect) for it in index["columns"]])
    if not (config.get("contract") or {}).get("enforced"):
        return given(**checks)
    constraints = [
        (it, [column_name(name, dialect) for name in it.get("columns") or []])
        for it in node.get("constraints") or []
    ]
    for name, column in node.get("columns", {}).items():
        if not (type_ := column.get("data_type")):
            raise Refused(f"its contract gives {name} no data_type; add one")
        checks["columns"].append({"name": name.strip('"`'), "type": _aliased(type_, manifest.adapter)})
        constraints += [(it, [name.strip('"`')]) for it in column.get("constraints") or []]
        if is_table and dialect != "duckdb" and (limit := _LIMITED_TEXT.fullmatch(type_)):
            checks["conditions"].append(f"length({_spelled(name, column, dialect)}) <= {limit[1]}")
    if not checks["columns"]:
        raise Refused("its contract lists no columns; list them, or remove the contract")
    for constraint, columns in constraints if is_table else []:
        _add_constraint(checks, constraint, columns, manifest.adapter, warn)
    return given(**checks)


def _aliased(type_: str, adapter: str) -> str:
    """dbt lets a contract say `string` on every warehouse."""
    return "text" if type_.lower() == "string" and adapter in ("postgres", "redshift") else type_


def _spelled(name: str, column: Json, dialect: str) -> str:
    mark = "`" if dialect in ("bigquery", "databricks", "spark") else '"'
    return f"{mark}{name}{mark}" if column.get("quote") else name


def _add_constraint(checks: Json, constraint: Json, columns: list[str], adapter: str, warn: Warn) -> None:
    kind, expression = constraint["type"], constraint.get("expression")
    enforced = kind == "not_null" or kind in _ENFORCED.get(adapter, ())
    if kind == "custom" or (expression and kind not in ("check", "foreign_key")):
        raise Refused(f"its contract has a constraint with SQL of its own, {expression}; {USE_DBT}")
    if not enforced:
        warn(f"dropped the {kind} constraint, which {adapter} does not enforce either")
    elif kind == "foreign_key":
        raise Refused(
            f"its contract has a foreign_key; write a relationships test in its place, or {USE_DBT}"
        )
    elif kind == "check":
        checks["conditions"] += [expression] if expression else []
    else:
        checks["notNull"] += [it for it in columns if kind != "unique" and it not in checks["notNull"]]
        checks["unique"] += [columns] if kind != "not_null" else []
