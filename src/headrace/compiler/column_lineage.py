"""Follows one column from table to table, in both directions."""

from collections import defaultdict
from collections.abc import Iterator

from headrace.api.base import Json
from headrace.compiler.columns import column_sources
from headrace.core.tables.lineage import walk


def _edges(found: Json) -> Iterator[Json]:
    """Yield every edge between columns. Where a writer has no SQL to follow, its sources' columns are `*`."""
    for writer in found["queries"]:
        table, reads = writer["table"], {it: found["columns"].get(it, []) for it in writer["reads"]}
        sources = column_sources(writer["query"], writer["dialect"], table, reads) if writer["query"] else {}
        by = {"owner": writer["owner"] or None, "action": writer["action"]}
        for column in map(str.lower, found["columns"].get(table) or [found["column"]]):
            behind = sources.get(
                column, [] if sources and "*" not in sources else [(it, "*") for it in reads]
            )
            yield from (
                {"from": f"{name}.{it}", "to": f"{table}.{column}", **by}
                for name, it in behind
                if name != table
            )


def of_column(found: Json) -> Json:
    """Turn the server's answer for `TABLE.COLUMN` into that column's lineage."""
    into, out_of = defaultdict[str, list[Json]](list), defaultdict[str, list[Json]](list)
    for edge in _edges(found):
        into[edge["to"]].append(edge)
        out_of[edge["from"]].append(edge)
    for table, columns in found["columns"].items():
        names = [f"{table}.{it.lower()}" for it in columns]
        for name in names:
            out_of[name] += [it | {"from": name, "isAssumed": True} for it in out_of.get(f"{table}.*", [])]
        whole = {(it["from"].rpartition(".")[0], it["action"]): it for name in names for it in into[name]}
        into[f"{table}.*"] = [
            it | {"from": f"{source}.*", "to": f"{table}.*"} for (source, _), it in whole.items()
        ]
    name = f"{found['name']}.{found['column']}"
    upstream = list(walk(name, into, "from"))
    reached = {it.rpartition(".")[0] for it in (name, *(edge["from"] for edge in upstream))}
    files = [it for it in found["files"] if it["to"] in reached]
    return {
        "name": name,
        "lake": found["lake"],
        "upstream": upstream,
        "downstream": list(walk(name, out_of, "to")),
        "files": files,
    }
