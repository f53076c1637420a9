"""Reads selectors in dbt's forms, such as `+gold.daily`, `silver.*+1` and `tag:nightly`."""

import difflib
import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from headrace.api.problems import Invalid, Problem, quote
from headrace.api.workflow import Action

Edges = Sequence[Collection[int]]

_FORM = re.compile(r"(?P<all>@)?(?:(?P<up>\d{0,6})\+)?(?P<name>.*?)(?:\+(?P<down>\d{0,6}))?", re.DOTALL)


class Selectors:
    def __init__(self, actions: Sequence[Action], needs: Edges, dependents: Edges) -> None:
        self._names, self._needs, self._dependents = list(map(_names, actions)), needs, dependents

    def matching(self, selectors: Sequence[str], field: str) -> set[int]:
        """Return what any selector matches. A space means "or", and a comma "and". Raises Invalid."""
        found: set[int] = set()
        for word in (word for it in selectors for word in it.split()):
            found |= set.intersection(*(self._one(it, field) for it in word.split(",") if it), self._every())
        return found

    def _every(self) -> set[int]:
        return set(range(len(self._names)))

    def _one(self, selector: str, field: str) -> set[int]:
        form = _FORM.fullmatch(selector)
        assert form
        wanted = form["name"].lower().removeprefix("path:").removeprefix("./").rstrip("/")
        named = {
            at
            for at, own in enumerate(self._names)
            if any(fnmatchcase(it, wanted) or it == wanted for it in own)
        }
        if not named:
            close = difflib.get_close_matches(wanted[:200], {it for own in self._names for it in own}, 1, 0.7)
            hint = f"; did you mean {close[0]}?" if close else ""
            raise Invalid([Problem(field, f"{quote(selector)} matches no action{hint}")])
        if form["all"]:
            return _within(_within(named, self._dependents, ""), self._needs, "")
        return _within(named, self._needs, form["up"]) | _within(named, self._dependents, form["down"])


def _names(action: Action) -> set[str]:
    """Return all by which an action is selected: its name, its schema, its tags, its file and its folders."""
    target = action.target
    names = {target.name, str(target), *(f"tag:{it}" for it in action.tags)}
    names |= {target.schema_, f"{target.schema_}.{target.name}"} if target.schema_ else set()
    parts = action.sql.origin.rpartition(":")[0].split("/") if action.sql and action.sql.origin else []
    names |= {"/".join(parts[: length + 1]) for length in range(len(parts))}
    return {it.lower() for it in names}


def _within(start: set[int], edges: Edges, steps: str | None) -> set[int]:
    """Return what is at most so many edges away. An empty `steps` is any number, and None is none."""
    seen, latest = set(start), start
    for _ in range(0 if steps is None else int(steps or len(edges))):
        if not (latest := {other for it in latest for other in edges[it]} - seen):
            break
        seen |= latest
    return seen
