"""Reads what `headrace doctor` needs to judge a namespace's identity in a cloud, and its queues."""

from headrace.api import identity
from headrace.api.meta import STORAGE_SECRET
from headrace.cli.client.reaching import find_service
from headrace.core.diagnosis import cloud_findings
from headrace.core.diagnosis.findings import Finding, values_of
from headrace.kube.client import ApiError, Client
from headrace.kube.resources import ACCESS_REVIEWS, ACCOUNTS, PIPELINES, SECRETS, Resource

_BINDINGS = Resource(
    "admissionregistration.k8s.io/v1", "validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding"
)


async def cloud_identity(client: Client) -> Finding:
    namespace = client.namespace
    values = values_of(await client.get(SECRETS, namespace, STORAGE_SECRET))
    name = identity.account_name(values)
    finding, needs_token = cloud_findings.of_identity(values, await client.get(ACCOUNTS, namespace, name))
    if not (needs_token and (service := await find_service(client))):
        return finding
    operator = f"{service.namespace}:{service.name}"
    right = {"verb": "create", "resource": ACCOUNTS.plural, "subresource": "token", "name": name}
    question = {
        "user": f"system:serviceaccount:{operator}",
        "resourceAttributes": right | {"namespace": namespace},
    }
    review = await client.create(ACCESS_REVIEWS, {"metadata": {"namespace": namespace}, "spec": question})
    if not review["status"]["allowed"]:
        remedy = f"Run {identity.grant_commands(namespace, name, operator)}"
        return Finding("problem", f"The operator may not get a token for the account {name}", remedy)
    return await _unconfined(client, f"{service.name}-{service.namespace}-tokens") or finding


async def _unconfined(client: Client, policy: str) -> Finding | None:
    """Return a problem if the policy on the operator's tokens is not in force, and the caller can tell."""
    try:
        binding = await client.get(_BINDINGS, None, policy)
    except ApiError as error:
        if error.code != 403:
            raise
        return None
    if binding and "Deny" in binding["spec"].get("validationActions", []):
        return None
    detail = (
        f"The admission policy {policy} is not in force, so the operator could get a token for any purpose"
    )
    return Finding("problem", detail, "Upgrade the chart")


async def queues(client: Client) -> Finding:
    return cloud_findings.of_queues(await client.list(PIPELINES, client.namespace))
