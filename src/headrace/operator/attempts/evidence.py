"""Gathers what the cluster holds of an attempt: its Job, its pods and their warnings."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from headrace.api.meta import ATTEMPT_LABEL, INVOCATION_LABEL, UNIT_ANNOTATION, Metadata
from headrace.api.observed import Job, Pod
from headrace.core import names
from headrace.core.attempts import jobs as attempts
from headrace.core.attempts.jobs import Evidence
from headrace.core.invocations.execution import Unit
from headrace.kube.cache import controller_of
from headrace.kube.resources import JOBS, PODS
from headrace.operator.attempts.screening import screened
from headrace.operator.cluster.view import Cluster

_UNIT = re.compile(r"([0-9]{1,6})/(-1|[0-9]{1,6})/([0-9]{1,6})")
_PATIENCE = timedelta(seconds=3)  # most pods start sooner, so most attempts never ask for Events


def cached(cluster: Cluster, invocation: Metadata, name: str, uid: str | None = None) -> Evidence:
    job = cluster.jobs.get(invocation.namespace, name)
    if job and (
        (controller_of(job) or {}).get("uid") != invocation.uid or uid not in (None, job["metadata"]["uid"])
    ):
        job = None
    uid = job["metadata"]["uid"] if job else uid
    own, executors = [], []
    for pod in cluster.pods.find(invocation.namespace, f"{ATTEMPT_LABEL}={name}"):
        labels = pod["metadata"]["labels"]
        if attempts.JOB_UID_LABEL not in labels:
            executors.append(pod)
        elif uid in (None, labels[attempts.JOB_UID_LABEL]):
            own.append(pod)
    own = attempts.in_order(own)
    job = job if job and "deletionTimestamp" not in job["metadata"] else None
    return Evidence(
        job, next(iter(own), None), executors, left_unstarted=cluster.departed.never_ran(uid), twins=own[1:]
    )


def attempts_of(cluster: Cluster, invocation: Metadata) -> dict[str, Job | Pod]:
    """Map each attempt's name to its Job or, if that is gone, to one of its pods."""
    label = f"{INVOCATION_LABEL}={names.label_value(invocation.name)}"
    pods = cluster.pods.find(invocation.namespace, label)
    jobs = cluster.jobs.find(invocation.namespace, invocation.uid)
    return {
        name: item
        for item in list[Job | Pod]([*pods, *jobs])
        if (name := item["metadata"].get("labels", {}).get(ATTEMPT_LABEL))
    }


def unit_of(item: Job | Pod) -> tuple[Unit, int] | None:
    """Return the unit that a Job or a pod belongs to, and the attempt's number."""
    mark = _UNIT.fullmatch(item["metadata"].get("annotations", {}).get(UNIT_ANNOTATION, ""))
    return ((int(mark[1]), int(mark[2])), int(mark[3])) if mark else None


async def confirmed(cluster: Cluster, invocation: Metadata, name: str, uid: str | None) -> Evidence:
    """Return the cached evidence, but ask the API server about an absence that would end the attempt."""
    evidence = cached(cluster, invocation, name, uid)
    if evidence.job is None:
        await cluster.refresh(JOBS, invocation.namespace, name)
        evidence = cached(cluster, invocation, name, uid)
    if evidence.job is None or (evidence.pod is None and attempts.job_verdict(evidence.job)):
        for pod in await cluster.client.list(
            PODS, invocation.namespace, labelSelector=f"{ATTEMPT_LABEL}={name}"
        ):
            cluster.saw(PODS, pod)
        evidence = cached(cluster, invocation, name, uid)
    return evidence


async def explained(cluster: Cluster, evidence: Evidence, now: datetime) -> tuple[Evidence, datetime | None]:
    """Add the warning that holds an attempt back, and take credentials out of what its container said.

    Events are not watched, so this also returns when to look again.
    """
    if evidence.pod:
        refusal = await cluster.executor_refusals.of(evidence.pod, list(evidence.executors), now)
        evidence = replace(evidence, pod=await screened(cluster, evidence.pod), refusal=refusal)
    if evidence.job is None or not attempts.needs_events(evidence.job, evidence.pod):
        return evidence, None
    subject = (evidence.pod or evidence.job)["metadata"]
    age = now - datetime.fromisoformat(subject["creationTimestamp"])
    if age < _PATIENCE:
        return evidence, now + _PATIENCE - age
    latest = await cluster.warnings.latest(subject["namespace"], subject["uid"])
    return replace(evidence, warning=latest), now + min(age / 2, timedelta(seconds=30))
