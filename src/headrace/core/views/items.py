"""Chooses which of a fan-out's items are listed, and which one is shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from headrace.api.progress import ActionState, ItemStatus

PAGE = 100
_URGENCY = {ActionState.FAILED: 0, ActionState.RUNNING: 1}


@dataclass(frozen=True)
class Listing:
    items: Sequence[ItemStatus]  # those of one page
    pages: list[tuple[int, int]]  # each page's first and last index


def most_urgent(items: Sequence[ItemStatus], state: str | None) -> ItemStatus:
    """Return the first item in a state. Without one, it is the first that failed, or else that runs."""
    return min(items, key=lambda it: (it.state != state, _URGENCY.get(it.state, len(_URGENCY))))


def listing(items: Sequence[ItemStatus], state: str | None, chosen: int) -> Listing:
    """Divide the items in a state, or all of them, into pages. The page nearest to `chosen` is listed."""
    fitting = [it for it in items if state in (None, it.state)]
    pages = [fitting[start : start + PAGE] for start in range(0, len(fitting), PAGE)]
    shown = next((it for it in pages if it[-1].index >= chosen), pages[-1] if pages else [])
    return Listing(shown, [(it[0].index, it[-1].index) for it in pages])
