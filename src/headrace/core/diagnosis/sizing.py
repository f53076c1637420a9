"""Compares what a task's runs used with what they asked for, and suggests sizes.

A size that is too small gets a program killed, so a smaller one is suggested only from figures that cannot be
below the truth, and only if every action that it may apply to has such figures.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from headrace.api.base import Status
from headrace.api.progress import ActionState, ActionStatus, Outcome
from headrace.api.usage import Measure, PodUsage, Usage
from headrace.core.attempts.usage import combined
from headrace.core.views.snapshot import Snapshot, parts_of
from headrace.core.views.usage import mean_cores, size

_MIB = 2**20
_HEADROOM = 2  # Spark's heap and DuckDB each get only a part of their container's memory
_FAR_MORE = 4
_SMALLEST, _SMALLEST_DRIVER = 256 * _MIB, 1024 * _MIB
_FEWEST_CORES = 0.5  # a smaller request is not worth a remark
_ENDED_FROM_OUTSIDE = (Outcome.DISRUPTED, Outcome.CANCELLED, Outcome.NOT_STARTED, Outcome.DEADLINE_EXCEEDED)


class Sizing(Status):
    """Describes those actions of a task that ask for the same."""

    owner: str
    actions: list[str]  # the one with the highest peak is first
    is_executors: bool
    runs: int
    measure: Measure | None = None
    peak_memory_bytes: int | None = None
    requested_memory_bytes: int | None = None
    mean_cores: float | None = None  # of the busiest attempt
    requested_cores: float | None = None
    suggested_memory: str | None = None
    advice: str | None = None

    @property
    def unused_bytes(self) -> int:
        is_known = self.measure not in (None, Measure.CLIENT)
        return max((self.requested_memory_bytes or 0) - (self.peak_memory_bytes or 0), 0) * is_known


@dataclass(frozen=True)
class _Attempt:
    run: str
    action: str
    outcome: Outcome | None
    usage: PodUsage


def after_kill(usage: PodUsage | None) -> str:
    """Say what to ask for after an out-of-memory kill. How much the program wanted is never known."""
    if usage and (limit := usage.memory_limit_bytes):
        return f"Raise its memory (memory, or resources.limits.memory) to {size(_with_headroom(limit))}"
    if usage and (seen := max(usage.peak_memory_bytes or 0, usage.requested_memory_bytes or 0)):
        return (
            "It has no limit, so its node ran out. Raise its memory request (resources.requests.memory)"
            f" to at least {size(_with_headroom(seen))}"
        )
    return "Raise its memory (resources.limits.memory)"


def _with_headroom(needed: int) -> int:
    step = 64 * _MIB if needed <= 512 * _MIB else 256 * _MIB
    return math.ceil(_HEADROOM * needed / step) * step


def sizings(owner: str, runs: Sequence[Snapshot]) -> list[Sizing]:
    """Return a task's sizings, from its finished runs, oldest first.

    Actions that ask for the same usually have it from one field, so they are judged together.
    """
    attempts = defaultdict[tuple[str, bool], list[_Attempt]](list)
    asked: dict[tuple[str, bool], PodUsage] = {}
    for run in runs:
        for name, action in run.actions.items():
            own = [_Attempt(run.name, name, *it) for it in _attempts(action)]
            for is_executors, found in ((False, own), (True, list(_of_executors(own)))):
                if found:
                    attempts[name, is_executors] += found
                    asked[name, is_executors] = found[0].usage  # a retry may have had more memory
    latest = next((it.actions for it in reversed(runs) if it.actions), {})
    current = {name for name, it in latest.items() if it.state != ActionState.DISABLED}
    groups = defaultdict[tuple[object, ...], list[tuple[str, bool]]](list)
    for key, it in asked.items():
        if key[0] in current:
            amounts = it.requested_memory_bytes, it.memory_limit_bytes, it.requested_cores
            groups[key[1], it.measure == Measure.CLIENT, *amounts].append(key)
    unseen = sorted(current - {name for name, _ in asked})
    return [
        _sizing(owner, keys[0][1], asked[keys[0]], [it for key in keys for it in attempts[key]], unseen)
        for keys in groups.values()
    ]


def _attempts(action: ActionStatus) -> Iterator[tuple[Outcome | None, Usage]]:
    for status in (it.status for it in parts_of(action)):
        yield from ((it.outcome, it.usage) for it in status.superseded_attempts if it.usage)
        if status.usage:
            yield status.outcome, status.usage


def _of_executors(attempts: list[_Attempt]) -> Iterator[_Attempt]:
    for it in attempts:
        if isinstance(it.usage, Usage) and it.usage.executors:
            yield _Attempt(it.run, it.action, None, it.usage.executors)


def _sizing(
    owner: str, is_executors: bool, asked: PodUsage, attempts: list[_Attempt], unseen: list[str]
) -> Sizing:
    attempts = sorted(attempts, key=lambda it: it.usage.peak_memory_bytes or 0, reverse=True)
    telling = [it for it in attempts if it.usage.measure or it.outcome not in _ENDED_FROM_OUTSIDE]
    whole = combined([it.usage for it in telling])
    cores = max((it for each in telling if (it := mean_cores(each.usage)) is not None), default=None)
    row = Sizing(
        owner=owner,
        actions=list(dict.fromkeys(it.action for it in attempts)),
        is_executors=is_executors,
        runs=len({it.run for it in attempts}),
        measure=whole.measure,
        peak_memory_bytes=whole.peak_memory_bytes,
        requested_memory_bytes=asked.requested_memory_bytes,
        mean_cores=None if cores is None else round(cores, 3),
        requested_cores=asked.requested_cores,
    )
    suggested, on_memory = _judge_memory(whole, asked, telling, _doubt(row.actions, telling, unseen))
    row.suggested_memory = size(suggested) if suggested else None
    row.advice = ". ".join(filter(None, [on_memory, _judge_cores(row)])) or None
    return row


def _doubt(actions: list[str], attempts: list[_Attempt], unseen: list[str]) -> str | None:
    """Return why the highest figure may be less than the actions need."""
    if unbounded := next((it for it in attempts if not _most_needed(it.usage)), None):
        return "it was only sampled" if unbounded.usage.measure else "an attempt was not measured"
    succeeded = {it.action for it in attempts if it.outcome == Outcome.SUCCEEDED}
    if unfinished := next((it for it in actions if it not in succeeded), None):
        return f"{unfinished} has not succeeded"
    return f"{unseen[0]} has no figures" if unseen else None


def _most_needed(usage: PodUsage) -> int | None:
    """Return an amount that an attempt is known not to have exceeded."""
    if isinstance(usage, Usage) and usage.container_peak_bytes:
        return max(usage.container_peak_bytes, usage.peak_memory_bytes or 0)
    return usage.peak_memory_bytes if usage.measure in (Measure.FULL, Measure.SHARED) else None


def _judge_memory(
    whole: Usage, asked: PodUsage, attempts: list[_Attempt], doubt: str | None
) -> tuple[int | None, str | None]:
    peak, request, limit = whole.peak_memory_bytes, asked.requested_memory_bytes, asked.memory_limit_bytes
    if killed := [it for it in attempts if it.outcome == Outcome.OUT_OF_MEMORY]:
        worst = max(killed, key=lambda it: it.usage.memory_limit_bytes or 0)
        had = worst.usage.memory_limit_bytes
        if had and limit and had >= limit:
            more = _with_headroom(max(had, peak or 0))
            return more, f"Ran out of memory with {size(had)}; try {size(more)}"
        return None, f"Ran out of memory in {worst.run}"
    if not (peak and request) or whole.measure == Measure.CLIENT:
        return None, None
    if peak <= request:
        return _judge_excess(peak, request, attempts, doubt)
    more = min(_with_headroom(peak), limit or _with_headroom(peak))
    if doubt or more <= request:
        return None, "Uses more memory than it requests"
    return more, f"Uses more memory than it requests; request {size(more)}"


def _judge_excess(
    peak: int, request: int, attempts: list[_Attempt], doubt: str | None
) -> tuple[int | None, str | None]:
    is_driver = any(isinstance(it.usage, Usage) and it.usage.executors for it in attempts)
    smallest = _SMALLEST_DRIVER if is_driver else _SMALLEST
    if request < max(_FAR_MORE * peak, 2 * smallest):
        return None, None
    needed = max(_most_needed(it.usage) or 0 for it in attempts)
    enough = max(_with_headroom(needed), smallest)
    if not doubt and enough >= request:
        doubt = f"its container reached {size(needed)}, with the page cache or other actions"
    excess = f"Asks for {request // peak:,} times its peak"
    if doubt:
        return None, f"{excess}; no size is suggested, since {doubt}"
    return enough, f"{excess}; {size(enough)} would do"


def _judge_cores(row: Sizing) -> str | None:
    used, asked = row.mean_cores, row.requested_cores or 0
    if used is None or row.measure == Measure.CLIENT or asked < max(_FEWEST_CORES, _FAR_MORE * used):
        return None
    return f"Keeps {used / asked:.0%} of its CPU busy"
