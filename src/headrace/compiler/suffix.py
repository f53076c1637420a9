"""Applies `schemaSuffix`: the selected actions write, and read each other, in schemas of their own.

Whatever might still write to production is refused.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from sqlglot.tokenizer_core import TokenType

from headrace.api.base import Json
from headrace.api.problems import Invalid, Problem, parse
from headrace.api.workflow import Action
from headrace.compiler.actions import statements_of, tables_of
from headrace.core.graphs.graph import Graph, Node
from headrace.sql.model import Refused
from headrace.sql.scanning.names import TableName
from headrace.sql.scanning.words import dialect_of
from headrace.sql.tokens import split, tokenize

Tables = set[tuple[str, str]]  # each a schema and a name

_DEFAULT_SCHEMA = "main"
_TEXTS = ("query", "preOperations", "postOperations", "replaceWhere", "mergeFilter", "conditions")
_PARTS = ("incremental", "checks", "contentsSql")
# The scanner knows every table that these statements write.
_KNOWN_STATEMENTS = {"SELECT", "WITH", "FROM", "CREATE", "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE"}
_KNOWN_STATEMENTS |= {"ALTER", "DROP", "DECLARE", "SET", "ASSERT"}
_LEAVE_OUT = "leave it out with --select or --exclude"


def with_suffix(graph: Graph, every: Sequence[Action], suffix: str) -> Graph:
    """`every` also has the actions that are not selected. `finally` does not run. Raises Invalid."""
    nodes = [it for it in graph.nodes if not it.final]
    running = [it for it in nodes if not it.action.disabled]
    written = {table for it in running for table in _writes(it.action)}
    known = written | {table for it in every for table in _writes(it)}
    moved, problems = {}, []
    for node in running:
        try:
            moved[node.position] = _moved(node, written, known, suffix)
        except Refused as refusal:
            problems.append(
                Problem(node.path, f"{node.action.target} cannot take a schema suffix: {refusal}")
            )
    if problems:
        raise Invalid(problems[:50])
    return Graph([moved.get(it.position, it) for it in nodes])


def _schema(action: Action) -> str:
    return TableName.as_written(str(action.own_table)).schema or _DEFAULT_SCHEMA


def _writes(action: Action) -> Tables:
    use = tables_of(action, TableName.as_written)
    return {(it.schema or _schema(action), it.name) for it in use.creates | use.changes | use.drops}


def _moved(node: Node, written: Tables, known: Tables, suffix: str) -> Node:
    action = node.action
    if not (action.sql or (action.data_preparation and action.data_preparation.contents_sql)):
        raise Refused(f"Headrace cannot redirect what its {action.kind} writes; {_LEAVE_OUT}")
    dialect, fields = action.sql.dialect if action.sql else "bigquery", action.to_json()
    if unknown := next(_unknown_statements(action), None):
        raise Refused(f"{unknown} may reach production; {_LEAVE_OUT}")
    body = fields[action.kind] = _rewritten(fields[action.kind], written, suffix, dialect)
    errors = body.get("contentsSql", {}).get("errorTable", {}).get("target", {})
    for table in (fields["target"], fields.get("table", {}), errors if "schema" in errors else {}):
        if table:
            *schema, table["name"] = (
                table["name"].split(".")[-2:] if "schema" not in table else [table["name"]]
            )
            table["schema"] = (table.get("schema") or next(iter(schema), _DEFAULT_SCHEMA)) + suffix
    result = parse(Action, fields | {"freshness": None, "freshnessColumn": None})
    if escaped := [it for it in _writes(result) if not it[0].endswith(suffix.lower())]:
        raise Refused(f"it would still write {'.'.join(min(escaped))}; {_LEAVE_OUT}")
    for read in tables_of(result, TableName.as_written).reads:
        is_near = not read.schema and (_schema(action), read.name) in written
        meant = {it for it in known if it[1] == read.name and (it[0] == read.schema or not read.schema)}
        if not is_near and (meant & written if read.schema else meant):
            raise Refused(
                f"it is unclear which {read.name} it would read; write {'.'.join(min(meant))} there"
            )
    return replace(node, action=result)


def _unknown_statements(action: Action) -> Iterator[str]:
    dialect = action.sql.dialect if action.sql else None
    for text in statements_of(action.sql) if action.sql else ():
        for statement in split(text, dialect_of(text, dialect)):
            words = statement.upper().replace("(", " ").split()[:4]
            is_harmless = words[:2] == ["CREATE", "SCHEMA"] or words[0] in ("SELECT", "WITH", "FROM")
            names_a_schema = {"SCHEMA", "SEARCH_PATH", "DATABASE"}.intersection(words)
            if not is_harmless and (words[0] not in _KNOWN_STATEMENTS or names_a_schema):
                yield " ".join(words[:2])


def _rewritten(body: Json, written: Tables, suffix: str, dialect: str | None) -> Json:
    def renamed(value: str | list[str]) -> str | list[str]:
        if isinstance(value, list):
            return [_renamed(it, written, suffix, dialect) for it in value]
        return _renamed(value, written, suffix, dialect)

    return {
        key: renamed(it)
        if key in _TEXTS
        else _rewritten(it, written, suffix, dialect)
        if key in _PARTS
        else it
        for key, it in body.items()
    }


def _renamed(text: str, written: Tables, suffix: str, dialect: str | None) -> str:
    """Add the suffix to the schema wherever the text names one of these tables."""
    parts: list[tuple[str, int] | None] = []  # each part of a name with its end; None between two names
    after_dot = False
    for token in tokenize(text, dialect_of(text, dialect)):
        if token.token_type != TokenType.DOT:
            parts += [] if after_dot else [None]
            is_quoted, spelling = token.token_type == TokenType.IDENTIFIER, text[token.start : token.end + 1]
            if spelling.startswith("`"):  # BigQuery quotes a whole name at once
                end = token.start
                parts += [(it.lower(), end := end + len(it) + 1) for it in token.text.split(".")]
            else:
                parts.append((token.text.lower(), token.end + 1 - is_quoted))
        after_dot = token.token_type == TokenType.DOT
    pairs = pairwise(parts)
    ends = [schema[1] for schema, name in pairs if schema and name and (schema[0], name[0]) in written]
    return suffix.join(text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
