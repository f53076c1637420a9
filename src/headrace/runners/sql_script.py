"""Splitting a Spark SQL script into statements, and putting arguments into them as text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from headrace.pod.plan import INPUT, SQL_FILE, Plan, Role
from headrace.pod.text import decode
from headrace.sql.engines.spark.strings import escaped

_TOKEN = re.compile(
    r"""(?P<raw>(?<!\w)[rR](?:'[^']*'|"[^"]*"))
      | (?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
      | (?P<name>`[^`]*`)
      | (?P<comment>--[^\n]*|/\*(?!\+))
      | (?P<end>;)
      | (?P<code>\$\{[^{}]*\}|\w+|.)""",
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"\$\{(?:hivevar:|hiveconf:)?([^{}]*)\}")
_SPARKS_OWN = ("spark.", "spark:", "sparkconf:", "env:", "system:")
_NO_SUBSTITUTION = re.compile(r"set\s+spark\.sql\.variable\.substitute\s*=\s*false", re.IGNORECASE)


def text_of(plan: Plan) -> str:
    (path,) = plan.paths(Role.MAIN) or [INPUT / SQL_FILE]
    return decode(path.read_bytes())


def _tokens(script: str) -> Iterator[tuple[str, str]]:
    position = 0
    while match := _TOKEN.match(script, position):
        end = _comment_end(script, position) if match[0] == "/*" else match.end()
        yield match.lastgroup or "code", script[position:end]
        position = end


def _comment_end(script: str, start: int) -> int:
    depth = 0  # they nest
    for mark in re.compile(r"/\*|\*/").finditer(script, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    raise ValueError("a /* comment is never closed")


def statements(script: str) -> list[str]:
    """A script that is one `BEGIN … END` block stays whole."""
    tokens = [(kind, " " if kind == "comment" else text) for kind, text in _tokens(script)]
    if next((text for _, text in tokens if text.strip()), "").upper() == "BEGIN":
        return ["".join(text for _, text in tokens).strip()]
    parts: list[list[str]] = [[]]
    for kind, text in tokens:
        if kind == "end":
            parts.append([])
        else:
            parts[-1].append(text)
    return [statement for part in parts if (statement := "".join(part).strip())]


def literal(value: str) -> str:
    return f'"{escaped(value)}"'


def substitute(statement: str, variables: Mapping[str, str]) -> str:
    """`${key}` is a string, part of a string or part of a quoted name, by where it stands; never code."""

    def fill(kind: str, text: str) -> str:
        def value_of(match: re.Match[str]) -> str:
            if (value := variables.get(match[1])) is None:
                return match[0]
            if kind == "raw" or (kind == "name" and "${" in value):
                raise ValueError(
                    f"{match[0]} cannot stand in {text}; use an ordinary string, or IDENTIFIER()"
                )
            return {"string": escaped(value), "name": value.replace("`", "``")}.get(kind, literal(value))

        return _VARIABLE.sub(value_of, text)

    return "".join(fill(kind, text) for kind, text in _tokens(statement))


def unknown_variables(script: str, known: Iterable[str]) -> list[str]:
    """Return the names in `${name}` that have no value where they stand. Spark would make them empty text."""
    names = set(known)
    unknown: dict[str, None] = {}
    for statement in statements(script):
        if _NO_SUBSTITUTION.fullmatch(statement):
            break
        for name in _VARIABLE.findall(statement):
            if name not in names and not name.startswith(_SPARKS_OWN):
                unknown[name] = None
        if name := assigned(statement):
            names.add(name.removeprefix("hivevar:").removeprefix("hiveconf:"))
    return list(unknown)


def assigned(statement: str) -> str | None:
    """The variable that a `SET` statement gives a value."""
    match = re.match(r"set\s+`?([^\s=`]+)`?\s*=", statement, re.IGNORECASE)
    return match[1] if match else None
