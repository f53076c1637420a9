"""Encodes the states of a large run's actions in few enough bytes to fit in its status."""

import base64
import zlib
from collections.abc import Sequence

from headrace.api.progress import ActionState, ActionStatus, SkipReason
from headrace.core.graphs.graph import Graph

_LETTERS = {
    (ActionState.PENDING, None): "P",
    (ActionState.RUNNING, None): "R",
    (ActionState.SUCCEEDED, None): "S",
    (ActionState.FAILED, None): "F",
    (ActionState.CANCELLED, None): "C",
    (ActionState.DISABLED, None): "D",
    (ActionState.SKIPPED, SkipReason.CONDITION_FALSE): "i",
    (ActionState.SKIPPED, SkipReason.UNCHANGED): "n",
    (ActionState.SKIPPED, SkipReason.UPSTREAM_FAILED): "u",
    (ActionState.SKIPPED, SkipReason.CANCELLED): "c",
    (ActionState.SKIPPED, SkipReason.TIMED_OUT): "t",
}
_LOST = "The store lost this action's details"


def encode(statuses: Sequence[ActionStatus]) -> str:
    letters = "".join(_LETTERS[status.state, status.skip_reason] for status in statuses)
    return base64.b64encode(zlib.compress(letters.encode())).decode()


def decode(text: str, graph: Graph) -> list[ActionStatus]:
    """Return the actions' statuses with their states alone.

    If the store loses a run, that is enough to go on without repeating an action.
    """
    statuses = [ActionStatus(target=node.action.target) for node in graph.nodes]
    catch_up(statuses, text)
    return statuses


def catch_up(statuses: list[ActionStatus], text: str) -> bool:
    """Bring statuses from the store up to date with the encoded states. Return whether they were behind.

    The store is written before status, so it is behind only if it has lost something, as after a restore.
    """
    meanings = {letter: meaning for meaning, letter in _LETTERS.items()}
    known = [meanings[letter] for letter in zlib.decompress(base64.b64decode(text)).decode()]
    pairs = list(enumerate(zip(statuses, known, strict=True)))
    if all(_stage(stored.state) >= _stage(state) for _, (stored, (state, _)) in pairs):
        return False
    for position, (stored, (state, skip_reason)) in pairs:
        if state == ActionState.RUNNING and not stored.state.finished:
            stored.attempts_lost = True
        elif state.finished and not stored.state.finished:
            statuses[position] = ActionStatus(
                target=stored.target,
                state=state,
                skip_reason=skip_reason,
                message=_LOST,
                failure_reason=_LOST if state == ActionState.FAILED else None,
                output_lost=state == ActionState.SUCCEEDED or skip_reason == SkipReason.UNCHANGED or None,
            )
    return True


def _stage(state: ActionState) -> int:
    return 2 if state.finished else int(state == ActionState.RUNNING)
