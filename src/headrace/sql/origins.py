"""Finds the line of a user's file that an error is about."""

from __future__ import annotations

import re
from collections.abc import Iterator

# DuckDB shows the line of the statement that it got, which is not the user's text, with a mark below it.
_EXCERPT = re.compile(r"^(LINE \d+: (?:\.\.\.)?)(.*?)(?:\.\.\.)?\n( *)\^", re.MULTILINE)
_PLACE = re.compile(r"\bline (\d+), col", re.IGNORECASE)  # as translation gives it
_NAME = re.compile(r"""["`']([^"`'\n]+)["`']|\b(?:name|table|argument|translate) ([\w.]+)""")


def located(origin: str | None, query: str, message: str) -> str:
    """Return `FILE:LINE: ` for an error, or nothing without an origin. `origin` is where the query begins."""
    file, _, first = (origin or "").rpartition(":")
    if not first.isdecimal():
        return ""
    start = len(query) - len(query.lstrip())
    offset = next((it for it in _offsets(query, message) if it >= 0), start)
    return f"{file}:{int(first) + query.count(chr(10), 0, offset)}: "


def _offsets(query: str, message: str) -> Iterator[int]:
    """Yield guesses at the place, the surest first. One that finds nothing is negative."""
    if excerpt := _EXCERPT.search(message):
        yield query.find(excerpt[2].strip() or "\0")
        marked = excerpt[2][max(len(excerpt[3]) - len(excerpt[1]), 0) :].split()
        yield query.find(marked[0]) if marked else -1
    if place := _PLACE.search(message):
        yield len("".join(query.splitlines(keepends=True)[: int(place[1]) - 1]))
    if not message.startswith("checks:"):
        for names in _NAME.findall(message.partition("\n")[0]):
            found = re.search(rf"(?<!\w){re.escape(''.join(names))}(?!\w)", query, re.IGNORECASE)
            yield found.start() if found else -1
