"""Writes SQL about times in a warehouse's dialect."""


def now_in(dialect: str) -> str:
    """Return the present as a timestamp in UTC."""
    return "current_timestamp()" if dialect == "bigquery" else "cast(current_timestamp as timestamp)"


def shifted(time: str, count: int, unit: str, dialect: str) -> str:
    """Return a timestamp so many minutes, hours, days, months or years later."""
    sign, size = "-" if count < 0 else "+", abs(count)
    if dialect == "bigquery":
        return f"timestamp(datetime_add(datetime({time}), interval {count} {unit}))"
    amount = f"'{size} {unit}'" if dialect in ("postgres", "redshift", "snowflake") else f"'{size}' {unit}"
    return f"({time} {sign} interval {amount})"


def truncated(time: str, unit: str, dialect: str) -> str:
    if dialect == "bigquery":
        return f"timestamp_trunc({time}, {unit})"
    return f"cast(date_trunc('{unit}', {time}) as timestamp)"
