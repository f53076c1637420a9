"""Finds the columns that each column of a query comes from."""

from collections.abc import Mapping, Sequence

import sqlglot
from sqlglot import exp
from sqlglot.lineage import Node, lineage

from headrace.pod.text import without_mark

Source = tuple[str, str]  # a table and its column, which is `*` if the table's columns are not known


def column_sources(
    query: str, dialect: str | None, table: str, reads: Mapping[str, Sequence[str]]
) -> dict[str, list[Source]]:
    """Return the sources of each column. It is empty for SQL that sqlglot cannot follow.

    `table` is the one that the query writes, and `reads` has the columns of those that it reads.
    """
    default_schema, schema = table.rpartition(".")[0], dict[str, dict[str, dict[str, str]]]()
    for name, columns in reads.items():
        if columns:
            within, _, last = name.rpartition(".")
            schema.setdefault(within, {})[last] = dict.fromkeys(map(str.lower, columns), "UNKNOWN")
    try:
        tree = sqlglot.parse_one(without_mark(query), dialect or "duckdb")
        _name_as_the_lake_does(tree, default_schema)
        found = lineage(None, tree, schema, dialect="duckdb")
        return {column: _leaves(node, reads) for column, node in found.items()}
    except (sqlglot.errors.SqlglotError, RecursionError):
        return {}


def _name_as_the_lake_does(tree: exp.Expr, default_schema: str) -> None:
    for identifier in tree.find_all(exp.Identifier):
        identifier.set("this", identifier.name.lower())
    ctes = {it.alias for it in tree.find_all(exp.CTE)}
    for table in tree.find_all(exp.Table):
        table.set("catalog", None)
        if isinstance(table.this, exp.Identifier) and not table.db and table.name not in ctes:
            table.set("db", exp.to_identifier(default_schema))


def _leaves(node: Node, reads: Mapping[str, Sequence[str]]) -> list[Source]:
    found = set()
    for it in node.walk():
        if isinstance(source := it.expression, exp.Table) and (name := f"{source.db}.{source.name}") in reads:
            found.add((name, exp.to_column(it.name).name if "*" not in it.name else "*"))
    return sorted(found)
