"""Reads the API server's refusal of an executor's pod from a Spark driver's log."""

import re
from datetime import datetime

from headrace.api.observed import Pod
from headrace.api.reasons import Reason
from headrace.core.attempts.jobs import Live, is_quota_full

# Spark 3's client guesses at the cause before a refusal, and puts no status after it.
_REFUSAL = re.compile(
    r"Failure executing: POST at: \S+/pods\. Message: (?:Forbidden![^\n]{0,300}?(?:permission|revoked)\. )?"
    r"(.{1,4000}?)\.?(?: Received status|\n\t|\n?\Z)",
    re.DOTALL,  # a policy's message may have several lines
)
_SUBJECT = re.compile(r'.*?(?:pods|Pod) "[^"]*" is (?:forbidden|invalid): ')  # each try names another pod


def is_driver(pod: Pod) -> bool:
    return any(it["name"] == "headrace-spark" for it in pod["spec"].get("volumes", []))


def without_subject(refusal: str) -> str:
    return _SUBJECT.sub("", " ".join(refusal.split()), count=1)


def refusal_in(log: str, since: datetime) -> Live | None:
    """Return the last refusal in a log. The start deadline counts from `since`."""
    if not (found := _REFUSAL.findall(log)):
        return None
    message = without_subject(found[-1])
    reason = Reason.QUOTA_FULL if is_quota_full(message) else Reason.POD_REFUSED
    return Live(waiting=f"Spark's executors are refused: {message}", starting_since=since, reason=reason)
