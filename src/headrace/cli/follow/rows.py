"""Makes the rows that `watch` shows for a run's actions, and chooses those that fit on the screen."""

import graphlib
from collections.abc import Iterator
from dataclasses import dataclass

from headrace.api.progress import ActionState, ActionStatus, SkipReason, UnitStatus
from headrace.core.views.snapshot import Part, Snapshot, counted, parts_of

_SKIPS = {
    SkipReason.CONDITION_FALSE: "its `if` was false",
    SkipReason.UNCHANGED: "unchanged",
    SkipReason.CANCELLED: "the run was cancelled",
}


@dataclass(frozen=True)
class Row:
    part: Part
    remark: str

    @property
    def urgency(self) -> int:
        """Rank the row for a screen that is too small. Rows with a lower number are kept first."""
        status = self.part.status
        if status.state == ActionState.FAILED:
            return 0
        if not status.state.finished and (status.state == ActionState.RUNNING or status.message):
            return 1
        return {ActionState.PENDING: 2, ActionState.DISABLED: 4}.get(status.state, 3)


def rows(run: Snapshot) -> Iterator[Row]:
    """Yield a row for each action, followed by its items. An action comes after its dependencies."""
    for name in _in_order(run):
        action = run.actions[name]
        yield Row(Part(name, None, action), _remark(action) or _about_action(run, action))
        yield from (Row(it, _remark(it.status)) for it in parts_of(action) if it.item is not None)


def fitting(every: list[Row], room: int) -> list[Row]:
    """Return the most urgent rows that fit in `room` lines, in their original order.

    An item is shown only with its action. Items that are neither running, failed nor held up come after all
    actions.
    """
    own = {row.part.action: place for place, row in enumerate(every) if row.part.item is None}

    def rank(place: int) -> tuple[bool, int, bool]:
        row = every[place]
        is_item = row.part.item is not None
        return is_item and row.urgency > 1, row.urgency, is_item

    kept: set[int] = set()
    for place in sorted(range(len(every)), key=rank):
        if len(kept) + len(wanted := {place, own[every[place].part.action]} - kept) > room:
            break
        kept |= wanted
    return [every[place] for place in sorted(kept)]


def _in_order(run: Snapshot) -> list[str]:
    """Return the actions' names in the order written, but with each one after its dependencies."""
    places = {name: place for place, name in enumerate(run.actions)}
    needs = {name: [it for it in run.needs.get(name, ()) if it in places] for name in places}
    keys: dict[str, tuple[int, int]] = {}
    for name in graphlib.TopologicalSorter(needs).static_order():
        keys[name] = max([(places[name], 0), *((keys[it][0], keys[it][1] + 1) for it in needs[name])])
    return sorted(places, key=keys.__getitem__)


def _remark(status: UnitStatus) -> str:
    again = status.attempt is not None or status.state.finished
    notes = (
        f"attempt {status.attempt_number}" if again and status.superseded_attempts else "",
        status.failure_reason or status.message or (status.skip_reason and _SKIPS.get(status.skip_reason)),
        f"from {status.resumed_from}" if status.resumed_from else "",
    )
    return ": ".join(filter(None, notes))


def _about_action(run: Snapshot, action: ActionStatus) -> str:
    if action.state == ActionState.PENDING and (unmet := run.unmet(str(action.target))):
        return f"after {', '.join(unmet[:3])}" + (f" and {len(unmet) - 3:,} more" if unmet[3:] else "")
    return counted(action.item_counts or {}) if action.state.finished else ""
