"""Statements and aggregates that DuckDB writes differently from other engines."""

from __future__ import annotations

from sqlglot import ErrorLevel, exp

from headrace.sql.model import untranslatable
from headrace.sql.rewriting import Rules, call, fill

ANY = Rules()
BIGQUERY = Rules()

_INFORMATION_SCHEMA = {
    "TABLES": "table_schema, table_name, table_type",
    "COLUMNS": "table_schema, table_name, column_name, ordinal_position, is_nullable",
    "TABLE_CONSTRAINTS": "table_schema, table_name, constraint_name, constraint_type",
}


@ANY.on(exp.Update)
def _unqualified_set(update: exp.Update) -> None:
    statement = update.find_ancestor(exp.Merge) or update
    for assignment in update.expressions:
        column = assignment.this
        if isinstance(column, exp.Column) and column.table:
            if column.db or column.table.lower() != statement.this.alias_or_name.lower():
                raise untranslatable(f"UPDATE of the nested field {column.sql()}", "set the whole column")
            column.set("table", None)


@ANY.on(exp.ArrayAgg, exp.GroupConcat, exp.ArrayConcatAgg)
def _limit_in_aggregate(node: exp.Func) -> exp.Expr | None:
    if isinstance(node.parent, exp.IgnoreNulls) or not isinstance(node.this, exp.Limit):
        return None
    if isinstance(node, exp.ArrayAgg):
        return _first_values(node, node.this, skip_nulls=False)
    values = _first_values(node, node.this, skip_nulls=True)
    if isinstance(node, exp.ArrayConcatAgg):
        return call("FLATTEN", values)
    return call("ARRAY_TO_STRING", values, node.args.get("separator") or exp.Literal.string(","))


@ANY.on(exp.IgnoreNulls)
def _limit_without_nulls(node: exp.IgnoreNulls) -> exp.Expr | None:
    if isinstance(node.this, exp.ArrayAgg) and isinstance(node.this.this, exp.Limit):
        return _first_values(node, node.this.this, skip_nulls=True)
    return None


def _first_values(node: exp.Expr, limit: exp.Limit, *, skip_nulls: bool) -> exp.Expr:
    if isinstance(node.parent, exp.Window):
        raise untranslatable("LIMIT in an aggregate with OVER")
    value = limit.this.this if isinstance(limit.this, exp.Order) else limit.this
    value = value.expressions[0] if isinstance(value, exp.Distinct) else value
    values = call("ARRAY_AGG", limit.this.copy())
    if skip_nulls:
        values = exp.Filter(this=values, expression=exp.Where(this=fill("$x IS NOT NULL", x=value)))
    return call("LIST_SLICE", values, exp.Literal.number(1), limit.expression.copy())


@ANY.on(exp.Create)
def _function_as_macro(create: exp.Create) -> None:
    if create.kind != "FUNCTION":
        return
    if (language := create.find(exp.LanguageProperty)) and language.name.lower() != "sql":
        raise untranslatable(f"a function in LANGUAGE {language.name}", "write it in SQL")
    body = create.expression
    if body is None or isinstance(body, exp.Literal | exp.Heredoc):
        return
    returns, temporary = create.find(exp.ReturnsProperty), create.find(exp.TemporaryProperty)
    for parameter in create.this.expressions:
        if (kind := parameter.args.get("kind")) and kind.is_type("variant"):  # ANY TYPE
            parameter.set("kind", None)
    if isinstance(body, exp.Select | exp.SetOperation):
        body = exp.Var(this=f"TABLE {body.sql('duckdb', unsupported_level=ErrorLevel.RAISE)}")
    elif returns:
        body = exp.Cast(this=body, to=returns.this)
    create.set("kind", "MACRO")
    create.set("expression", body)
    create.set("properties", exp.Properties(expressions=[temporary]) if temporary else None)


@BIGQUERY.on(exp.When)
def _insert_row(node: exp.When) -> None:
    then = node.args["then"]
    if isinstance(then, exp.Insert) and isinstance(then.this, exp.Var):
        node.set("then", exp.var("INSERT"))


@BIGQUERY.on(exp.Table)
def _information_schema(table: exp.Table) -> exp.Expr | None:
    prefix, _, view = table.name.upper().partition(".")
    if prefix != "INFORMATION_SCHEMA" or view not in _INFORMATION_SCHEMA or table.db.startswith("region-"):
        return None
    rows = fill(
        f"SELECT {_INFORMATION_SCHEMA[view]} FROM information_schema.{view}"
        " WHERE table_catalog = CURRENT_DATABASE() AND table_schema = $schema",
        schema=exp.Literal.string(table.db),
    )
    return exp.Subquery(this=rows, alias=table.args.get("alias"))


@BIGQUERY.on(exp.Unnest)
def _fields_as_columns(node: exp.Unnest) -> None:
    """BigQuery makes columns of a struct's fields. Only an element that is used whole must stay one."""
    select, alias = node.parent_select, node.args.get("alias")
    if not select or node.args.get("offset") or not isinstance(node.parent, exp.From | exp.Join):
        return
    if alias:
        name = alias.columns[0].name.lower()
        sources = [select.args["from_"], *select.args.get("joins", [])]
        ahead = sources[: (node.parent.index or 0) + 1 + isinstance(node.parent, exp.Join)]
        unseen = {id(it) for source in ahead for it in source.this.find_all(exp.Column)}
        uses = [
            it
            for it in select.find_all(exp.Column)
            if it.parts[0].name.lower() == name and id(it) not in unseen
        ]
        nested = any(it.find_ancestor(exp.Unnest, exp.Select) is not select for it in uses)
        of_json = "JSON" in type(node.expressions[0]).__name__
        if nested or of_json or any(not it.table for it in uses) or (select.is_star and not uses):
            return
    node.set("explode_array", True)


@BIGQUERY.on(exp.Select)
def _aliases_hide_columns(select: exp.Select) -> None:
    """As they do in BigQuery's QUALIFY and ORDER BY. DuckDB prefers the column."""
    aliases = {
        it.alias.lower(): it.this
        for it in select.selects
        if it.alias and it.find(exp.Column) and not it.find(exp.Window, exp.Select, exp.Rand)
    }
    for clause in filter(None, map(select.args.get, ("qualify", "order"))):
        for column in list(clause.find_all(exp.Column)):
            aggregate = column.find_ancestor(exp.AggFunc, exp.Select)
            own = aggregate is select or (column.parent_select is select and column.find_ancestor(exp.Window))
            bare = column.parent and column.parent.parent is clause and isinstance(clause, exp.Order)
            if own and not bare and not column.table and column.name.lower() in aliases:
                column.replace(exp.Paren(this=aliases[column.name.lower()].copy()))
