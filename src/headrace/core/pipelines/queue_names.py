"""Reads the name of a source's queue: the URL of an SQS queue, or the name of a Pub/Sub subscription."""

import re

_SQS = r"https?://([-\w.]+)(:\d+)?(/[-\w]+)+(\.fifo)?"
_AMAZON = r"https://sqs\.([-a-z0-9]+)\.amazonaws\.com/"
_PUBSUB = r"projects/[-a-z0-9.:]{2,}/subscriptions/[A-Za-z][-\w.~+%]*"


def is_pubsub(queue: str) -> bool:
    return queue.startswith("projects/")


def amazon_region(queue: str) -> str | None:
    """Return the region of a queue at Amazon's own address, or None for a queue on any other server."""
    found = re.match(_AMAZON, queue)
    return found[1] if found else None


def problem_with(queue: str) -> str | None:
    if not re.fullmatch(_PUBSUB if is_pubsub(queue) else _SQS, queue, re.ASCII):
        return "expected https://sqs.REGION.amazonaws.com/ACCOUNT/NAME or projects/PROJECT/subscriptions/NAME"
    if queue.endswith(".fifo") and not is_pubsub(queue):
        return "in a FIFO queue, a message that cannot be read would block the others; use a standard queue"
    return None
