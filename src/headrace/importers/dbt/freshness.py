"""Turns a source's `freshness` into assertions, which no model waits for."""

from collections.abc import Iterator

from headrace.api.base import Json
from headrace.importers.dbt.times import now_in, shifted
from headrace.importers.graph import given

TAG = "freshness"


def limits_of(source: Json) -> dict[str, Json]:
    freshness = source.get("freshness") or {}
    found = ((key, freshness.get(key) or {}) for key in ("error_after", "warn_after"))
    return {key: it for key, it in found if it.get("count") is not None and it.get("period")}


def assertions(source: Json, target: Json, dialect: str) -> Iterator[Json]:
    condition = source["freshness"].get("filter")
    newest = (
        f"select max(cast({source['loaded_at_field']} as timestamp)) as newest from {source['relation_name']}"
    )
    newest += f" where {condition}" * bool(condition)
    for key, limit in limits_of(source).items():
        oldest = shifted(now_in(dialect), -int(limit["count"]), limit["period"], dialect)
        query = f"select newest from ({newest}) as loaded where newest is null or newest < {oldest}"
        sql = {"dialect": dialect, "type": "ASSERTION", "query": query} | given(warnOnly=key == "warn_after")
        yield {"target": target | {"name": f"{target['name']}__{key}"}, "tags": [TAG], "sql": sql}
