"""Holds a run as it was at one moment, in a form for showing to a person."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from headrace.api.base import Json
from headrace.api.invocation import InvocationStatus
from headrace.api.problems import parse
from headrace.api.progress import ActionStatus, UnitStatus


@dataclass(frozen=True)
class Part:
    """Stands for something that has attempts: an action, or one item of its `forEach`."""

    action: str
    item: int | None
    status: UnitStatus

    @property
    def name(self) -> str:
        return self.action if self.item is None else f"{self.action}[{self.item}]"


def parts_of(action: ActionStatus) -> list[Part]:
    name = str(action.target)
    return [Part(name, it.index, it) for it in action.items or []] or [Part(name, None, action)]


@dataclass(frozen=True)
class Snapshot:
    invocation: Json
    stored: Sequence[ActionStatus] = ()  # a large run's actions, which its status does not list
    needs: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each action's dependencies

    @property
    def name(self) -> str:
        return str(self.invocation["metadata"]["name"])

    @cached_property
    def status(self) -> InvocationStatus:
        return parse(InvocationStatus, self.invocation.get("status", {}))

    @cached_property
    def actions(self) -> dict[str, ActionStatus]:
        return {str(it.target): it for it in self.status.actions or self.stored}

    @property
    def is_single(self) -> bool:
        """Return whether the run has one action and no items, so that a message need not name the action."""
        return sum(self.status.counts.values()) == 1 and not any(it.items for it in self.actions.values())

    def parts(self) -> Iterator[Part]:
        for action in self.actions.values():
            yield from parts_of(action)

    def unmet(self, action: str) -> list[str]:
        """Return those of an action's dependencies that have not finished."""
        known = (it for it in self.needs.get(action, ()) if it in self.actions)
        return [it for it in known if not self.actions[it].state.finished]


def span(seconds: float) -> str:
    """Format a duration with its two largest units, as in `3m05s`."""
    minutes, rest = divmod(max(0, round(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days or hours:
        return f"{days}d{hours:02}h" if days else f"{hours}h{minutes:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def counted(counts: Mapping[str, int]) -> str:
    order = ("failed", "running", "pending", "succeeded")
    states = [*order, *sorted(counts.keys() - set(order))]
    return ", ".join(f"{counts[state]:,} {state}" for state in states if counts.get(state))
