"""Which pipeline's backlog gets the next slot."""

from collections.abc import Iterable
from dataclasses import dataclass

# A pipeline gains one point of priority for each such wait, so the lowest overtakes the highest in the end.
AGEING_SECONDS = 30


@dataclass(frozen=True)
class Claim:
    key: tuple[str, str]
    priority: int
    running: int
    limit: int | None
    waiting_since: float  # when it last got a slot, or else when its backlog began


def next_claim(claims: Iterable[Claim], running: int, cap: int, now: float) -> Claim | None:
    if running >= cap:
        return None
    able = (it for it in claims if it.limit is None or it.running < it.limit)
    return max(able, key=lambda it: it.priority + (now - it.waiting_since) / AGEING_SECONDS, default=None)
