"""The states of a large run's actions, in few enough bytes for its status."""

import base64
import zlib
from collections.abc import Sequence

from headrace.api.progress import ActionState, ActionStatus, SkipReason
from headrace.core.graph import Graph

_LETTERS = {
    (ActionState.PENDING, None): "P",
    (ActionState.RUNNING, None): "R",
    (ActionState.SUCCEEDED, None): "S",
    (ActionState.FAILED, None): "F",
    (ActionState.CANCELLED, None): "C",
    (ActionState.DISABLED, None): "D",
    (ActionState.SKIPPED, SkipReason.CONDITION_FALSE): "i",
    (ActionState.SKIPPED, SkipReason.UPSTREAM_FAILED): "u",
    (ActionState.SKIPPED, SkipReason.CANCELLED): "c",
    (ActionState.SKIPPED, SkipReason.TIMED_OUT): "t",
}
_LOST = "The store lost this action's details"


def encode(statuses: Sequence[ActionStatus]) -> str:
    letters = "".join(_LETTERS[status.state, status.skip_reason] for status in statuses)
    return base64.b64encode(zlib.compress(letters.encode())).decode()


def decode(text: str, graph: Graph) -> list[ActionStatus]:
    """Enough to go on without repeating a finished action, should the store lose a run."""
    meanings = {letter: meaning for meaning, letter in _LETTERS.items()}
    statuses = []
    for node, letter in zip(graph.nodes, zlib.decompress(base64.b64decode(text)).decode(), strict=True):
        statuses.append(status := ActionStatus(target=node.action.target))
        if meanings[letter][0].finished:
            status.state, status.skip_reason = meanings[letter]
            status.message = _LOST
            status.failure_reason = _LOST if status.state == ActionState.FAILED else None
            status.output_lost = status.state == ActionState.SUCCEEDED or None
    return statuses
