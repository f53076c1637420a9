"""Where sqlglot's DuckDB would fail, or would give other rows than the source's engine."""

from __future__ import annotations

import re

from sqlglot import ErrorLevel, exp

from headrace.sql.model import untranslatable
from headrace.sql.rewriting import Rules, call, fill

ANY = Rules()
BIGQUERY = Rules()

_WHITESPACE = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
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


@BIGQUERY.on(exp.SafeFunc)
def _safe_call(node: exp.SafeFunc) -> exp.Expr:
    """TRY takes no aggregate or subquery, so those are computed outside it."""
    result, outside = call("TRY", node.this), (exp.AggFunc, exp.Window, exp.Subquery, exp.Filter)
    if isinstance(node.this, outside):
        raise untranslatable("SAFE. on an aggregate")
    found = [it for it in result.dfs(prune=lambda it: isinstance(it, outside)) if isinstance(it, outside)]
    for number, argument in enumerate(found):
        name = exp.to_identifier(f"headrace_{number}")
        argument.replace(exp.column(name))
        step = exp.Lambda(this=result, expressions=[name], colon=True)
        result = call(
            "LIST_EXTRACT", call("LIST_TRANSFORM", call("LIST_VALUE", argument), step), exp.convert(1)
        )
    return result


@BIGQUERY.on(exp.Div, exp.Mod, exp.IntDiv)
def _division_by_zero(node: exp.Binary) -> None:
    """DuckDB would give infinity or NULL. A cast raises the error, since ERROR() cannot stand everywhere."""
    divisor = node.expression
    if not (divisor.is_number and float(divisor.to_py())) and not isinstance(divisor, exp.Nullif):
        guard = "CASE WHEN $b = 0 AND $a IS NOT NULL THEN CAST('division by zero' AS INT) ELSE $b END"
        node.set("expression", fill(guard, a=node.this, b=divisor))


@BIGQUERY.on(exp.Cast, exp.TryCast)
def _cast_to_integer(node: exp.Cast) -> exp.Expr | None:
    """DuckDB rounds halves to even, and reads '1.5' as 2."""
    if (
        not node.to.is_type(*exp.DataType.INTEGER_TYPES)
        or isinstance(node.this, exp.Null)
        or node.this.is_int
    ):
        return None
    cast = "TRY_CAST" if isinstance(node, exp.TryCast) else "CAST"
    return fill(
        f"CASE WHEN TYPEOF($x) = 'DOUBLE' THEN {cast}(ROUND({cast}($x AS DOUBLE)) AS BIGINT)"
        " WHEN TYPEOF($x) = 'VARCHAR'"
        r" AND NOT REGEXP_FULL_MATCH(CAST($x AS TEXT), '\s*[-+]?(\d+|0[xX][0-9a-fA-F]+)\s*')"
        f" THEN {cast}('not an integer: ' || CAST($x AS TEXT) AS BIGINT) ELSE {cast}($x AS BIGINT) END",
        x=node.this,
    )


@BIGQUERY.on(exp.CountIf)
def _count_of_nothing_is_zero(node: exp.CountIf) -> exp.Expr | None:
    return (
        None if isinstance(node.this, exp.Distinct) else fill("COUNT(CASE WHEN $x THEN 1 END)", x=node.this)
    )


@BIGQUERY.on(exp.Substring)
def _substring_before_the_start(node: exp.Substring) -> None:
    start = node.args["start"]
    if not (start.is_int and start.to_py() > 0):
        node.set("start", fill("CASE WHEN $n = 0 OR $n < -LEN($x) THEN 1 ELSE $n END", n=start, x=node.this))


@BIGQUERY.on(exp.Trim)
def _trim_all_whitespace(node: exp.Trim) -> None:
    if not node.expression:
        node.set("expression", exp.Literal.string(_WHITESPACE))


@BIGQUERY.on(exp.Like)
def _backslash_escapes(node: exp.Like) -> exp.Expr | None:
    pattern = node.expression
    if isinstance(pattern, exp.Any | exp.All) or (pattern.is_string and "\\" not in pattern.name):
        return None
    return exp.Escape(this=node, expression=exp.Literal.string("\\"))


@BIGQUERY.on(exp.Bracket)
def _arrays_start_at_zero(node: exp.Bracket) -> None:
    if node.args.get("offset") is None and len(node.expressions) == 1 and not node.expressions[0].is_string:
        node.set("offset", 0)


@BIGQUERY.on(exp.Unnest)
def _fields_as_columns(node: exp.Unnest) -> None:
    if (
        not node.args.get("alias")
        and not node.args.get("offset")
        and isinstance(node.parent, exp.From | exp.Join)
    ):
        node.set("explode_array", True)


@BIGQUERY.on(exp.Format)
def _format(node: exp.Format) -> None:
    if found := re.search(r"%[-+ #0-9.]*[tTpP']", node.this.name.replace("%%", "")):
        raise untranslatable(f"{found[0]} in FORMAT", "use %s with a CAST to STRING")


@BIGQUERY.on(exp.SafeConvertBytesToString)
def _bytes_as_text(node: exp.Func) -> exp.Expr:
    """DuckDB writes ? for a bad byte, so real question marks wait as a noncharacter meanwhile."""
    text = exp.Literal.string
    pairs = call("REGEXP_REPLACE", call("HEX", node.this), text("(..)"), text(r"\1 "), text("g"))
    hidden = call("REPLACE", call("REPLACE", pairs, text("3F "), text("EFB790")), text(" "), text(""))
    decoded = call("DECODE", call("UNHEX", hidden), text("replace"))
    return call("TRANSLATE", decoded, text("?\ufdd0"), text("\ufffd?"))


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
