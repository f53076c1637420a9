"""Builds a namespace's overview: a row for each task, pipeline, stale table and invocation that has no owner.

A row says whether its object is failing, stale, late or running, and when it runs next. A search also finds
other tables, and the runs of tasks and pipelines.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from headrace.api.base import Json
from headrace.api.invocation import InvocationState, state_of
from headrace.api.meta import OWNER_LABELS
from headrace.api.scalars import format_time
from headrace.core.pipelines.status import creation_order
from headrace.core.tables.index import TableState
from headrace.core.tables.writers import Age, moment
from headrace.core.views import failures
from headrace.core.views.failures import Failures, History, Wanted
from headrace.core.views.searching import folded

FLAGS = ("failing", "stale", "late", "running", "next")
FOUND_RUNS = 50  # the most pruned runs that one search reads
MAX_ROWS = 200  # of failures, of stale tables and of the rest, so that none of these crowds out another
_RECENT = 12


@dataclass
class Stored:
    """Holds what the store adds to the cluster's objects."""

    histories: Mapping[str, History] = field(default_factory=dict)  # by the task's name
    stale: Sequence[Age] = ()
    tables: Sequence[TableState] = ()  # those that the search has found
    runs: Sequence[tuple[Json, str | None]] = ()  # likewise, each with its owner's label


class Search:
    """Matches rows with a text, which may start with the namespace and a slash."""

    def __init__(self, namespace: str, text: str) -> None:
        self.text, self._namespace = folded(text).removeprefix(f"{namespace}/"), namespace

    def is_in(self, *texts: str | None) -> bool:
        return any(self.text in folded(it) for it in texts if it)

    def finds(self, row: Json) -> bool:
        texts = map(row.get, ("name", "title", "description", "message", "failures", "file"))
        return self.is_in(self._namespace, *texts)

    def names(self, row: Json) -> bool:
        return any(self.text == folded(it) for it in (row["name"], row.get("title")) if it)


def run_summary(invocation: Json) -> Json:
    """Summarise an invocation, which may be an object from the cluster or the store's summary of one."""
    metadata, status = invocation["metadata"], invocation.get("status", {})
    cause, timing = invocation["spec"].get("cause", {}), status.get("invocationTiming", {})
    return {
        "name": metadata["name"],
        "uid": metadata["uid"],
        "created": metadata["creationTimestamp"],
        "state": status.get("state", "PENDING"),
        "message": status.get("message"),
        "trigger": cause.get("trigger"),
        "slot": cause.get("retriedSlot") or cause.get("time"),
        "partition": cause.get("partition"),
        "start": timing.get("startTime"),
        "end": timing.get("endTime"),
        "counts": status.get("counts", {}),
        "retryOf": status.get("restartedFrom"),
    }


def stall_of(item: Json) -> str | None:
    conditions = item.get("status", {}).get("conditions", [])
    stalled = (it for it in conditions if it["type"] == "Stalled" and it["status"] == "True")
    return next((it.get("message") or it["reason"] for it in stalled), None)


def _newest_first(invocations: Iterable[Json]) -> list[Json]:
    """Those of one second go by name, so that their rows do not swap places between two looks."""
    by_name = sorted(invocations, key=lambda it: it["metadata"]["name"])
    return sorted(by_name, key=creation_order, reverse=True)


def by_owner(owners: Iterable[Json], invocations: Iterable[Json]) -> defaultdict[str | None, list[Json]]:
    """Return the invocations by their owner's UID, newest first. Those with none of these are under None."""
    uids, owned = {it["metadata"]["uid"] for it in owners}, defaultdict[str | None, list[Json]](list)
    for invocation in _newest_first(invocations):
        references = invocation["metadata"].get("ownerReferences", [])
        owned[next((it["uid"] for it in references if it["uid"] in uids), None)].append(invocation)
    return owned


def wanted(tasks: Sequence[Json], invocations: Sequence[Json]) -> list[Wanted]:
    """Return what the store must be asked about each task."""
    owned = by_owner(tasks, invocations)
    return [failures.wanted_for(it, owned[it["metadata"]["uid"]]) for it in tasks]


def rows(
    tasks: Sequence[Json],
    pipelines: Sequence[Json],
    invocations: Sequence[Json],
    stored: Stored | None = None,
) -> list[Json]:
    """Return the rows, with the most urgent first. A row's `run` is the invocation that explains it."""
    owned, retried = by_owner([*tasks, *pipelines], invocations), failures.retried(invocations)
    stored = stored or Stored()
    named = [
        *(
            _task(it, owned[it["metadata"]["uid"]], stored.histories.get(it["metadata"]["name"]))
            for it in tasks
        ),
        *(_pipeline(it, owned[it["metadata"]["uid"]]) for it in pipelines),
        *(_table(it.table, it) for it in stored.stale),
    ]
    named.sort(key=lambda it: (it["next"] or "", it["name"]))
    lone = [_lone(it, is_retried=it["metadata"]["uid"] in retried) for it in owned[None]]
    return sorted(named + lone, key=lambda it: [flag not in it["flags"] for flag in FLAGS])


def found(listed: Sequence[Json], invocations: Sequence[Json], stored: Stored, search: Search) -> list[Json]:
    """Return the listed rows that a search matches, and its other finds. Those that it names come first."""
    if not search.text:
        return list(listed)
    unique: dict[tuple[str, str, str | None], Json] = {}
    for row in (*listed, *map(_table, stored.tables), *_runs_found(invocations, stored, search)):
        unique.setdefault((row["kind"], row["name"], row.get("lake")), row)
    matches = [it | {"isExact": search.names(it)} for it in unique.values() if search.finds(it)]
    return sorted(matches, key=lambda it: not it["isExact"])


def _runs_found(invocations: Sequence[Json], stored: Stored, search: Search) -> Iterator[Json]:
    """Yield a row for each run that is found by its own name, or by its file, and not just by its owner's."""
    live = [(it, _owner_label(it)) for it in _newest_first(invocations)]
    for run, owner in (*live, *reversed(stored.runs)):
        name, file = run["metadata"]["name"], run["spec"].get("file", {}).get("uri")
        if name == search.text or (search.is_in(name, file) and not search.is_in(owner)):
            yield _row("invocation", run, [run], Failures()) | {"flags": [], "owner": owner, "file": file}


def _owner_label(invocation: Json) -> str | None:
    labels = invocation["metadata"].get("labels", {})
    return next((labels[it] for it in sorted(OWNER_LABELS) if it in labels), None)


def has_more_runs(stored: Stored, search: Search) -> bool:
    return len(stored.runs) == FOUND_RUNS and not search.is_in(stored.runs[-1][1])


def page(every: Sequence[Json], flag: str | None) -> Json:
    """Return the rows that have a flag, as the urgent and the others, with the count for each flag."""
    chosen = [it for it in every if not flag or flag in it["flags"]]
    if flag == "next":
        chosen.sort(key=lambda it: it["next"])
    shown, sizes = [], dict.fromkeys(("failing", "stale", None), 0)
    for row in chosen:
        group = next((it for it in row["flags"] if it in sizes and flag != "next"), None)
        sizes[group] += 1
        if sizes[group] <= MAX_ROWS:
            shown.append(row | {"isUrgent": group is not None})
    over = {group: max(size - MAX_ROWS, 0) for group, size in sizes.items()}
    return {
        "rows": shown,
        "total": len(chosen),
        "leftOut": {"urgent": over["failing"] + over["stale"], "other": over[None]},
        "counts": {it: sum(it in row["flags"] for row in every) for it in FLAGS},
    }


def _row(kind: str, item: Json, runs: Sequence[Json], failed: Failures) -> Json:
    """Return the fields that every row has. `runs` must be sorted with the newest first."""
    status, active = item.get("status", {}), [it for it in runs if not state_of(it).finished]
    stall, stuck = None if kind == "invocation" else stall_of(item), next(filter(stall_of, active), None)
    run = failed.run or stuck or next(iter(active or runs), None)
    alert, slot = status.get("alert"), status.get("nextRunTime")
    has_failed = bool(failed.run or failed.summary)
    is_disabled = item["spec"].get("triggerSpec", item["spec"]).get("disabled")
    # An owner's latest run may have failed at something that no longer counts.
    is_telling = run and (failed.run or kind == "invocation" or state_of(run) != InvocationState.FAILED)
    said = run.get("status", {}).get("message") if run and is_telling else None
    cause = stall or ((failed.run or stuck) and said) or failed.summary
    holds = {"failing": stall or stuck or has_failed, "late": alert, "running": active, "next": slot}
    states = {
        "stalled": stall or stuck,
        "failed": has_failed,
        "late": alert,
        "disabled": is_disabled and not active,
    }
    quiet = state_of(run) if run and is_telling else "waiting" if kind == "task" and not run else "active"
    return {
        "kind": kind,
        "name": item["metadata"]["name"],
        "title": item["spec"].get("displayName"),
        "description": item["spec"].get("description"),
        "flags": [flag for flag, held in holds.items() if held],
        "state": next((state for state, held in states.items() if held), quiet),
        "message": cause or (alert and alert.get("message")) or waiting_of(item) or said,
        "failures": failed.summary if failed.summary != cause else None,
        "run": run and run_summary(run),
        "recent": [{"name": it["metadata"]["name"], "state": state_of(it)} for it in runs[:_RECENT]][::-1],
        "running": len(active),
        "next": slot,
    }


def waiting_of(item: Json) -> str | None:
    """Say what a task's next run waits for."""
    status = item.get("status", {})
    waiting: str | None = status.get("waiting") or status.get("changes", {}).get("message")
    return waiting


def _task(task: Json, runs: Sequence[Json], history: History | None) -> Json:
    trigger = task["spec"]["triggerSpec"]
    row = _row("task", task, runs, failures.of_task(task, runs, history))
    return row | {
        "schedule": trigger.get("schedule"),
        "follows": [it["name"] for it in trigger.get("tables", [])],
    }


def _pipeline(pipeline: Json, runs: Sequence[Json]) -> Json:
    """Return a pipeline's row. It counts as failing for as long as any of its files does."""
    status, failed = pipeline.get("status", {}), Failures()
    if count := status.get("counts", {}).get("failed"):
        run = next((it for it in runs if it["metadata"]["name"] == status.get("latestFailure")), None)
        is_failure = run and state_of(run) == InvocationState.FAILED
        failed = Failures(run if is_failure else None, summary=f"{count:,} of its files failed")
    return _row("pipeline", pipeline, runs, failed) | {"files": status.get("counts", {})}


def _lone(invocation: Json, *, is_retried: bool) -> Json:
    stands = state_of(invocation) == InvocationState.FAILED and not is_retried
    row = _row("invocation", invocation, [invocation], Failures(invocation if stands else None))
    return row | {"isRetried": is_retried}


def _table(table: TableState, stale: Age | None = None) -> Json:
    return {
        "kind": "table",
        "name": table.name,
        "lake": table.lake,
        "connection": table.connection,
        "flags": ["stale"] if stale else [],
        "state": "stale" if stale else None,
        "message": str(stale) if stale else None,
        "changed": table.changed_at and format_time(moment(table.changed_at)),
        "recent": [],
        "next": None,
    }
