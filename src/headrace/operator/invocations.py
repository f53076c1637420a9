"""Reconciling a WorkflowInvocation."""

from datetime import UTC, datetime, timedelta

from headrace.api.base import Json
from headrace.api.invocation import ActionStatus, InvocationStatus, WorkflowInvocation
from headrace.api.meta import ATTEMPT_LABEL, Metadata
from headrace.api.problems import Invalid, parse
from headrace.core import names
from headrace.core.action import is_due
from headrace.core.cleanup import plan_cleanup
from headrace.core.invocation import (
    Finding,
    InvocationPlan,
    action_statuses,
    is_cancelled,
    plan_invalid,
    plan_invocation,
    settings_of,
)
from headrace.core.resolve import Resolution, resolve
from headrace.core.validation import check_invocation
from headrace.kube.cache import Key
from headrace.kube.resources import INVOCATIONS, JOBS, PODS
from headrace.operator import evidence
from headrace.operator.cluster import Cluster
from headrace.operator.launch import launch

_RECHECK = timedelta(seconds=5)  # quotas, ConfigMaps and rights are not watched


async def reconcile(cluster: Cluster, key: Key) -> datetime | None:
    current = cluster.caches[INVOCATIONS].get(*key)
    if current is None or "deletionTimestamp" in current["metadata"]:
        return None
    metadata = parse(Metadata, current["metadata"])
    plan = InvocationPlan(parse(InvocationStatus, current.get("status", {})))
    if not plan.status.state.finished:
        try:
            plan = await _advance(cluster, current)
        except Invalid as error:
            plan = plan_invalid(metadata, plan.status, error, datetime.now(UTC))
        await cluster.write_status(INVOCATIONS, current, plan.status.to_json(), plan.events)
    await _clean_up(cluster, metadata, plan.status)
    return plan.wake_at


async def _advance(cluster: Cluster, current: Json) -> InvocationPlan:
    invocation = parse(WorkflowInvocation, current)
    if not invocation.status.settings and (problems := check_invocation(invocation)):
        raise Invalid(problems)
    settings = settings_of(invocation, cluster.settings.run)
    findings, wake_times = [], []
    for index, (action, status) in enumerate(
        zip(invocation.spec.actions, action_statuses(invocation), strict=True)
    ):
        finding, look_again = await _find(cluster, resolve(invocation, action, settings), status, index)
        findings.append(finding)
        wake_times.append(look_again)
    plan = plan_invocation(invocation, findings, datetime.now(UTC))
    plan.wake_at = min(filter(None, [plan.wake_at, *wake_times]), default=None)
    return plan


async def _find(
    cluster: Cluster, resolution: Resolution, status: ActionStatus, index: int
) -> tuple[Finding, datetime | None]:
    """Launch the action's attempt if it is due, and gather what there is of it."""
    invocation, now = resolution.invocation, datetime.now(UTC)
    metadata, job = invocation.metadata, names.job_name(invocation, status.target, status.attempt_number)
    found = evidence.cached(cluster, metadata, job)
    if status.attempt or is_cancelled(invocation):  # a Job may exist that status never heard of
        found = await evidence.confirmed(
            cluster, metadata, job, status.attempt.job_uid if status.attempt else None
        )
    elif found.job is None and is_due(status, now):
        if refusal := await launch(cluster, resolution, f"spec.actions[{index}]", job):
            return Finding(resolution, found, refusal), None if refusal.permanent else now + _RECHECK
        found = evidence.cached(cluster, metadata, job)
    found, look_again = await evidence.explained(cluster, found, now)
    return Finding(resolution, found), look_again


async def _clean_up(cluster: Cluster, invocation: Metadata, status: InvocationStatus) -> None:
    """Runs after the status write, so an outcome is stored before its evidence can go."""
    under_way = {action.job_id: action.attempt for action in status.actions if action.attempt}
    jobs = {
        job["metadata"]["name"] for job in cluster.caches[JOBS].find(invocation.namespace, invocation.uid)
    }
    recorded = {action.job_id for action in status.actions}
    recorded |= {it.job_id for action in status.actions for it in action.superseded_attempts}
    left_behind = {
        pod["metadata"]["labels"].get(ATTEMPT_LABEL) for pod in evidence.pods_of(cluster, invocation)
    }
    for name in (jobs if status.state.finished else jobs & recorded) | (left_behind & recorded):
        attempt = under_way.get(name)
        if attempt and not attempt.stop:
            continue
        cleanup = plan_cleanup(evidence.cached(cluster, invocation, name), ended=attempt is None)
        for job in cleanup.delete_jobs:
            await cluster.client.delete(JOBS, job)
        for pod in cleanup.delete_pods:
            await cluster.client.delete(PODS, pod)
        for pod in cleanup.expire_pods:
            cluster.saw(PODS, await cluster.client.patch(PODS, pod, {"spec": {"activeDeadlineSeconds": 1}}))
