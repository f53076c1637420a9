"""Works out a project's lineage from its definitions, before anything has run."""

from collections.abc import Iterator
from dataclasses import dataclass

from headrace.api.base import Json
from headrace.api.workflow import Action
from headrace.compiler.actions import tables_of
from headrace.core.graphs.graph import Graph
from headrace.core.tables.lineage import around
from headrace.core.tables.writers import owner_name
from headrace.projects.folder import ProjectError
from headrace.projects.resolving import Resolved
from headrace.sql.scanning.names import TableName


@dataclass(frozen=True)
class Use:
    """The tables of one action, each as `schema.name`."""

    action: Action
    reads: set[str]
    writes: set[str]
    bare: set[str]  # reads with no schema, which may also be functions such as `range`


def uses_of(graph: Graph) -> Iterator[Use]:
    for action in (it.action for it in graph.in_order() if not it.action.disabled):
        use, own = tables_of(action, TableName.as_written), TableName.as_written(str(action.own_table))

        def named(tables: set[TableName], schema: str = own.schema or "main") -> set[str]:
            return {f"{it.schema or schema}.{it.name}" for it in tables if "/" not in str(it)}

        bare = {it for it in use.reads if not it.schema}
        yield Use(action, named(use.reads - bare), named(use.creates | use.changes), named(bare))


def lineage_of(graphs: list[tuple[Resolved, Graph]], name: str | None) -> Json:
    """Return what the server would for a table or a column, or else every edge. Raises ProjectError."""
    uses = [(it, use) for it, graph in graphs for use in uses_of(graph)]
    written = {table for _, use in uses for table in use.writes}
    edges, files, queries, readings = list[Json](), list[Json](), list[Json](), list[Json]()
    for resolved, use in uses:
        owner = None if resolved.manifest["kind"] == "WorkflowInvocation" else owner_name(resolved.manifest)
        reads, sql = sorted(use.reads | (use.bare & written)), use.action.sql
        by = {"owner": owner, "action": str(use.action.target)}
        readings += [{"from": it, **by} for it in reads if not use.writes]
        for table in sorted(use.writes):
            edges += [{"from": it, "to": table, **by} for it in reads if it != table]
            files += [{"uri": it, "to": table, "owner": owner} for it in _files(resolved, use.action)]
            query = sql.query if sql and sql.type != "OPERATIONS" else None
            queries.append(
                {"table": table, "query": query, "dialect": sql and sql.dialect, "reads": reads, **by}
            )
    readings += _triggers([it for it, _ in graphs], [*edges, *readings])
    if name is None:
        return {"edges": edges, "files": files, "readers": readings}
    known = written | {it["from"] for it in (*edges, *readings)}
    table, column = (name.lower(), "") if name.lower() in known else name.lower().rpartition(".")[::2]
    if table not in known:
        raise ProjectError(f"the project neither reads nor writes {name}; give its schema too")
    found: Json = {"name": table, "lake": None} | around(table, edges, readings)
    sources = {table, *(it["from"] for it in found["upstream"])}
    found |= {"files": [it for it in files if it["to"] in sources], "gaps": []}
    return found | {"column": column, "queries": queries, "columns": _columns(queries)} if column else found


def _triggers(owners: list[Resolved], edges: list[Json]) -> list[Json]:
    """Return the tables that a task follows, although none of its actions is known to read them."""
    read = {(it["owner"], it["from"]) for it in edges}
    followed = {
        (owner_name(it.manifest), table["name"].lower())
        for it in owners
        for table in it.manifest["spec"].get("triggerSpec", {}).get("tables", [])
    }
    return [{"from": table, "owner": owner, "action": None} for owner, table in sorted(followed - read)]


def _files(resolved: Resolved, action: Action) -> list[str]:
    keys = (it.rpartition("/")[2] for it in (action.sql.archive_uris if action.sql else ()))
    own = [f"./{name}" for key in keys for name in sorted(resolved.code.names.get(key, {}).values())]
    return own + [it["uri"] for it in resolved.manifest["spec"].get("sources", [])]


def _columns(queries: list[Json]) -> dict[str, list[str]]:
    """Return the columns that each query names. They come after those of the tables that it reads."""
    from headrace.compiler.columns import column_sources

    columns: dict[str, list[str]] = {}
    for it in (it for it in queries if it["query"]):
        reads = {name: columns.get(name, []) for name in it["reads"]}
        found = column_sources(it["query"], it["dialect"], it["table"], reads)
        columns[it["table"]] = [] if "*" in found else list(found)
    return columns
