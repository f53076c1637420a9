"""Reads the state of an installation for `headrace doctor`, with whatever rights the caller has."""

import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import UTC, datetime
from functools import partial

import click

from headrace.api.base import API_VERSION, Json
from headrace.api.meta import DEFAULT_ACCOUNT, NOTIFICATIONS_SECRET, STORAGE_SECRET, USABLE_LABEL
from headrace.cli.client import cloud_checks
from headrace.cli.client.checkup import CHECKS, Checkup, Skipped
from headrace.cli.client.lookup import server_for
from headrace.cli.client.pod_checks import PodChecks
from headrace.cli.client.probe import probe, shows_an_outage
from headrace.cli.client.reaching import Service, find_service
from headrace.core.diagnosis import findings, recipients, surroundings
from headrace.core.diagnosis.findings import Finding
from headrace.kube.client import ApiError, Client
from headrace.kube.namespace import account_objects
from headrace.kube.resources import PIPELINES, PODS, SECRETS, TASKS, Resource

_DEPLOYMENTS = Resource("apps/v1", "deployments", "Deployment")
_ADMISSION = "admissionregistration.k8s.io/v1"
_POLICIES = Resource(_ADMISSION, "validatingadmissionpolicies", "ValidatingAdmissionPolicy")
_BINDINGS = Resource(_ADMISSION, "validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding")
_POLICY_NAMES = ("headrace-spark-driver", "headrace-runner")
_REACH = "Let the control plane reach the operator's port 8080, or set HEADRACE_URL"


async def examine(client: Client) -> AsyncIterator[tuple[str, Finding]]:
    """Yield each check's name and finding. A check is skipped unless the one that it builds on passed."""
    checks, checkup, passed = _Checks(client), Checkup(client), set()
    pods = PodChecks(client, checkup)
    table: list[tuple[str, Callable[[], Awaitable[Finding]], str | None]] = [
        ("cluster", checks.cluster, None),
        ("crds", checks.crds, "cluster"),
        ("version", checks.version, "crds"),
        ("operator", checks.operator, "cluster"),
        ("server", checks.server, "cluster"),
        ("store", checks.store, "server"),
        ("policies", checks.policies, "cluster"),
        ("namespace", checks.namespace, "cluster"),
        ("storage", checks.storage, "cluster"),
        ("identity", lambda: cloud_checks.cloud_identity(client), "cluster"),
        ("queues", lambda: cloud_checks.queues(client), "crds"),
        ("objects", checks.objects, "crds"),
        ("webhooks", checks.webhooks, "crds"),
        ("pods", pods.pods, "server"),
        ("executors", pods.executors, "server"),
        ("platform", pods.platform, "server"),
        *((it, partial(checkup.finding, it), "server") for it in CHECKS),
    ]
    for name, check, basis in table:
        if basis and basis not in passed:
            yield name, Finding("skipped", f"It builds on the check {basis}", "Mend that first")
            continue
        try:
            finding = await check()
        except ApiError as error:
            finding = _of_refusal(error)
        except Skipped as why:
            finding = Finding("skipped", *why.args)
        # An old cluster is a problem, but the other checks can still be made.
        if finding.verdict == "ok" or (name == "cluster" and checks.connected):
            passed.add(name)
        yield name, finding


def _of_refusal(error: ApiError) -> Finding:
    if error.code == 403:
        right = str(error).partition(" cannot ")[2].partition(" in API group")[0]
        return Finding(
            "skipped", f"You may not {right}" if right else str(error), "An administrator can check it"
        )
    if error.code == 401:
        return Finding("problem", "The cluster does not accept your credentials", "Log in to it again")
    return Finding("problem", str(error), "Check the cluster, and your --context or KUBECONFIG")


class _Checks:
    def __init__(self, client: Client) -> None:
        self._client, self.connected = client, False
        self._settings: Json | None = None  # the operator's settings, if the caller may read its Deployment
        self._unready: ApiError | None = None
        self._history: Exception | None = None

    async def _read(self, path: str) -> Json:
        result: Json = json.loads(b"".join([chunk async for chunk in self._client.stream(path)]))
        return result

    async def cluster(self) -> Finding:
        version = await self._read("/version")
        self.connected = True
        return findings.of_kubernetes(version)

    async def crds(self) -> Finding:
        try:
            return findings.of_crds(
                {it["name"] for it in (await self._read(f"/apis/{API_VERSION}"))["resources"]}
            )
        except ApiError as error:
            if error.code != 404:
                raise
        return findings.of_crds(set())

    async def version(self) -> Finding:
        return findings.of_version(await self._read(f"/openapi/v3/apis/{API_VERSION}"))

    async def operator(self) -> Finding:
        self._unready = await probe(self._client)
        service = await self._service()
        deployment = await self._deployment(service) if service else None
        if self._unready is None:
            return Finding("ok", "It is ready")
        if not service:
            return Finding("problem", "There is no sign of one", "Install the chart, or set HEADRACE_SERVICE")
        home, name = service.namespace, service.name
        look = f"Look at `kubectl logs deployment/{name} -n {home}` and `kubectl describe pods -n {home}`"
        if deployment and deployment.get("status", {}).get("readyReplicas"):
            return Finding("ok", f"The Deployment {service} is ready")
        if deployment and deployment["spec"].get("replicas") == 0:
            scale = f"Run `kubectl scale deployment/{name} -n {home} --replicas=1`"
            return Finding("problem", f"The Deployment {service} is scaled to 0", scale)
        if deployment and (refused := surroundings.of_refused_pod(deployment)):
            return refused
        if deployment:
            labels = ",".join(map("=".join, deployment["spec"]["selector"]["matchLabels"].items()))
            trouble = findings.pod_trouble(await self._client.list(PODS, home, labelSelector=labels))
            return Finding("problem", f"The Deployment {service} is not ready, since {trouble}", look)
        if shows_an_outage(self._unready):
            return Finding("problem", f"It is not ready: {self._unready}", look)
        return Finding("skipped", "Neither its server nor its Deployment can be read", look)

    async def _service(self) -> Service | None:
        try:
            return await find_service(self._client)
        except ApiError as error:
            if error.code != 403:
                raise
        return None

    async def _deployment(self, service: Service) -> Json | None:
        if deployment := await self._optional(_DEPLOYMENTS, service.namespace, service.name):
            annotations = deployment["spec"]["template"]["metadata"].get("annotations", {})
            self._settings = json.loads(annotations.get("headrace.dev/settings", "null"))
        return deployment

    async def _optional(self, resource: Resource, namespace: str | None, name: str) -> Json | None:
        try:
            return await self._client.get(resource, namespace, name)
        except ApiError as error:
            if error.code != 403:
                raise
        return None

    async def server(self) -> Finding:
        url = os.environ.get("HEADRACE_URL")
        if self._unready:
            remedy = "Correct or unset HEADRACE_URL" if url else _REACH
            return Finding("problem", str(self._unready), f"If the operator is ready: {remedy}")
        try:
            await anext(server_for(self._client).history(None), None)
        except click.ClickException as error:
            return Finding(
                "problem", "It answers, but you have no token for it", error.message.partition("; ")[2]
            )
        except ApiError as error:
            if error.code == 401:
                return Finding("problem", f"It answers, but {error}", "Renew or unset HEADRACE_TOKEN")
            if error.code == 403:
                return Finding("warning", f"It answers, but {error}", "Ask for the role headrace-viewer")
            self._history = error
        return Finding("ok", f"It answers {f'at {url}' if url else 'through the API server'}")

    async def store(self) -> Finding:
        if self._history:
            remedy = "Check the operator's volume, or the database in the chart's store.postgresqlSecret"
            return Finding("problem", str(self._history), remedy)
        return Finding("ok", "The history can be read")

    async def policies(self) -> Finding:
        for name in _POLICY_NAMES:
            policy, binding = [await self._client.get(it, None, name) for it in (_POLICIES, _BINDINGS)]
            if not (policy and binding and "Deny" in binding["spec"].get("validationActions", [])):
                detail = (
                    f"The admission policy {name} is not in force, so nothing confines the role of that name"
                )
                return Finding("problem", detail, "Upgrade the chart, with sharedRoles.install set to true")
        return Finding("ok", f"{' and '.join(_POLICY_NAMES)} are in force")

    async def namespace(self) -> Finding:
        name = self._client.namespace
        if (watched := (self._settings or {}).get("watchNamespaces")) and name not in watched:
            remedy = "Add it to the chart's watchNamespaces, or name its release in HEADRACE_SERVICE"
            return Finding("problem", f"The operator does not watch {name}", remedy)
        remedy = f"Run `headrace init namespace {name}`"
        (accounts, account), *others = account_objects(name, DEFAULT_ACCOUNT)
        found = await self._client.get(accounts, name, account["metadata"]["name"]) or {"metadata": {}}
        if found["metadata"].get("labels", {}).get(USABLE_LABEL) != "true":
            return Finding("problem", f"{name} has no usable ServiceAccount {DEFAULT_ACCOUNT}", remedy)
        try:
            for resource, manifest in others:
                if not await self._client.get(resource, name, missing := manifest["metadata"]["name"]):
                    return Finding("warning", f"{name} lacks the {resource.kind} {missing}", remedy)
        except ApiError as error:
            if error.code != 403:  # Kubernetes' own `view` and `edit` read accounts, but not bindings
                raise
        return Finding("ok", f"Runs in {name} may use the ServiceAccount {DEFAULT_ACCOUNT}")

    async def storage(self) -> Finding:
        secret = await self._client.get(SECRETS, self._client.namespace, STORAGE_SECRET)
        return findings.of_storage(secret, (self._settings or {}).get("allowedHosts"))

    async def objects(self) -> Finding:
        return findings.of_objects(await self._owners(), self._client.namespace, datetime.now(UTC))

    async def webhooks(self) -> Finding:
        owners, secret = await self._owners(), None
        if recipients.needs_secret(owners):
            secret = await self._client.get(SECRETS, self._client.namespace, NOTIFICATIONS_SECRET)
        return recipients.of_webhooks(owners, secret, (self._settings or {}).get("allowedHosts"))

    async def _owners(self) -> list[Json]:
        namespace = self._client.namespace
        return [it for resource in (TASKS, PIPELINES) for it in await self._client.list(resource, namespace)]
