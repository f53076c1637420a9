"""BigQuery's functions and casts, where DuckDB's namesakes would give another value."""

from __future__ import annotations

import re

from sqlglot import exp

from headrace.sql.model import untranslatable
from headrace.sql.rewriting import Rules, call, fill

BIGQUERY = Rules()

_WHITESPACE = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
# DuckDB also reads 'yes' as TRUE, and a time as its date.
_READABLE = {"boolean": "(?i)true|false", "date": r"\s*\d{4}-\d\d?-\d\d?\s*"}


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


@BIGQUERY.on(exp.TryCast)
def _safe_cast_is_strict(node: exp.TryCast) -> exp.Expr | None:
    if not (kind := next((kind for kind in _READABLE if node.to.is_type(kind)), None)):
        return None
    return fill(
        "CASE WHEN TYPEOF($x) <> 'VARCHAR' OR REGEXP_FULL_MATCH(CAST($x AS TEXT), $pattern) THEN $cast END",
        x=node.this,
        pattern=exp.Literal.string(_READABLE[kind]),
        cast=node,
    )


@BIGQUERY.on(exp.Cast, exp.TryCast)
def _numbers_lose_trailing_zeros(node: exp.Cast) -> exp.Expr | None:
    if not node.to.is_type("text") or node.this.is_string or isinstance(node.this, exp.Null):
        return None
    trimmed = call("REGEXP_REPLACE", node.copy(), *map(exp.Literal.string, (r"(\.\d*[1-9])0+$|\.0+$", r"\1")))
    choice = "CASE WHEN TYPEOF($x) = 'DOUBLE' OR TYPEOF($x) LIKE 'DECIMAL%' THEN $trimmed ELSE $plain END"
    return fill(choice, x=node.this, trimmed=trimmed, plain=node)


@BIGQUERY.on(exp.Bracket)
def _array_positions(node: exp.Bracket) -> None:
    """They start at zero, and a negative one does not count from the end."""
    if len(node.expressions) != 1 or (position := node.expressions[0]).is_string:
        return
    node.set("offset", first := node.args.get("offset") or 0)
    if not (position.is_int and position.to_py() >= first):
        node.set("expressions", [fill(f"CASE WHEN $n >= {first} THEN $n END", n=position)])


@BIGQUERY.on(exp.ArrayConcat)
def _null_arrays_spread(node: exp.ArrayConcat) -> exp.Expr:
    known = exp.and_(*(fill("$x IS NOT NULL", x=array) for array in (node.this, *node.expressions)))
    return fill("CASE WHEN $known THEN $joined END", known=known, joined=node)


@BIGQUERY.on(exp.IeeeDivide)
def _ieee_divide(node: exp.Func) -> exp.Expr:
    return fill("CAST($a AS DOUBLE) / $b", a=node.this, b=node.expression)


@BIGQUERY.on(exp.SafeAdd, exp.SafeSubtract, exp.SafeMultiply)
def _safe_arithmetic(node: exp.Func) -> exp.Expr:
    """Adding a BIGINT zero widens a small integer, which would overflow sooner than BigQuery's."""
    sign = {exp.SafeAdd: "+", exp.SafeSubtract: "-"}.get(type(node), "*")
    result = fill(f"($a + CAST(0 AS BIGINT)) {sign} $b", a=node.this, b=node.expression)
    return _safe_call(exp.SafeFunc(this=result))
