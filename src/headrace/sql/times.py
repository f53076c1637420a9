"""BigQuery's dates, times and zones in DuckDB."""

from __future__ import annotations

import re

from sqlglot import exp

from headrace.sql.model import untranslatable
from headrace.sql.rewriting import Rules, call, fill

BIGQUERY = Rules()
NOW = "headrace_now"

_OFFSET = re.compile(r"(?:GMT|UTC)?([-+])(\d\d?)(?::?(\d\d))?", re.IGNORECASE)
_ELEMENTS = {"YYYY": "%Y", "MM": "%m", "DD": "%d", "HH24": "%H", "MI": "%M", "SS": "%S"}
_SHORTHANDS = {"%R": "%H:%M", "%D": "%m/%d/%y", "%E4Y": "%Y", "%E3S": "%S.%g", "%n": "\n", "%t": "\t"}
_UNPADDED = {"%k": "%-H", "%l": "%-I", "%P": "%p"}  # alike only in what they read
_ZONE_ARGUMENT: dict[type, str] = {
    exp.Datetime: "expression",
    exp.CurrentDate: "this",
    exp.CurrentDatetime: "this",
    exp.CurrentTime: "this",
}


@BIGQUERY.on(exp.Literal)
def _offset_as_zone(node: exp.Literal) -> exp.Expr | None:
    """DuckDB knows offsets only by their IANA names, whose sign is reversed."""
    is_zone = node.parent and node.arg_key == _ZONE_ARGUMENT.get(type(node.parent), "zone")
    if not is_zone or not (offset := _OFFSET.fullmatch(node.name)):
        return None
    sign, hours, minutes = offset.groups()
    if int(minutes or 0):
        raise untranslatable(f"the time zone {node.name}", "use an IANA name such as Asia/Kolkata")
    return exp.Literal.string(f"Etc/GMT{'-' if sign == '+' else '+'}{int(hours)}")


@BIGQUERY.on(exp.Datetime)
def _local_datetime(node: exp.Datetime) -> exp.Expr | None:
    zone = node.expression
    if zone and zone.is_string and not zone.name[:1].isdigit():
        return fill("CAST($x AS TIMESTAMPTZ) AT TIME ZONE $zone", x=node.this, zone=zone)
    return None


@BIGQUERY.on(exp.CurrentTime)
def _local_time(node: exp.CurrentTime) -> exp.Expr:
    zone = node.this or exp.Literal.string("UTC")
    return fill("CAST(CURRENT_TIMESTAMP AT TIME ZONE $zone AS TIME)", zone=zone)


@BIGQUERY.on(exp.TimeToStr, exp.StrToTime, exp.StrToDate, exp.ParseDatetime, exp.ParseTime)
def _format_elements(node: exp.Func) -> None:
    def known(element: re.Match[str]) -> str:
        if element[0] in _SHORTHANDS:
            return _SHORTHANDS[element[0]]
        if element[0] in _UNPADDED and not isinstance(node, exp.TimeToStr):
            return _UNPADDED[element[0]]
        if element[0][1] in "CEQgklPs" and not (element[0][1] == "E" and isinstance(node, exp.StrToTime)):
            raise untranslatable(f"the format element {element[0]}")
        return element[0]

    if (pattern := node.args.get("format")) and pattern.is_string:
        pattern.set("this", re.sub(r"%(E[*\d]?)?.", known, pattern.name))


@BIGQUERY.on(exp.TimeToStr)
def _format_in_zone(node: exp.TimeToStr) -> None:
    if zone := node.args.get("zone"):
        if re.search(r"%E?[zZs]", node.text("format")):
            raise untranslatable("FORMAT_TIMESTAMP with both a time zone and %z, %Z or %s")
        instant = node.this.this if isinstance(node.this, exp.TsOrDsToTimestamp) else node.this
        node.set("this", fill("CAST($x AS TIMESTAMPTZ) AT TIME ZONE $zone", x=instant, zone=zone))
        node.set("zone", None)


@BIGQUERY.on(exp.Cast, exp.TryCast)
def _cast_with_format(node: exp.Cast) -> exp.Expr | None:
    if not node.args.get("format"):
        return None
    parts = re.findall(rf"{'|'.join(_ELEMENTS)}|.", node.text("format").upper())
    if (
        not node.to.is_type("text")
        or not parts
        or any(it not in _ELEMENTS and it not in "-./,;: " for it in parts)
    ):
        raise untranslatable(
            f"CAST with FORMAT {node.args['format'].sql()}", "use FORMAT_TIMESTAMP or FORMAT"
        )
    return call("STRFTIME", node.this, exp.Literal.string("".join(_ELEMENTS.get(it, it) for it in parts)))


@BIGQUERY.on(exp.StrToTime)
def _parse_in_zone(node: exp.StrToTime) -> exp.Expr:
    pattern, zone = node.text("format"), node.args.get("zone")
    parsed: exp.Expr = node.copy()
    parsed.set("zone", None)
    if "%E" in pattern:
        forms = dict.fromkeys(
            re.sub(r"%E[*\d]S", seconds, pattern).replace("%Ez", offset)
            for seconds in ("%S.%f", "%S", "%S.%n")
            for offset in ("%z", "Z")
        )
        parsed = call("STRPTIME", node.this, call("LIST_VALUE", *map(exp.Literal.string, forms)))
    if zone and not re.search(r"%E?[zZs]", pattern):
        return fill("CAST($x AS TIMESTAMP) AT TIME ZONE $zone", x=parsed, zone=zone)
    return fill("CAST($x AS TIMESTAMPTZ)", x=parsed)


@BIGQUERY.on(exp.DateAdd, exp.DateSub, exp.DateTrunc)
def _dates_stay_dates(node: exp.Func) -> exp.Expr:
    if node.this.is_string or isinstance(node.this, exp.Placeholder):
        node.set("this", fill("CAST($x AS DATE)", x=node.this))
    return call("CAST_TO_TYPE", node, node.this.copy())


@BIGQUERY.on(exp.Add, exp.Sub)
def _days_from_today(node: exp.Binary) -> None:
    """DuckDB adds no BIGINT to a date."""
    days = node.expression
    if isinstance(node.this, exp.CurrentDate) and not days.is_int and not days.find(exp.Interval):
        node.set("expression", fill("CAST($x AS INT)", x=days))


@BIGQUERY.on(exp.Extract)
def _extract(node: exp.Extract) -> exp.Expr | None:
    part = node.this.sql("bigquery").upper()
    if node.expression.is_type("timestamptz"):  # sqlglot doubts the session's zone, which is UTC
        node.set("expression", fill("CAST($x AS TIMESTAMP)", x=node.expression))
    if per_second := {"MILLISECOND": 10**3, "MICROSECOND": 10**6}.get(part):
        return fill(f"$x % {per_second}", x=node)  # DuckDB counts the seconds in
    if part in ("DATE", "TIME", "DATETIME"):
        return fill(f"CAST(CAST($x AS TIMESTAMP) AS {part})", x=node.expression)
    if not part.startswith("WEEK"):
        return None
    if not (pattern := {"WEEK": "%U", "WEEK(SUNDAY)": "%U", "WEEK(MONDAY)": "%W"}.get(part)):
        raise untranslatable(f"EXTRACT({part} FROM …)")
    return fill("CAST($x AS BIGINT)", x=call("STRFTIME", node.expression, exp.Literal.string(pattern)))


def use_live_clock(tree: exp.Expr) -> None:
    """DuckDB's clock stands still in a transaction, so a loop that waits for a time would never end."""
    for node in list(tree.find_all(exp.CurrentTimestamp, exp.CurrentDatetime)):
        now = fill("CAST($x AS TIMESTAMPTZ)", x=exp.Placeholder(this=NOW))
        if isinstance(node, exp.CurrentDatetime):
            now = fill("$x AT TIME ZONE $zone", x=now, zone=node.this or exp.Literal.string("UTC"))
        node.replace(now)
