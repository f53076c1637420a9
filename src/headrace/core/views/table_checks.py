"""Lists the checks of an action that writes a table, and the assertions on it, with how each last went."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from headrace.api.base import Json
from headrace.api.checks import Checks
from headrace.api.progress import ActionState, ActionStatus
from headrace.core.reporting import amount
from headrace.core.tables.index import TableState
from headrace.core.tables.writers import Writer, actions_of, owner_name
from headrace.sql.model import brief


class WritingAction(NamedTuple):
    name: str
    owner: Json | None  # its task or pipeline, if that still has the action
    last_write: str | None  # the run that made it


def writing_actions(
    table: TableState, writers: Sequence[Writer], owners: Sequence[Json]
) -> list[WritingAction]:
    """Return the actions whose own table this is, the latest first. `owners` are those that write it.

    An action whose checks have failed in every run has no write on record, so its target counts too.
    """
    by_name = {owner_name(it): it for it in owners}
    found = {
        (it.build.owner, it.build.action): WritingAction(
            it.build.action, by_name[it.build.owner] if it.exists else None, it.build.run
        )
        for it in reversed(writers)
        if it.build.table == table.name
    }
    for key, owner in by_name.items():
        for name, action in (actions_of(owner) or {}).items():
            if f".{name.lower()}".endswith(f".{table.name}") and "table" not in action:
                found.setdefault((key, name), WritingAction(name, owner, None))
    return list(found.values())


@dataclass(frozen=True)
class Tried:
    """An action as one run had it."""

    run: str
    partition: str | None
    checks: Checks | None
    status: ActionStatus
    assertions: Sequence[ActionStatus] = ()  # those that depend on it


class _Check(NamedTuple):
    kind: str
    subject: str
    failure: str  # a pattern that finds its failure in an error of `sql/actions/checks.py`


def _each(checks: Checks | None) -> Iterator[_Check]:
    def failing(name: str) -> str:
        return rf"(?:checks: |; ){re.escape(name)} (fails(?: for|, since the query has) \d+ rows?)"

    if not checks:
        return
    if checks.columns:
        listed = ", ".join(f"{it.name} {it.type}" for it in checks.columns)
        yield _Check("columns", listed, r"checks\.columns: ([^;\n]*)")
    yield from (_Check("notNull", it, failing(f"notNull {it}")) for it in checks.not_null)
    yield from (_Check("unique", it, failing(f"unique {it}")) for it in map(", ".join, checks.unique))
    yield from (_Check("condition", it, failing(f"condition {brief(it)}")) for it in checks.conditions)
    if checks.min_rows:
        yield _Check("minRows", str(checks.min_rows), failing(f"minRows {checks.min_rows}"))


def results(defined: Checks | None, written: Tried | None, latest: Tried | None) -> list[Json]:
    """Return each check and assertion with its result.

    `written` made the action's last write, so it passed all the checks that it had. `latest` is the run whose
    failure still stands, or else the last.
    """
    has_passed = written and written.status.state == ActionState.SUCCEEDED
    passed = set(_each(written.checks)) if written and has_passed else set()
    tried = set(_each(latest.checks)) if latest else set()
    parts = [latest.status, *(latest.status.items or [])] if latest else []
    errors = "\n".join(it.failure_reason or "" for it in parts if it.state == ActionState.FAILED)
    found = []
    for check in _each(defined):
        if check in tried and (failure := re.search(check.failure, errors)):
            found.append(_result(check.kind, check.subject, "failed", latest, failure[1]))
        elif check in passed:
            found.append(_result(check.kind, check.subject, "passed", written))
        else:
            found.append(_result(check.kind, check.subject, "unknown", None))
    return found + _assertions(written, latest)


def _assertions(*runs: Tried | None) -> list[Json]:
    """An assertion's result is that of the last of these runs in which it ran."""
    found: dict[str, Json] = {}
    for run in filter(None, runs):
        for status in run.assertions:
            name, output = str(status.target), status.output
            count = output.get("failingRows") if isinstance(output, dict) else None
            detail = f"finds {amount(count, 'row')}" if isinstance(count, int) and count else None
            if status.state == ActionState.FAILED:
                found[name] = _result("assertion", name, "failed", run, detail)
            elif status.state == ActionState.SUCCEEDED or status.skip_reason == "UNCHANGED":
                found[name] = _result("assertion", name, "warned" if detail else "passed", run, detail)
            else:
                found.setdefault(name, _result("assertion", name, "unknown", None))
    return list(found.values())


def _result(kind: str, subject: str, state: str, run: Tried | None, detail: str | None = None) -> Json:
    where = {"run": run.run, "partition": run.partition} if run else {}
    return {"kind": kind, "subject": subject, "state": state, "detail": detail, **where}
