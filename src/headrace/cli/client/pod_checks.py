"""Tries a namespace's pods in dry runs for `headrace doctor`. Nothing is created."""

import json
from urllib.parse import quote

from headrace.api.base import Json
from headrace.cli.client.checkup import Checkup
from headrace.core.diagnosis import admission, surroundings
from headrace.core.diagnosis.admission import Answer
from headrace.core.diagnosis.findings import Finding
from headrace.kube import trial_pods
from headrace.kube.client import ApiError, Client
from headrace.kube.resources import PODS, TASKS, Resource
from headrace.kube.trial_pods import Trial

_NODES = Resource("v1", "nodes", "Node")
_QUOTAS = Resource("v1", "resourcequotas", "ResourceQuota")
_OPENSHIFT = "security.openshift.io/v1"
_MOST_TRIALS = 50
# The chart's policy lets a driver create only pods that it owns, and knows the driver by this.
_POD_UID = f"Impersonate-Extra-{quote('authentication.kubernetes.io/pod-uid', safe='')}"


class PodChecks:
    def __init__(self, client: Client, checkup: Checkup) -> None:
        self._client, self._checkup = client, checkup
        self._every: list[Trial] | None = None
        self._may_impersonate = True

    async def pods(self) -> Finding:
        if not (await self._checkup.run_settings()).assigns_users and await self._serves(_OPENSHIFT):
            return admission.of_fixed_users()
        trials, quotas = [it for it in await self._trials() if not it.executor], await self._quotas()
        findings = [
            admission.of_pod(it.task, await self._try(it.pod), quotas) for it in trials[:_MOST_TRIALS]
        ]
        return admission.worst(findings, "The cluster admits actions' pods", len(trials[_MOST_TRIALS:]))

    async def executors(self) -> Finding:
        trials = [(it.task, it.pod, it.executor) for it in await self._trials() if it.executor]
        quotas = await self._quotas()
        findings = [
            admission.of_application(task, await self._try(driver), await self._as_driver(executor), quotas)
            for task, driver, executor in trials[:_MOST_TRIALS]
        ]
        admitted = "The cluster admits Spark's drivers, and the executors that they create"
        if not self._may_impersonate:
            admitted = (
                "The cluster admits Spark's pods from you; an administrator can also try them as a driver"
            )
        return admission.worst(findings, admitted, len(trials[_MOST_TRIALS:]))

    async def platform(self) -> Finding:
        template = (await self._checkup.run_settings()).defaults.pod_template
        nodes = await self._client.list(_NODES, None)
        return surroundings.of_platform(await self._checkup.architecture(), nodes, template)

    async def _trials(self) -> list[Trial]:
        if self._every is None:
            namespace, settings = self._client.namespace, await self._checkup.run_settings()
            self._every = trial_pods.trials(await self._client.list(TASKS, namespace), namespace, settings)
        return self._every

    async def _quotas(self) -> list[Json]:
        return await self._client.list(_QUOTAS, self._client.namespace)

    async def _serves(self, api_version: str) -> bool:
        try:
            return bool(await self._client.kinds(api_version))
        except ApiError as error:
            if error.code != 404:
                raise
        return False

    async def _as_driver(self, pod: Json) -> Answer:
        """Try a pod as a driver would create it or, without the right to impersonate one, as the caller."""
        account = f"system:serviceaccount:{self._client.namespace}:{pod['spec']['serviceAccountName']}"
        if self._may_impersonate:
            answer = await self._send(pod, {"Impersonate-User": account, _POD_UID: trial_pods.DRIVER_UID})
            self._may_impersonate = " cannot impersonate " not in answer.refusal
            if self._may_impersonate:
                return answer
        return await self._try(pod)

    async def _try(self, pod: Json) -> Answer:
        """Try a pod as the caller. Raises ApiError if the caller may not create pods."""
        answer = await self._send(pod, {})
        if ' cannot create resource "pods"' in answer.refusal:
            raise ApiError(403, "Forbidden", answer.refusal)
        return answer

    async def _send(self, pod: Json, headers: Json) -> Answer:
        try:
            reply = self._client.stream(PODS.path(self._client.namespace), headers, pod, dryRun="All")
            return Answer(pod, json.loads(b"".join([it async for it in reply])))
        except ApiError as error:
            if not (error.judges_request or "webhook" in str(error)):
                raise
            return Answer(pod, refusal=str(error))
