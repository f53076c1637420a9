"""Chooses the remedy for a stall, a wait or a failure. Each is one sentence, without its full stop."""

import shlex
from dataclasses import dataclass

from headrace.api.meta import STORAGE_SECRET
from headrace.api.progress import Outcome
from headrace.api.reasons import Reason
from headrace.api.usage import Usage
from headrace.core.diagnosis.sizing import after_kill
from headrace.core.views.snapshot import Part

_WAITS = {
    Reason.QUOTA_FULL: "Wait for other pods to end, or raise the limit that {quota} shows",
    Reason.CONCURRENCY_POOL_FULL: (
        "Wait for the actions that hold the pool, or raise its size in the chart's concurrencyPools"
    ),
    Reason.NO_NODE: (
        "Wait for a node to come free, or lower the requests and loosen the placement in its podTemplate"
    ),
    Reason.IMAGE_UNAVAILABLE: (
        "Check the image's name and tag, and give a private registry's Secret in podTemplate.imagePullSecrets"
    ),
    Reason.POD_INPUT_MISSING: (
        "Create the Secret, ConfigMap or volume that it names, or correct its podTemplate"
    ),
    Reason.POD_REFUSED: "Change its podTemplate, or the namespace's policy, so that the pod is admitted",
    Reason.HOT_KEY: "Look at that record, since an item cannot be split inside one",
    Reason.STOPPING: "Wait for the pod's grace period to end",
}
_STALLS = {
    "AccountNotUsable": "Run the command that the message names, and it goes on by itself",
    "ConfigMapMissing": "Create the ConfigMap with that key, and it goes on by itself",
    "StorageUnavailable": f"Check the file, and the Secret {STORAGE_SECRET} with {{doctor}}",
    "SourceUnavailable": f"Check the source's URI, and the Secret {STORAGE_SECRET} with {{doctor}}",
    "StoreUnavailable": "Bring the operator's database back, and it goes on by itself; {doctor} checks it",
    "ProtocolUnusable": "Apply a Protocol of that slug and version, or name another one in the pipeline",
    "ProbeFailed": "Mend the connection or the table, which `headrace sql` can try, and it goes on by itself",
    "LakeUnavailable": "Mend the connection, which `headrace sql` can try, and it goes on by itself",
    "NameTaken": "Delete the object that has the name, and it goes on by itself",
    "Refused": "Lift the policy or quota that refuses it, or change the manifest to comply",
    "InvalidSpec": "Correct that field, check the file with `headrace validate`, and apply it again",
}


@dataclass(frozen=True)
class Commands:
    """Writes commands for the user to paste, with names quoted for the shell."""

    namespace: str

    def headrace(self, *words: str) -> str:
        return self._line("headrace", *words)

    def kubectl(self, *words: str) -> str:
        return self._line("kubectl", *words)

    def logs(self, run: str, part: Part | None, *options: str) -> str:
        item = ("--item", str(part.item)) if part and part.item is not None else ()
        return self.headrace("logs", run, *([part.action] if part else []), *item, *options)

    def _line(self, *words: str) -> str:
        return f"`{shlex.join([*words, '-n', self.namespace])}`"


def for_wait(reason: Reason | None, commands: Commands) -> str | None:
    remedy = _WAITS.get(reason) if reason else None
    return remedy and remedy.format(quota=commands.kubectl("describe", "resourcequota"))


def for_stall(reason: str, commands: Commands) -> str:
    remedy = _STALLS.get(reason, "Mend that, and it goes on by itself; {doctor} checks the installation")
    return remedy.format(doctor=commands.headrace("doctor"))


def for_failure(
    outcome: Outcome | None,
    reason: Reason | None,
    logs: str,
    retry: str,
    commands: Commands,
    usage: Usage | None = None,
) -> str:
    """Return the remedy for a failure.

    A retry keeps the run's spec, so a remedy that changes the manifest asks for a new run.
    """
    anew = "and start a new run"
    match outcome:
        case Outcome.OUT_OF_MEMORY:
            return f"{after_kill(usage)}, or set retry.doubleMemory, {anew}"
        case Outcome.TIMED_OUT if reason == Reason.NO_NODE:
            return f"Add a node and run {retry}, or lower the requests in its podTemplate {anew}"
        case Outcome.TIMED_OUT:
            return (
                f"See how far it came with {logs}, then raise its timeout or maxJobExecutionLifetime {anew}"
            )
        case Outcome.DEADLINE_EXCEEDED:
            return f"Resume it with {retry}, or raise the run's own timeout {anew}"
        case Outcome.DISRUPTED if reason == Reason.LOST_TOO_OFTEN:
            return f"Find what removes its pods with {commands.kubectl('get', 'events')}, then run {retry}"
        case Outcome.DISRUPTED:
            return f"See what it had done with {logs}, and run {retry} if that is safe to repeat"
        case Outcome.NOT_STARTED:
            return f"{for_wait(reason, commands) or 'Correct what the message names'}, {anew}"
    return f"Read the log with {logs}, and resume with {retry} once the cause is mended"
