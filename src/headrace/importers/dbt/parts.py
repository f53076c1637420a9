"""The strategies that replace a part of a table: `insert_overwrite` and `microbatch`."""

import re

from headrace.api.base import Json
from headrace.importers.dbt.manifest import USE_DBT, Manifest, needs_of, raw_code
from headrace.importers.dbt.templates import Versions
from headrace.importers.dbt.times import now_in, shifted, truncated
from headrace.sql.model import Refused

_GRAINS = ("hour", "day", "month", "year")
_ONE_ROW_AT_A_TIME = re.compile(
    r"\b(group\s+by|over|distinct|limit|top|union|except|intersect)\b|\b(count|sum|avg|min|max|\w+_agg)\s*\(",
    re.I,
)


def overwrite_fields(config: Json, adapter: str) -> Json:
    layout = config.get("partition_by") or config.get("partitioned_by")
    if adapter == "snowflake" or (not layout and adapter in ("spark", "databricks")):
        return {"replaceWhere": "true"}  # there the strategy replaces all rows
    if not layout or config.get("partitions") or adapter in ("duckdb", "postgres", "redshift", "trino"):
        raise Refused(
            f"uses insert_overwrite with {'fixed' if layout else 'no'} partitions on {adapter}; {USE_DBT}"
        )
    if not isinstance(layout, dict):
        return {
            "strategy": "INSERT_OVERWRITE",
            "partitionBy": layout if isinstance(layout, str) else ", ".join(layout),
        }
    type_, grain = (layout.get("data_type") or "date").lower(), (layout.get("granularity") or "day").lower()
    if type_ not in ("date", "datetime", "timestamp") or grain not in _GRAINS:
        raise Refused(f"uses insert_overwrite with ranges of {type_}; {USE_DBT}")
    part = (
        layout["field"] if (type_, grain) == ("date", "day") else f"{type_}_trunc({layout['field']}, {grain})"
    )
    return {"strategy": "INSERT_OVERWRITE", "partitionBy": part}


class Microbatch:
    """All of a run's batches are one query, so that they are one commit."""

    def __init__(self, node: Json, manifest: Manifest) -> None:
        config, self._dialect = node["config"], manifest.dialect
        self._column, self._grain = config.get("event_time"), config.get("batch_size")
        if not (self._column and config.get("begin") and self._grain in _GRAINS):
            raise Refused("is a microbatch model without event_time, batch_size or begin; add them")
        if node.get("extra_ctes") or re.search(r"\.render\(|\bmodel\.batch|\bmodel\[", raw_code(node)):
            raise Refused(
                f"is a microbatch model that uses an ephemeral model, render() or model.batch; {USE_DBT}"
            )
        parents = (manifest.nodes.get(it) or manifest.sources.get(it, {}) for it in needs_of(node))
        self._filtered = {
            it["relation_name"]: time for it in parents if (time := it.get("config", {}).get("event_time"))
        }
        latest, begin = (
            truncated(now_in(self._dialect), self._grain, self._dialect),
            str(config["begin"])[:19],
        )
        self._first = truncated(f"cast('{begin.replace('T', ' ')}' as timestamp)", self._grain, self._dialect)
        self._recent = self._after(latest, -int(config.get("lookback", 1)))
        self._end = self._after(latest, 1)

    def _after(self, time: str, batches: int) -> str:
        return shifted(time, batches, self._grain, self._dialect)

    def _within(self, column: str, start: str, end: str) -> str:
        time = f"cast({column} as timestamp)" if self._dialect == "bigquery" else column
        return f"{time} >= {start} and {time} < {end}"

    def fields(self, sql: Versions) -> Json:
        later = {"query": self._batches(sql.later, self._recent)}
        condition = self._within(self._column, self._recent, self._end)
        return {
            "query": self._batches(sql.first, self._first),
            "incremental": later,
            "replaceWhere": condition,
        }

    def _batches(self, query: str, start: str) -> str:
        """DuckDB runs the query for each batch. Elsewhere it runs once, if that gives the same rows."""
        is_lateral = self._dialect == "duckdb"
        if not is_lateral and (len(self._filtered) > 1 or _ONE_ROW_AT_A_TIME.search(query)):
            raise Refused(f"is a microbatch model whose rows may depend on the batches' size; {USE_DBT}")
        spans = [(start, self._end), *[("dbt_batch", self._after("dbt_batch", 1))] * is_lateral]
        for relation, column in self._filtered.items():
            rows = (
                f"(select * from {relation} where {' and '.join(self._within(column, *it) for it in spans)})"
            )
            query = re.sub(rf"{re.escape(relation)}(?![\w.])", rows.replace("\\", r"\\"), query)
        wanted = self._within(f"found.{self._column}", *spans[-1])
        if not is_lateral:
            return f"select * from (\n{query.strip()}\n) as found where {wanted}"
        batches = f"range({start}, {self._end}, interval 1 {self._grain}) as batches(dbt_batch)"
        return f"select found.* from {batches}, lateral (\n{query.strip()}\n) as found\nwhere {wanted}"
