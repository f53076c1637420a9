"""Rules that rewrite one kind of node each, and the templates that they are written with."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from sqlglot import exp, parse_one

Rule = Callable[[Any], exp.Expr | None]
R = TypeVar("R", bound=Rule)


class Rules:
    """A rule gets a node and returns what replaces it, or None to keep it."""

    def __init__(self) -> None:
        self._rules: dict[type[exp.Expr], list[Rule]] = {}

    def on(self, *kinds: type[exp.Expr]) -> Callable[[R], R]:
        def register(rule: R) -> R:
            for kind in kinds:
                self._rules.setdefault(kind, []).append(rule)
            return rule

        return register

    def __or__(self, other: Rules) -> Rules:
        both = Rules()
        for kind, rules in (*self._rules.items(), *other._rules.items()):
            both._rules.setdefault(kind, []).extend(rules)
        return both

    def apply(self, tree: exp.Expr) -> exp.Expr:
        """Children come before parents, and what a rule makes is not rewritten again."""
        root = exp.Paren(this=tree)
        for node in reversed(list(tree.dfs())):
            for rule in self._rules.get(type(node), ()):
                parent, key, index = node.parent, node.arg_key, node.index
                if parent and key and (new := rule(node)) is not None:
                    parent.set(key, new, index)
                    break
        result: exp.Expr = root.this.pop()
        return result


@cache
def _template(text: str) -> exp.Expr:
    return parse_one(text, read="duckdb")


def fill(template: str, **parts: exp.Expr) -> exp.Expr:
    """A DuckDB expression, with copies of some nodes in place of its $names."""
    root = exp.Paren(this=_template(template).copy())
    for hole in list(root.find_all(exp.Placeholder)):
        part = parts[hole.name].copy()
        hole.replace(exp.Paren(this=part) if isinstance(part, exp.Binary | exp.Predicate | exp.Not) else part)
    return root if isinstance(root.this, exp.Binary | exp.AtTimeZone) else root.this.pop()


def call(name: str, *arguments: exp.Expr) -> exp.Expr:
    """A function call that sqlglot writes as it is."""
    return exp.Anonymous(this=name, expressions=list(arguments))
