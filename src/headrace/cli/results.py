"""Reads a query's rows from its log, and prints them as a table, as CSV or as JSON."""

import csv
import sys
from collections.abc import Callable
from typing import Any

import click

from headrace.cli.terminal import is_terminal, print_table, printable
from headrace.core.views import printed_rows
from headrace.core.views.printed_rows import Rows, as_json

_FORMULA_SIGNS = ("=", "+", "-", "@")


def read(log: bytes, count: int) -> tuple[list[str], Rows]:
    try:
        return printed_rows.read(log, count)
    except printed_rows.Incomplete as error:
        raise click.ClickException(f"{error}; lower --limit") from None
    except printed_rows.Unreadable as error:
        raise click.ClickException(str(error)) from None


def _text(value: Any) -> str:
    return value if isinstance(value, str) else as_json(value)


def _print_table(columns: list[str], rows: Rows) -> None:
    cells = (["NULL" if it is None else _text(it) for it in row] for row in rows)
    print_table([printable(it) for it in columns], cells)


def _print_json(columns: list[str], rows: Rows) -> None:
    objects = ",\n".join(f"  {as_json(dict(zip(columns, row, strict=True)))}" for row in rows)
    click.echo(f"[\n{objects}\n]" if rows else "[]")


def _print_csv(columns: list[str], rows: Rows) -> None:
    csv.writer(sys.stdout).writerows([map(_cell, row) for row in (columns, *rows)])


def _cell(value: Any) -> str:
    """Return a CSV cell. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return "" if value is None else as_json(value)
    is_formula = value.lstrip().startswith(_FORMULA_SIGNS) or value.startswith(("\t", "\r"))
    return "'" * is_formula + (printable(value) if is_terminal(sys.stdout) else value)


PRINTERS: dict[str, Callable[[list[str], Rows], None]] = {
    "table": _print_table,
    "csv": _print_csv,
    "json": _print_json,
}
