"""What a run needs of its namespace."""

from collections.abc import Mapping

from headrace.api.base import Json
from headrace.api.meta import DEFAULT_ACCOUNT, USABLE_LABEL
from headrace.api.problems import Problem, quote
from headrace.api.runnable import Runnable
from headrace.core.programs.named_files import File
from headrace.kube.resources import ACCESS_REVIEWS, ACCOUNTS
from headrace.operator.cluster.view import Cluster


def _account_problem(field: str, message: str, namespace: str, account: str) -> Problem:
    option = "" if account == DEFAULT_ACCOUNT else f" --service-account {account}"
    return Problem(field, message, "AccountNotUsable", command=f"headrace init namespace {namespace}{option}")


def unusable_account(cluster: Cluster, namespace: str, account: str, field: str) -> list[Problem]:
    if cluster.caches[ACCOUNTS].get(namespace, account):
        return []
    message = f'there is no ServiceAccount {quote(account)} with the label {USABLE_LABEL}: "true"'
    return [_account_problem(field, message, namespace, account)]


async def missing_driver_rights(
    cluster: Cluster, namespace: str, account: str, field: str, runnable: Runnable, on_spark: bool = False
) -> list[Problem]:
    """A notebook may never open a session, so it is checked only if it asks for executors."""
    if not (
        runnable.spark or on_spark or (runnable.notebook and runnable.notebook.infrastructure_spec.batch)
    ):
        return []
    question = {
        "user": f"system:serviceaccount:{namespace}:{account}",
        "groups": ["system:serviceaccounts", f"system:serviceaccounts:{namespace}", "system:authenticated"],
        "resourceAttributes": {"namespace": namespace, "verb": "create", "resource": "pods"},
    }
    review = await cluster.client.create(
        ACCESS_REVIEWS, {"metadata": {"namespace": namespace}, "spec": question}
    )
    if review["status"]["allowed"]:
        return []
    message = f"the ServiceAccount {quote(account)} may not create executor pods"
    return [_account_problem(field, message, namespace, account)]


def missing_keys(name: str, config_map: Json | None, keys: Mapping[str, File]) -> list[Problem]:
    present = {*config_map.get("data", {}), *config_map.get("binaryData", {})} if config_map else set()
    return [
        Problem(
            file.field,
            f"the ConfigMap {quote(name)} has no key {quote(key)}; it has {quote(sorted(present))}"
            if config_map
            else f"there is no ConfigMap {quote(name)}; create it in this namespace",
            "ConfigMapMissing",
        )
        for key, file in keys.items()
        if key not in present
    ]
