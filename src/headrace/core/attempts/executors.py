"""Reads the API server's refusal of an executor's pod from a Spark driver's log."""

import re
from datetime import datetime

from headrace.api.observed import Pod
from headrace.api.reasons import Reason
from headrace.core.attempts.jobs import Live, is_quota_full

_REFUSAL = re.compile(r"Failure executing: POST at: \S+/pods\. Message: (.{1,4000}?)\.? Received status")
_SUBJECT = re.compile(r'.*?(?:pods|Pod) "[^"]*" is (?:forbidden|invalid): ')  # each try names another pod


def is_driver(pod: Pod) -> bool:
    return any(it["name"] == "headrace-spark" for it in pod["spec"].get("volumes", []))


def refusal_in(log: str, since: datetime) -> Live | None:
    """Return the last refusal in a log. The start deadline counts from `since`."""
    if not (found := _REFUSAL.findall(log)):
        return None
    message = _SUBJECT.sub("", found[-1], count=1)
    reason = Reason.QUOTA_FULL if is_quota_full(message) else Reason.POD_REFUSED
    return Live(waiting=f"Spark's executors are refused: {message}", starting_since=since, reason=reason)
