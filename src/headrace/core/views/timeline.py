"""Works out when a run's actions waited and ran, and which of them set its length. Times are Unix seconds."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from headrace.api.progress import ActionState, ActionStatus, Outcome, SupersededAttempt, Timing
from headrace.core.graphs.graph import Graph

Phase = Literal["queued", "starting", "running", "superseded", "backoff"]
# The outcomes that an attempt can have before its program has started.
_STOPS = set(Outcome) - {Outcome.SUCCEEDED, Outcome.FAILED, Outcome.OUT_OF_MEMORY}


class Span(NamedTuple):
    phase: Phase
    start: float
    end: float | None  # None while it lasts


@dataclass(frozen=True)
class Timeline:
    spans: list[list[Span]]  # by position
    critical_path: list[int]


def timeline(
    graph: Graph, statuses: Sequence[ActionStatus], created: float, *, has_starts: bool = True
) -> Timeline:
    """Return each action's spans, and the run's critical path.

    They come from status alone, so they outlast the pods. Without `has_starts`, the run did not record when
    its programs started.
    """
    spans: list[list[Span]] = [[] for _ in graph.nodes]
    done: dict[int, float] = {}  # infinite for an action that is unfinished
    held_by: dict[int, int | None] = {}

    def last_of(positions: Sequence[int]) -> int | None:
        """Return the action that ended last. Times are whole seconds, so a tie goes to the one downstream."""
        return max(positions, key=lambda it: (done[it], bool(spans[it]), order[it]), default=None)

    ordered = list(graph.in_order())
    order = {node.position: number for number, node in enumerate(ordered)}
    main = [node.position for node in ordered if not node.final]
    for node in ordered:
        position, status = node.position, statuses[node.position]
        gate = held_by[position] = last_of(node.needs or (main if node.final else []))
        ready = created if gate is None else done[gate]
        if not status.resumed_from and ready < math.inf:
            spans[position] = [it for it in _spans(status, ready, has_starts) if _is_shown(it)]
        end = spans[position][-1].end if spans[position] else ready
        done[position] = max(end or 0, ready) if status.state.finished else math.inf
    path, last = [], last_of([it for it in order if spans[it]])
    while last is not None:
        path += [last] if spans[last] else []
        last = held_by[last]
    return Timeline(spans, path[::-1])


def _is_shown(span: Span) -> bool:
    return span.end is None or span.end > span.start or span.phase in ("running", "superseded")


def _spans(status: ActionStatus, ready: float, has_starts: bool) -> Iterator[Span]:
    start, end = _bounds(status.invocation_timing)
    if start is None:
        if status.state == ActionState.PENDING:
            yield Span("queued", ready, None)
        return
    yield Span("queued", ready, start)
    for number, earlier in enumerate(status.superseded_attempts):
        since, until = _bounds(earlier.invocation_timing)
        if number:
            yield Span("backoff", start, since)
        yield from _attempt("superseded", since or start, _began(earlier, has_starts), until)
        start = until or start
    if status.next_attempt_time:
        yield Span("backoff", start, None)
        return
    if status.superseded_attempts:
        if status.job_id == status.superseded_attempts[-1].job_id:  # it was stopped between two attempts
            yield Span("backoff", start, end)
            return
        since = _latest_start(status) or start
        yield Span("backoff", start, since)
        start = max(since, start)
    if status.attempt and not status.attempt.running:
        yield Span("starting", start, None)
    else:
        began = _began(status, has_starts and status.items is None)
        if began == math.inf:
            yield Span("starting", start, end)
        else:
            yield from _attempt("running", start, began, end)


def _began(attempt: ActionStatus | SupersededAttempt, has_starts: bool) -> float | None:
    """Return when an attempt's program started. That is infinite if it never did, and None if unknown."""
    if attempt.program_start_time:
        return attempt.program_start_time.timestamp()
    return math.inf if has_starts and attempt.outcome in _STOPS else None


def _attempt(phase: Phase, start: float, began: float | None, end: float | None) -> Iterator[Span]:
    began = min(max(began or start, start), end or math.inf)
    yield Span("starting", start, began)
    yield Span(phase, began, end)


def _latest_start(status: ActionStatus) -> float | None:
    if status.attempt:
        return status.attempt.start_time.timestamp()
    return next((it.at.timestamp() for it in reversed(status.events) if it.status == "Started"), None)


def _bounds(timing: Timing | None) -> tuple[float | None, float | None]:
    def seconds(time: datetime | None) -> float | None:
        return time.timestamp() if time else None

    return (seconds(timing.start_time), seconds(timing.end_time)) if timing else (None, None)
