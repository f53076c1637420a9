"""Screening what a container without the runner left in its termination message.

The runner masks credentials inside the pod. A plain container has no runner, so Kubernetes hands the operator
its output, or the end of its log, as the program wrote it.
"""

import re
from copy import deepcopy
from typing import Unpack

from headrace.api.meta import STORAGE_SECRET
from headrace.api.observed import Phase, Pod
from headrace.core.attempts import jobs
from headrace.core.programs.secret_use import secret_names
from headrace.operator.cluster.view import Cluster
from headrace.operator.storage import buckets
from headrace.pod.credentials import Masker, credentials_in
from headrace.runners.cause import read_log
from headrace.runners.report import Report

_WITHHELD = "The cause is in the log alone, since it may hold a value from a Secret"
# This part of a runtime's error quotes only the pod's command. It is in runc's words, or in crun's.
_NO_COMMAND = re.compile(r'(exec: "[^"]*": executable file|executable file `[^`]*`) not found in \$PATH')


async def screened(cluster: Cluster, pod: Pod) -> Pod:
    """Return the pod, with a termination message that may be shown in status."""
    ending = jobs.main_state(pod).get("terminated", {})
    message = ending.get("message")
    if not message or Report.parse(message).foreign is None:
        return pod
    if ending.get("reason") == "StartError" and (missing := _NO_COMMAND.search(message)):
        return _with_ending(pod, message=Report(error=missing[0]).encode().decode())
    main = next(it for it in pod["spec"]["containers"] if it["name"] == jobs.MAIN)
    # The operator may read the storage Secret, and no other that a pod uses.
    unreadable = secret_names(main, pod["spec"].get("volumes", [])) - {STORAGE_SECRET}
    if ending["exitCode"] and unreadable:
        report = Report(error=": ".join(filter(None, [read_log(message).exception_type(), _WITHHELD])))
        return _with_ending(pod, message=report.encode().decode())
    entries = await buckets.secret(cluster, pod["metadata"]["namespace"], STORAGE_SECRET)
    masker = Masker((key, it) for key, value in entries.items() for it in credentials_in(key, value))
    if ending["exitCode"]:
        return _with_ending(pod, message=masker.mask(message))
    if objection := masker.objection_to(message):
        return _with_ending(pod, message=Report(error=objection).encode().decode(), exitCode=1)
    return pod


def _with_ending(pod: Pod, **changes: Unpack[Phase]) -> Pod:
    """Return a copy of the pod with a changed ending. The original belongs to the cache."""
    pod = deepcopy(pod)
    (ending := jobs.main_state(pod)["terminated"]).update(changes)
    if ending["exitCode"] and pod["status"].get("phase") == "Succeeded":
        pod["status"]["phase"] = "Failed"
    return pod
