"""The backend that gives each attempt a Job of its own."""

from dataclasses import dataclass, replace
from functools import partial

from headrace.api.base import Json
from headrace.api.invocation import WorkflowInvocation
from headrace.api.meta import INVOCATION_LABEL
from headrace.core import names
from headrace.core.attempts.jobs import never_ran, observation_of
from headrace.core.attempts.sequence import Refusal
from headrace.core.invocations.execution import Unit
from headrace.core.programs.resolve import Resolution
from headrace.driver.backend import AttemptRef, Sighting
from headrace.kube.client import ApiError
from headrace.kube.jobs import attempt_objects, spark_secret
from headrace.kube.resources import CONFIG_MAPS, JOBS, SECRETS
from headrace.operator.attempts import evidence
from headrace.operator.attempts.launch import Launcher
from headrace.operator.cluster.view import Cluster


@dataclass(frozen=True)
class JobBackend:
    cluster: Cluster
    launcher: Launcher
    invocation: WorkflowInvocation

    async def launch(self, attempt: AttemptRef, resolution: Resolution) -> Refusal | None:
        create = partial(self._create, resolution, attempt.name)
        return await self.launcher.launch(resolution, attempt.node, create)

    async def observe(self, attempt: AttemptRef, *, confirm: bool) -> Sighting:
        cluster, metadata = self.cluster, self.invocation.metadata
        if confirm:
            uid = attempt.record.job_uid if attempt.record else None
            found = await evidence.confirmed(cluster, metadata, attempt.name, uid)
        else:
            found = evidence.cached(cluster, metadata, attempt.name)
        if found.job or attempt.record:  # a pod that is only left over explains nothing
            found, look_again = await evidence.explained(cluster, found, cluster.clock())
            sampled = cluster.pod_metrics.of(metadata.namespace, attempt.name)
            return Sighting(replace(observation_of(found, cluster.clock()), sampled=sampled), look_again)
        return Sighting(observation_of(found, cluster.clock()))

    async def stop(self, attempt: AttemptRef) -> None:
        """Leave the Job to `cleanup.clean_up`, which stops it once status says so.

        If it were stopped any sooner and that status were lost, the attempt would look disrupted.
        """

    async def launched(self, *, confirm: bool) -> list[Unit]:
        cluster, metadata = self.cluster, self.invocation.metadata
        if confirm:
            selector = f"{INVOCATION_LABEL}={names.label_value(metadata.name)}"
            for job in await cluster.client.list(JOBS, metadata.namespace, labelSelector=selector):
                cluster.saw(JOBS, job)
        jobs = cluster.jobs.find(metadata.namespace, metadata.uid)
        return [found[0] for job in jobs if (found := evidence.unit_of(job))]

    def vanished(self, attempt: AttemptRef) -> str | None:
        # Status records a Job after it is created, so one may have come and gone in between.
        cluster, metadata = self.cluster, self.invocation.metadata
        left_over = evidence.cached(cluster, metadata, attempt.name).pod
        has_gone = cluster.departed.may_have_run((metadata.namespace, attempt.name))
        return "The Job was deleted" if has_gone or (left_over and not never_ran(left_over)) else None

    async def _create(self, resolution: Resolution, name: str) -> None:
        objects = attempt_objects(resolution, name)
        if resolution.executor:
            await ensure_spark_secret(self.cluster, objects.job)
        if objects.plan:
            await self.launcher.ensure_own(CONFIG_MAPS, objects.plan)
        self.cluster.saw(JOBS, await self.launcher.ensure_own(JOBS, objects.job))


async def ensure_spark_secret(cluster: Cluster, job: Json) -> None:
    """Create the Secret for a driver's Job. The operator cannot read it, so one that exists is trusted."""
    try:
        await cluster.client.create(SECRETS, spark_secret(job))
    except ApiError as error:
        if error.reason != "AlreadyExists":
            raise
