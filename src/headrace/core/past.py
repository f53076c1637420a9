"""How tasks' slots went, as far as the caller has found out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from headrace.api.invocation import InvocationState
from headrace.api.problems import Problem
from headrace.api.task import LakeTask
from headrace.core.history import Run

Record = tuple[datetime, datetime, InvocationState]  # a slot, and the creation and state of a run for it
Window = tuple[str, datetime, datetime]  # a task, and its first and last slot


def records_of(runs: Iterable[Run]) -> list[Record]:
    return [(it.cause.slot, it.metadata.creation_timestamp, it.status.state) for it in runs if it.cause.slot]


def latest_states(records: Iterable[Record]) -> dict[datetime, InvocationState]:
    """Times are in whole seconds, and a run is repeated because it failed: so of two, the failed is first."""
    ordered = sorted(records, key=lambda it: (it[1], not has_failed(it[2])))
    return {slot: state for slot, _, state in ordered}


def has_failed(state: InvocationState | None) -> bool:
    return state in (InvocationState.FAILED, InvocationState.CANCELLED)


@dataclass
class Past:
    """A decision that needs the store says so in `wanted`. The caller loads that, and asks again."""

    tasks: Mapping[str, LakeTask] = field(default_factory=dict)  # those that are followed, and exist
    live: Mapping[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    problems: list[Problem] = field(default_factory=list)  # with those
    stored: dict[Window, list[Record]] = field(default_factory=dict)
    wanted: set[Window] = field(default_factory=set)

    def states(self, task: str, slots: Sequence[datetime]) -> dict[datetime, InvocationState] | None:
        """Of each slot's latest run. A slot that has none is left out."""
        live = latest_states(self.live[task])
        if all(slot in live and not has_failed(live[slot]) for slot in slots):
            return live
        if (window := (task, slots[0], slots[-1])) not in self.stored:
            self.wanted.add(window)
            return None
        return latest_states([*self.stored[window], *self.live[task]])
