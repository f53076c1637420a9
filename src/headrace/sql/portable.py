"""What BigQuery means on any other engine, and what Spark cannot do."""

from __future__ import annotations

from sqlglot import exp

from headrace.sql.model import untranslatable
from headrace.sql.rewriting import Rules, call

BIGQUERY = Rules()
TO_SPARK = Rules()

_NAMESPACES = {"AEAD", "AI", "DLP", "HLL_COUNT", "KEYS", "KLL_QUANTILES", "ML", "NET", "OBJ"}
_PSEUDO_COLUMNS = {"_FILE_NAME", "_PARTITIONDATE", "_PARTITIONTIME", "_TABLE_SUFFIX"}
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Predicate, exp.Cast)


@BIGQUERY.on(exp.DataType)
def _numeric(node: exp.DataType) -> exp.Expr | None:
    if node.is_type("bigdecimal") and not (node.expressions and int(node.expressions[0].name) <= 38):
        raise untranslatable("BIGNUMERIC", "use NUMERIC, or a precision of up to 38")
    if node.is_type("decimal") and not node.expressions:
        return exp.DataType.build("DECIMAL(38, 9)")
    return None


@BIGQUERY.on(exp.Literal)
def _fractions_are_floats(node: exp.Literal) -> exp.Expr | None:
    """Alone, 0.5 would make a column with one decimal place. Beside a NUMERIC it must stay exact."""
    if node.is_string or "." not in node.name or "e" in node.name.lower():
        return None
    parent = node.parent.parent if isinstance(node.parent, exp.Neg) else node.parent
    return None if isinstance(parent, _ARITHMETIC) else exp.Literal.number(f"{node.name}e0")


@BIGQUERY.on(exp.Select)
def _group_by_alias(select: exp.Select) -> None:
    """In BigQuery's GROUP BY an alias hides a column of its name. Elsewhere the column wins."""
    if not (group := select.args.get("group")):
        return
    aliases = {it.alias.lower(): (number, it.this) for number, it in enumerate(select.selects, 1) if it.alias}
    for column in list(group.find_all(exp.Column)):
        listed = isinstance(column.parent, exp.Group | exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple)
        if listed and not column.table and column.name.lower() in aliases:
            number, value = aliases[column.name.lower()]
            if column.parent is group and not select.is_star:
                column.replace(exp.Literal.number(number))
            elif value.find(exp.Column):
                column.replace(value.copy())


@BIGQUERY.on(exp.Select)
def _rows_of_structs(select: exp.Select) -> None:
    """As a table, SELECT AS STRUCT has the struct's fields for columns."""
    holder = select.parent
    while isinstance(holder, exp.Subquery | exp.SetOperation):
        holder = holder.parent
    outermost = holder is not None and holder.parent is None and isinstance(holder, exp.Paren | exp.Create)
    if select.args.get("kind") == "STRUCT" and (
        outermost or isinstance(holder, exp.From | exp.Join | exp.CTE)
    ):
        select.set("kind", None)


@BIGQUERY.on(exp.Column)
def _pseudo_column(column: exp.Column) -> None:
    if column.name.upper() in _PSEUDO_COLUMNS:
        raise untranslatable(f"the pseudocolumn {column.name}")


@BIGQUERY.on(exp.Table)
def _wildcard(table: exp.Table) -> None:
    if table.name.endswith("*"):
        raise untranslatable(f"the wildcard table {table.name}", "load its shards into one table")


@BIGQUERY.on(exp.Dot, exp.NetFunc)
def _bigquery_only(node: exp.Expr) -> None:
    if isinstance(node, exp.NetFunc) or (
        isinstance(node.expression, exp.Func) and node.this.name.upper() in _NAMESPACES
    ):
        raise untranslatable(f"the function {node.sql('bigquery').partition('(')[0]}")


@TO_SPARK.on(exp.SafeFunc)
def _safe_call(node: exp.SafeFunc) -> exp.Expr:
    function = node.this
    if isinstance(function, exp.StrToTime | exp.StrToDate):
        plain = exp.StrToTime(this=function.this, format=function.args["format"]).sql("spark")
        parsed = exp.Var(this=f"TRY_{plain}")
        return call("TO_DATE", parsed) if isinstance(function, exp.StrToDate) else parsed
    raise untranslatable(f"{node.sql('bigquery').partition('(')[0]} for Spark")


@TO_SPARK.on(exp.Array)
def _array_of_a_query(node: exp.Array) -> None:
    if any(isinstance(it, exp.Select | exp.SetOperation) for it in node.expressions):
        raise untranslatable("ARRAY(SELECT …), or a FOR loop, for Spark")


@TO_SPARK.on(exp.FarmFingerprint)
def _fingerprint(_: exp.Func) -> None:
    raise untranslatable("the function FARM_FINGERPRINT", "spark has none like it")


@TO_SPARK.on(exp.ArrayAgg, exp.GroupConcat)
def _aggregate_modifiers(node: exp.Func) -> None:
    if isinstance(node.this, exp.Limit) or (
        isinstance(node, exp.ArrayAgg) and isinstance(node.this, exp.Order)
    ):
        raise untranslatable("ORDER BY in ARRAY_AGG, or LIMIT in an aggregate, for Spark")


@TO_SPARK.on(exp.StrToTime, exp.TimeToStr, exp.TimestampTrunc)
def _ignored_zone(node: exp.Func) -> None:
    if node.args.get("zone"):
        raise untranslatable(f"the time zone in {node.sql('bigquery').partition('(')[0]} for Spark")


@TO_SPARK.on(exp.Select)
def _changed_columns_go_last(select: exp.Select) -> None:
    """Spark has neither REPLACE nor RENAME after a star."""
    for star in [it for it in select.selects if isinstance(it, exp.Star)]:
        replaced, renamed = star.args.get("replace") or [], star.args.get("rename") or []
        if not replaced and not renamed:
            continue
        if select.root().find(exp.SetOperation, exp.Insert):
            raise untranslatable(
                "REPLACE, SET or RENAME beside UNION or INSERT for Spark", "list the columns"
            )
        hidden = [*(exp.column(it.args["alias"]) for it in replaced), *(it.this.copy() for it in renamed)]
        rest = exp.Star(except_=[*(star.args.get("except_") or []), *hidden])
        select.set("expressions", [rest, *replaced, *renamed], star.index)
