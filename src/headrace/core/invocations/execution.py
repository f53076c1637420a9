"""Decides which actions of a graph may run. The cost of a step is in proportion to what it changes."""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from headrace.api.progress import (
    ActionState,
    ActionStatus,
    ItemStatus,
    Outcome,
    SkipReason,
    Timing,
    UnitStatus,
)
from headrace.core.attempts.sequence import Halt
from headrace.core.graphs.graph import Graph, Node
from headrace.core.invocations import outcomes
from headrace.core.reporting import clip

# A unit is what has attempts. It is an action's position, with either WHOLE or the index of an item.
Unit = tuple[int, int]
WHOLE = -1
_SHOWN_ITEM_BYTES = 200


@dataclass(frozen=True)
class Gate:
    """Holds the results of an action's `if` and `forEach`."""

    runs: bool = True
    items: list[Any] | None = None
    error: str | None = None
    is_unchanged: bool = False  # `skipUnchanged` skips it


class Execution:
    """Tracks a run through its graph. It changes the statuses in place, and can be rebuilt from them.

    The caller takes each unit in `active` through its attempts, and calls `touch` after each change.
    """

    def __init__(self, graph: Graph, statuses: list[ActionStatus], limit: int) -> None:
        self.graph, self.statuses, self._limit = graph, statuses, limit
        self.active: dict[Unit, None] = {}
        self.changed: set[Unit] = set()
        self.halts: dict[bool, Halt] = {}  # the key is True for the halt that stops `finally`
        self.may_skip: Callable[[Node], bool] = lambda _: False  # these have a gate too
        self.unfinished = Counter(node.final for node, status in self.pairs() if not status.state.finished)
        self._with_jobs: dict[int, set[int]] = {}
        self._unmet = [sum(not statuses[it].state.finished for it in node.needs) for node in graph.nodes]
        self._blocked_by: dict[int, int] = {}
        self._ready: deque[int] = deque()
        self._opened: set[int] = set()
        self._waiting: dict[int, deque[int]] = {}  # units that wait only for their turn
        self._running: Counter[int] = Counter()
        for node, status in self.pairs():
            if outcomes.blocks(node, status):
                self._blocked_by |= dict.fromkeys(graph.dependents[node.position], node.position)
            if status.state == ActionState.RUNNING:
                self._enqueue(node.position)
        for node in graph.nodes:
            self._consider(node)

    def pairs(self) -> Iterator[tuple[Node, ActionStatus]]:
        return zip(self.graph.nodes, self.statuses, strict=True)

    def status(self, unit: Unit) -> UnitStatus:
        action = self.statuses[unit[0]]
        return action if unit[1] == WHOLE else (action.items or [])[unit[1]]

    def units(self, position: int) -> list[Unit]:
        return [(position, item) for item in range(WHOLE, len(self.statuses[position].items or []))]

    def name(self, unit: Unit) -> str:
        return f"{self.statuses[unit[0]].target}{'' if unit[1] == WHOLE else f'[{unit[1]}]'}"

    def adopt(self, units: Iterable[Unit]) -> None:
        """Note that these units have a Job, although a lost status write may have left them pending.

        Such units are never skipped.
        """
        for position, item in units:
            self._with_jobs.setdefault(position, set()).add(item)
        for position in self._with_jobs.keys() & self._waiting.keys():
            self._enqueue(position)

    def has_started(self, position: int) -> bool:
        return position in self._with_jobs

    def next_gate(self, now: datetime) -> Node | None:
        """Advance the run as far as possible.

        Return a node whose `if` or `forEach` the caller must evaluate and pass to `open`, or None.
        """
        while True:
            while self._ready:
                node = self.graph.nodes[self._ready.popleft()]
                if node.position in self._opened or self.statuses[node.position].state.finished:
                    continue
                if node.position not in self._with_jobs and self._pass_over(node):
                    continue
                self._opened.add(node.position)
                if node.action.if_ is not None or node.action.for_each is not None or self.may_skip(node):
                    return node
                self._enqueue(node.position)
            self._admit(now)
            if not self._ready:
                return None

    def open(self, node: Node, gate: Gate, now: datetime) -> None:
        status, unit, now = self.statuses[node.position], (node.position, WHOLE), now.replace(microsecond=0)
        if gate.error:
            self.fail(unit, gate.error, now)
        elif gate.is_unchanged or not gate.runs:
            status.state, status.message = ActionState.SKIPPED, None
            status.skip_reason = SkipReason.UNCHANGED if gate.is_unchanged else SkipReason.CONDITION_FALSE
            self.touch(unit, now)
        else:
            if gate.items is not None:
                status.state, status.invocation_timing = ActionState.RUNNING, Timing(start_time=now)
                status.items = _items(gate.items, status.items or [])
                self.changed.update(self.units(node.position))
            self._enqueue(node.position)
            self._close_if_done(node.position, now)

    def fail(self, unit: Unit, reason: str, now: datetime) -> None:
        """End a unit at once, with no retry."""
        status, now = self.status(unit), now.replace(microsecond=0)
        status.state, status.failure_reason = ActionState.FAILED, clip(reason)
        status.outcome = Outcome.FAILED if status.job_id else Outcome.NOT_STARTED
        status.attempt = status.next_attempt_time = status.message = status.reason = None
        start = (status.invocation_timing or Timing()).start_time or now
        status.invocation_timing = Timing(start_time=start, end_time=now)
        self.touch(unit, now)

    def touch(self, unit: Unit, now: datetime) -> None:
        """Take account of a change to a unit's status."""
        position, item = unit
        self.changed |= {unit, (position, WHOLE)}
        if not self.status(unit).state.finished:
            return
        if unit in self.active:
            del self.active[unit]
            self._running[position] -= 1
        if item == WHOLE:
            self._settle(position)
        else:
            self._close_if_done(position, now)

    def _pass_over(self, node: Node) -> bool:
        status = self.statuses[node.position]
        if (blocker := self._blocked_by.get(node.position)) is not None:
            upstream = self.statuses[blocker]
            status.state, status.skip_reason = ActionState.SKIPPED, SkipReason.UPSTREAM_FAILED
            status.message = upstream.message if upstream.skip_reason else clip(f"{upstream.target} failed")
            status.failed_upstream = (
                upstream.failed_upstream if upstream.skip_reason else str(upstream.target)
            )
        elif node.action.disabled:
            status.state = ActionState.DISABLED
        elif halt := self.halts.get(node.final):
            halt.skip(status)
        else:
            return False
        self.changed.add((node.position, WHOLE))
        self._settle(node.position)
        return True

    def _enqueue(self, position: int) -> None:
        self._opened.add(position)
        self._waiting.pop(position, None)
        fans_out = self.graph.nodes[position].action.for_each is not None
        for unit in self.units(position)[1:] if fans_out else [(position, WHOLE)]:
            state = self.status(unit).state
            if state.finished or unit in self.active:
                continue
            if state == ActionState.RUNNING or unit[1] in self._with_jobs.get(position, ()):
                self._activate(unit)
            else:
                self._waiting.setdefault(position, deque()).append(unit[1])

    def _activate(self, unit: Unit) -> None:
        self.active[unit] = None
        self._running[unit[0]] += 1

    def _admit(self, now: datetime) -> None:
        emptied, halted = [], []
        for position, waiting in self._waiting.items():
            node = self.graph.nodes[position]
            if halt := self.halts.get(node.final):
                halted += [(halt, (position, item)) for item in waiting]
                waiting.clear()
            elif len(self.active) >= self._limit:
                break
            most = node.action.max_parallel or self._limit
            while waiting and len(self.active) < self._limit and self._running[position] < most:
                self._activate((position, waiting.popleft()))
            emptied += [] if waiting else [position]
        for position in emptied:
            del self._waiting[position]
        for halt, unit in halted:
            halt.skip(self.status(unit))
        for _, unit in halted:
            self.touch(unit, now)

    def _close_if_done(self, position: int, now: datetime) -> None:
        status = self.statuses[position]
        busy = position in self._waiting or self._running[position]
        if status.items is not None and status.state == ActionState.RUNNING and not busy:
            outcomes.close_fan_out(status, now.replace(microsecond=0))
            self.changed.add((position, WHOLE))
            self._settle(position)

    def _settle(self, position: int) -> None:
        nodes = self.graph.nodes
        blocks = outcomes.blocks(nodes[position], self.statuses[position])
        self.unfinished[nodes[position].final] -= 1
        for dependent in self.graph.dependents[position]:
            self._unmet[dependent] -= 1
            if blocks:
                self._blocked_by.setdefault(dependent, position)
            self._consider(nodes[dependent])
        if not nodes[position].final and not self.unfinished[False]:
            for node in nodes:
                self._consider(node)

    def _consider(self, node: Node) -> None:
        decided = not self._unmet[node.position] or node.position in self._blocked_by
        if decided and not (node.final and self.unfinished[False]):
            self._ready.append(node.position)


def _items(values: list[Any], resumed: list[ItemStatus]) -> list[ItemStatus]:
    if len(resumed) != len(values):
        resumed = [ItemStatus(index=index) for index in range(len(values))]
    for status, value in zip(resumed, values, strict=True):
        status.item = value if len(json.dumps(value)) <= _SHOWN_ITEM_BYTES else None
    return resumed
