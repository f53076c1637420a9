"""Works out a column's lineage for `headrace lineage`, from the server's queries or a project's."""

from headrace.api.base import Json
from headrace.compiler.columns import column_sources
from headrace.core.tables.column_trace import Column, ColumnTrace, Link


def of_column(found: Json) -> Json:
    """Turn the server's answer for `TABLE.COLUMN` into that column's lineage."""
    trace = ColumnTrace(Column(found["name"], found["column"]), found["queries"], found["columns"])
    for question in trace.questions():
        question.answer = column_sources(*question.arguments)
    behind = {found["name"], *(it.source.table for it in trace.upstream)}
    depths = {it.target.table: it.depth for it in reversed(trace.downstream)} | {found["name"]: 0}
    return {
        "name": str(trace.start),
        "lake": found["lake"],
        "upstream": list(map(_edge, trace.upstream)),
        "downstream": list(map(_edge, trace.downstream)),
        "readers": [
            it | {"depth": depths[it["from"]] + 1, "isAssumed": True}
            for it in found["readers"]
            if it["from"] in depths
        ],
        **{key: [it for it in found[key] if it["to"] in behind] for key in ("files", "gaps")},
    }


def _edge(link: Link) -> Json:
    edge = {"from": str(link.source), "to": str(link.target), "owner": link.owner, "action": link.action}
    return edge | {"depth": link.depth} | ({"isAssumed": True} if link.is_assumed else {})
