"""Fetches the log in which a run of one query has printed its rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from headrace.api.progress import ActionStatus
from headrace.core.attempts.jobs import MAIN
from headrace.kube.logs import pods_with, read_log

if TYPE_CHECKING:
    from headrace.kube.client import Client


async def query_log(client: Client, namespace: str, action: ActionStatus) -> bytes:
    """Read the log with the client's own rights. It is empty if the pod is gone."""
    pods = await pods_with(client, namespace, f"batch.kubernetes.io/job-name={action.job_id}")
    return await read_log(client, pods[0], MAIN) if pods else b""
