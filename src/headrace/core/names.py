"""Derives the names of objects from their causes.

The same cause always gives the same name, and Kubernetes refuses a second object with that name. The name
therefore acts as a lock.
"""

import hashlib
import json
import re

from headrace.api.invocation import Cause, Trigger, WorkflowInvocation
from headrace.api.meta import Metadata
from headrace.api.scalars import LABEL_VALUE, format_time
from headrace.api.target import Target

_LIMIT = 63  # the longest label value; the names of Jobs and invocations are used as label values


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:10]


def _name(readable: str, suffix: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", readable.lower())[: _LIMIT - len(suffix) - 1].strip("-")
    return f"{stem or 'x'}-{suffix}"


def label_value(text: str) -> str:
    """Return the text if it is a valid label value, or else a substitute derived from it.

    The substitute contains `_`, so it never equals an object's name.
    """
    if re.fullmatch(LABEL_VALUE, text):
        return text
    return "_".join(_name(text, _digest(text)).rsplit("-", 1))


def invocation_name(task: Metadata, cause: Cause, *, scheduled: bool) -> str:
    if cause.trigger == Trigger.BACKFILL:
        identity = _digest(task.first_uid, format_time(cause.time), cause.request_id)
        return _name(task.name, f"{cause.time:%Y%m%d-%H%M}-{identity}")
    if cause.request_id is not None:
        return requested_name(task, cause.request_id)
    if scheduled:
        return _name(
            task.name, f"{cause.time:%Y%m%d-%H%M}-{_digest(task.first_uid, format_time(cause.time))}"
        )
    return _name(task.name, _digest(task.first_uid))


def requested_name(task: Metadata, request_id: str) -> str:
    return _name(task.name, f"run-{_digest(task.first_uid, 'request', request_id)}")


def change_run_name(task: Metadata, partition: str, cursors: list[str], sequence: int) -> str:
    """Return the name of a run that starts at these cursors.

    `sequence` tells apart the runs that share them.
    """
    readable = re.sub(r"[^a-z0-9]+", "", partition.lower())[:12] or "change"
    return _name(task.name, f"{readable}-{_digest(task.first_uid, partition, cursors, sequence)}")


def file_run_name(pipeline: Metadata, uri: str, version: str, round_: int) -> str:
    """Return the name of a file's run.

    Its digest is twice as long, as a pipeline may see millions of files.
    """
    return _name(
        pipeline.name, "".join(_digest(half, pipeline.first_uid, uri, version, round_) for half in (1, 2))
    )


def one_action_name(kind: str, request_id: str) -> str:
    return _name(kind, _digest(request_id))


def pool_name(owner: str, digest: str) -> str:
    return _name(owner, f"workers-{digest[:12]}")


def restart_name(name: str, uid: str) -> str:
    return _name(re.sub(r"-retry-[0-9a-f]{10}$", "", name), f"retry-{_digest(uid)}")


def job_name(invocation: WorkflowInvocation, target: Target, attempt: int, item: int = -1) -> str:
    identity = _digest(invocation.metadata.uid, (target.database, target.schema_, target.name))
    return _name(target.name, f"{identity}-{attempt}" if item < 0 else f"{identity}-i{item}-{attempt}")


def write_key(origin: str, target: Target, item: object) -> str:
    """Return the key by which an attempt sees that an earlier one has already committed the same write.

    `origin` is an invocation's UID.
    """
    return "".join(_digest(half, origin, str(target), item) for half in (1, 2))


def spark_secret_name(owner: str, uid: str) -> str:
    return _name(owner, f"spark-{_digest(uid)}")


def snapshot_name(invocation: WorkflowInvocation, config_map: str) -> str:
    return _name(config_map, f"copy-{_digest(invocation.metadata.uid, config_map)}")
